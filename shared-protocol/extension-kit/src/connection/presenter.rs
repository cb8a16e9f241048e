//! Turns a handler's [`Reply`] into frames, and keeps track of what is on the screen.
//!
//! Two replies cannot always be given at once. Text for the editor can only be the answer to a
//! command. And until its start-up is over, zot may put a message above the whole conversation,
//! which is off the screen after a resume. Both are *relayed*: we have zot run a command of ours,
//! which also ends its start-up, and give the reply then.
//!
//! A message is never a `display`, because not every zot paints that at once, and `clear_notes`
//! does not remove it unless the command is named like the extension.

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
/// zot paints at most every 16 ms. This is long enough for that, and too short to notice.
const REDRAW_DELAY: Duration = Duration::from_millis(40);
/// The signal for a resize reaches only zot, so an open panel asks this often.
const RESIZE_POLL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Presenter {
    /// Replies that wait to be relayed.
    pending: VecDeque<Reply>,
    startup_is_over: bool,
    /// Messages pile up until the next prompt, and a pile taller than the screen freezes zot.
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
    pub fn take_pending(&mut self, args: &str) -> Option<Reply> {
        if args != RELAY_ARGS {
            return None;
        }
        self.startup_is_over = true;
        // No reply waits if it was the process before a `/reload-ext` that asked. The arguments
        // must not reach the extension even then, since the user did not type them.
        Some(self.pending.pop_front().unwrap_or(Reply::Silent))
    }

    /// The action that answers the command in hand.
    pub fn action(&mut self, host: &mut Host, reply: Reply) -> Action {
        let view = match reply {
            Reply::Silent => return Action::Noop,
            Reply::Insert(text) => return Action::Insert { insert: screen::inert(&text) },
            Reply::Panel(view) => view,
            Reply::Message(level, text) if self.notify(host, level, &text) => return Action::Noop,
            Reply::Message(_, text) => Box::new(Pager::new(text)),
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
            Reply::Message(level, text) if self.notify(host, level, &text) => {}
            reply => self.relay(host, reply),
        }
    }

    pub fn show_failure(&mut self, host: &mut Host, failure: &Failure) {
        let text = error_text(failure, host.message_size());
        self.show(host, Reply::Message(Level::Error, text));
    }

    /// Shows a message below the earlier ones, unless the screen cannot hold it.
    fn notify(&mut self, host: &mut Host, level: Level, text: &str) -> bool {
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

    /// Also removes what the process before a `/reload-ext` showed.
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
        // A key can cross with the frame that closes the panel.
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
        let (panel_id, view) = (host.extension, open.draw(host));
        if open.drawn_for.height >= before.height {
            return host.outbox.send(&Outgoing::PanelRender { panel_id, view });
        }
        // zot has already drawn the old panel on the shorter screen, and it does not repaint rows
        // that have scrolled off. Only closing a panel makes it start afresh.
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

/// For a message that is too tall for the screen.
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

/// One line, which will be wrapped. A row of `room` is left for the gaps that wrapping makes.
pub(super) fn error_text(failure: &Failure, room: Size) -> String {
    let rows = room.less(0, 1).height.min(MAX_ERROR_ROWS);
    screen::fit_ends(&failure.to_string(), room.width * rows)
}
