//! Commands, their output, prompts, and tool calls in an export.

use fake_zot::Sandbox;
use serde_json::json;

use crate::PROGRAM;
use crate::session::{Session, message, ran, recorded, user_command};

#[test]
fn the_recorded_commands_are_found_after_a_resume_and_in_the_shell() {
    let sandbox = Sandbox::default();
    let (file, id) = recorded(&sandbox, "session-tools");
    let mut session = Session::resume(&sandbox, file, &id);
    for (words, expected) in [
        ("cmd", "echo typed by the user"),
        ("output", "typed by the user"),
        ("cmd output 2", "$ true"),
        ("cmd output 3", "$ cat a.txt; echo oops >&2; exit 3\none\n2\nthree\noops\n[exit 3]"),
        ("cmd 3", "cat a.txt; echo oops >&2; exit 3"),
        ("cmd 2 jira", "{code:sh}\ntrue\n{code}"),
        ("output 3", "one\n2\nthree\noops"),
        ("3 output jira", "{noformat}\none\n2\nthree\noops\n{noformat}"),
        ("prompt", "mock:say Done."),
        ("prompt 2 text", "mock:tool true"),
    ] {
        assert_eq!(session.copied(words), expected);
        let words: Vec<_> = words.split(' ').chain(["file", "-"]).collect();
        assert_eq!(sandbox.run(PROGRAM, &words).stdout, expected.as_bytes());
    }
    assert_eq!(session.copied("output 2"), "nothing to copy: `true` printed nothing (exit 0)");
    assert!(session.copied("cmd 4").ends_with("only 3 commands can be reached"));
    assert!(session.reply("output 3").ends_with("\nthe command failed (exit 3)"));
    insta::assert_snapshot!(session.copied("all --tools"));
}

#[test]
fn the_command_is_what_zot_echoes_and_the_output_has_neither_echo_nor_footer() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("go");
    let script = "cat <<E\na\n\n[exit 7]\nE";
    for (asked, really_ran, output) in [
        (script, script, "a\n\n[exit 7]"),
        ("ls", "eza", "ls\n\nb"),
        (script, &format!("nice {script}"), "\n  indented\n"),
        ("echo", "echo", "$ echo\n... [truncated at 5 lines]\nmore"),
    ] {
        session.run(asked, &ran(really_ran, output));
        assert_eq!([session.copied("cmd"), session.copied("output")], [really_ran, output]);
        assert_eq!(session.reply("cmd").lines().count(), 1, "nothing to know");
    }
    session.run(script, &ran("other", "x"));
    assert!(session.reply("cmd").ends_with("where the command ends is uncertain"));
    session.call(
        "powershell",
        &json!({"command": "dir"}),
        "PS> dir\n\na\r\n\n[exit 0]  Took 1s",
        false,
    );
    assert_eq!([session.copied("cmd"), session.copied("cmd output")], ["dir", "PS> dir\na"]);
}

#[test]
fn output_has_no_escapes_in_any_format() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("go");
    session.run("test", &ran("test", "\x1b[32mPASS\x1b[0m cart\x1b[201~\nget 10%\rget 100%"));
    for words in ["output", "output jira", "output html", "output text", "cmd output"] {
        let copied = session.copied(words);
        assert!(copied.contains("PASS cart\nget 100%") && !copied.contains('\x1b'), "{copied}");
    }
    session.run("clear", &ran("clear", "\x1b[H\x1b[2J"));
    assert_eq!(session.copied("output"), "nothing to copy: `clear` printed nothing (exit 0)");
}

#[test]
fn the_users_own_commands_count_as_commands_and_stay_out_of_exports() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.save(user_command(&ran("echo zero", "zero")));
    assert_eq!(session.copied("output"), "zero", "before any prompt");
    assert_eq!(sandbox.run(PROGRAM, &["output", "file", "-"]).stdout, b"zero");

    session.prompt("go");
    session.run("echo one", &ran("echo one", "one"));
    session.say("Done.", "end");
    session.save(user_command(&ran("echo two", "two")));
    session.save(user_command(&ran("zot-copy output", "copied")));
    assert_eq!([session.copied("output"), session.copied("cmd 2")], ["two", "echo one"]);
    assert_eq!(
        session.copied("all --tools"),
        "## User\n\ngo\n\n## Assistant\n\n* Ran `echo one` (exit 0)\n\nDone."
    );
    assert!(session.zot.command("/copy pick").text().contains("cmd 2     1 line  echo one"));

    session.save(user_command("$ sleep 9\n\n[exit 0]  Took 1.0s\n\n[cancelled]"));
    assert_eq!(session.copied("cmd output"), "$ sleep 9\n[stopped]");
    session.save(user_command("$ sudo ls\n\nnot in the jail\n\n[error]"));
    assert!(session.reply("cmd").replace('\n', " ").ends_with("did not run, or has not ended"));
}

#[test]
fn the_calls_within_a_script_are_calls_like_any_other() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("go");
    session.run("old", &ran("old", "old"));
    let script = json!({"id": "c2", "name": "codemode", "arguments": {"code": "SECRET"}});
    session.save(message("assistant", &json!([script])));
    let nested = json!({"c2": [
        {"id": "c2/1", "name": "bash", "args": {"command": "ls"}, "result": ran("ls", "a"),
            "status": "completed"},
        {"id": "c2/2", "name": "edit", "args": {"path": "a"}, "result": " SECRET\n-1\n+2\n",
            "status": "completed"},
        {"id": "c2/3", "name": "bash", "args": {"command": "pwd"}, "result": ran("pwd", "/"),
            "status": "completed"},
        {"id": "c2/4", "name": "write", "args": null, "result": "refused", "is_error": true,
            "status": "blocked"},
        {"id": "c2/5", "name": "write", "args": {"path": "b"}, "result": "", "status": ""},
        {"id": "c2/6", "name": "read", "args": {"path": "c"}, "result": "", "status": "completed"},
        {"id": "c2/7", "name": "write", "args": {"path": "d"}, "result": "", "status": "unknown"},
        {"id": "c2/8", "name": "bash", "args": {"command": "e"}, "status": "cancelled"},
    ]});
    let mut result = message("tool", &json!([{"call_id": "c2", "content": [{"text": "SECRET"}]}]));
    result["message"]["meta"] = json!({"nested_tool_calls": nested.to_string()});
    session.save(result);
    assert_eq!(["cmd", "output 2", "cmd 3"].map(|it| session.copied(it)), ["pwd", "a", "old"]);
    assert_eq!(
        session.copied("turn --tools"),
        "* Ran `old` (exit 0)\n* Called `codemode`\n* Ran `ls` (exit 0)\n\
         * Edited `a`\n  ```diff\n  -1\n  +2\n  ```\n* Ran `pwd` (exit 0)\n\
         * Tried to write (failed or refused)\n* Tried to write `b` (no result)\n* Read `c`\n\
         * Tried to write `d` (no result)\n* Tried to run `e` (failed or refused)"
    );
}

#[test]
fn the_reply_says_what_zot_cut_stopped_or_refused() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("go");
    session.run(
        "yes",
        "$ yes\n\ny\ny\n... [truncated at 2000 lines]\n... [truncated at 51200 bytes]\n\n\
         [exit 0] (full output: /tmp/a (1).log)  Took 0.0s",
    );
    assert_eq!(session.copied("output"), "y\ny");
    assert!(
        session.reply("output").ends_with("zot cut the output, and saved more in /tmp/a (1).log")
    );
    session.call("bash", &json!({"command": "sleep 9"}), "$ sleep 9\n\n[exit -1]  Took 1.0s", true);
    assert!(session.reply("cmd").ends_with("the command failed (stopped)"));
    session.call("bash", &json!({"command": "rm -r ."}), "refused by the user", true);
    session.save(message(
        "assistant",
        &json!([{"id": "c", "name": "bash", "arguments": {"command": "make"}}]),
    ));
    assert_eq!(session.copied("cmd"), "sleep 9");
    assert!(
        session
            .reply("cmd")
            .replace('\n', " ")
            .ends_with("a newer command did not run, or has not ended")
    );
    assert_eq!(
        session.copied("turn --tools"),
        "* Ran `yes` (exit 0)\n* Ran `sleep 9` (stopped)\n\
         * Tried to run `rm -r .` (failed or refused)\n* Tried to run `make` (no result)"
    );
}

#[test]
fn calls_in_one_message_keep_their_order_and_their_own_results() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("go");
    let call = |id, command| json!({"id": id, "name": "bash", "arguments": {"command": command}});
    let result = |id, command| json!({"call_id": id, "content": [{"text": ran(command, id)}]});
    session.save(message(
        "assistant",
        &json!([call("a", "one"), call("b", "two"), call("b", "three")]),
    ));
    session.save(message(
        "tool",
        &json!([result("b", "two"), result("b", "three"), result("a", "one")]),
    ));
    assert_eq!(
        ["cmd", "cmd 2", "cmd 3"].map(|words| session.copied(words)),
        ["three", "two", "one"]
    );
}

#[test]
fn no_format_of_an_export_has_output_or_the_text_of_a_file() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("go");
    session.run("env", &ran("env", "SECRET"));
    session.call("read", &json!({"path": ".env"}), "SECRET", false);
    session.call("write", &json!({"path": "<b>`a`", "content": "SECRET"}), "SECRET", false);
    session.call("vault", &json!({"key": "SECRET", "path": 5}), "SECRET", false);
    session.call("glob", &json!("SECRET"), "SECRET", true);
    let edits = json!({"path": "a.bat", "edits": [{"oldText": "old", "newText": "```\nnew"}]});
    session.call("edit", &edits, "SECRET not found", true);
    session.call("edit", &edits, "-SECRET\r\n-old\r\n+SECRET\n+```\n+new\n", false);
    session.call("edit", &json!({"path": "b"}), "-a\n+b\n...\n...\n c\n+d\n...\n", false);
    session.run("a\nb", &ran("a\nb", "SECRET"));
    session.say("Done.", "end");
    let exports = ["md", "jira", "text", "html"].map(|format| {
        let export = session.copied(&format!("turn --tools {format}"));
        assert!(!export.contains("SECRET"), "{export}");
        export.rsplit("</header>").next().unwrap_or("").to_owned()
    });
    insta::assert_snapshot!(exports.join("\n\n========\n\n"));
    assert_eq!(session.copied("turn"), "Done.");
}

#[test]
fn without_a_file_there_are_prompts_but_no_calls() {
    let sandbox = Sandbox::default();
    let mut session = Session::resume(&sandbox, "none".into(), "unsaved");
    session.exchange("hi", "Hello.");
    assert_eq!(session.copied("prompt"), "hi");
    assert!(session.copied("cmd").starts_with("nothing to copy: there is no session file"));
    assert!(session.reply("all --tools").ends_with("so tool calls are missing"));
}

#[test]
fn a_session_that_has_just_begun_is_not_said_to_lack_a_file() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    assert_eq!(session.copied("cmd"), "nothing to copy: no command in this session yet");
    assert!(!session.copied("btw").contains("file"));
}

#[test]
fn a_prompt_keeps_its_indentation_and_its_fenced_code() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    let prompt =
        "Why?\nif ok:\n    run()\n```md\n# a\n\n\t*b*\n```\n``` not a language\n```\n~~~\nopen";
    session.exchange(prompt, "So.");
    assert_eq!(session.copied("prompt"), prompt);
    assert_eq!(
        session.copied("prompt text"),
        "Why?\nif ok:\n    run()\n\n# a\n\n\t*b*\n\n``` not a language\n```\n\nopen"
    );
    let jira = session.copied("all jira");
    assert!(jira.contains("\n{noformat}\n# a\n\n\t*b*\n{noformat}\n"), "{jira}");
    let page = session.copied("all html");
    assert!(page.contains("if ok:\n    run()</p>") && page.contains("># a\n\n\t*b*</code></pre>"));
}

#[test]
fn pinned_skills_are_no_part_of_the_prompt_or_of_the_title() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    let pinned =
        "Pinned skills for this conversation.\n\n# Skill: a\n\n---\n\nUser request:\nhello";
    session.exchange(pinned, "Hi.");
    assert_eq!(session.copied("prompt"), "hello");
    assert!(session.copied("all html").contains("<title>hello</title>"));
}

#[test]
fn the_picker_lists_subsections_and_the_commands_of_the_answers_turn() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("one");
    session.run("make", &ran("make", "ok"));
    session.call(
        "bash",
        &json!({"command": "make test"}),
        "$ make test\n\n[exit 2]  Took 0.0s",
        true,
    );
    session.say("## A\n\n### B\n\nText.\n\n## C", "end");
    session.prompt("two");
    session.run("ls", &ran("ls", "a"));
    session.say("Listed.", "end");
    let screens = [
        session.zot.command("/copy pick file out").text(),
        session.zot.screen_after("left 5"),
        session.zot.key("enter").text(),
        String::from_utf8_lossy(&sandbox.run(PROGRAM, &["2", "pick"]).stdout).into(),
    ];
    insta::assert_snapshot!(screens.join("\n\n"));
    assert_eq!(sandbox.read("project/out"), "make");
    let firsts = ["## A", "## A", "### B", "## C", "make test", "make"];
    assert_eq!(screens[3].lines().count(), firsts.len());
    for (row, first) in screens[3].lines().zip(firsts) {
        let words = row.split("  ").next().expect("a label");
        let copied = session.copied(&format!("{words} --force"));
        assert_eq!(copied.lines().next(), Some(first), "{words}");
    }
}
