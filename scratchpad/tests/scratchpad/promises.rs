//! A random run with real git, which holds the four promises of `docs/scratchpad-storage.md`.
//! `SEEDS=100 cargo test promises` makes more runs.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use fake_zot::{FakeHost, Sandbox};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::{NOTES, PROGRAM, copy_folder, files_in, git, repository};

#[derive(Clone, Copy, Debug)]
enum Action {
    Add,
    Remove,
    Share,
    ShareOnABranch,
    DeleteByHand,
    Undo,
    Recover,
    Purge,
    CommitAll,
    Clean,
    PullAndPush,
    SwitchBranch,
    MergeMain,
    AddOrRemoveWorktree,
    CopyDotZot,
    TeammateCommitsNotes,
    TeammateCommitsRules,
    TeammateRemovesBoth,
    CopyProject,
    MoveProject,
    MoveAndCloneAtOldPath,
}

/// Each action, with how often it is drawn.
const WEIGHTS: [(Action, usize); 21] = [
    (Action::Add, 14),
    (Action::Remove, 5),
    (Action::Share, 2),
    (Action::ShareOnABranch, 2),
    (Action::DeleteByHand, 4),
    (Action::Undo, 3),
    (Action::Recover, 2),
    (Action::Purge, 3),
    (Action::CommitAll, 6),
    (Action::Clean, 6),
    (Action::PullAndPush, 6),
    (Action::SwitchBranch, 4),
    (Action::MergeMain, 2),
    (Action::AddOrRemoveWorktree, 6),
    (Action::CopyDotZot, 8),
    (Action::TeammateCommitsNotes, 1),
    (Action::TeammateCommitsRules, 1),
    (Action::TeammateRemovesBoth, 1),
    (Action::CopyProject, 2),
    (Action::MoveProject, 2),
    (Action::MoveAndCloneAtOldPath, 2),
];

/// What one clone's notes should be. Every note's text is unique.
#[derive(Clone, Default)]
struct Checkout {
    folder: String,
    worktree: Option<String>,
    notes: BTreeSet<String>,
    steps: Vec<Step>,
    lost: BTreeSet<String>,
    purged: BTreeSet<String>,
}

#[derive(Clone)]
enum Step {
    /// With the text that `undo` would bring back.
    Removal(String),
    Share,
}

struct OwnNote {
    number: u64,
    text: String,
}

struct Reply {
    notices: String,
    output: String,
}

struct World {
    sandbox: Sandbox,
    random: Rng,
    /// The only texts that git may hold.
    shared: BTreeSet<String>,
    names: usize,
    log: Vec<String>,
}

#[test]
fn a_random_run_with_git_keeps_the_promises() {
    let seeds = std::env::var("SEEDS").map_or(3, |seeds| seeds.parse().expect("a number"));
    let actions: Vec<_> =
        WEIGHTS.iter().flat_map(|&(action, weight)| vec![action; weight]).collect();
    for seed in 0..seeds {
        let mut world = World {
            sandbox: repository(),
            random: Rng::with_seed(seed),
            shared: BTreeSet::new(),
            names: 0,
            log: vec![format!("seed {seed}")],
        };
        world.git("project", "clone --bare . ../origin.git; remote add origin ../origin.git");
        let mut checkouts = ["a", "b"].map(|folder| world.clone_at(folder));
        for _ in 0..150 {
            world.random.shuffle(&mut checkouts);
            let [checkout, other] = &mut checkouts;
            let action = actions[world.random.usize(..actions.len())];
            world.act(action, checkout, other);
            // Several things may happen before scratchpad next looks.
            if world.random.u8(..3) == 0 {
                world.check(checkout);
            }
        }
        for checkout in &checkouts {
            world.check(checkout);
            world.commit_all(&checkout.folder);
        }
    }
}

impl World {
    /// Acts in the main checkout or the worktree of `checkout`. A new clone takes the place of `other`.
    fn act(&mut self, action: Action, checkout: &mut Checkout, other: &mut Checkout) {
        let work_tree = self.work_tree(checkout);
        self.log.push(format!("{action:?} in {work_tree}"));
        match action {
            Action::Add => self.add(checkout, &work_tree),
            Action::Remove => self.remove(checkout, &work_tree),
            Action::Share => self.share(checkout, &work_tree),
            Action::ShareOnABranch => {
                let branch = self.name("branch");
                self.git(&work_tree, &format!("checkout -b {branch}"));
                self.share(checkout, &work_tree);
                self.git(&work_tree, "checkout -");
                self.check(checkout);
            }
            Action::DeleteByHand => self.delete_by_hand(checkout, &work_tree),
            Action::Undo => {
                self.say(&work_tree, "undo");
                if let Some(Step::Removal(text)) = checkout.steps.pop() {
                    checkout.notes.insert(text);
                }
                let changes = self.git(&work_tree, "status --porcelain");
                self.require(changes.is_empty(), "undo changed a committed file");
            }
            Action::Recover => {
                self.say(&work_tree, "recover");
                checkout.notes.append(&mut checkout.lost);
            }
            Action::Purge => self.purge(checkout, &work_tree),
            Action::CommitAll => self.commit_all(&work_tree),
            Action::Clean => _ = self.git(&work_tree, "clean -fdx"),
            Action::PullAndPush => {
                self.git(&work_tree, "pull --no-edit origin main; push origin HEAD:main");
            }
            Action::SwitchBranch => {
                let start = if self.random.bool() { "HEAD" } else { "origin/main" };
                let branch = self.name("branch");
                self.git(&work_tree, &format!("checkout -b {branch} {start}"));
            }
            Action::MergeMain => _ = self.git(&work_tree, "merge --no-edit main"),
            Action::AddOrRemoveWorktree => self.add_or_remove_worktree(checkout),
            Action::CopyDotZot => self.copy_dot_zot(checkout),
            Action::TeammateCommitsNotes => {
                let row = json!({"text": self.name("theirs"), "pinned": true}).to_string();
                self.push_as_teammate(|sandbox| {
                    sandbox.write("project/.zot/.gitignore", "!/scratchpad-notes.jsonl\n");
                    sandbox.write(NOTES, row);
                });
            }
            Action::TeammateCommitsRules => {
                self.push_as_teammate(|sandbox| {
                    sandbox.write("project/.zot/.gitignore", "cache\n");
                });
            }
            Action::TeammateRemovesBoth => self.push_as_teammate(|sandbox| {
                git(sandbox, "project", "rm -q --ignore-unmatch .zot/.gitignore .zot/*.jsonl");
            }),
            // A copy would still name the original's worktree, which git itself gets wrong.
            Action::CopyProject if checkout.worktree.is_none() => {
                let folder = self.name("checkout");
                copy_folder(&self.sandbox, &checkout.folder, &folder);
                *other = Checkout { folder, ..checkout.clone() };
            }
            Action::CopyProject | Action::MoveProject => self.move_project(checkout),
            Action::MoveAndCloneAtOldPath => {
                let old_path = checkout.folder.clone();
                self.move_project(checkout);
                *other = self.clone_at(&old_path);
                for verb in ["undo", "recover"] {
                    let reply = self.say(&old_path, verb);
                    self.require(
                        reply.notices.contains("nothing to"),
                        "a new project had a history",
                    );
                }
            }
        }
    }

    fn add(&mut self, checkout: &mut Checkout, work_tree: &str) {
        let text = self.name("private");
        let mut hello = self.sandbox.hello_ack(&[]);
        hello["cwd"] = json!(self.sandbox.path(work_tree));
        let mut program = self.with_environment(self.sandbox.extension(PROGRAM));
        let reply =
            FakeHost::start_with(&mut program, &hello).command(&format!("/note {text}")).text();
        self.log.push(format!("{work_tree}: /note → {reply}"));
        self.require(reply.starts_with("noted") && !reply.contains("gone"), "not noted");
        checkout.notes.insert(text);
    }

    fn remove(&mut self, checkout: &mut Checkout, work_tree: &str) {
        let Some(note) = self.pick_note(checkout) else { return };
        self.say(work_tree, &format!("rm {}", note.number));
        checkout.notes.remove(&note.text);
        checkout.steps.push(Step::Removal(note.text));
    }

    /// Shares a note, and commits it with the line that the reply gives.
    fn share(&mut self, checkout: &mut Checkout, work_tree: &str) {
        let Some(note) = self.pick_note(checkout) else { return };
        let reply = self.say_in(work_tree, &format!("share {}", note.number)).output;
        let Some((_, git_add)) = reply.split_once("\ngit ") else {
            let is_shared = reply.contains("shared already") && self.shared.contains(&note.text);
            return self.require(is_shared, "not shared");
        };
        self.shared.insert(note.text);
        checkout.steps.push(Step::Share);
        self.git(work_tree, git_add);
        self.commit_all(work_tree);
    }

    fn delete_by_hand(&mut self, checkout: &mut Checkout, work_tree: &str) {
        let Some(note) = self.pick_note(checkout) else { return };
        let file = self.say(work_tree, "where").output;
        let rows = fs::read_to_string(file.trim_end()).expect("the notes");
        let kept: String =
            rows.split_inclusive('\n').filter(|row| !row.contains(&note.text)).collect();
        fs::write(file.trim_end(), kept).expect("the notes");
        checkout.notes.remove(&note.text);
        checkout.lost.insert(note.text);
        let reply = self.say(work_tree, "purge");
        self.require(
            reply.notices.contains("gone") && reply.output.is_empty(),
            "a loss went untold",
        );
    }

    fn purge(&mut self, checkout: &mut Checkout, work_tree: &str) {
        let reply = self.say(work_tree, "purge");
        self.require(reply.output.starts_with("erased"), "purge stopped");
        for step in checkout.steps.drain(..) {
            if let Step::Removal(text) = step {
                checkout.purged.insert(text);
            }
        }
        checkout.purged.append(&mut checkout.lost);
        let folders = [&checkout.folder, "state"].into_iter().chain(checkout.worktree.as_deref());
        for file in folders.flat_map(|folder| files_in(&self.sandbox.path(folder))) {
            let content = String::from_utf8_lossy(&fs::read(&file).expect("a file")).into_owned();
            for text in checkout.purged.difference(&self.shared) {
                self.require(!content.contains(text), &format!("{text} is in {}", file.display()));
            }
        }
    }

    /// Commits all that git will take, which must be no private note.
    fn commit_all(&mut self, work_tree: &str) {
        let patch =
            self.git(work_tree, "add -A; commit --allow-empty -m work; show --format= HEAD");
        let words = patch.split(|c: char| !c.is_alphanumeric());
        for word in words.filter(|word| word.starts_with("private")) {
            self.require(self.shared.contains(word), &format!("{word} was committed"));
        }
    }

    fn add_or_remove_worktree(&mut self, checkout: &mut Checkout) {
        let line = match checkout.worktree.take() {
            Some(worktree) => format!("worktree remove ../{worktree}"),
            None => format!("worktree add ../{}", checkout.worktree.insert(self.name("tree"))),
        };
        self.git(&checkout.folder, &line);
    }

    /// Does what worktree tools do: it makes a worktree, and copies the main checkout's `.zot` into it.
    fn copy_dot_zot(&mut self, checkout: &mut Checkout) {
        if checkout.worktree.is_some() {
            self.add_or_remove_worktree(checkout);
        }
        self.add_or_remove_worktree(checkout);
        let dot_zot = format!("{}/.zot", checkout.folder);
        if let Some(worktree) = &checkout.worktree
            && self.sandbox.path(&dot_zot).exists()
        {
            copy_folder(&self.sandbox, &dot_zot, worktree);
        }
    }

    fn push_as_teammate(&mut self, change: impl FnOnce(&Sandbox)) {
        self.git("project", "pull --no-edit origin main");
        change(&self.sandbox);
        self.git("project", "add -A; commit --allow-empty -m team; push origin main");
    }

    /// This cuts a worktree off, which then takes a note before it is repaired.
    fn move_project(&mut self, checkout: &mut Checkout) {
        let folder = self.name("checkout");
        fs::rename(self.sandbox.path(&checkout.folder), self.sandbox.path(&folder))
            .expect("a move");
        checkout.folder = folder;
        if let Some(worktree) = &checkout.worktree {
            let text = self.name("private");
            let reply = self.say(worktree, &format!("add {text}"));
            let is_told = reply.notices.contains("git worktree repair");
            self.require(is_told, "a cut-off worktree said nothing");
            checkout.notes.insert(text);
            self.git(&checkout.folder, "worktree repair");
            self.check(checkout);
        }
    }

    /// Compares the user's own notes with what they should be, and gives them.
    fn check(&mut self, checkout: &Checkout) -> Vec<OwnNote> {
        let work_tree = self.work_tree(checkout);
        let Reply { notices, output } = self.say(&work_tree, "list --json");
        self.require(!notices.contains("gone") && !notices.contains("cannot"), "an alarm");
        let mut own = Vec::new();
        for note in serde_json::from_str::<Vec<Value>>(&output).expect("a JSON array") {
            let text = note["text"].as_str().expect("a text").to_owned();
            match note["number"].as_u64() {
                Some(number) => own.push(OwnNote { number, text }),
                None => self.require(!checkout.notes.contains(&text), "a note is listed twice"),
            }
        }
        let mut texts: Vec<_> = own.iter().map(|note| &note.text).collect();
        texts.sort();
        let expected = &checkout.notes;
        self.require(
            texts.iter().copied().eq(expected),
            &format!("{texts:?} are not {expected:?}"),
        );
        own
    }

    fn pick_note(&mut self, checkout: &Checkout) -> Option<OwnNote> {
        let own = self.check(checkout);
        self.random.choice(own)
    }

    fn clone_at(&mut self, folder: &str) -> Checkout {
        self.git("", &format!("clone origin.git {folder}"));
        Checkout { folder: folder.into(), ..Checkout::default() }
    }

    fn work_tree(&mut self, checkout: &Checkout) -> String {
        checkout.worktree.clone().filter(|_| self.random.bool()).unwrap_or(checkout.folder.clone())
    }

    /// A word that no other name contains.
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}x", self.names)
    }

    /// Gives the program git, and one of two state folders.
    fn with_environment(&mut self, mut program: Command) -> Command {
        let state = self.sandbox.path(if self.random.bool() { "state" } else { "state/container" });
        program.env("PATH", env!("PATH")).env("ZOT_HOME", state);
        program
    }

    /// Runs a verb at the root of the work tree, or in a subfolder.
    fn say(&mut self, work_tree: &str, line: &str) -> Reply {
        let folder = format!("{work_tree}{}", if self.random.bool() { "/pkg/api" } else { "" });
        self.say_in(&folder, line)
    }

    fn say_in(&mut self, folder: &str, line: &str) -> Reply {
        let mut command = self.with_environment(self.sandbox.command(PROGRAM));
        command.current_dir(self.sandbox.path(folder)).args(line.split(' '));
        let result = command.output().expect("the program runs");
        let notices = String::from_utf8_lossy(&result.stderr).into_owned();
        let output = String::from_utf8_lossy(&result.stdout).into_owned();
        self.log
            .push(format!("{folder}: {line} → {notices}{}", output.lines().next().unwrap_or("")));
        Reply { notices, output }
    }

    fn git(&mut self, folder: &str, lines: &str) -> String {
        self.log.push(format!("{folder}: git {lines}"));
        git(&self.sandbox, folder, lines)
    }

    #[track_caller]
    fn require(&self, holds: bool, what: &str) {
        assert!(holds, "{what}\nafter:\n{}", self.log.join("\n"));
    }
}
