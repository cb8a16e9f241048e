//! Finds private keys and issuers' tokens in text, and hides them.
//!
//! A token is known by its prefix, its alphabet and its length together, as [`formats`] lists them.
//! Nothing is guessed from words such as "password" or from how random a string looks, because that
//! would also hide commit ids and ordinary code.

mod formats;
pub mod keys;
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
        // Ignore the line breaks, since the same key may be wrapped in one place and not in another.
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
            .build(TOKENS.iter().map(|format| format.prefix).chain(keys::LABELS))
            .expect("a few short patterns")
    });
    let mut secrets = Vec::new();
    let mut position = 0;
    while let Some(opening) = OPENINGS.find(aho_corasick::Input::new(text).range(position..)) {
        let secret = match TOKENS.get(opening.pattern().as_usize()) {
            Some(format) => token_end(text, opening.range(), format)
                .map(|end| Secret { range: opening.start()..end, name: format.name }),
            None => keys::with_label(text, opening.range())
                .map(|range| Secret { range, name: PRIVATE_KEY }),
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

/// Where the token ends that starts with the prefix at `prefix`, or `None` if there is no such token.
fn token_end(text: &str, prefix: Range<usize>, format: &TokenFormat) -> Option<usize> {
    // After two letters, the prefix is only the end of a word, like `ghs_` in `boroughs_`. One
    // letter does not show that, since it may end an escape such as `\n`, `%3D` or a colour code.
    // Nor do two after a `%`, as in `%EF`.
    let before = &text.as_bytes()[..prefix.start];
    if before.last_chunk::<2>().is_some_and(|pair| pair.iter().all(u8::is_ascii_alphabetic))
        && !matches!(before, [.., b'%', _, _])
    {
        return None;
    }
    let bytes = text.as_bytes()[prefix.end..].iter().take(format.length.end() + 1);
    let run = &text[prefix.end..][..bytes.take_while(|&&byte| format.allows(byte)).count()];
    // Punctuation at the end may be the sentence's, or may close italics. So it counts only as far
    // as the token needs it to be long enough, and no token ends in a full stop.
    let length = run.trim_end_matches(['.', '_', '-']).len().max(*format.length.start());
    let fits = length <= run.trim_end_matches('.').len() && length <= *format.length.end();
    fits.then_some(prefix.end + length)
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
        // Markdown shows `\_` and `\-` without the backslash, and in JSON `\/` is a slash.
        let is_escape = |offset: usize| matches!(bytes[offset..], [b'\\', b'_' | b'-' | b'/', ..]);
        memchr::memchr2_iter(0x1b, b'\\', bytes)
            .find(|&offset| bytes[offset] == 0x1b || is_escape(offset))?;
        let mut seen = Self { text: String::new(), offsets: Vec::new() };
        for (offset, c) in escapes::visible_chars(original) {
            if !is_escape(offset) {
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
