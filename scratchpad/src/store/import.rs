//! Brings in the notes and histories that lie elsewhere. No other module knows where those are.
//!
//! | Module | Finds | When |
//! |---|---|---|
//! | [`earlier`] | A history that an earlier version kept in another folder | When its notes file is opened |
//! | [`work_trees`] | Notes that wait in a linked worktree, and a notes file that was copied to one | When the main notes are opened |
//! | [`cut_off`] | The place where new notes wait | While a worktree cannot find its repository |
//! | [`orphans`] | A history whose folder is gone | Only for `where`, `recover` and `purge` |
//!
//! [`committed`] tells `work_trees` which notes of a copy came from a commit, and so must not join.
//!
//! Each of the four writes to the new place before it erases the old one. A kill in between leaves the
//! notes in both, and the next command finishes the job, since a note that is already there is not
//! added again.

mod committed;
pub mod cut_off;
pub mod earlier;
pub mod orphans;
pub mod work_trees;

use extension_kit::disk::FileError;

use super::own::{Counter, History};
use crate::notes::Notebook;

/// Moves the undo steps, the losses and the last number of `old` into `history`, and erases `old`.
///
/// If `history` has no safety copy yet, it gets that of `old`. Otherwise the notes of the old copy
/// count as lost, which ends for each of them as soon as it is seen in the notes file.
fn take_over(history: &History, old: &History) -> Result<(), FileError> {
    let mut lost = old.lost()?;
    let mut has_news = history.untold_losses() > 0 || earlier::has_untold_losses(old);
    history.steps().take_from(&old.steps())?;
    let old_copy = earlier::newest_copy(old)?;
    let old_counter = old.counter();
    if !history.has_copy() {
        history.write_copy(&old_copy)?;
    } else if !old_copy.is_empty() {
        lost.unite(Notebook::parse(&old_copy, old_counter.retired));
        has_news = true;
    }
    history.record_losses(lost, &Notebook::default())?;
    if !has_news {
        history.mark_losses_told();
    }
    let counter = history.counter();
    history.set_counter(Counter {
        retired: if counter.highest == 0 { old_counter.retired } else { counter.retired },
        highest: counter.highest.max(old_counter.highest),
    })?;
    old.erase()
}
