//! The panel of `/notes browse`.

use std::rc::Rc;

use extension_kit::Host;
use extension_kit::screen::{self, Line, Pager, Panel, Size};
use shared_protocol::Key;

use super::note_list::NoteList;
use super::window::Window;
use crate::change::Change;
use crate::listing::Layout;
use crate::notebook::Notebook;
use crate::notice::Notice;
use crate::report::{Reader, Wording};
use crate::request::{Answer, Done, Request, Scope};
use crate::row::Number;
use crate::selection::Selection;

pub struct Browser {
    scope: Scope,
    list: NoteList,
    mode: Mode,
    /// Shown below the notes until the next key.
    status: Vec<String>,
    /// What closing the panel will tell, since its keys may have been meant for the editor.
    changes: Vec<String>,
    warnings: Vec<String>,
    can_undo: bool,
    affects_pins: bool,
}

enum Mode {
    List,
    Filter,
    Read(Pager),
    ConfirmDelete,
}

impl Browser {
    pub fn new(scope: Scope, notebook: Rc<Notebook>, words: &str) -> Self {
        // The space marks a last `#tag` as whole.
        let filter = if words.is_empty() { String::new() } else { format!("{words} ") };
        Self {
            scope,
            list: NoteList::new(notebook, filter),
            mode: Mode::List,
            status: Vec::new(),
            changes: Vec::new(),
            warnings: Vec::new(),
            can_undo: false,
            affects_pins: false,
        }
    }

    pub fn reading(mut self, number: Number) -> Self {
        self.list.select(number);
        self.read_selected();
        self
    }

    /// Shows the notices now. Those that the user gets only once are repeated on closing.
    pub fn tell(&mut self, window: &Window, notices: &[Notice]) {
        for notice in notices {
            let text = window.wording(Reader::Zot, &self.scope).notice(notice);
            if !matches!(notice, Notice::Strays { .. }) && !self.warnings.contains(&text) {
                self.warnings.push(text.clone());
            }
            if !self.status.contains(&text) {
                self.status.push(text);
            }
        }
    }

    /// Gives the text for zot's editor, if the key asks for that and so closes the panel.
    pub fn press(&mut self, window: &mut Window, host: &Host, key: &Key) -> Option<String> {
        self.status.clear();
        let seen = self.selected_fingerprint();
        self.run(window, host, Request::List(String::new()));
        let is_stale = self.selected_fingerprint() != seen;
        if is_stale && matches!(self.mode, Mode::Read(_)) {
            self.read_selected();
        }
        let rune = match key {
            Key::Rune { text } => Some(*text),
            Key::Delete => Some('d'),
            _ => None,
        };
        let action = match (&self.mode, rune) {
            (Mode::ConfirmDelete, _) => {
                self.mode = Mode::List;
                rune.filter(|rune| rune.eq_ignore_ascii_case(&'y')).map(|_| 'y')?
            }
            (Mode::List | Mode::Read(_), Some(rune @ ('i' | 'e' | 'p' | 'd' | 'u'))) => rune,
            _ => {
                self.navigate(key);
                return None;
            }
        };
        if action == 'u' {
            self.run(window, host, Request::Undo);
        } else if is_stale {
            self.status
                .push("that note was changed elsewhere; this is the list as it is now".into());
        } else {
            return self.act_on_selected(window, host, action);
        }
        None
    }

    pub fn panel(&mut self, size: Size) -> Panel {
        let status = self.status.iter().flat_map(|status| screen::wrap(status, size.width));
        let status: Vec<_> = status.take(size.less(0, 1).height).map(Line::plain).collect();
        // A row is kept free for the status, unless rows are scarce.
        let room = size.less(0, status.len().max(usize::from(size.height > 5)));
        let noun = if self.scope == Scope::Global { "global note" } else { "note" };
        let (title, mut lines) = match (&mut self.mode, self.list.selected()) {
            (Mode::Read(pager), Some(note)) => {
                (Layout::new(self.list.notebook(), size.width).header(note), pager.lines(room))
            }
            (Mode::ConfirmDelete, Some(note)) => {
                (format!("delete #{}?", note.number), self.list.lines(room))
            }
            (mode, _) => {
                (self.list.title(noun, matches!(mode, Mode::Filter)), self.list.lines(room))
            }
        };
        lines.extend(status);
        let footers: &[_] = match self.mode {
            Mode::List => &[
                "enter read · / filter · i insert · e edit · p pin · d delete · u undo · esc",
                "enter read · / filter · insert edit pin delete undo · esc",
            ],
            Mode::Read(_) => &[
                "↑↓ scroll · ← back · i insert · e edit · p pin · d delete · esc close",
                "↑↓ · ← back · i insert · e edit · p pin · d delete · esc",
            ],
            Mode::Filter => &["type to filter · ↑↓ move · enter done · esc close"],
            Mode::ConfirmDelete => &["y deletes it · any other key keeps it"],
        };
        let footer = footers.iter().find(|footer| screen::width(footer) <= size.width);
        Panel { title, lines, footer: (*footer.unwrap_or(&footers[footers.len() - 1])).into() }
    }

    /// What happened while the panel was open; empty if nothing did.
    pub fn closing_words(&self, window: &Window) -> String {
        let wording = window.wording(Reader::Zot, &self.scope);
        let mut lines = Vec::new();
        if !self.changes.is_empty() {
            let hint = format!("; {} takes back a removal", wording.command("undo"));
            let hint = if self.can_undo { &hint } else { "" };
            lines.push(format!("in the panel: {}{hint}", self.changes.join(", ")));
        }
        lines.extend(self.affects_pins.then(|| wording.pin_hint().into()));
        lines.extend(self.warnings.iter().cloned());
        lines.join("\n")
    }

    fn navigate(&mut self, key: &Key) {
        // Not every terminal's Home and End get through zot.
        let key = match (&self.mode, key) {
            (Mode::List | Mode::Read(_), Key::Rune { text: 'g' }) => &Key::Home,
            (Mode::List | Mode::Read(_), Key::Rune { text: 'G' }) => &Key::End,
            _ => key,
        };
        let is_handled = match &mut self.mode {
            Mode::Read(pager) => pager.navigate(key),
            Mode::Filter => self.list.navigate(key) || self.list.type_key(key),
            Mode::List | Mode::ConfirmDelete => self.list.navigate(key),
        };
        match (&self.mode, key) {
            _ if is_handled => {}
            (Mode::Filter, Key::Backspace | Key::Enter | Key::Tab)
            | (Mode::Read(_), Key::Backspace | Key::Enter | Key::Left) => self.mode = Mode::List,
            (Mode::List, Key::Rune { text: '/' }) => self.mode = Mode::Filter,
            (Mode::List, Key::Enter | Key::Right) => self.read_selected(),
            _ => {}
        }
    }

    fn act_on_selected(&mut self, window: &mut Window, host: &Host, key: char) -> Option<String> {
        let note = self.list.selected()?;
        let (selection, text) = (Selection::one(note.number), self.list.notebook().text(note));
        let change = match key {
            'i' => return Some(text.into()),
            'e' => {
                let wording = window.wording(Reader::Zot, &self.scope);
                return Some(wording.edit_command(note.number, &text));
            }
            'p' => Change::Pin(selection, !note.pinned),
            'y' => Change::Remove(selection),
            _ => {
                self.mode = Mode::ConfirmDelete;
                return None;
            }
        };
        self.run(window, host, Request::Change(change));
        None
    }

    fn run(&mut self, window: &mut Window, host: &Host, request: Request) {
        let mut outcome = window.run(host, &self.scope, request);
        match outcome.answer {
            Ok(Answer::Listed { notebook, .. }) if Rc::ptr_eq(&notebook, self.list.notebook()) => {
                // The user has been told of these lines when the file last changed.
                outcome.notices.retain(|notice| !matches!(notice, Notice::Strays { .. }));
            }
            Ok(Answer::Listed { notebook, .. }) => self.list.update(notebook),
            Ok(Answer::Done(Done::Changed(changed))) => {
                let summary = Wording::summary(&changed);
                let hint = if changed.is_undoable { "; u takes it back" } else { "" };
                self.status.push(format!("{summary}{hint}"));
                if changed.affects_pins {
                    self.status.push(window.wording(Reader::Zot, &self.scope).pin_hint().into());
                }
                self.changes.push(summary);
                self.can_undo |= changed.is_undoable;
                self.affects_pins |= changed.affects_pins;
                self.list.update(changed.notebook);
                self.mode = Mode::List;
            }
            Ok(_) => {}
            Err(error) => self.status.push(error.to_string()),
        }
        self.tell(window, &outcome.notices);
    }

    fn read_selected(&mut self) {
        let text = self.list.selected().map(|note| self.list.notebook().text(note));
        self.mode = text.map_or(Mode::List, |text| Mode::Read(Pager::new(text.into())));
    }

    /// Differs if another window has given the selected number to another note.
    fn selected_fingerprint(&self) -> Option<u64> {
        self.list.selected().map(|note| self.list.notebook().row(note).fingerprint())
    }
}
