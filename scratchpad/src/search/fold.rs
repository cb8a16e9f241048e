//! Folding: one spelling for texts that differ only in letter case, accents or Unicode form.

use std::iter::once;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use caseless::Caseless;
use unicode_normalization::char::compose;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// What [`simple_fold`] has found so far, by code point: Unicode's tables are too slow to ask for
/// every character of every text. Zeroed memory costs nothing at start-up.
static SIMPLE_FOLDS: [AtomicU32; 0x2_0000] = [const { AtomicU32::new(UNKNOWN) }; _];
const UNKNOWN: u32 = 0;
const NOT_SIMPLE: u32 = u32::MAX;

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

/// The folded `text`, except that A to Z stay capitals: they show where `retryBudget` divides.
pub(super) fn fold_with_capitals<'a>(text: &'a str, buffer: &'a mut String) -> &'a str {
    if text.is_ascii() {
        return text;
    }
    buffer.clear();
    push_with_capitals(buffer, text);
    buffer
}

fn push_with_capitals(folded: &mut String, mut text: &str) {
    let start = folded.len();
    // Most characters fold to themselves, and are copied in runs.
    while let Some((at, c)) = first_that_may_change(text) {
        folded.push_str(&text[..at]);
        text = &text[at + c.len_utf8()..];
        match simple_fold(c) {
            Some(simple) => folded.push(simple),
            None if is_accent(c) => {}
            None => full_fold(c).for_each(|c| push_composed(folded, start, c)),
        }
    }
    folded.push_str(text);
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

fn first_that_may_change(text: &str) -> Option<(usize, char)> {
    // Much English has just a dash or a quote outside ASCII, so the rest is passed in blocks.
    let (blocks, _) = text.as_bytes().as_chunks::<8>();
    let ascii = blocks.iter().take_while(|block| block.is_ascii()).count() * 8;
    let is_known_to_stay =
        |c| SIMPLE_FOLDS.get(c as usize).is_some_and(|slot| slot.load(Relaxed) == u32::from(c));
    let (at, c) = text[ascii..].char_indices().find(|&(_, c)| !is_known_to_stay(c))?;
    Some((ascii + at, c))
}

fn full_fold(c: char) -> impl Iterator<Item = char> {
    let parts = once(c).nfkd().flat_map(|part| {
        let capital = part.is_uppercase();
        // The standard library knows the newest letters before `caseless` does.
        let lower = part.to_lowercase().default_case_fold().nfkd();
        let letters = lower.filter(|&c| !is_accent(c)).map(plain);
        letters.map(move |c| if capital { c.to_ascii_uppercase() } else { c })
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

#[cfg(test)]
mod tests {
    use super::super::tests::{fold, random_text};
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
    fn a_text_never_joins_the_one_folded_before_it() {
        let mut folded = fold("か");
        fold_into(&mut folded, "\u{3099}");
        assert_eq!(folded, "か\u{3099}");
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
