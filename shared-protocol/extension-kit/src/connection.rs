//! The conversation with zot: the handshake, then a handler call for each frame.

mod extension;
mod host;
mod pipe;
mod presenter;
mod project;

use std::io;
use std::process::ExitCode;
use std::sync::mpsc::RecvTimeoutError;

use shared_protocol::{Action, Content, Event, EventKind, Incoming, Outgoing, Request};

use self::extension::shield;
pub use self::extension::{Extension, Failure, View};
pub use self::host::{Host, Reply};
use self::pipe::Inbox;
use self::presenter::{Presenter, error_text};
pub use self::project::NoProject;
use self::project::Project;
use crate::cli::log;
use crate::screen::Size;

/// The manifest's one argument, which tells a start by zot from one in a shell.
pub const SERVE_FLAG: &str = "--serve";

pub fn started_by_zot() -> bool {
    std::env::args_os().skip(1).eq([SERVE_FLAG])
}

/// Talks to zot over standard input and output until it leaves.
pub fn serve<E: Extension>(extension: E) -> ExitCode {
    let mut connection =
        Connection { extension, host: Host::new(E::NAME), presenter: Presenter::default() };
    let outcome = connection.run();
    // Freeing what the extension holds would only delay zot's exit.
    std::mem::forget(connection);
    match outcome {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            log(format_args!("lost the connection to zot: {cause}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// The connection itself needs these, to know the project and the room on the screen.
const EVENTS: &[&str] =
    &["session_start", "session_end", "user_prompt_submit", "turn_start", "turn_end"];

struct Connection<E> {
    extension: E,
    host: Host,
    presenter: Presenter,
}

impl<E: Extension> Connection<E> {
    fn run(&mut self) -> io::Result<()> {
        self.host.outbox.send(&Outgoing::Hello {
            name: E::NAME,
            version: E::VERSION,
            capabilities: E::CAPABILITIES,
        });
        self.host.outbox.flush()?;
        // Registering waits for `hello_ack`, which names the project: its files can add commands.
        let Some(hello_ack) = pipe::read_frame(&mut io::stdin().lock()) else { return Ok(()) };
        self.handle(hello_ack);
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
                Err(RecvTimeoutError::Timeout) => self.presenter.refresh(&mut self.host),
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            self.host.outbox.flush()?;
        }
    }

    fn handle(&mut self, frame: Incoming) {
        match frame {
            Incoming::HelloAck { capabilities, cwd } => {
                self.host.capabilities = capabilities;
                self.host.project = Project::launched_in(cwd.unwrap_or_default(), E::NAME);
            }
            Incoming::CommandInvoked { id, name, args } => {
                self.host.own_command.clone_from(&name);
                let reply = match self.presenter.take_pending(&args) {
                    Some(reply) => Ok(reply),
                    None => {
                        shield(E::NAME, || self.extension.command(&mut self.host, &name, &args))
                    }
                };
                self.answer_command(&id, reply);
            }
            Incoming::ToolCall { id, name, args } => {
                let result = shield(E::NAME, || self.extension.tool(&mut self.host, &name, args));
                self.answer_tool(&id, result);
            }
            Incoming::EventIntercept { id, cwd, system_prompt } => {
                self.host.project.follow(cwd);
                let edited = system_prompt.map_or(Ok(None), |prompt| {
                    self.presenter.turn_started();
                    let section =
                        shield(E::NAME, || self.extension.prompt_section(&mut self.host))?;
                    Ok(section.map(|section| format!("{prompt}\n\n{section}")))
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
            Incoming::PanelKey { key } => self.presenter.press(&mut self.host, &key),
            Incoming::PanelClose => self.presenter.closed(&mut self.host),
            Incoming::PanelResize { width, height } => {
                let height = if height == 0 { self.host.reported_size.height } else { height };
                self.host.reported_size = Size { width, height };
                self.presenter.refresh(&mut self.host);
            }
            Incoming::Shutdown => self.host.outbox.send(&Outgoing::ShutdownAck),
            Incoming::Unknown => {}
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

    /// Runs a handler for a frame that zot expects no answer to.
    fn react(&mut self, handler: impl FnOnce(&mut E, &mut Host) -> Result<(), Failure>) {
        if let Err(failure) = shield(E::NAME, || handler(&mut self.extension, &mut self.host)) {
            self.presenter.show_failure(&mut self.host, &failure);
        }
    }

    fn observe(&mut self, handler: impl FnOnce(&mut E, &mut Host)) {
        self.react(|extension, host| {
            handler(extension, host);
            Ok(())
        });
    }

    fn answer_command(&mut self, id: &str, reply: Result<Reply, Failure>) {
        let sent = reply.and_then(|reply| {
            let action = self.presenter.action(&mut self.host, reply);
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
            self.presenter.show_failure(&mut self.host, &failure);
        }
    }
}
