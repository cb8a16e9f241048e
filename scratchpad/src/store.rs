//! The notes on disk. Every call sees what other processes wrote.
//!
//! A [`Project`] finds the notes of a folder, and a [`Store`] holds one notes file and its history
//! for the length of a request.

mod folders;
mod git;
mod history;
mod location;
mod notes_file;
mod own;
mod placement;
mod project;
mod recovery;
mod steps;
mod team;
mod upgrade;

use std::path::PathBuf;

use extension_kit::screen::count;

pub use self::own::Store;
pub use self::project::Project;
pub use self::steps::Actor;
use crate::notes::Number;

/// What a reply says besides its answer. `ui::report` adds any command that would help, since zot
/// and the shell spell commands differently.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Notice {
    #[error("{} gone, removed or changed by another program", notes_are(*.0))]
    Lost(usize),
    /// For the notes of another folder of the repository.
    #[error("in {}, {}", .0.display(), Self::Lost(*.1))]
    LostIn(PathBuf, usize),
    #[error("two notes had one number: the second #{from} is now #{to}")]
    Renumbered { from: Number, to: Number },
    #[error("line {line} of {file} is not a note")]
    Stray { file: String, line: usize },
    #[error("{count} lines of {file} are not notes, first {line}")]
    Strays { file: String, line: usize, count: usize },
    #[error("in the scratchpad of {}", .0.display())]
    Elsewhere(PathBuf),
    #[error(
        "git does not ignore {0}, so your own notes are in the git folder from now on, and those in that file show as [team]"
    )]
    MovedOutOf(String),
    #[error("git has lost the repository of {}, so its other notes are out of reach", .0.display())]
    CutOff(PathBuf),
    #[error("added {} from a worktree that git had lost", count(*.0, "note"))]
    Joined(usize),
    #[error("no room in the system prompt for {0}; unpin or shorten a note")]
    PinsLeftOut(String),
    #[error("{0} are left out: {1}")]
    LeftOut(&'static str, String),
    #[error("the notes have no safety copy: {0}")]
    NoSafetyCopy(String),
    #[error("the change is made, but a power cut could still revert it: {0}")]
    NotSynced(String),
}

fn notes_are(number: usize) -> String {
    count(number, "note") + if number == 1 { " is" } else { " are" }
}
