//! The masks within a line: formulas, paths, names and globs stay as written.

use std::ops::Range;

use super::addresses::{self, Address};
use super::line::{Line, run};
use crate::document::byte_set::ByteSet;

/// How far the end of a code span is looked for.
const MAX_CODE_SPAN: usize = 1024;

const SPECIAL: ByteSet = ByteSet::new(b"`$\\*_~]<:.@");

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
    /// Likewise for an address.
    address_end: usize,
    /// Where the last path with a drive letter starts.
    drive: Option<usize>,
}

impl<'a> Spans<'a> {
    pub fn new(source: &'a str) -> Self {
        Self {
            masked: source.into(),
            addresses: Vec::new(),
            source,
            line: 0..0,
            has_surplus: None,
            open: Vec::new(),
            formula_end: 0,
            path_end: 0,
            address_end: 0,
            drive: None,
        }
    }

    pub fn end_paragraph(&mut self) {
        self.open.clear();
    }

    pub fn is_in_formula(&self, line: &Line) -> bool {
        line.start < self.formula_end
    }

    pub fn mask(&mut self, line: &Line, mut at: usize, has_surplus: Option<bool>) {
        let bytes = self.source.as_bytes();
        (self.line, self.has_surplus) = (at..line.end, has_surplus);
        if self.is_in_formula(line) {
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
                [b'~', b'~', ..] => at + run(&bytes[at..], |byte| byte == b'~'),
                [b'~', ..] => self.hide(at..at + 1, b'%'),
                [b'<', ..] => at + autolink_length(&bytes[at..line.end]).unwrap_or(1),
                [b']', b'(', ..] => self.destination(at + 2),
                [b':', b'/', b'/', ..] | [b'@', _, ..] => self.address(at),
                [b'.', _, ..] if bytes[..at].ends_with(b"www") => self.address(at),
                _ => at + 1,
            };
        }
    }

    /// Returns where the range ends.
    fn hide(&mut self, range: Range<usize>, byte: u8) -> usize {
        self.masked[range.clone()].fill(byte);
        range.end
    }

    fn rest(&self, at: usize) -> &'a str {
        &self.source[at..self.line.end]
    }

    /// A space at the start of the line.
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
            if closer == length {
                // Lone backticks in two cells are no span, unless the row has pipes to spare.
                let is_tight = !b" |".contains(&bytes[open + length]);
                if self.has_surplus.is_some_and(|has_surplus| has_surplus || is_tight) {
                    let pipes =
                        (open..at).filter(|&at| bytes[at] == b'|' && bytes[at - 1] != b'\\');
                    pipes.for_each(|at| self.masked[at] = b'x');
                }
                return at;
            }
        }
        open + length
    }

    /// Masks as much of a formula as is on this line.
    fn formula(&mut self, start: usize, end: usize) -> usize {
        self.formula_end = end;
        let end = end.min(self.line.end);
        for at in start..end {
            // In a row without pipes to spare, a pipe divides cells or has its backslash.
            let is_pipe = matches!(self.source.as_bytes()[at..], [b'|', ..] | [b'\\', b'|', ..]);
            if !(is_pipe && self.has_surplus == Some(false)) {
                self.masked[at] = b'X';
            }
        }
        end
    }

    /// Where the formula whose body starts at `start` ends, unless another opens or its paragraph ends.
    fn find_formula_end(&self, start: usize, [opener, closer]: [&[u8]; 2]) -> Option<usize> {
        let bytes = self.source.as_bytes();
        let mut at = start;
        loop {
            at += match &bytes[at..] {
                rest if rest.starts_with(closer) => return Some(at + closer.len()),
                rest if rest.starts_with(opener) => return None,
                [] | [b'`', ..] => return None,
                [b'\n', ..]
                    if self.has_surplus.is_some() || Line::at(self.source, at + 1).is_blank() =>
                {
                    return None;
                }
                [b'\\', b'\\' | b'$', ..] => 2,
                _ => 1,
            };
        }
    }

    fn dollar(&mut self, at: usize) -> usize {
        let length = run(self.rest(at).as_bytes(), |byte| byte == b'$');
        let (start, delimiter) = (at + length, &self.source.as_bytes()[at..at + length]);
        // `$$` and `US$` also rate restaurants and name currencies.
        if length > 2
            || self.before(at).is_ascii_alphanumeric()
            || ")]*,.;:/\"'".contains(self.after(start))
        {
            return start;
        }
        let Some(end) = self.find_formula_end(start, [delimiter; 2]) else { return start };
        let body = &self.source[start..end - length];
        let is_formula = if end > self.line.end {
            length == 2
                && (at == self.line.start
                    || self.rest(start).trim().is_empty()
                    || body.contains('\\'))
        } else {
            // Two prices or two variables: the second `$` starts a word.
            let next = self.after(end);
            let is_spaced = body.starts_with(' ') || body.ends_with(' ');
            length == 2
                || !(next.is_ascii_alphanumeric()
                    || "{(".contains(next)
                    || is_spaced && !body.contains(['\\', '^', '{']))
        };
        if is_formula { self.formula(at, end) } else { start }
    }

    fn backslash(&mut self, at: usize) -> usize {
        let next = self.after(at + 1);
        let end = match next {
            '(' => self.find_formula_end(at + 2, [br"\(", br"\)"]),
            // Around words or a number, the brackets are only escaped.
            '[' => self.find_formula_end(at + 2, [br"\[", br"\]"]).filter(|&end| {
                let body = &self.source[at + 2..end - 2];
                let is_variable = body.len() == 1 && body.starts_with(char::is_alphabetic);
                is_variable
                    || body.starts_with(' ')
                    || body.contains(|c: char| c == '\n' || r"\^_=+-*/<>({|".contains(c))
            }),
            _ => None,
        };
        if let Some(end) = end.filter(|&end| self.source[at..end].contains(char::is_alphanumeric)) {
            return self.formula(at, end);
        }
        self.path(at);
        at + 1 + usize::from(self.masked[at] == b'\\' && next.is_ascii_punctuation())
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
            let in_table = self.has_surplus.is_some();
            let is_pipe = |at: usize| in_table && word.get(at + 1) == Some(&b'|');
            backslashes.filter(|&it| !is_pipe(it)).for_each(|it| self.masked[at + it] = b'x');
        }
    }

    /// Skips the address of a link, where only a Windows path needs a mask.
    fn destination(&mut self, start: usize) -> usize {
        let length = run(self.rest(start).as_bytes(), |byte| byte != b' ' && byte != b')');
        if let Some(at) = self.source[start..start + length]
            .find('\\')
            .filter(|_| !self.rest(start).starts_with("http"))
        {
            self.path(start + at);
        }
        start + length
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

    fn underscores(&mut self, at: usize) -> usize {
        let (rest, before) = (self.rest(at), self.before(at));
        let end = at + run(rest.as_bytes(), |byte| byte == b'_');
        if before.is_alphanumeric() {
            return end;
        }
        let word =
            &rest[..run(rest.as_bytes(), |byte| byte.is_ascii_alphanumeric() || byte == b'_')];
        let name = word.trim_matches('_');
        let is_capitalized = matches!(name.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..]);
        let is_dunder = end - at == 2 && word.len() == name.len() + 4 && !is_capitalized;
        let is_file = before == '/' && !name.is_empty() && self.before(at - 1) != '_';
        let is_blank_to_fill =
            name.is_empty() && word.len() > 3 && at > self.line.start && before != ' ';
        if is_dunder || is_file || is_blank_to_fill {
            self.hide(at..at + word.len(), b'x')
        } else {
            end
        }
    }

    fn asterisks(&mut self, at: usize) -> usize {
        let end = at + run(self.rest(at).as_bytes(), |byte| byte == b'*');
        let (before, after) = (self.before(at), self.after(end));
        let fits = |open: &Range<usize>| open.len() == end - at || open.len().max(end - at) > 2;
        let recent = self.open.len().saturating_sub(3);
        let starts_word =
            before.is_whitespace() || "([{".contains(before) && after.is_alphanumeric();
        let opener = self.open[recent..].iter().rposition(fits).filter(|_| !starts_word);
        if let Some(index) = opener.map(|index| recent + index) {
            let open = self.open[index].clone();
            if before == '/' && self.source[open.end..].starts_with('/') {
                self.open.truncate(index);
                self.hide(open, b'%');
                return self.hide(at..end, b'%');
            }
            if self.is_literal_within(at..end) {
                return self.hide(at..end, b'%');
            }
            self.open.truncate(index);
            self.open.extend((open.len() > end - at).then(|| open.start..open.end - (end - at)));
            if needs_boundary(before, after)
                || end - at == 2 && before == ':' && after.is_alphanumeric()
            {
                self.hide(end..end + after.len_utf8(), b'%');
            }
        } else if !after.is_whitespace() {
            if self.is_literal(at..end) {
                return self.hide(at..end, b'%');
            }
            self.open.push(at..end);
            if needs_boundary(after, before) {
                self.hide(at - before.len_utf8()..at, b'%');
            }
        }
        end
    }

    /// Whether asterisks that could open emphasis are an operator or a glob.
    fn is_literal(&self, run: Range<usize>) -> bool {
        let (before, after) = (self.before(run.start), self.after(run.end));
        let follows_operand = before.is_ascii_alphanumeric() || ")]}".contains(before);
        // Not so in `**a**/**b**`.
        let is_in_name = match before {
            '/' | '-' | '.' | '=' => self.before(run.start - 1) != '*',
            '_' => self.before(run.start - 1).is_alphanumeric(),
            _ => before == '\\' && self.masked[run.start - 1] != b'\\',
        };
        if run.len() == 1 {
            let is_in_path = is_in_name && ("/\\_".contains(before) || !after.is_alphanumeric());
            return follows_operand && after.is_ascii() || is_in_path || self.is_extension(run.end);
        }
        let word = self.rest(run.end).split([' ', '*']).next().unwrap_or_default();
        let closes_in_word = self.rest(run.end + word.len()).starts_with("**")
            && word.starts_with(char::is_alphabetic);
        let is_exponent =
            after.is_ascii_digit() || after.is_ascii_lowercase() || "(-".contains(after);
        follows_operand && is_exponent && !closes_in_word || is_in_name && after == '/'
    }

    /// Likewise for those that could close it.
    fn is_literal_within(&self, run: Range<usize>) -> bool {
        let (before, after) = (self.before(run.start), self.after(run.end));
        let is_product = || {
            before.is_ascii_alphanumeric()
                && after.is_ascii_alphanumeric()
                && self.rest(run.end).contains('*')
        };
        before == '/' && after == '/'
            || run.len() == 1
                && (is_product() || self.is_extension(run.end) && !before.is_alphanumeric())
    }

    fn is_extension(&self, at: usize) -> bool {
        matches!(self.rest(at).as_bytes(), [b'.', b'a'..=b'z' | b'{' | b'*', ..])
    }
}

/// Of an address in angle brackets, which the parser reads itself.
fn autolink_length(text: &[u8]) -> Option<usize> {
    let inner = &text[1..=run(&text[1..], |byte| !b" <>".contains(&byte))];
    let is_address = inner.contains(&b':') || inner.contains(&b'@');
    (is_address && text.get(inner.len() + 1) == Some(&b'>')).then_some(inner.len() + 2)
}

/// The parser wants a space outside an asterisk that has punctuation inside it, but Chinese,
/// Japanese and Korean put none there. A mask of punctuation on the outer letter does as well.
fn needs_boundary(inner: char, outer: char) -> bool {
    outer.is_alphanumeric() && !inner.is_alphanumeric() && inner.max(outer) >= '\u{2e80}'
}
