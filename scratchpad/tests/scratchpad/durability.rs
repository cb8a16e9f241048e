//! Races, kills and random runs, with real processes.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use extension_kit::disk::{self, Draft, Lock};
use fake_zot::Sandbox;
use serde_json::json;

use crate::{NOTES, clean, empty, files_in, listed, numbered, say, start, summary};

#[test]
fn five_racing_adders_and_rewriters_lose_nothing() {
    let sandbox = Sandbox::default();
    let racer = |name: usize| {
        let mut zot = start(&sandbox);
        let mut kept = Vec::new();
        for round in 0..30 {
            let reply = zot.command(&format!("/note {name}/{round}")).text();
            let number = reply.strip_prefix("noted (#").and_then(|rest| rest.split(')').next());
            let number = number.expect("noted");
            match round % 3 {
                0 => kept.push(format!("{number} {name}/{round}")),
                1 => assert!(
                    zot.command(&format!("/notes rm {number}")).text().starts_with("removed")
                ),
                _ => {
                    zot.command(&format!("/notes edit {number} edited"));
                    kept.push(format!("{number} edited"));
                }
            }
        }
        kept
    };
    let mut expected: Vec<_> = thread::scope(|scope| {
        let racers: Vec<_> = (0..5).map(|name| scope.spawn(move || racer(name))).collect();
        racers.into_iter().flat_map(|racer| racer.join().expect("a racer")).collect()
    });
    let mut found = summary(&sandbox);
    expected.sort();
    found.sort();
    assert_eq!((found.len(), found), (100, expected));
}

#[test]
fn two_windows_add_fifty_each_while_one_deletes_a_note() {
    let sandbox = Sandbox::default();
    let window = |deletes: bool| {
        let mut zot = start(&sandbox);
        for round in 0..50 {
            zot.command("/note x");
            if deletes && round == 25 {
                zot.command("/notes rm 1");
            }
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| window(true));
        window(false);
    });
    assert_eq!(listed(&sandbox).len(), 99);
}

#[test]
fn a_kill_during_rewrites_loses_nothing() {
    let sandbox = numbered(500);
    let expected = summary(&sandbox);
    let mut random = fastrand::Rng::with_seed(3);
    let is_unfinished = |file: &PathBuf| {
        let name = file.to_string_lossy();
        name.contains(Draft::PREFIX) || name.ends_with(".pending")
    };
    let mut kills = 0;
    let mut kills_inside_a_write = 0;
    while kills_inside_a_write < 10 {
        kills += 1;
        assert!(kills < 500, "only {kills_inside_a_write} kills landed inside a write");
        let mut zot = start(&sandbox);
        let mut cycle =
            ["/notes rm 7", "/notes undo", "/clear-notes ", "/notes undo"].into_iter().cycle();
        for line in cycle.by_ref().take(random.usize(..4)) {
            zot.command(line);
        }
        for (name, args) in cycle.take(80).filter_map(|line| line[1..].split_once(' ')) {
            let frame = json!({"type": "command_invoked", "id": "1", "name": name, "args": args});
            zot.send_raw(frame.to_string());
        }
        // Wait for a write to begin, however slow the machine, and then kill somewhere within it.
        let is_writing = || files_in(&sandbox.path("")).iter().any(is_unfinished);
        let _ = (0..10_000).any(|_| is_writing());
        thread::sleep(Duration::from_micros(random.u64(..1_000)));
        drop(zot);
        kills_inside_a_write += usize::from(is_writing());
        // The kill fell before or after a whole change, and undo takes back a change that landed.
        assert!([500, 499, 0].contains(&listed(&sandbox).len()));
        start(&sandbox).command("/notes undo");
        assert_eq!(summary(&sandbox), expected);
        say(&sandbox, "purge");
        assert_eq!(files_in(&sandbox.path("")).into_iter().find(is_unfinished), None);
    }
}

#[test]
fn lines_that_another_program_appends_during_rewrites_stay() {
    let sandbox = numbered(1);
    let mut zot = start(&sandbox);
    thread::scope(|scope| {
        let appender = scope.spawn(|| {
            for index in 0..300 {
                let open = || File::options().append(true).open(sandbox.path(NOTES));
                let mut file = disk::retry_while_held(open).expect("the notes");
                // As a program would that loses the processor just here.
                thread::sleep(Duration::from_millis(1));
                let line = format!("{{\"text\":\"theirs {index}\"}}\n");
                file.write_all(line.as_bytes()).expect("a write");
                drop(file);
                thread::sleep(Duration::from_millis(1));
            }
        });
        for round in (0..).take_while(|_| !appender.is_finished()) {
            let reply = zot.command(&format!("/notes edit 1 round {round}")).text();
            assert!(reply.starts_with("edited #1") && reply.ends_with("takes it back"), "{reply}");
        }
    });
    assert_eq!(listed(&sandbox).len(), 301);
}

#[test]
fn a_lock_held_too_long_is_an_error_and_does_not_stop_readers() {
    let sandbox = empty();
    let mut zot = start(&sandbox);
    zot.command("/note a");
    let lock = Lock::acquire(&sandbox.path("project/.zot/scratchpad-notes.jsonl.state/lock"))
        .expect("a free lock");
    assert!(zot.command("/note b").text().ends_with("another process has held its lock for 4 s"));
    assert_eq!(summary(&sandbox), ["1 a"]);
    drop(lock);
    assert_eq!(zot.command("/note b").text(), "noted (#2): b");
}

#[test]
fn a_writer_sees_what_was_written_while_it_waited_for_the_lock() {
    let sandbox = numbered(1);
    say(&sandbox, "pin 1");
    let lock = Lock::acquire(&sandbox.path(&format!("{NOTES}.state/lock"))).expect("a free lock");
    let copy = "project/.git/zot-scratchpad/main/copy.jsonl";
    sandbox.write(copy, "");
    thread::scope(|scope| {
        let writer = scope.spawn(|| say(&sandbox, "add ours"));
        // Once the safety copy is back, the writer has read the notes for the first time.
        while !writer.is_finished() && sandbox.path(copy).metadata().is_ok_and(|it| it.len() == 0) {
            thread::sleep(Duration::from_millis(1));
        }
        sandbox.write(NOTES, sandbox.read(NOTES) + "{\"text\":\"theirs\",\"number\":2}\n");
        drop(lock);
        assert_eq!(writer.join().expect("a reply"), "noted (#3)");
    });
}

#[derive(Default)]
struct Model {
    /// Text and pin, by number.
    notes: BTreeMap<u64, (String, bool)>,
    highest: u64,
    steps: Vec<Step>,
}

enum Step {
    Restore(BTreeMap<u64, (String, bool)>),
    Revert { edited: String, to: String },
}

#[test]
fn a_random_run_matches_a_simple_model() {
    let sandbox = empty();
    let mut windows = [start(&sandbox), start(&sandbox)];
    let mut model = Model::default();
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..250 {
        let text = format!("text {round}");
        let line =
            match (random.u8(..20), random.choice(model.notes.keys().copied().collect::<Vec<_>>()))
            {
                (0..=2, Some(number)) => {
                    model.steps.push(Step::Restore(
                        model.notes.remove_entry(&number).into_iter().collect(),
                    ));
                    format!("/notes rm {number}")
                }
                (3..=4, Some(number)) => {
                    let note = model.notes.entry(number).or_default();
                    let to = std::mem::replace(&mut note.0, text.clone());
                    model.steps.push(Step::Revert { edited: text.clone(), to });
                    format!("/notes edit {number} {text}")
                }
                (5..=6, Some(number)) => {
                    let note = model.notes.entry(number).or_default();
                    note.1 = !note.1;
                    format!("/notes {} {number}", if note.1 { "pin" } else { "unpin" })
                }
                (7, Some(_)) => {
                    model.steps.push(Step::Restore(std::mem::take(&mut model.notes)));
                    model.highest = 0;
                    "/clear-notes".into()
                }
                (8..=13, _) => {
                    model.undo();
                    "/notes undo".into()
                }
                _ => {
                    model.highest += 1;
                    model.notes.insert(model.highest, (text.clone(), false));
                    format!("/note {text}")
                }
            };
        // A window would take back its own change first; the shell keeps to the model's order.
        if line == "/notes undo" {
            say(&sandbox, "undo");
        } else {
            windows[random.usize(..2)].command(&line);
        }
        if round % 9 == 8 && sandbox.path(NOTES).exists() {
            clean(&sandbox);
        }
        let found = listed(&sandbox).into_iter().filter_map(|note| {
            Some((
                note["number"].as_u64()?,
                (note["text"].as_str()?.to_owned(), note["pinned"].as_bool()?),
            ))
        });
        assert_eq!(found.collect::<BTreeMap<_, _>>(), model.notes, "after {line} in round {round}");
    }
}

impl Model {
    fn undo(&mut self) {
        match self.steps.pop() {
            Some(Step::Restore(old)) => {
                self.highest = old.keys().copied().fold(self.highest, u64::max);
                for (number, note) in old {
                    if let Some(newer) = self.notes.insert(number, note) {
                        self.highest += 1;
                        self.notes.insert(self.highest, newer);
                    }
                }
            }
            Some(Step::Revert { edited, to }) => {
                self.notes.values_mut().find(|note| note.0 == edited).expect("the edited note").0 =
                    to;
            }
            None => {}
        }
    }
}
