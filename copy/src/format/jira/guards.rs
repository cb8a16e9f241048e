//! Finds the text in a line that Jira would take for markup.

use super::MAX_LIST_DEPTH;
use super::line::{LABEL, MONOSPACE, VERBATIM, is_markup, marker};
use crate::document::ByteSet;

/// U+2060 is invisible, but it travels with a copy, so it is the last resort and never in code.
pub const JOINER: &[u8] = "\u{2060}".as_bytes();

/// What a backslash escapes. It cannot escape itself, and two of them break the line.
const ESCAPABLE: &[u8] = b"\\-#*_+?^~|%{}[]()!@";

/// What starts and ends an effect (`?` only in pairs), or an image.
const PAIRED: [u8; 8] = *b"*_-+^~?!";

/// What makes an icon between parentheses.
const ICONS: [&str; 18] = [
    "y", "n", "i", "/", "x", "!", "+", "-", "?", "on", "off", "*", "*r", "*g", "*b", "*y", "flag",
    "flagoff",
];

const MACROS: [&str; 8] =
    ["adf", "anchor", "code", "color", "loremipsum", "noformat", "panel", "quote"];

const SPECIAL: ByteSet = ByteSet::new(b"{}[]|(:;&\\*_-+^~?!\xf8\xf9\xfa\xfb\xfc\xfd\xfe");

/// What the writer has to do at a byte. The order is that of writing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    /// Put a word joiner before it, where Jira has no escape.
    Joiner,
    Backslash,
    /// Write the markup that it stands for.
    Markup,
}

#[derive(Default)]
pub struct Guards {
    /// In order, by offset into the line.
    pub found: Vec<(usize, Guard)>,
    /// For each of [`PAIRED`], where the first one stands that could open an effect.
    first_opener: [Option<usize>; 8],
    /// For each of [`PAIRED`], the openers in the text that nothing could close yet.
    unclosed: [Vec<usize>; 8],
    /// The colons of what Jira would link by itself.
    addresses: Vec<usize>,
    in_label: bool,
}

impl Guards {
    pub fn find(&mut self, line: &[u8], in_cell: bool) {
        self.found.clear();
        self.first_opener.fill(None);
        self.unclosed.iter_mut().for_each(Vec::clear);
        self.addresses.clear();
        match block_start(line) {
            Some(0) if !is_markup(line[0]) => self.escape(0, 1),
            Some(at) => self.found.push((at, Guard::Joiner)),
            None => {}
        }
        // A bit for each kind of effect that is open.
        let (mut effects, mut in_code) = (0_u8, false);
        for at in SPECIAL.find_all(line) {
            let byte = line[at];
            let kind = PAIRED.iter().position(|&it| it == written(byte));
            if is_markup(byte) {
                in_code ^= byte == MONOSPACE;
                effects ^= kind.map_or(0, |kind| 1 << kind);
                self.markup(line, at, kind, effects);
            } else if let Some(kind) = kind {
                self.paired(line, at, kind, effects >> kind & 1 == 1);
            } else {
                self.character(line, at, in_code);
            }
        }
        // An image may end in a later cell.
        if in_cell {
            self.close(PAIRED.len() - 1, usize::MAX);
        }
        self.found.sort_unstable();
        self.guard_addresses(line);
        self.found.dedup();
    }

    fn escape(&mut self, at: usize, length: usize) {
        self.found.extend((at..at + length).map(|at| (at, Guard::Backslash)));
    }

    fn markup(&mut self, line: &[u8], at: usize, kind: Option<usize>, effects: u8) {
        self.found.push((at, Guard::Markup));
        self.in_label = line[at] == LABEL || self.in_label && line[at] != VERBATIM;
        if let Some(kind) = kind {
            self.close(kind, at);
            self.first_opener[kind].get_or_insert(at);
        } else if line[at] == VERBATIM {
            // An address may hold any marker.
            (0..PAIRED.len()).for_each(|kind| self.close(kind, at));
        }
        let starts_inner = line[at] == LABEL || kind.is_some_and(|kind| effects >> kind & 1 == 1);
        // Jira Cloud reads the inside of an effect or a label as a line of its own.
        if starts_inner && let Some(offset) = block_start(&line[at + 1..]) {
            self.found.push((at + 1 + offset, Guard::Joiner));
        }
    }

    fn character(&mut self, line: &[u8], at: usize, in_code: bool) {
        let rest = &line[at + 1..];
        match line[at] {
            b'{' | b'}' | b'[' | b']' => self.escape(at, 1),
            b'(' if is_icon(rest) => self.escape(at, 1),
            b':' | b';' if is_face(&line[at..]) && !rest[0].is_ascii_alphabetic() => {
                self.escape(at + 1, 1);
            }
            b':' if !in_code
                && (rest.starts_with(b"//") && !self.in_label
                    || line[..at].ends_with(b"mailto")) =>
            {
                self.addresses.push(at);
            }
            _ => {}
        }
        if !in_code && has_no_escape(&line[at..]) {
            self.found.push((at + 1, Guard::Joiner));
        }
    }

    fn paired(&mut self, line: &[u8], at: usize, kind: usize, in_own_effect: bool) {
        let (byte, width) = (line[at], width(line[at]));
        let before = at.checked_sub(1).map(|at| line[at]);
        // Standing alone, these become an en dash or an em dash.
        if byte == b'-' && line.get(at + 1) == Some(&b'-') && could_be_gap(before) {
            let dashes = line[at..].iter().take_while(|&&it| it == b'-').count();
            self.escape(at, if could_be_gap(line.get(at + dashes).copied()) { dashes } else { 0 });
        }
        // Jira Cloud would end the effect there.
        if in_own_effect {
            self.escape(at, 1);
        }
        let after = line.get(at + width).copied();
        // An image needs no boundary around it.
        let is_in_word =
            |it: Option<u8>| byte != b'!' && it.is_some_and(|it| it.is_ascii_alphanumeric());
        let is_gap = |it: Option<u8>| it.is_none_or(|it| it == b' ');
        if line.get(at + width - 1) != Some(&byte) {
            return;
        }
        // A marker is escaped only where another on the line could pair with it.
        if !is_gap(before)
            && !is_in_word(after)
            && self.first_opener[kind].is_some_and(|it| it + width < at)
        {
            self.escape(at, width);
            self.close(kind, at);
        }
        if !is_in_word(before) && !is_gap(after) {
            self.first_opener[kind].get_or_insert(at);
            self.unclosed[kind].push(at);
        }
    }

    /// Escapes the openers that a marker at `at` could close.
    fn close(&mut self, kind: usize, at: usize) {
        let width = width(PAIRED[kind]);
        for opener in self.unclosed[kind].extract_if(.., |opener| *opener + width < at) {
            self.found.extend((opener..opener + width).map(|at| (at, Guard::Backslash)));
        }
    }

    /// Jira links what looks like an address, and shows any escape in it. It also drops `mailto:`.
    fn guard_addresses(&mut self, line: &[u8]) {
        let sorted = self.found.len();
        let mut word_end = 0;
        for &at in &self.addresses {
            if at >= word_end {
                word_end = at + line[at..].iter().take_while(|&&it| it != b' ').count();
            }
            let next = self.found[..sorted].partition_point(|&(it, _)| it <= at);
            let is_disturbed = next < sorted && self.found[next].0 < word_end;
            if is_disturbed || line[..at].ends_with(b"mailto") {
                self.found.push((at, Guard::Joiner));
            }
        }
        if self.found.len() > sorted {
            self.found.sort_unstable();
        }
    }
}

/// Whether backslashes alone can keep the code as it is between `{{` and `}}`.
pub fn fits_monospace(code: &[u8], in_cell: bool) -> bool {
    // Jira Cloud ends a cell at an escaped pipe too.
    let fails = |at: usize| has_no_escape(&code[at..]) || in_cell && code[at] == b'|';
    !SPECIAL.find_all(code).any(fails)
}

/// Whether the text starts with something that only a word joiner after its first byte can break.
fn has_no_escape(text: &[u8]) -> bool {
    match text {
        [b'\\', rest @ ..] => {
            rest.trim_ascii_start().is_empty() || is_markup(rest[0]) || ESCAPABLE.contains(&rest[0])
        }
        [b':', b'P' | b'p' | b'D', ..] => is_face(text),
        // Jira Server hands entities to the browser.
        [b'&', rest @ ..] => {
            let name =
                rest.iter().take_while(|it| it.is_ascii_alphanumeric() || **it == b'#').count();
            name > 1 && rest.get(name) == Some(&b';')
        }
        // Jira Cloud misses a macro after a brace.
        [b'{', VERBATIM, ..] => true,
        // In lists and tables, it finds a macro with parameters although it is escaped.
        [b'{', rest @ ..] => {
            macro_length(rest).is_some_and(|length| rest.get(length) == Some(&b':'))
        }
        _ => false,
    }
}

/// Of the macro's name that `text` starts with.
pub fn macro_length(text: &[u8]) -> Option<usize> {
    let starts = |name: &&str| {
        text.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()))
    };
    MACROS.into_iter().find(starts).map(str::len)
}

fn written(byte: u8) -> u8 {
    marker(byte).unwrap_or(byte)
}

fn width(marker: u8) -> usize {
    if marker == b'?' { 2 } else { 1 }
}

/// Beyond ASCII it may be another kind of space, and markup may be where a second reading ends.
fn could_be_gap(byte: Option<u8>) -> bool {
    byte.is_none_or(|byte| !byte.is_ascii_graphic())
}

fn ends_word(text: &[u8]) -> bool {
    !text.first().is_some_and(u8::is_ascii_alphanumeric)
}

/// `rest` follows a `(`.
fn is_icon(rest: &[u8]) -> bool {
    let Some(length) = rest.iter().take(8).position(|&byte| byte == b')') else { return false };
    let name = rest[..length].iter().map(|&byte| written(byte));
    ICONS.iter().any(|icon| icon.bytes().eq(name.clone())) && ends_word(&rest[length + 1..])
}

fn is_face(text: &[u8]) -> bool {
    let mouths: &[u8] = if text[0] == b':' { b")(PpD" } else { b")" };
    let face = text[1..].strip_prefix(b"-").unwrap_or(&text[1..]);
    face.split_first().is_some_and(|(mouth, rest)| mouths.contains(mouth) && ends_word(rest))
}

fn starts_list(text: &[u8]) -> bool {
    let is_marker = |byte: &&u8| b"*#-".contains(&written(**byte));
    let markers = text.iter().take(MAX_LIST_DEPTH + 1).take_while(is_marker).count();
    markers > 0 && text.get(markers).is_some_and(u8::is_ascii_whitespace)
}

/// If the text would begin a list, table, rule, heading or quote: where to break it.
fn block_start(text: &[u8]) -> Option<usize> {
    match text {
        [b'h', b'1'..=b'6', b'.', ..] | [b'b', b'q', b'.', ..] => Some(2),
        [b'|', ..] | [b'-', b'-', b'-', b'-', ..] => Some(0),
        _ => starts_list(text).then_some(0),
    }
}
