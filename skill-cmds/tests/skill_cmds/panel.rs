use fake_zot::{FakeHost, Sandbox};

use crate::{extension, registered, skill, start};

fn opened(sandbox: &Sandbox) -> (FakeHost, String) {
    extension(sandbox, "state/extensions/dev", "dev");
    skill(
        sandbox,
        "state/extensions/dev/skills/commit",
        "description: Commit it\nuser-invocable: true",
    );
    skill(sandbox, "state/skills/cv", "description: Écrire un CV");
    skill(sandbox, "state/skills/help", "description: Has zot's name");
    sandbox.write("project/.claude/commands/fix.md", "---\nargument-hint: [issue]\n---\nFix a bug");
    let mut zot = start(sandbox);
    zot.start_turn();
    // Wide enough for any temporary folder's path.
    zot.resize(400, 24);
    let screen = zot.command("/skill-cmds list").text();
    (zot, screen)
}

#[test]
fn typing_filters_tab_switches_and_enter_inserts() {
    let sandbox = Sandbox::default();
    let (mut zot, first) = opened(&sandbox);
    let mut screens = vec![
        first,
        zot.screen_after("tab"),
        zot.screen_after("end tab"),
        zot.screen_after("e c r"),
        zot.screen_after("enter"),
    ];
    assert_eq!(registered(&zot.key("tab")), ["cv"]);
    screens.push(zot.screen_after("z"));
    insta::assert_snapshot!(sandbox.redact(&screens.join("\n\n")));
    zot.key("backspace");
    assert_eq!(zot.key("enter").inserted(), Some("/cv "));
    assert!(!zot.has_panel());
}

#[test]
fn damaged_settings_are_shown_even_on_a_small_screen() {
    let sandbox = Sandbox::default();
    sandbox.write("state/skill-cmds.json", "{");
    let (mut zot, first) = opened(&sandbox);
    assert!(first.contains("the default configuration applies"));
    let small = zot.resize(60, 15).text();
    assert!(small.contains("▸ /commit") && small.contains("the default configuration"), "{small}");
    assert!(zot.key("tab").text().contains("cannot read"));
    assert_eq!(sandbox.read("state/skill-cmds.json"), "{");
}
