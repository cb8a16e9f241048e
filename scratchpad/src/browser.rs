//! The panel of `/notes browse`.

mod shelf;

use shared_protocol::screen::{self, count};
use shared_protocol::{Failure, Key, Panel, PanelSize, Row, Scroll};

use self::shelf::Shelf;
use crate::change::Change;
use crate::listing;
use crate::notebook::{Note, Notebook};
use crate::row::Number;
use crate::store::{Store, Version};

pub const PANEL_ID: &str = "notes";

pub struct Browser {
    store: Store,
    /// The version of the file from just before the shelf was read.
    version: Option<Version>,
    shelf: Shelf,
    words: String,
    cursor: Scroll,
    mode: Mode,
    /// The result of the last key, shown until the next.
    status: Option<String>,
}

enum Mode {
    List,
    Filter,
    Read { lines: Vec<String>, cursor: Scroll },
}

pub enum Effect {
    Redraw,
    Insert(Number),
}

impl Browser {
    pub fn new(notebook: Notebook, store: Store, version: Option<Version>, words: String) -> Self {
        let status = listing::stray_warning(&notebook);
        let shelf = Shelf::new(notebook, &words);
        Self { store, version, shelf, words, cursor: Scroll::default(), mode: Mode::List, status }
    }

    pub fn reading(mut self, number: Number, size: PanelSize) -> Self {
        self.move_to(number);
        self.open_selected(size);
        self
    }

    pub fn press(&mut self, key: &Key, size: PanelSize) -> Effect {
        self.status = None;
        // Not every terminal's Home and End get through zot.
        let key = match (&self.mode, key) {
            (Mode::List | Mode::Read { .. }, Key::Rune { text: 'g' }) => &Key::Home,
            (Mode::List | Mode::Read { .. }, Key::Rune { text: 'G' }) => &Key::End,
            _ => key,
        };
        let (cursor, len) = match &mut self.mode {
            Mode::Read { lines, cursor } => (cursor, lines.len()),
            Mode::List | Mode::Filter => (&mut self.cursor, self.shelf.len()),
        };
        if cursor.navigate(key, len, list_height(size)) {
            return Effect::Redraw;
        }
        match (&self.mode, key) {
            (Mode::Filter, Key::Rune { text }) => {
                self.words.push(*text);
                self.shelf.narrow(&self.words);
                self.cursor.select(0);
            }
            (Mode::Filter, Key::Backspace) if self.words.pop().is_some() => {
                self.shelf.filter(&self.words);
            }
            (Mode::Filter, Key::Backspace | Key::Enter | Key::Tab)
            | (Mode::Read { .. }, Key::Backspace | Key::Enter | Key::Left) => {
                self.mode = Mode::List;
            }
            (Mode::Filter, _) => {}
            (Mode::List, Key::Rune { text: '/' }) => self.mode = Mode::Filter,
            (Mode::List, Key::Enter | Key::Right) => self.open_selected(size),
            _ => match self.act(key) {
                Ok(effect) => return effect,
                Err(failure) => self.status = Some(failure.to_string()),
            },
        }
        Effect::Redraw
    }

    pub fn panel(&mut self, size: PanelSize) -> Panel {
        let height = list_height(size);

        let (title, mut rows, footer) = match (self.selected().cloned(), &mut self.mode) {
            (Some(note), Mode::Read { lines, cursor }) => (
                self.shelf
                    .layout
                    .lead(&note, &self.shelf.notebook.row(&note))
                    .trim_end()
                    .to_owned(),
                cursor.rows(lines.len(), height, |line| lines[line].clone()),
                "↑↓ scroll · ← back · i insert · p pin · d delete · esc close",
            ),
            (_, mode) => {
                let typing = matches!(mode, Mode::Filter);
                let rows = self.cursor.rows(self.shelf.len(), height, |position| {
                    let note = self.shelf.note(position);
                    let row = self.shelf.notebook.row(note);
                    self.shelf.layout.lead(note, &row) + &screen::fit(&row.text, size.width)
                });
                let footer = if typing {
                    "type to filter · ↑↓ move · enter done · esc close"
                } else {
                    "↑↓ move · enter read · / filter · i insert · p pin · d delete · u undo · esc"
                };
                (self.list_title(typing), rows, footer)
            }
        };
        if rows.is_empty() {
            rows.push(Row::plain(listing::nothing_found(&self.words)));
        }
        if let Some(status) = &self.status {
            let status: Vec<_> = screen::wrap(status, size.width).map(Row::plain).collect();
            rows.truncate(size.rows.saturating_sub(status.len()));
            rows.extend(status);
        }
        Panel { id: PANEL_ID, title, rows, footer: footer.into() }
    }

    fn list_title(&self, typing: bool) -> String {
        let position = self.cursor.selected(self.shelf.len()).map_or(0, |position| position + 1);
        let place = format!("{position} of {}", count(self.shelf.len(), "note"));
        let caret = if typing { "_" } else { "" };
        if typing || !self.words.is_empty() {
            format!("{place} · /{}{caret}", screen::fit_end(&self.words, 40))
        } else {
            place
        }
    }

    fn selected(&self) -> Option<&Note> {
        self.cursor.selected(self.shelf.len()).map(|position| self.shelf.note(position))
    }

    fn move_to(&mut self, number: Number) {
        if let Some(position) = self.shelf.position(number) {
            self.cursor.select(position);
        }
    }

    fn open_selected(&mut self, size: PanelSize) {
        if let Some(note) = self.selected() {
            let lines = screen::wrap(&self.shelf.notebook.row(note).text, size.width).collect();
            self.mode = Mode::Read { lines, cursor: Scroll::default() };
        }
    }

    /// The keys that reach the file.
    fn act(&mut self, key: &Key) -> Result<Effect, Failure> {
        let changed = match key {
            Key::Rune { text: 'i' } => {
                return Ok(Effect::Insert(self.confirmed_selection()?.number));
            }
            Key::Rune { text: 'u' } => self.store.undo()?,
            Key::Rune { text: 'p' } => {
                let note = self.confirmed_selection()?;
                self.store.apply(&Change::Pin(note.number, !note.pinned))?
            }
            Key::Rune { text: 'd' } | Key::Delete => {
                let note = self.confirmed_selection()?;
                self.store.apply(&Change::Remove([note.number].into()))?
            }
            _ => return Ok(Effect::Redraw),
        };
        self.status = Some(changed.report("u"));
        self.reload()?;
        Ok(Effect::Redraw)
    }

    /// The selected note, unless another window has since given its number to other text.
    fn confirmed_selection(&mut self) -> Result<Note, Failure> {
        let identity = |browser: &Self| {
            browser
                .selected()
                .map(|note| (note.number, browser.shelf.notebook.row(note).text.into_owned()))
        };
        let seen = identity(self);
        if self.store.version() != self.version {
            self.reload()?;
            if identity(self) != seen {
                return Err("that note was changed elsewhere; this is the list as it is now".into());
            }
        }
        Ok(self.selected().ok_or("no note is selected")?.clone())
    }

    fn reload(&mut self) -> Result<(), Failure> {
        let selected = self.selected().map(|note| note.number);
        let version = self.store.version();
        self.shelf = Shelf::new(self.store.read()?, &self.words);
        self.version = version;
        self.mode = Mode::List;
        if let Some(number) = selected {
            self.move_to(number);
        }
        Ok(())
    }
}

/// The last row is for the status.
fn list_height(size: PanelSize) -> usize {
    size.rows - 1
}
