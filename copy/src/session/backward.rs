//! A file's lines from last to first, in memory that does not depend on the file's size.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

const BLOCK_BYTES: u64 = 32 << 10;

pub(super) struct LinesBackward<'a> {
    file: &'a File,
    floor: u64,
    /// Where the next line ends.
    end: u64,
    block: Vec<u8>,
    block_start: u64,
    /// For a line that the block does not hold.
    spill: Vec<u8>,
}

impl<'a> LinesBackward<'a> {
    pub fn new(file: &'a File, Range { start: floor, end }: Range<u64>) -> Self {
        Self { file, floor, end, block: Vec::new(), block_start: end, spill: Vec::new() }
    }

    /// Where the next line lies, without its newline.
    pub fn next_line(&mut self) -> io::Result<Option<Range<u64>>> {
        if self.end <= self.floor {
            return Ok(None);
        }
        loop {
            let unsearched = &self.block[..self.block.len().min(size(self.block_start..self.end)?)];
            if let Some(at) = memchr::memrchr(b'\n', unsearched) {
                let newline = self.block_start + at as u64;
                return Ok(Some(newline + 1..std::mem::replace(&mut self.end, newline)));
            }
            if self.block_start == self.floor {
                return Ok(Some(self.floor..std::mem::replace(&mut self.end, self.floor)));
            }
            let start = self.block_start.saturating_sub(BLOCK_BYTES).max(self.floor);
            read_into(&mut self.block, self.file, start..self.block_start)?;
            self.block_start = start;
        }
    }

    /// Whether `line`, which was given last, starts with `bytes`. The rest of it is not read.
    pub fn starts_with(&mut self, line: &Range<u64>, bytes: &[u8]) -> io::Result<bool> {
        Ok(self.read(line.start..line.end.min(line.start + bytes.len() as u64))? == bytes)
    }

    /// A part of the line that was given last.
    pub fn read(&mut self, range: Range<u64>) -> io::Result<&[u8]> {
        let within = size(self.block_start..range.start)?..size(self.block_start..range.end)?;
        if within.end <= self.block.len() {
            return Ok(&self.block[within]);
        }
        read_into(&mut self.spill, self.file, range)?;
        Ok(&self.spill)
    }
}

fn size(range: Range<u64>) -> io::Result<usize> {
    usize::try_from(range.end - range.start).map_err(io::Error::other)
}

fn read_into(buffer: &mut Vec<u8>, mut file: &File, range: Range<u64>) -> io::Result<()> {
    file.seek(SeekFrom::Start(range.start))?;
    let size = size(range)?;
    buffer.try_reserve_exact(size.saturating_sub(buffer.len()))?;
    buffer.resize(size, 0);
    file.read_exact(buffer)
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
            let (mut lines, mut found) =
                (LinesBackward::new(file.as_file(), 0..file.path().metadata()?.len()), Vec::new());
            while let Some(line) = lines.next_line()? {
                found.insert(0, String::from_utf8_lossy(lines.read(line)?).into_owned());
            }
            found.retain(|line| !line.is_empty());
            expected.retain(|line| !line.is_empty());
            assert!(found == expected);
        }
        Ok(())
    }
}
