//! Plays a current zot: each message goes into the session file before its event is sent.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use fake_zot::{FakeHost, Sandbox};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::PROGRAM;

pub struct Session<'a> {
    pub sandbox: &'a Sandbox,
    pub zot: FakeHost,
    pub file: PathBuf,
    pub id: &'a str,
}

/// The name of a project's folder of sessions.
pub fn folder_name(project: &Path) -> String {
    let digest = Sha256::digest(project.to_string_lossy().as_bytes());
    digest[..8].iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().concat()
}

pub fn message(role: &str, content: &Value) -> Value {
    json!({"type": "message", "message": {"role": role, "content": content, "time": jiff::Timestamp::now().to_string()}})
}

pub fn text(role: &str, text: &str) -> Value {
    message(role, &json!([{"text": text}]))
}

/// What zot stores for a command that succeeded.
pub fn ran(command: &str, output: &str) -> String {
    format!("$ {command}\n\n{output}\n\n[exit 0]  Took 0.1s")
}

/// The row of a command that the user ran with `!`.
pub fn user_command(result: &str) -> Value {
    let mut row = text("user", result);
    row["message"]["meta"] = json!({"shell_escape": "true"});
    row
}

/// Writes a session at `relative` below zot's sessions, where `#` stands for the project's hash.
pub fn write_session(sandbox: &Sandbox, relative: &str, id: &str, rows: &[Value]) -> PathBuf {
    let meta =
        json!({"type": "meta", "meta": {"id": id, "cwd": sandbox.path("project"), "alias": id}});
    let lines: Vec<_> = [&meta].into_iter().chain(rows).map(|row| row.to_string() + "\n").collect();
    sandbox.write(
        &format!(
            "state/sessions/{}",
            relative.replace('#', &folder_name(&sandbox.path("project")))
        ),
        lines.concat(),
    )
}

/// Puts a recorded session where zot keeps it. Gives its path and its id.
pub fn recorded(sandbox: &Sandbox, name: &str) -> (PathBuf, String) {
    let trace = format!("{}/tests/copy/traces/current/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let rows = fs::read_to_string(trace).expect("a recorded session");
    let first: Value = serde_json::from_str(rows.lines().next().unwrap_or("")).expect("a row");
    let relative = format!("state/sessions/{}/a.jsonl", folder_name(&sandbox.path("project")));
    (sandbox.write(&relative, rows), first["meta"]["id"].as_str().expect("an id").into())
}

/// What `/copy WORDS` gives, through a file, or else its reply.
pub fn copied(sandbox: &Sandbox, zot: &mut FakeHost, words: &str) -> String {
    let reply = zot.command(&format!("/copy {words} file out")).text();
    let out = sandbox.path("project/out");
    fs::read_to_string(&out)
        .inspect(|_| fs::remove_file(&out).expect("a removable file"))
        .unwrap_or(reply)
}

/// Waits for something that happens in the background.
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..1500 {
        if holds() {
            return;
        }
        thread::sleep(Duration::from_millis(20));
    }
    panic!("never happened: {what}");
}

impl<'a> Session<'a> {
    pub fn start(sandbox: &'a Sandbox) -> Self {
        Self::resume(
            sandbox,
            write_session(sandbox, "#/named-calm-fox.jsonl", "calm-fox", &[]),
            "calm-fox",
        )
    }

    pub fn resume(sandbox: &'a Sandbox, file: PathBuf, id: &'a str) -> Self {
        let mut session = Self { sandbox, zot: FakeHost::start(sandbox, PROGRAM), file, id };
        session.event("session_start", json!({}));
        session
    }

    pub fn event(&mut self, name: &str, mut fields: Value) {
        fields["type"] = "event".into();
        fields["event"] = name.into();
        fields["session_id"] = self.id.into();
        fields["session_alias"] = self.id.into();
        self.zot.send(&fields);
    }

    pub fn save(&self, row: impl std::fmt::Display) {
        // Where there is no file, zot saves nothing.
        if self.file.is_file() {
            let mut file = File::options().append(true).open(&self.file).expect("the session file");
            writeln!(file, "{row}").expect("a writable session file");
        }
    }

    pub fn prompt(&mut self, prompt: &str) {
        self.event("user_prompt_submit", json!({"text": prompt}));
        self.save(text("user", prompt));
        self.event("turn_start", json!({"step": 1}));
    }

    /// The two events that end a step.
    pub fn announce(&mut self, shown: &str, stop: &str) {
        self.event("assistant_message", json!({"text": shown}));
        self.event("turn_end", json!({"stop": stop}));
    }

    pub fn say(&mut self, said: &str, stop: &str) {
        self.save(text("assistant", said));
        self.announce(said, stop);
    }

    /// Narration, a tool's call and result, and the start of the next step.
    pub fn use_tool(&mut self, said: &str, shown: &str) {
        self.save(message(
            "assistant",
            &json!([{"text": said}, {"id": "c", "name": "bash", "arguments": {}}]),
        ));
        self.announce(shown, "tool_use");
        self.save(message(
            "tool",
            &json!([{"call_id": "c", "content": [{"text": "tool output"}]}]),
        ));
        self.save(text("user", "Tool output included the following image content:"));
        self.event("turn_start", json!({"step": 2}));
    }

    /// A tool's call and its result, with no narration.
    pub fn call(&mut self, tool: &str, arguments: &Value, result: &str, is_error: bool) {
        self.save(message(
            "assistant",
            &json!([{"id": "c", "name": tool, "arguments": arguments}]),
        ));
        self.announce("", "tool_use");
        let result = json!({"call_id": "c", "content": [{"text": result}], "is_error": is_error});
        self.save(message("tool", &json!([result])));
        self.event("turn_start", json!({"step": 2}));
    }

    pub fn run(&mut self, command: &str, result: &str) {
        self.call("bash", &json!({"command": command}), result, false);
    }

    pub fn exchange(&mut self, prompt: &str, answer: &str) {
        self.prompt(prompt);
        self.say(answer, "end");
    }

    pub fn copied(&mut self, words: &str) -> String {
        copied(self.sandbox, &mut self.zot, words)
    }

    pub fn reply(&mut self, words: &str) -> String {
        self.zot.command(&format!("/copy {words} --force file reply")).text()
    }
}
