//! Files that biseo reads from, or puts in, folders that an agent can write. The agent may have left a link there,
//! so nothing is touched before its real path is known to be inside.

use std::fmt::Write;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use super::claude::SessionId;
use super::profile::Workspace;
use crate::config::{Source, shorten};

const LONGEST_GUIDE: usize = 20_000;

fn inside(folder: &Path, path: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().ok()?;
    folder.join(path).canonicalize().ok().filter(|real| real.starts_with(&folder))
}

pub fn make_private(folder: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// `AGENTS.md` and the files that are switched on, for the end of an agent's instructions.
pub fn guides(folder: &Path, wanted: &Workspace) -> String {
    let names = [
        ("AGENTS.md", true),
        ("SOUL.md", wanted.soul),
        ("IDENTITY.md", wanted.identity),
        ("USER.md", wanted.user),
    ];
    let mut guides = String::new();
    for (name, _) in names.iter().filter(|(_, wanted)| *wanted) {
        let file = inside(folder, name.as_ref()).filter(|file| file.is_file());
        if let Some(guide) = file.and_then(|file| {
            Source::read(&file).inspect_err(|mistake| tracing::warn!("left out {mistake}")).ok()
        }) {
            let _ = write!(guides, "\n# {name}\n{}\n", shorten(guide.text(), LONGEST_GUIDE));
        }
    }
    guides
}

/// Copies `file` to `folder/under/`, in place of any earlier copy.
fn copy_into(folder: &Path, under: &Path, file: &Path) -> io::Result<PathBuf> {
    let mut target = folder.to_owned();
    for part in under {
        let _ = std::fs::create_dir(target.join(part));
        target = inside(&target, part.as_ref())
            .ok_or_else(|| io::Error::other("a link leads out of its folder"))?;
    }
    let mut copy = tempfile::NamedTempFile::new_in(&target)?;
    io::copy(&mut std::fs::File::open(file)?, &mut copy)?;
    target.push(file.file_name().unwrap_or_default());
    copy.persist(&target)?;
    Ok(target)
}

/// Puts a file that was sent where the agent can open it, since biseo's home is closed to agents.
pub fn receive(folder: &Path, file: &Path) -> io::Result<PathBuf> {
    let batch = file.parent().and_then(Path::file_name).unwrap_or_default();
    copy_into(folder, &Path::new("received").join(batch), file)
}

/// Copies a session between two of Claude Code's own folders, each a home and the way from there. One that isn't there
/// is noticed when it is resumed.
pub fn copy_session(id: &SessionId, from: &(PathBuf, &str), to: &(PathBuf, &str)) -> io::Result<()> {
    for project in from.0.join(from.1).join("projects").read_dir().into_iter().flatten().flatten() {
        if let Some(file) =
            inside(&from.0, &project.path().join(format!("{id}.jsonl"))).filter(|file| file.is_file())
        {
            copy_into(&to.0, &Path::new(to.1).join("projects").join(project.file_name()), &file)?;
        }
    }
    Ok(())
}
