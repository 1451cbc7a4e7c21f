//! The one whisper thread: loads the model on demand, gives notes their turns, and lets the model go when idle.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Once, OnceLock};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::audio::Recording;
use super::exit::{self, Seat};
use super::listening::Listener;
use super::whisper::Hints;
use super::{Heard, Request, Settings, Transcript, VoiceError};

enum Order {
    WarmUp,
    Transcribe(Box<Note>),
}

pub struct Worker {
    settings: Arc<Settings>,
    quiet_spell: Duration,
    seat: Arc<Seat>,
    orders: OnceLock<mpsc::Sender<Order>>,
}

impl Worker {
    pub fn new(settings: Arc<Settings>, quiet_spell: Duration) -> Self {
        Self { settings, quiet_spell, seat: Seat::new(), orders: OnceLock::new() }
    }

    pub fn is_loaded(&self) -> bool {
        self.seat.is_taken()
    }

    pub fn warm_up(&self) {
        self.order(Order::WarmUp);
    }

    pub async fn transcribe(&self, request: Request) -> Result<Transcript, VoiceError> {
        let (reply, answer) = oneshot::channel();
        let note = Note {
            request,
            reply,
            recording: None,
            text: String::new(),
            shares: BTreeMap::new(),
            seconds: 0.0,
        };
        self.order(Order::Transcribe(Box::new(note)));
        answer.await.unwrap_or_else(|_| Err(VoiceError::Engine("its thread is not running".into())))
    }

    /// An order that no thread takes is dropped, and whoever waits for it is told by that.
    fn order(&self, order: Order) {
        let orders = self.orders.get_or_init(|| {
            let (orders, inbox) = mpsc::channel();
            let (settings, seat, quiet_spell) = (self.settings.clone(), self.seat.clone(), self.quiet_spell);
            let thread = std::thread::Builder::new().name("whisper".into());
            if let Err(error) = thread.spawn(move || serve(&inbox, &settings, &seat, quiet_spell)) {
                tracing::error!("the whisper thread did not start: {error}");
            }
            orders
        });
        orders.send(order).ok();
    }
}

fn serve(inbox: &Receiver<Order>, settings: &Settings, seat: &Seat, quiet_spell: Duration) {
    let mut notes: Vec<Note> = Vec::new();
    loop {
        let patience = match notes.is_empty() {
            false => Duration::ZERO,
            true if seat.is_taken() => quiet_spell,
            true => Duration::MAX,
        };
        let order = inbox.recv_timeout(patience);
        let mut listener = seat.lock();
        match order {
            Ok(Order::Transcribe(note)) => notes.push(*note),
            Ok(Order::WarmUp) => drop(load(&mut listener, settings)),
            Err(RecvTimeoutError::Disconnected) => return *listener = None,
            Err(RecvTimeoutError::Timeout) => {
                // The note that has had the least goes next, so a new one waits for a single piece.
                let next = (0..notes.len()).min_by(|&a, &b| notes[a].seconds.total_cmp(&notes[b].seconds));
                match next {
                    Some(next) => {
                        let unfinished = notes.remove(next).take_turn(&mut listener, settings);
                        notes.extend(unfinished);
                    }
                    None => *listener = None,
                }
            }
        }
    }
}

fn load<'a>(seat: &'a mut Option<Listener>, settings: &Settings) -> Result<&'a mut Listener, VoiceError> {
    // Loading creates statics, so the exit needs guarding both during the first load and after it.
    static BEFORE: Once = Once::new();
    static AFTER: Once = Once::new();
    if exit::has_begun() {
        return Err(VoiceError::Engine("biseo is stopping".into()));
    }
    BEFORE.call_once(|| {
        super::whisper::silence();
        exit::guard();
    });
    let listener = match seat {
        Some(listener) => listener,
        None => seat.insert(Listener::load(settings)?),
    };
    AFTER.call_once(exit::guard);
    listener.look_for_vad(settings)?;
    Ok(listener)
}

/// A transcription under way.
struct Note {
    request: Request,
    reply: oneshot::Sender<Result<Transcript, VoiceError>>,
    recording: Option<Recording>,
    text: String,
    /// Bytes of text in each language.
    shares: BTreeMap<&'static str, usize>,
    seconds: f64,
}

impl Note {
    /// Transcribes one piece. Gives the note back if there is more to do, and otherwise answers it.
    fn take_turn(mut self, seat: &mut Option<Listener>, settings: &Settings) -> Option<Self> {
        if self.reply.is_closed() {
            return None;
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| self.advance(seat, settings))).unwrap_or_else(|_| {
            *seat = None;
            Err(VoiceError::Engine("it panicked".into()))
        });
        match outcome.transpose() {
            Some(answer) => self.reply.send(answer).ok().and(None),
            None => Some(self),
        }
    }

    fn advance(
        &mut self,
        seat: &mut Option<Listener>,
        settings: &Settings,
    ) -> Result<Option<Transcript>, VoiceError> {
        let opening = Instant::now();
        let recording = match &mut self.recording {
            Some(recording) => recording,
            unopened => unopened.insert(Recording::open(&self.request.path)?),
        };
        self.seconds += opening.elapsed().as_secs_f64();
        let listener = load(seat, settings)?;

        let listening = Instant::now();
        let cancelled = || self.reply.is_closed() || exit::has_begun();
        let hints = Hints {
            languages: &settings.languages,
            ruled_out: None,
            names: &self.request.names,
            cancelled: &cancelled,
        };
        for segment in listener.next_piece(recording, &hints)? {
            *self.shares.entry(segment.language).or_default() += segment.text.len();
            self.text.extend([" ", &segment.text]);
        }
        self.seconds += listening.elapsed().as_secs_f64();

        let (heard, finished) = (recording.consumed_seconds(), recording.is_finished());
        if let Some(progress) = &self.request.progress {
            let stated = recording.stated_seconds.map(|stated| stated.max(heard));
            progress.send_replace(Heard {
                seconds: heard,
                total_seconds: if finished { Some(heard) } else { stated },
            });
        }
        Ok(finished.then(|| {
            let most = self.shares.iter().max_by_key(|&(_, bytes)| bytes).map(|(&language, _)| language);
            Transcript {
                text: self.text.split_whitespace().collect::<Vec<_>>().join(" "),
                language: most.or(settings.languages.first().map(String::as_str)).unwrap_or("en").to_owned(),
                audio_seconds: heard,
                seconds: self.seconds,
            }
        }))
    }
}
