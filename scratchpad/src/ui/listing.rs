//! Notes as the user reads them.

use extension_kit::screen::{self, Size};
use jiff::Timestamp;

use crate::notes::{Entry, Group, Name};
use crate::search;

const MAX_NEAREST: usize = 5;

/// How a list says when a note was made.
#[derive(Clone, Copy)]
pub enum Times {
    /// `3d`, which leaves a screen's room to the text.
    Ages,
    /// `2026-04-19 15:00`
    Dates,
}

/// Lays out notes in columns.
pub struct Layout {
    times: Times,
    number_width: usize,
    width: usize,
}

impl Layout {
    pub fn new<'a>(entries: impl Iterator<Item = &'a Entry>, times: Times, width: usize) -> Self {
        let highest = entries.filter_map(Entry::number).max().unwrap_or(0);
        Self { times, number_width: highest.to_string().len(), width }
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
        let (marks, width) = (entry.marks(), self.number_width);
        let time = match self.times {
            Times::Dates => format!("{:16}", date(entry)),
            Times::Ages => format!("{:>3}", entry.row.time().map(age).unwrap_or_default()),
        };
        match &entry.name {
            Name::Team(name) => format!("{marks}{name}: "),
            Name::Number(number) => format!("#{number:<width$} {time} {marks}"),
        }
    }
}

fn date(entry: &Entry) -> String {
    let Some(time) = entry.row.local_time() else { return String::new() };
    let (year, month, day) = (time.year(), time.month(), time.day());
    format!("{year}-{month:02}-{day:02} {:02}:{:02}", time.hour(), time.minute())
}

/// At most three columns.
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
    let name =
        if entry.number().is_some() { entry.name.to_string() } else { entry.file.to_string() };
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

/// As many of the notes that hold `words` as fit into a message: whole, or else a line for each of
/// the first. `browse` is the command that shows the rest.
pub fn message(entries: &[Entry], words: &str, browse: &str, room: Size) -> String {
    let found = search::holding(entries, words);
    if found.is_empty() {
        let mut nearest = search::best(entries, words);
        nearest.truncate(MAX_NEAREST.min(room.height - 1));
        let layout = Layout::new(nearest.iter().copied(), Times::Ages, room.width);
        let mut lines =
            vec![nothing_found(entries, words) + if nearest.is_empty() { "" } else { " nearest:" }];
        lines.extend(nearest.iter().map(|entry| layout.line(entry)));
        return lines.join("\n");
    }
    let layout = Layout::new(found.iter().copied(), Times::Ages, room.width);
    let whole: Vec<_> =
        found.iter().flat_map(|entry| layout.lines(entry)).take(room.height + 1).collect();
    if whole.len() <= room.height {
        return whole.join("\n");
    }
    let (shown, rest) = found.split_at(found.len().min(room.height - 1));
    let mut lines: Vec<_> = shown.iter().map(|entry| layout.line(entry)).collect();
    let left_out = match (rest.len(), rest.iter().filter(|it| it.group() == Group::Team).count()) {
        (0, _) => "long notes are cut".into(),
        (more, 0) => format!("{more} more"),
        (more, team) => format!("{more} more, {team} of them [team]"),
    };
    let browse = format!("{browse} {words}");
    lines.push(screen::fit(&format!("{left_out}; {} shows all", browse.trim_end()), room.width));
    lines.join("\n")
}
