//! A line on its way to Jira, in which our own markup can still be told from the text.
//!
//! The text is UTF-8. Each piece of markup is a *placeholder*: one of the bytes from 0xf8 up, which
//! UTF-8 never uses. So a `*` in the line is always text, and bold is always [`STRONG`].

// Each of these five placeholders both opens and closes its effect.
pub const STRONG: u8 = 0xf8;
pub const EMPHASIS: u8 = 0xf9;
pub const STRIKE: u8 = 0xfa;
pub const SUPERSCRIPT: u8 = 0xfb;
pub const MONOSPACE: u8 = 0xfc;
/// Stands for the `[` before a link's label. The `|address]` after the label is a [`VERBATIM`].
pub const LINK_START: u8 = 0xfd;
/// Stands for a piece of finished markup that must not be escaped, such as an image. The pieces
/// themselves wait in a queue in the `Escaper`.
pub const VERBATIM: u8 = 0xfe;

pub fn is_placeholder(byte: u8) -> bool {
    byte >= STRONG
}

/// The character with which Jira opens and closes the effect that `byte` stands for. Monospace has
/// none, since it opens with `{{` and closes with `}}`, and Jira reads it by other rules.
pub fn marker(byte: u8) -> Option<u8> {
    match byte {
        STRONG => Some(b'*'),
        EMPHASIS => Some(b'_'),
        STRIKE => Some(b'-'),
        SUPERSCRIPT => Some(b'^'),
        _ => None,
    }
}

/// What kind of block a line stands in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Paragraph,
    Heading,
    Cell,
}

/// Builds a line in which every effect is one that Jira accepts.
///
/// An effect must not be empty, and must neither start nor end with a space. So its placeholder is
/// added only when a visible character arrives in it, and it is closed before any spaces at its end.
#[derive(Default)]
pub struct WikiLine {
    pub bytes: Vec<u8>,
    /// The effects that the next text is to have, outermost first.
    effects: Vec<u8>,
    /// How many of `effects` have been opened in `bytes`.
    opened: usize,
}

impl WikiLine {
    pub fn has_effect(&self, effect: u8) -> bool {
        self.effects.contains(&effect)
    }

    /// Gives `effect` to the text that follows. Jira cannot nest an effect within itself, so the
    /// line must not have it yet.
    pub fn enter(&mut self, effect: u8) {
        self.effects.push(effect);
    }

    /// Ends the effect that was entered last.
    pub fn leave(&mut self) {
        self.close_down_to(self.effects.len() - 1);
        self.effects.pop();
    }

    /// Adds text that has the current effects.
    pub fn push_text(&mut self, text: &[u8]) {
        if self.opened == self.effects.len() {
            self.bytes.extend_from_slice(text);
            return;
        }
        let (spaces, visible) = text.split_at(text.len() - text.trim_ascii_start().len());
        self.bytes.extend_from_slice(spaces);
        if visible.is_empty() {
            return;
        }
        for &effect in &self.effects[self.opened..] {
            // If the same effect has just closed, it goes on instead: `*ab*` and not `*a**b*`.
            if self.bytes.last() == Some(&effect) {
                self.bytes.pop();
            } else {
                self.bytes.push(effect);
            }
        }
        self.opened = self.effects.len();
        self.bytes.extend_from_slice(visible);
    }

    /// Adds bytes that must stand outside every effect. The effects open again with the next text.
    pub fn push_outside_effects(&mut self, bytes: &[u8]) {
        self.close_effects();
        self.bytes.extend_from_slice(bytes);
    }

    /// Closes every effect in `bytes`. They open again with the next text.
    pub fn close_effects(&mut self) {
        self.close_down_to(0);
    }

    /// Closes effects, innermost first, until only `depth` of them are open.
    fn close_down_to(&mut self, depth: usize) {
        while self.opened > depth {
            self.opened -= 1;
            self.bytes.insert(self.bytes.trim_ascii_end().len(), self.effects[self.opened]);
        }
    }
}
