//! What is timed.

use fake_zot::Sandbox;
use serde_json::{Value, json};

use super::inputs::{self, SESSION_ID};
use crate::leaf::Leaf;

pub(super) struct Scenario {
    pub leaf: Leaf,
    pub name: String,
    /// Whether the original can do it too.
    pub is_comparable: bool,
    pub prepare: Box<dyn Fn(&Sandbox)>,
    pub changes_files: bool,
    pub work: Work,
}

pub(super) enum Work {
    Wire { setup: Vec<Value>, timed: Vec<Value>, with_spawn: bool },
    Shell(&'static str),
}

/// The frame for `/command args`, `tool NAME`, `key PANEL KEY` or `prompt`.
fn frame(step: &str) -> Value {
    let (first, rest) = step.split_once(' ').unwrap_or((step, ""));
    match (first, rest.split_once(' ')) {
        ("tool", None) => json!({"type": "tool_call", "id": "1", "name": rest, "args": {}}),
        ("tool", Some((name, text))) => {
            json!({"type": "tool_call", "id": "1", "name": name, "args": {"query": text, "text": text}})
        }
        ("key", Some((panel, key))) if key.len() == 1 => {
            json!({"type": "panel_key", "panel_id": panel, "key": "rune", "text": key})
        }
        ("key", Some((panel, key))) => json!({"type": "panel_key", "panel_id": panel, "key": key}),
        ("prompt", _) => {
            json!({"type": "event_intercept", "id": "1", "event": "before_agent_start", "system_prompt": "x"})
        }
        _ => json!({"type": "command_invoked", "id": "1", "name": &first[1..], "args": rest}),
    }
}

fn event(name: &str, mut fields: Value) -> Value {
    fields["type"] = "event".into();
    fields["event"] = name.into();
    fields
}

/// `$ WORDS` for the shell, or steps joined by `; `, of which only the last is timed.
fn work(mut setup: Vec<Value>, script: &'static str) -> Work {
    if let Some(words) = script.strip_prefix("$ ") {
        return Work::Shell(words);
    }
    setup.extend(script.split("; ").map(frame));
    let timed = setup.pop().into_iter().collect();
    Work::Wire { setup, timed, with_spawn: false }
}

fn from_spawn(timed: Vec<Value>) -> Work {
    Work::Wire { setup: Vec::new(), timed, with_spawn: true }
}

fn scenario(
    leaf: Leaf,
    name: String,
    prepare: impl Fn(&Sandbox) + 'static,
    work: Work,
) -> Scenario {
    Scenario {
        leaf,
        name,
        is_comparable: false,
        prepare: Box::new(prepare),
        changes_files: false,
        work,
    }
}

fn comparable(scenario: Scenario) -> Scenario {
    Scenario { is_comparable: true, ..scenario }
}

/// A script's row is named for the step that is timed.
fn label(script: &str, size: &str) -> String {
    format!("`{}`, {size}", script.rsplit("; ").next().unwrap_or(script))
}

pub(super) fn ready(leaf: Leaf) -> Scenario {
    comparable(scenario(leaf, "spawn to ready".into(), |_| {}, from_spawn(Vec::new())))
}

pub(super) fn all() -> Vec<Scenario> {
    [scratchpad(), copy(), skill_cmds()].into_iter().flatten().collect()
}

fn scratchpad() -> Vec<Scenario> {
    const READING: &[&str] = &[
        "/notes",
        "/notes find CAFÉ port",
        "/notes show 5",
        "tool read_notes",
        "tool read_notes flaky",
        "prompt",
        "/notes browse; key notes pagedown",
        "/notes browse; key notes enter",
        "/notes browse; key notes /; key notes e",
        "/notes browse; key notes /; key notes t; key notes o; key notes backspace",
        "$ list",
        "$ list --json",
        "$ find port",
    ];
    const WRITING: &[&str] = &[
        "/note first; /note second",
        "/note first; tool write_note second",
        "/notes edit 5 new",
        "/notes rm 5",
        "/notes pin 5",
        "/clear-notes",
        "/notes rm 5; /notes undo",
        "/notes browse; key notes p",
        "/notes browse; key notes d",
        "$ add x",
        "$ rm 5",
    ];
    let leaf = Leaf::Scratchpad;
    let first_read = from_spawn(vec![frame("tool read_notes")]);
    let name = "spawn and first read_notes, 40000 notes".into();
    let mut all = vec![
        ready(leaf),
        comparable(scenario(
            leaf,
            name,
            |sandbox| inputs::notes(sandbox, 40_000, false),
            first_read,
        )),
    ];
    for &script in READING.iter().chain(WRITING) {
        for count in [100, 1_000, 10_000, 100_000] {
            let prepare = move |sandbox: &Sandbox| inputs::notes(sandbox, count, true);
            let scenario = scenario(
                leaf,
                label(script, &format!("{count} notes")),
                prepare,
                work(Vec::new(), script),
            );
            all.push(Scenario { changes_files: WRITING.contains(&script), ..scenario });
        }
    }
    all
}

fn copy() -> Vec<Scenario> {
    const OF_AN_ANSWER: &[&str] = &[
        "/copy jira file out",
        "/copy file out",
        "/copy html file out",
        "/copy text file out",
        "/copy code 1 file out",
        "/copy pick",
        "/copy pick; key copy down",
    ];
    const OF_A_SESSION: &[&str] = &[
        "/copy file out",
        "/copy 20 file out",
        "/copy turn file out",
        "/copy all file out",
        "/copy pick; key copy left",
        "$ jira file out",
    ];
    let leaf = Leaf::Copy;
    let mut all = vec![ready(leaf)];
    for (index, &script) in OF_AN_ANSWER.iter().enumerate() {
        for (size, bytes) in [("4 KB", 4_000), ("100 KB", 100_000), ("1 MB", 1_000_000)] {
            let answer = event("assistant_message", json!({"text": inputs::markdown(bytes)}));
            let setup = vec![
                event("turn_start", json!({"step": 1})),
                answer,
                event("turn_end", json!({"stop": "end"})),
            ];
            all.push(Scenario {
                is_comparable: index < 2,
                ..scenario(leaf, label(script, size), |_| {}, work(setup, script))
            });
        }
    }
    for (index, &script) in OF_A_SESSION.iter().enumerate() {
        for megabytes in [1, 10, 100] {
            let resume = vec![event(
                "session_start",
                json!({"session_id": SESSION_ID, "session_alias": SESSION_ID}),
            )];
            let prepare = move |sandbox: &Sandbox| inputs::session(sandbox, megabytes * 1_000_000);
            let name = label(script, &format!("resumed session of {megabytes} MB"));
            all.push(Scenario {
                is_comparable: index == 0,
                ..scenario(leaf, name, prepare, work(resume, script))
            });
        }
    }
    all
}

fn skill_cmds() -> Vec<Scenario> {
    const SCRIPTS: &[&str] = &[
        "/skill-7 a.rs",
        "/skill-cmds",
        "/skill-cmds list",
        "/skill-cmds why skill-7",
        "/skill-cmds disable skill-7",
        "/skill-cmds list; key skills pagedown",
        "$ list --json",
    ];
    let mut all = Vec::new();
    for script in [None].into_iter().chain(SCRIPTS.iter().map(Some)) {
        for count in [20, 200, 2_000] {
            let (prepare, size) = (
                move |sandbox: &Sandbox| inputs::skills(sandbox, count),
                format!("{count} skills"),
            );
            all.push(match script {
                None => comparable(scenario(
                    Leaf::SkillCmds,
                    format!("spawn to ready, {size}"),
                    prepare,
                    from_spawn(Vec::new()),
                )),
                Some(script) => scenario(
                    Leaf::SkillCmds,
                    label(script, &size),
                    prepare,
                    work(Vec::new(), script),
                ),
            });
        }
    }
    all
}
