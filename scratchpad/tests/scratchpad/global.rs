//! The notes for every project.

use serde_json::json;

use crate::{numbered, say, say_in, start, summary, system_prompt};

#[test]
fn every_verb_works_on_them_and_leaves_the_project_alone() -> std::io::Result<()> {
    let sandbox = numbered(1);
    let mut zot = start(&sandbox);
    assert_eq!(zot.command("/notes global add tabs").text(), "noted (global #1): tabs");
    assert_eq!(say_in(&sandbox, "home", "--global add spaces"), "noted (global #2)");
    assert_eq!(zot.command("/notes global edit 1").inserted(), Some("/notes global edit 1 tabs"));
    let reply = zot.command("/notes global rm 1").text();
    assert_eq!(reply, "removed #1; /notes global undo takes it back");
    assert_eq!(zot.command("/notes undo").text(), "error: nothing to undo");
    assert_eq!(zot.command("/notes global undo").text(), "restored #1");
    assert!(zot.command("/notes global browse").text().starts_with("── 1 of 2 global notes"));
    assert!(zot.command("/notes global share").text().ends_with("belong to no repository"));
    assert_eq!(summary(&sandbox), ["1 note 1"]);
    zot.command("/clear-notes");
    assert_eq!(say(&sandbox, "where --global"), "$ROOT/state/scratchpad/global-notes.jsonl");
    std::fs::remove_file(sandbox.path("state/scratchpad/global-notes.jsonl"))?;
    assert!(say(&sandbox, "--global list").contains("`zot-scratchpad --global recover` brings"));
    assert_eq!(say(&sandbox, "--global recover"), "recovered 2 notes");
    Ok(())
}

#[test]
fn the_model_reads_both_tells_them_apart_and_writes_to_the_project() {
    let sandbox = numbered(1);
    let mut zot = start(&sandbox);
    zot.command("/notes global add answer in German");
    zot.command("/notes global pin 1");
    let without_times = |text: String| {
        let line = |line: &str| line.split_once(" [20").map(|(n, rest)| [n, &rest[23..]].concat());
        text.lines().filter_map(line).collect::<Vec<_>>()
    };
    let global = "1. [global] [pinned] answer in German";
    assert_eq!(without_times(zot.tool("read_notes", &json!({})).text()), [global, "1. note 1"]);
    assert_eq!(without_times(zot.tool("read_notes", &json!({"query": "german"})).text()), [global]);
    let prompt = system_prompt(&mut zot);
    assert!(prompt.contains("notes for every project") && !prompt.contains("repository"));
    assert_eq!(without_times(prompt), [global]);
    zot.tool("write_note", &json!({"text": "mine"}));
    assert_eq!(summary(&sandbox), ["1 note 1", "2 mine"]);
}

#[test]
fn unreadable_global_notes_do_not_cost_the_model_the_projects() -> std::io::Result<()> {
    let sandbox = numbered(1);
    std::fs::create_dir_all(sandbox.path("state/scratchpad/global-notes.jsonl"))?;
    let reply = start(&sandbox).tool("read_notes", &json!({})).text();
    assert!(reply.contains("note 1\n(the global notes are left out: cannot read"), "{reply}");
    Ok(())
}
