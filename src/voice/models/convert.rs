//! Rewrites OpenAI's whisper weights from safetensors as a ggml file, a few rows at a time.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use super::ggml::{self, MAGIC, Packing, require};

/// Tokens that are text. whisper.cpp makes up the special ones that follow.
const WORDS: usize = 50_257;
/// The frequencies in a 400-point FFT at 16 kHz, 40 Hz apart.
const BINS: usize = 201;

/// Parts of the transformers names, and what whisper.cpp calls them. Applied in order.
const RENAMES: [(&str, &str); 16] = [
    ("model.", ""),
    ("layers.", "blocks."),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("final_layer_norm", "mlp_ln"),
    ("_layer_norm", "_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
];

/// `step` is told the bytes done and in all, and may stop the work with an error.
pub fn convert(
    weights: &Path,
    vocabulary: &Path,
    packing: Packing,
    target: &Path,
    step: &dyn Fn(u64, u64) -> io::Result<()>,
) -> io::Result<()> {
    let mut source = File::open(weights)?;
    let mut length = [0; 8];
    source.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let index: Metadata = serde_json::from_reader(io::BufReader::new((&source).take(length)))?;

    let mut out = BufWriter::new(File::create(target)?);
    write_header(&mut out, &index, packing)?;
    write_vocabulary(&mut out, vocabulary)?;
    let total = index.data_len() as u64;
    // The output layer, where a release has one, repeats the token embedding.
    for name in index.offset_keys().iter().filter(|name| name.starts_with("model.")) {
        let Some(tensor) = index.info(name) else { continue };
        let start = tensor.data_offsets.0 as u64;
        step(start, total)?;
        source.seek(SeekFrom::Start(8 + length + start))?;
        let name = RENAMES.iter().fold(name.clone(), |name, (theirs, ours)| name.replace(theirs, ours));
        write_tensor(&mut out, &mut source, &name, tensor, packing, &|| step(start, total))?;
    }
    out.flush()?;
    step(total, total)
}

fn write_numbers(out: &mut impl Write, numbers: &[usize]) -> io::Result<()> {
    numbers.iter().try_for_each(|&number| out.write_all(&(number as u32).to_le_bytes()))
}

fn write_header(out: &mut impl Write, index: &Metadata, packing: Packing) -> io::Result<()> {
    let size = |name: &str, axis: usize| {
        let size = index.info(&format!("model.{name}.weight")).and_then(|tensor| tensor.shape.get(axis));
        size.copied().ok_or_else(|| io::Error::other(format!("the weights lack {name}")))
    };
    write_numbers(out, &[MAGIC as usize, size("decoder.embed_tokens", 0)?])?;
    for half in ["encoder", "decoder"] {
        let positions = format!("{half}.embed_positions");
        let layers = (0..).take_while(|layer| size(&format!("{half}.layers.{layer}.fc1"), 0).is_ok()).count();
        let width = size(&positions, 1)?;
        write_numbers(out, &[size(&positions, 0)?, width, width / 64, layers])?;
    }
    let mels = size("encoder.conv1", 1)?;
    write_numbers(out, &[mels, packing.file_type() as usize, mels, BINS])?;
    out.write_all(bytemuck::cast_slice(&mel_filters(mels)))
}

/// Triangles of equal area on Slaney's scale, which is linear up to 1 kHz (15 mel) and logarithmic above.
fn mel_filters(mels: usize) -> Vec<f32> {
    let growth = 6.4f64.ln() / 27.0;
    let top = 15.0 + 8f64.ln() / growth;
    let edge = |n: usize| match top * n as f64 / (mels + 1) as f64 {
        mel if mel < 15.0 => mel * 200.0 / 3.0,
        mel => 1000.0 * (growth * (mel - 15.0)).exp(),
    };
    let weight = |filter: usize, hertz: f64| {
        let (low, peak, high) = (edge(filter), edge(filter + 1), edge(filter + 2));
        let height = ((hertz - low) / (peak - low)).min((high - hertz) / (high - peak)).max(0.0);
        (height * 2.0 / (high - low)) as f32
    };
    (0..mels).flat_map(|filter| (0..BINS).map(move |bin| weight(filter, bin as f64 * 40.0))).collect()
}

fn write_vocabulary(out: &mut impl Write, path: &Path) -> io::Result<()> {
    // The JSON spells a printable byte as itself, and the others, in order, as characters from U+0100 up.
    let (plain, moved): (Vec<u8>, Vec<u8>) =
        (0..=255).partition(|byte| matches!(byte, 33..=126 | 161..=172 | 174..=255));
    let bytes: HashMap<char, u8> =
        plain.into_iter().map(|byte| (char::from(byte), byte)).chain(('\u{100}'..).zip(moved)).collect();

    let ids: HashMap<String, usize> = serde_json::from_slice(&std::fs::read(path)?)?;
    let mut words: Vec<(usize, String)> =
        ids.into_iter().map(|(word, id)| (id, word)).filter(|&(id, _)| id < WORDS).collect();
    words.sort_unstable();
    require(words.len() == WORDS, "the vocabulary is incomplete")?;
    write_numbers(out, &[WORDS])?;
    for (_, word) in words {
        let word: Vec<u8> = word.chars().filter_map(|c| bytes.get(&c).copied()).collect();
        write_numbers(out, &[word.len()])?;
        out.write_all(&word)?;
    }
    Ok(())
}

fn write_tensor(
    out: &mut impl Write,
    source: &mut File,
    name: &str,
    tensor: &TensorInfo,
    matrices: Packing,
    step: &dyn Fn() -> io::Result<()>,
) -> io::Result<()> {
    let packing = match tensor.shape.len() {
        3 => Packing::F16,
        2 if !name.ends_with("positional_embedding") => matrices,
        _ => Packing::F32,
    };
    // ggml lists the innermost dimension first, and wants a convolution's bias as a column.
    let mut shape: Vec<usize> = tensor.shape.iter().rev().copied().collect();
    if name.contains("conv") && shape.len() == 1 {
        shape.insert(0, 1);
    }
    write_numbers(out, &[shape.len(), name.len(), packing as usize])?;
    write_numbers(out, &shape)?;
    out.write_all(name.as_bytes())?;

    let width = shape.first().copied().unwrap_or(1);
    let mut left: usize = shape.iter().product();
    while left > 0 {
        let count = left.min((1usize << 20).next_multiple_of(width));
        let weights = match tensor.dtype {
            Dtype::F32 => read(source, count)?,
            Dtype::F16 => ggml::widen(&read(source, count)?),
            other => return Err(io::Error::other(format!("{name} is stored as {other:?}"))),
        };
        out.write_all(&packing.pack(&weights, width)?)?;
        left -= count;
        step()?;
    }
    Ok(())
}

fn read<T: bytemuck::Pod>(source: &mut File, count: usize) -> io::Result<Vec<T>> {
    let mut values = vec![T::zeroed(); count];
    source.read_exact(bytemuck::cast_slice_mut(&mut values))?;
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mel_filters_rise_in_frequency_and_have_unit_area() {
        for mels in [80, 128] {
            let filters = mel_filters(mels);
            let peaks: Vec<_> = filters
                .chunks(BINS)
                .map(|f| (0..BINS).max_by(|&a, &b| f[a].total_cmp(&f[b])).unwrap())
                .collect();
            assert!(peaks.is_sorted() && peaks[0] == 1 && peaks[mels - 1] > 190, "{peaks:?}");
            // The low filters are narrower than a bin, so only the high ones sum to their area.
            let area: f32 = filters[(mels - 1) * BINS..].iter().map(|weight| weight * 40.0).sum();
            assert!((area - 1.0).abs() < 0.02, "{area}");
        }
    }
}
