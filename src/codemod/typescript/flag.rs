//! Chooses how a failure gets its flag.

use super::gate::{self, Gated};
use super::literal::{self, within};
use super::nodes::Code;
use super::uses::Difference;
use super::{reshape, safety_of, value_at};
use crate::base::edit::Edit;
use crate::base::outcome::wording;
use crate::codemod::fix::{Change, Hazard, Safety};
use crate::codemod::{Codemod, Fault, Way};
use crate::source::contract::Value;
use crate::source::flow::route::Source;

enum Plan<'a> {
    InPlace(Change),
    Gate(Gated<'a>),
}

pub fn can_flag(fault: &Fault, codemod: &Codemod) -> Option<Safety> {
    plans(fault, codemod)
        .into_iter()
        .map(|(_, safety)| safety)
        .reduce(|all, one| if all == Safety::Safe { one } else { all })
}

pub fn flag(faults: &[&Fault], codemod: &Codemod) -> Vec<Change> {
    let (mut changes, mut gates) = (Vec::new(), Vec::new());
    for (plan, safety) in faults.iter().flat_map(|fault| plans(fault, codemod)) {
        match plan {
            Plan::InPlace(change) => changes.push(change),
            Plan::Gate(gated) => gates.push((gated, safety)),
        }
    }
    changes.extend(gate::write(gates, faults));
    changes
}

/// One for each way that has any: the first safe one, or else the first.
fn plans<'c>(fault: &'c Fault, codemod: &'c Codemod) -> Vec<(Plan<'c>, Safety)> {
    let mut ways = fault.ways.clone();
    // The failure in a router's `catch` serves each tool, and in the same way.
    ways.dedup_by(|a, b| {
        !a.route.is_inner
            && a.route.is_whole
            && b.route.is_whole
            && !b.route.is_inner
            && a.served.target == b.served.target
    });
    let best = |way: Way<'c>| {
        let in_place = places(way, codemod).into_iter().filter_map(|value| in_place(value, way, codemod));
        let in_place = in_place.chain(in_catch(way, codemod));
        let gated = std::iter::once_with(|| gate::plan(way, codemod)).flatten();
        let mut all = in_place
            .map(|(change, safety)| (Plan::InPlace(change), safety))
            .chain(gated.map(|(it, safety)| (Plan::Gate(it), safety)));
        let first = all.next()?;
        Some(if first.1 == Safety::Safe { first } else { all.find(|other| other.1 == Safety::Safe).unwrap_or(first) })
    };
    ways.into_iter().filter(|way| way.served.repair().takes_flag || !way.route.is_refused).filter_map(best).collect()
}

/// The expressions whose value is this failure and nothing else. A helper for failures comes first, so that one edit
/// serves all its calls.
fn places<'c>(Way { route, .. }: Way, codemod: &'c Codemod) -> Vec<Code<'c>> {
    let of = |source: &Source| codemod.script(&source.expression);
    let is_helper = |source: &&Source| {
        source.is_result && !route.is_mangled && wording::names_failure(&source.within.function.name)
    };
    let helper = route.sources.iter().rev().filter(is_helper).filter_map(of).find(|it| it.bare().is(&["object"]));
    let own = route.sources.iter().find(|source| source.statement == route.statement).and_then(of);
    let own = own.or_else(|| value_at(&route.statement, codemod).filter(|_| route.is_whole));
    helper.into_iter().chain(own).filter(|_| !route.is_inner).collect()
}

/// Flags a result that a `catch` makes of one of several texts, all of which are failures.
fn in_catch(way: Way, codemod: &Codemod) -> Option<(Change, Safety)> {
    let Way { served, route } = way;
    let is_certain = || served.routes.iter().filter(|other| other.exit == route.exit).all(|other| other.is_sure);
    (route.is_inner && route.exit_only_fails && !route.is_mangled && is_certain()).then_some(())?;
    let value = value_at(&route.exit, codemod).filter(|it| it.bare().member("content").is_some())?;
    Some((literal::flagged(value, way, codemod)?, safety_of(value, Difference::Flag, way, codemod)))
}

fn in_place(value: Code, way: Way, codemod: &Codemod) -> Option<(Change, Safety)> {
    let (made, repair) = (&way.route.made, way.served.repair());
    if !reshape::has_content(made) {
        let is_text = matches!(made, Value::Text(_)) && !way.route.is_refused && !way.route.is_mangled;
        let thrown = repair.exception.filter(|_| is_text).and_then(|class| thrown(value, class));
        if let Some(edits) = thrown.filter(|_| safety_of(value, Difference::Throw, way, codemod) == Safety::Safe) {
            return Some((within(value, edits).collect(), Safety::Safe));
        }
        let change = within(value, reshape::as_result(value, made, true)?).collect();
        let is_kept = is_text || !reshape::arrives(way);
        let safety = if is_kept {
            safety_of(value, Difference::Form, way, codemod)
        } else {
            Safety::Unsafe(Hazard::ChangesAnswer)
        };
        return Some((change, safety));
    }
    let repairs = reshape::inside(value, made);
    let difference = if repairs.is_empty() { Difference::Flag } else { Difference::Form };
    let change = within(value, repairs).chain(literal::flagged(value, way, codemod)?).collect();
    Some((change, safety_of(value, difference, way, codemod)))
}

/// A `throw` in place of the `return`, if the file has the class or imports others from the same module.
fn thrown<'v>(value: Code<'v>, class: &str) -> Option<Vec<Edit>> {
    let (exit, (module, name)) = (value.parent().filter(|it| it.is(&["return_statement"]))?, class.split_once('.')?);
    let imports = value.file.semantics().imports();
    let mut edits = vec![Edit::replace(exit.start()..exit.start() + "return".len(), "throw")];
    edits.extend(value.wrapped(&format!("new {name}("), ")"));
    if imports.iter().any(|import| import.path == class && import.name() == name) {
        return Some(edits);
    }
    let is_of_module =
        |it: &Code| it.is(&["import_statement"]) && it.spelt("source").trim_matches(['"', '\'']) == module;
    let statements = Code::root(value.file).children().into_iter().filter(is_of_module);
    let last_name = |import: Code<'v>| import.children().into_iter().rfind(|it| it.is(&["import_specifier"]));
    let last = statements.filter(|it| !it.text().starts_with("import type")).find_map(last_name)?;
    let gap = if last.starts_line() { format!("\n{}", last.indent()) } else { " ".to_owned() };
    edits.push(Edit::insert(last.end(), format!(",{gap}{name}")));
    (!value.file.semantics().has_code(name)).then_some(edits)
}
