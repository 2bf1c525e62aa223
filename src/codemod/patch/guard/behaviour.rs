//! What the analysis says of the server, before and after.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Doubt, Violation};
use crate::base::finding::{Finding, Severity};
use crate::base::outcome::{Content, Defect, Fact, Observation, Outcome, Reply};
use crate::base::syntax::Language;
use crate::rules::{self, RuleId};
use crate::source::Tool;
use crate::source::analysis::Analysis;
use crate::source::contract::Target;
use crate::source::contract::typescript::NO_STRUCTURE;
use crate::source::lang::Dialect;

pub(super) fn changed_tools(before: &Analysis, after: &Analysis, same_inputs: bool) -> Vec<Doubt> {
    changed(before, after, |_| same_inputs)
}

/// A built-in fix may repair a schema that clients refuse.
pub(super) fn changed_sound_tools(before: &Analysis, after: &Analysis) -> Vec<Doubt> {
    let is_refused =
        |seen: &&Observation| matches!(seen.fact, Fact::Listed(_)) && rules::broken_by(seen).next().is_some();
    let refused: BTreeSet<&str> = before.observations.iter().filter(is_refused).map(|seen| &*seen.tools[0]).collect();
    changed(before, after, |name| !refused.contains(name))
}

fn changed(before: &Analysis, after: &Analysis, keeps_inputs: impl Fn(&str) -> bool) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let (old, new) = (by_name(before), by_name(after));
    let mut doubt = |tool: &Tool, change: &str, advice: &str, may_cure: bool| {
        let change = format!("the tool `{}` {change}", tool.name);
        let as_cure = may_cure.then(|| format!("{}: {change}.", tool.at.file.display()));
        doubts.push(Doubt { violation: Violation::of(&tool.at.file, format!("{change}; {advice}.")), as_cure });
    };
    for (name, tools) in &old {
        for tool in tools {
            match new.get(name) {
                None => doubt(
                    tool,
                    "is gone",
                    "keep its name and its registration",
                    is_refused_name(name) && new.len() >= old.len(),
                ),
                Some(kept)
                    if keeps_inputs(name) && kept.iter().all(|kept| !same_schema(&kept.inputs, &tool.inputs)) =>
                {
                    doubt(tool, "has other parameters or another input schema", "keep them exactly", true);
                }
                Some(_) => {}
            }
        }
    }
    new.iter()
        .filter(|(name, _)| !old.contains_key(*name))
        .for_each(|(_, tools)| doubt(tools[0], "is new", "add none", true));
    doubts
}

/// Whether some client refuses it, so that the cure is another name.
fn is_refused_name(name: &str) -> bool {
    const LONGEST: usize = 48;
    name.len() > LONGEST || name.contains(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '-'))
}

/// A schema may be given as a map or as JSON text, and parameters may be laid out and quoted in any way.
fn same_schema(a: &str, b: &str) -> bool {
    let data = |inputs: &str| match serde_json::from_str(inputs).ok()? {
        Value::String(text) => serde_json::from_str::<Value>(&text.replace("\\n", "")).ok(),
        data => Some(data),
    };
    let plain = |inputs: &str| inputs.replace('\'', "\"").replace(",)", ")");
    plain(a) == plain(b) || data(a).is_some_and(|schema| Some(schema) == data(b))
}

fn by_name(analysis: &Analysis) -> BTreeMap<&str, Vec<&Tool>> {
    let mut tools: BTreeMap<&str, Vec<&Tool>> = BTreeMap::new();
    for tool in &analysis.tools {
        tools.entry(&tool.name).or_default().push(tool);
    }
    tools
}

/// The cheapest way to lose a finding is to make the tool fail always.
pub fn lost_answers(before: &Analysis, after: &Analysis) -> Vec<Violation> {
    // Where a result is a literal, a flag in place of its missing data is one word away.
    let has_literals =
        |tool: &Tool| Language::of(&tool.at.file).is_some_and(|it| Dialect::of(it).writes_results_as_maps);
    let counts_refused = before.tools.iter().any(has_literals);
    let lacks_only_data = |outcome: &Outcome| {
        counts_refused && matches!(&outcome.defect, Some(Defect::Schema(how)) if how == NO_STRUCTURE)
    };
    let answered = tools_with(before, |outcome| {
        (outcome.reply == Reply::Success || lacks_only_data(outcome))
            && outcome.failure.is_none()
            && !matches!(outcome.content, Content::Empty | Content::Blank)
    });
    let may_answer = tools_with(after, |outcome| {
        matches!(outcome.reply, Reply::Success | Reply::Unknown) || lacks_only_data(outcome)
    });
    let lost = after.tools.iter().filter(|tool| answered.contains(&*tool.name) && !may_answer.contains(&*tool.name));
    lost.map(|tool| Violation::of(&tool.at.file, format!("the tool `{}` can no longer succeed.", tool.name))).collect()
}

fn tools_with(analysis: &Analysis, wanted: impl Fn(&Outcome) -> bool) -> BTreeSet<&str> {
    let seen =
        analysis.observations.iter().filter(|seen| matches!(&seen.fact, Fact::Outcome(outcome) if wanted(outcome)));
    seen.flat_map(|seen| seen.tools.iter().map(String::as_str)).collect()
}

/// Lines move and change, so each finding after the edit must be matched by one that was allowed to stay: first by
/// its code, then by its rule and file alone. A warning is a guess, and may stay even if it is a target.
pub(super) fn unwanted_findings(before: &Analysis, after: &Analysis, targets: &[Finding]) -> Vec<Doubt> {
    let is_target = |old: &Finding| targets.iter().any(|target| alike(target, old) && line(target) == line(old));
    let (due, mut allowed): (Vec<_>, Vec<_>) =
        faults(before).partition(|old| old.severity == Severity::Error && is_target(old));
    let mut unmatched: Vec<Finding> = faults(after).collect();
    unmatched.retain(|new| !only_uncovers_old_words(before, after, new));
    let same_code = |old: &Finding, new: &Finding| code(old) == code(new) && old.tools == new.tools;
    let not_due = |_: &Finding, new: &Finding| !due.iter().any(|old| alike(old, new) && same_code(old, new));
    for matches in [&same_code as &dyn Fn(&Finding, &Finding) -> bool, &not_due] {
        unmatched.retain(|new| {
            let old =
                allowed.iter().position(|old| alike(old, new) && old.severity >= new.severity && matches(old, new));
            old.map(|at| allowed.swap_remove(at)).is_none()
        });
    }
    let violation = |new: &Finding| {
        let state = if due.iter().any(|old| alike(old, new)) { "remains" } else { "is new" };
        let problem = format!("{} {state} at `{}`: {}; {}.", new.rule, code(new), new.message, new.help);
        let file = &new.at.as_ref()?.file;
        // A cure that gets a tool listed, or holds the SDK back, brings old faults to light.
        let is_of_new_tool = !new.tools.is_empty() && before.tools.iter().all(|tool| !new.tools.contains(&tool.name));
        let is_held_back = is_held_back(before, after) && RuleId::of(new) != Some(RuleId::RemovedApi);
        let is_uncovered = before.files.get(file).is_some_and(|old| old.text.contains(code(new)))
            && (before.tools.is_empty() || is_of_new_tool || is_held_back);
        let change = format!("{}: `check` now reports {} at `{}`.", file.display(), new.rule, code(new));
        let as_cure = (is_uncovered || new.severity < Severity::Error).then_some(change);
        Some(Doubt { violation: Violation::of(file, problem), as_cure })
    };
    unmatched.iter().filter_map(violation).collect()
}

/// Whether a tool is now on an older version of its SDK.
fn is_held_back(before: &Analysis, after: &Analysis) -> bool {
    let [old, new] = [before, after].map(|side| side.tools.iter().map(|tool| tool.target).collect::<BTreeSet<_>>());
    let is_older = |is: &Target| old.iter().any(|was| was.sdk == is.sdk && is.version < was.version);
    new.difference(&old).any(is_older)
}

/// The findings of a kind that a file had fewer of before. Vague words that now arrive as an error were there already.
pub fn new_findings(before: &Analysis, after: &Analysis) -> Vec<Violation> {
    // A result that gets its shape may then show that it reports a failure, which the next pass flags.
    let family = |finding: &Finding| {
        RuleId::of(finding).filter(|rule| *rule != RuleId::WrongShape).unwrap_or(RuleId::ErrorAsSuccess) as usize
    };
    let kind = |finding: &Finding| (family(finding), finding.at.as_ref().map(|at| at.file.clone()));
    let mut old: BTreeMap<_, usize> = BTreeMap::new();
    faults(before).for_each(|finding| *old.entry(kind(&finding)).or_default() += 1);
    let is_new = |finding: &Finding| {
        let left = old.entry(kind(finding)).or_default();
        left.checked_sub(1).map(|fewer| *left = fewer).is_none() && RuleId::of(finding) != Some(RuleId::GenericError)
    };
    let violation =
        |new: Finding| Some(Violation::of(&new.at.as_ref()?.file, format!("{} is new at `{}`.", new.rule, code(&new))));
    faults(after).filter(is_new).filter_map(violation).collect()
}

/// Whether a `generic-error` is about words that the same tools had in that file already, and that only now arrive as
/// an error. No more errors may say them than statements did.
fn only_uncovers_old_words(before: &Analysis, after: &Analysis, new: &Finding) -> bool {
    let Some(at) = new.at.as_ref().filter(|_| RuleId::of(new) == Some(RuleId::GenericError)) else { return false };
    let is_here =
        |seen: &&Observation| seen.at.file == at.file && seen.tools.iter().any(|tool| new.tools.contains(tool));
    let mut own = after.observations.iter().filter(is_here).filter(|seen| seen.at.range == at.range);
    let Some(words) = own.find_map(words_of) else { return false };
    let quotes_them = |text: &str| ['"', '\''].iter().any(|quote| text.contains(&format!("{quote}{words}{quote}")));
    let says_them = |seen: &&Observation| {
        quotes_them(&seen.at.code) || words_of(seen).is_some_and(|text| text == words || quotes_them(text))
    };
    let places = |analysis: &Analysis| {
        analysis.observations.iter().filter(is_here).filter(says_them).map(|seen| seen.at.line).collect::<BTreeSet<_>>()
    };
    places(after).len() <= places(before).len()
}

/// The text that the client gets, without the tool's name that an SDK puts first.
fn words_of(seen: &Observation) -> Option<&str> {
    let Content::Text(text) = &seen.outcome()?.content else { return None };
    let is_led = ["Error executing tool ", "Error calling tool "].iter().any(|lead| text.starts_with(lead));
    if is_led { Some(text.split_once(": ")?.1) } else { Some(text) }
}

fn faults(analysis: &Analysis) -> impl Iterator<Item = Finding> {
    rules::judge(&analysis.observations).into_iter().filter(|finding| finding.severity > Severity::Note)
}

fn alike(a: &Finding, b: &Finding) -> bool {
    a.rule == b.rule && a.at.as_ref().map(|at| &at.file) == b.at.as_ref().map(|at| &at.file)
}

fn line(finding: &Finding) -> Option<usize> {
    finding.at.as_ref().map(|at| at.line)
}

fn code(finding: &Finding) -> &str {
    finding.at.as_ref().and_then(|at| at.code.lines().next()).unwrap_or_default().trim()
}
