//! What a hand-written server answers to `initialize` and to a notification.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::Examiner;
use crate::base::outcome::protocol::{self, Breach, Found};
use crate::base::outcome::{Confidence, Observation};
use crate::machine::ir::{Expr, Kind, Step, visit_expressions, visit_statements};
use crate::machine::text::Part;
use crate::machine::value::{Alt, Arguments, Closure, RecordKind, Shape, Site, Val};
use crate::source::flow::request::Request;
use crate::source::flow::router::Router;
use crate::source::flow::servers::Calling;

/// From a response down to a member of its `serverInfo`.
const MAX_DEPTH: usize = 4;

/// A map that the code gives for a request.
struct Reply {
    json: Value,
    /// The same, if no code out of sight adds to a node of a JSON tree.
    likely: Value,
    site: Site,
    /// It is seen on its way out. A map that is only returned may still be changed.
    is_sent: bool,
}

impl Examiner<'_, '_> {
    /// Runs last, since these runs are of no tool.
    pub(super) fn handshake(&mut self) {
        let raw = self.handlers.iter().filter(|(.., known)| known.calling == Calling::Raw);
        let dispatchers: Vec<Rc<Closure>> = raw.filter_map(|(.., known)| known.handler.closure().cloned()).collect();
        if dispatchers.is_empty() || self.report.tools.is_empty() {
            return;
        }
        // A table of methods has a function of its own for the greeting.
        let greets = |own: &&Rc<Closure>| own.function.name.to_lowercase().ends_with("initialize");
        let greeters: Vec<_> = self.machine.defined.iter().filter(greets).cloned().collect();
        for function in dispatchers.iter().chain(&greeters) {
            for reply in self.replies(function, "initialize") {
                self.greeting(&reply, &reply.json, Confidence::Sure);
                self.greeting(&reply, &reply.likely, Confidence::Guess);
            }
        }
        if self.count_literals(|text| text.contains("notifications/")) > 0 || self.tests_id() {
            return;
        }
        for dispatcher in &dispatchers {
            let site = self.machine.function_site(dispatcher);
            let callers = self.machine.graph.calls_towards(site).into_iter().map(|call| call.caller);
            if !callers.chain([site]).any(|caller| self.is_stdio_loop(caller)) {
                continue;
            }
            let mut replies = self.replies(dispatcher, "notifications/initialized");
            replies.retain(|reply| reply.likely.get("id").is_some());
            if let Some(last) = replies.iter().max_by_key(|reply| reply.site) {
                let found = (Breach::AnsweredNotification, "a notification gets this answer too".into());
                self.breach(last.site, found, Confidence::Guess);
            }
        }
    }

    fn greeting(&mut self, reply: &Reply, json: &Value, confidence: Confidence) {
        let result = json.get("result").unwrap_or(json);
        let members = ["protocolVersion", "serverInfo"];
        // A client's request has a revision too.
        if members.iter().all(|name| result.get(name).is_none()) || result.get("clientInfo").is_some() {
            return;
        }
        // Other code may add a member, but not without its name.
        let is_unnamed = |name: &str| self.count_literals(|text| text == name) == 0;
        let mut all = protocol::in_greeting(result, is_unnamed);
        if json.get("result").is_some() {
            all.extend(protocol::in_envelope(json));
            all.retain(|(breach, _)| *breach != Breach::NoVersion || is_unnamed("jsonrpc"));
        }
        // The tool list has that name once.
        if protocol::omits_tools(result) && self.count_literals(|text| text == "tools") <= 1 {
            all.push(protocol::undeclared_tools());
        }
        for found in all {
            let may_be_removed = matches!(found.0, Breach::NullError | Breach::NullInGreeting | Breach::ExtraMember);
            let confidence = if may_be_removed && !reply.is_sent { Confidence::Guess } else { confidence };
            self.breach(reply.site, found, confidence);
        }
    }

    fn breach(&mut self, site: Site, found: Found, confidence: Confidence) {
        let (at, fact) = (self.machine.host.units.location(site), found.into());
        if self.report.observations.iter().rev().all(|known| known.fact != fact || known.at.file != at.file) {
            let (tools, related) = Default::default();
            self.report.observations.push(Observation { tools, at, related, fact, confidence, advice: None });
        }
    }

    fn replies(&mut self, function: &Rc<Closure>, method: &'static str) -> Vec<Reply> {
        let mut request = Request::new(Rc::new(Router::new(Default::default())), None, Some(Vec::new()));
        request.method = method;
        self.machine.request = Some(request);
        let returned = self.machine.enter_function(function, &Arguments::unknown()).returns;
        let sent = self.machine.request.take().and_then(|request| request.responses).unwrap_or_default();
        let dialect = self.machine.host.dialect;
        let (fills_trees, keeps_nulls) = (dialect.fills_trees_by.is_some(), dialect.sends_nulls);
        let reply = |alt: &Alt, is_sent| {
            let origin = alt.origin.as_ref().filter(|origin| origin.context.catch.is_none())?;
            let (shape, is_sent) = match &alt.shape {
                Shape::Text(text) if let [Part::Json(inner), ..] = &text.parts[..] => (inner.only()?, true),
                shape => (shape, is_sent),
            };
            let read = |closes_maps| Reading { keeps_nulls, closes_maps }.json(&shape.clone().into(), MAX_DEPTH);
            let (json, likely) = (read(false), read(fills_trees));
            likely.is_object().then_some(Reply { json, likely, site: origin.site, is_sent })
        };
        let sent = sent.iter().flat_map(Val::alts).filter_map(|alt| reply(alt, true));
        sent.chain(returned.alts().iter().filter_map(|alt| reply(alt, false))).collect()
    }

    fn count_literals(&self, wanted: impl Fn(&str) -> bool) -> usize {
        let files = self.machine.host.units.all.iter().map(|unit| &unit.file);
        files.flat_map(|file| file.semantics().strings_with("")).filter(|(_, text)| wanted(text)).count()
    }

    /// Whether any code may treat a message with no id in another way.
    fn tests_id(&self) -> bool {
        let modules = self.machine.host.units.all.iter().map(|unit| &unit.module.body);
        let bodies = modules.clone().chain(self.machine.defined.iter().map(|own| &own.function.body.statements));
        let mentions = |expr: &Expr, is_it: &dyn Fn(&str) -> bool| {
            let mut found = false;
            expr.visit(&mut |part| found |= part.text().or(part.last_name()).is_some_and(|word| is_it(word)));
            found
        };
        let mut holders = FxHashSet::<&str>::default();
        for block in bodies.clone() {
            visit_statements(block, &mut |statement| {
                let Step::Assign { target, value: Some(value), .. } = &statement.step else { return };
                let pairs = match (&target.kind, &value.kind) {
                    (Kind::Tuple(targets), Kind::Tuple(values)) => targets.iter().zip(values).collect(),
                    _ => vec![(target, value)],
                };
                let ids = pairs.into_iter().filter(|(_, value)| mentions(value, &|word| word == "id"));
                holders.extend(ids.filter_map(|(target, _)| Some(&**target.last_name()?)));
            });
        }
        let names_id = |word: &str| {
            let lowered = word.to_lowercase();
            lowered.ends_with("id") || lowered.contains("notif") || holders.contains(word)
        };
        let mut found = false;
        let mut look_at = |test: &Expr| found |= mentions(test, &names_id);
        for block in bodies {
            visit_statements(block, &mut |statement| {
                if let Step::If { arms, .. } = &statement.step {
                    arms.iter().for_each(|(test, _)| look_at(test));
                }
            });
        }
        for block in modules {
            visit_expressions(block, &mut |part| match &part.kind {
                Kind::Choice(parts) => look_at(&parts[0]),
                // With no such key, this throws.
                Kind::Index(_, key) if key.text().is_some() => look_at(key),
                _ => {}
            });
        }
        found
    }
}

struct Reading {
    /// Java's serialisers differ on that.
    keeps_nulls: bool,
    /// Takes a map to have only the members that are known.
    closes_maps: bool,
}

impl Reading {
    /// Only what is the same on every path.
    fn json(&self, value: &Val, depth: usize) -> Value {
        match value.only() {
            Some(Shape::Null) if self.keeps_nulls => Value::Null,
            Some(Shape::Bool(truth)) => json!(truth.unwrap_or_default()),
            Some(Shape::Number(number)) => json!(number.unwrap_or_default()),
            Some(Shape::List(_)) => json!([]),
            Some(text) if let Some(literal) = text.literal() => json!(literal),
            Some(Shape::Record(map)) if map.kind == RecordKind::Map && (map.exact || self.closes_maps) && depth > 0 => {
                map.fields.iter().map(|(name, value)| (&**name, self.json(value, depth - 1))).collect()
            }
            _ => protocol::unknown(),
        }
    }
}
