//! What is timed.
//!
//! A script is steps between `; `, of which only the last is on the clock. Each is `/command args`,
//! `$ shell words`, `tool NAME JSON`, `key KEY` or `system prompt`. A script that opens with
//! `spawn` is timed whole, from the start of the process.

use fake_zot::Sandbox;
use serde_json::Value;

use super::inputs;
use crate::leaf::Leaf;

pub(super) struct Input {
    pub leaf: Leaf,
    pub usual: usize,
    pub unit: &'static str,
    /// Writes the files for a size, and gives the events that zot would have sent by then.
    pub prepare: fn(&Sandbox, usize) -> Vec<Value>,
}

const NOTES: Input =
    Input { leaf: Leaf::Scratchpad, usual: 1_000, unit: "notes", prepare: inputs::notes };
pub(super) const ANSWER: Input =
    Input { leaf: Leaf::Copy, usual: 4, unit: "KB answer", prepare: inputs::answer };
const SESSION: Input =
    Input { leaf: Leaf::Copy, usual: 1, unit: "MB session", prepare: inputs::session };
const SKILLS: Input =
    Input { leaf: Leaf::SkillCmds, usual: 200, unit: "skills", prepare: inputs::skills };

/// The work that the originals can do too, each with its size.
pub(super) const BESIDE_PEERS: &[(&Input, usize, &str)] = &[
    (&NOTES, 0, "spawn"),
    (&NOTES, 40_000, "spawn; tool read_notes"),
    (&ANSWER, 0, "spawn"),
    (&ANSWER, 4, "/copy file out"),
    (&ANSWER, 4, "/copy jira file out"),
    (&ANSWER, 1_000, "/copy jira file out"),
    (&SESSION, 100, "/copy file out"),
    (&SKILLS, 20, "spawn"),
    (&SKILLS, 200, "spawn"),
    (&SKILLS, 2_000, "spawn"),
];

pub(super) const FEATURES: &[(&Input, &[&str])] = &[
    (
        &NOTES,
        &[
            "/note first",
            "/note first; /note second",
            "/note a; /notes",
            "/note a; /notes find CAFE port",
            "/note a; /notes done 5",
            "/note a; /notes share 5",
            "/note a; /notes rm 5; /notes undo",
            "/note a; /notes browse; key /; key q",
            r#"/note a; tool read_notes {"query":"which port does the staging worker retry on"}"#,
            r#"/note a; tool write_note {"text":"b"}"#,
            "/note a; system prompt",
            "/note a; $ list",
        ],
    ),
    (&ANSWER, &["/copy html file out", "/copy section 2 text file out", "/copy pick"]),
    (
        &SESSION,
        &["/copy cmd file out", "/copy all --tools html file out", "/copy pick", "$ jira file out"],
    ),
    (&SKILLS, &["/skill-7 a.rs", "/skill-cmds disable skill-7", "/skill-cmds list", "$ list"]),
];
