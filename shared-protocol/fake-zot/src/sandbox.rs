//! A home, a state folder and a project that vanish when dropped.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Laid out as `home/`, `state/` and `project/`. Its methods panic where the disk fails them.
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
    /// `relative` is written with `/` on every system.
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

    /// `program` as run from a shell in the project, with an environment that leads nowhere else.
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
        // Without a console on Windows, and without `TERM` elsewhere, it sees no terminal's size.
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

    /// `program` as zot starts it, which is not in the project. It logs to `state/log`.
    pub fn extension(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.command(program);
        let log = fs::File::options().append(true).create(true).open(self.path("state/log"));
        command
            .arg(extension_kit::SERVE_FLAG)
            .current_dir(&self.root)
            .stderr(log.expect("a writable sandbox"));
        command
    }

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

    /// `text` with the sandbox's own path, plain or JSON-escaped, shown as `$ROOT`.
    pub fn redact(&self, text: &str) -> String {
        let root = self.root.to_string_lossy();
        let text = text.replace(&root.replace('\\', "\\\\"), "$ROOT").replace(&*root, "$ROOT");
        let with_slashes = |word: &str| match word.split_once("$ROOT") {
            Some((before, path)) if cfg!(windows) && word.contains("\\\\") => {
                format!("{before}$ROOT{}", path.replace("\\\\", "/"))
            }
            Some((before, path)) if cfg!(windows) => {
                format!("{before}$ROOT{}", path.replace('\\', "/"))
            }
            _ => word.to_owned(),
        };
        text.split_inclusive(char::is_whitespace).map(with_slashes).collect()
    }
}
