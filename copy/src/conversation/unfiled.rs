//! What events told and no session file holds, within a budget.

use std::collections::VecDeque;

use super::Entry;

const MOST_BYTES: usize = 8 << 20;
const MOST_ENTRIES: usize = 4096;

#[derive(Default)]
pub(super) struct Unfiled {
    pub entries: VecDeque<Entry>,
    pub has_forgotten: bool,
    bytes: usize,
}

impl Unfiled {
    pub fn push(&mut self, entry: Entry) {
        let size = |entry: &Entry| match entry {
            Entry::Prompt(text) => text.len(),
            Entry::Said(said) => said.text.len(),
        };
        self.bytes += size(&entry);
        self.entries.push_back(entry);
        // An answer and the prompt after it stay, whatever their size.
        while self.entries.len() > MOST_ENTRIES || self.bytes > MOST_BYTES && self.entries.len() > 2
        {
            self.bytes -= self.entries.pop_front().as_ref().map_or(0, size);
            self.has_forgotten = true;
        }
    }
}
