//! The adapter for zot.

mod browser;
mod tools;
mod words;

use std::hash::{BuildHasher, RandomState};

use extension_kit::screen::{self, Size};
use extension_kit::{Extension, Failure, Host, Reply};
use serde_json::Value;
use shared_protocol::{Event, EventKind, Level};

use self::browser::Browser;
use self::words::Command;
use super::listing;
use super::verb::{Answer, Verb};
use crate::for_model::{self, MAX_REPLY_BYTES};
use crate::notes::{Name, Scope};
use crate::run::{Caller, PromptSupport};
use crate::store::Actor;

pub struct Scratchpad {
    actor: Actor,
    prompt: PromptSupport,
    /// What the user last asked. zot sends it before it asks for the system prompt.
    latest_prompt: String,
}

impl Scratchpad {
    pub fn new() -> Self {
        // Process ids are used again, so a window's name is a random number.
        let actor = Actor::Window(RandomState::new().hash_one(()));
        Self { actor, prompt: PromptSupport::Unknown, latest_prompt: String::new() }
    }

    fn caller(&self, host: &Host, scope: Scope) -> Result<Caller, Failure> {
        let folder = match scope {
            Scope::Project => Some(host.project()?.into()),
            Scope::Global => host.project().ok().map(Into::into),
        };
        let caller = Caller::new(self.actor, scope, folder, host.state_dir());
        Ok(Caller { prompt: self.prompt, ..caller })
    }
}

impl Extension for Scratchpad {
    const NAME: &str = "scratchpad";
    const VERSION: &str = env!("CARGO_PKG_VERSION");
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
        let caller = self.caller(host, scope);
        match command {
            Command::Help => Ok(Reply::Message(Level::Info, words::HELP.into())),
            Command::Browse(words) => Ok(Reply::Panel(Box::new(Browser::open(caller?, &words)?))),
            Command::Insert(name) => text_of(&caller?, name).map(Reply::Insert),
            Command::Run(Verb::Edit { number, text }) if text.is_empty() => {
                let caller = caller?;
                let text = text_of(&caller, Name::Number(number))?;
                Ok(Reply::Insert(caller.edit_command(number, &text)))
            }
            Command::Run(verb) => message(verb, caller?, host.message_size()),
        }
    }

    fn tool(&mut self, host: &mut Host, name: &str, args: Value) -> Result<String, Failure> {
        let mut caller = self.caller(host, Scope::Project)?.unseen(Scope::Project);
        let mut reply = tools::call(&mut caller, name, &args)?;
        for notice in caller.take_notices() {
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
        if let EventKind::UserPromptSubmit { text, .. } = event.kind {
            self.latest_prompt = text;
        }
    }

    fn prompt_section(&mut self, host: &mut Host) -> Result<Option<String>, Failure> {
        self.prompt = PromptSupport::Asks;
        let mut caller = self.caller(host, Scope::Project)?.unseen(Scope::Project);
        Ok(for_model::prompt_section(&caller.entries_for_model()?, Some(&self.latest_prompt)))
    }
}

/// Runs `verb`, and gives its answer and then the notices.
fn message(verb: Verb, mut caller: Caller, room: Size) -> Result<Reply, Failure> {
    let answer = verb.run(&mut caller);
    let told = caller.take_notices();
    let (level, text) = match answer.map_err(|error| joined(&error, &told, "; "))? {
        Answer::Receipt(text) if told.is_empty() => (Level::Success, text),
        Answer::Receipt(text) => (Level::Warn, text),
        Answer::Path(path) => (Level::Info, path),
        Answer::List(entries, words) => {
            let rows = told.iter().flat_map(|notice| screen::wrap(notice, room.width)).count();
            let browse = caller.command("browse");
            (Level::Info, listing::message(&entries, &words, &browse, room.less(0, rows)))
        }
        Answer::Note(entry) => {
            (Level::Info, format!("{}\n{}", listing::header(&entry), entry.row.text))
        }
    };
    Ok(Reply::Message(level, joined(&text, &told, "\n")))
}

/// A note's text for zot's editor. That reply has no room for notices, but a failure has.
fn text_of(caller: &Caller, name: Name) -> Result<String, Failure> {
    let mut caller = caller.unseen(caller.scope);
    let entry = caller.entry(name).map_err(|error| joined(&error, &caller.take_notices(), "; "))?;
    Ok(entry.row.text.to_string())
}

fn joined(text: &impl ToString, notices: &[String], gap: &str) -> String {
    [&[text.to_string()], notices].concat().join(gap)
}
