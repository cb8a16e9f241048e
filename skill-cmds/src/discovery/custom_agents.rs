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
            let Some(wanted) = &head.agent_name else { continue };
            let is_mode = agent == Agent::Copilot && COPILOT_MODES.contains(&wanted.as_str());
            let files: &[Skill] = if is_mode {
                &[]
            } else {
                let search = || walk::search(other_agents.custom_agent_roots(agent), limits).skills;
                files.get_or_insert_with(search)
            };
            // A description alone is sent too, if the command has nothing else.
            let has_own_text = !head.lacks_instructions || !head.description.is_empty();
            let Some(file) = find(files, wanted, command.origin()) else {
                if !has_own_text {
                    command.head = Err(Unloadable::NoCustomAgent(wanted.clone()));
                }
                continue;
            };
            match &file.head {
                Err(reason) => refuse(command, reason.clone()),
                Ok(head) if !head.lacks_instructions => attach_file(command, file),
                Ok(_) if has_own_text => {}
                Ok(_) => refuse(command, Unloadable::NoInstructions),
            }
        }
    }
}

/// The first of `files` that is called `name`. A file in a subfolder is often an older version, so
/// it comes after those that lie higher.
fn find<'a>(files: &'a [Skill], name: &str, command_origin: Origin) -> Option<&'a Skill> {
    // A clone must not be able to put its instructions into one of the user's own commands.
    let may_serve =
        |file: &&Skill| command_origin == Origin::Project || file.origin() == command_origin;
    let candidates = files.iter().filter(may_serve).filter(|file| is_called(file, name));
    candidates.min_by_key(|file| file.subfolders().count())
}

/// Whether `file` has `name`, by its frontmatter or by its path below the folder of agents.
fn is_called(file: &Skill, name: &str) -> bool {
    let path = file.path_name("/");
    // The walk gives a folder that it may not search as one file `*.md`. Any agent could be in it.
    if file.head.is_err()
        && let Some(folder) = path.strip_suffix('*')
    {
        return name.starts_with(folder);
    }
    file.given_name() == name || path.strip_suffix(".agent").unwrap_or(&path) == name
}

fn refuse(command: &mut Skill, reason: Unloadable) {
    command.head = Err(Unloadable::CustomAgent(Box::new(reason)));
}

fn attach_file(command: &mut Skill, file: &Skill) {
    if let Ok(head) = &mut command.head
        && head.description.is_empty()
    {
        head.description = file.description().into();
    }
    let custom_agent = CustomAgent { file: file.file.clone(), real_file: file.real_file.clone() };
    command.custom_agent = Some(Box::new(custom_agent));
}
