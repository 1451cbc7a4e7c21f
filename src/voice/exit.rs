//! Lets the process exit while whisper is at work.
//!
//! `exit` destroys whisper.cpp's C++ statics under any thread that is still using them. So a handler that
//! runs before those destructors stops the work, which takes one encoder pass at most, and frees the models.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::listening::Listener;

static EXITING: AtomicBool = AtomicBool::new(false);
static SEATS: Mutex<Vec<Weak<Seat>>> = Mutex::new(Vec::new());

/// Where a loaded model is kept. whisper.cpp is called only with this locked, and never once `has_begun`.
#[derive(Default)]
pub struct Seat(Mutex<Option<Listener>>);

impl Seat {
    pub fn new() -> Arc<Self> {
        let seat = Arc::default();
        let mut seats = SEATS.lock().unwrap_or_else(PoisonError::into_inner);
        seats.retain(|seat| seat.strong_count() > 0);
        seats.push(Arc::downgrade(&seat));
        seat
    }

    pub fn lock(&self) -> MutexGuard<'_, Option<Listener>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A seat that is locked has a model at work or on its way.
    pub fn is_taken(&self) -> bool {
        self.0.try_lock().map_or(true, |listener| listener.is_some())
    }
}

pub fn has_begun() -> bool {
    EXITING.load(Ordering::SeqCst)
}

/// Puts the handler ahead of the destructor of every static that exists by now.
#[allow(unsafe_code)]
pub fn guard() {
    // SAFETY: this is the C library's signature, and a plain function outlives the process.
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    atexit(vacate);
}

extern "C" fn vacate() {
    EXITING.store(true, Ordering::SeqCst);
    for seat in SEATS.lock().unwrap_or_else(PoisonError::into_inner).iter().filter_map(Weak::upgrade) {
        *seat.lock() = None;
    }
}
