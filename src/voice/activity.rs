//! Where in some audio there is speech: by Silero, or without it by loudness.

use std::ops::Range;
use std::path::Path;

use whisper_rs::{WhisperVadContext, WhisperVadContextParams};

use super::VoiceError;
use super::audio::{RATE, seconds};
use super::models::{ModelError, ggml};

/// Samples in a frame, which is Silero's window of 32 ms.
pub const FRAME: usize = 512;

pub enum Detector {
    Silero(WhisperVadContext),
    /// Passes any sound that rises and falls, so the recogniser's own doubts have to do the rest.
    Loudness,
}

impl Detector {
    pub fn silero(path: &Path) -> Result<Self, ModelError> {
        ggml::check_vad(path)?;
        let mut parameters = WhisperVadContextParams::new();
        // Its graph is so small that starting a second thread costs more than running it.
        parameters.set_n_threads(1);
        let name = path.to_str().ok_or_else(|| ModelError::invalid(path, "its path is not UTF-8"))?;
        WhisperVadContext::new(name, parameters)
            .map(Self::Silero)
            .map_err(|error| ModelError::invalid(path, error))
    }

    /// For each frame, how likely it is to be speech. Silero wants the audio levelled; loudness, as recorded.
    pub fn chances(&mut self, samples: &[f32], levelled: &[f32]) -> Result<Vec<f32>, VoiceError> {
        match self {
            Self::Silero(silero) => {
                silero.detect_speech(levelled)?;
                Ok(silero.probabilities().to_vec())
            }
            Self::Loudness => Ok(by_loudness(samples)),
        }
    }
}

/// Raises quiet stretches, by up to 30 dB. Whisper skips or garbles a faint sentence beside a loud one.
pub fn levelled(samples: &[f32]) -> Vec<f32> {
    let around =
        |values: &[f32], at: usize, reach: usize| at.saturating_sub(reach)..values.len().min(at + reach + 1);
    let loudest = |values: &[f32]| values.iter().fold(0f32, |peak, value| peak.max(value.abs()));
    let peaks: Vec<f32> = samples.chunks(FRAME).map(loudest).collect();
    let gains: Vec<f32> = (0..peaks.len())
        .map(|at| (0.1 / loudest(&peaks[around(&peaks, at, frames(1.0))])).clamp(1.0, 32.0))
        .collect();
    let mut levelled = samples.to_vec();
    for (at, frame) in levelled.chunks_mut(FRAME).enumerate() {
        // Averaged within the reach of the peaks, so the gain glides and nothing clips.
        let near = &gains[around(&gains, at, frames(0.5))];
        let gain = near.iter().sum::<f32>() / near.len() as f32;
        frame.iter_mut().for_each(|sample| *sample *= gain);
    }
    levelled
}

/// Even odds at 6 dB over the quietest tenth of the frames, or 45 dB under the loudest if that is more.
fn by_loudness(samples: &[f32]) -> Vec<f32> {
    let levels: Vec<f32> = samples
        .chunks(FRAME)
        .map(|frame| {
            // Differences between neighbours, so that rumble and hum count for little.
            let power = frame.windows(2).map(|pair| (pair[1] - 0.9 * pair[0]).powi(2)).sum::<f32>();
            10.0 * (power / frame.len() as f32 + 1e-12).log10()
        })
        .collect();
    let mut sorted = levels.clone();
    sorted.sort_by(f32::total_cmp);
    let percentile = |n: usize| sorted.get(sorted.len() * n / 100).copied().unwrap_or(0.0);
    let threshold = (percentile(10) + 6.0).max(percentile(95) - 45.0).max(-95.0);
    levels.iter().map(|level| (0.5 + (level - threshold) / 20.0).clamp(0.0, 1.0)).collect()
}

/// Some audio, with the chance of speech in each of its frames.
#[derive(Clone, Copy)]
pub struct Clip<'a> {
    pub samples: &'a [f32],
    pub chances: &'a [f32],
}

/// The frames in so many seconds.
pub const fn frames(seconds: f64) -> usize {
    (seconds * RATE as f64) as usize / FRAME
}

impl Clip<'_> {
    pub fn frames(self) -> usize {
        self.chances.len()
    }

    /// A range of frames. Whatever of it lies outside the clip is left out.
    pub fn part(self, range: Range<usize>) -> Self {
        let end = range.end.min(self.frames());
        let start = range.start.min(end);
        let sample = |frame: usize| (frame * FRAME).min(self.samples.len());
        Self { samples: &self.samples[sample(start)..sample(end)], chances: &self.chances[start..end] }
    }

    pub fn speech_seconds(self) -> f64 {
        seconds(self.chances.iter().filter(|&&chance| chance > 0.5).count() * FRAME)
    }

    /// Without the silence at its ends, but with a margin for soft sounds that the detector misses.
    pub fn trimmed(self) -> Self {
        let maybe = |&chance: &f32| chance > 0.2;
        let first = self.chances.iter().position(maybe).unwrap_or(0);
        let last = self.chances.iter().rposition(maybe).unwrap_or(0);
        self.part(first.saturating_sub(frames(0.5))..last + frames(0.6))
    }

    /// The frame in a range where a cut does the least harm: the middle of the stillest third of a second.
    pub fn pause(self, range: Range<usize>) -> usize {
        let part = self.part(range.clone());
        let sounds: Vec<f32> = (part.samples.chunks(FRAME).zip(part.chances))
            .map(|(frame, chance)| chance + 5.0 * frame.iter().map(|s| s.abs()).sum::<f32>() / FRAME as f32)
            .collect();
        let width = frames(0.33);
        let stillest = sounds.windows(width).map(|window| window.iter().sum::<f32>()).enumerate();
        // Reversed so that a tie, as in pure silence, goes to the latest.
        stillest
            .rev()
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(range.end, |(at, _)| range.start + at + width / 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A tone during the given seconds of a ten-second clip.
    fn tone(during: &[Range<f64>]) -> Vec<f32> {
        let on = |n| during.iter().any(|range| range.contains(&seconds(n)));
        (0..10 * RATE).map(|n| if on(n) { (n as f32 * 0.3).sin() * 0.2 } else { 0.0 }).collect()
    }

    #[test]
    fn sound_is_found_trimmed_and_cut_at_its_pause() {
        let samples = tone(&[2.0..4.0, 4.5..7.0]);
        let clip = Clip { samples: &samples, chances: &by_loudness(&samples) };
        assert!((clip.speech_seconds() - 4.5).abs() < 0.15);
        assert!((seconds(clip.trimmed().samples.len()) - 6.1).abs() < 0.15);
        assert!((frames(4.0)..frames(4.5)).contains(&clip.pause(frames(2.5)..frames(6.5))));
        assert_eq!(clip.part(frames(9.0)..usize::MAX).speech_seconds(), 0.0);
    }

    #[test]
    fn a_faint_stretch_is_raised_and_a_loud_one_is_left_alone() {
        let mut samples = tone(&[0.0..4.0, 5.0..10.0]);
        samples[5 * RATE..].iter_mut().for_each(|sample| *sample /= 40.0);
        let levelled = levelled(&samples);
        assert!(levelled[..4 * RATE] == samples[..4 * RATE]);
        assert!((levelled[6 * RATE..].iter().copied().fold(0.0, f32::max) - 0.1).abs() < 0.01);
    }

    #[test]
    fn neither_silence_nor_a_steady_sound_is_speech() {
        for samples in [tone(&[]), tone(&[0.0..5.0, 5.0..10.0]), Vec::new()] {
            assert_eq!(Clip { samples: &samples, chances: &by_loudness(&samples) }.speech_seconds(), 0.0);
        }
    }
}
