//! Where opencode, pi, Cursor, Copilot and Codex keep their commands, skills and custom agents.

use std::env;
use std::path::PathBuf;

use super::roots::Base;
use crate::places::Places;
use crate::skill::{Agent, Kind, Root, Source};

/// The subfolders of one agent's folder, by what they hold.
struct Layout {
    agent: Agent,
    commands: &'static [&'static str],
    skills: &'static [&'static str],
    custom_agents: &'static [&'static str],
    /// How the name of a custom agent's file ends.
    custom_agent_ending: &'static str,
}

/// `.agents`. Its `skills` are missing here because zot searches them itself.
const SHARED: Layout = Layout {
    agent: Agent::Any,
    commands: &["commands"],
    skills: &[],
    custom_agents: &[],
    custom_agent_ending: ".md",
};
const OPENCODE: Layout = Layout {
    agent: Agent::Opencode,
    commands: &["commands", "command"],
    skills: &["skills", "skill"],
    custom_agents: &["agents", "agent"],
    ..SHARED
};
const PI: Layout =
    Layout { agent: Agent::Pi, commands: &["prompts"], skills: &["skills"], ..SHARED };
const CURSOR: Layout = Layout { agent: Agent::Cursor, skills: &["skills"], ..SHARED };
const CODEX: Layout = Layout { agent: Agent::Codex, commands: &[], skills: &["skills"], ..SHARED };
const COPILOT_IN_PROJECT: Layout = Layout {
    agent: Agent::Copilot,
    commands: &["prompts"],
    skills: &["skills"],
    custom_agents: &["agents"],
    ..SHARED
};
const COPILOT_IN_HOME: Layout = Layout { commands: &[], ..COPILOT_IN_PROJECT };
/// VS Code keeps the user's prompts and custom agents in one folder.
const COPILOT_IN_VS_CODE: Layout = Layout {
    skills: &[],
    custom_agents: &["prompts"],
    custom_agent_ending: ".agent.md",
    ..COPILOT_IN_PROJECT
};

const IN_PROJECT: [(&str, &Layout); 6] = [
    (".opencode", &OPENCODE),
    (".pi", &PI),
    (".agents", &SHARED),
    (".cursor", &CURSOR),
    (".github", &COPILOT_IN_PROJECT),
    (".codex", &CODEX),
];

/// The other agents' folders that exist, the project's first.
pub(super) struct OtherAgents(Vec<AgentFolder>);

struct AgentFolder {
    path: PathBuf,
    source: Source,
    layout: &'static Layout,
}

impl OtherAgents {
    pub fn find(places: &Places, project_folders: &[Base]) -> Self {
        let mut folders = Vec::new();
        for Base { path, source } in project_folders {
            for (name, layout) in IN_PROJECT {
                folders.push(AgentFolder { path: path.join(name), source: source.clone(), layout });
            }
        }
        for (path, layout) in personal_folders(places) {
            folders.extend(path.map(|path| AgentFolder { path, source: Source::Global, layout }));
        }
        folders.retain(|folder| folder.path.exists());
        Self(folders)
    }

    /// The roots of their commands, and then those of their skills.
    pub fn roots(&self) -> impl Iterator<Item = Root> {
        let folders = self.0.iter();
        let commands =
            folders.clone().flat_map(|it| it.roots(it.layout.commands, Kind::CommandFile));
        commands.chain(folders.flat_map(|it| it.roots(it.layout.skills, Kind::SkillFolder)))
    }

    /// The roots of the custom agents of `agent`. They are searched like folders of commands.
    pub fn custom_agent_roots(&self, agent: Agent) -> Vec<Root> {
        let mut roots = Vec::new();
        for folder in self.0.iter().filter(|folder| folder.layout.agent == agent) {
            for root in folder.roots(folder.layout.custom_agents, Kind::CommandFile) {
                roots.push(Root { ending: folder.layout.custom_agent_ending, ..root });
            }
        }
        roots
    }
}

impl AgentFolder {
    fn roots(&self, subfolders: &[&str], kind: Kind) -> impl Iterator<Item = Root> {
        let paths = subfolders.iter().map(|name| self.path.join(name)).filter(|path| path.exists());
        paths.map(move |path| Root::new(path, kind, self.layout.agent, self.source.clone()))
    }
}

fn personal_folders(places: &Places) -> [(Option<PathBuf>, &'static Layout); 9] {
    let home = env::home_dir();
    let in_home = |below: &str| home.as_ref().map(|home| home.join(below));
    let config = places.variable("XDG_CONFIG_HOME").or(in_home(".config"));
    let vs_code = match env::consts::OS {
        "windows" => places.variable("APPDATA"),
        "macos" => in_home("Library/Application Support"),
        _ => config.clone(),
    };
    let pi = in_home(".pi").map(|pi| pi.join("agent"));
    [
        (places.variable("OPENCODE_CONFIG_DIR"), &OPENCODE),
        (config.map(|config| config.join("opencode")), &OPENCODE),
        (places.variable("PI_CODING_AGENT_DIR").or(pi), &PI),
        (in_home(".agents"), &SHARED),
        (in_home(".cursor"), &CURSOR),
        (vs_code.map(|folder| folder.join("Code").join("User")), &COPILOT_IN_VS_CODE),
        (in_home(".opencode"), &OPENCODE),
        (places.variable("COPILOT_HOME").or(in_home(".copilot")), &COPILOT_IN_HOME),
        (places.variable("CODEX_HOME").or(in_home(".codex")), &CODEX),
    ]
}
