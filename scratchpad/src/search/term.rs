//! One thing to look for, and how well a place in a text matches it.

use std::collections::HashMap;

use frostem::{Algorithm, Stemmer};

use super::words::{ends_tag, first_part, is_boundary, is_tag, starts_tag};

/// What another form of the word is worth beside the word itself: `deployed` for `deploys`.
const SAME_STEM: f32 = 0.9;
/// What a word is worth that starts alike: `config` for `configuration`, `базе` for `база`.
const SAME_START: f32 = 0.5;
/// How many letters two words must share to start alike.
const MIN_START: usize = 4;

pub(super) struct Term {
    /// Folded.
    pub text: String,
    /// `None` for a term that matches only as it is written.
    stem: Option<String>,
    /// The worth of each word met so far, since stemming is slow.
    worths: HashMap<String, f32>,
}

impl Term {
    pub fn literal(text: &str) -> Self {
        Self { text: text.to_ascii_lowercase(), stem: None, worths: HashMap::new() }
    }

    pub fn word(text: &str) -> Self {
        let term = Self::literal(text);
        Self { stem: Some(stem(&term.text)), ..term }
    }

    /// The bytes that every match starts with.
    pub fn prefix(&self) -> &[u8] {
        let Some(stem) = &self.stem else { return self.text.as_bytes() };
        // The forms of a word can differ in the stem's last vowel: use and using, try and tried.
        let root = stem.strip_suffix(['e', 'i', 'y']).filter(|root| root.len() > 1).unwrap_or(stem);
        let shared = common_prefix(root, &self.text);
        let length = shared.chars().take(self.min_start()).map(char::len_utf8).sum::<usize>();
        &self.text.as_bytes()[..length.max(1)]
    }

    fn min_start(&self) -> usize {
        if self.text.is_ascii() { MIN_START } else { MIN_START - 1 }
    }

    /// The worth (at most 1) and the end of the match that starts at `at`, if there is one.
    /// `text` is folded, with capitals.
    pub fn match_at(&mut self, text: &str, at: usize) -> Option<(f32, usize)> {
        if !is_boundary(text, at) {
            return None;
        }
        let end = at + self.text.len();
        let written = text.get(at..end).is_some_and(|here| here.eq_ignore_ascii_case(&self.text));
        if written && is_boundary(text, end) {
            let whole = !is_tag(&self.text) || (starts_tag(text, at) && ends_tag(text, end));
            return whole.then_some((1.0, end));
        }
        self.stem.as_ref()?;
        let word = first_part(&text[at..]);
        let worth = self.worths.get(word).copied().unwrap_or_else(|| {
            let worth = self.worth(&word.to_ascii_lowercase());
            self.worths.insert(word.into(), worth);
            worth
        });
        (worth > 0.0).then_some((worth, at + word.len()))
    }

    fn worth(&self, word: &str) -> f32 {
        let shared = common_prefix(word, &self.text);
        let ending = |word: &str| word[shared.len()..].chars().count();
        let (ours, theirs) = (ending(&self.text), ending(word));
        if self.stem == Some(stem(word)) {
            SAME_STEM
        } else if shared.chars().count() >= self.min_start()
            && (ours.min(theirs) == 0 || (!word.is_ascii() && ours.max(theirs) <= 3))
        {
            SAME_START
        } else {
            0.0
        }
    }
}

fn stem(word: &str) -> String {
    Stemmer::new(Algorithm::English).stem(word).into_owned()
}

fn common_prefix<'a>(a: &'a str, b: &str) -> &'a str {
    let same = a.chars().zip(b.chars()).take_while(|(a, b)| a == b);
    &a[..same.map(|(c, _)| c.len_utf8()).sum()]
}
