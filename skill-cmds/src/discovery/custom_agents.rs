//! A command of Copilot or opencode may say `agent: NAME`, and leave its instructions to the file
//! of that custom agent. Spec Kit's prompts for Copilot hold nothing else.
//!
//! The name may come from a clone, so it is never joined to a path. The folders of custom agents
//! are searched like any others, under the same rules for links, and the name picks one of those
//! files.

use super::other_agents::OtherAgents;
use super::walk::{self, Limits};
use crate::skill::{Agent, CustomAgent, Origin, Skill, Unloadable};

/// Copilot's own modes, which most prompts name. They have no file, so nothing is searched for
/// them.
const COPILOT_MODES: [&str; 3] = ["agent", "ask", "edit"];

/// Gives each command among `skills` the file of the custom agent that it names.
pub(super) fn attach(skills: &mut [Skill], other_agents: &OtherAgents, limits: &Limits) {
    for agent in [Agent::Copilot, Agent::Opencode] {
        let mut files = None;
        for command in skills.iter_mut().filter(|skill| skill.root.agent == agent) {
            let Ok(head) = &command.head else { continue };
            let Some(wanted) = &head.delegation else { continue };
            let is_mode = agent == Agent::Copilot && COPILOT_MODES.contains(&&*wanted.name);
            let files: &[Skill] = if is_mode {
                &[]
            } else {
                let search = || walk::search(other_agents.custom_agent_roots(agent), limits).skills;
                files.get_or_insert_with(search)
            };
            match find(files, &wanted.name, command.origin()) {
                Some(file) => attach_file(command, file),
                None if wanted.has_own_instructions => {}
                None => command.head = Err(Unloadable::NoCustomAgent(wanted.name.clone())),
            }
        }
    }
}

/// The first of `files` that is called `name`, by its frontmatter or by its file's name.
fn find<'a>(files: &'a [Skill], name: &str, command_origin: Origin) -> Option<&'a Skill> {
    // A clone must not be able to put its instructions into one of the user's own commands.
    let may_serve =
        |file: &&Skill| command_origin == Origin::Project || file.origin() == command_origin;
    files.iter().filter(may_serve).find(|file| {
        let own_name = file.own_name();
        file.given_name() == name || own_name.strip_suffix(".agent").unwrap_or(&own_name) == name
    })
}

fn attach_file(command: &mut Skill, file: &Skill) {
    if let Err(reason) = &file.head {
        command.head = Err(Unloadable::CustomAgent(Box::new(reason.clone())));
    } else if let Ok(head) = &mut command.head {
        if head.description.is_empty() {
            head.description = file.description().into();
        }
        let custom_agent =
            CustomAgent { file: file.file.clone(), real_file: file.real_file.clone() };
        command.custom_agent = Some(Box::new(custom_agent));
    }
}
