//! Ranking by BM25, with a bonus for words that stand together.
//!
//! There is no index. One pass over the texts counts the query's terms and nothing else, which is
//! all that BM25 needs once a text's length is taken in bytes.

use std::cmp::Reverse;

use super::fold::{fold, fold_into, fold_with_capitals};
use super::query::{Query, separates_words};
use super::scan::{Scanner, members};
use super::term::Term;

/// BM25's `k1`: how much a term gains by being repeated.
const K1: f32 = 0.9;
/// BM25's `b`: how much a long text loses.
const B: f32 = 0.4;
/// Two terms are near each other with at most this many bytes between them.
const MAX_GAP: usize = 6;
/// What a term gains by being near another.
const NEAR_BONUS: f32 = 0.2;
/// What a text gains by holding every term.
const EVERY_TERM_BONUS: f32 = 0.5;
/// What it gains besides by holding the query word for word.
const PHRASE_BONUS: f32 = 1.0;

/// A text that matches.
struct Candidate {
    index: usize,
    length: usize,
    /// How many of the [`Count`]s, which are kept in the candidates' order, are this text's.
    terms: usize,
    boost: f32,
}

/// How often one text holds one term.
struct Count {
    term: usize,
    near_another: bool,
    /// The sum of the matches' worths.
    frequency: f32,
}

/// The indices of the `texts` that match `query`: best first, and on a tie the later one first.
#[expect(clippy::cast_precision_loss, reason = "scores are approximate")]
pub fn rank(query: &str, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<usize> {
    let Query { mut terms, words } = Query::new(query);
    if terms.is_empty() {
        return Vec::new();
    }
    let substrings = fold(query);
    let scanner = Scanner::new(terms.iter().map(Term::prefix));
    let (mut candidates, mut counts) = (Vec::new(), Vec::new());
    let (mut text_count, mut total_length) = (0, 0);
    let (mut buffer, mut folded, mut places) = (String::new(), String::new(), Vec::new());
    for (index, text) in texts.into_iter().enumerate() {
        let text = fold_with_capitals(text.as_ref(), &mut buffer);
        text_count += 1;
        total_length += text.len();
        scanner.scan(text, &mut places);
        let first = counts.len();
        count_terms(&mut terms, text, &places, &mut counts);
        let held = counts.len() - first;
        let mut boost = 1.0;
        if held == terms.len() {
            boost += EVERY_TERM_BONUS;
            if words.len() > 1 {
                folded.clear();
                fold_into(&mut folded, text);
                if holds_phrase(&folded, &words) {
                    boost += PHRASE_BONUS;
                }
            }
        } else if held == 0 {
            // A text that holds all the words, if only inside others, comes last with no score.
            let started = places.iter().fold(0, |all, (_, set)| all | set);
            if (started.count_ones() as usize) < terms.len() {
                continue;
            }
            folded.clear();
            fold_into(&mut folded, text);
            if !substrings.split_whitespace().all(|word| folded.contains(word)) {
                continue;
            }
        }
        candidates.push(Candidate { index, length: text.len(), terms: held, boost });
    }

    let mut holders = vec![0.0; terms.len()];
    for count in &counts {
        holders[count.term] += count.frequency.min(1.0);
    }
    let idf = |holders: &f32| ((text_count as f32 + 1.0) / (holders + 0.5)).ln();
    let idfs: Vec<_> = holders.iter().map(idf).collect();
    let mean_length = total_length as f32 / text_count as f32;
    let mut counts = counts.iter();
    let scored = candidates.iter().map(|candidate| {
        let damping = K1 * (1.0 - B + B * candidate.length as f32 / mean_length);
        let score = counts.by_ref().take(candidate.terms).fold(0.0, |score, count| {
            let near = if count.near_another { 1.0 + NEAR_BONUS } else { 1.0 };
            let weight = count.frequency / (count.frequency + damping);
            score + idfs[count.term] * weight * near
        });
        // No score is negative, so their bits sort as they do.
        Reverse(((score * candidate.boost).to_bits(), candidate.index))
    });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_unstable();
    scored.into_iter().map(|Reverse((_, index))| index).collect()
}

/// Adds a [`Count`] for each term that matches at one of `places`.
fn count_terms(terms: &mut [Term], text: &str, places: &[(usize, u64)], counts: &mut Vec<Count>) {
    let first = counts.len();
    let mut last_match: Option<(usize, usize)> = None;
    for &(at, set) in places {
        for term in members(set) {
            let Some((worth, end)) = terms[term].match_at(text, at) else { continue };
            let slot = (first..counts.len()).find(|&slot| counts[slot].term == term);
            let slot = slot.unwrap_or_else(|| {
                counts.push(Count { term, near_another: false, frequency: 0.0 });
                counts.len() - 1
            });
            counts[slot].frequency += worth;
            if let Some((last_slot, last_end)) = last_match
                && last_slot != slot
                && (last_end..=last_end + MAX_GAP).contains(&at)
            {
                counts[slot].near_another = true;
                counts[last_slot].near_another = true;
            }
            last_match = Some((slot, end));
        }
    }
}

fn holds_phrase(folded: &str, words: &[String]) -> bool {
    folded.match_indices(&words[0]).any(|(at, _)| {
        let follow = |rest: &'_ str, word: &String| {
            let rest = rest.trim_start_matches(|c| separates_words(c) || c == '.' || c == ':');
            rest.strip_prefix(word.as_str()).map(str::len)
        };
        let mut rest = &folded[at..];
        words.iter().all(|word| {
            follow(rest, word).inspect(|left| rest = &folded[folded.len() - left..]).is_some()
        })
    })
}
