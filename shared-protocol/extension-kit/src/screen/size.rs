//! The terminal's size, and what zot leaves of it. zot draws from the bottom up, so a panel that
//! takes too many rows loses its title.

use std::fs::File;
use std::path::Path;

use serde_json::Value;
use shared_protocol::{EventKind, Stop};
use terminal_size::{Height, Width, terminal_size_of};

use crate::disk::settings;

/// zot's status lines and editor, with the blank rows around them.
const ZOT_ROWS: usize = 6;
/// A panel's title, footer and bottom rule, with the blank rows between them.
const PANEL_FRAME_ROWS: usize = 6;
/// Messages leave room for the rows that zot adds while the model works.
const MESSAGE_MARGIN_ROWS: usize = 3;
/// The columns before each line of a panel, for the mark of the selection.
pub(super) const GUTTER: usize = 2;

/// An area of the screen, in columns and rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Default for Size {
    /// The size that we assume where there is no terminal.
    fn default() -> Self {
        Self { width: 80, height: 24 }
    }
}

impl Size {
    /// The size of the controlling terminal. That is opened by name, because zot does not tell its
    /// size, and our standard streams are pipes.
    pub fn of_terminal() -> Option<Self> {
        // Without `TERM` the program was started apart from any terminal, as by a test or a
        // service.
        if cfg!(unix) {
            std::env::var_os("TERM")?;
        }
        let device = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };
        let terminal = File::options().read(true).write(true).open(device).ok()?;
        let (Width(width), Height(height)) = terminal_size_of(terminal)?;
        Some(Self { width: width.into(), height: height.into() })
    }

    /// The room on this screen for a message whose lines start with `[label] `.
    pub(crate) fn for_message(self, label: &str) -> Self {
        self.less(label.len() + "[] ".len(), ZOT_ROWS + MESSAGE_MARGIN_ROWS)
    }

    /// The room on this screen for a panel's lines.
    pub(crate) fn for_panel(self) -> Self {
        self.less(GUTTER, ZOT_ROWS + PANEL_FRAME_ROWS)
    }

    /// This size with fewer columns and rows. It is never less than 10 by 1, so that a layout
    /// always has something to work with.
    pub fn less(self, columns: usize, rows: usize) -> Self {
        Self {
            width: self.width.saturating_sub(columns).max(10),
            height: self.height.saturating_sub(rows).max(1),
        }
    }
}

/// The rows above and below the editor, in the style that the user chose in zot's settings.
pub(crate) fn editor_frame_rows(state_dir: &Path) -> usize {
    let config: Value = settings::load(&state_dir.join("config.json")).unwrap_or_default();
    let style = config["tui_input_style"].as_str().unwrap_or_default();
    if ["", "plain"].contains(&style) { 0 } else { 2 }
}

/// Whether the model is working, and how many prompts wait for it. zot shows both below a panel,
/// which leaves the panel fewer rows.
#[derive(Default)]
pub(crate) struct Activity {
    is_busy: bool,
    queued_prompts: usize,
}

impl Activity {
    pub fn follow(&mut self, event: &EventKind) {
        match event {
            EventKind::TurnStart { .. } => *self = Self { is_busy: true, queued_prompts: 0 },
            EventKind::UserPromptSubmit { queued: true, .. } => self.queued_prompts += 1,
            EventKind::TurnEnd { stop } if *stop != Stop::ToolUse => self.is_busy = false,
            _ => {}
        }
    }

    /// The rows that zot needs to show the activity.
    pub fn rows(&self) -> usize {
        const SPINNER_ROWS: usize = 2;
        // The queue has a blank row above it and a hint below.
        const QUEUE_FRAME_ROWS: usize = 2;
        // An older zot does not tell of a queued prompt, so always leave room for one.
        let queue_rows = self.queued_prompts.max(1) + QUEUE_FRAME_ROWS;
        if self.is_busy { SPINNER_ROWS + queue_rows } else { 0 }
    }
}
