//! The policy of `docs/liveness.md`: what each kind of module has for roots, and what it hides.
//!
//! `live/` and `dxil/` find the candidates. Which of them count for a program is decided here alone.

use foldhash::HashSet;

use super::open::{Input, Kind};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::threads::Threads;
use crate::base::warning::{Warning, WarningKind};
use crate::container::Tag;
use crate::dxil::validity::{self, ExtraRoot};
use crate::dxil::{Dxil, flag_sources, metadata, unused_resources};
use crate::live::lists::FewerConstructors;
use crate::live::{Fate, Graph, Hiding, Liveness, Reason, Root, Selection, codegen, targets_shaders};
use crate::module::{Global, Linkage, Module};
use crate::schema::ValueId;

struct Policy {
    roots: Vec<Root>,
    hiding: Hiding,
}

pub(super) fn decide<'i>(
    input: &'i Input,
    selection: &Selection,
    threads: Threads,
    warnings: &mut Vec<WarningKind>,
) -> Result<Fate<'i>> {
    let (module, dxil) = (&input.program.module, input.program.dxil());
    let links = dxil.map_or(Ok(Vec::new()), |dxil| dxil.links(module))?;
    let graph = Graph::new(module, links, FewerConstructors::without_empty(module)?, threads);

    let Policy { roots, mut hiding } = match &input.program.kind {
        Kind::Finished(dxil) => of_dxil(dxil, &graph, selection)?,
        Kind::FrontEnd { entries } => of_front_end(module, entries, selection)?,
        Kind::HighLevel => of_linker(&graph, selection, Vec::new(), metadata_roots(module, &[])?)?,
        Kind::Plain => of_linker(&graph, selection, reached_by_code_generation(module, selection), Vec::new())?,
    };
    if module.triple.starts_with(b"dxil") {
        hiding = hiding.and(Hiding::private_variables(module));
    }

    let mut liveness = Liveness::find(&graph, roots)?;
    warnings.extend(check_narrowing(module, dxil, selection, &liveness)?);
    if let Some(dxil) = dxil {
        liveness = with_what_dxil_needs(input, dxil, &graph, liveness, warnings)?;
    }
    Ok(Fate { graph, liveness, hiding })
}

fn of_dxil(dxil: &Dxil, graph: &Graph, selection: &Selection) -> Result<Policy> {
    let module = graph.module;
    let mut selected = [selection.exports.as_slice(), &selection.kept, &lists(module, &Hiding::default())].concat();
    // DXC never writes an empty list of constructors.
    if let Some(emptied) = graph.constructors.as_ref().filter(|fewer| fewer.entries.is_empty()) {
        selected.retain(|root| root.item() != emptied.list.into());
    }
    let without_shader = dxil.entries.iter().filter(|entry| entry.function.is_none());
    let mut given =
        Root::all(without_shader.filter_map(|entry| entry.patch_constant_function), Reason::PatchConstantFunction);
    // DXC cannot load a null where it expects a global.
    given.extend(metadata_roots(module, &metadata::PRUNED)?);

    if !dxil.is_library {
        // Nothing can link to a finished shader, so an export is a root only on request.
        selected.retain(|root| root.reason != Reason::Export || selection.has_match);
        let roots = [Root::all(dxil.entry_functions(), Reason::Entry), given, selected].concat();
        return Ok(Policy { roots, hiding: Hiding::default() });
    }
    let mut hiding = Hiding::default();
    if selection.is_narrowed {
        let mut external = selection.globals();
        // DXC's linker crashes on an internal patch-constant function.
        external.extend(dxil.entry_functions().chain(dxil.patch_constant_functions()));
        hiding = Hiding::helpers(module, &external)?;
    }
    Ok(Policy { roots: [selected, given].concat(), hiding })
}

fn of_front_end(module: &Module, entries: &[ValueId], selection: &Selection) -> Result<Policy> {
    let selected = selection.globals();
    let mut hiding = Hiding::helpers(module, &selected)?;
    if !targets_shaders(module) && !entries.iter().any(|entry| selected.contains(entry)) {
        // Without its entries this is no shader any more, and a second run would internalize what is left.
        hiding = hiding.and(Hiding::all_but(module, &selected)?);
    }
    let lists = lists(module, &hiding);
    Ok(Policy { roots: [selection.exports.as_slice(), &selection.kept, &lists].concat(), hiding })
}

/// GlobalDCE's roots, after internalizing if the module is narrowed. What the two lists name stays visible.
fn of_linker(graph: &Graph, selection: &Selection, by_codegen: Vec<Root>, by_metadata: Vec<Root>) -> Result<Policy> {
    let module = graph.module;
    let mut hiding = Hiding::default();
    if selection.is_narrowed {
        let named = Liveness::find(graph, [by_codegen.as_slice(), &by_metadata].concat())?;
        let mut exports: HashSet<ValueId> = selection.globals();
        exports.extend(module.select(|id, _| named.is_root(id)));
        hiding = Hiding::all_but(module, &exports)?;
    }

    let mut roots = by_codegen;
    for (id, global) in module.globals() {
        match hiding.linkage(module, id) {
            linkage if linkage.is_discardable() || !global.is_definition => {}
            Linkage::Appending => roots.push(Root::new(id, Reason::List)),
            _ => roots.push(Root::new(id, Reason::Linkage)),
        }
    }
    roots.extend(&selection.kept);
    roots.extend(by_metadata);
    Ok(Policy { roots, hiding })
}

fn lists(module: &Module, hiding: &Hiding) -> Vec<Root> {
    let is_list =
        |id: ValueId, global: &Global| hiding.linkage(module, id) == Linkage::Appending && global.is_definition;
    Root::all(module.select(is_list), Reason::List)
}

fn metadata_roots(module: &Module, except: &[&str]) -> Result<Vec<Root>> {
    Ok(Root::all(metadata::rows(module, except)?, Reason::Metadata))
}

fn reached_by_code_generation(module: &Module, selection: &Selection) -> Vec<Root> {
    let mut roots = codegen::named_by_assembly(module);
    if selection.is_narrowed {
        roots.extend(codegen::runtime_library(module));
    }
    roots
}

/// Adds the roots that depend on what is dead. Each step can make more code live for the next.
fn with_what_dxil_needs(
    input: &Input,
    dxil: &Dxil,
    graph: &Graph,
    mut liveness: Liveness,
    warnings: &mut Vec<WarningKind>,
) -> Result<Liveness> {
    let rdat = input.runtime_data.readable();
    let mut with = |needed: Vec<ExtraRoot>, liveness: Liveness| {
        let roots = needed.iter().map(|needed| needed.root).collect();
        warnings.extend(needed.into_iter().map(|needed| needed.why));
        liveness.with_roots(graph, roots)
    };
    liveness = with(validity::users(dxil, graph, &liveness)?, liveness)?;
    if rdat.is_none() {
        liveness = with(flag_sources::find(dxil, graph, &liveness)?, liveness)?;
    }
    liveness = with(validity::hull_shaders(dxil, graph.module, &liveness), liveness)?;

    let has_bindings = input.part(Tag::PIPELINE_STATE).is_some();
    let resources = unused_resources::staying(dxil, graph, &liveness, rdat, has_bindings)?;
    liveness.with_roots(graph, resources)
}

/// Fails if narrowing leaves nothing, and warns of what goes although it was named.
fn check_narrowing(
    module: &Module,
    dxil: Option<&Dxil>,
    selection: &Selection,
    liveness: &Liveness,
) -> Result<Vec<WarningKind>> {
    let discarded = selection.named.iter().filter(|&&export| !liveness.reaches(export));
    let mut warnings: Vec<WarningKind> =
        discarded.map(|&export| WarningKind::ExportDiscarded { export: module.symbol(export) }).collect();

    let is_finished_shader = dxil.is_some_and(|dxil| !dxil.is_library);
    let any_survives = || selection.globals().into_iter().any(|root| liveness.reaches(root));
    if !selection.is_narrowed || is_finished_shader || any_survives() {
        return Ok(warnings);
    }
    if selection.subobjects.is_empty() {
        let cause = warnings.into_iter().next().map(Warning::from);
        let cause = cause.as_deref().unwrap_or("no entry or export of this module is selected");
        return Err(Error::new(ErrorKind::Roots, format!("nothing would remain: {cause}")));
    }
    warnings.push(WarningKind::OnlySubobjectsRemain);
    Ok(warnings)
}
