//! Writes code with the `{code}` or the `{noformat}` macro.
//!
//! Nothing can be escaped within either, and each ends at the first place where the code holds its
//! tag. So the choice of the macro depends on the code as well as on its language.

/// The languages of Jira Server. Each row starts with Jira's name, and goes on with other names that
/// a fence may use. Jira prints an error in the ticket for a language that it does not know.
const LANGUAGES: &[&[&str]] = &[
    &["actionscript"],
    &["ada"],
    &["applescript"],
    &["bash", "shell", "zsh", "console", "shell-session", "shellscript"],
    &["c", "h"],
    &["c#", "cs", "csharp"],
    &["c++", "cpp", "cc", "cxx", "hpp"],
    &["css"],
    &["erlang"],
    &["go", "golang"],
    &["groovy"],
    &["haskell", "hs"],
    &["html"],
    &["java"],
    &["javascript", "js", "jsx", "mjs", "cjs"],
    &["json", "jsonc", "json5", "jsonl"],
    &["lua"],
    &["objc", "objective-c", "objectivec"],
    &["perl", "pl"],
    &["php"],
    &["python", "py", "python3"],
    &["r"],
    &["ruby", "rb"],
    &["scala"],
    &["sh"],
    &["sql", "mysql", "postgresql", "psql", "sqlite"],
    &["swift"],
    &["visualbasic", "vb", "vbnet"],
    &["xml", "svg", "xsl", "xslt"],
    &["yaml", "yml"],
];

const CODE_TAG: &str = "{code}";
const NOFORMAT_TAG: &str = "{noformat}";

/// Writes a block of code, with each tag on a line of its own. `language` is what the fence names.
pub fn write_block(output: &mut Vec<u8>, language: &str, code: &str) {
    write(output, jira_language(language), code, "\n");
}

/// Writes code from within a sentence or a cell, with the tags on the same line.
pub fn write_inline(output: &mut Vec<u8>, code: &str) {
    write(output, None, code, "");
}

/// Jira's name for the language that a fence names, if Jira knows it.
fn jira_language(fence: &str) -> Option<&'static str> {
    // Fences such as `python:main.py` and `js{1,3}` name more than the language.
    let name = fence.split([':', ',', '{']).next()?;
    let has_name = |names: &&&[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    LANGUAGES.iter().find(has_name)?.first().copied()
}

/// `gap` stands between a tag and the code, and between two macros.
fn write(output: &mut Vec<u8>, language: Option<&str>, mut code: &str, gap: &str) {
    let mut push = |texts: &[&str]| {
        for text in texts {
            output.extend_from_slice(text.as_bytes());
        }
    };
    loop {
        let mut tags = tags_in(code);
        let first_tag = tags.next().map(|(_, tag)| tag);
        // Neither macro can hold both tags, so such code is cut before the second kind of tag.
        let (piece, rest) = match tags.find(|&(_, tag)| Some(tag) != first_tag) {
            Some((at, _)) => cut_before(code, at),
            None => (code, ""),
        };
        let uses_noformat = match first_tag {
            Some(tag) => tag == CODE_TAG,
            // Without a language, `{code}` would colour the text as Java.
            None => language.is_none(),
        };
        if uses_noformat {
            push(&[NOFORMAT_TAG, gap, piece, gap, NOFORMAT_TAG]);
        } else {
            push(&["{code:", language.unwrap_or("none"), "}", gap, piece, gap, CODE_TAG]);
        }
        if rest.is_empty() {
            return;
        }
        push(&[gap]);
        code = rest;
    }
}

/// Each [`CODE_TAG`] and [`NOFORMAT_TAG`] in `code`, in any letter case, with its offset.
fn tags_in(code: &str) -> impl Iterator<Item = (usize, &'static str)> {
    memchr::memchr_iter(b'{', code.as_bytes()).filter_map(|at| {
        let is_here = |tag: &&str| {
            code.get(at..at + tag.len()).is_some_and(|text| text.eq_ignore_ascii_case(tag))
        };
        Some((at, [CODE_TAG, NOFORMAT_TAG].into_iter().find(is_here)?))
    })
}

/// Cuts `code` in two at the last line break before `at`, or at `at` itself if there is none.
fn cut_before(code: &str, at: usize) -> (&str, &str) {
    match code[..at].rfind('\n') {
        Some(newline) => (&code[..newline], &code[newline + 1..]),
        None => code.split_at(at),
    }
}
