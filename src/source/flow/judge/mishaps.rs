//! Tells each tool's mishaps as observations. They have no route, so no built-in fix takes them for an exit.

use std::rc::Rc;

use super::exits::Seen;
use super::{Examiner, Run};
use crate::base::outcome::{Confidence, Fact, Observation};
use crate::machine::graph::Reach;
use crate::machine::value::{Maker, Origin, Site};
use crate::source::contract::reply::{self, Verdict};
use crate::source::flow::mishaps::{EXIT_STATUS, Mishap, Trouble};

const TO_SERIALISE: &str =
    "convert the value first, as with `.isoformat()` or `model_dump(mode=\"json\")`, or pass `default=str`";

impl Examiner<'_, '_> {
    /// Those in the functions that this run reaches, each with its function.
    pub(super) fn mishaps(&self, run: &Run, reach: &Reach, tool_site: Site) -> Vec<(Site, Observation)> {
        let all = &self.machine.host.effects.mishaps.by_function;
        if all.is_empty() {
            return Vec::new();
        }
        let mut reached: Vec<&Mishap> = reach.functions().filter_map(|function| all.get(&function)).flatten().collect();
        reached.retain(|one| run.request.is_none() || one.tool.as_deref() == run.tool);
        reached.sort_by_key(|one| one.statement);
        let observe = |one: &Mishap| {
            let origin =
                Origin { site: one.statement, function: one.function, ..self.machine.origin(Maker::Part, None) };
            let (fact, confidence) = self.fact_of(one, run, reach)?;
            let mut seen = Seen::new(Rc::new(origin), fact, confidence);
            let Trouble::Unserialisable { made, .. } = &one.trouble else {
                return Some((one.function, self.observation(run, reach, tool_site, seen)));
            };
            seen.others.extend(*made);
            let mut observation = self.observation(run, reach, tool_site, seen);
            observation.advice.iter_mut().for_each(|advice| advice.to_answer = TO_SERIALISE.to_owned());
            Some((one.function, observation))
        };
        reached.into_iter().filter_map(observe).collect()
    }

    fn fact_of(&self, mishap: &Mishap, run: &Run, reach: &Reach) -> Option<(Fact, Confidence)> {
        let target = run.handler.target;
        // Further down, a child is more likely to give a detail than the answer, and an error to be worded anew.
        let is_near = || reach.way(mishap.function).count() <= 1 + usize::from(run.closure.wraps.is_some());
        let fact = match &mishap.trouble {
            Trouble::Unserialisable { what, .. } => {
                Fact::Outcome(reply::unknown().misshapen(format!("`json.dumps` raises a `TypeError` for {what}")))
            }
            Trouble::IgnoredStatus if is_near() => Fact::Ignored(EXIT_STATUS.to_owned()),
            Trouble::DroppedResult => Fact::Ignored("the error result of this call".to_owned()),
            Trouble::EmptyFallback if is_near() => Fact::Swallowed { answer: String::new() },
            Trouble::EmptyForFailure => Fact::Swallowed { answer: "[]".to_owned() },
            Trouble::BlankReason { words } if is_near() => Fact::BlankReason {
                cause: "a timeout".to_owned(),
                words: words.clone(),
                remedy: "say that the call timed out, or quote `repr(error)`",
            },
            Trouble::NullReason { class, words } if is_near() => Fact::BlankReason {
                cause: format!("the `{class}` of this `try`"),
                words: format!("{words}null"),
                remedy: "say what failed, and quote the exception itself in place of `getMessage()`",
            },
            Trouble::CallsDecorated { name, decorator }
                if target.sdk.about().replaces_functions.contains(&target.version) =>
            {
                let problem =
                    format!("`{name}` cannot be called on {target}, where `{decorator}` makes an object of it");
                let replacement =
                    format!("move the work of `{name}` to a plain function, and call that in both places");
                let confidence = if target.assumed { Confidence::Guess } else { mishap.confidence };
                return Some((Fact::RemovedApi { problem, replacement }, confidence));
            }
            _ => return None,
        };
        Some((fact, mishap.confidence))
    }
}
