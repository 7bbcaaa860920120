//! Fills `.fuzz/corpus` from `testdata`, and from any folders that are named.

use std::path::{Path, PathBuf};
use std::{env, fs};

use dxtrim::{Bundle, Options};
use walkdir::WalkDir;

/// Larger seeds slow the fuzzer more than they teach it.
const LARGEST: u64 = 40_000;

fn main() -> std::io::Result<()> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = [here.join("../testdata")].into_iter().chain(env::args_os().skip(1).map(PathBuf::from));
    let mut count = 0_usize;
    let mut save = |target: &str, seed: &[u8]| {
        let folder = here.join("corpus").join(target);
        fs::create_dir_all(&folder)?;
        (0..3).try_for_each(|_| {
            count += 1;
            // The first byte picks the options.
            fs::write(folder.join(format!("seed-{count}")), [&[(count * 37) as u8], seed].concat())
        })
    };
    let mut rewrite = Options::default();
    rewrite.compact = true;
    for entry in folders.flat_map(WalkDir::new) {
        let entry = entry?;
        if !entry.file_type().is_file() || entry.metadata()?.len() > LARGEST {
            continue;
        }
        let file = fs::read(entry.path())?;
        let Ok(bundle) = Bundle::open(&file) else { continue };
        if bundle.members()[0].name.is_some() {
            ["wrapper", "wrapped"].iter().try_for_each(|target| save(target, &file))?;
        } else if dxtrim::trim(&file, &rewrite).is_err() || !has_plain_module(&file) {
            // The tests' own reader may not be able to take it apart.
            ["bitstream", "pack"].iter().try_for_each(|target| save(target, &file))?;
        } else {
            for target in dxtrim_fuzz::TARGETS {
                (target.seed)(&file).map(|seed| save(target.name, &seed)).transpose()?;
            }
        }
    }
    Ok(())
}

/// Bare bitcode or a container of DXIL, and so neither Apple's wrapper nor one of FXC's shaders.
fn has_plain_module(file: &[u8]) -> bool {
    file.starts_with(b"BC") || (file.starts_with(b"DXBC") && file.windows(4).any(|tag| tag == b"DXIL"))
}
