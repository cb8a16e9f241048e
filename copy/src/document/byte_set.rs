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
        let is_member = |byte: &u8| self.0[usize::from(*byte)];
        let (chunks, rest) = text.get(start..)?.as_chunks::<8>();
        // One branch for eight bytes.
        for (index, chunk) in chunks.iter().enumerate() {
            let members =
                u64::from_le_bytes(chunk.each_ref().map(|byte| u8::from(is_member(byte))));
            if members != 0 {
                return Some(start + index * 8 + members.trailing_zeros() as usize / 8);
            }
        }
        Some(text.len() - rest.len() + rest.iter().position(is_member)?)
    }

    pub fn find_all(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        std::iter::successors(self.find(text, 0), |at| self.find(text, at + 1))
    }
}
