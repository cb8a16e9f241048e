//! Each way to install, with real builds, into a copy made by zot's rules.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use fake_zot::{FakeHost, Sandbox};
use shared_protocol::disk::Manifest;

/// Each extension, a command of it, and a part of its answer.
const LEAVES: [(&str, &str, &str); 3] = [
    ("scratchpad", "/note hello", "noted (#"),
    ("copy", "/copy help", "WHAT"),
    ("skill-cmds", "/skill-cmds", "0 commands"),
];

/// Without cargo.
const PLAIN_PATH: &str = "/usr/bin:/bin";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the workspace")
}

fn run(command: &mut Command) -> String {
    let identity =
        ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"];
    let output =
        command.envs(identity.map(|name| (name, "test"))).output().expect("the command starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn git(folder: &Path, args: &[&str]) -> String {
    run(Command::new("git").args(args).current_dir(folder))
}

/// `cargo xtask` in `checkout`, for the sandbox's zot.
fn xtask(sandbox: &Sandbox, checkout: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command
        .env("CARGO_MANIFEST_DIR", checkout.join("xtask"))
        .env("ZOT_HOME", sandbox.path("state"));
    command
        .env("HOME", sandbox.path("home"))
        .envs(rust_homes())
        .current_dir(sandbox.path("project"));
    command
}

fn rust_homes() -> [(&'static str, PathBuf); 2] {
    let home = |name, default| {
        (
            name,
            env::var_os(name)
                .map_or_else(|| env::home_dir().unwrap_or_default().join(default), PathBuf::from),
        )
    };
    [home("CARGO_HOME", ".cargo"), home("RUSTUP_HOME", ".rustup")]
}

/// As `zot ext install` copies: a link to a file becomes the file, and one to a folder fails.
fn copy_as_zot(from: &Path, to: &Path, ignored: &[&str]) {
    fs::create_dir_all(to).expect("a writable folder");
    for entry in fs::read_dir(from).expect("a folder").flatten() {
        if entry.file_name() == ".git" || ignored.iter().any(|name| entry.file_name() == *name) {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            copy_as_zot(&entry.path(), &to.join(entry.file_name()), &[]);
        } else {
            // By a child, since a file that this process has open for writing cannot be run.
            run(Command::new("cp").arg(entry.path()).arg(to));
        }
    }
}

fn install_folder(sandbox: &Sandbox, from: &Path) -> PathBuf {
    let to = sandbox.path("state/extensions").join(from.file_name().expect("a name"));
    let rules = fs::read_to_string(from.join(".gitignore")).unwrap_or_default();
    copy_as_zot(from, &to, &rules.lines().map(|rule| rule.trim_matches('/')).collect::<Vec<_>>());
    to
}

/// A repository of the working tree as it is now.
fn checkout(sandbox: &Sandbox) -> PathBuf {
    let to = sandbox.path("checkout");
    fs::create_dir(&to).expect("a writable sandbox");
    let script = r#"git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$0""#;
    run(Command::new("sh").args(["-c", script]).arg(&to).current_dir(root()));
    for args in [&["init"][..], &["add", "--all"], &["commit", "--message", "all"]] {
        git(&to, args);
    }
    to
}

fn start(sandbox: &Sandbox, folder: &Path, path: &str, homes: &[(&str, PathBuf)]) -> FakeHost {
    let manifest = Manifest::read(folder).expect("a manifest");
    let mut command = sandbox.extension(folder.join(&manifest.exec));
    assert_eq!(manifest.args, [shared_protocol::SERVE_FLAG]);
    FakeHost::start_with(
        command.current_dir(folder).env("PATH", path).envs(homes.iter().cloned()),
        &sandbox.hello_ack(&[]),
    )
}

fn reply_without_rust(sandbox: &Sandbox, folder: &Path, line: &str) -> String {
    start(sandbox, folder, PLAIN_PATH, &[]).command(line).text()
}

/// The first reply to `line` that is not about a build in progress.
fn reply_after_build(zot: &mut FakeHost, line: &str) -> String {
    let mut replies = std::iter::repeat_with(|| {
        thread::sleep(Duration::from_millis(200));
        zot.command(line).text()
    });
    replies.by_ref().take(6000).find(|reply| !reply.contains("building")).expect("the build ends")
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .expect("a folder")
        .flatten()
        .map(|entry| entry.file_name().display().to_string())
        .collect();
    names.sort();
    names
}

/// A `cargo` that counts its runs, waits for the file `go`, and then runs `script`.
fn stand_in_cargo(sandbox: &Sandbox, script: &str) -> String {
    let script = format!(
        "#!/bin/sh\necho run >> \"$HOME/runs\"\nuntil [ -e \"$HOME/go\" ]; do sleep 0.1; done\n{script}\n"
    );
    let source = sandbox.write("cargo/cargo", script);
    fs::set_permissions(source, fs::Permissions::from_mode(0o755)).expect("our own file");
    copy_as_zot(&sandbox.path("cargo"), &sandbox.path("bin"), &[]);
    format!("{}:{PLAIN_PATH}", sandbox.path("bin").display())
}

#[test]
fn many_windows_start_one_build_and_a_failed_one_says_what_to_do() {
    let sandbox = Sandbox::default();
    let folder = install_folder(&sandbox, &root().join("scratchpad"));
    let path = stand_in_cargo(&sandbox, "echo no linker; exit 1");
    let mut windows: Vec<_> = (0..4).map(|_| start(&sandbox, &folder, &path, &[])).collect();
    for zot in &mut windows {
        assert!(
            zot.command(r#"/note "id":"x" "type":"shutdown""#)
                .text()
                .contains("did not run:\nbuilding from source")
        );
    }
    sandbox.write("home/go", "");
    assert!(
        reply_after_build(&mut windows[3], "/notes")
            .contains("the build failed; `zot ext logs scratchpad` says why")
    );
    assert_eq!(
        (sandbox.read("home/runs"), names_in(&folder.join("built"))),
        ("run\n".into(), vec!["log".into()])
    );
    assert!(windows.into_iter().all(|zot| zot.shut_down().success()));
}

#[test]
#[ignore = "builds all three from source"]
fn a_subdirectory_builds_itself_after_the_clone_is_gone() {
    let sandbox = Sandbox::default();
    let clone = checkout(&sandbox);
    let folders = LEAVES.map(|(name, ..)| install_folder(&sandbox, &clone.join(name)));
    fs::remove_dir_all(clone).expect("a removable clone");
    for (folder, (_, line, answer)) in folders.iter().zip(LEAVES) {
        assert!(reply_without_rust(&sandbox, folder, line).contains("Install Rust"));
        let mut zot = start(&sandbox, folder, env!("PATH"), &rust_homes());
        let reply = reply_after_build(&mut zot, line);
        assert!(
            reply.contains("built; run /reload-ext"),
            "{}",
            fs::read_to_string(folder.join("built/log")).unwrap_or(reply)
        );
        assert_eq!(names_in(&folder.join("built")).len(), 2, "only the binary and the log stay");
        assert!(reply_without_rust(&sandbox, folder, line).contains(answer));
    }
}

#[test]
#[ignore = "makes release builds; needs git"]
fn a_published_repository_runs_without_rust_and_fast_forwards_to_no_stale_binary() {
    let sandbox = Sandbox::default();
    let source = checkout(&sandbox);
    let publish = |name: &str, more: &[&str]| {
        let url = format!("file://{}", sandbox.path(&format!("zot-{name}.git")).display());
        run(xtask(&sandbox, &source).args(["publish", name, "--to", &url]).args(more));
        url
    };
    for (name, line, answer) in LEAVES {
        git(&sandbox.path(""), &["init", "--bare", &format!("zot-{name}.git")]);
        git(&sandbox.path("state"), &["clone", "--depth", "1", &publish(name, &[]), name]);
        assert!(
            reply_without_rust(&sandbox, &sandbox.path("state").join(name), line).contains(answer)
        );
    }

    let (installed, out) = (sandbox.path("state/scratchpad"), sandbox.path("dist"));
    let package =
        || run(xtask(&sandbox, &source).args(["package", "scratchpad", "--out"]).arg(&out));
    let archive = package().lines().last().expect("the archive's path").to_owned();
    let request = "checkout/scratchpad/src/request.rs";
    sandbox.write(request, sandbox.read(request).replace("noted (#", "jotted (#"));
    let url = sandbox.path("zot-scratchpad.git");
    let stale = xtask(&sandbox, &source)
        .args(["publish", "scratchpad", "--with", &archive, "--to"])
        .arg(url)
        .output();
    assert!(stale.is_ok_and(|output| {
        String::from_utf8_lossy(&output.stderr).contains("package of these sources")
    }));
    package();
    publish("scratchpad", &["--with", &archive]);
    git(&installed, &["pull", "--ff-only"]);
    assert!(reply_without_rust(&sandbox, &installed, "/note again").starts_with("jotted"));
    assert_eq!(names_in(&installed.join("bin")).len(), 1);

    sandbox.write("state/scratchpad/src/main.rs", "// Other sources.\n");
    assert!(
        reply_without_rust(&sandbox, &installed, "/note again")
            .contains("no binary for this system")
    );
}

#[test]
#[ignore = "makes release builds; needs tar and sha256sum"]
fn an_archive_has_its_checksum_and_installs_from_anywhere() {
    let sandbox = Sandbox::default();
    let paths = run(xtask(&sandbox, root()).args(["package", "--out"]).arg(sandbox.path("dist")));
    for (archive, (name, line, answer)) in paths.lines().skip(1).step_by(2).zip(LEAVES) {
        run(Command::new("sha256sum")
            .args(["--check", &format!("{archive}.sha256")])
            .current_dir(sandbox.path("dist")));
        run(Command::new("tar").args(["-xf", archive]).current_dir(sandbox.path("home")));
        let folder = install_folder(&sandbox, &sandbox.path("home").join(name));
        assert!(reply_without_rust(&sandbox, &folder, line).contains(answer));
    }
    assert_eq!(names_in(&sandbox.path("state/extensions")).len(), LEAVES.len());
}

#[test]
#[ignore = "builds all three from source; needs git"]
fn cargo_installs_the_shell_tools_from_git() {
    let sandbox = Sandbox::default();
    let url = format!("file://{}", checkout(&sandbox).display());
    for (name, ..) in LEAVES {
        let package = format!("zot-{name}");
        let mut install = Command::new(env!("CARGO"));
        install
            .args(["install", "--debug", "--locked", "--git", &url, &package, "--root"])
            .arg(sandbox.path("home"));
        run(install.arg("--target-dir").arg(sandbox.path("target")));
        assert!(
            run(sandbox.command(sandbox.path("home/bin").join(&package)).arg("--version"))
                .starts_with(&package)
        );
    }
}

#[test]
#[ignore = "makes release builds"]
fn xtask_installs_one_upgrades_it_while_it_runs_and_uninstalls_it() {
    let sandbox = Sandbox::default();
    let verb = |args: &[&str]| run(xtask(&sandbox, root()).args(args));
    assert!(
        verb(&["install", "scratchpad"])
            .contains("/note, /notes, /clear-notes, tool read_notes, tool write_note")
    );
    assert_eq!(names_in(&sandbox.path("state/extensions")), ["scratchpad"]);
    let mut zot = start(&sandbox, &sandbox.path("state/extensions/scratchpad"), "", &[]);
    verb(&["install", "scratchpad"]);
    assert_eq!(zot.command("/note kept").text(), "noted (#1)");
    verb(&["uninstall", "scratchpad"]);
    verb(&["install", "copy", "--project", "."]);
    assert!(
        names_in(&sandbox.path("state/extensions")).is_empty()
            && sandbox.path("project/.zot/extensions/copy").is_dir()
    );
    assert!(sandbox.read("project/.zot/scratchpad-notes.jsonl").contains("kept"));
}

#[test]
#[ignore = "runs cargo"]
fn the_demo_shows_all_three() {
    let shown = run(xtask(&Sandbox::default(), root()).arg("demo"));
    for part in
        ["[scratchpad] noted (#2)", "Review client.rs,", r"{{GET /u/\{id\}}}", "  make retry\n"]
    {
        assert!(shown.contains(part), "{part} is missing from {shown}");
    }
}
