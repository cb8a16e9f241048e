//! The adapter for zot.

mod browser;
mod tools;
mod words;

use std::hash::{BuildHasher, RandomState};

use extension_kit::screen::{self, Size};
use extension_kit::{Extension, Failure, Host, Reply, cli};
use serde_json::Value;
use shared_protocol::{Event, EventKind, Level};

use self::browser::Browser;
use self::words::Command;
use super::listing;
use super::verb::{Answer, Verb};
use crate::error::Error;
use crate::for_model::{self, MAX_REPLY_BYTES};
use crate::notes::{Name, Number, Scope};
use crate::run::{Caller, PromptSupport};
use crate::search;
use crate::settings::Settings;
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
            Command::Number { number, as_typed } => {
                show_or_search(number, &as_typed, caller?, host.message_size())
            }
            Command::Run(Verb::Edit { number, text }) if text.is_empty() => {
                let caller = caller?;
                let text = text_of(&caller, Name::Number(number))?;
                Ok(Reply::Insert(caller.edit_command(number, &text)))
            }
            Command::Run(verb) => {
                let mut caller = caller?;
                let answer = verb.run(&mut caller);
                message(answer, caller, host.message_size())
            }
        }
    }

    fn tool(&mut self, host: &mut Host, name: &str, args: Value) -> Result<String, Failure> {
        let mut caller = self.caller(host, Scope::Project)?.unseen(Scope::Project);
        let mut reply = tools::call(&mut caller, name, &args)?;
        caller.hide_foreign_names();
        for notice in caller.take_notices() {
            let line = format!("\n({})", screen::one_line(&notice));
            if reply.len() + line.len() <= MAX_REPLY_BYTES {
                reply += &line;
            }
        }
        Ok(reply)
    }

    fn event(&mut self, _host: &mut Host, event: Event) {
        // We want to know whether this zot ever asks for the system prompt. A turn without that
        // question proves nothing, since `/btw` starts such turns. But every zot that asks also
        // names the session in its events.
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
        // Settings that cannot be read may have switched the index off, so it is then left out.
        let settings = Settings::load(&caller.state_dir).inspect_err(|failure| cli::log(failure));
        let has_index = settings.is_ok_and(|settings| settings.index);
        let prompt = has_index.then_some(self.latest_prompt.as_str());
        Ok(for_model::prompt_section(&caller.entries_with_global()?, prompt))
    }
}

/// Answers `/notes 5433`. Where no note has that number, it is likely a port or a year in a text.
fn show_or_search(
    number: Number,
    as_typed: &str,
    mut caller: Caller,
    room: Size,
) -> Result<Reply, Failure> {
    let no_such_note = match caller.entry(Name::Number(number)) {
        Err(error @ Error::NoSuchNote(_)) => error,
        answer => return message(answer.map(Answer::Note), caller, room),
    };
    // The first look has reported any notices, so this one must not repeat them.
    let entries = caller.unseen(caller.scope).entries_with_global()?;
    let words = format!("{as_typed} ");
    if search::holding(&entries, &words).is_empty() {
        return message(Err(no_such_note), caller, room);
    }
    let heading = format!("{no_such_note}; the notes that hold \"{as_typed}\":");
    let notices = caller.take_notices();
    let room = room.less(0, rows(&notices, room) + screen::wrap(&heading, room.width).count());
    let list = listing::message(&entries, &words, &caller.command("browse"), room);
    Ok(Reply::Message(Level::Info, joined(&format!("{heading}\n{list}"), &notices, "\n")))
}

/// The answer, and then the notices.
fn message(
    answer: Result<Answer, Error>,
    mut caller: Caller,
    room: Size,
) -> Result<Reply, Failure> {
    let notices = caller.take_notices();
    let answer = answer.map_err(|error| joined(&error, &notices, "; "))?;
    let level = match answer {
        Answer::Receipt(_) if notices.is_empty() => Level::Success,
        Answer::Receipt(_) => Level::Warn,
        _ => Level::Info,
    };
    let text = match answer {
        Answer::Receipt(text) | Answer::Fact(text) => text,
        Answer::List { entries, words } => {
            let room = room.less(0, rows(&notices, room));
            listing::message(&entries, &words, &caller.command("browse"), room)
        }
        Answer::Note(entry) => format!("{}\n{}", listing::header(&entry), entry.row.text),
    };
    Ok(Reply::Message(level, joined(&text, &notices, "\n")))
}

/// How many rows of `room` the notices take.
fn rows(notices: &[String], room: Size) -> usize {
    notices.iter().flat_map(|notice| screen::wrap(notice, room.width)).count()
}

/// A note's text for zot's editor. That reply has no room for notices, but a failure has.
fn text_of(caller: &Caller, name: Name) -> Result<String, Failure> {
    let mut caller = caller.unseen(caller.scope);
    let entry = caller.entry(name).map_err(|error| joined(&error, &caller.take_notices(), "; "))?;
    Ok(entry.row.text)
}

fn joined(text: &impl ToString, notices: &[String], gap: &str) -> String {
    [&[text.to_string()], notices].concat().join(gap)
}
