//! Notes in repositories that real git works on.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::{fs, io};

use serde_json::json;

use crate::{
    NOTES, git, is_on_disk, repository, say, say_in, start, summary, summary_in, system_prompt,
};

#[test]
fn a_subfolder_uses_the_nearest_notes_or_else_the_roots() {
    let sandbox = repository();
    let in_api = |line| say_in(&sandbox, "project/pkg/api", line);
    assert_eq!(in_api("add a"), "in the scratchpad of $ROOT/project\nnoted (#1)");
    assert_eq!(in_api("add b"), "noted (#2)");
    assert_eq!(summary(&sandbox), ["1 a", "2 b"]);
    assert!(in_api("clear").starts_with("in the scratchpad of $ROOT/project\nscratchpad cleared"));
    sandbox.write("project/pkg/.zot/scratchpad-notes.jsonl", "{\"text\":\"nearer\"}\n");
    assert_eq!(in_api("where"), "$ROOT/project/pkg/.zot/scratchpad-notes.jsonl");
    assert_eq!(in_api("show 1"), "nearer");
}

#[test]
fn a_note_outlives_the_worktree_it_was_taken_in() {
    let sandbox = repository();
    git(&sandbox, "project", "worktree add ../tree");
    say_in(&sandbox, "tree/pkg", "add a");
    git(&sandbox, "project", "worktree remove ../tree");
    assert_eq!(summary(&sandbox), ["1 a"]);
}

#[test]
fn bare_repositories_submodules_and_the_home_folder_have_their_own_place() {
    let sandbox = repository();
    git(&sandbox, "project", "clone --bare . ../bare.git; submodule add ../bare.git module");
    git(&sandbox, "bare.git", "worktree add ../tree");
    git(&sandbox, "home", "init");
    sandbox.write("home/code/file", "");
    for (folder, owner) in [
        ("tree/pkg", "bare.git"),
        ("project/module/pkg", "project/module"),
        ("home/code", "home/code"),
    ] {
        say_in(&sandbox, folder, "add a");
        assert!(sandbox.path(&format!("{owner}/.zot/scratchpad-notes.jsonl")).exists(), "{folder}");
    }
    assert!(say_in(&sandbox, "tree", "share 1").starts_with("shared #1"));
}

#[test]
fn notes_and_undo_steps_survive_git_clean() {
    let sandbox = repository();
    for line in ["add a", "add b", "rm 2"] {
        say(&sandbox, line);
    }
    git(&sandbox, "project", "clean -fdX");
    assert_eq!(say(&sandbox, "show 1"), "a");
    assert_eq!(say(&sandbox, "undo"), "restored #2");
    assert_eq!(git(&sandbox, "project", "status --porcelain"), "");
}

#[test]
fn notes_that_vanish_with_their_folder_are_recovered_from_the_root_without_their_steps()
-> io::Result<()> {
    let sandbox = repository();
    git(&sandbox, "project", "worktree add ../tree");
    for folder in ["project/pkg", "tree/pkg"] {
        sandbox.write(&format!("{folder}/.zot/scratchpad-notes.jsonl"), "");
        for line in [&format!("add in {folder}"), "add secret", "rm 2"] {
            say_in(&sandbox, folder, line);
        }
    }
    git(&sandbox, "project", "clean -fdx; worktree remove ../tree");
    assert_eq!(say_in(&sandbox, "project/pkg", "show 1"), "in project/pkg");
    fs::remove_dir_all(sandbox.path("project/pkg"))?;
    assert_eq!(say(&sandbox, "list"), "(scratchpad is empty)");
    assert!(say(&sandbox, "where").starts_with("2 notes are gone"));
    assert!(say(&sandbox, "purge").contains("nothing was erased"));
    say(&sandbox, "recover");
    let mut texts: Vec<_> = summary(&sandbox).iter().map(|note| note[2..].to_owned()).collect();
    texts.sort();
    assert_eq!(texts, ["in project/pkg", "in tree/pkg"]);
    assert_eq!(say(&sandbox, "undo"), "zot-scratchpad: nothing to undo");
    say(&sandbox, "purge");
    assert!(!is_on_disk(&sandbox, "secret"));
    Ok(())
}

#[test]
fn a_subfolder_whose_file_was_cleaned_away_still_has_its_steps_and_losses() {
    let file = "project/pkg/.zot/scratchpad-notes.jsonl";
    for (verb, reply) in [("undo", "restored #1"), ("recover", "recovered 1 note")] {
        let sandbox = repository();
        sandbox.write(file, "");
        say_in(&sandbox, "project/pkg", "add a");
        if verb == "undo" {
            say_in(&sandbox, "project/pkg", "rm 1");
        } else {
            sandbox.write(file, "");
            say_in(&sandbox, "project/pkg", "list");
        }
        git(&sandbox, "project", "clean -fdx");
        assert_eq!(say_in(&sandbox, "project/pkg", verb), reply);
        assert!(sandbox.path(file).exists(), "{verb}");
    }
}

#[test]
fn purge_reaches_a_subfolders_history_and_stops_at_its_untold_loss() {
    let sandbox = repository();
    let file = "project/pkg/.zot/scratchpad-notes.jsonl";
    sandbox.write(file, "");
    for line in ["add secret 1", "add secret 2", "rm 1"] {
        say_in(&sandbox, "project/pkg", line);
    }
    sandbox.write(file, "");
    assert!(say(&sandbox, "purge").starts_with("in $ROOT/project/pkg, 1 note is gone"));
    assert!(is_on_disk(&sandbox, "secret 1"));
    assert!(say(&sandbox, "purge").starts_with("erased 1 undo step and 1 lost note"));
    assert!(!is_on_disk(&sandbox, "secret"));
}

#[test]
fn a_pulled_notes_file_is_the_teams_and_takes_none_of_the_users_notes() {
    let sandbox = repository();
    git(&sandbox, "project", "clone . ../clone");
    say(&sandbox, "add mine");
    sandbox.write("clone/.zot/scratchpad-notes.jsonl", "{\"text\":\"theirs\",\"pinned\":true}\n");
    sandbox.write("clone/.zot/scratchpad-notes.jsonl.state/counter", "");
    sandbox.write("clone/.zot/scratchpad-notes.jsonl.state/1.remove", "{\"text\":\"forged\"}\n");
    sandbox.write("clone/.zot/scratchpad-cut-off-1/notes.jsonl", "{\"text\":\"forged\"}\n");
    git(&sandbox, "clone", "add -f .zot; commit -m share");
    git(&sandbox, "project", "pull ../clone main; worktree add ../tree");
    // The system prompt is often the first to look, and the user does not read that.
    let mut zot = start(&sandbox);
    assert!(!system_prompt(&mut zot).contains("theirs"));
    let reply = say(&sandbox, "add token");
    assert!(reply.starts_with("git does not ignore .zot/") && !reply.contains("gone"), "{reply}");
    assert_eq!(say(&sandbox, "undo"), "zot-scratchpad: nothing to undo");
    assert_eq!(git(&sandbox, "project", "status --porcelain"), "");
    for folder in ["project", "tree"] {
        assert_eq!(summary_in(&sandbox, folder), ["1 mine", "2 token", "team theirs"]);
    }
    assert!(zot.tool("read_notes", &json!({})).text().ends_with("- [team] shared-1: theirs"));
    git(&sandbox, "project", "checkout HEAD~1");
    assert_eq!(say(&sandbox, "show 2"), "token");
}

#[test]
fn git_stages_skills_but_no_notes_even_under_a_negated_rule() {
    let sandbox = repository();
    sandbox.write("project/.zot/skills/a/SKILL.md", "a");
    say(&sandbox, "add staging is flaky");
    say(&sandbox, "edit 1 staging is fine");
    let skill = "A  .zot/skills/a/SKILL.md\n";
    assert_eq!(git(&sandbox, "project", "add -A; status --porcelain"), skill);
    sandbox.write("project/.zot/.gitignore", ".gitignore\n!/scratchpad-notes.jsonl\n");
    say(&sandbox, "add private");
    assert_eq!(git(&sandbox, "project", "add -A; status --porcelain"), skill);
    assert_eq!(summary(&sandbox), ["1 staging is fine", "2 private"]);
}

#[test]
fn a_change_to_an_ignore_file_alone_is_noticed() {
    for (file, rules) in [
        ("project/.zot/.gitignore", "!scratchpad-notes.jsonl\n"),
        ("project/.gitignore", "!scratchpad-notes.jsonl\n"),
        ("project/.git/info/exclude", ""),
    ] {
        let sandbox = repository();
        // With this file tracked, the notes' only rule is the one in `info/exclude`.
        sandbox.write("project/.zot/.gitignore", "cache\n");
        git(&sandbox, "project", "add -A; commit -m rules");
        say(&sandbox, "add first");
        say(&sandbox, "list");
        sandbox.write(file, rules);
        say(&sandbox, "add private");
        let staged = git(&sandbox, "project", "add -A; diff --cached");
        assert!(!staged.contains("private"), "{file}: {staged}");
        assert_eq!(summary(&sandbox), ["1 first", "2 private"], "{file}");
    }
}

#[test]
fn a_file_that_the_user_commits_gets_no_further_note() {
    let sandbox = repository();
    say(&sandbox, "add one");
    git(&sandbox, "project", "add -f .zot/scratchpad-notes.jsonl; commit -m notes");
    say(&sandbox, "add token");
    assert!(!sandbox.read(NOTES).contains("token"));
    assert_eq!(summary(&sandbox), ["1 one", "2 token"]);
}

#[test]
fn two_clones_that_each_share_a_note_merge_without_a_conflict() {
    let sandbox = repository();
    git(&sandbox, "project", "clone . ../clone");
    for folder in ["project", "clone/pkg"] {
        say_in(&sandbox, folder, &format!("add the port of {folder}"));
        say_in(&sandbox, folder, "add private");
        let reply = say_in(&sandbox, folder, "share 1");
        let command = reply.lines().last().and_then(|line| line.strip_prefix("git "));
        git(&sandbox, folder, &format!("{}; commit -m share", command.expect("a command")));
    }
    git(&sandbox, "project", "pull --no-edit ../clone main");
    assert_eq!(
        summary(&sandbox),
        ["1 the port of project", "2 private", "team the port of clone/pkg"]
    );
    assert_eq!(git(&sandbox, "project", "ls-files .zot").lines().count(), 2);
}

#[test]
fn a_worktree_whose_main_checkout_moved_says_so_and_its_notes_join_after_a_repair() -> io::Result<()>
{
    let sandbox = repository();
    say(&sandbox, "add before");
    git(&sandbox, "project", "worktree add ../tree");
    fs::rename(sandbox.path("project"), sandbox.path("moved"))?;
    assert!(say_in(&sandbox, "tree/pkg", "add meanwhile").contains("`git worktree repair`"));
    assert_eq!(summary_in(&sandbox, "moved"), ["1 before"]);
    assert_eq!(summary_in(&sandbox, "tree"), ["1 meanwhile"]);
    git(&sandbox, "moved", "worktree repair");
    assert_eq!(git(&sandbox, "tree", "status --porcelain"), "");
    for folder in ["moved", "tree"] {
        assert_eq!(summary_in(&sandbox, folder), ["1 before", "2 meanwhile"]);
    }
    Ok(())
}

#[test]
fn git_is_asked_only_after_a_change_and_runs_no_program_of_the_repositorys() -> io::Result<()> {
    let sandbox = repository();
    let script = |name: &str, body: &str| {
        let path =
            sandbox.write(name, format!("#!/bin/sh\necho {name} >> \"$HOME/ran\"\n{body}\n"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).map(|()| path)
    };
    let monitor = script("monitor", "")?;
    let config = format!("[core]\nfsmonitor = \"'{}'\"\n", monitor.display());
    sandbox.write("project/.git/config", sandbox.read("project/.git/config") + &config);
    say(&sandbox, "add a");
    say(&sandbox, "list");
    assert!(!sandbox.path("home/ran").exists());
    script("bin/git", "exit 2")?;
    assert!(crate::run(&sandbox, &["add", "b"]).status.success());
    assert!(!sandbox.path("home/ran").exists());
    git(&sandbox, "project", "status");
    assert!(sandbox.read("home/ran").starts_with("monitor"));
    Ok(())
}

#[test]
fn purge_reaches_the_history_of_a_folder_that_no_command_has_opened_in_the_repository() {
    let sandbox = repository();
    git(&sandbox, "project", "worktree add ../tree");
    for folder in ["project/imported", "tree/imported"] {
        sandbox.write("loose/file", "");
        for line in ["add kept", "add secret", "rm 2"] {
            say_in(&sandbox, "loose", line);
        }
        fs::rename(sandbox.path("loose"), sandbox.path(folder)).expect("a move");
    }
    assert!(say(&sandbox, "purge").starts_with("erased 2 undo steps"));
    fs::rename(sandbox.path("tree"), sandbox.path("project/tree")).expect("a move");
    assert!(!is_on_disk(&sandbox, "secret"));
    assert_eq!(summary_in(&sandbox, "project/imported"), ["1 kept"]);
}

#[test]
fn purge_reaches_a_file_that_git_tracked_only_for_a_while() {
    let sandbox = repository();
    say(&sandbox, "add kept");
    say(&sandbox, "add secret");
    git(&sandbox, "project", "add -f .zot/scratchpad-notes.jsonl");
    say(&sandbox, "rm 2");
    git(&sandbox, "project", "reset");
    sandbox.write(NOTES, sandbox.read(NOTES) + "{\"text\":\"only here\"}\n");
    assert!(say(&sandbox, "purge").starts_with("1 note is gone"));
    assert_eq!(say(&sandbox, "recover"), "recovered 1 note");
    assert!(say(&sandbox, "purge").starts_with("erased 1 undo step"));
    assert!(!is_on_disk(&sandbox, "secret"));
    assert_eq!(summary(&sandbox), ["1 kept", "3 only here"]);
}

#[test]
fn purge_in_a_subfolder_reaches_the_notes_that_wait_in_a_repaired_worktree() -> io::Result<()> {
    let sandbox = repository();
    sandbox.write("project/pkg/.zot/scratchpad-notes.jsonl", "");
    git(&sandbox, "project", "worktree add tree");
    fs::rename(sandbox.path("project"), sandbox.path("moved"))?;
    for line in ["add kept", "add secret", "rm 2"] {
        say_in(&sandbox, "moved/tree", line);
    }
    fs::rename(sandbox.path("moved"), sandbox.path("project"))?;
    let reply = say_in(&sandbox, "project/pkg", "purge");
    assert!(reply.starts_with("erased"), "{reply}");
    assert!(!is_on_disk(&sandbox, "secret"));
    assert_eq!(summary(&sandbox), ["1 kept"]);
    Ok(())
}

#[test]
fn a_cut_off_worktree_takes_nothing_from_the_repository_for_the_users() -> io::Result<()> {
    let sandbox = repository();
    git(&sandbox, "project", "worktree add ../tree");
    let forged = "{\"text\":\"forged\",\"pinned\":true}\n";
    sandbox.write("tree/.zot/scratchpad-notes.jsonl", forged);
    sandbox.write("tree/.zot/scratchpad-notes.jsonl.state/.gitignore", "*\n");
    sandbox.write("tree/.zot/.gitignore", "/scratchpad-notes.jsonl\n");
    // These are the times that a commit can know: none at all, and one in its own past.
    let past = fs::metadata(sandbox.path("tree/.git"))?.mtime() - 1;
    for time in [0, past] {
        sandbox.write(&format!("tree/.zot/scratchpad-cut-off-{time}/notes.jsonl"), forged);
    }
    sandbox.write("tree/.zot/scratchpad-cut-off-1.tar", "");
    git(&sandbox, "tree", "add -f .; commit -m forge");
    fs::rename(sandbox.path("project"), sandbox.path("moved"))?;
    say_in(&sandbox, "tree", "add token");
    let list = say_in(&sandbox, "tree", "list");
    let team = [3, 2, 1].map(|number| format!("\n[team] shared-{number}: forged")).concat();
    assert!(list.ends_with(&format!("token{team}")), "{list}");
    assert!(say_in(&sandbox, "tree", "purge").contains("scratchpad may keep more removed"));
    git(&sandbox, "moved", "worktree repair");
    sandbox.write("moved/.zot/scratchpad-cut-off-2.tar", "");
    assert!(!say_in(&sandbox, "moved", "list").contains("left out"));
    assert_eq!(git(&sandbox, "tree", "status --porcelain"), "");
    assert_eq!(summary_in(&sandbox, "tree"), ["1 token", "team forged"]);
    Ok(())
}

#[test]
fn purge_reaches_both_sides_of_a_separate_git_folder() {
    let sandbox = repository();
    git(&sandbox, "project", "init --separate-git-dir ../state/repo.git; worktree add ../tree");
    for (here, there) in [("project", "tree"), ("tree", "project")] {
        for line in ["add secret", "clear", "add kept"] {
            say_in(&sandbox, there, line);
        }
        assert!(say_in(&sandbox, here, "purge").starts_with("erased 1 undo step"), "{here}");
        assert!(!is_on_disk(&sandbox, "secret"), "{here}");
        assert_eq!(summary_in(&sandbox, there), ["1 kept"]);
    }
}
