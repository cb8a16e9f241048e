//! Tells emphasis from names, globs and products. A *run* is one or more equal characters in a row.

use std::ops::Range;

use super::SpanMasker;
use crate::document::dialect::line::count_leading;
use crate::document::dialect::{LETTER, PUNCTUATION};

/// How many of the latest open runs of asterisks a run is tried against. The bound keeps a paragraph
/// with many unclosed ones from taking quadratic time.
const MAX_OPENERS_TRIED: usize = 3;

/// The scripts and the punctuation of Chinese, Japanese and Korean start here.
const FIRST_CJK: char = '\u{2e80}';

impl SpanMasker<'_> {
    /// Hides the underscores of a name such as `__init__`, and of a file such as `src/_a_`.
    pub(super) fn underscores(&mut self, at: usize) -> usize {
        let rest = self.rest(at);
        let before = self.char_before(at);
        let run_length = count_leading(rest.as_bytes(), |byte| byte == b'_');
        // The parser itself opens no emphasis within a word such as `a_b`.
        if before.is_alphanumeric() {
            return at + run_length;
        }
        let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        let word = &rest[..count_leading(rest.as_bytes(), is_in_word)];
        let name = word.trim_matches('_');
        // `__init__` and `__FILE__` are names, but `__Note__` is bold.
        let is_capitalized = matches!(name.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..]);
        let is_dunder = run_length == 2 && word.len() == name.len() + 4 && !is_capitalized;
        // In `_a_/_b_`, the slash stands between two emphasised words and not in a path.
        let is_file = before == '/' && !name.is_empty() && self.char_before(at - 1) != '_';
        if !is_dunder && !is_file {
            return at + run_length;
        }
        self.hide(at..at + word.len(), LETTER);
        at + word.len()
    }

    /// Hides a single tilde, which means "about" or the home folder. Two strike text through.
    pub(super) fn tildes(&mut self, at: usize) -> usize {
        let run = at..at + count_leading(self.rest(at).as_bytes(), |byte| byte == b'~');
        if run.len() == 1 {
            self.hide(run.clone(), PUNCTUATION);
        } else if needs_boundary(self.char_before(run.start), self.char_at(run.end)) {
            self.add_boundary_after(run.end);
        }
        run.end
    }

    /// Hides a run of asterisks that is an operator or a glob. The tests for that differ between a
    /// run that would open emphasis and one that would close it, so we pair the runs as we go.
    pub(super) fn asterisks(&mut self, at: usize) -> usize {
        let end = at + count_leading(self.rest(at).as_bytes(), |byte| byte == b'*');
        let run =
            Asterisks { range: at..end, before: self.char_before(at), after: self.char_at(end) };
        if run.is_enclosed_star() {
            self.hide(run.range, PUNCTUATION);
        } else if let Some(index) = self.opener_closed_by(&run) {
            self.close_emphasis(index, run);
        } else if !run.after.is_whitespace() {
            self.open_emphasis(run);
        }
        end
    }

    /// The index in `openers` of the run that `run` would close, if any.
    fn opener_closed_by(&self, run: &Asterisks) -> Option<usize> {
        let starts_word =
            run.before.is_whitespace() || "([{".contains(run.before) && run.after.is_alphanumeric();
        if starts_word {
            return None;
        }
        // `*` does not pair with `**`. A run of three or more stands for both, and pairs with either.
        let length = run.range.len();
        let pairs = |opener: &Range<usize>| opener.len() == length || opener.len().max(length) > 2;
        let first_tried = self.openers.len().saturating_sub(MAX_OPENERS_TRIED);
        Some(first_tried + self.openers[first_tried..].iter().rposition(pairs)?)
    }

    fn open_emphasis(&mut self, run: Asterisks) {
        if self.is_literal_opener(&run) {
            self.hide(run.range, PUNCTUATION);
            return;
        }
        if needs_boundary(run.after, run.before) {
            let start = run.range.start;
            self.masked[start - run.before.len_utf8()..start].fill(PUNCTUATION);
        }
        self.openers.push(run.range);
    }

    /// `index` is that of the run in `openers` which `run` would close.
    fn close_emphasis(&mut self, index: usize, run: Asterisks) {
        let opener = self.openers[index].clone();
        // With a slash inside each of the two runs, as in `**/node_modules/**`, both are globs.
        if run.before == '/' && self.source[opener.end..].starts_with('/') {
            self.openers.truncate(index);
            self.hide(opener, PUNCTUATION);
            self.hide(run.range, PUNCTUATION);
            return;
        }
        if self.is_literal_closer(&run, opener.end) {
            self.hide(run.range, PUNCTUATION);
            return;
        }
        self.openers.truncate(index);
        // After `***a**`, one asterisk of the opener is still open.
        let length = run.range.len();
        if opener.len() > length {
            self.openers.push(opener.start..opener.end - length);
        }
        // Bold needs this help in any script, as in `**Note:**text`.
        let is_bold_before_word =
            length == 2 && !run.before.is_alphanumeric() && run.after.is_alphanumeric();
        if is_bold_before_word || needs_boundary(run.before, run.after) {
            self.add_boundary_after(run.range.end);
        }
    }

    /// Shows the parser punctuation in place of the letter at `at`, which follows a closing run.
    fn add_boundary_after(&mut self, at: usize) {
        let length = self.char_at(at).len_utf8();
        self.masked[at..at + length].fill(PUNCTUATION);
    }

    /// Whether a run that could open emphasis is an operator or a glob.
    fn is_literal_opener(&self, run: &Asterisks) -> bool {
        let Range { start, end } = run.range;
        let follows_operand = ends_operand(run.before);
        let continues_name = match run.before {
            // The slash in `**a**/**b**` is not part of a name.
            '/' | '-' | '.' | '=' => self.char_before(start - 1) != '*',
            '_' => self.char_before(start - 1).is_alphanumeric(),
            // The backslash has been masked if it belongs to a path.
            '\\' => self.masked[start - 1] != b'\\',
            _ => false,
        };
        if run.range.len() == 1 {
            let is_product = follows_operand && run.after.is_ascii();
            // `src/*test` and `a-*.log` are globs, but `non-*c*` has emphasis.
            let is_glob =
                continues_name && ("/\\_".contains(run.before) || !run.after.is_alphanumeric());
            return is_product || is_glob || self.starts_file_extension(end);
        }
        // `x**2` is a power, but `un**believ**able` has a bold part.
        let word = self.rest(end).split([' ', '*']).next().unwrap_or_default();
        let closes_in_word =
            self.rest(end + word.len()).starts_with("**") && word.starts_with(char::is_alphabetic);
        let starts_exponent = matches!(run.after, '0'..='9' | 'a'..='z' | '(' | '-');
        let is_power = follows_operand && starts_exponent && !closes_in_word;
        let is_glob = continues_name && run.after == '/';
        is_power || is_glob
    }

    /// Whether a run that could close emphasis is an operator or a glob within that emphasis. The
    /// emphasised text starts at `text_start`.
    fn is_literal_closer(&self, run: &Asterisks, text_start: usize) -> bool {
        // As in `**src/**/a.ts**`.
        if run.before == '/' && run.after == '/' {
            return true;
        }
        if run.range.len() > 1 {
            return false;
        }
        // `*so 2*3 is*` holds a product, but in `*un*believable` the emphasis is a part of a word.
        // Twenty letters are enough to tell, and the bound keeps the time linear.
        let text = &self.source[text_start..run.range.start];
        let is_part_of_word = || text.chars().take(20).all(char::is_alphabetic);
        let is_product =
            ends_operand(run.before) && run.after.is_ascii_alphanumeric() && !is_part_of_word();
        let is_glob = !run.before.is_alphanumeric() && self.starts_file_extension(run.range.end);
        is_product || is_glob
    }

    /// Whether the text at `at` reads like the `.ts`, `.{js,ts}` or `.*` of a glob.
    fn starts_file_extension(&self, at: usize) -> bool {
        matches!(self.rest(at).as_bytes(), [b'.', b'a'..=b'z' | b'{' | b'*', ..])
    }
}

/// A run of asterisks, with the character on each side of it.
struct Asterisks {
    range: Range<usize>,
    before: char,
    after: char,
}

impl Asterisks {
    /// Whether it is one asterisk alone in brackets or quotes, as in `COUNT(*)`.
    fn is_enclosed_star(&self) -> bool {
        let sides = [self.before, self.after];
        self.range.len() == 1
            && matches!(sides, ['(', ')'] | ['[', ']'] | ['"', '"'] | ['\'', '\''])
    }
}

/// Whether `c` could end the left side of a product or a power.
fn ends_operand(c: char) -> bool {
    c.is_ascii_alphanumeric() || ")]}".contains(c)
}

/// Whether the parser would wrongly refuse a run that has `inner` on the side of the emphasised text
/// and `outer` on the other side.
///
/// A run with punctuation inside it must have a space or punctuation outside it. Chinese, Japanese
/// and Korean put neither there, as in `**警告：**请`, so the mask has to show punctuation for `outer`.
fn needs_boundary(inner: char, outer: char) -> bool {
    let is_either_cjk = inner >= FIRST_CJK || outer >= FIRST_CJK;
    outer.is_alphanumeric() && !inner.is_alphanumeric() && is_either_cjk
}
