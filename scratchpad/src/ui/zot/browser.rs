//! The panel of `/notes browse`. It reads the notes again for every key.

use extension_kit::screen::{self, Cursor, Line, Pager, Panel, Size, count};
use extension_kit::{Host, Reply, View};
use shared_protocol::{Key, Level};

use crate::error::Error;
use crate::notes::{Change, Changed, Entry, Scope, Selection};
use crate::run::Caller;
use crate::search;
use crate::ui::listing::{self, Layout, Style};
use crate::ui::verb;

pub struct Browser {
    caller: Caller,
    filter: String,
    /// The notes that pass the filter.
    entries: Vec<Entry>,
    /// What the panel says if there are none.
    nothing_found: String,
    cursor: Cursor,
    mode: Mode,
    /// Shown below the notes until the next key.
    status: Vec<String>,
    /// What the keys have changed. Closing the panel lists it, since the user may have typed those
    /// keys for zot's editor without noticing the panel.
    changes: Vec<String>,
    /// The notices so far. Each is shown when it first comes, and again on closing.
    warnings: Vec<String>,
    /// Whose notes each removal or tick was made in, the newest last. A search also shows global
    /// notes, and `u` must take back the change that the user has just seen.
    undoable: Vec<Scope>,
    pin_hint: Option<String>,
}

/// What a key does to the selected note.
#[derive(Clone, Copy)]
enum Action {
    Edit,
    TogglePin,
    ToggleDone,
    AskToDelete,
    Delete,
}

enum Mode {
    List,
    Filter,
    Read(Pager),
    ConfirmDelete,
}

impl View for Browser {
    fn press(&mut self, _: &mut Host, key: &Key) -> Option<Reply> {
        self.status.clear();
        let handled = self.handle(key);
        let notices = self.caller.take_notices();
        self.warn(notices);
        if let Err(error) = &handled {
            self.status.push(error.to_string());
        }
        handled.ok()?.map(Reply::Insert)
    }

    fn draw(&mut self, size: Size) -> Panel {
        let status = self.status.iter().flat_map(|status| screen::wrap(status, size.width));
        let status: Vec<_> = status.take(size.less(0, 1).height).map(Line::plain).collect();
        // A row is kept free for the status, unless rows are scarce.
        let room = size.less(0, status.len().max(usize::from(size.height > 5)));
        let title = self.title();
        let mut lines = if let Mode::Read(pager) = &mut self.mode {
            pager.lines(room)
        } else if self.entries.is_empty() {
            vec![Line::plain(&self.nothing_found)]
        } else {
            let layout = Layout::new(self.entries.iter(), Style::Zot, room.width);
            self.cursor.lines(self.entries.len(), room.height, |at| layout.line(&self.entries[at]))
        };
        lines.extend(status);
        let footers: &[_] = match self.mode {
            Mode::List => &[
                "enter read · / filter · i insert · e edit · p pin · x done · d delete · u undo",
                "enter · / filter · x done · insert edit pin delete undo",
            ],
            Mode::Read(_) => &[
                "↑↓ scroll · ← back · i insert · e edit · p pin · x done · d delete · esc",
                "↑↓ · ← back · x done · insert edit pin delete · esc",
            ],
            Mode::Filter => &["type to filter · ↑↓ move · enter ends typing · esc close"],
            Mode::ConfirmDelete => &["y deletes it · any other key keeps it"],
        };
        let footer = footers.iter().find(|footer| screen::width(footer) <= size.width);
        Panel { title, lines, footer: (*footer.unwrap_or(&footers[footers.len() - 1])).into() }
    }

    /// What happened while the panel was open.
    fn farewell(&self) -> Reply {
        let mut lines = Vec::new();
        if !self.changes.is_empty() {
            let undo =
                self.undoable.last().map(|&scope| self.caller.in_scope(scope).command("undo"));
            let hint = undo.map(|undo| format!("; {undo} takes back a removal or a tick"));
            let hint = hint.unwrap_or_default();
            lines.push(format!("in the panel: {}{hint}", self.changes.join(", ")));
        }
        lines.extend(self.pin_hint.clone());
        lines.extend(self.warnings.clone());
        if lines.is_empty() { Reply::Silent } else { Reply::Message(Level::Info, lines.join("\n")) }
    }
}

impl Browser {
    pub fn open(caller: Caller, words: &str) -> Result<Self, Error> {
        let mut browser = Self {
            caller,
            // Without the space, a `#tag` at the end would count as still being typed.
            filter: if words.is_empty() { String::new() } else { format!("{words} ") },
            entries: Vec::new(),
            nothing_found: String::new(),
            cursor: Cursor::default(),
            mode: Mode::List,
            status: Vec::new(),
            changes: Vec::new(),
            warnings: Vec::new(),
            undoable: Vec::new(),
            pin_hint: None,
        };
        browser.refresh()?;
        let notices = browser.caller.take_notices();
        browser.warn(notices);
        Ok(browser)
    }

    /// Gives the text for zot's editor, if the key asks for that.
    fn handle(&mut self, key: &Key) -> Result<Option<String>, Error> {
        if matches!(self.mode, Mode::Filter) && self.type_into_filter(key) {
            self.refresh()?;
            self.cursor.select(0);
            return Ok(None);
        }
        let seen = self.selected().cloned();
        self.refresh()?;
        let is_stale = self.selected() != seen.as_ref();
        if is_stale && matches!(self.mode, Mode::Read(_)) {
            self.read_selected();
        }
        let rune = match key {
            Key::Rune { text } => Some(*text),
            Key::Delete => Some('d'),
            _ => None,
        };
        let takes_actions = matches!(self.mode, Mode::List | Mode::Read(_));
        let action = match rune {
            Some('y' | 'Y') if matches!(self.mode, Mode::ConfirmDelete) => {
                self.mode = Mode::List;
                Action::Delete
            }
            Some('i') if takes_actions && !is_stale => return Ok(seen.map(|entry| entry.row.text)),
            Some('e') if takes_actions => Action::Edit,
            Some('p') if takes_actions => Action::TogglePin,
            Some('x') if takes_actions => Action::ToggleDone,
            Some('d') if takes_actions => Action::AskToDelete,
            Some('u') if takes_actions => return self.undo().map(|()| None),
            _ => {
                self.navigate(key);
                return Ok(None);
            }
        };
        if is_stale {
            self.status
                .push("that note was changed elsewhere; this is the list as it is now".into());
            return Ok(None);
        }
        seen.map_or(Ok(None), |entry| self.act_on(&entry, action))
    }

    /// `3 of 65 notes · /port_`, where the caret shows that keys go into the filter.
    fn title(&self) -> String {
        let noun = if self.caller.scope == Scope::Global { "global note" } else { "note" };
        let place = self.cursor.selected(self.entries.len()).map_or(0, |place| place + 1);
        let position = format!("{place} of {}", count(self.entries.len(), noun));
        let filter = screen::fit_end(&self.filter, 30);
        match (&self.mode, self.selected()) {
            (Mode::Read(_), Some(entry)) => listing::header(entry),
            (Mode::ConfirmDelete, Some(entry)) => format!("delete {}?", entry.label()),
            (Mode::Filter, _) => format!("{position} · /{filter}_"),
            _ if filter.is_empty() => position,
            _ => format!("{position} · /{filter}"),
        }
    }

    fn selected(&self) -> Option<&Entry> {
        Some(&self.entries[self.cursor.selected(self.entries.len())?])
    }

    /// Gives whether `key` changed the filter.
    fn type_into_filter(&mut self, key: &Key) -> bool {
        match key {
            Key::Rune { text } => self.filter.push(*text),
            Key::Backspace => return self.filter.pop().is_some(),
            _ => return false,
        }
        true
    }

    fn navigate(&mut self, key: &Key) {
        // Not every terminal's Home and End get through zot.
        let key = match key {
            Key::Rune { text: 'g' } => &Key::Home,
            Key::Rune { text: 'G' } => &Key::End,
            _ => key,
        };
        match (&mut self.mode, key) {
            (Mode::ConfirmDelete, _)
            | (Mode::Filter, Key::Backspace | Key::Enter | Key::Tab)
            | (Mode::Read(_), Key::Backspace | Key::Enter | Key::Left) => self.mode = Mode::List,
            (Mode::List, Key::Rune { text: '/' }) => self.mode = Mode::Filter,
            (Mode::List, Key::Enter | Key::Right) => self.read_selected(),
            (Mode::Read(pager), _) => pager.navigate(key),
            _ => _ = self.cursor.navigate(key, self.entries.len()),
        }
    }

    /// Gives the text for zot's editor, if the action asks for that.
    fn act_on(&mut self, entry: &Entry, action: Action) -> Result<Option<String>, Error> {
        let Some(number) = entry.number() else {
            self.status.push(format!("change a team note in its file, {}", entry.file));
            return Ok(None);
        };
        let mut caller = self.caller.in_scope(entry.scope);
        let selection = Selection::one(number);
        let change = match action {
            Action::Edit => {
                return Ok(Some(caller.edit_command(number, &entry.row.text)));
            }
            Action::AskToDelete => {
                self.mode = Mode::ConfirmDelete;
                return Ok(None);
            }
            Action::Delete => Change::Remove(selection),
            Action::TogglePin if entry.row.is_pinned() => Change::Unpin(selection),
            Action::TogglePin => Change::Pin(selection),
            Action::ToggleDone if entry.row.done => Change::Reopen(selection),
            Action::ToggleDone => Change::TickOff(selection),
        };
        let outcome = caller.apply(&change).map(|changed| {
            let summary = caller.summary(&changed);
            (changed, summary)
        });
        self.report(caller, outcome).map(|()| None)
    }

    fn undo(&mut self) -> Result<(), Error> {
        let mut caller = self.caller.in_scope(self.undoable.pop().unwrap_or(self.caller.scope));
        let outcome = verb::undo(&mut caller);
        self.report(caller, outcome)
    }

    /// Reads the notes again. The cursor follows its note, unless that is gone, or has been ticked off
    /// or reopened, which moves it to the other end of the list. The cursor then keeps its place.
    fn refresh(&mut self) -> Result<(), Error> {
        let all = if self.filter.trim().is_empty() {
            self.caller.entries()?
        } else {
            self.caller.entries_with_global()?
        };
        let found = search::holding(&all, &self.filter);
        let is_same = |a: &Entry, b: &Entry| {
            a.name == b.name && a.scope == b.scope && a.row.done == b.row.done
        };
        if let Some(old) = self.selected()
            && let Some(place) = found.iter().position(|entry| is_same(entry, old))
        {
            self.cursor.select(place);
        }
        self.entries = found.into_iter().cloned().collect();
        self.nothing_found = listing::nothing_found(&all, &self.filter);
        Ok(())
    }

    /// Shows what `caller` has changed, in the words that come with it, and any notices.
    fn report(
        &mut self,
        mut caller: Caller,
        outcome: Result<(Changed, String), Error>,
    ) -> Result<(), Error> {
        if let Ok((changed, summary)) = &outcome {
            let hint = if changed.is_undoable { "; u takes it back" } else { "" };
            self.status.push(format!("{summary}{hint}"));
            self.changes.push(summary.clone());
            if changed.is_undoable {
                self.undoable.push(caller.scope);
            }
            if changed.affects_pins() {
                self.pin_hint = Some(caller.pin_hint());
                self.status.extend(self.pin_hint.clone());
            }
            self.mode = Mode::List;
        }
        self.warn(caller.take_notices());
        outcome.and_then(|_| self.refresh())
    }

    fn warn(&mut self, notices: Vec<String>) {
        for text in notices {
            if !self.warnings.contains(&text) {
                self.warnings.push(text.clone());
                self.status.push(text);
            }
        }
    }

    fn read_selected(&mut self) {
        let text = self.selected().map(|entry| entry.row.text.clone());
        self.mode = text.map_or(Mode::List, |text| Mode::Read(Pager::new(text)));
    }
}
