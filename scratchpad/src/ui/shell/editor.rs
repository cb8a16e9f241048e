//! Editing a text in the user's editor.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use extension_kit::Failure;
use extension_kit::disk::FileError;

use crate::error::Error;

/// Lets the user edit `text`, and hands the result to `save`. If that fails, the file stays, so that
/// what they typed is not lost.
pub fn edit<T>(text: &str, save: impl FnOnce(&str) -> Result<T, Error>) -> Result<T, Failure> {
    let mut file = tempfile::Builder::new().prefix("note-").suffix(".md").tempfile()?;
    writeln!(file, "{text}")?;
    let mut file = file.into_temp_path();
    let named = ["EDITOR", "VISUAL"].into_iter().filter_map(env::var_os);
    let editor = named.into_iter().find(|editor| !editor.is_empty());
    let editor = editor.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
    let status = command(&editor, &file).status();
    let status = status.map_err(|cause| FileError::new("start", editor.as_ref(), cause))?;
    if !status.success() {
        return Err(format!("{} failed ({status}); nothing was saved", editor.display()).into());
    }
    let saved = match fs::read_to_string(&file) {
        Ok(text) => save(text.trim_start_matches('\u{feff}')),
        Err(cause) => Err(FileError::new("read", &file, cause).into()),
    };
    file.disable_cleanup(saved.is_err());
    saved.map_err(|error| format!("{error}; your text is in {}", file.display()).into())
}

/// As in git, the variable is a command line for the system's shell, such as `code --wait`.
#[cfg(unix)]
fn command(editor: &OsStr, file: &Path) -> Command {
    let line = OsString::from_iter([editor, r#" "$@""#.as_ref()]);
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(line).arg(editor).arg(file);
    command
}

#[cfg(windows)]
fn command(editor: &OsStr, file: &Path) -> Command {
    use std::os::windows::process::CommandExt;
    let parts = ["\"".as_ref(), editor, " \"".as_ref(), file.as_os_str(), "\"\"".as_ref()];
    let mut command = Command::new("cmd");
    command.args(["/S", "/C"]).raw_arg(OsString::from_iter(parts));
    command
}
