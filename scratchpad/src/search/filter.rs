//! The exact filter: texts that hold all of some words.

use memchr::memmem::Finder;

use super::fold::fold_into;
use super::words::{ends_tag, is_tag, starts_tag};

/// Passes a text that holds every word somewhere, whatever its letter case and accents.
/// A `#tag` must stand as a whole tag.
pub struct Filter {
    words: Vec<Word>,
    buffer: String,
}

struct Word {
    finder: Finder<'static>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Substring,
    Tag,
    UnfinishedTag,
}

impl Filter {
    pub fn new(words: &str) -> Self {
        Self::while_typing(&format!("{words} "))
    }

    /// As [`Self::new`], but a tag with no space after it also passes the tags that start so.
    pub fn while_typing(words: &str) -> Self {
        let mut typed = String::new();
        fold_into(&mut typed, words);
        let words = typed.split_inclusive(char::is_whitespace).filter_map(|spaced| {
            let word = spaced.trim_end();
            let kind = match (is_tag(word), word == spaced) {
                (false, _) => Kind::Substring,
                (true, false) => Kind::Tag,
                (true, true) => Kind::UnfinishedTag,
            };
            (!word.is_empty()).then(|| Word { finder: Finder::new(word).into_owned(), kind })
        });
        Self { words: words.collect(), buffer: String::new() }
    }

    pub fn matches(&mut self, text: &str) -> bool {
        if !self.words.is_empty() {
            self.buffer.clear();
            fold_into(&mut self.buffer, text);
        }
        self.words.iter().all(|word| word.is_in(&self.buffer))
    }
}

impl Word {
    fn is_in(&self, folded: &str) -> bool {
        let mut places = self.finder.find_iter(folded.as_bytes());
        let length = self.finder.needle().len();
        places.any(|at| match self.kind {
            Kind::Substring => true,
            Kind::Tag => starts_tag(folded, at) && ends_tag(folded, at + length),
            Kind::UnfinishedTag => starts_tag(folded, at),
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
        let mut filter = Filter::new("#v1");
        for text in ["#v1", "(#V1).", "#v12 #v1, x", "#v1- x", "#v1. 2", "见#v1的说明"] {
            assert!(filter.matches(text), "{text}");
        }
        for text in ["v1", "#v12", "#v1é", "#v1-old", "#v1_x", "#v1/x", "#v1.2", "a.html#v1"] {
            assert!(!filter.matches(text), "{text}");
        }
        assert!(Filter::new("#12").matches("PR#12"));
        assert!(!Filter::new("#数据").matches("#数据库"));
        assert!(Filter::new("# c#").matches("c#7"));
    }

    #[test]
    fn a_tag_being_typed_matches_those_that_start_so() {
        assert!(Filter::while_typing("#tag").matches("#tagged"));
        assert!(!Filter::while_typing("#tag ").matches("#tagged"));
        assert!(!Filter::while_typing("#tag t").matches("#tagged"));
    }
}
