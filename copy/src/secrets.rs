//! Finds private keys and issuers' tokens in text, and hides them.
//!
//! A token is known by its prefix, its alphabet and its length together, as [`formats`] lists them.
//! Nothing is guessed from words such as "password" or from how random a string looks, because that
//! would also hide commit ids and ordinary code.

mod formats;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use self::formats::{TOKENS, TokenFormat};
use crate::escapes;

const PRIVATE_KEY: &str = "private key";
/// What stands in place of a private key.
pub const HIDDEN_KEY: &str = "[hidden private key]";
/// How a private key's `BEGIN` line ends, in PEM, OpenSSH and PGP files.
const KEY_LABELS: [&str; 2] = ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"];

/// Hides secrets in one text after another, and counts them.
#[derive(Default)]
pub struct Hider {
    /// A secret that appears several times is still one secret for the user to worry about.
    hidden: HashSet<String>,
}

/// Where a secret lies in a text.
struct Secret {
    range: Range<usize>,
    /// What to call it, such as "GitHub token".
    name: &'static str,
}

impl Hider {
    /// How many different secrets were hidden so far.
    pub fn count(&self) -> usize {
        self.hidden.len()
    }

    /// Counts a secret that was taken out of a text by other means.
    pub fn record(&mut self, secret: &str) {
        // Ignore the line breaks, since the same secret may be wrapped in one place and not in another.
        self.hidden.insert(secret.chars().filter(|c| !c.is_whitespace()).collect());
    }

    /// Replaces each secret in `text` with a note such as `[hidden GitHub token]`.
    pub fn hide(&mut self, text: &mut String) {
        // A colour code or a Markdown backslash inside a token would make us miss it, yet the
        // reader would see it whole. So look first at the text as it will be seen.
        if let Some(seen) = SeenText::of(text) {
            let mut secrets = find(&seen.text);
            for secret in &mut secrets {
                self.record(&seen.text[secret.range.clone()]);
                secret.range = seen.original_range(&secret.range);
            }
            replace(text, &secrets);
        }
        // This also finds a token within an escape sequence, such as in a link's address.
        let secrets = find(text);
        for secret in &secrets {
            self.record(&text[secret.range.clone()]);
        }
        replace(text, &secrets);
    }
}

/// The private keys in `text`.
pub fn private_keys(text: &str) -> impl Iterator<Item = &str> {
    let keys = find(text).into_iter().filter(|secret| secret.name == PRIVATE_KEY);
    keys.map(|key| &text[key.range])
}

fn replace(text: &mut String, secrets: &[Secret]) {
    if secrets.is_empty() {
        return;
    }
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        result.extend([&text[copied..secret.range.start], "[hidden ", secret.name, "]"]);
        copied = secret.range.end;
    }
    *text = result + &text[copied..];
}

/// The secrets in `text`, in order and without overlap.
fn find(text: &str) -> Vec<Secret> {
    // This finds the tokens' prefixes and then the key labels, numbered in that order. Building
    // the faster kinds of automaton would take longer than searching a usual conversation.
    static OPENINGS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .match_kind(MatchKind::LeftmostFirst)
            .build(TOKENS.iter().map(|format| format.prefix).chain(KEY_LABELS))
            .expect("a few short patterns")
    });
    let mut secrets = Vec::new();
    let mut position = 0;
    while let Some(opening) = OPENINGS.find(aho_corasick::Input::new(text).range(position..)) {
        let secret = match TOKENS.get(opening.pattern().as_usize()) {
            Some(format) => token_end(text, opening.end(), format)
                .map(|end| Secret { range: opening.start()..end, name: format.name }),
            None => {
                private_key(text, opening.range()).map(|range| Secret { range, name: PRIVATE_KEY })
            }
        };
        // A key's range starts before its label, where a token that ran into `BEGIN` may lie.
        let secret = secret.map(|mut secret| {
            secret.range.start = secret.range.start.max(position);
            secret
        });
        position = secret.as_ref().map_or(opening.end(), |secret| secret.range.end);
        secrets.extend(secret);
    }
    secrets
}

/// Where the token ends whose body starts at `start`, or `None` if the body does not fit `format`.
///
/// A long token that was copied from a terminal is often wrapped, so the body may go on in the next
/// line. It does if it would be too short without that line, or if that line starts with what can
/// hardly be a word.
fn token_end(text: &str, start: usize, format: &TokenFormat) -> Option<usize> {
    const MIN_TAIL_LENGTH: usize = 16;
    let run_at = |start: usize| {
        let bytes = text.as_bytes()[start..].iter().take(format.length.end() + 1);
        let run = &text[start..start + bytes.take_while(|&&byte| format.allows(byte)).count()];
        // A full stop at the end belongs to the sentence.
        run.trim_end_matches('.')
    };
    let mut length = run_at(start).len();
    let mut end = start + length;
    while let Some(next) = next_line(text, end) {
        let more = run_at(next);
        let is_something_else = more.is_empty()
            || text[next + more.len()..].starts_with(['=', ':'])
            || TOKENS.iter().any(|other| text[next..].starts_with(other.prefix));
        let is_too_short = length < *format.length.start();
        let is_tail = more.len() >= MIN_TAIL_LENGTH
            && more.contains(|c: char| c.is_ascii_digit())
            && format.length.contains(&(length + more.len()));
        if is_something_else || !(is_too_short || is_tail) {
            break;
        }
        length += more.len();
        end = next + more.len();
    }
    format.length.contains(&length).then_some(end)
}

/// If a line ends at `offset`, gives where the next one starts after its indentation. A shell's
/// backslash before the line end is passed over too.
fn next_line(text: &str, offset: usize) -> Option<usize> {
    let rest = text[offset..].trim_start_matches([' ', '\\', '\r']).strip_prefix('\n')?;
    Some(text.len() - rest.trim_start_matches([' ', '\t']).len())
}

/// The private key whose `BEGIN` line ends with the label at `label`. Gives `None` if no data
/// follows, as where a text only speaks of that line.
///
/// The data is long runs of Base64 with little between them. What lies between does not matter, so
/// a key is found in a file, in a JSON string, in quoted lines of code and in a diff alike, and
/// also if its end was cut off.
fn private_key(text: &str, label: Range<usize>) -> Option<Range<usize>> {
    /// Keys are written in lines of 64 characters or more, and a terminal may wrap those.
    const MIN_RUN_LENGTH: usize = 40;
    /// This leaves room for the headers of an encrypted key, and for the short last line of any key.
    const MAX_GAP: usize = 160;
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=');
    let is_in_label = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == ' ';

    let before_words = text[..label.start].trim_end_matches(is_in_label);
    if !text[before_words.len()..].starts_with("BEGIN ") {
        return None;
    }
    let start = before_words.strip_suffix("-----")?.len();

    let mut end = None;
    let mut position = label.end;
    for piece in text[label.end..].split_inclusive(|c| !is_base64(c)) {
        if position > end.unwrap_or(label.end) + MAX_GAP {
            break;
        }
        let run_end = position + piece.trim_end_matches(|c| !is_base64(c)).len();
        if run_end - position >= MIN_RUN_LENGTH {
            end = Some(run_end);
        }
        if let Some(end_line) = text[run_end..].strip_prefix("-----END") {
            let rest = end_line.trim_start_matches(is_in_label).trim_start_matches('-');
            return end.map(|_| start..text.len() - rest.len());
        }
        position += piece.len();
    }
    end.map(|end| start..end)
}

/// A text without the characters that its reader will not see.
struct SeenText {
    text: String,
    /// For each byte of `text`, where it lies in the original.
    offsets: Vec<usize>,
}

impl SeenText {
    /// Gives `None` if the reader sees `original` as it is, which is the usual case.
    fn of(original: &str) -> Option<Self> {
        let bytes = original.as_bytes();
        // Markdown shows `\_` and `\-` without the backslash.
        let is_markdown_escape =
            |offset: usize| matches!(bytes[offset..], [b'\\', b'_' | b'-', ..]);
        memchr::memchr2_iter(0x1b, b'\\', bytes)
            .find(|&offset| bytes[offset] == 0x1b || is_markdown_escape(offset))?;
        let mut seen = Self { text: String::new(), offsets: Vec::new() };
        for (offset, c) in escapes::visible_chars(original) {
            if !is_markdown_escape(offset) {
                seen.text.push(c);
                seen.offsets.extend(offset..offset + c.len_utf8());
            }
        }
        Some(seen)
    }

    fn original_range(&self, range: &Range<usize>) -> Range<usize> {
        self.offsets[range.start]..self.offsets[range.end - 1] + 1
    }
}
