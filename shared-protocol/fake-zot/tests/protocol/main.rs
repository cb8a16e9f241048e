//! What `extension-kit` promises, seen from outside. `traces` holds frames recorded from zot.

mod connection;
mod disk;
mod messages;
mod panels;
mod project;
mod repository;

use std::sync::LazyLock;

use fake_zot::{FakeHost, Sandbox};

/// The program to start. In a cross build that is a script, which hands the puppet to the emulator
/// that cargo runs these tests with.
fn puppet() -> &'static str {
    static PROGRAM: LazyLock<String> = LazyLock::new(|| {
        let puppet = env!("CARGO_BIN_EXE_puppet");
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            use std::{env, fs};

            let target = format!("CARGO_TARGET_{}_", env::consts::ARCH.to_uppercase());
            let is_runner = |name: &str| name.starts_with(&target) && name.ends_with("_RUNNER");
            if let Some((_, runner)) = env::vars().find(|(name, _)| is_runner(name)) {
                let script = format!("{puppet}.sh");
                let path = env::var("PATH").unwrap_or_default();
                fs::write(
                    &script,
                    format!("#!/bin/sh\nPATH='{path}' exec {runner} '{puppet}' \"$@\"\n"),
                )
                .and_then(|()| fs::set_permissions(&script, fs::Permissions::from_mode(0o755)))
                .expect("a writable target folder");
                return script;
            }
        }
        puppet.into()
    });
    &PROGRAM
}

fn start(sandbox: &Sandbox) -> FakeHost {
    FakeHost::start(sandbox, puppet())
}
