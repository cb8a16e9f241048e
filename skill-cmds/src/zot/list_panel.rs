//! `/skill-cmds list` where it is too long for a message.

use shared_protocol::Key;
use shared_protocol::screen::{self, count};
use shared_protocol::screen::{Cursor, Line, Panel, Size};

use crate::catalog::Entry;
use crate::report;

/// Below the list: a blank row, then the selected skill's reason and file.
const DETAIL_ROWS: usize = 4;

pub(super) struct ListPanel {
    lines: Vec<String>,
    details: Vec<String>,
    cursor: Cursor,
}

impl ListPanel {
    /// `lines` is the table of `entries`.
    pub fn new(entries: &[&Entry], lines: Vec<String>) -> Self {
        let details = entries.iter().map(|entry| report::why(entry)).collect();
        Self { lines, details, cursor: Cursor::default() }
    }

    /// A letter jumps to the next skill that starts with it.
    pub fn press(&mut self, key: &Key) {
        let len = self.lines.len();
        if let (Key::Rune { text }, Some(from)) = (key, self.cursor.selected(len)) {
            let starts_so = |&index: &usize| {
                self.lines[index].starts_with(|c: char| c.eq_ignore_ascii_case(text))
            };
            self.cursor.select((from + 1..len).chain(0..from).find(starts_so).unwrap_or(from));
        }
        self.cursor.navigate(key, len);
    }

    pub fn panel(&mut self, size: Size) -> Panel {
        let len = self.lines.len();
        let selected = self.cursor.selected(len).unwrap_or(0);
        let mut rows = self
            .cursor
            .lines(len, size.less(0, DETAIL_ROWS).height, |index| self.lines[index].clone());
        if let Some((reason, file)) =
            self.details.get(selected).and_then(|detail| detail.split_once('\n'))
        {
            rows.push(Line::plain(""));
            rows.push(Line::plain(screen::fit_end(file, size.width)));
            let reason = screen::wrap(reason, size.width).chain(std::iter::repeat(String::new()));
            rows.extend(reason.take(DETAIL_ROWS - 2).map(Line::plain));
        }
        Panel {
            title: format!("{} of {}", selected + 1, count(len, "skill")),
            lines: rows,
            footer: "↑↓ move · pgup pgdn page · a letter jumps · esc close".into(),
        }
    }
}
