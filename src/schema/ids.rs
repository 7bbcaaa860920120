//! The numberings that records refer to each other by.

use std::ops::{Index, IndexMut};

use super::codes::block;

/// A table whose entries are numbered from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    /// Globals, then the module's constants. A body goes on with its own.
    Value,
    /// A body goes on with its own.
    Metadata,
    Type,
    AttributeList,
    AttributeGroup,
    Comdat,
    Section,
    GcName,
    MetadataKind,
    BundleTag,
    NamedMetadata,
}

impl Space {
    pub const ALL: [Self; 11] = [
        Self::Value,
        Self::Metadata,
        Self::Type,
        Self::AttributeList,
        Self::AttributeGroup,
        Self::Comdat,
        Self::Section,
        Self::GcName,
        Self::MetadataKind,
        Self::BundleTag,
        Self::NamedMetadata,
    ];

    pub fn item(self, index: usize) -> Item {
        Item { space: self, index: index as u32 }
    }

    /// Whether each entry gives its ID in its first operand, in place of taking the next.
    pub fn has_stated_ids(self) -> bool {
        matches!(self, Self::AttributeGroup | Self::MetadataKind)
    }

    /// The space in a set of them.
    #[inline(always)]
    pub fn bit(self) -> u16 {
        1 << self as u16
    }

    /// The block whose codes the entries have. Globals are the exception: the module block holds them.
    pub fn block(self) -> u32 {
        match self {
            Self::Value => block::CONSTANTS,
            Self::Metadata | Self::NamedMetadata => block::METADATA,
            Self::Type => block::TYPES,
            Self::AttributeList => block::ATTRIBUTE_LISTS,
            Self::AttributeGroup => block::ATTRIBUTE_GROUPS,
            Self::Comdat | Self::Section | Self::GcName => block::MODULE,
            Self::MetadataKind => block::METADATA_KINDS,
            Self::BundleTag => block::BUNDLE_TAGS,
        }
    }
}

/// An entry of any table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Item {
    pub space: Space,
    pub index: u32,
}

macro_rules! id_types {
    ($($(#[$doc:meta])* $name:ident in $space:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }

            /// The ID in an operand. One that is too large to be an ID stays out of range.
            pub fn from_operand(operand: u64) -> Self {
                Self(operand.try_into().unwrap_or(u32::MAX))
            }
        }

        impl From<$name> for Item {
            fn from(id: $name) -> Self {
                Self { space: Space::$space, index: id.0 }
            }
        }
    )*};
}

id_types! {
    /// A global or a constant.
    ValueId in Value;
    /// A metadata node, string or value.
    MetadataId in Metadata;
    TypeId in Type;
}

impl MetadataId {
    pub const NULL_SLOT: u64 = 0;

    /// The ID in an operand of a node, where zero is null.
    pub fn from_slot(slot: u64) -> Option<Self> {
        slot.checked_sub(1).map(Self::from_operand)
    }

    pub fn slot(self) -> u64 {
        u64::from(self.0) + 1
    }
}

/// An ID or none, in half the room of an `Option`. That counts where each global has one.
#[derive(Clone, Copy, Default)]
pub(crate) struct MaybeId(u32);

impl MaybeId {
    /// From an operand in which zero is none. One that is too large to be an ID stays out of range.
    pub fn from_slot(slot: u64) -> Self {
        Self(slot.try_into().unwrap_or(u32::MAX))
    }

    pub fn some(id: u32) -> Self {
        Self(id.saturating_add(1))
    }

    #[inline(always)]
    pub fn get(self) -> Option<u32> {
        self.0.checked_sub(1)
    }
}

/// One `T` for each [`Space`].
#[derive(Clone, Default)]
pub(crate) struct PerSpace<T>([T; Space::ALL.len()]);

impl<T> PerSpace<T> {
    pub fn new(make: impl FnMut(Space) -> T) -> Self {
        Self(Space::ALL.map(make))
    }
}

impl<T> PerSpace<Vec<T>> {
    #[inline(always)]
    pub fn get(&self, item: impl Into<Item>) -> Option<&T> {
        let item = item.into();
        self[item.space].get(item.index as usize)
    }
}

impl<T> Index<Space> for PerSpace<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, space: Space) -> &T {
        &self.0[space as usize]
    }
}

impl<T> IndexMut<Space> for PerSpace<T> {
    #[inline(always)]
    fn index_mut(&mut self, space: Space) -> &mut T {
        &mut self.0[space as usize]
    }
}

/// A set of a module's items.
#[derive(Clone)]
pub(crate) struct ItemSet(PerSpace<Vec<bool>>);

impl ItemSet {
    pub fn new(mut count: impl FnMut(Space) -> usize) -> Self {
        Self(PerSpace::new(|space| vec![false; count(space)]))
    }

    #[inline]
    pub fn contains(&self, item: impl Into<Item>) -> bool {
        self.0.get(item) == Some(&true)
    }

    /// Returns whether the item is new to the set.
    #[inline]
    pub fn insert(&mut self, item: impl Into<Item>) -> bool {
        let item = item.into();
        !std::mem::replace(&mut self.0[item.space][item.index as usize], true)
    }
}
