//! Pino, winston and dotenv, which write to stdout unless they are told otherwise.

use crate::machine::ir::{Kind, Operator, visit_expressions};
use crate::machine::text::Text;
use crate::machine::value::{Arguments, Record, Shape, UNKNOWN, Val};
use crate::source::flow::Machine;
use crate::source::flow::effects::Touch;

/// A stream of pino that ends in stdout.
const TO_STDOUT: &str = "{stdout}";

pub fn call(machine: &mut Machine, path: &str, arguments: &Arguments) -> Option<Val> {
    let first = arguments.at(0);
    let given = arguments.positional.first();
    let stream = |is_stdout: bool| Shape::Foreign(if is_stdout { TO_STDOUT } else { path }.into()).into();
    match path {
        "pino.destination" => {
            return Some(stream(
                given.is_none() || is_stdout(&first) || ["dest", "fd"].iter().all(|it| leads_to_stdout(&first, it)),
            ));
        }
        "pino.transport" => return Some(stream(is_stdout_transport(&first))),
        "pino.multistream" => {
            let mut all = first.shapes().flat_map(Shape::parts);
            return Some(stream(all.any(|it| is_stdout(it.record().and_then(|own| own.get("stream")).unwrap_or(it)))));
        }
        "pino-pretty" => return Some(stream(given.is_none() || leads_to_stdout(&first, "destination"))),
        "pino" | "pino.pino" | "pino.default" => {
            let options = first.record().filter(|options| options.exact);
            let writes = match &arguments.positional[..] {
                [] => true,
                [_] if let Some(options) = options => options.get("transport").is_none_or(is_stdout_transport),
                // A transport takes the place of the stream.
                [_, stream] if let Some(transport) = options.and_then(|options| options.get("transport")) => {
                    is_stdout_transport(transport) && (transport.truth() == Some(true) || is_stdout(stream))
                }
                [.., last] => is_stdout(last),
            };
            if writes && !options.is_some_and(|options| is_silent(options)) {
                note(machine, "pino's log", true);
            }
        }
        "winston.transports.Console" if given.is_none() => note(machine, "winston's console log", true),
        "winston.transports.Console" => {
            let options = first.record().filter(|options| options.exact && !is_silent(options))?;
            let lists = ["stderrLevels", "consoleWarnLevels"].into_iter().filter_map(|name| options.get(name));
            let mut lacks = |level: &str| {
                let level = Text::of(level).into();
                lists
                    .clone()
                    .all(|it| matches!(it.only(), Some(Shape::List(_))) && machine.contains(it, &level) == Some(false))
            };
            // The logger's own level may leave only those that go to stderr.
            let is_sure = lists.clone().next().is_none();
            if lacks("info") || lacks("error") {
                note(machine, "winston's console log", is_sure);
            }
        }
        "winston.transports.Stream"
            if first.record().is_some_and(|it| !is_silent(it) && it.get("stream").is_some_and(is_stdout)) =>
        {
            note(machine, "winston's log", true);
        }
        "dotenv.config" | "dotenv.configDotenv" => {
            let is_loud =
                |options: &Record| options.exact && options.get("quiet").is_none_or(|it| it.truth() == Some(false));
            let is_set = || machine.file().semantics().has_code("DOTENV_CONFIG_QUIET");
            if (given.is_none() || first.record().is_some_and(|it| is_loud(it))) && !is_set() {
                // Earlier versions say nothing, and later ones use stderr.
                let touch = Touch::LogInVersion { package: "npm:dotenv", major: 17 };
                machine.touch_stream(touch, "the start-up line of dotenv 17", machine.frame.statement);
            }
        }
        _ => return None,
    }
    Some(UNKNOWN)
}

fn is_silent(options: &Record) -> bool {
    options.get("level").and_then(Val::literal) == Some("silent")
        || options.get("enabled").is_some_and(|enabled| enabled.truth() != Some(true))
        || options.get("silent").is_some_and(|silent| silent.truth() != Some(false))
}

fn is_stdout(stream: &Val) -> bool {
    match stream.only() {
        Some(Shape::External(path) | Shape::Foreign(path)) => ["process.stdout", TO_STDOUT].contains(&&**path),
        other => other.and_then(Shape::number) == Some(1),
    }
}

/// Whether these options leave the member out, or name stdout in it.
fn leads_to_stdout(options: &Val, member: &str) -> bool {
    options.record().is_some_and(|options| options.get(member).map_or(options.exact, is_stdout))
}

/// With no transport, pino writes there itself.
fn is_stdout_transport(transport: &Val) -> bool {
    let is_stdout_target = |target: &Record| {
        matches!(target.get("target").and_then(Val::literal), Some("pino-pretty" | "pino/file"))
            && target.get("options").is_none_or(|options| leads_to_stdout(options, "destination"))
    };
    transport.shapes().all(|shape| match shape {
        Shape::Null | Shape::Absent => true,
        Shape::Record(own) => {
            let mut targets = own.get("targets").into_iter().flat_map(Val::shapes).flat_map(Shape::parts);
            is_stdout_target(own) || targets.any(|target| target.record().is_some_and(|it| is_stdout_target(it)))
        }
        _ => false,
    })
}

/// A set-up that depends on a test may be for development only.
fn note(machine: &mut Machine, what: &str, is_sure: bool) {
    let (statement, module) = (machine.frame.statement, &machine.host.units.all[machine.frame.statement.unit].module);
    let is_plain = module.body.iter().find(|own| own.at == statement.at).is_some_and(|own| {
        let mut chooses = false;
        visit_expressions(std::slice::from_ref(own), &mut |part| {
            chooses |= matches!(part.kind, Kind::Choice(_) | Kind::Binary(Operator::And, ..));
        });
        !chooses
    });
    machine.touch_stream(if is_sure && is_plain { Touch::Log } else { Touch::LikelyLog }, what, statement);
}
