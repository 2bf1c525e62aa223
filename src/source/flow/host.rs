//! The machine's host: one package, with its language and with what has been seen of its servers.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::boundary::Boundary;
use super::effects::Effects;
use super::judge::{can_fail, carries_answer, is_failing};
use super::payload::{Unwrapping, with_fresh_core};
use super::request::Request;
use super::servers::Registry;
use super::subclasses::Families;
use super::units::Units;
use super::{catches, guards, library};
use crate::base::syntax::{Language, last_name};
use crate::machine::ir::{Catch, Expr, Extent, Function, Module, Name, Operator};
use crate::machine::text::Text;
use crate::machine::value::{
    Alt, Arguments, Catching, ClassId, Closure, Guard, Pending, RecordKind, Shape, Site, Throw, UNKNOWN, UnitId, Val,
};
use crate::machine::{self, Event, Host, Limit, MethodCall, Path, Tests};
use crate::source::SourceFile;
use crate::source::lang::{self, Dialect, Runtime, View, typescript};

pub type Machine<'a> = machine::Machine<Program<'a>>;

pub struct Program<'a> {
    pub language: Language,
    pub runtime: &'static dyn Runtime,
    pub dialect: &'static Dialect,
    pub units: Units<'a>,
    /// The package's files, loaded or not.
    pub files: &'a [Arc<SourceFile>],
    pub registry: Registry,
    pub boundary: Boundary,
    pub effects: Effects,
    pub families: Families<'a>,
    pub script: typescript::State,
}

#[derive(Default)]
pub struct Notes {
    /// Variables that hold the result of a look-up.
    pub looked_up: FxHashSet<Name>,
    /// Variables that hold a node of a JSON tree.
    pub views: FxHashMap<Name, View>,
}

impl<'a> Program<'a> {
    pub fn new(language: Language, units: Units<'a>, files: &'a [Arc<SourceFile>]) -> Self {
        let (registry, boundary, effects, families, script) = Default::default();
        let (runtime, dialect) = (lang::runtime(language), Dialect::of(language));
        Self { language, runtime, dialect, units, files, registry, boundary, effects, families, script }
    }
}

impl Machine<'_> {
    /// What the SDK gets of a value that a handler returns.
    pub fn settled(&self, returns: Val) -> Val {
        if self.host.dialect.awaits_results { machine::awaited(&returns) } else { returns }
    }

    pub fn file(&self) -> &Arc<SourceFile> {
        &self.host.units.all[self.frame.function.unit].file
    }

    fn report_limit(&mut self, limit: Limit, site: Site) {
        let chain = "shorten the chain of calls that starts here";
        let (what, most, next_step) = match limit {
            Limit::Calls => ("calls nested deeper than", machine::MAX_CALL_DEPTH, chain),
            Limit::Depth => ("calls and expressions nested deeper than", machine::MAX_DEPTH, chain),
            Limit::Imports => (
                "imports nested deeper than",
                machine::MAX_LOADING_DEPTH,
                "shorten the chain of imports that leads here",
            ),
            Limit::Functions => ("functions in this list past", machine::MAX_ITEMS, "split the list"),
        };
        self.host.units.leave_out(site, format!("{what} the limit of {most} were not followed"), next_step);
    }
}

impl<'a> Host for Program<'a> {
    type Notes = Notes;
    type Request = Request;

    fn module(&self, unit: UnitId) -> Arc<Module> {
        self.units.all[unit].module.clone()
    }

    fn load(&mut self, module: &std::path::Path) -> Option<UnitId> {
        self.runtime.load(&mut self.units, module)
    }

    fn import(machine: &mut Machine<'a>, unit: UnitId, path: &Name, hops: usize) -> Val {
        machine.host.runtime.import(machine, unit, path, hops)
    }

    fn unbound_name(machine: &mut Machine<'a>, unit: UnitId, name: &Name) -> Option<Val> {
        machine.host.runtime.unbound_name(machine, unit, name)
    }

    /// A dispatcher that is written by hand gets the method of the request that is being followed.
    fn given(machine: &mut Machine<'a>, name: &Name) -> Option<Val> {
        let method = machine.request.as_ref()?.method;
        let is_method = &**name == "method" && machine.call_depth() == 1 && machine.requested(method).is_some();
        is_method.then(|| Text::of(method).into())
    }

    fn member(machine: &mut Machine<'a>, object: &Shape, name: &Name) -> Option<Val> {
        match (object, &**name) {
            (Shape::Record(block), "type") if let RecordKind::Block(kind) = block.kind => Some(Text::of(kind).into()),
            // A member of an enum of strings stands for its value.
            (Shape::Text(_), "value") => Some(object.clone().into()),
            _ => machine.host.runtime.member(machine, object, name),
        }
    }

    fn keyed(machine: &mut Machine<'a>, object: &Shape, key: &Val) -> Option<Val> {
        machine.host.runtime.keyed(machine, object, key)
    }

    fn method_value(machine: &mut Machine<'a>, methods: Vec<Rc<Closure>>) -> Option<Val> {
        machine.host.runtime.method_value(machine, methods)
    }

    fn choose_overloads(&self, functions: &mut Vec<Rc<Closure>>, arguments: &Arguments) {
        self.runtime.choose_overloads(functions, arguments);
    }

    fn declared(machine: &mut Machine<'a>, declared: &Expr) -> Val {
        machine.declared(declared)
    }

    fn parameter(machine: &mut Machine<'a>, declared: &Expr) -> Val {
        let is_exception = declared.last_name().is_some_and(|name| name.ends_with("Exception"));
        if is_exception { Shape::Cause.into() } else { machine.declared(declared) }
    }

    fn injected(machine: &mut Machine<'a>, declared: &Expr) -> Option<Val> {
        machine.handlers_of_type(declared)
    }

    fn implementation(machine: &mut Machine<'a>, declared: &Expr) -> Option<ClassId> {
        machine.host.runtime.implementation(machine, declared)
    }

    fn library_lineage(path: &str) -> Vec<Name> {
        library::exception_lineage(last_name(path))
    }

    fn library_classes(shape: &Shape) -> Option<Vec<Name>> {
        library::classes_of(shape)
    }

    fn takes_all(classes: &[&Name]) -> bool {
        catches::takes_all(classes)
    }

    fn call_library(machine: &mut Machine<'a>, path: &Name, arguments: &Arguments, at: Extent) -> Val {
        machine.call_library(path, arguments, at)
    }

    fn call_pending(machine: &mut Machine<'a>, pending: &Pending, arguments: &Arguments, at: Extent) -> Val {
        machine.host.runtime.call_pending(machine, pending, arguments, at)
    }

    fn library_method(machine: &mut Machine<'a>, call: MethodCall, is_own: bool) -> Option<Val> {
        machine.host.runtime.notice_method(machine, call);
        if is_own && !machine.host.runtime.hands_on(machine, call) {
            return None;
        }
        machine.server_method(call).or_else(|| {
            machine.notice_sent(call.arguments);
            machine.host.runtime.library_method(machine, call)
        })
    }

    fn plain_method(machine: &mut Machine<'a>, receiver: &Shape, call: MethodCall) -> Val {
        machine.host.runtime.plain_method(machine, receiver, call)
    }

    fn inherited_method(machine: &mut Machine<'a>, call: MethodCall) -> Val {
        machine.server_method(call).unwrap_or(UNKNOWN)
    }

    fn instantiate(machine: &mut Machine<'a>, class: ClassId, arguments: &Arguments) -> Val {
        machine.host.runtime.instantiate(machine, class, arguments)
    }

    fn operate(&self, operator: Operator, left_expr: &Expr, left: Val, right: Val) -> Val {
        self.runtime.operate(operator, left_expr, left, right)
    }

    fn stand_in(machine: &mut Machine<'a>, function: &Rc<Closure>, arguments: &Arguments) -> Option<Val> {
        let result =
            machine.call_implementations(function, arguments).or_else(|| machine.call_boundary(function, arguments));
        if result.is_none() {
            machine.note_lent_maps(function, arguments);
            machine.note_decorated_call(function);
            machine.host.runtime.notice_call(machine, function, arguments);
        }
        result
    }

    /// A helper that describes or registers a tool is given that tool's name. One that words an answer may be given
    /// the empty value of a catch.
    fn wants_own_run(machine: &Machine<'a>, function: &Closure, arguments: &Arguments) -> bool {
        (machine.is_starting
            && arguments.values().any(|value| value.literal().is_some())
            && machine.may_register(machine.function_site(function)))
            || arguments.values().any(|value| {
                value.alts().iter().any(|alt| matches!(alt.shape, Shape::List(_)) && alt.stands_for_failure())
            })
    }

    /// A cache answers the second call without running the code, so what it gives cannot count as marked.
    fn returned(&self, function: &Function, returns: Val) -> Val {
        let returns = self.runtime.returned(function, returns);
        let mut marks = function.decorators.iter().filter_map(Expr::last_name);
        match marks.any(|name| name.to_lowercase().contains("cache") || &**name == "Async") {
            true => returns.reshaped(|shape| with_fresh_core(shape, Unwrapping::Json, &mut |_| {})),
            false => returns,
        }
    }

    fn asks_for(request: &Request, name: &str) -> Option<bool> {
        request.asks_for(name)
    }

    fn next_test(machine: &mut Machine<'a>, tests: Tests, position: usize) -> usize {
        machine.next_route(tests, position).unwrap_or(position)
    }

    fn guards(machine: &Machine<'a>, test: &Expr) -> [Guard; 2] {
        machine.guards(test)
    }

    fn breadth(catch: &Catch) -> Catching {
        catches::breadth(catch)
    }

    fn carries_answer(machine: &Machine<'a>, throw: &Throw) -> bool {
        carries_answer(machine, throw)
    }

    fn is_code(expr: &Expr) -> bool {
        let word = guards::word(expr);
        word.ends_with("code") || word.ends_with("status")
    }

    fn are_failures(machine: &Machine<'a>, all: &[Alt]) -> bool {
        all.iter().all(|alt| can_fail(&alt.shape)) && all.iter().rev().all(|alt| is_failing(machine, alt))
    }

    fn sets_aside(machine: &Machine<'a>, path: Path) -> bool {
        machine.leaves_stdio(path) || machine.host.runtime.sets_aside(machine, path)
    }

    fn notice(machine: &mut Machine<'a>, event: Event) {
        match event {
            Event::Computed { name, expr } => machine.note_look_up(name, expr),
            Event::Read { object, name } => machine.note_flag_read(object, name),
            Event::Filled(record) => {
                machine.notice_map(record);
                machine.host.runtime.notice(machine, event);
            }
            Event::Called(call) => machine.request.iter_mut().for_each(|request| request.led_to(call)),
            Event::Caught { body, catch } => {
                machine.note_dropped(body, catch);
                machine.host.runtime.notice(machine, event);
            }
            Event::Limit(limit, site) => machine.report_limit(limit, site),
            _ => machine.host.runtime.notice(machine, event),
        }
    }
}
