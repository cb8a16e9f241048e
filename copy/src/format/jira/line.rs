//! A line of markup before it is written: text as UTF-8, and markup as bytes that UTF-8 never uses.

/// Each of these both opens and closes its effect.
pub const STRONG: u8 = 0xf8;
pub const EMPHASIS: u8 = 0xf9;
pub const STRIKE: u8 = 0xfa;
pub const SUPERSCRIPT: u8 = 0xfb;
pub const MONOSPACE: u8 = 0xfc;
/// The `[` before a link's label.
pub const LABEL: u8 = 0xfd;
/// The next piece of finished markup.
pub const VERBATIM: u8 = 0xfe;

pub fn is_markup(byte: u8) -> bool {
    byte >= STRONG
}

/// What Jira writes for the effect. Monospace is not one of them.
pub fn marker(byte: u8) -> Option<u8> {
    b"*_-^".get(usize::from(byte.checked_sub(STRONG)?)).copied()
}

/// Jira's effects must not be empty, and must neither start nor end with a space. So each is written
/// only when a visible character arrives in it, and is closed before the spaces at its end.
#[derive(Default)]
pub struct WikiLine {
    pub bytes: Vec<u8>,
    /// Those that the next text is in, outermost first.
    effects: Vec<u8>,
    /// How many of them are open in `bytes`.
    open: usize,
}

impl WikiLine {
    /// Returns whether it was not in the effect yet.
    pub fn enter(&mut self, effect: u8) -> bool {
        let is_new = !self.effects.contains(&effect);
        if is_new {
            self.effects.push(effect);
        }
        is_new
    }

    pub fn leave(&mut self) {
        self.close_down_to(self.effects.len() - 1);
        self.effects.pop();
    }

    pub fn text(&mut self, mut text: &[u8]) {
        if self.open < self.effects.len() {
            let visible = text.trim_ascii_start();
            self.bytes.extend_from_slice(&text[..text.len() - visible.len()]);
            text = visible;
            while !text.is_empty()
                && let Some(&effect) = self.effects.get(self.open)
            {
                // An effect that has just closed goes on instead.
                if self.bytes.pop_if(|last| *last == effect).is_none() {
                    self.bytes.push(effect);
                }
                self.open += 1;
            }
        }
        self.bytes.extend_from_slice(text);
    }

    /// Adds bytes that stand outside every effect.
    pub fn outside(&mut self, bytes: &[u8]) {
        self.close_down_to(0);
        self.bytes.extend_from_slice(bytes);
    }

    fn close_down_to(&mut self, depth: usize) {
        while self.open > depth {
            self.open -= 1;
            self.bytes.insert(self.bytes.trim_ascii_end().len(), self.effects[self.open]);
        }
    }
}
