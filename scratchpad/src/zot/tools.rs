//! The model's tools.

use extension_kit::{Failure, Host};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::for_model::Page;
use crate::note_text::NoteText;
use crate::request::Request;
use crate::row::Number;

pub fn register(host: &mut Host) {
    host.register_tool(
        "read_notes",
        "Search the notes that the user, or you, saved in earlier sessions: this project's, and the user's \
         [global] ones for every project. Look before you start a task, when something fails in a surprising \
         way, before you ask the user how things are done here, and whenever they mention their notes. With a \
         query the best matches come first; without one, pinned notes and then the newest. Up to 16 KB.",
        &json!({"type": "object", "properties": {
            "query": {"type": "string", "description": "A question or keywords. A note need not hold every word."},
            "limit": {"type": "integer", "description": "At most this many notes."},
            "offset": {"type": "integer", "description": "Skip this many notes."},
        }}),
    );
    host.register_tool(
        "write_note",
        "Save a note for later sessions in this project; it is marked [model]. Keep what was hard to find out \
         and will matter again: a decision and its reason, a command that works, a pitfall, a correction from \
         the user. Write one fact that makes sense by itself, in the words that one would search for. Leave \
         out secrets, progress reports, and what the code or git already says. When a note of yours turns out \
         wrong or outdated, replace it. You cannot change the user's notes or pinned ones.",
        &json!({"type": "object", "required": ["text"], "properties": {
            "text": {"type": "string", "description": "The note, at most 64 KiB."},
            "replaces": {"type": "integer", "description": "The number of a [model] note that this text replaces."},
        }}),
    );
}

pub fn request(name: &str, args: Value) -> Result<Request, Failure> {
    #[derive(Deserialize)]
    struct NewNote {
        text: String,
        replaces: Option<Number>,
    }
    let invalid = |cause| format!("invalid arguments for {name}: {cause}");
    match name {
        "read_notes" => {
            let page = Option::<Page>::deserialize(args).map_err(invalid)?;
            Ok(Request::ReadNotes(page.unwrap_or_default()))
        }
        "write_note" => {
            let NewNote { text, replaces } = NewNote::deserialize(args).map_err(invalid)?;
            // Models send 0 for a parameter that they mean to leave out.
            let replaces = replaces.filter(|&number| number > 0);
            Ok(Request::WriteNote { text: NoteText::new(&text)?, replaces })
        }
        _ => Err(format!("unknown tool {name}").into()),
    }
}
