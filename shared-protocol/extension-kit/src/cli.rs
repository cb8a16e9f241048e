//! Commands that people type: their words, and input and output in a shell.

mod shell;
mod words;

pub use self::shell::{current_folder, finish, log, print, print_json_array, read_input};
pub use self::words::{first_word, unquote};
