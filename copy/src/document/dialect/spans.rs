//! Masks what stands within a line, so that formulas, paths, names and globs stay as written.
//!
//! [`SpanMasker::mask_line`] jumps from one special byte to the next, and calls the rule for that
//! byte. Each rule takes the byte's offset, masks what it has to, and returns the offset at which
//! the search goes on. Offsets count from the start of the whole source.

mod emphasis;
mod formulas;

use std::ops::Range;

use super::LETTER;
use super::addresses::{self, Address};
use super::line::{SourceLine, count_leading};
use super::table::Pipes;
use crate::document::byte_set::ByteSet;

/// How many bytes ahead the end of a code span is looked for.
const MAX_CODE_SPAN: usize = 1024;

/// The bytes at which a rule may apply.
const SPECIAL: ByteSet = ByteSet::new(b"`$\\*_~]<:.@");

#[derive(Default)]
pub struct SpanMasker<'a> {
    /// The masked copy. It starts out equal to the source.
    pub masked: Vec<u8>,
    /// The bare addresses that have been found so far.
    pub addresses: Vec<Address>,
    source: &'a str,
    /// The part of the current line that is being masked.
    line: Range<usize>,
    pipes: Pipes,
    /// The runs of asterisks in this paragraph that have opened emphasis and are not closed yet.
    openers: Vec<Range<usize>>,
    /// Where the last formula ends, which may be on a later line.
    formula_end: usize,
    /// Where the last word ends that was checked for a path. No word is checked twice.
    path_checked_to: usize,
    /// Where the last word ends that was checked for an address. No word is checked twice.
    address_checked_to: usize,
    /// The offset of the backslash after the last drive letter, as in `C:\`.
    last_drive: Option<usize>,
}

impl<'a> SpanMasker<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { masked: source.into(), source, ..Self::default() }
    }

    /// Forgets the emphasis that is still open, since none can reach into the next block.
    pub fn end_paragraph(&mut self) {
        self.openers.clear();
    }

    /// Masks `line` from the offset `start` to its end.
    pub fn mask_line(&mut self, line: &SourceLine, start: usize, pipes: Pipes) {
        let bytes = self.source.as_bytes();
        self.line = start..line.end;
        self.pipes = pipes;
        let mut resume_at = start;
        // A formula from an earlier line goes on here. A `-` or `1.` at the start of this line is
        // then a part of it, so only spaces and the markers of quotes count as the margin.
        if line.start < self.formula_end {
            let margin = count_leading(&bytes[line.start..], |byte| b" \t>".contains(&byte));
            resume_at = self.hide_formula(line.start + margin..self.formula_end);
        }
        while let Some(at) = SPECIAL.find(&bytes[..line.end], resume_at) {
            resume_at = match &bytes[at..line.end] {
                [b'`', ..] => self.code_span(at),
                [b'$', ..] => self.dollar(at),
                [b'\\', ..] => self.backslash(at),
                [b'*', ..] => self.asterisks(at),
                [b'_', ..] => self.underscores(at),
                [b'~', ..] => self.tildes(at),
                [b'<', ..] => at + autolink_length(&bytes[at..line.end]).unwrap_or(1),
                [b']', b'(', ..] => self.destination(at + "](".len()),
                [b':', b'/', b'/', ..] | [b'@', _, ..] => self.address(at),
                [b'.', _, ..] if bytes[..at].ends_with(b"www") => self.address(at),
                _ => at + 1,
            };
        }
    }

    /// Overwrites the ASCII punctuation in `range` with `replacement`.
    ///
    /// Letters stay, because the parser matches a link with its definition by the masked label.
    /// Without their letters, `[__init__]` and `[__main__]` would be the same link.
    fn hide(&mut self, range: Range<usize>, replacement: u8) {
        for byte in &mut self.masked[range] {
            if byte.is_ascii_punctuation() {
                *byte = replacement;
            }
        }
    }

    fn in_table(&self) -> bool {
        self.pipes != Pipes::NotInTable
    }

    /// The source from `at` to the end of the line.
    fn rest(&self, at: usize) -> &'a str {
        &self.source[at..self.line.end]
    }

    /// The character that ends at `at`. The start of the line counts as a space.
    fn char_before(&self, at: usize) -> char {
        self.source[self.line.start..at].chars().next_back().unwrap_or(' ')
    }

    /// The character that starts at `at`. The end of the line counts as a space.
    fn char_at(&self, at: usize) -> char {
        self.rest(at).chars().next().unwrap_or(' ')
    }

    /// Skips the code span that opens at `open`, so that no other rule applies within it. Backticks
    /// that nothing on the line closes are skipped alone.
    fn code_span(&mut self, open: usize) -> usize {
        let bytes = &self.source.as_bytes()[..self.line.end];
        let backticks_at = |at: usize| count_leading(&bytes[at..], |byte| byte == b'`');
        let is_escaped = |at: usize| bytes[at - 1] == b'\\';
        let opener_length = backticks_at(open);
        let limit = bytes.len().min(open + MAX_CODE_SPAN);
        let mut at = open + opener_length;
        while let Some(offset) = bytes.get(at..limit).and_then(|rest| memchr::memchr(b'`', rest)) {
            let found = at + offset;
            let length = backticks_at(found);
            at = found + length;
            if length != opener_length {
                continue;
            }
            // The specification has no escapes in code, but models write `a \`b\` c`. We take two
            // escaped backticks in a row for text. A single one closes the span, as in `C:\`.
            if length == 1
                && is_escaped(found)
                && let Some(partner) = memchr::memchr(b'`', &bytes[at..]).map(|it| at + it)
                && is_escaped(partner)
            {
                self.masked[found] = LETTER;
                self.masked[partner] = LETTER;
                at = partner + 1;
                continue;
            }
            self.hide_pipes_in_code(open..at, bytes[open + opener_length]);
            return at;
        }
        open + opener_length
    }

    /// Keeps the pipes in the code span at `span` from dividing a table's cells. `first` is the first
    /// byte of the code.
    ///
    /// Two backticks in a row of a table need not be a span. In ``| ` | a ` |`` each is the text of
    /// a cell of its own, and the pipe between them must stay. We read a row so if it has no pipe
    /// to spare, and its first backtick has a space or a pipe after it, as at the end of a cell.
    fn hide_pipes_in_code(&mut self, span: Range<usize>, first: u8) {
        let is_in_two_cells = self.pipes == Pipes::FitColumns && matches!(first, b' ' | b'|');
        if self.in_table() && !is_in_two_cells {
            let bytes = self.source.as_bytes();
            for at in span.filter(|&at| bytes[at] == b'|' && bytes[at - 1] != b'\\') {
                self.masked[at] = LETTER;
            }
        }
    }

    /// A backslash opens a formula, belongs to a path, or escapes the next character.
    fn backslash(&mut self, at: usize) -> usize {
        if let Some(end) = self.tex_formula_end(at) {
            return self.hide_formula(at..end);
        }
        self.hide_path_backslashes(at);
        let is_escape = self.masked[at] == b'\\' && self.char_at(at + 1).is_ascii_punctuation();
        if is_escape { at + 2 } else { at + 1 }
    }

    /// Hides all backslashes from `start` to the end of the word, if the word is a path, a pattern
    /// or TeX. We know such a word by a backslash that cannot be an escape. In `C:\Users\_out`, `\U`
    /// escapes nothing, so `\_` is no escape either.
    fn hide_path_backslashes(&mut self, start: usize) {
        if start < self.path_checked_to {
            return;
        }
        let bytes = self.source.as_bytes();
        let is_in_word = |byte: u8| !byte.is_ascii_whitespace() && byte != b'`';
        self.path_checked_to = start + count_leading(&bytes[start..], is_in_word);
        let word = &bytes[start..self.path_checked_to];
        if matches!(bytes[..start], [.., b'A'..=b'Z', b':']) {
            self.last_drive = Some(start);
        }
        // A path can go on after a space, as in `C:\Program Files\_x`. So once a line has had a drive
        // letter, every word with a backslash after its first character counts as a path.
        let has_drive = self.last_drive.is_some_and(|drive| drive >= self.line.start);
        let starts_word = self.char_before(start) == ' ';
        let continues_path = has_drive && !starts_word;

        let starts_name = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
        let escapes_nothing = |offset: usize| {
            // In `a\\b` one backslash escapes the other, but `\\server` starts a network path.
            if word[..offset].ends_with(b"\\") {
                return offset == 1 && starts_word && word.get(2).is_some_and(starts_name);
            }
            match &word[offset + 1..] {
                [b'.', next, ..] | [next, ..] => starts_name(next),
                [] => false,
            }
        };
        let backslashes = memchr::memchr_iter(b'\\', word);
        if continues_path || backslashes.clone().any(escapes_nothing) {
            for offset in backslashes {
                // In a table, the parser needs this backslash to keep the pipe within its cell.
                let escapes_pipe = self.in_table() && word[offset..].starts_with(br"\|");
                if !escapes_pipe {
                    self.masked[start + offset] = LETTER;
                }
            }
        }
    }

    /// Skips the address of a link, which starts at `start`. If it is a path, its spaces would end
    /// the link and its backslashes would be read as escapes, so those are hidden.
    fn destination(&mut self, start: usize) -> usize {
        let rest = self.rest(start);
        let word_length = || count_leading(rest.as_bytes(), |byte| byte != b' ' && byte != b')');
        let end = start + path_length(rest).unwrap_or_else(word_length);
        for at in start..end {
            match self.masked[at] {
                b' ' => self.masked[at] = LETTER,
                b'\\' if !rest.starts_with("http") => self.hide_path_backslashes(at),
                _ => {}
            }
        }
        end
    }

    /// Records the bare address around `at`, if there is one. Its punctuation is hidden, so that the
    /// parser gives it as one piece of text, in which the reader then makes it a link.
    fn address(&mut self, at: usize) -> usize {
        if at < self.address_checked_to {
            return at + 1;
        }
        let earliest = self.line.start.max(self.address_checked_to).max(self.formula_end);
        let word = addresses::check_word(self.source, earliest..self.line.end, at);
        let Some(address) = word.address else {
            self.address_checked_to = word.end;
            return at + 1;
        };
        let end = address.range.end;
        self.hide(address.range.clone(), LETTER);
        self.address_checked_to = end;
        self.addresses.push(address);
        end
    }
}

/// If `text`, which follows the `](` of a link, is a path up to the link's `)`, returns the length
/// of the path. It may hold spaces, but an address with a title is no path, and neither are the
/// arguments in `f[i](a / b)`.
fn path_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut length = None;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b')' => {
                length = Some(at);
                break;
            }
            b'"' | b'<' | b'*' | b'=' | b'`' | b'|' => return None,
            b']' if text[at..].starts_with("](") => return None,
            _ => {}
        }
    }
    let path = &text[..length?];
    let has_arguments = path.contains(" /") || path.contains(", ");
    let has_title = path.contains(" '") || path.ends_with(')');
    let is_path = path.contains(['/', '\\']) && path == path.trim() && !has_arguments && !has_title;
    is_path.then_some(path.len())
}

/// If `text` starts with an address in angle brackets, returns its length with both brackets. The
/// parser links such an address itself, so no rule may change it.
fn autolink_length(text: &[u8]) -> Option<usize> {
    let after_bracket = &text[1..];
    let length = count_leading(after_bracket, |byte| !b" <>".contains(&byte));
    let (inner, rest) = after_bracket.split_at(length);
    let is_address = inner.contains(&b':') || inner.contains(&b'@');
    (is_address && rest.starts_with(b">")).then_some(length + "<>".len())
}
