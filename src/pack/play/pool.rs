//! The constants of a module or a body. A script does not list them: they are what its lines use, in an order that
//! LLVM's `ValueEnumerator.cpp` derives from those uses.

use std::borrow::Borrow;
use std::cmp::Reverse;

use crate::base::error::Result;
use crate::pack::damaged;
use crate::pack::script::{Action, Book, Operand, Script, Target, TemplateId};

/// How deep constants may nest.
pub(crate) const MAX_DEPTH: usize = 64;

/// The code of a pool's line. Each but the first sorts by type and use, and then moves integers to the front.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    FirstUse,
    /// As `std::partition` does.
    Swapped,
    Stable,
}

impl Order {
    pub const ALL: [Self; 3] = [Self::FirstUse, Self::Swapped, Self::Stable];
}

#[derive(Default)]
pub(crate) struct Pool {
    /// By template: its place in `constants`, plus one.
    places: Vec<u32>,
    /// The module's, and then the current body's, by first use.
    constants: Vec<Counted>,
}

#[derive(Clone, Copy)]
struct Counted {
    constant: TemplateId,
    uses: u32,
}

impl Pool {
    pub fn len(&self) -> usize {
        self.constants.len()
    }

    pub fn contains(&self, constant: TemplateId) -> bool {
        self.places.get(constant as usize).is_some_and(|&place| place != 0)
    }

    pub fn truncate(&mut self, len: usize) {
        for Counted { constant, .. } in self.constants.drain(len..) {
            self.places[constant as usize] = 0;
        }
    }

    /// Counts the constants that a line uses: its template's, and then its own.
    #[inline]
    pub fn gather(&mut self, script: &Script<impl Borrow<Book>>, line: usize) -> Result<()> {
        let book = script.book.borrow();
        self.places.resize(book.templates.len(), 0);
        for operand in script.operands(line) {
            if let Operand::Symbol(_, symbol) = *operand {
                self.count(book, symbol, 0)?;
            }
        }
        for fill in script.fills(line) {
            if let Target::Symbol(symbol) = fill.target() {
                self.count(book, symbol, 0)?;
            }
        }
        Ok(())
    }

    /// Counts one use of a constant.
    pub fn mention(&mut self, book: &Book, constant: TemplateId) -> Result<()> {
        self.places.resize(book.templates.len(), 0);
        self.count(book, constant, 0)
    }

    #[inline(always)]
    fn count(&mut self, book: &Book, symbol: TemplateId, depth: usize) -> Result<()> {
        match self.places[symbol as usize].checked_sub(1) {
            Some(place) => self.constants[place as usize].uses += 1,
            None if book.template(symbol).head.is_constant() => self.add(book, symbol, depth)?,
            None => {}
        }
        Ok(())
    }

    /// A constant comes after those that it is made of.
    fn add(&mut self, book: &Book, constant: TemplateId, depth: usize) -> Result<()> {
        if depth == MAX_DEPTH {
            return Err(damaged("its constants nest too deeply"));
        }
        for operand in book.operands(constant) {
            if let Operand::Symbol(_, part) = *operand {
                self.count(book, part, depth + 1)?;
            }
        }
        self.constants.push(Counted { constant, uses: 1 });
        self.places[constant as usize] = self.constants.len() as u32;
        Ok(())
    }

    /// The constants from `first` on. `type_id` gives the number of one's type.
    pub fn in_order(
        &self,
        book: &Book,
        first: usize,
        order: Order,
        type_id: impl Fn(TemplateId) -> u64,
    ) -> Vec<TemplateId> {
        let is_integer = |counted: &Counted| book.template(counted.constant).head.action == Action::IntegerConstant;
        let mut constants = self.constants[first..].to_vec();
        if let Order::Swapped | Order::Stable = order {
            constants.sort_by_cached_key(|counted| (type_id(counted.constant), Reverse(counted.uses)));
        }
        match order {
            Order::FirstUse => {}
            Order::Stable => constants.sort_by_key(|counted| !is_integer(counted)),
            Order::Swapped => {
                let mut rest = constants.iter_mut();
                while let Some(other) = rest.find(|counted| !is_integer(counted))
                    && let Some(integer) = rest.rfind(|counted| is_integer(counted))
                {
                    std::mem::swap(other, integer);
                }
            }
        }
        constants.into_iter().map(|counted| counted.constant).collect()
    }
}
