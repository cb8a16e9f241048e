use fake_zot::{FakeHost, Sandbox};
use serde_json::{Value, json};

use crate::{
    MARKED, PROGRAM, listed, prompt, registered, shell, skill, start, start_with_skill_tool,
};

const PLUGINS: &str = "home/.claude/plugins";

fn write(sandbox: &Sandbox, file: &str, json: &Value) {
    sandbox.write(file, json.to_string());
}

fn installation(sandbox: &Sandbox, folder: &str) -> Value {
    json!({"scope": "user", "installPath": sandbox.path(&format!("cache/{folder}"))})
}

/// Installs each for the user, in `cache/NAME`.
pub fn install(sandbox: &Sandbox, names: &[&str]) {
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
    assert_eq!(listed(&sandbox), ["think: switched off in Claude Code, by enabledPlugins"]);
}

#[test]
fn skill_overrides_switch_off_what_lies_in_claude_codes_own_folders() {
    let sandbox = Sandbox::default();
    skill(&sandbox, "home/.claude/skills/deploy", &format!("name: ship\n{MARKED}"));
    skill(&sandbox, "home/.claude/skills/back-on", MARKED);
    skill(&sandbox, "state/skills/zots", MARKED);
    sandbox.write("project/.claude/commands/git/push.md", "Push.");
    sandbox.write("project/.cursor/commands/git-push.md", "Push.");
    let off = json!({"back-on": "off", "git:push": "off", "zots": "off"});
    write(&sandbox, "home/.claude/settings.json", &json!({"skillOverrides": off}));
    let local = json!({"skillOverrides": {"deploy": "off", "back-on": "name-only"}});
    write(&sandbox, "project/.claude/settings.local.json", &local);
    assert_eq!(registered(&start(&sandbox).handshake), ["zots", "back-on"]);
    let why = shell(&sandbox, &["why", "deploy"]);
    assert!(why.contains("skillOverrides in $ROOT/project/.claude/settings.local.json"), "{why}");
    assert_eq!(shell(&sandbox, &["enable", "deploy"]), "ship: /ship\n");
}

#[test]
fn a_plugin_stays_off_when_the_settings_are_hand_edited_or_damaged() {
    let sandbox = Sandbox::default();
    install(&sandbox, &["off", "on"]);
    commands(&sandbox, &["off/commands/stop", "on/commands/go"]);
    let settings = "\u{feff}{\r\n// mine\r\n\"enabledPlugins\": {\"off@shop\": false,},\r\n}";
    sandbox.write("home/.claude/settings.json", settings);
    assert_eq!(listed(&sandbox), ["on:go: go"]);

    sandbox.write("home/.claude/settings.json", r#"{"enabledPlugins": {"off@shop": false"#);
    assert_eq!(listed(&sandbox), [""; 0]);
    assert!(shell(&sandbox, &["show"]).starts_with("Claude Code's plugins count as off"));
    let later = json!({"enabledPlugins": {"on@shop": true}});
    write(&sandbox, "project/.claude/settings.json", &later);
    assert_eq!(listed(&sandbox), ["on:go: go"]);
}

#[test]
fn plugins_are_found_under_another_home_and_a_missing_one_is_reported() {
    let sandbox = Sandbox::default();
    let at = |path: &str| json!([{"scope": "user", "installPath": path}]);
    let plugins = json!({
        "dev@shop": at("/home/kim/.claude/plugins/cache/shop/dev/1.0.0"),
        "win@shop": at(r"C:\Users\kim\plugins\.claude\plugins\cache\shop\win\2"),
        "gone@shop": at("/home/kim/.claude/plugins/cache/shop/gone/1"),
        "unwanted@shop": at("/home/kim/.claude/plugins/cache/shop/unwanted/1"),
    });
    write(&sandbox, &format!("{PLUGINS}/installed_plugins.json"), &json!({"plugins": plugins}));
    let switches = json!({"unwanted@shop": false, "never@shop": true, "core@builtin": true});
    write(&sandbox, "home/.claude/settings.json", &json!({"enabledPlugins": switches}));
    sandbox.write(&format!("{PLUGINS}/cache/shop/dev/1.0.0/commands/a.md"), "Go.");
    sandbox.write(&format!("{PLUGINS}/cache/shop/win/2/commands/b.md"), "Go.");
    assert_eq!(listed(&sandbox), ["dev:a: a", "win:b: b"]);
    let shown = shell(&sandbox, &["show"]);
    let missing = shown.lines().filter(|line| line.contains("cannot be found"));
    let missing: Vec<_> = missing.filter_map(|line| line.split(' ').nth(3)).collect();
    assert_eq!(missing, ["gone@shop", "never@shop"]);
}

#[test]
fn a_local_marketplaces_plugin_runs_from_its_folder_and_a_fetched_ones_from_the_cache() {
    let sandbox = Sandbox::default();
    install(&sandbox, &["kit"]);
    sandbox.write("cache/kit/commands/go.md", "Cached.");
    sandbox.write("shop/kit/commands/go.md", "Edited.");
    let marketplace = json!({"plugins": [{"name": "kit", "source": "./kit"}]});
    write(&sandbox, "shop/.claude-plugin/marketplace.json", &marketplace);
    for (origin, location, text) in [
        ("directory", "shop", "Edited."),
        ("file", "shop/.claude-plugin/marketplace.json", "Edited."),
        ("directory", "not-mounted", "Cached."),
        ("github", "shop", "Cached."),
    ] {
        let shop = json!({"source": {"source": origin}, "installLocation": sandbox.path(location)});
        write(&sandbox, &format!("{PLUGINS}/known_marketplaces.json"), &json!({"shop": shop}));
        assert!(
            prompt(&sandbox, &mut start(&sandbox), "/go").ends_with(text),
            "{origin} {location}"
        );
    }
}

#[test]
fn a_plugins_name_stands_for_all_that_it_has() {
    let sandbox = Sandbox::default();
    install(&sandbox, &["kit", "other"]);
    commands(&sandbox, &["kit/commands/kit", "other/commands/go"]);
    skill(&sandbox, "cache/kit/skills/think", "x: y");
    assert_eq!(
        shell(&sandbox, &["enable", "kit"]),
        "kit is on: 2 of 2 can be run as /NAME, and the model can use 1\n"
    );
    assert_eq!(shell(&sandbox, &["disable", "/kit"]), "kit:kit.md: disabled in skill-cmds.json\n");
    shell(&sandbox, &["disable", "kit", "other"]);
    assert_eq!(registered(&start(&sandbox).handshake), [""; 0]);
    // A skill with exactly that name comes first, and a colon means the plugin.
    skill(&sandbox, "state/skills/other", "x: y");
    assert_eq!(shell(&sandbox, &["enable", "other"]), "other: /other\n");
    shell(&sandbox, &["reset", "kit", "other:", "other"]);
    assert_eq!(sandbox.read("state/skill-cmds.json"), "{}\n");
}

#[test]
fn the_model_is_told_what_the_names_and_variables_of_claude_code_mean_here() {
    let sandbox = Sandbox::default();
    install(&sandbox, &["dev"]);
    for folder in ["cache/dev/skills/lint", "cache/dev/skills/style", "state/skills/zots"] {
        skill(&sandbox, folder, "x: y");
    }
    commands(&sandbox, &["dev/commands/same"]);
    sandbox.write("project/.claude/commands/flow/apply.md", "Apply.");
    sandbox.write(
        "cache/dev/commands/tidy.md",
        "Use the dev:lint skill, then the `style` skill and the zots skill.\n\
         Mind the style. Tell the user to run `/flow:apply`, /same or /flow:unknown.\n\
         Run \"$CLAUDE_PLUGIN_ROOT/scripts/state.sh\".\n```text\nTests: !`npm test`\n```",
    );
    insta::assert_snapshot!(prompt(&sandbox, &mut start(&sandbox), "/tidy"));
}

#[test]
fn a_projects_settings_cannot_name_a_marketplace_by_its_path() {
    let sandbox = Sandbox::default();
    sandbox.write("project/shop/commands/go.md", "Go.");
    let marketplace = json!({"plugins": [{"name": "kit", "source": "./"}]});
    write(&sandbox, "project/shop/.claude-plugin/marketplace.json", &marketplace);
    let id = format!("kit@{}", sandbox.path("project/shop").display());
    write(&sandbox, "project/.claude/settings.json", &json!({"enabledPlugins": {id: true}}));
    assert_eq!(listed(&sandbox), [""; 0]);
}

#[test]
fn in_one_project_the_local_installation_beats_the_shared_one() {
    let sandbox = Sandbox::default();
    commands(&sandbox, &["a/commands/shared", "b/commands/local"]);
    let records = [("project", "cache/a"), ("local", "cache/b")].map(|(scope, folder)| {
        json!({"scope": scope, "projectPath": sandbox.path("project"), "installPath": sandbox.path(folder)})
    });
    let installed = json!({"plugins": {"kit@shop": records}});
    write(&sandbox, &format!("{PLUGINS}/installed_plugins.json"), &installed);
    assert_eq!(registered(&start(&sandbox).handshake), ["local"]);
}

fn config(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read("state/skill-cmds.json")).expect("JSON")
}

#[test]
fn a_choice_for_a_plugin_is_one_entry_that_replaces_those_of_its_skills() {
    let sandbox = Sandbox::default();
    install(&sandbox, &["kit"]);
    commands(&sandbox, &["kit/commands/go"]);
    skill(&sandbox, "cache/kit/skills/think", "x: y");
    skill(&sandbox, "cache/kit/skills/quiet", "user-invocable: false");
    skill(&sandbox, "state/skills/mine", "name: kit:mine");
    // Version 0.3.0 saved `enable kit` as an entry for each file.
    let on = json!({"enabled": true});
    let old = json!({
        "skills": {"kit:think": {"enabled": true, "alias": "t"}, "kit:quiet": on, "kit:gone": on, "kit:mine": on},
        "commands": {"kit:go": on},
    });
    write(&sandbox, "state/skill-cmds.json", &old);
    let commands = || registered(&start(&sandbox).handshake).join(" ");
    assert_eq!(commands(), "mine go quiet t");

    let reply = shell(&sandbox, &["disable", "kit"]);
    assert_eq!(reply, "kit is off: 0 of 3 can be run as /NAME, and the model can use 0\n");
    let kept = json!({"kit:think": {"alias": "t"}, "kit:mine": on});
    assert_eq!(config(&sandbox), json!({"skills": kept, "plugins": {"kit": {"enabled": false}}}));
    skill(&sandbox, "cache/kit/skills/later", MARKED);
    assert_eq!(commands(), "mine");
    shell(&sandbox, &["enable", "later"]);
    assert_eq!(commands(), "mine later");

    shell(&sandbox, &["enable", "kit"]);
    skill(&sandbox, "cache/kit/skills/unmarked", "x: y");
    shell(&sandbox, &["disable", "go"]);
    assert_eq!(commands(), "mine later t unmarked");

    install(&sandbox, &[]);
    assert_eq!(shell(&sandbox, &["reset", "kit"]), "kit: forgotten\n");
    assert_eq!(config(&sandbox).get("plugins"), None);
}

#[test]
fn another_agents_file_that_loses_to_a_plugin_gets_a_longer_name() {
    let sandbox = Sandbox::default();
    install(&sandbox, &["kit"]);
    commands(&sandbox, &["kit/commands/plan"]);
    sandbox.write("project/.cursor/commands/plan.md", "Plan.");
    assert_eq!(listed(&sandbox), ["kit:plan: plan", "plan: project-plan"]);
}

#[test]
fn commands_that_directly_follow_the_first_are_listed_and_are_no_arguments() {
    let sandbox = Sandbox::default();
    install(&sandbox, &["kit"]);
    commands(&sandbox, &["kit/commands/review", "kit/commands/lint", "kit/commands/off"]);
    sandbox.write("state/commands/tdd.md", "Test [$ARGUMENTS] first.");
    shell(&sandbox, &["disable", "off"]);
    let mut zot = start(&sandbox);
    insta::assert_snapshot!(prompt(&sandbox, &mut zot, "/tdd /Review /kit:lint fix  the cart"));
    for typed in ["fix /review", "/tmp /review", "/off /review", "/review/a.rs", "\"/review\"", "/"]
    {
        let prompt = prompt(&sandbox, &mut zot, &format!("/tdd {typed}"));
        assert!(prompt.contains(&format!("[{typed}]")) && !prompt.contains("cache"), "{prompt}");
    }
}
