//! The bytes by part, block and function.

use std::cmp::Reverse;

use super::{PartSize, Share};
use crate::base::text;
use crate::bitstream::BLOCKINFO;
use crate::container::{Part, Tag};
use crate::module::Module;
use crate::pipeline::Input;
use crate::schema::codes::block;

/// `parts` are those of a container of `total` bytes, which is `input` unless it has no program.
pub(super) fn of_container<'a>(parts: &[Part<'a>], total: usize, input: Option<&Input<'a>>) -> Vec<PartSize> {
    let mut sizes = Vec::new();
    for &part in parts {
        let program = input.and_then(|input| match part.tag {
            Tag::PROGRAM => Some(&input.program),
            // A damaged copy still has its size.
            _ => input.copy_in(part).ok().flatten(),
        });
        sizes.push(measure(&part.tag.to_string(), part.size(), program.map(|program| &program.module)));
    }
    sizes.push(measure("header", total - parts.iter().map(Part::size).sum::<usize>(), None));
    sizes.sort_by_key(|part| Reverse(part.bytes));
    sizes
}

pub(super) fn measure(name: &str, bytes: usize, module: Option<&Module>) -> PartSize {
    let mut part = PartSize { name: name.to_owned(), bytes, blocks: Vec::new() };
    let Some(module) = module else { return part };
    let top_level = module.stream.blocks.iter().filter(|block| block.id != block::MODULE);
    let bodies = module.globals().filter_map(|(_, global)| global.body.as_ref());
    let mut rest = bytes;
    for block in top_level.chain(&module.blocks).chain(bodies) {
        part.add_block(block_label(block.id), block.size().min(rest));
        rest = rest.saturating_sub(block.size());
    }
    part.add_block("globals and headers", rest);
    part.blocks.sort_by_key(|share| Reverse(share.bytes));
    part
}

pub(super) fn functions(module: &Module) -> Vec<Share> {
    let share = |id| Share { name: text::printable(module.name(id)), bytes: module.body_size(id) };
    let mut functions: Vec<Share> = module.definitions().into_iter().map(share).collect();
    functions.sort_by_key(|function| Reverse(function.bytes));
    functions
}

fn block_label(id: u32) -> &'static str {
    match id {
        block::FUNCTION => "function bodies",
        block::METADATA | block::METADATA_KINDS => "metadata",
        block::CONSTANTS => "constants",
        block::TYPES => "types",
        block::ATTRIBUTE_LISTS | block::ATTRIBUTE_GROUPS => "attributes",
        block::VALUE_NAMES | block::STRTAB | block::SYMTAB => "symbol tables",
        block::USE_LISTS => "use-lists",
        block::SUMMARY | block::FULL_LTO_SUMMARY => "LTO summary",
        BLOCKINFO => "abbreviations",
        _ => "other blocks",
    }
}
