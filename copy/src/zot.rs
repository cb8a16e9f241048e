//! The adapter for zot.

mod picker;

use extension_kit::screen::{Panel, Size};
use extension_kit::{Extension, Failure, Host, Identity, Reply};
use shared_protocol::{Event, Key, Level};

use self::picker::Picker;
use crate::conversation::Follower;
use crate::error::Error;
use crate::receipt::Receipt;
use crate::request::{Caller, Request};
use crate::run::{Context, Outcome, run};

#[derive(Default)]
pub struct Copier {
    follower: Follower,
    picker: Option<Picker>,
}

impl Extension for Copier {
    const IDENTITY: Identity = extension_kit::identity!();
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
        let (request, context) = (Request::parse(args)?, context(host));
        let mut snapshot = None;
        let outcome =
            run(&request, &context, || Ok(&*snapshot.insert(self.follower.conversation(host)?)));
        Ok(match (outcome, request, snapshot) {
            (Ok(Outcome::Message(text)), ..) => Reply::Message(Level::Info, text),
            (Ok(Outcome::Delivered(receipt)), ..) => reply(host, &receipt),
            (
                Ok(Outcome::Choose(menu)),
                Request::Copy { format, destination, .. },
                Some(snapshot),
            ) => {
                self.picker = Some(Picker::new(snapshot, context, menu, format, destination));
                Reply::Panel
            }
            (Ok(_), ..) => Reply::Silent,
            (Err(nothing @ Error::Nothing(_)), ..) => {
                Reply::Message(Level::Info, nothing.to_string())
            }
            (Err(error), ..) => return Err(error.into()),
        })
    }

    fn panel(&mut self, size: Size) -> Panel {
        self.picker.as_mut().map(|picker| picker.panel(size)).unwrap_or_default()
    }

    fn panel_key(&mut self, host: &mut Host, key: Key) -> Result<Reply, Failure> {
        let Some(picker) = &mut self.picker else { return Ok(Reply::Silent) };
        let Some(receipt) = picker.press(&key) else { return Ok(Reply::Panel) };
        self.picker = None;
        Ok(reply(host, &receipt))
    }

    fn panel_closed(&mut self) -> Reply {
        self.picker = None;
        Reply::Silent
    }
}

fn context(host: &Host) -> Context {
    Context {
        caller: Caller::Zot,
        state: host.state_dir(),
        project: host.project().ok().map(Into::into),
    }
}

fn reply(host: &Host, receipt: &Receipt) -> Reply {
    let level = if receipt.warnings.is_empty() { Level::Success } else { Level::Warn };
    Reply::Message(level, receipt.report(host.message_size().width))
}
