//! Writes one file of a pack to standard output: `read_pack PACK NAME`.

use std::io::Write;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, name] = arguments.as_slice() else { return Err("usage: read_pack PACK NAME".into()) };
    let bytes = std::fs::read(path)?;
    let shader = dxtrim::Pack::open(&bytes)?.get(name)?;
    Ok(std::io::stdout().write_all(&shader)?)
}
