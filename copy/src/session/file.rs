//! One session file, read from its end, so that the cost does not depend on its length.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;

use extension_kit::disk::{self, SessionMeta};

use super::backward::LinesBackward;
use super::row::{self, Message, Role, Row};

/// It stays readable when the file is deleted or renamed.
pub struct SessionFile {
    pub path: PathBuf,
    pub meta: SessionMeta,
    file: File,
}

impl SessionFile {
    /// `None` if `path` is not a readable session.
    pub fn open(path: PathBuf) -> Option<Self> {
        Some(Self { meta: SessionMeta::read(&path)?, file: disk::open_regular(&path).ok()?, path })
    }

    pub fn len(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    pub fn rows(&self, bytes: Range<u64>) -> RowsBackward<'_> {
        RowsBackward {
            is_from_start: bytes.start == 0,
            lines: LinesBackward::new(&self.file, bytes),
            read_up_to: None,
            repeated: Vec::new(),
            newer: Role::Prompt,
        }
    }

    /// All messages, newest first, cleared ones too.
    pub fn messages(&self) -> io::Result<impl Iterator<Item = io::Result<Message>>> {
        Ok(self.rows(0..self.len()?).filter_map(|row| match row {
            Ok(Row::Message(message)) => Some(Ok(message)),
            Ok(_) => None,
            Err(cause) => Some(Err(cause)),
        }))
    }

    pub fn last_message(&self) -> Option<Message> {
        self.messages().ok()?.next()?.ok()
    }
}

/// The rows that matter here, newest first.
pub struct RowsBackward<'a> {
    lines: LinesBackward<'a>,
    is_from_start: bool,
    /// Where the newest complete row ends.
    pub read_up_to: Option<u64>,
    /// A compaction repeats earlier messages. They count only if the file has no earlier ones.
    repeated: Vec<Message>,
    /// The role of the message that was given last.
    newer: Role,
}

impl RowsBackward<'_> {
    fn next_row(&mut self) -> io::Result<Option<Row>> {
        while let Some(line) = self.lines.next_line()? {
            let start = self.lines.read(line.start..line.end.min(line.start + 64))?;
            let row = if row::is_tool_output(start) {
                Some(Row::Other)
            } else {
                Row::parse(self.lines.read(line.clone())?)
            };
            let Some(row) = row else { continue };
            self.read_up_to.get_or_insert(line.end);
            match row {
                Row::Message(_) => {
                    self.repeated.clear();
                    return Ok(Some(row));
                }
                Row::Compaction(messages) if self.is_from_start => self.repeated = messages,
                Row::Clear | Row::Meta if self.repeated.is_empty() => return Ok(Some(row)),
                _ => {}
            }
        }
        Ok(self.repeated.pop().map(Row::Message))
    }
}

impl Iterator for RowsBackward<'_> {
    type Item = io::Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut row = self.next_row().transpose()?;
        if let Ok(Row::Message(message)) = &mut row {
            // A tool that the provider runs can be part of an answer, unless the model goes on.
            if message.ends_in_provider_tool && self.newer != Role::Prompt {
                message.role = Role::Narration;
            }
            self.newer = message.role;
        }
        Some(row)
    }
}
