//! Writes a line of text and placeholders as markup, with the edits that `scanner` finds for it.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::line::{self, LINK_START, MONOSPACE, Place, VERBATIM, WikiLine};
use super::scanner::{self, Change, Edit, JOINER, Scanner};

#[derive(Default)]
pub struct Escaper {
    /// The markup for each `VERBATIM` in the next line, in order.
    pub verbatim: VecDeque<Vec<u8>>,
    scanner: Scanner,
    /// The effects that have been opened in the output and not closed yet, outermost first.
    open_effects: Vec<OpenEffect>,
}

struct OpenEffect {
    placeholder: u8,
    /// Whether it was opened as `{*}` and not as `*`. It must be closed in the same way.
    is_braced: bool,
}

/// Which of an effect's two markers is meant.
#[derive(Clone, Copy)]
enum Side {
    Opening,
    Closing,
}

impl Escaper {
    pub fn write(&mut self, output: &mut Vec<u8>, line: &[u8], place: Place) {
        let line = self.scan_and_repair(line, place);
        let mut copied = 0;
        for index in 0..self.scanner.edits.len() {
            let Edit { at, change } = self.scanner.edits[index];
            output.extend_from_slice(&line[copied..at]);
            copied = if change == Change::ExpandPlaceholder { at + 1 } else { at };
            match change {
                Change::InsertJoiner => output.extend_from_slice(JOINER),
                Change::InsertBackslash => output.push(b'\\'),
                Change::ExpandPlaceholder => self.expand(output, &line, at),
            }
        }
        output.extend_from_slice(&line[copied..]);
    }

    /// Writes the markup for the placeholder at `at`.
    fn expand(&mut self, output: &mut Vec<u8>, line: &[u8], at: usize) {
        let placeholder = line[at];
        if placeholder == LINK_START {
            output.push(b'[');
        } else if placeholder == VERBATIM {
            output.extend(self.verbatim.pop_front().unwrap_or_default());
        } else if let Some(effect) = self.open_effects.pop_if(|it| it.placeholder == placeholder) {
            effect.write_marker(output, Side::Closing);
        } else {
            let is_braced = needs_braces(line, &self.scanner.edits, at);
            let effect = OpenEffect { placeholder, is_braced };
            effect.write_marker(output, Side::Opening);
            self.open_effects.push(effect);
        }
    }

    /// Returns the line to write, and leaves its edits in the scanner.
    ///
    /// Jira Cloud drops the backslashes within an effect and then reads its text again, so an escape
    /// does not hold there. The effect has to be cut around each escaped character.
    fn scan_and_repair<'a>(&mut self, line: &'a [u8], place: Place) -> Cow<'a, [u8]> {
        self.scanner.scan(line, place);
        if !has_backslash_in_effect(line, &self.scanner.edits) {
            return line.into();
        }
        let mut line = cut_effects_around_escapes(line, &self.scanner.edits);
        self.scanner.scan(&line, place);
        // The cuts have given the text new neighbours, so it may need new escapes within the effects.
        // Right text matters more than bold or italics, so the line then loses those.
        if has_backslash_in_effect(&line, &self.scanner.edits) {
            line.retain(|&byte| line::marker(byte).is_none());
            self.scanner.scan(&line, place);
        }
        line.into()
    }
}

impl OpenEffect {
    fn write_marker(&self, output: &mut Vec<u8>, side: Side) {
        if self.is_braced {
            output.push(b'{');
        }
        match (line::marker(self.placeholder), side) {
            (Some(marker), _) => output.push(marker),
            // Monospace is the one effect whose two markers differ.
            (None, Side::Opening) => output.extend_from_slice(b"{{"),
            (None, Side::Closing) => output.extend_from_slice(b"}}"),
        }
        if self.is_braced {
            output.push(b'}');
        }
    }
}

/// Whether the effect that opens at `open` needs its markers in braces, as in `un{*}believ{*}able`.
/// Jira ignores a plain marker that touches a word on its outer side.
fn needs_braces(line: &[u8], edits: &[Edit], open: usize) -> bool {
    let marker = line::marker(line[open]);
    let inside = &line[open + 1..];
    let length = memchr::memchr(line[open], inside).unwrap_or(inside.len());
    let close = open + 1 + length;
    let before = line[..open].last();
    let after = line.get(close + 1);

    // To Jira Cloud, anything beyond ASCII is a letter, and that includes a word joiner.
    let is_letter = |&byte: &u8| {
        byte.is_ascii_alphanumeric() || !byte.is_ascii() && !line::is_placeholder(byte)
    };
    let has_joiner = |at| edits.binary_search(&Edit { at, change: Change::InsertJoiner }).is_ok();
    // Jira would read the marker together with the text before it, as in `--`, `(-` or `:-`.
    let fuses = |&byte: &u8| marker == Some(byte) || marker == Some(b'-') && b"(:;".contains(&byte);
    // `{{code}}` holds the macro `{code}`, and `{{color:red}}` holds `{color:red}`.
    let is_macro = || {
        scanner::macro_name_length(inside)
            .is_some_and(|name| name == length || inside[name] == b':')
    };
    before.is_some_and(|byte| is_letter(byte) || fuses(byte))
        || after.is_some_and(is_letter)
        || has_joiner(open)
        || has_joiner(close + 1)
        || line[open] == MONOSPACE && is_macro()
}

/// Whether an edit puts a backslash within an effect. Monospace does not count, since Jira does not
/// read its text a second time.
fn has_backslash_in_effect(line: &[u8], edits: &[Edit]) -> bool {
    // There is one bit for each kind of effect, which is set while that effect is open.
    let mut open_effects = 0_u8;
    for edit in edits {
        match edit.change {
            Change::ExpandPlaceholder if line::marker(line[edit.at]).is_some() => {
                open_effects ^= 1 << (line[edit.at] - line::STRONG);
            }
            Change::InsertBackslash if open_effects != 0 => return true,
            _ => {}
        }
    }
    false
}

/// Builds the line again, with its effects closed before each escaped character and opened again
/// after it. A piece of code is not cut: if it has an escape, all of it stands outside the effects.
fn cut_effects_around_escapes(line: &[u8], edits: &[Edit]) -> Vec<u8> {
    let has_backslash = |start: usize, end: usize| {
        let later = &edits[edits.partition_point(|edit| edit.at < start)..];
        let mut within = later.iter().take_while(|edit| edit.at < end);
        within.any(|edit| edit.change == Change::InsertBackslash)
    };
    let mut rebuilt = WikiLine::default();
    let mut start = 0;
    // Each round takes one byte, or one whole piece of code with both its placeholders.
    while let Some(&byte) = line.get(start) {
        let mut end = start + 1;
        if byte == MONOSPACE
            && let Some(code_length) = memchr::memchr(MONOSPACE, &line[end..])
        {
            end += code_length + 1;
        }
        if line::marker(byte).is_some() {
            if rebuilt.has_effect(byte) {
                rebuilt.leave();
            } else {
                rebuilt.enter(byte);
            }
        } else if byte == LINK_START || byte == VERBATIM || has_backslash(start, end) {
            rebuilt.push_outside_effects(&line[start..end]);
        } else {
            rebuilt.push_text(&line[start..end]);
        }
        start = end;
    }
    rebuilt.bytes
}
