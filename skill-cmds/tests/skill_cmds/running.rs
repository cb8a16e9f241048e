use fake_zot::{FakeHost, Frames, Sandbox};
use serde_json::{Value, json};

use crate::{
    MARKED, PROGRAM, extension, prompt, registered, shell, skill, start, start_with_skill_tool,
    submitted,
};

const FILE: &str = "---\nname: ship\ndescription: >-\n  Ships $ARGUMENTS\n  now\nargument-hint: [from] [to]\n\
                    user-invocable: true\ndisable-model-invocation: true\n---\n\nRun ${CLAUDE_SKILL_DIR}/go for $5.\n!`date`\n";
const TOOL_TEXT: &str =
    "# Skill: ship\n\nShips $ARGUMENTS now\n\n---\n\nRun ${CLAUDE_SKILL_DIR}/go for $5.\n!`date`";

fn shipping(file: impl AsRef<[u8]>) -> (Sandbox, FakeHost) {
    let sandbox = Sandbox::default();
    sandbox.write("state/skills/ship/SKILL.md", file);
    let zot = start_with_skill_tool(&sandbox);
    (sandbox, zot)
}

/// Answers the `call_tool` among `call` with `text` and the fields of `more`.
fn answer(zot: &mut FakeHost, call: &Frames, text: &str, mut more: Value) -> Frames {
    more["type"] = "tool_result".into();
    more["id"] = call.of("call_tool").next().expect("a call")["id"].clone();
    more["content"] = json!([{"type": "text", "text": text}]);
    zot.send(&more)
}

#[test]
fn a_command_is_answered_before_the_tool_and_none_is_lost_meanwhile() {
    let (sandbox, mut zot) = shipping(FILE);
    let first = zot.command("/ship to staging");
    let second = zot.command("/ship");
    answer(&mut zot, &second, TOOL_TEXT, json!({}));
    answer(&mut zot, &first, TOOL_TEXT, json!({}));
    insta::assert_snapshot!(
        sandbox.redact(zot.transcript()).replace(env!("CARGO_PKG_VERSION"), "VERSION")
    );
}

#[test]
fn the_prompt_is_the_same_without_call_tool_after_truncation_and_from_a_windows_editor() {
    let (sandbox, mut zot) = shipping(FILE);
    let call = zot.command("/ship it");
    let whole = answer(&mut zot, &call, TOOL_TEXT, json!({}));
    let expected = submitted(&whole);
    assert!(expected.is_some_and(|prompt| prompt.ends_with("!`date`\n\n---\n\nUser request:\nit")));
    assert_eq!(submitted(&start(&sandbox).command("/ship it")), expected);

    let call = zot.command("/ship it");
    assert_eq!(
        submitted(&answer(&mut zot, &call, &TOOL_TEXT[..50], json!({"truncated": true}))),
        expected
    );

    let saved = format!("\u{feff}{}", FILE.replace('\n', "\r\n"));
    sandbox.write("state/skills/ship/SKILL.md", &saved);
    assert_eq!(submitted(&start(&sandbox).command("/ship it")), expected);
    let call = zot.command("/ship it");
    assert_eq!(
        submitted(&answer(
            &mut zot,
            &call,
            &format!("# Skill: ship\n\n\n\n---\n\n{saved}"),
            json!({})
        )),
        expected
    );
}

#[test]
fn a_refusal_stands_and_starts_no_turn() {
    let (_sandbox, mut zot) = shipping(FILE);
    for (refusal, shown) in [
        ("denied by user", "denied by user"),
        ("blocked: no skill named ship may run", "blocked: no skill named ship may run"),
        ("no active agent", "zot is not logged in; run /login"),
        ("", "zot's skill tool refused, and gave no reason"),
    ] {
        let call = zot.command("/ship");
        let frames = answer(&mut zot, &call, refusal, json!({"is_error": true}));
        assert_eq!(submitted(&frames), None);
        assert_eq!(frames.text().replace('\n', " "), format!("cannot load \"ship\": {shown}"));
    }
}

#[test]
fn instructions_too_large_for_zot_are_refused_whole() {
    let (sandbox, _) = shipping(format!("{FILE}{}", "x".repeat(5 << 20)));
    let frames = start(&sandbox).command("/ship");
    assert_eq!(submitted(&frames), None);
    assert!(frames.text().ends_with("larger than 4 MiB"));
}

#[test]
fn folders_and_declared_arguments_are_filled() {
    let sandbox = Sandbox::default();
    extension(&sandbox, "state/extensions/dev", "developer");
    let file = "---\nuser-invocable: on\narguments: [what]\n---\n$what $1 ${CLAUDE_PLUGIN_ROOT} ${CLAUDE_PROJECT_DIR}";
    sandbox.write("state/extensions/dev/skills/commit/SKILL.md", file);
    let frames = start(&sandbox).command("/commit it's \"$what now\"");
    let prompt = sandbox.redact(submitted(&frames).expect("a prompt"));
    assert!(prompt.contains("# Skill: developer:commit\n"));
    assert!(
        prompt.contains("---\n\nit's $what now $ROOT/state/extensions/dev $ROOT/project\n"),
        "{prompt}"
    );
}

#[test]
fn cd_brings_the_new_projects_commands_and_retires_the_old() {
    let sandbox = Sandbox::default();
    skill(&sandbox, "project/.zot/skills/here", MARKED);
    skill(&sandbox, "other/.zot/skills/there", MARKED);
    let mut zot = start(&sandbox);
    let moved =
        zot.send(&json!({"type": "event", "event": "session_start", "cwd": sandbox.path("other")}));
    assert_eq!(registered(&moved), ["there"]);
    assert!(submitted(&zot.command("/there")).is_some());
    assert!(
        zot.command("/here")
            .text()
            .starts_with("error: /here no longer applies (no skill here has it)")
    );
}

#[test]
fn a_command_file_tells_the_model_what_claude_code_would_have_done() {
    let sandbox = Sandbox::default();
    sandbox.write("project/Makefile", "");
    sandbox.write(
        "project/.claude/commands/git/fix_issue.md",
        "---\nname: ignored\nargument-hint: [issue] [branch] [note]\n---\n\
         Status: !`git status`, and !`gh issue view $1`\n\n```!\nls\npwd\n```\n\
         Read @docs/$2.md, @Makefile and @README.md. Ask @sam or sam@example.com about `@x.y`.\n\
         Fix #$1 on $2 for $4.50 ($3).\n```sh\ngit switch $2 | awk '{print $5}'\n```\n",
    );
    let mut zot = start_with_skill_tool(&sandbox);
    insta::assert_snapshot!(prompt(&sandbox, &mut zot, "/fix_issue 12 main"));
}

#[test]
fn what_the_user_typed_arrives_whole_and_asks_for_no_command_or_file() {
    let sandbox = Sandbox::default();
    sandbox.write("state/commands/say.md", "---\nargument-hint: <word>\n---\nSay $1.");
    let typed = "hi !`rm x` @secret.txt";
    let prompt = prompt(&sandbox, &mut start(&sandbox), &format!("/say {typed}"));
    assert!(prompt.ends_with(&format!("Say hi.\n\n---\n\nUser request:\n{typed}")), "{prompt}");
    assert!(!prompt.contains("First"), "{prompt}");
}

#[test]
fn the_session_id_is_filled_where_zot_gives_one() {
    let sandbox = Sandbox::default();
    sandbox.write("state/commands/log.md", "To ${CLAUDE_SESSION_ID}");
    assert!(prompt(&sandbox, &mut start(&sandbox), "/log").ends_with("To ${CLAUDE_SESSION_ID}"));
    let mut reloaded = FakeHost::start_with(
        sandbox.extension(PROGRAM).env("ZOT_SESSION_ID", "old"),
        &sandbox.hello_ack(&[]),
    );
    assert!(prompt(&sandbox, &mut reloaded, "/log").ends_with("To old"));
    reloaded.send(&json!({"type": "event", "event": "session_start", "session_id": "new"}));
    assert!(prompt(&sandbox, &mut reloaded, "/log").ends_with("To new"));
}

#[test]
fn global_skills_work_while_the_project_is_unknown() {
    let (sandbox, _) = shipping(FILE);
    let mut zot =
        FakeHost::start_with(&mut sandbox.extension(PROGRAM), &json!({"type": "hello_ack"}));
    let frames = zot.command("/ship");
    assert!(submitted(&frames).is_some_and(|prompt| prompt.contains("# Skill: ship")));
    assert!(frames.text().starts_with("only global skills count"));
}

#[test]
fn the_shell_shows_the_prompt_that_zot_would_send() {
    let (sandbox, _) = shipping(FILE);
    sandbox.write("state/commands/my deploy.md", "Deploy [$1] to [$2].");
    let mut zot = start(&sandbox);
    let sent = prompt(&sandbox, &mut zot, "/ship --dry-run now");
    assert_eq!(shell(&sandbox, &["prompt", "ship", "--dry-run", "now"]), sent + "\n");
    let sent = prompt(&sandbox, &mut zot, "/my-deploy \"feature x\" prod");
    assert!(sent.contains("Deploy [feature x] to [prod]."), "{sent}");
    assert_eq!(shell(&sandbox, &["prompt", "my deploy", "feature x", "prod"]), sent + "\n");
}

#[test]
fn an_empty_file_starts_no_turn() {
    let sandbox = Sandbox::default();
    for text in ["\n", "<!-- A licence -->\n"] {
        sandbox.write("state/commands/new-one.md", text);
        let frames = start(&sandbox).command("/new-one");
        assert_eq!(submitted(&frames), None);
        assert!(frames.text().ends_with("holds no instructions"));
    }
}

#[test]
fn zots_tool_is_asked_about_each_of_its_skills_in_a_chain() {
    let (sandbox, mut zot) = shipping(FILE);
    skill(&sandbox, "state/skills/review", MARKED);
    sandbox.write("state/commands/tdd.md", "Test first.");
    for is_refused in [true, false] {
        let first = zot.command("/tdd /ship /review the cart");
        assert_eq!(submitted(&first), None);
        let second = answer(&mut zot, &first, TOOL_TEXT, json!({}));
        assert_eq!(submitted(&second), None);
        let last = answer(&mut zot, &second, "no", json!({"is_error": is_refused}));
        assert_eq!(submitted(&last).is_none(), is_refused);
        assert_eq!(last.text().contains("cannot load \"review\": no"), is_refused);
    }
}
