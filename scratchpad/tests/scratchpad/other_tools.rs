//! Private notes around editors and packaging tools, and where git cannot be run.

use fake_zot::{FakeHost, Sandbox};

use crate::{
    NOTES, PROGRAM, files_in, git, repository, run, say, say_in, start, summary, system_prompt,
};

const MOVED: &str = "$ROOT/project/.git/zot-scratchpad/main/notes.jsonl";
const HATCHLING: &str = "[build-system]\nbuild-backend = \"hatchling.build\"\n";
const PINNED: &str = "{\"text\":\"theirs\",\"pinned\":true}\n";

/// What vim and Emacs put beside a file while it is open.
fn write_editors_files(sandbox: &Sandbox) {
    for name in [".NAME.swp", "#NAME#", "NAME~", ".#NAME"] {
        let name = name.replace("NAME", "scratchpad-notes.jsonl");
        sandbox.write(&format!("project/.zot/{name}"), "private");
    }
}

fn staged(sandbox: &Sandbox) -> String {
    git(sandbox, "project", "add -A; diff --cached --name-only")
}

#[test]
fn either_rule_alone_keeps_an_editors_files_out_of_git() {
    for other_rule in ["project/.git/info/exclude", "project/.zot/.gitignore"] {
        let sandbox = repository();
        say(&sandbox, "add private");
        write_editors_files(&sandbox);
        sandbox.write(other_rule, "/.gitignore\n");
        assert_eq!(staged(&sandbox), "", "without {other_rule}");
    }
}

#[test]
fn a_project_with_the_narrower_rules_gains_the_new_one_unless_git_tracks_the_file() {
    let old_rules = "/.gitignore\n/scratchpad-notes.jsonl\n";
    for is_tracked in [false, true] {
        let sandbox = repository();
        sandbox.write(NOTES, "{\"text\":\"private\"}\n");
        sandbox.write("project/.git/info/exclude", "scratchpad-notes.jsonl*\n");
        sandbox.write("project/.zot/.gitignore", old_rules);
        if is_tracked {
            git(&sandbox, "project", "add -f .zot/.gitignore; commit -m rules");
        }
        say(&sandbox, "list");
        write_editors_files(&sandbox);
        assert_eq!(staged(&sandbox), "");
        let added = if is_tracked { "" } else { "*scratchpad-notes.jsonl*\n" };
        assert_eq!(sandbox.read("project/.zot/.gitignore"), format!("{old_rules}{added}"));
    }
}

#[test]
fn the_originals_notes_file_gets_a_rule_beside_it_at_the_first_read() {
    let sandbox = package(&[("package.json", "{}")]);
    sandbox.write(NOTES, "{\"text\":\"private\"}\n");
    say(&sandbox, "list");
    assert_eq!(sandbox.read("project/.zot/.gitignore"), "/.gitignore\n*scratchpad-notes.jsonl*\n");
}

#[test]
fn an_untracked_gitignore_gains_the_rule_before_the_first_note_and_npm_forces_no_move() {
    let sandbox = package(&[("package.json", "{}")]);
    sandbox.write("project/.zot/.gitignore", "cache\n");
    assert_eq!(say(&sandbox, "add private"), "noted (#1)");
    assert_eq!(sandbox.read("project/.zot/.gitignore"), "cache\n*scratchpad-notes.jsonl*\n");
}

#[test]
fn where_info_exclude_cannot_be_written_the_rule_beside_the_notes_is_enough() {
    let sandbox = repository();
    std::fs::remove_dir_all(sandbox.path("project/.git/info")).expect("a removable folder");
    sandbox.write("project/.git/info", "");
    assert_eq!(say(&sandbox, "add private"), "noted (#1)");
    assert_eq!(staged(&sandbox), "");
}

/// A repository that has committed the `files`.
fn package(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = repository();
    for (name, content) in files {
        sandbox.write(&format!("project/{name}"), content);
    }
    git(&sandbox, "project", "add -Af; commit -m package");
    sandbox
}

#[test]
fn notes_that_a_packaging_tool_would_ship_move_into_the_git_folder() {
    let hatchling = ("pyproject.toml", HATCHLING);
    let npm = ("package.json", "{}");
    let tracked_rules = (".zot/.gitignore", "cache\n");
    for (tool, files) in [
        ("hatchling", &[hatchling][..]),
        ("hatchling", &[hatchling, (".gitignore", "dist\n")]),
        ("hatchling", &[hatchling, (".gitignore", "/*.jsonl\n")]),
        ("npm", &[npm, tracked_rules]),
        ("npm", &[npm, (".zot/.npmignore", "cache\n")]),
        // npm then reads no `.gitignore` in that folder.
        ("npm", &[npm, tracked_rules, (".gitignore", ".zot\n"), (".npmignore", "test\n")]),
    ] {
        let sandbox = package(files);
        let reply = say(&sandbox, "add private");
        assert!(reply.starts_with(&format!("{tool} would ship .zot/")), "{files:?}: {reply}");
        assert!(reply.contains("deleting .git would now delete them"), "{reply}");
        assert!(!sandbox.path(NOTES).exists());
        assert_eq!(say(&sandbox, "where"), MOVED);
    }
}

#[test]
fn notes_stay_where_no_packaging_tool_would_ship_them() {
    let hatchling = ("pyproject.toml", HATCHLING);
    let npm = ("package.json", "{}");
    let setuptools = "build-backend = \"setuptools.build_meta\" # not hatchling\n";
    for files in [
        &[hatchling, (".gitignore", ".zot/\n")][..],
        &[hatchling, (".gitignore", "*.jsonl\r\n")],
        &[("pkg/pyproject.toml", HATCHLING)],
        &[("pyproject.toml", setuptools)],
        &[npm],
        &[npm, (".zot/.gitignore", "/scratchpad-notes.jsonl\n")],
        &[npm, (".zot/.gitignore", "cache\n"), (".gitignore", "/.zot/*.jsonl\n")],
        &[(".zot/.gitignore", "cache\n")],
    ] {
        let sandbox = package(files);
        assert_eq!(say(&sandbox, "add private"), "noted (#1)", "{files:?}");
        assert_eq!(say(&sandbox, "where"), format!("$ROOT/{NOTES}"), "{files:?}");
        git(&sandbox, "project", "clean -fdx");
        assert_eq!(say(&sandbox, "where"), format!("$ROOT/{NOTES}"), "{files:?}");
    }
}

#[test]
fn notes_move_whole_once_their_folder_becomes_a_package() {
    for folder in ["project", "project/pkg"] {
        let sandbox = repository();
        let file = sandbox.write(&format!("{folder}/.zot/scratchpad-notes.jsonl"), "");
        for line in ["add kept", "add removed", "rm 2", "list"] {
            say_in(&sandbox, folder, line);
        }
        sandbox.write(&format!("{folder}/pyproject.toml"), HATCHLING);
        assert!(say_in(&sandbox, folder, "undo").starts_with("hatchling would ship"), "{folder}");
        assert!(!file.exists());
        assert_eq!(crate::summary_in(&sandbox, folder), ["1 kept", "2 removed"]);
    }
}

#[test]
fn without_git_a_clones_notes_are_the_teams_and_nothing_is_changed_or_recorded() {
    for folder in ["", "pkg/"] {
        let file = format!("{folder}.zot/scratchpad-notes.jsonl");
        let sandbox = package(&[(&file, PINNED)]);
        let mut hello = sandbox.hello_ack(&[]);
        hello["cwd"] = sandbox.path("project/pkg").to_str().into();
        let mut zot = FakeHost::start_with(&mut sandbox.extension(PROGRAM), &hello);
        zot.start_turn();
        zot.resize(4000, 24);
        assert!(!system_prompt(&mut zot).contains("theirs"));
        let list = zot.command("/notes").text();
        assert!(list.starts_with("[team] shared-1: theirs\ngit cannot be run to tell"), "{list}");
        for line in ["add new", "rm 1", "pin 1", "clear", "undo", "recover", "purge", "share 1"] {
            let reply = zot.command(&format!("/notes {line}")).text();
            assert!(reply.starts_with("error: nothing was changed: git cannot be run"), "{reply}");
        }
        zot.command("/notes where");
        assert_eq!(git(&sandbox, "project", "status --porcelain --ignored"), "");
        assert!(!sandbox.path("project/.git/zot-scratchpad").exists());
        say_in(&sandbox, "project/pkg", "add mine");
        assert_eq!(crate::summary_in(&sandbox, "project/pkg"), ["1 mine", "team theirs"]);
    }
}

#[test]
fn without_git_the_users_notes_wait_for_it_or_go_on_if_they_have_a_history() {
    let sandbox = repository();
    sandbox.write(NOTES, "{\"text\":\"the original's\"}\n");
    assert!(!run(&sandbox, &["add", "refused"]).status.success());
    assert_eq!(summary(&sandbox), ["1 the original's"]);
    git(&sandbox, "project", "rm -r pkg");
    assert!(run(&sandbox, &["add", "taken"]).status.success());
    assert_eq!(summary(&sandbox), ["1 the original's", "2 taken"]);
}

#[test]
fn without_git_a_file_that_a_pull_has_replaced_gets_no_note_and_is_not_the_users() {
    for version in [2, 4] {
        let sandbox = package(&[(".zot/scratchpad-notes.jsonl", PINNED)]);
        git(&sandbox, "project", "checkout HEAD~1");
        say(&sandbox, "add mine");
        git(&sandbox, "project", &format!("checkout main; update-index --index-version {version}"));
        assert!(!run(&sandbox, &["add", "private"]).status.success());
        let list = String::from_utf8_lossy(&run(&sandbox, &["list"]).stdout).into_owned();
        assert!(list.ends_with(" mine\n[team] shared-1: theirs\n"), "{list}");
        assert_eq!(git(&sandbox, "project", "status --porcelain"), "");
        assert_eq!(summary(&sandbox), ["1 mine", "team theirs"]);
    }
}

#[test]
fn without_git_undo_still_leaves_a_committed_team_file() {
    let sandbox = repository();
    say(&sandbox, "add port");
    say(&sandbox, "share 1");
    git(&sandbox, "project", "add -A; commit -m share");
    assert!(run(&sandbox, &["undo"]).status.success());
    assert_eq!(git(&sandbox, "project", "status --porcelain"), "");
}

#[test]
fn a_move_that_was_cut_short_is_finished() {
    let sandbox = repository();
    say(&sandbox, "add private");
    sandbox.write("project/.zot/.gitignore", ".gitignore\n!scratchpad-notes.jsonl\n");
    sandbox.write("project/.git/zot-scratchpad/main/untold-move", "git");
    sandbox.write("project/.git/zot-scratchpad/main/notes.jsonl", sandbox.read(NOTES));
    assert_eq!(summary(&sandbox), ["1 private"]);
    assert_eq!(staged(&sandbox), "");
}

#[test]
fn a_move_does_not_delete_a_file_that_has_gained_a_note_since() {
    let sandbox = package(&[("pyproject.toml", HATCHLING)]);
    sandbox.write(NOTES, "{\"text\":\"moved\"}\n");
    // The user is not told of the move by this, so the next command looks whether it is finished.
    system_prompt(&mut start(&sandbox));
    sandbox.write(NOTES, "{\"text\":\"by the original\"}\n");
    assert_eq!(summary(&sandbox), ["1 moved", "team by the original"]);
}

#[test]
fn reading_the_notes_does_not_block_a_stash_pop() {
    let sandbox = package(&[(".zot/notes/a.md", "theirs")]);
    say(&sandbox, "add mine");
    git(&sandbox, "project", "stash -a");
    assert_eq!(summary(&sandbox), ["1 mine", "team theirs"]);
    git(&sandbox, "project", "stash pop");
}

#[test]
fn a_teammates_pin_is_not_recovered_from_a_file_that_git_no_longer_tracks() {
    let sandbox = package(&[(".zot/scratchpad-notes.jsonl", PINNED)]);
    say(&sandbox, "list");
    git(&sandbox, "project", "rm --cached .zot/scratchpad-notes.jsonl");
    say(&sandbox, "purge");
    assert_eq!(say(&sandbox, "recover"), "recovered 1 note");
}

#[test]
fn a_tracked_notes_file_over_4_mib_is_left_out_and_never_copied() {
    let sandbox = package(&[(".zot/scratchpad-notes.jsonl", &PINNED.repeat(140_000))]);
    let mut zot = start(&sandbox);
    zot.command("/note mine");
    let list = zot.command("/notes").text();
    assert!(
        list.contains("mine\nteam notes are left out") && list.ends_with("than 4 MiB"),
        "{list}"
    );
    for file in files_in(&sandbox.path("project/.git/zot-scratchpad")) {
        assert!(file.metadata().is_ok_and(|file| file.len() < 1000), "{}", file.display());
    }
}
