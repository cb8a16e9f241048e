//! Reading and writing the notes file, which other programs may append to without our lock.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use extension_kit::disk::{self, Access, Draft, Replaced};

use super::folders;

/// The file's content when it was read.
#[derive(Default)]
pub struct Snapshot {
    pub bytes: Vec<u8>,
    pub exists: bool,
    /// Whether another program wrote the last note, and so may be about to append more.
    pub has_appender: bool,
}

/// A file that does not exist is an empty one.
pub fn read(path: &Path) -> io::Result<Snapshot> {
    let mut file = match disk::retry_while_held(|| disk::open_regular(path)) {
        Err(cause) if folders::is_absent(&cause) => return Ok(Snapshot::default()),
        file => file?,
    };
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    if !matches!(bytes.last(), None | Some(b'\n' | b'}')) {
        // We may have caught an append half done.
        thread::sleep(Duration::from_millis(2));
        file.read_to_end(&mut bytes)?;
    }
    Ok(Snapshot { bytes, exists: true, has_appender: false })
}

/// Returns once `lines` are synced, with the bytes that it added.
pub fn append(path: &Path, lines: &[u8]) -> io::Result<Vec<u8>> {
    let open = || File::options().read(true).append(true).create(true).open(path);
    let mut file = disk::retry_while_held(open)?;
    let old_size = file.metadata()?.len();
    let mut last_byte = [b'\n'];
    if old_size > 0 {
        file.seek(SeekFrom::End(-1))?;
        file.read_exact(&mut last_byte)?;
    }
    // An unfinished last line must not swallow the new one.
    let separator: &[u8] = if last_byte == [b'\n'] { b"" } else { b"\n" };
    let added = [separator, lines].concat();
    file.write_all(&added)
        .and_then(|()| disk::sync_file(&file))
        .and_then(|()| if old_size == 0 { disk::sync_folder_of(path) } else { Ok(()) })
        .inspect_err(|_| {
            // Should this fail too, the line that stays does no harm.
            let _ = take_back(path, old_size, &added);
        })?;
    Ok(added)
}

/// Cuts off a failed append, unless another program's line would go with it.
fn take_back(path: &Path, old_size: u64, added: &[u8]) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    if added.starts_with(&read_from(&mut file, old_size)?) {
        file.set_len(old_size)
    } else {
        Ok(())
    }
}

fn read_from(file: &mut File, offset: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Gives the file `content`, followed by whatever has been appended to it since `old` was read.
/// After an `Err` the file is as it was. The draft is made in `draft_folder`.
pub fn replace(
    path: &Path,
    draft_folder: &Path,
    old: &Snapshot,
    content: &[u8],
) -> io::Result<Replaced> {
    let mut draft = Draft::within(draft_folder, path.into(), Access::Usual)?.fill(content)?;
    if !old.exists && !path.exists() {
        return draft.commit();
    }
    if !fs::read(path)?.starts_with(&old.bytes) {
        return Err(io::Error::other("another program has just changed it; try again"));
    }
    let mut old_file = OldFile::hold(path, draft_folder, old.bytes.len() as u64)?;
    let appended = old_file.new_bytes()?;
    draft = draft.fill(&appended)?;
    let modified = path.metadata()?.modified()?;
    let is_fresh = modified.elapsed().is_ok_and(|age| age < Duration::from_secs(2));
    let expects_more = !appended.is_empty() || is_fresh && old.has_appender;
    old_file.release(path);
    let replaced = draft.commit()?;
    Ok(old_file.forward_to(path, expects_more).map_or_else(Replaced::NotSynced, |()| replaced))
}

/// The file that is being replaced. A program that opened it before the rename still writes here.
struct OldFile {
    file: Option<File>,
    /// How much of it has been read.
    offset: u64,
    second_name: PathBuf,
}

impl OldFile {
    fn hold(path: &Path, draft_folder: &Path, offset: u64) -> io::Result<Self> {
        let file = Some(disk::retry_while_held(|| File::open(path))?);
        Ok(Self { file, offset, second_name: draft_folder.join(format!("{}old", Draft::PREFIX)) })
    }

    /// Windows cannot replace an open file, so there it is kept by a hard link instead.
    fn release(&mut self, path: &Path) {
        if cfg!(windows) {
            self.file = None;
            // Some file systems have no hard links.
            let _ = fs::hard_link(path, &self.second_name);
        }
    }

    fn new_bytes(&mut self) -> io::Result<Vec<u8>> {
        self.file = self.file.take().or_else(|| File::open(&self.second_name).ok());
        let Some(file) = &mut self.file else { return Ok(Vec::new()) };
        let bytes = read_from(file, self.offset)?;
        self.offset += bytes.len() as u64;
        Ok(bytes)
    }

    /// Appends late lines to the new file. If another program is known to be at work, it may be
    /// just between opening and writing, so we wait until the old file has been quiet for a while.
    fn forward_to(mut self, path: &Path, mut expects_more: bool) -> io::Result<()> {
        const QUIET: Duration = Duration::from_millis(30);
        const MAX_WAIT: Duration = Duration::from_secs(2);
        let deadline = Instant::now() + MAX_WAIT;
        let mut late = self.new_bytes()?;
        expects_more |= !late.is_empty();
        while expects_more && Instant::now() < deadline {
            thread::sleep(QUIET);
            let more = self.new_bytes()?;
            expects_more = !more.is_empty();
            late.extend(more);
        }
        if late.is_empty() { Ok(()) } else { append(path, &late).map(drop) }
    }
}

impl Drop for OldFile {
    fn drop(&mut self) {
        self.file = None;
        // The hard link exists only on Windows. If it cannot be removed now, the next writer will,
        // since it is named like a draft.
        let _ = fs::remove_file(&self.second_name);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads a file, lets `meddle` change it, and replaces it. Gives whether that worked, and the file.
    fn replace_after(meddle: fn(&Path) -> io::Result<()>) -> io::Result<(bool, String)> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("notes");
        fs::write(&path, "old\n")?;
        let old = read(&path)?;
        meddle(&path)?;
        Ok((replace(&path, folder.path(), &old, b"ours\n").is_ok(), fs::read_to_string(&path)?))
    }

    #[test]
    fn what_another_program_wrote_since_the_read_is_not_overwritten() -> io::Result<()> {
        let appended = replace_after(|path| append(path, b"theirs\n").map(drop))?;
        assert_eq!(appended, (true, "ours\ntheirs\n".into()));
        assert_eq!(replace_after(|path| fs::write(path, "x\n"))?, (false, "x\n".into()));
        let saved =
            replace_after(|path| disk::replace(path, b"an editor's\n", Access::Usual).map(drop))?;
        assert_eq!(saved, (false, "an editor's\n".into()));
        let saved_in_place = replace_after(|path| fs::write(path, "an editor's\n"))?;
        assert_eq!(saved_in_place, (false, "an editor's\n".into()));
        Ok(())
    }
}
