//! The frontmatter of a skill's file: the `key: value` lines between two lines of dashes at its
//! top.
//!
//! It is read line by line, as zot reads it, because a YAML parser rejects files that zot loads.

mod field;

use std::borrow::Cow;
use std::ops::Range;

use extension_kit::cli::unquote;
use memchr::{memchr, memmem};

pub use self::field::Field;

const FENCE: &str = "---";
const MARKER_KEYS: [&str; 2] = ["user-invocable", "user_invocable"];
const USER_ONLY_KEYS: [&str; 2] = ["disable-model-invocation", "disable_model_invocation"];

/// A file, or the start of one, as text with LF line ends.
pub struct Document<'a> {
    text: Cow<'a, str>,
    extent: Extent,
    pub obstacle: Option<Obstacle>,
}

/// Where a document's frontmatter stands.
enum Extent {
    Absent,
    /// The text ends before the frontmatter does, or before it is clear whether there is one.
    Unclosed,
    /// The bytes between the two lines of dashes.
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
        let extent = find_frontmatter(&text);
        Self { obstacle: obstacle.filter(|_| matches!(extent, Extent::Closed(_))), text, extent }
    }

    /// Whether the frontmatter may go on beyond these bytes.
    pub fn needs_more(&self) -> bool {
        matches!(self.extent, Extent::Unclosed)
    }

    pub fn frontmatter(&self) -> Frontmatter<'_> {
        match &self.extent {
            Extent::Closed(range) => Frontmatter::parse(&self.text[range.clone()]),
            Extent::Absent | Extent::Unclosed => Frontmatter::default(),
        }
    }

    pub fn body(&self) -> &str {
        match &self.extent {
            Extent::Closed(range) => self.text[range.end + 1..].trim_start_matches('-').trim(),
            Extent::Absent | Extent::Unclosed => self.text.trim_start_matches('\u{feff}').trim(),
        }
    }

    /// The body without the comments that it opens with, such as a licence. `None` if one of them
    /// does not end.
    pub fn instructions(&self) -> Option<&str> {
        after_comments(self.body())
    }

    /// As [`Frontmatter::marker`], but also finds a marker in the wrong place. There a `false`
    /// still counts, and anything else is reported as void.
    pub fn marker(&self, frontmatter: &Frontmatter) -> Marker {
        if frontmatter.user_invocable.is_some() {
            return frontmatter.marker();
        }
        let flaw = match self.extent {
            Extent::Closed(_) => Flaw::Indented,
            Extent::Unclosed => Flaw::Unclosed,
            Extent::Absent => Flaw::Outside,
        };
        match self.misplaced(MARKER_KEYS) {
            None => Marker::Absent,
            Some(field) if field.flag() == Some(false) => Marker::No,
            Some(_) => Marker::Void(flaw),
        }
    }

    /// Whether the file says `disable-model-invocation`. Its author wants to keep the model from
    /// acting alone, so the key counts in the wrong place too, and with any value but a clear no.
    pub fn is_for_user_only(&self, frontmatter: &Frontmatter) -> bool {
        let field = frontmatter.disable_model_invocation.or_else(|| self.misplaced(USER_ONLY_KEYS));
        field.is_some_and(|field| field.flag() != Some(false))
    }

    /// The first field with one of `keys` at any indentation. If the file has no closed
    /// frontmatter, all of its text is searched.
    fn misplaced(&self, keys: [&str; 2]) -> Option<Field<'_>> {
        let searched = match &self.extent {
            Extent::Closed(range) => &self.text[range.clone()],
            Extent::Unclosed | Extent::Absent => &self.text,
        };
        // Nearly every file has neither "invocable" nor "invocation", and is spared the slower
        // search.
        if !searched.contains("nvoca") && !searched.contains("NVOCA") {
            return None;
        }
        let mut pairs = searched.lines().filter_map(|line| line.split_once(':'));
        let (_, inline) = pairs.find(|(key, _)| is_one_of(key.trim(), keys))?;
        Some(Field { inline: inline.trim(), below: "" })
    }
}

/// What follows the HTML comments that `text` opens with. `None` if one of them does not end.
fn after_comments(mut text: &str) -> Option<&str> {
    while let Some(comment) = text.strip_prefix("<!--") {
        let (_, after) = comment.split_once("-->")?;
        text = after.trim_start();
    }
    Some(text)
}

/// As in zot, the frontmatter closes at the first later line that starts with three dashes.
fn find_frontmatter(text: &str) -> Extent {
    let rest = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let has_comment = rest.starts_with("<!--");
    let Some(rest) = after_comments(rest) else { return Extent::Unclosed };
    if !rest.starts_with(FENCE) {
        return if FENCE.starts_with(rest) { Extent::Unclosed } else { Extent::Absent };
    }
    let Some(line_end) = rest.find('\n') else { return Extent::Unclosed };
    let start = text.len() - rest.len() + line_end;
    let Some(length) = memmem::find(&text.as_bytes()[start..], b"\n---") else {
        return Extent::Unclosed;
    };
    // Below a comment, the dashes may also be two horizontal rules in the text. They count as a
    // frontmatter only if a key follows.
    let first_word = || text[start..start + length].split_whitespace().next().unwrap_or_default();
    if has_comment && !first_word().contains(':') {
        Extent::Absent
    } else {
        Extent::Closed(start..start + length)
    }
}

fn is_one_of(key: &str, keys: [&str; 2]) -> bool {
    keys.iter().any(|known| unquote(key).eq_ignore_ascii_case(known))
}

/// The fields that matter here. Only unindented keys count, and the last duplicate wins.
#[derive(Default)]
pub struct Frontmatter<'a> {
    pub name: Field<'a>,
    pub description: Field<'a>,
    pub argument_hint: Field<'a>,
    pub arguments: Option<Field<'a>>,
    pub agent: Field<'a>,
    user_invocable: Option<Field<'a>>,
    disable_model_invocation: Option<Field<'a>>,
}

impl<'a> Frontmatter<'a> {
    pub fn marker(&self) -> Marker {
        match self.user_invocable.map(Field::flag) {
            Some(Some(true)) => Marker::Yes,
            Some(Some(false)) => Marker::No,
            Some(None) => Marker::Void(Flaw::NoFlag),
            None => Marker::Absent,
        }
    }

    fn parse(mut unread: &'a str) -> Self {
        let continues_field =
            |line: &&str| line.starts_with([' ', '\t', '\r', '\n']) || line.starts_with("- ");
        let mut frontmatter = Self::default();
        while !unread.is_empty() {
            let (line, rest) = unread.split_once('\n').unwrap_or((unread, ""));
            let lines_below = rest.split_inclusive('\n').take_while(continues_field);
            let (below, rest) = rest.split_at(lines_below.map(str::len).sum());
            unread = rest;
            let Some((key, inline)) = line.split_once(':') else { continue };
            let field = Field { inline: inline.trim(), below };
            match key.trim_end() {
                "name" => frontmatter.name = field,
                "description" => frontmatter.description = field,
                "argument-hint" | "argument_hint" => frontmatter.argument_hint = field,
                "arguments" => frontmatter.arguments = Some(field),
                "agent" => frontmatter.agent = field,
                key if is_one_of(key, MARKER_KEYS) => frontmatter.user_invocable = Some(field),
                key if is_one_of(key, USER_ONLY_KEYS) => {
                    frontmatter.disable_model_invocation = Some(field);
                }
                _ => {}
            }
        }
        frontmatter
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
                Frontmatter::parse(&head).arguments.map(Field::names),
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
