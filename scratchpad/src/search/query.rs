//! Taking a question apart into the terms that ranking looks for.

use memchr::memmem::Finder;

use super::fold::fold_with_capitals;
use super::term::Term;
use super::words::{CharClass, Part, is_stop_word, parts};

/// Ranking takes longer with each term, so a pasted page counts only by its first terms.
const MAX_TERMS: usize = 64;
/// How much of a long prompt's start counts, and how much of its end.
const PROMPT_END_BYTES: usize = 250;

/// For example, `Where is retryBudget set?` has the words `where`, `is`, `retrybudget` and `set`,
/// and the terms `retry`, `budget`, `retrybudget` and `set`.
pub(super) struct Query {
    /// What a text is scored by. No term is here twice.
    pub terms: Vec<Term>,
    /// The folded words in their order, with the stop words. A text gains if it holds them all.
    words: Vec<Finder<'static>>,
    max_terms: usize,
}

impl Query {
    pub fn new(text: &str) -> Self {
        Self::with_max_terms(text, MAX_TERMS)
    }

    /// The query for a prompt that the user wrote to the model. The request may stand after a
    /// skill's text or before a pasted log, so a long prompt counts by its two ends. All of their
    /// terms count: in Chinese or Japanese, the start alone has more than [`MAX_TERMS`].
    pub fn of_prompt(prompt: &str) -> Self {
        if prompt.len() <= 2 * PROMPT_END_BYTES {
            return Self::with_max_terms(prompt, usize::MAX);
        }
        let start = &prompt[..prompt.floor_char_boundary(PROMPT_END_BYTES)];
        let end = &prompt[prompt.ceil_char_boundary(prompt.len() - PROMPT_END_BYTES)..];
        Self::with_max_terms(&format!("{start}\n{end}"), usize::MAX)
    }

    fn with_max_terms(text: &str, max_terms: usize) -> Self {
        let mut query = Self { terms: Vec::new(), words: Vec::new(), max_terms };
        let text = fold_with_capitals(text);
        // The filter drops a lone dash or ampersand, which is punctuation and not a word.
        let words = text
            .split(separates_words)
            .map(|word| word.trim_end_matches(ends_clause))
            .filter(|word| word.len() > 1 || word.starts_with(char::is_alphanumeric));
        for word in words {
            let folded = word.to_ascii_lowercase();
            if !is_stop_word(&folded) {
                query.add_parts(word);
                // The whole word is a term too, so that `http_client.rs` or `#tag` scores highest
                // in a text that spells it the same way.
                query.add(Term::literal(word));
            } else if word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase()) {
                // A stop word in capitals is a name, as in "the CAN bus" or SQL's WHERE.
                query.add(Term::acronym(word));
            }
            if query.words.len() < max_terms {
                query.words.push(Finder::new(&folded).into_owned());
            }
        }
        query
    }

    /// Makes a term of every word, stop word or not, so that `will` finds "ask Will".
    pub fn add_stop_words(&mut self) {
        for word in self.words.clone() {
            self.add(Term::literal(&String::from_utf8_lossy(word.needle())));
        }
    }

    fn add_parts(&mut self, word: &str) {
        let parts = parts(word);
        // The two characters that end with the part at `index`, if both are of an unspaced script.
        // We have no dictionary to find the words of such a script, so each pair stands for one.
        let pair_ending_at = |index: usize| {
            let left: &Part = parts.get(index.checked_sub(1)?)?;
            let right: &Part = parts.get(index)?;
            (left.class.is_unspaced() && right.class.is_unspaced())
                .then(|| format!("{}{}", left.text, right.text))
        };
        // A part of one byte, as in `k8s` or `1.2`, means nothing alone. Nor does a stop word, or
        // a character that makes a stop word with one of its neighbours.
        let has_meaning = |index: usize| {
            let text = parts[index].text;
            let pairs = [pair_ending_at(index), pair_ending_at(index + 1)];
            text.len() > 1
                && !is_stop_word(&text.to_ascii_lowercase())
                && !pairs.iter().flatten().any(|pair| is_stop_word(pair))
        };
        for (index, part) in parts.iter().enumerate() {
            if has_meaning(index) {
                match part.class {
                    CharClass::Capital | CharClass::Letter => self.add(Term::word(part.text)),
                    CharClass::Digit | CharClass::Han => self.add(Term::literal(part.text)),
                    CharClass::Unspaced | CharClass::Other => {}
                }
            }
            if let Some(pair) = pair_ending_at(index)
                && (has_meaning(index - 1) || has_meaning(index))
            {
                self.add(Term::literal(&pair));
            }
        }
    }

    fn add(&mut self, term: Term) {
        if self.terms.len() < self.max_terms
            && self.terms.iter().all(|old| old.text() != term.text())
        {
            self.terms.push(term);
        }
    }

    /// Whether `folded` holds every word, in any order, and even if only inside a longer word.
    pub fn is_scattered_in(&self, folded: &str) -> bool {
        self.words.iter().all(|word| word.find(folded.as_bytes()).is_some())
    }

    /// Whether `folded` holds the words in their order, with only space and punctuation between.
    pub fn is_phrase_in(&self, folded: &str) -> bool {
        let [first, others @ ..] = &self.words[..] else { return false };
        first.find_iter(folded.as_bytes()).any(|at| {
            let rest =
                others.iter().try_fold(&folded[at + first.needle().len()..], |rest, word| {
                    // The word may start anywhere in the punctuation ahead, since words such as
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

/// These are punctuation only at the end of a word. They also stand inside words such as `main.rs`
/// and `localhost:80`.
fn ends_clause(c: char) -> bool {
    matches!(c, '.' | ':')
}
