//! Panels. zot neither scrolls them nor limits their height.

use std::ops::Range;

use crate::outgoing::PanelView;
use crate::{Key, screen};

const GUTTER: usize = 2;

/// The room for a panel's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PanelSize {
    /// Columns for a row's text.
    pub width: usize,
    pub rows: usize,
}

impl Default for PanelSize {
    /// What is left of 80 by 24 beside the frame, the footer, and zot's status and editor.
    fn default() -> Self {
        Self { width: screen::COLUMNS - GUTTER, rows: 12 }
    }
}

impl PanelSize {
    pub(crate) fn set_screen_width(&mut self, columns: usize) {
        self.width = columns.clamp(40, 400) - GUTTER;
    }
}

/// One picture of a panel. Any text is safe in it: it is made inert and cut to [`PanelSize`].
#[derive(Debug)]
pub struct Panel {
    pub id: &'static str,
    pub title: String,
    pub rows: Vec<Row>,
    pub footer: String,
}

#[derive(Debug)]
pub struct Row {
    pub text: String,
    pub selected: bool,
}

impl Row {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), selected: false }
    }

    fn line(&self, width: usize) -> String {
        let text = screen::fit(&self.text, width);
        let gutter = if self.selected {
            "▸ "
        } else if text.trim_start().starts_with(['▸', '●', '\u{200b}']) {
            // zot highlights any line that starts so after ordinary spaces.
            "\u{a0} "
        } else {
            "  "
        };
        format!("{gutter}{text}")
    }
}

impl Panel {
    pub(crate) fn view(&self, size: PanelSize) -> PanelView {
        const TITLE_FRAME: usize = 4;
        PanelView {
            title: screen::fit(&self.title, size.width - TITLE_FRAME),
            lines: self.rows.iter().take(size.rows).map(|row| row.line(size.width)).collect(),
            footer: screen::fit(&self.footer, size.width + GUTTER),
        }
    }
}

/// A cursor in a list, and the window that follows it. The list may change between calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scroll {
    selected: usize,
    top: usize,
}

impl Scroll {
    /// The cursor's index in a list of `len` items.
    pub fn selected(&self, len: usize) -> Option<usize> {
        Some(self.selected.min(len.checked_sub(1)?))
    }

    pub fn select(&mut self, index: usize) {
        self.selected = index;
    }

    /// Moves the cursor if `key` is one that does, and gives whether it was.
    pub fn navigate(&mut self, key: &Key, len: usize, height: usize) -> bool {
        let from = self.selected(len).unwrap_or(0);
        let to = match key {
            Key::Up => from.saturating_sub(1),
            Key::Down => from + 1,
            Key::PageUp => from.saturating_sub(height),
            Key::PageDown => from + height,
            Key::Home => 0,
            Key::End => len,
            _ => return false,
        };
        self.selected = to.min(len.saturating_sub(1));
        true
    }

    fn window(&mut self, len: usize, height: usize) -> Range<usize> {
        let selected = self.selected(len).unwrap_or(0);
        let lowest = (selected + 1).saturating_sub(height.max(1));
        self.top = self.top.clamp(lowest, selected).min(len.saturating_sub(height));
        self.top..len.min(self.top + height)
    }

    /// The visible rows of a list of `len` items. `text` is asked only for those.
    pub fn rows(
        &mut self,
        len: usize,
        height: usize,
        mut text: impl FnMut(usize) -> String,
    ) -> Vec<Row> {
        let selected = self.selected(len);
        self.window(len, height)
            .map(|index| Row { text: text(index), selected: Some(index) == selected })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_follows_the_cursor_and_a_shrinking_list() {
        let mut scroll = Scroll::default();
        assert_eq!(scroll.window(0, 5), 0..0);
        scroll.navigate(&Key::PageDown, 20, 5);
        assert_eq!((scroll.selected(20), scroll.window(20, 5)), (Some(5), 1..6));
        scroll.navigate(&Key::End, 20, 5);
        assert_eq!((scroll.selected(20), scroll.window(20, 5)), (Some(19), 15..20));
        assert_eq!((scroll.selected(3), scroll.window(3, 5)), (Some(2), 0..3));
        assert!(!scroll.navigate(&Key::Enter, 3, 5));
    }

    #[test]
    fn text_cannot_pose_as_the_selection() {
        assert_eq!(Row::plain(" ● x").line(20), "\u{a0}  ● x");
        assert_eq!(Row { text: "a\nb".into(), selected: true }.line(20), "▸ a⏎b");
    }
}
