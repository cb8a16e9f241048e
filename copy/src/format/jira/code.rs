//! Code blocks. Nothing can be escaped in one, so the macro has to suit the body.

use crate::document::Code;

/// Jira Server prints an error in the ticket for any other.
const LANGUAGES: &[&str] = &[
    "actionscript",
    "ada",
    "applescript",
    "bash",
    "c",
    "c#",
    "c++",
    "cpp",
    "css",
    "erlang",
    "go",
    "groovy",
    "haskell",
    "html",
    "java",
    "javascript",
    "js",
    "json",
    "lua",
    "objc",
    "perl",
    "php",
    "python",
    "r",
    "ruby",
    "scala",
    "sh",
    "sql",
    "swift",
    "visualbasic",
    "xml",
    "yaml",
];

fn language(name: &str) -> Option<&'static str> {
    // Fences such as `python:main.py` and `js{1,3}` name more than the language.
    let name = name.split([':', ',', '{']).next()?.to_ascii_lowercase();
    Some(match name.as_str() {
        "shell" | "zsh" | "console" | "shell-session" | "shellscript" => "bash",
        "yml" => "yaml",
        "py" | "python3" => "python",
        "rb" => "ruby",
        "cs" | "csharp" => "c#",
        "cc" | "cxx" | "hpp" => "cpp",
        "h" => "c",
        "golang" => "go",
        "jsx" | "mjs" | "cjs" => "javascript",
        "jsonc" | "json5" | "jsonl" => "json",
        "objective-c" | "objectivec" => "objc",
        "pl" => "perl",
        "hs" => "haskell",
        "vb" | "vbnet" => "visualbasic",
        "svg" | "xsl" | "xslt" => "xml",
        "mysql" | "postgresql" | "psql" | "sqlite" => "sql",
        name => return LANGUAGES.iter().copied().find(|&known| known == name),
    })
}

pub(super) fn render(code: &Code) -> String {
    let mut blocks = Vec::new();
    let mut body = code.body.as_str();
    loop {
        // A body that names both macros is cut in two before the later name.
        let end = both_macros_at(body).unwrap_or(body.len());
        let end = if end < body.len() { line_start(body, end) } else { end };
        blocks.push(wrap(
            body[..end].strip_suffix('\n').filter(|_| end < body.len()).unwrap_or(&body[..end]),
            &code.language,
        ));
        body = &body[end..];
        if body.is_empty() {
            return blocks.join("\n");
        }
    }
}

/// Where `body` first has named both macros.
fn both_macros_at(body: &str) -> Option<usize> {
    let names = body.match_indices('{').filter_map(|(at, _)| {
        Some((at, ["{code}", "{noformat}"].iter().position(|name| body[at..].starts_with(name))?))
    });
    let mut names = names.peekable();
    let (_, first) = *names.peek()?;
    names.find(|&(_, name)| name != first).map(|(at, _)| at)
}

/// The start of the line that holds `at`, or `at` itself on the first line.
fn line_start(body: &str, at: usize) -> usize {
    body[..at].rfind('\n').map_or(at, |newline| newline + 1)
}

fn wrap(body: &str, name: &str) -> String {
    match language(name).filter(|_| !body.contains("{code}")) {
        Some(language) => format!("{{code:{language}}}\n{body}\n{{code}}"),
        None if body.contains("{noformat}") => format!("{{code:none}}\n{body}\n{{code}}"),
        None => format!("{{noformat}}\n{body}\n{{noformat}}"),
    }
}
