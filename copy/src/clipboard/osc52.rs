//! Asks the terminal to set its clipboard, with the escape sequence OSC 52. This also works over SSH.

use std::fs::File;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};

/// tmux silently drops a text of about 800,000 bytes or more, so a longer one is refused here.
const MAX_BYTES: usize = 750_000;

pub(super) fn send(text: &str) -> Result<(), String> {
    if text.len() > MAX_BYTES {
        return Err(format!("takes at most {} KB", MAX_BYTES / 1000));
    }
    let mut sequence = sequence(text);
    let in_gnu_screen = std::env::var_os("STY").is_some();
    if in_gnu_screen {
        sequence = wrapped_for_gnu_screen(&sequence);
    }
    // Standard output is the pipe to zot, so we open the terminal ourselves. zot draws on it too,
    // and a single write keeps that drawing from landing in the middle of the sequence.
    let terminal =
        File::options().write(true).open(if cfg!(windows) { "CONOUT$" } else { "/dev/tty" });
    terminal
        .and_then(|mut terminal| terminal.write_all(&sequence))
        .map_err(|cause| format!("has no terminal: {cause}"))
}

fn sequence(text: &str) -> Vec<u8> {
    format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text)).into_bytes()
}

/// GNU screen passes a sequence on to the terminal only if it is wrapped in device control strings,
/// and each of those must be short.
fn wrapped_for_gnu_screen(sequence: &[u8]) -> Vec<u8> {
    sequence.chunks(76).flat_map(|chunk| [b"\x1bP", chunk, b"\x1b\\"].concat()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_encoded_whole_or_refused() {
        assert_eq!(sequence("hi\x07"), b"\x1b]52;c;aGkH\x07");
        assert_eq!(wrapped_for_gnu_screen(&sequence("hi")), b"\x1bP\x1b]52;c;aGk=\x07\x1b\\");
        assert_eq!(send(&"x".repeat(MAX_BYTES + 1)), Err("takes at most 750 KB".into()));
    }
}
