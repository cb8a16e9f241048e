//! The launcher, with a script in the place of cargo.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, process};

use fake_zot::{FakeHost, Sandbox};

use crate::support::{
    PLAIN_PATH, eventually, extension, install_folder, names_in, refusal, refusal_after_build,
    root, run, start,
};

const LIMIT: Duration = Duration::from_mins(1);
const BUILT: &str = "did not run: built. Run /reload-ext to start it.";
/// A source file with a deep and awkward path. The binary that `CARGO` makes prints its text.
const SOURCE: &str = "src/a/b/c/d/it's $here.rs";

/// A stand-in for cargo. It counts its runs, waits while there is a file `hold`, and fails if there
/// is a file `fail`.
const CARGO: &str = r#"#!/bin/sh
echo run >>"$HOME/runs"
while [ -e "$HOME/hold" ]; do sleep 0.05; done
[ ! -e "$HOME/fail" ] || { echo no linker; exit 1; }
cp "${4%/*}/leaf/Cargo.toml" "$HOME/manifest"
mkdir -p "$6/release"
printf '#!/bin/sh\necho %s, child of $PPID\n' "$(cat "${4%/*}"/leaf/src/a/b/c/d/*)" >"$6/release/zot-scratchpad"
chmod +x "$6/release/zot-scratchpad"
"#;

/// The scratchpad's folder, freshly installed and not built.
struct Installed {
    sandbox: Sandbox,
    folder: PathBuf,
    /// A `PATH` that has the stand-in for cargo.
    path: String,
}

impl Installed {
    fn new() -> Self {
        let sandbox = Sandbox::default();
        let folder = install_folder(&sandbox, &root().join("scratchpad"));
        let script = sandbox.write("bin/cargo.txt", CARGO);
        // A child process writes the program. If we did, a process that another test starts could
        // inherit the open file, and Linux refuses to run a file that is open for writing.
        run(Command::new("install").arg(script).arg(sandbox.path("bin/cargo")));
        let path = format!("{}:{PLAIN_PATH}", sandbox.path("bin").display());
        let installed = Self { sandbox, folder, path };
        installed.write(SOURCE, "first");
        installed
    }

    fn write(&self, file: &str, content: &str) {
        self.sandbox.write(&format!("state/extensions/scratchpad/{file}"), content);
    }

    fn start(&self) -> FakeHost {
        start(&self.sandbox, &self.folder, &self.path)
    }

    /// Starts the launcher, which must find no binary, and waits until it has built one.
    fn build(&self) {
        assert_eq!(refusal_after_build(&mut self.start(), "/notes", LIMIT), BUILT);
    }

    /// Builds the binary, and puts it where a publication has it.
    fn publish(&self) {
        self.build();
        fs::rename(self.folder.join("built"), self.folder.join("bin")).expect("a folder");
    }

    /// Checks that the launcher runs the binary that was built from `source`. It must do so with
    /// `exec`, because the binary takes its parent for zot.
    fn assert_runs(&self, source: &str, path: &str) {
        let printed = run(&mut extension(&self.sandbox, &self.folder, path));
        assert_eq!(printed, format!("{source}, child of {}\n", process::id()));
    }

    fn fingerprint(&self) -> String {
        run(Command::new(self.folder.join("launch")).arg("--fingerprint")).trim().into()
    }

    fn published_binary(&self) -> PathBuf {
        let built = self.folder.join("bin");
        let name = names_in(&built).into_iter().find(|name| name.ends_with(&self.fingerprint()));
        built.join(name.expect("a binary's folder")).join("zot-scratchpad")
    }

    /// Starts the binary once, long after the files were written, so that the launcher trusts it.
    fn settle(&self, source: &str) {
        let age = "find . -exec touch -t 202001010000 {} +";
        run(Command::new("sh").args(["-c", age]).current_dir(&self.folder));
        self.assert_runs(source, &self.path);
    }

    /// A `PATH` with only these of the system's programs.
    fn path_with(&self, programs: &[&str]) -> String {
        let folder = self.sandbox.path("few");
        fs::create_dir(&folder).expect("a writable sandbox");
        for program in programs {
            let mut found = PLAIN_PATH.split(':').map(|bin| Path::new(bin).join(program));
            let found = found.find(|path| path.exists()).expect("a standard program");
            symlink(found, folder.join(program)).expect("a writable sandbox");
        }
        folder.display().to_string()
    }
}

#[test]
fn many_windows_start_one_build_and_a_failed_one_is_explained_and_tried_again() {
    let installed = Installed::new();
    let [hold, fail] = ["home/hold", "home/fail"].map(|file| installed.sandbox.write(file, ""));
    let mut windows: Vec<_> = (0..4).map(|_| installed.start()).collect();
    for zot in &mut windows {
        let reply = refusal(zot, r#"/note "id":"x" "type":"shutdown""#);
        assert!(reply.starts_with("did not run: building from source"), "{reply}");
    }
    fs::remove_file(hold).expect("our own file");
    let reply = refusal_after_build(&mut windows[3], "/notes", LIMIT);
    assert!(reply.contains("the build failed; `zot ext logs scratchpad` says why"), "{reply}");
    eventually(LIMIT, || installed.sandbox.read("state/log").find("no linker"));
    assert_eq!(installed.sandbox.read("home/runs"), "run\n");
    assert_eq!(names_in(&installed.folder.join("built")), ["log"]);
    assert!(windows.into_iter().all(|zot| zot.shut_down().success()));

    fs::remove_file(fail).expect("our own file");
    installed.build();
}

#[test]
fn the_end_of_the_build_is_announced_unasked() {
    let installed = Installed::new();
    let mut zot = installed.start();
    eventually(LIMIT, || zot.wait_for("notify").text().find("built.\nRun /reload-ext"));
    assert!(zot.transcript().contains("clear_notes"), "it replaces the earlier status");
    // During zot's start-up the message would go above the conversation. This command ends that.
    let command = "/notes (pending-reply)";
    assert!(zot.transcript().contains(command));
    assert_eq!(zot.command(command).text(), "");
    installed.assert_runs("first", PLAIN_PATH);
}

#[test]
fn the_build_needs_nothing_that_only_tests_use() {
    let installed = Installed::new();
    let tables = "[dependencies]\na = '1'\n[dev-dependencies]\nb = '1'\n\nc = '1'\n\
                  [target.'cfg(unix)'.dev-dependencies]\nd = '1'\n[lints]\ne = true\n";
    installed.write("Cargo.toml", tables);
    installed.build();
    assert_eq!(
        installed.sandbox.read("home/manifest"),
        "[dependencies]\na = '1'\n[lints]\ne = true\n"
    );
}

#[test]
fn the_fingerprint_follows_every_source_at_any_depth_and_no_test() {
    let installed = Installed::new();
    let changes_it = |file: &&str| {
        let before = installed.fingerprint();
        installed.write(file, "changed");
        installed.fingerprint() != before
    };
    let sources = [
        SOURCE,
        "src/main.rs",
        "src/a/new.rs",
        "src/help.txt",
        "Cargo.toml",
        ".workspace/Cargo.lock",
        ".workspace/Cargo.toml",
        ".workspace/shared-protocol/Cargo.toml",
        ".workspace/shared-protocol/src/a/b/c/d.rs",
    ];
    let others = [
        "README.md",
        "tests/new.rs",
        "src/.DS_Store",
        "src/a/tests.rs",
        "src/a/tests/more.rs",
        "src/a/snapshots/one.snap",
    ];
    assert_eq!(sources.into_iter().chain(others).filter(changes_it).collect::<Vec<_>>(), sources);
}

#[test]
fn a_published_binary_is_checked_once_and_again_only_after_a_change() {
    let installed = Installed::new();
    installed.publish();
    installed.settle("first");
    installed.assert_runs("first", "");

    installed.write(SOURCE, "second");
    installed.build();
    installed.assert_runs("second", PLAIN_PATH);
}

#[test]
fn a_binary_that_was_built_here_is_checked_whatever_the_dates_of_its_sources() {
    let installed = Installed::new();
    installed.build();
    installed.settle("first");
    installed.write(SOURCE, "second");
    run(Command::new("touch").args(["-t", "202001010000"]).arg(installed.folder.join(SOURCE)));
    installed.build();
    installed.assert_runs("second", PLAIN_PATH);
}

#[test]
fn a_stamp_that_is_cut_short_is_not_trusted() {
    let installed = Installed::new();
    installed.publish();
    installed.settle("first");
    let stamp = fs::read_to_string(installed.folder.join("built/stamp")).expect("a stamp");
    installed.write("built/stamp", &stamp[..stamp.len() / 2]);
    installed.assert_runs("first", PLAIN_PATH);
    assert_eq!(fs::read_to_string(installed.folder.join("built/stamp")).ok(), Some(stamp));
}

#[test]
fn a_copy_of_the_folder_is_checked_again_whatever_the_dates_of_its_files() {
    let mut installed = Installed::new();
    installed.publish();
    installed.settle("first");
    installed.write(SOURCE, "second");
    run(Command::new("touch").args(["-t", "202001010000"]).arg(installed.folder.join(SOURCE)));
    let moved = installed.sandbox.path("moved");
    fs::rename(&installed.folder, &moved).expect("our own folder");
    installed.folder = moved;
    installed.build();
    installed.assert_runs("second", PLAIN_PATH);
}

#[test]
fn a_lock_from_before_a_reboot_is_taken_over() {
    let installed = Installed::new();
    // The builder's process id has gone to another program: this one.
    installed.write(&format!("built/work-{}/half-done", process::id()), "");
    symlink(process::id().to_string(), installed.folder.join("built/lock")).expect("a new link");
    installed.build();
    assert_eq!(names_in(&installed.folder.join("built")).len(), 1, "only the binary stays");
}

#[test]
fn where_no_lock_can_be_made_the_build_goes_ahead() {
    let installed = Installed::new();
    let ln = installed.sandbox.write("bin/ln.txt", "#!/bin/sh\nexit 1\n");
    run(Command::new("install").arg(ln).arg(installed.sandbox.path("bin/ln")));
    installed.build();
}

#[test]
fn an_empty_or_damaged_binary_is_built_again() {
    for damage in [": >\"$0\"; touch -t 202001010000 \"$0\"", "printf '\\177ELF\\0' >\"$0\""] {
        let installed = Installed::new();
        installed.publish();
        installed.settle("first");
        run(Command::new("sh").args(["-c", damage]).arg(installed.published_binary()));
        installed.build();
        let built = installed.published_binary().to_string_lossy().replace("/bin/", "/built/");
        run(Command::new("sh").args(["-c", damage, &built]));
        installed.build();
        installed.assert_runs("first", PLAIN_PATH);
    }
}

#[test]
fn sources_that_change_during_the_build_are_built_too() {
    let installed = Installed::new();
    let hold = installed.sandbox.write("home/hold", "");
    let mut zot = installed.start();
    eventually(LIMIT, || fs::metadata(installed.sandbox.path("home/runs")).ok());
    installed.write(SOURCE, "second");
    fs::remove_file(hold).expect("our own file");
    assert_eq!(refusal_after_build(&mut zot, "/notes", LIMIT), BUILT);
    installed.assert_runs("second", PLAIN_PATH);

    installed.write(SOURCE, "third");
    assert!(refusal(&mut zot, "/notes").ends_with("Run /reload-ext to build them."));
}

#[test]
fn without_cksum_nothing_is_run_or_built_and_the_reply_says_why() {
    let installed = Installed::new();
    installed.build();
    let path = installed.path_with(&["uname", "sleep", "cat"]);
    let reply = refusal(&mut start(&installed.sandbox, &installed.folder, &path), "/notes");
    assert!(reply.contains("cksum is missing"), "{reply}");
    let mut launch = Command::new(installed.folder.join("launch"));
    let printed = launch.arg("--fingerprint").env("PATH", path).output().expect("it starts");
    assert!(!printed.status.success() && printed.stdout.is_empty());
}

#[test]
fn a_clone_without_symbolic_links_says_so() {
    let installed = Installed::new();
    let target = fs::read_link(root().join("scratchpad/.workspace/start.sh")).expect("a link");
    installed.write(".workspace/start.sh", &target.to_string_lossy());
    let reply = refusal(&mut installed.start(), "/note hello");
    assert!(reply.contains("without symbolic links") && reply.contains("core.symlinks=true"));
}
