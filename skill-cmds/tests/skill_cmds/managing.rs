use std::thread;

use fake_zot::Sandbox;
use serde_json::{Value, json};

use crate::{MARKED, PROGRAM, extension, listed, registered, skill, start, submitted};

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
    let lines = [
        "list",
        "why nothing",
        "enable iac",
        "enable commit",
        "enable commit as help",
        "enable commit as a.b",
        "enable commit as /CI",
        "enable Infra as Code",
        "NAMESPACE On",
        "disable commit",
        "enable commit",
        "reset commit",
        "namespace off",
        "reload",
        "namespace maybe",
    ];
    let screens = lines.map(|line| {
        let frames = zot.command(&format!("/skill-cmds {line}"));
        format!("> {line}\n{}\nnew: {:?}", frames.text(), registered(&frames))
    });
    insta::assert_snapshot!(screens.join("\n\n"));
    assert!(
        sandbox.read("state/log").starts_with("commit: alias /commit is taken by developer:commit")
    );
    assert!(zot.command("/developer-commit").text().contains("(developer:commit is now /commit)"));
}

#[test]
fn a_change_from_the_shell_reaches_a_running_zot() {
    let sandbox = furnished();
    let mut zot = start(&sandbox);
    let shell = |args: &[&str]| sandbox.run(PROGRAM, args);
    assert!(shell(&["disable", "developer:commit"]).status.success());
    assert!(
        submitted(&zot.command("/commit"))
            .is_some_and(|prompt| prompt.contains("Body of state/skills/commit"))
    );
    let shown = [&["show"][..], &["why", "/commit"], &["why", "iac"], &["list"]]
        .map(|args| shell(args).stdout);
    insta::assert_snapshot!(sandbox.redact(&String::from_utf8_lossy(&shown.join(&b'\n'))));
    assert_eq!(
        [shell(&["why", "x"]).status.code(), shell(&["what"]).status.code()],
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
fn a_long_list_scrolls_in_a_panel() {
    let sandbox = furnished();
    (10..40).for_each(|number| skill(&sandbox, &format!("state/skills/s{number}"), MARKED));
    let mut zot = start(&sandbox);
    assert!(
        zot.command("/skill-cmds list")
            .text()
            .starts_with("── 1 of 33 skills\n▸ developer:commit  /commit\n")
    );
    assert!(
        zot.key("end")
            .text()
            .contains("▸ commit            alias /commit is taken by developer:commit")
    );
    assert!(zot.key("i").text().contains("try `enable Infra as Code`"));
}
