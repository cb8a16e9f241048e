//! Seeded inputs of any size.

use std::fs::{self, File};

use fake_zot::Sandbox;
use fastrand::Rng;
use serde_json::json;

pub(super) const SESSION_ID: &str = "bench";

const WORDS: &str = "the a of to and in is that for with on staging deploy cache retry request handler token parser \
    config timeout flaky migration schema index worker queue café naïve port 8080 user_id re-run (once) #ci";

fn sentence(random: &mut Rng, words: usize) -> String {
    let all: Vec<_> = WORDS.split(' ').collect();
    (0..words).map(|_| all[random.usize(..all.len())]).collect::<Vec<_>>().join(" ")
}

/// In a repository, as the original writes them or numbered as ours are. The model wrote the first.
pub(super) fn notes(sandbox: &Sandbox, count: usize, numbered: bool) {
    let mut random = Rng::with_seed(1);
    let row = |number| {
        let words = random.usize(4..16);
        let mut row =
            json!({"at": "2026-04-19T13:00:00.000Z", "text": sentence(&mut random, words)});
        if numbered {
            row["number"] = json!(number);
        }
        if numbered && number == 1 {
            row["by"] = json!("model");
        }
        row.to_string() + "\n"
    };
    for folder in ["project/.zot", "project/.git", "state/scratchpad"] {
        let _ = fs::remove_dir_all(sandbox.path(folder));
    }
    repository(sandbox);
    let file = sandbox
        .write("project/.zot/scratchpad-notes.jsonl", (1..=count).map(row).collect::<String>());
    // Otherwise the first sync under the clock would flush all of it.
    let _ = File::options().append(true).open(file).and_then(|file| file.sync_all());
}

/// Headings, prose, lists, code, tables and quotes, in about `bytes` bytes.
pub(super) fn markdown(bytes: usize) -> String {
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

/// Turns of a prompt, a tool's 20 KB and a 4 KB answer.
pub(super) fn session(sandbox: &Sandbox, bytes: usize) {
    let project = sandbox.path("project");
    let row = |role: &str, block| {
        json!({"type": "message", "message": {"role": role, "content": [block]}}).to_string() + "\n"
    };
    let turn = [
        row("user", json!({"text": "Please fix the flaky test."})),
        row("assistant", json!({"id": "c", "name": "read", "arguments": {"path": "a"}})),
        row("tool", json!({"call_id": "c", "content": [{"text": markdown(20_000)}]})),
        row("assistant", json!({"text": markdown(4_000)})),
    ]
    .concat();
    let meta =
        json!({"type": "meta", "meta": {"id": SESSION_ID, "cwd": project, "alias": SESSION_ID}});
    let folder = &crate::package::sha256(project.to_string_lossy().as_bytes())[..16];
    sandbox.write(
        &format!("state/sessions/{folder}/named-{SESSION_ID}.jsonl"),
        format!("{meta}\n{}", turn.repeat(bytes.div_ceil(turn.len()))),
    );
}

/// The least that git takes for a repository.
fn repository(sandbox: &Sandbox) {
    sandbox.write("project/.git/HEAD", "ref: refs/heads/main\n");
    sandbox.write("project/.git/objects/info/packs", "");
    sandbox.write("project/.git/refs/heads/.keep", "");
}

/// Marked files of 8 KB each, at the paths that `place` gives their numbers.
fn write_skills(sandbox: &Sandbox, count: usize, place: impl Fn(usize) -> String) {
    let (mut random, body) = (Rng::with_seed(3), markdown(8_000));
    for number in 0..count {
        let description = sentence(&mut random, 20);
        let head = format!(
            "name: skill-{number}\ndescription: \"{description}\"\nargument-hint: [file]\nuser-invocable: true"
        );
        sandbox.write(&place(number), format!("---\n{head}\n---\n{body}"));
    }
}

pub(super) fn skills(sandbox: &Sandbox, count: usize) {
    write_skills(sandbox, count, |number| format!("state/skills/skill-{number}/SKILL.md"));
}

/// A fifth each: zot's skills, the project's, command files, plugins' skills and plugins' commands.
pub(super) fn all_sources(sandbox: &Sandbox, count: usize) {
    const PER_PLUGIN: usize = 25;
    let plugin =
        |number: usize| format!("home/.claude/plugins/cache/m/p{}/1.0.0", number / PER_PLUGIN);
    write_skills(sandbox, count, |number| match number % 5 {
        0 => format!("state/skills/skill-{number}/SKILL.md"),
        1 => format!("project/.claude/skills/skill-{number}/SKILL.md"),
        2 => format!("home/.claude/commands/group-{}/skill-{number}.md", number / 100),
        3 => format!("{}/skills/skill-{number}/SKILL.md", plugin(number)),
        _ => format!("{}/commands/skill-{number}.md", plugin(number)),
    });
    repository(sandbox);
    let (mut installed, mut enabled) = (json!({}), json!({}));
    for number in (0..count).step_by(PER_PLUGIN) {
        let (name, folder) = (format!("p{}", number / PER_PLUGIN), plugin(number));
        sandbox.write(
            &format!("{folder}/.claude-plugin/plugin.json"),
            json!({"name": name}).to_string(),
        );
        installed[format!("{name}@m")] =
            json!([{"scope": "user", "installPath": sandbox.path(&folder)}]);
        enabled[format!("{name}@m")] = json!(true);
    }
    let installed = json!({"version": 2, "plugins": installed});
    sandbox.write("home/.claude/plugins/installed_plugins.json", installed.to_string());
    sandbox.write("home/.claude/settings.json", json!({"enabledPlugins": enabled}).to_string());
}
