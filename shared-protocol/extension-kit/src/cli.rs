//! Commands that people type: their words, and input and output in a shell.

use std::fmt::Display;
use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde::Serialize;

use crate::disk::{self, FileError};
use crate::screen;

/// The first word and the rest, whose inner spacing is kept.
pub fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    match text.split_once(char::is_whitespace) {
        Some((word, rest)) => (word, rest.trim_start()),
        None => (text, ""),
    }
}

/// `text` without one matching pair of quotes around it.
pub fn unquote(text: &str) -> &str {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(text)
}

/// Writes to standard error: the terminal in a shell, and the extension's log under zot.
pub fn log(text: impl Display) {
    // There is nowhere to report a standard error that cannot be written.
    let _ = writeln!(io::stderr(), "{}", screen::inert(&text.to_string()));
}

/// The project folder of a run from the shell.
pub fn current_folder() -> Result<PathBuf, FileError> {
    std::env::current_dir()
        .map_err(|cause| FileError::new("find", "the current folder".as_ref(), cause))
}

/// Standard input as text, or `None` if it has more than `max_bytes`.
pub fn read_input(max_bytes: usize) -> Result<Option<String>, FileError> {
    let read = || {
        let mut bytes = Vec::new();
        if io::stdin().take(max_bytes as u64 + 1).read_to_end(&mut bytes)? > max_bytes {
            return Ok(None);
        }
        let bom_len = bytes.len() - disk::without_bom(&bytes).len();
        bytes.drain(..bom_len);
        String::from_utf8(bytes).map(Some).map_err(io::Error::other)
    };
    read().map_err(|cause| FileError::new("read", "standard input".as_ref(), cause))
}

/// Streams to standard output. It is no error when a reader such as `head` leaves early.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), FileError> {
    let mut output = io::BufWriter::with_capacity(64 << 10, io::stdout().lock());
    match write(&mut output).and_then(|()| output.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(FileError::new("write", "the output".as_ref(), cause))
        }
        _ => Ok(()),
    }
}

/// For `--json`: an array with one item on each line, so that `grep` works on it too.
pub fn print_json_array(items: impl Iterator<Item = impl Serialize>) -> Result<(), FileError> {
    print(|output| {
        let mut line = Vec::new();
        output.write_all(b"[")?;
        for item in items {
            serde_json::to_writer(&mut line, &item)?;
            output.write_all(&line)?;
            // The separator goes out with the next item, so none follows the last.
            line.clear();
            line.extend(b",\n ");
        }
        output.write_all(b"]\n")
    })
}

/// Prints `text`. A pipe or a file gets it as it is. A terminal gets it with a final newline, and
/// with its control characters made visible.
pub fn print_text(text: &str) -> Result<(), FileError> {
    if io::stdout().is_terminal() {
        let text = screen::inert(text);
        return print(|output| writeln!(output, "{}", text.strip_suffix('\n').unwrap_or(&text)));
    }
    print(|output| output.write_all(text.as_bytes()))
}

/// The exit status for `main`: 0, or 1 after printing the error.
pub fn finish(program: &str, outcome: Result<(), impl Display>) -> ExitCode {
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    log(format_args!("{program}: {failure}"));
    ExitCode::FAILURE
}
