//! Says where an input's bytes are, and what each option would save.

mod exports;
mod figures;
mod parts;
mod storage;

use std::cmp::Reverse;

pub use self::figures::{ExportSize, PartSize, Resource, Share, Sizes};
pub use self::storage::{Storage, StorageMeter, Stored};
use super::{Bundle, Shader};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::options::{Options, Strip};
use crate::pipeline::{self, Analysis, Encoding, Input, Meter, Recipe};

/// Measures an input, with the roots that `options` select. Its `strip` and its encoding play no part.
///
/// The savings are not estimates: each comes from doing the work. The figures of a [`Bundle`] are those of its shaders,
/// [merged](Sizes::merge) if there are several.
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
/// As for [`trim`](crate::trim).
pub fn size(input: &[u8], options: &Options) -> Result<Sizes, Error> {
    let measured = Bundle::open(input)?.map(options, |member, options| {
        Shader::parse_for(member.bytes, options)
            .and_then(|shader| shader.size(options))
            .map_err(|error| member.blame(error))
    })?;
    let sizes: Vec<Sizes> = measured.into_iter().collect::<Result<_>>()?;
    Ok(sizes.into_iter().reduce(Sizes::merge).unwrap_or_default())
}

/// Only where the bytes are: the total, the parts, the functions and the resources. This decodes no function, and checks no digest.
///
/// # Errors
///
/// If the input is not bitcode, is damaged, or is past a limit.
pub fn breakdown(input: &[u8]) -> Result<Sizes, Error> {
    let bundle = Bundle::open(input)?;
    let each = bundle.members().into_iter().map(|member| member.with_shader(|shader| Ok(shader.breakdown())));
    Ok(each.collect::<Result<Vec<_>>>()?.into_iter().reduce(Sizes::merge).unwrap_or_default())
}

impl Shader<'_> {
    /// See [`breakdown`](crate::breakdown).
    pub fn breakdown(&self) -> Sizes {
        let total = self.bytes().len();
        let parts = match (self.container(), self.input()) {
            (Some(container), input) => parts::of_container(&container.parts, total, input),
            (None, Some(input)) => vec![parts::measure("bitcode", total, Some(&input.program.module))],
            (None, None) => vec![parts::measure("other back ends", total, None)],
        };
        let functions = self.input().map(|input| parts::functions(&input.program.module)).unwrap_or_default();
        Sizes {
            total,
            parts,
            functions,
            resources: self.input().map(parts::resources).unwrap_or_default(),
            ..Sizes::default()
        }
    }

    /// See [`size`](crate::size).
    pub fn size(&self, options: &Options) -> Result<Sizes, Error> {
        let mut sizes = self.breakdown();
        let Some(input) = self.input() else { return self.require_no_names(options).map(|()| sizes) };
        self.checking_digest(options, || {
            let analysis = pipeline::analyse(input, options)?;
            sizes.exports = exports::measure(input, &analysis.fate)?;
            predict(input, &analysis, options, &mut sizes)
        })?;
        Ok(sizes)
    }
}

fn predict(input: &Input, analysis: &Analysis, options: &Options, sizes: &mut Sizes) -> Result<()> {
    let meter = Meter::new(input, analysis, false);
    let asked = Recipe::only_trimming(input, options);
    let size_under =
        |strip: &[Strip], encoding: Encoding| meter.size_under(&asked.with(input, analysis, strip, encoding)?);
    let trimmed = size_under(&[], Encoding::Original)? as i64;
    let saves_besides = |strip: &[Strip], encoding: Encoding| match size_under(strip, encoding) {
        // A module that holds something unknown can be measured, but not rewritten.
        Err(error) if error.kind() == ErrorKind::Unsupported => Ok(0),
        size => size.map(|size| trimmed - size as i64),
    };

    sizes.trim_saves = sizes.total as i64 - trimmed;
    if analysis.may_want_shaders_only(input, options) {
        let narrowed = Options { shaders_only: true, ..options.clone() };
        let size = pipeline::analyse(input, &narrowed).and_then(|analysis| {
            Meter::new(input, &analysis, false).size_under(&asked.with(input, &analysis, &[], Encoding::Original)?)
        });
        // A library that cannot be narrowed can still be measured.
        sizes.shaders_only_saves = size.map_or(0, |size| trimmed - size as i64);
    }
    for &strip in Strip::ALL {
        let saved = saves_besides(&[strip], Encoding::Original)?;
        sizes.strip_saves.extend((saved > 0).then_some((strip, saved)));
    }
    sizes.strip_saves.sort_by_key(|&(_, saved)| Reverse(saved));
    sizes.compact_saves = saves_besides(&[], Encoding::Compact)?;
    let encoding = if sizes.compact_saves > 0 { Encoding::Compact } else { Encoding::Original };
    sizes.together_save = sizes.trim_saves + saves_besides(&[Strip::Reflection, Strip::Debug], encoding)?;
    Ok(())
}
