//! The real binary, driven over zot's protocol and from the shell.

mod commands;
mod done;
mod durability;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod faults;
mod file;
#[cfg(unix)]
mod git;
mod global;
#[cfg(unix)]
mod links;
mod model;
#[cfg(unix)]
mod other_tools;
mod panel;
#[cfg(unix)]
mod promises;
mod recovery;
mod shell;
mod team;
mod traces;
mod upgrade;
#[cfg(unix)]
mod worktree_copies;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use fake_zot::{FakeHost, Sandbox};
use serde_json::{Value, json};

const PROGRAM: &str = env!("CARGO_BIN_EXE_zot-scratchpad");
const NOTES: &str = "project/.zot/scratchpad-notes.jsonl";

/// Only a sandbox that has it lets the program find git.
const GIT_CONFIG: &str = "home/.gitconfig";

/// A zot that has had a turn, on a screen so wide that no path in a reply is wrapped.
fn start(sandbox: &Sandbox) -> FakeHost {
    let mut program = sandbox.extension(PROGRAM);
    if sandbox.path(GIT_CONFIG).exists() {
        program.env("PATH", env!("PATH"));
    }
    let mut zot = FakeHost::start_with(&mut program, &sandbox.hello_ack(&[]));
    zot.start_turn();
    zot.resize(4000, 24);
    zot
}

/// Has zot ask for the system prompt, and gives what was added to it.
fn system_prompt(zot: &mut FakeHost) -> String {
    let request = json!({"type": "event_intercept", "id": "p", "event": "before_agent_start", "system_prompt": "Base."});
    zot.send(&request).0[0]["system_prompt"].as_str().unwrap_or_default().into()
}

/// Runs a verb in the shell, and gives its notices and then its output.
fn say(sandbox: &Sandbox, line: &str) -> String {
    say_in(sandbox, "project", line)
}

fn say_in(sandbox: &Sandbox, folder: &str, line: &str) -> String {
    let mut command = sandbox.command(PROGRAM);
    command.current_dir(sandbox.path(folder)).args(line.split(' '));
    if sandbox.path(GIT_CONFIG).exists() {
        command.env("PATH", env!("PATH"));
    }
    let output = command.output().expect("the program runs");
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    sandbox.redact(text.trim_end())
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// Whether any file in the project or the state folder holds `text`.
fn is_on_disk(sandbox: &Sandbox, text: &str) -> bool {
    let files = ["project", "state"].into_iter().flat_map(|name| files_in(&sandbox.path(name)));
    files.flat_map(fs::read).any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
}

/// A project that has a git folder, but needs no git. It starts with an empty history, because
/// without git a notes file that has none could have come with a clone.
fn empty() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("project/.git/HEAD", "");
    sandbox.write("project/.git/zot-scratchpad/main/copy.jsonl", "");
    sandbox
}

/// Runs git commands that `;` separates, and gives the output of the last.
#[cfg(unix)]
fn git(sandbox: &Sandbox, folder: &str, lines: &str) -> String {
    let mut text = String::new();
    for line in lines.split(';') {
        let mut git = sandbox.command("git");
        git.env("PATH", env!("PATH")).current_dir(sandbox.path(folder));
        let output = git.args(line.split_whitespace()).output().expect("git runs");
        assert!(output.status.success(), "in {folder}, git {line}: {output:?}");
        text = String::from_utf8_lossy(&output.stdout).into();
    }
    text
}

/// `project` as a real repository with one commit, which has the folder `pkg/api`.
#[cfg(unix)]
fn repository() -> Sandbox {
    let sandbox = Sandbox::default();
    let config = "[user]\nname = Test\nemail = test@example.com\n[pull]\nrebase = false\n\
                  [init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n\
                  [maintenance]\nauto = false\n";
    sandbox.write(GIT_CONFIG, config);
    sandbox.write("project/pkg/api/code", "");
    git(&sandbox, "project", "init; add -A; commit -m start");
    sandbox
}

/// Runs `cp -R`.
#[cfg(unix)]
fn copy_folder(sandbox: &Sandbox, from: &str, to: &str) {
    let mut copy = sandbox.command("/bin/cp");
    let status = copy.arg("-R").args([sandbox.path(from), sandbox.path(to)]).status();
    assert!(status.is_ok_and(|status| status.success()), "cp -R {from} {to}");
}

/// Rows without a time, whose lists look the same on every day.
fn timeless<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Sandbox {
    let sandbox = empty();
    let row = |text: T| json!({"text": text.as_ref()}).to_string() + "\n";
    sandbox.write(NOTES, texts.into_iter().map(row).collect::<String>());
    sandbox
}

/// Does what `git clean` does to notes that are ignored.
fn clean(sandbox: &Sandbox) {
    fs::remove_dir_all(sandbox.path("project/.zot")).expect("a removable folder");
}

fn run(sandbox: &Sandbox, args: &[&str]) -> Output {
    sandbox.run(PROGRAM, args)
}

/// A project whose notes the original extension wrote.
fn with_notes<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Sandbox {
    let sandbox = empty();
    let row = |text: T| {
        json!({"at": "2026-04-19T13:00:00.000Z", "text": text.as_ref()}).to_string() + "\n"
    };
    sandbox.write(NOTES, texts.into_iter().map(row).collect::<String>());
    sandbox
}

fn numbered(count: usize) -> Sandbox {
    with_notes((1..=count).map(|number| format!("note {number}")))
}

fn listed(sandbox: &Sandbox) -> Vec<Value> {
    listed_in(sandbox, "project").1
}

/// The notices, and the notes.
fn listed_in(sandbox: &Sandbox, folder: &str) -> (String, Vec<Value>) {
    let text = say_in(sandbox, folder, "list --json");
    let start = if text.starts_with('[') { 0 } else { text.find("\n[").expect(&text) };
    (text[..start].into(), serde_json::from_str(&text[start..]).expect("a JSON array"))
}

/// Each note as `number text`, or as `team text`.
fn summary(sandbox: &Sandbox) -> Vec<String> {
    summary_in(sandbox, "project")
}

fn summary_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let line = |note: &Value| {
        let name = note["number"].as_u64().map_or("team".into(), |number| number.to_string());
        format!("{name} {}", note["text"].as_str().expect("text"))
    };
    listed_in(sandbox, folder).1.iter().map(line).collect()
}
