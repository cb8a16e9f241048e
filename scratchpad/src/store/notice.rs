//! What a reply says besides its answer.

use std::path::PathBuf;

use extension_kit::screen::count;

use super::place::Exposure;
use crate::notes::Number;

/// Who reads the notices of a request. The user is told of a loss or a move only once, so a request
/// that they may never see must not use up that one time.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    User,
    /// The model, or nobody.
    Other,
}

/// `ui::report` adds any command that would help, since zot and the shell spell commands differently.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Notice {
    #[error("{} gone, removed or changed by another program", notes_are(*.0))]
    Lost(usize),
    /// A loss among the notes of another folder of the repository.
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
        "{}, so your own notes are in the git folder from now on; deleting .git would now delete them",
        exposure_of(.file, *.cause)
    )]
    Moved { file: String, cause: Exposure },
    #[error(
        "git cannot be run to tell whether {0} came with the repository, so its notes show as [team]"
    )]
    Unchecked(String),
    #[error("git has lost the repository of {}, so its other notes are out of reach", .0.display())]
    CutOff(PathBuf),
    #[error("added {} from the worktree {}", count(*.notes, "note"), .work_tree.display())]
    Joined { notes: usize, work_tree: PathBuf },
    #[error("the old text is still in {}, for the team", listed(.0))]
    StillShared(Vec<String>),
    #[error("left alone, since git tracks it: {}; `git rm -f` removes it", listed(.0))]
    TeamFileTracked(Vec<String>),
    #[error("left alone, since it has changed or is gone: {}", listed(.0))]
    TeamFileChanged(Vec<String>),
    #[error("no room in the system prompt for {0}; unpin or shorten a note")]
    PinsLeftOut(String),
    #[error("the global notes are left out: {0}")]
    GlobalLeftOut(String),
    /// The `cause` may name a file that came with the repository.
    #[error("{what} are left out: {cause}")]
    LeftOut { what: &'static str, cause: String },
    #[error("the notes have no safety copy: {0}")]
    NoSafetyCopy(String),
    #[error("the change is made, but a power cut could still revert it: {0}")]
    NotSynced(String),
}

impl Notice {
    pub fn left_out(what: &'static str, cause: &impl ToString) -> Self {
        Self::LeftOut { what, cause: cause.to_string() }
    }
}

fn notes_are(number: usize) -> String {
    count(number, "note") + if number == 1 { " is" } else { " are" }
}

fn exposure_of(file: &str, cause: Exposure) -> String {
    match cause {
        Exposure::Git => format!("git does not ignore {file} (any notes in it show as [team])"),
        Exposure::Hatchling => format!("hatchling would ship {file} in an sdist"),
        Exposure::Npm => format!("npm would ship {file} in a package"),
    }
}

/// The first few files by name, and the rest as a number.
pub fn listed(files: &[String]) -> String {
    const MAX_NAMED: usize = 4;
    if files.len() <= MAX_NAMED {
        return files.join(", ");
    }
    format!("{} and {} more", files[..MAX_NAMED].join(", "), files.len() - MAX_NAMED)
}
