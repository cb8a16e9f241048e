//! What is kept on disk: zot's own files, and files that several zot windows share.

mod draft;
mod lock;
mod path;
mod read;
mod repository;
pub mod settings;
mod zot;

pub use self::draft::{
    Access, Draft, Replaced, replace, retry_while_held, sync_file, sync_folder_of,
};
pub use self::lock::Lock;
pub use self::path::{expand, follow_links, link_chain};
pub use self::read::{FileError, open_regular, read_small, read_small_or_empty, without_bom};
pub use self::repository::Repository;
pub use self::zot::{Manifest, SessionMeta, inherited_session_file, state_dir};
