//! The handshake, and the loop that turns frames into handler calls.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use crate::incoming::{Incoming, Request};
use crate::outgoing::{Action, Content, Outgoing, PanelSpec};
use crate::{Extension, Failure, Host, Level, Reply, SessionMeta};
use crate::{inbox, inherited_session_file, log, screen};

/// The manifest's one argument, which tells a start by zot from one in a shell.
pub const SERVE_FLAG: &str = "--serve";

pub fn started_by_zot() -> bool {
    std::env::args_os().skip(1).eq([SERVE_FLAG])
}

/// Talks to zot over standard input and output until it leaves.
pub fn serve(extension: impl Extension) -> ExitCode {
    let mut connection = Connection::new(extension, io::stdout());
    let outcome = connection
        .shake_hands(|| inbox::read_frame(&mut io::stdin().lock()))
        .and_then(|open| if open { connection.run(inbox::open()?) } else { Ok(()) });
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

struct Connection<E, W> {
    extension: E,
    host: Host,
    output: W,
}

impl<E: Extension, W: Write> Connection<E, W> {
    fn new(extension: E, output: W) -> Self {
        Self { extension, host: Host::new(E::IDENTITY.name), output }
    }

    /// Gives whether zot is still there.
    fn shake_hands(
        &mut self,
        mut next_frame: impl FnMut() -> Option<Incoming>,
    ) -> io::Result<bool> {
        self.host.send(&Outgoing::Hello {
            name: E::IDENTITY.name,
            version: E::IDENTITY.version,
            capabilities: E::CAPABILITIES,
        });
        self.host.flush(&mut self.output)?;
        while E::REGISTERS_PER_PROJECT && self.host.project().is_err() {
            match next_frame() {
                None | Some(Incoming::Shutdown) => return Ok(false),
                Some(frame) => self.run([frame])?,
            }
        }
        self.observe(E::register);
        self.host.send(&Outgoing::Subscribe {
            // The first two keep `Host::project` current.
            events: &[&["session_start", "turn_start"], E::EVENTS].concat(),
            intercept: if E::EDITS_SYSTEM_PROMPT { &["before_agent_start"] } else { &[] },
        });
        self.host.send(&Outgoing::Ready);
        self.host.flush(&mut self.output)?;
        Ok(true)
    }

    fn run(&mut self, frames: impl IntoIterator<Item = Incoming>) -> io::Result<()> {
        frames.into_iter().try_for_each(|frame| {
            self.handle(frame);
            self.host.flush(&mut self.output)
        })
    }

    fn handle(&mut self, frame: Incoming) {
        match frame {
            Incoming::HelloAck { capabilities, cwd } => {
                self.host.capabilities = capabilities;
                self.host.launch_folder = cwd.clone().unwrap_or_default();
                self.host.follow(cwd);
                // After `/cd` and `/reload-ext`, `cwd` is still the launch folder and no event
                // follows. Only the inherited session knows the live one.
                let session = inherited_session_file().and_then(|file| SessionMeta::read(&file));
                self.host.follow(session.map(|meta| meta.cwd).filter(|cwd| cwd.is_dir()));
            }
            Incoming::CommandInvoked { id, name, args } => {
                let reply = self.shield(|extension, host| extension.command(host, &name, &args));
                self.answer_command(&id, reply);
            }
            Incoming::ToolCall { id, name, args } => {
                let result = self.shield(|extension, host| extension.tool(host, &name, args));
                self.answer_tool(&id, result);
            }
            Incoming::EventIntercept { id, cwd, system_prompt } => {
                self.host.follow(cwd);
                let edited = system_prompt.map_or(Ok(None), |prompt| {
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
            Incoming::Event(mut event) => {
                self.host.follow(event.cwd.take());
                self.observe(|extension, host| extension.event(host, event));
            }
            Incoming::ToolResult(result) => {
                self.react(|extension, host| extension.tool_result(host, result));
            }
            Incoming::PanelKey { panel_id, key } => {
                self.react(|extension, host| extension.panel_key(host, &panel_id, key));
            }
            Incoming::PanelClose { panel_id } => {
                self.observe(|extension, _| extension.panel_closed(&panel_id));
            }
            Incoming::PanelResize { width } => self.host.panel_size.set_screen_width(width),
            Incoming::Shutdown => self.host.send(&Outgoing::ShutdownAck),
            Incoming::Unknown => {}
        }
    }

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

    /// Runs a handler that has no reply to carry its failure.
    fn react(&mut self, handler: impl FnOnce(&mut E, &mut Host) -> Result<(), Failure>) {
        if let Err(failure) = self.shield(handler) {
            self.host.notify(Level::Error, &failure.to_string());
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
            let action = self.action_for(reply);
            Ok(self.host.try_send(&Outgoing::CommandResponse { id, action, error: None })?)
        });
        if let Err(failure) = sent {
            let error = Some(screen::error_line(&failure.to_string()));
            self.host.send(&Outgoing::CommandResponse { id, action: Action::Noop, error });
        }
    }

    fn action_for(&mut self, reply: Reply) -> Action {
        match reply {
            Reply::Silent => Action::Noop,
            // zot paints a `notify` at once, but a `display` action only at the next key.
            Reply::Message(level, text) => {
                self.host.notify(level, &text);
                Action::Noop
            }
            Reply::Insert(text) => Action::Insert { insert: screen::inert(&text) },
            Reply::Panel(panel) => {
                // Old messages would push the top of the panel off the screen.
                self.host.clear_messages();
                let view = panel.view(self.host.panel_size);
                Action::OpenPanel { open_panel: PanelSpec { id: panel.id, view } }
            }
        }
    }

    fn answer_tool(&mut self, id: &str, result: Result<String, Failure>) {
        let mut send = |text: &str, is_error| {
            self.host.try_send(&Outgoing::ToolResult {
                id,
                content: [Content::Text { text }],
                is_error,
            })
        };
        if let Err(failure) = result.and_then(|text| Ok(send(&text, false)?)) {
            send(&screen::error_line(&failure.to_string()), true).unwrap_or_else(log);
        }
    }

    fn answer_intercept(&mut self, id: &str, edited: Result<Option<String>, Failure>) {
        let mut send = |system_prompt| {
            self.host.try_send(&Outgoing::EventInterceptResponse { id, system_prompt })
        };
        if let Err(failure) = edited.and_then(|prompt| Ok(send(prompt)?)) {
            send(None).unwrap_or_else(log);
            self.host.notify(Level::Error, &failure.to_string());
        }
    }
}

#[cfg(test)]
mod tests;
