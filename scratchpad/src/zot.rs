//! The adapter for zot.

mod browser;
mod message;
mod note_list;
mod tools;
mod window;
mod words;

use extension_kit::screen::{Panel, Size};
use extension_kit::{Extension, Failure, Host, Identity, Reply};
use serde_json::Value;
use shared_protocol::{Event, EventKind, Key, Level};

use self::browser::Browser;
use self::window::Window;
use self::words::Command;
use crate::for_model::MAX_REPLY_BYTES;
use crate::report::{PromptSupport, Reader};
use crate::request::{Answer, Outcome, Request, Scope};

pub struct Scratchpad {
    window: Window,
    browser: Option<Browser>,
}

impl Scratchpad {
    pub fn new() -> Self {
        Self { window: Window::new(), browser: None }
    }

    /// Closes the panel, and gives what the user should know of it.
    fn close(&mut self) -> Option<String> {
        Some(self.browser.take()?.closing_words(&self.window)).filter(|words| !words.is_empty())
    }
}

impl Extension for Scratchpad {
    const IDENTITY: Identity = extension_kit::identity!();
    const CAPABILITIES: &[&str] = &["commands", "tools", "panels"];
    const EDITS_SYSTEM_PROMPT: bool = true;

    fn register(&mut self, host: &mut Host) {
        host.register_command("notes", "list notes, or browse, find, edit, rm, pin, undo, help");
        host.register_command("note", "TEXT: add a note to this project's scratchpad");
        host.register_command("clear-notes", "remove all notes (/notes undo takes it back)");
        tools::register(host);
    }

    fn command(&mut self, host: &mut Host, name: &str, args: &str) -> Result<Reply, Failure> {
        let (is_global, command) = words::parse(name, args)?;
        let wants_panel = command == Command::Browse;
        let (request, edited) = match command {
            Command::Help => return Ok(Reply::Message(Level::Info, words::HELP.into())),
            Command::Browse => (Request::List(String::new()), None),
            Command::Insert(number) => (Request::Text(number), None),
            Command::Run(Request::Text(number)) => (Request::Text(number), Some(number)),
            Command::Run(request) => (request, None),
        };
        let scope = if is_global { Scope::Global } else { project(host)? };
        let Outcome { answer, notices } = self.window.run(host, &scope, request);
        let wording = self.window.wording(Reader::Zot, &scope);
        let (told, room) = (wording.notices(&notices), host.message_size());
        let with_notices = |text: String, gap| [&[text], &told[..]].concat().join(gap);
        let level = |usual| if told.is_empty() { usual } else { Level::Warn };
        let mut browser = match answer.map_err(|error| with_notices(error.to_string(), "; "))? {
            Answer::Done(done) => {
                let text = with_notices(wording.done(&done), "\n");
                return Ok(Reply::Message(level(Level::Success), text));
            }
            Answer::Path(path) => {
                let text = with_notices(path.display().to_string(), "\n");
                return Ok(Reply::Message(Level::Info, text));
            }
            Answer::Text(text) => {
                let command = edited.map(|number| wording.edit_command(number, &text));
                return Ok(Reply::Insert(command.unwrap_or(text)));
            }
            Answer::Listed { notebook, words } => {
                if !wants_panel && let Some(text) = message::list(&notebook, &words, &told, room) {
                    return Ok(Reply::Message(Level::Info, text));
                }
                Browser::new(scope, notebook, &words)
            }
            Answer::Shown { notebook, note } => {
                if let Some(text) = message::note(&notebook, &note, &told, room) {
                    return Ok(Reply::Message(Level::Info, text));
                }
                Browser::new(scope, notebook, "").reading(note.number)
            }
        };
        browser.tell(&self.window, &notices);
        self.browser = Some(browser);
        Ok(Reply::Panel)
    }

    fn tool(&mut self, host: &mut Host, name: &str, args: Value) -> Result<String, Failure> {
        let (request, scope) = (tools::request(name, args)?, project(host)?);
        let outcome = self.window.run(host, &scope, request);
        let wording = self.window.wording(Reader::Model, &scope);
        let mut reply = match outcome.answer? {
            Answer::Done(done) => wording.done(&done),
            Answer::Text(text) => text,
            _ => unreachable!("the model's requests are answered with text"),
        };
        for notice in wording.notices(&outcome.notices) {
            let line = format!("\n({notice})");
            if reply.len() + line.len() <= MAX_REPLY_BYTES {
                reply += &line;
            }
        }
        Ok(reply)
    }

    fn event(&mut self, _host: &mut Host, event: Event) {
        // A zot that asks for the system prompt does so before the first step of a turn.
        if matches!(event.kind, EventKind::TurnStart { step: 0 | 1 })
            && self.window.prompt == PromptSupport::Unknown
        {
            self.window.prompt = PromptSupport::NeverAsks;
        }
    }

    fn system_prompt(
        &mut self,
        host: &mut Host,
        prompt: String,
    ) -> Result<Option<String>, Failure> {
        self.window.prompt = PromptSupport::Asks;
        Ok(match self.window.run(host, &project(host)?, Request::PinnedSection).answer? {
            Answer::Text(section) if !section.is_empty() => Some(format!("{prompt}\n\n{section}")),
            _ => None,
        })
    }

    fn panel(&mut self, size: Size) -> Panel {
        self.browser.as_mut().map(|browser| browser.panel(size)).unwrap_or_default()
    }

    fn panel_key(&mut self, host: &mut Host, key: Key) -> Result<Reply, Failure> {
        let Some(browser) = &mut self.browser else { return Ok(Reply::Silent) };
        let Some(text) = browser.press(&mut self.window, host, &key) else {
            return Ok(Reply::Panel);
        };
        if let Some(words) = self.close() {
            host.show_later(Level::Info, words);
        }
        Ok(Reply::Insert(text))
    }

    fn panel_closed(&mut self) -> Reply {
        self.close().map_or(Reply::Silent, |words| Reply::Message(Level::Info, words))
    }
}

fn project(host: &Host) -> Result<Scope, Failure> {
    Ok(Scope::Project(host.project()?.into()))
}
