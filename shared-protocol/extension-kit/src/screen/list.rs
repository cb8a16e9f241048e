//! A list in a panel: its cursor, its visible part, and its filter.

use shared_protocol::Key;

use super::panel::Line;
use super::text::{count, fit_end};

/// Where `key` moves a position between 0 and `last`, or `None` if it is no key for moving.
pub(super) fn moved(key: &Key, from: usize, last: usize, page: usize) -> Option<usize> {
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
    top: usize,
    /// Of the window when it was last drawn, which is how far a page moves.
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
        let to = moved(key, self.selected, len.saturating_sub(1), self.height);
        to.inspect(|&to| self.selected = to).is_some()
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
        let lowest = (selected + 1).saturating_sub(self.height);
        self.top = self.top.clamp(lowest, selected).min(len.saturating_sub(self.height));
        (self.top..len.min(self.top + self.height))
            .map(|index| Line { text: text(index), selected: index == selected })
            .collect()
    }
}

/// A list of which only the items that match a typed filter are shown. The caller keeps the items;
/// here each is its index. A `matcher` takes the filter and gives the test for an item.
#[derive(Debug, Default)]
pub struct FilteredList {
    filter: String,
    len: usize,
    matching: Vec<usize>,
    cursor: Cursor,
}

impl FilteredList {
    pub fn new(len: usize) -> Self {
        Self { len, matching: (0..len).collect(), ..Self::default() }
    }

    pub fn filter(&self) -> &str {
        &self.filter
    }

    /// Takes a character or Backspace into the filter, and gives whether that changed it.
    pub fn type_key<M>(&mut self, key: &Key, matcher: impl FnOnce(&str) -> M) -> bool
    where
        M: FnMut(usize) -> bool,
    {
        match key {
            Key::Rune { text } => self.filter.push(*text),
            Key::Backspace if self.filter.pop().is_some() => {}
            _ => return false,
        }
        let mut matches = matcher(&self.filter);
        self.matching = (0..self.len).filter(|&item| matches(item)).collect();
        self.cursor.select(0);
        true
    }

    pub fn navigate(&mut self, key: &Key) -> bool {
        self.cursor.navigate(key, self.matching.len())
    }

    pub fn selected(&self) -> Option<usize> {
        self.cursor.selected(self.matching.len()).map(|place| self.matching[place])
    }

    pub fn lines(&mut self, height: usize, mut text: impl FnMut(usize) -> String) -> Vec<Line> {
        self.cursor.lines(self.matching.len(), height, |place| text(self.matching[place]))
    }

    /// `3 of 65 notes · /port_`, where the caret shows that keys go into the filter.
    pub fn title(&self, noun: &str, is_typing: bool) -> String {
        let len = self.matching.len();
        let place = self.cursor.selected(len).map_or(0, |place| place + 1);
        let title = format!("{place} of {}", count(len, noun));
        if !is_typing && self.filter.is_empty() {
            return title;
        }
        format!("{title} · /{}{}", fit_end(&self.filter, 30), if is_typing { "_" } else { "" })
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

    #[test]
    fn typing_narrows_the_list_and_backspace_widens_it() {
        let items = ["ab", "b", "ac"];
        let matcher = |filter: &str| {
            let filter = filter.to_owned();
            move |item: usize| items[item].starts_with(&filter)
        };
        let mut list = FilteredList::new(items.len());
        assert!(!list.type_key(&Key::Backspace, matcher));
        assert_eq!(list.title("item", false), "1 of 3 items");
        for (key, selected, title) in [
            (Key::Rune { text: 'a' }, Some(0), "1 of 2 items · /a_"),
            (Key::Rune { text: 'c' }, Some(2), "1 of 1 item · /ac_"),
            (Key::Rune { text: 'x' }, None, "0 of 0 items · /acx_"),
            (Key::Backspace, Some(2), "1 of 1 item · /ac_"),
            (Key::Backspace, Some(0), "1 of 2 items · /a_"),
        ] {
            assert!(list.type_key(&key, matcher));
            assert_eq!((list.selected(), list.title("item", true)), (selected, title.into()));
        }
        list.navigate(&Key::Down);
        assert_eq!(list.title("item", false), "2 of 2 items · /a");
    }
}
