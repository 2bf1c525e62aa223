//! Results that a module keeps as constants.
//!
//! To the machine, any code may add members to an object of a module. Nobody does that to a finished result.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::late;
use crate::machine::ir::Name;
use crate::machine::value::{Length, List, Record, RecordKind, Shape, Val};
use crate::source::flow::Machine;

/// By the address of their `content`, which each copy shares.
#[derive(Default)]
pub struct Constants(FxHashMap<*const List, Rc<Record>>);

fn blocks(result: &Record) -> Option<&Rc<List>> {
    if let Shape::List(blocks) = result.get("content")?.only()? { Some(blocks) } else { None }
}

impl Constants {
    /// Whether it is one of them, and so has no members but those in sight.
    pub fn has(&self, result: &Record) -> bool {
        !self.0.is_empty() && blocks(result).is_some_and(|own| self.0.contains_key(&Rc::as_ptr(own)))
    }

    /// A copy that has got unknown members is no longer the constant.
    pub fn set_apart(&self, copy: &mut Record) {
        if let Some(own) = blocks(copy).filter(|_| self.has(copy)) {
            copy.set("content", Val::list(own.items.clone(), own.length));
        }
    }
}

/// A variable of the module gets a result, or a table of results.
pub fn notice(machine: &mut Machine, name: &Name, value: &Val) {
    let Some(own) = value.record().filter(|own| own.kind == RecordKind::Map) else { return };
    let members = own.fields.iter().filter_map(|(key, member)| Some((key, member.record()?)));
    for (key, result) in [(name, own)].into_iter().chain(members).filter(|(_, it)| it.exact) {
        let Some(blocks) = blocks(result).filter(|it| it.length == Length::Exact && !it.items.is_empty()) else {
            continue;
        };
        let file = machine.host.units.all[machine.frame.function.unit].file.semantics();
        // Code that names the blocks may fill them anew for each call.
        let is_finished = file.has_code(&format!("const {name}")) && !file.has_fragment(&format!("{key}.content"));
        if is_finished && !late::sets_flags(machine) {
            machine.host.script.constants.0.insert(Rc::as_ptr(blocks), result.clone());
        }
    }
}
