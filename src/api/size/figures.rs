//! What a measurement consists of.

use std::cmp::Reverse;

use crate::base::options::Strip;

/// The result of [`size`](crate::size). Every list is sorted, largest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sizes {
    /// The input's size.
    pub total: usize,
    /// A container's header and parts, or else one entry for the whole input. They add up to `total`.
    pub parts: Vec<PartSize>,
    /// The bodies of the program's functions. They add up to its block called "function bodies".
    pub functions: Vec<Share>,
    /// The resources that DXIL declares, in its own order.
    pub resources: Vec<Resource>,
    /// The entries and exports of a shader library.
    pub exports: Vec<ExportSize>,
    /// What a trim saves.
    pub trim_saves: i64,
    /// What [`Options::shaders_only`](crate::Options::shaders_only) saves besides, in a library that has shaders and
    /// is not narrowed by a list of exports.
    pub shaders_only_saves: i64,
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
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct PartSize {
    /// Its FourCC, or "header", or "bitcode" outside a container.
    pub name: String,
    /// Its size.
    #[cfg_attr(feature = "serde", serde(rename = "size"))]
    pub bytes: usize,
    /// The blocks of the module in it, if there is one. They add up to `bytes`.
    pub blocks: Vec<Share>,
}

/// Something, and the bytes that it takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Share {
    /// What it is. A symbol's name is still mangled, and made [`printable`](crate::printable).
    pub name: String,
    /// Its size.
    #[cfg_attr(feature = "serde", serde(rename = "size"))]
    pub bytes: usize,
}

/// A texture, buffer or sampler.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Deserialize))]
pub struct Resource {
    /// As in a [`Share`]. Empty in a finished shader without reflection.
    pub name: String,
    /// Such as `t0` or `u2, space1`, or just the letter if it has no register yet.
    pub binding: String,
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

impl Sizes {
    /// The sums over two inputs. Functions, resources and exports belong to one input, so the result has none.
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
            resources: Vec::new(),
            exports: Vec::new(),
            shaders_only_saves: self.shaders_only_saves + other.shaders_only_saves,
            trim_saves: self.trim_saves + other.trim_saves,
            compact_saves: self.compact_saves + other.compact_saves,
            together_save: self.together_save + other.together_save,
            ..self
        }
    }
}

impl PartSize {
    pub(super) fn add_block(&mut self, name: &str, bytes: usize) {
        match self.blocks.iter_mut().find(|share| share.name == name) {
            Some(share) => share.bytes += bytes,
            None => self.blocks.push(Share { name: name.to_owned(), bytes }),
        }
    }
}
