//! Skips plain text quickly, where there are too many special bytes for `memchr`.

pub struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn new(mut bytes: &[u8]) -> Self {
        let mut table = [false; 256];
        while let [byte, rest @ ..] = bytes {
            (table[*byte as usize], bytes) = (true, rest);
        }
        Self(table)
    }

    /// The offset of the first member at or after `start`.
    pub fn find(&self, text: &[u8], start: usize) -> Option<usize> {
        Some(start + text.get(start..)?.iter().position(|&byte| self.0[usize::from(byte)])?)
    }

    pub fn find_all(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        std::iter::successors(self.find(text, 0), |at| self.find(text, at + 1))
    }
}
