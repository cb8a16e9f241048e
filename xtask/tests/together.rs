//! What must agree across the extensions. None may depend on another, so they meet here.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use extension_kit::disk::Manifest;
use fake_zot::{FakeHost, Sandbox};
use serde_json::json;

/// An extension's binary, which `cargo test` of the whole workspace has built beside xtask.
fn binary(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_BIN_EXE_xtask")).with_file_name(format!("{name}{EXE_SUFFIX}"));
    assert!(path.exists(), "{name} is not built; run `cargo build` first");
    path
}

#[test]
fn copy_shows_a_command_of_skill_cmds_as_it_was_typed() {
    let sandbox = Sandbox::default();
    for (file, text) in [
        (".zot/commands/review.md", "Review $ARGUMENTS."),
        (".claude/commands/git/fix.md", "Status: !`git status`\n\n---\n\nFix $1 on $2."),
        (".pi/prompts/plan.md", "Plan ${1:-it}."),
        (".zot/skills/a/SKILL.md", "---\nname: dev:Ship It\nuser-invocable: true\n---\nShip."),
    ] {
        sandbox.write(&format!("project/{file}"), text);
    }
    let mut skills = FakeHost::start(&sandbox, binary("zot-skill-cmds"));
    for typed in ["/review client.rs", "/fix 12 \"my branch\"", "/plan", "/ship-it now\n  and here"]
    {
        let frames = skills.command(typed);
        let prompt = &frames.of("submit").next().expect("a prompt")["text"];
        let row = |role, text| json!({"type": "message", "message": {"role": role, "content": [{"text": text}]}});
        let meta = json!({"type": "meta", "meta": {"id": "s", "cwd": sandbox.path("project")}});
        let rows =
            format!("{meta}\n{}\n{}\n", row("user", prompt), row("assistant", &json!("Done.")));

        let mut copy = sandbox.command(binary("zot-copy"));
        copy.env("ZOT_SESSION_FILE", sandbox.write("session.jsonl", rows));
        let output = copy.args(["all", "file", "-"]).output().expect("copy runs");
        let copied = String::from_utf8_lossy(&output.stdout);
        assert!(copied.contains(&format!("## User\n\n{typed}\n\n## Assistant")), "{output:?}");
    }
}

#[test]
fn each_binary_greets_zot_with_the_name_and_version_in_its_manifest() {
    for name in ["scratchpad", "copy", "skill-cmds"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name);
        let manifest = Manifest::read(&folder).expect("a manifest");
        let sandbox = Sandbox::default();
        let zot = FakeHost::start(&sandbox, binary(&format!("zot-{name}")));
        let hello = zot.handshake.of("hello").next().expect("a greeting");
        assert_eq!(
            (&hello["name"], &hello["version"]),
            (&json!(manifest.name), &json!(manifest.version))
        );
    }
}

#[cfg(unix)]
#[test]
fn each_launcher_stands_in_for_the_commands_of_its_binary() {
    for (name, launch) in [
        ("zot-scratchpad", include_str!("../../scratchpad/launch")),
        ("zot-copy", include_str!("../../copy/launch")),
        ("zot-skill-cmds", include_str!("../../skill-cmds/launch")),
    ] {
        let sandbox = Sandbox::default();
        FakeHost::start(&sandbox, binary(name)).assert_commands_are_in(launch);
    }
}
