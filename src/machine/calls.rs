//! Calls of the project's own functions. Each is summarised once, and run again only for arguments that matter.

use std::rc::Rc;

use super::graph::Call;
use super::ir::{Argument, Binding, CONSTRUCTOR, Expr, Extent, Gathers, Kind, Parameter, SUPER, Statement, Step, THIS};
use super::value::{Arguments, Closure, Length, Maker, Pending, Record, RecordKind, Shape, Site, Throw, UNKNOWN, Val};
use super::{Event, Frame, Host, Limit, Machine, MethodCall};

/// Calls nested deeper than this are not followed.
pub const MAX_CALL_DEPTH: usize = 200;
/// How many calls one tool, or one module's start-up, may have run for their own arguments.
pub(super) const FUEL: u32 = 2500;
/// Each of the outermost levels of calls keeps this much from the deeper ones. So the work in a `try` cannot use up
/// what the answer in its `catch` needs.
const RESERVE: u32 = 50;
const LEVELS_WITH_RESERVE: usize = 10;
/// A function of at most this many statements is cheap enough to run again for known data.
const SMALL: u32 = 24;

#[derive(Debug)]
pub struct Summary {
    pub returns: Val,
    pub throws: Vec<Throw>,
    /// `self` or `this` at the end.
    pub receiver: Option<Val>,
}

impl Summary {
    /// Whether a limit may have dropped some returns or exceptions.
    pub fn is_cut(&self) -> bool {
        self.returns.is_full() || self.throws.len() >= super::exceptions::MAX_THROWS
    }
}

impl<H: Host> Machine<H> {
    pub fn arguments(&mut self, exprs: &[Argument]) -> Arguments {
        let mut arguments = Arguments::default();
        for Argument { name, value } in exprs {
            match (name, &value.kind) {
                (Some(name), _) => arguments.named.push((name.clone(), self.evaluate(value))),
                (None, Kind::Spread(inner)) => match self.evaluate(inner).only() {
                    Some(Shape::Tuple(items)) => arguments.positional.extend(items.iter().cloned()),
                    Some(Shape::List(list))
                        if list.length == Length::Exact && list.items.iter().any(Val::holds_code) =>
                    {
                        arguments.positional.extend(list.items.iter().cloned());
                    }
                    Some(Shape::Record(map)) => {
                        arguments.named.extend(map.fields.iter().cloned());
                        arguments.open |= !map.exact;
                    }
                    _ => arguments.open = true,
                },
                (None, _) => arguments.positional.push(self.evaluate(value)),
            }
            // The callee may fill an empty list or map.
            if let Kind::Name(name) = &value.kind
                && let Some(passed) = self.local(name).cloned()
                && matches!(passed.only(), Some(shape @ (Shape::List(_) | Shape::Record(_) | Shape::Text(_))) if shape.truth() == Some(false))
            {
                self.variables().insert(name.clone(), passed.widened());
            }
        }
        arguments
    }

    pub fn call_with(&mut self, callee: &Expr, arguments: impl FnOnce(&mut Self) -> Arguments, at: Extent) -> Val {
        let function = match &callee.kind {
            Kind::Member(object, name) => {
                let is_super = object.is_named(SUPER) && self.frame.class.is_some();
                let receiver = if is_super { UNKNOWN } else { self.evaluate(object) };
                let arguments = arguments(self);
                return if is_super {
                    self.call_super(object, name, &arguments, at)
                } else {
                    self.call_method(MethodCall { object, receiver: &receiver, name, arguments: &arguments, at })
                };
            }
            Kind::Name(name) => self.enclosing_method(name),
            _ => None,
        };
        let function = function.unwrap_or_else(|| self.evaluate(callee));
        let arguments = arguments(self);
        self.call(&function, &arguments, at)
    }

    pub fn call(&mut self, callee: &Val, arguments: &Arguments, at: Extent) -> Val {
        let mut results = Vec::new();
        let (functions, ended) = (self.overloads(callee, arguments), self.frame.ended);
        results.extend(functions.iter().map(|closure| self.call_closure(closure, arguments)));
        for shape in callee.shapes() {
            results.push(match shape {
                Shape::Function(_) | Shape::Null | Shape::Absent => continue,
                Shape::Class(class) => H::instantiate(self, *class, arguments),
                Shape::External(path) => H::call_library(self, path, arguments, at),
                Shape::Pending(pending) => self.call_pending(pending, arguments, at),
                _ => UNKNOWN,
            });
        }
        if results.is_empty() {
            return UNKNOWN;
        }
        let result = if results.len() == 1 { results.remove(0) } else { Val::any_of(results) };
        self.frame.ended = ended || result.alts().is_empty();
        result
    }

    /// Calls a function as a library does. The path goes on, even if that function never returns.
    pub fn call_back(&mut self, callee: &Val, arguments: &Arguments, at: Extent) -> Val {
        let ended = self.frame.ended;
        let result = self.call(callee, arguments, at);
        self.frame.ended = ended;
        result
    }

    fn call_pending(&mut self, pending: &Pending, arguments: &Arguments, at: Extent) -> Val {
        match pending {
            Pending::Registration { .. } | Pending::ToolMethod(_) => H::call_pending(self, pending, arguments, at),
            Pending::Wraps(inner) => arguments.at(0).reshaped(|shape| match shape {
                Shape::Function(wrapper) => {
                    Shape::Function(Rc::new(Closure { wraps: inner.closure().cloned(), ..(**wrapper).clone() }))
                }
                other => other.clone(),
            }),
            Pending::Partial(function, given) => {
                let mut all = given.clone();
                all.positional.extend(arguments.positional.iter().cloned());
                all.named.extend(arguments.named.iter().cloned());
                all.open |= arguments.open;
                self.call(function, &all, at)
            }
        }
    }

    /// The functions among `callee` that can take these arguments.
    pub fn overloads(&self, callee: &Val, arguments: &Arguments) -> Vec<Rc<Closure>> {
        let all = callee
            .shapes()
            .filter_map(|shape| if let Shape::Function(closure) = shape { Some(closure.clone()) } else { None });
        let mut all: Vec<_> = all.collect();
        if all.len() > 1 {
            self.host.choose_overloads(&mut all, arguments);
        }
        all
    }

    fn call_closure(&mut self, closure: &Rc<Closure>, arguments: &Arguments) -> Val {
        let function = &closure.function;
        if let Some(result) = H::stand_in(self, closure, arguments) {
            return result;
        }
        let summary = self.summarise(closure, arguments);
        self.throw_all(&summary.throws);
        if !function.is_async || function.body.is_generator || summary.returns.alts().is_empty() {
            return summary.returns.clone();
        }
        let from_wrapper = self.frame.definition.as_ref().is_some_and(|caller| !caller.is_async);
        Shape::Coroutine { result: summary.returns.clone().into(), from_wrapper }.into()
    }

    pub fn function_site(&self, closure: &Closure) -> Site {
        Site { unit: self.scopes[closure.scope].unit, at: closure.function.at }
    }

    /// Runs a function from outside the program, as an SDK does.
    pub fn enter_function(&mut self, closure: &Rc<Closure>, arguments: &Arguments) -> Summary {
        self.fuel = FUEL;
        let mut closure = (**closure).clone();
        if let (None, Some(class)) = (&closure.receiver, closure.class)
            && !closure.function.name.is_empty()
            && closure.function.binding != Binding::Nothing
        {
            closure.receiver = Some(self.any_instance(class));
        }
        self.run_function(&closure, arguments)
    }

    pub fn summarise(&mut self, closure: &Closure, arguments: &Arguments) -> Rc<Summary> {
        let callee = self.function_site(closure);
        self.note_call(closure);
        // A wrapper runs once for each function that it wraps, so its code may be on the stack twice.
        let too_deep = self.stack.len() >= MAX_CALL_DEPTH;
        if too_deep
            || self.stack.iter().filter(|running| **running == callee).count() > usize::from(closure.wraps.is_some())
        {
            if too_deep {
                H::notice(self, Event::Limit(Limit::Calls, self.stack[0]));
            }
            return Rc::new(Summary { returns: UNKNOWN, throws: Vec::new(), receiver: closure.receiver.clone() });
        }
        let reserved = RESERVE * self.stack.len().min(LEVELS_WITH_RESERVE) as u32;
        if self.fuel > reserved && self.depends_on_arguments(closure, arguments) {
            self.fuel -= 1;
            return Rc::new(self.run_function(closure, arguments));
        }
        let receiver_shape = closure.receiver.as_ref().and_then(Val::only);
        let key = (callee, closure.scope, receiver_shape.and_then(Shape::class), self.request.is_some());
        if let Some(known) = self.summaries.get(&key) {
            return known.clone();
        }
        let receiver = match receiver_shape.and_then(Shape::object_class) {
            Some(class) if &*closure.function.name != CONSTRUCTOR => Some(self.any_instance(class)),
            _ => closure.receiver.clone(),
        };
        let before = self.decisions;
        let summary = Rc::new(self.run_function(&Closure { receiver, ..closure.clone() }, &Arguments::unknown()));
        if self.decisions == before || self.fuel <= reserved {
            self.summaries.insert(key, summary.clone());
        } else {
            self.fuel -= 1;
        }
        summary
    }

    /// The receiver as the method leaves it for these very arguments.
    pub fn run_for_receiver(&mut self, method: &Closure, arguments: &Arguments) -> Option<Val> {
        if self.stack.len() >= MAX_CALL_DEPTH || self.stack.contains(&self.function_site(method)) {
            return None;
        }
        self.fuel = self.fuel.checked_sub(1)?;
        self.note_call(method);
        self.run_function(method, arguments).receiver
    }

    fn note_call(&mut self, closure: &Closure) {
        let (callee, Frame { function: caller, statement, when, .. }) = (self.function_site(closure), &self.frame);
        let call = Call { caller: *caller, statement: *statement, callee, when: *when };
        self.graph.add(call);
        H::notice(self, Event::Called(call));
    }

    fn depends_on_arguments(&self, closure: &Closure, arguments: &Arguments) -> bool {
        let is_code = |shape: &Shape| matches!(shape, Shape::Function(_) | Shape::Server(_) | Shape::Pending(_));
        let is_known = |shape: &Shape| match shape {
            Shape::Text(text) => text.is_empty().is_some() || text.has_cause || text.values().next().is_some(),
            other => !matches!(
                other,
                Shape::Unknown | Shape::Number(_) | Shape::Declared(..) | Shape::Foreign(_) | Shape::External(_)
            ),
        };
        let receiver =
            closure.receiver.iter().filter(|own| own.record().is_some_and(|own| own.exact && !own.fields.is_empty()));
        let mut values = arguments.values().chain(receiver);
        match closure.function.body.size <= SMALL {
            true => closure.function.name.is_empty() || values.any(|value| value.shapes().any(is_known)),
            false if H::wants_own_run(self, closure, arguments) => true,
            false => arguments
                .values()
                .any(|value| value.holds(2, &is_code) || value.shapes().any(|shape| matches!(shape, Shape::Cause))),
        }
    }

    fn run_function(&mut self, closure: &Closure, arguments: &Arguments) -> Summary {
        let (function, site) = (&closure.function, self.function_site(closure));
        self.graph.functions.entry(site).or_insert_with(|| function.clone());
        let scope = self.new_scope(Some(closure.scope), site.unit, None);
        let mut frame = Frame { scope, function: site, statement: site, class: closure.class, ..Frame::default() };
        frame.definition = Some(function.clone());
        if function.name.is_empty() {
            frame.context = self.frame.context;
        }
        let caller = std::mem::replace(&mut self.frame, frame);
        let decisions = self.decisions;
        self.stack.push(site);
        self.bind(closure, arguments);
        self.run_block(&function.body.statements);
        if !self.frame.ended {
            self.frame.statement = self.site(function.body.statements.last().map_or(function.name_at, |last| last.at));
            let nothing = if may_seem_to_fall_off(&function.body.statements) { UNKNOWN } else { Shape::Null.into() };
            let nothing = self.stamped(nothing, Maker::FallingOff);
            self.frame.returns.push(nothing);
        }
        let mut returns = match (function.body.is_generator, std::mem::take(&mut self.frame.returns)) {
            (true, _) => {
                Shape::Generator { item: Val::any_of(self.frame.yields.drain(..)).into(), is_async: function.is_async }
                    .into()
            }
            (false, returns) => Val::any_of(returns),
        };
        if let (Some(Shape::Unknown), Some(declared)) = (returns.only(), &function.returns) {
            let typed = H::declared(self, declared);
            returns = returns.reshaped(|shape| typed.only().unwrap_or(shape).clone());
        }
        // Another request takes another path, so what is made on this one keeps its origin.
        if self.decisions != decisions {
            returns = Val::Many(returns.alts().into());
        }
        let name = if self.has_own_scope(closure.class) {
            Some(THIS)
        } else {
            function.parameters.first().map(|own| &*own.name)
        };
        let receiver = name.filter(|_| closure.receiver.is_some()).and_then(|name| self.local(name).cloned());
        if !self.scopes[scope].captured {
            self.scopes[scope].variables = Default::default();
        }
        self.stack.pop();
        let returns = self.host.returned(function, returns);
        Summary { returns, throws: std::mem::replace(&mut self.frame, caller).throws, receiver }
    }

    fn bind(&mut self, closure: &Closure, arguments: &Arguments) {
        let mut receiver = closure.receiver.clone();
        if self.has_own_scope(closure.class)
            && let Some(this) = receiver.take()
        {
            self.variables().insert(THIS.into(), this);
        }
        let mut positional = receiver.into_iter().chain(arguments.positional.iter().cloned());
        let parameters = &closure.function.parameters;
        for Parameter { name, gathers, declared, default } in parameters {
            let given = match gathers {
                Gathers::One | Gathers::Receiver => arguments.keyword(name).cloned().or_else(|| positional.next()),
                Gathers::Items => Some(Val::list(positional.by_ref().collect(), Length::Unsure)),
                Gathers::Positionals => {
                    Some(Shape::Tuple(positional.by_ref().collect()).into()).filter(|_| !arguments.open)
                }
                Gathers::Keywords => {
                    let extra =
                        arguments.named.iter().filter(|(name, _)| !parameters.iter().any(|own| own.name == *name));
                    Some(
                        Record { kind: RecordKind::Map, fields: extra.cloned().collect(), exact: !arguments.open }
                            .into(),
                    )
                }
            };
            let value = match (given, default, declared) {
                (Some(given), ..) if !matches!(given.only(), Some(Shape::Unknown | Shape::Foreign(_))) => given,
                (None, Some(default), _) if !arguments.open && !matches!(default.kind, Kind::Call(..)) => {
                    self.evaluate(default)
                }
                (_, _, Some(declared)) => H::parameter(self, declared),
                (given, ..) => given.unwrap_or(UNKNOWN),
            };
            self.variables().insert(name.clone(), value);
        }
    }
}

/// A retry loop, or a chain that covers every case, ends in a way that cannot be seen from here.
fn may_seem_to_fall_off(block: &[Statement]) -> bool {
    let returns = |block: &[Statement]| matches!(block.last().map(|last| &last.step), Some(Step::Return(Some(_))));
    match block.last().map(|last| &last.step) {
        Some(Step::Loop(..)) => true,
        Some(Step::If { arms, otherwise }) if otherwise.is_empty() => arms.len() > 1 || !returns(&arms[0].1),
        Some(step) => step.blocks().into_iter().any(|inner| may_seem_to_fall_off(inner)),
        None => false,
    }
}
