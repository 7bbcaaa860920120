//! What bgfx's `shaderc` writes, as `ShaderD3D12::create` in its `renderer_d3d12.cpp` reads it.

use super::sized::Reader;
use super::{Format, Name, Opened};
use crate::base::error::{Error, Result};
use crate::container::Container;

pub(super) const FORMAT: Format = Format {
    may_start: |start, _| stage(start).is_some(),
    open: |file, _| open(file).map(Some),
    magic_numbers: &LETTERS,
};

const LETTERS: [&[u8]; 3] = [b"VSH", b"FSH", b"CSH"];
const STAGES: [&str; 3] = ["vertex", "fragment", "compute"];
const NEWEST_VERSION: usize = 11;

fn stage(start: &[u8]) -> Option<&'static str> {
    let (letters, stage) = LETTERS.into_iter().zip(STAGES).find(|(letters, _)| start.starts_with(letters))?;
    // Text can start with those letters and a line end too, but has no zero where the count of uniforms has.
    let version = *start.get(letters.len())?;
    let is_binary = version < b' ' && (!b"\t\n\r".contains(&version) || start.iter().take(16).any(|&byte| byte == 0));
    is_binary.then_some(stage)
}

fn open(file: &[u8]) -> Result<Opened> {
    // Nothing marks a compute shader for Metal, which has the size of its thread groups before its code.
    let as_metal = || read(file, 6).ok().filter(|_| file.starts_with(b"CSH"));
    read(file, 0).or_else(|error| as_metal().ok_or(error))
}

fn read(file: &[u8], before_code: usize) -> Result<Opened> {
    let mut reader = Reader::new(file, "bgfx shader");
    reader.bytes(3)?;
    let after_name = match reader.number(1)? {
        // These are older than DXIL, and differ by back end.
        ..=5 => return Ok(reader.finish()),
        6..=7 => 6,
        8..=9 => 8,
        10..=NEWEST_VERSION => 10,
        version => return Err(Error::unsupported(format!("version {version} of bgfx's shaders is not known"))),
    };
    // Two hashes, of the inputs and outputs and not of the code.
    reader.bytes(8)?;
    for _uniform in 0..reader.number(2)? {
        let name = reader.number(1)?;
        reader.bytes(name + after_name)?;
    }
    reader.bytes(before_code)?;
    let size = reader.size()?;
    let code = reader.member(Name::Fallback(stage(file).unwrap_or_default()), size)?;
    if reader.number(1)? != 0 {
        return Err(reader.damaged("its code does not end where its size says"));
    }
    // Only some back ends have the attributes and the constant buffer's size.
    if Container::starts(code) {
        let attributes = reader.number(1)?;
        reader.bytes(2 * attributes + 2)?;
    }
    Ok(reader.finish())
}
