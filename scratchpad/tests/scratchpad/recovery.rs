//! The safety copy: losses, `recover` and `purge`.

use std::{fs, io};

use fake_zot::Sandbox;
use serde_json::json;

use crate::{
    NOTES, clean, empty, files_in, is_on_disk, listed, numbered, say, say_in, start, summary,
};

const HISTORY: &str = "project/.git/zot-scratchpad/main";
const GONE: &str = "gone, removed or changed by another program";

#[test]
fn a_loss_is_told_once_and_comes_back_only_when_asked_for() {
    let sandbox = numbered(2);
    let mut zot = start(&sandbox);
    zot.tool("write_note", &json!({"text": "the model's"}));
    zot.command("/notes pin 2");
    zot.command("/notes rm 1");
    let before = listed(&sandbox);
    sandbox.write(NOTES, "");
    // The user may never see what the model reads.
    assert!(zot.tool("read_notes", &json!({})).text().contains(GONE));
    assert_eq!(
        zot.command("/notes show 2").text(),
        format!("error: there is no note #2; 2 notes are {GONE}; /notes recover brings them back")
    );
    assert_eq!(zot.command("/notes").text(), "(scratchpad is empty)");
    assert_eq!(zot.command("/note newer").text(), "noted (#4): newer");
    sandbox.write(NOTES, sandbox.read(NOTES) + "\n");
    assert!(!zot.command("/notes").text().contains(GONE));
    assert_eq!(zot.command("/notes where").text().matches("2 notes are gone").count(), 1);
    assert!(zot.command("/notes recover").text().starts_with("recovered 2 notes\non this zot"));
    assert_eq!(listed(&sandbox)[..2], before);
    assert_eq!(summary(&sandbox), ["2 note 2", "3 the model's", "4 newer"]);
    assert_eq!(zot.command("/notes recover").text(), "error: nothing to recover");
    assert_eq!(zot.command("/notes undo").text(), r#"restored #1 "note 1""#);
}

#[test]
fn losses_add_up_and_the_notes_in_the_file_keep_their_numbers() {
    let sandbox = numbered(2);
    say(&sandbox, "list");
    sandbox.write(NOTES, "");
    assert!(say(&sandbox, "add third").starts_with("2 notes are gone"));
    sandbox.write(NOTES, "{\"text\":\"a teammate's\",\"number\":1}\n");
    assert_eq!(say(&sandbox, "recover"), "recovered 3 notes; the recovered #1 is now #4");
    assert_eq!(summary(&sandbox), ["1 a teammate's", "2 note 2", "3 third", "4 note 1"]);
}

#[test]
fn a_text_that_an_editor_replaced_can_be_recovered_beside_the_new_one() {
    let sandbox = numbered(2);
    say(&sandbox, "list");
    let reformatted = sandbox.read(NOTES).replace("\":", "\": ").replace('\n', "\r\n");
    sandbox.write(NOTES, &reformatted);
    assert!(!say(&sandbox, "list").contains(GONE));
    sandbox.write(NOTES, reformatted.replace("note 2", "by hand"));
    assert!(say(&sandbox, "list").starts_with("1 note is gone"));
    say(&sandbox, "recover");
    assert_eq!(summary(&sandbox), ["1 note 1", "2 by hand", "3 note 2"]);
}

#[test]
fn what_the_user_removed_stays_away_though_it_comes_and_goes_with_a_branch() {
    let sandbox = numbered(3);
    let old = sandbox.read(NOTES);
    say(&sandbox, "list");
    sandbox.write(NOTES, "");
    start(&sandbox).tool("read_notes", &json!({}));
    sandbox.write(NOTES, &old);
    assert_eq!(say(&sandbox, "rm 1"), "removed #1; `zot-scratchpad undo` takes it back");
    say(&sandbox, "edit 2 new");
    let new = sandbox.read(NOTES);
    sandbox.write(NOTES, &old);
    assert!(say(&sandbox, "list").starts_with("1 note is gone"));
    sandbox.write(NOTES, &new);
    assert_eq!(say(&sandbox, "recover"), "zot-scratchpad: nothing to recover");
}

#[test]
fn the_history_follows_a_project_that_is_moved() -> io::Result<()> {
    let sandbox = numbered(3);
    say(&sandbox, "rm 2");
    say(&sandbox, "rm 3");
    fs::rename(sandbox.path("project"), sandbox.path("moved"))?;
    assert_eq!(say_in(&sandbox, "moved", "add new"), "noted (#4)");
    assert_eq!(say_in(&sandbox, "moved", "undo"), "restored #3");
    say_in(&sandbox, "moved", "purge");
    fs::rename(sandbox.path("moved"), sandbox.path("project"))?;
    assert!(!is_on_disk(&sandbox, "note 2"));
    Ok(())
}

#[cfg(unix)]
#[test]
fn no_other_user_can_read_the_history() -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = empty();
    say(&sandbox, "add private");
    say(&sandbox, "--global add private");
    for folder in [HISTORY, "state/scratchpad"] {
        assert_eq!(sandbox.path(folder).metadata()?.permissions().mode() & 0o007, 0);
    }
    Ok(())
}

#[test]
fn a_note_that_was_edited_back_to_an_old_text_is_recovered() {
    let sandbox = numbered(1);
    say(&sandbox, "edit 1 other");
    say(&sandbox, "edit 1 note 1");
    sandbox.write(NOTES, "");
    say(&sandbox, "recover");
    assert_eq!(summary(&sandbox), ["1 note 1"]);
}

#[test]
fn a_missing_file_reads_as_its_copy_and_the_next_change_writes_it_again() {
    let sandbox = numbered(2);
    say(&sandbox, "rm 2");
    clean(&sandbox);
    assert_eq!(say(&sandbox, "show 1"), "note 1");
    assert!(!sandbox.path("project/.zot").exists());
    assert_eq!(say(&sandbox, "add new"), "noted (#3)");
    assert_eq!(sandbox.read(NOTES).lines().count(), 2);
    clean(&sandbox);
    assert_eq!(say(&sandbox, "undo"), "restored #2");
    assert_eq!(summary(&sandbox), ["1 note 1", "2 note 2", "3 new"]);
    assert_eq!(files_in(&sandbox.path("state")), [""; 0].map(std::path::PathBuf::from));
    clean(&sandbox);
    say(&sandbox, "where");
    assert_eq!(sandbox.read(NOTES).lines().count(), 3);
}

#[test]
fn purge_stops_at_an_untold_loss_and_then_leaves_no_trace() {
    for sandbox in [empty(), Sandbox::default()] {
        for line in ["add secret 1", "clear", "add secret 2", "add secret 3", "add secret 4"] {
            say(&sandbox, line);
        }
        say(&sandbox, "edit 1 kept");
        say(&sandbox, "rm 2");
        sandbox.write(NOTES, sandbox.read(NOTES).replace("secret 4", "by hand"));
        let reply = say(&sandbox, "purge");
        assert!(
            reply.starts_with("1 note is gone") && reply.contains("nothing was erased"),
            "{reply}"
        );
        assert!(is_on_disk(&sandbox, "secret 1") && is_on_disk(&sandbox, "secret 4"));
        sandbox.write(&format!("{NOTES}.state/.draft-of-a-killed-writer"), "secret 5");
        let reply = say(&sandbox, "purge");
        assert!(reply.starts_with("erased 3 undo steps and 1 lost note"), "{reply}");
        assert!(reply.contains("zot's own session files") && !is_on_disk(&sandbox, "secret"));
        sandbox.write(NOTES, "");
        say(&sandbox, "recover");
        assert_eq!(summary(&sandbox), ["1 kept", "3 by hand"]);
    }
}

#[test]
fn neither_hand_edits_nor_undo_steps_push_a_loss_out() {
    let sandbox = numbered(1);
    let mut zot = start(&sandbox);
    zot.command("/notes");
    for round in 0..60 {
        sandbox.write(NOTES, format!("{{\"text\":\"by hand {round}\",\"number\":2}}\n"));
        zot.command(&format!("/notes edit 2 version {round}."));
    }
    zot.command("/notes recover");
    assert_eq!(summary(&sandbox)[0], "1 note 1");
}

#[cfg(unix)]
#[test]
fn without_a_history_notes_are_saved_but_none_is_removed() -> io::Result<()> {
    let sandbox = crate::repository();
    sandbox.write(NOTES, "{\"text\":\"a\"}\n");
    let obstacle = sandbox.write("project/.git/zot-scratchpad", "");
    let mut zot = start(&sandbox);
    let reply = zot.command("/note b").text();
    assert!(reply.starts_with("noted (#2): b\nthe notes have no safety copy: cannot"), "{reply}");
    assert!(zot.command("/notes rm 1").text().starts_with("error: nothing was changed: cannot"));
    assert_eq!(files_in(&sandbox.path(&format!("{NOTES}.state"))).len(), 2);
    fs::remove_file(obstacle)?;
    assert_eq!(zot.command("/note c").text(), "noted (#3): c");
    Ok(())
}

#[test]
fn a_copy_that_cannot_be_read_is_not_taken_for_an_empty_one() -> io::Result<()> {
    let sandbox = empty();
    say(&sandbox, "add a");
    let copy = sandbox.path(&format!("{HISTORY}/copy.jsonl"));
    fs::remove_file(&copy).and_then(|()| fs::create_dir(&copy))?;
    sandbox.write(NOTES, "");
    assert!(say(&sandbox, "recover").contains("zot-scratchpad: cannot read"));
    assert!(say(&sandbox, "add b").starts_with("the notes have no safety copy"));
    // With no copy to hold the note, its undo step stays after it was used.
    say(&sandbox, "rm 2");
    say(&sandbox, "undo");
    sandbox.write(NOTES, "");
    say(&sandbox, "undo");
    assert_eq!(summary(&sandbox), ["2 b"]);
    clean(&sandbox);
    assert!(say(&sandbox, "list").contains("zot-scratchpad: cannot read"));
    Ok(())
}

#[cfg(unix)]
#[test]
fn the_history_moves_into_a_repository_that_is_made_later() {
    let sandbox = Sandbox::default();
    for line in ["add a", "add b", "rm 2"] {
        say(&sandbox, line);
    }
    sandbox.write(crate::GIT_CONFIG, "");
    crate::git(&sandbox, "project", "init");
    assert_eq!(say(&sandbox, "show 1"), "a");
    clean(&sandbox);
    assert_eq!(say(&sandbox, "undo"), "restored #2");
    assert_eq!(summary(&sandbox), ["1 a", "2 b"]);
}
