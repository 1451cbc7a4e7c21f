//! Real whisper on real audio files.
