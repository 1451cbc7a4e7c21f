//! Compiles three files of whisper.cpp again on x86-64, with options that make them faster, and links them ahead of
//! the originals. whisper-rs-sys takes options only from the environment, which no manifest can arrange, so
//! `cargo install` would otherwise give a slower binary. The sources and all other flags are that crate's own.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

/// Each file of the CPU back end, the one whose command it takes, and the options to add.
const FILES: [(&str, &str, &[&str]); 3] = [
    // llamafile's matrix kernels, for attention.
    ("ggml-cpu.c", "ggml-cpu.c", &["-DGGML_USE_LLAMAFILE"]),
    ("llamafile/sgemm.cpp", "ggml-cpu.cpp", &[]),
    // Without these, GCC spills registers all through the encoder's main kernel.
    ("arch/x86/repack.cpp", "x86/repack.cpp", &["-fschedule-insns", "-fsched-pressure"]),
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("CARGO_CFG_TARGET_ARCH")? != "x86_64" || env::var_os("DOCS_RS").is_some() {
        return Ok(());
    }
    let (theirs, ours) = (PathBuf::from(env::var("DEP_WHISPER_ROOT")?), PathBuf::from(env::var("OUT_DIR")?));
    let compiled: Vec<Value> =
        serde_json::from_slice(&fs::read(theirs.join("build/compile_commands.json"))?)?;
    let (ggml, mut library) = (theirs.join("whisper.cpp/ggml"), cc::Build::new());
    let is_gcc = library.try_get_compiler()?.is_like_gnu();
    for (number, (file, like, options)) in FILES.into_iter().enumerate() {
        let (_, command) = compiled
            .iter()
            .filter_map(|entry| Some((Path::new(entry["file"].as_str()?), entry["command"].as_str()?)))
            .find(|(model, _)| model.ends_with(like))
            .ok_or(format!("whisper.cpp no longer compiles {like}"))?;
        let words = shlex::split(command).ok_or("CMake's command can't be read")?;
        let (compiler, flags) = words.split_first().ok_or("CMake's command is empty")?;
        let object = ours.join(format!("kernels-{number}.o"));
        let status = Command::new(compiler)
            .args(flags.iter().take_while(|flag| *flag != "-o"))
            .args(options.iter().filter(|option| is_gcc || option.starts_with("-D")))
            // The command's own paths are stale if the build folder has been moved.
            .args(
                ["include", "src", "src/ggml-cpu"].map(|folder| format!("-I{}", ggml.join(folder).display())),
            )
            .arg("-o")
            .args([object.as_path(), "-c".as_ref(), &ggml.join("src/ggml-cpu").join(file)])
            .status()?;
        if !status.success() {
            return Err(format!("{file} did not compile").into());
        }
        library.object(object);
    }
    library.link_lib_modifier("+whole-archive").try_compile("kernels")?;
    Ok(())
}
