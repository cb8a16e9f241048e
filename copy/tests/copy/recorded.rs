//! Frames and a session file recorded from a zot that sends no ids and races its events.

use std::fs;
use std::path::Path;

use fake_zot::{FakeHost, Sandbox};

use crate::PROGRAM;
use crate::session::{Session, copied};

fn traces() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/copy/traces")
}

#[test]
fn each_recorded_scenario_leaves_the_right_answer_and_turn() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let mut zot = FakeHost::start(&sandbox, PROGRAM);
    let mut names: Vec<_> =
        fs::read_dir(traces())?.flatten().map(|entry| entry.file_name()).collect();
    names.sort();
    let mut report = Vec::new();
    for name in names.iter().filter(|&name| name != "session-file.jsonl") {
        let frames = fs::read_to_string(traces().join(name))?;
        frames
            .lines()
            .filter(|frame| !frame.contains("hello_ack"))
            .for_each(|frame| zot.send_raw(frame));
        zot.settle();
        let [answer, turn] = ["", "turn"].map(|what| copied(&sandbox, &mut zot, what));
        report.push(format!("{}\n  answer: {answer:?}\n  turn:   {turn:?}", name.display()));
    }
    insta::assert_snapshot!(report.join("\n"));
    Ok(())
}

#[test]
fn the_recorded_session_reads_as_one_document() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    let relative =
        format!("state/sessions/{}/recorded.jsonl", crate::session::project_hash(&sandbox));
    let file = sandbox.write(&relative, fs::read(traces().join("session-file.jsonl"))?);
    insta::assert_snapshot!(
        Session::resume(&sandbox, file, "57c6552d-6075-41c0-bf11-e6e2afec2d9d").copied("all")
    );
    Ok(())
}
