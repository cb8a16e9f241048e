//! Recovers what the user typed from the prompt that zot made of it. zot adds skills' instructions
//! and attached files to the text, and stores no flag for either.

const SKILL: &str = "Use the following skill for this request. Follow its instructions.";
/// The skill-cmds extension names the command after [`SKILL`]. zot's own `/skill:` does not.
const TYPED_AS: &str = "\n\nTyped as: ";
const PINNED_SKILLS: &str = "Pinned skills for this conversation.";
const REQUEST: &str = "\n\n---\n\nUser request:\n";
/// How we list the pinned skills before a prompt.
const PINNED_NAMES: &str = "Pinned skills: ";

/// How the prompts start that zot writes itself. With some providers the first repeats tool output.
const ZOTS_OPENINGS: [&str; 3] = [
    "Tool output included the following image content:",
    "[auto-swarm update]",
    "WIP phase finished.",
];
/// A setting can replace the opening of `/wip done`'s prompt, but its last paragraph starts so.
const WIP_SCOPE: &str = "Review only the WIP phase that began at ";

/// zot appends an attached file as `\n\n<file name="NAME">\nCONTENT\n</file>`.
const FILE_START: &str = "\n\n<file name=\"";
const FILE_END: &str = "\n</file>";

/// Gives `prompt` with each skill's instructions replaced by its command, and each attached file by
/// a note. Gives `None` if the prompt is zot's own.
pub fn as_typed(prompt: String) -> Option<String> {
    // Pinned skills come first, and the request after them may invoke another skill.
    let (pinned, rest) = match skills_and_request(&prompt, PINNED_SKILLS) {
        Some((names, request)) => {
            (format!("{PINNED_NAMES}{}\n\n", names.join(", ")), request.into())
        }
        None => (String::new(), prompt),
    };
    let typed = match skills_and_request(&rest, SKILL) {
        Some((names, request)) => {
            let named = rest[SKILL.len()..].strip_prefix(TYPED_AS).and_then(|it| it.lines().next());
            let command = named.map_or_else(|| format!("/skill:{}", names[0]), String::from);
            format!("{command} {request}").trim_end().into()
        }
        None => rest,
    };
    if ZOTS_OPENINGS.iter().any(|opening| typed.starts_with(opening)) {
        return None;
    }
    let typed = without_attachments(typed);
    if typed.rsplit_once("\n\n").is_some_and(|(_, last)| last.starts_with(WIP_SCOPE)) {
        return None;
    }
    Some(if pinned.is_empty() { typed } else { pinned + &typed })
}

/// A result of [`as_typed`] without the line that names the pinned skills.
pub fn without_pinned_skills(typed: &str) -> &str {
    let rest = typed.strip_prefix(PINNED_NAMES).and_then(|rest| rest.split_once("\n\n"));
    rest.map_or(typed, |(_, request)| request)
}

/// Adds a paragraph such as `[image]`, which stands for something that we do not copy.
pub fn add_note(prompt: &mut String, note: &str) {
    if !prompt.is_empty() {
        prompt.push_str("\n\n");
    }
    prompt.extend(["[", note, "]"]);
}

/// Replaces the files that were attached with `!@` by notes such as `[attached: .env]`.
///
/// The user may also have pasted a block of that form. The difference is that the typed text names
/// an attached file. All that follows the first such block is left out, because a file's content
/// can hold `</file>` itself, so we cannot tell where it ends.
fn without_attachments(prompt: String) -> String {
    if !prompt.ends_with(FILE_END) {
        return prompt;
    }
    let blocks = || {
        let starts = prompt.match_indices(FILE_START).map(|(start, _)| start);
        starts.filter_map(|start| Some((start, file_name(&prompt[start..])?)))
    };
    let Some((first, _)) = blocks().find(|(start, name)| mentions(&prompt[..*start], name)) else {
        return prompt;
    };
    let typed = &prompt[..first];
    let mut result = typed.to_owned();
    for (start, name) in blocks() {
        let follows_file = start > first && prompt[..start].ends_with(FILE_END);
        if start == first || follows_file && mentions(typed, &name) {
            add_note(&mut result, &format!("attached: {name}"));
        }
    }
    result
}

/// The name in the tag that `block` starts with. zot escapes it with Go's `html.EscapeString`.
fn file_name(block: &str) -> Option<String> {
    let escaped = block.strip_prefix(FILE_START)?.split('\n').next()?.strip_suffix("\">")?;
    let entities = [("&#34;", "\""), ("&#39;", "'"), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    let mut name = escaped.to_owned();
    for (entity, character) in entities {
        name = name.replace(entity, character);
    }
    (!name.is_empty()).then_some(name)
}

/// Whether `typed` has the file's `name` at the start of a word or after a folder. The tag of a
/// block that was pasted earlier does not count.
fn mentions(typed: &str, name: &str) -> bool {
    typed.match_indices(name).any(|(start, _)| {
        let before = &typed[..start];
        !before.ends_with(|c: char| c.is_ascii_alphanumeric()) && !before.ends_with("<file name=\"")
    })
}

/// The names of the skills in `prompt`, and the user's request after them. Gives `None` unless the
/// prompt starts with `opening` and names a skill.
fn skills_and_request<'a>(prompt: &'a str, opening: &str) -> Option<(Vec<&'a str>, &'a str)> {
    prompt.strip_prefix(opening)?;
    let (skills, request) = prompt.split_once(REQUEST).unwrap_or((prompt, ""));
    let name = |skill: &'a str| skill.lines().find_map(|line| line.strip_prefix("# Skill: "));
    let names: Vec<_> = skills.split(SKILL).filter_map(name).collect();
    (!names.is_empty()).then_some((names, request))
}
