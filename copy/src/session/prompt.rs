//! Recovers what the user typed from the prompt that zot made of it. zot adds skills' instructions
//! and attached files to the text, and stores no flag for either.

use std::collections::BTreeSet;

const SKILL: &str = "Use the following skill for this request. Follow its instructions.";
/// The skill-cmds extension names the command after [`SKILL`]. zot's own `/skill:` does not.
const TYPED_AS: &str = "\n\nTyped as: ";
const PINNED_SKILLS: &str = "Pinned skills for this conversation.";
const REQUEST: &str = "\n\n---\n\nUser request:\n";
/// How we list the pinned skills before a prompt.
const PINNED_NAMES: &str = "Pinned skills: ";

/// How the prompts start that zot writes itself. With some providers the first repeats tool output.
const ZOTS_OPENINGS: [&str; 2] =
    ["Tool output included the following image content:", "[auto-swarm update]"];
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
/// The user may also have pasted a block of that form. The difference is that zot writes an attached
/// file's whole path into the typed text. All that follows the first such block is left out, because
/// a file's content can hold `</file>` itself, so we cannot tell where it ends.
fn without_attachments(prompt: String) -> String {
    if !prompt.ends_with(FILE_END) {
        return prompt;
    }
    let starts = prompt.match_indices(FILE_START).map(|(start, _)| start);
    let mut blocks = starts.filter_map(|start| Some((start, file_name(&prompt[start..])?)));
    let mut paths = Paths::default();
    let mut typed_end = 0;
    let first = blocks.find(|(start, name)| {
        paths.add(&prompt[typed_end..*start]);
        typed_end = *start;
        paths.has_file(name)
    });
    let Some((_, name)) = first else { return prompt };
    let mut typed = prompt[..typed_end].to_owned();
    add_note(&mut typed, &format!("attached: {name}"));
    for (start, name) in blocks {
        if prompt[..start].ends_with(FILE_END) && paths.has_file(&name) {
            add_note(&mut typed, &format!("attached: {name}"));
        }
    }
    typed
}

/// The paths in typed text. A name may hold spaces, so we cannot tell where a path ends. We keep
/// what follows each slash instead, sorted so that a name is found without a search of the text.
#[derive(Default)]
struct Paths<'a> {
    after_slashes: BTreeSet<&'a [u8]>,
}

impl<'a> Paths<'a> {
    fn add(&mut self, typed: &'a str) {
        /// No file system allows a name of this many bytes.
        const MAX_NAME_LENGTH: usize = 1024;
        // A backslash counts on every system, since the session may come from Windows.
        for (slash, _) in typed.match_indices(['/', '\\']) {
            let after = &typed.as_bytes()[slash + 1..];
            self.after_slashes.insert(&after[..after.len().min(MAX_NAME_LENGTH)]);
        }
    }

    /// Whether `name` follows a slash. Anything may come after it, since the user can type straight
    /// onto the end of a path, and the file must stay out all the same.
    fn has_file(&self, name: &str) -> bool {
        let name = name.as_bytes();
        self.after_slashes.range(name..).next().is_some_and(|text| text.starts_with(name))
    }
}

/// The name in the tag that `block` starts with. zot escapes it with Go's `html.EscapeString`.
fn file_name(block: &str) -> Option<String> {
    let (escaped, rest) = block.strip_prefix(FILE_START)?.split_once('"')?;
    rest.strip_prefix(">\n")?;
    let entities = [("&#34;", "\""), ("&#39;", "'"), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    let mut name = escaped.to_owned();
    for (entity, character) in entities {
        name = name.replace(entity, character);
    }
    (!name.is_empty()).then_some(name)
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
