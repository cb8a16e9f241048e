//! Reads our markup back with the parser of Jira Cloud, through the scripts in `tests/jira`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde_json::Value;

use super::{BLOCKS, CODE, EFFECTS, LINKS, TEXT};
use crate::document::{self, Block, Inline, Part};
use crate::format::tests::convert;
use crate::format::{Format, text};

#[test]
#[ignore = "needs node and npm, and installs Atlassian's parser"]
fn atlassians_parser_reads_back_the_same_text_and_code() -> io::Result<()> {
    let cases = [TEXT, EFFECTS, CODE, BLOCKS, LINKS].concat();
    let mut sources: Vec<String> = cases.into_iter().map(|(source, _)| source.into()).collect();
    let mut random = Rng::with_seed(3);
    sources.extend((0..3000).map(|_| dense_line(&mut random)));
    let markups: Vec<_> = sources.iter().map(|source| convert(source, Format::Jira)).collect();
    let tickets = parse(&markups)?;
    assert_eq!(tickets.len(), sources.len());
    let mut wrong = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let mut meant = Visible::default();
        document::read(&[Part::Markdown(source.clone().into())], |block| meant.block(block));
        let mut shown = Visible::default();
        shown.node(&tickets[index]);
        if meant != shown {
            wrong.push(format!("{source}\n{}\n{meant:?}\n{shown:?}\n", markups[index]));
        }
    }
    let examples = wrong[..wrong.len().min(12)].join("\n");
    assert!(wrong.is_empty(), "{} differ:\n{examples}", wrong.len());
    Ok(())
}

#[test]
#[ignore = "needs node and npm, and installs Atlassian's parser"]
fn the_check_of_answers_passes_our_markup_and_finds_each_kind_of_damage() -> io::Result<()> {
    let answer = "The build is **quite broken** in __init__\nand in the linter too.\n\n\
        > 4. Deploy the service";
    let markup = convert(answer, Format::Jira);
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("answer.md"), answer)?;
    let script = installed_scripts()?.join("check-answers.cjs");
    // The converter that is checked ignores its input, and prints the markup that we give it.
    let check = |markup: &str| {
        let converter = ["node", "--print", "process.env.MARKUP"];
        let mut node = Command::new("node");
        node.arg(&script).arg(folder.path()).args(converter).env("MARKUP", markup).output()
    };

    let intact = check(&markup)?;
    assert_eq!(String::from_utf8_lossy(&intact.stdout), "1 of 1 answers arrive intact\n");
    assert!(intact.status.success());

    for (right, wrong, fault) in [
        ("\nand", " and", r#"line breaks: "and in the linter too.""#),
        ("4. ", "# ", r#"step numbers: " 4. Deploy the service""#),
        (r"\_\_init\_\_", "*init*", r#"formulas, paths and names: "__init__""#),
        ("*quite broken*", r"\*\*quite broken\*\*", r#"bold: "**quite broken**""#),
    ] {
        let damaged = check(&markup.replace(right, wrong))?;
        let report = format!("answer.md: {fault}\n0 of 1 answers arrive intact\n");
        assert_eq!(String::from_utf8_lossy(&damaged.stdout), report, "{markup}");
        assert_eq!(damaged.status.code(), Some(1));
    }
    Ok(())
}

/// A random line that is dense with punctuation, within and between every kind of span, and that
/// stands in any kind of block.
fn dense_line(random: &mut Rng) -> String {
    const PIECES: &str =
        r"a¦b¦y¦ ¦ ¦ ¦雪¦*¦_¦-¦+¦^¦~¦?¦!¦{¦}¦[¦]¦(¦)¦:¦;¦\¦#¦|¦code¦h1.¦D¦--¦{quote}¦[~a]¦http://a";
    // In a span and in a block, `@` stands for the content.
    const SPANS: [&str; 9] =
        ["@", "@", "**@**", "*@*", "~~@~~", "***@***", "`@`", "**`@`**", "[a@](https://a.b/c_d)"];
    const CONTAINERS: [&str; 7] = ["@", "@", "- @\n- b", "> @", "|@|b|\n|-|-|", "## @", "a\n  @"];
    let pieces: Vec<_> = PIECES.split('¦').collect();
    let mut line = String::new();
    for _ in 0..random.usize(1..5) {
        let text: String =
            (0..random.usize(1..5)).filter_map(|_| random.choice(&pieces).copied()).collect();
        let span = SPANS[random.usize(..SPANS.len())];
        // Outside code the text is written as entities, so that our reader takes none of it for markup.
        let entities =
            text.chars().map(|c| format!("&#{};", u32::from(c))).collect::<Vec<_>>().concat();
        line += &span.replace('@', if span.contains('`') { &text } else { &entities });
        line += if random.bool() { " " } else { "" };
    }
    CONTAINERS[random.usize(..CONTAINERS.len())].replace('@', &line)
}

/// Copies `tests/jira` to a folder beside the test program, installs its packages there, and returns
/// that folder. The packages stay out of the extension's folder, because zot installs all of that.
fn installed_scripts() -> io::Result<PathBuf> {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/jira");
    let folder = std::env::current_exe()?.with_file_name("jira-scripts");
    fs::create_dir_all(&folder)?;
    // The tests run at the same time, and only one of them may install.
    let lock = File::create(folder.join("install.lock"))?;
    lock.lock()?;
    let mut has_changed = false;
    for name in ["package.json", "package-lock.json", "parse.cjs", "check-answers.cjs"] {
        let content = fs::read(sources.join(name))?;
        if fs::read(folder.join(name)).ok().as_ref() != Some(&content) {
            fs::write(folder.join(name), content)?;
            has_changed = true;
        }
    }
    // npm writes this file last, so it is missing if an earlier installation was cut short.
    if has_changed || !folder.join("node_modules/.package-lock.json").exists() {
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["ci", "--ignore-scripts", "--no-audit"]).current_dir(&folder);
        assert!(npm.status()?.success(), "npm failed");
    }
    Ok(folder)
}

/// What Jira Cloud makes of each markup, as a tree in Atlassian Document Format.
fn parse(markups: &[String]) -> io::Result<Vec<Value>> {
    let mut node = Command::new("node");
    node.arg(installed_scripts()?.join("parse.cjs")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut node = node.spawn()?;
    node.stdin.take().expect("it is piped").write_all(&serde_json::to_vec(markups)?)?;
    Ok(serde_json::from_slice(&node.wait_with_output()?.stdout)?)
}

/// What a reader sees of a document, without its white space.
#[derive(Debug, Default, PartialEq)]
struct Visible {
    /// All characters, code included. Word joiners are left out, since nobody sees them.
    text: String,
    /// The characters of the code alone. A word joiner counts here, since it would break a command.
    code: String,
}

impl Visible {
    fn push_text(&mut self, text: &str) {
        self.text.extend(text.chars().filter(|&c| !c.is_whitespace() && c != '\u{2060}'));
    }

    fn push_code(&mut self, code: &str) {
        self.push_text(code);
        self.code.extend(code.chars().filter(|c| !c.is_whitespace()));
    }

    /// Adds a node of the document that Atlassian's parser has made.
    fn node(&mut self, node: &Value) {
        let text_of = |node: &Value| node["text"].as_str().unwrap_or_default().to_owned();
        let children = node["content"].as_array().into_iter().flatten();
        let mut marks = node["marks"].as_array().into_iter().flatten();
        if node["type"] == "codeBlock" {
            children.for_each(|child| self.push_code(&text_of(child)));
        } else if marks.any(|mark| mark["type"] == "code") {
            self.push_code(&text_of(node));
        } else {
            self.push_text(&text_of(node));
            for (child, number) in children.zip(1..) {
                if node["type"] == "orderedList" {
                    self.push_text(&format!("{number}."));
                }
                self.node(child);
            }
        }
    }

    /// Adds a block of our own tree.
    fn block(&mut self, block: &Block) {
        match block {
            Block::Paragraph(content) | Block::Heading(_, content) => self.inlines(content),
            Block::Code { body, .. } => self.push_code(body),
            Block::Quote(blocks) => blocks.iter().for_each(|block| self.block(block)),
            Block::List(items) => {
                for item in items {
                    if let Some(number) = item.number {
                        self.push_text(&format!("{number}."));
                    }
                    self.push_text(item.task_box());
                    item.blocks.iter().for_each(|block| self.block(block));
                }
            }
            Block::Table(table) => table.cells.iter().for_each(|cell| self.inlines(cell)),
            Block::Rule => {}
        }
    }

    fn inlines(&mut self, content: &[Inline]) {
        for inline in content {
            match inline {
                Inline::Code(code) => self.push_code(code),
                Inline::Styled(_, inner) => self.inlines(inner),
                Inline::Link(link) if link.is_web() => {
                    self.push_text(&text::inlines(&link.label));
                }
                other => self.push_text(&text::inlines(std::slice::from_ref(other))),
            }
        }
    }
}
