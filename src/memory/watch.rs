//! Asks Linux which files in some folders have been touched. It queues the news as each change is made, so the
//! answer is never behind. macOS tells only after a delay, and so isn't asked.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::sys::inotify::{AddWatchFlags as Change, InitFlags, Inotify, WatchDescriptor};
use nix::sys::statfs::{self, FsType};

/// On any other, such as NFS or FUSE, a change may be made where this kernel doesn't see it.
const LOCAL: [FsType; 5] = [
    statfs::EXT4_SUPER_MAGIC,
    statfs::BTRFS_SUPER_MAGIC,
    statfs::F2FS_SUPER_MAGIC,
    statfs::TMPFS_MAGIC,
    // XFS, which nix doesn't name on every target.
    FsType(0x5846_5342),
];
const TO_A_FILE: Change = Change::IN_MODIFY
    .union(Change::IN_ATTRIB)
    .union(Change::IN_CLOSE_WRITE)
    .union(Change::IN_CREATE)
    .union(Change::IN_DELETE)
    .union(Change::IN_MOVE);

#[derive(Debug)]
pub struct Watch {
    inotify: Inotify,
    root: (u64, u64),
    folders: HashMap<WatchDescriptor, PathBuf>,
}

impl Watch {
    pub fn new(root: &Path) -> Option<Self> {
        let inotify = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC).ok()?;
        Some(Self { inotify, root: identity(root)?, folders: HashMap::new() })
    }

    /// False if this folder can't be watched.
    pub fn add(&mut self, folder: &Path) -> bool {
        let is_local = statfs::statfs(folder).is_ok_and(|disk| LOCAL.contains(&disk.filesystem_type()));
        let added = self.inotify.add_watch(folder, TO_A_FILE).ok().filter(|_| is_local);
        added.map(|watch| self.folders.insert(watch, folder.to_owned())).is_some()
    }

    /// Since the last call. None if it may be more than plain files: a folder, a link, or too much to queue.
    pub fn touched(&self, root: &Path) -> Option<HashSet<PathBuf>> {
        let mut touched = HashSet::new();
        loop {
            let changes = match self.inotify.read_events() {
                Err(Errno::EAGAIN) => break,
                changes => changes.ok()?,
            };
            for change in changes {
                let folder = self.folders.get(&change.wd).filter(|_| TO_A_FILE.contains(change.mask))?;
                touched.insert(folder.join(change.name?));
            }
        }
        (identity(root)? == self.root && !touched.iter().any(|file| file.is_symlink())).then_some(touched)
    }
}

fn identity(folder: &Path) -> Option<(u64, u64)> {
    folder.metadata().ok().map(|about| (about.dev(), about.ino()))
}
