//! Sections, tables, drafts and the last exchanges.

use fake_zot::Sandbox;

use crate::session::Session;

const TABLE: &str = "| name | n |\n|---|--:|\n| a | 1 |";

fn report() -> String {
    format!(
        "Here it is:\n\n# Report\n\n## Cause\n\nA **race**.\n\n### Detail\n\n{TABLE}\n\n## Fix\n\nA lock."
    )
}

#[test]
fn a_section_or_a_table_is_copied_alone_in_any_format() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.exchange("report", &report());
    assert_eq!(
        session.copied("section 1"),
        format!("## Cause\n\nA **race**.\n\n### Detail\n\n{TABLE}")
    );
    assert_eq!(session.copied("section 2 jira"), "h2. Fix\n\nA lock.");
    assert_eq!(session.copied("section 2 text"), "Fix\n\nA lock.");
    assert_eq!(session.copied("table"), TABLE);
    assert!(session.copied("table 1 html").contains("<table"));
    assert!(session.reply("section 2").starts_with("wrote section 2 (15 bytes)"));
    assert_eq!(
        session.copied("section 3"),
        "error: there is no section 3: that answer has 2 sections"
    );
    session.exchange("again", "Sure.\n\n### Only\n\nText.");
    assert_eq!(
        [session.copied("section"), session.copied("2 table 1")],
        ["### Only\n\nText.", TABLE]
    );
    assert_eq!(session.copied("table"), "error: there is no table 1: that answer has 0 tables");
}

#[test]
fn a_draft_in_a_markdown_fence_is_converted() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    session.exchange("draft", "Here:\n\n```md\n# Title\n\n**Bold**\n```\n\nShall I post it?");
    assert_eq!(session.copied("code"), "# Title\n\n**Bold**");
    assert_eq!(session.copied("code jira"), "h1. Title\n\n*Bold*");
    assert_eq!(session.copied("jira"), "Here:\n\nh1. Title\n\n*Bold*\n\nShall I post it?");
}

#[test]
fn all_takes_the_last_exchanges_and_keeps_headings_below_the_speakers() {
    let sandbox = Sandbox::default();
    let mut session = Session::start(&sandbox);
    for (prompt, answer) in [("one", "First."), ("two", "Second."), ("three", "# Third\n\n## Part")]
    {
        session.exchange(prompt, answer);
    }
    assert_eq!(
        session.copied("all 1"),
        "## User\n\nthree\n\n## Assistant\n\n### Third\n\n#### Part"
    );
    assert!(session.copied("all 1 jira").ends_with("h2. Assistant\n\nh3. Third\n\nh4. Part"));
    for (words, copied, opening) in [("all 2", 2, "two"), ("all 9", 3, "one"), ("all", 3, "one")] {
        let reply = session.reply(words);
        assert!(
            reply.starts_with(&format!("wrote {copied} prompts and {copied} answers")),
            "{reply}"
        );
        assert!(reply.ends_with(&format!(": \"{opening}\"")), "{reply}");
    }
}
