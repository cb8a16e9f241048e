//! What can go wrong, in the user's words.

use std::path::PathBuf;

use extension_kit::disk::FileError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("\"{0}\" is not a note's number")]
    NotANumber(String),
    #[error("a note needs some text")]
    Blank,
    #[error("a note holds at most 64 KiB (65536 bytes), and this one is longer; nothing was saved")]
    TooLong,
    #[error("there is no note #{0}")]
    NoSuchNote(u64),
    #[error("there is no team note \"{0}\"")]
    NoSuchTeamNote(String),
    #[error("there is no note from #{0} to #{1}")]
    EmptyRange(u64, u64),
    #[error("#{0} was changed elsewhere in the meantime")]
    ChangedElsewhere(u64),
    #[error("#{0} is the user's note, so only they can change it; nothing was saved")]
    UsersNote(u64),
    #[error("#{0} is pinned, so only the user can change it; nothing was saved")]
    PinnedNote(u64),
    #[error("#{0} is done; nothing was changed")]
    DoneNote(u64),
    #[error("nothing to undo")]
    NothingToUndo,
    #[error("nothing to recover")]
    NothingToRecover,
    #[error("nothing was erased; purge again if the notes that are gone should go for good")]
    UntoldLoss,
    #[error("{} is a link that is not followed: {reason}", link.display())]
    ForeignLink { link: PathBuf, reason: &'static str },
    #[error("nothing was shared: {0}")]
    CannotShare(String),
    #[error("nothing was changed: {0}")]
    NoHistory(String),
    #[error("nothing was changed: git cannot be run to tell whether {} came with the repository", .0.display())]
    Unchecked(PathBuf),
    /// Holds the whole message, from when the notes file was opened.
    #[error("{0}")]
    Unreadable(String),
    #[error(transparent)]
    File(#[from] FileError),
}
