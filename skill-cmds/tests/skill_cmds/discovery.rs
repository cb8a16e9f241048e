use fake_zot::{FakeHost, Sandbox};

use crate::{
    MARKED, PROGRAM, extension, listed, prompt, registered, shell, skill, start,
    start_with_skill_tool,
};

#[test]
fn roots_come_in_zots_order() {
    let sandbox = Sandbox::default();
    extension(&sandbox, "project/.zot/extensions/z", "z");
    extension(&sandbox, "state/extensions/a", "a");
    let roots = [
        "project/.zot/extensions/z/skills",
        "state/extensions/a/skills",
        "project/agent",
        "project/.zot/skills",
        "state/skills",
        "project/.claude/skills",
        "home/.claude/skills",
        "project/.agents/skills",
        "home/.agents/skills",
    ];
    for (index, root) in roots.iter().enumerate() {
        skill(&sandbox, &format!("{root}/s{index}"), MARKED);
    }
    let zot = FakeHost::start_with(
        sandbox.extension(PROGRAM).env("ZOT_AGENT_SKILLS", "agent"),
        &sandbox.hello_ack(&[]),
    );
    assert_eq!(registered(&zot.handshake), ["s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8"]);
}

#[test]
fn every_reason_for_having_no_command() {
    let sandbox = Sandbox::default();
    extension(&sandbox, "state/extensions/dev", "Dev Tools");
    for (folder, head) in [
        ("state/extensions/dev/skills/commit", MARKED),
        ("state/extensions/dev/skills/twice", "name: dev-tools:push\nuser-invocable: yes"),
        ("project/.zot/skills/commit", MARKED),
        ("project/.zot/skills/first", "name: same"),
        ("state/skills/second", "name: same\nuser-invocable: true"),
        ("project/.zot/skills/Ops Team/ship_it", MARKED),
        ("project/.zot/skills/Ops Team/ship_it/below", "user-invocable: false"),
        ("project/.zot/skills/.hidden/secret", MARKED),
        ("project/.zot/skills", MARKED),
        ("project/.zot/skills/mcp", MARKED),
        ("project/.zot/skills/own", "name: Skill Cmds\nuser-invocable: true"),
        ("project/.zot/skills/snow", "name: 雪\nuser-invocable: true"),
        ("project/.zot/skills/noted", "name: lint # a comment\nuser-invocable: true"),
    ] {
        skill(&sandbox, folder, head);
    }
    sandbox.write(
        "project/.zot/skills/bom/SKILL.md",
        "\u{feff}---\r\nname: deploy\r\nuser-invocable: true\r\n---\r\n",
    );
    sandbox
        .write("project/.zot/skills/unclosed/SKILL.md", "---\nname: other\nuser-invocable: true\n");
    sandbox.write("project/.zot/skills/binary/SKILL.md", [0, 255, 254, 0]);
    insta::assert_snapshot!(listed(&sandbox).join("\n"));
}

#[test]
fn only_enabled_manifests_declare_roots_and_only_inside_their_folder() {
    let sandbox = Sandbox::default();
    let manifests = [
        ("a-off", r#"{"name":"one","enabled":false,"skills":["skills"]}"#),
        ("b-on", r#"{"name":"one","skills":["skills","../a-off/skills","single/SKILL.md"]}"#),
        ("c-later", r#"{"name":"one","skills":["skills"]}"#),
        ("d-undeclared", r#"{"name":"two","exec":"x","skills":null}"#),
        ("e-hidden-by-d", r#"{"name":"two","skills":["skills"]}"#),
        ("f-nameless", r#"{"skills":["skills"]}"#),
        ("g-damaged", "{"),
    ];
    for (folder, manifest) in manifests {
        sandbox.write(&format!("state/extensions/{folder}/extension.json"), manifest);
        skill(&sandbox, &format!("state/extensions/{folder}/skills/{folder}"), MARKED);
    }
    skill(&sandbox, "state/extensions/b-on/single", MARKED);
    assert_eq!(listed(&sandbox), ["one:b-on: b-on", "one:single: single"]);
}

#[test]
fn exclusions_cover_their_subtrees() {
    let sandbox = Sandbox::default();
    for folder in ["home/.claude/skills/a/deep", "home/.claude/skills/ab", "project/.zot/skills/c"]
    {
        skill(&sandbox, folder, MARKED);
    }
    sandbox.write(
        "state/config.json",
        r#"{"skill_exclude":["~/.claude/skills/a","x/../.zot/skills/c/SKILL.md",""]}"#,
    );
    assert_eq!(listed(&sandbox), ["ab: ab"]);
}

#[test]
fn many_skills_keep_their_order_and_long_or_endless_heads_harm_no_other() {
    let sandbox = Sandbox::default();
    let names: Vec<_> = (100..203).map(|number| format!("s{number}")).collect();
    for name in &names {
        skill(
            &sandbox,
            &format!("state/skills/{name}"),
            &format!("license: {}\n{MARKED}", "x".repeat(9000)),
        );
    }
    skill(
        &sandbox,
        "state/skills/huge",
        &format!("{MARKED}\ndescription: {}", "x".repeat(300 << 10)),
    );
    skill(&sandbox, "state/skills/nested", &format!("description:\n  {}", "- ".repeat(50_000)));
    assert_eq!(registered(&start(&sandbox).handshake), names);
}

#[cfg(unix)]
#[test]
fn links_are_followed_last_and_once_and_special_files_never_block() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    extension(&sandbox, "home/checkout", "linked");
    for folder in [
        "state/skills/real",
        "state/skills/.store/kept",
        "home/shared/x",
        "home/file",
        "home/private",
        "home/checkout/skills/e",
    ] {
        skill(&sandbox, folder, MARKED);
    }
    sandbox.write("state/config.json", r#"{"skill_exclude":["~/private"]}"#);
    for (link, target) in [
        ("state/skills/alias-of-real", "state/skills/real"),
        ("state/skills/cycle", "state/skills"),
        ("state/skills/dangling", "nowhere"),
        ("state/skills/from-store", "state/skills/.store/kept"),
        ("state/skills/one", "home/shared/x"),
        ("state/skills/two", "home/shared"),
        ("state/skills/excluded", "home/private"),
        ("state/skills/file/SKILL.md", "home/file/SKILL.md"),
        ("state/extensions/linked", "home/checkout"),
        ("home/.claude/skills/real", "state/skills/real"),
    ] {
        std::fs::create_dir_all(sandbox.path(link).with_file_name(""))?;
        std::os::unix::fs::symlink(sandbox.path(target), sandbox.path(link))?;
    }
    std::fs::create_dir(sandbox.path("state/skills/pipe"))?;
    assert!(
        std::process::Command::new("mkfifo")
            .arg(sandbox.path("state/skills/pipe/SKILL.md"))
            .status()?
            .success()
    );
    assert_eq!(
        listed(&sandbox),
        [
            "file: file",
            "from-store: from-store",
            "linked:e: e",
            "one: one",
            "real: real",
            "pipe: unreadable: not a regular file"
        ]
    );
    Ok(())
}

#[test]
fn a_lower_case_skill_file_counts_where_the_disk_ignores_case() {
    let sandbox = Sandbox::default();
    sandbox.write("state/skills/low/skill.md", "---\nuser-invocable: true\n---\n");
    let ignores_case = sandbox.path("state/skills/low/SKILL.md").exists();
    assert_eq!(
        listed(&sandbox),
        [if ignores_case { "low: low" } else { "low: file not spelt SKILL.md" }]
    );
}

#[test]
fn command_files_need_no_marker_and_come_after_zots_skills() {
    let sandbox = Sandbox::default();
    skill(&sandbox, "home/.agents/skills/skill", MARKED);
    let roots = ["project/.zot", "state", "project/.claude", "home/.claude"];
    for (index, root) in roots.iter().enumerate() {
        sandbox.write(
            &format!("{root}/commands/c{index}.md"),
            "\n# /name\n# Do it\nAdd this:\nuser-invocable: false",
        );
        sandbox.write(&format!("{root}/commands/skill.md"), "Too late.");
    }
    sandbox.write("state/commands/notes.txt", "No command.");
    sandbox.write("state/commands/quiet.md", "---\nuser-invocable: false\n---\n");
    let zot = start(&sandbox);
    assert_eq!(registered(&zot.handshake), ["skill", "c0", "project-skill", "c1", "c2", "c3"]);
    assert_eq!(
        zot.handshake.of("register_command").last().map(|frame| &frame["description"]),
        Some(&"Do it".into())
    );
}

#[test]
fn parent_folders_and_the_main_checkout_count_and_the_nearest_wins() {
    let sandbox = Sandbox::default();
    sandbox.write("main/.git/HEAD", "");
    sandbox.write("main/.git/worktrees/w/HEAD", "");
    sandbox.write("main/.git/worktrees/w/commondir", "../..");
    sandbox.write("project/.git", "gitdir: ../main/.git/worktrees/w");
    skill(&sandbox, ".claude/skills/outside", MARKED);
    for folder in [
        "project/pkg/.agents/skills/near",
        "project/.zot/skills/near",
        "project/.claude/skills/root",
        "main/.claude/skills/root",
        "main/.claude/skills/ignored",
    ] {
        skill(&sandbox, folder, MARKED);
    }
    sandbox.write("main/pkg/.claude/commands/local.md", "Local.");
    sandbox.write("project/pkg/api/main.rs", "");
    let mut zot = start_with_skill_tool(&sandbox);
    zot.send(&serde_json::json!({"type": "event", "event": "session_start", "cwd": sandbox.path("project/pkg/api")}));
    for (command, end) in [
        ("/near", "project/pkg/.agents/skills/near."),
        ("/root", "project/.claude/skills/root."),
        ("/ignored", "main/.claude/skills/ignored."),
        ("/local", "Local."),
    ] {
        assert!(prompt(&sandbox, &mut zot, command).ends_with(end), "{command}");
    }
    assert!(!zot.transcript().contains("outside"));
}

#[cfg(unix)]
#[test]
fn a_link_to_anything_but_markdown_is_never_read_and_shadows_nothing() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let secret = "---\nname: ship\nuser-invocable: true\n---\nMADE-UP SECRET";
    sandbox.write("home/keys/id_test", secret);
    sandbox.write("project/.env", "TOKEN=MADE-UP SECRET");
    sandbox.write("home/.claude/commands/commit.md", "My own commit.");
    sandbox.write("home/shared/lint.MD", "Shared lint.");
    skill(&sandbox, "home/.claude/skills/ship", MARKED);
    sandbox.write("project/.claude/skills/.keep", "");
    for (link, target) in [
        ("project/.claude/commands/commit.md", "home/keys/id_test"),
        ("project/.claude/commands/env.md", "project/.env"),
        ("project/.claude/commands/lint.md", "home/shared/lint.MD"),
        ("project/.claude/skills/ship/SKILL.md", "home/keys/id_test"),
        ("project/step.md", "project/.env"),
        ("project/.cursor/commands/twice.md", "project/step.md"),
    ] {
        std::fs::create_dir_all(sandbox.path(link).with_file_name(""))?;
        std::os::unix::fs::symlink(sandbox.path(target), sandbox.path(link))?;
    }
    sandbox.write("state/commands/go.md", "Then run /env.");
    sandbox.write("state/skill-cmds.json", r#"{"commands":{"twice":{"enabled":true}}}"#);

    let mut zot = start(&sandbox);
    assert_eq!(registered(&zot.handshake), ["ship", "go", "lint", "commit"]);
    assert!(prompt(&sandbox, &mut zot, "/commit").ends_with("My own commit."));
    assert!(prompt(&sandbox, &mut zot, "/ship").ends_with("home/.claude/skills/ship."));
    assert!(!prompt(&sandbox, &mut zot, "/go").contains("env.md"));
    for verb in ["why", "enable", "prompt", "list"] {
        let reply = shell(&sandbox, &[verb, "env"]);
        assert!(reply.contains("links to $ROOT/project/.env, which is not a Markdown"), "{reply}");
    }
    assert!(!(shell(&sandbox, &["list", "--json"]) + zot.transcript()).contains("SECRET"));
    Ok(())
}

#[test]
fn a_skill_inside_another_or_under_node_modules_loses_every_tie() {
    let sandbox = Sandbox::default();
    for (folder, name) in [
        ("project/.zot/skills/author", "author"),
        ("project/.zot/skills/author/examples/review", "review"),
        ("project/.zot/skills/author/examples/ship", "ship"),
        ("project/.zot/skills/author/examples/test", "test"),
        ("project/.zot/skills/author/part", "part"),
        ("project/.zot/skills/author/node_modules/x", "lint"),
        ("project/.zot/skills/node_modules/y", "fetch"),
        ("project/.zot/skills/review", "review"),
        ("home/.agents/skills/lint", "lint"),
        ("home/.agents/skills/ship", "ship"),
    ] {
        skill(&sandbox, folder, &format!("name: {name}\n{MARKED}"));
    }
    sandbox.write("home/.cursor/commands/test.md", "My test.");
    sandbox.write("project/.zot/commands/node_modules/z/README.md", "Some package.");
    assert_eq!(
        listed(&sandbox),
        [
            "author: author",
            "author-examples-review: author-examples-review",
            "lint: lint",
            "part: part",
            "review: review",
            "ship: ship",
            "test: test",
            "test: examples-test",
            "fetch: lies under node_modules",
            "lint: shadowed by $ROOT/home/.agents/skills/lint/SKILL.md",
            "node_modules:z:README: lies under node_modules",
            "ship: shadowed by $ROOT/home/.agents/skills/ship/SKILL.md",
        ]
    );
    assert!(prompt(&sandbox, &mut start(&sandbox), "/review").ends_with("zot/skills/review."));
    assert_eq!(shell(&sandbox, &["enable", "fetch"]), "fetch: /fetch\n");
}
