//! The exact search, which passes a text only if it holds every word.

use super::fold::fold;
use super::words::{ends_tag, is_tag, starts_tag};

/// Passes a text that holds every word somewhere, whatever its letter case and accents.
/// A `#tag` must stand as a whole tag. But one at the very end, with no space after it, is still
/// being typed, and also passes the tags that start so.
pub(super) struct Filter {
    folded_words: String,
}

impl Filter {
    pub fn new(words: &str) -> Self {
        Self { folded_words: fold(words) }
    }

    pub fn matches(&self, text: &str) -> bool {
        if self.folded_words.trim().is_empty() {
            return true;
        }
        let text = fold(text);
        self.folded_words.split_inclusive(char::is_whitespace).all(|word_and_space| {
            let word = word_and_space.trim_end();
            let is_being_typed = word == word_and_space;
            let is_tag_at =
                |at| starts_tag(&text, at) && (is_being_typed || ends_tag(&text, at + word.len()));
            text.contains(word)
                && (!is_tag(word) || text.match_indices(word).any(|(at, _)| is_tag_at(at)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_must_occur_whatever_its_case_and_accents() {
        let text = "Straße ΟΔΟΣ İstanbul ПРИВЕТ cafe\u{301} resume 数据库 #Tag";
        for words in ["STRASSE", "οδός", "stanb", "#tag привет", "CAFÉ résumé", "据库", " "]
        {
            assert!(Filter::new(words).matches(text), "{words}");
        }
        assert!(!Filter::new("привет мир").matches(text));
    }

    #[test]
    fn a_tag_matches_only_itself() {
        let filter = Filter::new("#v1 ");
        for text in ["#v1", "(#V1).", "#v12 #v1, x", "#v1- x", "#v1. 2", "见#v1的说明"] {
            assert!(filter.matches(text), "{text}");
        }
        for text in ["v1", "#v12", "#v1é", "#v1-old", "#v1_x", "#v1/x", "#v1.2", "a.html#v1"] {
            assert!(!filter.matches(text), "{text}");
        }
        assert!(Filter::new("#12 ").matches("PR#12"));
        assert!(!Filter::new("#数据 ").matches("#数据库"));
        assert!(Filter::new("# c#").matches("c#7"));
    }

    #[test]
    fn a_tag_being_typed_matches_those_that_start_so() {
        assert!(Filter::new("#tag").matches("#tagged"));
        assert!(!Filter::new("#tag ").matches("#tagged"));
        assert!(!Filter::new("#tag t").matches("#tagged"));
    }
}
