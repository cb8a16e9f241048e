//! The little language in which a scenario says what to do.

use serde_json::{Value, json};

pub(super) enum Step {
    /// Sent to the extension, whose answer is then awaited.
    Frame(Value),
    /// The words of a run from the shell.
    Shell(&'static str),
    /// What `git clean -fdX` does to the notes.
    DeleteNotes,
}

/// Steps are separated by `; `. Each is `/command args`, `$ shell words`, `tool NAME JSON`,
/// `key KEY`, `system prompt`, `turn` or `git clean`.
pub(super) fn parse(script: &'static str) -> impl Iterator<Item = Step> {
    script.split("; ").map(|step| {
        let (first, rest) = step.split_once(' ').unwrap_or((step, ""));
        Step::Frame(match first {
            "$" => return Step::Shell(rest),
            "git" => return Step::DeleteNotes,
            "turn" => return event("turn_start", json!({"step": 1})),
            "tool" => {
                let (name, args) = rest.split_once(' ').unwrap_or((rest, "{}"));
                let args: Value = serde_json::from_str(args).expect("scripts hold valid JSON");
                json!({"type": "tool_call", "id": "1", "name": name, "args": args})
            }
            "key" if rest.len() == 1 => json!({"type": "panel_key", "key": "rune", "text": rest}),
            "key" if rest == "esc" => json!({"type": "panel_close"}),
            "key" => json!({"type": "panel_key", "key": rest}),
            "system" => json!({"type": "event_intercept", "id": "1", "system_prompt": "x"}),
            _ => json!({"type": "command_invoked", "id": "1", "name": &first[1..], "args": rest}),
        })
    })
}

pub(super) fn event(name: &str, mut fields: Value) -> Step {
    fields["type"] = "event".into();
    fields["event"] = name.into();
    Step::Frame(fields)
}
