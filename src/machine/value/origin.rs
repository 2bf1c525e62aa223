//! Where a possibility was made, and under what conditions.

use std::rc::Rc;

use super::{Alt, Shape, UnitId};
use crate::machine::ir::Extent;

/// A statement, or a whole function. An empty extent stands for a module's top level.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub unit: UnitId,
    pub at: Extent,
}

#[derive(Debug, Clone)]
pub struct Origin {
    pub site: Site,
    pub function: Site,
    pub context: Context,
    /// One run of one block. Possibilities that share it come together.
    pub branch: u32,
    pub made_by: Maker,
    /// The value as the statement had it. Later code may take it apart or add to it.
    pub made: Option<Shape>,
    /// The arm of a conditional expression that gave it, or else an empty extent.
    pub part: Extent,
    /// The statement that had the value before.
    pub earlier: Option<Rc<Origin>>,
    /// How many had it before.
    pub handovers: u8,
}

/// The only possibility, or else the one that was made on one of the branches. The innermost has the last word.
pub fn made_on<'v>(branches: &[u32], all: &'v [Alt]) -> Option<&'v Alt> {
    let on = |branch: &u32| all.iter().find(|alt| alt.origin.as_ref().is_some_and(|own| own.branch == *branch));
    if let [only] = all { Some(only) } else { branches.iter().rev().find_map(on) }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Maker {
    Assignment,
    Return,
    /// The statement has other values too, as a conditional expression has.
    Part,
    /// The function ends without a `return`.
    FallingOff,
}

/// What the code around a statement says about how the call is going.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Context {
    pub catch: Option<Catching>,
    pub guard: Guard,
    /// The empty value under test may come from this statement in a catch, in this function.
    pub dropped: Option<(Site, Site)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Catching {
    /// Exceptions of one kind, which the program also raises to carry an answer.
    Signal,
    Some,
    /// Exceptions which say that the work could not be done, and nothing about its result.
    Outage,
    Everything,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    #[default]
    None,
    /// A look-up came back empty.
    NothingFound,
    /// An argument or a precondition is missing.
    Unready,
    /// A status, a flag or an error field says so.
    Failed,
}
