//! Follows the result of one tool call through a file, and records what is checked and what is read.
//!
//! Each step looks at the code right around an expression that holds the result or a part of it. The steps know no
//! language: `r.content[0]` and `r.content().get(0)` both go from the result to its blocks, and then to one block.

use std::ptr;

use rustc_hash::FxHashSet;

use super::index::{FunctionId, Index, NodeId, body_start, given_parameters, is_lambda_value};
use super::trace::{Origin, Place, Trace, TypedRead};
use crate::machine::ir::{Argument, Expr, Extent, Function, Kind, Operator, Repeat, Step};
use crate::source::contract::ERROR_FLAGS;

const LOGGERS: &[&str] =
    &["print", "pprint", "println", "printf", "log", "trace", "debug", "info", "warn", "warning", "error"];
/// A function with such a word in its name, whose answer is not used, is taken to check its argument.
const CHECKS: &[&str] = &["assert", "check", "ensure", "require", "valid", "verify", "raise", "throw"];
/// Operators of a `Mono` that hand its value to a function.
pub const CONSUMERS: &[&str] = &["map", "flatMap", "flatMapMany", "subscribe", "doOnNext", "doOnSuccess", "filter"];
/// Operators after which a `Mono` holds something else.
const TRANSFORMERS: &[&str] = &["map", "flatMap", "flatMapMany", "then", "subscribe"];

/// What an expression holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Held {
    /// A `Mono` or a promise of the result.
    Pending,
    Result,
    /// The answer of the method `isError()`, which may be null.
    Flag,
    Blocks,
    Block(Origin),
}

/// A call of a tool.
pub struct Start {
    pub value: NodeId,
    pub held: Held,
    /// The client itself raises for a failed call.
    pub raises: bool,
}

/// The traces of `starts`, and of the calls to functions that only hand such a result on.
pub fn follow(index: &Index, starts: Vec<Start>) -> Vec<Trace> {
    let (mut traces, mut wrappers, mut seen) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    // The subject of a `match` or a `switch` occurs once for each case.
    let mut is_new = |start: &Start| seen.insert(index.nodes[start.value].expr.at);
    for start in starts.into_iter().filter(&mut is_new) {
        let (trace, wrapper) = Follower::run(index, start);
        traces.push(trace);
        wrappers.extend(wrapper);
    }
    let of_wrapper = |(call, callee, arguments): (NodeId, &Expr, &[Argument])| {
        let wrapper = index.own_callee(callee, arguments.len()).filter(|own| wrappers.contains(own))?;
        let value = if index.functions[wrapper].0.is_async { index.awaited(call)? } else { call };
        Some(Start { value, held: Held::Result, raises: false })
    };
    traces.extend(index.calls().filter_map(of_wrapper).filter(is_new).map(|start| Follower::run(index, start).0));
    traces
}

struct Follower<'i, 'm> {
    index: &'i Index<'m>,
    trace: Trace,
    queue: Vec<(NodeId, Held)>,
    /// The file's own functions that were entered, each with its call.
    entered: Vec<(FunctionId, NodeId)>,
    /// The function that returns the result.
    returned_by: Option<FunctionId>,
}

impl<'i, 'm> Follower<'i, 'm> {
    /// The trace, and the function that returns the result unchecked.
    fn run(index: &'i Index<'m>, Start { value, held, raises }: Start) -> (Trace, Option<FunctionId>) {
        let trace = Trace { checks_error: raises, ..Trace::default() };
        let mut own = Self { index, trace, queue: vec![(value, held)], entered: Vec::new(), returned_by: None };
        own.trace.source = (held == Held::Result).then(|| own.place(value));
        let mut seen = FxHashSet::default();
        while let Some((id, held)) = own.queue.pop() {
            // The reads that take a value apart stand at one place, and have no code of their own.
            let at = index.nodes[id].expr.at;
            if seen.insert((at, held, (at.start == at.end).then_some(id))) {
                own.step(id, held);
            }
        }
        let wrapper = own.returned_by.filter(|_| !own.trace.checks_error);
        // Whoever gets the result can still check it.
        own.trace.checks_error |= wrapper.is_some();
        (own.trace, wrapper)
    }

    fn place(&self, id: NodeId) -> Place {
        let node = &self.index.nodes[id];
        Place { at: node.expr.at, statement_start: node.around.statement_start }
    }

    fn step(&mut self, id: NodeId, held: Held) {
        let Some((parent, kind)) = self.index.parent(id) else { return self.in_statement(id, held) };
        let is = |part: &Expr| ptr::eq(part, self.index.nodes[id].expr);
        match kind {
            Kind::Not(_) => self.test(id, held),
            Kind::Await(_) if held == Held::Pending => self.queue.push((parent, Held::Result)),
            Kind::Choice(parts) if is(&parts[0]) => self.test(id, held),
            Kind::Choice(_) => self.queue.push((parent, held)),
            Kind::Binary(operator, left, right) if is(left) => self.operand(id, parent, *operator, right, held),
            Kind::Binary(operator, left, _) => self.operand(id, parent, *operator, left, held),
            Kind::Bind(target, value) if is(value) => {
                self.assign(target, id, held);
                self.queue.push((parent, held));
            }
            Kind::Member(_, name) => self.member(id, parent, name, held),
            Kind::Index(blocks, position) if held == Held::Blocks && is(blocks) => match position.kind {
                // A slice.
                Kind::Other(_) | Kind::Tuple(_) => self.queue.push((parent, held)),
                _ => self.pick(parent, id, is_zero(position)),
            },
            Kind::Call(callee, arguments) | Kind::New(callee, arguments, _) => {
                match arguments.iter().position(|argument| is(&argument.value)) {
                    Some(position) if arguments[position].name.is_none() && matches!(kind, Kind::Call(..)) => {
                        self.argument(id, parent, (callee, arguments), position, held);
                    }
                    _ => self.escape(held),
                }
            }
            Kind::Comprehension(own) => match own.loops.iter().find(|(_, over)| is(over)) {
                Some((target, _)) => self.each(target, id, self.index.nodes[parent].expr.at, held),
                None if own.filter.as_ref().is_some_and(is) => self.test(id, held),
                None if own.key.is_some() => self.escape(held),
                None => {}
            },
            Kind::List(_) | Kind::Tuple(_) | Kind::Map(_) | Kind::Yield(_) => self.escape(held),
            _ => {}
        }
    }

    fn in_statement(&mut self, id: NodeId, held: Held) {
        let node = &self.index.nodes[id];
        match &node.statement.step {
            Step::Assign { declared: Some(declared), .. } if held == Held::Flag && declared.is_named("boolean") => {
                self.test(id, held);
            }
            Step::Assign { target, .. } if !ptr::eq(target, node.expr) => self.assign(target, id, held),
            Step::If { .. } | Step::Loop(Repeat::While(_), _) => self.test(id, held),
            Step::Loop(Repeat::Each(target, _), _) => {
                self.each(target, id, Extent { start: node.expr.at.end, ..node.statement.at }, held);
            }
            Step::Return(_) if !is_lambda_value(node.statement) => {
                match (self.entered.iter().rfind(|(entered, _)| Some(*entered) == node.around.function), held) {
                    (Some(&(_, call)), _) => self.queue.push((call, held)),
                    (None, Held::Result) => self.returned_by = node.around.function,
                    (None, _) => self.escape(held),
                }
            }
            _ => {}
        }
    }

    /// The value is taken as true or false.
    fn test(&mut self, id: NodeId, held: Held) {
        match held {
            Held::Blocks => self.trace.checks_emptiness = true,
            Held::Block(_) => self.trace.checks_emptiness |= self.index.dialect.reads_give_undefined,
            Held::Flag => self.trace.unboxed.push(self.place(id)),
            _ => {}
        }
    }

    fn operand(&mut self, id: NodeId, parent: NodeId, operator: Operator, other: &Expr, held: Held) {
        let (own, whole) = (self.index.nodes[id].expr.at, self.index.nodes[parent].expr.at);
        let compares = matches!(operator, Operator::Equal | Operator::In) || operator.is_order();
        if self.index.dialect.reads_give_undefined {
            let is_block = matches!(held, Held::Block(_));
            let tests_presence = matches!(operator, Operator::And | Operator::Or) || matches!(other.kind, Kind::Null);
            self.trace.checks_emptiness |= is_block && tests_presence;
            self.trace.checks_type |= is_block && operator == Operator::In;
            self.trace.checks_error |=
                held == Held::Result && other.text().is_some_and(|key| ERROR_FLAGS.contains(&&**key));
        }
        match (operator, held, &other.kind) {
            // The test of a `case` stands apart from its subject.
            (Operator::In, ..) if !whole.contains(own) => {
                self.trace.checks_error |= held == Held::Result;
                self.trace.checks_emptiness |= held == Held::Blocks;
                self.trace.checks_type = true;
                self.trace.switches_on_block |= matches!(held, Held::Block(_));
            }
            (Operator::And | Operator::Or, Held::Flag, _) | (_, Held::Flag, Kind::Bool(_)) => self.test(id, held),
            (Operator::And, Held::Blocks, _) if own.start < other.at.start => self.test(id, held),
            (Operator::And | Operator::Or, ..) => self.queue.push((parent, held)),
            (_, Held::Flag, Kind::Null) => self.trace.checks_null = true,
            (_, Held::Blocks, other) if compares => self.trace.checks_emptiness |= !matches!(other, Kind::Null),
            (Operator::InstanceOf, Held::Block(_), _) => self.trace.checks_type = true,
            (Operator::Cast, Held::Block(origin), _) => self.read_as(id, origin, names_text_block(other)),
            _ => {}
        }
    }

    /// A field and a method that gives it count the same.
    fn member(&mut self, id: NodeId, member: NodeId, name: &str, held: Held) {
        match self.index.parent(member) {
            Some((call, Kind::Call(callee, arguments))) if ptr::eq(&**callee, self.index.nodes[member].expr) => {
                self.read(id, call, name, held);
                self.method(id, call, name, arguments.first().map(|first| &first.value), held);
            }
            _ => self.read(id, member, name, held),
        }
    }

    /// `read` gives the member `name` of the value at `id`.
    fn read(&mut self, id: NodeId, read: NodeId, name: &str, held: Held) {
        match (held, name) {
            (Held::Result, "content" | "getContent") => {
                self.trace.opened.push(self.place(id));
                self.queue.push((read, Held::Blocks));
            }
            (Held::Result, _) => {
                self.trace.checks_error |= ERROR_FLAGS.contains(&name) || name.starts_with("model_dump")
            }
            (Held::Blocks, "length") => self.test(id, held),
            (Held::Block(_), "text" | "data" | "resource") if self.is_tested(read) => self.trace.checks_type = true,
            (Held::Block(origin), "text" | "getText") => self.read_as(id, origin, true),
            (Held::Block(origin), "data" | "resource" | "mimeType" | "mime_type") => self.read_as(id, origin, false),
            (Held::Block(_), _) => {
                self.trace.checks_type |= matches!(name, "type" | "getClass");
                self.trace.needs_block = true;
            }
            _ => {}
        }
    }

    /// Whether the code asks if this member is there, which also tells the block's type.
    fn is_tested(&self, member: NodeId) -> bool {
        let node = &self.index.nodes[member];
        self.index.dialect.reads_give_undefined
            && match self.index.parent(member) {
                Some((_, Kind::Binary(operator, ..))) => {
                    matches!(operator, Operator::And | Operator::Or | Operator::Equal | Operator::InstanceOf)
                }
                Some((_, Kind::Choice(parts))) => ptr::eq(&parts[0], node.expr),
                Some((_, other)) => matches!(other, Kind::Not(_)),
                None => matches!(node.statement.step, Step::If { .. }),
            }
    }

    fn method(&mut self, id: NodeId, call: NodeId, name: &str, first: Option<&Expr>, held: Held) {
        let first_node = first.and_then(|first| self.index.find(call, first));
        match (held, name) {
            (Held::Pending, "block") => {
                self.trace.source = Some(self.place(call));
                self.queue.push((call, Held::Result));
            }
            (Held::Pending, _) => {
                self.trace.has_stand_in |= name == "catch";
                self.queue.extend((!TRANSFORMERS.contains(&name)).then_some((call, held)));
                self.apply(first_node.filter(|_| CONSUMERS.contains(&name) || name == "then"), Held::Result);
            }
            (Held::Result, "isError" | "getIsError") => {
                self.trace.checks_error = true;
                self.queue.push((call, Held::Flag));
            }
            (Held::Flag, "booleanValue") => self.test(id, held),
            (Held::Blocks, "isEmpty" | "size" | "findFirst") => self.test(id, held),
            (Held::Blocks, "some" | "every") => (self.trace.checks_emptiness, self.trace.checks_type) = (true, true),
            (Held::Blocks, "find") => {
                self.trace.checks_type = true;
                self.pick(call, id, false);
            }
            (Held::Blocks, "get" | "at") => self.pick(call, id, first.is_some_and(is_zero)),
            (Held::Blocks, "getFirst" | "getLast") => self.pick(call, id, name == "getFirst"),
            (Held::Blocks, "stream") => self.queue.push((call, held)),
            (Held::Blocks, "filter") => {
                // A function with a name is taken for a guard of the type.
                let is_guard = self.index.dialect.reads_give_undefined
                    && first.is_some_and(|test| matches!(test.kind, Kind::Name(_)));
                self.trace.checks_type |= is_guard
                    || first.is_some_and(tests_type)
                    || first_node.is_some_and(|test| self.index.holds(test, tests_type));
                self.queue.push((call, held));
            }
            (Held::Blocks, "map" | "forEach") => self.apply(first_node, Held::Block(Origin::Each(self.place(id)))),
            _ => {}
        }
    }

    /// Follows `held` into a lambda or a method reference.
    fn apply(&mut self, function: Option<NodeId>, held: Held) {
        let Some(id) = function else { return };
        let reference = self.index.nodes[id].expr;
        match (&reference.kind, held) {
            (Kind::Lambda(lambda), _) => self.give(lambda, 0, held),
            (Kind::Member(_, name), Held::Block(origin)) if &**name == "cast" => {
                self.read_as(id, origin, self.index.holds(id, names_text_block));
            }
            (Kind::Member(_, name), _) if let Some(own) = self.index.function(name, 1, reference.at) => {
                self.give(self.index.functions[own].0, 0, held);
            }
            _ => {}
        }
    }

    fn argument(
        &mut self,
        id: NodeId,
        call: NodeId,
        (callee, all): (&'m Expr, &[Argument]),
        position: usize,
        held: Held,
    ) {
        let (index, name) = (self.index, callee.last_name().map_or("", |name| name));
        let own = index.own_callee(callee, all.len());
        if let Some(own) = own.filter(|own| given_parameters(index.functions[*own].0).count() > position) {
            self.entered.push((own, index.awaited(call).unwrap_or(call)));
            return self.give(index.functions[own].0, position, held);
        }
        match (held, index.built_in(callee).unwrap_or_default(), name) {
            (Held::Result, "getattr", _) => {
                self.read(id, call, all.get(1).and_then(|name| name.value.text()).map_or("", |name| name), held);
            }
            (Held::Result, "hasattr" | "str" | "repr" | "type" | "isinstance", _) | (Held::Blocks, "isinstance", _) => {
            }
            (Held::Blocks, "len" | "bool" | "iter", _) | (Held::Blocks, _, "isEmpty" | "isNotEmpty") => {
                self.test(id, held);
            }
            (Held::Block(_), "isinstance" | "hasattr" | "getattr" | "type", _) | (Held::Block(_), _, "isInstance") => {
                self.trace.checks_type = true;
            }
            (Held::Flag, _, "nonNull" | "isNull") => self.trace.checks_null = true,
            _ if LOGGERS.contains(&name) => {}
            _ if self.is_statement(call) && CHECKS.iter().any(|word| name.to_lowercase().contains(word)) => {
                self.trace.checks_error |= held == Held::Result;
                self.trace.checks_emptiness |= matches!(held, Held::Result | Held::Blocks);
                self.trace.checks_type |= held != Held::Flag;
            }
            _ => self.escape(held),
        }
    }

    fn is_statement(&self, id: NodeId) -> bool {
        let node = &self.index.nodes[id];
        node.parent.is_none() && matches!(node.statement.step, Step::Evaluate(_))
    }

    /// Goes to the reads of a function's parameter.
    fn give(&mut self, function: &Function, position: usize, held: Held) {
        if let Some(name) = given_parameters(function).nth(position) {
            self.reach(name, body_start(function), function.at, held);
        }
    }

    fn assign(&mut self, target: &Expr, value: NodeId, held: Held) {
        let (semantics, node) = (self.index.semantics, &self.index.nodes[value]);
        let is_field =
            |name| semantics.binding(name, target.at.start as usize).is_some_and(|own| semantics.is_member(own));
        match &target.kind {
            Kind::Name(name) if !is_field(name) => {
                self.reach(name, target.at.start, Extent { start: node.expr.at.end, ..node.around.region }, held);
            }
            _ => self.escape(held),
        }
    }

    /// A loop takes each item of the value at `over` into `target`, for the code in `body`.
    fn each(&mut self, target: &Expr, over: NodeId, body: Extent, held: Held) {
        if let (Kind::Name(name), Held::Blocks) = (&target.kind, held) {
            self.reach(name, target.at.start, body, Held::Block(Origin::Each(self.place(over))));
        }
    }

    fn reach(&mut self, name: &str, at: u32, reach: Extent, held: Held) {
        self.queue.extend(self.index.reads_of(name, at, reach).into_iter().map(|read| (read, held)));
    }

    /// The value goes to code that is not followed.
    fn escape(&mut self, held: Held) {
        match held {
            Held::Result => self.trace.checks_error = true,
            Held::Blocks => self.trace.forwards_blocks = true,
            _ => {}
        }
    }

    fn pick(&mut self, expression: NodeId, blocks: NodeId, is_first: bool) {
        let origin = Origin::Pick { expression: self.place(expression), blocks: self.place(blocks), is_first };
        self.trace.picks.push(origin);
        self.queue.push((expression, Held::Block(origin)));
    }

    fn read_as(&mut self, block: NodeId, origin: Origin, as_text: bool) {
        self.trace.typed_reads.push(TypedRead { block: self.place(block), origin, as_text });
    }
}

fn is_zero(position: &Expr) -> bool {
    matches!(position.kind, Kind::Number(Some(0)))
}

fn names_text_block(class: &Expr) -> bool {
    class.last_name().is_some_and(|name| name.ends_with("TextContent"))
}

fn tests_type(code: &Expr) -> bool {
    match &code.kind {
        Kind::Member(_, name) => ["isInstance", "type"].contains(&&**name),
        other => matches!(other, Kind::Binary(Operator::InstanceOf, ..)),
    }
}
