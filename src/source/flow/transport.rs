//! Which paths never run in a stdio server: those that serve HTTP, and those that end the process.

use super::Machine;
use super::guards::swapped;
use crate::machine::Path;
use crate::machine::ir::{Block, Expr, Kind, Step, visit_expressions};
use crate::machine::value::{Record, RecordKind};

const HTTP_NAMES: &[&str] = &["sse", "http", "streamable-http", "streamable_http", "streamablehttp", "streamable"];
const HTTP_SERVING: &[&str] = &["run_sse", "run_streamable", "run_http"];
const PROCESS_EXITS: &[&str] = &["exit", "_exit"];

impl Machine<'_> {
    pub(super) fn leaves_stdio(&self, path: Path) -> bool {
        match path {
            Path::Catch(catch) if catch.classes.iter().any(|class| class.is_named("KeyboardInterrupt")) => true,
            _ if !self.is_starting => false,
            Path::Arm(test, block) => match transport_sides(test) {
                [false, false] => self.serves_elsewhere(block),
                [on_http, _] => on_http,
            },
            Path::Past(test) => transport_sides(test)[1],
            Path::Otherwise(block) => self.serves_elsewhere(block),
            Path::Catch(catch) => self.serves_elsewhere(&catch.body),
        }
    }

    /// Whether this field names the transport, and the launch may give it another value than its default.
    pub fn may_choose_transport(&mut self, object: &Record, field: &str) -> bool {
        let RecordKind::Object(class) = object.kind else { return false };
        let is_transport = ["transport", "TRANSPORT"].iter().any(|word| field.contains(word));
        let has_default = |machine: &Self| {
            machine.classes[class].definition.fields().any(|(name, value, _)| **name == *field && value.is_some())
        };
        is_transport
            && has_default(self)
            && (!object.exact || self.lineage(class).iter().any(|name| name.ends_with("BaseSettings")))
    }

    /// Whether the block serves HTTP, or ends the process as `--version` does.
    fn serves_elsewhere(&self, block: &Block) -> bool {
        let Some(last) = block.last() else { return false };
        let (mut on_http, mut runs, mut names_http, mut names_stdio) = (false, false, false, false);
        visit_expressions(block, &mut |part| {
            let (Kind::Name(word) | Kind::Member(_, word) | Kind::Text(word)) = &part.kind else { return };
            names_stdio |= word.contains("stdio");
            match &part.kind {
                Kind::Text(_) => names_http |= HTTP_NAMES.contains(&&**word),
                _ => on_http |= &**word == "uvicorn" || HTTP_SERVING.iter().any(|call| word.contains(call)),
            }
            runs |= matches!(part.kind, Kind::Member(..)) && word.starts_with("run");
        });
        let exits = || match &last.step {
            Step::Evaluate(call) => PROCESS_EXITS.iter().any(|name| call.is_named(name)),
            Step::Raise(error) => error.iter().any(|error| error.is_named("SystemExit") || error.is_named("Exit")),
            Step::Try { body, .. } => self.serves_elsewhere(body),
            Step::Return(_) => self.frame.definition.as_ref().is_some_and(|function| &*function.name == "main"),
            _ => false,
        };
        !names_stdio && (on_http || if runs { names_http } else { exits() })
    }
}

/// Whether the side where the test holds, and the other one, are for HTTP.
pub fn transport_sides(test: &Expr) -> [bool; 2] {
    if let Kind::Not(inner) = &test.kind {
        return swapped(transport_sides(inner));
    }
    let (mut http, mut stdio) = (false, false);
    test.visit(&mut |part| {
        let (Kind::Name(name) | Kind::Member(_, name) | Kind::Text(name)) = &part.kind else { return };
        if let Some(transport) = transport_in(name) {
            *if transport == "stdio" { &mut stdio } else { &mut http } = true;
        }
    });
    [http && !stdio, stdio && !http]
}

/// `sse` of `USE_SSE`, `sseMode` or `"sse"`.
fn transport_in(name: &str) -> Option<String> {
    // Every test asks this, and few names have the first letters of a transport.
    let starts_one = |three: &[u8]| [b"sse", b"htt", b"str", b"std"].iter().any(|it| three.eq_ignore_ascii_case(*it));
    name.as_bytes().windows(3).any(starts_one).then_some(())?;
    let name = name.to_lowercase().replace(['-', '_'], "");
    let name = ["use", "is", "transport"].iter().fold(&*name, |name, word| name.strip_prefix(word).unwrap_or(name));
    let name = ["mode", "enabled", "transport"].iter().fold(name, |name, word| name.strip_suffix(word).unwrap_or(name));
    (name == "stdio" || HTTP_NAMES.contains(&name)).then(|| name.to_owned())
}
