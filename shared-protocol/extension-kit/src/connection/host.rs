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
    /// Any text: it is made inert and wrapped, and opens as a panel if the screen cannot hold it.
    Message(Level, String),
    Panel(Box<dyn View>),
    /// Put into the editor, not submitted.
    Insert(String),
}

/// Frames sent through it leave when the handler returns.
#[derive(Default)]
pub struct Host {
    pub(super) extension: &'static str,
    pub(super) outbox: Outbox,
    pub(super) project: Project,
    pub(super) activity: Activity,
    pub(super) capabilities: Vec<String>,
    /// What zot last said of its screen, if anything. It counts where there is no terminal to ask.
    pub(super) reported_size: Size,
    /// The command that zot last sent us, which no other extension can have taken. Until then,
    /// the first that was registered.
    pub(super) own_command: String,
    registered: HashSet<String>,
    calls: u64,
}

impl Host {
    pub(super) fn new(extension: &'static str) -> Self {
        Self { extension, ..Self::default() }
    }

    pub fn offers(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|offered| offered == capability)
    }

    /// The room that a message has right now.
    pub fn message_size(&self) -> Size {
        self.screen().for_message(self.extension)
    }

    /// Works at any time, and does nothing for a name that it was given before. zot cannot unregister.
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

    pub fn register_tool(&mut self, name: &str, description: &str, schema: &Value) {
        self.outbox.send(&Outgoing::RegisterTool { name, description, schema });
    }

    /// Queues a prompt behind any running turn. zot runs one that starts with `!` in a shell.
    pub fn submit(&mut self, text: &str) -> Result<(), FrameTooLarge> {
        self.outbox.try_send(&Outgoing::Submit { text })
    }

    /// Asks zot to run one of its tools. Gives the id that the result will carry.
    pub fn call_tool(&mut self, name: &str, args: &Value) -> Result<String, FrameTooLarge> {
        self.calls += 1;
        let id = format!("call-{}", self.calls);
        self.outbox.try_send(&Outgoing::CallTool { id: &id, name, args })?;
        Ok(id)
    }

    /// The terminal, less any frame around zot's editor.
    pub(super) fn screen(&self) -> Size {
        let terminal = Size::of_terminal().unwrap_or(self.reported_size);
        terminal.less(0, editor_frame_rows(&self.state_dir()))
    }

    /// The room that a panel's lines have right now.
    pub(super) fn panel_size(&self) -> Size {
        self.screen().for_panel().less(0, self.activity.rows())
    }
}
