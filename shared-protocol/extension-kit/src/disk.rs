//! What is kept on disk: zot's own files, and files that several zot windows share.

mod draft;
mod error;
mod lock;
mod manifest;
mod path;
mod read;
mod repository;
mod session;
pub mod settings;
mod state_dir;
mod sync;

pub use self::draft::{Access, Draft, Replaced, replace, retry_while_held};
pub use self::error::FileError;
pub use self::lock::Lock;
pub use self::manifest::Manifest;
pub use self::path::{expand, follow_links, link_chain};
pub use self::read::{open_regular, read_small, read_small_or_empty, without_bom};
pub use self::repository::Repository;
pub use self::session::{SessionMeta, inherited_session_file};
pub use self::state_dir::state_dir;
pub use self::sync::{sync_file, sync_folder_of};
