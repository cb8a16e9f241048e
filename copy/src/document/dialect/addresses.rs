//! Bare addresses. The `markdown` crate has GitHub's rules for them, which pulldown-cmark lacks.

use std::ops::Range;

use markdown::ParseOptions;
use markdown::mdast::Node;

/// The time that `markdown` takes grows with the square of a word's length.
const MAX_DOUBTFUL_WORD: usize = 300;

pub struct Address {
    pub range: Range<usize>,
    /// What the text lacks of a whole address.
    pub scheme: &'static str,
}

/// Where the word around the `://`, `www.` or `@` at `at` ends, and the address that it is.
pub fn find(source: &str, within: Range<usize>, at: usize) -> (usize, Option<Address>) {
    let is_mail = source[at..].starts_with('@');
    let is_part = |c: char| c.is_ascii_alphanumeric() || is_mail && ".+-_".contains(c);
    let head = &source[within.start..at];
    let head = head[head.trim_end_matches(is_part).len()..].trim_start_matches(['_', '.', '-']);
    let start = at - head.len();
    let scheme = match head {
        "http" | "https" | "ftp" if !is_mail => "",
        "www" if source[at..].starts_with('.') => "http://",
        _ if is_mail && !head.is_empty() => "mailto:",
        _ => return (at, None),
    };
    let end = start + word_length(&source[start..within.end]);
    let word = source[start..end].trim_end_matches(['.', ',', ':', '!', '?', '*', '_', '~', '\'']);
    let length = match source[..start].chars().next_back() {
        // `git@host:path` and `user:password@host` are no mail addresses.
        Some('/' | ':') if is_mail && !source[..start].ends_with("mailto:") => None,
        _ if is_mail && word.contains([':', '/']) => None,
        _ if scheme.is_empty() && is_plain(word) => Some(word.len()),
        _ if word.len() > MAX_DOUBTFUL_WORD || is_mail && !word.contains('.') => None,
        _ => link_length(word),
    };
    (end, length.map(|length| Address { range: start..start + length, scheme }))
}

/// Up to markup, or to where the sentence goes on in a script that puts no space first.
fn word_length(text: &str) -> usize {
    let (mut previous, mut is_ascii, mut brackets) = (' ', true, 0);
    let ends = |&(at, c): &(usize, char)| {
        // After these an address can go on in any script, but hiragana starts a particle.
        let could_go_on = "/=#_-(:+".contains(previous) && !('ぁ'..='ゖ').contains(&c);
        let changes_script = c >= '\u{370}' && is_ascii && !could_go_on;
        (previous, is_ascii) = (c, is_ascii && c < '\u{370}');
        brackets += i32::from(c == '[') - i32::from(c == ']');
        match c {
            '*' | '~' => text[at + 1..].starts_with(c),
            '<' | '>' | '`' | '"' | '|' | '\\' => true,
            '[' | ']' => brackets < 0 || text[at..].starts_with("]("),
            _ if c.is_ascii() => !c.is_ascii_graphic(),
            _ => changes_script || !c.is_alphanumeric(),
        }
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

/// Whether the word is a whole address beyond doubt. Most are, and asking `markdown` is slow.
fn is_plain(word: &str) -> bool {
    let rest = word.split_once("://").map_or("", |(_, rest)| rest);
    let host = rest.split('/').next().unwrap_or_default();
    host.starts_with(char::is_alphanumeric)
        && !host.contains('_')
        && !word.ends_with([')', ']', ';'])
}

/// How much of the word's start GitHub would link.
fn link_length(word: &str) -> Option<usize> {
    let root = markdown::to_mdast(word, &ParseOptions::gfm()).ok()?;
    match root.children()?.first()?.children()?.first()? {
        Node::Link(link) => Some(link.position.as_ref()?.end.offset),
        _ => None,
    }
}
