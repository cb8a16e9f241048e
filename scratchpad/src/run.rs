//! Carries out requests. The slash commands, the panel, the model's tools and the shell all come
//! through [`run`].

use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::notes::{
    Author, Change, Changed, Edit, Entry, Name, Note, NoteText, Number, Scope, Selection,
};
use crate::request::{Answer, Listing, Outcome, Receipt, Request};
use crate::store::{Actor, Notice, Project, Store};
use crate::{for_model, search};

const MAX_NEAREST: usize = 5;

/// Who asks, and for which notes.
pub struct Caller {
    pub actor: Actor,
    pub scope: Scope,
    /// The current folder. The global notes need none.
    pub folder: Option<PathBuf>,
    /// zot's state folder.
    pub state_dir: PathBuf,
}

pub fn run(caller: &Caller, request: Request) -> Outcome {
    let is_for_model = matches!(request, Request::ReadNotes(_) | Request::PromptSection);
    let mut notices = Vec::new();
    let answer = if is_for_model {
        read_for_model(caller, &mut notices).map(|entries| match request {
            Request::ReadNotes(page) => Answer::Text(for_model::read(&entries, &page)),
            _ => Answer::Text(for_model::prompt_section(&entries)),
        })
    } else {
        // The user is told of a loss only once, and may never see the replies to these.
        let tells_user = !matches!(
            request,
            Request::Text(_) | Request::WriteNote { .. } | Request::MarkNoteDone(_)
        );
        let creates =
            matches!(request, Request::Add(_) | Request::WriteNote { replaces: None, .. });
        caller.project(caller.scope).and_then(|project| {
            let mut store = project.open(creates)?;
            let answer = answer(&project, &mut store, caller.actor, request);
            notices = store.into_notices(tells_user);
            answer
        })
    };
    if let Ok(Answer::Receipt(Receipt::Changed { changed, .. })) = &answer
        && changed.affects_pins
        && let Ok(entries) = read_for_model(caller, &mut Vec::new())
        && let (_, left_out) = for_model::pins(&entries)
        && !left_out.is_empty()
    {
        let names = left_out.iter().map(|entry| (entry.scope, entry.name.clone()));
        notices.push(Notice::PinsLeftOut(names.collect()));
    }
    Outcome { answer, notices }
}

impl Caller {
    fn project(&self, scope: Scope) -> Result<Project, Error> {
        match scope {
            Scope::Global => Ok(Project::global(&self.state_dir)),
            Scope::Project => {
                Project::around(self.folder.as_deref().unwrap_or(Path::new("")), &self.state_dir)
            }
        }
    }

    fn read(&self, scope: Scope, notices: &mut Vec<Notice>) -> Result<Vec<Entry>, Error> {
        let project = self.project(scope)?;
        let mut store = project.open(false)?;
        let entries = project.entries(&mut store);
        notices.extend(store.into_notices(false));
        entries
    }
}

/// The team's notes, the global ones, and the project's: the later, the nearer to the user.
/// Trouble with the global notes must not cost the model the others.
fn read_for_model(caller: &Caller, notices: &mut Vec<Notice>) -> Result<Vec<Entry>, Error> {
    let mut entries = match caller.folder {
        Some(_) => caller.read(Scope::Project, notices)?,
        None => Vec::new(),
    };
    match caller.read(Scope::Global, &mut Vec::new()) {
        Ok(global) => {
            let team = entries.partition_point(|entry| entry.number().is_none());
            entries.splice(team..team, global);
        }
        Err(error) => notices.push(Notice::LeftOut("the global notes", error.to_string())),
    }
    Ok(entries)
}

fn answer(
    project: &Project,
    store: &mut Store,
    actor: Actor,
    request: Request,
) -> Result<Answer, Error> {
    let receipt = match request {
        Request::Find(words) => return Ok(find(&project.entries(store)?, words)),
        Request::Show(name) => return Ok(Answer::Shown(named(project.entries(store)?, name)?)),
        Request::Text(name) => {
            return Ok(Answer::Text(named(project.entries(store)?, name)?.row.text.to_string()));
        }
        Request::Where => return Ok(Answer::Path(project.locate(store))),
        Request::Add(text) => add(store, text, Author::User)?,
        Request::WriteNote { text, replaces } => write_note(store, actor, text, replaces)?,
        Request::MarkNoteDone(number) => mark_note_done(store, actor, number)?,
        Request::Change(change) => changed(store.apply(&change, actor)?),
        Request::Share(selection) => {
            let (changed, pathspec) = project.share(store, selection, actor)?;
            Receipt::Shared { changed, pathspec }
        }
        Request::Undo => {
            let (changed, maker) = project.undo(store, actor)?;
            Receipt::Changed { changed, made_by: Some(maker).filter(|&maker| maker != actor) }
        }
        Request::Recover => changed(project.recover(store)?),
        Request::Purge => {
            let (undo_steps, lost_notes) = project.purge(store)?;
            Receipt::Purged { undo_steps, lost_notes }
        }
        Request::ReadNotes(_) | Request::PromptSection => unreachable!("`run` answers these"),
    };
    Ok(Answer::Receipt(receipt))
}

fn changed(changed: Changed) -> Receipt {
    Receipt::Changed { changed, made_by: None }
}

fn find(entries: &[Entry], words: String) -> Answer {
    let found: Vec<_> = search::holding(entries, &words).into_iter().cloned().collect();
    let mut nearest = Vec::new();
    if found.is_empty() {
        nearest.extend(search::best(entries, &words).into_iter().take(MAX_NEAREST).cloned());
    }
    Answer::Listed(Listing { words, found, nearest })
}

fn named(entries: Vec<Entry>, name: Name) -> Result<Entry, Error> {
    entries.into_iter().find(|entry| entry.name == name).ok_or(match name {
        Name::Number(number) => Error::NoSuchNote(number),
        Name::Team(name) => Error::NoSuchTeamNote(name.to_string()),
    })
}

fn add(store: &mut Store, text: NoteText, by: Author) -> Result<Receipt, Error> {
    Ok(Receipt::Noted { number: store.add(&text, by)?, text })
}

/// The model cannot save a text that an open note has already.
fn write_note(
    store: &mut Store,
    actor: Actor,
    text: NoteText,
    replaces: Option<Number>,
) -> Result<Receipt, Error> {
    let is_same = |note: &&Note| {
        Some(note.number) != replaces
            && !note.row().done
            && search::same_text(&note.row().text, text.as_str())
    };
    if let Some(same) = store.read()?.notes.iter().find(is_same) {
        return Ok(Receipt::AlreadyNoted(same.number));
    }
    let Some(number) = replaces else { return add(store, text, Author::Model) };
    let edit = Edit { number, text, by: Author::Model, expected: None };
    Ok(changed(store.apply(&Change::Edit(edit), actor)?))
}

/// The model may tick off an unpinned note that is its own or tagged `#todo`.
fn mark_note_done(store: &mut Store, actor: Actor, number: Number) -> Result<Receipt, Error> {
    let mut notebook = store.read()?;
    let row = notebook.note_mut(number)?.row();
    if row.done {
        return Err(Error::DoneNote(number));
    } else if row.pinned {
        return Err(Error::PinnedNote(number));
    } else if row.by == Author::User && !search::is_todo(&row.text) {
        return Err(Error::UsersNote(number));
    }
    Ok(changed(store.apply(&Change::Done(Selection::one(number), true), actor)?))
}
