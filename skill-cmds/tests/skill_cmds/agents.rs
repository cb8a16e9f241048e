//! Commands that were written for opencode, pi, Cursor and Copilot.

use fake_zot::{FakeHost, Sandbox};

use crate::{PROGRAM, listed, prompt, registered, shell, start};

#[test]
fn each_agents_folders_count_in_the_project_and_then_at_home() {
    let sandbox = Sandbox::default();
    let vs_code = match std::env::consts::OS {
        "windows" => "appdata",
        "macos" => "home/Library/Application Support",
        _ => "home/.config",
    };
    let files = [
        "project/.opencode/commands/a.md",
        "project/.opencode/command/b.md",
        "project/.pi/prompts/c.md",
        "project/.agents/commands/d.md",
        "project/.cursor/commands/e.md",
        "project/.github/prompts/f.prompt.md",
        "home/.config/opencode/commands/g.md",
        "home/.config/opencode/command/h.md",
        "home/.pi/agent/prompts/i.md",
        "home/.agents/commands/j.md",
        "home/.cursor/commands/k.md",
        &format!("{vs_code}/Code/User/prompts/l.prompt.md"),
        "project/.github/prompts/README.md",
        "moved/opencode/commands/m.md",
        "moved/prompts/n.md",
    ];
    for file in files {
        sandbox.write(file, "Go.");
    }
    let commands = |variables: &[&str], folder: &str| {
        let mut program = sandbox.extension(PROGRAM);
        program.envs(variables.iter().map(|name| (name, sandbox.path(folder))));
        registered(&FakeHost::start_with(&mut program, &sandbox.hello_ack(&[])).handshake).concat()
    };
    assert_eq!(commands(&["APPDATA"], "appdata"), "abcdefghijkl");
    assert!(
        commands(&["XDG_CONFIG_HOME", "PI_CODING_AGENT_DIR"], "moved").starts_with("abcdefmnjk")
    );
    assert!(commands(&["OPENCODE_CONFIG_DIR"], "moved/opencode").starts_with("abcdefmgh"));
}

#[test]
fn no_command_changes_hands_and_one_kept_for_several_agents_appears_once() {
    let sandbox = Sandbox::default();
    for file in [
        "home/.claude/commands/review.md",
        "home/.claude/commands/flow/plan.md",
        "home/.claude/commands/git/review.md",
        "home/.claude/commands/ops/deploy.md",
        "project/.cursor/commands/review.md",
        "project/.cursor/commands/flow-plan.md",
        "project/.cursor/commands/deploy.md",
        "project/.cursor/commands/spec.tasks.md",
        "project/.github/prompts/spec.tasks.prompt.md",
        "project/.pi/prompts/git-review.md",
    ] {
        sandbox.write(file, "Go.");
    }
    sandbox.write("project/.github/prompts/x.prompt.md", "---\nname: explain\n---\nGo.");
    assert_eq!(
        listed(&sandbox),
        [
            "flow:plan: plan",
            "git:review: git-review",
            "ops:deploy: deploy",
            "review: review",
            "spec.tasks: spec-tasks",
            "x: explain",
            "deploy: alias /deploy is taken by ops:deploy.md",
        ]
    );
    assert!(shell(&sandbox, &["why", "review"]).contains("shadowed by $ROOT/home/.claude"));
}

#[test]
fn a_file_is_filled_as_its_own_agent_would_fill_it() {
    let sandbox = Sandbox::default();
    let body = "Read @notes.md and !`ls`: $1, $2, ${@:2}, ${input:x}.";
    for (file, filled, has_orders) in [
        (".agents/commands/any.md", ": a, b, ${@:2}, ${input:x}.", true),
        (".opencode/command/opencode.md", ": a, b c, ${@:2}, ${input:x}.", true),
        (".pi/prompts/pi.md", ": a, b, b c, ${input:x}.", false),
        (".cursor/commands/cursor.md", ": $1, $2, ${@:2}, ${input:x}.", false),
        (".github/prompts/copilot.prompt.md", ": $1, $2, ${@:2}, ${input:x}.", false),
    ] {
        sandbox.write(&format!("project/{file}"), body);
        let command = file.split(['/', '.']).nth(3).expect("a name");
        let prompt = prompt(&sandbox, &mut start(&sandbox), &format!("/{command} a b c"));
        assert!(prompt.ends_with(&format!("{filled}\n\n---\n\nUser request:\na b c")), "{prompt}");
        assert_eq!(
            ["\n- ls\n", "\n- notes.md\n"].map(|item| prompt.contains(item)),
            [has_orders; 2]
        );
    }
}
