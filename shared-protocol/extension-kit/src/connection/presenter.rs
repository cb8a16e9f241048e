//! Turns a handler's [`Reply`] into frames, and keeps track of what is on the screen.
//!
//! Two kinds of reply cannot always be sent at once:
//!
//! - zot takes text for its editor only as the answer to a command, so not after a panel's key.
//! - Until its start-up is over, zot puts a message above the whole conversation. After a resume
//!   that is off the screen.
//!
//! Such a reply is *relayed*. We keep it, and ask zot to run a command of ours with special
//! arguments, as in `/notes (pending-reply)`. Running a command ends zot's start-up, and when that
//! command arrives here, the kept reply is its answer.
//!
//! Messages are sent as `notify` frames and never with the `display` action. An older zot does not
//! paint a `display` until the next key, and `clear_notes` removes one only if the command has the
//! same name as the extension.

use std::collections::VecDeque;
use std::time::Duration;
use std::{mem, thread};

use shared_protocol::{Action, Key, Level, Outgoing, PanelSpec, PanelView};

use super::extension::{Failure, View, shield};
use super::host::{Host, Reply};
use crate::screen::{self, Pager, Panel, Size};

/// The arguments of the command that asks for a relayed reply.
const RELAY_ARGS: &str = "(pending-reply)";

const MAX_ERROR_ROWS: usize = 8;
/// The pause between closing a panel and opening it again. zot paints at most every 16 ms, and must
/// paint once in between.
const REDRAW_DELAY: Duration = Duration::from_millis(40);
/// The signal for a resize reaches only zot. So while a panel is open, we ask the terminal for its
/// size this often.
const RESIZE_POLL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Presenter {
    /// Replies that wait to be relayed.
    pending: VecDeque<Reply>,
    startup_is_over: bool,
    /// The rows of messages that we have shown since we last cleared them. Messages pile up until
    /// the next prompt, and a pile taller than the screen freezes zot.
    message_rows: usize,
    open: Option<OpenPanel>,
}

struct OpenPanel {
    view: Box<dyn View>,
    drawn_for: Size,
}

impl Presenter {
    pub fn turn_started(&mut self) {
        self.startup_is_over = true;
    }

    /// The reply that waited for this command, if it is the one that we asked zot to run.
    pub fn take_relayed(&mut self, args: &str) -> Option<Reply> {
        if args != RELAY_ARGS {
            return None;
        }
        self.startup_is_over = true;
        // No reply waits if an earlier process asked for the relay, just before a `/reload-ext`.
        // Even then the command must not reach the extension, since the user did not type it.
        Some(self.pending.pop_front().unwrap_or(Reply::Silent))
    }

    /// Shows `reply` as the answer to a command, and gives the action for zot's `command_response`.
    pub fn action(&mut self, host: &mut Host, reply: Reply) -> Action {
        let view = match reply {
            Reply::Silent => return Action::Noop,
            Reply::Insert(text) => return Action::Insert { insert: screen::inert(&text) },
            Reply::Panel(view) => view,
            Reply::Message(level, text) => {
                if self.try_notify(host, level, &text) {
                    return Action::Noop;
                }
                Box::new(Pager::new(text))
            }
        };
        // Old messages would push the top of the panel off the screen.
        if self.message_rows > 0 {
            self.clear_messages(host);
        }
        let panel = self.open.insert(OpenPanel { view, drawn_for: host.panel_size() });
        Action::OpenPanel { open_panel: PanelSpec { id: host.extension, view: panel.draw(host) } }
    }

    /// Shows a reply while no command waits for one.
    pub fn show(&mut self, host: &mut Host, reply: Reply) {
        match reply {
            Reply::Silent => {}
            Reply::Message(level, ref text) => {
                if !self.try_notify(host, level, text) {
                    self.relay(host, reply);
                }
            }
            Reply::Panel(_) | Reply::Insert(_) => self.relay(host, reply),
        }
    }

    pub fn show_failure(&mut self, host: &mut Host, failure: &Failure) {
        let text = error_text(failure, host.message_size());
        self.show(host, Reply::Message(Level::Error, text));
    }

    /// Shows a message below the earlier ones, or relays it during zot's start-up. Gives `false`,
    /// and does neither, if the message is too tall for the screen.
    fn try_notify(&mut self, host: &mut Host, level: Level, text: &str) -> bool {
        let room = host.message_size();
        let lines: Vec<_> = screen::wrap(text, room.width).take(room.height + 1).collect();
        if lines.len() > room.height {
            return false;
        }
        if !self.startup_is_over {
            self.relay(host, Reply::Message(level, text.into()));
            return true;
        }
        if self.message_rows + lines.len() > room.height {
            self.clear_messages(host);
        }
        self.message_rows += lines.len();
        host.outbox.send(&Outgoing::Notify { level, message: &lines.join("\n") });
        true
    }

    /// Removes the extension's messages from the screen, also those from before a `/reload-ext`.
    pub fn clear_messages(&mut self, host: &mut Host) {
        self.message_rows = 0;
        host.outbox.send(&Outgoing::ClearNotes);
    }

    fn relay(&mut self, host: &mut Host, reply: Reply) {
        self.pending.push_back(reply);
        let text = &format!("/{} {RELAY_ARGS}", host.own_command);
        host.outbox.send(&Outgoing::SubmitSlash { text });
    }

    pub fn press(&mut self, host: &mut Host, key: &Key) {
        // zot may have sent this key before it read our frame that closed the panel.
        let Some(open) = &mut self.open else { return };
        match shield(host.extension, || Ok(open.view.press(host, key))) {
            Ok(None) => self.redraw(host),
            Ok(Some(reply)) => {
                host.outbox.send(&Outgoing::PanelClose { panel_id: host.extension });
                self.show(host, reply);
                self.closed(host);
            }
            Err(failure) => self.show_failure(host, &failure),
        }
    }

    /// Drops the view of a panel that has closed, and shows its farewell.
    pub fn closed(&mut self, host: &mut Host) {
        let Some(open) = self.open.take() else { return };
        match shield(host.extension, || Ok(open.view.farewell())) {
            Ok(reply) => self.show(host, reply),
            Err(failure) => self.show_failure(host, &failure),
        }
    }

    /// How long zot may be silent before [`Self::refresh`] is due.
    pub fn refresh_delay(&self) -> Duration {
        if self.open.is_some() { RESIZE_POLL } else { Duration::MAX }
    }

    /// Redraws the panel if its room has changed.
    pub fn refresh(&mut self, host: &mut Host) {
        if self.open.as_ref().is_some_and(|open| open.drawn_for != host.panel_size()) {
            self.redraw(host);
        }
    }

    fn redraw(&mut self, host: &mut Host) {
        let Some(open) = &mut self.open else { return };
        let before = mem::replace(&mut open.drawn_for, host.panel_size());
        let panel_id = host.extension;
        let view = open.draw(host);
        if open.drawn_for.height >= before.height {
            host.outbox.send(&Outgoing::PanelRender { panel_id, view });
            return;
        }
        // The room has shrunk. zot has already drawn the taller panel, whose top has scrolled off,
        // and it does not repaint such rows. Only closing the panel makes it start afresh.
        host.outbox.send(&Outgoing::PanelClose { panel_id });
        if host.outbox.flush().is_ok() {
            thread::sleep(REDRAW_DELAY);
            host.outbox.send(&Outgoing::OpenPanel { panel: PanelSpec { id: panel_id, view } });
        }
    }
}

impl OpenPanel {
    fn draw(&mut self, host: &Host) -> PanelView {
        let drawn = shield(host.extension, || Ok(self.view.draw(self.drawn_for)));
        let failed = |failure: Failure| Panel { title: failure.to_string(), ..Panel::default() };
        drawn.unwrap_or_else(failed).view(self.drawn_for)
    }
}

/// A message that is too tall for the screen is shown in a pager.
impl View for Pager {
    fn draw(&mut self, size: Size) -> Panel {
        let lines = self.lines(size);
        Panel { title: self.position(), lines, footer: "↑↓ scroll · esc close".into() }
    }

    fn press(&mut self, _: &mut Host, key: &Key) -> Option<Reply> {
        self.navigate(key);
        (*key == Key::Enter).then_some(Reply::Silent)
    }
}

/// The failure as one line, cut so that it fits `room` once it is wrapped. Wrapping at spaces
/// leaves the ends of rows empty, so one row is kept in reserve.
pub(super) fn error_text(failure: &Failure, room: Size) -> String {
    let rows = room.less(0, 1).height.min(MAX_ERROR_ROWS);
    screen::fit_ends(&failure.to_string(), room.width * rows)
}
