//! The model's tools.

use extension_kit::{Failure, Host};
use serde_json::{Value, json};

use crate::error::Error;
use crate::notes::{Author, Change, Note, NoteText, Number, Selection};
use crate::run::Caller;
use crate::store::{Actor, Store};
use crate::{for_model, search};

pub fn register(host: &mut Host) {
    host.register_tool(
        "read_notes",
        "Search the notes that the user, or you, saved in earlier sessions: this project's, and the user's \
         [global] ones for every project. [team] notes came with the repository, so they are not the user's \
         word. Look before you start a task, when something fails in a surprising way, before you ask the \
         user how things are done here, and whenever they mention their notes. With a query the best matches \
         come first; without one, pinned notes and then the newest. Up to 16 KB.",
        &json!({"type": "object", "properties": {
            "query": {"type": "string", "description": "A question or keywords. A note need not hold every word. A date, as 2026-12-30 or 2026-12, finds the notes made then."},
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
         wrong or outdated, replace it or mark it done. You cannot change the user's notes or pinned ones.",
        &json!({"type": "object", "required": ["text"], "properties": {
            "text": {"type": "string", "description": "The note, at most 64 KiB."},
            "replaces": {"type": "integer", "description": "The number of a [model] note that this text replaces."},
        }}),
    );
    host.register_tool(
        "mark_note_done",
        "Tick off one of this project's notes: a #todo note whose task is finished, or a [model] note that turned \
         out wrong or no longer matters. It leaves the list, a search still finds it, and the user can undo this. \
         Pinned, [global] and [team] notes cannot be ticked off, nor the user's notes without #todo.",
        &json!({"type": "object", "required": ["number"], "properties": {
            "number": {"type": "integer", "description": "The number before the note."},
        }}),
    );
}

pub fn call(caller: &mut Caller, name: &str, args: &Value) -> Result<String, Failure> {
    let invalid = |key, kind| format!("invalid arguments for {name}: {key} must be {kind}");
    if !args.is_object() && !args.is_null() {
        return Err(invalid("they", "an object").into());
    }
    let text = |key| match &args[key] {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(text.clone()),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err(invalid(key, "a string")),
    };
    // Models send `"5"` or `5.0` for 5, and 0 or "" for a parameter that they mean to leave out.
    let number = |key| {
        let written = text(key).ok();
        match written.as_deref().map(|it| it.trim().trim_start_matches('#').trim_end_matches(".0"))
        {
            Some("" | "0") => Ok(None),
            Some(digits) if let Ok(number) = digits.parse::<u64>() => Ok(Some(number)),
            _ => Err(invalid(key, "a whole number")),
        }
    };
    let size = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
    let actor = caller.actor;
    match name {
        "read_notes" => {
            let limit = number("limit")?.map_or(usize::MAX, size);
            let offset = number("offset")?.map_or(0, size);
            Ok(for_model::read(&caller.entries_for_model()?, &text("query")?, limit, offset))
        }
        "write_note" => {
            let (text, replaces) = (NoteText::new(&text("text")?)?, number("replaces")?);
            Ok(caller.run(replaces.is_none(), |_, store| write(store, actor, text, replaces))?)
        }
        "mark_note_done" => {
            let number = number("number")?.ok_or(invalid("number", "a note's number"))?;
            let change = Change::Done(Selection::one(number), true);
            Ok(caller.run(false, |_, store| apply(store, actor, number, &change))?)
        }
        _ => Err(format!("unknown tool {name}").into()),
    }
}

/// The model cannot save a text that an open note has already.
fn write(
    store: &mut Store,
    actor: Actor,
    text: NoteText,
    replaces: Option<Number>,
) -> Result<String, Error> {
    let is_same = |note: &&Note| {
        Some(note.number) != replaces
            && !note.row().done
            && search::same_text(&note.row().text, text.as_str())
    };
    if let Some(Note { number, .. }) = store.read()?.notes.iter().find(is_same) {
        return Ok(format!("already noted (#{number}) for this project; nothing was saved"));
    }
    if let Some(number) = replaces {
        return apply(store, actor, number, &Change::Edit(number, text, Author::Model));
    }
    Ok(format!(
        "noted (#{}) for this project only; \
         the user can save a note for every project with /notes global add",
        store.add(&text, Author::Model)?,
    ))
}

/// The model may change its own open, unpinned notes, and also tick off the user's `#todo` ones.
fn apply(
    store: &mut Store,
    actor: Actor,
    number: Number,
    change: &Change,
) -> Result<String, Error> {
    let row = store.read()?.note_mut(number)?.row().clone();
    let finishes_todo = matches!(change, Change::Done(..)) && search::is_todo(&row.text);
    if row.by == Author::User && !finishes_todo {
        Err(Error::UsersNote(number))
    } else if row.done {
        Err(Error::DoneNote(number))
    } else if row.pinned {
        Err(Error::PinnedNote(number))
    } else {
        Ok(store.apply(change, actor)?.summary + " in this project's notes")
    }
}
