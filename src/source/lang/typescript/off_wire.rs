//! Output that a stdio server may never write, although its code can be reached.
//!
//! The machine runs both sides of a test that it cannot decide. So this looks again at each write, and at each call on
//! the way to one, once it is known where the server starts on stdio.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::machine::ir::{Block, Expr, Extent, Kind, Statement, Step, block_with, statements_around, visit_statements};
use crate::machine::top_level;
use crate::machine::value::Site;
use crate::source::flow::Machine;
use crate::source::flow::effects::{Doubt, Doubts};
use crate::source::flow::transport::transport_sides;

/// How many arms or statements before a statement are searched for its tests.
const MAX_BEFORE: usize = 16;
/// A longer function does more than answer a question.
const MAX_PREDICATE_SIZE: u32 = 10;
/// Parts of the names of settings that keep a logger off stdout.
const SWITCHES: &[&str] = &["quiet", "silent", "mute", "stderr", "console", "mcpmode", "mcp_mode", "ismcp"];
const COMMANDS: &[&str] = &["help", "version", "dryrun"];
const COMMAND_LINE: &[&str] = &["args", "argv"];
/// Code that asks whether its own file is the program.
const ASKS_FOR_SCRIPT: &[&str] = &["argv[1]", "require.main", "import.meta.main"];

pub fn doubts(machine: &Machine) -> Doubts {
    let effects = &machine.host.effects;
    let mut starts = FxHashMap::<Site, Vec<Extent>>::default();
    let serves = effects.serves.iter().filter(|serve| serve.on_stdio).map(|serve| (serve.function, serve.statement));
    for (function, statement) in with_callers(machine, serves) {
        starts.entry(function).or_default().push(statement.at);
    }
    let mut reader = Reader { machine, starts, about: FxHashMap::default() };
    let writes = effects.writes.iter().map(|write| (write.function, write.statement));
    with_callers(machine, writes).into_iter().filter_map(|place| Some((place, reader.doubt(place)?))).collect()
}

/// These statements, each with its function, and all calls that lead to them.
fn with_callers(machine: &Machine, places: impl Iterator<Item = (Site, Site)>) -> FxHashSet<(Site, Site)> {
    let mut all: FxHashSet<_> = places.collect();
    let (mut seen, mut queue) = (FxHashSet::default(), all.iter().map(|place| place.0).collect::<Vec<_>>());
    while let Some(function) = queue.pop() {
        let calls = if seen.insert(function) { machine.graph.calls_of(function) } else { &[] };
        for call in calls.iter().filter(|call| call.statement.at != Extent::default()) {
            all.insert((call.caller, call.statement));
            queue.push(call.caller);
        }
    }
    all
}

struct Reader<'m, 'a> {
    machine: &'m Machine<'a>,
    /// For each function, its statements that lead to a start on stdio.
    starts: FxHashMap<Site, Vec<Extent>>,
    /// For each test, the code that it depends on, in lower case.
    about: FxHashMap<Site, String>,
}

impl<'m> Reader<'m, '_> {
    fn body(&self, function: Site) -> Option<&'m Block> {
        match self.machine.graph.functions.get(&function) {
            Some(own) => Some(&own.body.statements),
            None if function == top_level(function.unit) => {
                Some(&self.machine.host.units.all[function.unit].module.body)
            }
            None => None,
        }
    }

    fn doubt(&mut self, (function, statement): (Site, Site)) -> Option<Doubt> {
        let (body, at) = (self.body(function).filter(|_| function.unit == statement.unit)?, statement.at);
        let starts = self.starts.get(&function).cloned().unwrap_or_default();
        if starts.contains(&at) {
            return None;
        }
        let own = *statements_around(body, at).last()?;
        let block = block_with(body, own.at)?;
        let has_start = starts.iter().any(|start| holds(block, *start));
        let is_apart = |start: &Extent| excludes(body, at, *start) || excludes(body, *start, at);
        if (!has_start && block.last().is_some_and(exits)) || (!starts.is_empty() && starts.iter().all(is_apart)) {
            return Some(Doubt::NotOnStdio);
        }
        let of_test = |(test, holds)| self.of_test(function, test, holds, starts.is_empty());
        let by_tests = tests_before(body, at).into_iter().filter_map(of_test).max();
        by_tests.or(listens_to_process(own).then_some(Doubt::Switched))
    }

    fn of_test(&mut self, function: Site, test: &Expr, holds: bool, never_starts: bool) -> Option<Doubt> {
        let site = Site { at: test.at, ..function };
        if !self.about.contains_key(&site) {
            let code = self.code_behind(function, test);
            self.about.insert(site, code);
        }
        let (about, sides) = (&self.about[&site], transport_sides(test));
        if about.contains("stdio") {
            // An author who asks for the transport in a way of their own is trusted.
            return (!sides[usize::from(holds)]).then_some(Doubt::NotOnStdio);
        }
        let is_for_script =
            holds != matches!(test.kind, Kind::Not(_)) && ASKS_FOR_SCRIPT.iter().any(|it| about.contains(it));
        if is_for_script && never_starts && function == top_level(function.unit) {
            return Some(Doubt::NotOnStdio);
        }
        let mut is_switch = false;
        test.visit(&mut |part| {
            let name = part.last_name().map(|name| name.to_lowercase()).unwrap_or_default();
            is_switch |= matches!(part.kind, Kind::Index(..)) && COMMAND_LINE.contains(&&*name);
            is_switch |= SWITCHES.iter().any(|word| name.contains(word)) || COMMANDS.contains(&&*name);
        });
        is_switch.then_some(Doubt::Switched)
    }

    /// The test, the values of its variables, and the small functions that it calls.
    fn code_behind(&self, function: Site, test: &Expr) -> String {
        let (graph, site) = (&self.machine.graph, Site { at: test.at, ..function });
        let is_small = |callee| graph.functions.get(&callee).is_some_and(|own| own.body.size <= MAX_PREDICATE_SIZE);
        let mut variables = Vec::new();
        let mut has_call = false;
        test.visit(&mut |part| match &part.kind {
            Kind::Name(name) => variables.push(name),
            Kind::Call(..) => has_call = true,
            _ => {}
        });
        let calls = if has_call { graph.calls_from(function) } else { &[] };
        let called =
            calls.iter().filter(|call| call.statement == site && is_small(call.callee)).map(|call| call.callee);
        let mut sites: Vec<Site> =
            graph.reach(called, |call| is_small(call.callee)).functions().chain([site]).collect();
        let is_flag =
            |value: &Expr| !matches!(value.kind, Kind::Map(_) | Kind::List(_) | Kind::Lambda(_) | Kind::Await(_));
        let mut note = |statement: &Statement| {
            if let Step::Assign { target: Expr { kind: Kind::Name(name), .. }, value: Some(value), .. } =
                &statement.step
                && variables.contains(&name)
                && is_flag(value)
            {
                sites.push(Site { at: value.at, ..function });
            }
        };
        self.body(top_level(function.unit)).into_iter().flatten().for_each(&mut note);
        if let Some(own) = graph.functions.get(&function) {
            let before = own.body.statements.partition_point(|statement| statement.at.start <= test.at.start);
            visit_statements(&own.body.statements[before.saturating_sub(MAX_BEFORE)..before], &mut note);
        }
        let code: String = sites.into_iter().map(|site| self.machine.code(site).to_lowercase()).collect();
        // A transport and the streams of a child process are no settings.
        ["stdioserver", "stdioclient", "stdio:"].iter().fold(code, |code, other| code.replace(other, ""))
    }
}

fn holds(block: &Block, at: Extent) -> bool {
    block.first().zip(block.last()).is_some_and(|(first, last)| first.at.start <= at.start && at.end <= last.at.end)
}

fn is_of_process(statement: &Statement, methods: &[&str]) -> bool {
    let (Step::Evaluate(call) | Step::Return(Some(call))) = &statement.step else { return false };
    call.root_name().is_some_and(|root| &**root == "process") && methods.iter().any(|name| call.is_named(name))
}

fn exits(statement: &Statement) -> bool {
    is_of_process(statement, &["exit"])
}

/// Such a listener runs when the session ends.
fn listens_to_process(statement: &Statement) -> bool {
    let is_direct = matches!(&statement.step, Step::Evaluate(Expr { kind: Kind::Call(callee, _), .. })
        if matches!(&callee.kind, Kind::Member(owner, _) if owner.is_named("process")));
    is_direct && is_of_process(statement, &["on", "once"])
}

fn leaves(block: &Block) -> bool {
    block.last().is_some_and(|last| matches!(last.step, Step::Return(_) | Step::Raise(_)) || exits(last))
}

/// Whether `one` stands in an arm that keeps `other` from running.
fn excludes(body: &Block, one: Extent, other: Extent) -> bool {
    statements_around(body, one).into_iter().filter(|outer| matches!(outer.step, Step::If { .. })).any(|outer| {
        let blocks = outer.step.blocks();
        let [own, theirs] = [one, other].map(|at| blocks.iter().position(|block| holds(block, at)));
        match (own, theirs) {
            (Some(own), Some(theirs)) => own != theirs,
            (Some(own), None) => leaves(blocks[own]) && outer.at.end <= other.start,
            _ => false,
        }
    })
}

/// The nearest tests that decide whether the statement runs, each with whether it holds then.
fn tests_before(body: &Block, at: Extent) -> Vec<(&Expr, bool)> {
    let (mut tests, mut block) = (Vec::new(), body);
    for outer in statements_around(body, at) {
        let earlier = &block[..block.partition_point(|own| own.at.start < outer.at.start)];
        for own in earlier.iter().rev().take(MAX_BEFORE) {
            let Step::If { arms, .. } = &own.step else { continue };
            tests.extend(arms.iter().take(MAX_BEFORE).filter(|(_, arm)| leaves(arm)).map(|(test, _)| (test, false)));
        }
        let Some(inner) = outer.step.blocks().into_iter().find(|inner| holds(inner, at)) else { break };
        if let Step::If { arms, .. } = &outer.step {
            let passed = arms.iter().position(|(_, arm)| std::ptr::eq(arm, inner)).map_or(arms.len(), |own| own + 1);
            tests.extend(
                arms[..passed].iter().rev().take(MAX_BEFORE).map(|(test, arm)| (test, std::ptr::eq(arm, inner))),
            );
        }
        block = inner;
    }
    tests
}
