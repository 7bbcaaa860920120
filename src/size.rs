//! Says where an input's bytes are, and what each option would save.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::analysis::{Analysis, Stage};
use crate::bitstream::BLOCKINFO;
use crate::container::{Program, Tag};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::live::{self, Reason, Root};
use crate::module::codes::{block, constant};
use crate::module::{Module, Space, ValueId};
use crate::options::{Options, Strip};
use crate::text;
use crate::trim::trim;

/// The result of [`size`]. Every list is sorted, largest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sizes {
    /// The input's size.
    pub total: usize,
    /// A container's header and parts, or else one entry for the whole input. They add up to `total`.
    pub parts: Vec<PartSize>,
    /// The bodies of the program's functions. They add up to its block called "function bodies".
    pub functions: Vec<Share>,
    /// The entries and exports of a shader library.
    pub exports: Vec<ExportSize>,
    /// What a trim saves.
    pub trim_saves: i64,
    /// What stripping each thing saves besides, on its own. Those that save nothing are left out.
    pub strip_saves: Vec<(Strip, i64)>,
    /// What compacting saves besides, on its own.
    pub compact_saves: i64,
    /// What trimming, stripping reflection and debug data, and compacting save together.
    pub together_save: i64,
}

/// A part of a container, with its entry in the part table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartSize {
    /// Its FourCC, or "header", or "bitcode" outside a container.
    pub name: String,
    /// Its size.
    pub bytes: usize,
    /// The blocks of the module in it, if there is one. They add up to `bytes`.
    pub blocks: Vec<Share>,
}

/// Something, and the bytes that it takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Share {
    /// What it is. A symbol's name is still mangled, and made [`printable`](crate::printable).
    pub name: String,
    /// Its size.
    pub bytes: usize,
}

/// What one entry or export of a library costs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportSize {
    /// Its name, as in a [`Share`].
    pub name: String,
    /// The bytes of its own body.
    pub own: usize,
    /// The bytes of the bodies and constant tables that only it keeps alive, its own body among them unless another
    /// root calls it. Dropping it also frees the rows and names that describe these.
    pub frees: usize,
}

/// Measures an input, with the roots that `options` select. Its `strip` and `compact` play no part.
///
/// The savings are not estimates: each comes from doing the work.
///
/// ```
/// let library = std::fs::read("testdata/dxil/rt-narrow-6-6/input.dxil")?;
/// let sizes = dxtrim::size(&library, &dxtrim::Options::default())?;
///
/// assert_eq!(sizes.parts[0].name, "DXIL");
/// assert_eq!(sizes.parts.iter().map(|part| part.bytes).sum::<usize>(), library.len());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// As for [`trim`].
pub fn size(input: &[u8], options: &Options) -> Result<Sizes, Error> {
    let opened = Input::open(input)?;
    let mut sizes = Sizes { total: input.len(), ..Sizes::default() };
    sizes.predict(input, &opened, options)?;

    let module = opened.module()?;
    for part in opened.container.iter().flat_map(|container| &container.parts) {
        let companion = [Tag::REFLECTION, Tag::DEBUG]
            .contains(&part.tag)
            .then(|| Module::scan(Program::open(part.data).ok()?.bitcode).ok());
        let inner =
            if part.tag == Tag::PROGRAM { module.as_ref() } else { companion.as_ref().and_then(Option::as_ref) };
        sizes.parts.push(PartSize::new(part.tag.to_string(), part.size(), inner));
    }
    let rest = input.len() - sizes.parts.iter().map(|part| part.bytes).sum::<usize>();
    sizes.parts.push(match opened.container {
        Some(_) => PartSize::new("header".to_owned(), rest, None),
        None => PartSize::new("bitcode".to_owned(), rest, module.as_ref()),
    });
    sizes.parts.sort_by_key(|part| Reverse(part.bytes));

    if let Some(module) = &module {
        let share = |id: ValueId| Share { name: text::printable(module.name(id)), bytes: module.body_size(id) };
        sizes.functions = module.select(|_, global| global.body.is_some()).into_iter().map(share).collect();
        sizes.functions.sort_by_key(|function| Reverse(function.bytes));
        sizes.exports = exports(&Analysis::run(module, &opened, options)?)?;
    }
    Ok(sizes)
}

impl Sizes {
    /// The sums over two inputs. Functions and exports belong to one input, so the result has none.
    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        for part in other.parts {
            match self.parts.iter_mut().find(|sum| sum.name == part.name) {
                Some(sum) => {
                    sum.bytes += part.bytes;
                    part.blocks.iter().for_each(|block| sum.add_block(&block.name, block.bytes));
                    sum.blocks.sort_by_key(|share| Reverse(share.bytes));
                }
                None => self.parts.push(part),
            }
        }
        for (strip, saved) in other.strip_saves {
            match self.strip_saves.iter_mut().find(|(listed, _)| *listed == strip) {
                Some((_, sum)) => *sum += saved,
                None => self.strip_saves.push((strip, saved)),
            }
        }
        self.parts.sort_by_key(|part| Reverse(part.bytes));
        self.strip_saves.sort_by_key(|&(_, saved)| Reverse(saved));
        Self {
            total: self.total + other.total,
            functions: Vec::new(),
            exports: Vec::new(),
            trim_saves: self.trim_saves + other.trim_saves,
            compact_saves: self.compact_saves + other.compact_saves,
            together_save: self.together_save + other.together_save,
            ..self
        }
    }

    fn predict(&mut self, input: &[u8], opened: &Input, options: &Options) -> Result<()> {
        let saves = |strip: &[Strip], compact: bool| {
            trim(input, &Options { strip: strip.to_vec(), compact, ..options.clone() })
                .map(|trimmed| trimmed.report.savings.total())
        };
        self.trim_saves = saves(&[], false)?;
        // A module that holds something unknown can be measured, but not rewritten.
        let saves_besides = |strip: &[Strip], compact: bool| -> Result<i64> {
            Ok(Module::tolerate(saves(strip, compact), &mut None)?.map_or(0, |saved| saved - self.trim_saves))
        };
        let is_present =
            |strip: &&Strip| **strip == Strip::Debug || strip.tag().is_none_or(|tag| opened.part(tag).is_some());
        let strips = Strip::ALL.iter().filter(is_present).map(|&strip| Ok((strip, saves_besides(&[strip], false)?)));
        let mut strip_saves = strips.collect::<Result<Vec<_>>>()?;
        strip_saves.retain(|&(_, saved)| saved > 0);
        strip_saves.sort_by_key(|&(_, saved)| Reverse(saved));

        let usual = [Strip::Reflection, Strip::Debug];
        let compact_saves = saves_besides(&[], true)?;
        let has_usual = strip_saves.iter().any(|(strip, _)| usual.contains(strip));
        self.together_save =
            self.trim_saves + if has_usual { saves_besides(&usual, compact_saves > 0)? } else { compact_saves };
        (self.strip_saves, self.compact_saves) = (strip_saves, compact_saves);
        Ok(())
    }
}

impl PartSize {
    fn new(name: String, bytes: usize, module: Option<&Module>) -> Self {
        let mut part = Self { name, bytes, blocks: Vec::new() };
        if let Some(module) = module {
            let top_level = module.stream.blocks.iter().filter(|block| block.id != block::MODULE);
            let bodies = module.globals().filter_map(|(_, global)| global.body.as_ref());
            let mut rest = bytes;
            for block in top_level.chain(&module.blocks).chain(bodies) {
                part.add_block(block_label(block.id), block.size().min(rest));
                rest = rest.saturating_sub(block.size());
            }
            part.add_block("globals and headers", rest);
        }
        part.blocks.sort_by_key(|share| Reverse(share.bytes));
        part
    }

    fn add_block(&mut self, name: &str, bytes: usize) {
        match self.blocks.iter_mut().find(|share| share.name == name) {
            Some(share) => share.bytes += bytes,
            None => self.blocks.push(Share { name: name.to_owned(), bytes }),
        }
    }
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

fn exports(analysis: &Analysis) -> Result<Vec<ExportSize>> {
    let (graph, module) = (&analysis.graph, analysis.graph.module);
    if !matches!(&analysis.subject.stage, Stage::FrontEnd)
        && analysis.subject.stage.dxil().is_none_or(|dxil| !dxil.is_library)
    {
        return Ok(Vec::new());
    }
    let is_export =
        |&(_, reason): &Root| matches!(reason, Reason::Entry | Reason::Export | Reason::HitGroup | Reason::Associated);
    let mut bits_by_owner: HashMap<ValueId, usize> = HashMap::default();
    for (item, owner) in live::sole_owners(graph, &analysis.liveness, is_export)? {
        // Metadata may need a lesser constant too.
        let is_table =
            |code: u32| matches!(code, constant::DATA | constant::AGGREGATE | constant::STRING | constant::C_STRING);
        *bits_by_owner.entry(owner).or_default() += match graph.as_global(item) {
            Some(global) => module.body_size(global) * 8,
            None if item.space == Space::Value && module.code(item).is_some_and(is_table) => module.record_bits(item),
            None => 0,
        };
    }
    let mut roots: Vec<ValueId> = analysis
        .liveness
        .roots
        .iter()
        .filter(|root| is_export(root))
        .filter_map(|&(root, _)| graph.as_global(root))
        .collect();
    roots.sort_unstable();
    roots.dedup();
    let measure = |id: ValueId| ExportSize {
        name: text::printable(module.name(id)),
        own: module.body_size(id),
        frees: bits_by_owner.get(&id).map_or(0, |bits| bits / 8),
    };
    let mut exports: Vec<ExportSize> = roots.into_iter().map(measure).collect();
    exports.sort_by_key(|export| Reverse((export.frees, export.own)));
    Ok(exports)
}
