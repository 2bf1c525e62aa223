//! The second checkpoint: each answer against the rules, and against the earlier one.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Check, Expect, Mark, Plan};
use crate::finding::{Finding, Location, Severity};
use crate::outcome::{Confidence, Defect, Fact, Observation, Reply};
use crate::wire::shape::{self, ABSENT, Difference};
use crate::wire::{Answer, Call};
use crate::{rules, secrets};

pub fn answer(before: &Call, now: &Call, expect: Expect) -> Check {
    if now.outcome.reply == Reply::Unknown {
        return Check::new(Mark::Skip, now.title(), now.summary());
    }
    let problem = match expect {
        Expect::Fixed => fault(now).or_else(|| regression(before, now)),
        Expect::Unchanged => change(before, now),
    };
    match problem {
        Some(problem) => Check::new(
            Mark::Fail,
            now.title(),
            format!("{problem}\nbefore: {}\nnow: {}", before.summary(), now.summary()),
        ),
        None => Check::new(Mark::Pass, now.title(), now.summary()),
    }
}

/// The errors of the new transcript that `checks` do not cover, such as stray output.
pub fn other_faults(plan: &Plan, findings: &[Finding], checks: &[Check], expect: Expect) -> Vec<Check> {
    let old: Vec<_> = plan.transcripts.iter().flat_map(|before| rules::judge(&before.observations)).collect();
    let may_stay = |finding: &Finding| expect == Expect::Unchanged && old.iter().any(|old| old.rule == finding.rule);
    let failed = |tool: &String| {
        checks.iter().any(|check| check.status == Mark::Fail && check.subject.split(' ').next() == Some(tool))
    };
    let covered = |finding: &Finding| finding.tools.iter().any(|tool| expect == Expect::Unchanged || failed(tool));
    let errors = findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error && !may_stay(finding) && !covered(finding));
    let subject = |finding: &Finding| finding.tools.first().cloned().unwrap_or_else(|| "the server".into());
    errors.map(|finding| Check::new(Mark::Fail, subject(finding), cited(finding))).collect()
}

fn cited(finding: &Finding) -> String {
    format!("{} [{}]", finding.message, finding.rule)
}

/// What `check` would report as an error.
fn fault(call: &Call) -> Option<String> {
    let (fact, at) = (Fact::Outcome(call.outcome.clone()), Location::default());
    let seen =
        Observation { tools: Vec::new(), at, related: Vec::new(), fact, confidence: Confidence::Sure, advice: None };
    rules::judge(&[seen]).iter().find(|finding| finding.severity == Severity::Error).map(cited)
}

fn regression(before: &Call, now: &Call) -> Option<String> {
    let (old, new) = (&before.outcome, &now.outcome);
    let malformed = matches!(old.defect, Some(Defect::Shape(_) | Defect::Schema(_)));
    let failed = old.reply != Reply::Success || old.failure.is_some();
    if failed && !malformed && old.reply != Reply::None {
        // The cause may be gone by now, but a failure must not turn into silence or lose its flag.
        let unflagged = old.reply != Reply::Success && (new.failure.is_some() || new.content == old.content);
        let hidden = new.reply == Reply::Success && (new.content.is_vacant() || unflagged);
        return hidden.then(|| "the call failed before, and the failure is no longer flagged".into());
    }
    if failed || old.content.is_vacant() {
        return None;
    }
    if malformed {
        return (new.reply != Reply::Success).then(|| "the call succeeded before, and fails now".into());
    }
    shape_change(before, now)
}

/// A result may gain `structuredContent`, which no reader of its text notices.
fn shape_change(before: &Call, now: &Call) -> Option<String> {
    let breaks =
        |difference: &Difference| (difference.at.as_str(), difference.a.as_str()) != ("structuredContent", ABSENT);
    let Difference { at, a, b } = shape::differences(before, now).into_iter().find(breaks)?;
    Some(format!("the shape changed: `{at}` was {a}, and is {b}"))
}

fn change(before: &Call, now: &Call) -> Option<String> {
    let (old, new) = (settled(&before.answer), settled(&now.answer));
    let is_error = |call: &Call| matches!(call.outcome.reply, Reply::ToolError | Reply::ProtocolError);
    if is_error(before) && is_error(now) && is_sdk_refusal(&old) {
        return None;
    }
    if before.outcome.reply == Reply::ToolError && now.outcome.reply == Reply::ToolError {
        return (!new.contains(&old)).then(|| "the error's text changed".into());
    }
    let json = |text: &str| serde_json::from_str::<Value>(text).ok();
    let same = old == new || json(&old).is_some_and(|old| Some(old) == json(&new));
    shape_change(before, now).or_else(|| (!same).then(|| "the text changed".into()))
}

/// The text without the SDK's lead-in, and without the parts that differ from run to run.
fn settled(answer: &Answer) -> String {
    static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
        let parts = [
            r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?|(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day",
            r"\b1[0-9]{9}([0-9]{3})?(\.[0-9]+)?\b|\b[0-9]+(\.[0-9]+)? ?ms\b",
            r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b0x[0-9a-f]{6,}",
        ];
        Regex::new(&parts.join("|")).expect("the pattern is valid")
    });
    let text = answer.text();
    let leads = ["Error executing tool ", "Error calling tool "];
    let own = leads
        .iter()
        .find_map(|lead| text.strip_prefix(lead))
        .map(|rest| rest.split_once(": ").map_or("", |(_, own)| own));
    VOLATILE.replace_all(&secrets::mask(own.unwrap_or(&text).trim()), "0").into_owned()
}

/// Each SDK and version has its own words for bad arguments and unknown tools.
fn is_sdk_refusal(text: &str) -> bool {
    ["validation error", "validation failed", "Unknown tool"].iter().any(|words| text.contains(words))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::wire::judge;

    /// A text that starts with `!` is an error result's.
    fn call(text: &str) -> Call {
        let content = json!([{"type": "text", "text": text.trim_start_matches('!')}]);
        let answer = Answer::Result(json!({"content": content, "isError": text.starts_with('!')}));
        let outcome = judge::outcome_for(None, &answer, None);
        Call { tool: None, arguments: None, answer, outcome, server: None, line: 1 }
    }

    #[test]
    fn a_fix_may_change_values_and_a_migration_may_keep_faults() {
        for (before, now, as_a_fix, as_a_migration) in [
            ("12", "13", true, false),
            ("at 2026-01-05T10:00:00", "at 2026-01-06T11:30:07", true, true),
            (r#"{"a": 1, "b": 2}"#, r#"{"b":2,"a":1}"#, true, true),
            (r#"{"a": 1}"#, r#"{"a": "1"}"#, false, false),
            ("12", "!no such item", false, false),
            ("12", "", false, false),
            ("Error: no item", "Error: no item", false, true),
            ("Error: no item", "!Error: no item", true, false),
            ("Error: no item", "", false, false),
            ("!the item is gone", "the item is gone", false, false),
            ("!no item", "!Error executing tool t: no item", true, true),
            ("!Error executing tool t: no item", "!Error executing tool t", false, false),
            ("!Input validation error: a", "!1 validation error for tArguments", true, true),
        ] {
            let passes = |expect| answer(&call(before), &call(now), expect).status == Mark::Pass;
            assert_eq!(
                (passes(Expect::Fixed), passes(Expect::Unchanged)),
                (as_a_fix, as_a_migration),
                "{before} to {now}"
            );
        }
    }
}
