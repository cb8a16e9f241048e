//! What can be copied by itself: an answer, its parts, and the commands of its turn.

use std::rc::Rc;

use extension_kit::screen::{self, count};

use crate::document::{self, Contents, Excerpt, Part};
use crate::request::What;

pub struct Choice {
    pub what: What,
    /// What follows the word that asks for it, such as the `2.1` of `section 2.1`.
    pub number: String,
    /// A heading or a table's columns. For code, its language or how it failed.
    pub title: String,
    pub part: Part,
}

/// The whole answer, and then its code blocks, sections and tables.
pub fn of_answer(markdown: &Rc<String>) -> Vec<Choice> {
    let part = Part::Markdown(markdown.clone());
    let mut choices =
        vec![Choice { what: What::Answer, number: String::new(), title: String::new(), part }];
    for (index, code) in document::code_blocks(markdown).into_iter().enumerate() {
        let (number, title) = ((index + 1).to_string(), code.language.clone());
        choices.push(Choice { what: What::Code, number, title, part: Part::Code(code) });
    }
    let contents = Contents::of(markdown);
    for (what, excerpts) in [(What::Section, contents.sections()), (What::Table, contents.tables())]
    {
        let mut counters = Vec::new();
        for Excerpt { title, depth, markdown } in excerpts {
            counters.resize(depth + 1, 0);
            counters[depth] += 1;
            let number = counters.iter().map(usize::to_string).collect::<Vec<_>>().join(".");
            choices.push(Choice { what, number, title, part: Part::Markdown(markdown.into()) });
        }
    }
    choices
}

/// For the shell, where each choice is known by its words.
pub fn table(choices: &[Choice]) -> String {
    let width = screen::Size::default().width;
    let line = |choice: &Choice| {
        let words = format!("{} {}", choice.what.word(), choice.number);
        screen::fit(&format!("{words:<13} {}", choice.summary(width)), width) + "\n"
    };
    choices.iter().map(line).collect()
}

impl Choice {
    /// How many sections hold it.
    pub fn depth(&self) -> usize {
        self.number.matches('.').count()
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
        format!("{:>9}  {}{about}", count(lines, "line"), "  ".repeat(self.depth()))
    }
}
