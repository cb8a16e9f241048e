//! Notes as a message, where they fit into one.

use extension_kit::screen::{self, Size};

use crate::listing::{self, Layout};
use crate::notebook::{Note, Notebook};

const MAX_NEAREST: usize = 5;

/// The notes that hold `words`, in full, or `None` if they need a panel.
/// If there are none, the nearest notes stand in for them.
pub fn list(notebook: &Notebook, words: &str, notices: &[String], room: Size) -> Option<String> {
    let layout = Layout::new(notebook, room.width);
    let notes = listing::holding(notebook, listing::newest_first(notebook), words);
    // One line too many settles it, so the search ends there.
    let mut lines: Vec<_> =
        notes.flat_map(|note| layout.lines(note)).take(room.height + 1).collect();
    if !lines.is_empty() {
        return fitting(lines, notices, room);
    }
    lines.push(listing::nothing_found(words));
    let nearest = listing::nearest(notebook, words).take(MAX_NEAREST.min(room.less(0, 1).height));
    lines.extend(nearest.map(|note| layout.line(note)));
    if lines.len() > 1 {
        lines[0] += " nearest:";
    }
    Some([&lines, notices].concat().join("\n"))
}

/// One header line, then the text at full width, or `None` if that needs a panel.
pub fn note(notebook: &Notebook, note: &Note, notices: &[String], room: Size) -> Option<String> {
    let mut lines = vec![Layout::new(notebook, room.width).header(note)];
    lines.extend(screen::wrap(&notebook.text(note), room.width).take(room.height));
    fitting(lines, notices, room)
}

fn fitting(mut lines: Vec<String>, notices: &[String], room: Size) -> Option<String> {
    lines.extend(notices.iter().flat_map(|notice| screen::wrap(notice, room.width)));
    (lines.len() <= room.height).then(|| lines.join("\n"))
}
