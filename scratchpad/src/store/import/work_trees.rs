//! Notes that lie in a linked worktree, although all work trees share those of the main checkout.
//! They get there in two ways, and join the main notes when those are next opened.
//!
//! - **A copy.** Worktree tools run `cp -r .zot ../worktree/`, which takes the notes file along.
//! - **Waiting notes.** When the main checkout is moved, its worktrees are *cut off* until
//!   `git worktree repair`: nothing in them says where the repository went. Notes that are added
//!   meanwhile wait in a folder `.zot/scratchpad-cut-off-TIME` of the worktree.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use extension_kit::disk::{self, Repository};

use super::{earlier, take_over};
use crate::error::Error;
use crate::notes::Notebook;
use crate::store::folders::{self, DOT_ZOT};
use crate::store::git::{self, Tracked};
use crate::store::location::{self, Location, notes_in};
use crate::store::own::{GitAnswer, History, Store};
use crate::store::{stamp, team};

const WAITING_PREFIX: &str = "scratchpad-cut-off-";

/// A place in a worktree that may hold notes of the user's.
pub struct Source {
    pub location: Location,
    pub work_tree: PathBuf,
}

/// Where a cut-off worktree keeps the user's notes for now.
pub struct Shelter {
    pub location: Location,
    /// Notes files that may have come with the repository. git cannot be asked here.
    pub foreign_files: Vec<PathBuf>,
}

/// Whether a notes file in `folder` joins the main notes, and does not give the folder its own.
pub fn joins_main(repository: &Repository, folder: &Path) -> bool {
    git::is_linked(repository)
        && folder == repository.work_tree
        && !folders::is_behind_link(&notes_in(folder))
}

/// The places to look at, in all work trees that share the main notes of `repository`.
pub fn sources(repository: &Repository) -> Vec<Source> {
    let mut sources = Vec::new();
    for part in git::work_trees(repository).iter().filter(|part| part.main == repository.main) {
        let source = |location| Source { location, work_tree: part.work_tree.clone() };
        for folder in waiting_folders(&part.work_tree) {
            // A clone can bring a folder with such a name too.
            if git::tracked(part, &folder) == Some(Tracked::Nothing) {
                sources.push(source(Location::inside(folder)));
            }
        }
        let at_root = Location::within(notes_in(&part.work_tree), Some(part));
        if joins_main(part, &part.work_tree) && at_root.is_used() {
            sources.push(source(at_root));
        }
    }
    sources
}

/// Adds the notes of `other` to `main`, with their undo steps and losses, and then erases `other`.
/// Gives the number of notes that `main` did not have.
pub fn join(main: &mut Store, mut other: Store) -> Result<usize, Error> {
    if other.has_moved() {
        take_in_later_copy(&mut other)?;
        if !other.is_in_use() {
            // The file is tracked. The empty history stays, and remembers that.
            return Ok(0);
        }
    }
    other.require_complete_history()?;
    if !other.is_locked() {
        // Another process has just joined these notes.
        return Ok(0);
    }
    main.require_complete_history()?;
    // This keeps writers away from the file until it is gone.
    other.begin_change()?;
    let mut notes = other.notebook()?.clone();
    notes.subtract(main.notebook()?);
    // A copy may be older than a removal, and must not bring that note back.
    notes.subtract(&main.history().steps().removed_notes()?);
    if main.has_moved() {
        // The file that was copied may be one that came with the repository.
        notes.subtract(&team::read_notes_file(&main.location().file).unwrap_or_default());
    }
    let added = notes.notes.len();
    notes.number_above(main.notebook()?.last_number);
    main.bring_in(notes)?;
    main.require_synced()?;
    folders::remove_file(other.file())?;
    erase_state_folder(other.location())?;
    other.history().forget_present_notes()?;
    take_over(main.history(), other.history())?;
    // A note that the worktree had lost may be among the main ones, and is then no loss.
    main.require_complete_history()?;
    Ok(added)
}

/// A worktree's notes file is passed over for good once git has tracked it. But on another branch, a
/// copy can take its place. This moves the notes of such a copy into `store`.
fn take_in_later_copy(store: &mut Store) -> Result<(), Error> {
    let Location { file, repository: Some(repository), .. } = store.location().clone() else {
        return Ok(());
    };
    let stamp = stamp::of(&repository, &file);
    if !file.exists() || store.history().stamp(GitAnswer::Tracked).as_ref() == Some(&stamp) {
        return Ok(());
    }
    match git::tracked(&repository, &file) {
        Some(Tracked::Nothing) => {
            let mut notes = Notebook::parse(&disk::read_or_empty(&file)?, 0);
            notes.subtract(&store.history().steps().removed_notes()?);
            store.bring_in(notes)?;
            store.require_synced()?;
            folders::remove_file(&file)?;
        }
        Some(_) if store.is_locked() => {
            // The stamp only saves time. If it cannot be written, the next command asks git again.
            let _ = store.history().set_stamp(GitAnswer::Tracked, &stamp);
        }
        _ => {}
    }
    Ok(())
}

/// The `.state` folder may hold a killed writer's draft. It would also pass for a sign that the user
/// has written to a notes file which a later checkout puts here.
fn erase_state_folder(location: &Location) -> Result<(), Error> {
    let Some(repository) = &location.repository else { return Ok(()) };
    let folder = location.state_folder();
    let is_ours =
        matches!(git::tracked(repository, &location.file), Some(Tracked::Nothing | Tracked::File));
    if is_ours && !folder.is_symlink() {
        History::at(folder).erase()?;
    }
    Ok(())
}

/// Where the notes of the folder `start` are kept while its `work_tree` is cut off.
/// `home` is scratchpad's folder within zot's state folder.
pub fn shelter(work_tree: &Path, start: &Path, home: &Path) -> Result<Shelter, Error> {
    let name = waiting_name(work_tree);
    let folders_above = start.ancestors().take_while(|folder| folder.starts_with(work_tree));
    let mut files: Vec<_> = folders_above.map(notes_in).collect();
    for file in &files {
        let location = Location::within(file.clone(), None);
        if claim_file_of_0_2(&location, &name, home) {
            return Ok(Shelter { location, foreign_files: Vec::new() });
        }
    }
    let folder = work_tree.join(DOT_ZOT).join(name);
    if folders::is_behind_link(&folder) {
        return Err(Error::ForeignLink { link: folder, reason: location::UNCHECKED });
    }
    // In a copy of the work tree the time may differ, so earlier waiting notes may be among these.
    let others = waiting_folders(work_tree).filter(|other| *other != folder);
    files.extend(others.map(|other| location::moved_notes_in(&other)));
    Ok(Shelter { location: Location::inside(folder), foreign_files: files })
}

/// 0.2.0 took a cut-off worktree for a plain folder, and kept the user's notes in its notes file.
/// Gives whether this is such a file, which then goes on being used.
///
/// Its backup in zot's state folder proves that, since no clone can bring one. Opening the file takes
/// the backup away, so the proof is kept as an empty file with the worktree's `waiting_name`.
fn claim_file_of_0_2(location: &Location, waiting_name: &str, home: &Path) -> bool {
    let proof = location.history_folder.join(waiting_name);
    if folders::is_behind_link(&location.file) || !earlier::is_marked_private(&location.file) {
        return false;
    }
    proof.exists()
        || !earlier::backups_at(home, &location.file).is_empty()
            && folders::lock(&location.history_folder)
                .is_ok_and(|_lock| folders::append(&proof, b"").is_ok())
}

/// The name of the folder in which notes wait. git cannot say in a cut-off worktree which files it
/// tracks, so the name must be one that no commit could know. It holds the time at which git made
/// the worktree's `.git` file.
fn waiting_name(work_tree: &Path) -> String {
    let made = work_tree.join(".git").metadata().and_then(|file| file.modified());
    let time = made.ok().and_then(|made| made.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
    format!("{WAITING_PREFIX}{}", time.as_secs())
}

/// The folders of a work tree in which notes may wait, whoever made them.
fn waiting_folders(work_tree: &Path) -> impl Iterator<Item = PathBuf> {
    disk::children(work_tree.join(DOT_ZOT)).filter(|folder| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(WAITING_PREFIX) && folder.is_dir() && !folders::is_behind_link(folder)
    })
}
