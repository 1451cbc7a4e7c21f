//! The ggml file format: how weights are packed, and a check that a file is whole and of the right kind.
//!
//! whisper.cpp trusts its input. It aborts on a wrong header and loads a cut-off file without a word.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek};
use std::path::Path;

use serde::Deserialize;
use whisper_rs::whisper_rs_sys as sys;

use super::ModelError;

pub const MAGIC: i32 = 0x6767_6d6c;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Packing {
    #[serde(skip)]
    F32 = 0,
    #[serde(rename = "f16")]
    F16 = 1,
    #[serde(rename = "q8_0")]
    Q8_0 = 8,
    #[serde(rename = "q4_k")]
    Q4K = 12,
}

/// The packings that whisper.cpp runs: (code in the header, code on a tensor, weights in a block, its bytes).
const PACKINGS: [(i32, i32, i32, i64); 12] = [
    (0, 0, 1, 4),
    (1, 1, 1, 2),
    (2, 2, 32, 18),
    (3, 3, 32, 20),
    (7, 8, 32, 34),
    (8, 6, 32, 22),
    (9, 7, 32, 24),
    (10, 10, 256, 84),
    (11, 11, 256, 110),
    (12, 12, 256, 144),
    (13, 13, 256, 176),
    (14, 14, 256, 210),
];

impl Packing {
    pub fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::F16 => "f16",
            Self::Q8_0 => "q8_0",
            Self::Q4K => "q4_k",
        }
    }

    fn layout(self) -> (i32, i32, i32, i64) {
        PACKINGS.into_iter().find(|layout| layout.1 == self as i32).unwrap_or(PACKINGS[0])
    }

    /// The header's code, with the version of the quantisation in its thousands.
    pub fn file_type(self) -> i32 {
        2000 + self.layout().0
    }

    /// Packs whole rows of `width` weights.
    #[allow(unsafe_code)]
    pub fn pack(self, weights: &[f32], width: usize) -> io::Result<Vec<u8>> {
        let (_, code, block, _) = self.layout();
        require(width > 0 && width.is_multiple_of(block as usize), "its rows don't fit the packing")?;
        let mut packed = vec![0f32; weights.len()];
        let (rows, source) = ((weights.len() / width) as i64, weights.as_ptr());
        // SAFETY: the rows lie within `weights` and are whole blocks. No packing is larger or more strictly
        // aligned than f32, and none of these needs an importance matrix.
        let size = unsafe {
            let target = packed.as_mut_ptr().cast();
            sys::ggml_quantize_chunk(
                code as sys::ggml_type,
                source,
                target,
                0,
                rows,
                width as i64,
                std::ptr::null(),
            )
        };
        Ok(bytemuck::cast_slice(&packed)[..size].to_vec())
    }
}

#[allow(unsafe_code)]
pub fn widen(halves: &[u16]) -> Vec<f32> {
    let mut floats = vec![0.0; halves.len()];
    // SAFETY: both buffers have the length that is passed.
    unsafe { sys::ggml_fp16_to_fp32_row(halves.as_ptr(), floats.as_mut_ptr(), halves.len() as i64) };
    floats
}

pub fn require(holds: bool, otherwise: &str) -> io::Result<()> {
    if holds { Ok(()) } else { Err(io::Error::new(ErrorKind::InvalidData, otherwise)) }
}

pub fn check_speech(path: &Path) -> Result<(), ModelError> {
    check(path, |file| {
        let [vocabulary, window, width, heads, layers] = file.numbers()?;
        let [text_window, text_width, text_heads, text_layers, mels, file_type] = file.numbers()?;
        let packing = PACKINGS.into_iter().find(|layout| layout.0 == file_type % 1000);
        let plausible = (51_864..=51_866).contains(&vocabulary)
            && (window, text_window) == (1500, 448)
            && (1..=20).contains(&heads)
            && (width, text_width, text_heads) == (heads * 64, heads * 64, heads)
            && [layers, text_layers].iter().all(|layers| (1..=32).contains(layers))
            && [80, 128].contains(&mels)
            && packing.is_some_and(|(_, _, block, _)| width % block == 0);
        require(plausible && file.numbers()? == [mels, 201], "it is not a whisper model")?;
        file.skip(i64::from(mels) * 201 * 4)?;
        let [words] = file.numbers()?;
        require((50_000..=vocabulary).contains(&words), "its vocabulary is damaged")?;
        for _ in 0..words {
            let [length] = file.numbers()?;
            require((0..1024).contains(&length), "its vocabulary is damaged")?;
            file.skip(length.into())?;
        }
        Ok(11 + 15 * layers + 24 * text_layers)
    })
}

pub fn check_vad(path: &Path) -> Result<(), ModelError> {
    /// The window, the context, four convolutions, the LSTM and the output: the same in Silero 5 and 6.
    const SHAPE: [i32; 19] = [512, 64, 4, 129, 128, 3, 128, 64, 3, 64, 64, 3, 64, 128, 3, 128, 128, 128, 1];
    check(path, |file| {
        let [name] = file.numbers()?;
        require((1..64).contains(&name), "it is not a Silero model")?;
        file.skip(i64::from(name) + 3 * 4)?;
        require(file.numbers()? == SHAPE, "it is not a Silero model")?;
        Ok(15)
    })
}

/// Walks a file. `header` reads what comes before the tensors, and says how many there should be.
fn check(path: &Path, header: impl FnOnce(&mut Walk) -> io::Result<i32>) -> Result<(), ModelError> {
    let walk = || {
        let mut file = Walk(BufReader::new(File::open(path)?));
        require(file.numbers()? == [MAGIC], "it is not a ggml file")?;
        for _ in 0..header(&mut file)? {
            file.tensor()?;
        }
        require(file.0.stream_position()? == file.0.get_ref().metadata()?.len(), "it is cut off or damaged")
    };
    walk().map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => ModelError::invalid(path, "it is cut off"),
        _ => ModelError::invalid(path, error),
    })
}

struct Walk(BufReader<File>);

impl Walk {
    fn numbers<const N: usize>(&mut self) -> io::Result<[i32; N]> {
        let mut numbers = [0; N];
        self.0.read_exact(bytemuck::cast_slice_mut(&mut numbers))?;
        Ok(numbers)
    }

    fn skip(&mut self, bytes: i64) -> io::Result<()> {
        self.0.seek_relative(bytes)
    }

    fn tensor(&mut self) -> io::Result<()> {
        const DAMAGED: &str = "a tensor is damaged";
        let [dimensions, name, code] = self.numbers()?;
        require((0..=4).contains(&dimensions) && (1..256).contains(&name), DAMAGED)?;
        let mut weights = 1i32;
        for _ in 0..dimensions {
            let [length] = self.numbers()?;
            weights = weights.checked_mul(length).unwrap_or(0);
            require(weights > 0, DAMAGED)?;
        }
        let (_, _, block, bytes) =
            PACKINGS.into_iter().find(|layout| layout.1 == code).ok_or_else(|| io::Error::other(DAMAGED))?;
        self.skip(i64::from(name) + i64::from(weights / block) * bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[allow(unsafe_code)]
    fn the_table_of_packings_is_ggml_s_own() {
        for (file_type, code, block, bytes) in PACKINGS {
            // SAFETY: these look up constants, and every code in the table is one that ggml defines.
            let theirs = unsafe {
                let code = sys::ggml_ftype_to_ggml_type(file_type);
                (code as i32, sys::ggml_blck_size(code) as i32, sys::ggml_type_size(code) as i64)
            };
            assert_eq!((code, block, bytes), theirs);
        }
    }

    #[test]
    fn a_model_that_is_cut_or_damaged_anywhere_is_checked_without_a_panic() {
        let shape = [512, 64, 4, 129, 128, 3, 128, 64, 3, 64, 64, 3, 64, 128, 3, 128, 128, 128, 1];
        let silero = [&[MAGIC, 4, 0, 0, 0, 0][..], &shape, &[2, 4, 0, 1, 2, 0, 0, 0].repeat(15)].concat();
        let whisper = vec![MAGIC, 51_865, 1500, 384, 6, 4, 448, 384, 6, 4, 80, 1, 80, 201];
        let file = tempfile::NamedTempFile::new().unwrap();
        let passes = |numbers: &[i32]| {
            std::fs::write(&file, bytemuck::cast_slice(numbers)).unwrap();
            check_vad(file.path()).is_ok() | check_speech(file.path()).is_ok()
        };
        assert!(passes(&silero));
        for model in [silero, whisper] {
            for at in 0..model.len() {
                assert!(!passes(&model[..at]));
                for number in [i32::MIN, -1, 0, 1 << 16, i32::MAX] {
                    passes(&[&model[..at], &[number], &model[at + 1..]].concat());
                }
            }
        }
    }

    #[test]
    fn halves_survive_a_round_trip_and_ragged_rows_are_refused() {
        let packed = Packing::F16.pack(&[1.5, -0.25], 2).unwrap();
        let halves: Vec<u16> = packed.chunks(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect();
        assert_eq!(widen(&halves), [1.5, -0.25]);
        assert!(Packing::Q4K.pack(&[0.0; 384], 384).is_err());
    }
}
