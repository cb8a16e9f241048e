use fake_zot::{FakeHost, Sandbox};
use serde_json::{Value, json};

use crate::{MARKED, PROGRAM, listed, prompt, registered, skill, start, start_with_skill_tool};

const PLUGINS: &str = "home/.claude/plugins";

fn write(sandbox: &Sandbox, file: &str, json: &Value) {
    sandbox.write(file, json.to_string());
}

fn installation(sandbox: &Sandbox, folder: &str) -> Value {
    json!({"scope": "user", "installPath": sandbox.path(&format!("cache/{folder}"))})
}

/// Installs each for the user, in `cache/NAME`.
fn install(sandbox: &Sandbox, names: &[&str]) {
    let plugins =
        names.iter().map(|name| (format!("{name}@shop"), json!([installation(sandbox, name)])));
    write(
        sandbox,
        &format!("{PLUGINS}/installed_plugins.json"),
        &json!({"version": 2, "plugins": plugins.collect::<Value>()}),
    );
}

fn commands(sandbox: &Sandbox, files: &[&str]) {
    for file in files {
        sandbox.write(&format!("cache/{file}.md"), "Go.");
    }
}

#[test]
fn a_plugins_commands_and_skills_run_without_zots_tool() {
    let sandbox = Sandbox::default();
    install(&sandbox, &["kit"]);
    sandbox.write("cache/kit/commands/go.md", "${CLAUDE_PLUGIN_ROOT} ${CLAUDE_PLUGIN_DATA}");
    skill(&sandbox, "cache/kit/skills/think", MARKED);
    skill(&sandbox, "cache/kit/skills/think/examples/sample", MARKED);
    let mut zot = start_with_skill_tool(&sandbox);
    assert_eq!(registered(&zot.handshake), ["go", "think"]);
    assert!(
        prompt(&sandbox, &mut zot, "/go")
            .ends_with("$ROOT/cache/kit $ROOT/home/.claude/plugins/data/kit-shop")
    );
    assert!(prompt(&sandbox, &mut zot, "/think").contains("# Skill: kit:think"));
    assert_eq!(registered(&zot.command("/skill-cmds namespace on")), ["kit-go", "kit-think"]);
}

#[test]
fn a_name_that_is_taken_or_built_in_gets_the_plugins_before_it() {
    let sandbox = Sandbox::default();
    install(&sandbox, &["b", "a"]);
    skill(&sandbox, "state/skills/mine", MARKED);
    skill(&sandbox, "cache/a/skills/test", "x: y");
    commands(
        &sandbox,
        &[
            "a/commands/help",
            "a/commands/mine",
            "a/commands/x",
            "b/commands/x",
            "b/commands/sub/x",
            "b/commands/test",
        ],
    );
    sandbox.write("state/skill-cmds.json", r#"{"unmarked":true}"#);
    assert_eq!(
        listed(&sandbox),
        [
            "a:help: a-help",
            "a:mine: a-mine",
            "a:test: a-test",
            "a:x: x",
            "b:sub:x: b-sub-x",
            "b:test: test",
            "b:x: b-x",
            "mine: mine"
        ]
    );
}

#[test]
fn scopes_and_settings_decide_which_plugins_count() {
    let sandbox = Sandbox::default();
    let scoped = |folder: &str, scope: &str, project: &str| json!({"scope": scope, "projectPath": sandbox.path(project), "installPath": installation(&sandbox, folder)["installPath"]});
    let mut plugins = json!({
        "here@shop": [installation(&sandbox, "older"), scoped("here", "local", "project")],
        "elsewhere@shop": [scoped("elsewhere", "project", "state")],
        "version1@shop": installation(&sandbox, "version1"),
        "odd@shop": [7, {"scope": "user"}],
    });
    for name in ["off", "shared-on", "local-off", "opt-in"] {
        plugins[format!("{name}@shop")] = json!([installation(&sandbox, name)]);
    }
    for name in
        ["older", "here", "elsewhere", "version1", "off", "shared-on", "local-off", "opt-in"]
    {
        commands(&sandbox, &[&format!("{name}/commands/{name}")]);
    }
    write(&sandbox, &format!("{PLUGINS}/installed_plugins.json"), &json!({"plugins": plugins}));
    write(&sandbox, "cache/opt-in/.claude-plugin/plugin.json", &json!({"defaultEnabled": false}));
    for (file, switches) in [
        ("home/.claude/settings.json", json!({"off@shop": false, "shared-on@shop": false})),
        ("project/.claude/settings.json", json!({"shared-on@shop": true, "local-off@shop": true})),
        ("project/.claude/settings.local.json", json!({"local-off@shop": false})),
    ] {
        write(&sandbox, file, &json!({"enabledPlugins": switches}));
    }
    assert_eq!(registered(&start(&sandbox).handshake), ["here", "shared-on", "version1"]);
}

#[test]
fn manifests_and_marketplace_entries_declare_components() {
    let sandbox = Sandbox::default();
    install(&sandbox, &["own", "shared", "single"]);
    let manifest =
        json!({"name": "own", "commands": ["./x/one.md", "../shared/two.md"], "skills": "./more"});
    write(&sandbox, "cache/own/.claude-plugin/plugin.json", &manifest);
    commands(&sandbox, &["own/x/one", "own/commands/replaced", "shared/two"]);
    for folder in [
        "own/skills/usual",
        "own/more/added",
        "shared/skills/listed",
        "shared/skills/unlisted",
        "single",
    ] {
        skill(&sandbox, &format!("cache/{folder}"), MARKED);
    }
    let entry = json!({"name": "shared", "source": "./", "strict": false, "skills": ["./skills/listed"], "commands": {"named": {"source": "./two.md"}}});
    write(&sandbox, "shop/.claude-plugin/marketplace.json", &json!({"plugins": [entry]}));
    write(
        &sandbox,
        &format!("{PLUGINS}/known_marketplaces.json"),
        &json!({"shop": {"installLocation": sandbox.path("shop")}}),
    );
    assert_eq!(
        registered(&start(&sandbox).handshake),
        ["one", "usual", "added", "named", "listed", "single"]
    );
}

#[test]
fn claude_config_dir_moves_claude_codes_own_files() {
    let sandbox = Sandbox::default();
    commands(&sandbox, &["kit/commands/go"]);
    write(
        &sandbox,
        "work/plugins/installed_plugins.json",
        &json!({"plugins": {"kit@shop": [installation(&sandbox, "kit")]}}),
    );
    skill(&sandbox, "work/skills/think", MARKED);
    sandbox.write("work/commands/moved.md", "Go.");
    sandbox.write("home/.claude/commands/other-account.md", "Go.");
    let zot = FakeHost::start_with(
        sandbox.extension(PROGRAM).env("CLAUDE_CONFIG_DIR", sandbox.path("work")),
        &sandbox.hello_ack(&[]),
    );
    assert_eq!(registered(&zot.handshake), ["think", "moved", "go"]);
}

#[test]
fn a_damaged_file_of_claude_code_is_reported_and_harms_no_other() {
    let sandbox = Sandbox::default();
    install(&sandbox, &["kit"]);
    commands(&sandbox, &["kit/commands/go"]);
    sandbox.write("cache/kit/.claude-plugin/plugin.json", "{");
    let mut zot = start(&sandbox);
    assert_eq!(zot.command("/go").kinds(), "submit noop");
    assert!(
        zot.command("/skill-cmds").text().starts_with("Claude Code's plugins may be incomplete")
    );
}

#[test]
fn a_plugin_in_a_folder_of_skills_needs_no_installation() {
    let sandbox = Sandbox::default();
    let folder = "home/.claude/skills/kit";
    write(&sandbox, &format!("{folder}/.claude-plugin/plugin.json"), &json!({"name": "kit"}));
    sandbox.write(&format!("{folder}/commands/go.md"), "Go.");
    sandbox.write(
        &format!("{folder}/skills/a/SKILL.md"),
        format!("---\nname: think\n{MARKED}\n---\n${{CLAUDE_PLUGIN_ROOT}}"),
    );
    assert_eq!(listed(&sandbox), ["kit:go: go", "think: think"]);
    assert!(
        prompt(&sandbox, &mut start(&sandbox), "/think").ends_with(&format!("\n$ROOT/{folder}"))
    );
    write(
        &sandbox,
        "home/.claude/settings.json",
        &json!({"enabledPlugins": {"kit@skills-dir": false}}),
    );
    assert_eq!(listed(&sandbox), ["think: think"]);
}
