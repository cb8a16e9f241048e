//! The head of a SKILL.md. It is split by line as zot does, since YAML as a whole rejects files
//! that zot loads.

mod value;

use memchr::memmem;

pub use self::value::Value;

/// How a file divides.
#[derive(Debug, PartialEq)]
pub enum Split<'a> {
    Absent,
    /// More of the file could still close it.
    Unclosed,
    Closed {
        head: &'a [u8],
        body: &'a [u8],
    },
}

pub fn split(file: &[u8]) -> Split<'_> {
    let start = file.iter().position(|byte| !b" \t\r\n".contains(byte)).unwrap_or(file.len());
    let Some(rest) = file[start..].strip_prefix(b"---") else {
        return if b"---".starts_with(&file[start..]) { Split::Unclosed } else { Split::Absent };
    };
    let rest = memchr::memchr(b'\n', rest).map_or(rest, |end| &rest[end + 1..]);
    match memmem::find(rest, b"\n---") {
        Some(end) => Split::Closed { head: &rest[..end], body: &rest[end + "\n---".len()..] },
        None => Split::Unclosed,
    }
}

/// The entries that matter here. Only unindented keys count, and the last duplicate wins.
#[derive(Default)]
pub struct Frontmatter<'a> {
    pub name: Value<'a>,
    pub description: Value<'a>,
    pub argument_hint: Value<'a>,
    pub arguments: Option<Value<'a>>,
    pub user_invocable: Value<'a>,
}

impl<'a> Frontmatter<'a> {
    pub fn parse(mut head: &'a str) -> Self {
        let continues =
            |line: &&str| line.starts_with([' ', '\t', '\r', '\n']) || line.starts_with("- ");
        let mut entries = Self::default();
        while !head.is_empty() {
            let (line, rest) = head.split_once('\n').unwrap_or((head, ""));
            let (below, rest) =
                rest.split_at(rest.split_inclusive('\n').take_while(continues).map(str::len).sum());
            head = rest;
            let Some((key, inline)) = line.split_once(':') else { continue };
            let value = Value { inline: inline.trim(), below };
            match key.trim_end() {
                "name" => entries.name = value,
                "description" => entries.description = value,
                "argument-hint" | "argument_hint" => entries.argument_hint = value,
                "arguments" => entries.arguments = Some(value),
                "user-invocable" | "user_invocable" => entries.user_invocable = value,
                _ => {}
            }
        }
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_head_opens_and_closes_where_zot_says() {
        assert_eq!(
            split(b"\n \n--- x\r\na: b\r\n----\nbody"),
            Split::Closed { head: b"a: b\r", body: b"-\nbody" }
        );
        assert_eq!(split(b"---\na: b\n"), Split::Unclosed);
        assert_eq!(split(b"# Title\n---\na: b\n---\n"), Split::Absent);
    }

    #[test]
    fn text_reads_as_people_type_it() {
        let cases = [
            ("Use when: tests fail", "Use when: tests fail"),
            ("[file]", "[file]"),
            ("[from] [to]", "[from] [to]"),
            (">-\n  one\n  two", "one two"),
            ("| # note\r\n\tone\r\n\r\n\ttwo\r", "one two"),
            ("one\n  two", "one two"),
            ("\n  \"one\n  two\"", "one two"),
            ("take seat #12 now # soon", "take seat #12 now"),
            (r#""say \"hi\" \u00e9" # note"#, "say \"hi\" é"),
            ("'it''s'", "it's"),
            (r#""C:\path""#, r"C:\path"),
            ("\"quoted\" and more", "\"quoted\" and more"),
            ("first\ndescription:\tlast", "last"),
            ("*alias", "*alias"),
        ];
        for (typed, meant) in cases {
            assert_eq!(
                Frontmatter::parse(&format!("description: {typed}\nname: x")).description.text(),
                meant
            );
        }
    }

    #[test]
    fn the_marker_takes_any_yes_or_no_but_only_at_the_top_level() {
        let marker = |head: &str| Frontmatter::parse(head).user_invocable.flag();
        for yes in
            ["true", "\"True\"", "yes", "ON", "true # why", "'true' #why", "true #why", "\n  true"]
        {
            assert_eq!(marker(&format!("user_invocable: {yes}")), Some(true), "{yes}");
        }
        assert_eq!(marker("user-invocable: true\nuser-invocable: no"), Some(false));
        assert_eq!(marker("metadata:\n  user-invocable: true"), None);
        assert_eq!(marker("  user-invocable: true\n# user-invocable: true"), None);
    }

    #[test]
    fn argument_names_come_in_three_shapes() {
        for typed in [
            "a b",
            "[a, \"b\"] # c",
            "\n- a\n- b",
            "\n  - name: a\n    description: x y\n  - name: b",
        ] {
            let head = format!("arguments: {typed}");
            assert_eq!(
                Frontmatter::parse(&head).arguments.map(Value::names),
                Some(vec!["a".into(), "b".into()])
            );
        }
    }

    #[test]
    fn aliases_never_reach_the_yaml_parser() {
        let level = |n: usize| format!("k{n}: &k{n} [{}]", format!("*k{},", n - 1).repeat(9));
        let bomb: Vec<_> = ["k0: &k0 [x]".into()].into_iter().chain((1..20).map(level)).collect();
        for (start, between) in [("\"x\"", "\r"), ("\"x\"", "\n  "), ("", "\n  "), ("|9", "\n  ")] {
            let head = format!("description: {start}{between}{}", bomb.join(between));
            assert!(Frontmatter::parse(&head).description.text().contains("*k18"));
        }
    }
}
