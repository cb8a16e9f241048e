use std::{fs, io};

use extension_kit::disk::{Access, Draft, Replaced, replace};
use fake_zot::Sandbox;

#[test]
fn a_draft_is_unseen_until_committed_and_a_new_one_replaces_nothing() -> io::Result<()> {
    let sandbox = Sandbox::default();
    let path = sandbox.path("project/file");
    let draft = Draft::of(&path, Access::Usual)?.fill(b"late")?;
    assert!(!path.exists());
    fs::write(&path, "first")?;
    assert_eq!(draft.commit_new().map_err(|cause| cause.kind()), Err(io::ErrorKind::AlreadyExists));
    assert_eq!(sandbox.read("project/file"), "first");
    assert_eq!(fs::read_dir(sandbox.path("project"))?.count(), 1);
    Ok(())
}

#[cfg(unix)]
#[test]
fn replacing_follows_a_link_and_keeps_the_mode_owner_and_group() -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    use rustix::process::{geteuid, getgroups};

    let sandbox = Sandbox::default();
    let link = sandbox.path("project/link");
    let real = sandbox.path("project/real");
    let rights = || fs::metadata(&real).map(|file| (file.mode() & 0o777, file.uid(), file.gid()));
    symlink("real", &link)?;
    assert!(matches!(replace(&link, b"one", Access::Owner)?, Replaced::Synced));
    assert_eq!(fs::metadata(&real)?.mode() & 0o777, 0o600);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640))?;
    if geteuid().is_root() {
        chown(&real, Some(1234), Some(5678))?;
    } else {
        chown(&real, None, getgroups()?.last().map(|group| group.as_raw()))?;
    }
    let before = rights()?;
    assert!(matches!(replace(&link, b"two", Access::Usual)?, Replaced::Synced));
    assert!(link.is_symlink());
    assert_eq!((sandbox.read("project/real"), rights()?), ("two".into(), before));
    Ok(())
}

#[cfg(windows)]
#[test]
fn a_reader_that_holds_the_file_for_a_moment_is_waited_for() -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_SHARE_READ: u32 = 1;
    const FILE_SHARE_WRITE: u32 = 2;
    let sandbox = Sandbox::default();
    for sharing in [FILE_SHARE_READ, FILE_SHARE_READ | FILE_SHARE_WRITE] {
        let path = sandbox.write("project/file", "old");
        let reader = fs::File::options().read(true).share_mode(sharing).open(&path)?;
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(100));
            drop(reader);
        });
        assert!(matches!(replace(&path, b"new", Access::Usual)?, Replaced::Synced));
        assert_eq!(sandbox.read("project/file"), "new");
    }
    Ok(())
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod failing_syncs {
    use fake_zot::faults::{EINVAL, EIO, SYNCS, failing};

    use super::*;

    enum Syncs {
        All,
        OfFolder,
    }

    /// Replaces `old` with `new` while these syncs fail, and gives the result and the file's
    /// content.
    fn replace_while(syncs: &Syncs, errno: i32) -> (io::Result<Replaced>, String) {
        let sandbox = Sandbox::default();
        let path = sandbox.write("project/file", "old");
        let draft = Draft::of(&path, Access::Usual).and_then(|draft| draft.fill(b"new"));
        let is_draft = |fd: &fs::DirEntry| {
            fs::read_link(fd.path()).is_ok_and(|file| file.starts_with(sandbox.path("project")))
        };
        let open = fs::read_dir("/proc/self/fd").expect("open files").flatten().find(is_draft);
        let fd = open.and_then(|fd| fd.file_name().to_str()?.parse().ok());
        let spared = match syncs {
            Syncs::All => None,
            Syncs::OfFolder => fd,
        };
        let result = failing(SYNCS, errno, spared, || draft?.commit());
        assert_eq!(fs::read_dir(sandbox.path("project")).map(Iterator::count).ok(), Some(1));
        (result, sandbox.read("project/file"))
    }

    #[test]
    fn content_that_did_not_reach_the_disk_replaces_nothing() {
        let (result, content) = replace_while(&Syncs::All, EIO);
        assert_eq!(
            (result.err().and_then(|cause| cause.raw_os_error()), &*content),
            (Some(EIO), "old")
        );
    }

    #[test]
    fn a_rename_that_did_not_reach_the_disk_is_told_apart() {
        let (result, content) = replace_while(&Syncs::OfFolder, EIO);
        assert!(matches!((&result, &*content), (Ok(Replaced::NotSynced(_)), "new")), "{result:?}");
    }

    #[test]
    fn a_file_system_that_cannot_sync_still_works() {
        let (result, content) = replace_while(&Syncs::All, EINVAL);
        assert!(matches!((&result, &*content), (Ok(Replaced::Synced), "new")), "{result:?}");
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod refused_permissions {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    use fake_zot::faults::{EIO, EOPNOTSUPP, EPERM, SYS_fchmod, SYS_fchown, failing};
    use rustix::process::{Gid, getegid, geteuid, getgroups};

    use super::*;

    /// Replaces a file of this mode while `fchmod` fails, and gives its new mode.
    fn replace_without_fchmod(mode: u32, errno: i32) -> io::Result<u32> {
        let sandbox = Sandbox::default();
        let path = sandbox.write("project/file", "old");
        fs::set_permissions(&path, fs::Permissions::from_mode(mode))?;
        let result = failing(&[SYS_fchmod], errno, None, || replace(&path, b"new", Access::Usual));
        let new_mode = fs::metadata(&path)?.mode() & 0o777;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600))?;
        assert_eq!(sandbox.read("project/file"), if result.is_ok() { "new" } else { "old" });
        assert_eq!(fs::read_dir(sandbox.path("project"))?.count(), 1, "no draft is left");
        result.map(|_| new_mode)
    }

    #[test]
    fn a_mount_that_refuses_fchmod_still_works_and_lets_nobody_else_in() {
        for errno in [EPERM, EOPNOTSUPP] {
            for mode in [0o600, 0o640, 0o644] {
                assert_eq!(replace_without_fchmod(mode, errno).ok(), Some(0o600), "{mode:o}");
            }
        }
    }

    #[test]
    fn a_draft_that_would_be_more_open_than_the_file_replaces_nothing() {
        // A new draft is readable by its owner, and this file is not.
        let error = replace_without_fchmod(0o200, EPERM).expect_err("a refusal");
        assert_eq!(error.raw_os_error(), Some(EPERM));
    }

    #[test]
    fn a_failing_disk_is_not_taken_for_such_a_mount() {
        let error = replace_without_fchmod(0o644, EIO).expect_err("a failure");
        assert_eq!(error.raw_os_error(), Some(EIO));
    }

    #[test]
    #[ignore = "needs a file system with access control lists"]
    fn a_file_keeps_its_access_control_list_and_gains_none() -> io::Result<()> {
        use rustix::fs::{XattrFlags, getxattr, setxattr};
        // The owner may read and write, and user 1234 may read. Each entry is a tag, rights and an id.
        let entries: [(u16, u16, u32); 5] = [
            (1, 6, u32::MAX),
            (2, 4, 1234),
            (4, 0, u32::MAX),
            (16, 4, u32::MAX),
            (32, 0, u32::MAX),
        ];
        let mut list = 2u32.to_le_bytes().to_vec();
        for (tag, rights, id) in entries {
            list.extend(
                [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat(),
            );
        }
        let sandbox = Sandbox::default();
        let listed = sandbox.write("project/listed", "old");
        let plain = sandbox.write("project/plain", "old");
        let list_after_replacing = |path| {
            let _ = replace(path, b"new", Access::Usual).expect("a writable sandbox");
            let mut bytes = [0; 100];
            let size = getxattr(path, "system.posix_acl_access", &mut bytes[..]).ok()?;
            Some(bytes[..size].to_vec())
        };
        setxattr(&listed, "system.posix_acl_access", &list, XattrFlags::empty())?;
        assert_eq!(list_after_replacing(&listed).as_ref(), Some(&list));
        setxattr(sandbox.path("project"), "system.posix_acl_default", &list, XattrFlags::empty())?;
        assert_eq!(list_after_replacing(&plain), None);
        Ok(())
    }

    #[test]
    #[ignore = "needs root, or a user with a second group"]
    fn the_rights_of_a_group_that_cannot_be_kept_do_not_pass_to_another() -> io::Result<()> {
        let second_group = getgroups()?.into_iter().find(|&group| group != getegid());
        let group = second_group.map(Gid::as_raw).or(geteuid().is_root().then_some(5678));
        let sandbox = Sandbox::default();
        for (before, after) in [(0o640, 0o600), (0o664, 0o644)] {
            let path = sandbox.write("project/file", "old");
            chown(&path, None, Some(group.expect("a second group")))?;
            fs::set_permissions(&path, fs::Permissions::from_mode(before))?;
            let _ = failing(&[SYS_fchown], EPERM, None, || replace(&path, b"new", Access::Usual))?;
            assert_eq!(fs::metadata(&path)?.mode() & 0o777, after);
        }
        Ok(())
    }
}
