//! Runs each tool of a package and says what its client gets.

mod annotation;
mod dropped;
mod encoding;
mod exits;
mod failure;
mod frames;
mod handshake;
mod hosts;
mod inner;
mod java;
mod lower;
mod middleware;
mod mishaps;
mod place;
mod remarks;
mod routers;
mod routes;
mod sources;
mod stand_ins;
mod stdout;
mod switches;
mod written_schema;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use exits::{Judge, Seen};
pub use failure::{can_fail, carries_answer, is_failing};
pub use lower::fingerprint;
use middleware::Screens;
use place::Places;
pub use remarks::Remark;

use super::request::Request;
use super::route::{Host, Served};
use super::servers::{Calling, Definition, Registration};
use super::{Machine, Report};
use crate::base::outcome::wording::Purpose;
use crate::base::outcome::{Confidence, Defect, Fact, Observation, Reply};
use crate::base::text;
use crate::machine::Summary;
use crate::machine::graph::Reach;
use crate::machine::ir::{Extent, Function, Kind, Name};
use crate::machine::value::{Arguments, Closure, Maker, Origin, Site, UnitId};
use crate::source::contract::{self, Handler, Layer, Sdk, Target};
use crate::source::project::Projects;
use crate::source::{SourceFile, Span, Tool};

const MAX_RELATED: usize = 12;
pub const CAPTURE_IT: &str = "check a recording of the running server, from `mcpfix capture`";

pub struct Examiner<'m, 'a> {
    machine: &'m mut Machine<'a>,
    projects: &'m Projects<'m>,
    report: Report,
    screens: Screens,
    targets: FxHashMap<(UnitId, Sdk), Target>,
    /// Each handler that an SDK calls, with its registration.
    handlers: Vec<(Site, Target, Registration)>,
    /// By the server's home, the registration of its router, and its SDK.
    hosts: FxHashMap<(Option<Site>, Option<Site>, Target), Arc<Host>>,
    /// The statements that give some tool an ordinary answer.
    answering: FxHashSet<Site>,
    taking_input: FxHashMap<Site, bool>,
    entries: Vec<frames::Entry>,
    /// Whether all frames are wanted, and not only those that a rule may be about.
    previews: bool,
}

/// One run of a handler.
struct Run<'r> {
    tool: Option<&'r str>,
    registration: &'r Registration,
    definition: Option<&'r Definition>,
    request: Option<&'r Request>,
    closure: &'r Rc<Closure>,
    handler: Handler,
}

pub fn examine(machine: &mut Machine, projects: &Projects, previews: bool) -> Report {
    let mut examiner = Examiner {
        screens: Screens::of(machine),
        machine,
        projects,
        report: Report::default(),
        targets: FxHashMap::default(),
        handlers: Vec::new(),
        hosts: FxHashMap::default(),
        answering: FxHashSet::default(),
        taking_input: FxHashMap::default(),
        entries: Vec::new(),
        previews,
    };
    for registration in std::mem::take(&mut examiner.machine.host.registry.registrations) {
        examiner.registration(&registration);
    }
    examiner.unregistered_handlers();
    examiner.streams_and_config();
    examiner.spare_shared_statements();
    examiner.name_helper();
    examiner.list_entries();
    examiner.locale_streams();
    examiner.handshake();
    let Examiner { machine, report, .. } = examiner;
    for site in &machine.host.registry.unresolved {
        let what = "this registers a tool whose name or function is only known at run time";
        machine.host.units.leave_out(*site, what, CAPTURE_IT);
    }
    report
}

/// What the tool says of itself: the `description` of its registration, or its docstring.
fn description(function: &Function) -> &str {
    let options = function.decorators.iter().flat_map(|decorator| match &decorator.kind {
        Kind::Call(_, options) => &options[..],
        _ => &[],
    });
    let given = options.filter(|option| option.name.as_deref() == Some("description")).find_map(|own| own.value.text());
    given.or(function.summary.as_ref()).map_or("", |text| text)
}

impl Examiner<'_, '_> {
    fn target(&mut self, registration: &Registration) -> Target {
        let (servers, units) = (&self.machine.host.registry.servers, &self.machine.host.units);
        // A server that came as a parameter is taken for one that the package makes.
        let own = &servers[registration.server];
        let made = || servers.iter().find(|other| other.unit.is_some() && other.sdk.is_some());
        let server = own.sdk.is_none().then(made).flatten().unwrap_or(own);
        let unit = server.unit.unwrap_or(registration.site.unit);
        let file = &units.all[unit].file;
        // Else the first file that imports a server shows the SDK. A framework's users import the official one too.
        let imported = |file: &&Arc<SourceFile>| {
            let is_imported =
                |sdk: &Sdk| sdk.about().server_imports.iter().any(|root| file.semantics().imports_under(root));
            Sdk::of_language(file.language).filter(is_imported).min_by_key(|sdk| sdk.about().is_official)
        };
        let shown = || self.machine.host.files.iter().find_map(|file| Some((file, imported(&file)?)));
        let known = server.sdk.map(|sdk| (file, sdk));
        let (file, sdk) = known.or_else(shown).unwrap_or_else(|| (file, Sdk::official(file.language)));
        *self.targets.entry((unit, sdk)).or_insert_with(|| self.projects.target(file, sdk))
    }

    fn handler(&mut self, registration: &Registration, closure: &Closure) -> Handler {
        Handler {
            target: self.target(registration),
            layer: registration.layer,
            annotation: annotation::of(self.machine, closure),
            output_schema: registration.output_schema,
            masks_errors: self.machine.host.registry.servers[registration.server].masks_errors,
            shows_errors: self.machine.host.registry.servers[registration.server].shows_errors,
            wraps_errors: registration.wraps_errors,
        }
    }

    fn registration(&mut self, registration: &Registration) {
        let Some(closure) = registration.handler.closure() else { return };
        let file = &self.machine.host.units.all[registration.site.unit].file.path;
        // A tool for chat models is an MCP tool only in an MCP server.
        if registration.layer == Layer::ToolCallback && self.projects.depends_on(file, "mcp") == Some(false) {
            let why = "this is not an MCP tool, since the project depends on no MCP library";
            return self.remark(registration.name.as_deref(), registration.site, why);
        }
        let handler = self.handler(registration, closure);
        self.handlers.push((self.machine.function_site(closure), handler.target, registration.clone()));
        let run = Run {
            tool: registration.name.as_deref(),
            registration,
            definition: registration.definition.as_ref(),
            request: None,
            closure,
            handler,
        };
        match registration.calling {
            Calling::Direct => {}
            Calling::Reflected => return self.reflected(&run),
            _ => return self.router(run),
        }
        let summary = self.machine.enter_function(closure, &Arguments::unknown());
        let mut seen = self.judged(&run, &summary);
        if let Some((problem, replacement)) = contract::refuses(&run.handler) {
            let site = self.name_site(closure.unwrapped());
            let origin = Rc::new(Origin {
                site,
                function: self.machine.function_site(closure),
                ..self.machine.origin(Maker::Return, None)
            });
            seen = vec![Seen::new(origin, Fact::RemovedApi { problem, replacement }, Confidence::Sure)];
        }
        self.record(&run, seen);
    }

    fn name_site(&self, closure: &Closure) -> Site {
        Site { at: closure.function.name_at, ..self.machine.function_site(closure) }
    }

    fn judged(&mut self, run: &Run, summary: &Summary) -> Vec<Seen> {
        if summary.is_cut() {
            let what = "this has more ways to end than the limit allows, so some were not checked";
            self.machine.host.units.leave_out(self.name_site(run.closure.unwrapped()), what, "split the tool");
        }
        let inner = run.closure.unwrapped();
        let (function, takes_input) = (self.machine.function_site(inner), self.takes_input(inner));
        let machine = &*self.machine;
        // A router's own words are about no tool in particular.
        let about = if run.registration.calling.is_routed() { "" } else { description(&inner.function) };
        let about = run.definition.and_then(|definition| definition.description.as_deref()).unwrap_or(about);
        let returns = machine.settled(summary.returns.clone());
        let mut seen = Judge {
            machine,
            handler: &run.handler,
            function,
            takes_input,
            tool: run.tool,
            places: Places::new(machine, run.tool, function, &returns),
            purpose: run.tool.map(|name| Purpose::of(name, about)).unwrap_or_default(),
            visits: Default::default(),
        }
        .exits(summary, &returns);
        self.remark_on_returns(run, &seen);
        self.escaped_words(run, summary);
        for exit in seen.extract_if(.., |exit| self.screens.catch(exit)).collect::<Vec<_>>() {
            self.remark(run.tool, exit.origin.site, "not reported: the server's middleware looks for this failure");
        }
        let machine = &*self.machine;
        dropped::in_handler(machine, inner, &mut seen);
        seen.extend(dropped::in_helpers(machine, &seen));
        seen.extend(dropped::in_verdicts(machine, &seen));
        self.add_library_faults(run, &mut seen);
        written_schema::hold_to_schema(run, &mut seen);
        self.pass_boundary(run, &mut seen);
        self.machine.host.boundary.gated.clear();
        if self.machine.host.dialect.writes_results_as_maps {
            seen.iter_mut().for_each(|one| middleware::doubt_if_changed(self.machine, one));
        }
        seen
    }

    /// Whether the handler uses its last parameter. A router is asked once for each of its tools.
    fn takes_input(&mut self, handler: &Closure) -> bool {
        let function = self.machine.function_site(handler);
        let last = handler.function.parameters.last().filter(|last| &*last.name != "self");
        let is_used =
            |last: &Name| text::names(&self.machine.code(function)).filter(|name| **name == **last).nth(1).is_some();
        *self.taking_input.entry(function).or_insert_with(|| last.is_some_and(|last| is_used(&last.name)))
    }

    /// Adds a tool, if the run was for one, and its observations.
    fn record(&mut self, run: &Run, mut seen: Vec<Seen>) {
        let is_reported = |one: &&Seen| !matches!(&one.fact, Fact::Outcome(own) if own.reply == Reply::ToolError && own.defect.is_none());
        let served = Served {
            tool: run.tool.map(str::to_owned),
            target: run.handler.target,
            layer: run.handler.layer,
            handler: routes::definition(self.machine, run.closure.unwrapped()),
            is_wrapped: run.closure.wraps.is_some(),
            registration: self.machine.host.units.span(run.registration.site),
            own_exception: seen.iter().find_map(|one| routes::own_exception(self.machine, run, one)),
            server: self.host(run),
            routes: seen
                .iter()
                .filter(|one| !one.is_fine())
                .filter(is_reported)
                .map(|one| self.route(run, one))
                .collect(),
            answers: self.answers(run, &seen),
            holders: routes::holders(self.machine, seen.iter().filter_map(|one| one.exit.as_ref())),
        };
        self.report.served.push(served);
        self.note_frames(run, &seen);
        self.remark_on_registration(run);
        seen.iter()
            .filter_map(|one| Some((one, one.excuse?)))
            .for_each(|(one, why)| self.remark(run.tool, one.origin.site, why));
        let (machine, inner) = (&*self.machine, run.closure.unwrapped());
        let (root, own) = (machine.function_site(run.closure), machine.function_site(inner));
        let own_calls = |caller| run.request.and_then(|request| request.calls_from(caller));
        let reach = Reach::along([root], |caller| own_calls(caller).unwrap_or(machine.graph.calls_from(caller)));
        let tool_site = run.definition.map_or(self.name_site(inner), |definition| definition.site);
        let mut functions = vec![own, root];
        if run.tool.is_some_and(|name| Purpose::of(name, "") != Purpose::Probe) {
            let stand_ins = stand_ins::in_reach(machine, &reach, &seen);
            seen.extend(stand_ins);
        }
        for one in &seen {
            let is_plain_throw = matches!(&one.fact, Fact::Outcome(outcome) if outcome.defect.is_none() && outcome.reply == Reply::ToolError);
            if !is_plain_throw {
                let makers = one
                    .parts
                    .iter()
                    .filter(|part| part.made_by == Maker::Return)
                    .chain([&one.origin])
                    .map(|part| part.function);
                functions
                    .extend(makers.flat_map(|function| reach.way(function).map(|call| call.caller).chain([function])));
            }
        }
        for one in seen {
            let observation = self.observation(run, &reach, tool_site, one);
            self.report.observations.push(observation);
        }
        for (function, observation) in self.mishaps(run, &reach, tool_site) {
            functions.extend(reach.way(function).map(|call| call.caller).chain([function]));
            self.report.observations.push(observation);
        }
        let Some(name) = run.tool else { return };
        let (units, mut known) = (&self.machine.host.units, FxHashSet::default());
        functions.retain(|function| function.at != Extent::default() && known.insert(*function));
        let outside =
            |site: &Site| !functions.iter().any(|function| function.unit == site.unit && function.at.contains(site.at));
        let registration =
            run.definition.map(|definition| definition.site).into_iter().chain([run.registration.site]).filter(outside);
        let parameters =
            || self.machine.code(Site { at: inner.function.parameters_at, ..own }).split_whitespace().collect();
        self.report.tools.push(Tool {
            name: name.to_owned(),
            at: units.location(tool_site),
            target: run.handler.target,
            layer: run.handler.layer,
            registration: registration.map(|site| units.span(site)).collect(),
            functions: functions.iter().map(|site| units.span(*site)).collect(),
            inputs: run.definition.map_or_else(parameters, |definition| definition.inputs.clone()),
        });
    }

    fn observation(&self, run: &Run, reach: &Reach, tool_site: Site, seen: Seen) -> Observation {
        let (units, origin) = (&self.machine.host.units, &seen.origin);
        let is_fine = seen.is_fine();
        let mut related = Vec::new();
        if !is_fine {
            let before = seen.others.iter().map(|site| (*site, "the value passes here".to_owned()));
            let way = reach.way(origin.function).map(|call| (call.statement, "called here".to_owned()));
            let tool = (tool_site, run.tool.map_or("the handler".to_owned(), |name| format!("tool `{name}`")));
            let mut known = FxHashSet::from_iter([origin.site]);
            let is_off_schema =
                matches!(&seen.fact, Fact::Outcome(own) if matches!(own.defect, Some(Defect::Schema(_))));
            let schema = run.definition.filter(|_| is_off_schema).map_or(&[][..], |own| &own.schema_sites);
            let before = before.chain(schema.iter().map(|site| (*site, "the output schema is set here".to_owned())));
            let all = before.take(MAX_RELATED).chain(way).chain([tool]).filter(|(site, _)| known.insert(*site));
            related.extend(all.map(|(site, label)| units.location(site).labelled(label)));
        }
        Observation {
            tools: run.tool.map(str::to_owned).into_iter().collect(),
            at: units.location(origin.site),
            related,
            fact: seen.fact,
            confidence: seen.confidence,
            advice: (!is_fine).then(|| contract::advice(&run.handler.target, run.handler.layer)),
        }
    }

    /// A statement that fails for one tool and answers for another is known only once every tool has run.
    fn spare_shared_statements(&mut self) {
        let answering: FxHashSet<Span> =
            self.answering.iter().map(|site| self.machine.host.units.span(*site)).collect();
        for route in
            self.report.served.iter_mut().flat_map(|served| &mut served.routes).filter(|route| route.is_failure)
        {
            route.is_whole &= !answering.contains(&route.statement);
            route.exit_only_fails &= !answering.contains(&route.exit);
            route.sources.retain(|source| source.is_arm || !answering.contains(&source.statement));
        }
    }
}
