//! A disk that fails, and kills at every step of a write.

use std::thread;

use fake_zot::Sandbox;
use fake_zot::faults::{EINVAL, EIO, SYNCS, failing};

use crate::upgrade::write_format_2;
use crate::{NOTES, PROGRAM, clean, numbered, say, start, summary};

/// Every folder and file that a write needs exists, so only the notes' own syncs remain.
fn prepared() -> Sandbox {
    let sandbox = numbered(2);
    say(&sandbox, "add note 3");
    sandbox
}

#[test]
fn a_note_or_a_rewrite_that_cannot_be_synced_is_an_error() {
    for line in ["add new", "pin 1", "rm 1", "clear"] {
        let sandbox = prepared();
        let before = sandbox.read(NOTES);
        let reply = failing(SYNCS, EIO, None, || say(&sandbox, line));
        assert!(reply.starts_with("zot-scratchpad: cannot write"), "{line}: {reply}");
        assert_eq!(sandbox.read(NOTES), before, "{line}");
    }
}

#[test]
fn a_rename_that_cannot_be_synced_is_reported_as_made() {
    let sandbox = prepared();
    // One of these descriptors is the draft's, and then only the folder's sync fails.
    let pin = |spared| failing(SYNCS, EIO, Some(spared), || say(&sandbox, "pin 3"));
    let reply = (3..20).map(pin).find(|reply| reply.contains("pinned #3")).expect("a change");
    assert!(reply.starts_with("the change is made, but a power cut could"), "{reply}");
    assert_eq!(summary(&sandbox)[0], "3 note 3");
}

#[test]
fn a_file_system_that_has_no_sync_works() {
    let sandbox = Sandbox::default();
    for (line, reply) in [("add a", "noted (#1)"), ("clear", "scratchpad"), ("undo", "restored")] {
        assert!(failing(SYNCS, EINVAL, None, || say(&sandbox, line)).starts_with(reply));
    }
}

#[test]
fn a_change_that_fails_does_not_cost_the_oldest_step() -> std::io::Result<()> {
    let sandbox = numbered(1);
    let mut zot = start(&sandbox);
    (1..=50).for_each(|step| drop(zot.command(&format!("/notes edit 1 step {step}"))));
    zot.command(&format!("/note {}", "x".repeat(9000)));
    // The step is small enough for this limit on file size, but the notes file is not.
    let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" edit 1 failed";
    let output = sandbox.command("/bin/sh").args(["-c", script, PROGRAM]).output()?;
    assert!(String::from_utf8_lossy(&output.stderr).contains("File too large"), "{output:?}");
    (0..50).for_each(|_| drop(zot.command("/notes undo")));
    assert_eq!(summary(&sandbox)[0], "1 note 1");
    Ok(())
}

/// Notes 1 and 2 are in the file, 3 was removed, and 4 has just been lost.
fn with_history() -> Sandbox {
    let sandbox = numbered(3);
    say(&sandbox, "rm 3");
    let before = sandbox.read(NOTES);
    say(&sandbox, "add note 4");
    sandbox.write(NOTES, before);
    sandbox
}

/// Gives whether the command succeeded, or `None` if it made fewer than `nth` such calls.
fn inject(sandbox: &Sandbox, line: &str, calls: &str, fault: &str, nth: usize) -> Option<bool> {
    let mut strace = sandbox.command("strace");
    strace.env("PATH", env!("PATH")).arg("-fo").arg(sandbox.path("trace"));
    strace.args([format!("-etrace={calls}"), format!("-einject={calls}:{fault}:when={nth}")]);
    let output =
        strace.arg("-EPATH=").arg(PROGRAM).args(line.split(' ')).output().expect("strace runs");
    let trace = sandbox.read("trace");
    (trace.contains("(INJECTED)") || trace.contains("killed by")).then_some(output.status.success())
}

#[test]
#[ignore = "needs strace"]
fn failing_or_dying_at_each_write_sync_and_rename_loses_nothing() {
    let all = ["1 note 1", "2 note 2", "3 note 3", "4 note 4"];
    // A note may come back under another number.
    let holds = |found: &[String], note: &str| found.iter().any(|it| it[2..] == note[2..]);
    let check = |line: &str, after: &[&str]| {
        let mut cases = 0;
        for calls in ["write", "fsync", "/^rename", "/^unlink"] {
            for (fault, is_cleaned) in
                [("error=EIO", false), ("signal=KILL", false), ("signal=KILL", true)]
            {
                for nth in 1.. {
                    let sandbox = with_history();
                    let Some(succeeded) = inject(&sandbox, line, calls, fault, nth) else { break };
                    let case = format!("{line}, {fault} at {calls} {nth}");
                    if is_cleaned {
                        clean(&sandbox);
                    } else {
                        let found = summary(&sandbox);
                        assert!(
                            found == after || !succeeded && found == all[..2],
                            "{case}: {found:?}"
                        );
                    }
                    say(&sandbox, "recover");
                    let found = summary(&sandbox);
                    assert!(holds(&found, all[3]), "{case}: {found:?}");
                    assert!(line == "undo" || !holds(&found, all[2]), "{case}: {found:?}");
                    assert!(line != "add new" || !succeeded || holds(&found, "5 new"), "{case}");
                    while !say(&sandbox, "undo").ends_with("nothing to undo") {}
                    let found = summary(&sandbox);
                    assert!(all.iter().all(|note| holds(&found, note)), "{case}: {found:?}");
                    cases += 1;
                }
            }
        }
        assert!(cases >= 20, "{line} met only {cases} faults");
    };
    let commands: [(&str, &[&str]); 8] = [
        ("list", &all[..2]),
        ("add new", &[all[0], all[1], "5 new"]),
        ("edit 1 new", &["1 new", all[1]]),
        ("pin 2", &[all[1], all[0]]),
        ("rm 1", &[all[1]]),
        ("clear", &[]),
        ("undo", &all[..3]),
        ("recover", &[all[0], all[1], all[3]]),
    ];
    thread::scope(|scope| {
        for (line, after) in commands {
            scope.spawn(move || check(line, after));
        }
    });
}

#[test]
#[ignore = "needs strace"]
fn failing_or_dying_while_a_backup_of_format_2_is_taken_over_loses_nothing() {
    let mut cases = 0;
    for calls in ["write", "fsync", "/^rename", "/^unlink"] {
        for fault in ["error=EIO", "signal=KILL"] {
            for nth in 1.. {
                let sandbox = Sandbox::default();
                write_format_2(&sandbox, "project", NOTES);
                let Some(_) = inject(&sandbox, "list", calls, fault, nth) else { break };
                say(&sandbox, "recover");
                while !say(&sandbox, "undo").ends_with("nothing to undo") {}
                let found = summary(&sandbox);
                let mut texts: Vec<_> = found.iter().map(|note| &note[2..]).collect();
                texts.sort_unstable();
                let all = ["before the edit", "cleared one", "kept", "lost", "newest", "removed"];
                assert_eq!(texts, all, "{fault} at {calls} {nth}");
                cases += 1;
            }
        }
    }
    assert!(cases >= 40, "only {cases} faults were met");
}
