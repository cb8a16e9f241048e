//! zot, as a handler sees it, and what a handler can show there.

use std::collections::HashSet;

use serde_json::Value;
use shared_protocol::{FrameTooLarge, Level, Outgoing};

use super::extension::View;
use super::pipe::Outbox;
use super::project::Project;
use crate::screen::{self, Activity, Size, editor_frame_rows};

/// What a handler shows to the user.
pub enum Reply {
    Silent,
    /// Any text is safe here: control characters are made visible, and long lines are wrapped. It
    /// opens as a panel if the screen cannot hold it.
    Message(Level, String),
    Panel(Box<dyn View>),
    /// Text to put into the editor, without submitting it.
    Insert(String),
}

/// A handler's way to ask things of zot. The frames that this makes are sent when the handler
/// returns.
#[derive(Default)]
pub struct Host {
    pub(super) extension: &'static str,
    pub(super) outbox: Outbox,
    pub(super) project: Project,
    pub(super) activity: Activity,
    pub(super) capabilities: Vec<String>,
    /// The size in zot's last `panel_resize`. It is used only where there is no terminal to ask.
    pub(super) reported_size: Size,
    /// A command that zot routes to this extension, for relaying replies (see `presenter`). Another
    /// extension may have taken a name that we registered, so this is the one that zot last sent
    /// us. Until it has sent one, it is the first that we registered.
    pub(super) own_command: String,
    registered: HashSet<String>,
    /// How many tools we have asked zot to run, which numbers the calls.
    tool_calls: u64,
}

impl Host {
    pub(super) fn new(extension: &'static str) -> Self {
        Self { extension, ..Self::default() }
    }

    /// Whether this zot has named the capability, such as `call_tool`, in its `hello_ack`.
    pub fn offers(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|offered| offered == capability)
    }

    /// The room that a message has right now.
    pub fn message_size(&self) -> Size {
        self.screen().for_message(self.extension)
    }

    /// Adds a slash command, unless this name was registered before. That works at any time, but
    /// zot has no way to remove a command again.
    pub fn register_command(&mut self, name: &str, description: &str) {
        const MAX_DESCRIPTION_WIDTH: usize = 200;
        if !self.registered.insert(name.into()) {
            return;
        }
        if self.own_command.is_empty() {
            self.own_command = name.into();
        }
        let description = &screen::fit(description, MAX_DESCRIPTION_WIDTH);
        self.outbox.send(&Outgoing::RegisterCommand { name, description });
    }

    /// Adds a tool for the model, which sees only those that are added in `Extension::register`.
    pub fn register_tool(&mut self, name: &str, description: &str, schema: &Value) {
        self.outbox.send(&Outgoing::RegisterTool { name, description, schema });
    }

    /// Queues a prompt behind any running turn. zot runs one that starts with `!` in a shell.
    pub fn submit(&mut self, text: &str) -> Result<(), FrameTooLarge> {
        self.outbox.try_send(&Outgoing::Submit { text })
    }

    /// Asks zot to run one of its tools. Gives the id that the result will carry.
    pub fn call_tool(&mut self, name: &str, args: &Value) -> Result<String, FrameTooLarge> {
        self.tool_calls += 1;
        let id = format!("call-{}", self.tool_calls);
        self.outbox.try_send(&Outgoing::CallTool { id: &id, name, args })?;
        Ok(id)
    }

    /// The terminal's size, less the rows of any frame around zot's editor.
    pub(super) fn screen(&self) -> Size {
        let terminal = Size::of_terminal().unwrap_or(self.reported_size);
        terminal.less(0, editor_frame_rows(&self.state_dir()))
    }

    /// The room that a panel's lines have right now.
    pub(super) fn panel_size(&self) -> Size {
        self.screen().for_panel().less(0, self.activity.rows())
    }
}
