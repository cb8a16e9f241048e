//! Reads a file's lines from last to first, with memory for no more than the longest line.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

const BLOCK_BYTES: usize = 32 << 10;

pub(super) struct LinesBackward<'a> {
    file: &'a File,
    /// The part of the file that lies before the buffer.
    unread: Range<u64>,
    buffer: Vec<u8>,
    /// Where in the buffer the next line ends.
    end: usize,
}

impl<'a> LinesBackward<'a> {
    pub fn new(file: &'a File, bytes: Range<u64>) -> Self {
        Self { file, unread: bytes, buffer: Vec::new(), end: 0 }
    }

    /// Gives the offset of the next line in the file, and the line without its newline.
    pub fn next_line(&mut self) -> io::Result<Option<(u64, &[u8])>> {
        loop {
            let start = match memchr::memrchr(b'\n', &self.buffer[..self.end]) {
                Some(newline) => newline + 1,
                None if !self.unread.is_empty() => {
                    self.read_more()?;
                    continue;
                }
                None if self.end == 0 => return Ok(None),
                None => 0,
            };
            let end = std::mem::replace(&mut self.end, start.saturating_sub(1));
            return Ok(Some((self.unread.end + start as u64, &self.buffer[start..end])));
        }
    }

    /// The buffer holds only the end of a line. This puts earlier bytes before it. It reads at
    /// least as many as are there, so that a very long line is not copied over and over.
    fn read_more(&mut self) -> io::Result<()> {
        let unread = usize::try_from(self.unread.end - self.unread.start).unwrap_or(usize::MAX);
        let count = self.end.max(BLOCK_BYTES).min(unread);
        self.buffer.try_reserve(count)?;
        self.buffer.resize(self.end + count, 0);
        self.buffer.copy_within(..self.end, count);
        self.end += count;
        self.unread.end -= count as u64;
        self.file.seek(SeekFrom::Start(self.unread.end))?;
        self.file.read_exact(&mut self.buffer[..count])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_any_length_come_back_in_reverse() -> io::Result<()> {
        let mut random = fastrand::Rng::with_seed(2);
        let file = tempfile::NamedTempFile::new()?;
        for _ in 0..60 {
            let lengths = [0, 1, 70, 32_766, 32_767, 32_768, 70_000];
            let line =
                |_| random.alphabetic().to_string().repeat(lengths[random.usize(..lengths.len())]);
            let mut expected: Vec<_> = (0..6).map(line).collect();
            std::fs::write(&file, expected.join("\n"))?;
            let mut lines = LinesBackward::new(file.as_file(), 0..file.path().metadata()?.len());
            let mut found = Vec::new();
            let whole = expected.join("\n");
            while let Some((start, line)) = lines.next_line()? {
                assert!(
                    whole.as_bytes()[usize::try_from(start).expect("small")..].starts_with(line)
                );
                found.insert(0, String::from_utf8_lossy(line).into_owned());
            }
            found.retain(|line| !line.is_empty());
            expected.retain(|line| !line.is_empty());
            assert!(found == expected);
        }
        Ok(())
    }
}
