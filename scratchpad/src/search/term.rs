//! One thing that ranking looks for, and how well a place in a text matches it.

use std::collections::HashMap;

use frostem::{Algorithm, Stemmer};

use super::words::{ends_tag, first_part, is_boundary, is_stop_word, is_tag, starts_tag};

/// What another form of a word is worth, where the word itself is worth 1.
const OTHER_FORM: f32 = 0.8;

pub(super) struct Term {
    folded: String,
    spellings: Spellings,
    /// How many bytes of `folded` every occurrence starts with, in whichever form.
    prefix_length: usize,
}

/// Which spellings count as a term.
enum Spellings {
    /// Only the term itself does, in any letter case.
    Literal,
    /// Only the term in capitals does.
    Acronym,
    /// Other forms of the word count too. Stemming is slow, so each form's worth is remembered.
    AnyForm { worth_by_form: HashMap<String, f32> },
}

/// A term as it was found in a text.
pub(super) struct Occurrence {
    /// This is 1 for the term itself, and less for another form of it.
    pub worth: f32,
    /// The offset in the text at which it ends.
    pub end: usize,
}

impl Term {
    pub fn literal(text: &str) -> Self {
        let folded = text.to_ascii_lowercase();
        Self { folded, spellings: Spellings::Literal, prefix_length: text.len() }
    }

    pub fn acronym(text: &str) -> Self {
        Self { spellings: Spellings::Acronym, ..Self::literal(text) }
    }

    pub fn word(text: &str) -> Self {
        let folded = text.to_ascii_lowercase();
        // The prefix must be short enough to find every form that `worth_of_form` accepts.
        // Forms with the same stem can differ in its last vowel: use and using, try and tried.
        let stem = stem(&folded);
        let root = stem.strip_suffix(['e', 'i', 'y']).filter(|root| root.len() > 1);
        let letters = common_prefix(&folded, root.unwrap_or(&stem)).chars();
        // Forms with another stem share at least this many letters with the word.
        let fewest_shared = if folded.is_ascii() { 4 } else { 3 };
        let prefix_length = letters.take(fewest_shared).map(char::len_utf8).sum();
        let spellings = Spellings::AnyForm { worth_by_form: HashMap::new() };
        Self { folded, spellings, prefix_length }
    }

    pub fn text(&self) -> &str {
        &self.folded
    }

    /// The bytes that every occurrence starts with, in a folded text.
    pub fn prefix(&self) -> &[u8] {
        &self.folded.as_bytes()[..self.prefix_length]
    }

    /// The occurrence that starts at `at`, if there is one. `text` must come from
    /// `fold_with_capitals`, and have the term's prefix at `at`.
    pub fn occurrence_at(&mut self, text: &str, at: usize) -> Option<Occurrence> {
        if !is_boundary(text, at) {
            return None;
        }
        let end = at + self.folded.len();
        let is_whole = text.get(at..end).is_some_and(|it| it.eq_ignore_ascii_case(&self.folded))
            && is_boundary(text, end);
        let is_exact = match &mut self.spellings {
            Spellings::AnyForm { worth_by_form } if !is_whole => {
                let form = first_part(&text[at..]);
                let worth = worth_by_form.get(form).copied().unwrap_or_else(|| {
                    let worth = worth_of_form(&self.folded, &form.to_ascii_lowercase());
                    worth_by_form.insert(form.into(), worth);
                    worth
                });
                return (worth > 0.0).then_some(Occurrence { worth, end: at + form.len() });
            }
            Spellings::Acronym => is_whole && !text[at..end].contains(char::is_lowercase),
            _ if is_tag(&self.folded) => is_whole && starts_tag(text, at) && ends_tag(text, end),
            _ => is_whole,
        };
        is_exact.then_some(Occurrence { worth: 1.0, end })
    }
}

/// What `form` is worth in a text when the query has `word`.
#[expect(clippy::cast_precision_loss, reason = "scores are approximate")]
fn worth_of_form(word: &str, form: &str) -> f32 {
    let letters = |word: &str| word.chars().count();
    let shared = letters(common_prefix(word, form));
    let share = shared as f32 / letters(word).max(letters(form)) as f32;
    // One word is the start of the other, as with config and configuration.
    let is_abbreviation = shared >= 4 && (word.starts_with(form) || form.starts_with(word));
    // Our stemmer knows only English, so this rule joins the forms of other languages, such as
    // servidores and servidora, or база and базе. With fewer than five letters in common, it would
    // also join unrelated English words, such as commit and common.
    let differs_in_ending = shared >= if word.is_ascii() { 5 } else { 3 } && share >= 0.6;
    if is_stop_word(form) {
        0.0
    } else if stem(word) == stem(form) {
        OTHER_FORM
    } else if is_abbreviation || differs_in_ending {
        OTHER_FORM * share
    } else {
        0.0
    }
}

fn stem(word: &str) -> String {
    Stemmer::new(Algorithm::English).stem(word).into_owned()
}

fn common_prefix<'a>(a: &'a str, b: &str) -> &'a str {
    let same = a.chars().zip(b.chars()).take_while(|(a, b)| a == b);
    &a[..same.map(|(c, _)| c.len_utf8()).sum()]
}
