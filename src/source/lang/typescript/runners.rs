//! Libraries that run a function and give its result: for a context, a lock, a limit, a span or a retry.

use std::rc::Rc;

use crate::machine::MethodCall;
use crate::machine::ir::Extent;
use crate::machine::value::{Arguments, Pending, Shape, Val};
use crate::source::flow::Machine;

/// What `p-limit` gives.
const LIMITED: &str = "{limited}";
const FUNCTIONS: &[&str] = &[LIMITED, "p-retry", "async-retry"];
/// Only one library has each of these, so the class does not matter.
const METHODS: &[&str] = &["runExclusive", "startActiveSpan"];

pub fn call(machine: &mut Machine, path: &str, arguments: &Arguments, at: Extent) -> Option<Val> {
    if path == "p-limit" {
        let function = Shape::External(LIMITED.into()).into();
        return Some(Shape::Pending(Rc::new(Pending::Partial(function, Arguments::default()))).into());
    }
    FUNCTIONS.contains(&path).then(|| run(machine, arguments, at))?
}

pub fn method(machine: &mut Machine, receiver: &Shape, call: MethodCall) -> Option<Val> {
    let is_context = || matches!(receiver, Shape::Foreign(path) if path.ends_with("AsyncLocalStorage"));
    (METHODS.contains(&&**call.name) || (&**call.name == "run" && is_context()))
        .then(|| run(machine, call.arguments, call.at))?
}

fn run(machine: &mut Machine, arguments: &Arguments, at: Extent) -> Option<Val> {
    let function = arguments.values().find(|given| given.closure().is_some())?;
    Some(machine.call(function, &Arguments::unknown(), at))
}
