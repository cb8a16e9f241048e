//! The web page around the HTML of a selection: one file that runs and fetches nothing.

use std::path::Path;

use extension_kit::disk::{short_hash, time_zone};
use extension_kit::screen::{self, count};
use pulldown_cmark_escape::escape_html_body_text;

use super::html::Html;
use super::text;
use crate::call::{Call, CallResult, Tool};
use crate::conversation::PageHeader;
use crate::document::{self, Block, Part};

const STYLE: &str = include_str!("page.css");
const MAX_TITLE_WIDTH: usize = 80;
/// Fewer prompts than this need no table of contents.
const MIN_PROMPTS_FOR_CONTENTS: usize = 4;

#[derive(Default)]
struct Page {
    body: Html,
    in_transcript: bool,
    first_heading: Option<String>,
    /// For each prompt, an item of the table of contents.
    contents: Vec<String>,
}

/// Only a conversation has a `header`, which also names the `project`.
pub fn write(parts: &[Part], header: Option<&PageHeader>, project: Option<&Path>) -> String {
    let mut page = Page::default();
    page.body.links_relative = true;
    for speech in parts.chunk_by(|_, next| !matches!(next, Part::Heading(_))) {
        page.in_transcript = matches!(speech[0], Part::Heading(_));
        match speech {
            [Part::Heading(speaker), prompt @ Part::Plain(_)] => page.prompt(speaker, prompt),
            [Part::Heading(speaker), rest @ ..] => page.section("<section>", speaker, rest),
            _ => page.work_and_answer(speech),
        }
    }
    let opening = document::opening(parts);
    let titles =
        [header.map(|header| &*header.title), page.first_heading.as_deref(), Some(&opening)];
    let title = titles.into_iter().flatten().find(|title| !title.trim().is_empty());
    let title = short(title.unwrap_or("Answer"));
    let header = header.map(|header| page.header(&title, header, project)).unwrap_or_default();
    let start = format!(
        "<!doctype html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n\
         <style>\n{STYLE}</style>\n</head>\n<body>\n<article>\n{header}"
    );
    page.body.output.insert_str(0, &start);
    page.body.output + "</article>\n</body>\n</html>\n"
}

/// The `old` page, with the content of a `new` one of ours at the end of its body.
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
    fn header(&self, title: &str, header: &PageHeader, project: Option<&Path>) -> String {
        // The folders above the project would tell the reader more than they need to know.
        let project = project.and_then(Path::file_name).map(|name| name.to_string_lossy().into());
        let time = header.time.parse().ok().map(|time| time_zone().to_datetime(time));
        let date = time.map(|time| time.strftime("%-d %B %Y, %H:%M").to_string());
        let facts: Vec<_> = project.into_iter().chain(date).chain(header.models.clone()).collect();
        let facts = escaped(&facts.join(" · "));
        let (prompts, items) = (count(self.contents.len(), "prompt"), self.contents.concat());
        let contents = if self.contents.len() >= MIN_PROMPTS_FOR_CONTENTS {
            format!("<details>\n<summary>{prompts}</summary>\n<ol>\n{items}</ol>\n</details>\n")
        } else {
            String::new()
        };
        format!("<header>\n<h1 dir=\"auto\">{title}</h1>\n<p>{facts}</p>\n{contents}</header>\n")
    }

    fn prompt(&mut self, speaker: &str, prompt: &Part) {
        let (number, text) = (self.contents.len().to_string(), prompt.text());
        // A mere number would be there twice after `--append`.
        let id = short_hash(&[number.as_bytes(), text.as_bytes()]);
        self.contents
            .push(format!("<li dir=\"auto\"><a href=\"#{id}\">{}</a></li>\n", short(text)));
        let start_tag = format!("<section class=\"prompt\" id=\"{id}\">");
        self.section(&start_tag, speaker, std::slice::from_ref(prompt));
    }

    fn section(&mut self, start_tag: &str, speaker: &str, parts: &[Part]) {
        self.body.push(&format!("{start_tag}\n<h2 class=\"speaker\">{speaker}</h2>\n"));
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
                Part::Plain(_) => document::read_part(part, false, &mut |block| self.typed(block)),
                _ => document::read_part(part, self.in_transcript, &mut |block| self.block(block)),
            }
        }
    }

    fn call(&mut self, call: &Call) {
        let class = if call.has_failed() { "call failed" } else { "call" };
        self.body.push(&format!("<div class=\"{class}\">\n"));
        for block in document::call_blocks(call) {
            self.block(&block);
        }
        self.body.push("</div>\n");
    }

    /// The style keeps a prompt's spaces, so it needs no no-break spaces, which break pasted code.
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
            match line.as_bytes()[0] {
                b'+' => self.body.text_between("<ins>", line, "</ins>"),
                b'-' => self.body.text_between("<del>", line, "</del>"),
                _ => self.body.text(line),
            }
        }
        self.body.push("</code></pre>\n");
    }
}

/// Such as `3 commands, 1 change, 2 failed`. What was not done is not counted as done.
fn summary(work: &[Part]) -> String {
    let mut counts = [("command", 0), ("change", 0), ("read", 0), ("tool call", 0)];
    let mut failed = 0;
    for part in work {
        let Part::Calls(calls) = part else { continue };
        for call in calls {
            failed += usize::from(call.has_failed());
            match call.tool {
                _ if call.result == CallResult::Failed => {}
                _ if call.result == CallResult::Missing => counts[3].1 += 1,
                Tool::Command { .. } => counts[0].1 += 1,
                Tool::Edit | Tool::Write => counts[1].1 += 1,
                Tool::Read => counts[2].1 += 1,
                Tool::Other => counts[3].1 += 1,
            }
        }
    }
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
