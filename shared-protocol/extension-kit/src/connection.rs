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

/// Whether the process should [`serve`] zot. Otherwise it is being used as a shell tool.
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

/// The events that every extension subscribes to. The connection itself needs them, to follow the
/// project's folder and to know how much room zot leaves on the screen.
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
        // Register only after `hello_ack`. It names the project, whose files can add commands.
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
                let reply = match self.presenter.take_relayed(&args) {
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
                let edited = match system_prompt {
                    Some(prompt) => self.edit_system_prompt(&prompt),
                    None => Ok(None),
                };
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
                // zot may report only the width.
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

    /// `prompt` with the extension's section added, or `None` if it has nothing to add.
    fn edit_system_prompt(&mut self, prompt: &str) -> Result<Option<String>, Failure> {
        // zot asks for the system prompt just before it announces the turn.
        self.presenter.turn_started();
        let section = shield(E::NAME, || self.extension.prompt_section(&mut self.host))?;
        Ok(section.map(|section| format!("{prompt}\n\n{section}")))
    }

    /// Runs a handler for a frame that zot expects no answer to, and shows any failure to the user.
    fn react(&mut self, handler: impl FnOnce(&mut E, &mut Host) -> Result<(), Failure>) {
        if let Err(failure) = shield(E::NAME, || handler(&mut self.extension, &mut self.host)) {
            self.presenter.show_failure(&mut self.host, &failure);
        }
    }

    /// As [`Self::react`], for a handler that can fail only by a panic.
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
            // zot draws an error above all messages. An earlier command's message would then be the
            // last line on the screen, and look like the reply to this one.
            self.presenter.clear_messages(&mut self.host);
            let error = Some(error_text(&failure, self.host.screen().for_message("")));
            self.host.outbox.send(&Outgoing::CommandResponse { id, action: Action::Noop, error });
        }
    }

    fn answer_tool(&mut self, id: &str, result: Result<String, Failure>) {
        let outbox = &mut self.host.outbox;
        let sent = result.and_then(|text| {
            let content = [Content::Text { text: &text }];
            Ok(outbox.try_send(&Outgoing::ToolResult { id, content, is_error: false })?)
        });
        if let Err(failure) = sent {
            let content = [Content::Text { text: &error_text(&failure, Size::default()) }];
            outbox.send(&Outgoing::ToolResult { id, content, is_error: true });
        }
    }

    fn answer_intercept(&mut self, id: &str, edited: Result<Option<String>, Failure>) {
        let outbox = &mut self.host.outbox;
        let sent = edited.and_then(|system_prompt| {
            Ok(outbox.try_send(&Outgoing::EventInterceptResponse { id, system_prompt })?)
        });
        if let Err(failure) = sent {
            // zot holds the turn back until it has an answer, so tell it to keep its own prompt.
            outbox.send(&Outgoing::EventInterceptResponse { id, system_prompt: None });
            self.presenter.show_failure(&mut self.host, &failure);
        }
    }
}
