//! Faults on the way to an exit, which the value that leaves does not show.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Machine;
use crate::base::outcome::Confidence;
use crate::machine::ir::{Expr, Name, Statement, visit_expressions};
use crate::machine::value::Site;

pub const EXIT_STATUS: &str = "the exit status of this child process";

#[derive(Debug, Clone, PartialEq)]
pub enum Trouble {
    /// A serialiser gets a value that it refuses. `made` is where that value comes from.
    Unserialisable { what: String, made: Option<Site> },
    /// The output of a child process is returned, however the child has ended.
    IgnoredStatus,
    /// A call may give an error result, and nothing takes what it gives.
    DroppedResult,
    /// An empty list takes the place of the data, where a helper gives null for a failure.
    EmptyFallback,
    /// A helper returns an empty list where a check has failed, and its caller takes that for the data.
    EmptyForFailure,
    /// An error has these words, and then a cause that has no text.
    BlankReason { words: String },
    /// The same for the message of an exception of this class, which is null.
    NullReason { class: Name, words: String },
    /// A function is called by the name that a decorator of fastmcp has bound.
    CallsDecorated { name: Name, decorator: Name },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Mishap {
    pub trouble: Trouble,
    pub function: Site,
    pub statement: Site,
    /// The tool that a router was asked for.
    pub tool: Option<Name>,
    pub confidence: Confidence,
}

#[derive(Default)]
pub struct Mishaps {
    /// By the function that they happen in.
    pub by_function: std::collections::BTreeMap<Site, Vec<Mishap>>,
    /// Statements that drop a library's verdict, each with what that is.
    pub unchecked: FxHashMap<Site, &'static str>,
    /// Statements that read the message of a caught exception which was thrown without one, each with its class.
    pub textless: FxHashMap<Site, Name>,
    /// Whether any opaque object was made.
    pub has_objects: bool,
    /// Where those were made that some code replaces in their map.
    pub replaced: FxHashSet<Site>,
}

impl Machine<'_> {
    pub fn note_mishap(&mut self, statement: Site, trouble: Trouble, confidence: Confidence) {
        let tool = self.request.as_ref().and_then(|request| request.tool.clone());
        let mishap = Mishap { trouble, function: self.frame.function, statement, tool, confidence };
        let known = self.host.effects.mishaps.by_function.entry(mishap.function).or_default();
        if !known.contains(&mishap) {
            known.push(mishap);
        }
    }
}

/// How many expressions of the block pass the test.
pub fn count(block: &[Statement], wanted: impl Fn(&Expr) -> bool) -> usize {
    let mut count = 0;
    visit_expressions(block, &mut |part| count += usize::from(wanted(part)));
    count
}
