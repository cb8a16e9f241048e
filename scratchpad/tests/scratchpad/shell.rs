use std::fs::File;

use crate::{PROGRAM, run, summary, with_notes};

#[test]
fn every_verb_with_its_output_and_status() {
    let sandbox = with_notes(["one", "two\nlines"]);
    let lines = [
        "pin 2",
        "list",
        "list --json",
        "find ONE",
        "find none",
        "show 2",
        "edit 1 -v means verbose",
        "unpin 2",
        "done 1",
        "done",
        "reopen 1",
        "done --json",
        "rm 9",
        "rm 2",
        "undo",
        "list",
        "clear",
        "list",
        "list --json",
        "add a new one",
        "pin x",
        "rm 1-3",
        "where",
        "recover",
        "purge",
        "undo",
    ];
    let session = lines.map(|line| {
        let output = run(&sandbox, &line.split(' ').collect::<Vec<_>>());
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        format!("$ {line}\n{}[{}]", sandbox.redact(&text), output.status.code().unwrap_or(-1))
    });
    insta::assert_snapshot!(session.join("\n"));
}

#[test]
fn a_dash_reads_the_note_from_standard_input() -> std::io::Result<()> {
    let sandbox = with_notes([""; 0]);
    let input = File::open(sandbox.write("input", "\u{feff}from\r\na file\r\n"))?;
    assert!(sandbox.command(PROGRAM).args(["add", "-"]).stdin(input).output()?.status.success());
    assert_eq!(summary(&sandbox), ["1 from\na file"]);
    Ok(())
}

#[cfg(unix)]
#[test]
fn edit_without_a_text_opens_the_editor_and_never_loses_what_was_typed() -> std::io::Result<()> {
    let sandbox = with_notes(["one"]);
    let edit = |editor: &str| {
        let mut command = sandbox.command(PROGRAM);
        command.env("EDITOR", editor).env("TMPDIR", sandbox.path("home")).env("SELF", PROGRAM);
        let output = command.args(["edit", "1"]).output().expect("the program runs");
        String::from_utf8_lossy(&output.stderr).into_owned()
    };
    assert_eq!(edit("echo two >>"), "");
    assert!(edit("false").ends_with("nothing was saved\n"));
    assert_eq!(summary(&sandbox), ["1 one\ntwo"]);
    assert_eq!(std::fs::read_dir(sandbox.path("home"))?.count(), 0);
    let error = edit("\"$SELF\" edit 1 theirs; echo mine >");
    let (cause, file) = error.trim_end().split_once("; your text is in ").expect("a file");
    assert!(cause.ends_with("#1 was changed elsewhere in the meantime"));
    assert_eq!(std::fs::read_to_string(file)?, "mine\n");
    assert_eq!(summary(&sandbox), ["1 theirs"]);
    Ok(())
}

#[test]
fn a_global_flag_among_the_words_is_refused_with_both_spellings() {
    let sandbox = with_notes(["one"]);
    let output = run(&sandbox, &["add", "answer", "in", "German", "--global"]);
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(error.contains("zot-scratchpad --global add answer in German\n"), "{error}");
    assert!(error.contains("zot-scratchpad add -- answer in German --global\n"), "{error}");
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(run(&sandbox, &["edit", "1", "two", "--global"]).status.code(), Some(2));
    run(&sandbox, &["add", "--", "npm", "i", "--global"]);
    run(&sandbox, &["add", "git config --global"]);
    assert_eq!(summary(&sandbox), ["1 one", "2 npm i --global", "3 git config --global"]);
}
