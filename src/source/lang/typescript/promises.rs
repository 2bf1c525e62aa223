//! Promises. The lowering has made a `try` of each `catch`.

use std::rc::Rc;

use crate::machine::ir::Extent;
use crate::machine::value::{Arguments, List, Maker, Pending, Shape, Throw, UNKNOWN, Val};
use crate::machine::{MethodCall, awaited};
use crate::source::flow::Machine;

const RESOLVE: &str = "{resolve}";
const REJECT: &str = "{reject}";

/// What a promise's function has given to `resolve` and to `reject`.
#[derive(Default)]
pub struct Settled {
    values: Vec<Val>,
    throws: Vec<Throw>,
}

fn promise(result: &Val) -> Val {
    if result.alts().is_empty() {
        return Val::never();
    }
    Shape::Coroutine { result: awaited(result).into(), from_wrapper: true }.into()
}

pub fn call(machine: &mut Machine, path: &str, arguments: &Arguments, at: Extent) -> Option<Val> {
    let first = arguments.at(0);
    Some(match path {
        "Promise" => {
            let settles = |name: &str| {
                let function = Shape::External(name.into()).into();
                Shape::Pending(Rc::new(Pending::Partial(function, Arguments::default()))).into()
            };
            machine.host.script.promises.push(Settled::default());
            machine.call_back(&first, &Arguments::of(vec![settles(RESOLVE), settles(REJECT)]), at);
            let Settled { values, throws } = machine.host.script.promises.pop()?;
            machine.throw_all(&throws);
            promise(&if values.is_empty() { UNKNOWN } else { Val::any_of(values) })
        }
        RESOLVE => {
            // It may also be called at a place that is not followed.
            let is_chosen_here = matches!(first, Val::One(_));
            let given =
                first.alts().iter().map(|alt| machine.stamped_apart(alt, Maker::Return, is_chosen_here)).collect();
            machine.host.script.promises.last_mut()?.values.extend([Val::Many(given), UNKNOWN]);
            UNKNOWN
        }
        REJECT => {
            let throws = machine.throws_of(&first);
            machine.host.script.promises.last_mut()?.throws.extend(throws);
            UNKNOWN
        }
        "Promise.resolve" => promise(&first),
        "Promise.reject" => {
            let throws = machine.throws_of(&first);
            machine.throw_all(&throws);
            Val::never()
        }
        "Promise.all" => promise(&first.reshaped(|shape| match shape {
            Shape::List(list) => Shape::List(List { items: list.items.iter().map(awaited).collect(), ..**list }.into()),
            _ => Shape::Unknown,
        })),
        "Promise.race" | "Promise.any" => promise(&machine.item_of(&first)),
        _ => return None,
    })
}

pub fn method(machine: &mut Machine, MethodCall { receiver, name, arguments, at, .. }: MethodCall) -> Option<Val> {
    match &**name {
        "then" => Some(promise(&machine.call(&arguments.at(0), &Arguments::of(vec![awaited(receiver)]), at))),
        "finally" => {
            super::library::run_callbacks(machine, arguments, at);
            Some(receiver.clone())
        }
        _ => None,
    }
}
