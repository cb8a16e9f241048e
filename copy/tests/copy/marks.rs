//! What is kept in `copy-marks`, and for how long.

use std::fs;
use std::path::PathBuf;

use fake_zot::Sandbox;
use serde_json::json;

use crate::PROGRAM;
use crate::session::{Session, eventually, folder_name, text, write_session};

fn redact(session: &mut Session, shown: &str) {
    session.prompt("key?");
    session.save(text("assistant", "SECRET"));
    session.announce(shown, "end");
}

fn folder(sandbox: &Sandbox) -> PathBuf {
    sandbox.path("state/copy-marks").join(folder_name(&sandbox.path("project")))
}

fn stored(sandbox: &Sandbox) -> String {
    let files = fs::read_dir(folder(sandbox)).into_iter().flatten().flatten();
    files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect()
}

#[cfg(unix)]
#[test]
fn only_their_owner_can_read_marks() -> std::io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    let sandbox = Sandbox::default();
    let file = write_session(&sandbox, "#/a.jsonl", "a", &[]);
    // A strict umask would hide a lax mode.
    let mut command = sandbox.command("/bin/sh");
    command.args(["-c", "umask 0; exec \"$0\" --serve", PROGRAM]);
    let zot = fake_zot::FakeHost::start_with(&mut command, &sandbox.hello_ack(&[]));
    redact(&mut Session { sandbox: &sandbox, zot, file, id: "a" }, "[redacted]");
    let modes = fs::read_dir(folder(&sandbox))?.map(|file| Ok(file?.metadata()?.mode() & 0o777));
    assert_eq!(modes.collect::<std::io::Result<Vec<_>>>()?, [0o600]);
    Ok(())
}

#[test]
fn marks_that_the_disk_refuses_hold_for_this_run() {
    let sandbox = Sandbox::default();
    sandbox.write("state/copy-marks", "a file in the way");
    let mut session = Session::start(&sandbox);
    redact(&mut session, "[redacted]");
    session.exchange("thanks", "Welcome.");
    assert_eq!(session.copied("2"), "[redacted]");
}

#[test]
fn a_mark_goes_with_the_last_session_that_holds_its_row() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let mut parent = Session::start(&sandbox);
    redact(&mut parent, "[shared]");
    let fork = parent.file.with_file_name("fork.jsonl");
    fs::write(&fork, fs::read_to_string(&parent.file)?.replace("calm-fox", "fork"))?;
    redact(&mut parent, "[the parent's]");
    assert!(parent.zot.shut_down().success());
    fs::remove_file(parent.file)?;

    let mut session = Session::resume(&sandbox, fork, "fork");
    eventually("the parent's mark goes", || !stored(&sandbox).contains("[the parent's]"));
    assert_eq!(session.copied(""), "[shared]");
    assert!(session.zot.shut_down().success());
    fs::remove_file(session.file)?;

    let _next = Session::start(&sandbox);
    eventually("the last mark goes", || stored(&sandbox).is_empty());
    Ok(())
}

/// Pruning deletes last, so its work is done once the mark of this deleted session is gone.
fn prune_with_a_deleted_session(sandbox: &Sandbox) {
    let deleted = sandbox.path("deleted.jsonl");
    let record = json!({"row": "abc", "shown": "[orphan]", "session": deleted});
    fs::write(folder(sandbox).join("abc"), record.to_string()).expect("a folder of marks");
    let other = Session::resume(sandbox, write_session(sandbox, "#/b.jsonl", "b", &[]), "b");
    eventually("the orphan goes", || !stored(sandbox).contains("[orphan]"));
    assert!(other.zot.shut_down().success());
}

#[test]
fn a_fork_that_is_not_open_keeps_the_marks_of_its_deleted_parent() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let mut parent = Session::start(&sandbox);
    redact(&mut parent, "[shared]");
    let fork = parent.file.with_file_name("fork.jsonl");
    fs::write(&fork, fs::read_to_string(&parent.file)?.replace("calm-fox", "fork"))?;
    assert!(parent.zot.shut_down().success());
    fs::remove_file(parent.file)?;

    prune_with_a_deleted_session(&sandbox);
    assert_eq!(Session::resume(&sandbox, fork, "fork").copied(""), "[shared]");
    Ok(())
}

#[test]
fn a_damaged_mark_cannot_make_pruning_delete_another_file() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let settings = sandbox.write("state/copy.json", "{}");
    let record = json!({"row": "../../copy.json", "session": sandbox.path("deleted.jsonl")});
    fs::create_dir_all(folder(&sandbox))?;
    fs::write(folder(&sandbox).join("def"), record.to_string())?;

    prune_with_a_deleted_session(&sandbox);
    assert!(settings.exists());
    Ok(())
}

#[test]
fn marks_of_storage_format_1_still_apply() {
    let sandbox = Sandbox::default();
    let row = |said: &str| json!({"type": "message", "message": {"role": "assistant", "content": [{"text": said}], "time": "2026-11-01T09:00:00Z"}});
    let file = write_session(&sandbox, "#/a.jsonl", "a", &["Whole.", "SECRET", "Par"].map(row));
    let id = |said: &str| folder_name(format!("2026-11-01T09:00:00Z{said}").as_ref());
    let lines = [
        json!({"row": id("Whole."), "ending": "finished", "shown": ""}),
        json!({"row": id("Whole."), "ending": "finished"}),
        json!({"row": id("SECRET"), "ending": "finished", "shown": "[redacted]"}),
        json!({"row": id("Par"), "ending": "interrupted"}),
        json!({"row": id("gone"), "ending": "finished", "shown": "[deleted]"}),
    ];
    let old_file = format!("state/copy-marks/{}.jsonl", folder_name(&sandbox.path("project")));
    sandbox.write(
        &old_file,
        lines.each_ref().map(|line| format!("\n{line}")).concat() + "\n{\"row\":\"to",
    );
    let in_shell = || sandbox.run(PROGRAM, &["all", "file", "-"]).stdout;
    let expected = "## Assistant\n\nWhole.\n\n## Assistant\n\n[redacted]";
    assert_eq!(in_shell(), expected.as_bytes());
    let mut session = Session::resume(&sandbox, file, "a");
    assert_eq!(session.copied("all"), expected);

    // Format 2 has the same records in files of their own, which name no session.
    fs::remove_file(sandbox.path(&old_file)).expect("the old file");
    for line in &lines[2..] {
        let row = line["row"].as_str().expect("an id");
        sandbox.write(&old_file.replace(".jsonl", &format!("/{row}")), line.to_string());
    }
    let mut session = Session::resume(&sandbox, session.file, "a");
    assert_eq!((session.copied("all"), in_shell()), (expected.into(), expected.into()));
}
