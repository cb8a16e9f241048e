//! Finding and ranking notes. The modules below this one know only texts.

mod fold;
mod query;
mod rank;
#[cfg(test)]
mod tests;
mod words;

use std::borrow::Cow;
use std::cmp::Reverse;

use jiff::civil::Date;

pub use self::fold::{fold, same_text};
use self::words::{ends_tag, is_tag, starts_tag};
use crate::notes::{Entry, Group, Name};

const MARKS: [&str; 4] = ["[done]", "[model]", "[pinned]", "[team]"];

/// The notes that hold all the `words`: pinned ones, the user's others from the newest, the team's,
/// and last the done ones. Without words, the done ones are left out.
/// A `#tag` at the very end, with no space after it, also finds the tags that start so.
pub fn holding<'a>(entries: &'a [Entry], words: &str) -> Vec<&'a Entry> {
    let (conditions, rest) = conditions(words);
    let filter = Filter::new(&rest);
    let mut found = Vec::new();
    for entry in entries.iter().rev() {
        if (entry.group() != Group::Done || !words.trim().is_empty())
            && conditions.iter().all(|condition| meets(entry, condition))
            && filter.matches(&searched_text(entry))
        {
            found.push(entry);
        }
    }
    found.sort_by_key(|entry| entry.group());
    found
}

/// The notes that have most to do with `query`: best first, but done ones last.
/// Of two that are as good, the later one in `entries` comes first.
pub fn best<'a>(entries: &'a [Entry], query: &str) -> Vec<&'a Entry> {
    let (conditions, rest) = conditions(query);
    let mut ranked = rank::rank(&rest, entries.iter().map(searched_text));
    if !conditions.is_empty() {
        let meets_any = |entry| conditions.iter().any(|condition| meets(entry, condition));
        let mut is_wanted: Vec<_> = entries.iter().map(meets_any).collect();
        ranked.sort_by_key(|&index| Reverse(is_wanted[index]));
        for &index in &ranked {
            is_wanted[index] = false;
        }
        ranked.extend((0..entries.len()).rev().filter(|&index| is_wanted[index]));
    }
    ranked.sort_by_key(|&index| entries[index].row.done);
    ranked.into_iter().map(|index| &entries[index]).collect()
}

pub fn is_todo(text: &str) -> bool {
    text.contains('#') && Filter::new("#todo ").matches(text)
}

fn searched_text(entry: &Entry) -> Cow<'_, str> {
    match &entry.name {
        Name::Number(_) => Cow::Borrowed(&entry.row.text),
        Name::Team(name) => Cow::Owned(format!("{}\n{name}", entry.row.text)),
    }
}

/// Whether a note has a mark, or was made on a date or mentions it.
fn meets(entry: &Entry, condition: &str) -> bool {
    if MARKS.contains(&condition) {
        return entry.marks().contains(condition);
    }
    entry.row.text.contains(condition)
        || entry.row.local_time().is_some_and(|made| made.date().to_string().starts_with(condition))
}

/// Gives the marks and dates in `query`, which ask about more than a note's text, and its other words.
fn conditions(query: &str) -> (Vec<&str>, String) {
    let (mut conditions, mut rest) = (Vec::new(), String::new());
    for spaced in query.split_inclusive(char::is_whitespace) {
        let word = spaced.trim_end().trim_end_matches(['?', '.', ',']);
        if MARKS.contains(&word) || is_date(word) {
            conditions.push(word);
        } else {
            rest += spaced;
        }
    }
    (conditions, rest)
}

/// `2026-12-30` or `2026-12`
fn is_date(word: &str) -> bool {
    let is_day = |day: &str| day.parse::<Date>().is_ok_and(|date| date.to_string() == day);
    is_day(word) || is_day(&format!("{word}-01"))
}

/// Passes a text that holds every word somewhere, whatever its letter case and accents.
/// A `#tag` must stand as a whole tag. But one at the very end, with no space after it, is still
/// being typed, and also passes the tags that start so.
struct Filter {
    /// Folded.
    words: String,
}

impl Filter {
    fn new(words: &str) -> Self {
        Self { words: fold(words) }
    }

    fn matches(&self, text: &str) -> bool {
        if self.words.trim().is_empty() {
            return true;
        }
        let text = fold(text);
        self.words.split_inclusive(char::is_whitespace).all(|spaced| {
            let word = spaced.trim_end();
            let is_tag_at =
                |at| starts_tag(&text, at) && (word == spaced || ends_tag(&text, at + word.len()));
            text.contains(word)
                && (!is_tag(word) || text.match_indices(word).any(|(at, _)| is_tag_at(at)))
        })
    }
}
