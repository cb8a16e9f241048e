//! What was said, as the user saw it.
//!
//! The session file gives the order, the prompts and the past. Only zot's events tell how a text
//! ended, and whether another extension rewrote or blocked it. The `tracker` works that out,
//! `marks` keeps it on disk, and the `follower` connects both to the open session.

mod follower;
mod marks;
mod tracker;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use extension_kit::disk::FileError;

pub use self::follower::Follower;
use self::marks::Marks;
use crate::session::{Calls, Ending, EntriesBackward, Entry, ModelText, SessionFile};

/// A conversation at one moment, to select from.
#[derive(Default)]
pub struct Conversation {
    file: Option<ShownFile>,
    /// Without a file, what the events told, oldest first.
    told: Vec<Entry>,
    /// Whether zot has not said which session is open, so that it may be a resumed one.
    pub is_unidentified: bool,
    /// Whether it starts at a `/clear`.
    pub is_cleared: bool,
    pub last_btw: Option<ModelText>,
    pub alias: Option<String>,
}

/// What zot shows of a session file.
#[derive(Clone)]
struct ShownFile {
    session: Rc<SessionFile>,
    /// Earlier rows were cleared, and the marks of later ones are not known yet.
    bytes: Range<u64>,
    marks: Marks,
}

/// What a page says of the entries that it has. Anything may be empty.
#[derive(Default)]
pub struct PageHeader {
    /// Of the first entry, in RFC 3339.
    pub time: String,
    pub title: String,
    pub models: Vec<String>,
}

impl Conversation {
    pub fn of_file(session: SessionFile, state: &Path) -> Result<Self, FileError> {
        let bytes = 0..session.len().map_err(|cause| session.failure(cause))?;
        let marks = Marks::of(&session, state).snapshot(HashMap::new())?;
        let alias = session.meta.alias.clone();
        let file = Some(ShownFile { session: session.into(), bytes, marks });
        Ok(Self { file, alias, ..Self::default() })
    }

    pub fn of_answer(markdown: String) -> Self {
        let answer = ModelText { markdown: markdown.into(), ending: Ending::Finished };
        Self { told: vec![Entry::ModelText(answer)], ..Self::default() }
    }

    /// Whether something was said that no file has.
    pub fn lacks_file(&self) -> bool {
        !self.told.is_empty()
    }

    /// The file is read only as far as the caller goes. Only a file has tool calls.
    pub fn entries(&self, calls: Calls) -> Entries<'_> {
        self.entries_within(u64::MAX, calls)
    }

    /// Those of [`Self::entries`] that lie in the last `bytes` of the file.
    pub fn entries_within(&self, bytes: u64, calls: Calls) -> Entries<'_> {
        let file = self.file.as_ref().map(|file| {
            let start = file.bytes.end.saturating_sub(bytes).max(file.bytes.start);
            (file, file.session.entries(start..file.bytes.end, calls))
        });
        Entries { file, told: self.told.iter(), time: String::new() }
    }
}

/// The entries of a conversation, newest first.
pub struct Entries<'a> {
    file: Option<(&'a ShownFile, EntriesBackward<'a>)>,
    told: std::slice::Iter<'a, Entry>,
    /// Of the oldest entry so far.
    time: String,
}

impl Entries<'_> {
    pub fn older(&mut self) -> Result<Option<Entry>, FileError> {
        let Some((file, items)) = &mut self.file else { return Ok(self.told.next_back().cloned()) };
        for item in items {
            let item = item.map_err(|cause| file.session.failure(cause))?;
            self.time.clone_from(&item.time);
            if let Some(entry) = file.marks.apply(item)? {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// Whether a row on the way could not be read.
    pub fn has_skipped(&self) -> bool {
        self.file.as_ref().is_some_and(|(_, items)| items.has_skipped)
    }

    /// For the entries so far. It has this `title` unless zot gave one. This may read the whole file.
    pub fn header(&self, title: String) -> Result<PageHeader, FileError> {
        let Some((file, items)) = &self.file else {
            return Ok(PageHeader { title, ..PageHeader::default() });
        };
        let found = file.session.title_and_models(items.position..file.bytes.end);
        let (given, models) = found.map_err(|cause| file.session.failure(cause))?;
        Ok(PageHeader { time: self.time.clone(), title: given.unwrap_or(title), models })
    }
}
