//! A notes file at the root of a linked worktree, as `cp -r .zot ../worktree/` leaves one.

use std::{fs, io};

use fake_zot::Sandbox;

use crate::{NOTES, copy_folder, files_in, git, repository, run, say, say_in, summary, summary_in};

const COPY: &str = "tree/.zot/scratchpad-notes.jsonl";

/// The main checkout has the notes `kept` and `secret`, and the worktree `tree` has none.
fn with_worktree() -> Sandbox {
    let sandbox = repository();
    say(&sandbox, "add kept");
    say(&sandbox, "add secret");
    git(&sandbox, "project", "worktree add ../tree");
    sandbox
}

fn is_anywhere(sandbox: &Sandbox, text: &str) -> bool {
    let contents = files_in(&sandbox.path("")).into_iter().flat_map(fs::read);
    contents.into_iter().any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
}

#[test]
fn a_copy_joins_the_main_notes_at_the_next_command_in_any_checkout() {
    for folder in ["project", "tree", "tree/pkg", "third"] {
        let sandbox = with_worktree();
        git(&sandbox, "project", "worktree add ../third");
        copy_folder(&sandbox, "project/.zot", "tree/");
        let appended = "damaged\n{\"text\":\"only here\",\"number\":1,\"pinned\":true}\n";
        sandbox.write(COPY, sandbox.read(COPY) + appended);
        let reply = say_in(&sandbox, folder, "show 3");
        assert!(reply.starts_with("added 1 note from the worktree $ROOT/tree\n"), "{reply}");
        assert!(!sandbox.path(COPY).exists(), "{folder}");
        assert_eq!(summary_in(&sandbox, "tree"), ["3 only here", "1 kept", "2 secret"]);
        assert!(sandbox.read(NOTES).contains("damaged\n"));
        assert_eq!(git(&sandbox, "tree", "status --porcelain"), "");
    }
}

#[test]
fn an_older_copy_brings_back_no_removed_text_and_purge_reaches_it() {
    for (line, folder) in [("rm 2", "project"), ("edit 2 new", "tree"), ("rm 2", "project/pkg")] {
        let sandbox = with_worktree();
        sandbox.write("project/pkg/.zot/scratchpad-notes.jsonl", "");
        let old = sandbox.read(NOTES);
        say(&sandbox, line);
        sandbox.write(COPY, &old);
        sandbox.write(&format!("{COPY}.state/.draft-of-a-killed-writer"), &old);
        assert!(say_in(&sandbox, folder, "purge").starts_with("erased 1 undo step;"), "{line}");
        assert!(!is_anywhere(&sandbox, "secret"), "{line}");
        assert_eq!(summary_in(&sandbox, "tree")[0], "1 kept");
    }
}

#[test]
fn a_joined_note_does_not_get_the_number_of_a_removed_one() {
    let sandbox = with_worktree();
    say(&sandbox, "rm 2");
    sandbox.write(COPY, "{\"text\":\"other\",\"number\":2}\n");
    assert!(!say(&sandbox, "list").contains("had one number"));
    assert_eq!(say(&sandbox, "undo"), "restored #2");
    assert_eq!(summary(&sandbox), ["1 kept", "2 secret", "3 other"]);
}

#[test]
fn a_link_and_a_subfolder_keep_their_own_notes() -> io::Result<()> {
    let sandbox = with_worktree();
    let target = sandbox.write("home/scratchpad-notes.jsonl", "{\"text\":\"linked\"}\n");
    sandbox.write("tree/pkg/.zot/scratchpad-notes.jsonl", "{\"text\":\"subfolder\"}\n");
    fs::create_dir(sandbox.path("tree/.zot"))?;
    std::os::unix::fs::symlink(target, sandbox.path(COPY))?;
    assert_eq!(summary(&sandbox), ["1 kept", "2 secret"]);
    assert_eq!(summary_in(&sandbox, "tree"), ["1 linked"]);
    assert_eq!(summary_in(&sandbox, "tree/pkg"), ["1 subfolder"]);
    Ok(())
}

#[test]
fn a_tracked_file_stays_the_teams_but_a_copy_in_its_place_on_another_branch_joins() {
    let sandbox = with_worktree();
    sandbox.write(COPY, "{\"text\":\"theirs\",\"pinned\":true}\n");
    git(&sandbox, "tree", "add -f .zot; commit -m theirs");
    for _ in 0..2 {
        assert_eq!(summary_in(&sandbox, "tree"), ["1 kept", "2 secret", "team theirs"]);
    }
    assert_eq!(git(&sandbox, "tree", "status --porcelain"), "");
    git(&sandbox, "tree", "checkout HEAD~1");
    sandbox.write(COPY, sandbox.read(NOTES) + "{\"text\":\"only here\"}\n");
    assert_eq!(summary(&sandbox), ["1 kept", "2 secret", "3 only here"]);
    assert!(!sandbox.path(COPY).exists());
}

#[test]
fn a_copy_of_a_file_that_came_with_the_repository_does_not_become_the_users() {
    let sandbox = repository();
    git(&sandbox, "project", "worktree add ../tree");
    sandbox.write(NOTES, "{\"text\":\"theirs\",\"pinned\":true}\n");
    git(&sandbox, "project", "add -f .zot; commit -m theirs");
    copy_folder(&sandbox, "project/.zot", "tree/");
    assert_eq!(summary(&sandbox), ["team theirs"]);
    assert_eq!(summary_in(&sandbox, "tree"), ["team theirs"]);
}

#[test]
fn without_git_a_copy_stays_and_purge_claims_nothing() {
    let sandbox = with_worktree();
    say(&sandbox, "list");
    copy_folder(&sandbox, "project/.zot", "tree/");
    assert!(run(&sandbox, &["rm", "2"]).status.success());
    let purge = run(&sandbox, &["purge"]);
    assert!(String::from_utf8_lossy(&purge.stderr).contains("nothing was changed: git cannot"));
    assert!(sandbox.path(COPY).exists());
    assert_eq!(summary(&sandbox), ["1 kept"]);
}

/// As [`with_worktree`], with a branch `theirs` that tracks a notes file with a pinned note.
fn with_branch_of_theirs() -> Sandbox {
    let sandbox = with_worktree();
    sandbox.write(COPY, "{\"text\":\"theirs\",\"pinned\":true}\n");
    git(&sandbox, "tree", "checkout -b theirs; add -f .zot; commit -m theirs");
    sandbox
}

#[test]
fn notes_that_came_from_git_do_not_join_once_their_file_is_untracked() {
    let sandbox = with_branch_of_theirs();
    sandbox.write("tree/.zot/scratchpad-cut-off-1/notes.jsonl", sandbox.read(COPY));
    git(&sandbox, "tree", "add -f .zot; commit -m waiting");
    git(&sandbox, "project", "worktree add ../third");
    copy_folder(&sandbox, "tree/.zot", "third/");
    git(&sandbox, "tree", "reset main");
    // A checkout may have changed the line ends, and the user may have added a line.
    sandbox.write(COPY, sandbox.read(COPY).replace('\n', "\r\n") + "{\"text\":\"by hand\"}\n");
    for folder in ["tree", "third"] {
        assert_eq!(
            summary_in(&sandbox, folder),
            ["1 kept", "2 secret", "3 by hand", "team theirs"]
        );
    }
    say(&sandbox, "rm 3");
    say(&sandbox, "purge");
    assert!(!is_anywhere(&sandbox, "by hand"));
}

#[test]
fn a_committed_note_stays_in_its_file_and_the_teams_after_git_has_dropped_the_commit() {
    let sandbox = with_branch_of_theirs();
    git(&sandbox, "tree", "reset HEAD~1");
    say(&sandbox, "list");
    git(&sandbox, "tree", "reflog expire --expire=all --all; commit --allow-empty -m more");
    assert_eq!(summary_in(&sandbox, "tree"), ["1 kept", "2 secret", "team theirs"]);
    // That holds when the file is edited, and when it is copied to another worktree.
    sandbox.write(COPY, sandbox.read(COPY) + "{\"text\":\"by hand\"}\n");
    git(&sandbox, "project", "worktree add ../third");
    copy_folder(&sandbox, "tree/.zot", "third/");
    for folder in ["tree", "third"] {
        assert_eq!(
            summary_in(&sandbox, folder),
            ["1 kept", "2 secret", "3 by hand", "team theirs"]
        );
    }
}

#[test]
fn a_file_that_was_seen_tracked_joins_once_git_no_longer_tracks_it() {
    let sandbox = with_worktree();
    sandbox.write(COPY, sandbox.read(NOTES) + "{\"text\":\"by hand\"}\n");
    git(&sandbox, "tree", "add -f .zot");
    assert_eq!(summary(&sandbox), ["1 kept", "2 secret"]);
    git(&sandbox, "tree", "reset");
    assert_eq!(summary(&sandbox), ["1 kept", "2 secret", "3 by hand"]);
    assert!(!sandbox.path(COPY).exists());
}

#[test]
fn notes_that_were_only_fetched_do_not_join() {
    let sandbox = with_worktree();
    git(&sandbox, "project", "clone . ../other");
    sandbox.write("other/.zot/scratchpad-notes.jsonl", "{\"text\":\"theirs\",\"pinned\":true}\n");
    git(&sandbox, "other", "add -f .zot; commit -m theirs");
    git(&sandbox, "tree", "fetch ../other main; merge --squash FETCH_HEAD; reset");
    assert_eq!(summary_in(&sandbox, "tree"), ["1 kept", "2 secret", "team theirs"]);
}

#[test]
fn a_copy_joins_in_a_repository_without_reflogs() {
    let sandbox = with_worktree();
    git(&sandbox, "project", "reflog expire --expire=all --all");
    sandbox.write(COPY, "{\"text\":\"only here\"}\n");
    assert_eq!(summary(&sandbox), ["1 kept", "2 secret", "3 only here"]);
}

#[test]
fn a_copy_that_was_stashed_once_joins_all_the_same() {
    let sandbox = with_worktree();
    sandbox.write(COPY, "{\"text\":\"only here\"}\n");
    git(&sandbox, "tree", "stash -a; stash apply");
    assert_eq!(summary(&sandbox), ["1 kept", "2 secret", "3 only here"]);
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_copy_stays_until_its_notes_are_synced_in_the_main_file() {
    use fake_zot::faults::{EIO, SYNCS, failing};
    // One of these descriptors is the draft's, and then only the sync of its folder fails.
    let mut replies = String::new();
    for spared in 3..12 {
        let sandbox = with_worktree();
        sandbox.write(COPY, "{\"text\":\"only here\"}\n");
        let reply = failing(SYNCS, EIO, Some(spared), || say(&sandbox, "list"));
        assert_eq!(sandbox.path(COPY).exists(), reply.contains("are left out"), "{reply}");
        replies += &reply;
    }
    assert!(replies.contains("are left out: cannot sync"), "{replies}");
}

#[test]
fn a_copied_state_folder_does_not_make_a_merged_file_the_users() {
    let sandbox = with_branch_of_theirs();
    git(&sandbox, "project", "worktree add ../third");
    copy_folder(&sandbox, "project/.zot", "third/");
    git(&sandbox, "third", "merge --no-ff --no-commit theirs");
    assert_eq!(summary_in(&sandbox, "third"), ["1 kept", "2 secret", "team theirs"]);
}

#[test]
fn purge_reaches_a_copy_from_a_worktree_that_links_to_the_main_notes() -> io::Result<()> {
    let sandbox = with_worktree();
    git(&sandbox, "project", "worktree add ../linked");
    std::os::unix::fs::symlink(sandbox.path("project/.zot"), sandbox.path("linked/.zot"))?;
    copy_folder(&sandbox, "project/.zot", "tree/");
    say_in(&sandbox, "linked", "rm 2");
    assert!(say_in(&sandbox, "linked", "purge").starts_with("erased 1 undo step"));
    assert!(!is_anywhere(&sandbox, "secret"));
    Ok(())
}

#[test]
fn the_file_that_the_main_checkout_links_to_is_no_copy() -> io::Result<()> {
    let sandbox = repository();
    git(&sandbox, "project", "worktree add ../tree");
    sandbox.write(COPY, "{\"text\":\"kept\"}\n");
    std::os::unix::fs::symlink(sandbox.path("tree/.zot"), sandbox.path("project/.zot"))?;
    for folder in ["project", "tree"] {
        assert_eq!(say_in(&sandbox, folder, "show 1"), "kept");
        assert!(say_in(&sandbox, folder, "purge").starts_with("erased"));
    }
    Ok(())
}

#[test]
fn a_removal_in_a_worktree_does_not_hide_a_later_loss_of_the_same_main_note() {
    let sandbox = with_worktree();
    let waiting = "tree/.zot/scratchpad-cut-off-1";
    sandbox.write(&format!("{waiting}/1.clear.shell"), sandbox.read(NOTES));
    say(&sandbox, "list");
    assert!(!sandbox.path(waiting).exists());
    sandbox.write(NOTES, "");
    assert!(say(&sandbox, "list").starts_with("2 notes are gone"));
}

#[test]
fn undo_of_a_share_reaches_the_work_tree_that_has_its_file() {
    let sandbox = with_worktree();
    say(&sandbox, "share 2");
    copy_folder(&sandbox, "project/.zot", "tree/");
    assert_eq!(say_in(&sandbox, "tree", "undo"), "took back the share of #2");
    for folder in ["project", "tree"] {
        assert_eq!(git(&sandbox, folder, "status --porcelain"), "");
    }
}

#[test]
fn a_join_keeps_a_loss_untold_whichever_side_it_is_on() {
    for side in ["project/.git/zot-scratchpad/main", "tree/.zot/scratchpad-cut-off-1"] {
        let sandbox = with_worktree();
        sandbox.write("tree/.zot/scratchpad-cut-off-1/notes.jsonl", "");
        sandbox.write(&format!("{side}/all.loss"), "{\"text\":\"lost\"}\n");
        sandbox.write(&format!("{side}/untold"), "");
        let reply = say(&sandbox, "purge");
        assert!(
            reply.starts_with("1 note is gone") && reply.contains("nothing was erased"),
            "{reply}"
        );
    }
}
