use std::path::PathBuf;

use extension_kit::disk::Repository;
use fake_zot::Sandbox;

/// The work tree and the main folder around `folder`.
fn roots(sandbox: &Sandbox, folder: &str) -> Option<[PathBuf; 2]> {
    std::fs::create_dir_all(sandbox.path(folder)).expect("a writable sandbox");
    Repository::around(&sandbox.path(folder)).map(|found| [found.work_tree, found.main])
}

#[test]
fn a_repository_is_found_from_below_and_a_stray_git_folder_is_none() {
    let sandbox = Sandbox::default();
    sandbox.write("project/.git/HEAD", "");
    sandbox.write("project/a/.git/junk", "");
    assert_eq!(roots(&sandbox, "project/a/b"), Some(["project"; 2].map(|root| sandbox.path(root))));
    let repository = Repository::around(&sandbox.path("project/a/b")).expect("a repository");
    let folders: Vec<_> = repository.folders().collect();
    assert_eq!(folders, ["project/a/b", "project/a", "project"].map(|folder| sandbox.path(folder)));
    assert_eq!(roots(&sandbox, "state"), None);
}

#[test]
#[cfg_attr(windows, ignore = "needs git for Windows, which Wine lacks")]
fn every_layout_that_git_makes_has_its_main_folder() {
    let sandbox = Sandbox::default();
    for line in [
        "init -q",
        "commit -q --allow-empty -m first",
        "worktree add -q ../linked",
        "worktree add -q nested",
        "clone -q --bare . ../bare.git",
        "-C ../bare.git worktree add -q ../of-bare",
        "submodule add -q ./../bare.git sub",
        "-C sub worktree add -q ../../of-sub",
        "init -q --separate-git-dir ../apart.git ../apart",
    ] {
        let mut git = sandbox.command("git");
        git.env("PATH", std::env::var_os("PATH").expect("a PATH"));
        for setting in ["user.name=n", "user.email=e", "protocol.file.allow=always"] {
            git.args(["-c", setting]);
        }
        let output = git.args(line.split(' ')).output().expect("git runs");
        assert!(output.status.success(), "{line}: {output:?}");
    }
    for (work_tree, main) in [
        ("linked", "project"),
        ("project/nested", "project"),
        ("of-bare", "bare.git"),
        ("project/sub", "project/sub"),
        ("of-sub", "project/sub"),
        ("apart", "apart"),
    ] {
        let expected = [work_tree, main].map(|root| sandbox.path(root));
        assert_eq!(roots(&sandbox, &format!("{work_tree}/below")), Some(expected));
    }
}

#[test]
fn a_worktree_knows_the_shared_git_folder_until_that_is_gone() -> std::io::Result<()> {
    let sandbox = Sandbox::default();
    sandbox.write("project/.git/HEAD", "");
    sandbox.write("project/.git/worktrees/tree/commondir", "../..\n");
    sandbox.write("project/.git/worktrees/tree/gitdir", "../../../tree/.git\n");
    sandbox.write("project/tree/.git", "gitdir: ../.git/worktrees/tree\n");
    let tree = sandbox.path("project/tree");
    let repository = Repository::around(&tree).expect("a repository");
    assert_eq!(repository.common_dir, sandbox.path("project/.git"));
    assert_eq!(repository.linked_work_trees().collect::<Vec<_>>(), std::slice::from_ref(&tree));
    assert_eq!(Repository::cut_off_work_tree(&tree), None);
    std::fs::remove_dir_all(sandbox.path("project/.git/worktrees"))?;
    // The repository further up is not taken for its own.
    assert_eq!(Repository::around(&tree), None);
    assert_eq!(Repository::cut_off_work_tree(&tree), Some(tree));
    Ok(())
}
