//! A conversation at one moment, to select from.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use extension_kit::disk::FileError;

use super::entry::{Ending, Entry, Text};
use super::marks::Marks;
use crate::session::{Calls, Item, ItemsBackward, SessionFile};

pub struct Conversation {
    pub source: Source,
    pub last_btw: Option<Text>,
    pub alias: Option<String>,
    /// Whether it starts at a `/clear`.
    pub is_cleared: bool,
}

pub enum Source {
    /// Rows before `shown` were cleared, and the marks of those after it are not known yet.
    File { session: Rc<SessionFile>, shown: Range<u64>, marks: Marks },
    Events {
        /// Oldest first.
        entries: Vec<Entry>,
        is_truncated: bool,
        /// Whether zot has said which session is open. If not, it may be a resumed one.
        is_identified: bool,
    },
}

impl Conversation {
    pub fn of_file(session: SessionFile, state: &Path) -> Result<Self, FileError> {
        let end = session.len().map_err(|cause| FileError::new("read", &session.path, cause))?;
        let (marks, alias) =
            (Marks::of(&session, state).snapshot(HashMap::new())?, session.meta.alias.clone());
        Ok(Self {
            source: Source::File { session: session.into(), shown: 0..end, marks },
            last_btw: None,
            alias,
            is_cleared: false,
        })
    }

    pub fn of_answer(markdown: String) -> Self {
        let entries =
            vec![Entry::Text(Text { markdown: markdown.into(), ending: Ending::Finished })];
        let source = Source::Events { entries, is_truncated: false, is_identified: true };
        Self { source, last_btw: None, alias: None, is_cleared: false }
    }

    pub fn has_file(&self) -> bool {
        matches!(self.source, Source::File { .. })
    }

    /// Newest first. The file is read only as far as the caller goes. Only a file has tool calls.
    pub fn entries(&self, calls: Calls) -> Entries<'_> {
        self.entries_within(u64::MAX, calls)
    }

    /// Those of [`Self::entries`] that lie in the last `bytes` of the file.
    pub fn entries_within(&self, bytes: u64, calls: Calls) -> Entries<'_> {
        let rest = match &self.source {
            Source::Events { entries, .. } => Rest::Events(entries.iter()),
            Source::File { session, shown, marks } => {
                let start = shown.end.saturating_sub(bytes).max(shown.start);
                let items = Box::new(session.items(start..shown.end, calls));
                Rest::File { items, path: &session.path, marks }
            }
        };
        Entries { rest, has_skipped: false, header: Header::default() }
    }

    /// Adds the title and the models, for which the file has to be searched.
    pub fn complete(&self, header: &mut Header) -> Result<(), FileError> {
        let Source::File { session, shown, .. } = &self.source else { return Ok(()) };
        let found = session.title_and_models(header.offset..shown.end);
        let (title, models) =
            found.map_err(|cause| FileError::new("read", &session.path, cause))?;
        header.models = models;
        if let Some(title) = title {
            header.title = title;
        }
        Ok(())
    }
}

pub struct Entries<'a> {
    rest: Rest<'a>,
    /// Whether a row on the way could not be read.
    pub has_skipped: bool,
    /// With the place and the time of the oldest message so far.
    pub header: Header,
}

/// What is known about a conversation from one of its messages on. Anything may be empty.
#[derive(Clone, Default)]
pub struct Header {
    /// Where that message is in the file.
    pub offset: u64,
    /// In RFC 3339.
    pub time: String,
    pub title: String,
    pub models: Vec<String>,
}

enum Rest<'a> {
    File { items: Box<ItemsBackward<'a>>, path: &'a Path, marks: &'a Marks },
    Events(std::slice::Iter<'a, Entry>),
}

impl Entries<'_> {
    pub fn older(&mut self) -> Result<Option<Entry>, FileError> {
        let (items, path, marks) = match &mut self.rest {
            Rest::Events(entries) => return Ok(entries.next_back().cloned()),
            Rest::File { items, path, marks } => (items, path, marks),
        };
        while let Some(item) = items.next() {
            match item.map_err(|cause| FileError::new("read", path, cause))? {
                Item::Message(message) => {
                    (self.header.offset, self.header.time) = (items.position, message.time.clone());
                    if let Some(entry) = marks.get(&message)?.apply(message) {
                        return Ok(Some(entry));
                    }
                }
                Item::Call(call) => return Ok(Some(Entry::Call(call))),
                Item::Unreadable => self.has_skipped = true,
            }
        }
        Ok(None)
    }
}
