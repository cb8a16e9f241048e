//! Follows zot from session to session. It finds the open one's file, feeds the tracker with
//! events and new rows, and saves the marks that come out.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::sync::Once;

use extension_kit::Host;
use extension_kit::cli::log;
use extension_kit::disk::{self, FileError};
use serde::{Deserialize, Serialize};
use shared_protocol::{Event, EventKind};

use super::marks::Marks;
use super::prune;
use super::snapshot::{Conversation, Source};
use super::tracker::{self, Tracker};
use crate::session::{Calls, Item, SessionFile, locate};

#[derive(Default)]
pub struct Follower {
    id: SessionId,
    alias: Option<String>,
    tail: Option<Tail>,
    tracker: Tracker,
    is_cleared: bool,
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

/// The end of the session file, as zot adds to it. zot goes on doing so if the file is deleted.
struct Tail {
    session: Rc<SessionFile>,
    marks: Marks,
    /// What zot shows of it: from the last `/clear` to its end when it was last read.
    shown: Range<u64>,
    /// The rows before this have gone to the tracker.
    read_up_to: u64,
    has_messages: bool,
}

/// The last `/clear`. The file has no sign of it, and a resume shows all messages again, so it is
/// kept only for `/reload-ext`.
#[derive(Deserialize, Serialize)]
struct Clear {
    session_id: String,
    /// The file's length at the time.
    offset: u64,
}

impl Follower {
    pub fn observe(&mut self, event: Event, host: &Host) {
        let id = match (&event.kind, event.session_id) {
            (EventKind::SessionEnd, _) => Some(SessionId::Ended),
            (_, Some(id)) => Some(SessionId::Known(id)),
            (EventKind::SessionStart, None) => Some(SessionId::Anonymous),
            (_, None) => (self.id == SessionId::Ended).then_some(SessionId::Anonymous),
        };
        let id = id.filter(|id| *id != self.id || event.kind == EventKind::SessionStart);
        let mut is_new = false;
        if let Some(id) = id {
            (*self, is_new) = (Self { id, ..Self::default() }, true);
        }
        self.alias = event.session_alias.or(self.alias.take());
        // `/wip` sends this event too, but with a real time.
        let is_clear =
            matches!(&event.kind, EventKind::WipChanged { since } if since.starts_with("0001-"));
        if is_new || is_clear || matches!(event.kind, EventKind::TurnStart { .. }) {
            self.find_file(host, is_new || is_clear);
        }
        self.read_new_rows();
        if is_clear {
            self.clear(host);
        }
        // Hosts that send ids also send their events in order.
        let marks = self.tracker.observe(event.kind, matches!(self.id, SessionId::Known(_)));
        if let Some(tail) = &mut self.tail {
            for (row, mark) in marks {
                tail.marks.save(row, mark);
            }
        }
    }

    fn clear(&mut self, host: &Host) {
        // `/new` ends with the same event.
        let has_rows = self.tail.as_ref().is_some_and(|tail| tail.has_messages);
        if !has_rows && self.tracker.entries().0.is_empty() {
            return;
        }
        self.tracker.clear();
        self.is_cleared = true;
        if let Some(tail) = &mut self.tail {
            tail.shown.start = tail.read_up_to;
            let session_id = tail.session.meta.id.clone();
            host.keep_for_reload(&Clear { session_id, offset: tail.shown.start });
        }
    }

    pub fn conversation(&mut self, host: &Host) -> Result<Conversation, FileError> {
        self.find_file(host, true);
        self.read_new_rows();
        let tail = self.tail.as_ref();
        // After `/new`, events still have the alias of the session before.
        let alias = tail.map_or(&self.alias, |tail| &tail.session.meta.alias).clone();
        // An empty file may be one that this host does not write to.
        let source = if let Some(tail) = tail.filter(|tail| tail.has_messages) {
            let marks = tail.marks.snapshot(self.tracker.pending_marks())?;
            Source::File { session: tail.session.clone(), shown: tail.shown.clone(), marks }
        } else {
            let (entries, is_truncated) = self.tracker.entries();
            let is_anonymous = matches!(self.id, SessionId::Inherited | SessionId::Anonymous);
            Source::Events {
                entries,
                is_truncated,
                is_identified: self.tail.is_some() || !is_anonymous,
            }
        };
        Ok(Conversation {
            source,
            last_btw: tail.and_then(|_| self.tracker.last_btw()),
            alias,
            is_cleared: self.is_cleared,
        })
    }

    /// Only a `thorough` search reads all of the project's sessions.
    fn find_file(&mut self, host: &Host, thorough: bool) {
        // It is unknown only after `/reload-ext`, when the environment names the session.
        let project = host.project().unwrap_or(Path::new(""));
        let state = &host.state_dir();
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
            self.attach(session, state, host.kept_before_reload());
        }
    }

    fn attach(&mut self, session: SessionFile, state: &Path, clear: Option<Clear>) {
        static PRUNE: Once = Once::new();
        PRUNE.call_once(|| prune::in_background(state, session.path.clone()));
        let (read_up_to, last) = (session.len().unwrap_or(0), session.last_message());
        let clear = clear.filter(|clear| clear.session_id == session.meta.id);
        self.is_cleared = clear.is_some();
        self.tracker = Tracker::after(last.as_ref());
        self.tail = Some(Tail {
            marks: Marks::of(&session, state),
            session: session.into(),
            shown: clear.map_or(0, |clear| clear.offset)..read_up_to,
            read_up_to,
            has_messages: last.is_some(),
        });
    }

    fn read_new_rows(&mut self) {
        let Some(tail) = &mut self.tail else { return };
        if let Err(cause) = tail.read_new_rows(&mut self.tracker) {
            log(FileError::new("read", &tail.session.path, cause));
            self.tail = None;
        }
    }
}

impl Tail {
    fn read_new_rows(&mut self, tracker: &mut Tracker) -> io::Result<()> {
        let end = self.session.len()?;
        if end < self.shown.end {
            return Err(io::Error::other("it has shrunk"));
        }
        let mut items = self.session.items(self.read_up_to..end, Calls::Skip);
        let new = items.by_ref().take(tracker::MAX_ROWS).collect::<io::Result<Vec<_>>>()?;
        (self.read_up_to, self.shown.end) = (items.read_up_to, end);
        for item in new.into_iter().rev() {
            if let Item::Message(message) = item {
                self.has_messages = true;
                tracker.add_row(&message);
            }
        }
        Ok(())
    }
}
