//! The adapter for zot.

mod picker;

use extension_kit::{Extension, Failure, Host, Reply};
use shared_protocol::{Event, Level};

use self::picker::Picker;
use crate::conversation::Follower;
use crate::deliver::{Context, deliver};
use crate::error::Error;
use crate::receipt::Receipt;
use crate::request::{self, Caller, Request, What};
use crate::select::select;
use crate::settings::Settings;

#[derive(Default)]
pub struct Copier {
    follower: Follower,
}

impl Extension for Copier {
    const NAME: &str = "copy";
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    const CAPABILITIES: &[&str] = &["commands", "events", "panels"];
    const EVENTS: &[&str] = &["assistant_message", "wip_changed"];

    fn register(&mut self, host: &mut Host) {
        host.register_command("copy", "the last answer to the clipboard or a file (/copy help)");
    }

    fn event(&mut self, host: &mut Host, event: Event) {
        self.follower.observe(event, host);
    }

    fn command(&mut self, host: &mut Host, name: &str, args: &str) -> Result<Reply, Failure> {
        if name != "copy" {
            return Err(format!("unknown command /{name}").into());
        }
        if request::is_help(args.trim()) {
            let help = format!("{}\n{}", Caller::Zot.usage(), request::HELP);
            return Ok(Reply::Message(Level::Info, help));
        }
        match self.copy(host, Request::parse(args)?, args) {
            Err(nothing @ Error::Nothing(_)) => {
                Ok(Reply::Message(Level::Info, nothing.to_string()))
            }
            outcome => Ok(outcome?),
        }
    }
}

impl Copier {
    /// Carries out the `request` that was made with these `words`.
    fn copy(&mut self, host: &Host, mut request: Request, words: &str) -> Result<Reply, Error> {
        let context = Context {
            caller: Caller::Zot,
            state: host.state_dir(),
            project: host.project().ok().map(Into::into),
            conversation: self.follower.conversation(host)?,
        };
        // With `always_full` off, a bare `/copy` opens the picker, but only if the answer has code.
        let asks_if_code = words.trim().is_empty() && !Settings::load(&context.state)?.always_full;
        if asks_if_code {
            request.what = What::Pick;
        }
        let selection = select(&context.conversation, &request, Caller::Zot)?;
        let has_code = selection.choices.iter().any(|choice| choice.what == What::Code);
        if selection.choices.is_empty() || asks_if_code && !has_code {
            return Ok(reply(host, &deliver(selection, &request, &context)?));
        }
        Ok(Reply::Panel(Box::new(Picker::new(context, request, selection.choices)?)))
    }
}

fn reply(host: &Host, receipt: &Receipt) -> Reply {
    let level = if receipt.warnings.is_empty() { Level::Success } else { Level::Warn };
    Reply::Message(level, receipt.report(host.message_size().width))
}
