use super::*;
use crate::document::{Block, Code, Inline};

const SAMPLE: &str = "# Plan & <b>\n\nUse **`Vec<T>`**, *see* [docs](https://example.com/?a=1&b=\"2\"),\nwww.example.com or \
    ~~[this](JaVaScRiPt:alert(1))~~.[^n]\n\n3. Run:\n   ```sh\n   make <all>\n   ```\n   - [x] done\n4. > quoted\n   > twice\n\n\
    | 名前 | n |\n|---|--:|\n| a | 100 |\n\n<script>alert(1)</script>\n\n![x\" onerror=\"y](a.png) ![z](data:text/html,x)\n\n[^n]: A note.";

fn answer(markdown: &str) -> Part {
    Part::Markdown(markdown.to_owned().into())
}

pub fn convert(markdown: &str, format: Format) -> String {
    render(&[answer(markdown)], format, None).into()
}

#[test]
fn nothing_runs_in_html() {
    let mut html = Html::default();
    html.links_relative = true;
    document::read(&[answer(SAMPLE)], |block| html.write(block));
    insta::assert_snapshot!(html.output);
}

#[test]
fn text_keeps_lists_columns_and_addresses() {
    insta::assert_snapshot!(convert(SAMPLE, Format::Text));
}

#[test]
fn pasted_html_fetches_nothing_and_has_no_link_that_points_nowhere() {
    let markdown = "![logo](https://example.com/a.png) [![ci](https://example.com/b.svg)](https://example.com) \
        [main.rs](src/main.rs#L10) [a.rs](a.rs)";
    let Rich { html, text } = rich(&[answer(markdown)]);
    assert_eq!(
        html,
        "<p><a href=\"https://example.com/a.png\">logo</a> <a href=\"https://example.com\">ci</a> \
         main.rs (src/main.rs#L10) a.rs</p>\n"
    );
    assert_eq!(text, convert(markdown, Format::Text));
}

#[test]
fn in_text_code_stands_apart_from_the_next_step() {
    let markdown = "1. a\n   - b\n     ```\n     x\n     ```\n2. ```\n   y\n   ```\n3. c\n4. d";
    assert_eq!(convert(markdown, Format::Text), "1. a\n   - b\n\nx\n\n2.\ny\n\n3. c\n4. d");
}

#[test]
fn a_link_around_code_holds_no_code_element() {
    assert_eq!(
        rich(&[answer("[`api`](https://example.com)")]).html,
        "<p><a href=\"https://example.com\"><samp>api</samp></a></p>\n"
    );
}

#[test]
fn a_block_with_hebrew_or_arabic_takes_its_direction_from_its_text() {
    assert_eq!(
        rich(&[answer("מריצים את `npm test` ואז בודקים.\n\nPlain.\n\n2. مرحبا")]).html,
        "<p dir=\"auto\">מריצים את <code dir=\"ltr\">npm test</code> ואז בודקים.</p>\n<p>Plain.</p>\n\
         <ol dir=\"auto\" start=\"2\">\n<li style=\"unicode-bidi:plaintext\">مرحبا</li></ol>\n"
    );
}

#[test]
fn code_names_its_language_wherever_an_editor_looks_and_runs_from_left_to_right() {
    assert_eq!(
        rich(&[answer("```sh\necho שלום\n```")]).html,
        "<pre dir=\"ltr\" data-language=\"sh\"><code dir=\"ltr\" class=\"language-sh\" \
         data-language=\"sh\">echo שלום</code></pre>\n"
    );
}

#[test]
fn a_prompt_keeps_its_indentation() {
    let parts = [Part::Plain("Why?\nif ok:\n    run()".into())];
    let indented = format!("\n{}run()", "\u{a0}".repeat(4));
    assert!(render(&parts, Format::Jira, None).ends_with(&indented));
    assert!(rich(&parts).html.contains(&indented));
    assert!(rich(&parts).text.ends_with("\n    run()"));
}

#[test]
fn in_a_prompt_the_words_after_a_fenced_block_are_not_code() {
    let parts = [Part::Plain("```ts title=a.ts\nrun()\n```\nWhy?\n  ~~~c\n  b\n  ~~~\nSo?".into())];
    assert_eq!(
        render(&parts, Format::Jira, None),
        "```ts title=a.ts\nrun()\n```\nWhy?\n\n{code:c}\n  b\n{code}\n\nSo?"
    );
}

#[test]
fn a_prompt_is_not_markup_and_an_open_fence_swallows_no_later_part() {
    let parts = [answer("````\ncut"), Part::Heading("User"), Part::Plain("__init__\r\n# x".into())];
    assert_eq!(
        render(&parts, Format::Markdown, None),
        "````\ncut\n````\n\n## User\n\n__init__\r\n# x"
    );
    assert_eq!(render(&parts, Format::Text, None), "cut\n\nUser\n\n__init__\n# x");
    let parts = [answer("- ```\n  ends with its item\n"), answer("```\n```"), answer("b")];
    assert_eq!(
        render(&parts, Format::Markdown, None),
        "- ```\n  ends with its item\n\n```\n```\n\nb"
    );
}

#[test]
fn in_a_transcript_the_headings_of_an_answer_sit_below_the_speaker() {
    let parts =
        [Part::Heading("Assistant"), answer("A\n===\n\n```\n# code\n```\n> ## B\n\n##### C")];
    assert_eq!(
        render(&parts, Format::Markdown, None),
        "## Assistant\n\n### A\n\n```\n# code\n```\n> #### B\n\n###### C"
    );
    assert_eq!(
        render(&parts, Format::Jira, None),
        "h2. Assistant\n\nh3. A\n\n{noformat}\n# code\n{noformat}\n\n{quote}\nh4. B\n{quote}\n\nh6. C"
    );
    let parts = [Part::Heading("Assistant"), answer("## A"), answer("#### Low enough")];
    assert_eq!(render(&parts, Format::Markdown, None), "## Assistant\n\n### A\n\n#### Low enough");
}

#[test]
fn a_draft_is_converted_and_an_example_of_the_syntax_is_not() {
    let block =
        |language: &str| [Part::Code(Code { language: language.into(), body: "# A".into() })];
    assert_eq!(render(&block("md"), Format::Jira, None), "h1. A");
    assert_eq!(render(&block("md"), Format::Markdown, None), "# A");
    assert_eq!(render(&block("sh"), Format::Jira, None), "{code:sh}\n# A\n{code}");
    let draft = "```Markdown\n# Setup\n```sh\nmake\n```\nDone.\n```";
    assert_eq!(
        convert(&format!("Here:\n\n{draft}\n\nMore?"), Format::Jira),
        "Here:\n\nh1. Setup\n\n{code:sh}\nmake\n{code}\n\nDone.\n\nMore?"
    );
    for around in ["## Syntax", "A heading starts with a hash, and code stands between two fences:"]
    {
        let markup = convert(&format!("{around}\n{draft}"), Format::Jira);
        assert!(
            markup.ends_with("{noformat}\n# Setup\n```sh\nmake\n```\nDone.\n{noformat}"),
            "{markup}"
        );
    }
}

#[test]
fn the_reply_says_when_a_jira_field_is_too_small() {
    let warning = |text: String, format| warning(&text, format);
    assert_eq!(warning("雪".repeat(32_767), Format::Jira), None);
    assert!(warning("a".repeat(32_768), Format::Jira).is_some_and(|it| it.contains("32,767")));
    assert_eq!(warning("a".repeat(32_768), Format::Text), None);
}

#[test]
fn output_stays_in_proportion_and_deep_nesting_loses_nothing() {
    let header =
        format!("{}|\n{}|\n", format!("|{}", "h".repeat(100)).repeat(100), "|-".repeat(100));
    let awkward = [
        header.clone() + &"a\n".repeat(20_000) + "end",
        header + &format!("{}a|\n", "|".repeat(100)).repeat(400) + "end",
        format!("[{}end](https://example.com/{})", "a|".repeat(5_000), "b".repeat(5_000)),
        ">".repeat(50_000) + " end",
        "- ".repeat(50_000) + "end",
        "+ ".repeat(30_000) + "end",
        r"[^a\]]: > ".repeat(10_000) + "end",
        "[^a]: ".repeat(10_000) + "end",
        format!("{0}end{0}", "**".repeat(20_000)),
        format!("{}end{}", "![".repeat(20_000), "](a)".repeat(20_000)),
    ];
    for markdown in awkward {
        // The writers walk the tree by recursion, so its depth must be bounded.
        document::read(&[answer(&markdown)], |block| {
            assert!(depth(block) <= 101, "{markdown:.40}");
        });
        for format in [Format::Jira, Format::Html, Format::Text] {
            let output = convert(&markdown, format);
            assert!(output.len() < 10 * markdown.len(), "{markdown:.40} as {format:?}");
            assert!(output.contains("end"), "{markdown:.40} as {format:?}");
        }
    }
}

/// How many blocks and styles stand within each other.
fn depth(block: &Block) -> usize {
    fn inlines(content: &[Inline]) -> usize {
        let depth = |inline: &Inline| match inline {
            Inline::Styled(_, inner) => 1 + inlines(inner),
            Inline::Link(link) => 1 + inlines(&link.label),
            _ => 0,
        };
        content.iter().map(depth).max().unwrap_or(0)
    }
    let inner = match block {
        Block::Paragraph(content) | Block::Heading(_, content) => Some(inlines(content)),
        Block::Quote(blocks) => blocks.iter().map(depth).max(),
        Block::List(items) => items.iter().flat_map(|item| &item.blocks).map(depth).max(),
        Block::Table(table) => table.cells.iter().map(|cell| inlines(cell)).max(),
        Block::Code { .. } | Block::Rule => None,
    };
    1 + inner.unwrap_or(0)
}
