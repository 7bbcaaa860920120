//! The main job: one input in, one output out, with every part of a container kept true to its program.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::analysis::{Analysis, Stage};
use crate::container::{self, Container, Pieces, Program, Signing, Tag};
use crate::dxil::companion::Losses;
use crate::dxil::{self, Dxil, Outcome};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::live::Graph;
use crate::live::names::NameCheck;
use crate::module::{Module, ValueId};
use crate::options::{Options, Strip};
use crate::report::{Report, Savings, Symbol};
use crate::rewrite::Rewrite;

/// The result of [`trim`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trimmed<'a> {
    /// The output. It borrows the input when the two are the same.
    pub bytes: Cow<'a, [u8]>,
    /// What was done.
    pub report: Report,
}

/// Removes what no entry or export reaches from a DXContainer, a bare DXIL program or LLVM bitcode.
///
/// The output has the input's framing and dialect. If nothing is dead and `options` ask for nothing more, it is the
/// input. The same input and options always give the same bytes.
///
/// ```
/// let bitcode = std::fs::read("testdata/bitcode/hlsl-library/input.bc")?;
/// let options = dxtrim::Options::default();
///
/// let once = dxtrim::trim(&bitcode, &options)?;
/// assert_eq!(once.report.removed.len(), 4);
///
/// let twice = dxtrim::trim(&once.bytes, &options)?;
/// assert!(!twice.report.changed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If the input is not bitcode, is damaged, is past a limit, has a wrong digest, or holds something unknown that a
/// rewrite would have to renumber; and if a name matches nothing or nothing would remain. See
/// [`ErrorKind`](crate::ErrorKind).
pub fn trim<'a>(input: &'a [u8], options: &Options) -> Result<Trimmed<'a>, Error> {
    let opened = Input::open(input)?;
    let Some(bitcode) = opened.bitcode else {
        if !options.allow_unmatched_names {
            NameCheck::without_symbols(options)?.finish()?;
        }
        let notes = vec!["the container has no DXIL part, so it is left as it is".to_owned()];
        return Ok(Trimmed { bytes: Cow::Borrowed(input), report: Report { notes, ..Report::default() } });
    };

    let digest_work = if opened.container.is_some() { input.len() } else { 0 };
    let (changes, signing) =
        options.threads().join(digest_work, || Changes::find(&opened, bitcode, options), || opened.signing());
    // A wrong digest explains whatever else is wrong.
    let signing = if options.sign { signing.ok() } else { Some(signing?) };
    let Changes { mut report, mut program, parts } = changes?;

    let output = match (&opened.container, opened.program) {
        (Some(container), _) => rebuild(container, parts, signing, options, &mut report),
        (None, Some(part)) => program.take().map(|bitcode| part.with_bitcode(bitcode).concat()),
        (None, None) => program.take(),
    };
    if options.sign && opened.container.is_none() {
        report.notes.push("only a container has a digest, so there is nothing to sign".to_owned());
    }
    let bytes = output.map_or(Cow::Borrowed(input), Cow::Owned);
    report.changed = matches!(bytes, Cow::Owned(_));
    // This takes in the smaller parts, such as RDAT.
    report.savings.trimming += input.len() as i64 - bytes.len() as i64 - report.savings.total();
    Ok(Trimmed { bytes, report })
}

/// What is new in an input.
struct Changes<'a> {
    report: Report,
    /// The bitcode of an input that is no container.
    program: Option<Vec<u8>>,
    /// The parts of one that is.
    parts: Vec<(Tag, Pieces<'a>)>,
}

impl<'a> Changes<'a> {
    fn find(input: &Input<'a>, bitcode: &[u8], options: &Options) -> Result<Self> {
        let module = Module::scan(bitcode)?;
        let analysis = Analysis::run(&module, input, options)?;
        let (subject, liveness) = (&analysis.subject, &analysis.liveness);
        let outcome = match subject.stage.dxil() {
            Some(dxil) => Outcome::find(dxil, &analysis.graph, liveness, subject.rdat.as_ref())?,
            None => Outcome::default(),
        };
        let mut changes =
            Self { report: describe(&analysis, &outcome, input, options), program: None, parts: Vec::new() };
        if let (Some(part), Some(program)) = (input.part(Tag::PIPELINE_STATE), input.program) {
            changes
                .replace(Tag::PIPELINE_STATE, dxil::pipeline_state::update(part, program.kind(), &module, liveness)?);
        }
        let features = outcome.features.filter(|_| input.part(Tag::FEATURES).is_some());
        changes.replace(Tag::FEATURES, features.map(|features| features.to_le_bytes().to_vec()));
        changes.replace(Tag::RUNTIME_DATA, outcome.runtime_data.clone());

        let companions = [Tag::REFLECTION, Tag::DEBUG]
            .map(|tag| Some((tag, input.part(tag).filter(|_| !options.strips_part(tag))?)));
        let companions: Vec<(Tag, &[u8])> = companions.into_iter().flatten().collect();
        let losses = if companions.is_empty() { Losses::default() } else { Losses::of(&analysis.graph, liveness) };
        let (stage, is_trimmed) = (&subject.stage, analysis.finds_work);
        let rewrite =
            Rewrite { graph: analysis.graph, liveness, stage, outcome: &outcome, is_trimmed, companion: None };
        let rewrite_companions = || -> Result<Vec<_>> {
            let one = |&(tag, part): &(Tag, &'a [u8])| {
                Ok((
                    tag,
                    companion(tag, part, &losses, &outcome, options)
                        .map_err(|error| error.within(format_args!("{tag} part")))?,
                ))
            };
            companions.iter().map(one).collect()
        };
        let shared_work = if companions.is_empty() { 0 } else { bitcode.len() };
        let needs_hash = is_trimmed && !options.keep_hash && input.part(Tag::HASH).is_some();
        let with_hash = |(bitcode, savings): (Vec<u8>, Savings)| {
            (needs_hash.then(|| container::hash_part(&bitcode)), bitcode, savings)
        };
        let rewrite_program = || rewrite.run(bitcode, options).map(|rewritten| rewritten.map(with_hash));
        let (rewritten, companions) = options.threads().join(shared_work, rewrite_program, rewrite_companions);

        if let Some((hash, bitcode, savings)) = rewritten? {
            changes.note_rewrite(&module, savings, options);
            changes.replace(Tag::HASH, hash);
            match input.program.filter(|_| input.container.is_some()) {
                Some(program) => changes.parts.push((Tag::PROGRAM, program.with_bitcode(bitcode))),
                None => changes.program = Some(bitcode),
            }
        } else if options.compact && module.has_summary() {
            changes.report.notes.push("not compacted, because that would drop its LTO summary".to_owned());
        }
        for (tag, rewritten) in companions? {
            if let Some((pieces, savings)) = rewritten {
                changes.report.savings += savings;
                changes.parts.push((tag, pieces));
            }
        }
        Ok(changes)
    }

    fn replace(&mut self, tag: Tag, data: Option<Vec<u8>>) {
        self.parts.extend(data.map(|data| (tag, vec![Cow::Owned(data)])));
    }

    fn note_rewrite(&mut self, module: &Module, savings: Savings, options: &Options) {
        self.report.savings += savings;
        self.report.stripped.extend(options.strip.iter().find(|&&strip| strip == Strip::Names));
        if module.has_summary() {
            let warning = "dropped the LTO summary, which would be stale; the module links as plain bitcode";
            self.report.warnings.push(warning.to_owned());
        }
    }
}

/// Rewrites STAT or ILDB, if the program's losses or the options call for it.
fn companion<'a>(
    tag: Tag,
    part: &'a [u8],
    losses: &Losses,
    outcome: &Outcome,
    options: &Options,
) -> Result<Option<(Pieces<'a>, Savings)>> {
    // Before validator 1.5, STAT held counters and no module.
    if losses.is_empty() && !options.compact && !options.strip.contains(&Strip::Names) || !Program::starts(part) {
        return Ok(None);
    }
    let program = Program::open(part)?;
    let module = Module::scan(program.bitcode)?;
    let stage = Dxil::read(&module).map_or(Stage::Plain, Stage::Finished);
    let mut graph = Graph::new(&module, options.threads());
    let liveness = losses.apply(&mut graph, stage.dxil(), outcome)?;
    let rewrite = Rewrite {
        graph,
        liveness: &liveness,
        stage: &stage,
        outcome,
        is_trimmed: !losses.is_empty(),
        companion: Some(tag),
    };
    Ok(rewrite.run(program.bitcode, options)?.map(|(bitcode, savings)| (program.with_bitcode(bitcode), savings)))
}

/// The container with its new parts and without the stripped ones, or `None` if that is what it already is.
fn rebuild(
    container: &Container,
    mut new: Vec<(Tag, Pieces)>,
    signing: Option<Signing>,
    options: &Options,
    report: &mut Report,
) -> Option<Vec<u8>> {
    let new_signing = signing.filter(|_| !options.sign).unwrap_or(Signing::Retail);
    let mut is_changed = !new.is_empty() || Some(new_signing) != signing;
    let mut parts = Vec::with_capacity(container.parts.len());
    for part in &container.parts {
        if let Some(&strip) = options.strip.iter().find(|strip| strip.tag() == Some(part.tag)) {
            report.stripped.push(strip);
            report.savings.stripping += part.size() as i64;
            is_changed = true;
            continue;
        }
        let replacement = new.iter().position(|&(tag, _)| tag == part.tag).map(|index| new.swap_remove(index));
        parts.push(replacement.unwrap_or_else(|| (part.tag, vec![Cow::Borrowed(part.data)])));
    }
    let output = is_changed.then(|| container.rebuild(&parts, new_signing));
    let rebuilt = output.as_deref().and_then(|output| Container::open(output).ok());
    let result = rebuilt.as_ref().unwrap_or(container);
    (report.old_hash, report.new_hash) = (container.hash(), result.hash());
    report.reflection_size =
        result.parts.iter().filter(|part| part.tag == Tag::REFLECTION).map(|part| part.size()).sum();
    output
}

/// The part of the report that is known before anything is written.
fn describe(analysis: &Analysis, outcome: &Outcome, input: &Input, options: &Options) -> Report {
    let (module, liveness) = (analysis.graph.module, &analysis.liveness);
    let resource_symbols: HashSet<ValueId> =
        analysis.subject.stage.dxil().iter().flat_map(|dxil| dxil.resource_symbols()).collect();
    let symbols = |ids: Vec<ValueId>| ids.into_iter().map(|id| Symbol::of(module, id)).collect::<Vec<_>>();
    let mut report = Report {
        removed: symbols(module.select(|id, _| !liveness.reaches(id) && !resource_symbols.contains(&id))),
        made_internal: symbols(
            module.select(|id, _| liveness.reaches(id) && analysis.graph.draft.changes[id.index()].becomes_internal),
        ),
        warnings: [analysis.warnings.as_slice(), &outcome.warnings].concat(),
        ..Report::default()
    };
    report.removed.extend_from_slice(&outcome.removed);
    report.removed.sort_by_key(|symbol| symbol.kind);
    if !options.exports.is_empty() && !analysis.selection.has_match {
        report.notes.push("no export matches here, so the list does not narrow this module".to_owned());
    }
    if options.strip.contains(&Strip::Names) {
        let has =
            |strip: Strip| strip.tag().and_then(|tag| input.part(tag)).is_some() && !options.strip.contains(&strip);
        for part in [Strip::Reflection, Strip::Debug].into_iter().filter(|&strip| has(strip)).map(Strip::label) {
            report.warnings.push(format!("the {part} part exists to hold names, and still does; add --strip {part}"));
        }
        if module.find_named("llvm.dbg.cu").is_some() {
            report.warnings.push("the program's own debug info still holds names; compile without it".to_owned());
        }
    }
    report
}
