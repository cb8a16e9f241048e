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
    /// What the events told, oldest first. This is filled in only if there is no file to read.
    told: Vec<Entry>,
    /// Whether zot has not said which session is open. It may then be a resumed one, with a past
    /// that we cannot see.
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
    /// The rows before these bytes were cleared. Those after them came too late for `marks`.
    bytes: Range<u64>,
    marks: Marks,
}

impl Conversation {
    pub fn of_file(session: SessionFile, state: &Path) -> Result<Self, FileError> {
        let bytes = 0..session.len().map_err(|cause| session.failure(cause))?;
        let marks = Marks::of(&session, state).snapshot(HashMap::new())?;
        let alias = session.meta.alias.clone();
        let file = Some(ShownFile { session: session.into(), bytes, marks });
        Ok(Self { file, alias, ..Self::default() })
    }

    /// A conversation of one answer, for Markdown from standard input.
    pub fn of_answer(markdown: String) -> Self {
        let answer = ModelText { markdown: markdown.into(), ending: Ending::Finished };
        Self { told: vec![Entry::ModelText(answer)], ..Self::default() }
    }

    /// Whether something was said that no file has.
    pub fn lacks_file(&self) -> bool {
        !self.told.is_empty()
    }

    /// The folder in which the session was started, if its file says so.
    pub fn project(&self) -> Option<&Path> {
        let project = &self.file.as_ref()?.session.meta.cwd;
        (!project.as_os_str().is_empty()).then_some(project)
    }

    /// The entries, newest first. The file is read only as far as the caller goes. Without a file
    /// there are no tool calls, since the events do not tell their results.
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
    time: String,
}

impl Entries<'_> {
    /// Gives the next entry, as the user saw it.
    pub fn older(&mut self) -> Result<Option<Entry>, FileError> {
        let Some((file, stored_entries)) = &mut self.file else {
            return Ok(self.told.next_back().cloned());
        };
        for stored in stored_entries {
            let stored = stored.map_err(|cause| file.session.failure(cause))?;
            self.time.clone_from(&stored.time);
            if let Some(entry) = file.marks.apply(stored)? {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// The time of the entry that was read last, in RFC 3339. It is empty without a file.
    pub fn time(&self) -> &str {
        &self.time
    }

    /// Whether a row on the way could not be read.
    pub fn has_skipped(&self) -> bool {
        self.file.as_ref().is_some_and(|(_, stored_entries)| stored_entries.has_skipped)
    }

    /// The last title that zot gave during the entries so far, and the models that wrote them.
    /// This may read the whole file.
    pub fn title_and_models(&self) -> Result<(Option<String>, Vec<String>), FileError> {
        let Some((file, stored_entries)) = &self.file else { return Ok((None, Vec::new())) };
        let bytes = stored_entries.position..file.bytes.end;
        file.session.title_and_models(bytes).map_err(|cause| file.session.failure(cause))
    }
}
