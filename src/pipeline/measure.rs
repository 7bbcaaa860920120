//! Works out how large the output would be under other recipes. It writes each module as it would be, but only once.

use std::sync::{Mutex, MutexGuard};

use foldhash::HashMap;

use super::analyse::Analysis;
use super::assemble::dependent_parts;
use super::edit;
use super::open::Input;
use super::recipe::{Encoding, Recipe};
use super::rewrite::{self, Rewrite, Task};
use super::write::{self, Written};
use crate::base::error::Result;
use crate::container::{Hash, Part, ProgramPart, Tag};

pub(crate) struct Meter<'m, 'a> {
    input: &'m Input<'a>,
    analysis: &'m Analysis<'m>,
    has_separate_pdb: bool,
    /// `None` for a task that leaves its module as it is.
    known: Mutex<HashMap<Task, Option<Measured>>>,
}

#[derive(Clone, Copy)]
struct Measured {
    part: Tag,
    bitcode_size: usize,
    is_another_program: bool,
}

impl Measured {
    fn of(written: &Written) -> Self {
        let Written { task, ref bitcode, is_another_program, .. } = *written;
        Self { part: task.part, bitcode_size: bitcode.len(), is_another_program }
    }
}

impl<'m, 'a> Meter<'m, 'a> {
    pub fn new(input: &'m Input<'a>, analysis: &'m Analysis<'m>, has_separate_pdb: bool) -> Self {
        Self { input, analysis, has_separate_pdb, known: Mutex::default() }
    }

    pub(super) fn knowing(self, modules: &[Written]) -> Self {
        self.known().extend(modules.iter().map(|written| (written.task, Some(Measured::of(written)))));
        self
    }

    pub fn size_under(&self, recipe: &Recipe) -> Result<usize> {
        let input = self.input;
        let modules = rewrite::for_each_module(input, self.analysis, recipe, |rewrite| self.measure(rewrite))?;
        let module_in = |tag: Tag| modules.iter().find(|module| module.part == tag);
        let Some(container) = &input.container else {
            let overhead = input.program.header.map_or(0, |header| header.overhead());
            return Ok(module_in(Tag::PROGRAM).map_or(input.bytes.len(), |program| overhead + program.bitcode_size));
        };

        // All hashes are equally long.
        let is_another_program = module_in(Tag::PROGRAM).is_some_and(|program| program.is_another_program);
        let new_hash = (is_another_program && recipe.renews_hash).then(Hash::default);
        let others = dependent_parts(input, self.analysis, recipe, new_hash, self.has_separate_pdb)?;
        let kept: Vec<&Part> = container.parts.iter().filter(|part| recipe.strips(part).is_none()).collect();
        if modules.is_empty() && others.is_empty() && kept.len() == container.parts.len() {
            return Ok(input.bytes.len());
        }

        let mut size = container.overhead();
        for part in kept {
            let data_size = match (module_in(part.tag), others.get(&part.offset)) {
                (Some(module), _) => ProgramPart::open(part.data)?.overhead() + module.bitcode_size,
                (None, Some(data)) => data.len(),
                (None, None) => part.data.len(),
            };
            size += Part::OVERHEAD + data_size;
        }
        Ok(size)
    }

    /// The size of an edited module under the abbreviations that it has, if it is to get others on request.
    pub(super) fn size_in_own_encoding(&self, rewrite: &Rewrite) -> Result<Option<usize>> {
        let task = rewrite.task;
        if task.encoding == Encoding::Original || !task.edits() || task.is_always_compact() {
            return Ok(None);
        }
        let measured = self.measure(&Rewrite { task: Task { encoding: Encoding::Original, ..task }, ..*rewrite })?;
        Ok(Some(measured.map_or(rewrite.program.bitcode.len(), |measured| measured.bitcode_size)))
    }

    fn measure(&self, rewrite: &Rewrite) -> Result<Option<Measured>> {
        if let Some(&known) = self.known().get(&rewrite.task) {
            return Ok(known);
        }
        let rival_size = self.size_in_own_encoding(rewrite)?;
        let written = write::write(&Rewrite { needs_hash: false, ..*rewrite }, edit::edit(rewrite)?, rival_size)?;
        let measured = written.as_ref().map(Measured::of);
        self.known().insert(rewrite.task, measured);
        Ok(measured)
    }

    fn known(&self) -> MutexGuard<'_, HashMap<Task, Option<Measured>>> {
        self.known.lock().expect("nothing panics under this lock")
    }
}
