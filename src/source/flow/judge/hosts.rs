//! The server that a tool runs on: whether it has a boundary, and where one would go.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Examiner, Run};
use crate::machine::ir::{Block, Statement, Step, statements_around};
use crate::machine::value::Site;
use crate::source::contract::Layer;
use crate::source::flow::boundary::Form;
use crate::source::flow::route::{Helper, Host, Install};
use crate::source::flow::servers::Home;
use crate::source::sdk::{self, Method};

impl Examiner<'_, '_> {
    /// Where the server that clients talk to is made. A mounted server's tools leave through its parent.
    fn home(&self, run: &Run) -> Option<&Home> {
        let servers = &self.machine.host.registry.servers;
        let own = servers[run.registration.server].home.as_ref()?;
        let parent = |home: &&Home| self.machine.host.registry.mounts.get(&home.statement);
        std::iter::successors(Some(own), parent).take(servers.len()).last()
    }

    pub(super) fn has_boundary(&self, run: &Run) -> bool {
        let boundary = &self.machine.host.boundary;
        if self.machine.boundary_is(Form::Class) {
            return run.registration.has_converter;
        }
        run.handler.layer != Layer::JsonRpc
            && self.home(run).map_or(boundary.is_installed, |home| boundary.installed_at.contains(&home.statement))
    }

    pub(super) fn host(&mut self, run: &Run) -> Arc<Host> {
        let is_routed = run.registration.calling.is_routed().then_some(run.registration.site);
        let key = (self.home(run).map(|home| home.statement), is_routed, run.handler.target);
        if let Some(known) = self.hosts.get(&key) {
            return known.clone();
        }
        let (machine, has_boundary) = (&*self.machine, self.has_boundary(run));
        let host = Host {
            root: machine.host.units.root.clone(),
            installs: if has_boundary || !machine.boundary_is(Form::Functions) {
                Vec::new()
            } else {
                self.installs(run)
            },
            file: self.server_file(run),
            helper: None,
            has_boundary,
            knows_all_tools: machine.host.registry.unresolved.is_empty() && !machine.host.registry.has_mounts,
        };
        self.hosts.entry(key).or_insert(Arc::new(host)).clone()
    }

    /// Java's boundary is first met while a tool runs, so this waits until all have run.
    pub(super) fn name_helper(&mut self) {
        let machine = &*self.machine;
        for served in &mut self.report.served {
            let Some(test) = machine.boundary_test(served.server.file.as_deref()) else { continue };
            let helper = Helper {
                file: machine.host.units.span(machine.function_site(test)).file,
                marker: machine.marker(test),
            };
            served.server = Arc::new(Host { helper: Some(helper), ..(*served.server).clone() });
        }
    }

    /// The file that makes the server, or else that of its router.
    pub(super) fn server_file(&self, run: &Run) -> Option<PathBuf> {
        let router = run.registration.calling.is_routed().then_some(run.registration.site);
        let only = || {
            Some(self.machine.host.registry.homes.first()?.statement)
                .filter(|_| self.machine.host.registry.homes.len() == 1)
        };
        let site = router.or(self.home(run).map(|home| home.statement)).or_else(only)?;
        Some(self.machine.host.units.span(site).file)
    }

    fn installs(&self, run: &Run) -> Vec<Install> {
        let (units, registry, target) = (&self.machine.host.units, &self.machine.host.registry, run.handler.target);
        let at_home = |home: &Home| Install {
            after: units.span(home.statement),
            follows_definition: false,
            server: units.text(Site { at: home.variable, ..home.statement }).to_owned(),
        };
        let Some(hook) = target.repair(run.handler.layer).hook() else { return Vec::new() };
        match (run.handler.layer, self.home(run)) {
            _ if hook.follows_registration => self.after_registration(run.registration.site).into_iter().collect(),
            (_, Some(home)) => vec![at_home(home)],
            (layer, None) => {
                let is_alike = |home: &&Home| home.sdk == target.sdk && home.is_low_level == (layer == Layer::LowLevel);
                let outermost = registry.homes.iter().filter(|home| !registry.mounts.contains_key(&home.statement));
                outermost.filter(is_alike).map(at_home).collect()
            }
        }
    }

    fn after_registration(&self, site: Site) -> Option<Install> {
        let units = &self.machine.host.units;
        let statement = innermost(&units.all[site.unit].module.body, site)?;
        let routers = sdk::members(Method::Router).map(|name| format!(".{name}("));
        let mut ends = routers.chain(sdk::members(Method::Handlers).map(|name| format!(".{name}[")));
        let code = self.machine.code(site);
        let (server, _) = ends.find_map(|end| code.split_once(&end))?;
        (!matches!(statement.step, Step::Return(_))).then(|| Install {
            after: units.span(Site { at: statement.at, ..site }),
            follows_definition: matches!(statement.step, Step::Define(_)),
            server: server.to_owned(),
        })
    }
}

fn innermost(block: &Block, site: Site) -> Option<&Statement> {
    let statement = *statements_around(block, site.at).last()?;
    let inner = match &statement.step {
        Step::Define(function) => innermost(&function.body.statements, site),
        Step::Class(class) => innermost(&class.body, site),
        _ => None,
    };
    inner.or(Some(statement))
}
