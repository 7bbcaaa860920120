//! Times each feature through the library, on one input. `scripts/bench.py` runs this beside the command.
//!
//! usage: cargo bench --bench library -- FILE [EXPORTS]

use std::hint::black_box;
use std::time::{Duration, Instant};

use dxtrim::{Options, Strip};

/// Prints the median time of `job`, in milliseconds.
fn time<T>(feature: &str, job: impl Fn() -> Result<T, dxtrim::Error>) -> Result<(), dxtrim::Error> {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 5 || start.elapsed() < Duration::from_millis(500) {
        let run = Instant::now();
        black_box(job()?);
        times.push(run.elapsed());
    }
    times.sort_unstable();
    println!("{feature}\t{:.4}", times[times.len() / 2].as_secs_f64() * 1e3);
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let input = std::fs::read(arguments.next().unwrap_or_else(|| "testdata/dxil/rt-narrow-6-6/input.dxil".to_owned()))?;
    let trim = |feature: &str, change: &dyn Fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        time(feature, || dxtrim::trim(&input, &options))
    };
    trim("trim", &|_| {})?;
    if let Some(exports) = arguments.next() {
        trim("narrow", &|options| options.exports = vec![exports.clone()])?;
    }
    trim("strip", &|options| options.strip = vec![Strip::Reflection, Strip::Debug])?;
    trim("names", &|options| options.strip = vec![Strip::Names])?;
    trim("compact", &|options| options.compact = true)?;
    trim("compressible", &|options| options.compressible = true)?;
    time("why", || dxtrim::why(&input, "*Store*", &Options::default()))?;
    Ok(time("size", || dxtrim::size(&input, &Options::default()))?)
}
