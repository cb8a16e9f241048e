//! Finding and ranking notes. This file knows what a note is; the modules below it know only texts.

mod filter;
mod fold;
mod query;
#[cfg(test)]
mod random;
mod rank;
mod term;
mod words;

use std::borrow::Cow;

use jiff::civil::Date;

use self::filter::Filter;
pub use self::fold::{fold, same_text};
use self::query::Query;
use self::rank::rank;
use crate::notes::{Entry, Group, Name, Scope};

/// The notes that hold all the `words`: pinned ones, the user's others from the newest, the team's,
/// and last the done ones. Without words, the done ones are left out.
/// A `#tag` at the very end, with no space after it, also finds the tags that start so.
pub fn holding<'a>(entries: &'a [Entry], words: &str) -> Vec<&'a Entry> {
    let search = Search::parse(words);
    let filter = Filter::new(&search.text);
    let mut found = Vec::new();
    for entry in entries.iter().rev() {
        if (entry.group() != Group::Done || !words.trim().is_empty())
            && search.conditions.iter().all(|condition| condition.is_met_by(entry))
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
    let search = Search::parse(query);
    let meets_a_condition =
        |entry: &Entry| search.conditions.iter().any(|condition| condition.is_met_by(entry));

    let mut query = Query::new(&search.text);
    // Beside a condition, stop words only make a sentence of it: "what did we do on 2026-12-30?"
    if query.terms.is_empty() && search.conditions.is_empty() {
        query.add_stop_words();
    }
    let mut found = Vec::new();
    let mut is_found = vec![false; entries.len()];
    for ranked in rank(query, entries.iter().map(searched_text)) {
        found.push(&entries[ranked.index]);
        is_found[ranked.index] = true;
    }

    // Notes that meet a condition lead the matches. Those that meet one but hold none of the
    // words follow the matches.
    found.sort_by_cached_key(|entry| !meets_a_condition(entry));
    for (entry, is_found) in entries.iter().zip(is_found).rev() {
        if !is_found && meets_a_condition(entry) {
            found.push(entry);
        }
    }
    found.sort_by_key(|entry| entry.row.done);
    found
}

/// The `notes` that have most to do with a prompt that the user wrote for the model, best first.
///
/// Nobody meant the prompt as a search, so a note must share a real word with it. Unlike in
/// [`best`], "do it" matches nothing, and "hi" does not match "this". Nor is a date in a pasted
/// log a condition.
pub fn matching_prompt<'a>(notes: &[&'a Entry], prompt: &str) -> Vec<&'a Entry> {
    let ranking = rank(Query::of_prompt(prompt), notes.iter().map(|it| searched_text(it)));
    ranking.iter().filter(|it| it.score > 0.0).map(|it| notes[it.index]).collect()
}

/// Whether a note is a task: it has the tag `#todo`, or it starts as tasks usually do.
pub fn is_todo(text: &str) -> bool {
    starts_as_task(text) || text.contains('#') && Filter::new("#todo ").matches(text)
}

/// Whether `text` starts with `TODO:`, in any letter case, or with Markdown's empty checkbox.
fn starts_as_task(text: &str) -> bool {
    const STARTS: [&str; 4] = ["todo:", "- [ ]", "* [ ]", "+ [ ]"];
    let text = text.trim_start();
    STARTS
        .iter()
        .any(|start| text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)))
}

/// What a search sees of a note. That is its text, a team note's name, and the tag `#todo` for a
/// task that was written without it.
fn searched_text(entry: &Entry) -> Cow<'_, str> {
    let mut text = Cow::<str>::Borrowed(&entry.row.text);
    if starts_as_task(&text) {
        text += "\n#todo";
    }
    if let Name::Team(name) = &entry.name {
        text = format!("{text}\n{name}").into();
    }
    text
}

/// What somebody searches for, with the conditions taken out of the text.
struct Search<'a> {
    conditions: Vec<Condition<'a>>,
    /// The other words, each with the space that followed it.
    text: String,
}

impl<'a> Search<'a> {
    fn parse(typed: &'a str) -> Self {
        let mut search = Self { conditions: Vec::new(), text: String::new() };
        for word_and_space in typed.split_inclusive(char::is_whitespace) {
            let word = word_and_space.trim_end().trim_end_matches(['?', '.', ',']);
            match Condition::parse(word) {
                Some(condition) => search.conditions.push(condition),
                None => search.text += word_and_space,
            }
        }
        search
    }
}

/// A word of a search that asks about more than a note's text.
enum Condition<'a> {
    /// The note is listed with this mark, such as `[pinned]`.
    Mark(&'a str),
    /// The note is one of those for every project.
    Global,
    /// The note was made on this day or in this month, or mentions it: `2026-12-30` or `2026-12`.
    Date(&'a str),
}

impl<'a> Condition<'a> {
    fn parse(word: &'a str) -> Option<Self> {
        // jiff also reads other spellings, such as `20261230`, which could be any number.
        let is_day = |day: &str| day.parse::<Date>().is_ok_and(|date| date.to_string() == day);
        match word {
            "[done]" | "[model]" | "[pinned]" | "[team]" => Some(Self::Mark(word)),
            "[global]" => Some(Self::Global),
            _ if is_day(word) || is_day(&format!("{word}-01")) => Some(Self::Date(word)),
            _ => None,
        }
    }

    fn is_met_by(&self, entry: &Entry) -> bool {
        match *self {
            Self::Mark(mark) => entry.marks().contains(mark),
            Self::Global => entry.scope == Scope::Global,
            Self::Date(date) => {
                let made = entry.row.local_time();
                entry.row.text.contains(date)
                    || made.is_some_and(|made| made.date().to_string().starts_with(date))
            }
        }
    }
}
