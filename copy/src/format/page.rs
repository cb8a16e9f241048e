//! The web page around the HTML of a selection: one file that runs and fetches nothing.

use std::path::{Path, PathBuf};

use extension_kit::disk::{short_hash, time_zone};
use extension_kit::screen::{self, count};
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use pulldown_cmark_escape::escape_html_body_text;

use super::html::Html;
use super::text;
use crate::call::{Call, CallResult, Run, Tool};
use crate::document::{self, Block, Headings, Part};

const STYLE: &str = include_str!("page.css");
const MAX_TITLE_WIDTH: usize = 80;
/// Fewer prompts than this need no table of contents.
const MIN_PROMPTS_FOR_CONTENTS: usize = 4;

/// What the page of a conversation says about it. Anything may be empty.
#[derive(Default)]
pub struct PageHeader {
    pub title: String,
    pub project: Option<PathBuf>,
    /// The time of the first entry, in RFC 3339.
    pub time: String,
    pub models: Vec<String>,
    /// The time of each prompt on the page, in order.
    pub prompt_times: Vec<String>,
}

#[derive(Default)]
struct Page {
    body: Html,
    headings: Headings,
    first_heading: Option<String>,
    /// For each prompt, an item of the table of contents.
    contents: Vec<String>,
}

/// Turns the times of a conversation into words, in the user's time zone.
struct Clock {
    zone: TimeZone,
    /// The day that the page has named last.
    day: Option<Date>,
}

impl Clock {
    /// Gives `09:41`, with the date before it if that differs from the one before.
    fn show(&mut self, time: &str) -> Option<String> {
        let time: DateTime = self.zone.to_datetime(time.parse().ok()?);
        let is_same_day = self.day.replace(time.date()) == Some(time.date());
        Some(time.strftime(if is_same_day { "%H:%M" } else { "%-d %B %Y, %H:%M" }).to_string())
    }
}

/// Writes a whole page. Only that of a conversation has a `header`.
pub fn write(parts: &[Part], header: Option<&PageHeader>) -> String {
    let mut start_time = None;
    let mut prompt_times = Vec::new();
    if let Some(header) = header {
        let mut clock = Clock { zone: time_zone(), day: None };
        start_time = clock.show(&header.time);
        prompt_times.extend(header.prompt_times.iter().map(|time| clock.show(time)));
    }
    let mut prompt_times = prompt_times.into_iter();

    let mut page = Page::default();
    page.body.links_relative = true;
    for speech in parts.chunk_by(|_, next| !matches!(next, Part::Heading(_))) {
        page.headings = match speech[0] {
            Part::Heading(_) => Headings::BelowSpeaker,
            _ => Headings::AsWritten,
        };
        match speech {
            [Part::Heading(speaker), prompt @ Part::Plain(_)] => {
                page.prompt(speaker, prompt_times.next().flatten(), prompt);
            }
            [Part::Heading(speaker), rest @ ..] => page.section("<section>", speaker, rest),
            _ => page.work_and_answer(speech),
        }
    }
    let opening = document::opening(parts);
    let titles =
        [header.map(|header| &*header.title), page.first_heading.as_deref(), Some(&opening)];
    let title = titles.into_iter().flatten().find(|title| !title.trim().is_empty());
    let title = short(title.unwrap_or("Answer"));
    let header = header.map(|header| page.header(&title, start_time, header)).unwrap_or_default();
    let start = format!(
        "<!doctype html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n\
         <style>\n{STYLE}</style>\n</head>\n<body>\n<article>\n{header}"
    );
    page.body.output.insert_str(0, &start);
    page.body.output + "</article>\n</body>\n</html>\n"
}

/// Gives the `old` page with the content of a `new` one of ours at the end of its body.
pub fn append(old: &str, new: &str) -> String {
    let content = new.split_once("<body>\n").and_then(|(_, rest)| rest.rsplit_once("</body>"));
    let content = content.map_or(new, |(content, _)| content);
    let content = if old.contains("\r\n") { content.replace('\n', "\r\n") } else { content.into() };
    let lower_case = old.to_ascii_lowercase();
    let end = lower_case.rfind("</body").or_else(|| lower_case.rfind("</html"));
    let (start, end) = old.split_at(end.unwrap_or(old.len()));
    [start, &content, end].concat()
}

impl Page {
    fn header(&self, title: &str, time: Option<String>, header: &PageHeader) -> String {
        let project = header.project.as_deref().and_then(project_name);
        let facts: Vec<_> = project.into_iter().chain(time).chain(header.models.clone()).collect();
        let facts = escaped(&facts.join(" · "));
        let prompts = count(self.contents.len(), "prompt");
        let items = self.contents.concat();
        let contents = if self.contents.len() >= MIN_PROMPTS_FOR_CONTENTS {
            format!("<details>\n<summary>{prompts}</summary>\n<ol>\n{items}</ol>\n</details>\n")
        } else {
            String::new()
        };
        format!("<header>\n<h1 dir=\"auto\">{title}</h1>\n<p>{facts}</p>\n{contents}</header>\n")
    }

    fn prompt(&mut self, speaker: &str, time: Option<String>, prompt: &Part) {
        let number = self.contents.len().to_string();
        let text = prompt.text();
        // The number alone would not be unique once `--append` has added a second conversation.
        let id = short_hash(&[number.as_bytes(), text.as_bytes()]);
        self.contents
            .push(format!("<li dir=\"auto\"><a href=\"#{id}\">{}</a></li>\n", short(text)));
        let start_tag = format!("<section class=\"prompt\" id=\"{id}\">");
        let time = time.map(|time| format!(" <span class=\"time\">{time}</span>"));
        let heading = [speaker, &time.unwrap_or_default()].concat();
        self.section(&start_tag, &heading, std::slice::from_ref(prompt));
    }

    /// `start_tag` and `heading` are HTML.
    fn section(&mut self, start_tag: &str, heading: &str, parts: &[Part]) {
        self.body.push(&format!("{start_tag}\n<h2 class=\"speaker\">{heading}</h2>\n"));
        self.work_and_answer(parts);
        self.body.push("</section>\n");
    }

    /// The tool calls fold away, together with the narration between them.
    fn work_and_answer(&mut self, parts: &[Part]) {
        let last_call = parts.iter().rposition(|part| matches!(part, Part::Calls(_)));
        let (work, answer) = parts.split_at(last_call.map_or(0, |last| last + 1));
        if !work.is_empty() {
            let summary = summary(work);
            self.body.push(&format!("<details class=\"work\">\n<summary>{summary}</summary>\n"));
            self.parts(work);
            self.body.push("</details>\n");
        }
        self.parts(answer);
    }

    fn parts(&mut self, parts: &[Part]) {
        for part in parts {
            match part {
                Part::Calls(calls) => calls.iter().for_each(|call| self.call(call)),
                Part::Plain(_) => {
                    document::read_part(part, self.headings, &mut |block| self.typed(block));
                }
                _ => document::read_part(part, self.headings, &mut |block| self.block(block)),
            }
        }
    }

    fn call(&mut self, call: &Call) {
        let class = if call.has_failed() { "call failed" } else { "call" };
        self.body.push(&format!("<div class=\"{class}\">\n"));
        // Most commands succeed, and without their "(exit 0)" the failures stand out.
        let status = match call.result {
            CallResult::Ran(Run { failure: None, .. }) => None,
            _ => call.status(),
        };
        for block in document::call_blocks(call, status) {
            self.block(&block);
        }
        self.body.push("</div>\n");
    }

    /// Writes a block of a prompt. Pasted HTML keeps indentation with no-break spaces, which spoil
    /// code that is copied from it. A page can keep the real spaces with its style sheet instead.
    fn typed(&mut self, block: &Block) {
        let Block::Paragraph(content) = block else { return self.block(block) };
        let text = text::inlines(content);
        self.body.text_between("<p class=\"typed\" dir=\"auto\">", &text, "</p>\n");
    }

    fn block(&mut self, block: &Block) {
        if let Block::Heading(_, content) = block {
            self.first_heading.get_or_insert_with(|| text::inlines(content));
        }
        match block {
            Block::Code { language, body } if language == "diff" => self.diff(body),
            _ => self.body.write(block),
        }
    }

    fn diff(&mut self, diff: &str) {
        self.body.push("<pre class=\"diff\"><code>");
        for line in diff.split_inclusive('\n') {
            match line.chars().next() {
                Some('+') => self.body.text_between("<ins>", line, "</ins>"),
                Some('-') => self.body.text_between("<del>", line, "</del>"),
                _ => self.body.text(line),
            }
        }
        self.body.push("</code></pre>\n");
    }
}

/// The name of the project's folder. The folders above it would tell the reader more than they need
/// to know, and so would the name of the home folder, which is usually the user's.
fn project_name(project: &Path) -> Option<String> {
    let name = project.file_name()?;
    let is_home = std::env::home_dir().is_some_and(|home| home.file_name() == Some(name));
    (!is_home).then(|| name.to_string_lossy().into())
}

/// Sums up the calls in `work`, such as `3 commands, 1 change, 2 failed`. A call that was refused
/// counts only as failed, and one without a result only as a tool call.
fn summary(work: &[Part]) -> String {
    let mut commands = 0;
    let mut changes = 0;
    let mut reads = 0;
    let mut others = 0;
    let mut failed = 0;
    for part in work {
        let Part::Calls(calls) = part else { continue };
        for call in calls {
            failed += usize::from(call.has_failed());
            match (&call.result, &call.tool) {
                (CallResult::Failed, _) => {}
                (CallResult::Missing, _) | (_, Tool::Other { .. }) => others += 1,
                (_, Tool::Shell(_)) => commands += 1,
                (_, Tool::Edit | Tool::Write) => changes += 1,
                (_, Tool::Read) => reads += 1,
            }
        }
    }
    let counts =
        [("command", commands), ("change", changes), ("read", reads), ("tool call", others)];
    let counts = counts.into_iter().filter(|&(_, number)| number > 0);
    let mut words: Vec<_> = counts.map(|(noun, number)| count(number, noun)).collect();
    if failed > 0 {
        words.push(format!("<span class=\"failed\">{failed} failed</span>"));
    }
    words.join(", ")
}

/// The first line of `text`, short enough for a title, as HTML.
fn short(text: &str) -> String {
    let line = screen::fit(text.trim().lines().next().unwrap_or(""), MAX_TITLE_WIDTH);
    match line.strip_suffix('…').and_then(|cut| cut.rsplit_once(' ')) {
        Some((words, _)) => escaped(words) + "…",
        None => escaped(&line),
    }
}

fn escaped(text: &str) -> String {
    let mut html = String::new();
    // Writing to a string cannot fail.
    let _ = escape_html_body_text(&mut html, text);
    html
}
