//! Takes valid containers apart and puts them together, without dxtrim.

pub type Parts = Vec<([u8; 4], Vec<u8>)>;

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

pub fn parts(file: &[u8]) -> Parts {
    let part = |at: usize| (file[at..at + 4].try_into().unwrap(), file[at + 8..][..word(file, at + 4)].to_vec());
    (0..word(file, 28)).map(|index| part(word(file, 32 + 4 * index))).collect()
}

pub fn part(file: &[u8], tag: &[u8; 4]) -> Option<Vec<u8>> {
    parts(file).into_iter().find(|(found, _)| found == tag).map(|(_, data)| data)
}

/// An unsigned container.
pub fn build(parts: &Parts) -> Vec<u8> {
    let (mut offsets, mut contents) = (Vec::new(), Vec::new());
    let start = 32 + 4 * parts.len();
    for (tag, data) in parts {
        offsets.push(start + contents.len());
        contents.extend([tag, &(data.len() as u32).to_le_bytes(), data.as_slice()].concat());
    }
    let header = [1, start + contents.len(), parts.len()].into_iter().chain(offsets);
    b"DXBC"
        .iter()
        .copied()
        .chain([0; 16])
        .chain(header.flat_map(|word| (word as u32).to_le_bytes()))
        .chain(contents)
        .collect()
}

pub fn with_part(file: &[u8], tag: &[u8; 4], data: &[u8]) -> Vec<u8> {
    build(
        &parts(file).into_iter().map(|(found, old)| (found, if found == *tag { data.to_vec() } else { old })).collect(),
    )
}

pub fn bitcode(program: &[u8]) -> Vec<u8> {
    program[8 + word(program, 16)..][..word(program, 20)].to_vec()
}

pub fn with_bitcode(program: &[u8], bitcode: &[u8]) -> Vec<u8> {
    let mut new = [&program[..24], bitcode].concat();
    new[4..8].copy_from_slice(&(6 + bitcode.len() as u32 / 4).to_le_bytes());
    new[20..24].copy_from_slice(&(bitcode.len() as u32).to_le_bytes());
    new
}

/// The modules of a container, or else the input itself.
pub fn modules(file: &[u8]) -> Vec<Vec<u8>> {
    if !file.starts_with(b"DXBC") {
        return vec![file.to_vec()];
    }
    [b"DXIL", b"STAT", b"ILDB"].iter().filter_map(|tag| part(file, tag)).map(|program| bitcode(&program)).collect()
}
