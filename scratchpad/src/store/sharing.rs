//! `share`, which copies notes into the team's folder, and `undo`, which can take such copies back.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use extension_kit::disk::Repository;

use super::notice::Notice;
use super::own::{Actor, Undone};
use super::project::Project;
use super::team::{self, TeamFolder, TeamNotes};
use super::{folders, git};
use crate::error::Error;
use crate::notes::{Changed, Note, Notebook, Number, Outcome, Scope, Selection, Step, StepKind};

pub struct Shared {
    /// The notes that got a file, if any did.
    pub copied: Option<Copied>,
    /// The notes whose text a team file had already, each with the name of that file.
    pub already: Vec<(Number, String)>,
}

pub struct Copied {
    pub changed: Changed,
    /// The command that stages the new files.
    pub git_add: String,
}

/// Copies the selected notes, or without a selection all open ones. The user's notes stay as they are.
pub fn share(
    project: &mut Project,
    selection: Option<&Selection>,
    actor: Actor,
) -> Result<Shared, Error> {
    if project.scope() == Scope::Global {
        return Err(Error::CannotShare("global notes belong to no repository".into()));
    }
    let Some(repository) = project.repository.clone() else {
        return Err(Error::CannotShare("this folder is not in a git repository".into()));
    };
    project.own.require_history()?;
    let selected = select(project.own_notes()?, selection)?;
    let folder = TeamFolder::of(&repository.work_tree);
    let mut team = TeamNotes::default();
    team.read_folder(&folder);
    let mut file_of_text: HashMap<String, PathBuf> =
        team.notes.into_iter().map(|note| (note.row.text, note.file)).collect();
    let mut already = Vec::new();
    let mut new_notes = Vec::new();
    for note in selected {
        let text = &note.row().text;
        if let Some(file) = file_of_text.get(team::plain(text).as_ref()) {
            already.push((note.number, project.name_of(file)));
        } else {
            folder.require_room_for(text)?;
            file_of_text.insert(team::plain(text).into(), folder.file_for(text));
            new_notes.push(note);
        }
    }
    if new_notes.is_empty() {
        return Ok(Shared { copied: None, already });
    }
    // The step comes first, so that `undo` also removes the files of a share that failed halfway.
    let step = Step { kind: StepKind::Share, rows: Notebook::of(new_notes) };
    project.own.record(&step, actor)?;
    let mut files = Vec::new();
    for note in &step.rows.notes {
        files.push(folder.write(&note.row().text)?);
    }
    let changed = Changed { is_undoable: true, ..Changed::new(Outcome::Shared, step.rows.notes) };
    let git_add = git_add(&repository, &folder, &files);
    Ok(Shared { copied: Some(Copied { changed, git_add }), already })
}

fn select(notebook: &Notebook, selection: Option<&Selection>) -> Result<Vec<Note>, Error> {
    let mut notes: Vec<_> = notebook.notes.iter().collect();
    if let Some(selection) = selection {
        let numbers = selection.numbers_in(notebook)?;
        notes.retain(|note| numbers.contains(&note.number));
        // A range can span a done note, which the list does not show.
        if let Some(done) = notes.iter().find(|note| note.row().done) {
            return Err(Error::DoneNote(done.number));
        }
    }
    notes.retain(|note| !note.row().done && !note.row().text.trim().is_empty());
    if notes.is_empty() {
        return Err(Error::CannotShare("you have no open notes here".into()));
    }
    Ok(notes.into_iter().cloned().collect())
}

/// Many projects ignore all of `.zot`, and then only `-f` stages a file. With `-f` each file must be
/// named, since a pattern or the folder could also take a private file that git ignores. Where git
/// ignores none of several files, the folder without `-f` makes a shorter line.
fn git_add(repository: &Repository, folder: &TeamFolder, files: &[PathBuf]) -> String {
    // `:/` stands for the root of the work tree.
    let root = if repository.start == repository.work_tree { "" } else { ":/" };
    let pathspec =
        |path: &PathBuf| format!("{root}{}", folders::relative(path, &repository.work_tree));
    if files.len() > 1 && git::ignores_any(repository, files) == Some(false) {
        return format!("git add {}", pathspec(&folder.path));
    }
    format!("git add -f {}", files.iter().map(pathspec).collect::<Vec<_>>().join(" "))
}

/// Takes back the last change. If that was a `share`, this removes the files that it made.
pub fn undo(project: &mut Project, actor: Actor) -> Result<Undone, Error> {
    let undone = project.own.undo(actor)?;
    if matches!(undone.step.kind, StepKind::Share | StepKind::MoveToTeam) {
        withdraw(project, &undone.step.rows.notes)?;
    }
    Ok(undone)
}

/// Removes the files of the `notes` from every work tree, since `undo` may run in another one than
/// `share` did. A file that git tracks stays: it is no longer the user's alone, and deleting it would
/// take it out of neither the index nor a commit.
fn withdraw(project: &mut Project, notes: &[Note]) -> Result<(), Error> {
    let Some(repository) = &project.repository else { return Ok(()) };
    let mut tracked_files = Vec::new();
    let mut found = HashSet::new();
    for work_tree in git::work_trees(repository) {
        let folder = TeamFolder::of(&work_tree.work_tree);
        let tracked = git::tracked_in(&work_tree, &folder.path);
        for note in notes {
            let text = &note.row().text;
            let file = folder.file_for(text);
            let is_tracked = match &tracked {
                Some(tracked) => tracked.contains(&file),
                None => git::index_may_name(&work_tree, &file),
            };
            if is_tracked {
                tracked_files.push(project.name_of(&file));
                found.insert(note.number);
            } else if folder.holds(text) {
                folders::remove_file(&file)?;
                found.insert(note.number);
            }
        }
    }
    let folder = TeamFolder::of(&repository.work_tree);
    let changed_files: Vec<_> = (notes.iter().filter(|note| !found.contains(&note.number)))
        .map(|note| project.name_of(&folder.file_for(&note.row().text)))
        .collect();
    if !tracked_files.is_empty() {
        project.notices.push(Notice::TeamFileTracked(tracked_files));
    }
    if !changed_files.is_empty() {
        project.notices.push(Notice::TeamFileChanged(changed_files));
    }
    Ok(())
}
