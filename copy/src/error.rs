//! What can go wrong, in the user's words.

use std::path::PathBuf;

use shared_protocol::disk::FileError;
use shared_protocol::screen::count;

use crate::request::GRAMMAR;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("unexpected \"{0}\"; usage: /copy {GRAMMAR}")]
    Usage(String),
    #[error("\"{0}\" goes before `file`; for a file of that name, write ./{0}")]
    WordAfterFile(String),
    /// Not the user's mistake, so zot shows it as a plain message.
    #[error("nothing to copy: {0}")]
    Nothing(&'static str),
    #[error("there is no answer {wanted}: only {} can be reached", count(*found, "answer"))]
    NoSuchAnswer { wanted: usize, found: usize },
    #[error("there is no code block {wanted}: that answer has {}", count(*found, "code block"))]
    NoSuchBlock { wanted: usize, found: usize },
    #[error("{} exists; add --force to replace it", .0.display())]
    Exists(PathBuf),
    #[error("no clipboard took it: {why}. Use /copy {instead}")]
    NoClipboard { why: String, instead: &'static str },
    #[error(transparent)]
    File(#[from] FileError),
}
