//! The conversation as events told it, within a budget.

use std::collections::VecDeque;

use super::entry::Entry;

const MAX_BYTES: usize = 8 << 20;
const MAX_ENTRIES: usize = 4096;

/// Oldest first.
#[derive(Default)]
pub struct History {
    pub entries: VecDeque<Entry>,
    /// Whether older entries were dropped.
    pub is_truncated: bool,
    bytes: usize,
}

impl History {
    pub fn push(&mut self, entry: Entry) {
        let size = |entry: &Entry| match entry {
            Entry::Prompt(text) => text.len(),
            Entry::Text(text) => text.markdown.len(),
            Entry::Call(_) => 0,
        };
        self.bytes += size(&entry);
        self.entries.push_back(entry);
        // An answer and the prompt after it stay, whatever their size.
        while self.entries.len() > MAX_ENTRIES || self.bytes > MAX_BYTES && self.entries.len() > 2 {
            self.bytes -= self.entries.pop_front().as_ref().map_or(0, size);
            self.is_truncated = true;
        }
    }
}
