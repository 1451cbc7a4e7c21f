//! The CLI runs a command that only reads the workspace unasked, and checks only the paths that it spells out. So
//! `cat *` would follow a link to a secret, such as one that came with a cloned repository.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Launch;

/// Whether `command` may open files that it doesn't name, in a workspace with a link to or above something closed.
pub(super) async fn may_lead_astray(command: &str, launch: &Launch) -> bool {
    if !opens_unnamed_files(command) {
        return false;
    }
    let folders: Vec<PathBuf> = launch.extra_dirs.iter().chain([&launch.cwd]).cloned().collect();
    // Our own environment, bot tokens and all, is a file under /proc.
    let closed = [&launch.closed[..], &["/proc".into()]].concat();
    let look = move || {
        let is_closed = |real: &Path| closed.iter().any(|it| real.starts_with(it) || it.starts_with(real));
        let links = folders.iter().flat_map(WalkDir::new).flatten().filter(|entry| entry.path_is_symlink());
        links.filter_map(|link| link.path().canonicalize().ok()).any(|real| is_closed(&real))
    };
    tokio::task::spawn_blocking(look).await.unwrap_or(true)
}

/// Spares every other command a walk through the workspace.
fn opens_unnamed_files(command: &str) -> bool {
    let bare = command.replace(['\'', '"', '\\'], "");
    let mut words = bare.split(|letter: char| !letter.is_alphanumeric());
    bare.contains(['*', '?', '[', '{'])
        || words.any(|word| word.ends_with("grep") || ["rg", "diff", "find", "xargs"].contains(&word))
}
