//! The head of a skill's file. It is split by line as zot does, since YAML as a whole rejects files
//! that zot loads.

mod value;

use std::borrow::Cow;
use std::ops::Range;

use extension_kit::cli::unquote;
use memchr::{memchr, memmem};

pub use self::value::Value;

const FENCE: &str = "---";

/// A file, or the start of one, as text with LF line ends.
pub struct Document<'a> {
    text: Cow<'a, str>,
    split: Split,
    pub obstacle: Option<Obstacle>,
}

enum Split {
    Absent,
    /// More of the file could still open or close it.
    Unclosed,
    /// Where the entries stand.
    Closed(Range<usize>),
}

/// What hides a frontmatter from zot, though not from us.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Obstacle {
    #[error("the file starts with a byte order mark")]
    Bom,
    #[error("a comment stands above it")]
    Comment,
    #[error("the file has CR line ends")]
    CrLineEnds,
}

/// What a file says of `user-invocable`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    Yes,
    No,
    Absent,
    Void(Flaw),
}

/// Why a marker that stands in the file does not count.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Flaw {
    #[error("its frontmatter has no closing --- within 256 KiB")]
    Unclosed,
    #[error("a comment or other text stands above its frontmatter, or the opening --- is missing")]
    Outside,
    #[error("its marker is indented, so it belongs to another key")]
    Indented,
    #[error("its user-invocable is neither true nor false")]
    NoFlag,
}

impl<'a> Document<'a> {
    pub fn decode(bytes: &'a [u8]) -> Self {
        let (mut text, ..) = encoding_rs::UTF_8.decode(bytes);
        let first_line = text.trim_start().split('\n').next().unwrap_or_default();
        let obstacle = if encoding_rs::Encoding::for_bom(bytes).is_some() {
            Some(Obstacle::Bom)
        } else if first_line.starts_with("<!--") {
            Some(Obstacle::Comment)
        } else {
            first_line.trim_end().contains('\r').then_some(Obstacle::CrLineEnds)
        };
        if memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        let split = split(&text);
        Self { obstacle: obstacle.filter(|_| matches!(split, Split::Closed(_))), text, split }
    }

    /// Whether the frontmatter may go on beyond these bytes.
    pub fn needs_more(&self) -> bool {
        matches!(self.split, Split::Unclosed)
    }

    pub fn frontmatter(&self) -> Frontmatter<'_> {
        match &self.split {
            Split::Closed(entries) => Frontmatter::parse(&self.text[entries.clone()]),
            Split::Absent | Split::Unclosed => Frontmatter::default(),
        }
    }

    pub fn body(&self) -> &str {
        match &self.split {
            Split::Closed(entries) => self.text[entries.end + 1..].trim_start_matches('-').trim(),
            Split::Absent | Split::Unclosed => self.text.trim_start_matches('\u{feff}').trim(),
        }
    }

    /// As [`Frontmatter::marker`] of `entries`, but also finds a marker in the wrong place. There a
    /// `false` still counts, and anything else is reported as void.
    pub fn marker(&self, entries: &Frontmatter) -> Marker {
        if entries.user_invocable.is_some() {
            return entries.marker();
        }
        let (searched, flaw) = match &self.split {
            Split::Closed(entries) => (&self.text[entries.clone()], Flaw::Indented),
            Split::Unclosed => (&*self.text, Flaw::Unclosed),
            Split::Absent => (&*self.text, Flaw::Outside),
        };
        let mut pairs = searched.lines().filter_map(|line| line.split_once(':'));
        let Some((_, inline)) = pairs.find(|(key, _)| is_marker(key.trim())) else {
            return Marker::Absent;
        };
        let says_no = Value { inline: inline.trim(), below: "" }.flag() == Some(false);
        if says_no { Marker::No } else { Marker::Void(flaw) }
    }
}

/// As for zot, the frontmatter closes at the first later line that starts with three dashes.
fn split(text: &str) -> Split {
    let mut rest = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let has_comment = rest.starts_with("<!--");
    while let Some(comment) = rest.strip_prefix("<!--") {
        let Some((_, after)) = comment.split_once("-->") else { return Split::Unclosed };
        rest = after.trim_start();
    }
    if !rest.starts_with(FENCE) {
        return if FENCE.starts_with(rest) { Split::Unclosed } else { Split::Absent };
    }
    let Some(line_end) = rest.find('\n') else { return Split::Unclosed };
    let start = text.len() - rest.len() + line_end;
    let Some(length) = memmem::find(&text.as_bytes()[start..], b"\n---") else {
        return Split::Unclosed;
    };
    // Below a comment, dashes may also be a rule in the text.
    let first_word = || text[start..start + length].split_whitespace().next().unwrap_or_default();
    if has_comment && !first_word().contains(':') {
        Split::Absent
    } else {
        Split::Closed(start..start + length)
    }
}

fn is_marker(key: &str) -> bool {
    ["user-invocable", "user_invocable"].iter().any(|name| unquote(key).eq_ignore_ascii_case(name))
}

/// The entries that matter here. Only unindented keys count, and the last duplicate wins.
#[derive(Default)]
pub struct Frontmatter<'a> {
    pub name: Value<'a>,
    pub description: Value<'a>,
    pub argument_hint: Value<'a>,
    pub arguments: Option<Value<'a>>,
    user_invocable: Option<Value<'a>>,
}

impl<'a> Frontmatter<'a> {
    pub fn marker(&self) -> Marker {
        match self.user_invocable.map(Value::flag) {
            Some(Some(true)) => Marker::Yes,
            Some(Some(false)) => Marker::No,
            Some(None) => Marker::Void(Flaw::NoFlag),
            None => Marker::Absent,
        }
    }

    fn parse(mut head: &'a str) -> Self {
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
                key if is_marker(key) => entries.user_invocable = Some(value),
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
        for (file, name, body) in [
            ("\n \n--- x\r\nname: a\r\n----\nbody", "a", "body"),
            ("---\n---\nname: a\n---\nbody", "", "name: a\n---\nbody"),
            ("---\nname: a\n", "", "---\nname: a"),
            ("# Title\n---\nname: a\n---\n", "", "# Title\n---\nname: a\n---"),
            ("<!-- a -->\n---\nStep one\n---\nb", "", "<!-- a -->\n---\nStep one\n---\nb"),
            ("<!-- kept -->\nbody", "", "<!-- kept -->\nbody"),
        ] {
            let document = Document::decode(file.as_bytes());
            assert_eq!((&*document.frontmatter().name.text(), document.body()), (name, body));
        }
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
        let of_file = |file: &str| {
            let document = Document::decode(file.as_bytes());
            document.marker(&document.frontmatter())
        };
        let marker = |head: &str| of_file(&format!("---\n{head}\n---\n"));
        for yes in
            ["true", "\"True\"", "yes", "ON", "true # why", "'true' #why", "true #why", "\n  true"]
        {
            assert_eq!(marker(&format!("user_invocable: {yes}")), Marker::Yes, "{yes}");
        }
        assert_eq!(marker("user-invocable: true\nuser-invocable: no"), Marker::No);
        assert_eq!(marker("# user-invocable: true"), Marker::Absent);
        assert_eq!(marker("user-invocable: maybe"), Marker::Void(Flaw::NoFlag));
        assert_eq!(marker("metadata:\n  user-invocable: true"), Marker::Void(Flaw::Indented));
        assert_eq!(marker("metadata:\n  user-invocable: false"), Marker::No);
        assert_eq!(of_file("# Title\n---\nuser-invocable: true\n---"), Marker::Void(Flaw::Outside));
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
