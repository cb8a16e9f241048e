//! Frames recorded from two versions of zot, played back beside a session file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fake_zot::{FakeHost, Sandbox};
use serde_json::{Value, json};

use crate::PROGRAM;
use crate::session::{Session, copied, folder_name, message, text};

fn traces() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/copy/traces")
}

fn append(file: &Path, text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(File::options().append(true).open(file)?, "{text}")
}

/// That zot sends no ids, and its events overtake each other.
#[test]
fn each_scenario_of_an_older_zot_leaves_the_right_answer_and_turn() -> io::Result<()> {
    let sandbox = Sandbox::default();
    let recorded = fs::read_to_string(traces().join("session-file.jsonl"))?;
    let mut rows = recorded.lines().peekable();
    let is_prompt = |row: &str| {
        row.starts_with(r#"{"type":"message","message":{"role":"user""#)
            && !row.contains("Tool output included")
    };
    let file =
        sandbox.write("state/recorded.jsonl", format!("{}\n", rows.next().expect("a first row")));
    let mut zot = FakeHost::start_with(
        sandbox.extension(PROGRAM).env("ZOT_SESSION_FILE", &file),
        &sandbox.hello_ack(&[]),
    );
    let mut names: Vec<_> = fs::read_dir(traces())?
        .flatten()
        .map(|entry| entry.file_name().display().to_string())
        .collect();
    names.retain(|name| name.starts_with(char::is_numeric));
    names.sort();
    let mut report = vec![copied(&sandbox, &mut zot, "")];
    for name in names {
        // All but the `/btw` add a prompt to the file, and the rows up to the next one.
        let mut has_prompt = name.contains("btw");
        while let Some(row) =
            rows.next_if(|row| !is_prompt(row) || !std::mem::replace(&mut has_prompt, true))
        {
            append(&file, row)?;
        }
        fs::read_to_string(traces().join(&name))?.lines().for_each(|frame| zot.send_raw(frame));
        zot.settle();
        let [answer, turn, btw] = ["", "turn", "btw"].map(|what| copied(&sandbox, &mut zot, what));
        report.push(format!("{name}\n  answer: {answer:?}\n  turn:   {turn:?}\n  btw:    {btw:?}"));
    }
    insta::assert_snapshot!(report.join("\n"));
    Ok(())
}

#[test]
fn the_recorded_session_reads_as_one_document() -> io::Result<()> {
    let sandbox = Sandbox::default();
    let relative =
        format!("state/sessions/{}/recorded.jsonl", folder_name(&sandbox.path("project")));
    let file = sandbox.write(&relative, fs::read(traces().join("session-file.jsonl"))?);
    insta::assert_snapshot!(
        Session::resume(&sandbox, file, "57c6552d-6075-41c0-bf11-e6e2afec2d9d").copied("all")
    );
    Ok(())
}

/// Plays a trace of today's zot, and saves rows as that did. Its `/btw` replies start with
/// `SIDE`. Gives a line for each command: where it wrote what, or else its reply.
fn play(sandbox: &Sandbox, name: &str) -> io::Result<String> {
    let frames =
        sandbox.frames_of(&fs::read_to_string(traces().join(format!("current/{name}.jsonl")))?);
    let is_btw =
        |frame: &Value| frame["text"].as_str().is_some_and(|text| text.starts_with("SIDE"));
    let mut zot = None;
    let mut file: Option<PathBuf> = None;
    let mut report = Vec::new();
    for (index, frame) in frames.iter().enumerate() {
        let field = |name: &str| frame[name].as_str().unwrap_or("");
        match (field("type"), field("event"), &file) {
            ("hello_ack", ..) => {
                let mut command = sandbox.extension(PROGRAM);
                zot = Some(FakeHost::start_with(
                    command.envs(file.iter().map(|file| ("ZOT_SESSION_FILE", file))),
                    frame,
                ));
                continue;
            }
            ("shutdown", ..) => {
                assert!(zot.take().is_some_and(|zot| zot.shut_down().success()));
                continue;
            }
            (_, "session_start", _) => {
                let folder = folder_name(field("cwd").as_ref());
                let alias = field("session_alias");
                let relative = format!("state/sessions/{folder}/named-{alias}.jsonl");
                if !sandbox.path(&relative).exists() {
                    let meta =
                        json!({"id": frame["session_id"], "cwd": frame["cwd"], "alias": alias});
                    sandbox
                        .write(&relative, format!("{}\n", json!({"type": "meta", "meta": meta})));
                }
                file = Some(sandbox.path(&relative));
            }
            (_, "session_end", _) => file = None,
            (_, "turn_start", Some(file)) if frame["step"] == 1 && !is_btw(&frames[index + 1]) => {
                append(file, text("user", "prompt"))?;
            }
            (_, "assistant_message", Some(file)) if !is_btw(frame) => {
                let call = (frames[index + 1]["stop"] == "tool_use")
                    .then(|| json!({"id": "c", "name": "bash"}));
                let blocks = [json!({"text": field("text")})].into_iter().chain(call);
                append(file, message("assistant", &blocks.collect()))?;
            }
            _ => {}
        }
        let zot = zot.as_mut().expect("a running extension");
        if field("type") != "command_invoked" {
            zot.send(frame);
            continue;
        }
        let mut outcome =
            zot.command(&format!("/copy {}", field("args").replace("/home/u", "~"))).text();
        for folder in ["home", "project", "other"] {
            for written in fs::read_dir(sandbox.path(folder))?.flatten() {
                outcome = format!("in {folder}: {:?}", fs::read_to_string(written.path())?);
                fs::remove_file(written.path())?;
            }
        }
        report.push(format!("{:<22} {outcome}", field("args")));
    }
    Ok(report.join("\n"))
}

#[test]
fn each_scenario_of_todays_zot_copies_the_right_text_to_the_right_folder() -> io::Result<()> {
    let mut report = Vec::new();
    for name in ["copy-btw", "copy-cd", "copy-compact", "copy-new", "copy-reload-ext"] {
        report.push(format!("{name}\n{}", play(&Sandbox::default(), name)?));
    }
    insta::assert_snapshot!(report.join("\n\n"));
    Ok(())
}

/// Before the first turn, a `notify` can be off the screen, until a command ends zot's start-up.
#[test]
fn the_first_reply_after_a_resume_is_shown_at_the_bottom() -> io::Result<()> {
    let sandbox = Sandbox::default();
    let frames =
        sandbox.frames_of(&fs::read_to_string(traces().join("current/resume-first-reply.jsonl"))?);
    let id = frames[1]["session_id"].as_str().expect("an id");
    crate::session::write_session(
        &sandbox,
        "#/named-nimble-meadow.jsonl",
        id,
        &[text("assistant", "Earlier.")],
    );
    let mut zot = FakeHost::start_with(&mut sandbox.extension(PROGRAM), &frames[0]);
    zot.send(&frames[1]);
    let reply = zot.send(&frames[2]);
    assert_eq!(reply.kinds(), "submit_slash noop notify noop");
    assert!(reply.text().starts_with("wrote the last answer (8 bytes)"), "{}", reply.text());
    assert_eq!(sandbox.read("project/out.md"), "Earlier.");
    Ok(())
}
