//! What can be copied by itself: an answer, its parts, and the commands of its turn.

use std::num::NonZeroUsize;
use std::rc::Rc;

use extension_kit::screen::{self, count};

use crate::document::{self, Code, Contents, Excerpt, Part};
use crate::request::{PartKind, What};

/// The whole answer, and then the rest.
pub struct Choices {
    /// Counted from the end.
    pub answer: NonZeroUsize,
    pub list: Vec<Choice>,
}

pub struct Choice {
    /// The request for it.
    pub what: What,
    /// The words that ask for it, such as `section` and `2.1`.
    pub word: &'static str,
    pub number: String,
    /// How many sections hold it.
    pub depth: usize,
    /// A heading or a table's columns. For code, its language or how it failed.
    title: String,
    pub part: Part,
}

impl PartKind {
    /// The parts of this kind in `markdown`, which is that `answer`.
    pub fn find(self, answer: NonZeroUsize, markdown: &str) -> Vec<Choice> {
        if self != Self::Code {
            return self.excerpts(answer, &Contents::of(markdown));
        }
        let blocks = document::code_blocks(markdown).into_iter();
        self.numbered(answer, blocks.map(|code| (0, code.language.clone(), Part::Code(code))))
    }

    fn excerpts(self, answer: NonZeroUsize, contents: &Contents) -> Vec<Choice> {
        let excerpts = if self == Self::Table { contents.tables() } else { contents.sections() };
        let part =
            |Excerpt { title, depth, markdown }| (depth, title, Part::Markdown(markdown.into()));
        self.numbered(answer, excerpts.into_iter().map(part))
    }

    /// Each of `parts` comes with its depth and its title.
    fn numbered(
        self,
        answer: NonZeroUsize,
        parts: impl Iterator<Item = (usize, String, Part)>,
    ) -> Vec<Choice> {
        let (mut choices, mut counters) = (Vec::new(), Vec::<usize>::new());
        for (depth, title, part) in parts {
            counters.resize(depth + 1, 0);
            counters[depth] += 1;
            let number = counters.iter().map(usize::to_string).collect::<Vec<_>>().join(".");
            let what = What::Part { answer, kind: self, number: Some(number.clone()) };
            choices.push(Choice { what, word: self.word(), number, depth, title, part });
        }
        choices
    }
}

impl Choices {
    /// The parts of the `kind` that was asked for are already found, and come first.
    pub fn of(
        answer: NonZeroUsize,
        markdown: &Rc<String>,
        kind: PartKind,
        found: Vec<Choice>,
    ) -> Self {
        let mut list =
            vec![Choice::new(What::Answer(answer), "answer", Part::Markdown(markdown.clone()))];
        list.extend(found);
        if kind != PartKind::Code {
            list.extend(PartKind::Code.find(answer, markdown));
        }
        let contents = Contents::of(markdown);
        for other in [PartKind::Section, PartKind::Table] {
            if other != kind {
                list.extend(other.excerpts(answer, &contents));
            }
        }
        Self { answer, list }
    }

    /// For the shell, where each choice is known by its words.
    pub fn table(&self) -> String {
        let width = screen::Size::default().width;
        let line = |choice: &Choice| {
            let words = format!("{} {}", choice.word, choice.number);
            screen::fit(&format!("{words:<13} {}", choice.summary(width)), width) + "\n"
        };
        self.list.iter().map(line).collect()
    }
}

impl Choice {
    fn new(what: What, word: &'static str, part: Part) -> Self {
        Self { what, word, number: String::new(), depth: 0, title: String::new(), part }
    }

    pub fn of_command(number: NonZeroUsize, command: Code, failure: Option<String>) -> Self {
        let choice = Self::new(What::Command(number), "cmd", Part::Code(command));
        Self { number: number.to_string(), title: failure.unwrap_or_default(), ..choice }
    }

    pub fn summary(&self, width: usize) -> String {
        let text = self.part.text();
        let first = screen::fit(text.trim_start().lines().next().unwrap_or(""), width);
        let about = match (&self.part, self.title.as_str()) {
            (_, "") => first,
            (Part::Code(_), title) => format!("{}: {first}", screen::fit(title, 12)),
            (_, title) => screen::fit(title, width),
        };
        let lines = memchr::memchr_iter(b'\n', text.trim_end().as_bytes()).count() + 1;
        format!("{:>9}  {}{about}", count(lines, "line"), "  ".repeat(self.depth))
    }
}
