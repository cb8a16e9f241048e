//! The panel of `/copy pick`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use shared_protocol::screen::{Cursor, Line, Panel, Size};
use shared_protocol::{Key, screen};

use crate::conversation::Conversation;
use crate::deliver::{Context, Receipt};
use crate::document::Code;
use crate::error::Error;
use crate::request::{Destination, Request, What};
use crate::select::{self, Answer};
use crate::settings::Settings;

const LIST_ROWS: usize = 5;

pub(super) struct Picker {
    conversation: Conversation,
    page: Page,
    request: Request,
    state: PathBuf,
    project: PathBuf,
    always_full: bool,
    /// Why the last key failed, shown until the next.
    problem: Option<String>,
}

/// One answer: row 0 is all of it, row K its Kth code block.
struct Page {
    answer: Answer,
    blocks: Vec<Code>,
    choices: Vec<String>,
    cursor: Cursor,
}

pub(super) enum Effect {
    Redraw,
    Done(Receipt),
}

impl Page {
    fn of(answer: Answer) -> Self {
        let blocks = answer.code_blocks();
        let choices = select::choices(&answer, &blocks, 160);
        Self { answer, blocks, choices, cursor: Cursor::default() }
    }

    fn selected(&self) -> usize {
        self.cursor.selected(self.choices.len()).unwrap_or(0)
    }
}

impl Picker {
    pub fn new(
        conversation: Conversation,
        answer: Answer,
        request: Request,
        state: PathBuf,
        project: PathBuf,
    ) -> Result<Self, Error> {
        let mut page = Page::of(answer);
        page.cursor.select(usize::from(matches!(request.what, What::Code { .. })));
        let always_full = Settings::load(&state)?.always_full;
        Ok(Self { conversation, page, request, state, project, always_full, problem: None })
    }

    pub fn press(&mut self, key: &Key) -> Effect {
        self.problem = None;
        self.act(key).unwrap_or_else(|problem| {
            self.problem = Some(problem.to_string());
            Effect::Redraw
        })
    }

    fn act(&mut self, key: &Key) -> Result<Effect, Error> {
        let number = self.page.answer.number;
        match key {
            Key::Enter => return self.deliver(&self.request.destination),
            Key::Rune { text: 'w' } => {
                return self.deliver(&match &self.request.destination {
                    Destination::Clipboard => {
                        Destination::File { path: PathBuf::new(), force: false }
                    }
                    file @ Destination::File { .. } => file.clone(),
                });
            }
            Key::Rune { text: 'f' } | Key::Tab => self.request.format = self.request.format.next(),
            Key::Rune { text: 'a' } => {
                self.always_full =
                    Settings::save_always_full(&self.state, !self.always_full)?.always_full;
            }
            Key::Left => {
                self.page = Page::of(Answer::find(&self.conversation, number.saturating_add(1))?);
            }
            Key::Right => {
                if let Some(later) = NonZeroUsize::new(number.get() - 1) {
                    self.page = Page::of(Answer::find(&self.conversation, later)?);
                }
            }
            _ => drop(self.page.cursor.navigate(key, self.page.choices.len())),
        }
        Ok(Effect::Redraw)
    }

    fn deliver(&self, destination: &Destination) -> Result<Effect, Error> {
        let selection = match self.page.selected() {
            0 => self.page.answer.whole(),
            block => self.page.answer.code_block(&self.page.blocks, block)?,
        };
        let context = Context {
            state: &self.state,
            project: &self.project,
            alias: self.conversation.alias.as_deref(),
        };
        selection.deliver(self.request.format, destination, &context).map(Effect::Done)
    }

    pub fn panel(&mut self, size: Size) -> Panel {
        let page = &mut self.page;
        let mut rows =
            page.cursor.lines(page.choices.len(), LIST_ROWS, |index| page.choices[index].clone());
        rows.push(Line::plain(""));
        let room = size.height.saturating_sub(rows.len() + 2);
        let text = page
            .selected()
            .checked_sub(1)
            .map_or(&*page.answer.text, |block| &page.blocks[block].body);
        let detail: Vec<_> = match &self.problem {
            Some(problem) => screen::wrap(problem, size.width).take(room).collect(),
            None => text
                .lines()
                .take(room)
                .map(|line| format!("│ {}", screen::fit(line, size.width)))
                .collect(),
        };
        // A constant height keeps the list from jumping.
        rows.extend(
            detail
                .into_iter()
                .chain(std::iter::repeat(String::new()))
                .take(room + 1)
                .map(Line::plain),
        );
        let switch = if self.always_full { "on" } else { "off" };
        rows.push(Line::plain(format!(
            "f format: {} · a always copy the full answer: {switch}",
            self.request.format.name()
        )));
        let enter = if self.request.destination == Destination::Clipboard {
            "enter copy · w write a file"
        } else {
            "enter write the file"
        };
        Panel {
            title: format!("copy from {}", page.answer.label()),
            lines: rows,
            footer: format!("↑↓ move · ← earlier · → later · {enter} · esc close"),
        }
    }
}
