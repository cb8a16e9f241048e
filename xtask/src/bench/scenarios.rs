//! What is timed, and on which seeded inputs.
//!
//! A script is steps between `; `, of which only the last is on the clock. Each is `/command args`,
//! `$ shell words`, `tool NAME JSON`, `key KEY` or `system prompt`. A script that opens with
//! `spawn` is timed whole, from the start of the process.

use std::fs::{self, File};
use std::process::Command;

use fake_zot::Sandbox;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::leaf::Leaf;

pub(super) struct Input {
    pub leaf: Leaf,
    pub usual: usize,
    pub unit: &'static str,
    /// Writes the files for a size, and gives the events that zot would have sent by then.
    pub prepare: fn(&Sandbox, usize) -> Vec<Value>,
}

const NOTES: Input = Input { leaf: Leaf::Scratchpad, usual: 1_000, unit: "notes", prepare: notes };
pub(super) const ANSWER: Input =
    Input { leaf: Leaf::Copy, usual: 4, unit: "KB answer", prepare: answer };
const SESSION: Input = Input { leaf: Leaf::Copy, usual: 1, unit: "MB session", prepare: session };
const SKILLS: Input = Input { leaf: Leaf::SkillCmds, usual: 200, unit: "skills", prepare: skills };

/// The work that the originals can do too, each with its size.
pub(super) const BESIDE_PEERS: &[(&Input, usize, &str)] = &[
    (&NOTES, 0, "spawn"),
    (&NOTES, 40_000, "spawn; tool read_notes"),
    (&ANSWER, 0, "spawn"),
    (&ANSWER, 4, "/copy file out"),
    (&ANSWER, 4, "/copy jira file out"),
    (&ANSWER, 1_000, "/copy jira file out"),
    (&SESSION, 100, "/copy file out"),
    (&SKILLS, 20, "spawn"),
    (&SKILLS, 200, "spawn"),
    (&SKILLS, 2_000, "spawn"),
];

pub(super) const FEATURES: &[(&Input, &[&str])] = &[
    (
        &NOTES,
        &[
            "/note first",
            "/note first; /note second",
            "/note a; /notes",
            "/note a; /notes find CAFE port",
            "/note a; /notes done 5",
            "/note a; /notes share 5",
            "/note a; /notes rm 5; /notes undo",
            "/note a; /notes browse; key /; key q",
            r#"/note a; tool read_notes {"query":"which port does the staging worker retry on"}"#,
            r#"/note a; tool write_note {"text":"b"}"#,
            "/note a; system prompt",
            "/note a; $ list",
        ],
    ),
    (&ANSWER, &["/copy html file out", "/copy section 2 text file out", "/copy pick"]),
    (
        &SESSION,
        &["/copy cmd file out", "/copy all --tools html file out", "/copy pick", "$ jira file out"],
    ),
    (&SKILLS, &["/skill-7 a.rs", "/skill-cmds disable skill-7", "/skill-cmds list", "$ list"]),
];

const SESSION_ID: &str = "bench";

const WORDS: &str = "the a of to and in is that for with on staging deploy cache retry request handler token parser \
    config timeout flaky migration schema index worker queue café naïve port 8080 user_id re-run (once) #ci";

fn sentence(random: &mut Rng, words: usize) -> String {
    let all: Vec<_> = WORDS.split(' ').collect();
    (0..words).map(|_| all[random.usize(..all.len())]).collect::<Vec<_>>().join(" ")
}

/// In a repository, as the original writes them.
fn notes(sandbox: &Sandbox, count: usize) -> Vec<Value> {
    for folder in ["project/.zot", "project/.git"] {
        let _ = fs::remove_dir_all(sandbox.path(folder));
    }
    Command::new("git")
        .args(["init", "-q"])
        .arg(sandbox.path("project"))
        .status()
        .expect("git runs");
    let (mut random, mut rows) = (Rng::with_seed(1), String::new());
    for _ in 0..count {
        let words = random.usize(4..16);
        let row = json!({"at": "2026-04-19T13:00:00.000Z", "text": sentence(&mut random, words)});
        rows += &(row.to_string() + "\n");
    }
    let file = sandbox.write("project/.zot/scratchpad-notes.jsonl", rows);
    // Otherwise the first sync under the clock would flush all of it.
    let _ = File::options().append(true).open(file).and_then(|file| file.sync_all());
    vec![json!({"type": "event", "event": "turn_start", "step": 1})]
}

fn answer(_: &Sandbox, kilobytes: usize) -> Vec<Value> {
    vec![
        json!({"type": "event", "event": "turn_start", "step": 1}),
        json!({"type": "event", "event": "assistant_message", "text": markdown(kilobytes * 1_000)}),
        json!({"type": "event", "event": "turn_end", "stop": "end"}),
    ]
}

/// Headings, prose, lists, code, tables and quotes, in about `bytes` bytes.
fn markdown(bytes: usize) -> String {
    let mut random = Rng::with_seed(2);
    let mut sections = Vec::new();
    let mut size = 0;
    while size < bytes {
        let [a, b, c, d] = [3, 14, 7, 2].map(|words| sentence(&mut random, words));
        let section = match sections.len() % 6 {
            0 => format!(
                "## {a}\n\n{b} **{d}** and `{a}`. {c}, see [{d}](https://example.com/a_b). {b}."
            ),
            1 => format!("- {c}\n- *{d}* {c}\n  - `{d}` {a}\n- {b}"),
            2 => format!(
                "```python\ndef run(x):\n    # {c}\n    return {{'{d}': x * 2}}\n\nprint(run('{a}'))\n```"
            ),
            3 => format!("| {d} | {a} |\n|---|---|\n| `{d}` | {c} |\n| **{d}** | {a} |"),
            4 => format!("1. {c}\n2. {b}\n   ```sh\n   make {d}\n   ```"),
            _ => format!("> {b}\n\n{b}\n{c}."),
        };
        size += section.len() + 2;
        sections.push(section);
    }
    sections.join("\n\n")
}

/// Turns of a prompt, a command's 20 KB and a 4 KB answer, just resumed.
fn session(sandbox: &Sandbox, megabytes: usize) -> Vec<Value> {
    let project = sandbox.path("project");
    let row = |role: &str, block| {
        json!({"type": "message", "message": {"role": role, "content": [block]}}).to_string() + "\n"
    };
    let output = format!("$ make\n\n{}\n\n[exit 0]  Took 1s", markdown(20_000));
    let turn = [
        row("user", json!({"text": "Please fix the flaky test."})),
        row("assistant", json!({"id": "c", "name": "bash", "arguments": {"command": "make"}})),
        row("tool", json!({"call_id": "c", "content": [{"text": output}]})),
        row("assistant", json!({"text": markdown(4_000)})),
    ]
    .concat();
    let id = SESSION_ID;
    let meta = json!({"type": "meta", "meta": {"id": id, "cwd": project, "alias": id}});
    let folder = extension_kit::disk::short_hash(&[project.as_os_str().as_encoded_bytes()]);
    sandbox.write(
        &format!("state/sessions/{folder}/named-{id}.jsonl"),
        format!("{meta}\n{}", turn.repeat((megabytes * 1_000_000).div_ceil(turn.len()))),
    );
    vec![json!({"type": "event", "event": "session_start", "session_id": id, "session_alias": id})]
}

/// Marked skills of 8 KB each, in zot's own folder, where the original finds them too.
fn skills(sandbox: &Sandbox, count: usize) -> Vec<Value> {
    let (mut random, body) = (Rng::with_seed(3), markdown(8_000));
    for number in 0..count {
        let (name, description) = (format!("skill-{number}"), sentence(&mut random, 20));
        let head = format!(
            "name: {name}\ndescription: \"{description}\"\nargument-hint: [file]\nuser-invocable: true"
        );
        sandbox
            .write(&format!("state/skills/{name}/SKILL.md"), format!("---\n{head}\n---\n{body}"));
    }
    Vec::new()
}
