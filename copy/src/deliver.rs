//! Converts a selection and hands it to the clipboard or a file.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use shared_protocol::screen::{self, count};

use crate::clipboard::{self, Content};
use crate::error::Error;
use crate::file::{self, DefaultName};
use crate::format::{self, Format};
use crate::request::Destination;
use crate::select::Selection;
use crate::settings::Settings;

/// Where a copy takes place.
pub struct Context<'a> {
    pub state: &'a Path,
    pub project: &'a Path,
    pub alias: Option<&'a str>,
}

pub struct Receipt {
    headline: String,
    path: Option<PathBuf>,
    /// Advice that goes with a route, not a sign of trouble.
    note: Option<&'static str>,
    pub warnings: Vec<String>,
}

impl Selection {
    /// As the content of a file.
    pub fn render(&mut self, format: Format) -> Cow<'_, str> {
        let rendered = format::render(&self.parts, format);
        self.warnings.extend(rendered.warning.map(String::from));
        rendered.text
    }

    pub fn deliver(
        mut self,
        format: Format,
        destination: &Destination,
        context: &Context,
    ) -> Result<Receipt, Error> {
        let label = format!("{}{}", self.label, format.as_suffix());
        if let Destination::File { path, force } = destination {
            let text = self.render(format);
            let default = DefaultName { alias: context.alias, extension: format.extension() };
            let path = file::write(&text, context.project, path, *force, &default)?;
            let headline = format!("wrote {label} ({}) to", size(text.len()));
            return Ok(Receipt { headline, path: Some(path), note: None, warnings: self.warnings });
        }
        let forced = Settings::load(context.state)?.clipboard;
        let content = if format == Format::Html {
            let rich = format::rich(&self.parts);
            Content { text: rich.text, html: Some(rich.html) }
        } else {
            Content { text: self.render(format).into(), html: None }
        };
        let bytes = content.html.as_ref().unwrap_or(&content.text).len();
        if bytes == 0 {
            return Err(Error::Nothing("it is empty"));
        }
        let route = clipboard::copy(&content, forced.as_deref())?;
        let headline = format!("{} {label} ({}) with {}", route.verb, size(bytes), route.name);
        Ok(Receipt { headline, path: None, note: route.note, warnings: self.warnings })
    }
}

impl Receipt {
    /// Within `width` columns; a path that is too long loses its start.
    pub fn report(&self, width: usize) -> String {
        let mut lines = vec![self.headline.clone()];
        if let Some(path) = &self.path {
            let path = screen::fit_end(&path.to_string_lossy(), width);
            if screen::width(&self.headline) + 1 + screen::width(&path) <= width {
                lines[0].extend([" ", &path]);
            } else {
                lines.push(path);
            }
        }
        lines.extend(self.note.map(String::from));
        lines.extend(self.warnings.iter().cloned());
        lines.join("\n")
    }
}

pub fn size(bytes: usize) -> String {
    let tenths = |unit: usize| (bytes + unit / 20) / (unit / 10);
    let (tenths, unit) = match bytes {
        0..1_000 => return count(bytes, "byte"),
        1_000..999_950 => (tenths(1_000), "KB"),
        _ => (tenths(1_000_000), "MB"),
    };
    format!("{}.{} {unit}", tenths / 10, tenths % 10)
}
