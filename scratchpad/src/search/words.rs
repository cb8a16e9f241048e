//! Where words, their parts and tags begin and end, and which words are stop words.

use std::collections::HashSet;
use std::sync::LazyLock;

/// What a character of a folded text is, as far as that decides where a word ends.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CharClass {
    /// A to Z, the only capitals that folding can keep.
    Capital,
    /// Any other letter of a script that puts spaces between words.
    Letter,
    Digit,
    /// A Chinese character, which can be a word by itself.
    Han,
    /// A letter of another script in which no space need mark the end of a word.
    Unspaced,
    /// Space, punctuation or a symbol.
    Other,
}

impl CharClass {
    pub fn of(c: char) -> Self {
        match c {
            'a'..='z' | 'α'..='ω' | 'а'..='я' => Self::Letter,
            'A'..='Z' => Self::Capital,
            '0'..='9' => Self::Digit,
            '\0'..='\x7f' | '・' => Self::Other,
            '々' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}' => Self::Han,
            '\u{3040}'..='\u{30ff}' // kana
            | '\u{ac00}'..='\u{d7a3}' // Hangul, whose particles join the word
            | '\u{e00}'..='\u{eff}' // Thai, Lao
            | '\u{1000}'..='\u{109f}' // Myanmar
            | '\u{1780}'..='\u{17ff}' => Self::Unspaced, // Khmer
            _ if c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c) => {
                Self::Letter
            }
            _ => Self::Other,
        }
    }

    pub fn is_unspaced(self) -> bool {
        matches!(self, Self::Han | Self::Unspaced)
    }
}

/// Whether a word, or a part of one, can begin or end at `at`: `http|_|client`, `retry|Budget`,
/// `HTTP|Client`, `sha|256`, and around each character of an unspaced script.
pub(super) fn is_boundary(text: &str, at: usize) -> bool {
    use CharClass::{Capital, Digit, Letter};
    let mut after = text[at..].chars();
    let Some(last) = text[..at].chars().next_back() else { return true };
    let Some(next) = after.next() else { return true };
    match (CharClass::of(last), CharClass::of(next)) {
        (Capital | Letter, Letter) | (Digit, Digit) => false,
        (Capital, Capital) => {
            // The second capital starts a word if two small letters follow it, as in `HTTPClient`.
            // A single small letter is only a plural or a version, as in `URLs` and `IPv6`.
            let lowercase = after.as_str().bytes().take_while(u8::is_ascii_lowercase);
            lowercase.take(2).count() == 2
        }
        _ => true,
    }
}

/// The start of `text`, up to the first boundary.
pub(super) fn first_part(text: &str) -> &str {
    let mut offsets = text.char_indices().skip(1).map(|(at, _)| at);
    &text[..offsets.find(|&at| is_boundary(text, at)).unwrap_or(text.len())]
}

/// A piece of a word between two boundaries, such as `retry` or `Budget` in `retryBudget`.
pub(super) struct Part<'a> {
    pub text: &'a str,
    /// The class of the first character.
    pub class: CharClass,
}

pub(super) fn parts(mut word: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    while let Some(first) = word.chars().next() {
        let text = first_part(word);
        parts.push(Part { text, class: CharClass::of(first) });
        word = &word[text.len()..];
    }
    parts
}

pub(super) fn is_tag(word: &str) -> bool {
    word.strip_prefix('#').is_some_and(|name| name.starts_with(char::is_alphanumeric))
}

/// Whether the `#` at `at` starts a tag. That of `page.html#top` does not; that of `PR#12` does.
pub(super) fn starts_tag(text: &str, at: usize) -> bool {
    !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '/')
        || text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
}

/// Whether a tag that reaches `at` ends there, unlike `#v1` in `#v12`, `#v1-old` and `#v1.2`.
pub(super) fn ends_tag(text: &str, at: usize) -> bool {
    let last = text[..at].chars().next_back().map_or(CharClass::Other, CharClass::of);
    // A dash, an underscore or a slash continues a tag only if more of the tag follows, and a
    // full stop only if a digit follows.
    let rest = text[at..].trim_start_matches(['-', '_', '/']);
    let decimals = rest.strip_prefix('.').filter(|rest| rest.starts_with(char::is_numeric));
    let next = decimals.unwrap_or(rest).chars().next();
    let next = next.map_or(CharClass::Other, CharClass::of);
    // Chinese or Korean prose may go straight on after a Latin tag.
    last == CharClass::Other
        || next == CharClass::Other
        || (next.is_unspaced() && !last.is_unspaced())
}

/// Whether a folded word is a stop word: one such as "the", which says nothing about the subject.
/// The lists are written folded, so `какой` appears as `какои`.
pub(super) fn is_stop_word(word: &str) -> bool {
    const ENGLISH: &str = "a about also am an and any anything are aren as at be because been \
        being but by can could couldn d did didn do does doesn doing don for from had hadn has \
        hasn have haven having he her here hers herself him himself his how i if in into is isn \
        it its itself just ll m me might must my myself no nor not of on or our ours ourselves \
        please re s shall she should shouldn so some something such t than that the their theirs \
        them themselves then there these they this those to too us ve very was wasn we were \
        weren what when where whether which who whom whose why will with would wouldn you your \
        yours yourself";
    const RUSSIAN: &str = "а бы был была были было в вы где да для до же за и из или к как какая \
        какие какое какои когда кто ли мы на не но о об он она они от по почему с то ты у что \
        это я";
    const CHINESE: &str = "的 了 是 在 和 有 我 你 他 她 它 们 这 那 哪 个 吗 呢 吧 也 都 就 \
        什么 为什 为什么 怎么 怎样 如何 哪里 哪些 多少 是否 可以";
    const JAPANESE: &str = "の は が を に で と も か へ 何 です ます する した して いる ある から \
        これ それ この その どこ どう いつ なぜ";
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        [ENGLISH, RUSSIAN, CHINESE, JAPANESE].into_iter().flat_map(str::split_whitespace).collect()
    });
    ALL.contains(word)
}
