//! Tells what an input is by how it starts.

use crate::base::error::{Error, ErrorKind};
use crate::bitstream::Stream;
use crate::container::{Container, ProgramPart};
use crate::pack::Pack;

/// Checks whether a file that starts with these bytes is one that dxtrim reads, and if not says what it looks like.
///
/// The first kilobyte is enough. Errors are of kind [`ErrorKind::NotBitcode`].
pub fn recognize(start: &[u8]) -> Result<(), Error> {
    if Container::starts(start) || Stream::starts(start) || ProgramPart::starts(start) {
        return Ok(());
    }
    Err(not_bitcode(describe(&start[..start.len().min(4096)])))
}

/// Whether these bytes may be all that is left of a shader: nothing, too little to [`recognize`], or a Git LFS pointer.
///
/// Any other kind of file can end up so too, so only the file's name can say whether a shader was lost.
pub fn is_stub(start: &[u8]) -> bool {
    is_cut_short(start) || start.starts_with(LFS_POINTER)
}

const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// Whether the bytes end before they can be recognized, and are right as far as they go.
fn is_cut_short(bytes: &[u8]) -> bool {
    Container::is_cut_short(bytes) || Stream::is_cut_short(bytes) || ProgramPart::is_cut_short(bytes)
}

pub(super) fn not_bitcode(looks: &str) -> Error {
    Error::new(ErrorKind::NotBitcode, format!("not a compiled shader or LLVM bitcode: {looks}"))
}

pub(super) const PDB: &str = "it looks like a PDB, which holds a shader's debug data and not the shader";

fn describe(start: &[u8]) -> &'static str {
    const MAGIC_NUMBERS: [(&[u8], &str); 6] = [
        (b"\x03\x02\x23\x07", "it looks like SPIR-V, for which there is spirv-opt"),
        (b"\x07\x23\x02\x03", "it looks like SPIR-V, for which there is spirv-opt"),
        (b"Microsoft C/C++ MSF", PDB),
        (LFS_POINTER, "it looks like a Git LFS pointer; run `git lfs pull`"),
        (b"\x7fELF", "it looks like an ELF object"),
        (b"!<arch>", "it looks like an archive; extract its members first"),
    ];
    const CLUES: [(&[&str], &str); 3] = [
        (
            &["#if 0", "const unsigned char g_", "const BYTE g_"],
            "it looks like a header from -Fh; use the file that -Fo writes",
        ),
        (
            &[
                "; ModuleID",
                "source_filename",
                "target triple",
                "target datalayout",
                "\ndefine ",
                "\ndeclare ",
                "\n@",
                "; Input signature",
                "; shader hash",
            ],
            "it looks like LLVM text (.ll); assemble it first",
        ),
        (
            &[
                "SV_",
                "float",
                "cbuffer",
                "register",
                "numthreads",
                "[shader",
                "Texture",
                "Buffer",
                "#include",
                "export ",
                "void ",
            ],
            "it looks like HLSL source; compile it first",
        ),
    ];
    if start.is_empty() {
        return "the file is empty";
    }
    if is_cut_short(start) {
        return "it is cut short";
    }
    if Pack::starts(start) {
        return "it is a pack; unpack it first";
    }
    let text = format!("\n{}", String::from_utf8_lossy(start).replace('\0', ""));
    let by_magic = MAGIC_NUMBERS.iter().find(|(magic, _)| start.starts_with(magic)).map(|&(_, looks)| looks);
    let by_clue =
        || CLUES.iter().find(|(clues, _)| clues.iter().any(|clue| text.contains(clue))).map(|&(_, looks)| looks);
    by_magic.or_else(by_clue).unwrap_or("it starts like neither")
}
