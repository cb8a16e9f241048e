//! In the expected markup, `¤` stands for the word joiner, and `·` for a no-break space.

mod atlassian;

use crate::format::Format;
use crate::format::tests::convert;

/// Pairs of Markdown and the markup that it must give.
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

/// For these, Jira Cloud shows other characters than the source has, on purpose or for want of an
/// escape. So they are left out of the test with Atlassian's parser.
const NOT_READ_BACK: Cases = &[
    (
        "![a, b](https://example.com/i.png) ![c](i.png)",
        "!https://example.com/i.png|alt=a b! c (i.png)",
    ),
    ("[![ci](https://example.com/i.svg)](https://example.com)", "[ci|https://example.com]"),
    ("[`a[0]`](https://example.com)", r"{{a\[0\]}} ([https://example.com|https://example.com])"),
    ("1. a\n\n   |b|\n   |-|\n2. c", "# a\n{noformat}\nb\n-\n{noformat}\n# c"),
];

fn markup_of(markdown: &str) -> String {
    convert(markdown, Format::Jira).replace('\u{2060}', "¤").replace('\u{a0}', "·")
}

#[test]
fn each_case_has_its_markup() {
    for (markdown, expected) in [TEXT, EFFECTS, CODE, BLOCKS, LINKS, NOT_READ_BACK].concat() {
        assert_eq!(markup_of(markdown), expected, "{markdown}");
    }
}

#[test]
fn the_examples_in_the_modules_documentation_are_true() {
    let check = |file: &str, input_label: &str, output_label: &str| {
        let lines_after = |label: &str| -> Vec<_> {
            file.lines().filter_map(|line| Some(line.strip_prefix(label)?.trim())).collect()
        };
        let markups: Vec<_> = lines_after(input_label).into_iter().map(markup_of).collect();
        assert!(!markups.is_empty());
        assert_eq!(markups, lines_after(output_label));
    };
    check(include_str!("../jira.rs"), "//! markdown:", "//! markup:");
    check(include_str!("scanner.rs"), "//! text:", "//! jira:");
}
