//! Frames that were recorded from a zot with `call_tool`, replayed.

use fake_zot::{FakeHost, Sandbox};
use serde_json::Value;

use crate::{MARKED, PROGRAM, extension, skill, submitted};

/// Gives the last line of each prompt that was sent, and each reply, in order. `before` runs
/// ahead of every frame.
fn replay(sandbox: &Sandbox, trace: &str, before: impl Fn(&Value)) -> Vec<String> {
    let mut seen = Vec::new();
    for process in sandbox.frames_of(trace).split_inclusive(|frame| frame["type"] == "shutdown") {
        let mut zot = FakeHost::start_with(&mut sandbox.extension(PROGRAM), &process[0]);
        for frame in &process[1..process.len() - 1] {
            before(frame);
            let frames = zot.send(frame);
            seen.extend(
                submitted(&frames)
                    .and_then(|prompt| prompt.rsplit("# Skill: ").next())
                    .map(|prompt| sandbox.redact(prompt).replace("\n\n---\n\n", " | ")),
            );
            seen.extend(Some(frames.text().replace('\n', " ")).filter(|text| !text.is_empty()));
        }
        assert!(zot.shut_down().success());
    }
    seen
}

fn write_skill(sandbox: &Sandbox, folder: &str, body: &str) {
    sandbox.write(&format!("{folder}/SKILL.md"), format!("---\n{MARKED}\n---\n{body}"));
}

#[test]
fn a_new_skill_runs_and_an_edited_one_runs_its_new_text() {
    let sandbox = Sandbox::default();
    write_skill(&sandbox, "state/skills/review", "OLD BODY");
    let seen = replay(&sandbox, include_str!("traces/skill-created-later.jsonl"), |frame| {
        if frame["args"] == "reload" {
            write_skill(&sandbox, "state/skills/review", "NEW BODY");
            write_skill(&sandbox, "state/skills/late", "Late $ARGUMENTS");
        }
    });
    let (late, review) =
        ("late | Late x | User request:\nx", "review | NEW BODY | User request:\ny");
    assert_eq!(seen, ["reloaded: 2 commands", late, review, late, review]);
}

#[test]
fn an_extensions_skills_run_under_zots_names() {
    let sandbox = Sandbox::default();
    extension(&sandbox, "state/extensions/pack", "dev-pack");
    write_skill(
        &sandbox,
        "state/extensions/pack/skills/commit",
        "$ARGUMENTS ${CLAUDE_PLUGIN_ROOT}",
    );
    skill(&sandbox, "state/extensions/pack/skills/push", "name: dev:push\nuser-invocable: true");
    assert_eq!(
        replay(&sandbox, include_str!("traces/skill-manifest.jsonl"), |_| ()),
        [
            "dev-pack:commit | now $ROOT/state/extensions/pack | User request:\nnow",
            "dev-pack:dev:push | Body of state/extensions/pack/skills/push. | User request:\nx",
            "namespace is on: 2 commands",
            "dev-pack:commit | again $ROOT/state/extensions/pack | User request:\nagain",
        ]
    );
}

#[test]
fn each_refusal_says_what_happened_and_sends_nothing() {
    let sandbox = Sandbox::default();
    skill(&sandbox, "state/skills/review", MARKED);
    assert_eq!(
        replay(&sandbox, include_str!("traces/skill-no-skill-flag.jsonl"), |_| ()),
        ["cannot load \"review\": skills are off, since zot was started with --no-skill"]
    );
    assert_eq!(
        replay(&sandbox, include_str!("traces/skill-refused.jsonl"), |_| ()),
        [
            "cannot load \"review\": zot's confirmation timed out or was cancelled, so nothing was sent; run the command again",
            "cannot load \"review\": user declined",
        ]
    );
}
