//! The panel of `/notes browse`. It reads the notes again for every key.

use extension_kit::screen::{self, Cursor, Line, Pager, Panel, Size, count};
use extension_kit::{Host, Reply, View};
use shared_protocol::{Key, Level};

use crate::error::Error;
use crate::notes::{Change, Changed, Entry, Scope, Selection};
use crate::run::Caller;
use crate::search;
use crate::ui::listing::{self, Layout, Times};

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
    /// What closing the panel will tell, since its keys may have been meant for the editor.
    changes: Vec<String>,
    warnings: Vec<String>,
    can_undo: bool,
    pin_hint: Option<String>,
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
        self.tell();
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
            let layout = Layout::new(self.entries.iter(), Times::Ages, room.width);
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
            let hint = format!("; {} takes back a removal or a tick", self.caller.command("undo"));
            let hint = if self.can_undo { &hint } else { "" };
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
            // The space marks a last `#tag` as whole.
            filter: if words.is_empty() { String::new() } else { format!("{words} ") },
            entries: Vec::new(),
            nothing_found: String::new(),
            cursor: Cursor::default(),
            mode: Mode::List,
            status: Vec::new(),
            changes: Vec::new(),
            warnings: Vec::new(),
            can_undo: false,
            pin_hint: None,
        };
        browser.refresh()?;
        browser.tell();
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
        let action = match (&self.mode, rune) {
            (Mode::ConfirmDelete, Some('y' | 'Y')) => {
                self.mode = Mode::List;
                'y'
            }
            (Mode::List | Mode::Read(_), Some(rune @ ('i' | 'e' | 'p' | 'x' | 'd' | 'u'))) => rune,
            _ => {
                self.navigate(key);
                return Ok(None);
            }
        };
        if action == 'u' {
            let changed = self.caller.undo()?;
            self.report(changed)?;
        } else if is_stale {
            self.status
                .push("that note was changed elsewhere; this is the list as it is now".into());
        } else if let Some(entry) = seen {
            return self.act_on(&entry, action);
        }
        Ok(None)
    }

    /// `3 of 65 notes · /port_`, where the caret shows that keys go into the filter.
    fn title(&self) -> String {
        let noun = if self.caller.scope == Scope::Global { "global note" } else { "note" };
        let place = self.cursor.selected(self.entries.len()).map_or(0, |place| place + 1);
        let position = format!("{place} of {}", count(self.entries.len(), noun));
        let filter = screen::fit_end(&self.filter, 30);
        match (&self.mode, self.selected()) {
            (Mode::Read(_), Some(entry)) => listing::header(entry),
            (Mode::ConfirmDelete, Some(entry)) => format!("delete {}?", entry.name),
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

    fn act_on(&mut self, entry: &Entry, key: char) -> Result<Option<String>, Error> {
        match (key, entry.number()) {
            ('i', _) => return Ok(Some(entry.row.text.to_string())),
            (_, None) => {
                self.status.push(format!("change a team note in its file, {}", entry.file));
            }
            ('e', Some(number)) => {
                return Ok(Some(self.caller.edit_command(number, &entry.row.text)));
            }
            ('d', _) => self.mode = Mode::ConfirmDelete,
            (_, Some(number)) => {
                let selection = Selection::one(number);
                let changed = self.caller.apply(&match key {
                    'p' => Change::Pin(selection, !entry.row.is_pinned()),
                    'x' => Change::Done(selection, !entry.row.done),
                    _ => Change::Remove(selection),
                })?;
                self.report(changed)?;
            }
        }
        Ok(None)
    }

    /// The cursor stays on its note, or at its place if that is gone, ticked off or reopened.
    fn refresh(&mut self) -> Result<(), Error> {
        let all = self.caller.entries()?;
        let found = search::holding(&all, &self.filter);
        let is_same = |a: &Entry, b: &Entry| a.name == b.name && a.row.done == b.row.done;
        if let Some(old) = self.selected()
            && let Some(place) = found.iter().position(|entry| is_same(entry, old))
        {
            self.cursor.select(place);
        }
        self.entries = found.into_iter().cloned().collect();
        self.nothing_found = listing::nothing_found(&all, &self.filter);
        Ok(())
    }

    fn report(&mut self, changed: Changed) -> Result<(), Error> {
        let hint = if changed.is_undoable { "; u takes it back" } else { "" };
        self.status.push(format!("{}{hint}", changed.summary));
        if changed.affects_pins {
            self.status.push(self.pin_hint.insert(self.caller.pin_hint()).clone());
        }
        self.changes.push(changed.summary);
        self.can_undo |= changed.is_undoable;
        self.mode = Mode::List;
        self.refresh()
    }

    /// Shows each notice when it first comes, and again on closing.
    fn tell(&mut self) {
        for text in self.caller.take_notices() {
            if !self.warnings.contains(&text) {
                self.warnings.push(text.clone());
                self.status.push(text);
            }
        }
    }

    fn read_selected(&mut self) {
        let text = self.selected().map(|entry| entry.row.text.to_string());
        self.mode = text.map_or(Mode::List, |text| Mode::Read(Pager::new(text)));
    }
}
