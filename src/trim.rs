//! The main job: one input in, one output out, with every part of a container kept true to its program.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::analysis::Analysis;
use crate::container::pdb::{self, Pdb};
use crate::container::rdat::Rdat;
use crate::container::{self, Container, Part, Pieces, Signing, Tag};
use crate::dxil::companion::Losses;
use crate::dxil::{self, Outcome};
use crate::error::{Error, Result};
use crate::input::Input;
use crate::live::names::NameCheck;
use crate::live::names::short_name;
use crate::module::{Module, Summary, ValueId};
use crate::options::{Options, Strip};
use crate::pdb::{NewPdb, Trim, follow};
use crate::report::{Report, Savings, Symbol};
use crate::rewrite::{self, Rewrite};
use crate::strip::names::NewNames;

/// The result of [`trim`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trimmed<'a> {
    /// The output. It borrows the input when the two are the same.
    pub bytes: Cow<'a, [u8]>,
    /// What was done.
    pub report: Report,
    /// From [`trim_with_pdb`], if the hash has changed.
    pub pdb: Option<NewPdb>,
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
    trim_and_count(input, None, options)
}

/// Like [`trim`], for a shader that has a separate PDB.
///
/// Debuggers reject a PDB once the shader's hash is another. So if the hash changes, the result has the PDB of the
/// trimmed program, and the output names that one. `pdb` may be full (`-Zi`) or slim (`-Zs`).
///
/// # Errors
///
/// As for [`trim`]; and if the hash changes and `pdb` is damaged or another shader's.
pub fn trim_with_pdb<'a>(input: &'a [u8], pdb: &[u8], options: &Options) -> Result<Trimmed<'a>, Error> {
    trim_and_count(input, Some(pdb), options)
}

fn trim_and_count<'a>(input: &'a [u8], pdb: Option<&[u8]>, options: &Options) -> Result<Trimmed<'a>> {
    let mut trimmed = build(input, pdb, options)?;
    let report = &trimmed.report;
    let size_after = |strip: &[Strip]| {
        let options = Options { strip: strip.to_vec(), compact: false, ..options.clone() };
        build(input, pdb, &options).map(|earlier| earlier.bytes.len())
    };
    let after_stripping =
        if options.compact && report.changed { size_after(&options.strip)? } else { trimmed.bytes.len() };
    let after_trimming = match report.stripped.is_empty() {
        true => after_stripping,
        // What cannot be trimmed can still be stripped, and then all of it is saved by that.
        false => size_after(&[]).unwrap_or(input.len()),
    };
    let saved = |before: usize, after: usize| before as i64 - after as i64;
    trimmed.report.savings = Savings {
        trimming: saved(input.len(), after_trimming),
        stripping: saved(after_trimming, after_stripping),
        compacting: saved(after_stripping, trimmed.bytes.len()),
    };
    Ok(trimmed)
}

fn build<'a>(input: &'a [u8], pdb: Option<&[u8]>, options: &Options) -> Result<Trimmed<'a>> {
    let opened = Input::open(input)?;
    let Some(bitcode) = opened.bitcode else {
        if !options.allow_unmatched_names {
            NameCheck::without_symbols(options)?.finish()?;
        }
        let notes = vec!["the container has no DXIL part, so it is left as it is".to_owned()];
        return Ok(Trimmed { bytes: Cow::Borrowed(input), report: Report { notes, ..Report::default() }, pdb: None });
    };

    let digest_work = if opened.container.is_some() { input.len() } else { 0 };
    let (changes, signing) =
        options.threads().join(digest_work, || Changes::find(&opened, bitcode, pdb, options), || opened.signing());
    // A wrong digest explains whatever else is wrong.
    let signing = if options.sign { signing.ok() } else { Some(signing?) };
    let Changes { mut report, mut program, parts, pdb } = changes.map_err(|error| opened.locate(error))?;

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
    report.stripped = Strip::ALL.iter().copied().filter(|strip| report.stripped.contains(strip)).collect();
    Ok(Trimmed { bytes, report, pdb })
}

/// What is new in an input.
struct Changes<'a> {
    report: Report,
    /// The bitcode of an input that is no container.
    program: Option<Vec<u8>>,
    /// The parts of one that is.
    parts: Vec<(Tag, Pieces<'a>)>,
    pdb: Option<NewPdb>,
}

impl<'a> Changes<'a> {
    fn find(input: &Input<'a>, bitcode: &[u8], pdb: Option<&[u8]>, options: &Options) -> Result<Self> {
        let module = Module::scan(bitcode)?;
        let analysis = Analysis::run(&module, input, options)?;
        let (subject, liveness) = (&analysis.subject, &analysis.liveness);
        let outcome = match subject.stage.dxil() {
            Some(dxil) => Outcome::find(dxil, &analysis.graph, liveness, subject.rdat.as_ref())?,
            None => Outcome::default(),
        };
        let mut changes =
            Self { report: describe(&analysis, &outcome, input, options), program: None, parts: Vec::new(), pdb: None };
        if let (Some(part), Some(program)) = (input.part(Tag::PIPELINE_STATE), input.program) {
            changes
                .replace(Tag::PIPELINE_STATE, dxil::pipeline_state::update(part, program.kind(), &module, liveness)?);
        }
        let features = outcome.features.filter(|_| input.part(Tag::FEATURES).is_some());
        changes.replace(Tag::FEATURES, features.map(|features| features.to_le_bytes().to_vec()));
        let new_names = match options.strip.contains(&Strip::Names) {
            true => NewNames::choose(&analysis.graph, liveness, subject.stage.dxil(), &spared(&analysis))?,
            false => NewNames::default(),
        };
        let renames_function =
            module.globals().any(|(id, global)| global.body.is_some() && new_names.of(module.name(id)).is_some());
        let renamed = match outcome.runtime_data.as_deref().or(input.part(Tag::RUNTIME_DATA)) {
            Some(part) if renames_function => Rdat::open(part, bitcode.len())?.renamed(|old| new_names.of(old))?,
            _ => None,
        };
        changes.replace(Tag::RUNTIME_DATA, renamed.or_else(|| outcome.runtime_data.clone()));

        let parts = input.container.iter().flat_map(|container| &container.parts);
        let parts: Vec<Part> = parts.copied().filter(|&part| options.strips_part(part).is_none()).collect();
        let companions: Vec<Part> =
            parts.iter().copied().filter(|part| [Tag::REFLECTION, Tag::DEBUG].contains(&part.tag)).collect();
        let private_pdb = parts.iter().find(|part| part.tag == Tag::PRIVATE && Pdb::starts(part.data));
        let has_copies = !companions.is_empty() || private_pdb.is_some() || pdb.is_some();
        let losses = if has_copies { Losses::of(&analysis.graph, liveness) } else { Losses::default() };
        let (stage, is_trimmed) = (&subject.stage, analysis.finds_work);
        let rewrite = Rewrite {
            graph: analysis.graph,
            liveness,
            stage,
            outcome: &outcome,
            new_names: &new_names,
            is_trimmed,
            companion: None,
        };
        let rewrite_companions = || -> Result<Vec<_>> {
            let one =
                |&part: &Part<'a>| Ok((part.tag, rewrite::companion(part, &losses, &new_names, &outcome, options)?));
            companions.iter().map(one).collect()
        };
        let shared_work = if companions.is_empty() { 0 } else { bitcode.len() };
        let old_hash = input.container.as_ref().and_then(Container::hash);
        let with_hash = |new: rewrite::Rewritten| {
            let needs_hash = (is_trimmed || new.drops_symbols) && !options.keep_hash && input.part(Tag::HASH).is_some();
            (needs_hash.then(|| container::hash_of(&new.bitcode)), new)
        };
        let rewrite_program = || rewrite.run(bitcode, options).map(|rewritten| rewritten.map(with_hash));
        let (rewritten, rewritten_companions) =
            options.threads().join(shared_work, rewrite_program, rewrite_companions);

        if let Some((new_hash, new)) = rewritten? {
            changes.report.stripped.extend(new.stripped);
            if module.summary == Summary::Unknown {
                let warning = "dropped an LTO summary of an unknown version; the module links as plain bitcode";
                changes.report.warnings.push(warning.to_owned());
            }
            changes.replace(Tag::HASH, new_hash.map(container::hash_part));
            match input.program.filter(|_| input.container.is_some()) {
                Some(program) => changes.parts.push((Tag::PROGRAM, program.with_bitcode(new.bitcode))),
                None => changes.program = Some(new.bitcode),
            }
            if let (Some(container), Some(old_hash), Some(new_hash)) = (&input.container, old_hash, new_hash) {
                let trim = Trim { old_hash, new_hash, losses: &losses, outcome: &outcome };
                let follow = |old: &[u8], place: &str| follow(old, &trim, options).map_err(|error| error.within(place));
                changes.pdb = pdb.map(|old| follow(old, "its PDB")).transpose()?;
                let private_pdb = private_pdb.map(|part| follow(part.data, "the PDB in its PRIV part")).transpose()?;
                let is_followed = changes.pdb.is_some() || private_pdb.is_some();
                changes.replace(Tag::PRIVATE, private_pdb.map(|new| new.bytes));
                match container.debug_name() {
                    Some(old) if is_followed => {
                        changes.replace(Tag::DEBUG_NAME, Some(pdb::debug_name_part(&old, new_hash)))
                    }
                    old => changes.report.outdates_pdb = old.is_some() && container.part(Tag::DEBUG).is_none(),
                }
            }
        } else if options.compact && module.summary == Summary::Unknown {
            changes.report.notes.push("not compacted, because that would drop its LTO summary".to_owned());
        }
        changes.parts.extend(rewritten_companions?.into_iter().filter_map(|(tag, pieces)| Some((tag, pieces?))));
        Ok(changes)
    }

    fn replace(&mut self, tag: Tag, data: Option<Vec<u8>>) {
        self.parts.extend(data.map(|data| (tag, vec![Cow::Owned(data)])));
    }
}

/// What keeps its name although no linker reads it: subobjects name it, or the same options must find it again.
fn spared(analysis: &Analysis) -> HashSet<ValueId> {
    let (module, rdat) = (analysis.graph.module, analysis.subject.rdat.iter().flatten());
    let named: HashSet<&[u8]> = rdat.flat_map(Rdat::associated_names).collect();
    let is_named = |name: &[u8]| named.contains(name) || named.contains(short_name(name));
    let kept = analysis.selection.kept.iter().filter_map(|&(root, _)| analysis.graph.as_global(root));
    kept.chain(module.select(|id, _| !named.is_empty() && is_named(module.name(id)))).collect()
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
        if let Some(strip) = options.strips_part(*part) {
            report.stripped.push(strip);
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
    [report.old_debug_name, report.debug_name] = [container, result].map(|of| of.debug_name().map(Cow::into_owned));
    report.digest = Some(result.digest());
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
        let parts = input.container.iter().flat_map(|container| &container.parts);
        let mut holders = Options { strip: vec![Strip::Reflection, Strip::Debug], ..Options::default() };
        holders.strip.retain(|strip| !options.strip.contains(strip));
        let mut left: Vec<Strip> = parts
            .filter(|&&part| options.strips_part(part).is_none())
            .filter_map(|&part| holders.strips_part(part))
            .collect();
        if holders.strip.contains(&Strip::Debug) && crate::strip::debug_info::is_present(&analysis.graph, liveness) {
            left.push(Strip::Debug);
        }
        for word in holders.strip.iter().filter(|strip| left.contains(strip)).map(|strip| strip.label()) {
            report.warnings.push(format!("the {word} data exists to hold names, and still does; add --strip {word}"));
        }
    }
    report
}
