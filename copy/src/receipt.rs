//! What the user is told after a copy.

use extension_kit::screen::{self, count};

use crate::format::Format;

/// The fields make up a line such as "copied / the last answer / as Jira / (2 KB) / with / xclip".
#[derive(Default)]
pub struct Receipt {
    pub verb: &'static str,
    pub label: String,
    pub format: Format,
    pub bytes: usize,
    pub preposition: &'static str,
    /// A path, or a route to the clipboard.
    pub place: String,
    /// The first words of what was copied.
    pub opening: String,
    /// Advice, which is no sign of trouble.
    pub hints: Vec<String>,
    pub warnings: Vec<String>,
}

impl Receipt {
    /// A receipt that says only where a text went. `deliver` fills in the rest.
    pub fn new(verb: &'static str, preposition: &'static str, place: String) -> Self {
        Self { verb, preposition, place, ..Self::default() }
    }

    /// Gives one line of `width` columns, and a second if there is something to know. To make room
    /// for a long path, it leaves out the size, then the format, then the opening words, and last
    /// the start of the path.
    pub fn report(&self, width: usize) -> String {
        const MIN_WIDTH: usize = 12;
        const MAX_QUOTE_WIDTH: usize = 60;
        const PUNCTUATION: usize = ": \"\"".len();
        let Self { verb, label, preposition, place, .. } = self;
        let room = |text: &str| width.saturating_sub(screen::width(text) + PUNCTUATION);
        let format = self.format.as_suffix();
        let mut line = String::new();
        for details in [format!("{format} ({})", size(self.bytes)), format, String::new()] {
            line = format!("{verb} {label}{details} {preposition} ");
            if room(&line) >= screen::width(place) + MIN_WIDTH {
                break;
            }
        }
        line += &screen::fit_end(place, width.saturating_sub(screen::width(&line)).max(MIN_WIDTH));
        if !self.opening.is_empty() && room(&line) >= MIN_WIDTH {
            let quote = screen::fit(&self.opening, room(&line).min(MAX_QUOTE_WIDTH));
            line.extend([": \"", &quote, "\""]);
        }
        let notes = [&self.warnings[..], &self.hints].concat().join("; ");
        if notes.is_empty() { line } else { line + "\n" + &notes }
    }
}

/// Such as `12 bytes` or `1.5 KB`, rounded to the nearest tenth.
fn size(bytes: usize) -> String {
    let tenths = |unit: usize| (bytes + unit / 20) / (unit / 10);
    let (tenths, unit) = match bytes {
        0..1_000 => return count(bytes, "byte"),
        1_000..999_950 => (tenths(1_000), "KB"),
        _ => (tenths(1_000_000), "MB"),
    };
    format!("{}.{} {unit}", tenths / 10, tenths % 10)
}
