//! Finds where any of a query's terms may start, at one table look-up for each byte.

/// One bit of a `u64` stands for each prefix.
pub(super) const MAX_PREFIXES: usize = u64::BITS as usize;

/// How many of a prefix's bytes are compared.
const WIDTH: usize = 4;

/// For each byte and each of the first places of a prefix, the prefixes that allow it there.
pub(super) struct Scanner([[u64; WIDTH]; 256]);

impl Scanner {
    /// At most [`MAX_PREFIXES`], in lower case and none empty.
    pub fn new<'a>(prefixes: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut table = [[0; WIDTH]; 256];
        for (index, prefix) in prefixes.enumerate() {
            for (byte, row) in (0..=u8::MAX).zip(&mut table) {
                for (place, allowed) in row.iter_mut().enumerate() {
                    if prefix.get(place).is_none_or(|&wanted| wanted == byte.to_ascii_lowercase()) {
                        *allowed |= 1 << index;
                    }
                }
            }
        }
        Self(table)
    }

    /// Replaces `places` with each place, from left to right, where the first bytes of some
    /// prefixes stand in any letter case, and the set of those prefixes.
    pub fn scan(&self, text: &str, places: &mut Vec<(usize, u64)>) {
        places.clear();
        // The prefixes whose first one, two and three bytes have just been seen.
        let (mut one, mut two, mut three) = (0, 0, 0);
        let mut step = |at: usize, byte: u8| {
            let row = &self.0[usize::from(byte)];
            let four = three & row[3];
            (one, two, three) = (row[0], one & row[1], two & row[2]);
            if four != 0 {
                places.push((at + 1 - WIDTH, four));
            }
        };
        // No text holds the byte 0xff, so only a shorter prefix can match the padding.
        text.bytes().chain([0xff; WIDTH - 1]).enumerate().for_each(|(at, byte)| step(at, byte));
    }
}

/// The indices of the prefixes in `set`.
pub(super) fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = set.trailing_zeros() as usize;
        set &= set.checked_sub(1)?;
        Some(index)
    })
}
