//! Taking a question apart into terms.

use memchr::memmem::Finder;

use super::fold::fold_with_capitals;
use super::term::Term;
use super::words::{Class, is_stop_word, parts};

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
