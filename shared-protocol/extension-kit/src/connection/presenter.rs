//! Turns a handler's [`Reply`] into frames, and keeps track of the open panel.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;
use std::{mem, thread};

use shared_protocol::{Action, Key, Level, Outgoing, PanelSpec, PanelView};

use super::extension::Extension;
use super::host::{Host, Reply};
use crate::screen::{self, Pager, Panel, Size};

/// Some replies can only be the answer to a command. To give one at another time, we have zot run
/// the extension's main command with these words, and answer that.
const RELAY_ARGS: &str = "(pending-reply)";

/// zot paints at most every 16 ms. This is long enough for that, and too short to notice.
const REDRAW_DELAY: Duration = Duration::from_millis(20);
/// The signal for a resize reaches only zot, so an open panel asks this often.
const RESIZE_POLL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Presenter {
    pending: VecDeque<Reply>,
    open: Option<OpenPanel>,
}

struct OpenPanel {
    /// A message that was too tall for the screen. Without one, the panel is the extension's.
    pager: Option<Pager>,
    drawn_for: Size,
}

impl Presenter {
    /// The reply that waited for this command, if it is the one that we asked zot to run.
    pub fn take_pending(&mut self, host: &mut Host, args: &str) -> Option<Reply> {
        let reply = self.pending.pop_front_if(|_| args == RELAY_ARGS)?;
        host.messages.can_notify |= host.messages.should_end_startup(host.screen());
        Some(reply)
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
            Reply::Message(level, text) => match show_message(host, level, &text) {
                Some(action) => return action,
                None => Some(Pager::new(text)),
            },
        };
        // Old messages would push the top of the panel off the screen.
        host.messages.clear(&mut host.outbox);
        let panel = self.open.insert(OpenPanel { pager, drawn_for: host.panel_size() });
        let view = panel.draw(extension);
        Action::OpenPanel { open_panel: PanelSpec { id: E::IDENTITY.name, view } }
    }

    /// After a command's response has been sent.
    pub fn command_answered(&mut self, host: &mut Host) {
        if self.pending.is_empty() && host.messages.should_end_startup(host.screen()) {
            self.relay(host, Reply::Silent);
        }
    }

    /// Shows a reply while no command waits for one.
    pub fn show(&mut self, host: &mut Host, reply: Reply) {
        if let Reply::Message(level, text) = &reply
            && host.messages.can_notify
            && show_message(host, *level, text).is_some()
        {
            return;
        }
        if !matches!(reply, Reply::Silent) {
            self.relay(host, reply);
        }
    }

    fn relay(&mut self, host: &mut Host, reply: Reply) {
        self.pending.push_back(reply);
        let text = &format!("/{} {RELAY_ARGS}", host.main_command);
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
    pub fn refresh_delay(&self, host: &Host) -> Duration {
        match &self.open {
            _ if host.messages.needs_redraw => REDRAW_DELAY,
            Some(_) => RESIZE_POLL,
            None => Duration::MAX,
        }
    }

    pub fn refresh(&mut self, extension: &mut impl Extension, host: &mut Host) {
        host.messages.cause_redraw(&mut host.outbox);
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
            thread::sleep(2 * REDRAW_DELAY);
            host.outbox.send(&Outgoing::OpenPanel { panel: PanelSpec { id: panel_id, view } });
        }
    }
}

/// Gives the action for a command's response, or `None` if the screen cannot hold `text`.
fn show_message(host: &mut Host, level: Level, text: &str) -> Option<Action> {
    let room = host.message_size();
    let lines: Vec<_> = screen::wrap(text, room.width).take(room.height + 1).collect();
    if lines.len() > room.height {
        return None;
    }
    let command = host.command.as_deref().unwrap_or_default();
    Some(host.messages.show(&mut host.outbox, (level, &lines), command, room))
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
