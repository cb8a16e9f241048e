//! What was said, as the user saw it.
//!
//! The session file gives the order, the prompts and the past. Only events tell how a text ended,
//! and whether another extension rewrote or hid it; [`Marks`] keep that beside the file.

mod filed;
mod live;
mod marks;
mod step;
mod unfiled;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use shared_protocol::disk::FileError;

pub use self::live::Live;
use self::marks::Marks;
use crate::session::locate::SessionFile;
use crate::session::{MessagesBackward, Role};

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// Its text is empty where only events tell of it.
    Prompt(String),
    Said(Said),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Said {
    pub text: Rc<String>,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    #[default]
    Finished,
    /// Cut by the token limit.
    Length,
    /// Aborted, or failed.
    Interrupted,
    /// A tool call follows, or the step has not ended yet.
    Narration,
}

impl Ending {
    pub fn is_answer(self) -> bool {
        matches!(self, Self::Finished | Self::Length)
    }
}

/// A snapshot to select from.
#[derive(Default)]
pub struct Conversation {
    file: Option<MarkedFile>,
    /// What events told and no file holds, oldest first.
    unfiled: Vec<Entry>,
    /// Whether older entries of `unfiled` were dropped.
    pub has_forgotten: bool,
    pub alias: Option<String>,
}

type Entries<'a> = Box<dyn Iterator<Item = Result<Entry, FileError>> + 'a>;

struct MarkedFile {
    path: PathBuf,
    /// The marks know nothing of rows past this offset, so those are not read.
    end: u64,
    marks: Marks,
}

impl MarkedFile {
    fn load(session: &SessionFile, state: &Path, end: u64) -> Result<Self, FileError> {
        Ok(Self {
            path: session.path.clone(),
            end,
            marks: Marks::load(&marks::path(state, session))?,
        })
    }
}

impl Conversation {
    pub fn of_file(session: &SessionFile, state: &Path) -> Result<Self, FileError> {
        let file = Some(MarkedFile::load(session, state, u64::MAX)?);
        Ok(Self { file, alias: session.meta.alias.clone(), ..Self::default() })
    }

    pub fn of_text(text: String) -> Self {
        Self {
            unfiled: vec![Entry::Said(Said { text: text.into(), ending: Ending::Finished })],
            ..Self::default()
        }
    }

    /// Newest first. The file is read only as far as this is.
    pub fn entries(&self) -> Result<Entries<'_>, FileError> {
        if let Some(MarkedFile { path, end, marks }) = &self.file {
            let cannot_read = |cause| FileError::new("read", path, cause);
            let mut messages =
                MessagesBackward::open(path, 0..*end).map_err(cannot_read)?.peekable();
            // An empty file may be one that this host does not write to.
            if messages.peek().is_some() {
                let entries = messages.map(move |message| match message.map_err(cannot_read)? {
                    prompt if prompt.role == Role::Prompt => Ok(Some(Entry::Prompt(prompt.text))),
                    said => Ok(marks.apply(said).map(Entry::Said)),
                });
                return Ok(Box::new(entries.filter_map(Result::transpose)));
            }
        }
        Ok(Box::new(self.unfiled.iter().rev().cloned().map(Ok)))
    }

    pub fn has_file(&self) -> bool {
        self.file.is_some()
    }

    /// zot saves everything but `/btw` replies.
    pub fn last_btw(&self) -> Option<&Said> {
        self.unfiled.iter().rev().filter(|_| self.has_file()).find_map(|entry| match entry {
            Entry::Said(said) if said.ending.is_answer() => Some(said),
            _ => None,
        })
    }
}
