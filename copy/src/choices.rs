//! What can be copied by itself: an answer, its parts, and the commands of its turn.

use std::rc::Rc;

use extension_kit::screen::{self, count};

use crate::document::{self, Contents, Excerpt, Part};
use crate::request::What;

pub struct Choice {
    pub what: What,
    /// What follows the word that asks for it, such as the `2.1` of `section 2.1`.
    pub number: String,
    /// A section's heading, a table's columns, a code block's language, or how a command failed.
    pub title: String,
    pub part: Part,
}

/// The whole answer, and then its code blocks, sections and tables.
pub fn of_answer(markdown: &Rc<String>) -> Vec<Choice> {
    let part = Part::Markdown(markdown.clone());
    let mut choices =
        vec![Choice { what: What::Answer, number: String::new(), title: String::new(), part }];
    for (index, code) in document::code_blocks(markdown).into_iter().enumerate() {
        let number = (index + 1).to_string();
        let title = code.language.clone();
        choices.push(Choice { what: What::Code, number, title, part: Part::Code(code) });
    }
    let contents = Contents::of(markdown);
    for (what, excerpts) in [(What::Section, contents.sections()), (What::Table, contents.tables())]
    {
        // One counter for each level, so that `[2, 1]` is section 2.1.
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

/// The list that the shell's `pick` prints for the `nth` answer from the end.
pub fn table(choices: &[Choice], nth: usize) -> String {
    let width = screen::Size::default().width;
    let column = words_width(choices, nth);
    let line = |choice: &Choice| screen::fit(&choice.row(nth, column, width), width) + "\n";
    choices.iter().map(line).collect()
}

/// How wide the first column of [`Choice::row`] must be for these choices.
pub fn words_width(choices: &[Choice], nth: usize) -> usize {
    choices.iter().map(|choice| choice.words(nth).len()).max().unwrap_or(0)
}

impl Choice {
    /// The words that ask for this choice, if it belongs to the `nth` answer from the end.
    fn words(&self, nth: usize) -> String {
        let word = self.what.word();
        let number = &self.number;
        match self.what {
            What::Answer if nth == 1 => word.into(),
            What::Answer => format!("{word} {nth}"),
            // Commands are counted from the end of the conversation, and not within an answer.
            _ if nth == 1 || self.what == What::Command => format!("{word} {number}"),
            _ => format!("answer {nth} {word} {number}"),
        }
    }

    /// Its line in a list, such as `code 2    5 lines  sh: make test`.
    pub fn row(&self, nth: usize, words_width: usize, width: usize) -> String {
        format!("{:<words_width$} {}", self.words(nth), self.summary(width))
    }

    /// How many sections hold it.
    pub fn depth(&self) -> usize {
        self.number.matches('.').count()
    }

    fn summary(&self, width: usize) -> String {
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
