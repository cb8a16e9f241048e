//! Which parts of a body are prose, code, or shell that Claude Code would have run.
//!
//! The body is read line by line, without a Markdown parser. Prompts often put fences inside XML
//! tags or indent them oddly, and a parser would not see those.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Prose,
    /// Code between backticks, within a line of prose.
    Span,
    /// A fenced or indented code block.
    Block,
    /// What stands in !`…`, or in a block whose fence has a `!`.
    Shell,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Part<'a> {
    pub role: Role,
    pub text: &'a str,
}

/// A line that opens or closes a code block.
#[derive(Clone, Copy)]
struct Fence<'a> {
    /// Its backticks or tildes.
    marks: &'a str,
    language: &'a str,
}

impl<'a> Fence<'a> {
    fn of(line: &'a str) -> Option<Self> {
        // A fence may stand in a quotation or open a list item, so skip the marks of those.
        let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*.".contains(c));
        let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let (marks, language) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        (marks.len() >= 3 && !language.contains(mark))
            .then_some(Self { marks, language: language.trim() })
    }

    fn is_closed_by(self, line: &str) -> bool {
        Fence::of(line)
            .is_some_and(|end| end.language.is_empty() && end.marks.starts_with(self.marks))
    }
}

/// Cuts `body` into parts. Joined together, they give `body` again.
pub(super) fn parts(body: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    let mut rest = body;
    // An indented line is code if it follows a blank line. Within a list item or an XML tag,
    // though, it only continues the text.
    let mut follows_blank_line = false;
    let mut is_nested = false;
    while let Some(line) = rest.split_inclusive('\n').next() {
        rest = &rest[line.len()..];
        let is_indented = line.starts_with("    ") || line.starts_with('\t');
        if let Some(fence) = Fence::of(line) {
            let lines = rest.split_inclusive('\n').take_while(|line| !fence.is_closed_by(line));
            let (content, after) = rest.split_at(lines.map(str::len).sum());
            let closing = after.split_inclusive('\n').next().unwrap_or_default();
            rest = &after[closing.len()..];
            parts.push(Part { role: Role::Block, text: line });
            match fence.language {
                "!" => parts.push(Part { role: Role::Shell, text: content }),
                // A Markdown or text block shows an example, so its inline shell must not be run.
                // The exception is a text block that opens with inline shell: its author wants the
                // command's output in a code block.
                "markdown" | "md" => parts.push(Part { role: Role::Block, text: content }),
                "text" | "txt" | "plaintext" if !content.trim_start().starts_with("!`") => {
                    parts.push(Part { role: Role::Block, text: content });
                }
                _ => {
                    for line in content.split_inclusive('\n') {
                        split_line(line, Role::Block, &mut parts);
                    }
                }
            }
            parts.push(Part { role: Role::Block, text: closing });
        } else if is_indented && follows_blank_line && !is_nested {
            split_line(line, Role::Block, &mut parts);
        } else {
            split_line(line, Role::Prose, &mut parts);
            follows_blank_line = line.trim().is_empty();
            if !line.starts_with(char::is_whitespace) {
                is_nested = line.starts_with(|c: char| c.is_ascii_digit() || "-*+<".contains(c));
            }
        }
    }
    parts
}

/// Adds the parts of one line: its code spans, its inline shell, and the rest in the role `outer`.
fn split_line<'a>(mut line: &'a str, outer: Role, parts: &mut Vec<Part<'a>>) {
    while let Some(start) = line.find('`') {
        let inner = line[start..].trim_start_matches('`');
        let before = &line[..start];
        let opened = line.len() - inner.len();
        let backticks = &line[start..opened];
        let Some(length) = inner.find(backticks) else { break };
        let is_shell = before
            .strip_suffix('!')
            .is_some_and(|before| before.chars().next_back().is_none_or(char::is_whitespace));
        let span = if outer == Role::Prose { Role::Span } else { outer };
        let closed = opened + length + backticks.len();
        parts.extend([
            Part { role: outer, text: &line[..opened] },
            Part { role: if is_shell { Role::Shell } else { span }, text: &inner[..length] },
            Part { role: span, text: &line[opened + length..closed] },
        ]);
        line = &line[closed..];
    }
    parts.push(Part { role: outer, text: line });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_role_of_x_follows_its_surroundings() {
        for (body, role) in [
            ("a `b` X `", Role::Prose),
            ("a `` `X` ``", Role::Span),
            ("`#REF!` and `X`", Role::Span),
            ("KEY=!`X`", Role::Span),
            ("- Status: !`X`", Role::Shell),
            ("```!\nls\nX\n```", Role::Shell),
            ("```json\n!`X`\n```", Role::Shell),
            ("```markdown\n!`X`\n```", Role::Block),
            ("```text\nTests: !`X`\n```", Role::Block),
            ("```text\n!`X`\n```", Role::Shell),
            ("```\nStatus: !`X`\n```", Role::Shell),
            ("<example>\n  ~~~sh\nX\n~~~", Role::Block),
            ("1. ```sh\n   X", Role::Block),
            ("````\n```\nX\n````", Role::Block),
            ("```\n```\nX", Role::Prose),
            ("Run:\n\n    ls\n    X", Role::Block),
            ("1. Step\n\n    X", Role::Prose),
        ] {
            let parts = parts(body);
            assert_eq!(parts.iter().map(|part| part.text).collect::<String>(), body);
            let found = parts.iter().find(|part| part.text.contains('X')).map(|part| part.role);
            assert_eq!(found, Some(role), "{body}");
        }
    }
}
