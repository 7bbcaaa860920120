//! Turns bitcode into lines of a script.
//!
//! The schema only decides how well that compresses. What a line stands for is checked afterwards, by playing it.

mod constants;
mod records;

use foldhash::HashMap;

use self::records::Sketcher;
use super::builder::{Builder, Sketch};
use crate::base::error::{Error, Result};
use crate::bitstream::{Abbrev, BLOCKINFO, Block, BlockInfo, Entry, Field, Reader, Record};
use crate::module::Module;
use crate::pack::play::pool::Pool;
use crate::pack::play::{MAX_BLOCK_DEPTH, Origins};
use crate::pack::script::{Action, Counter, Fill, Head, Operand, TemplateId};
use crate::schema::codes::{block, instruction};
use crate::schema::{Item, PerSpace, Space, ValueId};

/// Adds the lines from `Module` to `EndModule`. Returns where in the module's stream they end.
///
/// With `pools`, the constants are left for a pool to work out. That takes them to be laid out as LLVM does it.
pub(super) fn transcribe(builder: &mut Builder, module: &Module, pools: bool, most_words: usize) -> Result<usize> {
    const MAGIC_SIZE: usize = 4;
    let stream = &module.stream;
    builder.text_line(Head::new(Action::Module, 0), &stream.bytes[..MAGIC_SIZE]);
    let mut scribe = Scribe {
        scope: Scope::new(builder),
        builder,
        module,
        pools,
        is_fitted: is_fitted(module),
        most_words,
        defined: PerSpace::default(),
        origins: Origins::default(),
        pool: Pool::default(),
        occurrences: HashMap::default(),
        functions: module.definitions().into_iter(),
        sketcher: Sketcher::default(),
        struct_name: Vec::new(),
    };
    // Attribute groups count from one.
    scribe.reserve(Space::AttributeGroup, 1);
    stream.blocks.iter().try_for_each(|&block| scribe.block(block, BlockInfo::EMPTY, 0))?;
    scribe.end_scope(Action::EndModule)?;
    Ok(stream.blocks.last().map_or(MAGIC_SIZE, |last| last.contents().end))
}

struct Scribe<'s, 'a> {
    builder: &'s mut Builder,
    module: &'s Module<'a>,
    pools: bool,
    is_fitted: bool,
    most_words: usize,
    /// What stands for each ID.
    defined: PerSpace<Vec<Fill>>,
    origins: Origins,
    scope: Scope,
    pool: Pool,
    /// How many symbols of the module are spelt like each template.
    occurrences: HashMap<TemplateId, u32>,
    /// Those whose bodies are still to come.
    functions: std::vec::IntoIter<ValueId>,
    sketcher: Sketcher,
    /// Of the struct whose record comes next.
    struct_name: Vec<u8>,
}

/// The module, or one of its bodies.
struct Scope {
    is_body: bool,
    first_line: usize,
    /// Which of the script's fills refer to what is not yet defined.
    ahead: Vec<(usize, Item)>,
    listed: Option<constants::Listed>,
    /// Those of the module's bodies, which its own pool does not serve.
    body_lines: Vec<std::ops::Range<usize>>,
}

impl Scope {
    fn new(builder: &Builder) -> Self {
        Self {
            is_body: false,
            first_line: builder.script.lines.len(),
            ahead: Vec::new(),
            listed: None,
            body_lines: Vec::new(),
        }
    }
}

/// Which counter numbers a space. The others are left as plain numbers.
fn counter_of(space: Space) -> Option<Counter> {
    match space {
        Space::Value => Some(Counter::Values),
        Space::Metadata => Some(Counter::Metadata),
        Space::Type => Some(Counter::Types),
        Space::AttributeList => Some(Counter::AttributeLists),
        Space::AttributeGroup => Some(Counter::AttributeGroups),
        Space::Comdat => Some(Counter::Comdats),
        _ => None,
    }
}

/// Whether the abbreviations look made for this module. A compiler's are the same in all, and so are best named by
/// their indices: it gives those of its constants in BLOCKINFO, and none for a call.
fn is_fitted(module: &Module) -> bool {
    let has_abbrevs_for = |block_id: u32| !module.block_info().of(block_id).is_empty();
    let is_for_calls = |abbrev: &Abbrev| abbrev.code == Field::Literal(instruction::CALL.into());
    !has_abbrevs_for(block::CONSTANTS) || module.block_info().of(block::FUNCTION).iter().any(is_for_calls)
}

fn unusual(what: &str) -> Error {
    Error::unsupported(format!("the module {what}"))
}

/// Adds the numbers in a record to those that are `held`. Each is copied several times on its way into the script.
fn hold(held: &mut usize, block_id: u32, record: &Record) -> Result<()> {
    const MOST_HELD: usize = 1 << 20;
    *held += records::text_start(block_id, record).unwrap_or(record.operands.len());
    if *held > MOST_HELD { Err(unusual("has too large a table")) } else { Ok(()) }
}

impl<'a> Scribe<'_, 'a> {
    fn block(&mut self, block: Block, info: &BlockInfo, depth: usize) -> Result<()> {
        if depth == MAX_BLOCK_DEPTH {
            return Err(unusual("nests its blocks too deeply"));
        }
        if block.id == block::FUNCTION && !self.scope.is_body {
            return self.body(block, info, depth);
        }
        self.builder.bare_line(Head { layout: block.id_width, ..Head::new(Action::Enter, block.id) });
        match block.id {
            block::CONSTANTS if self.pools => self.pooled_constants(block, info)?,
            _ => self.entries(block, info, depth)?,
        }
        self.builder.bare_line(Head::new(Action::Exit, 0));
        Ok(())
    }

    fn entries(&mut self, block: Block, outer_info: &BlockInfo, depth: usize) -> Result<()> {
        let bytes = self.module.stream.bytes;
        let (mut reader, mut record, mut own_info) = (Reader::new(bytes, block, outer_info), Record::default(), None);
        while let Some(entry) = reader.next(&mut record)? {
            match entry {
                Entry::Record => {
                    hold(&mut 0, block.id, &record)?;
                    let layout = self.layout(&reader, &record);
                    self.record(block.id, &mut record, layout);
                }
                Entry::Abbrev => self.abbrev(&reader),
                Entry::Block(inner) => {
                    self.block(inner, own_info.as_ref().unwrap_or(outer_info), depth + 1)?;
                    if inner.id == BLOCKINFO {
                        own_info = Some(BlockInfo::read(bytes, inner)?);
                    }
                }
            }
            if self.builder.script.counts().words() > self.most_words {
                return Err(unusual("has too many records for its block"));
            }
        }
        Ok(())
    }

    fn abbrev(&mut self, reader: &Reader) {
        let operands: Vec<Operand> = reader.last_abbrev().to_numbers().into_iter().map(Operand::Number).collect();
        let template = self.builder.template(Sketch::new(Head::new(Action::Abbrev, 0), &operands));
        self.builder.line(template, &[]);
    }

    fn body(&mut self, block: Block, info: &BlockInfo, depth: usize) -> Result<()> {
        let function = self.functions.next().ok_or_else(|| unusual("has a body out of place"))?;
        let counts = PerSpace::new(|space| self.defined[space].len());
        if self.scope.body_lines.is_empty() {
            self.pool.truncate(0);
            self.claim_module_constants()?;
        }
        let mut outer = std::mem::replace(&mut self.scope, Scope { is_body: true, ..Scope::new(self.builder) });
        let origins = Origins { next_value: self.origins.next_value, ..Origins::default() };
        let outer_origins = std::mem::replace(&mut self.origins, origins);

        self.builder.bare_line(Head { layout: block.id_width, ..Head::new(Action::Body, block.id) });
        self.reserve(Space::Value, self.module.parameter_count(function));
        self.entries(block, info, depth)?;
        self.end_scope(Action::EndBody)?;

        outer.body_lines.push(self.scope.first_line..self.builder.script.lines.len());
        (self.scope, self.origins) = (outer, outer_origins);
        Space::ALL.into_iter().for_each(|space| self.defined[space].truncate(counts[space]));
        Ok(())
    }

    /// Takes IDs that no record takes.
    fn reserve(&mut self, space: Space, count: usize) {
        let head = Head { counter: counter_of(space).unwrap_or(Counter::None), ..Head::new(Action::Reserve, 0) };
        for _ in 0..count {
            let line = self.builder.bare_line(head);
            self.defined[space].push(Fill::line(line));
            self.origins.pass(head.counter);
        }
    }

    fn end_scope(&mut self, end: Action) -> Result<()> {
        self.resolve_ahead();
        self.settle_pool()?;
        self.builder.bare_line(Head::new(end, 0));
        Ok(())
    }

    fn resolve_ahead(&mut self) {
        for (fill, item) in self.scope.ahead.drain(..) {
            if let Some(&defined) = self.defined.get(item) {
                self.builder.script.fills[fill] = defined;
            }
        }
    }
}
