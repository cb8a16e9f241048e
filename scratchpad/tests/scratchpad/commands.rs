use fake_zot::{FakeHost, Sandbox};
use serde_json::{Value, json};

use crate::{
    NOTES, PROGRAM, numbered, say, say_in, start, summary, system_prompt, timeless, with_notes,
};

#[test]
fn a_whole_conversation() {
    let sandbox = timeless(["staging is flaky #ci", "Über\nzwei Zeilen"]);
    let mut zot = start(&sandbox);
    for line in [
        "/notes",
        "/notes #ci",
        "/notes done 1",
        "/notes done",
        "/notes reopen 1",
        "/notes pin 2",
        "/notes FIND über ZEILEN",
        "/notes find nowhere",
        "/notes find flaky staging server",
        "/notes edit 2",
        "/notes 2",
        "/notes edit #1 staging is\nfixed",
        "/notes show 1",
        "/notes insert 1",
        "/notes rm 1 9",
        "/notes rm 1",
        "/note third",
        "/notes undo",
        "/clear-notes 3",
        "/clear-notes",
        "/notes",
        "/note",
        "/notes pin x",
        "/notes what",
        "/notes rm",
        "/notes clear 3",
        "/notes add",
        "/notes where",
        "/notes recover",
        "/notes purge",
        "/notes share",
        "/notes share all",
        "/notes help",
        "/other",
    ] {
        zot.command(line);
    }
    zot.tool("other", &json!({}));
    let transcript = sandbox.redact(zot.transcript()).replace(env!("CARGO_PKG_VERSION"), "VERSION");
    insta::assert_snapshot!(transcript);
    assert_eq!(sandbox.read(NOTES), "");
    assert!(zot.shut_down().success());
}

#[test]
fn a_new_row_is_one_that_the_original_reads() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    zot.command("/notes");
    zot.command("/clear-notes");
    zot.command("/notes undo");
    assert!(!sandbox.path("project/.zot").exists());
    assert_eq!(zot.command("/note rm 1\n  \"two\"").text(), "noted (#1): rm 1⏎  \"two\"");
    let row: Value = serde_json::from_str(&sandbox.read(NOTES)).expect("one JSON line");
    assert_eq!(row["text"], "rm 1\n  \"two\"");
    let shape = row["at"].as_str().expect("a time").replace(|c: char| c.is_ascii_digit(), "0");
    assert_eq!(shape, "0000-00-00T00:00:00.000Z");
}

#[test]
fn a_note_holds_64_kib_and_no_more() {
    let sandbox = Sandbox::default();
    let mut zot = start(&sandbox);
    let reply = zot.command(&format!("/note {}", "x".repeat(65_536))).text();
    assert_eq!(reply, format!("noted (#1): {}…", "x".repeat(43)));
    assert!(
        zot.command(&format!("/note {}", "x".repeat(65_537)))
            .text()
            .starts_with("error: a note holds at most 64")
    );
    assert_eq!(summary(&sandbox).len(), 1);
}

#[test]
fn times_are_local_and_escapes_are_inert() {
    let sandbox = with_notes(["\u{1b}]52;c;aGk=\u{7}\rx"]);
    let mut zot = FakeHost::start_with(
        sandbox.extension(PROGRAM).env("TZ", "JST-9"),
        &sandbox.hello_ack(&[]),
    );
    assert_eq!(zot.command("/notes 1").text(), "#1 2026-04-19 22:00\n␛]52;c;aGk=␇␍x");
    assert!(zot.command("/notes").text().ends_with(" ␛]52;c;aGk=␇␍x"));
}

#[test]
fn numbers_outlast_removals_and_restarts() {
    let sandbox = numbered(4);
    start(&sandbox).command("/notes rm 1, 4");
    assert_eq!(start(&sandbox).command("/note new").text(), "noted (#5): new");
    assert_eq!(summary(&sandbox), ["2 note 2", "3 note 3", "5 new"]);
    assert_eq!(
        start(&sandbox).command("/notes undo").text(),
        r#"restored #1 "note 1", #4 "note 4" (a change made in another window or an earlier zot)"#
    );
    assert_eq!(summary(&sandbox), ["1 note 1", "2 note 2", "3 note 3", "4 note 4", "5 new"]);
}

#[test]
fn undo_of_a_clear_keeps_newer_notes_and_survives_a_second_clear() {
    let sandbox = numbered(2);
    let mut zot = start(&sandbox);
    zot.command("/clear-notes");
    zot.command("/clear-notes");
    assert_eq!(zot.command("/note new").text(), "noted (#1): new");
    assert_eq!(
        zot.command("/notes undo").text(),
        r#"restored #1 "note 1", #2 "note 2"; the newer #1 is now #3"#
    );
    assert_eq!(summary(&sandbox), ["1 note 1", "2 note 2", "3 new"]);
    assert_eq!(zot.command("/notes undo").text(), "error: nothing to undo");
}

#[test]
fn undo_reaches_back_fifty_steps() {
    let sandbox = numbered(1);
    let mut zot = start(&sandbox);
    (1..=52).for_each(|step| drop(zot.command(&format!("/notes edit 1 step {step}"))));
    (0..60).for_each(|_| drop(zot.command("/notes undo")));
    assert_eq!(summary(&sandbox), ["1 step 2"]);
}

#[test]
fn a_number_is_not_given_twice_whatever_else_writes_the_file() {
    let sandbox = numbered(2);
    say(&sandbox, "rm 2");
    sandbox.write(NOTES, sandbox.read(NOTES) + "\n");
    assert_eq!(say(&sandbox, "add c"), "noted (#3)");
    say(&sandbox, "rm 3");
    sandbox.write(NOTES, sandbox.read(NOTES) + "{\"text\":\"theirs\"}\n");
    assert_eq!(say(&sandbox, "add d"), "noted (#5)");
    assert_eq!(summary(&sandbox), ["1 note 1", "4 theirs", "5 d"]);
}

#[test]
fn a_window_undoes_its_own_change_first_and_the_shell_the_newest() {
    let sandbox = numbered(5);
    let mut mine = start(&sandbox);
    let mut other = start(&sandbox);
    mine.command("/notes rm 1");
    say(&sandbox, "rm 2");
    other.command("/notes rm 3");
    other.command("/notes rm 4");
    assert_eq!(mine.command("/notes undo").text(), r#"restored #1 "note 1""#);
    let theirs = "(a change made in another window or an earlier zot)";
    assert_eq!(say(&sandbox, "undo"), format!("restored #4 {theirs}"));
    assert_eq!(mine.command("/notes undo").text(), format!("restored #3 \"note 3\" {theirs}"));
    assert_eq!(
        mine.command("/notes undo").text(),
        r#"restored #2 "note 2" (a change made in the shell)"#
    );
}

#[test]
fn what_people_type_is_understood() {
    let sandbox = numbered(9);
    let mut zot = start(&sandbox);
    for (line, reply) in [
        ("/notes add --json  -x\ny", "noted (#10): --json  -x⏎y"),
        ("/notes #9", "#9 2026-04-19 13:00\nnote 9"),
        ("/notes rm 5", r#"removed #5 "note 5";"#),
        ("/notes rm 4-7", r#"removed #4 "note 4", #6 "note 6", #7 "note 7";"#),
        ("/notes rm 1 4-7", "error: there is no note from #4 to #7"),
        ("/notes rm 3-1", "error: \"3-1\" is not a note's number"),
        ("/notes pin 1 #2,3", "pinned #1 \"note 1\", #2 \"note 2\", #3 \"note 3\"\n"),
        ("/notes unpin 2-99999999999", "unpinned 5 notes, from #2 \"note 2\" on\n"),
        ("/notes edit 2 -- a  b", r#"edited #2, which was "note 2";"#),
        ("/notes 2", "#2 2026-04-19 13:00\n-- a  b"),
        ("/notes clear", "scratchpad cleared (6 notes);"),
    ] {
        let text = zot.command(line).text();
        assert!(text.starts_with(reply), "{line}: {text}");
    }
}

#[test]
fn help_is_one_message_on_a_small_screen() {
    let sandbox = Sandbox::default();
    let mut zot = FakeHost::start(&sandbox, PROGRAM);
    zot.start_turn();
    let help = zot.command("/notes help").text();
    assert!(!zot.has_panel() && help.lines().count() == 12, "{help}");
    let daily: Vec<_> = help.lines().take(6).filter_map(|line| line.split(' ').nth(1)).collect();
    assert_eq!(daily, ["TEXT", "[WORDS]", "done", "pin", "rm", "undo"]);
}

#[test]
fn a_number_that_no_note_has_is_searched_for_but_only_by_itself() {
    let sandbox = timeless(["staging database listens on 5433", "2 replicas"]);
    let mut zot = start(&sandbox);
    assert_eq!(
        zot.command("/notes 5433").text(),
        "there is no note #5433; the notes that hold \"5433\":\n\
         #1     · staging database listens on 5433"
    );
    assert_eq!(zot.command("/notes 2").text(), "#2\n2 replicas");
    assert_eq!(zot.command("/notes 77").text(), "error: there is no note #77");
    for verb in ["show", "insert", "edit", "rm", "done", "pin", "share"] {
        let reply = zot.command(&format!("/notes {verb} 5433")).text();
        assert_eq!(reply, "error: there is no note #5433", "{verb}");
    }
}

#[test]
fn the_index_is_switched_for_every_project_and_leaves_pins_and_tools() {
    let sandbox = timeless(["index of users is slow"]);
    let mut zot = start(&sandbox);
    assert!(system_prompt(&mut zot).contains("index of users"));
    assert!(zot.command("/notes index OFF").text().starts_with("the index is off in every"));
    assert_eq!(system_prompt(&mut zot), "");
    assert!(say_in(&sandbox, "home", "index").starts_with("the index is off"));
    assert_eq!(zot.tool("read_notes", &json!({})).text(), "1. index of users is slow");
    assert_eq!(zot.command("/notes index of users").text(), "#1     · index of users is slow");
    zot.command("/note a pin");
    zot.command("/notes pin 2");
    let prompt = system_prompt(&mut zot);
    assert!(prompt.contains("a pin") && !prompt.contains("index of users"), "{prompt}");
    say_in(&sandbox, "home", "index on");
    assert!(system_prompt(&mut zot).contains("index of users"));
}

#[test]
fn settings_that_cannot_be_read_do_not_switch_the_index_on() {
    let sandbox = timeless(["private"]);
    sandbox.write("state/scratchpad.json", "{\"index\": false,");
    let mut zot = start(&sandbox);
    assert_eq!(system_prompt(&mut zot), "");
    assert!(zot.command("/notes index").text().starts_with("error: cannot read"));
}

#[test]
fn a_tasks_empty_box_needs_no_quotes_but_a_mark_behind_it_does() {
    let sandbox = timeless(["- [ ] ask Priya", "- [ ] [pinned] x"]);
    let list = start(&sandbox).command("/notes #todo").text();
    assert_eq!(list, "#2     · \"- [ ] [pinned] x\"\n#1     · - [ ] ask Priya");
}

#[test]
fn a_long_list_prints_what_fits_and_names_the_panel() {
    let sandbox = numbered(10_000);
    let mut zot = start(&sandbox);
    zot.resize(80, 24);
    for (line, rest) in [("/notes", "/notes browse"), ("/notes note 9", "/notes browse note 9")] {
        let list = zot.command(line).text();
        assert!(!zot.has_panel() && list.lines().count() > 10, "{list}");
        assert!(list.ends_with(&format!(" more; {rest} shows all")), "{list}");
    }
    let reply = zot.tool("read_notes", &json!({})).text();
    assert!(reply.starts_with("10000. [") && (15_000..=16_000).contains(&reply.len()));
    let long = timeless(["word ".repeat(400)]);
    let mut zot = start(&long);
    zot.resize(80, 24);
    assert!(
        zot.command("/notes").text().ends_with("…\nlong notes are cut; /notes browse shows all")
    );
}

#[test]
fn words_that_are_no_verb_are_a_search_and_change_nothing() {
    let sandbox = timeless(["update the docs #todo", "help wanted #todos"]);
    let mut zot = start(&sandbox);
    for line in ["/notes #todo", "/notes update the docs"] {
        assert_eq!(zot.command(line).text(), "#1     · update the docs #todo");
    }
    let refusal = "error: usage: /notes clear; to search, put find before the words";
    assert_eq!(zot.command("/notes clear the cache").text(), refusal);
    assert_eq!(summary(&sandbox).len(), 2);
}

#[test]
fn a_list_in_zot_gives_short_ages() {
    let sandbox = Sandbox::default();
    let row = |minutes: i64| {
        let at = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes);
        json!({"at": at.to_string(), "text": "x"}).to_string() + "\n"
    };
    sandbox.write(NOTES, [1_100_000, 31_000, 4_400, 190, 30, -5].map(row).concat());
    let ages = "#6 now · x\n#5 30m · x\n#4  3h · x\n#3  3d · x\n#2  3w · x\n#1  2y · x";
    assert_eq!(start(&sandbox).command("/notes").text(), ages);
}

#[test]
fn a_date_finds_the_notes_that_were_made_then_or_mention_it() {
    let sandbox = Sandbox::default();
    let rows = [
        ("2026-12-30T10:00:00Z", "deploy failed"),
        ("2026-12-02T10:00:00Z", "lunch"),
        ("2026-11-30T10:00:00Z", "deploy in 2026, 12 hosts, 30 minutes"),
        ("2026-01-01T10:00:00Z", "freeze on 2026-12-30"),
    ];
    sandbox.write(
        NOTES,
        rows.map(|(at, text)| json!({"at": at, "text": text}).to_string()).join("\n"),
    );
    let mut zot = start(&sandbox);
    let numbers = |text: String, at| text.lines().map(|line| &line[at..=at]).collect::<String>();
    for (query, found, ranked) in
        [("2026-12-30", "41", "41"), ("2026-12", "421", "421"), ("deploy 2026-12", "1", "1342")]
    {
        assert_eq!(numbers(zot.command(&format!("/notes find {query}")).text(), 1), found);
        assert_eq!(numbers(zot.tool("read_notes", &json!({"query": query})).text(), 0), ranked);
    }
}
