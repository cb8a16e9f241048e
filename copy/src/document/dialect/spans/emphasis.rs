//! Tells emphasis from names, globs and products.

use std::ops::Range;

use super::Spans;
use crate::document::dialect::line::run;

impl Spans<'_> {
    pub(super) fn underscores(&mut self, at: usize) -> usize {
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
        if is_dunder || is_file { self.hide(at..at + word.len(), b'x') } else { end }
    }

    /// One tilde means "about" or the home folder.
    pub(super) fn tildes(&mut self, at: usize) -> usize {
        let end = at + run(self.rest(at).as_bytes(), |byte| byte == b'~');
        let after = self.after(end);
        if end - at == 1 {
            self.hide(at..end, b'%');
        } else if needs_boundary(self.before(at), after) {
            self.masked[end..end + after.len_utf8()].fill(b'%');
        }
        end
    }

    /// Pairs asterisks as the parser will, since the rules for opening and closing ones differ.
    pub(super) fn asterisks(&mut self, at: usize) -> usize {
        let end = at + run(self.rest(at).as_bytes(), |byte| byte == b'*');
        let (before, after) = (self.before(at), self.after(end));
        if end - at == 1
            && matches!([before, after], ['(', ')'] | ['[', ']'] | ['"', '"'] | ['\'', '\''])
        {
            return self.hide(at..end, b'%');
        }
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
            if self.is_literal_within(open.end, at..end) {
                return self.hide(at..end, b'%');
            }
            self.open.truncate(index);
            if open.len() > end - at {
                self.open.push(open.start..open.end - (end - at));
            }
            if needs_boundary(before, after)
                || end - at == 2 && !before.is_alphanumeric() && after.is_alphanumeric()
            {
                self.masked[end..end + after.len_utf8()].fill(b'%');
            }
        } else if !after.is_whitespace() {
            if self.is_literal(at..end) {
                return self.hide(at..end, b'%');
            }
            self.open.push(at..end);
            if needs_boundary(after, before) {
                self.masked[at - before.len_utf8()..at].fill(b'%');
            }
        }
        end
    }

    /// Whether asterisks that could open emphasis are an operator or a glob.
    fn is_literal(&self, run: Range<usize>) -> bool {
        let (before, after) = (self.before(run.start), self.after(run.end));
        let follows_operand = ends_operand(before);
        // The slash in `**a**/**b**` is not part of a name.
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

    /// Whether asterisks that could close the emphasis whose text starts at `start` are an operator or a glob.
    fn is_literal_within(&self, start: usize, run: Range<usize>) -> bool {
        let (before, after) = (self.before(run.start), self.after(run.end));
        // Letters alone are a part of a word, as in `*un*believable`.
        let is_product = ends_operand(before)
            && after.is_ascii_alphanumeric()
            && !self.source[start..run.start].chars().take(20).all(char::is_alphabetic);
        before == '/' && after == '/'
            || run.len() == 1
                && (is_product || self.is_extension(run.end) && !before.is_alphanumeric())
    }

    fn is_extension(&self, at: usize) -> bool {
        matches!(self.rest(at).as_bytes(), [b'.', b'a'..=b'z' | b'{' | b'*', ..])
    }
}

fn ends_operand(c: char) -> bool {
    c.is_ascii_alphanumeric() || ")]}".contains(c)
}

/// The parser wants a space outside an asterisk that has punctuation inside it, but Chinese,
/// Japanese and Korean put none there. A mask of punctuation on the outer letter does as well.
fn needs_boundary(inner: char, outer: char) -> bool {
    outer.is_alphanumeric() && !inner.is_alphanumeric() && inner.max(outer) >= '\u{2e80}'
}
