//! The model's tools.

use extension_kit::{Failure, Host};
use serde_json::{Value, json};

use crate::error::Error;
use crate::notes::{Author, Change, Changed, Note, NoteText, Number, Selection};
use crate::run::Caller;
use crate::store::{Actor, IfUnused, Project};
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
            "query": {"type": "string", "description": "A question or keywords. A note need not hold every word. #3 gives note 3 first, and a team note's name gives that note. #todo finds the tasks, [global] the global notes, and a date, as 2026-12-30 or 2026-12, the notes made then."},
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
        "Tick off one of this project's notes: a task that is finished, or a [model] note that turned out wrong \
         or no longer matters. A task has #todo, or starts with TODO: or - [ ]. It leaves the list, a search \
         still finds it, and the user can undo this. Pinned, [global] and [team] notes cannot be ticked off, \
         nor the user's other notes.",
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
    match name {
        "read_notes" => {
            let limit = number("limit")?.map_or(usize::MAX, size);
            let offset = number("offset")?.map_or(0, size);
            Ok(for_model::read(&caller.entries_with_global()?, &text("query")?, limit, offset))
        }
        "write_note" => {
            let text = NoteText::new(&text("text")?)?;
            Ok(write(caller, text, number("replaces")?)?)
        }
        "mark_note_done" => {
            let number = number("number")?.ok_or(invalid("number", "a note's number"))?;
            let change = Change::TickOff(Selection::one(number));
            let actor = caller.actor;
            let changed = caller.run(|project| apply(project, actor, number, &change))?;
            Ok(summary(caller, &changed))
        }
        _ => Err(format!("unknown tool {name}").into()),
    }
}

enum Written {
    /// An open note has that text already, so nothing was saved.
    Known(Number),
    Added(Number),
    Replaced(Changed),
}

fn write(caller: &mut Caller, text: NoteText, replaces: Option<Number>) -> Result<String, Error> {
    let actor = caller.actor;
    let if_unused = if replaces.is_none() { IfUnused::Create } else { IfUnused::LeaveAlone };
    let written = caller.open(if_unused, |project| {
        let is_same = |note: &&Note| {
            Some(note.number) != replaces
                && !note.row().done
                && search::same_text(&note.row().text, text.as_str())
        };
        if let Some(known) = project.own_notes()?.notes.iter().find(is_same) {
            return Ok(Written::Known(known.number));
        }
        match replaces {
            None => project.add(&text, Author::Model).map(Written::Added),
            Some(number) => {
                let change = Change::Edit { number, text, by: Author::Model };
                apply(project, actor, number, &change).map(Written::Replaced)
            }
        }
    })?;
    Ok(match written {
        Written::Known(number) => {
            format!("already noted (#{number}) for this project; nothing was saved")
        }
        Written::Added(number) => format!(
            "noted (#{number}) for this project only; \
             the user can save a note for every project with /notes global add"
        ),
        Written::Replaced(changed) => summary(caller, &changed),
    })
}

/// The model may change its own open, unpinned notes, and may also tick off the user's tasks.
fn apply(
    project: &mut Project,
    actor: Actor,
    number: Number,
    change: &Change,
) -> Result<Changed, Error> {
    let row = project.own_notes()?.note(number)?.row();
    let finishes_task = matches!(change, Change::TickOff(_)) && search::is_todo(&row.text);
    if row.by == Author::User && !finishes_task {
        Err(Error::UsersNote(number))
    } else if row.done {
        Err(Error::DoneNote(number))
    } else if row.pinned {
        Err(Error::PinnedNote(number))
    } else {
        project.apply(change, actor)
    }
}

fn summary(caller: &Caller, changed: &Changed) -> String {
    caller.summary(changed) + " in this project's notes"
}
