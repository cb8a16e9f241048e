//! What is timed.

use fake_zot::Sandbox;
use serde_json::json;

use super::inputs::{self, SESSION_ID};
use super::script::{self, Step, event};
use crate::leaf::Leaf;

pub(super) struct Scenario {
    pub leaf: Leaf,
    pub name: String,
    /// Whether the original can do it too.
    pub is_comparable: bool,
    pub prepare: Box<dyn Fn(&Sandbox)>,
    /// Whether each run needs [`Self::prepare`] anew.
    pub changes_files: bool,
    /// Only the last is timed, unless the clock runs from the spawn.
    pub steps: Vec<Step>,
    pub from_spawn: bool,
}

impl Scenario {
    /// Named for the step that is timed.
    fn new(
        leaf: Leaf,
        (setup, script): (Vec<Step>, &'static str),
        size: &str,
        prepare: impl Fn(&Sandbox) + 'static,
    ) -> Self {
        Self {
            name: format!("`{}`, {size}", script.rsplit("; ").next().unwrap_or(script)),
            steps: setup.into_iter().chain(script::parse(script)).collect(),
            is_comparable: false,
            from_spawn: false,
            ..Self::start(leaf, String::new(), prepare)
        }
    }

    fn start(leaf: Leaf, name: String, prepare: impl Fn(&Sandbox) + 'static) -> Self {
        let prepare = Box::new(prepare);
        let steps = Vec::new();
        Self {
            leaf,
            name,
            is_comparable: true,
            prepare,
            changes_files: false,
            steps,
            from_spawn: true,
        }
    }
}

pub(super) fn ready(leaf: Leaf) -> Scenario {
    Scenario::start(leaf, "spawn to ready".into(), |_| {})
}

pub(super) fn all() -> Vec<Scenario> {
    [scratchpad(), copy(), skill_cmds()].into_iter().flatten().collect()
}

fn scratchpad() -> Vec<Scenario> {
    const READING: &[&str] = &[
        "/notes",
        "/notes find CAFE port",
        "/notes find staging nowhere",
        "/notes 5",
        "/notes edit 5",
        "/notes where",
        "tool read_notes",
        r#"tool read_notes {"query":"which port does the staging worker retry on"}"#,
        "system prompt",
        "/notes browse; key pagedown",
        "/notes browse; key enter",
        "/notes browse; key /; key q",
        "/notes browse; key /; key t; key o; key backspace",
        "/notes browse; key e",
        "$ list",
        "$ list --json",
        "$ find port",
        "$ where",
    ];
    const WRITING: &[&str] = &[
        "/note second",
        "/notes global add first; /notes global add second",
        r#"tool write_note {"text":"second"}"#,
        r#"tool write_note {"text":"x"}; tool write_note {"text":"y","replaces":1}"#,
        "/notes edit 5 new",
        "/notes rm 4-7",
        "/notes pin 5 6",
        "/clear-notes",
        "/notes rm 5; /notes undo",
        "/notes rm 5; /notes purge",
        "git clean; /notes recover",
        "/notes share",
        "/notes browse; key p",
        "/notes browse; key d; key y",
        "/notes rm 5; /notes browse; key u",
        "/notes browse; key p; key esc",
        "$ add x",
        "$ rm 5",
    ];
    let leaf = Leaf::Scratchpad;
    let name = "spawn and first read_notes, 40000 notes".into();
    let first_read = Scenario {
        steps: script::parse("tool read_notes").collect(),
        ..Scenario::start(leaf, name, |sandbox| inputs::notes(sandbox, 40_000, false))
    };
    let mut all = vec![ready(leaf), first_read];
    let scripts = READING.iter().chain(WRITING).map(|&script| (script, "turn; /note first"));
    // Without the first note, this one has the safety copy to make.
    for (script, setup) in scripts.chain([("/note in a file that is new to us", "turn")]) {
        for count in [100, 1_000, 10_000, 100_000] {
            let prepare = move |sandbox: &Sandbox| inputs::notes(sandbox, count, true);
            let steps = (script::parse(setup).collect(), script);
            let scenario = Scenario::new(leaf, steps, &format!("{count} notes"), prepare);
            all.push(Scenario { changes_files: !READING.contains(&script), ..scenario });
        }
    }
    all
}

fn copy() -> Vec<Scenario> {
    const OF_AN_ANSWER: &[&str] = &[
        "/copy jira file out",
        "/copy file out",
        "/copy html file out",
        "/copy text file out",
        "/copy code 1 file out",
        "/copy section 2 jira file out",
        "/copy table 1 text file out",
        "/copy file out; /copy --append file out",
        "/copy pick",
        "/copy pick; key down",
        "/copy pick; key 2",
    ];
    const OF_A_SESSION: &[&str] = &[
        "/copy file out",
        "/copy 20 file out",
        "/copy turn file out",
        "/copy all 3 file out",
        "/copy all file out",
        "/copy pick; key left",
        "turn",
        "$ jira file out",
    ];
    let leaf = Leaf::Copy;
    let mut all = vec![ready(leaf)];
    for (index, &script) in OF_AN_ANSWER.iter().enumerate() {
        for (size, bytes) in [("4 KB", 4_000), ("100 KB", 100_000), ("1 MB", 1_000_000)] {
            let answer = vec![
                event("turn_start", json!({"step": 1})),
                event("assistant_message", json!({"text": inputs::markdown(bytes)})),
                event("turn_end", json!({"stop": "end"})),
            ];
            let scenario = Scenario::new(leaf, (answer, script), size, |_| {});
            all.push(Scenario { is_comparable: index < 2, ..scenario });
        }
    }
    for (index, &script) in OF_A_SESSION.iter().enumerate() {
        for megabytes in [1, 10, 100] {
            let session = json!({"session_id": SESSION_ID, "session_alias": SESSION_ID});
            let steps = (vec![event("session_start", session)], script);
            let prepare = move |sandbox: &Sandbox| inputs::session(sandbox, megabytes * 1_000_000);
            let size = format!("resumed session of {megabytes} MB");
            let scenario = Scenario::new(leaf, steps, &size, prepare);
            all.push(Scenario { is_comparable: index == 0, ..scenario });
        }
    }
    all
}

fn skill_cmds() -> Vec<Scenario> {
    const SCRIPTS: &[&str] = &[
        "turn",
        "/skill-7 a.rs",
        "/skill-cmds",
        "/skill-cmds list",
        "/skill-cmds why skill-7",
        "/skill-cmds prompt skill-7 a.rs",
        "/skill-cmds disable skill-7",
        "/skill-cmds unmarked on",
        "/skill-cmds list; key pagedown",
        "/skill-cmds list; key q",
        "/skill-cmds list; key q; key backspace",
        "/skill-cmds list; key tab",
        "/skill-cmds list; key enter",
        "$ list --json",
    ];
    const COUNTS: [usize; 3] = [20, 200, 2_000];
    let leaf = Leaf::SkillCmds;
    let mut all = Vec::new();
    for count in COUNTS {
        let name = format!("spawn to ready, {count} skills");
        all.push(Scenario::start(leaf, name, move |sandbox| inputs::skills(sandbox, count)));
    }
    for count in COUNTS {
        let (size, prepare) = (format!("{count} from all sources"), move |sandbox: &Sandbox| {
            inputs::all_sources(sandbox, count);
        });
        let start = Scenario::start(leaf, format!("spawn to ready, {size}"), prepare);
        all.push(Scenario { is_comparable: false, ..start });
        all.extend(
            SCRIPTS.iter().map(|&script| Scenario::new(leaf, (Vec::new(), script), &size, prepare)),
        );
    }
    all
}
