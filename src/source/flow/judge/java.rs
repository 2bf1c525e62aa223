//! Faults of a Java tool that its libraries cause, and that no `return` or `throw` of its own shows.

use std::rc::Rc;

use super::exits::Seen;
use super::{Examiner, Run};
use crate::base::outcome::{Advice, Confidence, Defect, Fact, HOLE, Observation, Outcome, Reply};
use crate::machine::ir::{Step, statements_around};
use crate::machine::value::{Maker, Origin, Site};
use crate::source::contract::reply::{self, Verdict};
use crate::source::contract::{self, Exit, Handler, Thrown};
use crate::source::flow::servers::Calling;
use crate::source::lang::java::effects::OutsideCall;
use crate::source::lang::java::jackson::{NullMember, Unwritable};

/// Code that deals with the failure of a reactive chain or a future.
const RECOVERS: &[&str] = &[".onFailure(", ".onErrorResume(", ".onErrorReturn(", ".onErrorMap(", ".exceptionally("];
/// An annotation whose name holds one of these may put a handler around the method.
const INTERCEPTS: &[&str] = &["Error", "Exception", "Fallback", "Handle"];
const FRAMEWORKS: &[&str] = &["spring", "quarkus", "micronaut", "dropwizard", "jackson3"];

impl Examiner<'_, '_> {
    pub(super) fn add_library_faults(&mut self, run: &Run, seen: &mut Vec<Seen>) {
        self.refuse_null_members(run, seen);
        self.report_unwritable(run);
        if self.machine.host.dialect.has_checked_exceptions {
            seen.extend(self.hidden_outage(run));
        }
    }

    fn refuse_null_members(&self, run: &Run, seen: &mut [Seen]) {
        if !run.handler.target.contract(run.handler.layer).refuses_null_members(&run.handler) {
            return;
        }
        for one in seen {
            if let Fact::Outcome(outcome @ Outcome { reply: Reply::Success, failure: None, defect: None, .. }) =
                &mut one.fact
                && let Some(NullMember { name, is_always }) =
                    one.exit.as_ref().and_then(|exit| self.machine.null_member(&exit.shape))
            {
                let is = if is_always { "is" } else { "may be" };
                *outcome = reply::tool_error(&format!("Validation failed: {HOLE}")).off_schema(format!(
                    "`{name}` {is} null, which needs both `@JsonProperty(required = false)` and `@JsonInclude(NON_NULL)`"
                ));
                one.confidence = if is_always { Confidence::Sure } else { Confidence::Guess };
            }
        }
    }

    fn report_unwritable(&mut self, run: &Run) {
        let Handler { target, layer, .. } = run.handler;
        for Unwritable { statement, class, is_in_result, is_sure } in
            std::mem::take(&mut self.machine.host.effects.unwritable)
        {
            // A framework gives the SDK a mapper of its own.
            let file = &self.machine.host.units.all[statement.unit].file.path;
            let has_framework = || FRAMEWORKS.iter().any(|name| self.projects.depends_on(file, name) == Some(true));
            if is_in_result
                && (!target.contract(layer).has_bare_mapper(target.version) || target.assumed || has_framework())
            {
                continue;
            }
            let how = format!("an `ObjectMapper` without modules cannot write the `{class}` in this value");
            let remedy = "add `jackson-datatype-jsr310` and call `registerModule(new JavaTimeModule())`, or give the time as a string";
            self.report.observations.push(Observation {
                tools: run.tool.map(str::to_owned).into_iter().collect(),
                at: self.machine.host.units.location(statement),
                related: Vec::new(),
                fact: Fact::Outcome(reply::unknown().misshapen(how)),
                confidence: if is_sure { Confidence::Sure } else { Confidence::Guess },
                advice: Some(Advice { to_answer: remedy.to_owned(), to_fail: String::new() }),
            });
        }
    }

    /// The tool's first call to the world outside that no `catch` is around, if the SDK would hide why it failed.
    fn hidden_outage(&self, run: &Run) -> Option<Seen> {
        let hidden = |class: &str| {
            let thrown = Thrown { lineage: vec![class.to_owned()], message: Some(HOLE.into()) };
            Some(contract::predict(&run.handler, &Exit::Throw(thrown)))
                .filter(|it| matches!(it.defect, Some(Defect::Masked(_))))
        };
        let (unchecked, checked) = (hidden("RuntimeException"), hidden("IOException")?);
        let (machine, root) = (&*self.machine, self.machine.function_site(run.closure));
        let of_class = run.closure.class.iter().flat_map(|class| &machine.classes[*class].definition.decorators);
        let mut marks = run.closure.function.decorators.iter().chain(of_class).filter_map(|mark| mark.last_name());
        if run.registration.calling != Calling::Direct
            || marks.any(|name| INTERCEPTS.iter().any(|word| name.contains(word)))
        {
            return None;
        }
        let is_named = |function: Site| machine.graph.functions.get(&function).is_some_and(|it| !it.name.is_empty());
        let reach =
            machine.graph.reach([root], |call| is_named(call.callee) && !self.is_guarded(call.caller, call.statement));
        let calls = reach.functions().flat_map(|function| {
            let own = machine.host.effects.outside.get(&function).into_iter().flat_map(|calls| calls.values());
            own.map(move |call| (function, call))
        });
        let (function, OutsideCall { statement, class, is_checked }) = calls
            .filter(|(function, call)| {
                (call.is_checked || unchecked.is_some()) && !self.is_guarded(*function, call.statement)
            })
            .min_by_key(|(function, call)| (*function != root, call.statement))?;
        let mut outcome = if *is_checked { checked } else { unchecked? };
        if let Some(Defect::Masked(how)) = &mut outcome.defect {
            *how = format!("this call of `{class}` can throw, and {how}");
        }
        let origin = Origin { site: *statement, function, ..machine.origin(Maker::Return, None) };
        Some(Seen::new(Rc::new(origin), Fact::Outcome(outcome), Confidence::Guess))
    }

    fn is_guarded(&self, function: Site, statement: Site) -> bool {
        let Some(own) = self.machine.graph.functions.get(&function) else { return true };
        let catches = |step: &Step| matches!(step, Step::Try { catches, .. } if !catches.is_empty());
        statements_around(&own.body.statements, statement.at).iter().any(|outer| catches(&outer.step))
            || RECOVERS.iter().any(|code| self.machine.has_code(function, code))
    }
}
