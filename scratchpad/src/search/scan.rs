//! Finds where any of a query's terms may start, at one table look-up for each byte of a text.
//!
//! This is the shift-or algorithm, run for sixteen prefixes at once. The state has four groups of
//! sixteen bits. Bit `p` of group `n` is 0 if the last `n + 1` bytes of the text are the first
//! ones of prefix `p`. Each byte moves the groups up by one and sets the bits that it rules out.
//! Further prefixes share these bits, so the caller must check every place that is reported.

/// One bit of a `u64` stands for each prefix in a set.
pub(super) const MAX_PREFIXES: usize = u64::BITS as usize;

const GROUPS: usize = 4;
const GROUP_BITS: usize = 16;
const LAST_GROUP: usize = (GROUPS - 1) * GROUP_BITS;

pub(super) struct Scanner {
    /// For each byte, the bits that it rules out.
    table: [u64; 256],
    /// The set of all the prefixes.
    all: u64,
}

impl Scanner {
    /// At most [`MAX_PREFIXES`], in lower case and none empty.
    pub fn new<'a>(prefixes: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut scanner = Self { table: [u64::MAX; 256], all: 0 };
        for (index, prefix) in prefixes.enumerate() {
            scanner.all |= 1 << index;
            for (byte, ruled_out) in (0..=u8::MAX).zip(&mut scanner.table) {
                for group in 0..GROUPS {
                    if prefix.get(group).is_none_or(|&wanted| wanted == byte.to_ascii_lowercase()) {
                        *ruled_out &= !(1 << (group * GROUP_BITS + index % GROUP_BITS));
                    }
                }
            }
        }
        scanner
    }

    /// Replaces `places` with each place, from left to right, where some prefixes may stand in
    /// any letter case, and the set of those prefixes.
    // Inlined, the loop has to share its registers with the caller's.
    #[inline(never)]
    pub fn scan(&self, text: &str, places: &mut Vec<(usize, u64)>) {
        places.clear();
        let mut state = u64::MAX;
        // The padding lets a short prefix at the text's end reach the last group.
        text.bytes().chain([0; GROUPS - 1]).enumerate().for_each(|(at, byte)| {
            state = state << GROUP_BITS | self.table[usize::from(byte)];
            if state < u64::MAX << LAST_GROUP {
                let sharing_bits = (!state >> LAST_GROUP) * 0x0001_0001_0001_0001;
                places.push((at + 1 - GROUPS, sharing_bits & self.all));
            }
        });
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
