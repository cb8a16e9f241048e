//! Puts a message where the user sees it at once, on every zot.
//!
//! zot has two ways to show one, and each has a catch.
//!
//! - `notify` has colours and can be sent at any time. But until its start-up is over, a zot with
//!   start-up notes puts it above the whole conversation, which is off the screen after a resume.
//! - `display` always goes to the bottom. But it can only be the answer to a command, and a zot
//!   without start-up notes does not paint it until something else makes it redraw.
//!
//! So until the first turn, which ends start-up, a message is a `display`, and an empty `notify`
//! follows a moment later to cause the redraw.
//!
//! Messages also pile up until the next prompt, and a pile taller than the screen freezes zot.
//! `clear_notes` removes ours, except a `display` for a command that is not named like the
//! extension. When those fill half the room, we have zot run a slash command, which also ends
//! start-up, and go on with `notify`.

use shared_protocol::{Action, Level, Outgoing};

use super::pipe::Outbox;
use crate::screen::Size;

/// A short reply always has room. zot's own rows can spare this many.
const MIN_ROWS: usize = 3;

#[derive(Default)]
pub(super) struct Messages {
    extension: &'static str,
    /// Whether zot's start-up is known to be over.
    pub can_notify: bool,
    /// Whether a `display` may still be unpainted.
    pub needs_redraw: bool,
    /// Our rows on the screen that `clear_notes` removes, and those that it does not.
    clearable_rows: usize,
    stuck_rows: usize,
}

impl Messages {
    pub fn new(extension: &'static str) -> Self {
        Self { extension, ..Self::default() }
    }

    /// A prompt ends start-up and removes all messages.
    pub fn turn_started(&mut self) {
        (self.can_notify, self.stuck_rows) = (true, 0);
    }

    pub fn should_end_startup(&self, screen: Size) -> bool {
        !self.can_notify && self.stuck_rows > screen.for_message("").height / 2
    }

    /// The room for the next message, which answers `command`.
    pub fn room(&self, screen: Size, command: &str) -> Size {
        let all = screen.for_message(if self.can_notify { self.extension } else { command });
        let height = all.height.saturating_sub(self.stuck_rows).max(MIN_ROWS.min(all.height));
        Size { height, ..all }
    }

    /// Shows `lines`, which fit into `room`. Gives the action for the command's response.
    pub fn show(
        &mut self,
        outbox: &mut Outbox,
        (level, lines): (Level, &[String]),
        command: &str,
        room: Size,
    ) -> Action {
        if self.clearable_rows + lines.len() > room.height {
            self.clear(outbox);
        }
        if self.can_notify || command == self.extension {
            self.clearable_rows += lines.len();
        } else {
            self.stuck_rows += lines.len();
        }
        let text = lines.join("\n");
        if self.can_notify {
            outbox.send(&Outgoing::Notify { level, message: &text });
            return Action::Noop;
        }
        self.needs_redraw = true;
        Action::Display { display: text }
    }

    pub fn clear(&mut self, outbox: &mut Outbox) {
        if self.clearable_rows > 0 {
            self.clear_all(outbox);
        }
    }

    /// Also removes what this extension's process showed before a `/reload-ext`.
    pub fn clear_all(&mut self, outbox: &mut Outbox) {
        self.clearable_rows = 0;
        outbox.send(&Outgoing::ClearNotes);
    }

    pub fn has_stuck_rows(&self) -> bool {
        self.stuck_rows > 0
    }

    pub fn cause_redraw(&mut self, outbox: &mut Outbox) {
        if std::mem::take(&mut self.needs_redraw) {
            outbox.send(&Outgoing::Notify { level: Level::Info, message: "" });
        }
    }
}
