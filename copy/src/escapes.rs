//! Removes terminal escape sequences from text. This is no terminal emulator: sequences that move
//! the cursor or erase are dropped like any other, and not obeyed.

use anstyle_parse::{DefaultCharAccumulator, Parser, Perform};

/// A command's `output` as a person would want to paste it. It has no escape sequences and no
/// control characters but tabs and newlines, and only the last drawing of a progress bar.
pub fn plain_output(output: &str) -> String {
    let mut plain = String::with_capacity(output.len());
    for line in output.split('\n') {
        let visible: String = visible_chars(line).map(|(_, c)| c).collect();
        // A carriage return with nothing after it, as in CRLF, has not overwritten anything.
        plain += visible.rsplit('\r').find(|drawing| !drawing.is_empty()).unwrap_or("");
        plain.push('\n');
    }
    plain.pop();
    // A last line of escapes alone, such as one that shows the cursor again, is no line at all.
    if plain.ends_with('\n') && !output.ends_with('\n') {
        plain.pop();
    }
    plain
}

/// The characters of `text` that are no part of an escape sequence, each with its offset. Of the
/// control characters, only tabs, carriage returns and newlines are among them.
pub fn visible_chars(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut parser = Parser::<DefaultCharAccumulator>::new();
    text.char_indices().filter(move |&(offset, c)| {
        // A sequence that is never closed, as in binary output, must not swallow the later lines.
        if c == '\n' {
            parser = Parser::default();
            return true;
        }
        let mut screen = Screen { has_shown: false };
        for &byte in &text.as_bytes()[offset..offset + c.len_utf8()] {
            parser.advance(&mut screen, byte);
        }
        screen.has_shown
    })
}

/// Hears from the parser whether one character is text.
struct Screen {
    has_shown: bool,
}

impl Perform for Screen {
    fn print(&mut self, c: char) {
        self.has_shown = !c.is_control();
    }

    fn execute(&mut self, control: u8) {
        self.has_shown = matches!(control, b'\t' | b'\r');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_keeps_its_text_and_nothing_that_a_terminal_obeys() {
        for (output, expected) in [
            ("\x1b[32mPASS\x1b[0m cart\nget 10%\rget 100%", "PASS cart\nget 100%"),
            ("a\x1b[201~\tb\x07\0\x7f\u{9b}", "a\tb"),
            ("one\r\n\r\n雪 two\r\x1b[0m", "one\n\n雪 two"),
            ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\\x1b(B", "link"),
            ("a\x1b]0;never closed\nb", "a\nb"),
            ("\n  last\n\x1b[?25h", "\n  last"),
        ] {
            assert_eq!(plain_output(output), expected);
        }
    }
}
