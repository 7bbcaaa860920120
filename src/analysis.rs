//! The policy: which kind of module this is, what its roots are, and so what is live.

use foldhash::HashSet;

use crate::container::Tag;
use crate::container::rdat::Rdat;
use crate::dxil::subobjects::{self, Directory};
use crate::dxil::{self, Dxil};
use crate::error::{Error, ErrorKind, Result};
use crate::input::Input;
use crate::live::lists::Constructors;
use crate::live::names::NameCheck;
use crate::live::{Graph, Interface, Liveness, Reason, Root, Selection, codegen, linkage, targets_shaders};
use crate::module::{Linkage, Module, Space, ValueId};
use crate::options::Options;
use crate::text;

/// Finds which of the names in `options` match something in `input`, without trimming it.
pub fn check_names(input: &[u8], options: &Options) -> Result<NameCheck, Error> {
    let input = Input::open(input)?;
    let Some(module) = input.module()? else { return NameCheck::without_symbols(options) };
    let interface = Subject::new(&module, &input).interface;
    Ok(Selection::new(&module, &interface, options)?.name_check(&module, &interface))
}

/// How far a module is on its way to being a shader.
pub(crate) enum Stage {
    /// DXIL: a finished shader or a library.
    Finished(Dxil),
    /// HLSL from clang, before the back end.
    FrontEnd,
    /// The output of `dxc -fcgl`.
    HighLevel,
    /// No shader at all.
    Plain,
}

/// What a module is and offers, whatever the options.
pub(crate) struct Subject<'m> {
    pub stage: Stage,
    pub interface: Interface,
    /// The container's RDAT, or why it cannot be rewritten. That matters only once a function is dead.
    pub rdat: Option<Result<Rdat<'m>>>,
    /// Whether the container has a PSV0 part, which lists every resource.
    has_bindings: bool,
}

impl<'m> Subject<'m> {
    fn new(module: &Module, input: &Input<'m>) -> Self {
        let rdat = input.part(Tag::RUNTIME_DATA).map(|part| Rdat::open(part, module.stream.bytes.len()));
        let (stage, interface) = if let Some(dxil) = Dxil::read(module) {
            let interface = dxil::roots::interface(module, &dxil, rdat.as_ref().and_then(|rdat| rdat.as_ref().ok()));
            (Stage::Finished(dxil), interface)
        } else if dxil::is_high_level(module) {
            (Stage::HighLevel, Interface::of_plain(module))
        } else if let Some(interface) = Interface::of_front_end(module) {
            (Stage::FrontEnd, interface)
        } else {
            (Stage::Plain, Interface::of_plain(module))
        };
        Self { stage, interface, rdat, has_bindings: input.part(Tag::PIPELINE_STATE).is_some() }
    }

    /// `None` unless this is finished DXIL with an RDAT that could be read.
    pub fn directory<'r>(&'r self, module: &'r Module<'r>) -> Option<Directory<'r>> {
        let rdat = self.rdat.as_ref()?.as_ref().ok().filter(|_| self.stage.dxil().is_some())?;
        Some(Directory::new(module, rdat))
    }

    /// Fails if a name has matched nothing.
    pub fn require(&self, names: &NameCheck) -> Result<()> {
        match &self.rdat {
            // The name may be a subobject's.
            Some(Err(unread)) if !names.is_satisfied() => Err(unread.clone()),
            _ => names.finish(),
        }
    }

    /// What the options select, with all that the subobjects among it cannot stay without. Also returns warnings.
    fn select(&self, module: &Module, options: &Options) -> Result<(Selection, Vec<String>)> {
        let mut selection = Selection::new(module, &self.interface, options)?;
        if !options.allow_unmatched_names {
            self.require(&selection.name_check(module, &self.interface))?;
            if !options.exports.is_empty() && !selection.has_match {
                return Err(Error::new(ErrorKind::Roots, "the list of exports names only resources"));
            }
        }
        selection.check_ambiguity(&self.interface)?;
        let directory = if selection.subobjects.is_empty() { None } else { self.directory(module) };
        let warnings = directory.map(|directory| subobjects::hold(&directory, &mut selection)).unwrap_or_default();
        Ok((selection, warnings))
    }
}

impl Stage {
    pub fn dxil(&self) -> Option<&Dxil> {
        if let Self::Finished(dxil) = self { Some(dxil) } else { None }
    }
}

pub(crate) struct Analysis<'m> {
    pub subject: Subject<'m>,
    pub selection: Selection,
    pub graph: Graph<'m>,
    pub liveness: Liveness,
    pub warnings: Vec<String>,
    /// Whether any global dies or changes.
    pub finds_work: bool,
}

impl<'m> Analysis<'m> {
    pub fn run(module: &'m Module<'m>, input: &Input<'m>, options: &Options) -> Result<Self> {
        // What follows unknown content may only look damaged.
        Self::mark(module, input, options).map_err(|error| match (&module.doubt, error.kind()) {
            (Some(doubt), ErrorKind::Malformed) => doubt.clone(),
            _ => error,
        })
    }

    fn mark(module: &'m Module<'m>, input: &Input<'m>, options: &Options) -> Result<Self> {
        let subject = Subject::new(module, input);
        let (selection, mut warnings) = subject.select(module, options)?;

        let mut graph = Graph::new(module, options.threads());
        let constructors =
            Constructors::read(module).filter(|constructors| constructors.remove_empty(&mut graph.draft));
        let mut roots = match &subject.stage {
            Stage::Finished(dxil) => finished_roots(dxil, &selection, &mut graph)?,
            Stage::FrontEnd => front_end_roots(&subject.interface, &selection, &mut graph),
            Stage::HighLevel => linker_roots(&selection, dxil::roots::metadata_roots(module, &[]), &mut graph)?,
            Stage::Plain => {
                let mut unseen = codegen::named_by_assembly(module);
                if selection.is_narrowed {
                    unseen.extend(codegen::runtime_library(module));
                }
                linker_roots(&selection, unseen, &mut graph)?
            }
        };
        if let (Some(emptied), Stage::Finished(_)) = (constructors, &subject.stage) {
            // DXC never writes an empty list.
            roots.retain(|&(root, _)| root != emptied.list.into());
        }
        if module.triple.starts_with(b"dxil") {
            linkage::promote_private_variables(&mut graph);
        }

        let mut liveness = Liveness::new(&mut graph, roots)?;
        warnings.extend(check_narrowing(module, &subject, &selection, &liveness)?);
        if let Some(dxil) = subject.stage.dxil() {
            let rdat = subject.rdat.as_ref().map(|rdat| rdat.as_ref().ok());
            warnings.extend(dxil::roots::complete(
                dxil,
                &mut graph,
                &mut liveness,
                rdat.flatten(),
                subject.has_bindings,
            )?);
        }
        module.effort.check()?;

        let draft = &graph.draft;
        let is_touched = |id: ValueId| {
            !liveness.reaches(id) || draft.changes[id.index()] != Default::default() || draft.is_replaced(id)
        };
        let mut comdats = (0..module.count(Space::Comdat)).map(|index| Space::Comdat.item(index));
        let finds_work =
            module.globals().any(|(id, _)| is_touched(id)) || comdats.any(|comdat| draft.is_replaced(comdat));
        if let Some(doubt) = liveness.doubt.clone().filter(|_| finds_work) {
            return Err(doubt);
        }
        Ok(Self { subject, selection, graph, liveness, warnings, finds_work })
    }
}

fn finished_roots(dxil: &Dxil, selection: &Selection, graph: &mut Graph) -> Result<Vec<Root>> {
    let (mut roots, external) = dxil::roots::connect(dxil, graph)?;
    if dxil.is_library {
        roots.splice(0..0, shader_roots(selection, external, selection.is_narrowed, graph));
    } else {
        // Nothing can link to a finished shader, so an export is a root only on request.
        let mut selected = shader_roots(selection, external, false, graph);
        selected.retain(|&(_, reason)| reason != Reason::Export || selection.is_narrowed);
        roots.extend(selected);
    }
    Ok(roots)
}

fn front_end_roots(interface: &Interface, selection: &Selection, graph: &mut Graph) -> Vec<Root> {
    let selected = selection.globals();
    if !targets_shaders(graph.module) && !interface.entries.iter().any(|entry| selected.contains(entry)) {
        // Without its entries this is no shader any more, and a second run would internalize what is left.
        linkage::internalize(graph, &selected);
    }
    shader_roots(selection, HashSet::default(), true, graph)
}

/// The roots of a module whose entries and exports say all that is wanted from it.
fn shader_roots(
    selection: &Selection,
    mut external: HashSet<ValueId>,
    hides_helpers: bool,
    graph: &mut Graph,
) -> Vec<Root> {
    let mut roots = [selection.exports.as_slice(), &selection.kept].concat();
    if hides_helpers {
        external.extend(selection.globals());
        linkage::finalize(graph, &external);
    }
    let lists = graph.module.select(|_, global| global.linkage == Linkage::Appending && global.is_definition);
    roots.extend(lists.into_iter().map(|list| (list.into(), Reason::List)));
    roots
}

/// GlobalDCE's roots, after internalizing if the module is narrowed.
fn linker_roots(selection: &Selection, mut pinned: Vec<Root>, graph: &mut Graph) -> Result<Vec<Root>> {
    let module = graph.module;
    if selection.is_narrowed {
        let mut exports = selection.globals();
        let named_by_metadata = Liveness::new(graph, pinned.clone())?;
        exports.extend(module.select(|id, _| named_by_metadata.is_root(id)));
        linkage::internalize(graph, &exports);
    }
    let visible = module.select(|id, global| global.is_definition && !graph.draft.linkage(id).is_discardable());
    let reason =
        |id: ValueId| if module.global(id).linkage == Linkage::Appending { Reason::List } else { Reason::Linkage };
    // What code generation reaches is visible because of that, so that is its first reason.
    let mut roots: Vec<Root> = pinned.extract_if(.., |(_, reason)| *reason != Reason::Metadata).collect();
    roots.extend(visible.into_iter().map(|id| (id.into(), reason(id))));
    roots.extend(&selection.kept);
    roots.append(&mut pinned);
    Ok(roots)
}

/// Fails if narrowing leaves nothing, and warns of what goes although it was named.
fn check_narrowing(
    module: &Module,
    subject: &Subject,
    selection: &Selection,
    liveness: &Liveness,
) -> Result<Vec<String>> {
    let is_finished_shader = subject.stage.dxil().is_some_and(|dxil| !dxil.is_library);
    let any_survives = selection.globals().into_iter().any(|root| liveness.reaches(root));
    let discarded = selection.named.iter().filter(|&&export| !liveness.reaches(export));
    let warning = |&export: &ValueId| {
        format!(
            "{} is named as an export, but its linkage lets it go once unused; --keep holds it",
            text::printable(module.name(export))
        )
    };
    let mut warnings: Vec<String> = discarded.map(warning).collect();
    if selection.is_narrowed && !any_survives && !is_finished_shader {
        const NONE_SELECTED: &str = "no entry or export of this module is selected";
        if selection.subobjects.is_empty() {
            let cause = warnings.first().map_or(NONE_SELECTED, String::as_str);
            return Err(Error::new(ErrorKind::Roots, format!("nothing would remain: {cause}")));
        }
        warnings.push(format!("only subobjects remain: {NONE_SELECTED}"));
    }
    Ok(warnings)
}
