//! Code blocks. Nothing can be escaped in one, so the macro has to suit the body.

/// Jira Server prints an error in the ticket for any other.
const LANGUAGES: &str = "actionscript ada applescript bash c c# c++ cpp css erlang go groovy haskell \
    html java javascript js json lua objc perl php python r ruby scala sh sql swift visualbasic xml yaml";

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
        name => return LANGUAGES.split_ascii_whitespace().find(|&known| known == name),
    })
}

/// `gap` stands between the macro and the body.
pub fn write(output: &mut Vec<u8>, name: &str, mut body: &str, gap: &str) {
    loop {
        let mut names = memchr::memchr_iter(b'{', body.as_bytes()).filter_map(|at| {
            let is_at = |it: &&str| {
                body.get(at..at + it.len()).is_some_and(|text| text.eq_ignore_ascii_case(it))
            };
            Some((at, ["{code}", "{noformat}"].into_iter().find(is_at)?))
        });
        let named = names.next().map(|(_, name)| name);
        // A body that names both macros is cut in two before the later name, at its line if it can be.
        let (piece, rest) = match names.find(|&(_, name)| Some(name) != named) {
            Some((at, _)) => match body[..at].rfind('\n') {
                Some(newline) => (&body[..newline], &body[newline + 1..]),
                None => body.split_at(at),
            },
            None => (body, ""),
        };
        let markup = match (language(name), named) {
            (_, Some("{code}")) | (None, None) => {
                ["{noformat", "", "}", gap, piece, gap, "{noformat}"]
            }
            (language, _) => ["{code:", language.unwrap_or("none"), "}", gap, piece, gap, "{code}"],
        };
        for text in markup {
            output.extend_from_slice(text.as_bytes());
        }
        if rest.is_empty() {
            return;
        }
        output.extend_from_slice(gap.as_bytes());
        body = rest;
    }
}
