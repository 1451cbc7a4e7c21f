//! Every setting that depends on the back end or on the size of the model.

use std::fmt;
use std::num::NonZero;

use super::audio::RATE;
use super::models::Packing;

/// What whisper.cpp was built to run on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    Cpu,
    Metal,
    Cuda,
    Vulkan,
}

impl Backend {
    pub const BUILT: Self = if cfg!(feature = "cuda") {
        Self::Cuda
    } else if cfg!(feature = "vulkan") {
        Self::Vulkan
    } else if cfg!(all(target_os = "macos", target_arch = "aarch64")) {
        Self::Metal
    } else {
        Self::Cpu
    };
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cpu => "CPU",
            Self::Metal => "Metal",
            Self::Cuda => "CUDA",
            Self::Vulkan => "Vulkan",
        })
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Tuning {
    pub gpu: bool,
    /// Never together with `trim_context`: its padding is unmasked, so one note would leak into the next.
    pub flash_attention: bool,
    /// Encode only as much of the 30 s window as the audio fills.
    trim_context: bool,
    pub threads: usize,
    /// Replaces the catalogue's choice, which was made for a processor.
    pub packing: Option<Packing>,
}

/// The encoder's positions in a whole window, 50 to the second.
const FULL_CONTEXT: usize = 1500;
/// A trimmed window is a multiple of this. ggml's f16 kernels are several times as slow on what is left over.
const STRIDE: usize = 64;
const MARGIN: usize = 64;
const NARROWEST: usize = 320;
/// A recogniser keeps the memory of its widest window. Two of this width stay under 600 MB with small.
const LANE_CONTEXT: usize = 896;
/// The audio that fits that window.
pub const LANE_SECONDS: f64 = (LANE_CONTEXT - MARGIN) as f64 / 50.0;

impl Tuning {
    pub fn of(backend: Backend) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        match backend {
            Backend::Cpu => Self {
                gpu: false,
                flash_attention: false,
                trim_context: true,
                threads: cores.min(8),
                packing: None,
            },
            // Unmeasured, so these are whisper.cpp's own defaults, with nearly lossless weights.
            Backend::Metal | Backend::Cuda | Backend::Vulkan => Self {
                gpu: true,
                flash_attention: true,
                trim_context: false,
                threads: cores.min(4),
                packing: Some(Packing::Q8_0),
            },
        }
    }

    /// The settings for a model of this depth. Those deeper than small repeat sentences in a trimmed window.
    pub fn for_model(self, encoder_layers: i32) -> Self {
        Self { trim_context: self.trim_context && encoder_layers <= 12, ..self }
    }

    /// Whether two halves of a piece, heard at once, are quicker than the whole.
    pub fn has_two_lanes(&self) -> bool {
        self.trim_context && self.threads > 1
    }

    /// How many positions to encode. With no floor or margin the error rate is ten times as high.
    pub fn context(&self, samples: usize) -> usize {
        if !self.trim_context {
            return FULL_CONTEXT;
        }
        let widest = if self.has_two_lanes() { LANE_CONTEXT } else { FULL_CONTEXT / STRIDE * STRIDE };
        (samples * 50 / RATE + MARGIN).next_multiple_of(STRIDE).clamp(NARROWEST, widest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_small_models_on_a_processor_get_a_trimmed_window() {
        let cpu = Tuning { threads: 1, ..Tuning::of(Backend::Cpu) };
        assert_eq!([1, 10, 28].map(|seconds| cpu.for_model(12).context(seconds * RATE)), [320, 576, 1472]);
        assert_eq!(Tuning { threads: 2, ..cpu }.context(28 * RATE), LANE_CONTEXT);
        assert_eq!(cpu.for_model(32).context(RATE), FULL_CONTEXT);
        assert_eq!(Tuning::of(Backend::Metal).for_model(12).context(RATE), FULL_CONTEXT);
    }
}
