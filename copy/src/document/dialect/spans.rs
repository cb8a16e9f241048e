//! The masks within a line: formulas, paths, names and globs stay as written.
//!
//! Each rule takes the offset of a special byte, and returns where the search for the next goes on.

mod emphasis;
mod formulas;

use std::ops::Range;

use super::addresses::{self, Address};
use super::line::{SourceLine, run};
use crate::document::byte_set::ByteSet;

/// How far the end of a code span is looked for.
const MAX_CODE_SPAN: usize = 1024;

const SPECIAL: ByteSet = ByteSet::new(b"`$\\*_~]<:.@");

#[derive(Default)]
pub struct Spans<'a> {
    pub masked: Vec<u8>,
    pub addresses: Vec<Address>,
    source: &'a str,
    /// The content of the line at hand.
    line: Range<usize>,
    /// In a table, whether the row has too many pipes.
    has_surplus: Option<bool>,
    /// The runs of asterisks that are still open in this paragraph.
    open: Vec<Range<usize>>,
    /// Where the last formula ends, which may be on a later line.
    formula_end: usize,
    /// Where the last word that was checked for a path ends.
    path_end: usize,
    /// Where the last word that was checked for an address ends.
    address_end: usize,
    /// Where the last path with a drive letter starts.
    drive: Option<usize>,
}

impl<'a> Spans<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { masked: source.into(), source, ..Self::default() }
    }

    pub fn end_paragraph(&mut self) {
        self.open.clear();
    }

    pub fn mask(&mut self, line: &SourceLine, mut at: usize, has_surplus: Option<bool>) {
        let bytes = self.source.as_bytes();
        (self.line, self.has_surplus) = (at..line.end, has_surplus);
        if line.start < self.formula_end {
            let margin = run(&bytes[line.start..], |byte| b" \t>".contains(&byte));
            at = self.formula(line.start + margin, self.formula_end);
        }
        while let Some(special) = SPECIAL.find(&bytes[..line.end], at) {
            at = special;
            at = match &bytes[at..line.end] {
                [b'`', ..] => self.code_span(at),
                [b'$', ..] => self.dollar(at),
                [b'\\', ..] => self.backslash(at),
                [b'*', ..] => self.asterisks(at),
                [b'_', ..] => self.underscores(at),
                [b'~', ..] => self.tildes(at),
                [b'<', ..] => at + autolink_length(&bytes[at..line.end]).unwrap_or(1),
                [b']', b'(', ..] => self.destination(at + 2),
                [b':', b'/', b'/', ..] | [b'@', _, ..] => self.address(at),
                [b'.', _, ..] if bytes[..at].ends_with(b"www") => self.address(at),
                _ => at + 1,
            };
        }
    }

    /// Overwrites the punctuation, and returns where the range ends. Letters stay, since the parser
    /// matches a link with its definition by the masked label.
    fn hide(&mut self, range: Range<usize>, mask: u8) -> usize {
        for byte in &mut self.masked[range.clone()] {
            *byte = if byte.is_ascii_punctuation() { mask } else { *byte };
        }
        range.end
    }

    fn rest(&self, at: usize) -> &'a str {
        &self.source[at..self.line.end]
    }

    /// The character before `at`, which is a space at the start of the line.
    fn before(&self, at: usize) -> char {
        self.source[self.line.start..at].chars().next_back().unwrap_or(' ')
    }

    fn after(&self, at: usize) -> char {
        self.rest(at).chars().next().unwrap_or(' ')
    }

    fn code_span(&mut self, open: usize) -> usize {
        let bytes = &self.source.as_bytes()[..self.line.end];
        let backticks = |at: usize| run(&bytes[at..], |byte| byte == b'`');
        let (length, limit) = (backticks(open), bytes.len().min(open + MAX_CODE_SPAN));
        let mut at = open + length;
        while let Some(found) = bytes.get(at..limit).and_then(|rest| memchr::memchr(b'`', rest)) {
            let closer = backticks(at + found);
            at += found + closer;
            // A model escapes backticks in code, in pairs, although the specification does not.
            if (length, closer, bytes[at - 2]) == (1, 1, b'\\')
                && let Some(next) = memchr::memchr(b'`', &bytes[at..])
                && bytes[at + next - 1] == b'\\'
            {
                (self.masked[at - 1], self.masked[at + next]) = (b'x', b'x');
                at += next + 1;
            } else if closer == length {
                // Lone backticks in two cells are no span, unless the row has pipes to spare.
                let is_tight = !b" |".contains(&bytes[open + length]);
                if self.has_surplus.is_some_and(|has_surplus| has_surplus || is_tight) {
                    for at in (open..at).filter(|&at| bytes[at] == b'|' && bytes[at - 1] != b'\\') {
                        self.masked[at] = b'x';
                    }
                }
                return at;
            }
        }
        open + length
    }

    fn backslash(&mut self, at: usize) -> usize {
        if let Some(end) = self.tex_formula_end(at) {
            return self.formula(at, end);
        }
        self.path(at);
        at + 1 + usize::from(self.masked[at] == b'\\' && self.after(at + 1).is_ascii_punctuation())
    }

    /// In a word where one backslash escapes nothing, none does: it is a path, a pattern or TeX.
    fn path(&mut self, at: usize) {
        if at < self.path_end {
            return;
        }
        let bytes = self.source.as_bytes();
        self.path_end = at + run(&bytes[at..], |byte| !byte.is_ascii_whitespace() && byte != b'`');
        let word = &bytes[at..self.path_end];
        if matches!(bytes[..at], [.., b'A'..=b'Z', b':']) {
            self.drive = Some(at);
        }
        // A folder's name may hold spaces.
        let follows_drive = self.drive >= Some(self.line.start) && self.before(at) != ' ';
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
        let escapes_nothing = |it: usize| match &word[it + 1..] {
            // `a\\b` has an escape, but `\\server` has none.
            _ if word[..it].ends_with(b"\\") => {
                it == 1 && self.before(at) == ' ' && word.get(2).is_some_and(is_name)
            }
            [b'.', next, ..] => is_name(next),
            rest => rest.first().is_some_and(is_name),
        };
        let backslashes = memchr::memchr_iter(b'\\', word);
        if follows_drive || backslashes.clone().any(escapes_nothing) {
            let escapes_pipe =
                |at: usize| self.has_surplus.is_some() && word[at..].starts_with(br"\|");
            for backslash in backslashes.filter(|&it| !escapes_pipe(it)) {
                self.masked[at + backslash] = b'x';
            }
        }
    }

    /// Skips the address of a link, where only the spaces and backslashes of a path need a mask.
    fn destination(&mut self, start: usize) -> usize {
        let rest = self.rest(start);
        let word = || run(rest.as_bytes(), |byte| byte != b' ' && byte != b')');
        let end = start + path_length(rest).unwrap_or_else(word);
        for at in start..end {
            match self.masked[at] {
                b' ' => self.masked[at] = b'x',
                b'\\' if !rest.starts_with("http") => self.path(at),
                _ => {}
            }
        }
        end
    }

    fn address(&mut self, at: usize) -> usize {
        if at >= self.address_end {
            let start = self.line.start.max(self.address_end).max(self.formula_end);
            let (checked, address) = addresses::find(self.source, start..self.line.end, at);
            self.address_end = checked;
            if let Some(address) = address {
                let end = self.hide(address.range.clone(), b'x');
                self.address_end = end;
                self.addresses.push(address);
                return end;
            }
        }
        at + 1
    }
}

/// Of a path up to the parenthesis that ends a link. A title, or arguments as in `f[i](a / b)`, are none.
fn path_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let (length, last) = text.bytes().enumerate().find(|&(at, byte)| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth < 0 || b"\"<*=`|".contains(&byte) || text.as_bytes()[at..].starts_with(b"](")
    })?;
    let path = &text[..length];
    let is_path =
        path.contains(['/', '\\']) && ![" /", ", ", " '"].iter().any(|it| path.contains(it));
    (last == b')' && is_path && path == path.trim() && !path.ends_with(')')).then_some(length)
}

/// Of an address in angle brackets, which the parser reads itself.
fn autolink_length(text: &[u8]) -> Option<usize> {
    let inner = &text[1..=run(&text[1..], |byte| !b" <>".contains(&byte))];
    let is_address = inner.contains(&b':') || inner.contains(&b'@');
    (is_address && text.get(inner.len() + 1) == Some(&b'>')).then_some(inner.len() + 2)
}
