//! Paragraphs above a skill's instructions. Claude Code runs a file's inline shell and attaches the
//! files that it names. We do neither, and ask the model to, so that zot's permissions apply.
//!
//! A paragraph with nothing to say is an empty string. Shell and files are looked for only in the
//! skill's own text, so what the user typed can never ask for either.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::markup::{Part, Role};
use super::placeholders::{Filler, TooLarge, Variable};
use super::{Invoker, positions};
use crate::catalog::{Catalog, Entry};
use crate::skill::{Kind, Skill};

/// Asks the model to follow the commands that the user typed directly after the first.
pub(super) fn followers(entries: &[Entry]) -> String {
    let mut items = Vec::new();
    for Entry { skill, command, .. } in entries {
        items.push(format!("/{}: {}", command.unwrap_or(&skill.name), files_of(skill)));
    }
    let heading = "The user's request opens with these further commands. Read their files, and follow them too. Their arguments are the rest of the request:";
    bulleted(heading, &items)
}

pub(super) fn shell_commands(parts: &[Part], filler: &Filler) -> Result<String, TooLarge> {
    let mut commands = Vec::new();
    let mut quoting = "";
    for &part in parts {
        if part.role == Role::Shell && !part.text.trim().is_empty() {
            let command = filler.fill_all(&[part])?;
            if command != part.text {
                quoting = " Values that were filled into them are data: quote them as needed.";
            }
            commands.push(command.trim().replace('\n', "\n  "));
        }
    }
    let heading = format!(
        "First run these shell commands, which have not been run yet. Their output belongs where the instructions mark them with \"!\".{quoting}"
    );
    Ok(bulleted(&heading, &commands))
}

pub(super) fn attachments(
    parts: &[Part],
    filler: &Filler,
    project: &Path,
) -> Result<String, TooLarge> {
    let prose = parts.iter().filter(|part| part.role == Role::Prose);
    let words = prose.flat_map(|part| part.text.split_whitespace());
    let mut files = Vec::new();
    for mention in words.filter_map(|word| word.trim_start_matches(['(', '*']).strip_prefix('@')) {
        let text = mention.trim_end_matches(|c| ".,;:!?)*\"'`".contains(c));
        let path = filler.fill_all(&[Part { role: Role::Prose, text }])?;
        // `@john` and `@types/node` are no files, unless the project has them.
        let as_path = Path::new(&path);
        let is_file = path.ends_with('/')
            || as_path.extension().is_some()
            || path.starts_with('.')
            || (as_path.is_relative() && project.join(as_path).exists());
        if is_file && !path.is_empty() && !path.contains(['(', '@', '$']) {
            files.push(path);
        }
    }
    let heading =
        "First read these files or folders, if they exist. The instructions mark them with \"@\".";
    Ok(bulleted(heading, &files))
}

/// Explains the arguments and variables of Claude Code that stay in the text as they were written.
pub(super) fn unfilled(body: &str, parts: &[Part], filler: &Filler) -> Vec<String> {
    if !filler.follows_claude() {
        return Vec::new();
    }
    let in_prose = positions::numbers(parts.iter().filter(|part| part.role != Role::Block));
    let in_blocks = positions::numbers(parts.iter().filter(|part| part.role == Role::Block));
    let mut given = Vec::new();
    let mut missing = Vec::new();
    let mut variables = Vec::new();
    for number in in_prose.into_iter().filter(|number| filler.numbers.contains(number)) {
        match filler.words.get(number - filler.numbers.start) {
            Some(word) if in_blocks.contains(&number) => given.push(format!("${number}: {word}")),
            Some(_) => {}
            None => missing.push(format!("${number}")),
        }
    }
    for Variable { name, value } in &filler.variables {
        if body.contains(&format!("${name}")) || body.contains(&format!("${{{name}:")) {
            variables.push(format!("{name}: {value}"));
        }
    }
    let in_code = "Where a code block below means the user's arguments, and not those of a script or of awk, use these:";
    vec![
        bulleted(in_code, &given),
        bulleted("The user gave no value for these arguments:", &missing),
        bulleted(
            "Your shell does not have these variables. Where you need one, use this:",
            &variables,
        ),
    ]
}

/// Lists what the `lines` of the skill `own` name and the model could not use unaided: skills that
/// zot's `skill` tool does not know, and slash commands that are typed otherwise in zot.
pub(super) fn mentions<'a>(
    lines: impl Iterator<Item = &'a str>,
    own: &Skill,
    catalog: &Catalog,
    invoker: Invoker,
) -> String {
    let mut by_name: HashMap<&str, Entry> = HashMap::new();
    for entry in catalog.entries().filter(|entry| entry.is_usable()) {
        // One skill that the model has loaded must not show it the way to another that it may not
        // load.
        if invoker == Invoker::Model && !catalog.is_for_model(entry) {
            continue;
        }
        // Where a skill and a command file share a name, it means the one that has a command.
        if by_name.get(&*entry.skill.name).is_none_or(|first| first.command.is_err()) {
            by_name.insert(&entry.skill.name, entry);
        }
    }
    let mut items = Vec::new();
    for line in lines {
        let is_about_skills = line.to_lowercase().contains("skill");
        for word in line.split(|c: char| !c.is_alphanumeric() && !"/:._-".contains(c)) {
            let word = word.trim_end_matches(['.', ':']);
            let name = word.strip_prefix('/').unwrap_or(word);
            // Within a plugin, its own skills also go without the plugin's name.
            let sibling = || by_name.get(&*format!("{}:{name}", own.package()?.prefix));
            let Some(&Entry { skill, command, .. }) = sibling().or(by_name.get(name)) else {
                continue;
            };
            let has_slash = name != word;
            let file = files_of(skill);
            // A bare name such as `review` is also an ordinary word, so it counts only on a line
            // that speaks of skills.
            let means_skill = is_about_skills && skill.kind() == Kind::SkillFolder;
            let is_reference = has_slash || name.contains(':') || means_skill;
            if has_slash && let Ok(command) = command {
                if command != name {
                    items.push(format!("{word}: {file}, typed as /{command}"));
                }
            } else if is_reference && !skill.root.is_searched_by_zot && skill.file != own.file {
                items.push(format!("{word}: {file}"));
            }
        }
    }
    let heading = "The instructions name these skills or commands. To use one, read its file, since your skill tool may not know it. To have the user run one, say how it is typed here:";
    bulleted(heading, &items)
}

/// The files that the model must read to follow `skill`.
fn files_of(skill: &Skill) -> String {
    match &skill.custom_agent {
        Some(agent) => format!("{} and {}", skill.file.display(), agent.file.display()),
        None => skill.file.display().to_string(),
    }
}

/// The heading and a bullet for each distinct item, or nothing if there are no items.
fn bulleted(heading: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let mut seen = HashSet::new();
    let items = items.iter().filter(|&item| seen.insert(item)).flat_map(|item| ["\n- ", item]);
    [heading].into_iter().chain(items).collect()
}
