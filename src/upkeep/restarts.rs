//! Backs off between restarts, which launchd and older systemd do only at a fixed pace.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use crate::config::Home;

/// A run this long has ended the streak.
pub const STEADY: Duration = Duration::from_mins(10);
const LONGEST_WAIT: Duration = Duration::from_mins(5);

/// Counts a start, and says how long it should wait: not at all after one failure, and then twice as long each time.
pub fn count(home: &Home) -> Duration {
    let failures: u32 = fs::read_to_string(file(home)).ok().and_then(|count| count.parse().ok()).unwrap_or(0);
    let _ = fs::write(file(home), failures.saturating_add(1).to_string());
    Duration::from_secs(if failures < 2 { 0 } else { 2u64.saturating_pow(failures) }).min(LONGEST_WAIT)
}

pub fn forget(home: &Home) {
    let _ = fs::remove_file(file(home));
}

fn file(home: &Home) -> PathBuf {
    home.root().join(".restarts")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_five_minutes_and_start_again_after_a_steady_run() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path()).unwrap();
        assert_eq!([(); 11].map(|()| count(&home).as_secs()), [0, 0, 4, 8, 16, 32, 64, 128, 256, 300, 300]);
        forget(&home);
        assert_eq!(count(&home), Duration::ZERO);
    }
}
