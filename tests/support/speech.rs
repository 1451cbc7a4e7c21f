//! The speech model and the recordings that tests use.

use std::path::PathBuf;

/// A ggml file of whisper small. Says so and returns None when there is none.
pub fn model() -> Option<PathBuf> {
    let model = std::env::var_os("BISEO_TEST_MODEL").filter(|path| !path.is_empty()).map(PathBuf::from);
    if model.is_none() {
        super::skipped(
            "checks that need whisper; set BISEO_TEST_MODEL to the output of `biseo model pull small`",
        );
    }
    model
}

/// A recording that `scripts/make-speech-fixtures` made.
pub fn fixture(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/speech").join(name)
}
