//! Follows zot from session to session. It finds the open one's file, feeds the tracker with
//! events and new rows, and saves the marks that come out.

use std::io;
use std::path::Path;
use std::sync::Once;

use extension_kit::Host;
use extension_kit::cli::log;
use extension_kit::disk::{self, FileError};
use serde::{Deserialize, Serialize};
use shared_protocol::{Event, EventKind};

use super::marks::{self, Marks};
use super::tracker::{self, EventOrder, Tracker};
use super::{Conversation, ShownFile};
use crate::session::{Calls, SessionFile, locate};

#[derive(Default)]
pub struct Follower {
    /// The open session's id. Older hosts send none.
    id: Option<String>,
    /// Whether a session has started or ended since we were spawned. After `/reload-ext`,
    /// `ZOT_SESSION_FILE` names the open session, but only until that happens.
    has_switched: bool,
    alias: Option<String>,
    tail: Option<Tail>,
    tracker: Tracker,
    is_cleared: bool,
}

/// The session file, as zot adds to it. We keep it open, because zot goes on writing to it even
/// after another zot has deleted it.
struct Tail {
    file: ShownFile,
    /// The rows before this offset have gone to the tracker.
    read_up_to: u64,
    has_entries: bool,
}

/// Where the last `/clear` was. The file has no sign of it, so we hand it on to the process that
/// replaces us at `/reload-ext`. It is kept no longer, since a resume shows all messages again.
#[derive(Deserialize, Serialize)]
struct Clear {
    session_id: String,
    /// The file's length at the time.
    offset: u64,
}

/// Where to look for the open session's file.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    LikelyPlaces,
    /// Also read the first row of each of the project's sessions, which is too slow for every step.
    AllSessions,
}

impl Follower {
    pub fn observe(&mut self, event: Event, host: &Host) {
        if event.kind == EventKind::SessionEnd {
            *self = Self { has_switched: true, ..Self::default() };
            return;
        }
        let has_other_id = event.session_id.is_some() && event.session_id != self.id;
        let is_new = has_other_id || event.kind == EventKind::SessionStart;
        if is_new {
            *self = Self { id: event.session_id, has_switched: true, ..Self::default() };
        }
        self.alias = event.session_alias.or(self.alias.take());
        // `/clear` has no event of its own, but it resets zot's WIP state to Go's zero time. `/wip`
        // sends the same event with a real time.
        let is_clear =
            matches!(&event.kind, EventKind::WipChanged { since } if since.starts_with("0001-"));
        if is_new || is_clear {
            self.find_file(host, Scope::AllSessions);
        } else if matches!(event.kind, EventKind::TurnStart { .. }) {
            self.find_file(host, Scope::LikelyPlaces);
        }
        self.read_new_rows();
        if is_clear {
            self.clear(host);
        }
        // Hosts that send ids also send their events in order.
        let order = if self.id.is_some() { EventOrder::Kept } else { EventOrder::Racing };
        let marks = self.tracker.observe(event.kind, order);
        if let Some(tail) = &mut self.tail {
            for (row, mark) in marks {
                tail.file.marks.save(row, mark);
            }
        }
    }

    fn clear(&mut self, host: &Host) {
        // `/new` sends the same event as `/clear`, but then there is nothing to clear.
        let has_rows = self.tail.as_ref().is_some_and(|tail| tail.has_entries);
        if !has_rows && self.tracker.entries().is_empty() {
            return;
        }
        self.tracker.clear();
        self.is_cleared = true;
        if let Some(tail) = &mut self.tail {
            tail.file.bytes.start = tail.read_up_to;
            let session_id = tail.file.session.meta.id.clone();
            host.keep_for_reload(&Clear { session_id, offset: tail.read_up_to });
        }
    }

    pub fn conversation(&mut self, host: &Host) -> Result<Conversation, FileError> {
        self.find_file(host, Scope::AllSessions);
        self.read_new_rows();
        let tail = self.tail.as_ref();
        let mut conversation = Conversation {
            is_unidentified: tail.is_none() && self.id.is_none(),
            is_cleared: self.is_cleared,
            last_btw: tail.and_then(|_| self.tracker.last_btw()),
            // Prefer the file's alias: after `/new`, events still have that of the session before.
            alias: tail.map_or(&self.alias, |tail| &tail.file.session.meta.alias).clone(),
            ..Conversation::default()
        };
        // While the file is empty we go by the events, since some hosts never write to it.
        if let Some(Tail { file, has_entries: true, .. }) = tail {
            let marks = file.marks.snapshot(self.tracker.pending_marks())?;
            conversation.file = Some(ShownFile { marks, ..file.clone() });
        } else {
            conversation.told = self.tracker.entries();
        }
        Ok(conversation)
    }

    /// Finds the open session's file, and starts to follow it unless we do already.
    fn find_file(&mut self, host: &Host, scope: Scope) {
        // The project is unknown only after `/reload-ext`, and then the environment names the file.
        let project = host.project().unwrap_or(Path::new(""));
        let state = &host.state_dir();
        let found = match &self.id {
            Some(_) if self.tail.is_some() => None,
            Some(id) => {
                let all = (scope == Scope::AllSessions)
                    .then(|| locate::all(state, locate::folder_name(project)));
                let paths = locate::likely(state, project, self.alias.as_deref());
                let mut files =
                    paths.chain(all.into_iter().flatten()).filter_map(SessionFile::open);
                files.find(|file| file.meta.id == *id)
            }
            // Hosts without ids switch sessions without an event, so we must look every time.
            None if self.has_switched => locate::being_written(state, project),
            None => locate::being_written(state, project)
                .or_else(|| SessionFile::open(disk::inherited_session_file()?)),
        };
        let open_id = self.tail.as_ref().map(|tail| &tail.file.session.meta.id);
        if let Some(session) = found.filter(|found| Some(&found.meta.id) != open_id) {
            self.attach(session, state, host.kept_before_reload());
        }
    }

    fn attach(&mut self, session: SessionFile, state: &Path, clear: Option<Clear>) {
        static PRUNE: Once = Once::new();
        PRUNE.call_once(|| marks::prune_in_background(state, session.path.clone()));
        let read_up_to = session.len().unwrap_or(0);
        let last = session.last_message();
        let has_entries = last.is_some() || session.has_entries();
        let clear = clear.filter(|clear| clear.session_id == session.meta.id);
        self.is_cleared = clear.is_some();
        self.tracker = Tracker::after(last.as_ref());
        let bytes = clear.map_or(0, |clear| clear.offset)..read_up_to;
        let file = ShownFile { marks: Marks::of(&session, state), session: session.into(), bytes };
        self.tail = Some(Tail { file, read_up_to, has_entries });
    }

    fn read_new_rows(&mut self) {
        let Some(tail) = &mut self.tail else { return };
        if let Err(cause) = tail.read_new_rows(&mut self.tracker) {
            log(tail.file.session.failure(cause));
            self.tail = None;
        }
    }
}

impl Tail {
    fn read_new_rows(&mut self, tracker: &mut Tracker) -> io::Result<()> {
        let end = self.file.session.len()?;
        if end < self.file.bytes.end {
            return Err(io::Error::other("it has shrunk"));
        }
        let mut entries = self.file.session.entries(self.read_up_to..end, Calls::Skip);
        let new = entries.by_ref().take(tracker::MAX_ROWS).collect::<io::Result<Vec<_>>>()?;
        self.read_up_to = entries.read_up_to;
        self.file.bytes.end = end;
        for stored in new.iter().rev() {
            tracker.add_row(stored);
        }
        self.has_entries = self.has_entries || self.file.session.has_entries();
        Ok(())
    }
}
