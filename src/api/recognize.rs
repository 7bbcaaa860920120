//! Tells what an input is by how it starts.

use crate::base::error::{Error, ErrorKind};
use crate::base::limits::START_SIZE;
use crate::base::options::Sources;
use crate::pack::Pack;
use crate::wrapper::c::tokens::{Token, Tokens};
use crate::wrapper::{self, Nest, is_cut_short};

/// Checks whether a file that starts with these bytes is one that dxtrim reads, and if not says what it looks like.
///
/// The first kilobyte is enough, except of source text, whose first shader can be anywhere; see [`may_hold_shaders`].
/// Errors are of kind [`ErrorKind::NotBitcode`].
pub fn recognize(start: &[u8]) -> Result<(), Error> {
    let is_known = wrapper::starts_shader(start) || !matches!(Nest::open(start, Sources::All), Ok(None));
    if is_known { Ok(()) } else { Err(unrecognized(start, Sources::All)) }
}

/// Checks whether the rest of a file is worth reading, given its first few kilobytes. Errors are those of [`recognize`].
pub fn may_hold_shaders(start: &[u8], sources: Sources) -> Result<(), Error> {
    let start = &start[..start.len().min(START_SIZE)];
    if wrapper::may_start(start, sources) { Ok(()) } else { Err(unrecognized(start, sources)) }
}

/// Whether these bytes may be all that is left of a shader: nothing, too little to [`recognize`], or a Git LFS pointer.
///
/// Any other kind of file can end up so too, so only the file's name can say whether a shader was lost.
pub fn is_stub(start: &[u8]) -> bool {
    is_cut_short(start) || start.starts_with(LFS_POINTER)
}

const LFS_POINTER: &[u8] = b"version https://git-lfs";

pub(super) fn not_bitcode(looks: &str) -> Error {
    Error::new(ErrorKind::NotBitcode, format!("not a compiled shader or LLVM bitcode: {looks}"))
}

pub(super) const PDB: &str = "it looks like a PDB, which holds a shader's debug data and not the shader";

pub(super) fn unrecognized(file: &[u8], sources: Sources) -> Error {
    const MAGIC_NUMBERS: [(&[u8], &str); 6] = [
        (b"\x03\x02\x23\x07", "it looks like SPIR-V, for which there is spirv-opt"),
        (b"\x07\x23\x02\x03", "it looks like SPIR-V, for which there is spirv-opt"),
        (b"Microsoft C/C++ MSF", PDB),
        (LFS_POINTER, "it looks like a Git LFS pointer; run `git lfs pull`"),
        (b"\x7fELF", "it looks like an ELF object"),
        (b"!<arch>", "it looks like an archive; extract its members first"),
    ];
    let start = &file[..file.len().min(START_SIZE)];
    not_bitcode(match MAGIC_NUMBERS.iter().find(|(magic, _)| start.starts_with(magic)) {
        Some((_, looks)) => looks,
        None if start.is_empty() => "the file is empty",
        None if is_cut_short(start) => "it is cut short",
        None if Pack::starts(start) => "it is a pack; unpack it first",
        None if !wrapper::may_start(start, Sources::All) => "it starts like neither",
        None if sources == Sources::Generated => {
            "it is text, and no generated header of either; name it to have it searched"
        }
        None => language(start).unwrap_or("it is text, and its arrays of numbers hold neither"),
    })
}

/// Only what no other language has counts, and nothing in a comment or a string.
fn language(start: &[u8]) -> Option<&'static str> {
    const LLVM: [&[&str]; 4] = [
        &[";", "ModuleID", "="],
        &["target", "triple", "="],
        &["target", "datalayout", "="],
        &[";", "Input", "signature"],
    ];
    const HLSL: [&[&str]; 3] = [&[":", "register", "("], &["[", "numthreads", "("], &["[", "shader", "("]];
    let text = encoding_rs::UTF_8.decode(start).0 + "\n;";
    let tokens: Vec<Token> = Tokens::new(text.as_bytes()).filter(Token::is_code).collect();
    let has = |clue: &&[&str]| {
        tokens.windows(clue.len()).any(|run| run.iter().zip(*clue).all(|(token, text)| token.is(text)))
    };
    let has_semantic = tokens.array_windows().any(|[before, colon, name, after]| {
        !before.is(":") && colon.is(":") && name.text.starts_with(b"SV_") && !after.is("(")
    });
    if LLVM.iter().any(has) {
        return Some("it looks like LLVM text (.ll); assemble it first");
    }
    (has_semantic || HLSL.iter().any(has)).then_some("it looks like HLSL source; compile it first")
}
