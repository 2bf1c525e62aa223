//! The boundary that `fix` adds to a project: code that flags failures where the SDK receives results.
//!
//! It is known by the names of its functions. Its test for a failure is run, so a changed test is understood.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Machine;
use super::payload::{Unwrapping, address, layers, with_fresh_core};
use crate::machine::ir::{Expr, Function, Kind, Name, Step};
use crate::machine::text::Text;
use crate::machine::value::{Arguments, Closure, Record, RecordKind, Shape, Site, UNKNOWN, UnitId, Val};

const FLAG: &str = "isError";

pub mod names {
    /// Python's marker, and what it is called where that name is taken.
    pub const MARKERS: [&str; 2] = ["failure", "tool_failure"];
    pub const TEST: &str = "is_tool_failure";
    pub const INSTALLER: &str = "flag_tool_failures";
    pub const WATCH: &str = "watch_tool_failures";
    pub const GATE: &str = "with_error_flag";
    pub const UNWRAPPER: &str = "_plain_answer";

    pub const SCRIPT_GATE: &str = "withErrorFlag";
    pub const SCRIPT_TEST: &str = "isToolFailure";

    pub const JAVA_CLASS: &str = "ToolFailures";
    pub const JAVA_MARKER: &str = "of";
    pub const JAVA_TRACER: &str = "asText";
    pub const JAVA_TEST: &str = "isFailure";
    pub const JAVA_GATE: &str = "flagged";
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Functions of a module, which are installed on a server. They see each answer as JSON.
    Functions,
    /// A class for the whole package, which each tool uses. It sees the objects themselves.
    Class,
    /// A gate and a test in each file that needs them. They see each answer as JSON.
    OwnGates,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Marker,
    /// Marks the JSON text of a value, if that value is a failure.
    Tracer,
    Test,
    /// Puts a boundary around every tool of a server.
    Installer,
    /// A boundary for the one value that it is given.
    Gate,
    /// The same, with a test that no other file shares.
    OwnGate,
    /// Gives its argument back, as far as the analysis cares.
    Plumbing,
}

#[derive(Default)]
pub struct Boundary {
    /// Each helper's test, with its file.
    tests: Vec<(PathBuf, Rc<Closure>)>,
    /// The statements that make the servers which have it.
    pub installed_at: FxHashSet<Site>,
    pub is_installed: bool,
    /// By address. Keeping each value keeps its address from being used again.
    marked: FxHashMap<usize, Shape>,
    /// What has passed a gate in the running tool.
    pub gated: FxHashMap<usize, Shape>,
    /// The `content` of each result that has passed a gate with a test of its own, and that test.
    tested: FxHashMap<usize, (Shape, Rc<Closure>)>,
}

impl Boundary {
    pub fn is_marked(&self, core: &Shape) -> bool {
        address(core).is_some_and(|address| self.marked.contains_key(&address))
    }
}

/// A result that has passed a gate has a place for the flag. Code that sets it or builds a new result takes that away.
fn with_open_flag(shape: &Shape) -> Shape {
    match shape {
        Shape::Record(result) if result.get(FLAG).is_none_or(|flag| flag.truth() == Some(false)) => {
            Shape::Record(result.with(FLAG, Shape::Absent.into()).into())
        }
        other => other.clone(),
    }
}

impl Machine<'_> {
    /// Whether the flag that a gate has set would still be in this result. Code that reads the flag may pass it on.
    pub fn keeps_flag(&self, result: &Shape) -> bool {
        let Shape::Record(result) = result else { return true };
        let is_open = |flag: &Shape| matches!(flag, Shape::Absent) || flag.truth() != Some(false);
        result.get(FLAG).is_some_and(|flag| flag.shapes().any(is_open)) || !self.host.effects.flags_read.is_empty()
    }

    pub fn boundary_is(&self, form: Form) -> bool {
        self.host.dialect.boundary == Some(form)
    }

    fn role(&self, closure: &Closure) -> Option<Role> {
        let (name, form) = (&*closure.function.name, self.host.dialect.boundary?);
        if form == Form::Class {
            let role = match name {
                names::JAVA_MARKER => Role::Marker,
                names::JAVA_TRACER => Role::Tracer,
                names::JAVA_TEST => Role::Test,
                names::JAVA_GATE => Role::Gate,
                _ => return None,
            };
            return (&*self.classes[closure.class?].definition.name == names::JAVA_CLASS).then_some(role);
        }
        if form == Form::OwnGates {
            (name == names::SCRIPT_GATE).then_some(())?;
            return self.defined_at_top(self.scopes[closure.scope].unit, names::SCRIPT_TEST).map(|_| Role::OwnGate);
        }
        let role = match name {
            _ if names::MARKERS.contains(&name) => Role::Marker,
            names::INSTALLER => Role::Installer,
            names::GATE => Role::Gate,
            names::WATCH | names::UNWRAPPER => Role::Plumbing,
            _ => return None,
        };
        let is_at_top =
            closure.class.is_none() && self.defined_at_top(self.scopes[closure.scope].unit, names::TEST).is_some();
        is_at_top.then_some(role)
    }

    fn defined_at_top(&self, unit: UnitId, name: &str) -> Option<&Function> {
        self.host.units.all[unit].module.body.iter().find_map(|statement| match &statement.step {
            Step::Define(function) if &*function.name == name => Some(&**function),
            _ => None,
        })
    }

    pub fn is_part_of_boundary(&self, closure: &Closure) -> bool {
        self.role(closure).is_some()
    }

    /// What a call of one of the boundary's functions gives. `None` for any other function.
    pub fn call_boundary(&mut self, closure: &Closure, arguments: &Arguments) -> Option<Val> {
        let (role, given) = (self.role(closure)?, arguments.at(0));
        self.note_boundary(closure);
        match role {
            Role::Marker => {
                let (unwrapping, marked) = (self.unwrapping(), &mut self.host.boundary.marked);
                return Some(given.reshaped(|shape| {
                    with_fresh_core(shape, unwrapping, &mut |core| {
                        marked.extend(address(core).map(|address| (address, core.clone())));
                    })
                }));
            }
            Role::Tracer => {
                return Some(arguments.at(1).reshaped(|shape| match shape {
                    Shape::Text(text) => Shape::Text(Text { is_traced: true, ..(**text).clone() }.into()),
                    other => other.clone(),
                }));
            }
            Role::Installer => {
                self.host.boundary.is_installed = true;
                let servers = given.shapes().filter_map(|shape| match shape {
                    Shape::Server(server) => self.host.registry.servers[*server].home.as_ref(),
                    _ => None,
                });
                self.host.boundary.installed_at.extend(servers.map(|home| home.statement));
            }
            Role::Gate | Role::Test => {
                let passing = given.shapes().filter_map(|shape| Some((address(shape)?, shape.clone())));
                self.host.boundary.gated.extend(passing);
            }
            Role::OwnGate => {
                let test = self.scopes[closure.scope].variables.get(names::SCRIPT_TEST)?.closure()?.clone();
                let results =
                    given.shapes().filter_map(|shape| if let Shape::Record(it) = shape { Some(it) } else { None });
                for content in results.filter_map(|result| result.get("content")).flat_map(Val::shapes) {
                    self.host.boundary.tested.extend(address(content).map(|at| (at, (content.clone(), test.clone()))));
                }
                return Some(given.reshaped(with_open_flag));
            }
            Role::Plumbing => {}
        }
        // Whether a value is a failure is decided for each exit, once the tool has run.
        Some(if role == Role::Test { Shape::Bool(Some(false)).into() } else { given })
    }

    /// Whether the expression is `ToolFailures.class`.
    pub fn is_boundary_class(&mut self, literal: &Expr) -> bool {
        let Kind::Other(parts) = &literal.kind else { return false };
        let class = parts
            .first()
            .filter(|own| own.is_named(names::JAVA_CLASS))
            .and_then(|own| self.evaluate(own).only()?.class());
        let test = class.and_then(|class| self.methods(class, names::JAVA_TEST, None));
        test.as_ref().and_then(Val::closure).inspect(|test| self.note_boundary(test)).is_some()
    }

    /// Remembers the test of the boundary that `member` belongs to.
    fn note_boundary(&mut self, member: &Closure) {
        let file = self.host.units.span(self.function_site(member)).file;
        if self.host.boundary.tests.iter().all(|(known, _)| *known != file) {
            let test = match member.class {
                Some(class) => self.methods(class, names::JAVA_TEST, None),
                None => self.scopes[member.scope].variables.get(names::TEST).cloned(),
            };
            self.host.boundary.tests.extend(test.as_ref().and_then(Val::closure).map(|test| (file, test.clone())));
        }
    }

    /// The test for the server in this file: its own, or else that of a helper which stands in no other server's file.
    pub fn boundary_test(&self, server: Option<&Path>) -> Option<&Rc<Closure>> {
        let is_shared = |test: &Closure| {
            let unit = self.function_site(test).unit;
            self.boundary_is(Form::Class) || !self.serves(unit)
        };
        let own = self.host.boundary.tests.iter().find(|(file, _)| Some(&**file) == server);
        own.or_else(|| self.host.boundary.tests.iter().find(|(_, test)| is_shared(test))).map(|(_, test)| test)
    }

    /// Whether the file makes a server, or answers `tools/call` by hand.
    fn serves(&self, unit: UnitId) -> bool {
        self.host.registry.homes.iter().any(|home| home.statement.unit == unit)
            || (self.host.units.all[unit].file.semantics().has_string("tools/call")
                && self.defined_at_top(unit, names::INSTALLER).is_none())
    }

    /// The name of the marker that goes with a test, if it has one.
    pub fn marker(&self, test: &Closure) -> Option<Name> {
        let marker = match test.class {
            Some(class) => &**self.classes[class].definition.methods().find(|own| &*own.name == names::JAVA_MARKER)?,
            None => names::MARKERS.iter().find_map(|name| self.defined_at_top(self.scopes[test.scope].unit, name))?,
        };
        Some(marker.name.clone())
    }

    /// How far a marker looks into its value. Functions compare what values say, and a class their identity.
    pub fn unwrapping(&self) -> Unwrapping {
        if self.boundary_is(Form::Class) { Unwrapping::Blocks } else { Unwrapping::Json }
    }

    /// Whether the boundary's own test surely takes this for a failure of the tool.
    pub fn meets_test(&mut self, test: &Rc<Closure>, tool: Option<&str>, core: Shape) -> bool {
        // In JSON, an object is a map.
        let core = match &core {
            Shape::Record(object) if !self.boundary_is(Form::Class) => {
                Shape::Record(Record { kind: RecordKind::Map, ..(**object).clone() }.into())
            }
            _ => core,
        };
        let name = tool.map_or(UNKNOWN, |name| Text::of(name).into());
        let mut given = vec![name, core.into()];
        given.drain(..2usize.saturating_sub(test.function.parameters.len()));
        self.enter_function(test, &Arguments::of(given)).returns.truth() == Some(true)
    }

    /// Whether a result has passed a gate whose test, of a text and of data, surely takes its `core` for a failure.
    pub fn is_flagged_by_gate(&mut self, content: &Shape, core: impl FnOnce() -> Shape) -> bool {
        let Some((_, test)) = address(content).and_then(|at| self.host.boundary.tested.get(&at)).cloned() else {
            return false;
        };
        let given = match core() {
            Shape::Record(data) => {
                vec![Text::of("").into(), Record { kind: RecordKind::Map, ..(*data).clone() }.into()]
            }
            text => vec![text.into(), Record::new(RecordKind::Map, Vec::new()).into()],
        };
        self.enter_function(&test, &Arguments::of(given)).returns.truth() == Some(true)
    }

    pub fn has_passed_gate(&self, shape: &Shape, branches: &[u32]) -> bool {
        let is_gated =
            |layer: &Shape| address(layer).is_some_and(|address| self.host.boundary.gated.contains_key(&address));
        !self.host.boundary.gated.is_empty()
            && (is_gated(shape) || layers(shape, Unwrapping::Blocks, branches).any(|layer| is_gated(&layer.shape)))
    }
}
