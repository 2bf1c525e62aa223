//! Finds a package's servers and tools by running its start-up code.

mod application;
mod hand_rolled;
mod signs;
mod unregistered;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use application::Application;
pub use signs::{
    SERVING, Sign, Signs, imports_sdk, is_entry, is_talking_launcher, may_hold_tools, may_import_sdk, registering,
};
pub use unregistered::Unregistered;

use super::Machine;
use super::effects::Serve;

use crate::machine::MethodCall;
use crate::machine::ir::{Extent, Name};
use crate::machine::value::{Arguments, Closure, Record, RecordKind, ServerId, Shape, Site, UNKNOWN, UnitId, Val};
use crate::source::contract::{Layer, Sdk};

const MAX_HISTORY: usize = 4;

/// A prefix from the environment is usually empty.
pub fn tool_name(name: &Shape) -> Option<Name> {
    let Shape::Text(name) = name else { return None };
    name.literal().or_else(|| name.known_ending()).map(Name::from)
}

pub struct Server {
    /// Unknown for a parameter whose callers were not found.
    pub sdk: Option<Sdk>,
    pub masks_errors: bool,
    /// A subclass whose router sends the cause of every failure.
    pub shows_errors: bool,
    /// The file that makes it, whose imports suit its SDK's version.
    pub unit: Option<UnitId>,
    /// What the project has put in place of its `tool` method.
    pub tool: Option<Val>,
    pub is_low_level: bool,
    pub home: Option<Home>,
}

/// The assignment that first gives a server a name.
#[derive(Clone)]
pub struct Home {
    pub statement: Site,
    pub variable: Extent,
    pub sdk: Sdk,
    pub is_low_level: bool,
}

/// How the SDK calls a handler.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Calling {
    /// For one tool, with that tool's arguments.
    Direct,
    /// For every tool, as `(name, arguments)`.
    WithName,
    /// For every tool, with a request.
    WithRequest,
    /// For one tool, by reflection, from the project's own framework. What that makes of the value is a guess.
    Reflected,
    /// For every JSON-RPC method.
    Raw,
}

#[derive(Clone)]
pub struct Registration {
    /// `None` for a router, and for a name that is made at run time.
    pub name: Option<Name>,
    pub handler: Val,
    pub server: ServerId,
    pub layer: Layer,
    pub calling: Calling,
    /// The expression that registers it.
    pub site: Site,
    pub definition: Option<Definition>,
    pub output_schema: Option<bool>,
    pub wraps_errors: bool,
    /// Its results go through the project's boundary.
    pub has_converter: bool,
}

/// A tool's entry in a tool list.
#[derive(Clone)]
pub struct Definition {
    pub name: Name,
    pub site: Site,
    pub description: Option<Name>,
    pub has_output_schema: bool,
    /// The statements that give it that schema.
    pub schema_sites: Vec<Site>,
    /// The file of the code that makes the entry. Its name may stand in another.
    pub listed_in: UnitId,
    /// Its input schema, in a form that is only good for comparing.
    pub inputs: String,
    /// `None` for a name that only a router shows.
    pub record: Option<Rc<Record>>,
}

#[derive(Default)]
pub struct Registry {
    pub servers: Vec<Server>,
    pub registrations: Vec<Registration>,
    pub definitions: Vec<Definition>,
    /// What tells those apart.
    defined: FxHashSet<(Name, Site, UnitId)>,
    /// Registrations whose handler or name could not be followed.
    pub unresolved: Vec<Site>,
    /// Each once, however often start-up code runs.
    pub homes: Vec<Home>,
    /// For the home of a mounted server, that of its parent.
    pub mounts: FxHashMap<Site, Home>,
    pub has_mounts: bool,
    /// A tool was listed under a name that is not known.
    has_nameless: bool,
    /// Start-up code runs each module that it imports, and not only those whose names it needs.
    pub runs_imports: bool,
    pub tool_lists: Vec<Rc<Closure>>,
    /// Java handlers that another handler wraps.
    pub wrapped: FxHashSet<Site>,
    /// The sorted offsets at which a file has what was searched for.
    places: RefCell<FxHashMap<(UnitId, &'static str), Vec<usize>>>,
}

impl Registry {
    /// Whether start-up code has registered or listed something that it should have found in a table.
    pub fn lacks_tools(&self) -> bool {
        let has_router = || self.registrations.iter().any(|one| one.calling.is_routed());
        self.has_nameless || !self.unresolved.is_empty() || (self.definitions.is_empty() && has_router())
    }
}

impl Calling {
    pub fn is_routed(self) -> bool {
        !matches!(self, Self::Direct | Self::Reflected)
    }
}

impl Registration {
    pub fn new(handler: &Val, server: ServerId, layer: Layer, calling: Calling, site: Site) -> Self {
        let handler = handler.clone();
        Self {
            name: None,
            handler,
            server,
            layer,
            calling,
            site,
            definition: None,
            output_schema: None,
            wraps_errors: false,
            has_converter: false,
        }
    }
}

impl Machine<'_> {
    pub fn discover(&mut self, entries: &[UnitId]) {
        self.is_starting = true;
        for unit in entries {
            self.module_scope(*unit);
        }
        self.run_scripts(entries);
        // What `main` passes on is known only if it runs first.
        self.run_unreached(entries, |machine, name, body| name == "main" || machine.shows(body, &SERVING));
        self.run_unreached(entries, |machine, _, body| machine.may_register(body));
        let lists = std::mem::take(&mut self.host.registry.tool_lists);
        let is_only = lists.iter().all(|list| self.function_site(list) == self.function_site(&lists[0]));
        for list in lists {
            let answer = self.enter_function(&list, &Arguments::unknown()).returns;
            let site = self.function_site(&list);
            self.host.runtime.notice_list(self, site, &answer, is_only);
        }
        self.host.runtime.register_declared(self, entries);
        self.register_dispatchers(entries);
        self.host.runtime.register_rest(self, entries);
        self.settle_registrations();
        self.is_starting = false;
    }

    fn run_unreached(&mut self, entries: &[UnitId], wanted: impl Fn(&Self, &str, Site) -> bool) {
        let mut next = 0;
        while let Some(closure) = self.defined.get(next).cloned() {
            next += 1;
            let (site, function) = (self.function_site(&closure), &closure.function);
            let body = Site { at: Extent { start: function.parameters_at.end, ..site.at }, ..site };
            let is_handler = || {
                self.host
                    .registry
                    .registrations
                    .iter()
                    .any(|known| known.handler.closure().is_some_and(|own| own.unwrapped().function.at == site.at))
            };
            let is_wanted = entries.contains(&site.unit) && wanted(self, &function.name, body);
            if is_wanted && !is_handler() && !self.is_part_of_boundary(&closure) {
                let mut methods = self.as_inherited(&closure);
                if methods.is_empty() && !self.graph.functions.contains_key(&site) {
                    methods.push(closure.clone());
                }
                for method in methods {
                    self.enter_function(&method, &Arguments::unknown());
                }
            }
        }
    }

    /// Start-up code may run more than once here, with more or less known each time.
    fn settle_registrations(&mut self) {
        let all = std::mem::take(&mut self.host.registry.registrations);
        let named: FxHashSet<Site> = all.iter().filter(|one| one.name.is_some()).map(|one| one.site).collect();
        let routers = all.iter().filter(|one| one.calling.is_routed()).map(|one| one.site);
        let resolved: FxHashSet<Site> = routers.chain(named.iter().copied()).collect();
        let own: FxHashSet<Name> = all.iter().filter_map(|one| Some(one.definition.as_ref()?.name.clone())).collect();
        self.host.registry.definitions.retain(|listed| !own.contains(&listed.name));
        self.host.registry.defined.retain(|(name, ..)| !own.contains(name));
        let mut seen = FxHashSet::default();
        for one in all {
            let Some(handler) = one.handler.closure().map(|own| self.function_site(own.unwrapped())) else { continue };
            let is_vague = one.name.is_none() && one.calling == Calling::Direct;
            if is_vague {
                self.host.registry.unresolved.push(one.site);
            }
            let is_outdone =
                self.host.registry.wrapped.contains(&handler) || (one.name.is_none() && named.contains(&one.site));
            if !is_outdone && seen.insert((handler, one.name.clone())) {
                self.host.registry.registrations.push(one);
            }
        }
        self.host.registry.unresolved.retain(|site| !resolved.contains(site));
    }

    pub fn new_server(&mut self, sdk: Option<Sdk>, masks_errors: bool, is_made_here: bool) -> ServerId {
        let unit = is_made_here.then_some(self.frame.function.unit);
        let (shows_errors, is_low_level) = (false, false);
        self.host.registry.servers.push(Server {
            sdk,
            masks_errors,
            shows_errors,
            unit,
            tool: None,
            is_low_level,
            home: None,
        });
        self.host.registry.servers.len() - 1
    }

    pub fn register(&mut self, registration: Registration) {
        match registration.handler.closure() {
            Some(_) => self.host.registry.registrations.push(registration),
            None => self.host.registry.unresolved.push(registration.site),
        }
    }

    pub fn serve(&mut self, server: Option<ServerId>, on_stdio: bool) -> Val {
        let (function, statement) = (self.frame.function, self.frame.statement);
        self.host.effects.serves.push(Serve { function, statement, server, on_stdio });
        UNKNOWN
    }

    pub fn server_method(&mut self, call: MethodCall) -> Option<Val> {
        self.host.runtime.server_method(self, call)
    }

    /// Notes an SDK's `Tool`, or a map that stands for one.
    pub fn define_tool(&mut self, tool: Record) -> Val {
        let definitions = self.definitions_of(&tool);
        self.host.registry.has_nameless |= definitions.is_empty();
        for definition in definitions {
            if self.host.registry.defined.insert((definition.name.clone(), definition.site, definition.listed_in)) {
                self.host.registry.definitions.push(definition);
            }
        }
        tool.into()
    }

    pub fn definitions_of(&self, tool: &Record) -> Vec<Definition> {
        let field = |names: [&str; 2]| {
            names.iter().find_map(|name| tool.get(name)).filter(|value| value.truth() != Some(false))
        };
        let own = if let RecordKind::Definition(site) = tool.kind { Some(site) } else { None };
        let definition = |shape: &Shape| {
            let Shape::Text(name) = shape else { return None };
            let known = tool_name(shape)?;
            let is_within =
                |site: &Site| name.site.is_none_or(|name| name.unit == site.unit && site.at.contains(name.at));
            Some(Definition {
                name: known,
                site: own
                    .filter(|site| {
                        is_within(site)
                            || self.host.dialect.spells_out_entries
                            || tool.get("name").is_some_and(|name| name.alts().len() == 1)
                                && self.frame.function.at == Extent::default()
                    })
                    .or(name.site)
                    .or(own)?,
                description: tool.get("description").and_then(Val::literal).map(Name::from),
                record: Some(tool.clone().into()),
                has_output_schema: field(["outputSchema", "output_schema"]).is_some(),
                listed_in: own.or(name.site)?.unit,
                schema_sites: tool.get("outputSchema").or(tool.get("output_schema")).map(history).unwrap_or_default(),
                inputs: field(["inputSchema", "input_schema"])
                    .map(|schema| super::judge::fingerprint(self, schema))
                    .unwrap_or_default(),
            })
        };
        tool.get("name").into_iter().flat_map(Val::shapes).filter_map(definition).collect()
    }
}

/// Where a value was chosen or stored on its way, latest first.
fn history(value: &Val) -> Vec<Site> {
    let first = value.alts().iter().find_map(|alt| alt.origin.as_ref());
    let origins = std::iter::successors(first, |origin| origin.earlier.as_ref()).take(MAX_HISTORY);
    origins
        .map(|own| if own.part == Extent::default() { own.site } else { Site { at: own.part, ..own.site } })
        .collect()
}
