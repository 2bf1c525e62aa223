//! Failures that become an empty list on their way into an answer.

use crate::base::outcome::Confidence;
use crate::machine::ir::{Expr, Function, Kind, Operator};
use crate::machine::value::{Shape, Val};
use crate::source::flow::Machine;
use crate::source::flow::mishaps::{Trouble, count};

pub fn notice_assignment(machine: &mut Machine, expr: &Expr, value: &Val) {
    if hides_failure(machine, expr) {
        machine.note_mishap(machine.frame.statement, Trouble::EmptyFallback, Confidence::Guess);
    }
    let given_up = value.alts().iter().filter(|alt| matches!(alt.shape, Shape::List(_)) && alt.stands_for_failure());
    for origin in given_up.filter_map(|alt| alt.origin.as_ref()).filter(|origin| origin.context.catch.is_none()) {
        machine.note_mishap(origin.site, Trouble::EmptyForFailure, Confidence::Guess);
    }
}

/// Whether this is `answer?.items ?? []`, where a catch may have made the answer null and nothing else looks at it.
fn hides_failure(machine: &Machine, expr: &Expr) -> bool {
    let Kind::Binary(Operator::Or, left, right) = &expr.kind else { return false };
    let (Kind::Member(..), Kind::List(items), Some(name)) = (&left.kind, &right.kind, left.root_name()) else {
        return false;
    };
    let is_dropped =
        |answer: &Val| answer.alts().iter().any(|alt| matches!(alt.shape, Shape::Null) && alt.stands_for_failure());
    let is_asked = |function: &Function| {
        let is_it = |part: &Expr| matches!(&part.kind, Kind::Name(own) if own == name);
        count(&function.body.statements, |part| matches!(&part.kind, Kind::Not(inner) if is_it(inner))) > 0
    };
    items.is_empty()
        && machine.local(name).is_some_and(is_dropped)
        && !machine.is_tested(name)
        && !machine.frame.definition.as_deref().is_some_and(is_asked)
}
