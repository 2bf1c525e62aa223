//! What the code does besides returning.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Machine;
use crate::base::outcome::wording::code::LOG_METHODS;
use crate::machine::graph::When;
use crate::machine::ir::{Expr, Function, Kind, Statement, Step, visit_statements};
use crate::machine::value::{Arguments, Closure, RecordKind, ServerId, Shape, Site, Val};
use crate::source::contract::ERROR_FLAGS;
use crate::source::lang::java::effects::OutsideCall;
use crate::source::lang::java::jackson::Unwritable;

const FILLERS: &[&str] =
    &["update", "setdefault", "put", "putAll", "putIfAbsent", "merge", "compute", "computeIfAbsent"];

/// How code comes to use the program's stdin or stdout.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    Print,
    Log,
    /// The same, where its set-up may not run or may let nothing through.
    LikelyLog,
    /// The same, where only this major version of a package writes there.
    LogInVersion {
        package: &'static str,
        major: u32,
    },
    /// A log that writes there unless the program sets it up.
    UnsetLog,
    /// The same, at a set-up that does not say where it writes.
    PartlySetLog,
    /// A log that is set up from a file.
    LogFile,
    ChildWrites,
    ChildReads,
}

#[derive(Debug, Clone)]
pub struct Write {
    pub touch: Touch,
    pub function: Site,
    pub statement: Site,
    pub when: When,
    pub what: String,
    pub flushed: bool,
    /// It is known to be words, and so no frame.
    pub is_prose: bool,
}

/// Why a write, or a call on the way to one, may not run in a stdio server.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// It depends on a setting, or on the end of the session.
    Switched,
    NotOnStdio,
}

/// By function and statement.
pub type Doubts = FxHashMap<(Site, Site), Doubt>;

/// A place where a server starts serving.
#[derive(Debug, Clone)]
pub struct Serve {
    pub function: Site,
    pub statement: Site,
    pub server: Option<ServerId>,
    pub on_stdio: bool,
}

/// A `catch` that takes every failure and lets the function go on to its ordinary answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dropped {
    pub function: Site,
    pub statement: Site,
}

#[derive(Default)]
pub struct Effects {
    pub writes: Vec<Write>,
    pub serves: Vec<Serve>,
    /// What servers run around their sessions.
    pub lifespans: Vec<(ServerId, Rc<Closure>)>,
    pub dropped: Vec<Dropped>,
    pub mishaps: super::mishaps::Mishaps,
    /// Statements that make a result whose error flag the project's own code reads.
    pub flags_read: FxHashSet<Site>,
    /// Functions that let another fill one of their maps. The analysis does not see what it puts there.
    pub lend_maps: FxHashSet<Site>,
    /// Java: for each function, by statement.
    pub outside: FxHashMap<Site, FxHashMap<Site, OutsideCall>>,
    /// Java: those of the tool that is running.
    pub unwritable: Vec<Unwritable>,
    /// Java: whether any code gives a mapper a module, once that was asked.
    pub mappers_are_configured: Option<bool>,
    /// Whether a serialiser has been seen to write escapes in place of words.
    pub escapes_words: bool,
    /// For each function that was given a map, whether it puts something into it.
    fills_maps: FxHashMap<Site, bool>,
}

impl Machine<'_> {
    /// Notes that the code would behave differently if these results were flagged.
    pub(super) fn note_flag_read(&mut self, object: &Val, member: &str) {
        for alt in object.alts().iter().filter(|_| ERROR_FLAGS.contains(&member)) {
            let origins = std::iter::successors(alt.origin.as_ref(), |origin| origin.earlier.as_ref());
            self.host.effects.flags_read.extend(origins.map(|origin| origin.site));
        }
    }

    pub(super) fn note_lent_maps(&mut self, callee: &Closure, arguments: &Arguments) {
        let is_map = |shape: &Shape| matches!(shape, Shape::Record(map) if map.kind == RecordKind::Map);
        let site = self.function_site(callee);
        if arguments.values().any(|value| value.shapes().any(is_map))
            && *self.host.effects.fills_maps.entry(site).or_insert_with(|| fills_a_parameter(&callee.function))
        {
            self.host.effects.lend_maps.insert(self.frame.function);
        }
    }

    pub fn write_to_stdout(&mut self, what: &str, flushed: bool, written: &Val) -> Val {
        let (function, statement, mut when) = (self.frame.function, self.frame.statement, self.frame.when);
        let opening = if let Some(Shape::Text(text)) = written.only() { text.prefix().trim() } else { "" };
        let is_prose = !opening.is_empty() && !["{", "Content-"].iter().any(|frame| opening.starts_with(frame));
        // What a hand-rolled server prints is its wire.
        when.is_aside |= !is_prose && self.request.as_ref().is_some_and(|request| request.responses.is_some());
        let (touch, what) = (Touch::Print, what.to_owned());
        self.host.effects.writes.push(Write { touch, function, statement, when, what, flushed, is_prose });
        Shape::Null.into()
    }

    pub fn touch_stream(&mut self, touch: Touch, what: &str, statement: Site) {
        let (function, when, what) = (self.frame.function, self.frame.when, what.to_owned());
        // A child has no share in this program's buffer.
        let flushed = matches!(touch, Touch::ChildWrites | Touch::ChildReads);
        self.host.effects.writes.push(Write { touch, function, statement, when, what, flushed, is_prose: true });
    }
}

/// Whether the function puts something into a map that it is given.
fn fills_a_parameter(function: &Function) -> bool {
    let mut fills = false;
    visit_statements(&function.body.statements, &mut |statement| {
        let filled = match &statement.step {
            Step::Assign { target: target @ Expr { kind: Kind::Index(..), .. }, .. } => target,
            Step::Evaluate(Expr { kind: Kind::Call(method, _), .. })
                if FILLERS.iter().any(|name| method.is_named(name)) =>
            {
                method
            }
            _ => return,
        };
        fills |= filled.root_name().is_some_and(|name| function.takes(name));
    });
    fills
}

/// Whether the statement does more than read arguments, test them and log.
pub fn does_work(statement: &Statement) -> bool {
    let mut calls = false;
    match &statement.step {
        Step::Assign { target: Expr { kind: Kind::Index(..) | Kind::Member(..), .. }, .. } => calls = true,
        Step::Evaluate(expr) | Step::With { entered: expr, .. } | Step::Assign { value: Some(expr), .. }
            if !only_logs(statement) =>
        {
            expr.visit(&mut |part| {
                calls |= matches!(part.kind, Kind::Call(..)) && !["get", "strip"].iter().any(|name| part.is_named(name))
            });
        }
        step => calls = matches!(step, Step::Try { .. } | Step::Loop(..)),
    }
    calls
}

pub fn only_logs(statement: &Statement) -> bool {
    matches!(&statement.step, Step::Evaluate(expr) if match &expr.kind {
        Kind::Await(call) => LOG_METHODS.iter().any(|name| call.is_named(name)),
        Kind::Call(..) => LOG_METHODS.iter().any(|name| expr.is_named(name)),
        _ => true,
    })
}
