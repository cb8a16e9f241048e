//! Reading and writing the notes file, which other programs may append to without our lock.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use extension_kit::disk::{self, Access, Draft, Replaced};

use crate::notes::Notebook;

/// `None` if the file does not exist.
pub fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut file = match disk::retry_while_held(|| disk::open_regular(path)) {
        Err(cause) if disk::is_absent(&cause) => return Ok(None),
        file => file?,
    };
    read_whole_lines(&mut file).map(Some)
}

/// If the last line is unfinished, another program may be appending it just now. We give it a moment,
/// or else half of its note would be taken for a stray line.
fn read_whole_lines(file: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    if !matches!(bytes.last(), None | Some(b'\n' | b'}')) {
        thread::sleep(Duration::from_millis(2));
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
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
            // If this fails too, the line stays in the file, which is better than losing one.
            let _ = take_back(path, old_size, &added);
        })?;
    Ok(added)
}

/// Cuts off a failed append, unless another program's line would go with it.
fn take_back(path: &Path, old_size: u64, added: &[u8]) -> io::Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    if added.starts_with(&read_from(&mut file, old_size)?) {
        file.set_len(old_size)?;
    }
    Ok(())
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
    old: &[u8],
    content: &[u8],
) -> io::Result<Replaced> {
    let draft = Draft::within(draft_folder, path.into(), Access::Usual)?.fill(content)?;
    if !path.exists() {
        return draft.commit();
    }
    let mut old_file = disk::retry_while_held(|| File::open(path))?;
    let present = read_from(&mut old_file, 0)?;
    let Some(appended) = present.strip_prefix(old) else {
        return Err(io::Error::other("another program has just changed it; try again"));
    };
    let draft = draft.fill(appended)?;
    let expects_more = !appended.is_empty() || has_appender(&old_file, old)?;
    // A program that opened the file before the rename still writes to the old one, so we must be
    // able to read that afterwards. On Unix we keep it open. Windows cannot replace an open file,
    // so there we keep it under a second name, if the file system has hard links.
    let second_name = draft_folder.join(format!("{}old", Draft::PREFIX));
    let old_file = cfg!(unix).then_some(old_file);
    if old_file.is_none() {
        let _ = fs::hard_link(path, &second_name);
    }
    let mut replaced = draft.commit();
    if replaced.is_ok()
        && let Some(old_file) = old_file.or_else(|| File::open(&second_name).ok())
        && let Err(cause) = forward(old_file, present.len(), path, expects_more)
    {
        replaced = Ok(Replaced::NotSynced(cause));
    }
    // If the second name stays, the next writer takes it for a draft and removes it.
    let _ = fs::remove_file(second_name);
    replaced
}

/// Whether another program has only just written the last note, and may write more. Such a note is
/// known by its missing number, since scratchpad writes one into each.
fn has_appender(file: &File, bytes: &[u8]) -> io::Result<bool> {
    let last_line = bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_ours = Notebook::parse(last_line, 0).notes.iter().all(|it| it.written_number.is_some());
    let age = file.metadata()?.modified()?.elapsed();
    Ok(!is_ours && age.is_ok_and(|age| age < Duration::from_secs(2)))
}

/// Appends to `path` what follows `offset` in the file that it has replaced. A program that is at
/// work may be just between opening and writing, so we wait until that file has been quiet for a while.
fn forward(mut old: File, offset: usize, path: &Path, mut expects_more: bool) -> io::Result<()> {
    const QUIET: Duration = Duration::from_millis(30);
    const MAX_WAIT: Duration = Duration::from_secs(2);
    let deadline = Instant::now() + MAX_WAIT;
    let mut late = read_from(&mut old, offset as u64)?;
    expects_more |= !late.is_empty();
    while expects_more && Instant::now() < deadline {
        thread::sleep(QUIET);
        expects_more = old.read_to_end(&mut late)? > 0;
    }
    if late.is_empty() { Ok(()) } else { append(path, &late).map(drop) }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes a file, lets `meddle` change it, and replaces it. Gives whether that worked, and the file.
    fn replace_after(meddle: fn(&Path) -> io::Result<()>) -> io::Result<(bool, String)> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("notes");
        fs::write(&path, "old\n")?;
        meddle(&path)?;
        Ok((replace(&path, folder.path(), b"old\n", b"ours\n").is_ok(), fs::read_to_string(&path)?))
    }

    /// A file that ends after each of its parts, until it is read again.
    struct Growing(Vec<&'static [u8]>);

    impl Read for Growing {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if self.0.is_empty() { Ok(0) } else { self.0.remove(0).read(buffer) }
        }
    }

    #[test]
    fn a_line_that_is_half_appended_is_read_again() -> io::Result<()> {
        let mut file = Growing(vec![b"{\"text\":", b"", b"\"a\"}\n"]);
        assert_eq!(read_whole_lines(&mut file)?, b"{\"text\":\"a\"}\n");
        Ok(())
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
