//! What the user typed, out of the prompt that zot made of it.

const SKILL: &str = "Use the following skill for this request. Follow its instructions.";
/// The skill-cmds extension names the command after [`SKILL`]. zot's own `/skill:` does not.
const TYPED_AS: &str = "\n\nTyped as: ";
const PINNED_SKILLS: &str = "Pinned skills for this conversation.";
const REQUEST: &str = "\n\n---\n\nUser request:\n";

/// Prompts that zot writes itself. With some providers it repeats tool output in the first.
const NOT_THE_USERS: [&str; 2] =
    ["Tool output included the following image content:", "[auto-swarm update]"];

/// `prompt` with each skill's instructions replaced by its command. `None` if the user typed nothing.
pub fn as_typed(prompt: String) -> Option<String> {
    if NOT_THE_USERS.iter().any(|start| prompt.starts_with(start)) {
        return None;
    }
    // Pinned skills come first, and the request after them may invoke another.
    let (pinned, rest) = match skills_and_request(&prompt, PINNED_SKILLS) {
        Some((names, request)) => (format!("Pinned skills: {}\n\n", names.join(", ")), request),
        None => (String::new(), prompt.as_str()),
    };
    let Some((names, request)) = skills_and_request(rest, SKILL) else {
        return Some(if pinned.is_empty() { prompt } else { pinned + rest });
    };
    let typed = rest[SKILL.len()..].strip_prefix(TYPED_AS).and_then(|line| line.lines().next());
    let command = typed.map_or_else(|| format!("/skill:{}", names[0]), String::from);
    Some(format!("{pinned}{command} {request}").trim_end().into())
}

/// `None` unless `prompt` starts with `opening` and names a skill.
fn skills_and_request<'a>(prompt: &'a str, opening: &str) -> Option<(Vec<&'a str>, &'a str)> {
    prompt.strip_prefix(opening)?;
    let (skills, request) = prompt.split_once(REQUEST).unwrap_or((prompt, ""));
    let name = |skill: &'a str| skill.lines().find_map(|line| line.strip_prefix("# Skill: "));
    let names: Vec<_> = skills.split(SKILL).filter_map(name).collect();
    (!names.is_empty()).then_some((names, request))
}
