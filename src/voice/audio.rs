//! Decodes any recording, told by its content, into a stream of 16 kHz mono samples.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::LazyLock;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler};
use symphonia::core::audio::layouts::CHANNEL_LAYOUT_MONO;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::audio::well_known::CODEC_ID_OPUS;
use symphonia::core::codecs::registry::CodecRegistry;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::units::Duration;

pub const MAX_MINUTES: u64 = 120;
/// Room for the longest recording as CD-quality WAV.
pub const MAX_BYTES: u64 = 2 << 30;
/// Samples a second, as whisper wants them.
pub const RATE: usize = 16_000;

#[derive(Debug, thiserror::Error)]
pub enum AudioError {
    #[error("the recording is empty; record it again")]
    Empty,
    #[error("this can't be read as audio ({0}); use Ogg, m4a, mp3, wav, flac, webm, caf or mp4")]
    Unreadable(String),
    #[error("the recording is longer than {MAX_MINUTES} minutes; split it into shorter ones")]
    TooLong,
    #[error("the file is larger than {} GiB; compress it or split it", MAX_BYTES >> 30)]
    TooLarge,
    #[error("the file can't be read ({0}); check its path and permissions")]
    Io(io::Error),
}

fn unreadable(why: impl ToString) -> AudioError {
    AudioError::Unreadable(why.to_string())
}

/// Checks that a file is readable, non-empty audio within the limits. Blocks briefly, and needs no model.
/// A stream that doesn't state its length is found too long only while it is transcribed.
pub fn probe(path: &Path) -> Result<(), AudioError> {
    Recording::open(path).map(drop)
}

pub fn seconds(samples: usize) -> f64 {
    samples as f64 / RATE as f64
}

/// An open file with at least one sample in it.
pub struct Recording {
    format: Box<dyn FormatReader>,
    track: Track,
    resampler: Option<Resampling>,
    /// Decoded, and not yet consumed.
    ahead: Vec<f32>,
    consumed: usize,
    ended: bool,
    pub stated_seconds: Option<f64>,
}

impl Recording {
    pub fn open(path: &Path) -> Result<Self, AudioError> {
        // Looked at before it is opened, because opening a named pipe would block.
        let metadata = path.metadata().map_err(AudioError::Io)?;
        match metadata.len() {
            _ if !metadata.is_file() => return Err(unreadable("it is not a file")),
            0 => return Err(AudioError::Empty),
            size if size > MAX_BYTES => return Err(AudioError::TooLarge),
            _ => {}
        }
        let file = File::open(path).map_err(AudioError::Io)?;
        let mut recording = contained(|| {
            let source = MediaSourceStream::new(Box::new(file), Default::default());
            let format = symphonia::default::get_probe()
                .probe(&Hint::new(), source, Default::default(), Default::default())
                .map_err(|error| match error {
                    Error::Unsupported(_) => unreadable("the format is unknown"),
                    error => unreadable(error),
                })?;
            let track = Track::of(&*format)?;
            let stated_seconds = track.seconds;
            Ok(Self {
                format,
                track,
                resampler: None,
                ahead: Vec::new(),
                consumed: 0,
                ended: false,
                stated_seconds,
            })
        })?;
        if recording.stated_seconds.is_some_and(|seconds| seconds > (MAX_MINUTES * 60) as f64) {
            return Err(AudioError::TooLong);
        }
        if recording.peek(1)?.is_empty() {
            return Err(if recording.track.damaged {
                unreadable("it is damaged")
            } else {
                AudioError::Empty
            });
        }
        Ok(recording)
    }

    /// The next `count` samples, or fewer at the end of the file.
    pub fn peek(&mut self, count: usize) -> Result<&[f32], AudioError> {
        contained(|| {
            while self.ahead.len() < count && !self.ended {
                self.decode_packet()?;
            }
            Ok(())
        })?;
        if seconds(self.consumed + self.ahead.len()) > (MAX_MINUTES * 60 + 1) as f64 {
            return Err(AudioError::TooLong);
        }
        Ok(&self.ahead[..count.min(self.ahead.len())])
    }

    pub fn consume(&mut self, count: usize) {
        self.consumed += self.ahead.drain(..count.min(self.ahead.len())).count();
    }

    pub fn consumed_seconds(&self) -> f64 {
        seconds(self.consumed)
    }

    pub fn is_finished(&self) -> bool {
        self.ended && self.ahead.is_empty()
    }

    fn decode_packet(&mut self) -> Result<(), AudioError> {
        let mut packet = match self.format.next_packet() {
            Ok(Some(packet)) if packet.track_id == self.track.id => packet,
            Ok(Some(_)) => return Ok(()),
            // Ogg files that were joined end to end.
            Err(Error::ResetRequired) => {
                self.track = Track::of(&*self.format)?;
                return Ok(());
            }
            Err(Error::IoError(error))
                if error.kind() != ErrorKind::UnexpectedEof && error.raw_os_error().is_some() =>
            {
                return Err(AudioError::Io(error));
            }
            // Real voice notes often end in mid-page. A cut-off file gives what it has.
            Ok(None) | Err(_) => {
                self.ended = true;
                return self.flush();
            }
        };
        // Trims count samples at the container's rate, which is not the rate that Opus is decoded at.
        (packet.trim_start, packet.trim_end) = (Duration::ZERO, Duration::ZERO);
        let Ok(decoded) = self.track.decoder.decode(&packet) else {
            self.track.damaged = true;
            return Ok(());
        };
        let (rate, channels) = (decoded.spec().rate() as usize, decoded.num_planes().max(1));
        let mut samples: Vec<f32> = Vec::new();
        decoded.copy_to_vec_interleaved(&mut samples);
        let mono = samples.chunks_exact(channels).map(|frame| {
            let mean = frame.iter().sum::<f32>() / channels as f32;
            if mean.is_finite() { mean.clamp(-1.0, 1.0) } else { 0.0 }
        });
        if self.resampler.as_ref().map_or(RATE, |resampler| resampler.rate) != rate {
            self.flush()?;
            self.resampler = (rate != RATE).then(|| Resampling::from(rate)).transpose()?;
        }
        match &mut self.resampler {
            Some(resampler) => resampler.push(mono, &mut self.ahead),
            None => {
                self.ahead.extend(mono);
                Ok(())
            }
        }
    }

    fn flush(&mut self) -> Result<(), AudioError> {
        self.resampler.take().map_or(Ok(()), |resampler| resampler.finish(&mut self.ahead))
    }
}

/// The demuxers parse files from outside; one that panics must fail its file alone.
fn contained<T>(parse: impl FnOnce() -> Result<T, AudioError>) -> Result<T, AudioError> {
    catch_unwind(AssertUnwindSafe(parse)).unwrap_or_else(|_| Err(unreadable("it is damaged")))
}

struct Track {
    id: u32,
    decoder: Box<dyn AudioDecoder>,
    seconds: Option<f64>,
    damaged: bool,
}

impl Track {
    fn of(format: &dyn FormatReader) -> Result<Self, AudioError> {
        static CODECS: LazyLock<CodecRegistry> = LazyLock::new(|| {
            let mut codecs = CodecRegistry::new();
            symphonia::default::register_enabled_codecs(&mut codecs);
            codecs.register_audio_decoder::<symphonia_adapter_libopus::OpusDecoder>();
            codecs
        });
        let (track, mut codec) = format
            .default_track(TrackType::Audio)
            .and_then(|track| Some((track, track.codec_params.as_ref()?.audio()?.clone())))
            .ok_or_else(|| unreadable("it has no sound track"))?;
        let seconds = track
            .time_base
            .zip(track.duration)
            .map(|(base, duration)| base.calc_duration_saturating(duration).as_secs_f64());
        // A WAV that was written to a pipe claims the largest size that its header can hold.
        let unsized_wav =
            codec.bits_per_sample.zip(codec.channels.as_ref()).zip(track.num_frames).is_some_and(
                |((bits, channels), frames)| {
                    format.format_info().short_name == "wave"
                        && frames.saturating_mul(u64::from(bits / 8) * channels.count() as u64)
                            > MAX_BYTES - (1 << 20)
                },
            );
        // libopus can give 16 kHz mono itself, which is quicker than resampling.
        if codec.codec == CODEC_ID_OPUS
            && codec.channels.as_ref().is_none_or(|channels| channels.count() <= 2)
        {
            codec.with_sample_rate(RATE as u32).with_channels(CHANNEL_LAYOUT_MONO);
        }
        let decoder = CODECS.make_audio_decoder(&codec, &Default::default()).map_err(unreadable)?;
        let seconds = seconds.filter(|&seconds| seconds > 0.0 && !unsized_wav);
        Ok(Self { id: track.id, decoder, seconds, damaged: false })
    }
}

/// Feeds packets of any length to a resampler that wants blocks of one length.
struct Resampling {
    rate: usize,
    fft: Fft<f32>,
    waiting: Vec<f32>,
}

impl Resampling {
    fn from(rate: usize) -> Result<Self, AudioError> {
        if !(1_000..=768_000).contains(&rate) {
            return Err(unreadable(format!("it claims {rate} samples a second")));
        }
        let fft = Fft::new(rate, RATE, 1024, 1, FixedSync::Both).map_err(unreadable)?;
        Ok(Self { rate, fft, waiting: Vec::new() })
    }

    fn push(&mut self, samples: impl Iterator<Item = f32>, out: &mut Vec<f32>) -> Result<(), AudioError> {
        self.waiting.extend(samples);
        let size = self.fft.input_frames_next();
        for block in self.waiting.chunks_exact(size) {
            let block = InterleavedSlice::new(block, 1, size).map_err(unreadable)?;
            out.extend(self.fft.process(&block, None).map_err(unreadable)?.take_data());
        }
        self.waiting.drain(..self.waiting.len() / size * size);
        Ok(())
    }

    /// Pushes silence through, to get out the samples that are waiting or delayed in the filter.
    fn finish(mut self, out: &mut Vec<f32>) -> Result<(), AudioError> {
        let end = out.len() + self.waiting.len() * RATE / self.rate + self.fft.output_delay();
        self.push(std::iter::repeat_n(0.0, 2 * self.fft.input_frames_next()), out)?;
        out.truncate(end);
        Ok(())
    }
}
