//! A tool's entry in `tools/list` and its responses, which the client contract is applied to.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::exits::Seen;
use super::{Examiner, Run};
use crate::base::finding::Location;
use crate::base::outcome::listing::{Listing, unknown};
use crate::base::outcome::makeup::Makeup;
use crate::base::outcome::{Confidence, Fact, HOLE, Observation};
use crate::machine::top_level;
use crate::machine::value::{Length, Record, RecordKind, Shape, Site, Val};
use crate::source::contract::{Layer, frame};
use crate::source::flow::payload::{self, Unwrapping};
use crate::source::flow::servers::Calling;
use crate::source::preview::Frames;

/// Parts of one schema beyond this many are unknown.
const MAX_NODES: usize = 5000;
const MAX_DEPTH: usize = 32;

/// A tool's entry, until those of its file are known.
pub struct Entry {
    /// The statement that makes its server.
    server: Option<Site>,
    at: Location,
    entry: Value,
    confidence: Confidence,
}

impl Examiner<'_, '_> {
    /// Notes the frames of the tool that `run` was for.
    pub(super) fn note_frames(&mut self, run: &Run, seen: &[Seen]) {
        let Some(name) = run.tool else { return };
        let site = run.definition.map_or(self.name_site(run.closure.unwrapped()), |definition| definition.site);
        let (at, mut responses) = (self.machine.host.units.location(site), Vec::new());
        for one in seen.iter().filter(|_| run.registration.calling != Calling::Reflected) {
            let Some((response, is_notable)) = self.response(run, one) else { continue };
            let exit = self.machine.host.units.location(one.origin.site);
            if is_notable && let Some(result) = response.get("result") {
                let fact = Fact::Delivered(Makeup::of(result).into());
                // What the SDK adds to every result is no fault of one statement.
                let is_of_sdk = frame::structure(&run.handler, &one.made) == frame::Structure::Empty;
                let at = if is_of_sdk { at.clone() } else { exit.clone() };
                self.report.observations.push(observation(name, at, fact, one.confidence));
            }
            responses.push((exit, response));
        }
        let (entry, confidence) = self.entry(run, name, site);
        if self.previews {
            self.report.frames.push(Frames { at: at.clone(), entry: entry.clone(), responses });
        }
        // A name that a router is only seen to test may be no tool's.
        if run.definition.is_none_or(|definition| definition.record.is_some()) {
            let home = self.machine.host.registry.servers[run.registration.server].home.as_ref();
            self.entries.push(Entry { server: home.map(|home| home.statement), at, entry, confidence });
        }
    }

    /// Names can only clash on one server. Where that is not known, a file is the best sign of it.
    pub(super) fn list_entries(&mut self) {
        let mut files = BTreeMap::<_, BTreeMap<_, Entry>>::new();
        for own in std::mem::take(&mut self.entries) {
            files
                .entry((own.at.file.clone(), own.server))
                .or_default()
                .insert((own.at.line, own.entry["name"].to_string()), own);
        }
        for file in files.into_values() {
            let (entries, rest): (Vec<_>, Vec<_>) =
                file.into_values().map(|it| (it.entry, (it.at, it.confidence))).unzip();
            for (mut listing, (at, confidence)) in Listing::of_all(entries).into_iter().zip(rest) {
                // Code may choose between two tools of one name.
                let name = listing.name().to_owned();
                listing.rivals.retain(|(rival, _)| *rival != name);
                self.report.observations.push(observation(&name, at, Fact::Listed(listing.into()), confidence));
            }
        }
    }

    /// With whether the rules need it.
    fn response(&self, run: &Run, seen: &Seen) -> Option<(Value, bool)> {
        let Fact::Outcome(outcome) = &seen.fact else { return None };
        let long_text = seen.exit.as_ref().filter(|_| outcome.defect.is_none()).and_then(|exit| {
            let Shape::Text(text) = payload::core(&exit.shape, Unwrapping::Blocks, &seen.branches) else { return None };
            text.literal().is_none().then(|| text.in_full()).flatten()
        });
        let is_notable = long_text.is_some() || frame::is_notable(&run.handler, &seen.made, outcome);
        let mut response =
            (is_notable || self.previews).then(|| frame::response(&run.handler, &seen.made, outcome))??;
        for pointer in ["/result/content/0/text", "/result/structuredContent/result"] {
            if let (Some(text), Some(cut @ Value::String(_))) = (long_text, response.pointer_mut(pointer)) {
                *cut = text.into();
            }
        }
        Some((response, is_notable))
    }

    fn entry(&mut self, run: &Run, name: &str, site: Site) -> (Value, Confidence) {
        let habits = run.handler.target.contract(run.handler.layer).habits(run.handler.target.version);
        let Some(record) = run.definition.and_then(|definition| definition.record.as_ref()) else {
            let (closure, registered) = (run.closure.unwrapped(), run.registration.site);
            let (runtime, is_direct) = (self.machine.host.runtime, run.registration.calling == Calling::Direct);
            let drawn = is_direct.then(|| {
                runtime.definition(self.machine, closure, registered, run.handler.layer, &habits, self.previews)
            });
            let (description, schema) = drawn.flatten().unwrap_or_else(|| (unknown(), unknown()));
            let is_sure = run.registration.calling != Calling::Reflected;
            let entry = json!({"name": name, "description": description, "inputSchema": schema});
            return (entry, if is_sure { Confidence::Sure } else { Confidence::Guess });
        };
        let is_own = matches!(record.kind, RecordKind::Definition(_));
        let is_sent_as_written = record.kind == RecordKind::Map && run.handler.layer == Layer::JsonRpc;
        let dialect = self.machine.host.dialect;
        let is_filled_later =
            dialect.fills_trees_by.is_some_and(|code| self.machine.has_code(top_level(site.unit), code));
        let mut reader = Reader { nodes: 0, is_filled_later };
        let mut entry = json!({"name": name, "inputSchema": unknown()});
        for (member, other_spelling) in [("description", ""), ("title", ""), ("inputSchema", "input_schema")] {
            match record.get(member).or(record.get(other_spelling)).map(|value| reader.value(value, 0)) {
                Some(Value::Null) if !is_sent_as_written => {}
                Some(Value::String(text)) if member == "inputSchema" => {
                    let is_parsed = is_own && dialect.takes_schema_as_text;
                    entry[member] = serde_json::from_str(&text).ok().filter(|_| is_parsed).unwrap_or_else(unknown);
                }
                Some(value) => entry[member] = value,
                None => {}
            }
        }
        if let (Some(kept), Value::Object(root)) = (habits.root_keywords, &mut entry["inputSchema"]) {
            root.retain(|keyword, value| {
                !value.is_null() && (kept.contains(&keyword.as_str()) || keyword.contains(HOLE))
            });
        }
        // Other code turns such a record into the SDK's, and may repair it on the way.
        (entry, if is_own || is_sent_as_written { Confidence::Sure } else { Confidence::Guess })
    }
}

fn observation(tool: &str, at: Location, fact: Fact, confidence: Confidence) -> Observation {
    Observation { tools: vec![tool.to_owned()], at, related: Vec::new(), fact, confidence, advice: None }
}

/// Writes a value as JSON, with all that is not the same on every path as unknown.
struct Reader {
    nodes: usize,
    /// A map may get more members through another name, which the machine does not follow.
    is_filled_later: bool,
}

impl Reader {
    fn value(&mut self, value: &Val, depth: usize) -> Value {
        self.nodes += 1;
        match value.only().filter(|_| self.nodes <= MAX_NODES && depth <= MAX_DEPTH) {
            Some(Shape::Null) => Value::Null,
            Some(Shape::Bool(Some(known))) => (*known).into(),
            Some(Shape::Number(Some(known))) => (*known).into(),
            Some(Shape::Text(text)) => {
                text.in_full().map_or_else(|| format!("{}{HOLE}", text.prefix()).into(), Value::from)
            }
            Some(Shape::List(list))
                if list.length == Length::Exact && !(self.is_filled_later && list.items.is_empty()) =>
            {
                list.items.iter().map(|item| self.value(item, depth + 1)).collect()
            }
            Some(Shape::Record(map)) if map.kind == RecordKind::Map => self.map(map, depth),
            _ => unknown(),
        }
    }

    fn map(&mut self, map: &Record, depth: usize) -> Value {
        let is_set = |value: &Val| !matches!(value.only(), Some(Shape::Absent));
        let fields = map.fields.iter().filter(|(_, value)| is_set(value));
        let mut members: Map<_, _> =
            fields.map(|(name, value)| (name.to_string(), self.value(value, depth + 1))).collect();
        if !map.exact || (self.is_filled_later && !members.get("type").is_some_and(Value::is_string)) {
            members.insert(HOLE.into(), unknown());
        }
        members.into()
    }
}
