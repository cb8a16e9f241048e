use fake_zot::Sandbox;

use crate::{MARKED, PROGRAM, listed, prompt, skill, start};

#[test]
fn the_commands_of_scratchpad_and_copy_are_left_to_them_where_they_are_installed() {
    let sandbox = Sandbox::default();
    skill(&sandbox, "state/skills/note", MARKED);
    sandbox.write("state/commands/copy.md", "Copy.");
    sandbox.write("state/commands/team/notes.md", "Notes.");
    assert_eq!(listed(&sandbox), ["copy: copy", "note: note", "team:notes: notes"]);
    sandbox.write("state/extensions/a/extension.json", r#"{"name":"scratchpad","exec":"x"}"#);
    sandbox.write("project/.zot/extensions/b/extension.json", r#"{"name":"copy","exec":"x"}"#);
    assert_eq!(
        listed(&sandbox),
        [
            "team:notes: team-notes",
            "copy: /copy belongs to the copy extension",
            "note: /note belongs to the scratchpad extension"
        ]
    );
    let refused = sandbox.run(PROGRAM, &["enable", "note", "as", "Clear-Notes"]);
    assert!(String::from_utf8_lossy(&refused.stderr).contains("/clear-notes belongs to"));
    assert!(!sandbox.path("state/skill-cmds.json").exists());
}

#[test]
fn a_subfolders_command_takes_a_longer_name_when_its_own_is_taken() {
    let sandbox = Sandbox::default();
    for file in [
        "a/git/test",
        "b/git/test",
        "git/help",
        "git/push",
        "pr/test",
        "pr-test",
        "test",
        "Spec.Plan",
    ] {
        sandbox.write(&format!("state/commands/{file}.md"), "Go.");
    }
    assert_eq!(
        listed(&sandbox),
        [
            "Spec.Plan: spec-plan",
            "a:git:test: git-test",
            "b:git:test: b-git-test",
            "git:help: git-help",
            "git:push: push",
            "pr-test: pr-test",
            "test: test",
            "pr:test: alias /test is taken by test.md",
        ]
    );
}

#[test]
fn names_outside_ascii_give_commands_that_can_be_typed() {
    let sandbox = Sandbox::default();
    skill(&sandbox, "state/skills/cv", "name: résumé\nuser-invocable: true");
    skill(&sandbox, "state/skills/review", "name: обзор\nuser-invocable: true");
    skill(&sandbox, "state/skills/größe", MARKED);
    skill(&sandbox, "state/skills/雪", MARKED);
    sandbox.write("state/commands/提交.md", "Commit.");
    assert_eq!(
        listed(&sandbox),
        ["gr-e: grosse", "résumé: resume", "обзор: review", "提交: ti-jiao", "雪: xue"]
    );
    assert!(sandbox.run(PROGRAM, &["why", "ОБЗОР"]).status.success());
}

#[test]
fn a_frontmatter_that_zot_misses_still_counts_and_why_names_the_cause() {
    let file = "---\nname: ship\nuser-invocable: true\n---\nShip\nit.\n";
    let utf16 = format!("\u{feff}{file}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(Vec<u8>, _); 3] = [
        (format!("<!-- generated -->\n{file}").into(), "a comment stands above it"),
        (file.replace('\n', "\r").into(), "the file has CR line ends"),
        (utf16, "the file starts with a byte order mark"),
    ];
    for (saved, cause) in cases {
        let sandbox = Sandbox::default();
        sandbox.write("state/skills/folder/SKILL.md", saved);
        let prompt = prompt(&sandbox, &mut start(&sandbox), "/ship");
        assert!(prompt.ends_with("# Skill: folder\n\n---\n\nShip\nit."), "{prompt}");
        let why = sandbox.run(PROGRAM, &["why", "ship"]).stdout;
        assert!(why.ends_with(format!("zot itself misses this frontmatter: {cause}\n").as_bytes()));
    }
}

#[test]
fn skills_of_one_name_in_one_source_are_told_apart_by_their_folders() {
    let sandbox = Sandbox::default();
    for folder in
        ["project/.zot/skills/api/test", "project/.zot/skills/web/test", "state/skills/other"]
    {
        skill(&sandbox, folder, "name: test\nuser-invocable: true");
    }
    let shadowed = "test: shadowed by $ROOT/project/.zot/skills/api/test/SKILL.md";
    assert_eq!(listed(&sandbox), ["test: test", "web-test: web-test", shadowed]);
    assert!(prompt(&sandbox, &mut start(&sandbox), "/web-test").ends_with("skills/web/test."));
}

#[test]
fn a_chosen_alias_beats_the_files_of_every_earlier_source() {
    let sandbox = Sandbox::default();
    sandbox.write("project/.claude/commands/git/review.md", "Claude's.");
    sandbox.write("project/.cursor/commands/check.md", "Cursor's.");
    sandbox.write("state/skill-cmds.json", r#"{"commands":{"check":{"alias":"review"}}}"#);
    assert_eq!(listed(&sandbox), ["check: review", "git:review: git-review"]);
}
