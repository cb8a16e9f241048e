//! zot's session files: finding one, and reading it from its end.

mod backward;
pub mod locate;
mod row;

use std::io;
use std::ops::Range;
use std::path::Path;

use self::backward::LinesBackward;
use self::row::Row;
pub use self::row::{Message, Role};

pub const WHOLE: Range<u64> = 0..u64::MAX;

/// A file's prompts and the model's texts, newest first.
pub struct MessagesBackward {
    lines: LinesBackward,
    /// Where the newest row that was read whole ends.
    pub read_up_to: Option<u64>,
    /// A compaction repeats earlier rows. They count only where the file no longer has those.
    repeated: Vec<Message>,
}

impl MessagesBackward {
    /// Reads only the bytes in `part`.
    pub fn open(file: &Path, part: Range<u64>) -> io::Result<Self> {
        Ok(Self { lines: LinesBackward::open(file, part)?, read_up_to: None, repeated: Vec::new() })
    }

    fn next_message(&mut self) -> io::Result<Option<Message>> {
        while let Some(line) = self.lines.next_line()? {
            // Tool output can be huge, and is known by its first bytes.
            if row::is_never_a_message(self.lines.read(line.start..line.end.min(line.start + 64))?)
            {
                self.read_up_to.get_or_insert(line.end);
                continue;
            }
            let Some(row) = Row::parse(self.lines.read(line.clone())?) else { continue };
            self.read_up_to.get_or_insert(line.end);
            match row {
                Row::Message(message) => {
                    self.repeated.clear();
                    return Ok(Some(message));
                }
                Row::Compaction(messages) if self.lines.reads_whole_file() => {
                    self.repeated = messages;
                }
                Row::Compaction(_) | Row::Other => {}
            }
        }
        Ok(self.repeated.pop())
    }
}

impl Iterator for MessagesBackward {
    type Item = io::Result<Message>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_message().transpose()
    }
}
