//! What a client checks and reads of one tool call's result.

use crate::machine::ir::Extent;

/// An expression.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub at: Extent,
    pub statement_start: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    /// `expression` takes one block out of `blocks`, by index.
    Pick { expression: Place, blocks: Place, is_first: bool },
    /// A loop, a comprehension or a stream runs over these blocks.
    Each(Place),
}

/// A block that is taken to be of one type.
pub struct TypedRead {
    pub block: Place,
    pub origin: Origin,
    pub as_text: bool,
}

#[derive(Default)]
pub struct Trace {
    /// The expression that gives the result, where one does.
    pub source: Option<Place>,
    /// Where the call throws, the code goes on with a value of its own in place of the result.
    pub has_stand_in: bool,
    pub checks_error: bool,
    pub checks_null: bool,
    pub checks_emptiness: bool,
    pub checks_type: bool,
    /// The results whose `content` is taken.
    pub opened: Vec<Place>,
    pub picks: Vec<Origin>,
    pub typed_reads: Vec<TypedRead>,
    /// A member that every block has is read, so the block must exist.
    pub needs_block: bool,
    /// A block is the subject of a `match` or a `switch`.
    pub switches_on_block: bool,
    /// The blocks go on, as the answer, to code that is not followed.
    pub forwards_blocks: bool,
    pub unboxed: Vec<Place>,
}

impl Trace {
    /// Whether the code looks into the blocks, rather than handing them on.
    pub fn reads_blocks(&self) -> bool {
        !self.picks.is_empty() || !self.typed_reads.is_empty() || (self.checks_type && !self.opened.is_empty())
    }

    pub fn misses_error(&self) -> bool {
        !self.checks_error && (self.reads_blocks() || self.forwards_blocks)
    }

    pub fn misses_emptiness(&self) -> bool {
        !self.checks_emptiness && !self.picks.is_empty()
    }

    pub fn misses_type(&self) -> bool {
        !self.checks_type && !self.typed_reads.is_empty()
    }

    pub fn unsafe_unboxings(&self) -> &[Place] {
        if self.checks_null { &[] } else { &self.unboxed }
    }

    /// The first read that a missing check would have to guard.
    pub fn first_read(&self) -> Option<Place> {
        let picks = self.picks.iter().filter(|_| self.misses_emptiness()).map(Origin::place);
        let typed = self.typed_reads.iter().filter(|_| self.misses_type()).map(|read| read.block);
        let opened = || self.opened.iter().copied().filter(|_| self.misses_error()).min_by_key(|read| read.at.start);
        picks.chain(typed).min_by_key(|read| read.at.start).or_else(opened)
    }
}

impl Origin {
    pub fn place(&self) -> Place {
        match *self {
            Self::Pick { expression: place, .. } | Self::Each(place) => place,
        }
    }
}
