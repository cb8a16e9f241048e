//! What can go wrong, in the user's words.

use shared_protocol::disk::FileError;

use crate::row::Number;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("usage: {0}")]
    Usage(&'static str),
    #[error("\"{0}\" is not a note's number")]
    NotANumber(String),
    #[error("a note needs some text")]
    Blank,
    #[error("a note holds at most 64 KiB (65536 bytes), and this one is longer; nothing was saved")]
    TooLong,
    #[error("there is no note #{0}")]
    NoSuchNote(Number),
    #[error("nothing to undo")]
    NothingToUndo,
    #[error(transparent)]
    File(#[from] FileError),
}
