//! Taking a question apart into terms, and how well a place in a text matches one.

use std::collections::HashMap;

use frostem::{Algorithm, Stemmer};
use memchr::memmem::Finder;

use super::fold::fold_with_capitals;
use super::words::{
    Class, ends_tag, first_part, is_boundary, is_stop_word, is_tag, parts, starts_tag,
};

/// Bounds the time that a pasted page takes as a query.
const MAX_TERMS: usize = 64;

pub(super) struct Query {
    /// Each once.
    pub terms: Vec<Term>,
    /// Folded and in order, with the stop words.
    words: Vec<Finder<'static>>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let mut query = Self { terms: Vec::new(), words: Vec::new() };
        let text = fold_with_capitals(text);
        // A lone dash or ampersand is punctuation too.
        let words = text
            .split(separates_words)
            .map(|word| word.trim_end_matches(ends_clause))
            .filter(|word| word.len() > 1 || word.starts_with(char::is_alphanumeric));
        for word in words {
            let folded = word.to_ascii_lowercase();
            if !is_stop_word(&folded) {
                query.add_parts(word);
                // So `http_client.rs` and `#tag` count most where they are written just so.
                query.add(Term::literal(word));
            } else if word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase()) {
                // The CAN bus, or SQL's WHERE.
                query.add(Term::acronym(word));
            }
            if query.words.len() < MAX_TERMS {
                query.words.push(Finder::new(&folded).into_owned());
            }
        }
        query
    }

    fn add_parts(&mut self, word: &str) {
        let parts: Vec<_> = parts(word).collect();
        // With no dictionary to find the words of an unspaced script, each pair of characters
        // stands for one.
        let pair_before = |index: usize| match parts.get(index.checked_sub(1)?..=index)? {
            [(a, left), (b, right)] if left.is_unspaced() && right.is_unspaced() => {
                Some(format!("{a}{b}"))
            }
            _ => None,
        };
        let has_meaning = |index: usize| {
            let (part, _) = parts[index];
            let words =
                [Some(part.to_ascii_lowercase()), pair_before(index), pair_before(index + 1)];
            // The pieces of `k8s` and `1.2` mean nothing alone.
            part.len() > 1 && !words.iter().flatten().any(|word| is_stop_word(word))
        };
        for (index, &(part, class)) in parts.iter().enumerate() {
            match class {
                Class::Capital | Class::Letter if has_meaning(index) => self.add(Term::word(part)),
                Class::Digit | Class::Han if has_meaning(index) => self.add(Term::literal(part)),
                _ => {}
            }
            if let Some(pair) = pair_before(index)
                && (has_meaning(index - 1) || has_meaning(index))
            {
                self.add(Term::literal(&pair));
            }
        }
    }

    fn add(&mut self, term: Term) {
        if self.terms.len() < MAX_TERMS && self.terms.iter().all(|old| old.text() != term.text()) {
            self.terms.push(term);
        }
    }

    /// Whether `folded` holds every word, if only inside another.
    pub fn is_scattered_in(&self, folded: &str) -> bool {
        self.words.iter().all(|word| word.find(folded.as_bytes()).is_some())
    }

    /// Whether `folded` holds the words in their order, with only space and punctuation between.
    pub fn is_phrase_in(&self, folded: &str) -> bool {
        let [first, others @ ..] = &self.words[..] else { return false };
        first.find_iter(folded.as_bytes()).any(|at| {
            let rest =
                others.iter().try_fold(&folded[at + first.needle().len()..], |rest, word| {
                    // `.env` and `::new` start with punctuation of their own.
                    let gap = rest.len() - rest.trim_start_matches(is_punctuation).len();
                    let end = gap + word.needle().len();
                    let start = word.find(&rest.as_bytes()[..end.min(rest.len())])?;
                    Some(&rest[start + word.needle().len()..])
                });
            rest.is_some()
        })
    }
}

fn is_punctuation(c: char) -> bool {
    separates_words(c) || ends_clause(c)
}

fn separates_words(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, ',' | ';' | '?' | '!' | '\'' | '"' | '`' | '(' | ')' | '[' | ']' | '{' | '}')
        || !c.is_ascii() && "¿¡«»„—、。「」『』《》؟،".contains(c)
}

/// These also stand inside words: `main.rs`, `localhost:80`.
fn ends_clause(c: char) -> bool {
    matches!(c, '.' | ':')
}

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
