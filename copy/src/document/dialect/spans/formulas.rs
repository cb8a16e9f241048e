//! Tells formulas from prices, variables and escapes. A formula stays exactly as it was written.

use std::ops::Range;

use super::SpanMasker;
use crate::document::dialect::LETTER;
use crate::document::dialect::line::{SourceLine, count_leading};
use crate::document::dialect::table::Pipes;

impl SpanMasker<'_> {
    /// Hides the punctuation in the part of `formula` that is on this line, and returns where that
    /// part ends. `mask_line` hides the rest when it comes to the later lines.
    pub(super) fn hide_formula(&mut self, formula: Range<usize>) -> usize {
        self.formula_end = formula.end;
        let end = formula.end.min(self.line.end);
        for at in formula.start..end {
            // In a row that fits its table, each pipe either divides two cells or is rightly
            // escaped. The parser has to see both kinds as they are.
            let is_pipe = matches!(self.source.as_bytes()[at..], [b'|', ..] | [b'\\', b'|', ..]);
            if !(is_pipe && self.pipes == Pipes::FitColumns) {
                self.hide(at..at + 1, LETTER);
            }
        }
        end
    }

    /// The offset after the `closer` of the formula whose `opener` stands at `start`. Returns `None`
    /// if another opener, a backtick, or the end of the paragraph or of the table's row comes first.
    fn find_formula_end(&self, start: usize, opener: &[u8], closer: &[u8]) -> Option<usize> {
        let bytes = self.source.as_bytes();
        // The search below does not stop at an opener that follows a backslash. If such an opener
        // could start a search, a text full of them would be searched to its end once for each.
        if bytes[..start].ends_with(b"\\") {
            return None;
        }
        let ends_block =
            |newline: usize| self.in_table() || SourceLine::at(self.source, newline + 1).is_blank();
        let mut at = start + opener.len();
        loop {
            match &bytes[at..] {
                rest if rest.starts_with(closer) => return Some(at + closer.len()),
                rest if rest.starts_with(opener) => return None,
                [] | [b'`', ..] => return None,
                [b'\n', ..] if ends_block(at) => return None,
                [b'\\', b'\\' | b'$', ..] => at += 2,
                _ => at += 1,
            }
        }
    }

    /// Hides the formula that the `$` or `$$` at `at` opens, if it opens one.
    pub(super) fn dollar(&mut self, at: usize) -> usize {
        let dollars = count_leading(self.rest(at).as_bytes(), |byte| byte == b'$');
        let body_start = at + dollars;
        // `$$$` and `($$)` rate a restaurant, and `US$` names a currency.
        if dollars > 2
            || self.char_before(at).is_ascii_alphanumeric()
            || ")]*,.;:/\"'".contains(self.char_at(body_start))
        {
            return body_start;
        }
        let delimiter = &self.source.as_bytes()[at..body_start];
        let Some(end) = self.find_formula_end(at, delimiter, delimiter) else { return body_start };
        let body = &self.source[body_start..end - dollars];
        let is_formula = if end > self.line.end {
            // Only `$$` spans lines, and only if it starts or ends its line, or holds TeX.
            let stands_apart = at == self.line.start || self.rest(body_start).trim().is_empty();
            dollars == 2 && (stands_apart || body.contains('\\'))
        } else if dollars == 2 {
            true
        } else {
            // In `$5 or $10` and `$HOME/${USER}`, the second `$` starts a price or a variable.
            let next = self.char_at(end);
            let closer_starts_word = next.is_ascii_alphanumeric() || "{(".contains(next);
            let is_padded = body.starts_with(' ') || body.ends_with(' ');
            !closer_starts_word && (!is_padded || body.contains(['\\', '^', '{']))
        };
        if is_formula { self.hide_formula(at..end) } else { body_start }
    }

    /// If the backslash at `at` opens a formula with `\(` or `\[`, returns where that formula ends.
    pub(super) fn tex_formula_end(&self, at: usize) -> Option<usize> {
        let bracket = self.char_at(at + 1);
        let end = match bracket {
            '(' => self.find_formula_end(at, br"\(", br"\)")?,
            '[' => self.find_formula_end(at, br"\[", br"\]")?,
            _ => return None,
        };
        let body = &self.source[at + 2..end - 2];
        // Models also escape square brackets around words or a number, as in `\[1\]`. So these are
        // a formula only around one letter, or around something that looks like mathematics.
        let is_formula = bracket == '('
            || body.len() == 1 && body.starts_with(char::is_alphabetic)
            || body.starts_with(' ')
            || body.contains(|c: char| "\n\\^_=+-*/<>({|".contains(c));
        (is_formula && body.contains(char::is_alphanumeric)).then_some(end)
    }
}
