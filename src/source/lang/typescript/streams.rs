//! What writes to stdout, and which paths never run in a stdio server.

use super::lower::intrinsic;
use crate::base::syntax::last_name;
use crate::machine::Path;
use crate::machine::ir::{Expr, Kind, Operator, Step};
use crate::machine::value::{Arguments, Shape, UNKNOWN, Val};
use crate::source::flow::Machine;
use crate::source::flow::effects::Touch;
use crate::source::flow::transport::transport_sides;

const PRINTS: &[&str] = &["log", "info", "debug", "dir", "table", "group", "count", "timeEnd"];
/// Variables that hold what the user has typed after the program's name.
const COMMAND_LINE: &[&str] = &["argv", "args", "cliArgs", "command", "cmd", "subcommand"];

pub fn call(machine: &mut Machine, path: &str, name: &str, arguments: &Arguments) -> Option<Val> {
    let path = path.strip_prefix("globalThis.").unwrap_or(path);
    let first = arguments.at(0);
    let is_frame = first.holds(2, &|shape| matches!(shape, Shape::Record(map) if map.get("jsonrpc").is_some()));
    match path.split('.').next()? {
        // The object only prints once this function has run, so the function answers for it.
        intrinsic::LENT => match first.only() {
            Some(Shape::External(print))
                if PRINTS.contains(&last_name(print)) && machine.frame.definition.is_some() =>
            {
                machine.touch_stream(Touch::LikelyLog, &format!("`{print}`"), machine.frame.statement);
            }
            _ => return Some(first),
        },
        "console" if PRINTS.contains(&name) && !is_frame => {
            _ = machine.write_to_stdout(&format!("`{path}`"), true, &first)
        }
        "process" if path == "process.stdout.write" && !is_frame => {
            machine.write_to_stdout(&format!("`{path}`"), true, &first);
        }
        "child_process" | "execa" => {
            let option = |name: &str| arguments.values().find_map(|options| options.record()?.get(name));
            let inherits = |position: usize| {
                let stream = ["stdin", "stdout"][position];
                let is_own = |given: &Val| match given.only() {
                    Some(Shape::External(path)) => path.strip_prefix("process.") == Some(stream),
                    Some(Shape::Number(number)) => *number == Some(position as i64),
                    _ => given.literal() == Some("inherit"),
                };
                match option("stdio").or(option(stream)) {
                    Some(stdio) if let Some(Shape::List(each)) = stdio.only() => {
                        each.items.get(position).is_some_and(is_own)
                    }
                    Some(stdio) => is_own(stdio),
                    // A fork gets both by default.
                    None => {
                        let is_known = |given: &Val| {
                            given.record().map_or(matches!(given.only(), Some(Shape::List(_))), |own| own.exact)
                        };
                        name == "fork"
                            && option("silent").is_none_or(|it| it.truth() == Some(false))
                            && arguments.values().skip(1).all(is_known)
                    }
                }
            };
            for (position, touch) in [(0, Touch::ChildReads), (1, Touch::ChildWrites)] {
                let what = if position == 0 { format!("`{name}`") } else { format!("the child of `{name}`") };
                if inherits(position) {
                    machine.touch_stream(touch, &what, machine.frame.statement);
                }
            }
            return None;
        }
        _ => return None,
    }
    Some(UNKNOWN)
}

pub fn leaves_stdio(machine: &Machine, path: Path) -> bool {
    match path {
        // A logger may ask for the transport at each call.
        Path::Past(test) => transport_sides(test)[1],
        Path::Arm(test, block) => {
            let leaves = matches!(block.last().map(|last| &last.step), Some(Step::Return(_)));
            transport_sides(test)[0]
                || mentions(test, &["isTTY"])
                || (machine.is_starting && (asks_for_command(test) || (leaves && mentions(test, &["help", "version"]))))
        }
        Path::Otherwise(_) | Path::Catch(_) => false,
    }
}

fn mentions(test: &Expr, names: &[&str]) -> bool {
    let mut found = false;
    test.visit(&mut |part| found |= names.iter().any(|name| part.is_named(name)));
    found && !matches!(test.kind, Kind::Not(_))
}

/// Whether the test holds only if the command line has a certain word. The code that serves counts in any case.
fn asks_for_command(test: &Expr) -> bool {
    let mut has_word = false;
    test.visit(&mut |part| has_word |= part.text().is_some());
    match &test.kind {
        Kind::Binary(Operator::Or, left, right) => asks_for_command(left) && asks_for_command(right),
        Kind::Binary(Operator::And, left, right) => asks_for_command(left) || asks_for_command(right),
        _ => has_word && mentions(test, COMMAND_LINE),
    }
}
