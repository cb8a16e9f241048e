//! The panel of `/copy pick`.

use std::num::NonZeroUsize;

use extension_kit::screen::{self, Cursor, Line, Panel, Size, count};
use extension_kit::{Host, Reply, View};
use shared_protocol::Key;

use crate::choices::{self, Choice};
use crate::deliver::{Context, deliver};
use crate::error::Error;
use crate::file::IfExists;
use crate::receipt::Receipt;
use crate::request::{Caller, Destination, Request, What};
use crate::select::{nth_last, select};
use crate::settings::Settings;

/// A shorter panel has room for the list alone.
const MIN_ROWS_FOR_PREVIEW: usize = 7;

pub(super) struct Picker {
    /// Its conversation stays as it was when the picker opened, so the answers keep their numbers.
    context: Context,
    /// The request that opened the picker, with the answer and the format that are chosen now.
    request: Request,
    choices: Vec<Choice>,
    always_full: bool,
    cursor: Cursor,
    /// The row number that the last keys spelt, which another digit may continue.
    typed: usize,
    /// What the last key did or why it failed, shown until the next.
    notice: Option<String>,
}

impl Picker {
    pub fn new(context: Context, request: Request, choices: Vec<Choice>) -> Result<Self, Error> {
        let always_full = Settings::load(&context.state)?.always_full;
        let mut cursor = Cursor::default();
        // Whoever asked for a part does not want row 0, the whole answer.
        cursor.select(usize::from(request.what.is_part()));
        Ok(Self { context, request, choices, always_full, cursor, typed: 0, notice: None })
    }

    /// Gives a receipt if the key copied something.
    fn obey(&mut self, key: &Key) -> Result<Option<Receipt>, Error> {
        let len = self.choices.len();
        let typed = std::mem::take(&mut self.typed);
        match key {
            Key::Rune { text: 'w' } if self.request.destination == Destination::Clipboard => {
                let file = Destination::File { path: "".into(), if_exists: IfExists::Refuse };
                return self.copy(file).map(Some);
            }
            Key::Enter | Key::Rune { text: 'w' } => {
                return self.copy(self.request.destination.clone()).map(Some);
            }
            Key::Left => self.go_to(self.request.nth() + 1)?,
            Key::Right if self.request.nth() > 1 => self.go_to(self.request.nth() - 1)?,
            Key::Rune { text: 'a' } => {
                let on =
                    Settings::save_always_full(&self.context.state, !self.always_full)?.always_full;
                let effect =
                    if on { "copies the full answer" } else { "asks if the answer has code" };
                self.always_full = on;
                self.notice = Some(format!("saved: /copy {effect}"));
            }
            Key::Rune { text: 'f' } | Key::Tab => self.request.format = self.request.format.next(),
            Key::Rune { text } if let Some(digit) = text.to_digit(10) => {
                // A digit continues the number before it, if there are that many choices.
                let digit = digit as usize;
                if let Some(index) = [typed * 10 + digit, digit].into_iter().find(|&it| it < len) {
                    self.typed = index;
                    self.cursor.select(index);
                }
            }
            _ => drop(self.cursor.navigate(key, len)),
        }
        Ok(None)
    }

    /// Shows the Nth answer from the end.
    fn go_to(&mut self, nth: usize) -> Result<(), Error> {
        let request =
            Request { what: What::Pick, count: NonZeroUsize::new(nth), ..self.request.clone() };
        self.choices = select(&self.context.conversation, &request, Caller::Zot)?.choices;
        self.request = request;
        self.cursor = Cursor::default();
        Ok(())
    }

    /// Copies the chosen row by making the request for it, so that it gets the same receipt and
    /// warnings as if the user had typed its words.
    fn copy(&self, destination: Destination) -> Result<Receipt, Error> {
        let Choice { what, ref number, .. } = self.choices[self.selected()];
        let count = if what == What::Command { number.parse().ok() } else { self.request.count };
        let part = Some(number.clone());
        let request = Request { what, count, part, destination, ..self.request };
        let selection = select(&self.context.conversation, &request, Caller::Zot)?;
        deliver(selection, &request, &self.context)
    }

    fn selected(&self) -> usize {
        self.cursor.selected(self.choices.len()).unwrap_or(0)
    }
}

impl View for Picker {
    fn press(&mut self, host: &mut Host, key: &Key) -> Option<Reply> {
        self.notice = None;
        let receipt = self.obey(key);
        if let Err(error) = &receipt {
            self.notice = Some(error.to_string());
        }
        Some(super::reply(host, &receipt.ok()??))
    }

    fn draw(&mut self, size: Size) -> Panel {
        let list = &self.choices;
        let selected = self.selected();
        let notice = screen::wrap(self.notice.as_deref().unwrap_or(""), size.width);
        let (list_rows, below): (usize, Vec<String>) = if size.height < MIN_ROWS_FOR_PREVIEW {
            let notice: Vec<_> = notice.take(size.height - 1).collect();
            (size.height - notice.len(), notice)
        } else {
            // Two blank rows and the setting surround the preview. Its height suits the whole
            // answer, so that the list does not jump as the cursor moves.
            let list_rows = list.len().min(size.height / 2);
            let room = size.height - list_rows - 3;
            let room = list[0].part.text().lines().take(room).count().max(room.min(3));
            let preview = list[selected].part.text().lines().filter(|_| self.notice.is_none());
            let preview = preview.map(|line| format!("│ {}", screen::fit(line, size.width)));
            let detail = notice.chain(preview).chain(std::iter::repeat(String::new())).take(room);
            let switch = if self.always_full { "on" } else { "off" };
            let setting = [String::new(), format!("a: always copy the full answer ({switch})")];
            (list_rows, std::iter::once(String::new()).chain(detail).chain(setting).collect())
        };
        let digits = (list.len() - 1).to_string().len();
        let nth = self.request.nth();
        let words_width = choices::words_width(list, nth);
        let row = |index: usize| {
            format!("{index:>digits$}  {}", list[index].row(nth, words_width, size.width))
        };
        let mut lines = self.cursor.lines(list.len(), list_rows, row);
        lines.extend(below.into_iter().map(Line::plain));
        let answer = nth_last("answer", nth);
        let choices = count(list.len(), "choice");
        let enter = if self.request.destination == Destination::Clipboard {
            "enter copy · w file"
        } else {
            "enter write"
        };
        let footer = format!("{enter} · ↑↓ 0-9 · ←→ answer · f format");
        Panel {
            title: format!("{answer} · {choices} · {}", self.request.format.name()),
            lines,
            footer: if size.width >= 70 { footer + " · esc close" } else { footer },
        }
    }
}
