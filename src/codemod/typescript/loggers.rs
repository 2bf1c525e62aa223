//! Takes pino, winston and dotenv off stdout.

use super::literal::appended;
use super::nodes::Code;
use super::style::Style;
use crate::base::edit::Edit;

const PINO: &[&str] = &["pino", "pino.pino", "pino.default"];
const WINSTON_LEVELS: &str = r#"["error", "warn", "info", "http", "verbose", "debug", "silly"]"#;

/// The edits for each call in the statement that leaves a log on stdout. `None` if one of them has no sure edit.
pub fn off_stdout(statement: Code) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    for call in statement.own_calls() {
        let Some(path) = call.callee().and_then(Code::library_path) else { continue };
        edits.extend(match &*path {
            pino if PINO.contains(&pino) => of_pino(call, pino)?,
            "dotenv.config" | "dotenv.configDotenv" => with_option(
                call,
                |options| match options.value_of("debug") {
                    // That prints in any case.
                    Some(debug) if !debug.is(&["false"]) => None,
                    _ => set(options, "quiet", "true"),
                },
                "quiet: true",
            )?,
            "winston.transports.Console" => {
                let levels = winston_levels(statement)?;
                let change = |options: Code| match options.value_of("stderrLevels") {
                    Some(own) if !own.is(&["array"]) => Some(Vec::new()),
                    _ => set(options, "stderrLevels", &levels),
                };
                with_option(call, change, &format!("stderrLevels: {levels}"))?
            }
            "winston.transports.Stream" => stream(literal(*call.arguments().first()?)?.value_of("stream")?)?,
            _ => Vec::new(),
        });
    }
    Some(edits)
}

/// The code itself, or the value of the constant that it names.
fn literal(code: Code<'_>) -> Option<Code<'_>> {
    let Some(declarator) = code.bare().declarator() else { return Some(code.bare()) };
    let is_constant =
        declarator.parent()?.text().starts_with("const ") && declarator.spelt("name") == code.bare().text();
    // It stands before its use, so no chain of constants is a circle.
    declarator.value().filter(|_| is_constant && declarator.end() <= code.start()).map(Code::bare)
}

/// An object that has no members but those in sight.
fn object(code: Code<'_>) -> Option<Code<'_>> {
    literal(code).filter(|it| it.is(&["object"]) && it.children().iter().all(|it| !it.is(&["spread_element"])))
}

fn set(options: Code, key: &str, value: &str) -> Option<Vec<Edit>> {
    match options.member(key) {
        Some(member) => Some(vec![Edit::replace(member.field("value")?.range(), value)]),
        None => appended(options, &format!("{key}: {value}")),
    }
}

/// Changes the options that are the call's first argument, or gives it some with this member.
fn with_option(call: Code, change: impl Fn(Code) -> Option<Vec<Edit>>, member: &str) -> Option<Vec<Edit>> {
    match call.arguments().first() {
        Some(options) => change(object(*options)?),
        None => Some(vec![call.with_argument(&format!("{{ {member} }}"))]),
    }
}

/// A logger may have levels of its own, and those that are not named stay on stdout.
fn winston_levels(statement: Code) -> Option<String> {
    let mut own =
        Code::root(statement.file).walk().filter(|it| it.is(&["object"])).filter_map(|it| it.value_of("levels"));
    match own.next() {
        None => Some(Style::around(statement).spell(WINSTON_LEVELS)),
        Some(levels) => {
            let is_here = statement.range().contains(&levels.start()) && own.next().is_none();
            let is_name = levels.walk().all(|it| it.kind().contains("identifier") || it.is(&["member_expression"]));
            (is_here && is_name).then(|| format!("Object.keys({})", levels.text()))
        }
    }
}

fn of_pino(call: Code, path: &str) -> Option<Vec<Edit>> {
    // Only the module itself surely has `destination`, which writes at once as pino's default does.
    let own = call.callee().filter(|it| path == "pino" && it.is(&["identifier"]));
    let stderr = own.map_or("process.stderr".to_owned(), |pino| format!("{}.destination(2)", pino.text()));
    let (options, given) = match call.arguments()[..] {
        [] => (None, None),
        [only] if let Some(options) = object(only) => (Some(options), None),
        [only] => (None, Some(only)),
        [options, given, ..] => (object(options), Some(given)),
    };
    let transport = options.and_then(|it| it.value_of("transport"));
    let mut edits = transport.map_or(Some(Vec::new()), of_transport)?;
    match given {
        Some(given) => edits.extend(stream(given)?),
        // A transport that is there takes the place of the stream.
        None if transport.and_then(object).is_none() => edits.push(call.with_argument(&stderr)),
        None => {}
    }
    Some(edits)
}

fn of_transport(code: Code) -> Option<Vec<Edit>> {
    let all = |parts: Vec<Code>| Some(parts.into_iter().map(of_transport).collect::<Option<Vec<_>>>()?.concat());
    let Some(transport) = object(code) else {
        let code = literal(code)?;
        return match code.kind() {
            "undefined" | "null" => Some(Vec::new()),
            "ternary_expression" => all(vec![code.field("consequence")?, code.field("alternative")?]),
            _ => None,
        };
    };
    if let Some(targets) = transport.value_of("targets") {
        return all(Some(targets).filter(|it| it.is(&["array"]))?.children());
    }
    match (transport.value_of("target")?.text().trim_matches(['"', '\'']), transport.value_of("options")) {
        ("pino-pretty" | "pino/file", Some(options)) => to_descriptor(object(options)?, "destination"),
        ("pino-pretty" | "pino/file", None) => appended(transport, "options: { destination: 2 }"),
        _ => Some(Vec::new()),
    }
}

fn to_descriptor(options: Code, key: &str) -> Option<Vec<Edit>> {
    options.value_of(key).map_or_else(|| set(options, key, "2"), stream)
}

/// No edit for a stream that leads elsewhere.
fn stream(code: Code) -> Option<Vec<Edit>> {
    let (own, first) = (literal(code)?, literal(code)?.arguments().first().copied());
    let options = first.and_then(object);
    match (own.text(), own.callee().and_then(Code::library_path).as_deref()) {
        // Other code may use a constant that only names stdout.
        ("1", _) => Some(vec![Edit::replace(code.range(), "2")]).filter(|_| code.bare() == own),
        ("process.stdout", _) => {
            Some(vec![Edit::replace(own.range(), "process.stderr")]).filter(|_| code.bare() == own)
        }
        (_, Some("pino.transport")) => of_transport(first?),
        (_, Some("pino-pretty")) => with_option(own, |options| to_descriptor(options, "destination"), "destination: 2"),
        (_, Some("pino.destination")) => match options {
            Some(options) => to_descriptor(options, if options.member("fd").is_some() { "fd" } else { "dest" }),
            None => first.map_or(Some(vec![own.with_argument("2")]), stream),
        },
        (_, Some("pino.multistream")) => {
            let each = literal(first?)?.children().into_iter().map(|it| stream(it.value_of("stream").unwrap_or(it)));
            Some(each.collect::<Option<Vec<_>>>()?.concat())
        }
        _ => Some(Vec::new()),
    }
}
