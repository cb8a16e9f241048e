//! The safety copy: losses, `recover` and `purge`.

use std::fs::{self, File};
use std::io;
use std::time::{Duration, SystemTime};

use fake_zot::Sandbox;
use serde_json::json;

use crate::{NOTES, clean, files_in, is_on_disk, listed, numbered, say, say_in, start, summary};

const GONE: &str = "gone, removed or changed by another program";

#[test]
fn a_loss_is_told_once_and_comes_back_only_when_asked_for() {
    let sandbox = numbered(2);
    let mut zot = start(&sandbox);
    zot.tool("write_note", &json!({"text": "the model's"}));
    zot.command("/notes pin 2");
    zot.command("/notes rm 1");
    let before = listed(&sandbox);
    clean(&sandbox);
    // The user may never see what the model reads.
    assert!(zot.tool("read_notes", &json!({})).text().contains(GONE));
    assert_eq!(
        zot.command("/notes show 2").text(),
        format!("error: there is no note #2; 2 notes are {GONE}; /notes recover brings them back")
    );
    assert_eq!(zot.command("/notes").text(), "(scratchpad is empty)");
    assert!(!sandbox.path("project/.zot").exists());
    assert_eq!(zot.command("/note newer").text(), "noted (#4): newer");
    sandbox.write(NOTES, sandbox.read(NOTES) + "\n");
    assert!(!zot.command("/notes").text().contains(GONE));
    assert_eq!(zot.command("/notes where").text().matches("2 notes are gone").count(), 1);
    assert!(zot.command("/notes recover").text().starts_with("recovered 2 notes\non this zot"));
    assert_eq!(listed(&sandbox)[..2], before);
    assert_eq!(summary(&sandbox), ["2 note 2", "3 the model's", "4 newer"]);
    assert_eq!(zot.command("/notes recover").text(), "error: nothing to recover");
    assert_eq!(zot.command("/notes undo").text(), "restored #1");
}

#[test]
fn losses_add_up_and_the_notes_in_the_file_keep_their_numbers() {
    let sandbox = numbered(2);
    say(&sandbox, "list");
    clean(&sandbox);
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
fn purge_leaves_no_trace_and_the_rest_stays_safe() {
    let sandbox = Sandbox::default();
    for line in ["add secret 1", "clear", "add secret 2", "add secret 3", "add secret 4"] {
        say(&sandbox, line);
    }
    say(&sandbox, "edit 1 kept");
    say(&sandbox, "rm 2");
    sandbox.write(NOTES, sandbox.read(NOTES).replace("secret 4", "by hand"));
    sandbox.write(&format!("{NOTES}.state/.draft-of-a-killed-writer"), "secret 5");
    assert!(say(&sandbox, "purge").starts_with("erased 3 undo steps and 1 note that another"));
    assert!(!is_on_disk(&sandbox, "secret"));
    clean(&sandbox);
    say(&sandbox, "recover");
    assert_eq!(summary(&sandbox), ["1 kept", "3 by hand"]);
}

#[test]
fn the_backup_keeps_fifty_losses_and_undo_steps_do_not_push_them_out() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    for round in 1..=52 {
        zot.command(&format!("/note lost {round}"));
        clean(&sandbox);
    }
    zot.command("/note edited");
    (0..60).for_each(|round| drop(zot.command(&format!("/notes edit 53 version {round}."))));
    assert!(is_on_disk(&sandbox, "version 9.") && !is_on_disk(&sandbox, "version 8."));
    assert_eq!(zot.command("/notes recover").text(), "recovered 50 notes");
    assert_eq!(summary(&sandbox)[0], "3 lost 3");
}

#[test]
fn without_a_state_folder_notes_are_saved_and_undo_still_works() -> io::Result<()> {
    let sandbox = numbered(1);
    let obstacle = sandbox.write("state/scratchpad", "");
    let mut zot = start(&sandbox);
    let reply = zot.command("/note b").text();
    assert!(reply.starts_with("noted (#2): b\nthe notes have no safety copy: cannot"), "{reply}");
    assert_eq!(zot.tool("read_notes", &json!({})).text().lines().count(), 2);
    zot.command("/notes rm 1");
    zot.command("/notes rm 2");
    assert!(zot.command("/note c").text().starts_with("noted (#3)"));
    assert!(zot.command("/notes undo").text().starts_with("restored #2"));
    fs::remove_file(obstacle)?;
    assert_eq!(zot.command("/notes undo").text(), "restored #1");
    assert_eq!(files_in(&sandbox.path(&format!("{NOTES}.state"))).len(), 2);
    Ok(())
}

#[test]
fn the_backup_follows_a_project_that_is_moved() -> io::Result<()> {
    let sandbox = numbered(3);
    say(&sandbox, "rm 2");
    say(&sandbox, "rm 3");
    fs::rename(sandbox.path("project"), sandbox.path("moved"))?;
    assert_eq!(say_in(&sandbox, "moved", "add new"), "noted (#4)");
    assert_eq!(say_in(&sandbox, "moved", "undo"), "restored #3");
    say_in(&sandbox, "moved", "purge");
    assert!(!is_on_disk(&sandbox, "note 2"));
    Ok(())
}

#[test]
fn the_backup_of_a_deleted_project_goes_after_a_year() -> io::Result<()> {
    let sandbox = Sandbox::default();
    let add_in = |name: &str| {
        sandbox.write(&format!("{name}/file"), "");
        say_in(&sandbox, name, &format!("add of {name}"));
    };
    add_in("abandoned");
    add_in("idle");
    for file in files_in(&sandbox.path("state")) {
        let long_ago = SystemTime::now() - Duration::from_hours(366 * 24);
        File::options().write(true).open(file)?.set_modified(long_ago)?;
    }
    add_in("recent");
    fs::remove_dir_all(sandbox.path("abandoned"))?;
    fs::remove_dir_all(sandbox.path("recent"))?;
    add_in("new");
    let is_kept = |name| is_on_disk(&sandbox, &format!("of {name}"));
    assert_eq!(["abandoned", "idle", "recent"].map(is_kept), [false, true, true]);
    assert_eq!(say_in(&sandbox, "new", "recover"), "zot-scratchpad: nothing to recover");
    Ok(())
}

#[cfg(unix)]
#[test]
fn no_other_user_can_read_the_backup() -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::default();
    say(&sandbox, "add private");
    assert_eq!(sandbox.path("state/scratchpad").metadata()?.permissions().mode() & 0o077, 0);
    Ok(())
}

#[test]
fn a_note_that_was_edited_back_to_an_old_text_is_recovered() {
    let sandbox = numbered(1);
    say(&sandbox, "edit 1 other");
    say(&sandbox, "edit 1 note 1");
    clean(&sandbox);
    say(&sandbox, "recover");
    assert_eq!(summary(&sandbox), ["1 note 1"]);
}

#[test]
fn a_copy_that_cannot_be_read_is_not_taken_for_an_empty_one() -> io::Result<()> {
    let sandbox = Sandbox::default();
    say(&sandbox, "add a");
    let mut files = files_in(&sandbox.path("state")).into_iter();
    let copy = files.find(|file| file.ends_with("copy.jsonl")).expect("a safety copy");
    fs::remove_file(&copy).and_then(|()| fs::create_dir(&copy))?;
    clean(&sandbox);
    assert!(say(&sandbox, "recover").contains("zot-scratchpad: cannot read"));
    assert!(say(&sandbox, "add b").starts_with("the notes have no safety copy"));
    // With no copy to hold the note, its undo step stays after it was used.
    say(&sandbox, "rm 2");
    say(&sandbox, "undo");
    clean(&sandbox);
    say(&sandbox, "undo");
    assert_eq!(summary(&sandbox), ["2 b"]);
    Ok(())
}
