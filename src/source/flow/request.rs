//! Which request is being followed through a router.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Machine;
use super::router::Router;
use crate::machine::graph::Call;
use crate::machine::ir::Name;
use crate::machine::value::{Site, Val};

const RPC_METHODS: &[&str] =
    &["initialize", "ping", "tools/", "resources/", "prompts/", "notifications/", "logging/", "completion/"];

pub struct Request {
    pub(super) router: Rc<Router>,
    pub(super) method: &'static str,
    /// `None` stands for a name that is none of them.
    pub(super) tool: Option<Name>,
    /// The router tells JSON-RPC methods apart by itself, and sends these.
    pub responses: Option<Vec<Val>>,
    /// The calls that it led to, from each function that ran for it.
    calls: FxHashMap<Site, Vec<Call>>,
    /// Whether some code has been seen to look for its tool.
    pub(super) is_routed: Cell<bool>,
}

impl Machine<'_> {
    /// The tool that the request names. What the code makes of the answer holds for this request only.
    pub fn requested_tool(&mut self) -> Option<Name> {
        let tool = self.request.as_ref()?.tool.clone()?;
        self.requested(&tool).map(|_| tool)
    }

    /// The function for the requested tool. A search that finds none does not count as a way to route it.
    pub fn find_handler(&mut self, find: impl FnOnce(&mut Self, &Name) -> Option<Val>) -> Option<Val> {
        let was_routed = self.request.as_ref()?.is_routed.get();
        let found = self.requested_tool().and_then(|tool| find(self, &tool));
        self.request.as_ref()?.is_routed.set(was_routed || found.is_some());
        found
    }

    /// Whether the request names one of the tools that fit, if any does.
    pub fn is_requested_among(&mut self, fits: impl Fn(&str) -> bool) -> Option<bool> {
        let is_among = fits(&self.requested_tool()?);
        (is_among || self.request.as_ref()?.router.knows_any(fits)).then_some(is_among)
    }
}

impl Request {
    pub fn new(router: Rc<Router>, tool: Option<Name>, responses: Option<Vec<Val>>) -> Self {
        Self { router, method: "tools/call", tool, responses, calls: FxHashMap::default(), is_routed: Cell::default() }
    }

    /// Whether it names this tool or method, if that is the name of one.
    pub fn asks_for(&self, name: &str) -> Option<bool> {
        if self.responses.is_some() && RPC_METHODS.iter().any(|method| name.starts_with(method)) {
            return Some(name == self.method);
        }
        let is_named = self.router.knows(name).then(|| self.tool.as_deref() == Some(name))?;
        self.is_routed.set(true);
        Some(is_named)
    }

    pub fn led_to(&mut self, call: Call) {
        self.calls.entry(call.caller).or_default().push(call);
    }

    /// Its own calls from a function that ran for it. A router's other calls serve other tools.
    pub fn calls_from(&self, caller: Site) -> Option<&[Call]> {
        self.calls.get(&caller).map(Vec::as_slice)
    }
}
