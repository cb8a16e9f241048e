//! Folding: one spelling for texts that differ only in letter case, accents or Unicode form.

use std::iter::once;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use caseless::Caseless;
use unicode_normalization::char::compose;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Appends the folded `text`.
pub fn fold_into(folded: &mut String, text: &str) {
    let start = folded.len();
    if text.is_ascii() {
        folded.push_str(text);
    } else {
        push_with_capitals(folded, text);
    }
    folded[start..].make_ascii_lowercase();
}

pub(super) fn fold(text: &str) -> String {
    let mut folded = String::new();
    fold_into(&mut folded, text);
    folded
}

/// The folded `text`, except that A to Z stay capitals: they show where `retryBudget` divides.
pub(super) fn fold_with_capitals<'a>(text: &'a str, buffer: &'a mut String) -> &'a str {
    if text.is_ascii() {
        return text;
    }
    buffer.clear();
    push_with_capitals(buffer, text);
    buffer
}

fn push_with_capitals(folded: &mut String, text: &str) {
    let start = folded.len();
    // Most characters fold to themselves, and are copied in runs.
    let mut copied = 0;
    for (at, c) in text.char_indices().filter(|(_, c)| !c.is_ascii()) {
        let simple = simple_fold(c);
        if simple == Some(c) {
            continue;
        }
        folded.push_str(&text[copied..at]);
        copied = at + c.len_utf8();
        match simple {
            Some(simple) => folded.push(simple),
            None if is_accent(c) => {}
            None => full_fold(c).for_each(|c| push_composed(folded, start, c)),
        }
    }
    folded.push_str(&text[copied..]);
}

/// Joins `c` to the character before it where NFC does, as か and ゛ make が.
fn push_composed(folded: &mut String, start: usize, c: char) {
    let composed = folded[start..].chars().next_back().and_then(|last| compose(last, c));
    if composed.is_some() {
        folded.pop();
    }
    folded.push(composed.unwrap_or(c));
}

/// The fold of `c`, if that is one character which never joins the one before it.
fn simple_fold(c: char) -> Option<char> {
    const UNKNOWN: u32 = 0;
    const NOT_SIMPLE: u32 = u32::MAX;
    // Unicode's tables are too slow to ask for every character of every note. Zeroed memory
    // costs nothing at start-up.
    static CACHE: [AtomicU32; 0x2_0000] = [const { AtomicU32::new(UNKNOWN) }; _];

    let slot = CACHE.get(c as usize)?;
    if slot.load(Relaxed) == UNKNOWN {
        let value = match full_fold(c).collect::<Vec<_>>()[..] {
            [only] if is_nfc_quick(once(only)) == IsNormalized::Yes => only.into(),
            _ => NOT_SIMPLE,
        };
        slot.store(value, Relaxed);
    }
    char::from_u32(slot.load(Relaxed))
}

fn full_fold(c: char) -> impl Iterator<Item = char> {
    let parts = once(c).nfkd().flat_map(|part| {
        let capital = part.is_uppercase();
        let plain = once(part).default_case_fold().nfkd().filter(|&c| !is_accent(c)).map(plain);
        plain.map(move |c| if capital { c.to_ascii_uppercase() } else { c })
    });
    parts.nfc()
}

/// Marks that people leave out when they type. Those of kana, Thai and the Indic scripts spell
/// other words, and so does the stroke of ≠ (U+0338).
fn is_accent(c: char) -> bool {
    matches!(c,
        '\u{300}'..='\u{337}' | '\u{339}'..='\u{344}' | '\u{346}'..='\u{36f}' // Latin, Greek, Cyrillic
        | '\u{591}'..='\u{5bd}' | '\u{5bf}' | '\u{5c1}' | '\u{5c2}' // Hebrew
        | '\u{64b}'..='\u{65f}' | '\u{670}' // Arabic
        | '\u{fe00}'..='\u{fe0f}' // variation selectors, as after an emoji
    )
}

/// What people type for characters that Unicode does not decompose.
fn plain(c: char) -> char {
    match c {
        'đ' => 'd',
        'ħ' => 'h',
        'ı' => 'i',
        'ł' => 'l',
        'ø' => 'o',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ => c,
    }
}

/// Whether two texts have the same words, whatever their letter case and the space between them.
/// Accents count here, since they can make another statement.
pub fn same_text(a: &str, b: &str) -> bool {
    let same_word = |a: &str, b: &str| {
        a.eq_ignore_ascii_case(b)
            || !(a.is_ascii() && b.is_ascii()) && caseless::canonical_caseless_match_str(a, b)
    };
    let mut others = b.split_whitespace();
    a.split_whitespace().all(|word| others.next().is_some_and(|other| same_word(word, other)))
        && others.next().is_none()
}
