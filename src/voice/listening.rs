//! Turns the next piece of a recording into text, and sees that the text covers all of its speech and no more.

use std::sync::LazyLock;

use regex::Regex;

use super::activity::{Clip, Detector, FRAME, frames, levelled};
use super::audio::{RATE, Recording};
use super::cores::Claim;
use super::tuning::LANE_SECONDS;
use super::whisper::{Hints, Reading, Segment, Whisper};
use super::{ModelError, Settings, VoiceError};

/// A long note is cut at the best pause between these two lengths.
const SHORTEST_PIECE: usize = frames(18.0);
const LONGEST_PIECE: usize = frames(25.0);
/// A piece of this length is heard as two halves at once, if it has a pause near its middle.
const WORTH_HALVING: usize = frames(12.0);
/// Silero finds up to 0.22 s of speech in mere noise.
const LEAST_SPEECH: f64 = 0.25;
/// So much speech outside every segment was skipped; less is the error of the timestamps.
const SKIPPED_SPEECH: f64 = 0.8;
/// The `length` of the text for a second of speech, which is usually about 15.
const SLOWEST_PACE: f64 = 11.5;
const FASTEST_PACE: f64 = 35.0;
/// A segment less sure than this may be a translation from the speaker's other language.
const UNSURE: f32 = -0.6;
/// How many times over a part of a piece may be listened to again.
const DEPTH: u8 = 3;

/// The models, in memory.
pub struct Listener {
    whisper: Whisper,
    /// For the second half of a piece, made when the first such piece comes.
    twin: Option<Whisper>,
    detector: Detector,
}

/// One recogniser at work on one clip.
struct Lane<'a> {
    whisper: &'a mut Whisper,
    /// Whether it was Silero that found the speech.
    vouched_for: bool,
    _cores: Claim,
}

impl Listener {
    pub fn load(settings: &Settings) -> Result<Self, VoiceError> {
        let path = settings.model_path();
        if !path.is_file() {
            return Err(ModelError::Missing(settings.model.clone()).into());
        }
        Ok(Self { whisper: Whisper::load(&path)?, twin: None, detector: Detector::Loudness })
    }

    /// Takes Silero on as soon as its file is there, which may be later than the speech model.
    pub fn look_for_vad(&mut self, settings: &Settings) -> Result<(), VoiceError> {
        let path = settings.vad_path();
        if !self.is_vouched_for() && path.is_file() {
            self.detector = Detector::silero(&path)?;
        }
        Ok(())
    }

    pub fn next_piece(
        &mut self,
        recording: &mut Recording,
        hints: &Hints,
    ) -> Result<Vec<Segment>, VoiceError> {
        // Looking a little further means that the last piece is never a scrap.
        let samples = recording.peek((LONGEST_PIECE + frames(1.5)) * FRAME)?;
        let mut segments = Vec::new();
        if !samples.is_empty() {
            let levelled = levelled(samples);
            let chances = self.detector.chances(samples, &levelled)?;
            let mut piece = Clip { samples: &levelled, chances: &chances };
            if piece.frames() >= LONGEST_PIECE + frames(1.5) {
                piece = piece.part(0..piece.pause(SHORTEST_PIECE..LONGEST_PIECE));
            }
            segments = self.hear(piece, hints)?;
            let length = piece.samples.len();
            recording.consume(length);
        }
        Ok(segments)
    }

    /// Two halves on half the cores each beat the whole on all of them: attention costs the square of the
    /// length, and neither half waits for the other at every step.
    fn hear(&mut self, piece: Clip, hints: &Hints) -> Result<Vec<Segment>, VoiceError> {
        let (vouched_for, speech) = (self.is_vouched_for(), piece.trimmed());
        let Some(cut) = middle(speech).filter(|_| self.whisper.tuning().has_two_lanes()) else {
            return Lane::new(&mut self.whisper, vouched_for).listen(piece, hints, DEPTH);
        };
        let twin = match &mut self.twin {
            Some(twin) => twin,
            none => none.insert(self.whisper.twin()?),
        };
        let (mut first, mut second) =
            (Lane::new(&mut self.whisper, vouched_for), Lane::new(twin, vouched_for));
        std::thread::scope(|scope| {
            let later = scope.spawn(move || second.listen(speech.part(cut..speech.frames()), hints, DEPTH));
            let earlier = first.listen(speech.part(0..cut), hints, DEPTH);
            // Whichever lane finishes first leaves its cores to the other.
            drop(first);
            let later = later.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            Ok([earlier?, later?].concat())
        })
    }

    fn is_vouched_for(&self) -> bool {
        matches!(self.detector, Detector::Silero(_))
    }
}

impl<'a> Lane<'a> {
    fn new(whisper: &'a mut Whisper, vouched_for: bool) -> Self {
        Self { _cores: whisper.claim_cores(), whisper, vouched_for }
    }

    fn listen(&mut self, clip: Clip, hints: &Hints, depth: u8) -> Result<Vec<Segment>, VoiceError> {
        if clip.speech_seconds() < LEAST_SPEECH {
            return Ok(Vec::new());
        }
        let clip = clip.trimmed();
        let reading = self.read(clip, hints)?;
        if self.is_noise(&reading, clip) {
            return Ok(Vec::new());
        }
        let segments: Vec<Segment> = reading.segments.into_iter().filter_map(spoken).collect();
        let part = |segment: &Segment| clip.part(frames(segment.span.start)..frames(segment.span.end));
        if depth == 0 {
            return Ok(segments);
        }

        let failed =
            reading.looped || segments.is_empty() || segments.iter().any(|s| is_thin(&s.text, part(s)));
        if failed && clip.frames() > frames(4.0) {
            let cut = clip.pause(clip.frames() / 5..clip.frames() * 4 / 5);
            let mut halves = self.listen(clip.part(0..cut), hints, depth - 1)?;
            halves.extend(self.listen(clip.part(cut..clip.frames()), hints, depth - 1)?);
            let bytes =
                |segments: &[Segment]| segments.iter().map(|segment| segment.text.len()).sum::<usize>();
            if reading.looped || bytes(&halves) > bytes(&segments) * 5 / 4 {
                return Ok(halves);
            }
        }
        if segments.is_empty() {
            return Ok(segments);
        }

        let mut whole = Vec::new();
        let mut covered = 0;
        for segment in segments.into_iter().map(Some).chain([None]) {
            let gap =
                clip.part(covered..segment.as_ref().map_or(clip.frames(), |next| frames(next.span.start)));
            if gap.speech_seconds() >= SKIPPED_SPEECH {
                whole.extend(self.listen(gap, hints, depth - 1)?);
            }
            if let Some(segment) = segment {
                covered = frames(segment.span.end);
                let around = clip.part(frames(segment.span.start - 1.0)..covered + frames(1.0));
                if around.speech_seconds() > 0.0 && !is_echo(&segment, part(&segment), &whole) {
                    let alone = part(&segment);
                    let is_aside = alone.speech_seconds() < 0.7 * clip.speech_seconds();
                    whole.extend(if is_aside {
                        self.as_spoken(segment, alone, hints)?
                    } else {
                        vec![segment]
                    });
                }
            }
        }
        Ok(whole)
    }

    /// A clip is read in one language, so a sentence in another comes out translated, and unsure. Heard alone,
    /// it gets its own language.
    fn as_spoken(
        &mut self,
        segment: Segment,
        alone: Clip,
        hints: &Hints,
    ) -> Result<Vec<Segment>, VoiceError> {
        if segment.confidence > UNSURE || alone.speech_seconds() < 1.0 {
            return Ok(vec![segment]);
        }
        let reading =
            self.whisper.read(alone.samples, self.whisper.tuning().context(alone.samples.len()), hints)?;
        let is_surer = !reading.looped && reading.confidence > segment.confidence;
        let again: Vec<Segment> = reading.segments.into_iter().filter_map(spoken).collect();
        let is_other = again.first().is_some_and(|first| first.language != segment.language);
        Ok(if is_surer && is_other { again } else { vec![segment] })
    }

    /// Reads quickly, and if that goes badly, again with the widest window.
    fn read(&mut self, clip: Clip, hints: &Hints) -> Result<Reading, VoiceError> {
        let [window, widest] = [clip.samples.len(), 30 * RATE].map(|n| self.whisper.tuning().context(n));
        let mut hints = *hints;
        let mut quick = self.whisper.read(clip.samples, window, &hints)?;
        // With the wrong language, all that comes out may be "(speaking foreign language)".
        if let Some(caption) = quick.segments.iter().find(|segment| PATTERNS.foreign.is_match(&segment.text))
        {
            hints.ruled_out = Some(caption.language);
            quick = self.whisper.read(clip.samples, window, &hints)?;
        }
        let doubtful = quick.looped || (quick.confidence < -1.0 && !self.is_noise(&quick, clip));
        if !doubtful || window >= widest {
            return Ok(quick);
        }
        let careful = self.whisper.read(clip.samples, widest, &hints)?;
        let merit = |reading: &Reading| (!reading.looped, reading.confidence);
        Ok(if merit(&careful) > merit(&quick) { careful } else { quick })
    }

    /// The decoder's own doubts, for when Silero isn't there to ask. It doubts odd voices too, but they give
    /// text at the pace of speech, where noise gives captions or a few words.
    fn is_noise(&self, reading: &Reading, clip: Clip) -> bool {
        let said: f64 =
            reading.segments.iter().cloned().filter_map(spoken).map(|said| length(&said.text)).sum();
        let sparse = said < 0.75 * SLOWEST_PACE * clip.speech_seconds().max(2.0);
        let doubted = reading.no_speech > if reading.confidence < -0.7 { 0.6 } else { 0.85 };
        !self.vouched_for && (said == 0.0 || (sparse && doubted))
    }
}

/// Where to halve a piece: at a pause near its middle. One that is too long for a lane is halved regardless.
fn middle(piece: Clip) -> Option<usize> {
    let (length, most) = (piece.frames(), frames(LANE_SECONDS));
    if length < WORTH_HALVING {
        return None;
    }
    let within = |least: usize| {
        let least = least.max(length.saturating_sub(most));
        piece.pause(least..length - least)
    };
    let (even, uneven) = (within(length * 21 / 50), within(length / 4));
    let is_pause = |&cut: &usize| piece.part(cut - 2..cut + 2).speech_seconds() == 0.0;
    [even, uneven].into_iter().find(is_pause).or((length > most).then_some(uneven))
}

/// How long text takes to say, in English letters. A Korean syllable counts as two.
fn length(text: &str) -> f64 {
    text.chars().map(|c| if c.len_utf8() < 3 { 1.0 } else { 2.0 }).sum()
}

/// Too little text for the speech that it claims to cover: the timestamps may be hiding a skipped sentence.
fn is_thin(text: &str, during: Clip) -> bool {
    let speech = during.speech_seconds();
    speech > 3.0 && length(text) < SLOWEST_PACE * (speech - 1.0)
}

/// Text that came before, again, in less time than it takes to say. A trimmed window invites this at the end.
fn is_echo(segment: &Segment, during: Clip, before: &[Segment]) -> bool {
    let hurried = length(&segment.text) > FASTEST_PACE * during.speech_seconds();
    // An echo often begins with a word of its own.
    let again = letters(&segment.text);
    let ending: String = again.chars().skip(again.chars().count() / 4).collect();
    hurried && before.iter().map(|earlier| letters(&earlier.text)).collect::<String>().contains(&ending)
}

struct Patterns {
    caption: Regex,
    foreign: Regex,
    phantom: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compile = |pattern: &str| Regex::new(pattern).expect("the embedded patterns are valid");
    let lines = include_str!("../../config/voice/phantoms.txt").lines();
    let phantoms: Vec<&str> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    Patterns {
        caption: compile(r"\s*(\[[^\]]*\]|\*[^*]+\*|[♪♫]+|>>)|^\s*(\([^)]*\)[\s.]*)+$|^\s*-\s"),
        foreign: compile(r"(?i)^\s*[(\[][^)\]]*(speak|foreign|non-english)"),
        phantom: compile(&format!("^(|{})$", phantoms.join("|"))),
    }
});

fn letters(text: &str) -> String {
    text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

/// A segment without captions such as "[music]", or None if no speech is left or it is a subtitle credit.
fn spoken(segment: Segment) -> Option<Segment> {
    let text = PATTERNS.caption.replace_all(&segment.text, " ").trim_end().to_owned();
    (!PATTERNS.phantom.is_match(&letters(&text))).then_some(Segment { text, ..segment })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(text: &str) -> Option<String> {
        spoken(Segment { span: 0.0..1.0, text: text.into(), language: "en", confidence: 0.0 })
            .map(|segment| segment.text)
    }

    #[test]
    fn captions_and_credits_are_not_speech() {
        let phantoms = [" [BLANK_AUDIO]", " (water splashing)", " ♪♪", " ...", " Thanks for watching!"];
        for text in phantoms.into_iter().chain([" 시청해 주셔서 감사합니다.", " MBC 뉴스 김철수입니다."])
        {
            assert_eq!(kept(text), None, "{text}");
        }
    }

    #[test]
    fn speech_that_resembles_them_stays() {
        for text in
            [" Thank you.", " Subscribe to the trade paper.", " Call Mina (the new one).", " 감사합니다."]
        {
            assert_eq!(kept(text).as_deref(), Some(text));
        }
        assert_eq!(kept(" Buy milk. [door closes]").as_deref(), Some(" Buy milk."));
    }

    fn speaking<T>(seconds: f64, look: impl FnOnce(Clip) -> T) -> T {
        look(Clip { samples: &[], chances: &vec![1.0; frames(seconds)] })
    }

    #[test]
    fn a_piece_is_halved_at_a_pause_and_elsewhere_only_if_it_must_be() {
        let cut = |seconds: f64, pause: f64| {
            let mut chances = vec![1.0; frames(seconds)];
            chances[frames(pause)..frames(pause + 0.4)].fill(0.0);
            middle(Clip { samples: &vec![0.0; chances.len() * FRAME], chances: &chances })
        };
        assert!((frames(9.0)..frames(9.4)).contains(&cut(14.0, 9.0).unwrap()));
        assert_eq!([cut(10.0, 5.0), cut(14.0, 1.0)], [None, None]);
        assert!((frames(26.0 - LANE_SECONDS)..=frames(LANE_SECONDS)).contains(&cut(26.0, 1.0).unwrap()));
    }

    #[test]
    fn one_sentence_is_too_thin_for_the_time_of_two() {
        for text in
            [" I need to send the quote to Orla tomorrow.", " 내일까지 도윤 씨한테 견적서를 보내야 해요."]
        {
            assert!(speaking(6.5, |clip| is_thin(text, clip)), "{text}");
            assert!(!speaking(3.5, |clip| is_thin(text, clip)), "{text}");
        }
    }

    #[test]
    fn a_repeat_is_an_echo_only_when_there_was_no_time_to_say_it() {
        let said =
            |text: &str| Segment { span: 0.0..1.0, text: text.into(), language: "en", confidence: 0.0 };
        let before = [said(" Call the garage"), said(" about the tyres.")];
        let again = said(" Call the garage about the tyres");
        assert!(speaking(0.3, |clip| is_echo(&again, clip, &before)));
        assert!(speaking(0.3, |clip| is_echo(&said(" So, the garage about the tyres."), clip, &before)));
        assert!(!speaking(2.0, |clip| is_echo(&again, clip, &before)));
        assert!(!speaking(0.3, |clip| is_echo(&said(" And then pay the water bill."), clip, &before)));
    }
}
