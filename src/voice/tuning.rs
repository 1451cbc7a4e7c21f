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
pub const FULL_CONTEXT: usize = 1500;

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

    /// How many positions to encode. With no floor or margin the error rate is ten times as high, and
    /// models deeper than small repeat sentences whenever the window is trimmed.
    pub fn context(&self, samples: usize, encoder_layers: i32) -> usize {
        if !self.trim_context || encoder_layers > 12 {
            return FULL_CONTEXT;
        }
        (samples * 50 / RATE + 128).next_multiple_of(32).clamp(384, FULL_CONTEXT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_small_models_on_a_processor_get_a_trimmed_window() {
        let cpu = Tuning::of(Backend::Cpu);
        assert_eq!([1, 10, 28].map(|seconds| cpu.context(seconds * RATE, 12)), [384, 640, FULL_CONTEXT]);
        assert_eq!(cpu.context(RATE, 32), FULL_CONTEXT);
        assert_eq!(Tuning::of(Backend::Metal).context(RATE, 12), FULL_CONTEXT);
    }
}
