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
        "rm 9",
        "rm 2",
        "undo",
        "list",
        "clear",
        "list",
        "list --json",
        "add a new one",
        "pin x",
    ];
    let session = lines.map(|line| {
        let output = run(&sandbox, &line.split(' ').collect::<Vec<_>>());
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        format!("$ {line}\n{text}[{}]", output.status.code().unwrap_or(-1))
    });
    insta::assert_snapshot!(session.join("\n"));
}

#[test]
fn a_dash_reads_the_note_from_standard_input() -> std::io::Result<()> {
    let sandbox = with_notes([""; 0]);
    let input = File::open(sandbox.write("input", "\u{feff}from\na file\n"))?;
    assert!(sandbox.command(PROGRAM).args(["add", "-"]).stdin(input).output()?.status.success());
    assert_eq!(summary(&sandbox), ["1 from\na file"]);
    Ok(())
}
