//! Installs and starts an extension as zot does.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

use extension_kit::disk::Manifest;
use fake_zot::{FakeHost, Sandbox};
use walkdir::WalkDir;

/// A `PATH` without cargo.
pub const PLAIN_PATH: &str = "/usr/bin:/bin";

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the workspace")
}

/// Runs a command that must succeed, and gives what it printed.
pub fn run(command: &mut Command) -> String {
    let identity =
        ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"];
    let output =
        command.envs(identity.map(|name| (name, "test"))).output().expect("the command starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// As `zot ext install` copies: a link to a file becomes the file, and one to a folder fails.
pub fn install_folder(sandbox: &Sandbox, from: &Path) -> PathBuf {
    let to = sandbox.path("state/extensions").join(from.file_name().expect("a name"));
    let rules = fs::read_to_string(from.join(".gitignore")).unwrap_or_default();
    let ignored: Vec<_> = rules.lines().map(|rule| from.join(rule.trim_matches('/'))).collect();
    let is_copied = |entry: &walkdir::DirEntry| !ignored.iter().any(|path| path == entry.path());
    for entry in WalkDir::new(from).into_iter().filter_entry(is_copied) {
        let entry = entry.expect("a readable folder");
        let copy = to.join(entry.path().strip_prefix(from).expect("a path below it"));
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).expect("a writable sandbox");
        } else if entry.path().extension().is_some() {
            fs::copy(entry.path(), copy).expect("a file");
        } else {
            // This may be a program, so a child process writes it. If we did, a process that
            // another test starts could inherit the open file, and Linux would refuse to run it.
            run(Command::new("cp").arg(entry.path()).arg(copy));
        }
    }
    to
}

/// The extension in `folder`, as zot starts it.
pub fn extension(sandbox: &Sandbox, folder: &Path, path: &str) -> Command {
    let manifest = Manifest::read(folder).expect("a manifest");
    assert_eq!(manifest.args, [extension_kit::SERVE_FLAG]);
    let mut command = sandbox.extension(folder.join(&manifest.exec));
    command.current_dir(folder).env("PATH", path);
    command
}

pub fn start(sandbox: &Sandbox, folder: &Path, path: &str) -> FakeHost {
    FakeHost::start_with(&mut extension(sandbox, folder, path), &sandbox.hello_ack(&[]))
}

/// Asks again and again until there is an answer.
pub fn eventually<T>(limit: Duration, mut ask: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(started.elapsed() < limit, "nothing happened in {limit:?}");
        thread::sleep(started.elapsed().clamp(Duration::from_millis(20), Duration::from_secs(1)));
    }
}

/// Why the launcher did not run the command.
pub fn refusal(zot: &mut FakeHost, line: &str) -> String {
    let frames = zot.command(line);
    let error = frames.of("command_response").find_map(|frame| frame["error"].as_str());
    error.expect("an error, which every zot shows at once").into()
}

pub fn refusal_after_build(zot: &mut FakeHost, line: &str, limit: Duration) -> String {
    eventually(limit, || Some(refusal(zot, line)).filter(|reply| !reply.contains("building")))
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).expect("a folder").flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().display().to_string()).collect();
    names.sort();
    names
}
