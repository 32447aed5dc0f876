//! Unpacks zip and tar archives. No entry may point outside the target folder.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Component, Path, PathBuf};

use flate2::read::MultiGzDecoder;
use tar::EntryType;

/// A supported archive format.
#[derive(Clone, Copy)]
pub enum Format {
    Zip,
    Tar,
    TarGz,
}

/// Creates `folder`, and unpacks the archive into it.
pub fn unpack(bytes: &[u8], format: Format, folder: &Path, max_mebibytes: u64) -> io::Result<()> {
    fs::create_dir(folder)?;
    let mut target = Target { folder, max_mebibytes, written: 0, links: Vec::new() };
    match format {
        Format::Zip => target.zip(bytes)?,
        Format::Tar => target.tar(bytes)?,
        Format::TarGz => target.tar(MultiGzDecoder::new(bytes))?,
    }
    target.make_links()
}

struct Target<'a> {
    folder: &'a Path,
    max_mebibytes: u64,
    written: u64,
    /// Each symbolic link with its target. They are created last, so that nothing is written
    /// through one.
    links: Vec<(PathBuf, PathBuf)>,
}

impl Target<'_> {
    fn zip(&mut self, bytes: &[u8]) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            // PowerShell writes backslashes.
            let name = entry.name()?.replace('\\', "/");
            if name.ends_with('/') {
                fs::create_dir_all(self.place(name.as_ref())?)?;
            } else if entry.is_symlink() {
                self.links.push((name.into(), io::read_to_string(entry.take(4096))?.into()));
            } else {
                self.file(name.as_ref(), entry.unix_mode().unwrap_or(0), entry)?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, reader: impl Read) -> io::Result<()> {
        for entry in tar::Archive::new(reader).entries()? {
            let entry = entry?;
            let (name, mode) = (entry.path()?.into_owned(), entry.header().mode().unwrap_or(0));
            let other = entry.link_name()?.unwrap_or_default().into_owned();
            match entry.header().entry_type() {
                EntryType::Directory => fs::create_dir_all(self.place(&name)?)?,
                EntryType::Symlink => self.links.push((name, other)),
                EntryType::Link => {
                    let original = fs::read(self.place(&other)?)?;
                    self.file(&name, mode, &original[..])?;
                }
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    self.file(&name, mode, entry)?;
                }
                // Devices, and headers such as the one that `git archive` adds.
                _ => {}
            }
        }
        Ok(())
    }

    fn file(&mut self, name: &Path, mode: u32, contents: impl Read) -> io::Result<()> {
        let path = self.place(name)?;
        fs::create_dir_all(path.parent().unwrap_or(self.folder))?;
        let room = (self.max_mebibytes << 20) - self.written;
        let length = io::copy(&mut contents.take(room + 1), &mut create(&path, mode)?)?;
        if length > room {
            let limit = self.max_mebibytes;
            return Err(io::Error::other(format!("it holds more than the limit of {limit} MiB")));
        }
        self.written += length;
        Ok(())
    }

    fn make_links(&self) -> io::Result<()> {
        for (name, target) in &self.links {
            let path = self.place(name)?;
            if name.ancestors().skip(1).any(|above| self.is_link(above)) || target.has_root() {
                return Err(points_outside(name));
            }
            fs::create_dir_all(path.parent().unwrap_or(self.folder))?;
            symlink(target, path)?;
        }
        let folder = self.folder.canonicalize()?;
        for (name, _) in &self.links {
            match folder.join(name).canonicalize() {
                Ok(target) if target.starts_with(&folder) => {}
                Ok(_) => return Err(points_outside(name)),
                // A dangling link is removed, since it could later point outside the folder.
                Err(_) => fs::remove_file(folder.join(name))?,
            }
        }
        Ok(())
    }

    fn is_link(&self, name: &Path) -> bool {
        self.folder.join(name).is_symlink()
    }

    fn place(&self, name: &Path) -> io::Result<PathBuf> {
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        name.components()
            .all(is_plain)
            .then(|| self.folder.join(name))
            .ok_or_else(|| points_outside(name))
    }
}

fn points_outside(name: &Path) -> io::Error {
    io::Error::other(format!("its entry `{}` points outside it", name.display()))
}

/// Creates a file. Only the executable bits of `mode` are kept.
#[cfg(unix)]
fn create(path: &Path, mode: u32) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    File::options().write(true).create(true).truncate(true).mode(0o666 | mode & 0o111).open(path)
}

#[cfg(not(unix))]
fn create(path: &Path, _mode: u32) -> io::Result<File> {
    File::create(path)
}

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
