//! A mark: what events told about a row of the session file that the row does not say.

use serde::{Deserialize, Serialize};

use super::entry::{Ending, Entry, Text};
use crate::session::locate::short_hash;
use crate::session::{Message, Role};

/// Names a row by its time and text, which a fork of the session keeps.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct RowId(pub String);

impl RowId {
    pub fn of(message: &Message) -> Self {
        Self(short_hash(&[message.time.as_bytes(), message.text.as_bytes()]))
    }
}

/// The default says that the row is right as it stands.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Mark {
    pub ending: Ending,
    /// What the user saw instead of the row's text; empty if they saw nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<String>,
}

impl Mark {
    pub const HIDDEN: Self = Self { ending: Ending::Finished, shown: Some(String::new()) };

    /// `message` as the user saw it, if they did.
    pub fn apply(self, message: Message) -> Option<Entry> {
        let ending = match message.role {
            Role::Prompt => return Some(Entry::Prompt(message.text)),
            Role::Narration => Ending::Narration,
            Role::Answer => self.ending,
        };
        let text = self.shown.unwrap_or(message.text);
        (!text.trim().is_empty()).then(|| Entry::Text(Text { markdown: text.into(), ending }))
    }
}
