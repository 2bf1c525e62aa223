//! What uses the stdin and stdout of a stdio server, besides its SDK.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Examiner;
use super::switches::Switches;
use crate::base::outcome::{Confidence, Fact, Observation};
use crate::machine::graph::{Call, Reach};
use crate::machine::ir::{Expr, Kind};
use crate::machine::top_level;
use crate::machine::value::{Arguments, Closure, ServerId, Site, UnitId};
use crate::source::config::{self, ConfigFiles, Served};
use crate::source::contract::{Layer, Sdk};
use crate::source::flow::effects::{Doubt, Serve, Touch, Write};
use crate::source::flow::servers::Signs;
use crate::source::lang::semantics::prefilter;
use crate::source::lang::{Dialect, SignsByLanguage};

static REDIRECTS: SignsByLanguage = SignsByLanguage::new(|language| (Dialect::of(language).redirects)());
static REPLACES_PRINTS: SignsByLanguage = SignsByLanguage::new(|language| (Dialect::of(language).replaces_prints)());
static WRITES_AT_LOAD: SignsByLanguage = SignsByLanguage::new(|language| (Dialect::of(language).writes_at_load)());
static FLUSHES: LazyLock<Signs> = LazyLock::new(|| Signs::spelt(&["flush"]));

fn is_import(call: &Call) -> bool {
    call.callee == top_level(call.callee.unit)
}

fn is_inside(inner: Site, outer: Site) -> bool {
    inner.unit == outer.unit && outer.at.contains(inner.at)
}

impl Examiner<'_, '_> {
    pub(super) fn streams_and_config(&mut self) {
        let (files, loops) = (ConfigFiles::new(self.projects), self.stdio_loops());
        let host = &self.machine.host;
        let registration = self.handlers.first().map(|(.., known)| host.units.location(known.site));
        let name = |own: &Site| Some(Site { at: self.machine.graph.functions.get(own)?.name_at, ..*own });
        let by_hand = loops.iter().find_map(name).map(|site| host.units.location(site));
        let by_config = host.runtime.check_config(self.machine, &files, Served { registration, by_hand });
        self.stray_output(&files, by_config);
        self.words_between_frames(&files, &loops);
        let found = files.into_report();
        self.report.observations.extend(found.observations);
        self.report.gaps.extend(found.gaps);
        self.report.config = found.config;
    }

    fn stray_output(&mut self, files: &ConfigFiles, by_config: Option<Confidence>) {
        let on_stdio: Vec<_> = self
            .handlers
            .iter()
            .filter_map(|(site, target, known)| {
                let in_code = || self.serves_on_stdio(*site, known.server);
                let confidence =
                    if target.sdk.about().starters.is_empty() { in_code().or(by_config) } else { by_config };
                Some((*site, *target, confidence.filter(|_| known.layer != Layer::JsonRpc)?, known.site, known.layer))
            })
            .collect();
        let Some(&(handler, target, .., layer)) = on_stdio.first() else { return };
        self.load_printing_modules();
        let hooks = self.run_hooks(handler);
        let entered: Vec<Site> = on_stdio.iter().map(|(site, ..)| *site).chain(hooks.iter().copied()).collect();
        let (graph, effects) = (&self.machine.graph, &self.machine.host.effects);
        if effects.writes.is_empty() {
            return;
        }
        let serving = effects.serves.iter().filter(|serve| serve.on_stdio).map(|serve| serve.function);
        let calls: Vec<_> = Sdk::all().filter(|_| by_config.is_some()).flat_map(|sdk| sdk.about().starters).collect();
        let starts = |site: &&Site| {
            **site != top_level(site.unit) && calls.iter().any(|call| self.machine.has_code(**site, call))
        };
        let serving = serving.chain(graph.functions.keys().filter(starts).copied());
        let starters: FxHashSet<Site> = serving
            .flat_map(|function| graph.calls_towards(function).into_iter().map(|call| call.caller).chain([function]))
            .collect();
        // A module's `__main__` block counts only in the module that starts the server.
        let may_run = |call: &Call| !call.when.is_aside && (!call.when.as_script || starters.contains(&call.caller));
        let modules = on_stdio
            .iter()
            .map(|(.., registered, _)| *registered)
            .chain(starters.iter().copied())
            .map(|site| top_level(site.unit));
        let mut roots: Vec<Site> = modules.chain(starters.iter().copied()).collect();
        roots.sort();
        let running = graph.reach(roots.iter().chain(&entered).copied(), may_run);
        let switches = Switches::new(self.machine, &running, entered.iter().copied().collect());
        let doubts = self.machine.host.runtime.doubts_of_output(self.machine);
        let doubt = |function, statement| doubts.get(&(function, statement)).copied();
        let is_off = |function, statement| {
            doubt(function, statement) == Some(Doubt::NotOnStdio) || switches.is_off(function, statement)
        };
        let runs = |call: &Call| may_run(call) && !is_off(call.caller, call.statement);
        let surely_runs = |call: &Call| runs(call) && doubt(call.caller, call.statement).is_none();
        let for_sure = (!doubts.is_empty()).then(|| graph.reach(roots.iter().chain(&entered).copied(), surely_runs));
        let (at_start, in_tools) = (graph.reach(roots, runs), graph.reach(entered, runs));
        let confidence = on_stdio.iter().map(|(_, _, confidence, ..)| *confidence).max().unwrap_or(Confidence::Guess);
        let for_http = self.only_for_http(&running);
        let mut found = Vec::new();
        for write in effects
            .writes
            .iter()
            .filter(|write| !write.when.is_aside && (!write.when.as_script || starters.contains(&write.function)))
        {
            let is_early = write.touch != Touch::ChildReads && at_start.contains(write.function);
            let reach = if is_early { &at_start } else { &in_tools };
            // An SDK that takes stdout away from the process while it serves takes stdin too.
            if reach.contains(write.function)
                && target.contract(layer).stdout_reaches_wire(target.version, write.flushed && !is_early)
                && !is_off(write.function, write.statement)
                && !for_http.iter().any(|outer| is_inside(write.function, *outer))
            {
                let way = reach.way(write.function).filter(|call| call.statement != top_level(call.statement.unit));
                let way: Vec<Call> = way.collect();
                if !is_early && hooks.contains(&way.last().map_or(write.function, |call| call.caller)) {
                    let statements = way.iter().map(|call| call.statement).chain([write.statement]);
                    self.report.in_hooks.extend(statements.map(|site| self.machine.host.units.span(site)));
                }
                let is_sure = doubt(write.function, write.statement).is_none()
                    && for_sure.as_ref().is_none_or(|reach| reach.contains(write.function));
                found.push((write, way, if is_sure { confidence } else { Confidence::Guess }));
            }
        }
        let observations = self.observations(files, found);
        self.report.observations.extend(observations);
    }

    /// The functions that serve HTTP and never run on stdio. Nor does a function that they make, such as a logger.
    fn only_for_http(&self, running: &Reach) -> Vec<Site> {
        let host = &self.machine.host;
        let on_http: Vec<_> =
            host.effects.serves.iter().filter(|it| host.dialect.connects_transports && !it.on_stdio).collect();
        let serves = |site: &Site| on_http.iter().any(|serve| is_inside(serve.function, *site));
        let has_tools = |site: &Site| self.handlers.iter().any(|(handler, ..)| is_inside(*handler, *site));
        let all = self.machine.graph.functions.keys().copied();
        all.filter(|site| serves(site) && !running.contains(*site) && !has_tools(site)).collect()
    }

    /// One for each statement and stream. Each write comes with the calls that lead to it.
    fn observations(&self, files: &ConfigFiles, found: Vec<(&Write, Vec<Call>, Confidence)>) -> Vec<Observation> {
        let (host, mut known, mut all) = (&self.machine.host, FxHashSet::default(), Vec::new());
        let code =
            || host.files.iter().chain(host.units.all.iter().map(|unit| &unit.file)).map(|file| file.semantics());
        let shows = |signs: &'static SignsByLanguage| {
            let signs = signs.of(host.language);
            !signs.is_empty() && host.files.iter().any(|file| signs.are_in(file))
        };
        let (is_redirected, replaces_prints) =
            (LazyCell::new(|| shows(&REDIRECTS)), LazyCell::new(|| shows(&REPLACES_PRINTS)));
        let has_factory =
            LazyCell::new(|| code().any(|file| file.has_code("logger_factory") || file.has_code("wrap_logger")));
        let mut is_set_up = None;
        for (write, way, confidence) in found {
            if !known.insert((write.statement, write.touch == Touch::ChildReads)) {
                continue;
            }
            let (at, stray) = (host.units.location(write.statement), Fact::StrayOutput(write.what.clone()));
            let (fact, confidence) = match write.touch {
                Touch::ChildReads => (Fact::SharedInput(write.what.clone()), confidence),
                _ if *is_redirected => continue,
                Touch::Print | Touch::LikelyLog | Touch::LogInVersion { .. } if *replaces_prints => continue,
                Touch::ChildWrites | Touch::LikelyLog => (stray, Confidence::Guess),
                Touch::LogInVersion { package, major } if self.projects.has_major(&at.file, package, major) => {
                    (stray, Confidence::Guess)
                }
                Touch::LogInVersion { .. } => continue,
                Touch::LogFile => {
                    config::log_files(files, &host.units.all[write.statement.unit].file, &at, confidence);
                    continue;
                }
                Touch::UnsetLog | Touch::PartlySetLog if *has_factory => continue,
                // One finding stands for all its loggers. A library may set it up too.
                Touch::UnsetLog => {
                    let configures = || {
                        code().any(|file| {
                            file.has_fragment("structlog.configure")
                                || file.imports_under("structlog.configure")
                                || file.has_code("recreate_defaults")
                        })
                    };
                    if is_set_up.replace(true).unwrap_or_else(configures) {
                        continue;
                    }
                    (stray, Confidence::Guess)
                }
                Touch::Print | Touch::Log | Touch::PartlySetLog => (stray, confidence),
            };
            let root = way.last().map_or(write.function, |call| call.caller);
            let own = self.handlers.iter().filter(|(site, ..)| *site == root);
            let tools = own.filter_map(|(.., known)| known.name.as_deref()).map(str::to_owned).collect();
            let related = way.iter().map(|call| host.units.location(call.statement).labelled("called here")).collect();
            all.push(Observation { tools, at, related, fact, confidence, advice: None });
        }
        all
    }

    /// Runs the other functions that the SDK of this handler calls: lifespans, resources and prompts.
    fn run_hooks(&mut self, handler: Site) -> BTreeSet<Site> {
        let dialect = self.machine.host.dialect;
        let is_hook = |decorator: &Expr| {
            let is_method = matches!(&decorator.kind, Kind::Member(..))
                || matches!(&decorator.kind, Kind::Call(callee, _) if matches!(callee.kind, Kind::Member(..)));
            dialect.hooks.iter().any(|name| decorator.is_named(name)) && (is_method || dialect.hooks_are_scanned)
        };
        let is_served = |own: &&Rc<Closure>| {
            let site = self.machine.function_site(own);
            dialect.hooks_are_scanned || self.serves_on_stdio(site, ServerId::MAX).is_some()
        };
        let decorated =
            self.machine.defined.iter().filter(|own| own.function.decorators.iter().any(is_hook)).filter(is_served);
        let lifespans = self.machine.host.effects.lifespans.iter();
        let lifespans =
            lifespans.filter(|(server, _)| self.serves_on_stdio(handler, *server).is_some()).map(|(_, own)| own);
        let mut known = FxHashSet::default();
        let hooks = lifespans.chain(decorated).filter(|own| known.insert(self.machine.function_site(own)));
        let hooks: Vec<Rc<Closure>> = hooks.cloned().collect();
        for hook in &hooks {
            self.machine.enter_function(hook, &Arguments::unknown());
        }
        hooks.iter().map(|hook| self.machine.function_site(hook)).collect()
    }

    fn callers(&self, site: Site) -> impl Iterator<Item = Site> {
        let calls = self.machine.graph.calls_towards(site).into_iter();
        calls.filter(|call| !is_import(call)).map(|call| call.caller).chain([site])
    }

    /// The functions in which hand-rolled servers read their requests.
    fn stdio_loops(&self) -> BTreeSet<Site> {
        let dispatchers = self.handlers.iter().filter(|(.., known)| known.layer == Layer::JsonRpc);
        dispatchers.flat_map(|(site, ..)| self.callers(*site)).filter(|site| self.is_stdio_loop(*site)).collect()
    }

    /// A hand-rolled server writes its own frames, so only what is known to be words is stray.
    fn words_between_frames(&mut self, files: &ConfigFiles, loops: &BTreeSet<Site>) {
        let (graph, effects) = (&self.machine.graph, &self.machine.host.effects);
        let doubts = if loops.is_empty() {
            Default::default()
        } else {
            self.machine.host.runtime.doubts_of_output(self.machine)
        };
        let in_loop = graph.reach(loops.iter().copied(), |call| !call.when.is_aside);
        let before: FxHashSet<Site> =
            loops.iter().flat_map(|site| self.callers(*site).chain([top_level(site.unit)])).collect();
        let found = effects.writes.iter().filter(|write| write.is_prose && !write.when.is_aside).filter_map(|write| {
            // A caller of the loop may choose between transports.
            let is_early = before.contains(&write.function) && write.touch != Touch::ChildReads;
            let most = match doubts.get(&(write.function, write.statement)) {
                Some(Doubt::NotOnStdio) => return None,
                Some(Doubt::Switched) => Confidence::Guess,
                None => Confidence::Sure,
            };
            let confidence = in_loop.contains(write.function).then_some(most);
            Some((write, Vec::new(), confidence.or(is_early.then_some(Confidence::Guess))?))
        });
        let observations = self.observations(files, found.collect());
        self.report.observations.extend(observations.into_iter().map(|seen| Observation { tools: Vec::new(), ..seen }));
    }

    /// Whether the function reads requests from stdin, and it or what it calls flushes answers.
    pub(super) fn is_stdio_loop(&self, function: Site) -> bool {
        let (machine, module) = (&*self.machine, top_level(function.unit));
        let Some(stdin) = machine.host.dialect.stdin else {
            let has_any = |site, patterns: [&'static str; 2]| patterns.iter().any(|code| machine.has_code(site, code));
            return function != module
                && has_any(function, ["readLine(", "nextLine("])
                && machine.has_code(function, "while")
                && has_any(module, ["System.in)", "System.in,"]);
        };
        let reads = |site: Site| machine.has_code(site, stdin);
        let flushes = || {
            let reach = machine.graph.reach([function], |call| !is_import(call));
            reach.functions().any(|site| machine.shows(site, &FLUSHES))
        };
        let is_elsewhere =
            function == module && machine.graph.functions.keys().any(|own| own.unit == function.unit && reads(*own));
        reads(function) && !is_elsewhere && (!machine.host.dialect.buffers_stdout || flushes())
    }

    fn serves_on_stdio(&self, handler: Site, server: ServerId) -> Option<Confidence> {
        let serves = &self.machine.host.effects.serves;
        let own: Vec<_> = serves
            .iter()
            .filter(|serve| {
                serve.server == Some(server) || (serve.server.is_none() && serve.function.unit == handler.unit)
            })
            .collect();
        let relevant = if own.is_empty() { serves.iter().collect() } else { own };
        // The file that starts a server on stdio is often not the one that makes it, which may serve HTTP too.
        let hands_over = |serve: &Serve| {
            let mut calls = self.machine.graph.calls_from(serve.function).iter();
            serve.on_stdio
                && serve.server.is_none()
                && calls.any(|call| !is_import(call) && call.callee.unit == handler.unit)
        };
        let is_connected = || self.machine.host.dialect.connects_transports && serves.iter().any(hands_over);
        match relevant.iter().any(|serve| serve.on_stdio) || is_connected() {
            true => Some(Confidence::Sure),
            // `mcp run server.py` serves on stdio.
            false => (relevant.is_empty() && self.machine.host.dialect.has_stdio_launcher).then_some(Confidence::Guess),
        }
    }

    /// Runs the imported modules that may write while they load, although no value of theirs was needed.
    fn load_printing_modules(&mut self) {
        let machine = &mut *self.machine;
        let (signs, index_file) = (WRITES_AT_LOAD.of(machine.host.language), machine.host.dialect.index_file);
        let (mut importers_of, mut indexed) = (FxHashMap::<String, BTreeSet<UnitId>>::default(), 0);
        for file in machine
            .host
            .files
            .iter()
            .filter(|file| !signs.is_empty() && prefilter(|| signs.may_be_in(&file.text)))
            .collect::<Vec<_>>()
        {
            let path = machine.host.units.sources.absolute(&file.path);
            let stem = if path.file_stem().is_some_and(|stem| stem == index_file) {
                path.parent().and_then(|folder| folder.file_name())
            } else {
                path.file_stem()
            };
            let Some(stem) = stem.and_then(|stem| stem.to_str()) else { continue };
            for (unit, loaded) in machine.host.units.all.iter().enumerate().skip(indexed) {
                let imports = loaded.file.semantics().imports().iter().filter(|import| import.is_top_level);
                // The path of an SDK has words such as `server` too.
                let imports = imports.filter(|import| Sdk::of_import(loaded.file.language, &import.path).is_none());
                for word in imports.flat_map(|import| import.path.split('.')) {
                    importers_of.entry(word.to_owned()).or_default().insert(unit);
                }
            }
            indexed = machine.host.units.all.len();
            let Some(importers) = importers_of.get(stem).filter(|_| signs.are_in(file)) else { continue };
            if let Some(unit) = machine.host.units.load(&path) {
                machine.module_scope(unit);
                importers.iter().for_each(|importer| machine.note_import(*importer, unit));
            }
        }
    }
}
