//! Finds the next of several special bytes quickly. `memchr` does this for at most three.

pub struct ByteSet {
    is_member: [bool; 256],
}

impl ByteSet {
    pub const fn new(members: &[u8]) -> Self {
        let mut is_member = [false; 256];
        let mut index = 0;
        while index < members.len() {
            is_member[members[index] as usize] = true;
            index += 1;
        }
        Self { is_member }
    }

    /// The offset of the first member at or after `start`.
    pub fn find(&self, text: &[u8], start: usize) -> Option<usize> {
        let is_member = |byte: &u8| self.is_member[usize::from(*byte)];
        let (chunks, rest) = text.get(start..)?.as_chunks::<8>();
        // Most bytes are plain text. Packing the answers for eight of them into one number lets a
        // single branch skip all eight. The lowest byte that is not zero is the first member.
        for (index, chunk) in chunks.iter().enumerate() {
            let members =
                u64::from_le_bytes(chunk.each_ref().map(|byte| u8::from(is_member(byte))));
            if members != 0 {
                return Some(start + index * 8 + members.trailing_zeros() as usize / 8);
            }
        }
        Some(text.len() - rest.len() + rest.iter().position(is_member)?)
    }

    /// The offset of every member, in order.
    pub fn find_all(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        std::iter::successors(self.find(text, 0), |at| self.find(text, at + 1))
    }
}
