//! What scrolls in a panel: a list with a cursor, or a text.

use shared_protocol::Key;

use super::Line;
use super::size::Size;
use super::text::wrap;

/// Where `key` moves a position between 0 and `last`, or `None` if it is no key for moving.
fn moved(key: &Key, from: usize, last: usize, page: usize) -> Option<usize> {
    let from = from.min(last);
    let to = match key {
        Key::Up => from.saturating_sub(1),
        Key::Down => from + 1,
        Key::PageUp => from.saturating_sub(page),
        Key::PageDown => from + page,
        Key::Home => 0,
        Key::End => last,
        _ => return None,
    };
    Some(to.min(last))
}

/// A cursor in a list, and the window that follows it. The list may change between calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    selected: usize,
    /// The index of the first item in the window.
    top: usize,
    /// The window's height when it was last drawn, which is how far Page Up and Page Down move.
    height: usize,
}

impl Cursor {
    /// The cursor's index in a list of `len` items.
    pub fn selected(&self, len: usize) -> Option<usize> {
        Some(self.selected.min(len.checked_sub(1)?))
    }

    pub fn select(&mut self, index: usize) {
        self.selected = index;
    }

    /// Moves the cursor if `key` is a key for that, and gives whether it was.
    pub fn navigate(&mut self, key: &Key, len: usize) -> bool {
        let Some(to) = moved(key, self.selected, len.saturating_sub(1), self.height) else {
            return false;
        };
        self.selected = to;
        true
    }

    /// The visible lines of a list of `len` items. `text` is asked only for those.
    pub fn lines(
        &mut self,
        len: usize,
        height: usize,
        mut text: impl FnMut(usize) -> String,
    ) -> Vec<Line> {
        self.height = height.max(1);
        let selected = self.selected(len).unwrap_or(0);
        // Scroll just far enough to show the cursor, but leave no empty rows after the last item.
        let min_top = (selected + 1).saturating_sub(self.height);
        self.top = self.top.clamp(min_top, selected).min(len.saturating_sub(self.height));
        (self.top..len.min(self.top + self.height))
            .map(|index| Line { text: text(index), selected: index == selected })
            .collect()
    }
}

/// A text that scrolls.
#[derive(Debug, Default)]
pub struct Pager {
    text: String,
    /// The index of the first line that is shown.
    top: usize,
    /// The lines on a page when it was last drawn.
    height: usize,
    /// The lines of the whole text, as it was wrapped then.
    len: usize,
}

impl Pager {
    pub fn new(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    /// Scrolls if `key` is a key for that.
    pub fn navigate(&mut self, key: &Key) {
        self.top = moved(key, self.top, self.last_top(), self.height).unwrap_or(self.top);
    }

    /// Wraps the text anew each time, since the terminal may have been resized.
    pub fn lines(&mut self, size: Size) -> Vec<Line> {
        let wrapped: Vec<_> = wrap(&self.text, size.width).collect();
        self.height = size.height;
        self.len = wrapped.len();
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

#[cfg(test)]
mod tests {
    use super::*;

    fn window(cursor: &mut Cursor, len: usize) -> String {
        let lines = cursor.lines(len, 3, |index| index.to_string());
        let shown = |line: Line| if line.selected { format!("[{}]", line.text) } else { line.text };
        lines.into_iter().map(shown).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn the_window_follows_the_cursor_and_a_shrinking_list() {
        let mut cursor = Cursor::default();
        assert_eq!(window(&mut cursor, 0), "");
        let steps = [
            (Key::PageDown, "1 2 [3]"),
            (Key::Up, "1 [2] 3"),
            (Key::End, "17 18 [19]"),
            (Key::Down, "17 18 [19]"),
            (Key::PageUp, "[16] 17 18"),
        ];
        for (key, expected) in steps {
            assert!(cursor.navigate(&key, 20));
            assert_eq!(window(&mut cursor, 20), expected);
        }
        assert_eq!(window(&mut cursor, 2), "0 [1]");
        assert!(!cursor.navigate(&Key::Enter, 2));
    }
}
