//! Follows zot from session to session. It finds the open one's file, feeds the tracker with
//! events and new rows, and saves the marks that come out.

use std::path::Path;
use std::rc::Rc;
use std::sync::Once;

use extension_kit::disk::{self, FileError};
use shared_protocol::{Event, EventKind};

use super::mark::{Mark, RowId};
use super::snapshot::{Conversation, Source};
use super::tracker::{self, Tracker};
use super::{marks, prune};
use crate::session::{Role, Row, SessionFile, locate};

#[derive(Default)]
pub struct Follower {
    id: SessionId,
    alias: Option<String>,
    tail: Option<Tail>,
    tracker: Tracker,
}

#[derive(Default, PartialEq)]
enum SessionId {
    /// No event has told of a session, as after `/reload-ext`.
    #[default]
    Inherited,
    /// This host's sessions have no id.
    Anonymous,
    Known(String),
    Ended,
}

/// The end of the session file, as zot adds to it.
struct Tail {
    session: Rc<SessionFile>,
    marks: marks::Writer,
    read_up_to: u64,
    has_messages: bool,
    /// A zot that starts deletes the project's empty session files. The window that has one open
    /// goes on writing to it, so that one is still worth reading.
    was_deleted_empty: bool,
    /// It could not be read, or has shrunk.
    is_broken: bool,
    /// What zot last asked about, unless the model was switched since.
    system_prompt: Option<String>,
}

impl Tail {
    fn exists(&self) -> bool {
        disk::open_regular(&self.session.path).is_ok()
    }

    fn is_usable(&self) -> bool {
        !self.is_broken && (self.was_deleted_empty || self.exists())
    }
}

impl Follower {
    pub fn observe(&mut self, event: Event, state: &Path, project: Option<&Path>) {
        let id = match (&event.kind, event.session_id) {
            (EventKind::SessionEnd, _) => Some(SessionId::Ended),
            (_, Some(id)) => Some(SessionId::Known(id)),
            (EventKind::SessionStart, None) => Some(SessionId::Anonymous),
            (_, None) => (self.id == SessionId::Ended).then_some(SessionId::Anonymous),
        };
        let id = id.filter(|id| *id != self.id || event.kind == EventKind::SessionStart);
        let is_new = id.map(|id| *self = Self { id, ..Self::default() }).is_some();
        self.alias = event.session_alias.or(self.alias.take());
        if is_new || matches!(event.kind, EventKind::TurnStart { .. }) {
            self.find_file(state, project, is_new);
        }
        self.read_new_rows();
        // Hosts that send ids also send their events in order.
        let marks = self.tracker.observe(event.kind, matches!(self.id, SessionId::Known(_)));
        if let Some(tail) = &mut self.tail {
            for (row, mark) in marks {
                tail.marks.save(row, mark);
            }
        }
    }

    /// zot asks about its system prompt at a session's first prompt, and again only if the model
    /// or the system prompt changed, or after a `/clear`.
    pub fn observe_system_prompt(&mut self, prompt: String) {
        self.read_new_rows();
        let Some(tail) = &mut self.tail else { return };
        if tail.system_prompt.replace(prompt) == tail.system_prompt
            && let Some(message) =
                tail.session.last_message().filter(|last| last.role == Role::Prompt)
        {
            tail.marks.save(RowId::of(&message), Mark { follows_clear: true, ..Mark::default() });
        }
    }

    pub fn conversation(
        &mut self,
        state: &Path,
        project: Option<&Path>,
    ) -> Result<Conversation, FileError> {
        self.find_file(state, project, true);
        self.read_new_rows();
        let alias = self.alias.clone().or_else(|| self.tail.as_ref()?.session.meta.alias.clone());
        let tail = self.tail.as_ref().filter(|tail| tail.is_usable());
        // An empty file may be one that this host does not write to.
        let source = if let Some(tail) = tail.filter(|tail| tail.has_messages) {
            let mut marks = marks::Reader::open(state, &tail.session)?;
            marks.loaded.extend([tail.marks.saved.clone(), Rc::new(self.tracker.pending_marks())]);
            Source::File { session: tail.session.clone(), end: tail.read_up_to, marks }
        } else {
            let (entries, is_truncated) = self.tracker.entries();
            let is_anonymous = matches!(self.id, SessionId::Inherited | SessionId::Anonymous);
            Source::Events {
                entries,
                is_truncated,
                is_identified: self.tail.is_some() || !is_anonymous,
            }
        };
        Ok(Conversation { source, last_btw: tail.and_then(|_| self.tracker.last_btw()), alias })
    }

    /// Only a `thorough` search reads all of the project's sessions.
    fn find_file(&mut self, state: &Path, project: Option<&Path>, thorough: bool) {
        // It is unknown only after `/reload-ext`, when the environment names the session.
        let project = project.unwrap_or(Path::new(""));
        let found = match &self.id {
            SessionId::Known(id) if self.tail.is_none() => {
                let all = thorough.then(|| locate::all(state, locate::folder_name(project)));
                let paths = locate::likely(state, project, self.alias.as_deref());
                let mut files =
                    paths.chain(all.into_iter().flatten()).filter_map(SessionFile::open);
                files.find(|file| file.meta.id == *id)
            }
            SessionId::Known(_) | SessionId::Ended => None,
            // Hosts without ids switch sessions without an event.
            SessionId::Anonymous => locate::being_written(state, project),
            SessionId::Inherited => locate::being_written(state, project)
                .or_else(|| SessionFile::open(disk::inherited_session_file()?)),
        };
        let open_id = self.tail.as_ref().map(|tail| &tail.session.meta.id);
        if let Some(session) = found.filter(|found| Some(&found.meta.id) != open_id) {
            self.attach(session, state);
        }
    }

    fn attach(&mut self, session: SessionFile, state: &Path) {
        static PRUNE: Once = Once::new();
        PRUNE.call_once(|| prune::in_background(state, session.path.clone()));
        let (read_up_to, last) = (session.len().unwrap_or(0), session.last_message());
        self.tracker = Tracker::after(last.as_ref());
        self.tail = Some(Tail {
            marks: marks::Writer::new(state, &session),
            session: session.into(),
            read_up_to,
            has_messages: last.is_some(),
            was_deleted_empty: false,
            is_broken: false,
            system_prompt: None,
        });
    }

    fn read_new_rows(&mut self) {
        let Some(tail) = self.tail.as_mut().filter(|tail| !tail.is_broken) else { return };
        tail.was_deleted_empty |= !tail.has_messages && !tail.exists();
        let end = tail.session.len().ok().filter(|&end| end >= tail.read_up_to);
        let mut reader = tail.session.rows(tail.read_up_to..end.unwrap_or(0));
        let rows: Result<Vec<_>, _> = reader.by_ref().take(tracker::MAX_ROWS).collect();
        tail.is_broken = end.is_none() || rows.is_err();
        tail.read_up_to = reader.read_up_to.unwrap_or(tail.read_up_to);
        for row in rows.into_iter().flatten().rev() {
            match row {
                Row::Message(message) => {
                    tail.has_messages = true;
                    self.tracker.add_row(&message);
                }
                Row::Meta => tail.system_prompt = None,
                _ => {}
            }
        }
    }
}
