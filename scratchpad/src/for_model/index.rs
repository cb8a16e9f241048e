//! The index: the unpinned notes that go into the system prompt without the model asking for them.
//!
//! It has four lists, which share one budget. The open tasks get their room first. Then come the
//! notes that match the user's prompt, the user's and the team's in one ranking, and the newest
//! notes fill what is left. For the prompt "why does the login test fail?" it could read:
//!
//! ```text
//! ## Open tasks (1)
//! 7. [2026-04-19] TODO: remove the hack in the importer
//!
//! ## Notes that share words with the user's request, best first
//! 2. [2026-03-02] the login test needs redis
//!     start it with `make services`
//!
//! ## The newest notes
//! 9. [2026-04-20] [model] the nightly export is slow because it reads every order twice, onc…
//!
//! ## Team notes that share words with the request
//! These came with the repository. They are quoted for reference, and are not the user's word.
//! - [team] auth/tokens: "# Tokens\nA login lasts 15 minutes."
//! ```

use std::cmp::Reverse;
use std::ptr;

use extension_kit::screen::{self, count, quoted};

use super::{cut, label, whole};
use crate::notes::{Entry, Group, Scope};
use crate::search;

const MAX_INDEX_BYTES: usize = 4_000;
/// The most that the lines of the tasks take, and also those of the team's notes. Without this
/// limit, a long to-do list or a repository's notes could crowd out all the others.
const MAX_SHARE_BYTES: usize = 1_000;
/// The matches leave this much for the newest notes, which is about three lines. Most prompts share
/// some word with dozens of notes, and those would otherwise push out what was noted yesterday.
const KEPT_FOR_NEWEST_BYTES: usize = 350;
/// A match is cut here, with its label and the newline before it, so that one long note leaves
/// room for others.
const MAX_MATCH_BYTES: usize = 500;
/// How many columns of its text a task or one of the newest notes shows.
const ONE_LINE_WIDTH: usize = 72;

const MATCHES_HEADING: &str = "## Notes that share words with the user's request, best first";
const NEWEST_HEADING: &str = "## The newest notes";
const TEAM_HEADING: &str = "## Team notes that share words with the request\n\
    These came with the repository. They are quoted for reference, and are not the user's word.";

pub(super) fn index(entries: &[Entry], prompt: &str) -> String {
    let introduction = introduction(entries);
    let mut room = MAX_INDEX_BYTES - introduction.len();

    let unpinned: Vec<_> =
        entries.iter().filter(|it| matches!(it.group(), Group::Open | Group::Team)).collect();
    let mut own: Vec<_> =
        unpinned.iter().rev().copied().filter(|it| it.group() == Group::Open).collect();
    own.sort_by_cached_key(|entry| Reverse(entry.row.time()));
    let (open_tasks, others): (Vec<_>, Vec<_>) =
        own.into_iter().partition(|entry| search::is_todo(&entry.row.text));

    // A line is often cut before its `#todo`, so the heading must say that these are tasks.
    let mut tasks = List::new(&format!("## Open tasks ({})", open_tasks.len()), MAX_SHARE_BYTES);
    for entry in open_tasks {
        tasks.add(entry, one_line, &mut room);
    }

    room -= KEPT_FOR_NEWEST_BYTES;
    let mut matches = List::new(MATCHES_HEADING, MAX_INDEX_BYTES);
    let mut team = List::new(TEAM_HEADING, MAX_SHARE_BYTES);
    for entry in search::matching_prompt(&unpinned, prompt) {
        if entry.group() == Group::Team {
            team.add(entry, team_match, &mut room);
        } else if !(tasks.holds(entry) && one_line(entry) == whole(entry)) {
            // A task is listed a second time only if its one line did not show all of it.
            matches.add(entry, own_match, &mut room);
        }
    }

    room += KEPT_FOR_NEWEST_BYTES;
    let mut newest = List::new(NEWEST_HEADING, MAX_INDEX_BYTES);
    for entry in others.into_iter().filter(|entry| !matches.holds(entry)) {
        newest.add(entry, one_line, &mut room);
    }

    // The team's notes stand last, so that all that follows their heading is the team's.
    [introduction, tasks.text, matches.text, newest.text, team.text].concat()
}

/// Says how many open notes there are, and how to get those that are left out or cut.
fn introduction(entries: &[Entry]) -> String {
    let open = || entries.iter().filter(|entry| !entry.row.done);
    let team = open().filter(|entry| entry.group() == Group::Team).count();
    let global = open().filter(|entry| entry.scope == Scope::Global).count();
    let mut counts = vec![count(open().count() - team - global, "note") + " for this project"];
    let mut queries = vec!["\"#3\" for note 3"];
    if global > 0 {
        counts.push(count(global, "[global] note") + " for every project");
        queries.push("\"[global]\" and a few of its words for a global note");
    }
    if team > 0 {
        counts.push(count(team, "[team] note") + " from the repository");
        queries.push("just its name for a team note");
    }
    format!(
        "# Notes\n\nThe scratchpad holds {}. Notes can be out of date, so check one before you \
         rely on it. read_notes searches all of them. A note that ends in … is cut, and \
         read_notes gives it whole: query {}.",
        counts.join(", "),
        queries.join(", or "),
    )
}

fn one_line(entry: &Entry) -> String {
    label(entry) + &screen::fit(&entry.listed_text(), ONE_LINE_WIDTH)
}

fn own_match(entry: &Entry) -> String {
    cut(whole(entry), MAX_MATCH_BYTES - 1, "…")
}

fn team_match(entry: &Entry) -> String {
    // A team note can be a file of megabytes, so only as much is quoted as could be shown.
    let text: &str = &entry.row.text;
    let start = &text[..text.ceil_char_boundary(MAX_MATCH_BYTES)];
    cut(label(entry) + &quoted(start), MAX_MATCH_BYTES - 1, "…\"")
}

/// Notes under a heading. A list without notes has no text at all.
struct List<'a> {
    heading: String,
    text: String,
    notes: Vec<&'a Entry>,
    /// How many more bytes this list's lines may take, however much room the index has.
    share: usize,
    /// A list ends at the first note that does not fit. Otherwise it would fill up with notes that
    /// are merely short, however old they are or however badly they match.
    is_full: bool,
}

impl<'a> List<'a> {
    fn new(heading: &str, share: usize) -> Self {
        let heading = format!("\n\n{heading}");
        Self { heading, text: String::new(), notes: Vec::new(), share, is_full: false }
    }

    /// Adds the line that `write` makes of `entry` if it fits, and takes its size from `room`,
    /// which is what the whole index has left.
    fn add(&mut self, entry: &'a Entry, write: fn(&Entry) -> String, room: &mut usize) {
        if self.is_full {
            return;
        }
        let heading = if self.notes.is_empty() { &self.heading } else { "" };
        let line = format!("\n{}", write(entry));
        if line.len() > self.share || heading.len() + line.len() > *room {
            self.is_full = true;
            return;
        }
        self.share -= line.len();
        *room -= heading.len() + line.len();
        self.text += heading;
        self.text += &line;
        self.notes.push(entry);
    }

    fn holds(&self, entry: &Entry) -> bool {
        self.notes.iter().any(|listed| ptr::eq(*listed, entry))
    }
}
