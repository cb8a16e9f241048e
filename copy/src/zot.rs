//! The adapter for zot.

mod picker;

use shared_protocol::screen::{Panel, Size};
use shared_protocol::{Event, Extension, Failure, Host, Identity, Key, Level, Reply};

use self::picker::{Effect, Picker};
use crate::conversation::Live;
use crate::deliver::{Context, Receipt};
use crate::error::Error;
use crate::request::{self, Request};
use crate::select::{self, Answer, Selected};
use crate::settings::Settings;

#[derive(Default)]
pub struct Copier {
    live: Live,
    picker: Option<Picker>,
}

impl Extension for Copier {
    const IDENTITY: Identity = shared_protocol::identity!();
    const CAPABILITIES: &[&str] = &["commands", "events", "panels"];
    const EVENTS: &[&str] = &["assistant_message", "turn_end"];

    fn register(&mut self, host: &mut Host) {
        host.register_command("copy", "the last answer to the clipboard or a file (/copy help)");
    }

    fn event(&mut self, host: &mut Host, event: Event) {
        if let Ok(project) = host.project() {
            self.live.observe(event, &host.state_dir(), project);
        }
    }

    fn command(&mut self, host: &mut Host, name: &str, args: &str) -> Result<Reply, Failure> {
        if name != "copy" {
            return Err(format!("unknown command /{name}").into());
        }
        if ["help", "--help"].iter().any(|help| args.trim().eq_ignore_ascii_case(help)) {
            return Ok(Reply::Message(Level::Info, request::HELP.into()));
        }
        let request = Request::parse(args)?;
        if request.destination.is_standard_output() {
            return Err(
                "`file -` is for zot-copy in a shell; for a file of that name, write ./-".into()
            );
        }
        match self.copy(host, request, args.trim().is_empty()) {
            Err(failure) if matches!(failure.downcast_ref(), Some(Error::Nothing(_))) => {
                Ok(Reply::Message(Level::Info, failure.to_string()))
            }
            reply => reply,
        }
    }

    fn panel(&mut self, size: Size) -> Panel {
        self.picker.as_mut().map(|picker| picker.panel(size)).unwrap_or_default()
    }

    fn panel_key(&mut self, host: &mut Host, key: Key) -> Result<Reply, Failure> {
        let Some(picker) = &mut self.picker else { return Ok(Reply::Silent) };
        Ok(match picker.press(&key) {
            Effect::Redraw => Reply::Panel,
            Effect::Done(receipt) => {
                self.picker = None;
                Reply::Message(level(&receipt), receipt.report(host.message_size().width))
            }
        })
    }

    fn panel_closed(&mut self) -> Reply {
        self.picker = None;
        Reply::Silent
    }
}

impl Copier {
    fn copy(&mut self, host: &Host, request: Request, is_bare: bool) -> Result<Reply, Failure> {
        let (state, project) = (host.state_dir(), host.project()?);
        let conversation = self.live.conversation(&state, project)?;
        let selected = if is_bare && !Settings::load(&state)?.always_full {
            let answer = Answer::find(&conversation, std::num::NonZeroUsize::MIN)?;
            if answer.code_blocks().is_empty() {
                Selected::Ready(answer.whole())
            } else {
                Selected::Choice(answer)
            }
        } else {
            select::select(&conversation, request.what)?
        };
        Ok(match selected {
            Selected::Ready(selection) => {
                let context =
                    Context { state: &state, project, alias: conversation.alias.as_deref() };
                let receipt = selection.deliver(request.format, &request.destination, &context)?;
                Reply::Message(level(&receipt), receipt.report(host.message_size().width))
            }
            Selected::Choice(answer) => {
                let picker = Picker::new(conversation, answer, request, state, project.into())?;
                self.picker = Some(picker);
                Reply::Panel
            }
        })
    }
}

fn level(receipt: &Receipt) -> Level {
    if receipt.warnings.is_empty() { Level::Success } else { Level::Warn }
}
