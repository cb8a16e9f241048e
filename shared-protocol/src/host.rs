//! zot, as a handler sees it.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::outgoing::Outgoing;
use crate::{FrameTooLarge, Level, Panel, PanelSize, screen};

/// Frames sent through it leave in one write when the handler returns.
pub struct Host {
    name: &'static str,
    project: Option<PathBuf>,
    pub(crate) launch_folder: PathBuf,
    pub(crate) capabilities: Vec<String>,
    pub(crate) panel_size: PanelSize,
    /// Messages pile up until the next prompt, and a pile taller than the screen freezes zot.
    piled_lines: usize,
    calls: u64,
    unsent: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
#[error("zot has not named the project folder")]
pub struct NoProject;

/// Writes a line to zot's log of this extension.
pub fn log(message: impl Display) {
    // There is nowhere to report a log that cannot be written.
    let _ = writeln!(io::stderr(), "{}", screen::one_line(&message.to_string()));
}

impl Host {
    pub(crate) fn new(name: &'static str) -> Self {
        Self {
            name,
            project: None,
            launch_folder: PathBuf::new(),
            capabilities: Vec::new(),
            panel_size: PanelSize::default(),
            piled_lines: 0,
            calls: 0,
            unsent: Vec::new(),
        }
    }

    /// The session's folder, which follows `/cd`. The process's own is the extension's.
    pub fn project(&self) -> Result<&Path, NoProject> {
        self.project.as_deref().ok_or(NoProject)
    }

    /// [`crate::state_dir`] as zot reads it: a relative one starts where zot was launched.
    pub fn state_dir(&self) -> PathBuf {
        self.launch_folder.join(crate::state_dir())
    }

    pub fn offers(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|offered| offered == capability)
    }

    pub fn panel_size(&self) -> PanelSize {
        self.panel_size
    }

    /// The columns left for a line of a message, after zot's `[name] `.
    pub fn message_width(&self) -> usize {
        screen::COLUMNS - self.name.len() - "[] ".len()
    }

    /// Works at any time. zot cannot unregister.
    pub fn register_command(&mut self, name: &str, description: &str) {
        const DESCRIPTION_COLUMNS: usize = 200;
        let description = &screen::fit(description, DESCRIPTION_COLUMNS);
        self.send(&Outgoing::RegisterCommand { name, description });
    }

    pub fn register_tool(&mut self, name: &str, description: &str, schema: &Value) {
        self.send(&Outgoing::RegisterTool { name, description, schema });
    }

    /// Shows any text safely: made inert, wrapped, and cut at [`screen::MESSAGE_LINES`].
    pub fn notify(&mut self, level: Level, text: &str) {
        let lines = screen::message(text, self.message_width());
        self.piled_lines += lines.len();
        if self.piled_lines > screen::MESSAGE_LINES {
            self.clear_messages();
            self.piled_lines = lines.len();
        }
        self.send(&Outgoing::Notify { level, message: &lines.join("\n") });
    }

    /// Redraws the open panel.
    pub fn render(&mut self, panel: &Panel) {
        let view = panel.view(self.panel_size);
        self.send(&Outgoing::PanelRender { panel_id: panel.id, view });
    }

    pub fn close_panel(&mut self, panel_id: &str) {
        self.send(&Outgoing::PanelClose { panel_id });
    }

    /// Queues a prompt behind any running turn. zot runs one that starts with `!` in a shell.
    pub fn submit(&mut self, text: &str) -> Result<(), FrameTooLarge> {
        self.try_send(&Outgoing::Submit { text })
    }

    /// Runs a slash command as if typed; runs of whitespace in it collapse.
    pub fn submit_slash(&mut self, text: &str) {
        self.send(&Outgoing::SubmitSlash { text });
    }

    /// Asks zot to run one of its tools. Gives the id that the [`crate::ToolResult`] will carry.
    pub fn call_tool(&mut self, name: &str, args: &Value) -> Result<String, FrameTooLarge> {
        self.calls += 1;
        let id = format!("call-{}", self.calls);
        self.try_send(&Outgoing::CallTool { id: &id, name, args })?;
        Ok(id)
    }

    pub(crate) fn clear_messages(&mut self) {
        if std::mem::take(&mut self.piled_lines) > 0 {
            self.send(&Outgoing::ClearNotes);
        }
    }

    pub(crate) fn follow(&mut self, cwd: Option<PathBuf>) {
        if let Some(cwd) = cwd.filter(|cwd| !cwd.as_os_str().is_empty()) {
            self.project = Some(cwd);
        }
    }

    pub(crate) fn try_send(&mut self, frame: &Outgoing) -> Result<(), FrameTooLarge> {
        frame.append_to(&mut self.unsent)
    }

    pub(crate) fn send(&mut self, frame: &Outgoing) {
        self.try_send(frame).unwrap_or_else(log);
    }

    pub(crate) fn flush(&mut self, output: &mut impl Write) -> io::Result<()> {
        output.write_all(&std::mem::take(&mut self.unsent))?;
        output.flush()
    }
}
