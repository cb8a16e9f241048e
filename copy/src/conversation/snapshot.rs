//! A conversation at one moment, to select from.

use std::path::Path;
use std::rc::Rc;

use extension_kit::disk::FileError;

use super::entry::{Ending, Entry, Text};
use super::marks;
use crate::session::{Row, SessionFile};

pub struct Conversation {
    pub source: Source,
    pub last_btw: Option<Text>,
    pub alias: Option<String>,
}

pub enum Source {
    /// Rows past `end` are not read: their marks are not known yet.
    File { session: Rc<SessionFile>, end: u64, marks: marks::Reader },
    Events {
        /// Oldest first.
        entries: Vec<Entry>,
        is_truncated: bool,
        /// Whether zot has said which session is open. If not, it may be a resumed one.
        is_identified: bool,
    },
}

type Entries<'a> = Box<dyn Iterator<Item = Result<Entry, FileError>> + 'a>;

impl Conversation {
    pub fn of_file(session: SessionFile, state: &Path) -> Result<Self, FileError> {
        let end = session.len().map_err(|cause| FileError::new("read", &session.path, cause))?;
        let (marks, alias) = (marks::Reader::open(state, &session)?, session.meta.alias.clone());
        Ok(Self {
            source: Source::File { session: session.into(), end, marks },
            last_btw: None,
            alias,
        })
    }

    pub fn of_answer(markdown: String) -> Self {
        let entries =
            vec![Entry::Text(Text { markdown: markdown.into(), ending: Ending::Finished })];
        let source = Source::Events { entries, is_truncated: false, is_identified: true };
        Self { source, last_btw: None, alias: None }
    }

    /// Newest first, back to the last `/clear` that left a sign. The file is read only as far as
    /// the caller goes.
    pub fn entries(&self) -> Entries<'_> {
        self.entries_within(u64::MAX)
    }

    /// Those of [`Self::entries`] that lie in the last `bytes` of the file.
    pub fn entries_within(&self, bytes: u64) -> Entries<'_> {
        let (session, end, marks) = match &self.source {
            Source::Events { entries, .. } => {
                return Box::new(entries.iter().rev().cloned().map(Ok));
            }
            Source::File { session, end, marks } => (session, *end, marks),
        };
        let (mut rows, mut is_cleared) = (session.rows(end.saturating_sub(bytes)..end), false);
        let mut next = move || {
            while !is_cleared && let Some(row) = rows.next() {
                match row.map_err(|cause| FileError::new("read", &session.path, cause))? {
                    Row::Message(message) => {
                        let mark = marks.get(&message)?;
                        is_cleared = mark.follows_clear;
                        if let Some(entry) = mark.apply(message) {
                            return Ok(Some(entry));
                        }
                    }
                    row => is_cleared = matches!(row, Row::Clear),
                }
            }
            Ok(None)
        };
        Box::new(std::iter::from_fn(move || next().transpose()))
    }
}
