//! `¤` stands for the word joiner.

use crate::document::tests::blocks_of;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (markdown, expected) in cases {
        assert_eq!(
            super::render(&blocks_of(markdown).blocks).replace('\u{2060}', "¤"),
            *expected,
            "{markdown}"
        );
    }
}

#[test]
fn faults_that_users_of_other_converters_reported() {
    check(&[
        ("Wrap it in {code} tags", r"Wrap it in \{code\} tags"),
        ("`/u/{id}`", r"{{/u/\{id\}}}"),
        ("`git`-based pre- and post-hooks", r"{{git}}\-based pre\- and post-hooks"),
        ("```toml\na = 1\n```", "{noformat}\na = 1\n{noformat}"),
        ("```bash\nls -l (a_b)\n```", "{code:bash}\nls -l (a_b)\n{code}"),
        ("|x|y|z|\n|-|-|-|\n|a||c|", "||x||y||z||\n|a| |c|"),
        ("`load_user_row`", "{{load_user_row}}"),
    ]);
}

#[test]
fn text_that_is_no_markup_is_left_alone() {
    let plain = [
        "Vec<String> and a_b, well-known 2 * 3 + 4 - 1",
        "~5 or ~10 min, 50% @me #1 a | b",
        "Yes! Why?? --force C++ (see it) a:b",
    ];
    check(&plain.map(|text| (text, text)));
}

#[test]
fn a_backslash_stands_only_before_what_it_escapes() {
    check(&[
        (
            r"\[~user\] \*a\* +b+ ^c^ \~d\~ ??e?? !f.png!",
            r"\[\~user\] \*a\* \+b\+ \^c\^ \~d\~ \?\?e\?\? \!f.png\!",
        ),
        (r"C:\dir\file", r"C:\dir\file"),
        (r"a\\\\b \\{ end\", r"a\¤\b \¤\{ end\¤"),
    ]);
}

#[test]
fn entities_stay_as_typed() {
    check(&[("`&amp;` &amp;#92; R&D", "{{&¤amp;}} &¤#92; R&D")]);
}

#[test]
fn effects_get_braces_where_they_touch_a_word() {
    check(&[
        ("**a** *b* ~~c~~ ***d***", "*a* _b_ -c- _*d*_"),
        ("un**believ**able", "un{*}believ{*}able"),
        ("“*a*” 雪**b**雪", "“{_}a{_}” 雪{*}b{*}雪"),
        ("`Vec`s", "{{{}Vec{}}}s"),
        ("**a\\\nb**", "*a*\n*b*"),
        ("*a *b* c*", "_a b c_"),
    ]);
}

#[test]
fn inline_code_is_escaped_inside_and_keeps_clean_edges() {
    check(&[("`*a*` `-v`", r"{{\*a\*}} {{-v}}"), ("a` b`", "a {{b}}"), (r"`dir\`", r"{{dir\¤}}")]);
}

#[test]
fn inline_code_never_spells_a_macro_and_no_image_spans_cells() {
    check(&[
        ("`code` `color:red` `colors`", "{{{}code{}}} {{{}color:red{}}} {{colors}}"),
        ("|`!=`|`!=`|\n|-|-|", r"||{{\!=}}||{{\!=}}||"),
    ]);
}

#[test]
fn nothing_becomes_an_icon() {
    check(&[
        ("f(x) (on) (x)y :) ;) :-(", r"f\(x) \(on) (x)y :\) ;\) :\-("),
        (":D :P :Done", ":¤D :¤P :Done"),
        ("**f(x) :)**", r"*f\(¤x) :¤\)*"),
    ]);
}

#[test]
fn nothing_becomes_a_dash_or_a_block() {
    check(&[
        ("a -- b --- c", r"a \-\- b \-\-\- c"),
        ("h1. x\n\nbq. y", "h1¤. x\n\nbq¤. y"),
        ("\\* a\\\n\\# b\\\n| c", "\\* a\n\\# b\n\\| c"),
        ("[h2. x](https://example.com)", "[h2¤. x|https://example.com]"),
    ]);
}

#[test]
fn soft_wraps_join_and_hard_breaks_stay() {
    check(&[("a\nb  \nc<br>d\n\n---\n\n## e", "a b\nc\nd\n\n----\n\nh2. e")]);
}

#[test]
fn list_markers_spell_their_ancestry_and_no_blank_line_ends_a_list() {
    check(&[
        (
            "1. a\n\n   b\n   - c\n     ```sh\n     x\n\n     y\n     ```\n2. d",
            "# a\nb\n#* c\n{code:sh}\nx\n\ny\n{code}\n# d",
        ),
        ("- [x] a\n- [ ] b\n-\n- - c", "* ☑ a\n* ☐ b\n* ¤\n* ¤\n** c"),
        ("1. a\n\n   |b|\n   |-|\n2. c", "# a\n{noformat}\nb\n-\n{noformat}\n# c"),
    ]);
}

#[test]
fn cells_keep_pipes_breaks_and_their_number() {
    check(&[(
        "|a|b|\n|-|-|\n|c\\|d|e<br>f|\n|g|\n|h|i|j|",
        "||a||b||\n|c\\|d|e \\\\ f|\n|g| |\n|h|i|j|",
    )]);
}

#[test]
fn a_code_macro_suits_its_language_and_body() {
    check(&[
        ("```shell\na\n```\n```YML\nb\n```", "{code:bash}\na\n{code}\n\n{code:yaml}\nb\n{code}"),
        ("```rust\na\n```\n\n    b", "{noformat}\na\n{noformat}\n\n{noformat}\nb\n{noformat}"),
        ("```java\n{code}\n```", "{noformat}\n{code}\n{noformat}"),
        ("```\n{noformat}\n```", "{code:none}\n{noformat}\n{code}"),
        (
            "```\n{code}\n{noformat}\n```",
            "{noformat}\n{code}\n{noformat}\n{code:none}\n{noformat}\n{code}",
        ),
    ]);
}

#[test]
fn quotes_never_nest() {
    check(&[
        ("> a\n> > b", "{quote}\na\n\nb\n{quote}"),
        ("> ```\n> {quote}\n> ```", "{noformat}\n{quote}\n{noformat}"),
    ]);
}

#[test]
fn addresses_carry_no_escapes_and_only_web_addresses_link() {
    check(&[
        ("see https://example.com/_a_/-b-?q=1.", "see https://example.com/_a_/-b-?q=1."),
        ("(https://example.com/a_b)", "([https://example.com/a_b])"),
        (
            "[a][r] [b](<https://example.com/x y|z>)\n\n[r]: https://example.com/r_1",
            "[a|https://example.com/r_1] [b|https://example.com/x%20y%7Cz]",
        ),
        ("[a[1]](https://example.com)", r"[a|https://example.com]\[[1|https://example.com]\]"),
        ("[a](src/main.rs) [b](javascript:c)", "a (src/main.rs) b (javascript:c)"),
        (
            "![a, b](https://example.com/i.png) ![c](i.png)",
            "!https://example.com/i.png|alt=a b! c (i.png)",
        ),
        ("[![ci](https://example.com/i.svg)](https://example.com)", "[ci|https://example.com]"),
    ]);
}

#[test]
fn footnotes_and_raw_html_are_visible_text() {
    check(&[
        ("a[^n]\n\n[^n]: b", "a{^}\\[n\\]{^}\n\n\\[n\\] b"),
        ("<div>\n*{a}*\n</div>", "<div>\n\\*\\{a\\}\\*\n</div>"),
    ]);
}
