//! Text that scrolls in a panel.

use shared_protocol::Key;

use super::list::moved;
use super::panel::Line;
use super::size::Size;
use super::text::wrap;

#[derive(Debug, Default)]
pub struct Pager {
    text: String,
    top: usize,
    /// From the last drawing: the lines on a page, and in all.
    height: usize,
    len: usize,
}

impl Pager {
    pub fn new(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// Scrolls if `key` is a key for that, and gives whether it was.
    pub fn navigate(&mut self, key: &Key) -> bool {
        let to = moved(key, self.top, self.last_top(), self.height);
        to.inspect(|&to| self.top = to).is_some()
    }

    /// Wraps the text anew each time, since the terminal may have been resized.
    pub fn lines(&mut self, size: Size) -> Vec<Line> {
        let wrapped: Vec<_> = wrap(&self.text, size.width).collect();
        (self.height, self.len) = (size.height, wrapped.len());
        self.top = self.top.min(self.last_top());
        wrapped.into_iter().skip(self.top).take(size.height).map(Line::plain).collect()
    }

    /// `lines 4-6 of 20`, for the lines that were last drawn.
    pub fn position(&self) -> String {
        let end = self.len.min(self.top + self.height);
        format!("lines {}-{end} of {}", self.top + 1, self.len)
    }

    fn last_top(&self) -> usize {
        self.len.saturating_sub(self.height)
    }
}
