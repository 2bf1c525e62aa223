//! What the analysis knows of the way from a statement to the SDK. A fix is made from this, with no second analysis.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::machine::ir::{Class, Function, Name};
use crate::source::Span;
use crate::source::contract::{Layer, Target, Value};
use crate::source::sdk::Repair;

/// One tool, as its handler serves it.
#[derive(Debug, Clone)]
pub struct Served {
    /// `None` for a name that is only known at run time.
    pub tool: Option<String>,
    pub target: Target,
    pub layer: Layer,
    /// The function as its author wrote it.
    pub handler: Definition,
    /// A decorator stands between the handler and the SDK.
    pub is_wrapped: bool,
    /// The code that registers the handler.
    pub registration: Span,
    /// The project's own exception for a failed call, if this tool raises one with a text that then arrives.
    pub own_exception: Option<Name>,
    pub server: Arc<Host>,
    pub routes: Vec<Route>,
    /// All that it may send besides the failures among `routes`.
    pub answers: Vec<Payload>,
    /// Where results are literals: each statement that has one of its results as its only value.
    pub holders: Vec<Span>,
}

impl Served {
    pub fn repair(&self) -> Repair {
        self.target.repair(self.layer)
    }
}

#[derive(Debug, Clone)]
pub struct Definition {
    pub span: Span,
    pub function: Arc<Function>,
    pub class: Option<Arc<Class>>,
}

/// The server that a tool runs on.
#[derive(Debug, Clone, Default)]
pub struct Host {
    /// The absolute folder of its build file.
    pub root: PathBuf,
    /// The file that makes it, or that routes its calls.
    pub file: Option<PathBuf>,
    /// Where a boundary would be installed. Empty if there is one, or if no place is known.
    pub installs: Vec<Install>,
    /// The package has a boundary already.
    pub helper: Option<Helper>,
    /// A boundary looks at this tool's results.
    pub has_boundary: bool,
    /// Every tool of the package was found, under the name that a client calls it by.
    pub knows_all_tools: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Install {
    /// The statement after which the server is ready for it.
    pub after: Span,
    pub follows_definition: bool,
    /// The code that names the server there.
    pub server: String,
}

/// The code of a boundary in the project.
#[derive(Debug, Clone)]
pub struct Helper {
    pub file: PathBuf,
    /// The function that marks a failure, if it has one.
    pub marker: Option<Name>,
}

/// The way from one faulty statement to the SDK.
#[derive(Debug, Clone)]
pub struct Route {
    pub statement: Span,
    /// What the statement makes.
    pub made: Value,
    /// The statement makes nothing else, whichever path leads to it.
    pub is_whole: bool,
    /// What it makes is what the SDK gets, and not a part of that.
    pub is_sent_as_it_is: bool,
    /// What it makes is one of several values that a part of the result may have.
    pub is_inner: bool,
    pub is_failure: bool,
    /// It is no mere guess that this call has failed.
    pub is_sure: bool,
    /// The client gets an error or nothing, and never the value.
    pub is_refused: bool,
    /// The SDK sends the value as JSON text, although it was meant as a result or a block.
    pub is_mangled: bool,
    /// The statement runs where something has gone wrong: in a catch, or under a failed check.
    pub follows_trouble: bool,
    /// The project's own code reads the error flag of this result.
    pub flag_is_read: bool,
    /// The statement that makes the value which the SDK gets.
    pub exit: Span,
    /// That value is all that the statement returns or assigns.
    pub exit_is_whole: bool,
    /// It stands in a catch, and gives no tool an answer.
    pub exit_only_fails: bool,
    /// The first statement that had that value, which may be in a helper.
    pub builder: Span,
    /// Where results are literals: the statements from `exit` to `builder`.
    pub holders: Vec<Span>,
    /// The call that turns the failure into JSON text on its way.
    pub serialiser: Option<Span>,
    /// The expressions whose value is this failure on every path, and then the tool's whole answer. The nearest to
    /// the tool comes first.
    pub sources: Vec<Source>,
    pub payload: Payload,
    /// For an answer that lacks `structuredContent`, and whose only block is JSON text.
    pub text_fit: Option<Fit>,
}

/// How data goes with a tool's output schema, where nothing shows that it breaks it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// It is an object with all the required members, and with no others than the schema's.
    SameMembers,
    Unknown,
}

#[derive(Debug, Clone)]
pub struct Source {
    pub expression: Span,
    pub statement: Span,
    pub within: Definition,
    /// It is one arm of a conditional expression, whose other arm may be an answer.
    pub is_arm: bool,
    /// Its value is the SDK's result type.
    pub is_result: bool,
    pub is_text: bool,
}

/// What an answer says, without the blocks and the JSON text around it.
#[derive(Debug, Clone, PartialEq)]
pub enum Payload {
    Unknown,
    /// `is_whole`: nothing follows the prefix.
    Text {
        prefix: String,
        is_whole: bool,
    },
    /// A map, or an object of `class`. Each field has its possible values; `None` is one that is not known.
    Fields {
        class: Option<Span>,
        fields: Vec<(Name, Vec<Option<Json>>)>,
        is_exact: bool,
    },
    Other,
}
