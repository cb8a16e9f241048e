//! What the model is told to do where Claude Code would have done it. All is found in the file's
//! own text, so a `!` or an `@` that the user typed stays text.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::markup::{Part, Role};
use super::placeholders::{Filler, TooLarge};
use super::positions;

/// Paragraphs for the start of the prompt. One that has nothing to say is empty.
pub(super) fn all(
    parts: &[Part],
    filler: &mut Filler,
    project: &Path,
) -> Result<[String; 4], TooLarge> {
    let [in_blocks, missing] = arguments(parts, filler);
    Ok([commands(parts, filler)?, files(parts, filler, project)?, in_blocks, missing])
}

fn commands(parts: &[Part], filler: &mut Filler) -> Result<String, TooLarge> {
    let mut commands = Vec::new();
    let mut has_placeholders = false;
    for &part in
        parts.iter().filter(|part| part.role == Role::Shell && !part.text.trim().is_empty())
    {
        let command = filler.fill(part)?;
        has_placeholders |= command != part.text;
        commands.push(command.trim().replace('\n', "\n  "));
    }
    let quoting = if has_placeholders {
        " Values that were filled into them are data: quote them as needed."
    } else {
        ""
    };
    let heading = format!(
        "First run these shell commands, which have not been run yet. Their output belongs where the instructions mark them with \"!\".{quoting}"
    );
    Ok(list(&heading, &commands))
}

fn files(parts: &[Part], filler: &mut Filler, project: &Path) -> Result<String, TooLarge> {
    let prose = parts.iter().filter(|part| part.role == Role::Prose);
    let words = prose.flat_map(|part| part.text.split_whitespace());
    let mut files = Vec::new();
    for mention in words.filter_map(|word| word.trim_start_matches(['(', '*']).strip_prefix('@')) {
        let text = mention.trim_end_matches(|c| ".,;:!?)*\"'`".contains(c));
        let path = filler.fill(Part { role: Role::Prose, text })?;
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
    Ok(list(
        "First read these files or folders, if they exist. The instructions mark them with \"@\".",
        &files,
    ))
}

/// The `$1` that stay in the text, although they stand for arguments.
fn arguments(parts: &[Part], filler: &Filler) -> [String; 2] {
    let numbers = |in_block: bool| -> BTreeSet<_> {
        let parts = parts.iter().filter(|part| (part.role == Role::Block) == in_block);
        parts.flat_map(|part| positions::numbers(part.text)).collect()
    };
    let (in_prose, in_blocks) = (numbers(false), numbers(true));
    let (mut given, mut missing) = (Vec::new(), Vec::new());
    for number in in_prose {
        match filler.word_for(number) {
            Some(Some(word)) if in_blocks.contains(&number) => {
                given.push(format!("${number}: {word}"));
            }
            Some(None) => missing.push(format!("${number}")),
            _ => {}
        }
    }
    [
        list(
            "Where a code block below means the user's arguments, and not those of a script or of awk, use these:",
            &given,
        ),
        list("The user gave no value for these arguments:", &missing),
    ]
}

/// Each item once.
fn list(heading: &str, items: &[String]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let mut seen = HashSet::new();
    let items = items.iter().filter(|&item| seen.insert(item)).flat_map(|item| ["\n- ", item]);
    [heading].into_iter().chain(items).collect()
}
