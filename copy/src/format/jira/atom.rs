//! A line of markup before it is written: text and markup still apart.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effect {
    Marked(char),
    Monospace,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Atom {
    Text(char),
    Open(Effect),
    Close(Effect),
    /// The `[` before a label.
    Label,
    /// Finished markup, by its index.
    Verbatim(usize),
    /// A link that shows its own address, by its index.
    Address(usize),
    Break,
}

impl Atom {
    pub fn is_space(self) -> bool {
        matches!(self, Self::Text(c) if c.is_whitespace())
    }
}

/// Questions about an atom's neighbours. Any index may be asked for.
#[derive(Clone, Copy)]
pub(super) struct Line<'a>(pub &'a [Atom]);

impl Line<'_> {
    /// The character of text at `index`. Markup has none.
    pub fn text(self, index: usize) -> Option<char> {
        if let Some(Atom::Text(c)) = self.0.get(index) { Some(*c) } else { None }
    }

    pub fn before(self, index: usize) -> Option<char> {
        self.text(index.checked_sub(1)?)
    }

    pub fn reads(self, index: usize, text: &str) -> bool {
        text.chars().zip(index..).all(|(c, index)| self.text(index) == Some(c))
    }

    pub fn run(self, index: usize, is_part: impl Fn(char) -> bool) -> usize {
        (index..self.0.len()).take_while(|&index| self.text(index).is_some_and(&is_part)).count()
    }

    /// Whether `index` is a space, or past the end.
    pub fn is_gap(self, index: usize) -> bool {
        self.0.get(index).is_none_or(|atom| atom.is_space())
    }

    pub fn is_gap_before(self, index: usize) -> bool {
        index == 0 || self.is_gap(index - 1)
    }

    /// Where the effect that opens at `open` closes.
    pub fn close_of(self, open: usize, effect: Effect) -> usize {
        (open..self.0.len())
            .find(|&index| self.0[index] == Atom::Close(effect))
            .unwrap_or(self.0.len())
    }
}
