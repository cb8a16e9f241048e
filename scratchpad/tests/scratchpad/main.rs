//! The real binary, driven over zot's protocol and from the shell.

mod commands;
mod durability;
mod file;
mod model;
mod panel;
mod shell;

use std::process::Output;

use fake_zot::{FakeHost, Sandbox};
use serde_json::{Value, json};

const PROGRAM: &str = env!("CARGO_BIN_EXE_zot-scratchpad");
const NOTES: &str = "project/.zot/scratchpad-notes.jsonl";

fn start(sandbox: &Sandbox) -> FakeHost {
    FakeHost::start(sandbox, PROGRAM)
}

fn run(sandbox: &Sandbox, args: &[&str]) -> Output {
    sandbox.run(PROGRAM, args)
}

/// A project whose notes the original extension wrote.
fn with_notes<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> Sandbox {
    let sandbox = Sandbox::default();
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
    serde_json::from_slice(&run(sandbox, &["list", "--json"]).stdout).expect("a JSON array")
}

/// Each note as `number text`.
fn summary(sandbox: &Sandbox) -> Vec<String> {
    let line =
        |note: &Value| format!("{} {}", note["number"], note["text"].as_str().expect("text"));
    listed(sandbox).iter().map(line).collect()
}
