//! The checkout, and running the tools that work on it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use walkdir::WalkDir;
use xshell::Shell;

/// The workspace's folder.
pub fn root() -> PathBuf {
    // Prefer the variable that cargo sets when it runs us. The one that was compiled in is wrong
    // once the checkout has moved.
    let mut folder = env::var_os("CARGO_MANIFEST_DIR")
        .map_or_else(|| PathBuf::from(env!("CARGO_MANIFEST_DIR")), PathBuf::from);
    folder.pop();
    folder
}

pub fn shell_in(folder: impl AsRef<Path>) -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(folder);
    Ok(shell)
}

/// Every file and link below `folder`, relative to it and sorted.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if !entry.file_type().is_dir() {
            files.push(entry.path().strip_prefix(folder)?.into());
        }
    }
    Ok(files)
}

/// The files in a crate's `src` that its binary is built from, relative to the crate. The
/// launcher's fingerprint leaves out the same names.
pub fn sources_of(crate_folder: &Path) -> Result<Vec<PathBuf>> {
    let is_left_out =
        |name: &str| name.starts_with('.') || ["tests.rs", "tests", "snapshots"].contains(&name);
    let files = files_below(&crate_folder.join("src"))?.into_iter();
    Ok(files
        .filter(|file| !file.iter().any(|name| is_left_out(&name.to_string_lossy())))
        .map(|file| Path::new("src").join(file))
        .collect())
}

/// Copies a file with its mode, and makes the folders above `to`. A link is copied as its content.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    to.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::copy(from, to))
        .map(drop)
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}

#[cfg(test)]
mod tests {
    use fake_zot::Sandbox;

    use super::*;

    #[test]
    fn sources_nest_to_any_depth_and_include_no_tests() -> Result<()> {
        let sandbox = Sandbox::default();
        let sources = ["src/a/b/c/d/e.rs", "src/a.rs", "src/help.txt"];
        let others = ["src/.DS_Store", "src/a/tests.rs", "src/tests/a.rs", "src/snapshots/a.snap"];
        for file in sources.iter().chain(&others) {
            sandbox.write(&format!("project/{file}"), "");
        }
        assert_eq!(sources_of(&sandbox.path("project"))?, sources.map(PathBuf::from));
        Ok(())
    }
}
