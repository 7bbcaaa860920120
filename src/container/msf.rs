//! The multi-stream file that a PDB is: <https://llvm.org/docs/PDB/MsfFile.html>.
//!
//! DXC's own are a page longer than their header says, so Microsoft's `ms-pdb-msf` crate refuses them.

const MAGIC: &[u8] = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0";
// The words after the magic number.
const PAGE_SIZE_FIELD: usize = 0;
const DIRECTORY_SIZE_FIELD: usize = 3;
/// The page that lists the pages of the directory.
const DIRECTORY_MAP_FIELD: usize = 5;
const HEADER_FIELDS: usize = 6;
/// The size of a stream that does not exist.
const NIL: u32 = u32::MAX;

/// With this, the one page that lists the directory's serves a file of 4 GB.
const PAGE_SIZE: usize = 4096;

pub(super) fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The streams, or `None` if the file is damaged.
pub(super) fn read(file: &[u8]) -> Option<Vec<Vec<u8>>> {
    let header: Vec<u32> = words(file.strip_prefix(MAGIC)?.get(..4 * HEADER_FIELDS)?).collect();
    let page_size = Some(header[PAGE_SIZE_FIELD] as usize).filter(|&size| size >= 512)?;
    let page = |number: u32| file.get((number as usize).checked_mul(page_size)?..)?.get(..page_size);
    // No page belongs to two streams, so together they are no larger than the file.
    let mut room = file.len();
    let mut gather = |size: u32, pages: &mut dyn Iterator<Item = u32>| {
        room = room.checked_sub(size as usize)?;
        let mut stream = Vec::with_capacity(size as usize);
        while stream.len() < size as usize {
            stream.extend(page(pages.next()?)?.iter().take(size as usize - stream.len()));
        }
        Some(stream)
    };

    // DXC lets this list run on into the next pages.
    let directory_map = file.get((header[DIRECTORY_MAP_FIELD] as usize).checked_mul(page_size)?..)?;
    let directory: Vec<u32> = words(&gather(header[DIRECTORY_SIZE_FIELD], &mut words(directory_map))?).collect();
    let (&count, rest) = directory.split_first()?;
    let (sizes, pages) = rest.split_at_checked(count as usize)?;
    let mut pages = pages.iter().copied();
    sizes.iter().map(|&size| gather(if size == NIL { 0 } else { size }, &mut pages)).collect()
}

pub(super) fn write(streams: &[Vec<u8>]) -> Vec<u8> {
    let mut file = vec![0; PAGE_SIZE];
    let mut directory = vec![streams.len() as u32];
    directory.extend(streams.iter().map(|stream| stream.len() as u32));
    for stream in streams {
        directory.extend(append(stream, &mut file));
    }
    let directory_pages = append(&bytes(&directory), &mut file);
    let directory_map = append(&bytes(&directory_pages), &mut file)[0];

    let (free_page_map, pages) = (1, (file.len() / PAGE_SIZE) as u32);
    let header = [PAGE_SIZE as u32, free_page_map, pages, 4 * directory.len() as u32, 0, directory_map];
    let header = [MAGIC, &bytes(&header)].concat();
    file[..header.len()].copy_from_slice(&header);
    file
}

/// Adds whole pages, and returns their numbers.
fn append(data: &[u8], file: &mut Vec<u8>) -> Vec<u32> {
    let add_page = |chunk: &[u8]| {
        // Two pages in each interval are the maps of free pages. Zeros say that none is free.
        if file.len() / PAGE_SIZE % PAGE_SIZE == 1 {
            file.resize(file.len() + 2 * PAGE_SIZE, 0);
        }
        let start = file.len();
        file.extend(chunk);
        file.resize(start + PAGE_SIZE, 0);
        (start / PAGE_SIZE) as u32
    };
    data.chunks(PAGE_SIZE).map(add_page).collect()
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes)
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn streams_of_any_size_come_back() {
        // The last one runs past the second pair of free-page maps.
        let sizes = [0, 1, 4096, 4097, 17 << 20];
        let streams = sizes.map(|size: usize| (0..size).map(|at| (at / 1001) as u8).collect::<Vec<u8>>());
        assert!(super::read(&super::write(&streams)).unwrap() == streams);
    }
}
