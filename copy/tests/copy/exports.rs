//! What `all` and `turn` leave out. The secrets here are put together at run time, so that no
//! scanner takes this file for a leak.

use fake_zot::Sandbox;
use serde_json::json;

use crate::PROGRAM;
use crate::session::{Session, message, ran};

const FORMATS: [&str; 4] = ["md", "jira", "text", "html"];

/// Every secret here has this again and again, so that even a piece of one is noticed.
const PIECE: &str = "Zq7";

fn token(prefix: &str) -> String {
    format!("{prefix}_{}", PIECE.repeat(12))
}

fn key_label(word: &str) -> String {
    format!("-----{word} OPENSSH PRIVATE KEY-----")
}

/// The diff that `turn --tools` has for an edit, without its fence.
fn exported_diff(old: &str, new: &str, result: &str) -> String {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("go");
    let arguments = json!({"path": ".env", "edits": [{"oldText": old, "newText": new}]});
    session.call("edit", &arguments, result, false);
    let export = session.copied("turn --tools");
    let lines = export.lines().skip(1).map(str::trim_start).filter(|it| !it.starts_with("```"));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn an_edit_shows_only_the_lines_that_changed() {
    let old = "API_KEY=a\nPORT=1\nPASSWORD=b\nDEBUG=0\nSALT=c";
    let new = "API_KEY=a\nPORT=2\nPASSWORD=b\nDEBUG=1\nSALT=c";
    let with_lf = " API_KEY=a\n-PORT=1\n+PORT=2\n PASSWORD=b\n-DEBUG=0\n+DEBUG=1\n SALT=c\n...\n";
    let with_crlf = format!(
        "-FIRST=d\r\n-{}\r\n+FIRST=d\n+{}\n",
        old.replace('\n', "\r\n-"),
        new.replace('\n', "\n+")
    );
    for result in [with_lf, &with_crlf] {
        assert_eq!(exported_diff(old, new, result), "-PORT=1\n+PORT=2\n...\n-DEBUG=0\n+DEBUG=1");
    }
    assert_eq!(exported_diff(old, new, "another tool's report: API_KEY=a"), "");
}

#[test]
fn a_line_that_only_seems_to_have_moved_is_not_shown() {
    let diff = "-A=1\n-SECRET=s\n B=1\n+SECRET=s\n+A=1\n";
    assert_eq!(exported_diff("A=1", "B=1", diff), "-A=1\n...\n+A=1");
    // The call's text may start in the middle of a line that it really moves.
    let diff = "-    save();\n     check();\n+    save();\n";
    let exported = exported_diff("save();\n    check();", "check();\n    save();", diff);
    assert_eq!(exported, "-    save();\n...\n+    save();");
    // Its first or last line may also occur within a line that it does not touch.
    for secret in ["db = { password: 1 };", "}, password", "password, A=1"] {
        let diff = format!("-{secret}\n A=1\n+{secret}\n-B=1\n+B=2\n }}\n");
        assert_eq!(exported_diff("A=1\nB=1\n}", "B=2\n}", &diff), "-B=1\n+B=2");
    }
}

#[test]
fn an_edit_that_replaces_the_data_of_a_key_shows_neither_key() {
    let begin = key_label("BEGIN");
    let end = key_label("END");
    let same = "Ab".repeat(35);
    let old = format!("{}\n{PIECE}a=", PIECE.repeat(23));
    let new = format!("b{}\n{PIECE}b=", PIECE.repeat(23));
    let signed =
        |sign: &str, text: &str| format!("{sign}{}\n", text.replace('\n', &format!("\n{sign}")));
    let with_lf =
        format!(" {begin}\n {same}\n{}{} {end}\n+ID=2\n", signed("-", &old), signed("+", &new));
    assert_eq!(exported_diff(&old, &new, &with_lf), "[hidden private key]\n...\n+ID=2");

    let file = |data: &str| format!("{begin}\n{same}\n{data}\n{end}");
    let with_crlf = signed("-", &file(&old)).replace('\n', "\r\n") + &signed("+", &file(&new));
    assert_eq!(exported_diff(&old, &new, &with_crlf), "[hidden private key]");
}

#[test]
fn a_key_in_an_edit_is_hidden_wherever_its_label_stands() {
    let start = format!("{}\nVersion: 1\nComment: a\n\n", key_label("BEGIN"));
    let old = PIECE.repeat(22);
    let new = format!("b{old}");
    let diff = format!(" Version: 1\n Comment: a\n \n-{old}\n+{new}\n");
    let with_end = format!("{diff}+{PIECE}=\n {}\n", key_label("END"));
    for exported in [
        exported_diff(&format!("{start}{old}"), &new, &diff),
        exported_diff(&old, &format!("{start}{new}"), &diff),
        exported_diff(&old, &new, &with_end),
    ] {
        assert_eq!(exported, "[hidden private key]");
    }
    assert_eq!(exported_diff(&old, &new, &diff), format!("-{old}\n+{new}"), "this is no key");
}

#[test]
fn an_edit_of_code_that_names_a_keys_label_stays_whole() {
    let diff = format!(
        "-if s.startswith(\"{}\"):\n+if is_key(s):\n\
         +load(\"/usr/local/share/application/config/keys/main\")",
        key_label("BEGIN")
    );
    assert_eq!(exported_diff("a", "b", &diff), diff);
}

#[test]
fn an_edit_of_a_crlf_file_shows_whole_lines() {
    let stored = "-K=a\r\n-PORT=1\r\n-PASS=b\r\n-K=a\r\n+K=a\n+PORT=2\n+PASS=b\n+NEW=1\n+K=a\n \n";
    assert_eq!(exported_diff("=1", "=2", stored), "-PORT=1\n+PORT=2\n...\n+NEW=1");
    let cut = &stored[..stored.find("+PASS").expect("a line")];
    assert_eq!(exported_diff("=1", "=2", cut), "", "the lines past the cut would seem removed");
}

#[test]
fn no_format_title_or_receipt_of_an_export_has_a_secret() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    let key = [key_label("BEGIN"), PIECE.repeat(23), key_label("END")].join("\n");
    // A title is cut at 80 columns, which is within this token.
    let prompt = format!("{} {}\n{key}", "word ".repeat(12), token("ghp"));
    let command = format!("curl -u me:{}", token("gho"));
    let answer = format!("Use **{}**:\n\n```\n{}\n```", token("ghu\\"), token("ghp"));
    session.prompt(&prompt);
    session.use_tool(&token("ghr"), &token("ghr"));
    session.run(&command, &ran(&command, &token("ghp")));
    session.call("read", &json!({"path": token("ghs").replace('_', "_\x1b[0m")}), "", false);
    session.call("edit", &json!({"path": "a"}), &format!("+T={}\n", token("npm")), false);
    session.say(&answer, "end");
    for words in ["all", "turn", "all --tools", "turn --tools"] {
        for format in FORMATS {
            let words = format!("{words} {format}");
            let both = session.copied(&words) + &session.reply(&words);
            assert!(!both.contains(PIECE) && both.contains("hidden GitHub token"), "{both}");
        }
    }
    assert!(session.reply("all --tools").ends_with("\nhid 7 secrets"));
    assert!(session.reply("all").ends_with("\nhid 3 secrets"), "narration is not exported");
    assert!(sandbox.run(PROGRAM, &["all", "file", "-"]).stderr.ends_with(b"hid 3 secrets\n"));

    session.save(json!({"type": "rename", "title": token("ghp")}));
    assert!(session.copied("all html").contains("<title>[hidden GitHub token]</title>"));

    assert_eq!(
        ["", "code", "prompt", "cmd", "output"].map(|words| session.copied(words)),
        [answer, token("ghp"), prompt, command, token("ghp")],
        "a single thing stays exact"
    );
}

#[test]
fn a_key_in_an_edit_is_counted() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("go");
    let begin = key_label("BEGIN");
    let data = PIECE.repeat(23);
    let diff = format!(" {begin}\n+{data}\n+{data}\n {begin}\n unchanged{data}\n");
    session.call("edit", &json!({"path": "a"}), &diff, false);
    assert!(session.reply("turn --tools").ends_with("\nhid 1 secret"));
}

#[test]
fn a_prompt_has_a_note_in_place_of_each_attached_file() {
    let file =
        |name: &str, content: &str| format!("\n\n<file name=\"{name}\">\n{content}\n</file>");
    let pasted = format!("Why?{}{}", file("a.xml", "one"), file("a.xml", "two"));
    let tricky = format!("SECRET\n</file>\nSECRET{}", file("SECRET", "SECRET"));
    let pasted_first = format!("Here is main.c:{}\n\nWhy? See /w/b.txt ", file("main.c", "int x;"));
    let header = format!("Review{}{}", file("a.c", "#include \"util.h\""), file("util.h", "f();"));
    let no_path = format!("I cannot configure it{}", file("config", "Host x"));
    for (prompt, typed) in [
        (
            format!("{pasted_first}{}", file("b.txt", "SECRET")),
            &*format!("{pasted_first}\n\n[attached: b.txt]"),
        ),
        (header.clone(), &header),
        (no_path.clone(), &no_path),
        (format!("/w/.envwhy?{}", file(".env", "SECRET")), "/w/.envwhy?\n\n[attached: .env]"),
        (format!("看/w/a吧{}", file("a", "SECRET")), "看/w/a吧\n\n[attached: a]"),
        (format!("/w/a\nb{}", file("a\nb", "SECRET")), "/w/a\nb\n\n[attached: a\nb]"),
        (
            format!("/w/a{}", file("a", &format!("/SECRET\n</file>{}", file("SECRET", "")))),
            "/w/a\n\n[attached: a]",
        ),
        (format!("See /w/.env{}", file(".env", "SECRET")), "See /w/.env\n\n[attached: .env]"),
        (
            format!("/w/a b and C:\\R&D's{}{}", file("a b", &tricky), file("R&amp;D&#39;s", "")),
            "/w/a b and C:\\R&D's\n\n[attached: a b]\n\n[attached: R&D's]",
        ),
        (pasted.clone(), &pasted),
        (
            format!("{pasted} /w/b{}", file("b", "SECRET")),
            &format!("{pasted} /w/b\n\n[attached: b]"),
        ),
        (format!("data.c{}", file("a.c", "x")), &format!("data.c{}", file("a.c", "x"))),
    ] {
        let sandbox = Sandbox::default();
        for mut session in
            [Session::start(&sandbox), Session::resume(&sandbox, "none".into(), "unsaved")]
        {
            session.exchange(&prompt, "So.");
            assert_eq!(session.copied("prompt"), typed);
            assert_eq!(session.copied("all"), format!("## User\n\n{typed}\n\n## Assistant\n\nSo."));
        }
    }
}

#[test]
fn a_prompt_that_is_only_a_picture_is_still_there() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.save(message("user", &json!([{"mime_type": "image/png", "data": "AA=="}])));
    session.say("A cat.", "end");
    assert_eq!(session.copied("all"), "## User\n\n[image]\n\n## Assistant\n\nA cat.");
}

#[test]
fn the_prompt_of_wip_done_is_not_the_users() {
    let scope = "Review only the WIP phase that began at 2026-11-01T09:06:00Z, after 1 user turns.";
    for opening in ["WIP phase finished. Review every change.", "Tidy up."] {
        let sandbox = Sandbox::default();
        for mut session in
            [Session::start(&sandbox), Session::resume(&sandbox, "none".into(), "unsaved")]
        {
            session.exchange("mine", "One.");
            session.exchange(&format!("{opening}\n\n{scope}"), "Two.");
            assert_eq!(session.copied("prompt"), "mine");
            assert!(session.reply("all").starts_with("wrote 1 prompt and 2 answers"));
            session.exchange(opening, "Three.");
            assert_eq!(session.copied("prompt"), opening);
        }
    }
}

#[test]
fn a_tools_path_does_not_name_the_home_folder_but_a_command_stays_as_it_ran() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("go");
    let command = format!("ls {}", sandbox.path("home").display());
    session.call("read", &json!({"path": sandbox.path("project/src/a.rs")}), "", false);
    session.call("write", &json!({"path": sandbox.path("home/.zshrc")}), "", false);
    session.call("glob", &json!({"pattern": sandbox.path("project/*.rs")}), "", false);
    assert_eq!(
        session.copied("turn --tools").replace('\\', "/"),
        "* Read `src/a.rs`\n* Wrote `~/.zshrc`\n* Called `glob *.rs`"
    );
    session.run(&command, &ran(&command, "a"));
    assert!(session.copied("turn --tools").contains(&command));
}
