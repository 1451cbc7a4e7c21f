//! Voice, through its public API: real decoders and real whisper, and a model hub on loopback.

mod hub;

use std::path::{Path, PathBuf};
use std::time::Duration;

use biseo::voice::{self, AudioError, Heard, ModelError, Request, Settings, Transcript, Voice, VoiceError};
use proptest::prelude::*;
use tempfile::TempDir;
use tokio::sync::{Mutex, MutexGuard, watch};

use crate::support::speech::{self, fixture};
use crate::support::{eventually, outside_data};

const CONTAINERS: [&str; 9] = ["ogg", "oga", "m4a", "mp3", "wav", "flac", "webm", "caf", "mp4"];

fn settings(model: &Path) -> Settings {
    Settings {
        model: model.display().to_string(),
        vad_model: "silero".into(),
        languages: vec!["ko".into(), "en".into()],
        models_dir: "/nonexistent".into(),
        hub_url: "http://127.0.0.1:9".parse().unwrap(),
    }
}

/// Settings for the real model, and a turn to use it: two recognisers at once are slower than two in a row.
async fn whisper() -> Option<(Settings, MutexGuard<'static, ()>)> {
    static TURN: Mutex<()> = Mutex::const_new(());
    Some((settings(&speech::model()?), TURN.lock().await))
}

/// A recogniser without Silero, and one with it if its file is there.
fn with_each_detector(settings: Settings) -> Vec<Voice> {
    let silero = outside_data("speech/ggml-silero-v6.2.0.bin");
    let silero = silero.map(|path| Settings { vad_model: path.display().to_string(), ..settings.clone() });
    [settings].into_iter().chain(silero).map(Voice::new).collect()
}

fn request(path: &Path) -> Request {
    Request { path: path.into(), ..Request::default() }
}

async fn hear(voice: &Voice, path: &Path) -> Transcript {
    voice.transcribe(request(path)).await.unwrap()
}

fn file(folder: &TempDir, bytes: &[u8]) -> PathBuf {
    let path = tempfile::NamedTempFile::new_in(folder).unwrap().keep().unwrap().1;
    std::fs::write(&path, bytes).unwrap();
    path
}

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(fixture(name)).unwrap()
}

/// Mono 16-bit WAV.
fn wav(rate: u32, samples: &[f32]) -> Vec<u8> {
    let size = 2 * samples.len() as u32;
    let tag = |tag: &[u8; 4]| u32::from_le_bytes(*tag);
    let header = [
        tag(b"RIFF"),
        36 + size,
        tag(b"WAVE"),
        tag(b"fmt "),
        16,
        0x1_0001,
        rate,
        2 * rate,
        0x10_0002,
        tag(b"data"),
        size,
    ];
    let samples = samples.iter().flat_map(|sample| ((sample * 32767.0) as i16).to_le_bytes());
    header.into_iter().flat_map(u32::to_le_bytes).chain(samples).collect()
}

/// Recordings one after another, each followed by a pause.
fn joined(folder: &TempDir, parts: &[PathBuf], pause: f64) -> PathBuf {
    let mut samples = Vec::new();
    for part in parts {
        samples.extend(voice::Recording::open(part).unwrap().peek(usize::MAX).unwrap());
        samples.resize(samples.len() + (pause * 16_000.0) as usize, 0.0);
    }
    file(folder, &wav(16_000, &samples))
}

#[tokio::test]
async fn a_brain_dump_is_written_down_in_its_own_language() {
    let Some((settings, _turn)) = whisper().await else { return };
    let voice = Voice::new(settings);

    let english = hear(&voice, &fixture("dump-en.ogg")).await;
    assert_eq!(english.language, "en");
    for words in ["send the quote tomorrow", "keep the old server", "a quiz"] {
        assert!(english.text.contains(words), "{english:?}");
    }
    assert!((english.audio_seconds - 8.4).abs() < 0.1 && english.seconds > 0.0);

    let korean = hear(&voice, &fixture("dump-ko.ogg")).await;
    assert_eq!(korean.language, "ko");
    assert!(korean.text.contains("전화해야") && korean.text.contains("이사하기로"), "{korean:?}");
}

#[tokio::test]
async fn every_container_is_told_by_its_content_and_a_cut_off_file_gives_what_it_has() {
    let Some((settings, _turn)) = whisper().await else { return };
    let (voice, folder) = (Voice::new(settings), TempDir::new().unwrap());
    for container in CONTAINERS {
        let heard = hear(&voice, &file(&folder, &bytes(&format!("short-en.{container}")))).await;
        assert!(heard.text.contains("call the dentist tomorrow"), "{container}: {heard:?}");
        assert!((heard.audio_seconds - 2.85).abs() < 0.15, "{container}: {heard:?}");
    }
    let whole = bytes("dump-en.ogg");
    let heard = hear(&voice, &file(&folder, &whole[..whole.len() / 2])).await;
    assert!(heard.text.contains("quote tomorrow") && !heard.text.contains("quiz"), "{heard:?}");
}

#[tokio::test]
async fn silence_and_noise_give_no_words() {
    let Some((settings, _turn)) = whisper().await else { return };
    let recorded = ["noise2.wav", "noise3.wav"].map(|name| outside_data(&format!("speech/noise/{name}")));
    for voice in with_each_detector(settings) {
        for path in [fixture("silence.ogg"), fixture("road.ogg")].iter().chain(recorded.iter().flatten()) {
            assert_eq!(hear(&voice, path).await.text, "", "{path:?}");
        }
    }
}

#[tokio::test]
async fn a_name_is_spelled_as_the_owner_spells_it() {
    let Some((settings, _turn)) = whisper().await else { return };
    let (voice, path) = (Voice::new(settings), fixture("name-en.ogg"));
    assert!(!hear(&voice, &path).await.text.contains("Katelynn"));

    let mut names = vec!["\0".to_owned(), "x".repeat(9000), "도윤".to_owned(), "Katelynn".to_owned()];
    names.extend((0..500).map(|n| format!("Project {n}")));
    let primed = voice.transcribe(Request { names, ..request(&path) }).await.unwrap();
    assert!(primed.text.contains("Katelynn about the contract"), "{primed:?}");
}

#[tokio::test]
async fn names_that_were_not_spoken_change_nothing() {
    let Some((settings, _turn)) = whisper().await else { return };
    let voice = Voice::new(settings);
    for path in ["short-en.ogg", "dump-ko.ogg", "road.ogg"].map(fixture) {
        let names = ["Katelynn", "Dennis", "Tomas", "도윤", "전하윤"].map(String::from).into();
        let primed = voice.transcribe(Request { names, ..request(&path) }).await.unwrap();
        assert_eq!(primed.text, hear(&voice, &path).await.text);
    }
}

#[tokio::test]
async fn halves_that_are_heard_at_once_come_out_in_order() {
    let Some((settings, _turn)) = whisper().await else { return };
    let folder = TempDir::new().unwrap();
    let path = joined(&folder, &["dump-en.ogg", "short-en.ogg", "name-en.ogg"].map(fixture), 0.5);
    for voice in with_each_detector(settings) {
        let text = hear(&voice, &path).await.text;
        let places = ["quote", "server", "quiz", "dentist", "contract"].map(|word| text.find(word));
        assert!(places[0].is_some() && places.is_sorted(), "{text}");
    }
}

#[tokio::test]
async fn a_long_note_loses_nothing_reports_progress_and_lets_a_short_one_by() {
    let Some((settings, _turn)) = whisper().await else { return };
    let (voice, folder) = (Voice::new(settings), TempDir::new().unwrap());
    let path =
        joined(&folder, &["dump-en.ogg", "short-en.ogg", "name-en.ogg", "dump-en.ogg"].map(fixture), 12.0);
    let (progress, heard) = watch::channel(Heard::default());

    let long = voice.transcribe(Request { progress: Some(progress), ..request(&path) });
    let short = async { (hear(&voice, &fixture("short-en.ogg")).await, *heard.borrow()) };
    let (long, (short, meanwhile)) = tokio::join!(biased; long, short);

    let long = long.unwrap();
    assert!(short.text.contains("dentist") && meanwhile.seconds < long.audio_seconds, "{meanwhile:?}");
    let counts =
        ["quote", "server", "quiz", "dentist", "contract"].map(|word| long.text.matches(word).count());
    assert_eq!(counts, [2, 2, 2, 1, 1], "{long:?}");
    assert_eq!(
        *heard.borrow(),
        Heard { seconds: long.audio_seconds, total_seconds: Some(long.audio_seconds) }
    );
}

#[tokio::test]
async fn a_dropped_note_stops_and_the_model_is_let_go_until_it_is_needed() {
    let Some((settings, _turn)) = whisper().await else { return };
    let (voice, folder) = (Voice::releasing_after(Duration::ZERO, settings), TempDir::new().unwrap());
    assert!(voice.is_ready() && !voice.is_loaded());
    // Ogg files put end to end are one recording.
    let path = file(&folder, &[bytes("silence.ogg").repeat(10), bytes("dump-en.ogg").repeat(100)].concat());
    let (progress, mut heard) = watch::channel(Heard::default());

    tokio::select! {
        whole = voice.transcribe(Request { progress: Some(progress), ..request(&path) }) => panic!("{whole:?}"),
        _ = heard.changed() => assert!(voice.is_loaded()),
    }
    while heard.changed().await.is_ok() {}
    assert!(heard.borrow().seconds < 400.0);

    eventually("the model to be released", || (!voice.is_loaded()).then_some(())).await;
    assert!(hear(&voice, &fixture("short-en.ogg")).await.text.contains("dentist"));
}

/// Runs itself in a second process, which exits while whisper is at work.
#[tokio::test]
async fn exiting_in_the_middle_of_a_note_does_not_crash_or_print() {
    let Some((settings, _turn)) = whisper().await else { return };
    if let Some(path) = std::env::var_os("BISEO_TEST_EXIT_DURING") {
        let (voice, (progress, mut heard)) = (Voice::new(settings), watch::channel(Heard::default()));
        tokio::select! {
            _ = voice.transcribe(Request { progress: Some(progress), ..request(path.as_ref()) }) => return,
            _ = heard.changed() => std::process::exit(7),
        }
    }
    let folder = TempDir::new().unwrap();
    let path = file(&folder, &[bytes("silence.ogg").repeat(10), bytes("dump-en.ogg").repeat(100)].concat());
    let child = tokio::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "voice::exiting_in_the_middle_of_a_note_does_not_crash_or_print"])
        .env("BISEO_TEST_EXIT_DURING", path)
        .output();
    let child = child.await.unwrap();
    assert_eq!((child.status.code(), &*String::from_utf8_lossy(&child.stderr)), (Some(7), ""));
}

/// Recordings by people, with what was said in each.
struct Recorded {
    folder: PathBuf,
    manifest: String,
}

impl Recorded {
    fn find() -> Option<Self> {
        let folder = outside_data("speech")?;
        Some(Self { manifest: std::fs::read_to_string(folder.join("manifest.tsv")).unwrap(), folder })
    }

    /// Joins clips into one note, and gives the share of its letters that the transcript has wrong.
    async fn error(&self, voice: &Voice, clips: &[&str]) -> f64 {
        let said = |clip: &&str| self.manifest.lines().find(|row| row.starts_with(clip))?.split('\t').nth(3);
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let said = letters(&clips.iter().filter_map(said).collect::<String>());
        let (folder, paths) =
            (TempDir::new().unwrap(), Vec::from_iter(clips.iter().map(|c| self.folder.join(c))));
        let heard = hear(voice, &joined(&folder, &paths, 0.3)).await.text;
        println!("{clips:?}: {heard}");
        strsim::levenshtein(&said, &letters(&heard)) as f64 / said.chars().count() as f64
    }
}

#[tokio::test]
async fn the_second_of_two_sentences_is_not_dropped() {
    let (Some(recorded), Some((settings, _turn))) = (Recorded::find(), whisper().await) else { return };
    for voice in with_each_detector(settings) {
        assert!(recorded.error(&voice, &["two-sentences/a1.flac", "two-sentences/a2.flac"]).await < 0.25);
        assert!(recorded.error(&voice, &["two-sentences/b1.flac", "two-sentences/b2.flac"]).await < 0.25);
    }
}

#[tokio::test]
async fn a_faint_sentence_between_loud_ones_is_not_dropped() {
    let (Some(recorded), Some((settings, _turn))) = (Recorded::find(), whisper().await) else { return };
    let clips = ["en/LJ001-0002.wav", "en/fleurs-en-007.ogg", "en/LJ001-0008.wav"];
    for voice in with_each_detector(settings) {
        assert!(recorded.error(&voice, &clips).await < 0.15);
    }
}

#[tokio::test]
async fn nothing_is_translated_or_left_out_when_the_language_is_unexpected() {
    let (Some(recorded), Some((settings, _turn))) = (Recorded::find(), whisper().await) else { return };
    let mixed = ["ko/tedx02-0028.flac", "en/fleurs-en-001.ogg", "ko/tedx03-0065.flac"];
    assert!(recorded.error(&Voice::new(settings.clone()), &mixed).await < 0.1);
    // Too short to be halved, so one reading holds both languages.
    for clips in
        [["en/fleurs-en-007.ogg", "ko/tedx03-0065.flac"], ["ko/tedx29-0333.flac", "en/LJ001-0006.wav"]]
    {
        assert!(recorded.error(&Voice::new(settings.clone()), &clips).await < 0.15);
    }
    let english_only = Voice::new(Settings { languages: vec!["en".into()], ..settings });
    assert!(recorded.error(&english_only, &["ko/tedx39-0052.flac"]).await < 0.2);
}

#[test]
fn a_file_that_is_no_use_is_refused_with_its_reason() {
    let folder = TempDir::new().unwrap();
    let probe = |bytes: &[u8]| voice::probe(&file(&folder, bytes)).unwrap_err();
    std::assert_matches!(probe(b""), AudioError::Empty);
    std::assert_matches!(probe(&wav(16_000, &[])), AudioError::Empty);
    std::assert_matches!(probe(b"<html>404 Not Found</html>"), AudioError::Unreadable(_));
    std::assert_matches!(probe(&wav(1, &[0.1; 100])), AudioError::Unreadable(_));
    std::assert_matches!(voice::probe(folder.path()), Err(AudioError::Unreadable(_)));
    std::assert_matches!(voice::probe(&folder.path().join("absent")), Err(AudioError::Io(_)));

    let too_long = probe(&wav(10, &vec![0.0; (voice::MAX_MINUTES as usize + 1) * 600]));
    assert!(matches!(too_long, AudioError::TooLong) && too_long.to_string().contains("120 minutes"));
    let sparse = file(&folder, b"");
    std::fs::File::create(&sparse).unwrap().set_len(voice::MAX_BYTES + 1).unwrap();
    std::assert_matches!(voice::probe(&sparse), Err(AudioError::TooLarge));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 90,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_recording_is_refused_or_gives_sound_samples(
        container in prop::sample::select(&CONTAINERS[..]),
        damage in prop::collection::vec((0usize..600, any::<u8>()), 0..6),
        length in 600usize..9000,
    ) {
        let mut bytes = bytes(&format!("short-en.{container}"));
        damage.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        bytes.truncate(length);
        let folder = TempDir::new().unwrap();
        if let Ok(mut recording) = voice::Recording::open(&file(&folder, &bytes)) {
            prop_assert!(recording.peek(16_000).unwrap_or_default().iter().all(|sample| sample.abs() < 2.0));
        }
    }
}

#[tokio::test]
async fn a_missing_wrong_or_cut_off_model_is_an_error() {
    let folder = TempDir::new().unwrap();
    let failure =
        async |settings| match Voice::new(settings).transcribe(request(&fixture("short-en.ogg"))).await {
            Err(VoiceError::Model(error)) => error,
            other => panic!("{other:?}"),
        };
    std::assert_matches!(failure(settings("small".as_ref())).await, ModelError::Missing(_));
    for wrong in [&b""[..], b"version https://git-lfs", &[b"lmgg".as_slice(), &[0xff; 999]].concat()] {
        std::assert_matches!(failure(settings(&file(&folder, wrong))).await, ModelError::Invalid { .. });
    }

    let Some(model) = speech::model() else { return };
    let swapped = Settings { vad_model: model.display().to_string(), ..settings(&model) };
    assert!(failure(swapped).await.to_string().contains("not a Silero model"));
    let whole = std::fs::read(model).unwrap();
    let cut_off = settings(&file(&folder, &whole[..whole.len() - 1]));
    assert!(failure(cut_off).await.to_string().contains("cut off"));
}
