//! The digest in a container's header: MD5's block function with an ending of its own.

use byteorder::{ByteOrder, LE};

type Digest = [u8; 16];

const BLOCK: usize = 64;
const MD5_START: [u32; 4] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];

/// The classes of digest. The runtime checks the first two; the others are fixed values with a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signing {
    Retail,
    Debug,
    Unsigned,
    Bypass,
    Preview,
}

impl Signing {
    /// The class of `digest` over `covered`, or `None` if it has none.
    pub(super) fn detect(digest: &[u8], covered: &[u8]) -> Option<Self> {
        let classes = [Self::Unsigned, Self::Bypass, Self::Preview, Self::Retail, Self::Debug];
        classes.into_iter().find(|class| class.digest(covered) == digest)
    }

    pub fn digest(self, covered: &[u8]) -> Digest {
        let length = covered.len() as u32;
        match self {
            Self::Unsigned => [0; 16],
            Self::Bypass => [1; 16],
            Self::Preview => [2; 16],
            Self::Retail => hash(covered, length << 3, length << 1 | 1),
            Self::Debug => hash(covered, length << 4 | 0xf, length << 2 | 0x1000_0000),
        }
    }
}

/// The last block starts with the word `first` and ends with the word `last`.
fn hash(message: &[u8], first: u32, last: u32) -> Digest {
    let (blocks, rest) = message.as_chunks::<BLOCK>();
    let mut ending = [[0; BLOCK]; 2];
    // What is left of the message goes between the two words if it fits there, and else in a block before them.
    let (ending, rest_start) = if rest.len() < BLOCK - 8 { (&mut ending[1..], 4) } else { (&mut ending[..], 0) };
    ending[0][rest_start..][..rest.len()].copy_from_slice(rest);
    ending[0][rest_start + rest.len()] = 0x80;
    let last_block = &mut ending[ending.len() - 1];
    LE::write_u32(last_block, first);
    LE::write_u32(&mut last_block[BLOCK - 4..], last);

    let mut state = MD5_START;
    md5::block_api::compress(&mut state, blocks);
    md5::block_api::compress(&mut state, ending);
    let mut digest = [0; 16];
    LE::write_u32_into(&state, &mut digest);
    digest
}

#[cfg(test)]
mod tests {
    use super::Signing;

    #[test]
    fn both_endings_of_both_classes() {
        let vectors: [(u8, u128, u128); 4] = [
            (0, 0x140d60f6b775e2ba4e4abed401b2e9a1, 0x16804fd43fc91f11f6f788e4b776160e),
            (55, 0x842e55534ba93daa93e94bd5af9b0c03, 0x889e106c57c88d883195e521e107b33f),
            (56, 0x00f9cc964ff2ec81959d4a3f092ce63f, 0x5d82668255fbf6476494f41fdf80dfff),
            (64, 0xf42eb06ca921c878e435e3b8d4f92b13, 0xbf2bfd4520a2a3a2e30fa7e71a1ebfa0),
        ];
        for (length, retail, debug) in vectors {
            let message: Vec<u8> = (0..length).collect();
            assert_eq!(Signing::detect(&retail.to_be_bytes(), &message), Some(Signing::Retail));
            assert_eq!(Signing::detect(&debug.to_be_bytes(), &message), Some(Signing::Debug));
            assert_eq!(Signing::detect(&(retail + 1).to_be_bytes(), &message), None);
        }
    }
}
