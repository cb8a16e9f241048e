//! What is timed, and on which seeded inputs.
//!
//! A *script* is a list of steps, separated by `; `. Only the last step is timed, and the others
//! set the scene for it.
//!
//! | Step | What happens |
//! |---|---|
//! | `/command ARGS` | The user runs a slash command |
//! | `$ WORDS` | The user runs the extension's binary in a shell |
//! | `key KEY` | The user types a character into the open panel |
//! | `prompt TEXT` | The user sends a session's first prompt, so zot asks for the system prompt |
//! | `tool NAME JSON` | The model calls a tool |
//! | `spawn` | As the first step: the whole script is timed, from the start of the process |

use std::fs::{self, File};
use std::process::Command;

use fake_zot::Sandbox;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::leaf::Leaf;

/// What an extension works on, in any size.
pub(super) struct Input<'a> {
    pub leaf: Leaf,
    pub usual_size: usize,
    /// What the size counts.
    pub unit: &'a str,
    /// Writes the files for a size, and gives the events that zot would have sent by then.
    pub prepare: &'a dyn Fn(&Sandbox, usize) -> Vec<Value>,
}

const NOTES: Input =
    Input { leaf: Leaf::Scratchpad, usual_size: 1_000, unit: "notes", prepare: &notes };
pub(super) const ANSWER: Input =
    Input { leaf: Leaf::Copy, usual_size: 4, unit: "KB answer", prepare: &answer };
const SESSION: Input =
    Input { leaf: Leaf::Copy, usual_size: 1, unit: "MB session", prepare: &session };
const SKILLS: Input =
    Input { leaf: Leaf::SkillCmds, usual_size: 200, unit: "skills", prepare: &skills };
const PLUGIN: Input =
    Input { leaf: Leaf::SkillCmds, usual_size: 200, unit: "skills in a plugin", prepare: &plugin };

/// The work that the original extensions can do too: an input, its size and a script.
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

/// Scripts that are timed at their input's usual size, and at ten times that.
pub(super) const FEATURES: &[(&Input, &[&str])] = &[
    (
        &NOTES,
        &[
            "/note first",
            "/note first; /note second",
            "/note first; /note second; /note third",
            "/note a; /notes",
            "/note a; /notes find CAFE port",
            "/note a; /notes done 5",
            "/note a; /notes share 5",
            "/note a; /notes rm 5; /notes undo",
            "/note a; /notes browse; key /; key q",
            r#"/note a; tool read_notes {"query":"which port does the staging worker retry on"}"#,
            r#"/note a; tool write_note {"text":"b"}"#,
            "/note a; prompt which port does the staging worker retry on",
            "/note a; $ list",
        ],
    ),
    (&ANSWER, &["/copy html file out", "/copy section 2 text file out", "/copy pick"]),
    (
        &SESSION,
        &[
            "/copy cmd file out",
            "/copy all --tools file out",
            "/copy all --tools html file out",
            "/copy pick",
            "$ jira file out",
        ],
    ),
    (&SKILLS, &["/skill-7 a.rs", "/skill-cmds disable skill-7", "/skill-cmds list", "$ list"]),
    (
        &PLUGIN,
        &[
            "prompt fix the flaky migration",
            r#"tool plugin_skill {"query":"fix the flaky migration"}"#,
            r#"tool plugin_skill {"name":"kit:skill-7"}"#,
        ],
    ),
    // This makes a file for each note. It comes last, so that the disk is idle for the rows above.
    (&NOTES, &["/note a; /notes share all"]),
];

/// The scripts that are timed on an answer of [`repeated`] punctuation, which between them run the
/// parser, each writer and the search for an answer's parts.
pub(super) const ON_REPEATS: &[&str] =
    &["/copy jira file out", "/copy html file out", "/copy text file out", "/copy pick"];

/// Short runs of Markdown's punctuation. If a rule searches the rest of the text again at each
/// repeat of one, its time is quadratic, and ten times the input takes a hundred times as long.
pub(super) fn markdown_units() -> Vec<String> {
    const PIECES: &str = "*¦**¦_¦~~¦`¦```¦\\¦[¦]¦](¦]:¦(¦)¦![¦[^¦{¦|¦|-¦-¦- ¦+ ¦1. ¦>¦#¦<¦<a¦<!--¦$¦$$¦\
        \\(¦\\[¦&¦!¦:¦C:¦/¦.¦@¦http://¦www.¦a¦雪¦ ¦\t¦\n¦\n¦\n\n";
    let pieces: Vec<_> = PIECES.split('¦').collect();
    let mut random = Rng::with_seed(4);
    let mut units = ["+ ", r"$[C:\", "**-"].map(String::from).to_vec();
    for _ in 0..16 {
        units.push((0..random.usize(2..6)).map(|_| pieces[random.usize(..pieces.len())]).collect());
    }
    units
}

/// An answer that repeats `unit`. It opens with a word, so that there is always something to copy.
pub(super) fn repeated(unit: &str, kilobytes: usize) -> Vec<Value> {
    events_of_answer(&format!("Repeats\n\n{}", unit.repeat(kilobytes * 1_000 / unit.len())))
}

const SESSION_ID: &str = "bench";

const WORDS: &str = "the a of to and in is that for with on staging deploy cache retry request handler token parser \
    config timeout flaky migration schema index worker queue café naïve port 8080 user_id re-run (once) #ci";

fn sentence(random: &mut Rng, words: usize) -> String {
    let all: Vec<_> = WORDS.split(' ').collect();
    (0..words).map(|_| all[random.usize(..all.len())]).collect::<Vec<_>>().join(" ")
}

/// Notes in a new git repository. They are in the original scratchpad's format, so both can read
/// them.
fn notes(sandbox: &Sandbox, count: usize) -> Vec<Value> {
    for folder in ["project/.zot", "project/.git"] {
        let _ = fs::remove_dir_all(sandbox.path(folder));
    }
    Command::new("git")
        .args(["init", "-q"])
        .arg(sandbox.path("project"))
        .status()
        .expect("git runs");
    let mut random = Rng::with_seed(1);
    let mut rows = String::new();
    for _ in 0..count {
        let words = random.usize(4..16);
        let row = json!({"at": "2026-04-19T13:00:00.000Z", "text": sentence(&mut random, words)});
        rows += &(row.to_string() + "\n");
    }
    let file = sandbox.write("project/.zot/scratchpad-notes.jsonl", rows);
    // Sync the file now. Otherwise the first sync in a timed step would have to write all of it.
    let _ = File::options().append(true).open(file).and_then(|file| file.sync_all());
    vec![json!({"type": "event", "event": "turn_start", "step": 1})]
}

fn answer(_: &Sandbox, kilobytes: usize) -> Vec<Value> {
    events_of_answer(&markdown(kilobytes * 1_000))
}

fn events_of_answer(text: &str) -> Vec<Value> {
    vec![
        json!({"type": "event", "event": "turn_start", "step": 1}),
        json!({"type": "event", "event": "assistant_message", "text": text}),
        json!({"type": "event", "event": "turn_end", "stop": "end"}),
    ]
}

/// Headings, prose, lists, code, tables and quotes, in about `bytes` bytes.
fn markdown(bytes: usize) -> String {
    let mut random = Rng::with_seed(2);
    let mut sections = Vec::new();
    let mut size = 0;
    while size < bytes {
        let title = sentence(&mut random, 3);
        let long = sentence(&mut random, 14);
        let short = sentence(&mut random, 7);
        let term = sentence(&mut random, 2);
        let section = match sections.len() % 6 {
            0 => format!(
                "## {title}\n\n{long} **{term}** and `{title}`. {short}, see [{term}](https://example.com/a_b). {long}."
            ),
            1 => format!("- {short}\n- *{term}* {short}\n  - `{term}` {title}\n- {long}"),
            2 => format!(
                "```python\ndef run(x):\n    # {short}\n    return {{'{term}': x * 2}}\n\nprint(run('{title}'))\n```"
            ),
            3 => format!(
                "| {term} | {title} |\n|---|---|\n| `{term}` | {short} |\n| **{term}** | {title} |"
            ),
            4 => format!("1. {short}\n2. {long}\n   ```sh\n   make {term}\n   ```"),
            _ => format!("> {long}\n\n{long}\n{short}."),
        };
        size += section.len() + 2;
        sections.push(section);
    }
    sections.join("\n\n")
}

/// A session that has just been resumed. Each turn has a prompt, a command with 20 KB of output,
/// and an answer of 4 KB.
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

/// Skills in zot's own folder, where the original skill-cmds finds them too.
fn skills(sandbox: &Sandbox, count: usize) -> Vec<Value> {
    write_skills(sandbox, "state/skills", count);
    Vec::new()
}

/// The skills of a plugin `kit`, which is installed in Claude Code.
fn plugin(sandbox: &Sandbox, count: usize) -> Vec<Value> {
    write_skills(sandbox, "kit/skills", count);
    let installation = json!({"scope": "user", "installPath": sandbox.path("kit")});
    let installed = json!({"version": 2, "plugins": {"kit@shop": [installation]}});
    sandbox.write("home/.claude/plugins/installed_plugins.json", installed.to_string());
    Vec::new()
}

/// Writes skills of 8 KB each, which are marked to get a command.
fn write_skills(sandbox: &Sandbox, folder: &str, count: usize) {
    let mut random = Rng::with_seed(3);
    let body = markdown(8_000);
    for number in 0..count {
        let name = format!("skill-{number}");
        let description = sentence(&mut random, 20);
        let head = format!(
            "name: {name}\ndescription: \"{description}\"\nargument-hint: [file]\nuser-invocable: true"
        );
        sandbox.write(&format!("{folder}/{name}/SKILL.md"), format!("---\n{head}\n---\n{body}"));
    }
}
