//! Finding notes that hold all of some words, in any letter case.

use memchr::memmem::Finder;

use crate::notebook::{Note, Notebook};

pub struct Query(Vec<Finder<'static>>);

impl Query {
    pub fn new(words: &str) -> Self {
        let mut folded = String::new();
        fold_into(&mut folded, words);
        Self(folded.split_whitespace().map(|word| Finder::new(word).into_owned()).collect())
    }

    /// `folded` has been through [`fold_into`].
    pub fn matches(&self, folded: &str) -> bool {
        self.0.iter().all(|word| word.find(folded.as_bytes()).is_some())
    }

    /// The matching notes, oldest first. A note is read only when the iterator reaches it.
    pub fn select(self, notebook: &Notebook) -> impl Iterator<Item = &Note> {
        let mut folded = String::new();
        notebook.notes().iter().filter(move |note| {
            self.0.is_empty() || {
                folded.clear();
                fold_into(&mut folded, &notebook.row(note).text);
                self.matches(&folded)
            }
        })
    }
}

/// Appends `text` in a form that all its letter cases share.
pub fn fold_into(folded: &mut String, mut text: &str) {
    let start = folded.len();
    while let Some(at) = text.bytes().position(|byte| !byte.is_ascii()) {
        folded.push_str(&text[..at]);
        let mut rest = text[at..].chars();
        // The detour joins ß with ss and ς with σ. The dot is what remains of İ.
        let lower = rest
            .next()
            .into_iter()
            .flat_map(char::to_lowercase)
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase);
        folded.extend(lower.filter(|&c| c != '\u{307}'));
        text = rest.as_str();
    }
    folded.push_str(text);
    folded[start..].make_ascii_lowercase();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_must_occur_in_some_letter_case() {
        let mut note = String::new();
        fold_into(&mut note, "Straße ΟΔΟΣ İstanbul ПРИВЕТ #Tag");
        for words in ["STRASSE", "οδος", "οδοσ", "istanbul", "#tag привет", ""] {
            assert!(Query::new(words).matches(&note), "{words}");
        }
        assert!(!Query::new("привет мир").matches(&note));
    }
}
