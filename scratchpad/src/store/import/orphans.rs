//! Histories that no folder leads to any more, as when a subfolder with notes of its own was deleted.
//!
//! Nothing says which notes those should join. So they are brought in only when the user asks for
//! that with `recover`, into the notes that they are using then.

use std::path::Path;

use extension_kit::disk::{self, Repository};

use super::{earlier, take_over};
use crate::error::Error;
use crate::store::location::{self, Location};
use crate::store::own::{History, Store};

/// Every history of a repository, sorted by whether its folder is still there.
#[derive(Default)]
pub struct Census {
    pub locations: Vec<Location>,
    pub orphans: Vec<History>,
}

/// `home` is scratchpad's folder within zot's state folder.
pub fn census(repository: &Repository, home: &Path) -> Census {
    let mut census = Census::default();
    let in_git_folder = location::histories(repository);
    let backups = earlier::backups_of_repository(home, &repository.main);
    for history in disk::children(&in_git_folder).map(History::at).chain(backups) {
        // The main history is never an orphan, even where its notes file has become a link.
        if history.folder() == location::main_history(repository) {
            census.locations.push(Location::inside(history.folder().into()));
            continue;
        }
        let Some(origin) = history.origin() else { continue };
        let location = Location::of_file(repository.main.join(origin));
        // The folder at that path may belong to another repository by now.
        let is_ours = location.history_folder.starts_with(&in_git_folder)
            || location.file == location::notes_in(&repository.main);
        if is_ours && location::owner_of(&location.file).is_dir() {
            census.locations.push(location);
        } else {
            census.orphans.push(history);
        }
    }
    census
}

/// Whether [`record_as_lost`] has anything to write, so that `store` needs a history.
pub fn are_any(store: &Store, orphans: &[History], home: &Path) -> bool {
    !orphans.is_empty() || !earlier::backups_at(home, &store.location().file).is_empty()
}

/// Makes the notes of the `orphans` losses of `store`. So it does with a backup that was made at the
/// same path, and could not be told from another project's. The orphans keep their undo steps.
pub fn record_as_lost(store: &Store, orphans: &[History], home: &Path) -> Result<(), Error> {
    store.catch_up_history()?;
    for backup in earlier::backups_at(home, &store.location().file) {
        take_over(store.history(), &backup)?;
    }
    for orphan in orphans {
        store.history().record_losses(orphan.all_notes()?, store.notebook()?)?;
        orphan.forget_present_notes()?;
        orphan.forget_losses()?;
    }
    // Some of a backup's notes may be in the notes file, and this takes them off the losses.
    store.catch_up_history()
}
