//! The ways to install an extension, each into a copy made by zot's rules.
#![cfg(unix)]

mod builds;
mod launcher;
mod support;
