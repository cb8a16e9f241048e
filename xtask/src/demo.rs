//! `cargo xtask demo`.

use anyhow::{Result, ensure};
use fake_zot::{FakeHost, Frames, Sandbox};
use serde_json::json;

use crate::leaf::{Leaf, Profile, Target};

const SKILL: &str = "---\ndescription: Review a change\nargument-hint: [file]\nuser-invocable: true\n---\n\
                     Review $ARGUMENTS, and name the riskiest line.\n";

const ANSWER: &str = "## Fix\n\nRetry `GET /u/{id}` **twice**:\n\n1. Run:\n   ```shell\n   make retry\n   ```\n2. Ship it.";

pub fn run() -> Result<()> {
    let sandbox = Sandbox::default();
    sandbox.write("project/.zot/skills/review/SKILL.md", SKILL);
    sandbox.write("project/.zot/skills/deploy/SKILL.md", "Deploy.\n");
    let start = |leaf: Leaf| -> Result<FakeHost> {
        Ok(FakeHost::start(&sandbox, leaf.build(&Target::default(), Profile::Release)?))
    };
    let mut scratchpad = start(Leaf::Scratchpad)?;
    let mut copy = start(Leaf::Copy)?;
    let mut skills = start(Leaf::SkillCmds)?;
    let show = |title: &str, margin: &str, text: &str| {
        println!("{title}");
        for line in sandbox.redact(text).lines() {
            println!("{margin}{line}");
        }
        println!();
    };
    let type_in = |leaf: Leaf, zot: &mut FakeHost, line: &str| -> Result<Frames> {
        let frames = zot.command(line);
        ensure!(frames.0.iter().all(|frame| frame["error"].is_null()), "{line}: {}", frames.text());
        show(&format!("> {line}"), &format!("[{leaf}] "), &frames.text());
        Ok(frames)
    };

    for line in [
        "/note staging is flaky on Mondays #ci",
        "/note the API listens on 8080",
        "/notes pin 2",
        "/notes",
    ] {
        type_in(Leaf::Scratchpad, &mut scratchpad, line)?;
    }
    let found = scratchpad.tool("read_notes", &json!({"query": "#CI"}));
    show("The model calls read_notes, and gets:", "  ", &found.text());

    type_in(Leaf::SkillCmds, &mut skills, "/skill-cmds list")?;
    let frames = type_in(Leaf::SkillCmds, &mut skills, "/review client.rs")?;
    let prompt = frames.of("submit").find_map(|frame| frame["text"].as_str());
    show("The model gets:", "  ", prompt.unwrap_or_default());

    show("The model answers:", "  ", ANSWER);
    copy.send(&json!({"type": "event", "event": "assistant_message", "text": ANSWER}));
    copy.send(&json!({"type": "event", "event": "turn_end", "stop": "end"}));
    for (words, file) in [("jira", "ticket.jira"), ("code", "retry.sh")] {
        type_in(Leaf::Copy, &mut copy, &format!("/copy {words} file {file}"))?;
        show(&format!("{file} holds:"), "  ", &sandbox.read(&format!("project/{file}")));
    }
    Ok(())
}
