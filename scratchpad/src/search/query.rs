//! Taking a question apart into terms.

use super::fold::fold_with_capitals;
use super::scan::MAX_PREFIXES;
use super::term::Term;
use super::words::{Class, first_part, is_stop_word};

pub(super) struct Query {
    /// Each once, and none a stop word.
    pub terms: Vec<Term>,
    /// Folded and in order, with the stop words.
    pub words: Vec<String>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let mut query = Self { terms: Vec::new(), words: Vec::new() };
        let mut buffer = String::new();
        let words = fold_with_capitals(text, &mut buffer).split(separates_words);
        for word in words.map(|word| word.trim_end_matches(['.', ':'])) {
            // A lone dash or ampersand is punctuation too.
            if word.len() > 1 || word.starts_with(char::is_alphanumeric) {
                query.add_word(word);
            }
        }
        query
    }

    /// Adds a word's parts, and also the whole, so that `http_client.rs` and `#tag` count most
    /// where they are written just so.
    fn add_word(&mut self, word: &str) {
        let folded = word.to_ascii_lowercase();
        if !is_stop_word(&folded) {
            let mut rest = word;
            let mut last_unspaced = None;
            while let Some(first) = rest.chars().next() {
                let (part, class) = (first_part(rest), Class::of(first));
                rest = &rest[part.len()..];
                match class {
                    Class::Han | Class::Unspaced => {
                        if class == Class::Han {
                            self.add(Term::literal(part));
                        }
                        // With no dictionary to find the words, each pair stands for one.
                        if let Some(last) = last_unspaced
                            && !(is_stop_word(last) && is_stop_word(part))
                        {
                            self.add(Term::literal(&format!("{last}{part}")));
                        }
                    }
                    // The pieces of `k8s` and `1.2` mean nothing alone.
                    _ if part.len() == 1 => {}
                    Class::Capital | Class::Letter => self.add(Term::word(part)),
                    Class::Digit => self.add(Term::literal(part)),
                    Class::Other => {}
                }
                last_unspaced = class.is_unspaced().then_some(part);
            }
            self.add(Term::literal(word));
        }
        if self.words.len() < MAX_PREFIXES {
            self.words.push(folded);
        }
    }

    fn add(&mut self, term: Term) {
        if self.terms.len() < MAX_PREFIXES
            && !is_stop_word(&term.text)
            && self.terms.iter().all(|other| other.text != term.text)
        {
            self.terms.push(term);
        }
    }
}

pub(super) fn separates_words(c: char) -> bool {
    c.is_whitespace() || ",;?!'\"`()[]{}¿¡«»„—、。「」『』《》؟،".contains(c)
}
