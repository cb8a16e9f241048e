//! Tells formulas from prices, variables and escapes.

use super::Spans;
use crate::document::dialect::line::{SourceLine, run};

impl Spans<'_> {
    /// Masks as much of a formula as is on this line.
    pub(super) fn formula(&mut self, start: usize, end: usize) -> usize {
        self.formula_end = end;
        let end = end.min(self.line.end);
        for at in start..end {
            // In a row without pipes to spare, a pipe divides cells or has its backslash.
            let is_pipe = matches!(self.source.as_bytes()[at..], [b'|', ..] | [b'\\', b'|', ..]);
            if !(is_pipe && self.has_surplus == Some(false)) {
                self.hide(at..at + 1, b'x');
            }
        }
        end
    }

    /// Where the formula whose body starts at `start` ends, unless another opens or its paragraph ends.
    fn find_formula_end(&self, start: usize, [opener, closer]: [&[u8]; 2]) -> Option<usize> {
        let bytes = self.source.as_bytes();
        // The search below passes over such an opener, so many of them would each search to the end.
        if bytes[..start - opener.len()].ends_with(b"\\") {
            return None;
        }
        let mut at = start;
        loop {
            at += match &bytes[at..] {
                rest if rest.starts_with(closer) => return Some(at + closer.len()),
                rest if rest.starts_with(opener) => return None,
                [] | [b'`', ..] => return None,
                [b'\n', ..]
                    if self.has_surplus.is_some()
                        || SourceLine::at(self.source, at + 1).is_blank() =>
                {
                    return None;
                }
                [b'\\', b'\\' | b'$', ..] => 2,
                _ => 1,
            };
        }
    }

    pub(super) fn dollar(&mut self, at: usize) -> usize {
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

    /// Where the formula ends that `\(` or `\[` at `at` opens.
    pub(super) fn tex_formula_end(&self, at: usize) -> Option<usize> {
        let delimiters: [&[u8]; 2] = match self.after(at + 1) {
            '(' => [br"\(", br"\)"],
            '[' => [br"\[", br"\]"],
            _ => return None,
        };
        let end = self.find_formula_end(at + 2, delimiters)?;
        let body = &self.source[at + 2..end - 2];
        // Around words or a number, square brackets are only escaped.
        let is_formula = delimiters[0] == br"\("
            || body.len() == 1 && body.starts_with(char::is_alphabetic)
            || body.starts_with(' ')
            || body.contains(|c: char| "\n\\^_=+-*/<>({|".contains(c));
        (is_formula && body.contains(char::is_alphanumeric)).then_some(end)
    }
}
