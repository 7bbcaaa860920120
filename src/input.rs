//! Tells what an input is by its content, and finds the module in it.

use crate::bitstream::Stream;
use crate::container::{Container, Program, Signing, Tag};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::MAX_INPUT_SIZE;
use crate::module::Module;

/// Checks whether a file that starts with these bytes is one that dxtrim reads, and if not says what it looks like.
///
/// The first kilobyte is enough. Errors are of kind [`ErrorKind::NotBitcode`].
pub fn recognize(start: &[u8]) -> Result<(), Error> {
    if Container::starts(start) || Stream::starts(start) || Program::starts(start) {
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
    Container::is_cut_short(bytes) || Stream::is_cut_short(bytes) || Program::is_cut_short(bytes)
}

fn not_bitcode(looks: &str) -> Error {
    Error::new(ErrorKind::NotBitcode, format!("not a compiled shader or LLVM bitcode: {looks}"))
}

const PDB: &str = "it looks like a PDB, which holds a shader's debug data and not the shader";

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
    let text = format!("\n{}", String::from_utf8_lossy(start).replace('\0', ""));
    let by_magic = MAGIC_NUMBERS.iter().find(|(magic, _)| start.starts_with(magic)).map(|&(_, looks)| looks);
    let by_clue =
        || CLUES.iter().find(|(clues, _)| clues.iter().any(|clue| text.contains(clue))).map(|&(_, looks)| looks);
    by_magic.or_else(by_clue).unwrap_or("it starts like neither")
}

fn in_program(container: Option<&Container>, error: Error) -> Error {
    match container.and_then(|container| container.parts.iter().find(|part| part.tag == Tag::PROGRAM)) {
        Some(part) if error.offset().is_some() => error.after(part.offset).in_part(part.tag),
        _ => error,
    }
}

/// An input, taken apart as far as its program's bitcode.
pub(crate) struct Input<'a> {
    pub container: Option<Container<'a>>,
    /// The container's DXIL part, or the whole input if that is a bare program part.
    pub program: Option<Program<'a>>,
    /// `None` for a container without DXIL.
    pub bitcode: Option<&'a [u8]>,
}

impl<'a> Input<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        recognize(bytes)?;
        if bytes.len() > MAX_INPUT_SIZE {
            return Err(Error::new(ErrorKind::TooLarge, format!("over the limit of {} MiB", MAX_INPUT_SIZE >> 20)));
        }
        if Stream::starts(bytes) {
            return Ok(Self { container: None, program: None, bitcode: Some(bytes) });
        }
        let container = Container::starts(bytes).then(|| Container::open(bytes)).transpose()?;
        let part = container.as_ref().map_or(Some(bytes), |container| container.part(Tag::PROGRAM));
        let program = part.map(Program::open).transpose().map_err(|error| in_program(container.as_ref(), error))?;
        let input = Self { container, program, bitcode: program.map(|program| program.bitcode) };
        // Early versions of dxc wrote the debug container itself as the PDB.
        if input.container.as_ref().is_some_and(Container::is_pdb) {
            return Err(not_bitcode(PDB));
        }
        Ok(input)
    }

    pub fn part(&self, tag: Tag) -> Option<&'a [u8]> {
        self.container.as_ref()?.part(tag)
    }

    /// `None` for a container without DXIL.
    pub fn module(&self) -> Result<Option<Module<'a>>> {
        self.bitcode.map(Module::scan).transpose().map_err(|error| self.locate(error))
    }

    /// Turns an offset in the program's bitstream into one in the file.
    pub fn locate(&self, error: Error) -> Error {
        if error.part().is_some() {
            return error;
        }
        let start =
            self.program.map_or(0, |program| program.bitcode_offset()) + self.bitcode.map_or(0, Stream::start_in);
        in_program(self.container.as_ref(), error.after(start))
    }

    /// The class of a container's digest. A wrong digest is an error: the container was damaged after it was signed.
    pub fn signing(&self) -> Result<Signing> {
        self.container.as_ref().map_or(Some(Signing::Unsigned), Container::signing).ok_or_else(|| {
            let message =
                "the container's digest is wrong, so it was damaged or edited after signing; --sign signs it anyway";
            Error::new(ErrorKind::Digest, message)
        })
    }
}
