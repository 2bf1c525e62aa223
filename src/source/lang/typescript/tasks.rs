//! Tools that run as tasks. `createTask` stores a result, which `getTaskResult` later reads back for the client.

use rustc_hash::FxHashMap;

use crate::machine::MethodCall;
use crate::machine::ir::Extent;
use crate::machine::value::{Arguments, Maker, Site, UNKNOWN, Val};
use crate::source::flow::Machine;

#[derive(Default)]
pub struct Results {
    /// What the `createTask` that is running has stored.
    stored: Vec<Val>,
    /// By the `getTaskResult` that reads them.
    by_reader: FxHashMap<Site, Val>,
}

pub fn is_handler(given: &Val) -> bool {
    given.record().is_some_and(|own| own.get("createTask").is_some())
}

/// The function that gives the tool's result.
pub fn reader(machine: &mut Machine, handlers: &Val, at: Extent) -> Val {
    let [create, read] = ["createTask", "getTaskResult"].map(|name| machine.member(handlers, &name.into()));
    machine.catching(|machine| machine.call_back(&create, &Arguments::unknown(), at));
    let stored = std::mem::take(&mut machine.host.script.tasks.stored);
    if let Some(site) = read.closure().map(|own| machine.function_site(own)).filter(|_| !stored.is_empty()) {
        machine.host.script.tasks.by_reader.insert(site, Val::any_of(stored.into_iter().chain([UNKNOWN])));
    }
    read
}

pub fn method(machine: &mut Machine, MethodCall { name, arguments, .. }: MethodCall) -> Option<Val> {
    match &**name {
        // The status of a failed task tells the client already.
        "storeTaskResult" if arguments.at(1).literal() == Some("completed") => {
            let result = arguments.at(2);
            let is_chosen_here = matches!(result, Val::One(_));
            let all =
                result.alts().iter().map(|alt| machine.stamped_apart(alt, Maker::Return, is_chosen_here)).collect();
            machine.host.script.tasks.stored.push(Val::Many(all));
            Some(UNKNOWN)
        }
        "getTaskResult" => machine.host.script.tasks.by_reader.get(&machine.frame.function).cloned(),
        _ => None,
    }
}
