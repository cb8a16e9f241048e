//! The adapter for zot.

mod browser;
mod tools;
mod words;

use std::hash::{BuildHasher, RandomState};

use extension_kit::screen::{self, Panel, Size};
use extension_kit::{Extension, Failure, Host, Identity, Reply};
use serde_json::Value;
use shared_protocol::{Event, EventKind, Key, Level};

use self::browser::Browser;
use self::words::Command;
use super::listing;
use super::report::{Audience, PromptSupport, Wording};
use crate::for_model::MAX_REPLY_BYTES;
use crate::notes::{Name, Scope};
use crate::request::{Answer, Outcome, Request};
use crate::run::{Caller, run};
use crate::store::Actor;

pub struct Scratchpad {
    actor: Actor,
    prompt: PromptSupport,
    browser: Option<Browser>,
}

impl Scratchpad {
    pub fn new() -> Self {
        // Process ids are used again, so a window's name is a random number.
        let actor = Actor::Window(RandomState::new().hash_one(()));
        Self { actor, prompt: PromptSupport::default(), browser: None }
    }

    fn caller(&self, host: &Host, scope: Scope) -> Result<Caller, Failure> {
        let folder = match scope {
            Scope::Project => Some(host.project()?.into()),
            Scope::Global => host.project().ok().map(Into::into),
        };
        Ok(Caller { actor: self.actor, scope, folder, state_dir: host.state_dir() })
    }

    /// Closes the panel, and gives what the user should know of it.
    fn close(&mut self) -> Option<String> {
        Some(self.browser.take()?.closing_words()).filter(|words| !words.is_empty())
    }
}

impl Extension for Scratchpad {
    const IDENTITY: Identity = extension_kit::identity!();
    const CAPABILITIES: &[&str] = &["commands", "tools", "panels"];
    const EDITS_SYSTEM_PROMPT: bool = true;

    fn register(&mut self, host: &mut Host) {
        host.register_command("notes", "list or search notes, or browse, done, pin, share, help");
        host.register_command("note", "TEXT: add a note to this project's scratchpad");
        host.register_command("clear-notes", "remove all notes (/notes undo takes it back)");
        tools::register(host);
    }

    fn command(&mut self, host: &mut Host, name: &str, args: &str) -> Result<Reply, Failure> {
        let (scope, command) = words::parse(name, args)?;
        let wording = Wording { audience: Audience::Zot, scope, prompt: self.prompt };
        let (request, edited) = match command {
            Command::Help => return Ok(Reply::Message(Level::Info, words::HELP.into())),
            Command::Browse(words) => {
                self.browser = Some(Browser::open(self.caller(host, scope)?, wording, &words)?);
                return Ok(Reply::Panel);
            }
            Command::Insert(name) => (Request::Text(name), None),
            Command::Run(request @ Request::Text(Name::Number(number))) => (request, Some(number)),
            Command::Run(request) => (request, None),
        };
        let Outcome { answer, notices } = run(&self.caller(host, scope)?, request);
        let told = wording.notices(&notices);
        let with_notices = |text: String, gap| [&[text], &told[..]].concat().join(gap);
        let (level, text) = match answer.map_err(|error| with_notices(error.to_string(), "; "))? {
            Answer::Receipt(receipt) => {
                let level = if told.is_empty() { Level::Success } else { Level::Warn };
                (level, wording.receipt(&receipt, &notices))
            }
            Answer::Path(path) => (Level::Info, path.display().to_string()),
            Answer::Text(text) => {
                let command = edited.map(|number| wording.edit_command(number, &text));
                return Ok(Reply::Insert(command.unwrap_or(text)));
            }
            Answer::Listed(listing) => {
                let room = host.message_size();
                let rows = told.iter().flat_map(|notice| screen::wrap(notice, room.width)).count();
                let browse = wording.command("browse");
                (Level::Info, listing::message(&listing, &browse, room.less(0, rows)))
            }
            Answer::Shown(entry) => {
                (Level::Info, format!("{}\n{}", listing::header(&entry), entry.row.text))
            }
        };
        Ok(Reply::Message(level, with_notices(text, "\n")))
    }

    fn tool(&mut self, host: &mut Host, name: &str, args: Value) -> Result<String, Failure> {
        let request = tools::request(name, &args)?;
        let Outcome { answer, notices } = run(&self.caller(host, Scope::Project)?, request);
        let wording =
            Wording { audience: Audience::Model, scope: Scope::Project, prompt: self.prompt };
        let mut reply = match answer? {
            Answer::Receipt(receipt) => wording.receipt(&receipt, &notices),
            Answer::Text(text) => text,
            _ => unreachable!("the model's requests are answered with text"),
        };
        for notice in wording.notices(&notices) {
            // A notice can name a file that came with the repository.
            let line = format!("\n({})", screen::one_line(&notice));
            if reply.len() + line.len() <= MAX_REPLY_BYTES {
                reply += &line;
            }
        }
        Ok(reply)
    }

    fn event(&mut self, _host: &mut Host, event: Event) {
        // A turn alone proves nothing, since `/btw` starts one without asking for the system prompt.
        // But a zot that can ask also names the session in its events.
        if matches!(event.kind, EventKind::TurnStart { .. })
            && event.session_id.is_none()
            && self.prompt == PromptSupport::Unknown
        {
            self.prompt = PromptSupport::NeverAsks;
        }
    }

    fn system_prompt(
        &mut self,
        host: &mut Host,
        prompt: String,
    ) -> Result<Option<String>, Failure> {
        self.prompt = PromptSupport::Asks;
        Ok(match run(&self.caller(host, Scope::Project)?, Request::PromptSection).answer? {
            Answer::Text(section) if !section.is_empty() => Some(format!("{prompt}\n\n{section}")),
            _ => None,
        })
    }

    fn panel(&mut self, size: Size) -> Panel {
        self.browser.as_mut().map(|browser| browser.panel(size)).unwrap_or_default()
    }

    fn panel_key(&mut self, host: &mut Host, key: Key) -> Result<Reply, Failure> {
        let Some(browser) = &mut self.browser else { return Ok(Reply::Silent) };
        let Some(text) = browser.press(&key) else { return Ok(Reply::Panel) };
        if let Some(words) = self.close() {
            host.show_later(Level::Info, words);
        }
        Ok(Reply::Insert(text))
    }

    fn panel_closed(&mut self) -> Reply {
        self.close().map_or(Reply::Silent, |words| Reply::Message(Level::Info, words))
    }
}
