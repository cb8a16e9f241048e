//! What is drawn on zot's screen. zot filters no escape sequence, cuts long lines, and does not
//! scroll a panel, so all of that is done here.

mod list;
mod pager;
mod panel;
mod size;
mod text;

pub use self::list::Cursor;
pub use self::pager::Pager;
pub use self::panel::{Line, Panel};
pub use self::size::Size;
pub(crate) use self::size::{Activity, editor_frame_rows};
pub use self::text::{count, fit, fit_end, fit_ends, inert, one_line, width, wrap};
