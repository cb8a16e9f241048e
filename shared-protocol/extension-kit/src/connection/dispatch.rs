//! The handshake, and the loop that calls a handler for each frame.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::RecvTimeoutError;

use shared_protocol::{Action, Content, Event, EventKind, Incoming, Key, Level, Outgoing, Request};

use super::extension::{Extension, Failure};
use super::host::{Host, Reply};
use super::pipe::{self, Inbox};
use super::presenter::Presenter;
use super::project::Project;
use crate::cli::log;
use crate::screen::{self, Size};

/// The connection itself needs these, to know the project and the room on the screen.
const EVENTS: &[&str] =
    &["session_start", "session_end", "user_prompt_submit", "turn_start", "turn_end"];
const MAX_ERROR_ROWS: usize = 8;

pub(super) struct Connection<E> {
    extension: E,
    host: Host,
    presenter: Presenter,
}

impl<E: Extension> Connection<E> {
    pub fn new(extension: E) -> Self {
        Self { extension, host: Host::new(E::IDENTITY.name), presenter: Presenter::default() }
    }

    pub fn run(&mut self) -> io::Result<()> {
        self.host.outbox.send(&Outgoing::Hello {
            name: E::IDENTITY.name,
            version: E::IDENTITY.version,
            capabilities: E::CAPABILITIES,
        });
        self.host.outbox.flush()?;
        if E::REGISTERS_PER_PROJECT {
            let Some(hello_ack) = pipe::read_frame(&mut io::stdin().lock()) else { return Ok(()) };
            self.handle(hello_ack);
        }
        self.observe(E::register);
        self.host.outbox.send(&Outgoing::Subscribe {
            events: &[EVENTS, E::EVENTS].concat(),
            intercept: if E::EDITS_SYSTEM_PROMPT { &["before_agent_start"] } else { &[] },
        });
        self.host.outbox.send(&Outgoing::Ready);
        self.host.outbox.flush()?;

        let inbox = Inbox::open()?;
        loop {
            match inbox.receive(self.presenter.refresh_delay()) {
                Ok(frame) => self.handle(frame),
                Err(RecvTimeoutError::Timeout) => {
                    self.presenter.refresh(&mut self.extension, &mut self.host);
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            self.host.outbox.flush()?;
        }
    }

    fn handle(&mut self, frame: Incoming) {
        match frame {
            Incoming::HelloAck { capabilities, cwd } => {
                self.host.capabilities = capabilities;
                self.host.project = Project::launched_in(cwd.unwrap_or_default(), E::IDENTITY.name);
            }
            Incoming::CommandInvoked { id, name, args } => {
                self.host.own_command.clone_from(&name);
                let reply = match self.presenter.take_pending(&args) {
                    Some(reply) => Ok(reply),
                    None => self.shield(|extension, host| extension.command(host, &name, &args)),
                };
                self.answer_command(&id, reply);
            }
            Incoming::ToolCall { id, name, args } => {
                let result = self.shield(|extension, host| extension.tool(host, &name, args));
                self.answer_tool(&id, result);
            }
            Incoming::EventIntercept { id, cwd, system_prompt } => {
                self.host.project.follow(cwd);
                let edited = system_prompt.map_or(Ok(None), |prompt| {
                    self.presenter.turn_started();
                    self.shield(|extension, host| extension.system_prompt(host, prompt))
                });
                self.answer_intercept(&id, edited);
            }
            Incoming::Malformed { request, cause } => {
                let failure = Failure::from(format!("cannot read zot's request: {cause}"));
                log(&failure);
                match request {
                    Request::CommandInvoked { id } => self.answer_command(&id, Err(failure)),
                    Request::ToolCall { id } => self.answer_tool(&id, Err(failure)),
                    Request::EventIntercept { id } => self.answer_intercept(&id, Ok(None)),
                }
            }
            Incoming::Event(event) => self.event(event),
            Incoming::ToolResult(result) => {
                self.react(|extension, host| extension.tool_result(host, result));
            }
            Incoming::PanelKey { key } if self.presenter.has_panel() => self.panel_key(key),
            Incoming::PanelClose => {
                if self.presenter.closed() {
                    self.react(|extension, _| Ok(extension.panel_closed()));
                }
            }
            Incoming::PanelResize { width, height } => {
                let height = if height == 0 { self.host.reported_size.height } else { height };
                self.host.reported_size = Size { width, height };
                self.presenter.refresh(&mut self.extension, &mut self.host);
            }
            Incoming::Shutdown => self.host.outbox.send(&Outgoing::ShutdownAck),
            // A key can cross with the frame that closes the panel.
            Incoming::PanelKey { .. } | Incoming::Unknown => {}
        }
        for reply in std::mem::take(&mut self.host.later) {
            self.presenter.show(&mut self.host, reply);
        }
    }

    fn event(&mut self, mut event: Event) {
        if event.kind == EventKind::SessionEnd {
            self.host.project.session_ended();
        } else {
            self.host.project.follow(event.cwd.take());
        }
        self.host.activity.follow(&event.kind);
        if matches!(event.kind, EventKind::TurnStart { .. }) {
            self.presenter.turn_started();
        }
        self.observe(|extension, host| extension.event(host, event));
    }

    fn panel_key(&mut self, key: Key) {
        let reply = match self.presenter.pager_key(&key) {
            Some(reply) => Ok(reply),
            None => self.shield(|extension, host| extension.panel_key(host, key)),
        };
        match reply {
            Ok(reply) => self.presenter.after_key(&mut self.extension, &mut self.host, reply),
            Err(failure) => self.show_failure(&failure),
        }
    }

    /// Runs a handler, and turns its panic into a failure.
    fn shield<T>(
        &mut self,
        handler: impl FnOnce(&mut E, &mut Host) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        catch_unwind(AssertUnwindSafe(|| handler(&mut self.extension, &mut self.host)))
            .unwrap_or_else(|_| {
                let name = E::IDENTITY.name;
                Err(format!("internal error; `zot ext logs {name}` has the details").into())
            })
    }

    /// Runs a handler for a frame that zot expects no answer to.
    fn react(&mut self, handler: impl FnOnce(&mut E, &mut Host) -> Result<Reply, Failure>) {
        match self.shield(handler) {
            Ok(reply) => self.presenter.show(&mut self.host, reply),
            Err(failure) => self.show_failure(&failure),
        }
    }

    fn observe(&mut self, handler: impl FnOnce(&mut E, &mut Host)) {
        self.react(|extension, host| {
            handler(extension, host);
            Ok(Reply::Silent)
        });
    }

    fn show_failure(&mut self, failure: &Failure) {
        let reply = Reply::Message(Level::Error, error_text(failure, self.host.message_size()));
        self.presenter.show(&mut self.host, reply);
    }

    fn answer_command(&mut self, id: &str, reply: Result<Reply, Failure>) {
        let sent = reply.and_then(|reply| {
            let action = self.presenter.action(&mut self.extension, &mut self.host, reply);
            Ok(self.host.outbox.try_send(&Outgoing::CommandResponse { id, action, error: None })?)
        });
        if let Err(failure) = sent {
            // zot draws an error above all messages, where an earlier success would seem to answer
            // this command.
            self.presenter.clear_messages(&mut self.host);
            let error = Some(error_text(&failure, self.host.screen().for_message("")));
            self.host.outbox.send(&Outgoing::CommandResponse { id, action: Action::Noop, error });
        }
    }

    fn answer_tool(&mut self, id: &str, result: Result<String, Failure>) {
        let mut send = |text: &str, is_error| {
            let content = [Content::Text { text }];
            self.host.outbox.try_send(&Outgoing::ToolResult { id, content, is_error })
        };
        if let Err(failure) = result.and_then(|text| Ok(send(&text, false)?)) {
            send(&error_text(&failure, Size::default()), true).unwrap_or_else(log);
        }
    }

    fn answer_intercept(&mut self, id: &str, edited: Result<Option<String>, Failure>) {
        let mut send = |system_prompt| {
            self.host.outbox.try_send(&Outgoing::EventInterceptResponse { id, system_prompt })
        };
        if let Err(failure) = edited.and_then(|prompt| Ok(send(prompt)?)) {
            send(None).unwrap_or_else(log);
            self.show_failure(&failure);
        }
    }
}

/// One line, which will be wrapped. A row of `room` is left for the gaps that wrapping makes.
fn error_text(failure: &Failure, room: Size) -> String {
    let rows = room.less(0, 1).height.min(MAX_ERROR_ROWS);
    screen::fit_ends(&failure.to_string(), room.width * rows)
}
