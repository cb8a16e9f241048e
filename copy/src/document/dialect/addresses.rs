//! Finds bare addresses, such as `www.example.com`, which pulldown-cmark does not link.
//!
//! We cut out the word that could be an address, and settle the plain cases ourselves. A doubtful
//! word goes to the `markdown` crate, which has GitHub's rules for where an address ends.

use std::ops::Range;

use markdown::ParseOptions;
use markdown::mdast::Node;

/// A doubtful word with more bytes than this stays text, because the time that the `markdown` crate
/// takes grows with the square of a word's length.
const MAX_DOUBTFUL_WORD: usize = 300;

/// Greek starts here. The characters before it are Latin letters, their accents, and symbols.
const FIRST_NON_LATIN: char = '\u{370}';

pub struct Address {
    pub range: Range<usize>,
    /// What has to go before the text to make it a whole address, such as `mailto:`. It may be empty.
    pub scheme: &'static str,
}

/// A word that has been checked for an address.
pub struct CheckedWord {
    pub end: usize,
    pub address: Option<Address>,
}

/// Checks the word around `at`, which is the offset of an `@`, of the colon in `://` or of the dot
/// in `www.`. The word cannot reach outside `within`.
pub fn check_word(source: &str, within: Range<usize>, at: usize) -> CheckedWord {
    let is_mail = source[at..].starts_with('@');
    // The head is the part of the address before `at`: a scheme, `www`, or the name of a mailbox.
    let is_in_head = |c: char| c.is_ascii_alphanumeric() || is_mail && ".+-_".contains(c);
    let before = &source[within.start..at];
    let head_start = before.trim_end_matches(is_in_head).len();
    let head = before[head_start..].trim_start_matches(['_', '.', '-']);
    let start = at - head.len();
    let scheme = match head {
        "http" | "https" | "ftp" if !is_mail => "",
        "www" if source[at..].starts_with('.') => "http://",
        _ if is_mail && !head.is_empty() => "mailto:",
        _ => return CheckedWord { end: at, address: None },
    };
    let end = start + word_length(&source[start..within.end]);
    let word = source[start..end].trim_end_matches(['.', ',', ':', '!', '?', '*', '_', '~', '\'']);
    let length = if is_mail && !could_be_mail(&source[..start], word) {
        None
    } else if scheme.is_empty() && is_plain_url(word) {
        Some(word.len())
    } else if word.len() <= MAX_DOUBTFUL_WORD {
        length_on_github(word)
    } else {
        None
    };
    let address = length.map(|length| Address { range: start..start + length, scheme });
    CheckedWord { end, address }
}

/// Rules out words with an `@` that are no mail address: `git@host:path`, `user:password@host`, and
/// any without a dot. `before` is the source up to the word.
fn could_be_mail(before: &str, word: &str) -> bool {
    let continues_url = before.ends_with(['/', ':']) && !before.ends_with("mailto:");
    !continues_url && !word.contains([':', '/']) && word.contains('.')
}

/// The length of the word that starts `text`. It ends at a space or at markup. Chinese, Japanese and
/// Korean put no space after an address, so it also ends where another script takes over.
fn word_length(text: &str) -> usize {
    let mut previous = ' ';
    let mut is_all_latin = true;
    let mut open_brackets = 0;
    for (at, c) in text.char_indices() {
        let ends_word = match c {
            // One of these can be part of an address, but two in a row are markup.
            '*' | '~' => text[at + 1..].starts_with(c),
            '<' | '>' | '`' | '"' | '|' | '\\' => true,
            '[' => {
                open_brackets += 1;
                false
            }
            ']' => {
                open_brackets -= 1;
                open_brackets < 0 || text[at..].starts_with("](")
            }
            _ if c.is_ascii() => !c.is_ascii_graphic(),
            _ if c >= FIRST_NON_LATIN && is_all_latin => {
                is_all_latin = false;
                // A part of the address can start in any script, as in `/wiki/日本語`. Hiragana is
                // the exception, since there it is a particle with which the sentence goes on.
                let starts_part = "/=#_-(:+".contains(previous) && !('ぁ'..='ゖ').contains(&c);
                !starts_part || !c.is_alphanumeric()
            }
            _ => !c.is_alphanumeric(),
        };
        if ends_word {
            return at;
        }
        previous = c;
    }
    text.len()
}

/// Whether GitHub would certainly link the whole word. That holds for most addresses, and spares
/// them the slow `markdown` crate.
fn is_plain_url(word: &str) -> bool {
    let rest = word.split_once("://").map_or("", |(_, rest)| rest);
    let host = rest.split('/').next().unwrap_or_default();
    host.starts_with(char::is_alphanumeric)
        && !host.contains('_')
        && !word.ends_with([')', ']', ';'])
}

/// How many bytes at the start of the word GitHub would link, if any.
fn length_on_github(word: &str) -> Option<usize> {
    let root = markdown::to_mdast(word, &ParseOptions::gfm()).ok()?;
    let paragraph = root.children()?.first()?;
    match paragraph.children()?.first()? {
        Node::Link(link) => Some(link.position.as_ref()?.end.offset),
        _ => None,
    }
}
