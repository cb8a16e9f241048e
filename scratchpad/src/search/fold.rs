//! Folding: one spelling for texts that differ only in letter case, accents or Unicode form.

use std::borrow::Cow;
use std::iter::once;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use caseless::Caseless;
use unicode_normalization::char::compose;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Remembers the answers of [`simple_fold`], by code point. Asking Unicode's tables about every
/// character makes a search of Russian notes eight times slower, which the panel's filter would
/// pay at each key. The slots are atomic only so that a `static` may change without a lock. They
/// start as zeros, so the system gives them memory only when they are used.
static SIMPLE_FOLDS: [AtomicU32; 0x2_0000] = [const { AtomicU32::new(UNKNOWN) }; _];
/// In a slot whose character has not been seen yet.
const UNKNOWN: u32 = 0;
/// In a slot whose character has no simple fold. It is no character's code.
const NOT_SIMPLE: u32 = u32::MAX;

/// `text` in the one spelling that searches compare: `Straße` gives `strasse`, and `Café` `cafe`.
pub fn fold(text: &str) -> String {
    fold_with_capitals(text).to_ascii_lowercase()
}

/// The folded `text`, except that A to Z stay capitals: they show where `retryBudget` divides.
pub(super) fn fold_with_capitals(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        match simple_fold(c) {
            Some(simple) => folded.push(simple),
            None if is_accent(c) => {}
            None => full_fold(c).for_each(|c| push_composed(&mut folded, c)),
        }
    }
    folded.into()
}

/// Joins `c` to the character before it where NFC does, as か and ゛ make が.
fn push_composed(folded: &mut String, c: char) {
    let composed = folded.chars().next_back().and_then(|last| compose(last, c));
    if composed.is_some() {
        folded.pop();
    }
    folded.push(composed.unwrap_or(c));
}

/// The fold of `c`, if that is one character which never joins the one before it.
fn simple_fold(c: char) -> Option<char> {
    let slot = SIMPLE_FOLDS.get(c as usize)?;
    if slot.load(Relaxed) == UNKNOWN {
        let value = match full_fold(c).collect::<Vec<_>>()[..] {
            [only] if is_nfc_quick(once(only)) == IsNormalized::Yes => only.into(),
            _ => NOT_SIMPLE,
        };
        slot.store(value, Relaxed);
    }
    char::from_u32(slot.load(Relaxed))
}

/// The fold of any character. It may be several characters, as `ss` for `ß`, or none for an accent.
fn full_fold(c: char) -> impl Iterator<Item = char> {
    let parts = once(c).nfkd().flat_map(|part| {
        let is_capital = part.is_uppercase();
        // `to_lowercase` comes first because it knows new letters that `caseless` does not yet.
        let lower = part.to_lowercase().default_case_fold().nfkd();
        let letters = lower.filter(|&c| !is_accent(c)).map(plain);
        letters.map(move |c| if is_capital { c.to_ascii_uppercase() } else { c })
    });
    parts.nfc()
}

/// Whether `c` is a mark that people leave out when they type. The marks of kana, Thai and the Indic
/// scripts are not, since they spell other words. Nor is U+0338, the stroke that turns = into ≠.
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

#[cfg(test)]
mod tests {
    use super::super::random::random_text;
    use super::*;

    #[test]
    fn letter_case_accents_and_width_fold_away() {
        for (text, folded) in [
            ("Straße STRAẞE", "strasse strasse"),
            ("ΟΔΟΣ οδός", "οδοσ οδοσ"),
            ("İstanbul ırmak", "istanbul irmak"),
            ("Café cafe\u{301} Việt", "cafe cafe viet"),
            ("Łódź Søren Đà Ħal", "lodz soren da hal"),
            ("ЁЛКА", "елка"),
            ("\u{16ea0}", "\u{16ebb}"),
            ("ＡＰＩ５ ｶﾞｽ ﬁle", "api5 ガス file"),
            ("“don’t” ⚠\u{fe0f}", "\"don't\" ⚠"),
            ("שָׁלוֹם كَتَبَ", "שלום كتب"),
        ] {
            assert_eq!(fold(text), folded);
        }
    }

    #[test]
    fn marks_that_spell_another_word_stay() {
        for text in ["がぱ", "한국어", "ไก่", "किताब", "≠"] {
            assert_eq!(fold(text), text);
            assert_eq!(fold(&text.nfd().collect::<String>()), text);
        }
    }

    #[test]
    fn every_spelling_of_a_text_has_one_fold() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let text = random_text(&mut random, 8);
            let folded = fold(&text);
            for other in [text.nfd().collect(), text.nfc().collect(), text.to_uppercase()] {
                assert_eq!(fold(&other), folded, "{text:?}");
                assert!(same_text(&text, &other.replace(' ', " \t")), "{text:?}");
            }
            assert_eq!(fold(&folded), folded, "{text:?}");
        }
    }

    #[test]
    fn other_words_accents_or_punctuation_make_another_text() {
        assert!(same_text(" Use  PORT\r\n5433\u{a0}für Größe", "use port 5433 FÜR GRÖSSE "));
        for (a, b) in [
            ("use port", "use port 5433"),
            ("rm -rf /tmp", "rm -rf / tmp"),
            ("x > 1", "x < 1"),
            ("schon", "schön"),
            ("端口是 5433", "端口是 5434"),
        ] {
            assert!(!same_text(a, b) && !same_text(b, a), "{a}");
        }
    }
}
