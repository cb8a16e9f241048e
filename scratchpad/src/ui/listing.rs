//! Notes as the user reads them.

use extension_kit::screen::{self, Size};
use jiff::Timestamp;

use crate::notes::{Entry, Group};
use crate::search;

const MAX_NEAREST: usize = 5;

/// Where a list is shown.
#[derive(Clone, Copy)]
pub enum Style {
    /// Notes have a short age, as in `global #7 3d · text`, which leaves the room to their text.
    Zot,
    /// Notes have a date, as in `#7 2026-04-19 15:00 text`. A list never mixes scopes here.
    Shell,
}

/// Lays out notes in columns.
pub struct Layout {
    style: Style,
    number_width: usize,
    width: usize,
}

impl Layout {
    pub fn new<'a>(entries: impl Iterator<Item = &'a Entry>, style: Style, width: usize) -> Self {
        let highest = entries.filter_map(Entry::number).max().unwrap_or(0);
        Self { style, number_width: highest.to_string().len(), width }
    }

    /// As much of the note as one line holds.
    pub fn line(&self, entry: &Entry) -> String {
        let lead = self.lead(entry);
        let text =
            screen::fit(&entry.listed_text(), self.width.saturating_sub(screen::width(&lead)));
        screen::fit(&(lead + &text), self.width)
    }

    /// The whole note. Further lines are indented, so that no text can pass for another note.
    pub fn lines(&self, entry: &Entry) -> Vec<String> {
        let lead = self.lead(entry);
        let indent = " ".repeat(screen::width(&lead));
        let mut lines: Vec<_> =
            screen::wrap(&entry.listed_text(), self.width.saturating_sub(indent.len())).collect();
        if lines.is_empty() {
            lines.push(String::new());
        }
        for (index, line) in lines.iter_mut().enumerate() {
            line.insert_str(0, if index == 0 { &lead } else { &indent });
        }
        lines
    }

    /// What stands before the text in a list.
    fn lead(&self, entry: &Entry) -> String {
        let marks = entry.marks();
        let Some(number) = entry.number() else { return format!("{marks}{}: ", entry.name) };
        let number = format!("#{number:<width$}", width = self.number_width);
        match self.style {
            Style::Shell => format!("{number} {:16} {marks}", date(entry)),
            Style::Zot => {
                // The dot keeps an age such as `now` from reading as the first word of the text.
                let age = entry.row.time().map(age).unwrap_or_default();
                format!("{}{number} {age:>3} · {marks}", entry.scope.prefix())
            }
        }
    }
}

fn date(entry: &Entry) -> String {
    let Some(time) = entry.row.local_time() else { return String::new() };
    let day = format!("{}-{:02}-{:02}", time.year(), time.month(), time.day());
    format!("{day} {:02}:{:02}", time.hour(), time.minute())
}

/// How long ago `time` was, in at most three columns.
fn age(time: Timestamp) -> String {
    const HOUR: i64 = 60;
    const DAY: i64 = 24 * HOUR;
    const WEEK: i64 = 7 * DAY;
    const FORTNIGHT: i64 = 2 * WEEK;
    const YEAR: i64 = 365 * DAY;
    match Timestamp::now().duration_since(time).as_mins() {
        ..1 => "now".into(),
        minutes @ 1..HOUR => format!("{minutes}m"),
        minutes @ HOUR..DAY => format!("{}h", minutes / HOUR),
        minutes @ DAY..FORTNIGHT => format!("{}d", minutes / DAY),
        minutes @ FORTNIGHT..YEAR => format!("{}w", minutes / WEEK),
        minutes => format!("{}y", minutes / YEAR),
    }
}

/// The line above a note that is shown by itself: `#12 2026-04-19 15:00 [pinned]`.
pub fn header(entry: &Entry) -> String {
    let name = if entry.number().is_some() { entry.label() } else { entry.file.to_string() };
    let parts = [&name, &date(entry), entry.marks().trim_end()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// What stands in place of an empty list.
pub fn nothing_found(entries: &[Entry], words: &str) -> String {
    match words.trim() {
        "" if !entries.is_empty() => "(every note is done)".into(),
        "" => "(scratchpad is empty)".into(),
        "[done]" => "(no note is done)".into(),
        words => format!("(no note holds \"{}\")", screen::fit(words, 40)),
    }
}

/// The notes that hold `words`, as a message that fits into `room`. They are whole if all fit so.
/// Otherwise each gets one line, and the last line names `browse`, the command that shows the rest.
pub fn message(entries: &[Entry], words: &str, browse: &str, room: Size) -> String {
    let found = search::holding(entries, words);
    if found.is_empty() {
        let mut nearest = search::best(entries, words);
        nearest.truncate(MAX_NEAREST.min(room.height - 1));
        let layout = Layout::new(nearest.iter().copied(), Style::Zot, room.width);
        let mut lines =
            vec![nothing_found(entries, words) + if nearest.is_empty() { "" } else { " nearest:" }];
        lines.extend(nearest.iter().map(|entry| layout.line(entry)));
        return lines.join("\n");
    }
    let layout = Layout::new(found.iter().copied(), Style::Zot, room.width);
    let whole: Vec<_> =
        found.iter().flat_map(|entry| layout.lines(entry)).take(room.height + 1).collect();
    if whole.len() <= room.height {
        return whole.join("\n");
    }
    let (shown, rest) = found.split_at(found.len().min(room.height - 1));
    let mut lines: Vec<_> = shown.iter().map(|entry| layout.line(entry)).collect();
    let team = rest.iter().filter(|entry| entry.group() == Group::Team).count();
    let left_out = match rest.len() {
        0 => "long notes are cut".into(),
        more if team == 0 => format!("{more} more"),
        more => format!("{more} more, {team} of them [team]"),
    };
    let browse = format!("{browse} {words}");
    lines.push(screen::fit(&format!("{left_out}; {} shows all", browse.trim_end()), room.width));
    lines.join("\n")
}
