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

pub use self::own::Store;
pub use self::project::Project;
pub use self::steps::Actor;
use crate::notes::{Name, Number, Scope};

/// What a reply says besides its answer.
#[derive(Debug, PartialEq)]
pub enum Notice {
    /// Another program removed or changed this many notes, which can be recovered.
    Lost(usize),
    /// The same, for the notes of another folder of the repository.
    LostIn(PathBuf, usize),
    /// A note answers to a new number, because an earlier line has its own.
    Renumbered {
        from: Number,
        to: Number,
    },
    /// Lines of the file that are not notes.
    Strays {
        file: String,
        count: usize,
        first_line: usize,
    },
    /// The notes belong to this folder, which is not the current one.
    Elsewhere(PathBuf),
    /// git would commit this file, so the user's own notes have left it.
    MovedOutOf(String),
    /// This work tree has lost its repository.
    CutOff(PathBuf),
    /// This many notes, taken while a work tree was cut off, have joined the others.
    Joined(usize),
    /// The pinned notes that do not fit into the system prompt.
    PinsLeftOut(Vec<(Scope, Name)>),
    /// What could not be read, and the cause.
    LeftOut(&'static str, String),
    /// These two hold the cause.
    NoSafetyCopy(String),
    NotSynced(String),
}
