//! Handlers that serve every tool, and handlers that nothing is seen to register.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::exits::Seen;
use super::{Examiner, Run};
use crate::base::outcome::{Confidence, Content, Fact, Outcome, Reply, wording};
use crate::machine::ir::{Block, Expr, Kind, Step};
use crate::machine::text::{Part, Text};
use crate::machine::value::{Alt, Arguments, Closure, Length, Maker, Record, RecordKind, Shape, Site, UNKNOWN, Val};
use crate::machine::{Summary, top_level};
use crate::source::contract::{Layer, Sdk, Value};
use crate::source::flow::request::Request;
use crate::source::flow::router::Router;
use crate::source::flow::servers::{Calling, Definition, Registration, Signs, imports_sdk};
use crate::source::sdk::{self, Method};

const NO_SUCH_TOOL: &[&str] = &["unknown tool", "tool not found", "未知工具", "未知的工具"];

static ROUTES: LazyLock<Signs> = LazyLock::new(|| Signs::spelt(&sdk::members(Method::Router).collect::<Vec<_>>()));
static RETURNS_RESULTS: LazyLock<Signs> =
    LazyLock::new(|| Signs::spelt(&["-> CallToolResult", "CallToolResult ", "TextContent]"]));

impl Examiner<'_, '_> {
    /// Runs the router once for each tool, and once for a name that is none of them.
    pub(super) fn router(&mut self, run: Run) {
        if self.machine.host.registry.definitions.is_empty() {
            // The classes that the router calls may each define their own tool.
            self.machine.is_starting = run.registration.calling == Calling::Raw;
            self.machine.enter_function(run.closure, &Arguments::unknown());
            self.machine.is_starting = false;
        }
        let definitions = self.definitions(&run);
        let router = Rc::new(Router::new(definitions.iter().map(|definition| definition.name.clone()).collect()));
        let mut covered = FxHashSet::default();
        let may_be_lost = self.machine.host.dialect.routes_by_any_code;
        let (mut is_routed, mut has_unknown_exit) = (false, false);
        for definition in definitions.iter().map(Some).chain([None]) {
            let tool = definition.map(|definition| definition.name.clone());
            let responses = (run.registration.calling == Calling::Raw).then(Vec::new);
            self.machine.request = Some(Request::new(router.clone(), tool.clone(), responses));
            let arguments = match (&tool, run.registration.calling) {
                (Some(tool), Calling::WithName) if run.closure.unwrapped().function.parameters.len() > 1 => {
                    Arguments::of(vec![Text::of(tool).into(), UNKNOWN])
                }
                _ => Arguments::unknown(),
            };
            let mut summary = self.machine.enter_function(run.closure, &arguments);
            let mut request = self.machine.request.take();
            if let Some(sent) = request.as_mut().and_then(|request| request.responses.take()) {
                summary = Summary {
                    returns: results(&Val::any_of(sent.into_iter().chain([self.machine.settled(summary.returns)]))),
                    throws: Vec::new(),
                    receiver: None,
                };
                if summary.returns.alts().is_empty() && self.report.tools.is_empty() && definitions.is_empty() {
                    return;
                }
            }
            let mut handler = run.handler.clone();
            handler.output_schema = definition.map(|definition| definition.has_output_schema);
            let run = Run { tool: tool.as_deref(), definition, handler, request: request.as_ref(), ..run };
            let mut seen = self.judged(&run, &summary);
            is_routed |= request.as_ref().is_some_and(|request| request.is_routed.get());
            has_unknown_exit |= seen.iter().any(|one| one.exit.is_some() && one.made == Value::Unknown);
            if may_be_lost && definition.is_some() && seen.iter().any(|one| one.exit.is_some() && one.is_fine()) {
                // A tool that can answer only seems to reach the arm for unknown names.
                seen.retain(|one| !refuses_name(one));
            }
            if definition.is_none() && !definitions.is_empty() {
                // A name that is not listed is the client's mistake, and a protocol error is the right answer to it.
                let is_refusal =
                    |one: &Seen| matches!(&one.fact, Fact::Outcome(outcome) if outcome.reply == Reply::ProtocolError);
                seen.retain(|one| {
                    !covered.contains(&(one.origin.site, is_unflagged_failure(one)))
                        && one.origin.made_by != Maker::FallingOff
                        && !is_refusal(one)
                });
            }
            covered.extend(seen.iter().map(|one| (one.origin.site, is_unflagged_failure(one))));
            self.record(&run, seen);
        }
        if may_be_lost && !is_routed && has_unknown_exit && !definitions.is_empty() {
            let what = "the function that this calls for each tool is only known at run time";
            self.machine.host.units.leave_out(run.registration.site, what, super::CAPTURE_IT);
        }
    }

    /// Takes the method's value for the text of a success, as nearly every home-made framework sends it.
    pub(super) fn reflected(&mut self, run: &Run) {
        let map = |fields: Vec<(&str, Val)>| {
            let fields = fields.into_iter().map(|(name, value)| (name.into(), value));
            Shape::Record(Record::new(RecordKind::Map, fields.collect()).into())
        };
        let summary = self.machine.enter_function(run.closure, &Arguments::unknown());
        let returns = summary.returns.reshaped(|shape| {
            let text = Text::joined([&shape.clone().into()]);
            let block = map(vec![("type", Text::of("text").into()), ("text", text.into())]);
            map(vec![("content", Val::list(vec![block.into()], Length::Exact))])
        });
        let mut seen = self.judged(run, &Summary { returns, ..summary });
        seen.retain(is_unflagged_failure);
        seen.iter_mut().for_each(|one| one.confidence = Confidence::Guess);
        self.record(run, seen);
    }

    fn definitions(&mut self, run: &Run) -> Vec<Definition> {
        let (all, unit) = (&self.machine.host.registry.definitions, run.registration.site.unit);
        let (mut names, is_near) =
            (FxHashSet::default(), |one: &&Definition| one.site.unit == unit || one.listed_in == unit);
        // In a package with several servers, a list in another router's file is that router's.
        let near: FxHashSet<_> = all.iter().filter(is_near).map(|own| &own.name).collect();
        let has_own = !near.is_empty();
        let is_free = |one: &&Definition| !has_own || !self.machine.shows(top_level(one.listed_in), &ROUTES);
        let mut found: Vec<Definition> = all
            .iter()
            .filter(|one| is_near(one) || (is_free(one) && !near.contains(&one.name)))
            .filter(|one| names.insert(one.name.clone()))
            .cloned()
            .collect();
        let (graph, router) = (&self.machine.graph, self.machine.function_site(run.closure.unwrapped()));
        if found.is_empty() {
            routed_names(&run.closure.unwrapped().function.body.statements, router, &mut found);
        }
        if found.is_empty() {
            // The router may leave the choice to a helper.
            let reach = graph.reach([router], |_| true);
            let helpers = graph
                .functions
                .iter()
                .filter(|(site, own)| reach.contains(**site) && wording::names_tool_chooser(&own.name));
            for (site, helper) in helpers.collect::<BTreeMap<_, _>>() {
                routed_names(&helper.body.statements, *site, &mut found);
            }
        }
        if found.is_empty() && run.registration.calling != Calling::Raw {
            let what = "this serves tools whose names are only known at run time";
            self.machine.host.units.leave_out(run.registration.site, what, super::CAPTURE_IT);
        }
        found
    }

    /// Where no tool was found, or a router's choice could not be followed, judges what is typed as a handler.
    pub(super) fn unregistered_handlers(&mut self) {
        let is_open_ended = |(_, _, known): &(_, _, Registration)| known.calling.is_routed();
        if !self.handlers.is_empty()
            && !self.handlers.iter().any(is_open_ended)
            && self.machine.host.registry.unresolved.is_empty()
        {
            return;
        }
        let machine = &mut *self.machine;
        let paths: Vec<_> = machine
            .host
            .files
            .iter()
            .filter(|file| RETURNS_RESULTS.are_in(file))
            .map(|file| machine.host.units.sources.absolute(&file.path))
            .collect();
        for path in paths {
            machine.host.units.load(&path).map(|unit| machine.module_scope(unit));
        }
        let reach = machine.graph.reach(self.handlers.iter().map(|(site, ..)| *site), |_| true);
        let mut candidates: Vec<Rc<Closure>> = machine.defined.clone();
        candidates.retain(|one| {
            !reach.contains(machine.function_site(one))
                && is_typed_as_handler(one)
                && (self.handlers.is_empty() || one.class.is_some())
        });
        candidates.retain(|one| !machine.is_part_of_boundary(one));
        let summaries: Vec<_> =
            candidates.iter().map(|one| machine.enter_function(one, &Arguments::unknown())).collect();
        let sdk = Sdk::official(machine.host.language);
        for (closure, summary) in candidates.iter().zip(summaries) {
            let site = self.machine.function_site(closure);
            let is_helper = !self.machine.graph.calls_of(site).is_empty() || summary.returns.alts().len() < 2;
            let file = &self.machine.host.units.all[site.unit].file;
            let has_types =
                || imports_sdk(file) || sdk.about().imports.iter().any(|root| file.semantics().refers_to(root));
            if is_helper || !has_types() {
                continue;
            }
            let server = self.machine.new_server(Some(sdk), false, false);
            let registration = Registration::new(
                &Shape::Function(closure.clone()).into(),
                server,
                Layer::LowLevel,
                Calling::Direct,
                site,
            );
            let run = Run {
                tool: None,
                registration: &registration,
                definition: None,
                request: None,
                closure,
                handler: self.handler(&registration, closure),
            };
            let mut seen = self.judged(&run, &summary);
            // Its caller is not known, and may well wrap the value or catch what it throws.
            seen.retain(is_unflagged_failure);
            self.handlers.push((site, run.handler.target, registration.clone()));
            self.record(&run, seen);
        }
    }
}

fn refuses_name(seen: &Seen) -> bool {
    let Fact::Outcome(Outcome { reply: Reply::ProtocolError, content: Content::Text(text), .. }) = &seen.fact else {
        return false;
    };
    let text = text.to_lowercase();
    NO_SUCH_TOOL.iter().any(|words| text.contains(words))
}

fn is_unflagged_failure(seen: &Seen) -> bool {
    matches!(&seen.fact, Fact::Outcome(outcome) if outcome.reply == Reply::Success && outcome.failure.is_some())
}

fn is_typed_as_handler(closure: &Closure) -> bool {
    let mut found = false;
    closure.function.returns.iter().for_each(|declared| {
        declared.visit(&mut |part| found |= part.is_named("CallToolResult") || part.is_named("TextContent"))
    });
    found
}

/// The names that a router compares the tool's name with.
fn routed_names(block: &Block, router: Site, found: &mut Vec<Definition>) {
    for statement in block {
        let tests = if let Step::If { arms, .. } = &statement.step { &arms[..] } else { &[] };
        for (test, _) in tests {
            let (mut is_about_name, mut texts) = (false, Vec::<&Expr>::new());
            test.visit(&mut |part| match &part.kind {
                Kind::Text(_) => texts.push(part),
                _ => is_about_name |= part.last_name().is_some_and(|name| wording::names_called_tool(name)),
            });
            for Expr { kind, at } in
                texts.into_iter().filter(|_| is_about_name && matches!(test.kind, Kind::Binary(..) | Kind::Call(..)))
            {
                if let Kind::Text(name) = kind
                    && !found.iter().any(|known| known.name == *name)
                {
                    found.push(Definition {
                        name: name.clone(),
                        site: Site { at: *at, ..router },
                        description: None,
                        has_output_schema: false,
                        schema_sites: Vec::new(),
                        listed_in: router.unit,
                        inputs: String::new(),
                        record: None,
                    });
                }
            }
        }
        statement
            .step
            .blocks()
            .into_iter()
            .chain(statement.step.switch())
            .for_each(|inner| routed_names(inner, router, found));
    }
}

/// The `result` of each JSON-RPC response among the values. A dispatcher may also return the result itself.
fn results(responses: &Val) -> Val {
    let of = |alt: &Alt| match &alt.shape {
        Shape::Text(text) if let [Part::Json(inner), ..] = &text.parts[..] => {
            results(&Val::Many([alt.clone()].into()).derived(|_| inner.clone()))
        }
        Shape::Record(response) if matches!(response.kind, RecordKind::Map | RecordKind::Object(_)) => match response
            .get("result")
        {
            Some(result) if response.get("id").or(response.get("jsonrpc")).is_some() => Val::Many([alt.clone()].into())
                .derived(|_| result.clone())
                .keeping(|one| !matches!(one.shape, Shape::Null | Shape::Absent | Shape::Unknown)),
            _ if response.get("content").or(response.get("isError")).is_some() => Val::Many([alt.clone()].into()),
            _ => Val::never(),
        },
        _ => Val::never(),
    };
    Val::any_of(responses.alts().iter().map(of))
}
