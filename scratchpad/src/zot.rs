//! The adapter for zot.

mod words;

use serde::Deserialize;
use serde_json::{Value, json};
use shared_protocol::screen::{Panel, Size};
use shared_protocol::{Extension, Failure, Host, Identity, Key, Level, Reply, screen};

use self::words::Command;
use crate::browser::{Browser, Effect};
use crate::for_model::{self, Page};
use crate::listing::{self, Layout};
use crate::notebook::{Note, Notebook};
use crate::request::{Outcome, noted};
use crate::row::{Author, NoteText};
use crate::store::Store;

#[derive(Default)]
pub struct Scratchpad {
    browser: Option<Browser>,
}

impl Extension for Scratchpad {
    const IDENTITY: Identity = shared_protocol::identity!();
    const CAPABILITIES: &[&str] = &["commands", "tools", "panels"];
    const EDITS_SYSTEM_PROMPT: bool = true;

    fn register(&mut self, host: &mut Host) {
        host.register_command("notes", "list notes, or browse, find, edit, rm, pin, undo, help");
        host.register_command("note", "TEXT: add a note to this project's scratchpad");
        host.register_command("clear-notes", "remove all notes (/notes undo takes it back)");
        host.register_tool(
            "read_notes",
            "Read this project's scratchpad: notes that the user, or you, saved earlier. Use it when the user \
             refers to their notes. Pinned notes come first, then the newest, up to 16 KB.",
            &json!({"type": "object", "properties": {
                "query": {"type": "string", "description": "Only notes that hold all these words, in any letter case."},
                "limit": {"type": "integer", "description": "At most this many notes."},
                "offset": {"type": "integer", "description": "Skip this many notes."},
            }}),
        );
        host.register_tool(
            "write_note",
            "Save a note to this project's scratchpad, where it outlasts the session and is marked as yours. \
             Use it for a fact or decision worth keeping, or when the user asks. You cannot edit or remove it.",
            &json!({"type": "object", "required": ["text"], "properties": {
                "text": {"type": "string", "description": "The note, at most 64 KiB."},
            }}),
        );
    }

    fn command(&mut self, host: &mut Host, name: &str, args: &str) -> Result<Reply, Failure> {
        let command = match name {
            "note" => words::note(args)?,
            "notes" => words::notes(args)?,
            "clear-notes" => words::clear_notes(args)?,
            _ => return Err(format!("unknown command /{name}").into()),
        };
        let store = Store::of(host.project()?);
        let version = store.version();
        let browser = match command {
            Command::Help => return Ok(Reply::Message(Level::Info, words::HELP.into())),
            Command::Insert(number) => {
                let notebook = store.read()?;
                return Ok(Reply::Insert(notebook.row(notebook.note(number)?).text.into()));
            }
            Command::Browse => Browser::new(store.read()?, store, version, String::new()),
            Command::Run(request) => match request.run(&store)? {
                Outcome::Noted(number) => return Ok(Reply::Message(Level::Success, noted(number))),
                Outcome::Changed(changed) => {
                    return Ok(Reply::Message(Level::Success, changed.report("/notes undo")));
                }
                Outcome::Listed { notebook, words } => {
                    // One note too many settles it, and the panel does its own search.
                    let notes =
                        listing::select_some(&notebook, &words, host.message_size().height + 1);
                    match as_message(&notebook, &notes, &words, host) {
                        Some(message) => return Ok(message),
                        None => Browser::new(notebook, store, version, words),
                    }
                }
                Outcome::Shown { notebook, number } => {
                    match as_message(&notebook, &[notebook.note(number)?], "", host) {
                        Some(message) => return Ok(message),
                        None => {
                            Browser::new(notebook, store, version, String::new()).reading(number)
                        }
                    }
                }
            },
        };
        self.browser = Some(browser);
        Ok(Reply::Panel)
    }

    fn tool(&mut self, host: &mut Host, name: &str, args: Value) -> Result<String, Failure> {
        #[derive(Deserialize)]
        struct NewNote {
            text: String,
        }
        let store = Store::of(host.project()?);
        let invalid = |cause| format!("invalid arguments for {name}: {cause}");
        match name {
            "read_notes" => {
                let page = Option::<Page>::deserialize(args).map_err(invalid)?.unwrap_or_default();
                Ok(for_model::read(&store.read()?, &page))
            }
            "write_note" => {
                let note = NewNote::deserialize(args).map_err(invalid)?;
                Ok(noted(store.add(&NoteText::new(&note.text)?, Author::Model)?))
            }
            _ => Err(format!("unknown tool {name}").into()),
        }
    }

    fn system_prompt(
        &mut self,
        host: &mut Host,
        prompt: String,
    ) -> Result<Option<String>, Failure> {
        let notebook = Store::of(host.project()?).read()?;
        Ok(for_model::pinned_section(&notebook).map(|section| format!("{prompt}\n\n{section}")))
    }

    fn panel(&mut self, size: Size) -> Panel {
        self.browser.as_mut().map(|browser| browser.panel(size)).unwrap_or_default()
    }

    fn panel_key(&mut self, _host: &mut Host, key: Key) -> Result<Reply, Failure> {
        let Some(browser) = &mut self.browser else { return Ok(Reply::Silent) };
        Ok(match browser.press(&key) {
            Effect::Redraw => Reply::Panel,
            Effect::Insert(text) => {
                self.browser = None;
                Reply::Insert(text)
            }
        })
    }

    fn panel_closed(&mut self) -> Reply {
        self.browser = None;
        Reply::Silent
    }
}

/// `notes` in full as a message, or `None` if they need a panel.
fn as_message(notebook: &Notebook, notes: &[&Note], words: &str, host: &Host) -> Option<Reply> {
    if notes.len() > host.message_size().height {
        return None;
    }
    let width = host.message_size().width;
    let layout = Layout::of(notebook);
    let mut lines: Vec<_> =
        notes.iter().flat_map(|note| layout.lines(note, &notebook.row(note), width)).collect();
    if notes.is_empty() {
        lines.push(listing::nothing_found(words));
    }
    let warning = listing::stray_warning(notebook);
    lines.extend(warning.iter().flat_map(|warning| screen::wrap(warning, width)));
    (lines.len() <= host.message_size().height)
        .then(|| Reply::Message(Level::Info, lines.join("\n")))
}
