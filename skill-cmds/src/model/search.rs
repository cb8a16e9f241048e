//! Ranks skills for the model's query.
//!
//! The user's `list` keeps only what has every word. A model instead describes its task, as in
//! "debug a failing python test", and no skill has all of those words. So each word that a skill
//! has adds to its score, and a word that few skills have adds the most.

use super::Offer;
use crate::alias::folded;

/// A word in a skill's name counts this many times as much as one in its description.
const NAME_WEIGHT: u32 = 3;
/// A shorter word must match whole, or `go` would find `good`.
const MIN_PREFIX_BYTES: usize = 4;
/// Later words of a query are ignored, so that a pasted document does not hold up the reply.
const MAX_QUERY_WORDS: usize = 64;

struct Candidate<'a, 'b> {
    offer: &'b Offer<'a>,
    /// The name and the description, both [`folded`].
    name: String,
    description: String,
    score: u32,
}

/// The skills that have any word of `query`, best first.
pub(super) fn ranked<'a, 'b>(offers: &'b [Offer<'a>], query: &str) -> Vec<&'b Offer<'a>> {
    let candidate = |offer: &'b Offer<'a>| Candidate {
        offer,
        name: folded(&offer.full_name()),
        description: folded(offer.entry.skill.description()),
        score: 0,
    };
    let mut candidates: Vec<_> = offers.iter().map(candidate).collect();
    for word in words(&folded(query)).take(MAX_QUERY_WORDS) {
        let weights: Vec<_> = candidates.iter().map(|candidate| candidate.weight(word)).collect();
        let holders = weights.iter().filter(|&&weight| weight > 0).count();
        if holders == 0 {
            continue;
        }
        // The rarity grows by one each time the share of skills that have the word is halved.
        let rarity = 1 + (offers.len() / holders).ilog2();
        for (candidate, weight) in candidates.iter_mut().zip(weights) {
            candidate.score += weight * rarity;
        }
    }
    candidates.retain(|candidate| candidate.score > 0);
    // Of two skills that have the same words, the one with the shorter name is more about them.
    candidates.sort_by_key(|it| (std::cmp::Reverse(it.score), it.offer.name.len()));
    candidates.into_iter().map(|candidate| candidate.offer).collect()
}

impl Candidate<'_, '_> {
    fn weight(&self, word: &str) -> u32 {
        if has(&self.name, word) { NAME_WEIGHT } else { u32::from(has(&self.description, word)) }
    }
}

/// Whether `text` has `word`. One may be the start of the other, so `test` and `testing` match.
fn has(text: &str, word: &str) -> bool {
    // Chinese and Japanese put no spaces between words.
    if !word.is_ascii() {
        return text.contains(word);
    }
    let starts =
        |long: &str, short: &str| short.len() >= MIN_PREFIX_BYTES && long.starts_with(short);
    words(text).any(|other| other == word || starts(other, word) || starts(word, other))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}
