//! Memory for the bytes of a notes file.
//!
//! The system hands out new memory one page at a time, and for a large file that takes as long as
//! parsing it. Linux has pages of 2 MiB instead of 4 KiB, but usually only for those who ask.

use std::io::{self, Read};
use std::ops::Deref;

use memmap2::MmapMut;

const HUGE_PAGE_BYTES: usize = 2 << 20;
/// So that a changed or appended line still fits.
const SPARE_BYTES: usize = 128 << 10;

pub enum Buffer {
    Heap(Vec<u8>),
    Mapped { map: MmapMut, len: usize },
}

impl Buffer {
    /// Empty, and ready for about `size` bytes.
    pub fn for_size(size: usize) -> Self {
        let capacity = size.saturating_add(SPARE_BYTES);
        let map = (capacity >= HUGE_PAGE_BYTES / 2).then(|| huge_pages(capacity)).flatten();
        map.map_or_else(Self::default, |map| Self::Mapped { map, len: 0 })
    }

    pub fn push(&mut self, bytes: &[u8]) {
        if let Self::Mapped { map, len } = self
            && let Some(room) = map.get_mut(*len..*len + bytes.len())
        {
            room.copy_from_slice(bytes);
            *len += bytes.len();
        } else {
            self.on_heap(|heap| heap.extend_from_slice(bytes));
        }
    }

    /// Appends all that `input` has left.
    pub fn read_from(&mut self, input: &mut impl Read) -> io::Result<()> {
        while let Self::Mapped { map, len } = self
            && *len < map.len()
        {
            match input.read(&mut map[*len..])? {
                0 => return Ok(()),
                count => *len += count,
            }
        }
        self.on_heap(|heap| input.read_to_end(heap)).map(drop)
    }

    pub fn into_vec(self) -> Vec<u8> {
        match self {
            Self::Heap(heap) => heap,
            Self::Mapped { .. } => self.to_vec(),
        }
    }

    /// A map cannot grow, so its content moves to the heap first.
    fn on_heap<T>(&mut self, change: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let mut heap = std::mem::take(self).into_vec();
        let result = change(&mut heap);
        *self = Self::Heap(heap);
        result
    }
}

fn huge_pages(capacity: usize) -> Option<MmapMut> {
    let map = MmapMut::map_anon(capacity.checked_next_multiple_of(HUGE_PAGE_BYTES)?).ok()?;
    // Without them it is memory like any other.
    #[cfg(target_os = "linux")]
    let _ = map.advise(memmap2::Advice::HugePage);
    Some(map)
}

impl Default for Buffer {
    fn default() -> Self {
        Self::Heap(Vec::new())
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(heap) => heap,
            Self::Mapped { map, len } => &map[..*len],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_is_whole_whether_or_not_it_fits_what_was_expected() -> io::Result<()> {
        let content: Vec<_> = (0..=250).cycle().take(HUGE_PAGE_BYTES + 9).collect();
        for expected in [0, HUGE_PAGE_BYTES / 2, HUGE_PAGE_BYTES] {
            let (mut pushed, mut read) = (Buffer::for_size(expected), Buffer::for_size(expected));
            content.chunks(100_000).for_each(|chunk| pushed.push(chunk));
            read.read_from(&mut &content[..7])?;
            read.read_from(&mut &content[7..])?;
            assert!(*pushed == content && read.into_vec() == content, "{expected}");
            assert_eq!(matches!(pushed, Buffer::Mapped { .. }), expected == HUGE_PAGE_BYTES);
        }
        Ok(())
    }
}
