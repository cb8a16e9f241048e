use fastrand::Rng;

use super::*;
use crate::format::{self, Format};

fn answer(markdown: &str) -> [Part; 1] {
    [Part::Markdown(markdown.to_owned().into())]
}

fn convert(markdown: &str, format: Format) -> String {
    format::render(&answer(markdown), format, None).into()
}

/// The HTML for `markdown` on one line, without the tags around a lone paragraph, and with `·` for
/// each no-break space.
fn html(markdown: &str) -> String {
    let html = format::rich(&answer(markdown)).html.replace(">\n", ">").replace("\n<", "<");
    let html = html.replace('\u{a0}', "·");
    let inner = html.strip_prefix("<p>").and_then(|html| html.strip_suffix("</p>"));
    inner.filter(|inner| !inner.contains("<p>")).unwrap_or(&html).into()
}

/// Checks that each Markdown gives its HTML, also with a byte order mark and CRLF line endings.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (markdown, expected) in cases {
        assert_eq!(html(markdown), *expected, "{markdown}");
        assert_eq!(html(&format!("\u{feff}{}", markdown.replace('\n', "\r\n"))), *expected);
    }
}

/// Checks that nothing in each case is read as markup.
#[track_caller]
fn check_as_written(cases: &[&str]) {
    for markdown in cases {
        let escaped = markdown.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        check(&[(markdown, &escaped.replace('\n', "<br>"))]);
    }
}

fn sections(source: &str) -> Vec<Excerpt> {
    Contents::of(source).sections()
}

fn tables(source: &str) -> Vec<Excerpt> {
    Contents::of(source).tables()
}

#[test]
fn every_newline_breaks_the_line() {
    check_as_written(&[
        "✅ build\n❌ lint",
        "git checkout -b feature/a-long-name-for-a-branch\ngit push",
        "It uses the\nJira API",
        "a <b\nc> d",
    ]);
    check(&[
        ("> **a**\n> b", "<blockquote><p><strong>a</strong><br>b</p></blockquote>"),
        ("a `b\nc` d", "a <code>b</code><br><code>c</code> d"),
        ("> `b\n> c`", "<blockquote><p><code>b</code><br><code>c</code></p></blockquote>"),
        ("a <B\n    c\n    >", "a &lt;B<br>c<br>&gt;"),
    ]);
}

#[test]
fn a_line_keeps_its_indentation() {
    check(&[
        ("src/\n│   └── a\n    │   └── b  c", "src/<br>│···└── a<br>····│···└── b  c"),
        ("a\n|   +-- b\n| c\n\t**d**", "a<br>|···+-- b<br>| c<br>····<strong>d</strong>"),
        ("- src/\n    a\n  b", "<ul><li>src/<br>··a<br>b</li></ul>"),
        ("> src/\n>   a", "<blockquote><p>src/<br>··a</p></blockquote>"),
        ("<ul>\n  <li>", "&lt;ul&gt;<br>··&lt;li&gt;"),
        ("a <br> b", "a <br>b"),
    ]);
}

#[test]
fn a_link_keeps_its_address_whatever_is_masked_in_it() {
    let cases = [
        (
            "[the docs][__init__]\n\n[__init__]: https://a.b/_c_?d&amp;e",
            "the docs (https://a.b/_c_?d&e)",
        ),
        ("[__init__] [__main__]\n\n[__main__]: /m\n[__init__]: /i", "__init__ (/i) __main__ (/m)"),
        (r"[log](C:\Users\kim\R&amp;D\a.txt)", r"log (C:\Users\kim\R&D\a.txt)"),
        (r#"[log](<C:\My App\R&amp;D\.a> "title")"#, r"log (C:\My App\R&D\.a)"),
        (r"[log](C:\R&amp;D\a 'title')", r"log (C:\R&D\a)"),
        (r"[a](b_(c)__d__&amp;e) [f](g\_h)", "a (b_(c)__d__&e) f (g_h)"),
        ("Edited [a.ts](/srv/My App/src/a.ts).", "Edited a.ts (/srv/My App/src/a.ts)."),
        (r"[a](C:\Program Files (x86)\_b\a.txt)", r"a (C:\Program Files (x86)\_b\a.txt)"),
        ("[a](/b 'c') [d](/e (f))", "a (/b) d (/e)"),
    ];
    for (markdown, expected) in cases {
        assert_eq!(convert(markdown, Format::Text), expected);
    }
    check_as_written(&["f[i](a / b) g[j](c/d, e) [1](see above)"]);
}

#[test]
fn steps_show_the_numbers_that_were_written() {
    check(&[
        (
            "1. Install:\n```\nmake\n```\n2. Test",
            "<ol><li>Install:<pre><code>make</code></pre></li><li>Test</li></ol>",
        ),
        (
            "1. a\n  - b\n2. c\n- d",
            "<ol><li>a<ul><li>b</li></ul></li><li>c<ul><li>d</li></ul></li></ol>",
        ),
        ("1. a\n\n- b", "<ol><li>a</li></ol><ul><li>b</li></ul>"),
        (
            "1. a\n  1. b\n  2. c\n2. d",
            "<ol><li>a<ol><li>b</li><li>c</li></ol></li><li>d</li></ol>",
        ),
        ("1. a\n\nprose\n2. b", "<ol><li>a</li></ol><p>prose</p><ol start=\"2\"><li>b</li></ol>"),
        (
            "Then:\n14. a\n16. b",
            "<p>Then:</p><ol start=\"14\"><li>a</li></ol><ol start=\"16\"><li>b</li></ol>",
        ),
        ("1. a\n1. b", "<ol><li>a</li><li>b</li></ol>"),
        ("1. a\n2. b\n\n1. c", "<ol><li>a</li><li>b</li></ol><ol><li>c</li></ol>"),
        ("Then do\n4. a", "<p>Then do</p><ol start=\"4\"><li>a</li></ol>"),
    ]);
}

#[test]
fn formulas_stay_as_written_and_prices_are_none() {
    check_as_written(&[
        r"$\mathbf{x}_{i} + \mathbf{y}_{j}$ and $a^*$, $b^*$ and $ \{x\} $",
        r"\(O(n)\), \[x\] and \[ a \\[2pt] *b* \] and $$a *b*$$",
        "$$\na\n=\n- b \\\\\n$$",
        "\\[\n1. a_{i}\n\\]",
    ]);
    check(&[
        ("$5 *or* $10, *$5*/*$6*", "$5 <em>or</em> $10, <em>$5</em>/<em>$6</em>"),
        ("*$A* and *${B}* and *$C*", "<em>$A</em> and <em>${B}</em> and <em>$C</em>"),
        ("($$) *a* ($$)\nUS$ *b*$", "($$) <em>a</em> ($$)<br>US$ <em>b</em>$"),
        ("\\(a\n\n*b*\\)", "<p>(a</p><p><em>b</em>)</p>"),
        (r"\*a\* \[1\] \[a word\] \$5 a\_b", "*a* [1] [a word] $5 a_b"),
    ]);
}

#[test]
fn paths_names_globs_and_products_stay_as_written() {
    check_as_written(&[
        r"Saved to C:\Users\kim\.zot\_out\a.txt",
        r"\\server\share\_a_ and %APPDATA%\.zot and C:\Program Files\_x\",
        "Edit pkg/__init__.py, __FILE__ and src/_a_/b",
        "*args and a[i]*b, COUNT(*) or COUNT(*), '*' or '*'",
        "<2*3*4>, a*b*c, (a+b)*(c+d)*e and x**2 + y**2",
        "src/**/*.ts, **/node_modules/**, *.test.*, a-*.log and b-*.log, src/*test*",
        "/* a */ b /* c */ ~/.a:~/.b",
    ]);
    check(&[
        (
            "__Note__ __two words__ _a_/_b_",
            "<strong>Note</strong> <strong>two words</strong> <em>a</em>/<em>b</em>",
        ),
        (
            "**For *ser*ializing and *de*serializing**",
            "<strong>For <em>ser</em>ializing and <em>de</em>serializing</strong>",
        ),
        (
            "un**believ**able *a*/*b* non-*c*",
            "un<strong>believ</strong>able <em>a</em>/<em>b</em> non-<em>c</em>",
        ),
        (
            "**.env** **/copy** **src/**/*.ts**",
            "<strong>.env</strong> <strong>/copy</strong> <strong>src/**/*.ts</strong>",
        ),
        (r"**C:\dir\** *so 2*3 is*", r"<strong>C:\dir\</strong> <em>so 2*3 is</em>"),
        (r"_*a*_ *b (*c*)* \\*d*", r"<em><em>a</em></em> <em>b (<em>c</em>)</em> \<em>d</em>"),
        (r"a\\b \\host <*a*>", r"a\b \\host &lt;<em>a</em>&gt;"),
        ("## #12 Title", "<h2>#12 Title</h2>"),
    ]);
}

#[test]
fn emphasis_works_beside_punctuation_in_any_script() {
    check(&[
        ("**警告：**请先备份", "<strong>警告：</strong>请先备份"),
        ("これは**「重要」**です", "これは<strong>「重要」</strong>です"),
        ("***스크립트(script)***는", "<em><strong>스크립트(script)</strong></em>는"),
        ("用**`a`**来", "用<strong><code>a</code></strong>来"),
        (
            "**Note:**text **`Vec`**s",
            "<strong>Note:</strong>text <strong><code>Vec</code></strong>s",
        ),
        ("~~旧：~~新", "<del>旧：</del>新"),
    ]);
}

#[test]
fn a_bare_address_ends_where_the_sentence_goes_on() {
    let cases = [
        ("见", "https://example.com/a", "，然后"),
        ("", "https://example.com", "입니다"),
        ("", "https://example.com/", "を参照"),
        ("", "https://example.com/wiki/日本語", "。"),
        ("", "https://example.com/Zürich", "—so"),
        ("(", "https://example.com/_a_/b_(c)", ")."),
        ("[", "https://example.com/?a[]=1", "]"),
    ];
    for (before, url, after) in cases {
        check(&[(
            &format!("{before}{url}{after}"),
            &format!("{before}<a href=\"{url}\">{url}</a>{after}"),
        )]);
    }
    check(&[
        (
            "**www.example.com**:",
            "<strong><a href=\"http://www.example.com\">www.example.com</a></strong>:",
        ),
        ("<https://a.example/**>", "<a href=\"https://a.example/**\">https://a.example/**</a>"),
        ("_a.b@example.com_", "<em><a href=\"mailto:a.b@example.com\">a.b@example.com</a></em>"),
        (
            "[https://a.example](https://b.example/_c_)",
            "<a href=\"https://b.example/_c_\">https://a.example</a>",
        ),
    ]);
    check_as_written(&["git@example.com:a/b.git postgres://a:b@example.com a@b"]);
}

#[test]
fn a_table_loses_no_cell_and_splits_no_code() {
    let cells = |markdown: &str| convert(markdown, Format::Text);
    assert_eq!(
        cells("| `a | b` | c |\n|-|-|\n| `d|e\\|f` | $|g|$ |"),
        "a | b  c\n-----  -----\nd|e|f  $|g|$"
    );
    assert_eq!(cells("a|b\n-|-\n` | `\nc|d|e\nf"), "a  b\n-  ---\n`  `\nc  d|e\nf");
}

#[test]
fn a_miscounted_row_of_dashes_still_makes_a_table() {
    for dashes in ["|---|---|", "|-|-|", "| --- | :-- | --- | --- |"] {
        let markdown = format!("| Name | Port | Host |\n{dashes}\n| db | 5433 | a |");
        let table = "Name  Port  Host\n----  ----  ----\ndb    5433  a";
        assert_eq!(convert(&markdown, Format::Text), table);
        assert_eq!(tables(&markdown)[0].markdown, markdown);
    }
    assert_eq!(convert("|a|b|c|\n|-|\n|d|e|f|", Format::Text), "a  b|c\n-  ---\nd  e|f");
}

#[test]
fn alerts_and_details_get_titles_and_other_html_stays_visible() {
    let title = "<strong>Full log</strong><br>It <em>failed</em>.";
    check(&[
        (
            "> [!WARNING]\n> It drops.",
            "<blockquote><p><strong>Warning</strong></p><p>It drops.</p></blockquote>",
        ),
        ("> [!tip]\n> Try", "<blockquote><p><strong>Tip</strong></p><p>Try</p></blockquote>"),
        (
            "<details>\n<summary>Full log</summary>\n\nIt *failed*.\n\n</details>",
            "<p><strong>Full log</strong></p><p>It <em>failed</em>.</p>",
        ),
        ("<details open><summary><b>Full log</b></summary>\nIt *failed*.\n</details>", title),
        ("<details>\n<summary>\nFull log\n</summary>\nIt *failed*.</details>", title),
        ("<answer>\n*a*\n</answer>", "&lt;answer&gt;<br><em>a</em><br>&lt;/answer&gt;"),
    ]);
    check_as_written(&[
        "<details> hides <b>text</b>",
        "/// <summary>C#</summary>",
        "[!NOTE] a",
        "<div>\n<p>*a*</p>",
        "<pre>\n*a*\n</pre>",
    ]);
}

#[test]
fn a_definition_that_nothing_uses_stays_visible() {
    let link = "<a href=\"https://example.com\">";
    check(&[
        (
            "[a][B]\n\n[Name]: Kim\n[b]: https://example.com\n[//]: # (comment)",
            &format!("<p>{link}a</a></p><p>[Name]: Kim</p>"),
        ),
        ("[1]: https://example.com", &format!("[1]: {link}https://example.com</a>")),
        ("[log]: /var/a\n\n[log]: /var/b", "<p>[log]: /var/a</p><p>[log]: /var/b</p>"),
        ("[INFO]: it is *up*", "[INFO]: it is <em>up</em>"),
        ("[a]: b\n    c\n[d]: e", "<p>[a]: b</p><pre><code>c</code></pre><p>[d]: e</p>"),
        ("[^]: a\n\n  [^b]: c", "<p>[^]: a</p><p>[b] c</p>"),
        ("[Fixes]: #123", "[Fixes]: #123"),
        ("[two\nlines]: /a", "<p>[two</p><p>lines]: /a</p>"),
        ("<!--\n```\n-->\n\n[log]: /a", "<p>&lt;!--<br>```<br>--&gt;</p><p>[log]: /a</p>"),
        (
            "> [!TIP]\n> - [x] a\n>\n> [log]: /a\n\n```\n[b]: c\n```",
            "<blockquote><p><strong>Tip</strong></p><ul><li>☑ a</li></ul><p>[log]: /a</p>\
             </blockquote><pre><code>[b]: c</code></pre>",
        ),
    ]);
}

#[test]
fn escaped_backticks_stay_within_their_code() {
    check(&[
        (
            r#"`Id int \`json:"id"\`` in `User`"#,
            r#"<code>Id int \`json:"id"\`</code> in <code>User</code>"#,
        ),
        (r"`\` and `C:\`", r"<code>\</code> and <code>C:\</code>"),
    ]);
}

#[test]
fn code_comes_out_exactly() {
    let text = "1. Run:\n\n   ```make title\n   all:\n   \tcc  a.c \n\n   ```\n\nx\n\n    not fenced\n\n> ~~~\n> ```\r\n> b\r\n\n````\nopen";
    let code = |language: &str, body: &str| Code { language: language.into(), body: body.into() };
    assert_eq!(
        code_blocks(text),
        [code("make", "all:\n\tcc  a.c \n"), code("", "```\r\nb"), code("", "open")]
    );
}

#[test]
fn fences_pair_as_they_were_meant() {
    let cases: [(&str, &[&str]); 8] = [
        (
            "```md\n# A\n```sh\nb\n```\nDone.\n```\n\n```\nc\n```",
            &["# A\n```sh\nb\n```\nDone.", "c"],
        ),
        ("```md\nRun:\n```\nb\n```\n```", &["Run:\n```\nb\n```"]),
        ("```md\na\n```\ntext\n```\nb\n```", &["a", "b"]),
        ("```\n```sh\n```\n\n```\nb\n```", &["```sh", "b"]),
        ("```sh\na\n```sh\nb\n```", &["a\n```sh\nb"]),
        ("1. a\n   ```sh\nb\n    c\n   ```\n2. d", &["b\n c"]),
        ("1. a\n   ```sh\n   b\n```\n2. c", &["b"]),
        ("1. a\n   ```sh\n   b\n- c\n\n```\nd\n```", &["b", "d"]),
    ];
    for (markdown, bodies) in cases {
        let found: Vec<_> = code_blocks(markdown).into_iter().map(|code| code.body).collect();
        assert_eq!(found, bodies, "{markdown}");
    }
}

#[test]
fn sections_and_tables_stand_alone() {
    let pairs = |excerpts: Vec<Excerpt>| -> Vec<[String; 2]> {
        excerpts.into_iter().map(|it| [it.title, it.markdown]).collect()
    };
    let text = "Hi\n# T\n## *A* `b`\nx[^n]\n### c\n> ## d\n\n---\n## E\n- > | f | [g] |\n  > |-|-|\n  > |1|2|\n\n\
        # Notes\n# \n[g]: /g\n\n[^n]: [G]\n";
    assert_eq!(
        pairs(sections(&text.replace("# Notes\n# \n", ""))),
        [
            ["A b", "## *A* `b`\nx[^n]\n### c\n> ## d\n\n[g]: /g\n\n[^n]: [G]"],
            ["c", "### c\n> ## d"],
            ["E", "## E\n- > | f | [g] |\n  > |-|-|\n  > |1|2|\n\n[g]: /g\n\n[^n]: [G]"],
        ]
    );
    assert_eq!(pairs(tables(text)), [["f, g", "| f | [g] |\n|-|-|\n|1|2|\n\n[g]: /g"]]);
    assert_eq!(pairs(sections("a\n### B\nc")), [["B", "### B\nc"]]);
    assert_eq!(pairs(sections("Hi\n```md\n# A\nbbb\n# C\n```")), [["A", "# A\nbbb"], ["C", "# C"]]);
    assert_eq!(pairs(sections("# A\n> ***")), [["A", "# A\n> ***"]]);
    assert_eq!(sections("none"), []);
    let repeats = "# A[^n]\n".repeat(2_000) + "\n[^n]: " + &"x".repeat(50_000);
    assert_eq!(sections(&repeats)[0].markdown, "# A[^n]");
}

#[test]
fn subsections_follow_their_section_and_bold_lines_stand_in_for_headings() {
    let titles = |source: &str| {
        let titles = sections(source).into_iter().map(|it| ">".repeat(it.depth) + &it.title);
        titles.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(titles("# Plan\n## A\n#### a\n### b\n#### c\n## B\n**No**\nx"), "A >a >b >>c B");
    assert_eq!(titles("### a\n### b\n## Summary"), "a b Summary");
    assert_eq!(titles("# A\n## b"), "A >b");
    let bold = "Done.\n\n**Summary**\n- **a**\n- b\n**The `x` test:**\n**Not** this\n\n---\n\n\
        **Next**:\n```\n**code**\n```\n> **quoted**\n\n**Shall I go on?**\n";
    for line_end in ["\n", "\r\n", "\r"] {
        let source = bold.replace('\n', line_end);
        assert_eq!(titles(&source), "Summary The x test Next");
        assert_eq!(
            sections(&source)[1].markdown,
            format!("**The `x` test:**{line_end}**Not** this")
        );
    }
}

#[test]
fn a_table_is_found_between_any_line_ends() {
    for line_end in ["\n", "\r\n", "\r"] {
        let found =
            tables(&"Ports:\n\n> | a | b |\n> |-|-|\n> | 1 | 2 |\n".replace('\n', line_end));
        assert_eq!(found[0].markdown, "| a | b |\n|-|-|\n| 1 | 2 |".replace('\n', line_end));
    }
}

/// What random documents are made of. Each field lists its choices with `¦` between them.
struct Pieces {
    /// Every line starts with one of these.
    margins: &'static str,
    /// Half of the lines go on with one of these.
    lines: &'static str,
    /// The other lines go on with several of these.
    inlines: &'static str,
}

impl Pieces {
    /// A random document. Each `W` in it has become a numbered word, `W1w`, `W2w` and so on, so that
    /// a test can tell if one is lost.
    fn generate(&self, random: &mut Rng) -> String {
        let mut text = String::new();
        for _ in 0..random.usize(1..12) {
            let content = if random.bool() {
                vec![self.lines]
            } else {
                vec![self.inlines; random.usize(1..8)]
            };
            for choices in [self.margins].into_iter().chain(content) {
                text.extend(random.choice(choices.split('¦').collect::<Vec<_>>()));
            }
            text.push('\n');
        }
        let mut between_words = text.split('W');
        let start = between_words.next().unwrap_or_default().to_owned();
        between_words.zip(1..).fold(start, |all, (after, number)| format!("{all}W{number}w{after}"))
    }
}

/// No piece holds `x` or `%`, so one in the output has come from the mask.
#[test]
fn no_format_crashes_or_changes_the_text() {
    let pieces = Pieces {
        margins: "¦¦¦¦ ¦  ¦    ¦\t¦> ¦- ¦1. ¦2) ¦  - ¦- [ ] ¦> 3. ",
        lines: "¦¦¦```¦```sh¦~~~¦---¦===¦# W¦| W | W |¦|---|--:|¦W | W | W¦<div>¦<!-- W¦-->¦<details>¦\
         <summary>W</summary>¦[!NOTE]¦$$¦[ref]: /r?a&amp;b¦[^note]: W¦[__id__]: /__r__¦[W]: /W",
        inlines: "W¦W¦W¦ ¦ ¦*¦**¦_¦~~¦`¦\\¦[¦]¦{¦}¦|¦!¦-¦<¦>¦$¦\\(¦\\)¦：¦雪¦:D¦[ref]¦[^note]¦<br>¦www.a.b¦\
         [W](https://a.b/c_d)¦![W](https://a.b/i.png)¦[W][__id__]¦[W](C:\\W\\R&amp;D)¦[W](/W W/a)¦\
          ¤C:\\W\\.W¤ ¦ ¤/__W__.py¤ ¦ ¤~/W?{W}¤ ",
    };
    let mut random = Rng::with_seed(2);
    for _ in 0..2000 {
        let text = pieces.generate(&mut random);
        // What follows a fence is its language, not text.
        let prose: String = text
            .split_inclusive('\n')
            .filter(|line| !line.contains("```") && !line.contains("~~~"))
            .collect();
        let words = (1..=text.matches('W').count()).map(|number| format!("W{number}w"));
        let words: Vec<_> = words.filter(|word| prose.contains(word)).collect();
        let [jira, html, plain] =
            [Format::Jira, Format::Html, Format::Text].map(|it| convert(&text, it));
        for output in [&jira, &html, &plain] {
            for word in &words {
                assert!(output.contains(word), "{word} of {text:?} is not in {output:?}");
            }
        }
        assert!(!plain.contains(['x', '%']), "{text:?} has become {plain:?}");
        // What stands between two `¤` must arrive with all its punctuation. A document with a fence
        // is exempt, since the fence's line may have taken some of the text.
        for exact in prose.split('¤').skip(1).step_by(2).filter(|_| prose == text) {
            assert!(plain.contains(exact), "{exact} of {text:?} is not in {plain:?}");
        }
        for mark in ['{', '}', '：', '雪'] {
            let count = |text: &str| text.matches(mark).count();
            assert!(count(&plain) >= count(&prose), "{text:?} has lost a {mark} in {plain:?}");
        }
    }
}

/// The `markdown` crate shares no code with pulldown-cmark, so it can check our reading. The pieces
/// avoid the places where we depart from the specification on purpose.
#[test]
fn an_independent_reader_finds_the_same_structure() {
    let pieces = Pieces {
        margins: "\n¦\n¦\n> ¦\n- ¦\n* ¦\n> - ¦\n- > ¦\n## ¦\n- W\n  - ",
        lines: "W¦W\n\n```sh\nW *W*\n\n W\n```¦W\n\n| W | *W* |\n|-|-|\n| `W` | W \\| W |¦W\n\n---¦W\n\n# W",
        inlines: "W ¦*W* ¦**W** ¦_W W_ ¦~~W~~ ¦`*W*` ¦`` ` `` ¦***W** W* ¦\\*W ¦&amp; ¦W_W ¦2 * 3 ¦[*W*](https://example.com/a_b) ¦\
         <https://example.com> ¦www.example.com/a, ¦(https://example.com/b) ¦a@example.com ",
    };
    let shape = |html: &str| {
        let ours = " border=\"1\" cellpadding=\"6\" style=\"border-collapse:collapse\"";
        let layout = [
            ours,
            " data-language=\"sh\"",
            "<p>",
            "</p>",
            "<thead>",
            "</thead>",
            "<tbody>",
            "</tbody>",
            " /",
            "\n",
        ];
        layout.iter().fold(html.to_owned(), |html, layout| html.replace(layout, ""))
    };
    let mut random = Rng::with_seed(1);
    for _ in 0..300 {
        let text = pieces.generate(&mut random);
        let theirs =
            markdown::to_html_with_options(&text, &markdown::Options::gfm()).expect("no MDX");
        assert_eq!(shape(&format::rich(&answer(&text)).html), shape(&theirs), "{text}");
    }
}
