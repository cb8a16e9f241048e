//! What earlier versions stored. The files in `format-1` are what 0.1.0 left after a clear, an edit
//! and a removal. Those in `format-2` are what 0.2.0 left after the same and a loss. Those in
//! `format-3` are what 0.3.0 left after all that, a tick and a share, and in two worktrees.

use std::fs;
use std::path::Path;

use fake_zot::Sandbox;
use sha2::{Digest, Sha256};

use crate::{NOTES, clean, files_in, is_on_disk, say, say_in, summary};
#[cfg(unix)]
use crate::{git, repository, summary_in};

const GLOBAL: &str = "state/scratchpad/global-notes.jsonl";

fn fixtures(name: &str) -> impl Iterator<Item = (String, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scratchpad").join(name);
    files_in(&folder).into_iter().map(|path| {
        let name = path.file_name().expect("a file").to_string_lossy().into_owned();
        (name, fs::read(path).expect("a fixture"))
    })
}

/// A plain folder, and where the tests can run git, a repository too.
fn projects() -> Vec<Sandbox> {
    #[cfg(unix)]
    return vec![Sandbox::default(), repository()];
    #[cfg(not(unix))]
    vec![Sandbox::default()]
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
    let [of_root, of_file] = [&root, &file].map(|path| hash(path.as_os_str().as_encoded_bytes()));
    let backup = format!("state/scratchpad/backups/{of_root}/{of_file}");
    sandbox.write(&format!("{backup}/origin"), file.as_os_str().as_encoded_bytes());
    write_fixtures(sandbox, "format-2/backup", &backup);
}

fn write_fixtures(sandbox: &Sandbox, name: &str, folder: &str) {
    for (name, content) in fixtures(name) {
        sandbox.write(&format!("{folder}/{name}"), content);
    }
}

/// How the stored formats name a folder for a path. It is written out here, so that a change to the
/// program's hash cannot pass unnoticed.
fn hash(path: &[u8]) -> String {
    let digest = Sha256::digest(path);
    format!("{:016x}", u64::from_be_bytes(digest[..8].try_into().expect("8 bytes")))
}

fn has_backup(sandbox: &Sandbox) -> bool {
    !files_in(&sandbox.path("state/scratchpad/backups")).is_empty()
}

#[test]
fn notes_undo_steps_and_the_last_number_of_format_1_open_whole() {
    for sandbox in projects() {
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
    let mut cases: Vec<_> = projects().into_iter().map(|it| (it, "project", NOTES, "")).collect();
    cases.push((Sandbox::default(), "state/scratchpad", GLOBAL, "--global "));
    for (sandbox, root, file, flag) in cases {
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
        let sandbox = Sandbox::default();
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
    for sandbox in projects() {
        write_format_2(&sandbox, "project", NOTES);
        fs::rename(sandbox.path("project"), sandbox.path("moved"))?;
        assert_eq!(say_in(&sandbox, "moved", "undo"), "restored #3");
        assert!(!has_backup(&sandbox));
    }
    Ok(())
}

#[test]
fn a_backup_is_not_adopted_by_a_notes_file_that_it_has_nothing_in_common_with()
-> std::io::Result<()> {
    for folder in ["project", "moved"] {
        for sandbox in projects() {
            write_format_2(&sandbox, "project", NOTES);
            sandbox.write(NOTES, "{\"text\":\"another project's\"}\n");
            fs::rename(sandbox.path("project"), sandbox.path(folder))?;
            assert_eq!(say_in(&sandbox, folder, "undo"), "zot-scratchpad: nothing to undo");
            assert!(has_backup(&sandbox));
        }
    }
    Ok(())
}

/// A repository with the main notes and the team file of format 3.
#[cfg(unix)]
fn with_format_3() -> Sandbox {
    let sandbox = repository();
    sandbox.write(NOTES, include_str!("format-3/main.jsonl"));
    sandbox.write("project/.zot/.gitignore", "/.gitignore\n/scratchpad-notes.jsonl\n");
    sandbox.write("project/.git/info/exclude", "scratchpad-notes.jsonl*\n");
    write_fixtures(&sandbox, "format-3/main-history", "project/.git/zot-scratchpad/main");
    write_fixtures(&sandbox, "format-3/team", "project/.zot/notes");
    sandbox
}

#[cfg(unix)]
#[test]
fn notes_undo_steps_losses_and_a_share_of_format_3_open_whole() {
    for has_moved in [false, true] {
        let sandbox = with_format_3();
        if has_moved {
            let moved = sandbox.path("project/.git/zot-scratchpad/main/notes.jsonl");
            fs::rename(sandbox.path(NOTES), moved).expect("a move");
        }
        assert_eq!(summary(&sandbox), ["1 kept", "2 after the edit", "team shared"]);
        assert!(say(&sandbox, "done").ends_with("[done] ticked"));
        assert_eq!(say(&sandbox, "recover"), "recovered 1 note");
        assert_eq!(say(&sandbox, "undo"), "restored #5");
        assert_eq!(git(&sandbox, "project", "status --porcelain"), "");
        for reply in ["reopened #4", "restored #3", "took back the edit of #2"] {
            assert_eq!(say(&sandbox, "undo"), reply);
        }
        let all = ["1 kept", "2 before the edit", "3 removed", "4 ticked", "5 shared", "6 lost"];
        assert_eq!(summary(&sandbox), all);
        assert_eq!(say(&sandbox, "undo"), "restored #1; the newer #1 is now #7");
    }
}

#[cfg(unix)]
#[test]
fn undoing_a_share_of_format_3_leaves_its_committed_file() {
    let sandbox = with_format_3();
    git(&sandbox, "project", "add -A; commit -m share");
    assert!(say(&sandbox, "undo").ends_with("`git rm -f` removes it\nrestored #5"));
    assert_eq!(git(&sandbox, "project", "status --porcelain"), "");
}

#[cfg(unix)]
#[test]
fn a_worktrees_own_notes_of_format_3_join_with_their_pins_steps_and_losses() {
    for is_cleaned in [false, true] {
        let sandbox = with_format_3();
        git(&sandbox, "project", "worktree add ../tree");
        let file = "tree/.zot/scratchpad-notes.jsonl";
        if !is_cleaned {
            sandbox.write(file, include_str!("format-3/worktree.jsonl"));
        }
        let origin = sandbox.path(file).display().to_string();
        let history = format!("project/.git/zot-scratchpad/{}", hash(origin.as_bytes()));
        write_fixtures(&sandbox, "format-3/worktree-history", &history);
        sandbox.write(&format!("{history}/origin"), origin);
        assert_eq!(
            summary_in(&sandbox, "tree"),
            ["1 kept", "7 of the worktree", "2 after the edit"]
        );
        assert!(!sandbox.path(&history).exists());
        assert!(say(&sandbox, "recover").starts_with("recovered 2 notes"));
        assert!(say(&sandbox, "undo").starts_with("restored #2"));
        let list = say(&sandbox, "list");
        assert!(list.contains("removed in the worktree") && list.contains("lost in the"), "{list}");
    }
}

#[cfg(unix)]
#[test]
fn waiting_notes_of_format_3_are_used_while_cut_off_and_join_with_their_steps()
-> std::io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    let sandbox = with_format_3();
    git(&sandbox, "project", "worktree add ../tree");
    let time = fs::metadata(sandbox.path("tree/.git"))?.mtime();
    write_fixtures(&sandbox, "format-3/waiting", &format!("tree/.zot/scratchpad-cut-off-{time}"));
    fs::rename(sandbox.path("project"), sandbox.path("moved"))?;
    assert_eq!(summary_in(&sandbox, "tree"), ["1 waiting"]);
    git(&sandbox, "moved", "worktree repair");
    assert_eq!(summary_in(&sandbox, "tree"), ["1 kept", "2 after the edit", "7 waiting"]);
    assert!(say_in(&sandbox, "tree", "undo").starts_with("restored #2"));
    assert_eq!(say_in(&sandbox, "tree", "show 2"), "removed while waiting");
    Ok(())
}

#[cfg(unix)]
#[test]
fn a_user_whose_notes_were_all_committed_is_told_that_they_are_the_teams_now() {
    let sandbox = repository();
    write_format_1(&sandbox);
    git(&sandbox, "project", "add -f .zot/scratchpad-notes.jsonl; commit -m share");
    assert!(say(&sandbox, "list").starts_with("git does not ignore"));
}

#[cfg(unix)]
#[test]
fn a_shared_file_becomes_the_teams_and_what_was_not_committed_stays_the_users() {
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
