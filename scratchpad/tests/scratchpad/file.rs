//! Files as editors, crashes and git leave them.

use std::fs;

use fake_zot::Sandbox;

use crate::{NOTES, numbered, start, summary};

fn holding(content: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write(NOTES, content);
    sandbox
}

#[test]
fn a_file_saved_by_an_editor_reads_as_a_clean_one() {
    let sandbox = holding("\u{feff}{\"text\":\"a\"}\r\n\r\n  \r\n{ \"text\": \"b\" }");
    let mut zot = start(&sandbox);
    assert_eq!(zot.command("/notes").text(), "#2     · b\n#1     · a");
    zot.command("/note c");
    zot.command("/notes edit 1 A");
    assert_eq!(summary(&sandbox), ["1 A", "2 b", "3 c"]);
}

#[test]
fn two_such_files_joined_read_as_one() {
    assert_eq!(summary(&holding("\u{feff}{\"text\":\"a\"}\n".repeat(2))), ["1 a", "2 a"]);
}

#[test]
fn damaged_lines_and_unknown_fields_are_reported_and_survive_everything() {
    let sandbox = holding(b"{\"text\":\"a\",\"x\":1.10}\n{\"te\xff\n{\"text\":\"b\"}\n");
    let mut zot = start(&sandbox);
    assert!(
        zot.command("/notes")
            .text()
            .ends_with("a\nline 2 of .zot/scratchpad-notes.jsonl is not a note")
    );
    assert!(zot.command("/notes edit 1 A").text().ends_with("is not a note"));
    zot.command("/notes rm 2");
    assert!(zot.command("/clear-notes").text().contains("1 note and 1 other line"));
    zot.command("/notes undo");
    let content = fs::read(sandbox.path(NOTES)).expect("the notes");
    assert_eq!(content, b"{\"text\":\"A\",\"x\":1.10,\"number\":1}\n{\"te\xff\n");
}

#[test]
fn adding_leaves_earlier_bytes_alone_and_a_torn_line_swallows_nothing() {
    let sandbox = numbered(200);
    let before = sandbox.read(NOTES) + "{\"at\":\"2026";
    sandbox.write(NOTES, &before);
    assert_eq!(start(&sandbox).command("/note new").text(), "noted (#201): new");
    assert!(sandbox.read(NOTES).starts_with(&before));
    assert_eq!(summary(&sandbox)[200], "201 new");
}

#[test]
fn a_note_that_another_program_appended_is_counted() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    zot.command("/note ours");
    sandbox.write(NOTES, sandbox.read(NOTES) + "{\"text\":\"theirs\"}\n");
    assert_eq!(zot.command("/note ours again").text(), "noted (#3): ours again");
}

#[test]
fn a_failed_write_names_its_cause() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    sandbox.write("project/.zot", "");
    assert!(zot.command("/note x").text().ends_with(".zot: a file is in its place"));
    fs::remove_dir_all(sandbox.path("project")).expect("a removable project");
    for line in ["/note x", "/notes", "/clear-notes"] {
        assert!(zot.command(line).text().starts_with("error: cannot open the project"), "{line}");
    }
    assert!(!sandbox.path("project").exists());
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_leaves_the_file_as_it_was() {
    let sandbox = numbered(2);
    let before = sandbox.read(NOTES);
    // A limit on file size fails a write as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" \"$@\"";
    for verb in [&["add"][..], &["edit", "1"]] {
        let mut command = sandbox.command("/bin/sh");
        let output =
            command.args(["-c", script, crate::PROGRAM]).args(verb).arg("x".repeat(9000)).output();
        let output = output.expect("sh runs");
        assert!(String::from_utf8_lossy(&output.stderr).contains("File too large"), "{output:?}");
        assert_eq!((output.status.code(), sandbox.read(NOTES)), (Some(1), before.clone()));
    }
}

#[test]
fn outside_a_repository_an_existing_gitignore_gains_one_rule() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    sandbox.write("project/.zot/.gitignore", "cache");
    zot.command("/note a");
    zot.command("/note b");
    assert_eq!(sandbox.read("project/.zot/.gitignore"), "cache\n*scratchpad-notes.jsonl*\n");
    assert_eq!(sandbox.read(&format!("{NOTES}.state/.gitignore")), "*\n");
}

#[test]
fn clearing_a_file_that_cannot_be_examined_is_an_error() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    fs::create_dir_all(sandbox.path(NOTES))?;
    assert!(start(&sandbox).command("/clear-notes").text().starts_with("error: cannot read"));
    Ok(())
}
