//! The IR and its abstract interpreter. It knows no language: all that it cannot read from the IR, it asks a [`Host`].
//!
//! # A worked example
//!
//! ```text
//! 1  function load(name)
//! 2      try
//! 3          return read(name)
//! 4      catch e
//! 5          return "Error: " + e
//! 6
//! 7  function show(name)
//! 8      text = load(name)
//! 9      if text == null: return "nothing"
//! 10     return text
//! ```
//!
//! The host asks what `show` can return, with [`Machine::enter_function`]. Nothing is known of `name`.
//!
//! **A value is a set of possibilities.** `read` is not defined here, so the host says what it gives: something
//! unknown. Any call may throw, so the catch runs too, with `e` as a [`Cause`](value::Shape::Cause). Text is kept as
//! far as it is known. So `load` returns two possibilities: *unknown*, and the text `Error: …`.
//!
//! **Each possibility has an [`Origin`]:** the statement that made it, and the catch or test around that statement.
//! Lines 8 and 10 only hand both possibilities on, so the second one keeps line 5 as its origin. That is how a finding
//! points at the line to change, although another function returns the value.
//!
//! **A function is summarised once.** Its [`Summary`] for unknown arguments serves every later call, which keeps the
//! cost linear. It runs again only if it is small and gets known data, or gets a function or an exception. Each entry
//! from outside has a fixed amount of fuel for such runs.
//!
//! **A test sends each possibility to the sides where it can go.** Line 9 cannot be decided, so both sides run. The
//! text is surely not null, and goes only to line 10. Where two paths meet again, their variables are joined. A loop
//! runs once, unless it goes over known functions.
//!
//! So `show` returns `nothing` from line 9, something unknown from line 3, and `Error: …` from a catch on line 5. The
//! machine does not judge these. It only says what can happen, and where it was decided.
//!
//! # What is left out
//!
//! The analysis looks for faults and proves nothing. Values are copied, so a change through another name for the same
//! object is missed. Whatever is past a [`Limit`] is unknown, and the host is told.

mod branches;
mod calls;
mod classes;
mod dispatch;
mod exceptions;
mod expressions;
pub mod graph;
mod host;
pub mod ir;
mod members;
mod names;
mod statements;
#[cfg(test)]
mod tests;
pub mod text;
pub mod value;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::calls::{MAX_CALL_DEPTH, Summary};
use self::classes::ClassInfo;
pub use self::dispatch::MethodCall;
pub use self::expressions::{MAX_ITEMS, awaited, extended};
use self::graph::{Graph, When};
pub use self::host::{Event, Host, Limit, Path, Tests};
use self::ir::{Extent, Function, Name};
pub use self::names::{MAX_LOADING_DEPTH, top_level};
use self::value::{Alt, ClassId, Closure, Context, Maker, Origin, ScopeId, Site, Throw, UnitId, Val};

/// Statements, expressions and calls inside one another, all counted together. This bounds the machine's own stack.
pub const MAX_DEPTH: usize = 900;
/// After so many assignments and returns, a value's history starts anew.
const MAX_HANDOVERS: u8 = 32;

/// Shared between the branches that change nothing.
type Variables = Rc<FxHashMap<Name, Val>>;

/// A function, its scope, its receiver's class, and whether a request was there to decide its tests.
type SummaryKey = (Site, ScopeId, Option<ClassId>, bool);

pub struct Scope {
    pub variables: Variables,
    parent: Option<ScopeId>,
    pub unit: UnitId,
    /// The class whose members this scope holds.
    class: Option<ClassId>,
    /// A function or a type refers to it, so it outlives its call.
    captured: bool,
}

/// The state of one running function.
#[derive(Default)]
pub struct Frame<Notes> {
    pub scope: ScopeId,
    pub function: Site,
    pub definition: Option<Arc<Function>>,
    class: Option<ClassId>,
    pub statement: Site,
    pub context: Context,
    pub when: When,
    branch: u32,
    /// This path has returned, raised or left its loop.
    pub ended: bool,
    returns: Vec<Val>,
    yields: Vec<Val>,
    pub throws: Vec<Throw>,
    /// What the enclosing `catch` took.
    pub caught: Vec<Throw>,
    /// The variables at each `break` and `continue` of the enclosing loop.
    leaves: Vec<(bool, Variables)>,
    /// Names that some test has looked at.
    tested: FxHashSet<Name>,
    /// For a variable, the variables that its value was computed from.
    pub sources: FxHashMap<Name, Vec<Name>>,
    pub notes: Notes,
}

pub struct Machine<H: Host> {
    pub host: H,
    pub graph: Graph,
    pub frame: Frame<H::Notes>,
    pub request: Option<H::Request>,
    /// Start-up code is running. Its loops run once for each known item, since each turn may register something.
    pub is_starting: bool,
    pub scopes: Vec<Scope>,
    pub classes: Vec<ClassInfo>,
    /// Every function whose definition has run.
    pub defined: Vec<Rc<Closure>>,
    /// The modules whose top level has begun to run.
    pub module_scopes: FxHashMap<UnitId, ScopeId>,
    /// What modules do only when they are started. It waits until the others have loaded.
    scripts: Vec<(UnitId, Extent)>,
    summaries: FxHashMap<SummaryKey, Rc<Summary>>,
    stack: Vec<Site>,
    depth: usize,
    /// Calls that may still be run for their own arguments.
    fuel: u32,
    branches: u32,
    /// How many tests a request has decided. A summary that rests on one is not kept.
    decisions: u32,
}

impl<H: Host> Machine<H> {
    pub fn new(host: H) -> Self {
        Self {
            host,
            graph: Graph::default(),
            frame: Frame::default(),
            request: None,
            is_starting: false,
            scopes: Vec::new(),
            classes: Vec::new(),
            defined: Vec::new(),
            module_scopes: FxHashMap::default(),
            scripts: Vec::new(),
            summaries: FxHashMap::default(),
            stack: Vec::new(),
            depth: 0,
            fuel: 0,
            branches: 0,
            decisions: 0,
        }
    }

    /// How many functions and modules are running.
    pub fn call_depth(&self) -> usize {
        self.stack.len()
    }

    /// Every recursion of the machine goes through here.
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == MAX_DEPTH {
            let outermost = self.stack.first().copied().unwrap_or(self.frame.statement);
            H::notice(self, Event::Limit(Limit::Depth, outermost));
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    pub fn site(&self, at: Extent) -> Site {
        Site { unit: self.frame.function.unit, at }
    }

    fn variables(&mut self) -> &mut FxHashMap<Name, Val> {
        self.variables_of(self.frame.scope)
    }

    fn variables_of(&mut self, scope: ScopeId) -> &mut FxHashMap<Name, Val> {
        Rc::make_mut(&mut self.scopes[scope].variables)
    }

    pub fn local(&self, name: &str) -> Option<&Val> {
        self.scopes[self.frame.scope].variables.get(name)
    }

    fn snapshot(&self) -> Variables {
        self.scopes[self.frame.scope].variables.clone()
    }

    fn restore(&mut self, variables: Variables) {
        self.scopes[self.frame.scope].variables = variables;
    }

    fn new_scope(&mut self, parent: Option<ScopeId>, unit: UnitId, class: Option<ClassId>) -> ScopeId {
        self.scopes.push(Scope { variables: Variables::default(), parent, unit, class, captured: false });
        self.scopes.len() - 1
    }

    pub fn captured_scope(&mut self) -> ScopeId {
        self.scopes[self.frame.scope].captured = true;
        self.frame.scope
    }

    fn new_branch(&mut self) -> u32 {
        self.branches += 1;
        self.branches
    }

    /// Runs `work` as part of the top level of `scope`'s file.
    pub fn within<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let function = Site { unit: self.scopes[scope].unit, at: Extent::default() };
        let frame = Frame { scope, function, statement: function, branch: self.new_branch(), ..Frame::default() };
        let outer = (std::mem::replace(&mut self.frame, frame), self.request.take());
        let result = work(self);
        (self.frame, self.request) = outer;
        result
    }

    pub fn origin(&self, made_by: Maker, earlier: Option<Rc<Origin>>) -> Origin {
        let Frame { statement, function, context, branch, .. } = self.frame;
        let earlier = earlier.filter(|earlier| earlier.handovers < MAX_HANDOVERS);
        let (handovers, part) = (earlier.as_ref().map_or(0, |earlier| earlier.handovers + 1), Extent::default());
        Origin { site: statement, function, context, branch, made_by, made: None, part, earlier, handovers }
    }

    /// Makes the running statement answer for each possibility that no other statement chose.
    pub fn stamped(&mut self, value: Val, made_by: Maker) -> Val {
        match value {
            Val::One(Alt { shape, origin }) => {
                let origin = Origin { made: Some(shape.clone()), ..self.origin(made_by, origin) };
                Val::One(Alt { shape, origin: Some(origin.into()) })
            }
            Val::Many(ref alts) if alts.iter().all(|alt| alt.origin.is_some()) => value,
            Val::Many(alts) => Val::Many(alts.iter().map(|alt| self.stamped_apart(alt, Maker::Part, false)).collect()),
        }
    }

    /// Gives one of several possibilities a branch of its own.
    pub fn stamped_apart(&mut self, alt: &Alt, made_by: Maker, again: bool) -> Alt {
        if alt.origin.is_some() && !again {
            return alt.clone();
        }
        self.stamped_part(alt, made_by, Extent::default())
    }

    /// The same for a possibility that the expression at `part` gives.
    pub fn stamped_part(&mut self, alt: &Alt, made_by: Maker, part: Extent) -> Alt {
        let (branch, made) = (self.new_branch(), Some(alt.shape.clone()));
        let origin = Origin { branch, made, part, ..self.origin(made_by, alt.origin.clone()) };
        Alt { shape: alt.shape.clone(), origin: Some(origin.into()) }
    }
}
