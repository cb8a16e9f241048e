//! `¤` stands for the word joiner, and `·` for a no-break space.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde_json::Value;

use crate::document::{self, Block, Inline, Part};
use crate::format::tests::convert;
use crate::format::{Format, text};

/// Markdown, and its markup.
type Cases = &'static [(&'static str, &'static str)];

const TEXT: Cases = &[
    (
        "Vec<String> and a_b, well-known 2 * 3 + 4 - 1",
        "Vec<String> and a_b, well-known 2 * 3 + 4 - 1",
    ),
    ("~5 or ~10 min, 50% @me #1 a | b", "~5 or ~10 min, 50% @me #1 a | b"),
    ("Yes! Why?? --force C++ (see it) a:b", "Yes! Why?? --force C++ (see it) a:b"),
    ("Wrap it in {code} tags, {Code:java}", r"Wrap it in \{code\} tags, \{¤Code:java\}"),
    (
        r"[~user] \*a\* +b+ ^c^ ~d~ ??e?? !f.png!",
        r"\[\~user\] \*a\* \+b\+ \^c\^ \~d\~ \?\?e\?\? \!f.png\!",
    ),
    (r"C:\dir\file", r"C:\dir\file"),
    (r"a\\\\b \\{ end\", r"a\¤\b \¤\{ end\¤"),
    (r"\(x\) &amp;#92; R&D", r"\¤(x\¤) &¤#92; R&D"),
    ("f(x) (on) (x)y :) ;) :-(", r"f\(x) \(on) (x)y :\) ;\) :\-("),
    (":D :P :Done", ":¤D :¤P :Done"),
    ("a -- b --- c", r"a \-\- b \-\-\- c"),
    ("h1. x\n\nbq. y", "h1¤. x\n\nbq¤. y"),
    ("\\* a\n\\# b\n| c", "\\* a\n\\# b\n\\| c"),
    ("a\nb  \nc<br>d\u{2028}h1. e\n\n---\n\n## f<br>g", "a\nb\nc\nd h1. e\n\n----\n\nh2. f \\\\ g"),
    ("a[^n]\n\n[^n]: b", "a\\[^n^\\]\n\n\\[n\\] b"),
    ("a\n│   └── b\n    - *c*\n  h1. d", "a\n│···└── b\n····- _c_\n··h1. d"),
    ("<div>\n<p>*{a}*", "<div>\n<p>\\*\\{a\\}\\*"),
];

const EFFECTS: Cases = &[
    ("**a** *b* ~~c~~ ***d***", "*a* _b_ -c- _*d*_"),
    ("un**believ**able", "un{*}believ{*}able"),
    ("“*a*” 雪**b**雪", "“{_}a{_}” 雪{*}b{*}雪"),
    ("**a\nb**", "*a*\n*b*"),
    ("*a *b* c*", "_a b c_"),
    ("**Set ${CODE} first**", r"*Set $*\{*CODE*\} *first*"),
    ("**match [^a-z]**", r"*match* \[*^a-z*\]"),
    ("**[x|~admin]**", r"\[*x|~admin*\]"),
    ("**f(y) a `{b}`**", r"*f*\(*y) a* {{\{b\}}}"),
    ("**h1. a**", "*h1¤. a*"),
    ("**#** a", "¤{*}¤#{*} a"),
    ("雪*a_b*雪", "雪{_}a{_}\\_{_}b{_}雪"),
];

const CODE: Cases = &[
    ("`/u/{id}` `load_user_row` `C:\\dir`", r"{{/u/\{id\}}} {{load_user_row}} {{C:\dir}}"),
    ("`git`-based pre- and post-hooks", r"{{git}}\-based pre\- and post-hooks"),
    ("`Vec`s", "{{{}Vec{}}}s"),
    ("`*a*` `-v` a` b`", r"{{\*a\*}} {{-v}} a {{b}}"),
    ("`code` `Color:red` `colors`", "{{{}code{}}} {{{}Color:red{}}} {{colors}}"),
    (r#"Run `grep "a\|b"` now"#, r#"Run {noformat}grep "a\|b"{noformat} now"#),
    (r"`\cite{}`", r"{{\cite\{\}}}"),
    (
        r"`dir\` `&amp;` `:D`",
        r"{noformat}dir\{noformat} {noformat}&amp;{noformat} {noformat}:D{noformat}",
    ),
    ("# Use `\\*` here", "h1. Use\n{noformat}\\*{noformat} here"),
    ("```shell\na\n```\n```YML\nb\n```", "{code:bash}\na\n{code}\n\n{code:yaml}\nb\n{code}"),
    ("```js\na\n```\n```cpp\nb\n```", "{code:javascript}\na\n{code}\n\n{code:c++}\nb\n{code}"),
    ("```rust\na\n```\n\n    b", "{noformat}\na\n{noformat}\n\n{noformat}\nb\n{noformat}"),
    ("```java\n{Code}\n```", "{noformat}\n{Code}\n{noformat}"),
    ("```\n{noformat}\n```", "{code:none}\n{noformat}\n{code}"),
    (
        "```\n{code}\n{noformat}\n```",
        "{noformat}\n{code}\n{noformat}\n{code:none}\n{noformat}\n{code}",
    ),
];

const BLOCKS: Cases = &[
    (
        "1. a\n\n   b\n   - c\n     ```sh\n     x\n\n     y\n     ```\n2. d",
        "# a\nb\n#* c\n{code:sh}\nx\n\ny\n{code}\n# d",
    ),
    ("1. Build\n  - fast\n2. Test", "# Build\n#* fast\n# Test"),
    ("4. Deploy\n5. Verify\n   - a\n6. Tell", "4. Deploy\n5. Verify\n\n* a\n\n6. Tell"),
    ("- a\n  3. b\n- c\n  1. d\n\n  e\n  1. f", "* a\n** 3. b\n* c\n*# d\ne\n** 1. f"),
    ("- [x] a\n- [ ] b\n-\n- - c\n- # d", "* ☑ a\n* ☐ b\n* ¤\n* ¤\n** c\n* *d*"),
    ("|x|y|z|\n|-|-|-|\n|a||c<br>d|\n|e|", "||x||y||z||\n|a| |c \\\\ d|\n|e| | |"),
    ("|`!=`|`!=`|\n|-|-|\n|`a | b`|c|", "||{{\\!=}}||{{\\!=}}||\n|{noformat}a | b{noformat}|c|"),
    ("|a|\n|-|\n|b\\|c|", "||a||\n|b{color:gray}\\|{color}c|"),
    ("> a\n> > b", "{quote}\na\n\nb\n{quote}"),
    ("> ```\n> {quote}\n> ```", "{noformat}\n{quote}\n{noformat}"),
];

const LINKS: Cases = &[
    ("(https://a.b/_c_/d)", r"([https://a.b/\_c\_/d|https://a.b/_c_/d])"),
    ("[a](https://a.b/c^d)", "[a|https://a.b/c%5Ed]"),
    ("(https://example.com/a_b)", "([https://example.com/a_b])"),
    (
        "[a][r] [b](<https://example.com/x y|é>)\n\n[r]: https://example.com/r_1",
        "[a|https://example.com/r_1] [b|https://example.com/x%20y%7Cé]",
    ),
    (
        "[[1]](https://example.com) [a | b](https://example.com)",
        r"\[[1|https://example.com]\] [a |https://example.com]| b",
    ),
    ("[a!](https://a.b) [c!!!](https://a.b)", r"[a\!|https://a.b] [c|https://a.b]\!\!\!"),
    ("**see [h2. x](https://example.com)**", "*see* [*h2¤. x*|https://example.com]"),
    ("[`api`](https://a.b) [**a** b](https://a.b)", "[api|https://a.b] [*a* b|https://a.b]"),
    ("[a](src/main.rs) [b](javascript:c)", "a (src/main.rs) b (javascript:c)"),
];

/// Jira Cloud shows other characters than the source has, on purpose or for want of an escape.
const NOT_READ_BACK: Cases = &[
    (
        "![a, b](https://example.com/i.png) ![c](i.png)",
        "!https://example.com/i.png|alt=a b! c (i.png)",
    ),
    ("[![ci](https://example.com/i.svg)](https://example.com)", "[ci|https://example.com]"),
    ("[`a[0]`](https://example.com)", r"{{a\[0\]}} ([https://example.com|https://example.com])"),
    ("1. a\n\n   |b|\n   |-|\n2. c", "# a\n{noformat}\nb\n-\n{noformat}\n# c"),
];

#[test]
fn each_case_has_its_markup() {
    let cases = [TEXT, EFFECTS, CODE, BLOCKS, LINKS, NOT_READ_BACK].concat();
    let markup =
        |markdown| convert(markdown, Format::Jira).replace('\u{2060}', "¤").replace('\u{a0}', "·");
    let found =
        cases.into_iter().map(|(markdown, expected)| (markdown, expected, markup(markdown)));
    let wrong: Vec<_> = found.filter(|(_, expected, markup)| markup != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

const PARSER: &str = "@atlaskit/editor-wikimarkup-transformer";
const PARSER_VERSION: &str = "12.2.2";

#[test]
#[ignore = "needs node and npm, and installs Atlassian's parser"]
fn atlassians_parser_reads_back_the_same_text_and_code() -> io::Result<()> {
    let cases = [TEXT, EFFECTS, CODE, BLOCKS, LINKS].concat().into_iter().map(|(it, _)| it.into());
    let mut random = Rng::with_seed(3);
    let sources: Vec<String> = cases.chain((0..3000).map(|_| dense_line(&mut random))).collect();
    let markup: Vec<_> = sources.iter().map(|source| convert(source, Format::Jira)).collect();
    let mut wrong = Vec::new();
    for ((source, markup), parsed) in sources.iter().zip(&markup).zip(parse(&markup)?) {
        let (mut meant, mut shown) = (Visible::default(), Visible::default());
        document::read(&[Part::Markdown(source.clone().into())], |block| meant.block(block));
        shown.node(&parsed, false);
        if meant != shown {
            wrong.push(format!("{source}\n{markup}\n{meant:?}\n{shown:?}\n"));
        }
    }
    assert!(
        wrong.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(12)].join("\n")
    );
    Ok(())
}

/// Punctuation within and between every kind of span, in every kind of block.
fn dense_line(random: &mut Rng) -> String {
    let pieces =
        r"a¦b¦y¦ ¦ ¦ ¦雪¦*¦_¦-¦+¦^¦~¦?¦!¦{¦}¦[¦]¦(¦)¦:¦;¦\¦#¦|¦code¦h1.¦D¦--¦{quote}¦[~a]¦http://a";
    let spans =
        ["@", "@", "**@**", "*@*", "~~@~~", "***@***", "`@`", "**`@`**", "[a@](https://a.b/c_d)"];
    let pieces: Vec<_> = pieces.split('¦').collect();
    let mut line = String::new();
    for _ in 0..random.usize(1..5) {
        let text: String =
            (0..random.usize(1..5)).filter_map(|_| random.choice(&pieces).copied()).collect();
        let span = spans[random.usize(..spans.len())];
        // As entities, so that the reader takes them for text.
        let entities =
            text.chars().map(|c| format!("&#{};", u32::from(c))).collect::<Vec<_>>().concat();
        line += &span.replace('@', if span.contains('`') { &text } else { &entities });
        line += if random.bool() { " " } else { "" };
    }
    ["@", "@", "- @\n- b", "> @", "|@|b|\n|-|-|", "## @", "a\n  @"][random.usize(..7)]
        .replace('@', &line)
}

/// As Atlassian Document Format.
fn parse(markup: &[String]) -> io::Result<Vec<Value>> {
    let folder = std::env::current_exe()?.with_file_name(format!("jira-parser-{PARSER_VERSION}"));
    if !folder.join("node_modules/.package-lock.json").exists() {
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args([
            "install",
            "--ignore-scripts",
            "--no-audit",
            &format!("{PARSER}@{PARSER_VERSION}"),
        ]);
        assert!(npm.arg("--prefix").arg(&folder).status()?.success(), "npm failed");
    }
    let script = format!(
        "const parser = new (require('{PARSER}').WikiMarkupTransformer)();
         const cases = JSON.parse(require('fs').readFileSync(0, 'utf8'));
         console.log(JSON.stringify(cases.map((markup) => parser.parse(markup))));"
    );
    let mut node = Command::new("node");
    node.args(["-e", &script]).current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut node = node.spawn()?;
    node.stdin.take().expect("it is piped").write_all(&serde_json::to_vec(markup)?)?;
    Ok(serde_json::from_slice(&node.wait_with_output()?.stdout)?)
}

/// Without white space. Only `text` may have word joiners taken out.
#[derive(Debug, Default, PartialEq)]
struct Visible {
    text: String,
    code: String,
}

impl Visible {
    fn push(&mut self, text: &str, is_code: bool) {
        let visible = text.chars().filter(|c| !c.is_whitespace());
        self.code.extend(visible.clone().filter(|_| is_code));
        self.text.extend(visible.filter(|&c| c != '\u{2060}'));
    }

    fn node(&mut self, node: &Value, in_code: bool) {
        let marks = node["marks"].as_array().into_iter().flatten();
        let is_code =
            in_code || node["type"] == "codeBlock" || marks.clone().any(|it| it["type"] == "code");
        self.push(node["text"].as_str().unwrap_or_default(), is_code);
        for (child, number) in node["content"].as_array().into_iter().flatten().zip(1..) {
            if node["type"] == "orderedList" {
                self.push(&format!("{number}."), false);
            }
            self.node(child, is_code);
        }
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Paragraph(content) | Block::Heading(_, content) => self.inlines(content),
            Block::Code { body, .. } => self.push(body, true),
            Block::Quote(blocks) => blocks.iter().for_each(|block| self.block(block)),
            Block::List(items) => items.iter().for_each(|item| {
                self.push(
                    &item.number.map(|number| format!("{number}.")).unwrap_or_default(),
                    false,
                );
                self.push(item.task_box(), false);
                item.blocks.iter().for_each(|block| self.block(block));
            }),
            Block::Table(table) => table.cells.iter().for_each(|cell| self.inlines(cell)),
            Block::Rule => {}
        }
    }

    fn inlines(&mut self, content: &[Inline]) {
        for inline in content {
            match inline {
                Inline::Code(code) => self.push(code, true),
                Inline::Styled(_, inner) => self.inlines(inner),
                Inline::Link(link) if link.is_web() => {
                    self.push(&text::inlines(&link.label), false);
                }
                other => self.push(&text::inlines(std::slice::from_ref(other)), false),
            }
        }
    }
}
