//! Frames a pack by `docs/pack-format.md`, without dxtrim, so that tests can make what no packer would.

/// One block, and an index that gives each of its pieces to a file.
pub fn around_block(block: &[u8], files: &[(&str, usize, u32)]) -> Vec<u8> {
    let mut numbers = vec![1, block.len(), files.len()];
    numbers.extend(files.iter().map(|&(_, size, _)| size));
    numbers.push(files.len());
    numbers.extend(files.iter().flat_map(|_| [1, 0]));
    let mut index = Vec::new();
    numbers.into_iter().for_each(|number| _ = leb128::write::unsigned(&mut index, number as u64).unwrap());
    index.extend(files.iter().flat_map(|(name, ..)| name.bytes().chain([0])));
    index
        .extend([crc32fast::hash(block)].into_iter().chain(files.iter().map(|file| file.2)).flat_map(u32::to_le_bytes));
    around_index(block, &index)
}

pub fn around_index(blocks: &[u8], index: &[u8]) -> Vec<u8> {
    let (mut stored, settings) =
        (Vec::new(), brotli::enc::BrotliEncoderParams { quality: 0, lgwin: 16, ..Default::default() });
    brotli::BrotliCompress(&mut &*index, &mut stored, &settings).unwrap();
    stored.extend([stored.len(), index.len()].into_iter().flat_map(|size| (size as u32).to_le_bytes()));
    stored.extend(crc32fast::hash(&stored).to_le_bytes());
    [b"DXTP\r\n\x1a\x01", blocks, &stored].concat()
}

/// All the blocks of a sound pack, and its index.
pub fn take_apart(pack: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let trailer = pack.len() - 12;
    let start = trailer - u32::from_le_bytes(pack[trailer..][..4].try_into().unwrap()) as usize;
    let mut index = Vec::new();
    brotli::BrotliDecompress(&mut &pack[start..trailer], &mut index).unwrap();
    (pack[8..start].to_vec(), index)
}

pub fn of(
    files: &[(impl AsRef<str>, impl AsRef<[u8]>)],
    change: impl FnOnce(&mut dxtrim::PackOptions),
) -> (Vec<u8>, dxtrim::PackReport) {
    let (mut pack, mut options) = (Vec::new(), dxtrim::PackOptions::default());
    change(&mut options);
    let mut packer = dxtrim::Packer::new(&mut pack, &options).unwrap();
    files.iter().for_each(|(name, bytes)| packer.add(name.as_ref(), bytes.as_ref()).unwrap());
    let report = packer.finish().unwrap();
    (pack, report)
}
