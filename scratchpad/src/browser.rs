//! The panel of `/notes browse`.

mod shelf;

use shared_protocol::screen::{self, count};
use shared_protocol::screen::{Cursor, Line, Pager, Panel, Size};
use shared_protocol::{Failure, Key};

use self::shelf::Shelf;
use crate::change::Change;
use crate::listing;
use crate::notebook::{Note, Notebook};
use crate::row::Number;
use crate::store::{Store, Version};

pub struct Browser {
    store: Store,
    /// The version of the file from just before the shelf was read.
    version: Option<Version>,
    shelf: Shelf,
    words: String,
    cursor: Cursor,
    mode: Mode,
    /// The result of the last key, shown until the next.
    status: Option<String>,
}

enum Mode {
    List,
    Filter,
    Read(Pager),
}

pub enum Effect {
    Redraw,
    Insert(String),
}

impl Browser {
    pub fn new(notebook: Notebook, store: Store, version: Option<Version>, words: String) -> Self {
        let status = listing::stray_warning(&notebook);
        let shelf = Shelf::new(notebook, &words);
        Self { store, version, shelf, words, cursor: Cursor::default(), mode: Mode::List, status }
    }

    pub fn reading(mut self, number: Number) -> Self {
        self.move_to(number);
        self.open_selected();
        self
    }

    pub fn press(&mut self, key: &Key) -> Effect {
        self.status = None;
        // Not every terminal's Home and End get through zot.
        let key = match (&self.mode, key) {
            (Mode::List | Mode::Read(_), Key::Rune { text: 'g' }) => &Key::Home,
            (Mode::List | Mode::Read(_), Key::Rune { text: 'G' }) => &Key::End,
            _ => key,
        };
        let has_moved = match &mut self.mode {
            Mode::Read(pager) => pager.navigate(key),
            Mode::List | Mode::Filter => self.cursor.navigate(key, self.shelf.len()),
        };
        if has_moved {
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
            | (Mode::Read(_), Key::Backspace | Key::Enter | Key::Left) => {
                self.mode = Mode::List;
            }
            (Mode::Filter, _) => {}
            (Mode::List, Key::Rune { text: '/' }) => self.mode = Mode::Filter,
            (Mode::List, Key::Enter | Key::Right) => self.open_selected(),
            _ => match self.act(key) {
                Ok(effect) => return effect,
                Err(failure) => self.status = Some(failure.to_string()),
            },
        }
        Effect::Redraw
    }

    pub fn panel(&mut self, size: Size) -> Panel {
        let height = list_height(size);

        let (title, mut rows, footer) = match (self.selected().cloned(), &mut self.mode) {
            (Some(note), Mode::Read(pager)) => (
                self.shelf
                    .layout
                    .lead(&note, &self.shelf.notebook.row(&note))
                    .trim_end()
                    .to_owned(),
                pager.lines(size.less(0, 1)),
                "↑↓ scroll · ← back · i insert · p pin · d delete · esc close",
            ),
            (_, mode) => {
                let typing = matches!(mode, Mode::Filter);
                let rows = self.cursor.lines(self.shelf.len(), height, |position| {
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
            rows.push(Line::plain(listing::nothing_found(&self.words)));
        }
        if let Some(status) = &self.status {
            let status: Vec<_> = screen::wrap(status, size.width).map(Line::plain).collect();
            rows.truncate(size.height.saturating_sub(status.len()));
            rows.extend(status);
        }
        Panel { title, lines: rows, footer: footer.into() }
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

    fn open_selected(&mut self) {
        if let Some(note) = self.selected() {
            self.mode = Mode::Read(Pager::new(self.shelf.notebook.row(note).text.into()));
        }
    }

    /// The keys that reach the file.
    fn act(&mut self, key: &Key) -> Result<Effect, Failure> {
        let changed = match key {
            Key::Rune { text: 'i' } => {
                let note = self.confirmed_selection()?;
                return Ok(Effect::Insert(self.shelf.notebook.row(&note).text.into()));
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
fn list_height(size: Size) -> usize {
    size.height - 1
}
