//! The panel of `/copy pick`. Its keys become requests.

use std::num::NonZeroUsize;

use extension_kit::screen::{self, Cursor, Line, Panel, Size, count};
use shared_protocol::Key;

use crate::conversation::Conversation;
use crate::file::IfExists;
use crate::format::Format;
use crate::receipt::Receipt;
use crate::request::{Destination, Request, What};
use crate::run::{Context, Menu, Outcome, run};
use crate::select::nth_last;

/// A shorter panel has room for the list alone.
const MIN_ROWS_FOR_PREVIEW: usize = 7;

pub(super) struct Picker {
    /// As it was when the picker opened, so that the answers keep their numbers.
    conversation: Conversation,
    context: Context,
    menu: Menu,
    format: Format,
    destination: Destination,
    cursor: Cursor,
    /// The number that the last keys spelt.
    typed: usize,
    /// What the last key did or why it failed, shown until the next.
    notice: Option<String>,
}

impl Picker {
    pub fn new(
        conversation: Conversation,
        context: Context,
        menu: Menu,
        format: Format,
        destination: Destination,
    ) -> Self {
        let mut cursor = Cursor::default();
        cursor.select(menu.cursor);
        Self { conversation, context, menu, format, destination, cursor, typed: 0, notice: None }
    }

    /// Gives a receipt if the key copied something.
    pub fn press(&mut self, key: &Key) -> Option<Receipt> {
        self.notice = None;
        let request = self.request_for(key)?;
        match run(&request, &self.context, || Ok(&self.conversation)) {
            Ok(Outcome::Delivered(mut receipt)) => {
                // The part's own number is not the one that the user saw here.
                match self.menu.choices.list[self.selected()].what {
                    What::Part { kind, .. } => receipt.label = format!("a {}", kind.noun()),
                    What::Command(_) => receipt.label = "a command".into(),
                    _ => {}
                }
                return Some(receipt);
            }
            Ok(Outcome::Choose(menu)) => (self.menu, self.cursor) = (menu, Cursor::default()),
            Ok(Outcome::AlwaysFull(on)) => {
                let effect =
                    if on { "copies the full answer" } else { "asks if the answer has code" };
                (self.menu.always_full, self.notice) = (on, Some(format!("saved: /copy {effect}")));
            }
            Ok(Outcome::Message(_) | Outcome::Printed(_)) => {}
            Err(error) => self.notice = Some(error.to_string()),
        }
        None
    }

    /// `None` for a key that only changes the panel.
    fn request_for(&mut self, key: &Key) -> Option<Request> {
        let (answer, len) = (self.menu.choices.answer, self.menu.choices.list.len());
        let (mut destination, typed) = (self.destination.clone(), std::mem::take(&mut self.typed));
        let what = match key {
            Key::Enter => self.menu.choices.list[self.selected()].what.clone(),
            Key::Rune { text: 'w' } => {
                if destination == Destination::Clipboard {
                    destination =
                        Destination::File { path: "".into(), if_exists: IfExists::Refuse };
                }
                self.menu.choices.list[self.selected()].what.clone()
            }
            Key::Left => What::Pick(answer.saturating_add(1)),
            Key::Right => What::Pick(NonZeroUsize::new(answer.get() - 1)?),
            Key::Rune { text: 'a' } => return Some(Request::SetAlwaysFull(!self.menu.always_full)),
            Key::Rune { text: 'f' } | Key::Tab => {
                self.format = self.format.next();
                return None;
            }
            Key::Rune { text } => {
                // A digit continues the number before it, if there are that many choices.
                let digit = text.to_digit(10)? as usize;
                self.typed = [typed * 10 + digit, digit].into_iter().find(|&index| index < len)?;
                self.cursor.select(self.typed);
                return None;
            }
            _ => {
                self.cursor.navigate(key, len);
                return None;
            }
        };
        Some(Request::Copy { what, format: self.format, destination })
    }

    fn selected(&self) -> usize {
        self.cursor.selected(self.menu.choices.list.len()).unwrap_or(0)
    }

    pub fn panel(&mut self, size: Size) -> Panel {
        let (list, selected) = (&self.menu.choices.list, self.selected());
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
            let switch = if self.menu.always_full { "on" } else { "off" };
            let setting = [String::new(), format!("a: always copy the full answer ({switch})")];
            (list_rows, std::iter::once(String::new()).chain(detail).chain(setting).collect())
        };
        let digits = (list.len() - 1).to_string().len();
        let summary = |index: usize| {
            format!("{index:>digits$}  {:<7} {}", list[index].word, list[index].summary(size.width))
        };
        let mut lines = self.cursor.lines(list.len(), list_rows, summary);
        lines.extend(below.into_iter().map(Line::plain));
        let (answer, choices) =
            (nth_last("answer", self.menu.choices.answer), count(list.len(), "choice"));
        let enter = if self.destination == Destination::Clipboard {
            "enter copy · w file"
        } else {
            "enter write"
        };
        let footer = format!("{enter} · ↑↓ 0-9 · ←→ answer · f format");
        Panel {
            title: format!("{answer} · {choices} · {}", self.format.name()),
            lines,
            footer: if size.width >= 70 { footer + " · esc close" } else { footer },
        }
    }
}
