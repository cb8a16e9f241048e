//! What a reply says besides its answer.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::row::Number;

#[derive(Debug, PartialEq)]
pub enum Notice {
    /// Another program removed or changed this many notes, which can be recovered.
    Lost(usize),
    Moved(Vec<Move>),
    /// Notes that the user had removed or replaced are in the file again, as after a merge.
    Returned(BTreeSet<Number>),
    /// Lines of the file that are not notes.
    Strays {
        file: String,
        count: usize,
        first_line: usize,
    },
    /// The notes belong to this folder, which is not the current one.
    Elsewhere(PathBuf),
    /// A link kept us from adding the rule that hides the notes from git.
    NotIgnored(PathBuf),
    /// Each of these three holds the cause.
    NoSafetyCopy(String),
    NotSynced(String),
    Unreadable(String),
}

/// A note that got a new number because another note has its old one.
#[derive(Debug, Deserialize, PartialEq, Serialize)]
pub struct Move {
    pub from: Number,
    pub to: Number,
}
