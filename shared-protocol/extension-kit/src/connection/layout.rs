//! The rows that zot takes beyond its usual ones. It draws from the bottom up, so without room
//! for them a panel would lose its title.

use std::path::Path;

use serde_json::Value;
use shared_protocol::{EventKind, Stop};

use crate::disk::settings;

/// The rows above and below the editor, in the style that the user chose in zot's settings.
pub(super) fn editor_frame_rows(state_dir: &Path) -> usize {
    let config: Value = settings::load(&state_dir.join("config.json")).unwrap_or_default();
    let style = config["tui_input_style"].as_str().unwrap_or_default();
    if ["", "plain"].contains(&style) { 0 } else { 2 }
}

/// Whether the model is working, and what waits for it.
#[derive(Default)]
pub(super) struct Activity {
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

    /// The spinner takes up to two rows, and the queue has a blank row above it and a hint below.
    /// Not every zot tells of a queued prompt, so there is always room for one.
    pub fn rows(&self) -> usize {
        if self.is_busy { 2 + self.queued_prompts.max(1) + 2 } else { 0 }
    }
}
