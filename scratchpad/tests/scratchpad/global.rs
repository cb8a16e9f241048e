//! The notes for every project.

use serde_json::json;

use crate::{numbered, say, say_in, start, summary, system_prompt, timeless};

#[test]
fn every_verb_works_on_them_and_leaves_the_project_alone() {
    let sandbox = numbered(1);
    let mut zot = start(&sandbox);
    assert_eq!(zot.command("/notes global add tabs").text(), "noted (global #1): tabs");
    assert_eq!(say_in(&sandbox, "home", "--global add spaces"), "noted (global #2)");
    assert_eq!(zot.command("/notes global edit 1").inserted(), Some("/notes global edit 1 tabs"));
    let reply = zot.command("/notes global rm 1").text();
    assert_eq!(reply, r#"removed global #1 "tabs"; /notes global undo takes it back"#);
    assert_eq!(zot.command("/notes undo").text(), "error: nothing to undo");
    assert_eq!(zot.command("/notes global undo").text(), r#"restored global #1 "tabs""#);
    assert!(zot.command("/notes global browse").text().starts_with("── 1 of 2 global notes"));
    assert!(zot.command("/notes global share 1").text().ends_with("belong to no repository"));
    assert_eq!(summary(&sandbox), ["1 note 1"]);
    zot.command("/clear-notes");
    assert_eq!(say(&sandbox, "where --global"), "$ROOT/state/scratchpad/global-notes.jsonl");
    sandbox.write("state/scratchpad/global-notes.jsonl", "");
    assert!(say(&sandbox, "--global list").contains("`zot-scratchpad --global recover` brings"));
    assert_eq!(say(&sandbox, "--global recover"), "recovered 2 notes");
}

#[test]
fn in_zot_one_never_looks_like_the_projects_and_a_search_finds_both() {
    let sandbox = timeless(["answer the ticket"]);
    sandbox.write("state/scratchpad/global-notes.jsonl", "{\"text\":\"answer tersely\"}\n");
    let mut zot = start(&sandbox);
    let global = "global #1     · answer tersely";
    let project = "#1     · answer the ticket";
    assert_eq!(zot.command("/notes global").text(), global);
    assert_eq!(zot.command("/notes global 1").text(), "global #1\nanswer tersely");
    assert_eq!(zot.command("/notes").text(), project);
    assert_eq!(zot.command("/notes answer").text(), format!("{project}\n{global}"));
    assert_eq!(zot.command("/notes global answer").text(), global);
    assert_eq!(say(&sandbox, "find answer").lines().count(), 1);
    assert!(say(&sandbox, "find tersely").ends_with("(no note holds \"tersely\")"));
    let cleared = zot.command("/notes global clear").text();
    assert!(cleared.starts_with("scratchpad cleared (1 global note)"), "{cleared}");
}

#[test]
fn the_panels_keys_reach_the_global_note_that_a_search_shows() {
    let sandbox = timeless(["answer the ticket"]);
    say(&sandbox, "--global add answer tersely");
    say(&sandbox, "edit 1 answer the mail");
    let mut zot = start(&sandbox);
    zot.command("/notes browse answer");
    let screen = zot.screen_after("down d");
    assert!(screen.contains("── delete global #1?"), "{screen}");
    assert!(zot.screen_after("y").contains(r#"removed global #1 "answer tersely""#));
    assert!(zot.screen_after("u").contains("restored global #1"));
    assert_eq!(summary(&sandbox), ["1 answer the mail"]);
    zot.key("G");
    assert_eq!(zot.key("e").inserted(), Some("/notes global edit 1 answer tersely"));
}

#[test]
fn the_model_reads_both_tells_them_apart_and_writes_to_the_project() {
    let sandbox = numbered(1);
    let mut zot = start(&sandbox);
    zot.command("/notes global add answer in German");
    zot.command("/notes global pin 1");
    // It has no number, which the model could take for that of the project's note.
    let is_global = |line: &str| {
        line.starts_with("- [global] [") && line.ends_with("] [pinned] answer in German")
    };
    let all = zot.tool("read_notes", &json!({})).text();
    let (first, second) = all.split_once('\n').expect("two notes");
    assert!(is_global(first) && second == "1. [2026-04-19] note 1", "{all}");
    assert!(is_global(&zot.tool("read_notes", &json!({"query": "german"})).text()));
    assert!(system_prompt(&mut zot).lines().any(is_global));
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
