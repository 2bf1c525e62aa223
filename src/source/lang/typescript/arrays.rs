//! The methods of arrays that take a function, and those that give a part of the array.

use super::library::run_callbacks;
use crate::machine::ir::{Expr, Extent};
use crate::machine::text::Text;
use crate::machine::value::{Arguments, Length, List, Shape, UNKNOWN, Val};
use crate::machine::{MethodCall, extended};
use crate::source::flow::Machine;

/// `None` for any other method. An object of unknown class with such a method is taken for an array.
pub fn method(machine: &mut Machine, array: &Shape, call: MethodCall) -> Option<Val> {
    let MethodCall { object, name, arguments, at, .. } = call;
    let (all, first) = (Val::from(array.clone()), arguments.at(0));
    let list = if let Shape::List(list) = array { Some(list) } else { None };
    let is_callback = first.shapes().any(|shape| matches!(shape, Shape::Function(_) | Shape::Pending(_)));
    let part_of = |list: &List| Val::list(list.items.clone(), list.length.max(Length::Unsure));
    Some(match (&**name, list) {
        ("map" | "forEach" | "flatMap", _) if is_callback => {
            let each = machine.unrolled(&all);
            let length = match (&each, list) {
                (Some(_), Some(list)) => list.length,
                _ => machine.length_of(object, &all),
            };
            let items = each.unwrap_or_else(|| vec![machine.item_of(&all)]);
            let made = items.into_iter().map(|item| apply(machine, &first, item, at));
            let made: Vec<Val> = made.filter(|item| !item.alts().is_empty()).collect();
            match &**name {
                "map" if !made.is_empty() => Val::list(made, length),
                "flatMap" => joined(Val::list(Vec::new(), Length::Unsure), &made),
                _ => UNKNOWN,
            }
        }
        ("filter" | "find", Some(list)) if is_callback && let Some(each) = machine.unrolled(&all) => {
            let (mut kept, mut is_sure) = (Vec::new(), list.length == Length::Exact);
            for item in each {
                let truth = apply(machine, &first, item.clone(), at).truth();
                if truth == Some(true) && &**name == "find" {
                    return Some(item);
                }
                is_sure &= truth.is_some();
                kept.extend((truth != Some(false)).then_some(item));
            }
            match &**name {
                "find" => Val::any_of(kept.into_iter().chain([if is_sure { Shape::Null.into() } else { UNKNOWN }])),
                _ => Val::list(kept, if is_sure { Length::Exact } else { Length::Unsure }),
            }
        }
        ("reduce", Some(_)) if is_callback && arguments.positional.len() == 2 && all.holds_code() => {
            let table = machine.unrolled(&all)?.into_iter().fold(arguments.at(1), |table, item| {
                machine.call_back(&first, &Arguments::of(vec![table, item, Shape::Number(None).into(), UNKNOWN]), at)
            });
            Some(table).filter(Val::holds_code).map_or(UNKNOWN, |table| table.widened())
        }
        ("filter", Some(list)) => {
            run_callbacks(machine, arguments, at);
            let is_set = |item: &Val| Some(item.keeping(|alt| !matches!(alt.shape, Shape::Null | Shape::Bool(_))));
            Val::list(
                list.items.iter().filter_map(is_set).filter(|item| !item.alts().is_empty()).collect(),
                Length::Unsure,
            )
        }
        ("slice" | "splice", Some(list)) => part_of(list),
        ("sort" | "toSorted" | "reverse" | "values", Some(_)) => all,
        ("flat", Some(list)) => joined(Val::list(Vec::new(), list.length), &list.items),
        ("concat", Some(_)) => joined(all, &arguments.positional),
        ("includes", Some(_)) => Val::boolean(machine.contains(&all, &first)),
        ("join", Some(list)) => {
            let opening = list.items.first().filter(|_| list.length <= Length::NonEmpty);
            let may_be_blank = list.length == Length::MayBeEmpty && !is_never_empty(object);
            Text { may_be_blank, ..Text::joined(opening.into_iter().chain([&UNKNOWN])) }.into()
        }
        ("join", None) if !matches!(array, Shape::Foreign(_)) => Text::unknown().into(),
        _ => return None,
    })
}

/// Whether the array comes from a text or an object, and not from a search.
fn is_never_empty(array: &Expr) -> bool {
    let mut found = false;
    array.visit(&mut |part| found |= ["split", "entries", "keys"].iter().any(|name| part.is_named(name)));
    found
}

fn apply(machine: &mut Machine, function: &Val, item: Val, at: Extent) -> Val {
    machine.call_back(function, &Arguments::of(vec![item, Shape::Number(None).into(), UNKNOWN]), at)
}

/// The list with each of `more` added: the items of an array, and any other value itself.
fn joined(list: Val, more: &[Val]) -> Val {
    more.iter().fold(list, |list, one| {
        let is_item = matches!(one.only(), Some(Shape::Record(_) | Shape::Text(_) | Shape::Function(_)));
        let items = if is_item { Val::list(vec![one.clone()], Length::Exact) } else { one.clone() };
        list.reshaped(|shape| extended(shape, &items))
    })
}
