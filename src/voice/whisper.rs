//! Reads up to 30 s of audio with whisper.cpp: one encoder pass, the choice of language, greedy decoding.
//!
//! The library's own `full` would encode a second time to choose the language, and can't keep to a list.

use std::ffi::{c_char, c_void};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use whisper_rs::{
    FullParams, SamplingStrategy, WhisperContext, WhisperContextParameters, WhisperError, WhisperState,
    WhisperTokenId as Token, whisper_rs_sys,
};

use super::VoiceError;
use super::audio::{RATE, seconds};
use super::cores::{Claim, Cores};
use super::models::{ModelError, ggml};
use super::names;
use super::settings::languages;
use super::tuning::{Backend, Tuning};

/// The decoder has 448 positions, which names and text share.
const NAME_TOKENS: usize = 80;
const TEXT_TOKENS: usize = 360;
/// Seconds from one timestamp token to the next.
const TICK: f64 = 0.02;

impl From<WhisperError> for VoiceError {
    fn from(error: WhisperError) -> Self {
        Self::Engine(error.to_string())
    }
}

/// What a note tells the recogniser.
#[derive(Clone, Copy)]
pub struct Hints<'a> {
    pub languages: &'a [String],
    /// A language that was tried, and was wrong.
    pub ruled_out: Option<&'static str>,
    pub names: &'a [String],
    pub cancelled: &'a (dyn Fn() -> bool + Sync),
}

#[derive(Debug, Clone)]
pub struct Segment {
    /// In seconds from the start of the audio that was read.
    pub span: Range<f64>,
    pub text: String,
    pub language: &'static str,
    /// The mean log-probability of its tokens.
    pub confidence: f32,
}

#[derive(Debug)]
pub struct Reading {
    pub segments: Vec<Segment>,
    /// The mean log-probability of the text's tokens.
    pub confidence: f32,
    /// The model's own chance that there is no speech.
    pub no_speech: f32,
    /// The decoder began to repeat itself, and was stopped.
    pub looped: bool,
}

impl Reading {
    fn text(&self) -> String {
        self.segments.iter().map(|segment| segment.text.as_str()).collect()
    }
}

pub struct Whisper {
    context: Arc<WhisperContext>,
    state: WhisperState,
    tuning: Tuning,
    cores: Cores,
    /// How many tokens the decoder has been fed since the encoder ran.
    fed: usize,
}

impl Whisper {
    pub fn load(path: &Path) -> Result<Self, VoiceError> {
        ggml::check_speech(path)?;
        let tuning = Tuning::of(Backend::BUILT);
        let parameters = WhisperContextParameters {
            use_gpu: tuning.gpu,
            flash_attn: tuning.flash_attention,
            ..Default::default()
        };
        let context = WhisperContext::new_with_params(path, parameters)
            .map_err(|error| ModelError::invalid(path, error))?;
        let (tuning, cores) = (tuning.for_model(context.model_n_audio_layer()), Cores::new(tuning.threads));
        Ok(Self { state: context.create_state()?, context: Arc::new(context), tuning, cores, fed: 0 })
    }

    /// Another recogniser on the same weights and cores.
    pub fn twin(&self) -> Result<Self, VoiceError> {
        let (state, context, cores) =
            (self.context.create_state()?, self.context.clone(), self.cores.clone());
        Ok(Self { context, state, cores, ..*self })
    }

    pub fn tuning(&self) -> Tuning {
        self.tuning
    }

    pub fn claim_cores(&self) -> Claim {
        self.cores.claim()
    }

    pub fn read(&mut self, samples: &[f32], window: usize, hints: &Hints) -> Result<Reading, VoiceError> {
        stop_if_cancelled(hints)?;
        let began = Instant::now();
        self.encode(samples, window)?;
        let encoding = began.elapsed();
        self.fed = 0;
        let (start, no_speech) = (self.context.token_sot(), self.context.token_nosp());
        let logits = self.feed(&[start])?;
        let no_speech = (logits[no_speech as usize] - log_sum(logits)).exp();

        let (mut task, mut language) = (vec![start], "en");
        if self.context.is_multilingual() {
            let id;
            (id, language) = self.language(hints)?;
            task.extend([self.context.token_lang(id), self.context.token_transcribe()]);
        }
        let audio = seconds(samples.len());
        let mut reading = self.decode(&task, audio, language, hints)?;
        let missed = names::nearly_in(&reading.text(), hints.names);
        if !missed.is_empty() {
            let primed = self.decode(&[self.priming(&missed)?, task].concat(), audio, language, hints)?;
            if !primed.looped && names::is_respelling(&reading.text(), &primed.text(), &missed) {
                reading = primed;
            }
        }
        let Reading { confidence, looped, segments, .. } = &reading;
        let spans: Vec<_> =
            segments.iter().map(|segment| (&segment.span, segment.text.len(), segment.confidence)).collect();
        let (decoding, names) = (began.elapsed() - encoding, missed.len());
        tracing::debug!(
            audio,
            window,
            ?encoding,
            ?decoding,
            names,
            language,
            confidence,
            no_speech,
            looped,
            "read {spans:.1?}"
        );
        Ok(Reading { no_speech, ..reading })
    }

    fn encode(&mut self, samples: &[f32], window: usize) -> Result<(), VoiceError> {
        // Only `full` can set the window. Asked for 100 ms, it does that and the spectrogram, and no more.
        let mut parameters = FullParams::new(SamplingStrategy::Greedy { best_of: 1 });
        parameters.set_n_threads(self.cores.threads() as i32);
        parameters.set_audio_ctx(window as i32);
        parameters.set_duration_ms(100);
        parameters.set_print_progress(false);
        // The spectrogram reads the first 200 samples without looking at the length.
        let mut padded = samples.to_vec();
        padded.resize(samples.len().max(RATE), 0.0);
        self.state.full(parameters, &padded)?;
        Ok(self.cores.measure(|threads| self.state.encode(0, threads))?)
    }

    /// Gives the decoder more tokens, and returns its logits for the one that follows.
    fn feed(&mut self, tokens: &[Token]) -> Result<&[f32], VoiceError> {
        // Only a batch's first row of logits can be read, so the last token goes alone.
        let (most, last) = tokens.split_at(tokens.len().saturating_sub(1));
        for batch in [most, last].into_iter().filter(|batch| !batch.is_empty()) {
            self.state.decode(batch, self.fed, self.cores.threads())?;
            self.fed += batch.len();
        }
        let logits = self.state.get_logits()?;
        if logits.first().is_none_or(|logit| !logit.is_finite()) {
            return Err(VoiceError::Engine("the model's weights are damaged".into()));
        }
        Ok(logits)
    }

    /// The likeliest of the owner's languages, from the logits after the start token. Speech that is plainly
    /// in another keeps its own, because whisper translates when it is told the wrong one.
    fn language(&self, hints: &Hints) -> Result<(i32, &'static str), VoiceError> {
        let logits = self.state.get_logits()?;
        let first = self.context.token_lang(0) as usize;
        let logits = &logits[first..self.context.token_translate() as usize];
        let plain = logits[best(logits, 0..logits.len())] - log_sum(logits) > 0.8f32.ln();
        let head_start = |code| match code {
            _ if !hints.languages.iter().any(|listed| listed == code) => 0.0,
            _ if !plain => 100.0,
            // A short note can sound plainly like a neighbouring language. Only English tempts a translation.
            "en" => 0.0,
            _ => 4.0,
        };
        let candidates = languages().zip(logits).filter(|&((_, code), _)| Some(code) != hints.ruled_out);
        let scores = candidates.map(|(language, logit)| (language, logit + head_start(language.1)));
        Ok(scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or((0, "en"), |(language, _)| language))
    }

    /// The names as text that came before, which makes the decoder favour their spelling.
    fn priming(&self, names: &[&str]) -> Result<Vec<Token>, VoiceError> {
        let mut tokens = Vec::new();
        for name in names {
            let text = format!("{} {name}", if tokens.is_empty() { "" } else { "," });
            let more = self.context.tokenize(&text, text.len())?;
            if tokens.len() + more.len() > NAME_TOKENS {
                break;
            }
            tokens.extend(more);
        }
        if !tokens.is_empty() {
            tokens.insert(0, self.context.token_prev());
            tokens.extend(self.context.tokenize(".", 1)?);
        }
        Ok(tokens)
    }

    /// Decodes with timestamps: without them the model may stop after one sentence, and nothing would show it.
    /// The grammar is `(time text+ time)* end`, with times that never go back.
    fn decode(
        &mut self,
        prompt: &[Token],
        duration: f64,
        language: &'static str,
        hints: &Hints,
    ) -> Result<Reading, VoiceError> {
        // The start token is in the decoder already, unless names have to come before it.
        self.fed = usize::from(prompt.len() > 1 && prompt[0] == self.context.token_sot());
        let mut next = prompt[self.fed..].to_vec();
        let (end, zero) = (self.context.token_eot() as usize, self.context.token_beg() as usize);
        let time = |token: usize| (token - zero) as f64 * TICK;
        let mut reading = Reading { segments: Vec::new(), confidence: 0.0, no_speech: 0.0, looped: false };
        let mut words: Vec<Token> = Vec::new();
        let mut latest = zero;
        // Where the segment that is being written began, in `words`.
        let mut open: Option<usize> = None;
        // The log-probability of each of `words`.
        let mut odds: Vec<f32> = Vec::new();
        let mean = |odds: &[f32]| odds.iter().sum::<f32>() / odds.len().max(1) as f32;

        for _ in 0..TEXT_TOKENS {
            stop_if_cancelled(hints)?;
            let logits = self.feed(&next)?;
            let times = latest..logits.len();
            let token = match open {
                None if words.is_empty() => best(logits, times),
                None if log_sum(&logits[times.clone()]) > logits[end] => best(logits, times),
                None => end,
                Some(first) => {
                    let word = best(logits, 0..end + 1);
                    let closes = words.len() > first && log_sum(&logits[times.clone()]) > logits[word];
                    if closes { best(logits, times) } else { word }
                }
            };
            if token == end
                || (open.is_none() && token >= zero && !words.is_empty() && time(token) > duration - 0.2)
            {
                break;
            } else if token < end {
                odds.push(logits[token] - log_sum(logits));
                words.push(token as Token);
                reading.confidence = mean(&odds);
                if let Some(surplus) = repetition(&words) {
                    words.truncate(words.len() - surplus);
                    reading.looped = true;
                    break;
                }
            } else {
                match open.take() {
                    None => open = Some(words.len()),
                    Some(first) => {
                        let (text, confidence) = (self.text(&words[first..])?, mean(&odds[first..]));
                        reading.segments.push(Segment {
                            span: time(latest)..time(token),
                            text,
                            language,
                            confidence,
                        });
                    }
                }
                latest = token;
            }
            next = vec![token as Token];
        }
        if let Some(first) = open.filter(|&first| first < words.len()) {
            let (text, confidence) = (self.text(&words[first..])?, mean(&odds[first..]));
            reading.segments.push(Segment { span: time(latest)..duration, text, language, confidence });
        }
        Ok(reading)
    }

    /// A token may hold part of a character, so the bytes are joined first.
    fn text(&self, tokens: &[Token]) -> Result<String, VoiceError> {
        let mut bytes = Vec::new();
        for &token in tokens {
            bytes.extend(self.context.token_to_bytes(token)?);
        }
        Ok(bytes.utf8_chunks().map(|chunk| chunk.valid()).collect())
    }
}

/// Stops whisper.cpp writing to the terminal. Whatever matters comes back as an error.
#[allow(unsafe_code)]
pub fn silence() {
    extern "C" fn discard(_: whisper_rs_sys::ggml_log_level, _: *const c_char, _: *mut c_void) {}
    // SAFETY: the callback touches none of its arguments. This sets ggml's logger too.
    unsafe { whisper_rs_sys::whisper_log_set(Some(discard), std::ptr::null_mut()) }
}

fn stop_if_cancelled(hints: &Hints) -> Result<(), VoiceError> {
    if (hints.cancelled)() { Err(VoiceError::Engine("it was stopped".into())) } else { Ok(()) }
}

fn best(logits: &[f32], among: Range<usize>) -> usize {
    let mut best = (among.start, f32::MIN);
    for (token, &logit) in among.clone().zip(&logits[among]) {
        if logit > best.1 {
            best = (token, logit);
        }
    }
    best.0
}

/// The logarithm of the summed odds of some tokens. Nearly all are too unlikely to be worth an `exp`.
fn log_sum(logits: &[f32]) -> f32 {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    top + logits
        .iter()
        .filter(|&&logit| logit > top - 16.0)
        .map(|logit| (logit - top).exp())
        .sum::<f32>()
        .ln()
}

/// If the text ends in a loop, how many tokens follow its first turn. People repeat a word or say a
/// sentence twice, so a loop is at least three turns and 24 tokens.
fn repetition(tokens: &[Token]) -> Option<usize> {
    (1..=tokens.len() / 3).find_map(|period| {
        let length = period * 24usize.div_ceil(period).max(3);
        let tail = &tokens[tokens.len().checked_sub(length)?..];
        (tail[period..] == tail[..length - period]).then_some(length - period)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    fn the_kernels_that_build_rs_adds_are_the_ones_linked() {
        // SAFETY: it returns a constant.
        assert_eq!(unsafe { whisper_rs_sys::ggml_cpu_has_llamafile() }, 1);
    }

    #[test]
    fn a_loop_is_cut_back_to_one_turn_and_ordinary_repeats_are_not_loops() {
        let sentence: Vec<Token> = (1..=10).collect();
        assert_eq!(repetition(&sentence.repeat(2)), None);
        assert_eq!(repetition(&[1, 7, 7, 7, 7, 7]), None);
        assert_eq!(repetition(&sentence.repeat(3)), Some(20));
        assert_eq!(repetition(&[sentence, [4, 5].repeat(12)].concat()), Some(22));
    }
}
