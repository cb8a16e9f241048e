//! What can go wrong, in the user's words.

use std::path::PathBuf;

use extension_kit::disk::FileError;

use crate::row::Number;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("usage: {0}")]
    Usage(String),
    #[error("unknown command /{0}")]
    UnknownCommand(String),
    #[error("/notes has no \"{0}\"; /notes help lists what it has, and /note TEXT adds a note")]
    UnknownVerb(String),
    #[error("\"{0}\" is not a note's number")]
    NotANumber(String),
    #[error("a note needs some text")]
    Blank,
    #[error("a note holds at most 64 KiB (65536 bytes), and this one is longer; nothing was saved")]
    TooLong,
    #[error("there is no note #{0}")]
    NoSuchNote(Number),
    #[error("there is no note from #{0} to #{1}")]
    EmptyRange(Number, Number),
    #[error("#{0} was changed elsewhere in the meantime")]
    ChangedElsewhere(Number),
    #[error("#{0} is the user's note, so only they can change it; nothing was saved")]
    UsersNote(Number),
    #[error("#{0} is pinned, so only the user can change it; nothing was saved")]
    PinnedNote(Number),
    #[error("nothing to undo")]
    NothingToUndo,
    #[error("nothing to recover")]
    NothingToRecover,
    #[error("{} is a link to {}, which is not a notes file", link.display(), target.display())]
    ForeignLink { link: PathBuf, target: PathBuf },
    #[error("cannot share the notes: {0}")]
    CannotShare(String),
    #[error(transparent)]
    File(#[from] FileError),
}
