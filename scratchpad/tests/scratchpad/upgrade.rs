//! What earlier versions stored. The files in `format-1` are what 0.1.0 left after a clear, an edit
//! and a removal. Those in `format-2` are what 0.2.0 left after the same and a loss.

use std::fs;
use std::path::Path;

use fake_zot::Sandbox;
use sha2::{Digest, Sha256};

use crate::{NOTES, clean, empty, files_in, is_on_disk, say, summary};

const GLOBAL: &str = "state/scratchpad/global-notes.jsonl";

fn fixtures(name: &str) -> impl Iterator<Item = (String, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scratchpad").join(name);
    files_in(&folder).into_iter().map(|path| {
        let name = path.file_name().expect("a file").to_string_lossy().into_owned();
        (name, fs::read(path).expect("a fixture"))
    })
}

fn write_format_1(sandbox: &Sandbox) {
    for (name, content) in fixtures("format-1") {
        let path =
            if NOTES.ends_with(&name) { NOTES.into() } else { format!("{NOTES}.state/{name}") };
        sandbox.write(&path, content);
    }
}

/// `file` holds the notes of the folder `root`.
pub fn write_format_2(sandbox: &Sandbox, root: &str, file: &str) {
    sandbox.write(file, include_str!("format-2/scratchpad-notes.jsonl"));
    sandbox.write(&format!("{file}.state/lock"), "");
    sandbox.write(&format!("{file}.state/.gitignore"), "*\n");
    let [root, file] =
        [root, file].map(|path| dunce::canonicalize(sandbox.path(path)).expect("a path"));
    let [of_root, of_file] = [&root, &file].map(|path| {
        let digest = Sha256::digest(path.as_os_str().as_encoded_bytes());
        u64::from_be_bytes(digest[..8].try_into().expect("8 bytes"))
    });
    let backup = format!("state/scratchpad/backups/{of_root:016x}/{of_file:016x}");
    sandbox.write(&format!("{backup}/origin"), file.as_os_str().as_encoded_bytes());
    for (name, content) in fixtures("format-2/backup") {
        sandbox.write(&format!("{backup}/{name}"), content);
    }
}

fn has_backup(sandbox: &Sandbox) -> bool {
    !files_in(&sandbox.path("state/scratchpad/backups")).is_empty()
}

#[test]
fn notes_undo_steps_and_the_last_number_of_format_1_open_whole() {
    for sandbox in [empty(), Sandbox::default()] {
        write_format_1(&sandbox);
        assert_eq!(summary(&sandbox), ["1 kept", "2 after the edit"]);
        assert_eq!(say(&sandbox, "add new"), "noted (#4)");
        if sandbox.path("project/.git").exists() {
            clean(&sandbox);
        }
        assert_eq!(
            say(&sandbox, "undo"),
            "restored #3 (a change made in another window or an earlier zot)"
        );
        say(&sandbox, "undo");
        assert_eq!(summary(&sandbox), ["1 kept", "2 before the edit", "3 removed", "4 new"]);
        assert!(
            say(&sandbox, "undo").starts_with("restored #1, #2; 2 newer notes now count from #5")
        );
        assert_eq!(summary(&sandbox)[..3], ["5 kept", "1 cleared one", "2 cleared two"]);
    }
}

#[test]
fn notes_undo_steps_and_losses_of_format_2_open_whole() {
    for (sandbox, root, file, flag) in [
        (empty(), "project", NOTES, ""),
        (Sandbox::default(), "project", NOTES, ""),
        (Sandbox::default(), "state/scratchpad", GLOBAL, "--global "),
    ] {
        write_format_2(&sandbox, root, file);
        let say = |line: &str| say(&sandbox, &format!("{flag}{line}"));
        assert_eq!(say("show 2"), "after the edit");
        assert!(!has_backup(&sandbox));
        assert_eq!(say("recover"), "recovered 1 note");
        assert_eq!(say("undo"), "restored #3");
        assert_eq!(say("undo"), "took back the edit of #2");
        let texts = [1, 2, 3, 4, 5].map(|number| say(&format!("show {number}")));
        assert_eq!(texts, ["kept", "before the edit", "removed", "lost", "newest"]);
        assert!(say("list").lines().next().is_some_and(|line| line.ends_with("[pinned] kept")));
        assert_eq!(say("undo"), "restored #1; the newer #1 is now #6");
    }
}

#[test]
fn a_backup_of_another_project_at_this_path_is_reached_only_by_recover_or_purge() {
    for verb in ["recover", "purge"] {
        let sandbox = empty();
        write_format_2(&sandbox, "project", NOTES);
        clean(&sandbox);
        assert_eq!(say(&sandbox, "add new"), "noted (#1)");
        assert_eq!(say(&sandbox, "undo"), "zot-scratchpad: nothing to undo");
        assert!(has_backup(&sandbox));
        if verb == "recover" {
            assert!(say(&sandbox, verb).starts_with("recovered 4 notes"));
        } else {
            assert!(say(&sandbox, verb).starts_with("4 notes are gone"));
            assert!(say(&sandbox, verb).starts_with("erased 3 undo steps and 4 lost notes"));
            assert!(!is_on_disk(&sandbox, "kept") && !is_on_disk(&sandbox, "cleared"));
        }
    }
}

#[test]
fn the_backup_of_a_project_that_moved_before_the_upgrade_follows_it() -> std::io::Result<()> {
    let sandbox = empty();
    write_format_2(&sandbox, "project", NOTES);
    fs::rename(sandbox.path("project"), sandbox.path("moved"))?;
    assert_eq!(crate::say_in(&sandbox, "moved", "undo"), "restored #3");
    assert!(!has_backup(&sandbox));
    Ok(())
}

#[cfg(unix)]
#[test]
#[ignore = "needs git"]
fn a_shared_file_becomes_the_teams_and_what_was_not_committed_stays_the_users() {
    use crate::{git, repository};
    for format in [1, 2] {
        let sandbox = repository();
        if format == 1 {
            write_format_1(&sandbox);
        } else {
            write_format_2(&sandbox, "project", NOTES);
            sandbox.write("project/.zot/.gitignore", "!/scratchpad-notes.jsonl\n");
        }
        let all = sandbox.read(NOTES);
        sandbox.write(NOTES, all.split_inclusive('\n').next().expect("a note"));
        git(&sandbox, "project", "add -f .zot/scratchpad-notes.jsonl; commit -m share");
        sandbox.write(NOTES, &all);
        assert!(say(&sandbox, "show 2").starts_with("git does not ignore"));
        git(&sandbox, "project", "checkout .");
        assert_eq!(summary(&sandbox)[0], "2 after the edit");
        assert_eq!(summary(&sandbox).last().map(String::as_str), Some("team kept"));
        assert!(say(&sandbox, "undo").starts_with("restored #3"));
        assert_eq!(say(&sandbox, "recover") == "recovered 1 note", format == 2);

        // The upgrade step that makes the committed notes the user's own again.
        let own = "project/.git/zot-scratchpad/main/notes.jsonl";
        assert_eq!(say(&sandbox, "where"), format!("$ROOT/{own}"));
        sandbox.write(own, sandbox.read(own) + &all);
        git(&sandbox, "project", "rm .zot/scratchpad-notes.jsonl");
        assert_eq!(summary(&sandbox)[..3], ["1 kept", "2 after the edit", "3 removed"]);
        assert_eq!(summary(&sandbox).len(), if format == 1 { 3 } else { 5 });
    }
}

#[test]
fn a_cut_off_worktree_goes_on_with_the_notes_that_format_2_kept_there_unless_they_were_shared() {
    for (rule, noted) in [("/", "noted (#6)"), ("\u{feff}/", "noted (#6)"), ("!/", "noted (#1)")] {
        let sandbox = Sandbox::default();
        sandbox.write("project/.git", "gitdir: ../gone/.git/worktrees/project\n");
        sandbox.write("project/.zot/.gitignore", format!("{rule}scratchpad-notes.jsonl\n"));
        write_format_2(&sandbox, "project", NOTES);
        say(&sandbox, "list");
        let reply = say(&sandbox, "add new");
        assert!(reply.contains("git worktree repair") && reply.ends_with(noted), "{reply}");
        assert_eq!(say(&sandbox, "undo").ends_with("restored #3"), rule != "!/");
    }
}
