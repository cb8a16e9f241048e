//! One thing to look for, and how well a place in a text matches it.

use std::collections::HashMap;

use frostem::{Algorithm, Stemmer};

use super::words::{ends_tag, first_part, is_boundary, is_stop_word, is_tag, starts_tag};

/// What another form of a word is worth, where the word itself is worth 1.
const OTHER_FORM: f32 = 0.8;

pub(super) struct Term {
    /// Folded.
    text: String,
    kind: Kind,
    /// How many of the text's bytes every match starts with.
    prefix_length: usize,
}

enum Kind {
    Literal,
    /// Matches only in capitals.
    Acronym,
    /// Matches in its other forms too. Stemming is slow, so each form's worth is remembered.
    Word(HashMap<String, f32>),
}

impl Term {
    pub fn literal(text: &str) -> Self {
        Self { text: text.to_ascii_lowercase(), kind: Kind::Literal, prefix_length: text.len() }
    }

    pub fn acronym(text: &str) -> Self {
        Self { kind: Kind::Acronym, ..Self::literal(text) }
    }

    pub fn word(text: &str) -> Self {
        let text = text.to_ascii_lowercase();
        let stem = stem(&text);
        // The forms of a word can differ in the stem's last vowel: use and using, try and tried.
        let root = stem.strip_suffix(['e', 'i', 'y']).filter(|root| root.len() > 1);
        let letters = common_prefix(&text, root.unwrap_or(&stem)).chars();
        // The fewest that `worth_of_form` asks of a word with another stem.
        let shared = if text.is_ascii() { 4 } else { 3 };
        let prefix_length = letters.take(shared).map(char::len_utf8).sum();
        Self { text, kind: Kind::Word(HashMap::new()), prefix_length }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn prefix(&self) -> &[u8] {
        &self.text.as_bytes()[..self.prefix_length]
    }

    /// The worth (at most 1) and the end of the match that starts at `at`, if there is one.
    /// `text` is folded, with capitals, and has the term's prefix there.
    pub fn match_at(&mut self, text: &str, at: usize) -> Option<(f32, usize)> {
        if !is_boundary(text, at) {
            return None;
        }
        let end = at + self.text.len();
        let is_whole = text.get(at..end).is_some_and(|word| word.eq_ignore_ascii_case(&self.text))
            && is_boundary(text, end);
        let exact = match &mut self.kind {
            Kind::Word(worths) if !is_whole => {
                let form = first_part(&text[at..]);
                let worth = worths.get(form).copied().unwrap_or_else(|| {
                    let worth = worth_of_form(&self.text, &form.to_ascii_lowercase());
                    *worths.entry(form.into()).or_insert(worth)
                });
                return (worth > 0.0).then_some((worth, at + form.len()));
            }
            Kind::Acronym => is_whole && !text[at..end].contains(char::is_lowercase),
            _ if is_tag(&self.text) => is_whole && starts_tag(text, at) && ends_tag(text, end),
            _ => is_whole,
        };
        exact.then_some((1.0, end))
    }
}

/// What `form` is worth in a text when the query has `word`.
#[expect(clippy::cast_precision_loss, reason = "scores are approximate")]
fn worth_of_form(word: &str, form: &str) -> f32 {
    let letters = |word: &str| word.chars().count();
    let shared = letters(common_prefix(word, form));
    let share = shared as f32 / letters(word).max(letters(form)) as f32;
    // config and configuration
    let is_abbreviation = shared >= 4 && (word.starts_with(form) || form.starts_with(word));
    // servidores and servidora, база and базе: this serves the languages that have no stemmer
    // here. Fewer letters would join too many English words.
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
