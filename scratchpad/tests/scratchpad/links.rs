//! Links in `.zot`, which a user may make and a clone may bring.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::{fs, io};

use fake_zot::Sandbox;

use crate::{NOTES, files_in, git, repository, say, say_in, summary};

fn link(sandbox: &Sandbox, path: &str, target: &str) {
    let path = sandbox.path(path);
    fs::create_dir_all(path.parent().expect("a folder")).expect("a writable sandbox");
    symlink(sandbox.path(target), path).expect("a new link");
}

#[test]
fn no_link_makes_us_change_create_or_read_another_file() {
    let victim = "private line\n{\"text\":\"private row\"}\nand more\n";
    let state = |name: &str| format!("{NOTES}.state/{name}");
    let mut names = ["lock", "counter", ".gitignore", "1.remove", "copy.jsonl"].map(state).to_vec();
    names.extend([NOTES.into(), format!("{NOTES}.state"), "project/.zot/.gitignore".into()]);
    for name in &names {
        for target in ["home/file", "home/empty", "home/missing", "home"] {
            let sandbox = Sandbox::default();
            sandbox.write("home/file", victim);
            sandbox.write("home/empty", "");
            link(&sandbox, name, target);
            let lines =
                ["undo", "add a", "add b", "rm 1", "undo", "undo", "recover", "list", "purge"];
            let replies = lines.map(|line| say(&sandbox, line)).join("\n");
            let case = format!("{name} -> {target}:\n{replies}");
            assert_eq!(files_in(&sandbox.path("home")).len(), 2, "{case}");
            assert_eq!(sandbox.read("home/file") + &sandbox.read("home/empty"), victim, "{case}");
            assert!(!replies.contains("private"), "{case}");
            if name == NOTES {
                assert_eq!(replies.matches("is a link that is not followed").count(), 9, "{case}");
            } else {
                assert_eq!(summary(&sandbox), ["1 a", "2 b"], "{case}");
            }
        }
    }
}

#[test]
fn a_linked_zot_folder_holds_the_notes_but_its_gitignore_is_not_ours() {
    let sandbox = Sandbox::default();
    sandbox.write("home/.gitignore", "theirs\n");
    link(&sandbox, "project/.zot", "home");
    assert!(say(&sandbox, "add a").ends_with("noted (#1)"));
    assert_eq!(say(&sandbox, "add b"), "noted (#2)");
    assert_eq!(sandbox.read("home/.gitignore"), "theirs\n");
}

#[test]
fn a_link_to_a_notes_file_works_also_once_that_is_empty() -> io::Result<()> {
    let sandbox = Sandbox::default();
    let real = sandbox.write("home/scratchpad-notes.jsonl", "damaged\n{\"text\":\"a\"}\n");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640))?;
    link(&sandbox, NOTES, "home/scratchpad-notes.jsonl");
    say(&sandbox, "edit 1 b");
    assert!(sandbox.path(NOTES).is_symlink());
    assert_eq!(
        sandbox.read("home/scratchpad-notes.jsonl"),
        "damaged\n{\"text\":\"b\",\"number\":1}\n"
    );
    assert_eq!(fs::metadata(real)?.permissions().mode() & 0o777, 0o640);
    say(&sandbox, "clear");
    assert_eq!(say(&sandbox, "add c"), "in the scratchpad of $ROOT/home\nnoted (#1)");
    Ok(())
}

#[test]
fn projects_that_link_to_one_file_share_its_undo_steps() {
    let sandbox = Sandbox::default();
    say(&sandbox, "add a");
    link(&sandbox, "other/.zot/scratchpad-notes.jsonl", NOTES);
    assert!(say_in(&sandbox, "other", "rm 1").starts_with("removed #1"));
    assert_eq!(say(&sandbox, "undo"), "restored #1");
}

#[test]
fn a_link_that_git_tracks_is_never_followed_and_the_users_own_is() {
    let victim = "{\"text\":\"private\",\"pinned\":true}\n";
    for (name, target) in [
        (NOTES, "other/.zot/scratchpad-notes.jsonl"),
        ("project/.zot", "other/.zot"),
        ("project/pkg/.zot", "other/.zot"),
        ("project/.zot/notes", "other/.zot/notes"),
        ("project/.zot/notes/a.md", "other/.zot/notes/a.md"),
        (&format!("{NOTES}.state"), "other/.zot"),
    ] {
        let sandbox = repository();
        sandbox.write("other/.zot/scratchpad-notes.jsonl", victim);
        sandbox.write("other/.zot/notes/a.md", "private");
        link(&sandbox, name, target);
        git(&sandbox, "project", "add -A; commit -m link; clone . ../clone");
        let lines = ["list", "add a", "clear", "undo", "recover", "share 1", "list", "purge"];
        let replies = lines.map(|line| say_in(&sandbox, "clone/pkg", line)).join("\n");
        assert!(
            !replies.contains("private") && replies.contains("restored #1"),
            "{name}: {replies}"
        );
        assert_eq!(sandbox.read("other/.zot/scratchpad-notes.jsonl"), victim, "{name}");
        assert_eq!(files_in(&sandbox.path("other")).len(), 2, "{name}");
    }
    let sandbox = repository();
    sandbox.write("other/.zot/scratchpad-notes.jsonl", victim);
    link(&sandbox, NOTES, "other/.zot/scratchpad-notes.jsonl");
    assert_eq!(summary(&sandbox), ["1 private"]);
    assert_eq!(git(&sandbox, "project", "status --porcelain"), "");
}

#[test]
fn a_tracked_link_is_not_followed_from_the_users_link_or_a_cut_off_worktree() -> io::Result<()> {
    const FILE: &str = ".zot/scratchpad-notes.jsonl";
    for tracked in [FILE, ".zot"] {
        let sandbox = repository();
        sandbox.write(&format!("other/{FILE}"), "{\"text\":\"private\"}\n");
        say_in(&sandbox, "other", "edit 1 private note");
        link(&sandbox, &format!("project/{tracked}"), &format!("other/{tracked}"));
        sandbox.write(&format!("project/{FILE}.state/file"), "");
        sandbox.write("project/.zot/.gitignore", "/scratchpad-notes.jsonl\n");
        git(&sandbox, "project", "add -f .zot; commit -m link; worktree add ../tree");
        for (folder, own) in [("by-file", FILE), ("by-folder", ".zot")] {
            link(&sandbox, &format!("{folder}/{own}"), &format!("project/{own}"));
            let reply = say_in(&sandbox, folder, "list");
            assert!(reply.ends_with("a link that git tracks"), "{tracked}, {folder}: {reply}");
        }
        fs::rename(sandbox.path("project"), sandbox.path("moved"))?;
        assert!(!say_in(&sandbox, "tree", "list").contains("private"), "{tracked}");
    }
    Ok(())
}

#[test]
fn a_target_of_another_name_is_still_followed_once_its_history_has_moved_into_git() {
    let sandbox = repository();
    sandbox.write("dotfiles/notes.jsonl", "{\"text\":\"a\"}\n");
    sandbox.write("dotfiles/notes.jsonl.state/counter", "0 1\n");
    git(&sandbox, "dotfiles", "init");
    link(&sandbox, NOTES, "dotfiles/notes.jsonl");
    for _ in 0..2 {
        assert_eq!(say(&sandbox, "show 1"), "a");
    }
}
