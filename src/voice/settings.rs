//! What the owner can choose about voice, and the check that it makes sense.

use std::collections::BTreeMap;
use std::path::PathBuf;

use url::Url;

use super::models::{Entry, Models, catalogue};
use crate::config::nearest;

#[derive(Debug, Clone)]
pub struct Settings {
    /// A catalogue name, or the path of a ggml file.
    pub model: String,
    /// Likewise.
    pub vad_model: String,
    /// Whisper's codes for what the owner speaks. Empty allows any.
    pub languages: Vec<String>,
    pub models_dir: PathBuf,
    pub hub_url: Url,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("voice.{key}: {message}")]
pub struct SettingsError {
    /// The key in the `[voice]` table.
    pub key: &'static str,
    pub message: String,
}

impl Settings {
    pub fn check(&self) -> Result<(), SettingsError> {
        check_model("model", &self.model, true)?;
        check_model("vad_model", &self.vad_model, false)?;
        self.languages.iter().try_for_each(|code| check_language(code))
    }

    pub fn models(&self) -> Models {
        Models { folder: self.models_dir.clone(), hub: self.hub_url.clone() }
    }

    pub fn model_path(&self) -> PathBuf {
        self.locate(&self.model)
    }

    pub fn vad_path(&self) -> PathBuf {
        self.locate(&self.vad_model)
    }

    fn locate(&self, model: &str) -> PathBuf {
        Entry::named(model).map_or_else(|| model.into(), |entry| self.models().path(entry))
    }
}

fn check_model(key: &'static str, value: &str, speech: bool) -> Result<(), SettingsError> {
    let names: Vec<&str> =
        catalogue().iter().filter(|entry| entry.is_speech() == speech).map(|entry| &*entry.name).collect();
    if names.contains(&value) || (Entry::named(value).is_none() && PathBuf::from(value).is_file()) {
        return Ok(());
    }
    let fix = match nearest(value, names.iter().copied()) {
        Some(name) => format!("did you mean \"{name}\"?"),
        None => format!("use {}, or the path of a ggml file", names.join(", ")),
    };
    Err(SettingsError {
        key,
        message: format!("\"{value}\" is neither a model for this key nor a file; {fix}"),
    })
}

/// Whisper's languages as (id, code).
pub(super) fn languages() -> impl Iterator<Item = (i32, &'static str)> {
    (0..=whisper_rs::get_lang_max_id()).filter_map(|id| Some((id, whisper_rs::get_lang_str(id)?)))
}

fn check_language(value: &str) -> Result<(), SettingsError> {
    if languages().any(|(_, code)| code == value) {
        return Ok(());
    }
    let codes: BTreeMap<&str, &str> = languages()
        .flat_map(|(id, code)| [(code, code), (whisper_rs::get_lang_str_full(id).unwrap_or(code), code)])
        .collect();
    let meant = nearest(value.split(['-', '_']).next().unwrap_or(value), codes.keys().copied());
    let fix = match meant.and_then(|spelling| codes.get(spelling)) {
        Some(code) => format!("did you mean \"{code}\"?"),
        None => "use codes such as \"ko\", \"en\" or \"ja\"".to_owned(),
    };
    let message = format!("\"{value}\" is not a language code that whisper knows; {fix}");
    Err(SettingsError { key: "languages", message })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_comes_with_a_likely_fix() {
        let model = |value| check_model("model", value, true).unwrap_err().message;
        assert!(model("smal").ends_with("did you mean \"small\"?"));
        assert!(model("silero").contains("tiny, base, small, large-v3-turbo"));
        assert!(model("/no/such/file.bin").contains("nor a file"));
        for value in ["Korean", "ko-KR", "KO"] {
            assert!(check_language(value).unwrap_err().message.ends_with("did you mean \"ko\"?"), "{value}");
        }
        assert!(check_language("\0").is_err());
    }

    #[test]
    fn names_files_and_every_whisper_language_pass() {
        assert_eq!(check_model("vad_model", "silero", false), Ok(()));
        assert_eq!(check_model("model", concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"), true), Ok(()));
        assert_eq!(["ko", "haw", "yue"].map(check_language), [Ok(()), Ok(()), Ok(())]);
    }
}
