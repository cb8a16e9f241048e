//! Editing a text in the user's editor.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use extension_kit::Failure;
use extension_kit::disk::FileError;
use tempfile::TempPath;

/// The file that was edited. It is removed when this is dropped.
pub struct Editor {
    file: TempPath,
}

impl Editor {
    /// Returns when the user has left the editor.
    pub fn open(text: &str) -> Result<Self, Failure> {
        let mut file = tempfile::Builder::new().prefix("note-").suffix(".md").tempfile()?;
        writeln!(file, "{text}")?;
        let file = file.into_temp_path();
        let named = ["EDITOR", "VISUAL"].into_iter().filter_map(env::var_os);
        let editor = named.into_iter().find(|editor| !editor.is_empty());
        let editor = editor.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
        let status = command(&editor, &file).status();
        let status = status.map_err(|cause| FileError::new("start", editor.as_ref(), cause))?;
        if !status.success() {
            return Err(format!("{} failed ({status}); nothing was saved", editor.display()).into());
        }
        Ok(Self { file })
    }

    pub fn text(&self) -> Result<String, Failure> {
        let text = fs::read_to_string(&self.file)
            .map_err(|cause| FileError::new("read", &self.file, cause))?;
        Ok(text.trim_start_matches('\u{feff}').into())
    }

    /// Leaves the file in place, so that what the user typed is not lost.
    pub fn keep_after(mut self, failure: &Failure) -> Failure {
        self.file.disable_cleanup(true);
        format!("{failure}; your text is in {}", self.file.display()).into()
    }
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
