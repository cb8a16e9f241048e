//! Text that may become a note.

use crate::error::Error;

pub const MAX_TEXT_BYTES: usize = 64 << 10;

/// Trimmed, not blank, not too long, and with plain newlines.
#[derive(Debug, PartialEq)]
pub struct NoteText(String);

impl NoteText {
    pub fn new(text: &str) -> Result<Self, Error> {
        match text.trim().replace("\r\n", "\n") {
            text if text.is_empty() => Err(Error::Blank),
            text if text.len() > MAX_TEXT_BYTES => Err(Error::TooLong),
            text => Ok(Self(text)),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
