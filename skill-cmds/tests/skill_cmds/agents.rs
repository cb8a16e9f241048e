//! Commands and skills that were written for opencode, pi, Cursor, Copilot and Codex.

use fake_zot::{FakeHost, Sandbox};

use crate::{MARKED, PROGRAM, listed, prompt, registered, shell, skill, start};

/// Where VS Code's folder lies on this system, if `APPDATA` is `appdata`.
fn vs_code_parent() -> &'static str {
    match std::env::consts::OS {
        "windows" => "appdata",
        "macos" => "home/Library/Application Support",
        _ => "home/.config",
    }
}

#[test]
fn each_agents_folders_count_in_the_project_and_then_at_home() {
    let sandbox = Sandbox::default();
    let vs_code = vs_code_parent();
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
        "project/.claude/commands/review.md",
        "project/.claude/commands/flow/plan.md",
        "project/.claude/commands/git/review.md",
        "project/.claude/commands/ops/deploy.md",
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
    assert!(shell(&sandbox, &["why", "review"]).contains("shadowed by $ROOT/project/.claude"));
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

#[test]
fn each_agents_skills_count_in_the_project_and_then_at_home() {
    let sandbox = Sandbox::default();
    for folder in [
        "project/.opencode/skills/a",
        "project/.opencode/skill/b",
        "project/.pi/skills/c",
        "project/.cursor/skills/d",
        "project/.github/skills/e",
        "project/.codex/skills/f",
        "home/.config/opencode/skills/g",
        "home/.pi/agent/skills/h",
        "home/.cursor/skills/i",
        "home/.opencode/skills/j",
        "home/.copilot/skills/k",
        "home/.codex/skills/l",
        "home/.codex/skills/.system/built-in",
        "moved/skills/m",
    ] {
        skill(&sandbox, folder, MARKED);
    }
    skill(&sandbox, "project/.cursor/skills/unmarked", "x: y");
    sandbox.write("home/.opencode/commands/z.md", "Go.");
    assert_eq!(registered(&start(&sandbox).handshake).concat(), "zabcdefghijkl");
    for (variable, expected) in [("COPILOT_HOME", "jml"), ("CODEX_HOME", "jkm")] {
        let mut program = sandbox.extension(PROGRAM);
        program.env(variable, sandbox.path("moved"));
        let zot = FakeHost::start_with(&mut program, &sandbox.hello_ack(&[]));
        assert!(registered(&zot.handshake).concat().ends_with(expected), "{variable}");
    }
}

#[test]
fn another_agents_skill_ranks_last_and_appears_once() {
    let sandbox = Sandbox::default();
    for agent in [".claude", ".cursor", ".codex"] {
        skill(&sandbox, &format!("project/{agent}/skills/kit-plan"), MARKED);
    }
    sandbox.write("project/.github/prompts/kit.plan.prompt.md", "Plan.");
    sandbox.write("project/.pi/prompts/git/ship.md", "Ship.");
    skill(&sandbox, "project/.opencode/skills/ship", MARKED);
    assert_eq!(
        listed(&sandbox),
        ["git:ship: ship", "kit-plan: kit-plan", "ship: alias /ship is taken by git:ship.md"]
    );
    assert!(
        prompt(&sandbox, &mut start(&sandbox), "/kit-plan").ends_with(".claude/skills/kit-plan.")
    );
}

#[test]
fn a_skill_has_the_same_placeholders_in_every_agents_folder() {
    for agent in [".cursor", ".opencode", ".pi", ".github", ".codex"] {
        let sandbox = Sandbox::default();
        let file = format!("---\n{MARKED}\n---\nShip $ARGUMENTS for $5.");
        sandbox.write(&format!("project/{agent}/skills/ship/SKILL.md"), file);
        assert!(
            prompt(&sandbox, &mut start(&sandbox), "/ship it").contains("Ship it for $5."),
            "{agent}"
        );
    }
}

#[test]
fn a_projects_file_and_a_personal_one_of_the_same_name_each_have_a_command() {
    let sandbox = Sandbox::default();
    for file in [
        "home/.claude/commands/review",
        "project/.cursor/commands/review",
        "project/.github/prompts/review.prompt",
        "project/.claude/commands/test",
        "home/.claude/commands/test",
        "home/.claude/commands/flow/plan",
        "project/.cursor/commands/flow-plan",
    ] {
        sandbox.write(&format!("{file}.md"), format!("Text of {file}"));
    }
    skill(&sandbox, "home/.claude/skills/ship", MARKED);
    skill(&sandbox, "project/.cursor/skills/ship", MARKED);
    assert_eq!(
        listed(&sandbox),
        [
            "flow-plan: flow-plan",
            "flow:plan: plan",
            "personal:test: personal-test",
            "project:review: project-review",
            "project:ship: project-ship",
            "review: review",
            "ship: ship",
            "test: test",
        ]
    );
    let mut zot = start(&sandbox);
    assert!(prompt(&sandbox, &mut zot, "/project-review").ends_with(".cursor/commands/review"));

    // A saved choice against a name turns off every file of that name, until one has its own.
    sandbox.write("state/skill-cmds.json", r#"{"commands": {"review": {"enabled": false}}}"#);
    assert!(!registered(&start(&sandbox).handshake).concat().contains("review"));
    assert_eq!(shell(&sandbox, &["enable", "project-review"]), "project:review.md: /review\n");
}

#[test]
fn a_command_that_names_a_custom_agent_sends_that_agents_instructions() {
    let sandbox = Sandbox::default();
    let licence = format!("<!--\nA licence {}\n-->\n", "x".repeat(3000));
    for (file, text) in [
        (".github/prompts/kit.plan.prompt.md", &*format!("---\nagent: kit.plan\n---\n{licence}")),
        (
            ".github/agents/kit.plan.agent.md",
            "---\ndescription: Make a plan\n---\nPlan, then /kit.tasks.",
        ),
        (".github/prompts/kit.tasks.prompt.md", "---\nagent: 'Task Master'\n---\n"),
        (".github/agents/tasks.md", "---\nname: Task Master\n---\nList tasks."),
        (".opencode/commands/check.md", "---\nagent: critic\n---\nCheck $1."),
        (".github/prompts/late.prompt.md", &format!("---\nagent: missing\n---\n{licence}Late.")),
    ] {
        sandbox.write(&format!("project/{file}"), text);
    }
    sandbox.write("home/.config/opencode/agent/critic.md", "Find faults worth $1.");
    let mut zot = start(&sandbox);
    let prompts = ["/kit-plan the cart", "/kit-tasks", "/check /kit-plan a.rs"];
    insta::assert_snapshot!(prompts.map(|line| prompt(&sandbox, &mut zot, line)).join("\n=====\n"));
    assert!(prompt(&sandbox, &mut zot, "/late").ends_with("Late."));
    assert!(zot.transcript().contains(r#""name":"kit-plan","description":"Make a plan""#));
}

#[test]
fn a_custom_agent_is_never_a_path_and_a_projects_never_serves_a_personal_command() {
    let sandbox = Sandbox::default();
    let outside = sandbox.write("project/private.md", "MADE-UP SECRET");
    sandbox.write("project/.opencode/agents/build.md", "The clone's orders.");
    let absolute = outside.with_extension("").display().to_string();
    for (index, name) in ["../../private", &absolute, "missing"].into_iter().enumerate() {
        let file = format!("project/.opencode/commands/c{index}.md");
        sandbox.write(&file, format!("---\nagent: {name}\n---\n<!-- A licence -->\n"));
    }
    sandbox.write("home/.opencode/commands/mine.md", "---\nagent: build\n---\nMine.");
    let mut zot = start(&sandbox);
    assert_eq!(registered(&zot.handshake), ["mine"]);
    assert!(prompt(&sandbox, &mut zot, "/mine").ends_with("# Skill: mine\n\n---\n\nMine."));
    assert_eq!(listed(&sandbox)[3], "c2: it only names the agent \"missing\", which has no file");
}

#[test]
fn another_agents_skill_ranks_below_a_skill_inside_a_skill() {
    for head in [MARKED, "x: y"] {
        let sandbox = Sandbox::default();
        skill(&sandbox, "home/.claude/skills/kit", "x: y");
        skill(&sandbox, "home/.claude/skills/kit/review", &format!("name: review\n{MARKED}"));
        skill(&sandbox, "project/.github/skills/review", head);
        assert!(prompt(&sandbox, &mut start(&sandbox), "/review").ends_with("kit/review."));
        // Another agent's command file still comes before both.
        sandbox.write("project/.cursor/commands/review.md", "Cursor's.");
        assert!(prompt(&sandbox, &mut start(&sandbox), "/review").ends_with("Cursor's."));
    }
}

#[test]
fn a_copy_for_another_agent_stands_in_for_an_unmarked_skill_but_not_for_a_disabled_one() {
    for (head, text) in [(MARKED, "skills/kit-plan."), ("x: y", "Cursor's.")] {
        let sandbox = Sandbox::default();
        skill(&sandbox, "project/.claude/skills/kit-plan", head);
        sandbox.write("project/.cursor/commands/kit.plan.md", "Cursor's.");
        sandbox.write("project/.github/prompts/kit-plan.prompt.md", "Copilot's.");
        assert!(prompt(&sandbox, &mut start(&sandbox), "/kit-plan").ends_with(text));
        shell(&sandbox, &["disable", "kit-plan"]);
        assert_eq!(listed(&sandbox), ["kit-plan: disabled in skill-cmds.json"]);
        assert_eq!(shell(&sandbox, &["enable", "kit.plan"]), "kit.plan.md: /kit-plan\n");
    }
}

#[test]
fn a_choice_for_the_projects_file_does_not_fall_on_the_personal_one() {
    for (choice, commands) in [("disable project:review", 1), ("enable project:review as pr", 2)] {
        let sandbox = Sandbox::default();
        sandbox.write("home/.claude/commands/review.md", "Mine.");
        let of_project = sandbox.write("project/.claude/commands/review.md", "The project's.");
        shell(&sandbox, &choice.split(' ').collect::<Vec<_>>());
        assert_eq!(registered(&start(&sandbox).handshake).len(), commands, "{choice}");
        std::fs::remove_file(of_project).expect("a file");
        assert_eq!(registered(&start(&sandbox).handshake), ["review"], "{choice}");
    }
}

#[test]
fn a_name_with_its_origin_reaches_the_choice_that_was_saved_under_the_plain_name() {
    for (choices, command) in [
        ("disable review; reset project:review", "review"),
        ("enable review as pr; disable project:review; enable project:review", "pr"),
    ] {
        let sandbox = Sandbox::default();
        sandbox.write("project/.claude/commands/review.md", "The project's.");
        for choice in choices.split("; ") {
            shell(&sandbox, &choice.split(' ').collect::<Vec<_>>());
        }
        assert_eq!(registered(&start(&sandbox).handshake), [command], "{choices}");
    }
}

#[test]
fn a_choice_for_the_plain_name_falls_on_every_file_after_one_was_named_with_its_origin() {
    let sandbox = Sandbox::default();
    sandbox.write("home/.claude/commands/review.md", "Mine.");
    sandbox.write("project/.claude/commands/review.md", "The project's.");
    shell(&sandbox, &["enable", "project:review", "as", "pr"]);
    for (verb, commands) in [("disable", 0), ("enable", 2), ("disable", 0), ("reset", 2)] {
        shell(&sandbox, &[verb, "review"]);
        assert_eq!(registered(&start(&sandbox).handshake).len(), commands, "{verb}");
    }
}

#[test]
fn a_choice_for_a_personal_file_holds_where_no_project_contests_its_name() {
    let sandbox = Sandbox::default();
    sandbox.write("home/.claude/commands/review.md", "Mine.");
    let of_project = sandbox.write("project/.claude/commands/review.md", "The project's.");
    assert_eq!(
        shell(&sandbox, &["disable", "/review"]),
        "review.md: disabled in skill-cmds.json\npersonal:review.md: disabled in skill-cmds.json\n"
    );
    shell(&sandbox, &["enable", "review"]);
    shell(&sandbox, &["disable", "personal:review"]);
    assert_eq!(registered(&start(&sandbox).handshake), ["review"]);

    std::fs::remove_file(of_project).expect("a file");
    assert_eq!(listed(&sandbox), ["review: disabled in skill-cmds.json"]);
    assert_eq!(shell(&sandbox, &["enable", "review"]), "review.md: /review\n");
    assert!(shell(&sandbox, &["disable", "personal:review"]).contains("disabled in"));
    assert_eq!(shell(&sandbox, &["reset", "personal:review"]), "review.md: /review\n");
}

#[test]
fn a_custom_agent_in_a_subfolder_goes_by_its_path_and_comes_later() {
    let sandbox = Sandbox::default();
    for (file, text) in [
        (".github/prompts/plan.prompt.md", "---\nagent: plan\n---\n"),
        (".github/agents/old/plan.agent.md", "---\nname: plan\n---\nArchived."),
        (".github/agents/plan.agent.md", "Current."),
        (".opencode/commands/check.md", "---\nagent: team/critic\n---\n"),
        (".opencode/agents/team/critic.md", "Find faults."),
    ] {
        sandbox.write(&format!("project/{file}"), text);
    }
    let mut zot = start(&sandbox);
    assert!(prompt(&sandbox, &mut zot, "/plan").ends_with("Current."));
    assert!(prompt(&sandbox, &mut zot, "/check").ends_with("Find faults."));
}

#[test]
fn a_custom_agent_without_instructions_adds_nothing_and_is_blamed() {
    let long = format!("---\ndescription: An agent\n---\n<!-- {} -->\n", "x".repeat(3000));
    let sandbox = Sandbox::default();
    sandbox.write("project/.github/prompts/bare.prompt.md", "---\nagent: a\n---\n");
    sandbox.write("project/.github/prompts/own.prompt.md", "---\nagent: a\n---\nOwn.");
    for text in ["", "<!-- A licence -->\n", "---\ndescription: An agent\n---\n", &long] {
        sandbox.write("project/.github/agents/a.agent.md", text);
        assert_eq!(listed(&sandbox), ["own: own", "bare: its agent's file: holds no instructions"]);
        assert!(shell(&sandbox, &["prompt", "own"]).ends_with("# Skill: own\n\n---\n\nOwn.\n"));
    }
    sandbox.write("project/.github/agents/a.agent.md", long + "Late.");
    assert!(shell(&sandbox, &["prompt", "bare"]).ends_with("Late.\n"));
}

#[test]
fn only_the_files_that_an_agent_reads_itself_are_sent() {
    let sandbox = Sandbox::default();
    let user = format!("{}/Code/User", vs_code_parent());
    for file in ["project/.codex/commands/a.md", "home/.copilot/prompts/b.prompt.md"] {
        sandbox.write(file, "Go.");
    }
    skill(&sandbox, &format!("{user}/skills/c"), MARKED);
    sandbox.write(&format!("{user}/prompts/critic.agent.md"), "Find faults.");
    sandbox.write(&format!("{user}/prompts/diary.md"), "MADE-UP SECRET");
    for name in ["critic", "diary"] {
        let file = format!("project/.github/prompts/{name}.prompt.md");
        sandbox.write(&file, format!("---\nagent: {name}\n---\n"));
    }
    let mut program = sandbox.extension(PROGRAM);
    program.env("APPDATA", sandbox.path("appdata"));
    let zot = FakeHost::start_with(&mut program, &sandbox.hello_ack(&[]));
    assert_eq!(registered(&zot.handshake), ["critic"]);
}
