//! The parts of an answer that can be copied by themselves.

use std::cell::OnceCell;
use std::num::NonZeroUsize;
use std::rc::Rc;

use extension_kit::screen::{self, count};

use crate::document::{self, Contents, Excerpt, Part};
use crate::request::{PartKind, What};

/// The whole answer, and then its parts.
pub struct Choices {
    /// Counted from the end.
    pub answer: NonZeroUsize,
    pub list: Vec<Choice>,
}

pub struct Choice {
    /// The request for it.
    pub what: What,
    name: String,
    /// A language, a heading, or a table's columns.
    title: String,
    pub part: Part,
}

impl PartKind {
    /// The parts of this kind in `markdown`, each with its title.
    pub fn find(self, markdown: &str) -> Vec<(String, Part)> {
        self.find_with(markdown, &OnceCell::new())
    }

    /// `outline` is read when it is first needed, and kept for the next kind.
    fn find_with<'a>(
        self,
        markdown: &'a str,
        outline: &OnceCell<Contents<'a>>,
    ) -> Vec<(String, Part)> {
        let outline = || outline.get_or_init(|| Contents::of(markdown));
        let excerpts = match self {
            Self::Section => outline().sections(),
            Self::Table => outline().tables(),
            Self::Code => {
                let blocks = document::code_blocks(markdown).into_iter();
                return blocks.map(|code| (code.language.clone(), Part::Code(code))).collect();
            }
        };
        let part = |Excerpt { title, markdown, .. }| (title, Part::Markdown(Rc::new(markdown)));
        excerpts.into_iter().filter(|it| it.depth == 0).map(part).collect()
    }
}

impl Choices {
    /// Parts of the kind `first` come first, so that the Kth of them is choice K.
    pub fn of(answer: NonZeroUsize, markdown: &Rc<String>, first: PartKind) -> Self {
        let (what, part) = (What::Answer(answer), Part::Markdown(markdown.clone()));
        let mut list =
            vec![Choice { what, name: "full answer".into(), title: String::new(), part }];
        let mut kinds = [PartKind::Code, PartKind::Section, PartKind::Table];
        kinds.sort_by_key(|&kind| kind != first);
        let outline = OnceCell::new();
        for kind in kinds {
            let parts = kind.find_with(markdown, &outline);
            list.extend(parts.into_iter().zip(1..).map(|((title, part), number)| {
                let what = What::Part { answer, kind, number: NonZeroUsize::new(number) };
                Choice { what, name: format!("{} {number}", kind.word()), title, part }
            }));
        }
        Self { answer, list }
    }

    pub fn table(&self) -> String {
        let width = screen::Size::default().width;
        self.list.iter().map(|choice| choice.summary(width) + "\n").collect()
    }
}

impl Choice {
    pub fn summary(&self, width: usize) -> String {
        let text = self.part.text();
        let first = screen::fit(text.trim_start().lines().next().unwrap_or(""), width);
        let about = match (&self.part, self.title.as_str()) {
            (_, "") => first,
            (Part::Code(_), language) => format!("{}: {first}", screen::fit(language, 12)),
            (_, title) => screen::fit(title, width),
        };
        let lines = memchr::memchr_iter(b'\n', text.trim_end().as_bytes()).count() + 1;
        screen::fit(&format!("{:<11} {:>9}  {about}", self.name, count(lines, "line")), width)
    }
}
