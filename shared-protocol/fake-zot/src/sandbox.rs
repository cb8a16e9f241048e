//! A home, a state folder and a project that vanish when dropped.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

/// A temporary folder with `home/`, `state/` and `project/`. Its methods panic where the disk fails
/// them.
pub struct Sandbox {
    root: PathBuf,
    _folder: TempDir,
}

impl Default for Sandbox {
    fn default() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        // Programs report real paths. On macOS the temporary folder is behind a link, and on
        // Windows it may have a short name such as `RUNNER~1`.
        let root = dunce::canonicalize(folder.path()).expect("a real path");
        for name in ["home", "state", "project"] {
            fs::create_dir(root.join(name)).expect("a writable temporary folder");
        }
        Self { root, _folder: folder }
    }
}

impl Sandbox {
    /// A path in the sandbox. `relative` is written with `/` on every system.
    pub fn path(&self, relative: &str) -> PathBuf {
        relative.split('/').fold(self.root.clone(), |path, part| path.join(part))
    }

    /// Writes a file, with the folders above it.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap_or(&self.root)).expect("a writable sandbox");
        fs::write(&path, content).expect("a writable sandbox");
        path
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative))
            .unwrap_or_else(|cause| panic!("{relative}: {cause}"))
    }

    /// `program` as run from a shell in the project. Its environment points only into the sandbox,
    /// so it finds neither the real zot folder nor the real clipboard.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.path("project"))
            .env_clear()
            // Windows cannot start a process without it.
            .envs(env::var_os("SystemRoot").map(|value| ("SystemRoot", value)))
            .env("HOME", self.path("home"))
            .env("USERPROFILE", self.path("home"))
            .env("ZOT_HOME", self.path("state"))
            .env("PATH", self.path("bin"))
            .env("TZ", "UTC0");
        // The program must not see the size of the terminal that runs the tests. Elsewhere it is
        // enough that `TERM` is not set, but on Windows it must also have no console.
        #[cfg(windows)]
        {
            const DETACHED_PROCESS: u32 = 8;
            std::os::windows::process::CommandExt::creation_flags(&mut command, DETACHED_PROCESS);
        }
        command
    }

    /// Runs [`Self::command`] to its end.
    pub fn run(&self, program: impl AsRef<Path>, args: &[&str]) -> Output {
        self.command(program).args(args).output().expect("the program runs")
    }

    /// `program` as zot starts it: with `--serve`, and outside the project. It logs to `state/log`.
    pub fn extension(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.command(program);
        let log = fs::File::options().append(true).create(true).open(self.path("state/log"));
        command
            .arg(extension_kit::SERVE_FLAG)
            .current_dir(&self.root)
            .stderr(log.expect("a writable sandbox"));
        command
    }

    /// The `hello_ack` of a zot that was launched in the project.
    pub fn hello_ack(&self, capabilities: &[&str]) -> Value {
        json!({
            "type": "hello_ack", "protocol_version": 1, "capabilities": capabilities, "zot_version": "0.4.2",
            "provider": "fake", "model": "fake", "cwd": self.path("project"),
        })
    }

    /// The frames of a recorded trace, with its `/home/u` moved into the sandbox. Its folders
    /// `project` and `other` exist afterwards.
    pub fn frames_of(&self, trace: &str) -> Vec<Value> {
        fs::create_dir_all(self.path("other")).expect("a writable sandbox");
        let parse = |line| {
            let mut frame: Value = serde_json::from_str(line).expect("a frame");
            if let Some(folder) = frame["cwd"].as_str().and_then(|cwd| cwd.strip_prefix("/home/u/"))
            {
                frame["cwd"] = json!(self.path(folder));
            }
            frame
        };
        trace.lines().map(parse).collect()
    }

    /// `text` with the sandbox's own path, plain or JSON-escaped, shown as `$ROOT`. On Windows the
    /// rest of such a path gets forward slashes, so that one snapshot serves every system.
    pub fn redact(&self, text: &str) -> String {
        let root = self.root.to_string_lossy();
        let text = text.replace(&root.replace('\\', "\\\\"), "$ROOT").replace(&*root, "$ROOT");
        if !cfg!(windows) {
            return text;
        }
        let with_slashes = |word: &str| {
            let Some((before, path)) = word.split_once("$ROOT") else { return word.to_owned() };
            let is_json = word.contains(r"\\");
            let separator = if is_json { r"\\" } else { r"\" };
            format!("{before}$ROOT{}", path.replace(separator, "/"))
        };
        text.split_inclusive(char::is_whitespace).map(with_slashes).collect()
    }
}
