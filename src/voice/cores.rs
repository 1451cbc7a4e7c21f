//! How many threads to use, given what else the machine is doing.
//!
//! ggml's threads spin while they wait for each other, so one that has to share a core stalls them all:
//! on a busy machine, two threads can take many times as long as one.

use std::ffi::c_long;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// How long the kernel's count of busy cores is taken to hold.
const COUNT_HOLDS: Duration = Duration::from_millis(30);
/// Without that count, how long to make do with fewer threads before trying them all again.
const PATIENCE: Duration = Duration::from_secs(15);

/// One lane's view of the cores. Its clones divide them while they are at work.
#[derive(Clone)]
pub struct Cores {
    all: usize,
    at_work: Arc<AtomicUsize>,
    /// Whether the kernel's count is about the cores that this process may use.
    counted: bool,
    /// How many are to be had, and until when that is believed.
    free: (usize, Instant),
}

/// A lane's claim on its share of the cores.
pub struct Claim(Arc<AtomicUsize>);

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Cores {
    pub fn new(all: usize) -> Self {
        let ours = std::thread::available_parallelism().map_or(0, usize::from);
        let counted = kernel_count().is_some_and(|load| load.cores == ours);
        Self { all, at_work: Arc::default(), counted, free: (all, Instant::now()) }
    }

    pub fn claim(&self) -> Claim {
        self.at_work.fetch_add(1, Ordering::Relaxed);
        Claim(self.at_work.clone())
    }

    pub fn threads(&mut self) -> usize {
        let share = (self.all / self.at_work.load(Ordering::Relaxed).max(1)).max(1);
        if share > 1 && Instant::now() >= self.free.1 {
            let free = if self.counted { free_cores(share) } else { self.all };
            self.free = (free, Instant::now() + COUNT_HOLDS);
        }
        share.min(self.free.0)
    }

    /// Runs work that keeps all its threads busy. Where the kernel doesn't say, learns how many cores they got.
    pub fn measure<T>(&mut self, work: impl FnOnce(usize) -> T) -> T {
        let (threads, started, used) = (self.threads(), Instant::now(), processor_microseconds());
        let result = work(threads);
        let got = processor_microseconds().wrapping_sub(used) as f64 / started.elapsed().as_micros() as f64;
        if !self.counted && got < 0.8 * threads as f64 && threads > 1 {
            self.free = ((got as usize).max(1), Instant::now() + PATIENCE);
        }
        result
    }
}

/// The cores that nothing else is using. It looks up to three times, so that a passing thread doesn't count.
fn free_cores(wanted: usize) -> usize {
    let mut free = 1;
    for _ in 0..3 {
        // The thread that asks is one of those running.
        free = kernel_count().map_or(wanted, |load| (load.cores + 1).saturating_sub(load.running)).max(free);
        if free >= wanted {
            break;
        }
        std::thread::sleep(Duration::from_micros(200));
    }
    free
}

#[derive(Debug, PartialEq)]
struct Load {
    cores: usize,
    running: usize,
}

/// Only Linux has this file.
fn kernel_count() -> Option<Load> {
    parse(&std::fs::read_to_string("/proc/stat").ok()?)
}

fn parse(stat: &str) -> Option<Load> {
    let cores = stat.lines().filter(|line| line.starts_with("cpu") && !line.starts_with("cpu ")).count();
    let running = stat.lines().find_map(|line| line.strip_prefix("procs_running ")?.parse().ok())?;
    // A sandbox that makes the file up says that nothing is running.
    (running > 0).then_some(Load { cores, running })
}

#[allow(unsafe_code)]
fn processor_microseconds() -> c_long {
    // SAFETY: this is the C library's signature on Linux and macOS, where it counts microseconds.
    unsafe extern "C" {
        safe fn clock() -> c_long;
    }
    clock()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_that_gets_fewer_cores_than_it_asked_for_is_given_fewer_threads() {
        let mut cores = Cores { counted: false, ..Cores::new(100_000) };
        cores.measure(|_| std::thread::sleep(Duration::from_millis(5)));
        assert!((1..100_000).contains(&cores.threads()));
    }

    #[test]
    fn lanes_divide_the_cores_only_while_both_are_at_work() {
        let mut cores = Cores { counted: false, ..Cores::new(8) };
        let (_first, second) = (cores.claim(), cores.clone().claim());
        assert_eq!(cores.threads(), 4);
        drop(second);
        assert_eq!(cores.threads(), 8);
    }

    #[test]
    fn the_kernel_s_count_is_read_unless_it_is_made_up() {
        let stat = |running| parse(&format!("cpu  9 9\ncpu0 4 4\ncpu1 5 5\nprocs_running {running}\n"));
        assert_eq!([stat(3), stat(0)], [Some(Load { cores: 2, running: 3 }), None]);
    }
}
