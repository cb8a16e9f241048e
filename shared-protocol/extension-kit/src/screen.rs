//! What is drawn on zot's screen. zot filters no escape sequence, cuts long lines, and does not
//! scroll a panel, so all of that is done here.

mod scroll;
mod size;
mod text;

use shared_protocol::PanelView;

pub use self::scroll::{Cursor, Pager};
use self::size::GUTTER;
pub use self::size::Size;
pub(crate) use self::size::{Activity, editor_frame_rows};
pub use self::text::{count, fit, fit_end, fit_ends, inert, one_line, quoted, width, wrap};

/// What a panel shows. Any text is safe in it: control characters are made visible, and what does
/// not fit the size that the panel was given is cut off.
#[derive(Debug, Default)]
pub struct Panel {
    pub title: String,
    pub lines: Vec<Line>,
    pub footer: String,
}

/// A line of a panel.
#[derive(Debug)]
pub struct Line {
    pub text: String,
    pub selected: bool,
}

impl Line {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), selected: false }
    }

    fn with_gutter(&self, width: usize) -> String {
        let text = fit(&self.text, width);
        let gutter = if self.selected {
            "▸ "
        } else if text.trim_start().starts_with(['▸', '●', '\u{200b}']) {
            // zot highlights a line that starts with one of these, unless a no-break space is
            // first.
            "\u{a0} "
        } else {
            "  "
        };
        format!("{gutter}{text}")
    }
}

impl Panel {
    pub(crate) fn view(&self, size: Size) -> PanelView {
        // The columns of the rule that zot draws around the title.
        const TITLE_FRAME: usize = 4;
        let lines = self.lines.iter().take(size.height);
        PanelView {
            title: fit(&self.title, size.width - TITLE_FRAME),
            lines: lines.map(|line| line.with_gutter(size.width)).collect(),
            footer: fit(&self.footer, size.width + GUTTER),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_pose_as_the_selection() {
        assert_eq!(Line::plain(" ● x").with_gutter(20), "\u{a0}  ● x");
        assert_eq!(Line { text: "a\nb".into(), selected: true }.with_gutter(20), "▸ a⏎b");
    }
}
