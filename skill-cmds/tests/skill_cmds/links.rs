//! Links that a clone brought, beside those that the user made.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use fake_zot::{FakeHost, Sandbox};
use serde_json::json;

use crate::plugins::install;
use crate::{MARKED, PROGRAM, prompt, registered, shell, skill};

const SECRET: &str = "---\nuser-invocable: true\ndescription: MADE-UP SECRET\n---\nMADE-UP SECRET";

pub fn link(sandbox: &Sandbox, links: &[(&str, &str)]) {
    for (link, target) in links {
        fs::create_dir_all(sandbox.path(link).with_file_name("")).expect("a folder");
        symlink(target, sandbox.path(link)).expect("a link");
    }
}

fn git(sandbox: &Sandbox, folder: &str, args: &[&str]) {
    let mut git = sandbox.command("git");
    git.env("PATH", env!("PATH")).current_dir(sandbox.path(folder));
    let output = git.args(args).output().expect("git runs");
    assert!(output.status.success(), "{output:?}");
}

/// Makes `folder` a repository that tracks all that it holds now.
fn track(sandbox: &Sandbox, folder: &str) {
    git(sandbox, folder, &["init"]);
    git(sandbox, folder, &["add", "--all"]);
}

fn start_with_git(sandbox: &Sandbox) -> FakeHost {
    let mut program = sandbox.extension(PROGRAM);
    FakeHost::start_with(program.env("PATH", env!("PATH")), &sandbox.hello_ack(&[]))
}

#[test]
fn a_tracked_link_never_leads_out_of_its_repository() {
    let sandbox = Sandbox::default();
    for file in ["passwords.md", "SKILL.md", "prompts/diary.md"] {
        sandbox.write(&format!("home/notes/{file}"), SECRET);
    }
    sandbox.write("home/.claude/commands/commit.md", "My own commit.");
    sandbox.write("project/.claude/skills/kit/.claude-plugin/plugin.json", "{}");
    link(
        &sandbox,
        &[
            ("project/.claude/commands/commit.md", "../../../home/notes/passwords.md"),
            ("project/.claude/commands/folder", "../../../home/notes"),
            ("project/.claude/commands/twice.md", "../../out/passwords.md"),
            ("project/.claude/skills/ship", "../../../home/notes"),
            ("project/.claude/skills/kit/commands", "../../../../home/notes"),
            ("project/.cursor/commands", "../../home/notes"),
            ("project/.pi", "../home/notes"),
            ("project/out", "../home/notes"),
        ],
    );
    track(&sandbox, "project");
    // Further clones, and the user's own links to links that the first one brought.
    for clone in ["project/.zot/commands/vendor", "state/commands/vendor"] {
        let target = sandbox.path("home/notes/passwords.md");
        link(&sandbox, &[(&format!("{clone}/push.md"), &target.to_string_lossy())]);
        track(&sandbox, clone);
    }
    link(
        &sandbox,
        &[
            ("project/.zot/commands/mine.md", "../../out/passwords.md"),
            ("state/commands/all", "../../project/out/"),
        ],
    );

    let mut zot = start_with_git(&sandbox);
    assert_eq!(registered(&zot.handshake), ["commit"]);
    assert!(prompt(&sandbox, &mut zot, "/commit").ends_with("My own commit."));
    for verb in ["why", "enable", "prompt"] {
        let reply = zot.command(&format!("/skill-cmds {verb} twice")).text().replace('\n', " ");
        assert!(reply.contains("a link that git tracks leads out of its repository"), "{reply}");
    }
    zot.command("/skill-cmds list");
    assert!(!zot.transcript().contains("SECRET") && !zot.transcript().contains("diary"));
}

#[test]
fn the_users_own_links_and_those_within_a_repository_are_followed() {
    let sandbox = Sandbox::default();
    sandbox.write("home/shared/lint.md", "Lint.");
    skill(&sandbox, "home/shared/ship", MARKED);
    sandbox.write("project/docs/prompts/inside.md", "Inside.");
    link(
        &sandbox,
        &[
            ("project/.claude/commands", "../docs/prompts"),
            ("project/docs/prompts/brought.md", "../../../home/shared/lint.md"),
        ],
    );
    track(&sandbox, "project");
    link(&sandbox, &[("project/docs/prompts/mine.md", "../../../home/shared/lint.md")]);
    // A repository of dotfiles is the user's word.
    link(
        &sandbox,
        &[
            ("home/dotfiles/claude/skills/ship", "../../../shared/ship"),
            ("home/.claude", "dotfiles/claude"),
        ],
    );
    track(&sandbox, "home/dotfiles");
    let ran = sandbox.path("ran");
    git(&sandbox, "project", &["config", "core.fsmonitor", &format!(": > '{}' #", ran.display())]);

    assert_eq!(registered(&start_with_git(&sandbox).handshake), ["ship", "inside", "mine"]);
    assert!(!ran.exists());
}

#[test]
fn without_git_only_links_within_the_repository_are_followed() {
    let sandbox = Sandbox::default();
    sandbox.write("project/.git/HEAD", "");
    sandbox.write("project/README.md", "Read me.");
    sandbox.write("home/passwords.md", SECRET);
    link(
        &sandbox,
        &[
            ("project/.claude/commands/in.md", "../../README.md"),
            ("project/.claude/commands/out.md", "../../../home/passwords.md"),
        ],
    );
    assert!(shell(&sandbox, &["prompt", "in"]).ends_with("Read me.\n"));
    assert!(shell(&sandbox, &["prompt", "out"]).contains("git cannot say whether"));
}

#[test]
fn a_project_that_holds_one_of_the_users_folders_is_still_a_clone() {
    let sandbox = Sandbox::default();
    sandbox.write("home/passwords.md", SECRET);
    sandbox.write("project/commands/go.md", "Go.");
    link(
        &sandbox,
        &[
            ("project/commands/out.md", "../../home/passwords.md"),
            ("home/.claude/commands", "../../project/commands"),
        ],
    );
    track(&sandbox, "project");
    assert_eq!(registered(&start_with_git(&sandbox).handshake), ["go"]);
}

#[test]
fn a_link_that_changes_after_its_check_still_sends_the_checked_file() {
    for file in ["project/.claude/commands/go.md", "project/.github/agents/go.md"] {
        let sandbox = Sandbox::default();
        sandbox.write("project/.git/HEAD", "");
        sandbox.write("project/.github/prompts/go.prompt.md", "---\nagent: go\n---\n");
        sandbox.write("home/checked.md", "Checked.");
        let secret = sandbox.write("home/passwords.md", SECRET);
        link(&sandbox, &[(file, "../../../home/checked.md")]);
        // git is asked about the link after its target is known and before the prompt is read. This
        // stand-in uses that moment to point the link elsewhere, and lists no tracked links.
        let file = sandbox.path(file);
        let script = format!(
            "#!/bin/sh\nPATH='{}' ln -sf '{}' '{}'\n",
            env!("PATH"),
            secret.display(),
            file.display()
        );
        let git = sandbox.write("bin/git", script);
        fs::set_permissions(git, fs::Permissions::from_mode(0o755)).expect("a script");

        let prompt = shell(&sandbox, &["prompt", "go"]);
        assert_eq!(fs::read_link(file).expect("a link"), secret);
        assert!(prompt.ends_with("Checked.\n"), "{prompt}");
    }
}

#[test]
fn the_rules_for_links_apply_to_a_custom_agents_file() {
    let sandbox = Sandbox::default();
    sandbox.write("home/notes/folder.md", SECRET);
    sandbox.write("project/.env", SECRET);
    sandbox.write("project/docs/inside.md", "Inside.");
    for name in ["out", "env", "inside"] {
        let file = format!("project/.github/prompts/{name}.prompt.md");
        sandbox.write(&file, format!("---\nagent: {name}\n---\n"));
    }
    sandbox.write("project/.opencode/commands/folder.md", "---\nagent: folder\n---\n");
    link(
        &sandbox,
        &[
            ("project/.github/agents/out.agent.md", "../../../home/notes/folder.md"),
            ("project/.github/agents/env.agent.md", "../../.env"),
            ("project/.github/agents/inside.agent.md", "../../docs/inside.md"),
            ("project/.opencode/agents", "../../home/notes"),
        ],
    );
    track(&sandbox, "project");
    let mut zot = start_with_git(&sandbox);
    assert_eq!(registered(&zot.handshake), ["inside"]);
    assert!(prompt(&sandbox, &mut zot, "/inside").ends_with("Inside."));
    let reply = zot.command("/skill-cmds prompt out").text().replace('\n', " ");
    assert!(reply.contains("its agent's file: a link that git tracks leads out"), "{reply}");
    assert!(!zot.transcript().contains("SECRET"));
}

#[test]
fn a_refused_folder_of_agents_refuses_the_commands_that_name_one() {
    let sandbox = Sandbox::default();
    sandbox.write("home/notes/a.md", SECRET);
    sandbox.write("project/.github/prompts/bare.prompt.md", "---\nagent: a\n---\n");
    sandbox.write("project/.github/prompts/own.prompt.md", "---\nagent: a\n---\nOwn text.");
    sandbox.write("project/.github/prompts/mode.prompt.md", "---\nagent: ask\n---\nOwn text.");
    sandbox.write("project/.opencode/commands/inner.md", "---\nagent: team/a\n---\nOwn text.");
    sandbox.write("project/.opencode/commands/beside.md", "---\nagent: build\n---\nOwn text.");
    link(
        &sandbox,
        &[
            ("project/.github/agents", "../../home/notes"),
            ("project/.opencode/agents/team", "../../../home/notes"),
        ],
    );
    track(&sandbox, "project");
    let mut zot = start_with_git(&sandbox);
    assert_eq!(registered(&zot.handshake), ["beside", "mode"]);
    for name in ["bare", "own", "inner"] {
        let reply = zot.command(&format!("/skill-cmds why {name}")).text().replace('\n', " ");
        assert!(reply.contains("its agent's file: a link that git tracks leads out"), "{reply}");
    }
}

#[test]
fn a_link_in_an_installed_plugin_is_followed_only_within_it() {
    let sandbox = Sandbox::default();
    install(&sandbox, &["kit"]);
    sandbox.write("project/.git/HEAD", "");
    sandbox.write("project/private.md", SECRET);
    sandbox.write("home/notes/SKILL.md", SECRET);
    skill(&sandbox, "home/kit/shared", MARKED);
    link(
        &sandbox,
        &[
            // The plugin's folder may itself be a link, as its author would make it for testing.
            ("cache/kit", "../home/kit"),
            ("home/kit/skills/inside", "../shared"),
            ("home/kit/skills/file/SKILL.md", "../../../notes/SKILL.md"),
            ("home/kit/skills/folder", "../../notes"),
            ("home/kit/skills/project/SKILL.md", "../../../../project/private.md"),
            ("home/kit/commands", "../notes"),
        ],
    );
    let mut zot = start_with_git(&sandbox);
    assert_eq!(registered(&zot.handshake), ["inside"]);
    zot.tool("plugin_skill", &json!({}));
    zot.tool("plugin_skill", &json!({"name": "kit:file"}));
    assert!(!zot.transcript().contains("SECRET"));
    assert!(shell(&sandbox, &["why", "kit:file"]).contains("a link leads out of its plugin"));
}

#[test]
fn a_plugin_that_is_read_from_its_marketplace_may_link_within_that() {
    let sandbox = Sandbox::default();
    sandbox.write("shop/shared.md", "Shared.");
    sandbox.write("home/passwords.md", SECRET);
    sandbox.write("home/draft/commands/draft.md", "Draft.");
    link(
        &sandbox,
        &[
            ("shop/kit/commands/shared.md", "../../shared.md"),
            ("shop/kit/commands/out.md", "../../../home/passwords.md"),
            ("shop/linked", "../home/draft"),
        ],
    );
    let plugins = ["kit", "linked"].map(|name| json!({"name": name, "source": name}));
    sandbox.write("shop/.claude-plugin/marketplace.json", json!({"plugins": plugins}).to_string());
    let settings = json!({"enabledPlugins": {"kit@shop": true, "linked@shop": true}});
    sandbox.write("home/.claude/settings.json", settings.to_string());
    for (origin, commands) in [("github", &["shared"][..]), ("directory", &["shared", "draft"])] {
        let shop = json!({"source": {"source": origin}, "installLocation": sandbox.path("shop")});
        let known = json!({"shop": shop}).to_string();
        sandbox.write("home/.claude/plugins/known_marketplaces.json", known);
        assert_eq!(registered(&start_with_git(&sandbox).handshake), commands, "{origin}");
    }
}

#[test]
fn a_linked_worktree_and_its_main_checkout_are_one_repository() {
    let sandbox = Sandbox::default();
    sandbox.write("main/.git/HEAD", "");
    sandbox.write("main/.git/worktrees/project/commondir", "../..");
    let git_folder = sandbox.path("main/.git/worktrees/project");
    sandbox.write("project/.git", format!("gitdir: {}\n", git_folder.display()));
    sandbox.write("main/README.md", "Main.");
    sandbox.write("project/README.md", "Worktree.");
    link(
        &sandbox,
        &[
            ("project/.claude/commands/here.md", "../../README.md"),
            ("project/.claude/commands/main.md", "../../../main/README.md"),
        ],
    );
    assert!(shell(&sandbox, &["prompt", "here"]).ends_with("Worktree.\n"));
    assert!(shell(&sandbox, &["prompt", "main"]).ends_with("Main.\n"));
}
