//! Why a request failed, in the user's words.

use std::path::PathBuf;

use extension_kit::disk::FileError;
use extension_kit::screen::count;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// This is not the user's mistake, so zot shows it as a note and not as an error.
    #[error("nothing to copy: {0}")]
    Nothing(String),
    #[error("there is no {noun} {wanted}: only {} can be reached", count(*found, noun))]
    TooFew { noun: &'static str, wanted: usize, found: usize },
    #[error("there is no {noun} {wanted}: that answer has {}", count(*found, noun))]
    NoSuchPart { noun: &'static str, wanted: String, found: usize },
    #[error("there are several {noun}s; say which with `{word} K`\n{choices}")]
    SeveralParts { noun: &'static str, word: &'static str, choices: String },
    #[error("{} exists; add --force to replace it, or --append", .0.display())]
    Exists(PathBuf),
    #[error("no clipboard took it: {why}. Use {command} {words}")]
    NoClipboard { why: String, command: &'static str, words: &'static str },
    #[error(transparent)]
    NoProject(#[from] extension_kit::NoProject),
    #[error(transparent)]
    File(#[from] FileError),
}

impl Error {
    pub fn nothing(why: impl Into<String>) -> Self {
        Self::Nothing(why.into())
    }
}
