//! Which files are hooks. A name says all there is to say: `10-check.guard.30s.sh`.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Trouble;

const USUAL_SECONDS: u64 = 10;
const MOST_SECONDS: u64 = 600;
const SCRIPTS: [&str; 4] = ["sh", "py", "js", "rb"];
const SWITCHED_OFF: [&str; 4] = ["off", "bak", "orig", "md"];

/// In the order that they run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Before routing, and the message is held if it fails.
    Guard,
    Prompt,
    Stop,
}

#[derive(Debug, Clone)]
pub struct Hook {
    pub name: String,
    pub path: PathBuf,
    pub stage: Stage,
    pub seconds: u64,
    /// When the file or its permissions last changed.
    pub version: (i64, i64),
    /// Why it can't be run as it is saved.
    pub flaw: Option<Trouble>,
}

/// The hooks in a folder, in order. One that can't be read may hold a guard, so it counts as a guard that fails. Blocks.
pub fn list(folder: &Path) -> Vec<Hook> {
    let files = match folder.read_dir() {
        Ok(files) => files,
        Err(error) if error.kind() == ErrorKind::NotFound && !folder.is_symlink() => return Vec::new(),
        Err(error) => {
            let (name, path, flaw) =
                ("hooks/".to_owned(), folder.to_owned(), Some(Trouble::Unlisted(error.to_string())));
            return vec![Hook {
                name,
                path,
                stage: Stage::Guard,
                seconds: USUAL_SECONDS,
                version: (0, 0),
                flaw,
            }];
        }
    };
    let mut hooks: Vec<Hook> = files.flatten().filter_map(|file| hook(file.path())).collect();
    hooks.sort_by(|a, b| (a.stage, &a.name).cmp(&(b.stage, &b.name)));
    hooks
}

fn hook(path: PathBuf) -> Option<Hook> {
    let name = path.file_name()?.to_string_lossy().into_owned();
    let lower = name.to_lowercase();
    let parts: Vec<&str> = lower.split('.').collect();
    let (ending, about) = (parts.last()?, fs::metadata(&path).ok());
    let is_ignored = name.starts_with(['.', '#']) || name.ends_with('~') || SWITCHED_OFF.contains(ending);
    if is_ignored || about.as_ref().is_some_and(|about| !about.is_file()) {
        return None;
    }
    let stage = match () {
        () if parts.contains(&"stop") => Stage::Stop,
        () if parts.contains(&"guard") => Stage::Guard,
        () => Stage::Prompt,
    };
    let mut opening = Vec::new();
    let _ = File::open(&path).and_then(|file| file.take(256).read_to_end(&mut opening));
    let first_line = opening.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let (has_shebang, is_script) = (opening.starts_with(b"#!"), SCRIPTS.contains(ending));
    // A link to nothing is left to fail when it is started.
    let flaw = match about.as_ref().map(|about| about.mode() & 0o111 != 0) {
        Some(false) if !has_shebang && !is_script && stage != Stage::Guard => return None,
        Some(false) => Some(Trouble::NotExecutable),
        Some(true) if has_shebang && first_line.ends_with(b"\r") => Some(Trouble::Crlf),
        Some(true) if !has_shebang && is_script => Some(Trouble::NoShebang),
        _ => None,
    };
    let seconds = parts.iter().skip(1).find_map(|part| part.strip_suffix('s')?.parse::<u64>().ok());
    let seconds = seconds.unwrap_or(USUAL_SECONDS).clamp(1, MOST_SECONDS);
    let version = about.map(|about| (about.ctime(), about.ctime_nsec())).unwrap_or_default();
    Some(Hook { name, path, stage, seconds, version, flaw })
}
