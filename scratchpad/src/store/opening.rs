//! Opens the notes at one location: gathers the facts, has `place` decide, and carries that out.

use std::path::Path;
use std::thread;

use extension_kit::disk::{self, FileError, Repository};

use super::git::{self, Tracked};
use super::import::earlier::{self, Found};
use super::location::Location;
use super::own::{History, HistoryLock, Store};
use super::place::{self, Exposure, Facts, GitSays, Place};
use super::{folders, ignore_rules, packagers, stamp};

/// What opening does where no note was ever kept.
#[derive(Clone, Copy, PartialEq)]
pub enum IfUnused {
    /// It makes the history's folder, because a note is about to be added.
    Create,
    /// It makes no file, so that merely looking leaves no trace in a project.
    LeaveAlone,
}

/// What git has just said of a notes file.
struct Survey {
    says: GitSays,
    tracked: Tracked,
    /// The stamp from before git was asked.
    stamp: String,
}

/// `home` is scratchpad's folder within zot's state folder.
pub fn open(location: Location, home: &Path, if_unused: IfUnused) -> Store {
    if if_unused == IfUnused::LeaveAlone && !location.is_used() {
        return Store::unused(location);
    }
    let history = History::of(&location);
    let survey = survey(&location, &history);
    let git = survey.as_ref().map_or(GitSays::NotAsked, |survey| survey.says);
    let facts = || Facts {
        has_moved: location.moved_file().exists(),
        is_unknown_file: folders::may_exist(&location.file) && !history.has_copy(),
        git,
    };
    if place::decide(facts()) == Place::Undecided {
        return Store::undecided(location);
    }
    let mut lock = HistoryLock::acquire(&history);
    // Another process may have moved the notes while we waited for the lock, so decide again.
    let place = place::decide(facts());
    if lock.is_held()
        && let Err(failure) = settle(&location, home, place, survey.as_ref())
    {
        lock = HistoryLock::Unwritable(failure.to_string());
    }
    let file = match place {
        Place::Folder | Place::Undecided => location.file.clone(),
        Place::GitFolder | Place::MoveToGitFolder(_) => location.moved_file(),
    };
    Store::open(location, file, lock)
}

/// Makes sure of our ignore rule, and then asks git about the notes file. `None` where there is no
/// need to.
fn survey(location: &Location, history: &History) -> Option<Survey> {
    let repository = location.repository.as_ref()?;
    let file = &location.file;
    let is_still_hidden = || history.stamp() == Some(stamp::of(repository, file));
    if location.moved_file().exists() || is_still_hidden() && !earlier::lies_beside(location) {
        return None;
    }
    // Failing to write a rule is no error. git then finds the file not ignored, and the notes move.
    if ignore_rules::exclude(repository, file).is_err()
        && git::tracked(repository, file) == Some(Tracked::Nothing)
    {
        let _ = ignore_rules::create_beside(file);
    }
    let stamp = stamp::of(repository, file);
    // git is asked again after every commit, and takes most of a command's time. So both
    // questions run at once.
    let (tracked, is_ignored) = thread::scope(|scope| {
        let is_ignored = scope.spawn(|| git::ignores_any(repository, std::slice::from_ref(file)));
        (git::tracked(repository, file), is_ignored.join().ok().flatten())
    });
    let says = match (tracked, is_ignored) {
        (Some(Tracked::File | Tracked::Surroundings), _) | (Some(_), Some(false)) => {
            GitSays::Exposed(Exposure::Git)
        }
        (Some(Tracked::Nothing), Some(true)) => {
            packagers::that_ships(repository, file).map_or(GitSays::Hidden, GitSays::Exposed)
        }
        (None, _) | (_, None) => {
            GitSays::NoAnswer { index_may_name_it: git::index_may_name(repository, file) }
        }
    };
    Some(Survey { says, tracked: tracked.unwrap_or(Tracked::Nothing), stamp })
}

/// Makes the files agree with `place`. The history must be locked.
fn settle(
    location: &Location,
    home: &Path,
    place: Place,
    survey: Option<&Survey>,
) -> Result<(), FileError> {
    let history = History::of(location);
    let Some(repository) = &location.repository else {
        if place == Place::Folder {
            earlier::take_over_own(location, home, Tracked::Nothing)?;
            // This rule is for a repository that is made later. If it cannot be written, the first
            // command after the `git init` adds another.
            let _ = ignore_rules::add_beside(&location.file);
        }
        return Ok(());
    };
    if place == Place::GitFolder {
        return finish_move(repository, location);
    }
    let Some(survey) = survey else { return Ok(()) };
    history.set_origin(&folders::relative(&location.file, &repository.main))?;
    let found = earlier::take_over_own(location, home, survey.tracked)?;
    if let Place::MoveToGitFolder(cause) = place {
        move_to_git_folder(location, cause, survey.tracked, found)?;
    } else if survey.says == GitSays::Hidden {
        add_rule_unless_tracked(repository, &location.file);
        // The stamp only saves time. If it cannot be written, the next command asks git again.
        let _ = history.set_stamp(&survey.stamp);
    }
    Ok(())
}

/// git ignores the notes already, so failing to add this second rule is no error.
fn add_rule_unless_tracked(repository: &Repository, file: &Path) {
    let rules = ignore_rules::beside(file);
    // Where both files are missing, `git stash -a` may have them, and a new one would block the pop.
    if (file.exists() || rules.exists())
        && !ignore_rules::stands_beside(file, ignore_rules::RULE)
        && git::is_untracked(repository, &rules)
    {
        let _ = ignore_rules::add_beside(file);
    }
}

/// An untracked file holds the user's notes, so it is moved. A tracked one came with a pull, which
/// may have overwritten theirs. It stays, and their notes start from the safety copy.
fn move_to_git_folder(
    location: &Location,
    cause: Exposure,
    tracked: Tracked,
    found: Found,
) -> Result<(), FileError> {
    let history = History::of(location);
    if tracked != Tracked::Nothing && found == Found::EarlierUse {
        history.write_copy(&earlier::uncommitted_notes(location)?.to_bytes())?;
    }
    let takes_file = tracked == Tracked::Nothing && location.file.exists();
    let bytes = if takes_file { disk::read_or_empty(&location.file)? } else { history.copy()? };
    // A clone that merely brings a notes file moves nothing of the user's, and needs no notice.
    if tracked == Tracked::Nothing || found == Found::EarlierUse || !bytes.is_empty() {
        history.set_untold_move(cause)?;
    }
    folders::write_synced(&location.moved_file(), &bytes)?;
    if takes_file {
        folders::remove_file(&location.file)?;
    }
    Ok(())
}

/// Removes the folder's file if a move was cut short just before that. Nothing can have changed the
/// notes since, so the two files are still the same.
fn finish_move(repository: &Repository, location: &Location) -> Result<(), FileError> {
    let file = &location.file;
    if History::of(location).untold_move().is_some()
        && file.exists()
        && !folders::is_behind_link(file)
        && git::tracked(repository, file) == Some(Tracked::Nothing)
        && disk::read_or_empty(file)? == disk::read_or_empty(&location.moved_file())?
    {
        folders::remove_file(file)?;
    }
    Ok(())
}
