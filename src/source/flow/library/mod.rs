//! What libraries do alike in every language.

mod methods;

pub use self::methods::{parsed, text_method};
use super::Machine;
use crate::base::syntax::last_name;
use crate::machine::ir::{Extent, Name};
use crate::machine::text::Text;
use crate::machine::value::{Arguments, Record, RecordKind, Shape, UNKNOWN, Val};
use crate::source::sdk;

/// Each class with its base, where that is not `Exception`.
const EXCEPTION_BASES: &[(&str, &str)] = &[
    ("KeyError", "LookupError"),
    ("IndexError", "LookupError"),
    ("FileNotFoundError", "OSError"),
    ("FileExistsError", "OSError"),
    ("PermissionError", "OSError"),
    ("ConnectionError", "OSError"),
    ("TimeoutError", "OSError"),
    ("IOError", "OSError"),
    ("JSONDecodeError", "ValueError"),
    ("NotImplementedError", "RuntimeError"),
    ("NumberFormatException", "IllegalArgumentException"),
    ("IllegalArgumentException", "RuntimeException"),
    ("IllegalStateException", "RuntimeException"),
    ("UnsupportedOperationException", "RuntimeException"),
    ("NoSuchElementException", "RuntimeException"),
    ("NullPointerException", "RuntimeException"),
    ("ArithmeticException", "RuntimeException"),
    ("SecurityException", "RuntimeException"),
    ("UncheckedIOException", "RuntimeException"),
    ("ResponseStatusException", "RuntimeException"),
    ("McpException", "RuntimeException"),
    ("ToolCallException", "RuntimeException"),
    ("FileNotFoundException", "IOException"),
];
const BLOCKS: &[(&str, &str)] = &[
    ("TextContent", "text"),
    ("ImageContent", "image"),
    ("AudioContent", "audio"),
    ("EmbeddedResource", "resource"),
    ("ResourceLink", "resource_link"),
];

fn is_exception(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && (name.ends_with("Error") || name.ends_with("Exception"))
}

/// A library class, then its bases as far as they are known.
pub fn exception_lineage(name: &str) -> Vec<Name> {
    let base = |name: &&str| match EXCEPTION_BASES.iter().find(|(own, _)| own == name) {
        Some((_, base)) => Some(*base),
        None => (is_exception(name) && *name != "Exception").then_some("Exception"),
    };
    std::iter::successors(Some(name), base).map(Name::from).collect()
}

pub fn classes_of(shape: &Shape) -> Option<Vec<Name>> {
    let names: &[&str] = match shape {
        Shape::Record(record) if let RecordKind::Result(name) = &record.kind => &[name],
        Shape::Record(record) if record.kind == RecordKind::Map => &["dict", "Mapping", "Map", "Dict"],
        Shape::Record(record) if record.kind == RecordKind::Block("text") => {
            &["TextContent", "ContentBlock", "Content"]
        }
        Shape::Text(text) if text.is_empty().is_some() => &["str", "String"],
        Shape::List(_) => &["list", "List", "Sequence", "Iterable", "Collection"],
        Shape::Tuple(_) => &["tuple", "Sequence", "Iterable", "Collection"],
        Shape::Opaque(object) => return crate::source::lang::python::objects::lineage(object),
        Shape::Bool(_) => &["bool", "int", "Boolean"],
        _ => return None,
    };
    Some(names.iter().map(|name| Name::from(*name)).collect())
}

pub fn block_kind(class: &str) -> Option<&'static str> {
    BLOCKS.iter().find(|(own, _)| *own == class).map(|(_, kind)| *kind)
}

pub fn exception(class: &str, arguments: &Arguments) -> Val {
    let worded = arguments.values().find_map(|value| match value.only() {
        Some(Shape::Number(_)) => None,
        Some(Shape::Record(data)) => data.get("message").cloned().or(Some(UNKNOWN)),
        _ => Some(value.clone()),
    });
    let message = worded.map(|message| ("message".into(), Text::joined([&message]).into()));
    Record::new(RecordKind::Exception(exception_lineage(class).into()), message.into_iter().collect()).into()
}

impl Machine<'_> {
    pub fn call_library(&mut self, path: &Name, arguments: &Arguments, at: Extent) -> Val {
        let name = last_name(path);
        self.notice_sent(arguments);
        let known = self.host.runtime.call_library(self, path, name, arguments, at);
        known.unwrap_or_else(|| {
            if is_exception(name) || sdk::is_exception(self.host.language, path) {
                return exception(name, arguments);
            }
            self.run_callbacks(arguments, at);
            // A class, or a factory such as `boto3.client`, gives an object that is surely not the project's.
            let makes_object = path.contains('.') || name.starts_with(char::is_uppercase);
            if makes_object { Shape::Foreign(path.clone()).into() } else { UNKNOWN }
        })
    }

    /// A library may call the lambdas that it gets, and what they throw is its own affair.
    pub fn run_callbacks(&mut self, arguments: &Arguments, at: Extent) {
        for callback in
            arguments.values().filter(|value| value.closure().is_some_and(|own| own.function.name.is_empty()))
        {
            self.catching(|machine| machine.call_back(callback, &Arguments::unknown(), at));
        }
    }
}
