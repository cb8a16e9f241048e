//! The web page of a conversation.

use fake_zot::Sandbox;
use serde_json::json;

use crate::PROGRAM;
use crate::session::{Session, text, write_session};

fn between<'a>(page: &'a str, start: &str, end: &str) -> &'a str {
    let rest = page.split_once(start).map_or("", |(_, rest)| rest);
    rest.split_once(end).map_or("", |(inner, _)| inner)
}

#[test]
fn the_header_tells_of_the_part_that_was_copied() {
    let sandbox = Sandbox::default();
    let row = |role, text, day| json!({"type": "message", "message": {"role": role, "content": [{"text": text}], "time": format!("2026-11-0{day}T09:30:00+01:00")}});
    let model = |name| json!({"type": "meta", "meta": {"id": "a", "model": name}});
    let rows = [
        model("unused"),
        model("first"),
        row("user", "one", 1),
        json!({"title": "Ports & <hosts>", "type": "rename"}),
        row("assistant", "One.", 1),
        model("second"),
        row("user", "two", 2),
        row("assistant", "Two.", 2),
        row("user", "Is <b> three?\nSay so.", 3),
        row("assistant", "# Three", 3),
    ];
    let mut session =
        Session::resume(&sandbox, write_session(&sandbox, "#/a.jsonl", "a", &rows), "a");
    for (words, title, facts) in [
        ("all", "Ports &amp; &lt;hosts&gt;", "project · 1 November 2026, 08:30 · first · second"),
        ("all 2", "two", "project · 2 November 2026, 08:30 · second"),
        ("turn", "Is &lt;b&gt; three?", "project · 3 November 2026, 08:30 · second"),
        ("1", "Three", ""),
        ("2", "Two.", ""),
    ] {
        let page = session.copied(&format!("{words} html"));
        assert_eq!(between(&page, "<title>", "</title>"), title);
        assert_eq!(between(between(&page, "<header>", "</header>"), "<p>", "</p>"), facts);
    }
}

#[test]
fn the_header_does_not_name_the_home_folder() {
    let sandbox = Sandbox::default();
    let meta = json!({"type": "meta", "meta": {"id": "a", "cwd": sandbox.path("home")}});
    let file = sandbox.write("a.jsonl", format!("{meta}\n{}\n", text("user", "one")));
    let mut command = sandbox.command(PROGRAM);
    command.env("ZOT_SESSION_FILE", file).args(["all", "html", "file", "-"]);
    let page = String::from_utf8(command.output().expect("a run").stdout).expect("UTF-8");
    let header = between(&page, "<header>", "</header>");
    assert!(header.contains("one") && !header.contains("home"), "{header}");
}

#[test]
fn each_prompt_has_its_time_and_a_date_when_the_day_changes() {
    let sandbox = Sandbox::default();
    let prompt = |text, time| json!({"type": "message", "message": {"role": "user", "content": [{"text": text}], "time": time}});
    let rows = [
        prompt("one", "2026-11-01T09:30:00Z"),
        prompt(" ", "2026-11-01T10:00:00Z"),
        prompt("two", "2026-11-02T00:15:00+01:00"),
        prompt("undated", ""),
        prompt("three", "2026-11-02T08:00:00Z"),
    ];
    let file = write_session(&sandbox, "#/a.jsonl", "a", &rows);
    let page = Session::resume(&sandbox, file, "a").copied("all html");
    let sections = page.split("class=\"prompt\"").skip(1);
    let times: Vec<_> = sections.map(|it| between(it, "class=\"time\">", "<")).collect();
    assert_eq!(times, ["09:30", "23:15", "", "2 November 2026, 08:00"]);
}

#[test]
fn only_a_command_that_failed_has_a_status() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.prompt("go");
    session.run("true", "$ true\n\n[exit 0]  Took 0.0s");
    session.run("false", "$ false\n\n[exit 1]  Took 0.0s");
    let page = session.copied("turn --tools html");
    assert!(page.contains("<p>Ran <code>true</code></p>"), "{page}");
    assert!(page.contains("<p>Ran <code>false</code> (exit 1)</p>"), "{page}");
}

#[test]
fn a_long_conversation_has_a_table_of_contents_and_fetches_nothing() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    for _ in 0..4 {
        session.exchange("<script>again", "![a](https://example.com/a.png) <img src=x>");
    }
    let page = session.copied("all html");
    let links: Vec<_> = page.split("href=\"#").skip(1).map(|rest| &rest[..16]).collect();
    assert_eq!(links.len(), 4);
    for id in links {
        assert_eq!(page.matches(&format!("id=\"{id}\"")).count(), 1);
    }
    for fetches in ["<script", "<img", "<link", "url(", "@import"] {
        assert!(!page.contains(fetches), "{fetches}");
    }
}

#[test]
fn appending_to_a_page_adds_to_its_body() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    for answer in ["One `</body>`.", "Two."] {
        session.exchange("hi", answer);
        session.zot.command("/copy --append file a.html");
    }
    let page = sandbox.read("project/a.html");
    let added = "<article>\n<p>Two.</p>\n</article>\n";
    assert_eq!(
        ["<html", "<style", "</body", "One "].map(|it| page.matches(it).count()),
        [1, 1, 1, 2]
    );
    assert!(page.ends_with(&format!("</article>\n{added}</body>\n</html>\n")), "{page}");
    for (old, new) in [
        ("<p>mine", format!("<p>mine{added}")),
        (
            "\u{feff}<BODY>\r\n</BODY>",
            format!("\u{feff}<BODY>\r\n{}</BODY>", added.replace('\n', "\r\n")),
        ),
        ("\n", session.copied("html")),
    ] {
        sandbox.write("project/a.html", old);
        assert!(session.zot.command("/copy --append file a.html").text().starts_with("appended"));
        assert_eq!(sandbox.read("project/a.html"), new);
    }
    sandbox.write("project/a.html", b"<p>caf\xe9");
    assert!(session.zot.command("/copy --append file a.html").text().ends_with("not UTF-8 text"));
}
