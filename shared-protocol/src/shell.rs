//! How an extension's binary ends a run from the shell.

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use crate::files::{self, FileError};
use crate::{Failure, screen};

/// Writes a line for the user to standard error.
pub fn remark(text: impl Display) {
    // There is nowhere to report a standard error that cannot be written.
    let _ = writeln!(io::stderr(), "{}", screen::inert(&text.to_string()));
}

/// Prints the output as it is and gives status 0, or prints the error and gives 1.
pub fn finish(program: &str, outcome: Result<String, impl Display>) -> ExitCode {
    let mut stdout = io::stdout().lock();
    match outcome.map(|output| stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush())) {
        Err(failure) => remark(format_args!("{program}: {failure}")),
        // A reader such as `head` may leave early.
        Ok(Err(cause)) if cause.kind() != io::ErrorKind::BrokenPipe => {
            remark(format_args!("{program}: cannot write the output: {cause}"));
        }
        Ok(_) => return ExitCode::SUCCESS,
    }
    ExitCode::FAILURE
}

/// The project folder of a run from the shell.
pub fn current_folder() -> Result<PathBuf, FileError> {
    std::env::current_dir()
        .map_err(|cause| FileError::new("find", "the current folder".as_ref(), cause))
}

/// Standard input as text, or `None` once it reaches `too_many` bytes.
pub fn read_input(too_many: usize) -> Result<Option<String>, Failure> {
    let mut bytes = Vec::new();
    if io::stdin().take(too_many as u64).read_to_end(&mut bytes)? == too_many {
        return Ok(None);
    }
    let text = str::from_utf8(files::without_bom(&bytes));
    Ok(Some(text.map_err(|cause| format!("standard input: {cause}"))?.into()))
}

/// For `--json`: an array with an item to a line, so that `grep` works on it too.
pub fn json_array(items: impl Iterator<Item = impl serde::Serialize>) -> String {
    let lines =
        items.map(|item| serde_json::to_string(&item).expect("items have only string keys"));
    format!("[{}]", lines.collect::<Vec<_>>().join(",\n "))
}
