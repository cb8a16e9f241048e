//! Each way to install, with real builds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use fake_zot::{FakeHost, Sandbox};

use crate::support::{
    PLAIN_PATH, extension, install_folder, names_in, refusal_after_build, root, run, start,
};

/// Each extension, a command of it, and a part of its answer.
const LEAVES: [(&str, &str, &str); 3] = [
    ("scratchpad", "/note hello", "noted (#"),
    ("copy", "/copy help", "WHAT"),
    ("skill-cmds", "/skill-cmds", "0 commands"),
];

/// For builds that start from nothing each time. Those in the checkout itself, whose output is
/// kept between runs, use the real profile.
const UNOPTIMISED: [(&str, &str); 1] = [("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")];

/// Makes git blind to whether a file is executable, as it is on Windows.
const WITHOUT_FILE_MODES: [(&str, &str); 3] = [
    ("GIT_CONFIG_COUNT", "1"),
    ("GIT_CONFIG_KEY_0", "core.fileMode"),
    ("GIT_CONFIG_VALUE_0", "false"),
];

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
    if checkout != root() {
        command.envs(UNOPTIMISED).env("CARGO_TARGET_DIR", sandbox.path("target"));
    }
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

fn let_it_build_itself(sandbox: &Sandbox, folder: &Path, line: &str) {
    let mut launch = extension(sandbox, folder, env!("PATH"));
    launch.envs(rust_homes()).envs(UNOPTIMISED);
    let mut zot = FakeHost::start_with(&mut launch, &sandbox.hello_ack(&[]));
    let reply = refusal_after_build(&mut zot, line, Duration::from_mins(20));
    let log = fs::read_to_string(folder.join("built/log")).unwrap_or_default();
    assert!(reply.contains("built. Run /reload-ext"), "{reply}\n{log}");
}

fn reply_without_rust(sandbox: &Sandbox, folder: &Path, line: &str) -> String {
    start(sandbox, folder, PLAIN_PATH).command(line).text()
}

fn assert_readme_links_lead_somewhere(folder: &Path) {
    let readme = fs::read_to_string(folder.join("README.md")).expect("a README");
    let targets = readme.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
    let files: Vec<_> = targets.filter(|target| !target.starts_with("https:")).collect();
    assert!(!files.is_empty());
    for file in files {
        assert!(file.is_empty() || folder.join(file).is_file(), "the README links to {file}");
    }
}

/// A crate with other features is another build, which the user would wait for.
#[test]
#[ignore = "runs cargo"]
fn xtask_and_each_extension_share_one_build_of_their_common_crates() {
    let crates = |package: &str| {
        let mut tree = Command::new(env!("CARGO"));
        tree.args(["tree", "--edges=no-dev", "--prefix=none", "--format={p}|{f}", "-p", package]);
        run(tree.current_dir(root())).replace(" (*)", "")
    };
    let of_xtask = crates("xtask");
    for (name, ..) in LEAVES {
        for line in crates(&format!("zot-{name}")).lines() {
            let (package, _) = line.split_once('|').expect("a crate and its features");
            let is_common = of_xtask.lines().any(|other| other.starts_with(package));
            assert!(!is_common || of_xtask.lines().any(|other| other == line), "{name}: {line}");
        }
    }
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
        let_it_build_itself(&sandbox, folder, line);
        assert_eq!(names_in(&folder.join("built")).len(), 1, "only the binary stays");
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
        let mut publish = xtask(&sandbox, &source);
        run(publish.envs(WITHOUT_FILE_MODES).args(["publish", name, "--to", &url]).args(more));
        url
    };
    for (name, line, answer) in LEAVES {
        git(&sandbox.path(""), &["init", "--bare", &format!("zot-{name}.git")]);
        git(&sandbox.path("state"), &["clone", "--depth", "1", &publish(name, &[]), name]);
        let installed = sandbox.path("state").join(name);
        assert!(reply_without_rust(&sandbox, &installed, line).contains(answer));
        assert_eq!(git(&installed, &["status", "--porcelain"]), "", "a start changes nothing");
        assert_readme_links_lead_somewhere(&installed);
        assert_eq!(git(&installed, &["ls-files", "*tests*", "*.snap", "*fake-zot*"]), "");
    }

    let (installed, out) = (sandbox.path("state/scratchpad"), sandbox.path("dist"));
    let package =
        || run(xtask(&sandbox, &source).args(["package", "scratchpad", "--out"]).arg(&out));
    let archive = package().lines().last().expect("the archive's path").to_owned();
    let main = "checkout/scratchpad/src/main.rs";
    let opening = "fn main() -> std::process::ExitCode {";
    let changed = format!(r#"{opening} eprintln!("newer sources");"#);
    sandbox.write(main, sandbox.read(main).replace(opening, &changed));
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
    assert!(reply_without_rust(&sandbox, &installed, "/note again").contains("noted (#"));
    assert!(sandbox.read("state/log").contains("newer sources"));
    assert_eq!(names_in(&installed.join("bin")).len(), 1);

    let main = "state/scratchpad/src/main.rs";
    sandbox.write(main, sandbox.read(main).replace("newer sources", "the user's edit"));
    assert!(
        reply_without_rust(&sandbox, &installed, "/note again")
            .contains("no binary for this system")
    );
    let_it_build_itself(&sandbox, &installed, "/notes");
    assert!(reply_without_rust(&sandbox, &installed, "/notes").contains("again"));
    assert!(sandbox.read("state/log").contains("the user's edit"));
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
        assert_readme_links_lead_somewhere(&folder);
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
    let said = verb(&["install", "scratchpad"]);
    assert!(said.contains("installed scratchpad"), "{said}");
    assert_eq!(names_in(&sandbox.path("state/extensions")), ["scratchpad"]);
    let mut zot = start(&sandbox, &sandbox.path("state/extensions/scratchpad"), "");
    verb(&["install", "scratchpad"]);
    assert!(zot.command("/note kept").text().starts_with("noted (#1)"));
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
