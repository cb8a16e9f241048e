//! Seeded properties over awkward Markdown.

use std::panic::catch_unwind;

use fastrand::Rng;
use markdown::mdast::Node;

use super::lower::{self, Definition, Links};
use super::*;
use crate::format;

const MARGINS: &[&str] = &[
    "", "", "", "", "", "", " ", "  ", "   ", "    ", "\t", "> ", "- ", "* ", "1. ", "2) ", "  - ",
    "- [x] ",
];
const LINES: &[&str] = &[
    "",
    "",
    "",
    "",
    "```",
    "```sh",
    "~~~",
    "````",
    "---",
    "===",
    "***",
    "# W",
    "| W | W |",
    "|---|--:|",
    "W | W",
    "<div>",
    "</div>",
    "<!-- W",
    "-->",
    "<pre>",
    "</pre>",
    "<x a='b'>",
    "[ref]: https://example.com/r",
    "[^note]: W",
];
const INLINES: &[&str] = &[
    "W",
    "W",
    "W",
    "W",
    " ",
    " ",
    " ",
    "*",
    "**",
    "_",
    "~~",
    "`",
    "\\",
    "[",
    "]",
    "(",
    ")",
    "{",
    "}",
    "|",
    "!",
    "-",
    "<",
    ">",
    "[ref]",
    "[W][REF]",
    "[^note]",
    "[W](https://example.com/a_b)",
    "![W](https://example.com/i.png)",
    "<br>",
    "雪",
    ":D",
    "  ",
];

/// A document in which every `W` has become a word of its own: `w1w`, `w2w`.
fn awkward(random: &mut Rng) -> (String, usize) {
    let mut text = String::new();
    for _ in 0..random.usize(1..12) {
        let pick = |random: &mut Rng, from: &[&'static str]| from[random.usize(..from.len())];
        (0..random.usize(1..3)).for_each(|_| text.push_str(pick(random, MARGINS)));
        if random.bool() {
            text.push_str(pick(random, LINES));
        } else {
            (0..random.usize(1..8)).for_each(|_| text.push_str(pick(random, INLINES)));
        }
        text.push('\n');
    }
    let words = text.matches('W').count();
    ((1..=words).fold(text, |text, word| text.replacen('W', &format!("w{word}w"), 1)), words)
}

pub fn blocks_of(markdown: &str) -> Parsed {
    parse(&[Part::Markdown(markdown.to_owned().into())])
}

/// `None` where the parser panics.
fn whole(markdown: &str) -> Option<(Node, Vec<Block>)> {
    let root = catch_unwind(|| parse::tree(markdown)).ok()??;
    let mut links = Links::default();
    for Definition { label, url } in lower::definitions(&root) {
        if let Some(url) = url {
            links.define(label, url);
        }
    }
    let blocks = lower::blocks(root.children()?, &links)?;
    Some((root, blocks))
}

/// Where the parser, given a whole document, departs from the Markdown specification: what came
/// before changes how it reads an empty item, a list that starts at 2, a lone tag, indented code
/// in a new container or after prose, a tab in code, and a line that leaves a container.
/// A cut removes that influence.
fn trips_the_parser(text: &str) -> bool {
    let lines: Vec<_> = scanner::scan(text).collect();
    let trips = |line: &str| {
        let content = line.trim_start_matches(|c| " \t>-*1.".contains(c));
        let margin = line[..line.len() - content.len()].trim_start();
        let is_empty_item = content.is_empty()
            && margin.split([' ', '\t', '>']).any(|word| ["-", "*", "1."].contains(&word));
        let is_lone_tag = content.starts_with('<')
            && content.trim_end().ends_with('>')
            && !content.contains("div");
        is_empty_item
            || is_lone_tag
            || content.starts_with("2)")
            || margin.contains('\t')
            || margin.contains("     ")
    };
    let leaves_without_a_marker = |pair: &[scanner::Line]| {
        let is_unclosed_code = matches!(pair[0].role, scanner::Role::Code { .. });
        let is_bare = pair[1].start == scanner::Start::Block && !pair[0].text.trim().is_empty();
        pair[0].depth > 0
            && (is_bare || is_unclosed_code && pair[1].start != scanner::Start::Nothing)
    };
    let is_indented_prose = |line: &scanner::Line| {
        let is_indented =
            line.text.starts_with("    ") || line.text.trim_start_matches(' ').starts_with('\t');
        is_indented
            && line.depth == 0
            && (line.start, line.role) == (scanner::Start::Nothing, scanner::Role::Other)
    };
    let splits_a_tab = |line: &scanner::Line| {
        matches!(line.role, scanner::Role::Code { .. }) && line.text.contains('\t')
    };
    lines.iter().any(|line| trips(line.text) || splits_a_tab(line) || is_indented_prose(line))
        || lines.windows(2).any(leaves_without_a_marker)
}

fn fenced(node: &Node, source: &str) -> Vec<String> {
    match node {
        Node::Code(code) => {
            let start = code.position.as_ref().map_or(0, |at| at.start.offset);
            let is_fenced =
                source[start..].starts_with("```") || source[start..].starts_with("~~~");
            is_fenced.then(|| code.value.trim_end().to_owned()).into_iter().collect()
        }
        _ => {
            node.children().into_iter().flatten().flat_map(|child| fenced(child, source)).collect()
        }
    }
}

#[test]
fn parsing_in_pieces_equals_parsing_whole() {
    let mut random = Rng::with_seed(1);
    let mut compared = 0;
    for text in std::iter::repeat_with(|| awkward(&mut random).0)
        .take(6000)
        .filter(|text| !trips_the_parser(text))
    {
        let Some((root, blocks)) = whole(&text) else { continue };
        assert_eq!(blocks_of(&text).blocks, blocks, "{text:?}");
        let bodies: Vec<_> =
            code_blocks(&text).iter().map(|code| code.body.trim_end().to_owned()).collect();
        assert_eq!(bodies, fenced(&root, &text), "{text:?}");
        compared += 1;
    }
    assert!(compared > 1000, "only {compared} documents were compared");
}

#[test]
fn long_lists_and_tables_are_joined_again() {
    let list = "3. item [ref]\n   - inner[^n]\n".repeat(100);
    let table =
        "intro\n| a | b |\n|---|--:|\n".to_owned() + &"| *c* | [ref] |\nshort\n".repeat(200);
    let text = format!("{list}\n{table}\n> [Ref]: https://example.com\n\n[^n]: note\n");
    assert!(pieces::cut(&text).len() > 105);
    assert_eq!(Some(blocks_of(&text).blocks), whole(&text).map(|(_, blocks)| blocks));
}

#[test]
fn no_format_crashes_or_drops_a_word() {
    let mut random = Rng::with_seed(2);
    for _ in 0..2000 {
        let (text, words) = awkward(&mut random);
        let blocks = blocks_of(&text).blocks;
        // A fence's language, an address and a definition's title are not text.
        let is_text = |word: &String| {
            let (before, _) = text.split_once(word).unwrap_or_default();
            let line = before.rsplit('\n').next().unwrap_or("");
            !["```", "~~~", "](", "[ref]:"].iter().any(|start| line.contains(start))
                && !before.contains("/r\n")
        };
        for output in [
            format::jira::render(&blocks),
            format::html::fragment(&blocks),
            format::text::render(&blocks),
        ] {
            for word in (1..=words).map(|word| format!("w{word}w")).filter(is_text) {
                assert!(output.contains(&word), "{word} of {text:?} is not in {output:?}");
            }
        }
    }
}

#[test]
fn what_panics_the_parser_as_a_whole_converts() {
    let text = |markdown| format::text::render(&blocks_of(markdown).blocks);
    assert_eq!(text("1. Run:\n   ```sh\n   make\n- next\n"), "1. Run:\nmake\n\n- next");
    assert_eq!(text("Title\n---\n---\nText\n---\n"), "Title\n\n---\n\nText");
}

#[test]
fn a_piece_past_a_limit_goes_out_as_it_is_and_the_rest_converts() {
    let past_a_limit = [
        "x".repeat(pieces::MOST_BYTES + 1),
        ">".repeat(scanner::MOST_LEVELS + 1) + " deep",
        ">".repeat(50_000),
        format!("{0}x{0}", "**".repeat(33)),
        format!("{}|\n{}|", "|a".repeat(101), "|-".repeat(101)),
    ];
    for bad in past_a_limit {
        let parsed = blocks_of(&format!("# A\n\n{bad}\n\n*b*\n"));
        assert_eq!(parsed.unparsed, 1, "{bad:.20}");
        assert!(
            format::jira::render(&parsed.blocks)
                == format!("h1. A\n\n{{noformat}}\n{bad}\n{{noformat}}\n\n_b_")
        );
    }
    let at_the_limits =
        format!("{}\n\n{} deep", "x".repeat(pieces::MOST_BYTES), ">".repeat(scanner::MOST_LEVELS));
    assert_eq!(blocks_of(&at_the_limits).unparsed, 0);
}

#[test]
fn code_comes_out_exactly() {
    let text = "1. Run:\n\n   ```make title\n   all:\n   \tcc  a.c \n\n   ```\n\n    not fenced\n\n> ~~~\n> ```\r\n> b\n\n````\nopen";
    let code = |language: &str, body: &str| Code { language: language.into(), body: body.into() };
    assert_eq!(
        code_blocks(text),
        [code("make", "all:\n\tcc  a.c \n"), code("", "```\r\nb"), code("", "open")]
    );
    assert_eq!(closing_fence(text).as_deref(), Some("````"));
    assert_eq!(closing_fence("- ```\n  ends with its item"), None);
}
