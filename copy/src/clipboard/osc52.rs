//! Asks the terminal to set its clipboard.

use std::fs::File;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};

/// tmux took 780,000 bytes and silently dropped 800,000.
const MAX_BYTES: usize = 750_000;

pub(super) fn send(text: &str) -> Result<(), String> {
    if text.len() > MAX_BYTES {
        return Err(format!("takes at most {} KB", MAX_BYTES / 1000));
    }
    let sequence = sequence(text, std::env::var_os("STY").is_some());
    // Standard output is zot's pipe. One write keeps zot's own painting out of the sequence.
    let terminal =
        File::options().write(true).open(if cfg!(windows) { "CONOUT$" } else { "/dev/tty" });
    terminal
        .and_then(|mut terminal| terminal.write_all(&sequence))
        .map_err(|cause| format!("has no terminal: {cause}"))
}

fn sequence(text: &str, in_gnu_screen: bool) -> Vec<u8> {
    let sequence = format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text)).into_bytes();
    if in_gnu_screen {
        // It passes on only what is wrapped, and only a little at a time.
        sequence.chunks(76).flat_map(|chunk| [b"\x1bP", chunk, b"\x1b\\"].concat()).collect()
    } else {
        sequence
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_encoded_whole_or_refused() {
        assert_eq!(sequence("hi\x07", false), b"\x1b]52;c;aGkH\x07");
        assert_eq!(sequence("hi", true), b"\x1bP\x1b]52;c;aGk=\x07\x1b\\");
        assert_eq!(send(&"x".repeat(MAX_BYTES + 1)), Err("takes at most 750 KB".into()));
    }
}
