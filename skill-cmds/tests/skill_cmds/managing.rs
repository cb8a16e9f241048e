use std::thread;

use fake_zot::Sandbox;
use serde_json::{Value, json};

use crate::{MARKED, PROGRAM, extension, listed, registered, shell, skill, start, submitted};

const CONFIG: &str = "state/skill-cmds.json";

fn furnished() -> Sandbox {
    let sandbox = Sandbox::default();
    extension(&sandbox, "state/extensions/dev", "developer");
    skill(&sandbox, "state/extensions/dev/skills/commit", MARKED);
    skill(&sandbox, "state/skills/commit", MARKED);
    skill(&sandbox, "state/skills/iac", "name: Infra as Code\ndescription: Use when: tests fail");
    sandbox
}

fn config(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read(CONFIG)).expect("JSON")
}

#[test]
fn each_verb_applies_at_once() {
    let sandbox = furnished();
    let mut zot = start(&sandbox);
    zot.start_turn();
    let lines = [
        "help",
        "why nothing",
        "enable iac",
        "enable commit",
        "enable commit as help",
        "enable commit as a.b",
        "enable commit as /CI",
        "disable /infra-as-code",
        "reset IAC",
        "enable Infra as Code",
        "NAMESPACE On",
        "disable commit",
        "enable commit",
        "reset commit",
        "namespace off",
        "reload",
        "namespace maybe",
        "what",
    ];
    let screens = lines.map(|line| {
        let frames = zot.command(&format!("/skill-cmds {line}"));
        format!("> {line}\n{}\nnew: {:?}", frames.text(), registered(&frames))
    });
    insta::assert_snapshot!(screens.join("\n\n"));
    assert!(zot.command("/developer-commit").text().contains("(developer:commit is now /commit)"));
}

#[test]
fn a_change_from_the_shell_reaches_a_running_zot() {
    let sandbox = furnished();
    let mut zot = start(&sandbox);
    let run = |args: &[&str]| sandbox.run(PROGRAM, args);
    assert!(run(&["disable", "developer:commit"]).status.success());
    assert!(
        submitted(&zot.command("/commit"))
            .is_some_and(|prompt| prompt.contains("Body of state/skills/commit"))
    );
    let shown = [&["show"][..], &["why", "/commit"], &["why", "iac"], &["list"]]
        .map(|args| shell(&sandbox, args));
    insta::assert_snapshot!(shown.join("\n"));
    assert_eq!(
        [run(&["why", "x"]).status.code(), run(&["what"]).status.code()],
        [Some(1), Some(2)]
    );
}

#[test]
fn the_originals_configuration_applies_and_unknown_keys_are_kept() {
    let sandbox = furnished();
    sandbox.write(CONFIG, r#"{"namespace_cmds":true,"later":[1]}"#);
    let mut zot = start(&sandbox);
    assert_eq!(registered(&zot.handshake), ["developer-commit", "commit"]);
    zot.command("/skill-cmds namespace off");
    assert_eq!(config(&sandbox), json!({"later": [1]}));
}

#[test]
fn a_damaged_configuration_is_reported_and_never_overwritten() {
    let sandbox = furnished();
    sandbox.write(CONFIG, "{\"namespace_cmds\":");
    let mut zot = start(&sandbox);
    assert_eq!(registered(&zot.handshake), ["commit"]);
    // The reply names a path, and on a narrow screen a long one would turn it into a panel.
    zot.resize(4000, 24);
    assert!(zot.command("/skill-cmds").text().starts_with("the default configuration applies"));
    assert!(zot.command("/skill-cmds namespace on").text().starts_with("error: cannot read"));
    assert_eq!(sandbox.read(CONFIG), "{\"namespace_cmds\":");
}

#[test]
fn two_windows_saving_at_once_lose_no_choice() {
    let sandbox = Sandbox::default();
    (0..30).for_each(|number| skill(&sandbox, &format!("state/skills/s{number}"), "x: y"));
    let window = |first| {
        let mut zot = start(&sandbox);
        (first..30)
            .step_by(2)
            .for_each(|number| drop(zot.command(&format!("/skill-cmds enable s{number}"))));
    };
    thread::scope(|scope| {
        scope.spawn(|| window(0));
        window(1);
    });
    assert_eq!(listed(&sandbox).iter().filter(|line| !line.contains("not marked")).count(), 30);
}

#[test]
fn an_incomplete_or_damaged_entry_voids_no_other() {
    let sandbox = furnished();
    let skills = json!({"commit": {"alias": "ci"}, "developer:commit": {"enabled": "no"}, "gone": {}, "Infra as Code": {"enabled": true}});
    sandbox.write(CONFIG, json!({"skills": skills, "commands": null}).to_string());
    let mut zot = start(&sandbox);
    assert_eq!(registered(&zot.handshake), ["commit", "ci", "infra-as-code"]);
    zot.start_turn();
    let reply = zot.command("/skill-cmds reset gone").text();
    assert!(reply.starts_with("the entry for \"developer:commit\" in skill-cmds.json is ignored"));
    assert!(reply.ends_with("gone: forgotten"), "{reply}");
    assert_eq!(config(&sandbox)["skills"]["developer:commit"], json!({"enabled": "no"}));
}

#[test]
fn one_switch_gives_a_command_to_every_skill_that_does_not_say_false() {
    let sandbox = furnished();
    skill(&sandbox, "state/skills/quiet", "user-invocable: false");
    skill(&sandbox, "state/skills/help", "description: cannot have its name");
    let mut zot = start(&sandbox);
    zot.start_turn();
    let hint = "\nTo add 1 more skill, type: /skill-cmds unmarked on\n";
    assert!(zot.command("/skill-cmds").text().contains(hint));
    assert_eq!(registered(&zot.command("/skill-cmds unmarked on")), ["infra-as-code"]);
    assert_eq!(config(&sandbox), json!({"unmarked": true}));
    assert!(
        zot.command("/skill-cmds").text().contains("2 of 5 can be run as /NAME.\nTo see why 3")
    );
    zot.command("/skill-cmds unmarked off");
    assert_eq!(submitted(&zot.command("/infra-as-code")), None);
}

#[test]
fn a_new_file_or_another_windows_choice_arrives_with_the_next_turn() {
    let sandbox = furnished();
    let mut zot = start(&sandbox);
    let mut other = start(&sandbox);
    other.command("/skill-cmds enable iac");
    sandbox.write("project/.claude/commands/fresh.md", "Fresh.");
    assert_eq!(registered(&zot.start_turn()), ["infra-as-code", "fresh"]);
    assert_eq!(zot.start_turn().kinds(), "");
    sandbox.write("project/.zot/commands/by-the-model.md", "Do it.");
    let end = serde_json::json!({"type": "event", "event": "turn_end", "stop": "end"});
    assert_eq!(registered(&zot.send(&end)), ["by-the-model"]);
}

#[test]
fn a_name_that_could_mean_two_skills_changes_neither() {
    let sandbox = Sandbox::default();
    skill(&sandbox, "state/skills/a/lint", "name: one");
    skill(&sandbox, "state/skills/b/lint", "name: two");
    skill(&sandbox, "home/.claude/skills/copy-of-two", "name: two");
    let error =
        |args: &[&str]| String::from_utf8_lossy(&sandbox.run(PROGRAM, args).stderr).into_owned();
    assert!(error(&["enable", "lint"]).contains("\"lint\" could mean one or two"));
    assert!(error(&["disable", "copy-of-two"]).contains("cannot disable two: shadowed by"));
    assert!(!sandbox.path(CONFIG).exists());
}

#[test]
fn a_skill_and_a_command_file_of_one_name_are_managed_apart() {
    let sandbox = Sandbox::default();
    skill(&sandbox, "state/skills/ship", "x: y");
    sandbox.write("state/commands/ship.md", "Ship.");
    for args in [&["disable", "ship"][..], &["enable", "ship"], &["enable", "ship.md", "as", "go"]]
    {
        assert!(sandbox.run(PROGRAM, args).status.success(), "{args:?}");
    }
    let choices = json!({"commands": {"ship": {"enabled": true, "alias": "go"}}, "skills": {"ship": {"enabled": true}}});
    assert_eq!(config(&sandbox), choices);
}

#[test]
fn several_names_change_together_or_not_at_all() {
    let sandbox = furnished();
    skill(&sandbox, "state/skills/a", "x: y");
    sandbox.write("state/commands/b.md", "B.");
    assert!(shell(&sandbox, &["enable", "a", "typo"]).contains("nothing is called \"typo\""));
    assert!(
        shell(&sandbox, &["enable", "a", "b", "as", "c"]).contains("nothing is called \"a b\"")
    );
    assert!(shell(&sandbox, &["enable", "a", "commit"]).contains("cannot enable commit"));
    assert!(!sandbox.path(CONFIG).exists());
    assert_eq!(
        shell(&sandbox, &["enable", "a", "Infra as Code"]),
        "a: /a\nInfra as Code: /infra-as-code\n"
    );
    let mut zot = start(&sandbox);
    zot.command("/skill-cmds disable b \"Infra as Code\" /a");
    assert_eq!(registered(&start(&sandbox).handshake), ["commit"]);
    zot.command("/skill-cmds reset a b iac");
    assert_eq!(config(&sandbox), json!({}));
}

#[test]
fn list_takes_words_and_puts_matches_in_the_name_first() {
    let sandbox = Sandbox::default();
    sandbox.write("state/commands/audit.md", "Review the code for leaks");
    sandbox.write("state/commands/deploy.md", "Ship it");
    skill(&sandbox, "state/skills/code-review", "description: Look closely");
    let table = "code-review  not marked user-invocable: true\naudit.md     /audit\n";
    assert_eq!(shell(&sandbox, &["list", "REVIEW", "code"]), table);
    skill(&sandbox, "state/skills/ploy", "x: y");
    assert!(shell(&sandbox, &["list", "ploy"]).starts_with("ploy "));
    let mut zot = start(&sandbox);
    let panel = zot.command("/skill-cmds list review code").text();
    assert!(panel.contains("1 of 2 · filter: review code_\n▸ (off) code-review"), "{panel}");
    assert!(zot.screen_after(&"backspace ".repeat(11)).contains("1 of 4 · filter: _\n▸ /audit"));
}

#[test]
fn the_summary_accounts_for_every_file() {
    let sandbox = furnished();
    for file in
        ["project/.claude/commands/a", "project/.cursor/commands/a", "home/.pi/agent/prompts/b"]
    {
        sandbox.write(&format!("{file}.md"), "Go.");
    }
    sandbox.write(CONFIG, r#"{"namespace_cmds":true}"#);
    skill(&sandbox, "state/skills/quiet", "user-invocable: false");
    let full = shell(&sandbox, &[]);
    let empty = shell(&Sandbox::default(), &[]);
    insta::assert_snapshot!([full, empty].join("\n").replace('\\', "/"));
}
