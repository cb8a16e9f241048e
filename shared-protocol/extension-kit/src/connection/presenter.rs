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
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;
use std::{mem, thread};

use shared_protocol::{Action, Key, Level, Outgoing, PanelSpec, PanelView};

use super::extension::Extension;
use super::host::{Host, Reply};
use crate::screen::{self, Pager, Panel, Size};

/// The arguments of the command that asks for a relayed reply.
const RELAY_ARGS: &str = "(pending-reply)";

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
    /// A message that was too tall for the screen. Without one, the panel is the extension's.
    pager: Option<Pager>,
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
        // None waits if the process before a `/reload-ext` asked. The words are still no input.
        Some(self.pending.pop_front().unwrap_or(Reply::Silent))
    }

    /// The action that answers the command in hand.
    pub fn action<E: Extension>(
        &mut self,
        extension: &mut E,
        host: &mut Host,
        reply: Reply,
    ) -> Action {
        let pager = match reply {
            Reply::Silent => return Action::Noop,
            Reply::Insert(text) => return Action::Insert { insert: screen::inert(&text) },
            Reply::Panel => None,
            Reply::Message(level, text) if self.notify(host, level, &text) => return Action::Noop,
            Reply::Message(_, text) => Some(Pager::new(text)),
        };
        // Old messages would push the top of the panel off the screen.
        if self.message_rows > 0 {
            self.clear_messages(host);
        }
        let panel = self.open.insert(OpenPanel { pager, drawn_for: host.panel_size() });
        let view = panel.draw(extension);
        Action::OpenPanel { open_panel: PanelSpec { id: E::IDENTITY.name, view } }
    }

    /// Shows a reply while no command waits for one.
    pub fn show(&mut self, host: &mut Host, reply: Reply) {
        match reply {
            Reply::Silent => {}
            Reply::Message(level, text) if self.notify(host, level, &text) => {}
            reply => self.relay(host, reply),
        }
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

    pub fn has_panel(&self) -> bool {
        self.open.is_some()
    }

    /// What `key` does to the panel, unless that is for the extension to say.
    pub fn pager_key(&mut self, key: &Key) -> Option<Reply> {
        self.open.as_mut()?.pager.as_mut()?.navigate(key);
        Some(if *key == Key::Enter { Reply::Silent } else { Reply::Panel })
    }

    /// Redraws the panel, or closes it and shows any other reply.
    pub fn after_key<E: Extension>(&mut self, extension: &mut E, host: &mut Host, reply: Reply) {
        if matches!(reply, Reply::Panel) {
            return self.redraw(extension, host);
        }
        self.open = None;
        host.outbox.send(&Outgoing::PanelClose { panel_id: E::IDENTITY.name });
        self.show(host, reply);
    }

    /// Gives whether the panel that the user closed was the extension's own.
    pub fn closed(&mut self) -> bool {
        self.open.take().is_some_and(|open| open.pager.is_none())
    }

    /// How long zot may be silent before [`Self::refresh`] is due.
    pub fn refresh_delay(&self) -> Duration {
        if self.has_panel() { RESIZE_POLL } else { Duration::MAX }
    }

    /// Redraws the panel if its room has changed.
    pub fn refresh(&mut self, extension: &mut impl Extension, host: &mut Host) {
        if self.open.as_ref().is_some_and(|open| open.drawn_for != host.panel_size()) {
            self.redraw(extension, host);
        }
    }

    fn redraw<E: Extension>(&mut self, extension: &mut E, host: &mut Host) {
        let Some(open) = &mut self.open else { return };
        let before = mem::replace(&mut open.drawn_for, host.panel_size());
        let (panel_id, view) = (E::IDENTITY.name, open.draw(extension));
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
    fn draw(&mut self, extension: &mut impl Extension) -> PanelView {
        let size = self.drawn_for;
        let panel = match &mut self.pager {
            Some(pager) => {
                let lines = pager.lines(size);
                Panel {
                    title: pager.position(), lines, footer: "↑↓ scroll · esc close".into()
                }
            }
            None => {
                catch_unwind(AssertUnwindSafe(|| extension.panel(size))).unwrap_or_else(|_| Panel {
                    title: "internal error; the log has the details".into(),
                    ..Panel::default()
                })
            }
        };
        panel.view(size)
    }
}
