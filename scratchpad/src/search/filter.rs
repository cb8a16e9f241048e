//! The exact filter: texts that hold all of some words.

use memchr::memmem::Finder;

use super::fold::{fold, fold_into};
use super::words::{ends_tag, is_tag, starts_tag};

/// Passes a text that holds every word somewhere, whatever its letter case and accents.
/// A `#tag` must stand as a whole tag.
pub struct Filter {
    /// The folded words, as they were typed.
    typed: String,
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
        let typed = fold(words);
        let words = typed.split_inclusive(char::is_whitespace).filter_map(|spaced| {
            let word = spaced.trim_end();
            let kind = match (is_tag(word), word == spaced) {
                (false, _) => Kind::Substring,
                (true, false) => Kind::Tag,
                (true, true) => Kind::UnfinishedTag,
            };
            (!word.is_empty()).then(|| Word { finder: Finder::new(word).into_owned(), kind })
        });
        Self { words: words.collect(), typed, buffer: String::new() }
    }

    /// Whether there are no words, so that every text passes.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// If true, this filter passes only texts that `wider` passes too.
    pub fn narrows(&self, wider: &Self) -> bool {
        self.typed.starts_with(&wider.typed)
    }

    pub fn matches(&mut self, text: &str) -> bool {
        self.buffer.clear();
        fold_into(&mut self.buffer, text);
        self.matches_folded(&self.buffer)
    }

    /// As [`Self::matches`], for a text that has been through [`fold_into`].
    pub fn matches_folded(&self, folded: &str) -> bool {
        self.words.iter().all(|word| word.is_in(folded))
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
