//! The real binary, driven over zot's protocol and from the shell.

mod agents;
mod discovery;
#[cfg(unix)]
mod links;
mod managing;
mod model;
mod names;
mod panel;
mod plugins;
mod running;
mod traces;

use fake_zot::{FakeHost, Frames, Sandbox};
use serde_json::Value;

const PROGRAM: &str = env!("CARGO_BIN_EXE_zot-skill-cmds");
const MARKED: &str = "user-invocable: true";

/// Under a host without `call_tool`.
fn start(sandbox: &Sandbox) -> FakeHost {
    FakeHost::start(sandbox, PROGRAM)
}

fn start_with_skill_tool(sandbox: &Sandbox) -> FakeHost {
    FakeHost::start_with(&mut sandbox.extension(PROGRAM), &sandbox.hello_ack(&["call_tool"]))
}

fn skill(sandbox: &Sandbox, folder: &str, head: &str) {
    sandbox.write(&format!("{folder}/SKILL.md"), format!("---\n{head}\n---\nBody of {folder}.\n"));
}

/// An extension whose `skills` folder is declared.
fn extension(sandbox: &Sandbox, folder: &str, name: &str) {
    sandbox.write(
        &format!("{folder}/extension.json"),
        format!(r#"{{"name":"{name}","skills":["./skills"]}}"#),
    );
}

fn registered(frames: &Frames) -> Vec<&str> {
    let names = frames.of("register_command").filter_map(|frame| frame["name"].as_str());
    names.filter(|&name| name != "skill-cmds").collect()
}

fn submitted(frames: &Frames) -> Option<&str> {
    frames.of("submit").next()?["text"].as_str()
}

/// The prompt that a line typed in zot sends.
fn prompt(sandbox: &Sandbox, zot: &mut FakeHost, line: &str) -> String {
    let frames = zot.command(line);
    sandbox.redact(submitted(&frames).unwrap_or_else(|| panic!("{line}: {}", frames.text())))
}

/// What the shell tool prints, on either stream.
fn shell(sandbox: &Sandbox, args: &[&str]) -> String {
    let output = sandbox.run(PROGRAM, args);
    sandbox.redact(&String::from_utf8_lossy(&[output.stderr, output.stdout].concat()))
}

/// Each skill as `name: command or reason`.
fn listed(sandbox: &Sandbox) -> Vec<String> {
    let output = sandbox.run(PROGRAM, &["list", "--json"]);
    let entries: Vec<Value> = serde_json::from_slice(&output.stdout).expect("a JSON array");
    let line = |entry: &Value| {
        let outcome = entry["command"].as_str().or(entry["reason"].as_str())?;
        Some(sandbox.redact(&format!("{}: {outcome}", entry["name"].as_str()?)))
    };
    entries.iter().map(|entry| line(entry).expect("a name, and a command or a reason")).collect()
}
