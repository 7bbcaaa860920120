//! The bytes by part, block and function.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{PartSize, Resource, Share};
use crate::base::text;
use crate::bitstream::BLOCKINFO;
use crate::container::{Part, ResourceId, Tag};
use crate::dxil;
use crate::module::Module;
use crate::pipeline::{Input, Program};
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
    let mut rest = bytes;
    for block in top_level.chain(&module.blocks).chain(&module.bodies) {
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

/// dxc leaves the names of a finished shader's resources only in its reflection.
pub(super) fn resources(input: &Input) -> Vec<Resource> {
    let reflection =
        input.container.as_ref().and_then(|container| input.copy_in(container.find(Tag::REFLECTION)?).ok()?);
    let copies = reflection.and_then(Program::dxil).map_or(&[][..], |dxil| &dxil.resources);
    let names: HashMap<ResourceId, &[u8]> = copies.iter().map(|copy| (copy.id, copy.name.as_slice())).collect();

    let module = &input.program.module;
    let describe = |resource: &dxil::Resource| {
        let name =
            Some(resource.label(module)).filter(|label| !label.is_empty()).or_else(|| names.get(&resource.id).copied());
        Resource { name: text::printable(name.unwrap_or_default()), binding: resource.binding(module) }
    };
    input.program.dxil().iter().flat_map(|dxil| &dxil.resources).map(describe).collect()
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
