//! Notes that lie in a linked worktree, although all work trees share those of the main checkout.
//! They get there in two ways, and join the main notes when those are next opened.
//!
//! - **A copy.** Worktree tools run `cp -r .zot ../worktree/`, which takes the notes file along.
//!   Up to 0.3.0 such a file became the worktree's own, so it may have a history too.
//! - **Waiting notes.** When the main checkout is moved, its worktrees are *cut off* until
//!   `git worktree repair`. [`super::cut_off`] says where new notes wait meanwhile.

use std::fs;
use std::path::Path;

use extension_kit::disk::{self, Repository};

use super::{committed, cut_off, earlier, take_over};
use crate::error::Error;
use crate::notes::Notebook;
use crate::store::git::{self, Tracked};
use crate::store::location::{Location, notes_in};
use crate::store::notice::Notice;
use crate::store::own::{History, Store};
use crate::store::{folders, stamp};

/// What came of joining the notes of all worktrees.
#[derive(Default)]
pub struct Joined {
    pub notices: Vec<Notice>,
    /// Why the notes of a worktree could not join.
    pub failure: Option<Error>,
}

/// Whether `file` joins the main notes, and does not give its folder notes of its own.
pub fn is_copy_place(work_tree: &Repository, file: &Path) -> bool {
    git::is_linked(work_tree)
        && file == notes_in(&work_tree.work_tree)
        && !folders::is_behind_link(file)
}

/// The work trees that share the main notes of `repository`, and may hold notes for them.
pub fn with_notes(repository: &Repository) -> Vec<Repository> {
    let mut work_trees = git::work_trees(repository);
    work_trees.retain(|work_tree| {
        work_tree.main == repository.main
            && (cut_off::waiting_folders(&work_tree.work_tree).next().is_some()
                || copy_location(work_tree).is_some_and(|location| location.is_used()))
    });
    work_trees
}

/// Adds the notes of the `work_trees` to `main`. `open` opens the notes at a location, and `home`
/// is scratchpad's folder within zot's state folder.
pub fn join(
    main: &mut Store,
    work_trees: &[Repository],
    home: &Path,
    open: impl Fn(Location) -> Store,
) -> Joined {
    let mut joined = Joined::default();
    for work_tree in work_trees {
        match join_work_tree(main, work_tree, home, &open) {
            Ok(0) => {}
            Ok(notes) => {
                joined
                    .notices
                    .push(Notice::Joined { notes, work_tree: work_tree.work_tree.clone() });
            }
            Err(failure) => joined.failure = Some(failure),
        }
    }
    joined
}

/// Joins a work tree's waiting notes and its copy. Gives the number of notes that were added to `main`.
fn join_work_tree(
    main: &mut Store,
    work_tree: &Repository,
    home: &Path,
    open: impl Fn(Location) -> Store,
) -> Result<usize, Error> {
    let mut added = 0;
    for folder in cut_off::waiting_folders(&work_tree.work_tree) {
        // A clone can bring a folder with such a name too.
        if git::tracked(work_tree, &folder) == Some(Tracked::Nothing)
            && git::commits_of(work_tree, &folder).is_some_and(|commits| commits.is_empty())
        {
            added += join_store(main, open(Location::inside(folder)))?;
        }
    }
    // The main checkout's `.zot` may be a link to this one, and its file is then no copy.
    if let Some(location) = copy_location(work_tree).filter(|it| it.file != main.location().file) {
        if location.history_folder.is_dir() || earlier::has_history(&location, home) {
            added += join_store(main, open(location.clone()))?;
        }
        added += join_copy(main, work_tree, &location)?;
    }
    Ok(added)
}

fn copy_location(work_tree: &Repository) -> Option<Location> {
    let file = notes_in(&work_tree.work_tree);
    is_copy_place(work_tree, &file).then(|| Location::within(file, Some(work_tree)))
}

/// Joins notes that have a history, with their undo steps and losses, and then erases them all.
fn join_store(main: &mut Store, mut other: Store) -> Result<usize, Error> {
    other.catch_up_history()?;
    if !other.is_locked() {
        // Another process has just joined these notes.
        return Ok(0);
    }
    // This keeps writers away from the file until it is gone.
    other.begin_change()?;
    let added = add_to(main, new_to(main, other.notebook()?.clone())?)?;
    folders::remove_file(other.file())?;
    erase_state_folder(other.location())?;
    // Without this, `take_over` would record the notes of the other safety copy as lost.
    other.history().forget_present_notes()?;
    // A note that the user removed there may still be among the main ones. As a pending step, the
    // removal can be undone, but does not hide a later loss of that note.
    for mut step_file in other.history().steps().list()? {
        step_file.mark_pending();
    }
    take_over(main.history(), other.history())?;
    // A note that the worktree had lost may be among the main ones, and is then no loss.
    main.catch_up_history()?;
    Ok(added)
}

/// Joins a notes file that has no history, and deletes it. A file that git tracks is left alone. Of an
/// untracked one, the new notes that came from a commit stay in the file, and show as the team's.
fn join_copy(
    main: &mut Store,
    work_tree: &Repository,
    location: &Location,
) -> Result<usize, Error> {
    let file = &location.file;
    // A file that stays is stamped, so that not every command has to ask git about it. The stamp lies
    // in the worktree's own git folder, and so goes when the worktree does.
    let stamp_file = work_tree.git_dir.join("zot-scratchpad-team-file");
    let stamp = || stamp::of_file_and_index(work_tree, file);
    if !file.exists() || fs::read_to_string(&stamp_file).is_ok_and(|saved| saved == stamp()) {
        return Ok(0);
    }
    let mut added = 0;
    let tracked = git::tracked(work_tree, file).ok_or_else(|| Error::Unchecked(file.clone()))?;
    if tracked == Tracked::Nothing {
        let bytes = disk::read_or_empty(file)?;
        let mut own = new_to(main, Notebook::parse(&bytes, 0))?;
        let committed = committed::take(&mut own, work_tree, file)?;
        added = add_to(main, own)?;
        erase_state_folder(location)?;
        if committed.is_empty() {
            folders::remove_file(file)?;
            return Ok(added);
        }
        // The committed notes stay, since this file is their last copy once git drops the commit.
        // The user's own must leave it, because `purge` does not look here and would miss their text.
        let remaining = committed.to_bytes();
        if remaining != bytes {
            folders::write_synced(file, &remaining)?;
        }
    }
    // If the stamp cannot be written, the next command asks git again.
    let _ = fs::write(stamp_file, stamp());
    Ok(added)
}

/// Those of `notes` that should join `main`.
fn new_to(main: &Store, mut notes: Notebook) -> Result<Notebook, Error> {
    main.catch_up_history()?;
    notes.subtract(main.notebook()?);
    // A copy may be older than a removal, and must not bring that note back.
    notes.subtract(&main.history().steps().removed_notes()?);
    Ok(notes)
}

/// Returns once the notes are synced, so that their source may be erased.
fn add_to(main: &mut Store, mut notes: Notebook) -> Result<usize, Error> {
    let added = notes.notes.len();
    notes.number_above(main.notebook()?.last_number);
    main.bring_in(notes)?;
    main.require_synced()?;
    Ok(added)
}

/// Erases the `.state` folder beside a notes file, unless git tracks it. A copied one may hold
/// a killed writer's draft, with text that `purge` must not miss.
fn erase_state_folder(location: &Location) -> Result<(), Error> {
    let Some(repository) = &location.repository else { return Ok(()) };
    let folder = location.state_folder();
    if !folder.exists() || folder.is_symlink() {
        return Ok(());
    }
    if matches!(git::tracked(repository, &location.file), Some(Tracked::Nothing | Tracked::File)) {
        History::at(folder).erase()?;
    }
    Ok(())
}
