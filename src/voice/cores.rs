//! How many threads to use, given what else the machine is doing.
//!
//! ggml's threads spin while they wait for each other, so one that has to share a core stalls them all:
//! on a busy machine, two threads can take many times as long as one.

use std::ffi::c_long;
use std::time::{Duration, Instant};

/// How long to make do with fewer threads before trying them all again.
const PATIENCE: Duration = Duration::from_secs(15);

pub struct Cores {
    all: usize,
    /// How many were to be had, and when that was found.
    crowded: Option<(usize, Instant)>,
}

impl Cores {
    pub fn new(all: usize) -> Self {
        Self { all, crowded: None }
    }

    pub fn threads(&self) -> usize {
        self.crowded.filter(|(_, since)| since.elapsed() < PATIENCE).map_or(self.all, |(free, _)| free)
    }

    /// Runs work that keeps all its threads busy, and learns how many cores they really got.
    pub fn measure<T>(&mut self, work: impl FnOnce(usize) -> T) -> T {
        let (threads, started, used) = (self.threads(), Instant::now(), processor_microseconds());
        let result = work(threads);
        let got = processor_microseconds().wrapping_sub(used) as f64 / started.elapsed().as_micros() as f64;
        if got < 0.8 * threads as f64 && threads > 1 {
            self.crowded = Some(((got as usize).max(1), Instant::now()));
        }
        result
    }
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
        let mut cores = Cores::new(100_000);
        cores.measure(|_| std::thread::sleep(Duration::from_millis(5)));
        assert!((1..100_000).contains(&cores.threads()));
    }
}
