//! The guesses from wording, in English and Chinese: what a result's words and fields report, and what names in code say.
//!
//! Each function gives its reason. `tests.rs` has the texts that it accepts and those that it does not.

pub mod code;
mod doubt;
mod envelope;
mod generic;
mod good_news;
mod lead;
mod names;
mod purpose;
#[cfg(test)]
mod tests;
mod vocabulary;
mod wrapper;

use serde_json::Value;

pub use doubt::{Evidence, Place, gives_verdict, says_yes};
pub use generic::{is_generic, lacks_its_reason};
pub use good_news::{may_carry_answer, tells_of_work_done};
pub use names::*;
pub use purpose::Purpose;
use vocabulary::{
    CAUSE_FIELDS, COMPANION_FIELDS, ERROR_FLAGS, FAILED_STATES, FAILURE_MARKS, LIKELY_OPENINGS, LIKELY_PHRASES,
    SIGNED_OUT_STATES, STATUS_FIELDS, SURE_OPENINGS, SURE_PHRASES, VERDICT_FIELDS,
};
pub use wrapper::{CODE_FIELDS, is_wrapper};

use super::{Confidence, Failure, HOLE};
use crate::base::text::Marks;

/// The opening of a text says what it is; later words are data.
const OPENING_CHARS: usize = 160;
const MAX_FAILURE_LINES: usize = 40;

fn failure(confidence: Confidence, why: impl Into<String>) -> Option<Failure> {
    Some(Failure { confidence, why: why.into() })
}

/// `list` has a space between its words.
fn is_in(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|own| own == word)
}

/// The first line, lowered and without leading decoration.
fn opening(text: &str) -> String {
    let start = text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != HOLE);
    let line = start.lines().next().unwrap_or_default();
    let end = line.char_indices().nth(OPENING_CHARS).map_or(line.len(), |(at, _)| at);
    line[..end].to_lowercase()
}

/// Whether the text says that a search or a listing came up empty, which is an answer.
pub fn says_no_match(text: &str) -> bool {
    opens_with_no_match(&opening(text))
}

fn opens_with_no_match(opening: &str) -> bool {
    static CHINESE: Marks =
        Marks::new(&["未找到", "没有找到", "暂无", "未查询到", "没有查询到", "没有匹配", "未查到", "没有查到", "查无"]);
    let english = ["no ", "nothing ", "0 ", "there are no ", "found no "].iter().any(|word| opening.starts_with(word));
    if !english && !CHINESE.any_in(opening) {
        return false;
    }
    let fault = [
        "provided",
        "specified",
        "configured",
        "connection",
        "permission",
        "access ",
        "active session",
        "api key",
        "credentials",
    ];
    let gives_up = ["cannot", "no such", "无法", "失败"].iter().any(|word| opening.contains(word));
    !gives_up
        && (["s found", "s configured"].iter().any(|listing| opening.contains(listing))
            || !fault.iter().any(|word| opening.contains(word)))
}

fn opens_with(opening: &str, word: &str) -> bool {
    let Some(rest) = opening.strip_prefix(word) else { return false };
    if !word.ends_with(|c: char| c.is_ascii_alphabetic()) {
        return !["率", "日志", "日誌", "数", "列表", "统计", "码"].iter().any(|noun| rest.starts_with(noun));
    }
    // "Error rate: 2%" and "Failed jobs: 3" head data.
    let nouns = ["rate", "count", "log", "summary", "report", "analysis", "stat", "jobs", "tests", "tasks", "code"];
    !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && !nouns.iter().any(|noun| rest.trim_start().starts_with(noun))
}

/// Judges a text by its opening, since that is where authors say that something went wrong.
pub fn failure_in_text(text: &str) -> Option<Failure> {
    let text = text.trim();
    if text.starts_with(['{', '[', '"'])
        && let Ok(json) = serde_json::from_str::<Value>(text)
    {
        return failure_in_json(&json);
    }
    if text.starts_with('{') {
        let fields: String = text.chars().filter(|c| !c.is_whitespace()).take(OPENING_CHARS).collect();
        let fields = fields.replace('\'', "\"").to_lowercase();
        let marks = ["{\"error\":\"", "\"success\":false", "\"status\":\"error\""];
        let marked =
            marks.iter().any(|mark| fields.contains(mark)) || fields.starts_with(&format!("{{\"error\":{HOLE}"));
        return marked.then(|| failure(Confidence::Sure, "its fields report a failure")).flatten();
    }
    let opening = opening(text);
    let counts_none =
        ["s: 0", "s: none", "s found: 0", "s found: none", "failed: 0"].iter().any(|end| opening.ends_with(end));
    if counts_none || (reads_as_tally(text) && !opening.contains(HOLE)) {
        // "Invalid links: 0" is the good news of a report.
        return None;
    }
    if SURE_OPENINGS.iter().any(|word| opens_with(&opening, word)) {
        return failure(Confidence::Sure, "its text reports a failure");
    }
    if text.starts_with(FAILURE_MARKS) {
        return failure(
            if opens_with_no_match(&opening) { Confidence::Guess } else { Confidence::Sure },
            "its text carries a failure mark",
        );
    }
    let goes_on =
        ["success", "成功", ", but here", "instead:", "falling back"].iter().any(|words| opening.contains(words));
    if opens_with_no_match(&opening) || goes_on || text.starts_with('#') {
        return None;
    }
    if text.lines().nth(MAX_FAILURE_LINES).is_some() {
        return None;
    }
    let counts = opening.contains(',') && opening.contains(&format!("{HOLE} failed"));
    if !counts && (SURE_PHRASES.any_in(&opening) || opening.ends_with(" failed")) {
        return failure(Confidence::Sure, "its text reports a failure");
    }
    let restricts = opening.starts_with("only ") && ["supported", "allowed"].iter().any(|word| opening.contains(word));
    let ends_badly = ["异常", "错误"].iter().any(|end| opening.ends_with(end)) && !opening.contains(['无', '没', '未']);
    let likely = LIKELY_PHRASES.any_in(&opening)
        || LIKELY_OPENINGS.iter().any(|word| opens_with(&opening, word))
        || opening.starts_with("no ")
        || restricts
        || ends_badly;
    likely.then(|| failure(Confidence::Guess, "its text reads like a failure")).flatten()
}

/// Judges an object by its top-level fields. A predicted value has a lone `HOLE` for each unknown field.
pub fn failure_in_json(json: &Value) -> Option<Failure> {
    let fields = match json {
        Value::Object(fields) => fields,
        Value::String(text) => return failure_in_text(text),
        Value::Array(items) if items.len() == 1 && items[0].is_object() => return failure_in_json(&items[0]),
        _ => return None,
    };
    // One entry under a name of its own, such as the only file that was asked for, may speak for the whole.
    if let (1, Some((name, entry @ Value::Object(_)))) = (fields.len(), fields.iter().next())
        && !CAUSE_FIELDS.contains(&&*name.to_lowercase())
    {
        return failure_in_json(entry).map(|own| Failure { confidence: Confidence::Guess, ..own });
    }
    if let Some(failure) = envelope::failure_in(fields) {
        return Some(failure);
    }
    let named = |names: &'static [&'static str]| {
        fields.iter().filter(move |(name, _)| names.iter().any(|known| name.eq_ignore_ascii_case(known)))
    };
    let is_hole = |value: &Value| value.as_str().is_some_and(|text| text.chars().eq([HOLE]));
    if named(VERDICT_FIELDS).any(|(_, value)| value == true || is_hole(value)) {
        return None;
    }
    if let Some(failure) = wrapper::failure_in(fields) {
        return Some(failure);
    }
    let no_match = |names| named(names).any(|(_, value)| value.as_str().is_some_and(says_no_match));
    if no_match(&["message", "msg"]) {
        return None;
    }
    // The author calls it an error, although it reads like the answer to a search.
    if no_match(CAUSE_FIELDS) {
        let lists_none = fields.values().any(|value| value.as_array().is_some_and(Vec::is_empty));
        let is_sure = named(VERDICT_FIELDS).any(|(name, value)| name == "success" && *value == false);
        let confidence = if is_sure { Confidence::Sure } else { Confidence::Guess };
        return failure(confidence, "it holds an `error` field").filter(|_| !lists_none);
    }
    if let Some((name, _)) = named(VERDICT_FIELDS).find(|(_, value)| *value == false) {
        return failure(Confidence::Sure, format!("its `{name}` field is false"));
    }
    if let Some((name, _)) = named(ERROR_FLAGS).find(|(_, value)| *value == true) {
        return failure(Confidence::Sure, format!("its `{name}` field is true, inside the content"));
    }
    let cause = named(CAUSE_FIELDS).find(|(_, value)| match value {
        Value::String(text) => !text.is_empty(),
        Value::Object(cause) => !cause.is_empty(),
        _ => false,
    });
    let is_companion = |name: &String| {
        [COMPANION_FIELDS, CAUSE_FIELDS, STATUS_FIELDS]
            .iter()
            .any(|names| names.contains(&name.to_lowercase().as_str()))
    };
    let only_the_failure = fields.keys().all(is_companion);
    if let Some((name, state)) = named(STATUS_FIELDS).find(|(_, value)| is_failed_state(value)) {
        // A job that failed is data to a tool that reports on jobs.
        let sure = only_the_failure || state.as_str().is_some_and(|state| state.eq_ignore_ascii_case("error"));
        return failure(
            if sure { Confidence::Sure } else { Confidence::Guess },
            format!("its `{name}` field is {state}"),
        );
    }
    let is_signed_out = |value: &Value| value.as_str().is_some_and(|state| SIGNED_OUT_STATES.contains(&state));
    if let Some((name, state)) = named(STATUS_FIELDS).find(|(_, value)| is_signed_out(value) && fields.len() > 1) {
        return failure(Confidence::Guess, format!("its `{name}` field is {state}"));
    }
    if let Some((name, value)) = cause {
        let why = format!("it holds an `{name}` field");
        let worded = value.as_str().and_then(failure_in_text).is_some();
        return match (only_the_failure || worded, is_hole(value)) {
            (true, _) => failure(Confidence::Sure, why),
            (false, false) => failure(Confidence::Guess, why),
            (false, true) => None,
        };
    }
    let message = named(&["message", "msg"]).find_map(|(_, value)| value.as_str());
    message.filter(|_| only_the_failure).and_then(failure_in_text)
}

/// Whether an object opens with an `error` that the author has worded. The other fields then explain it.
pub fn leads_with_complaint(text: &str) -> bool {
    let Ok(Value::Object(fields)) = serde_json::from_str(text) else { return false };
    let first = fields.iter().next().filter(|(name, _)| *name == "error").and_then(|(_, words)| words.as_str());
    first.is_some_and(|words| words.starts_with(char::is_alphabetic) && !says_no_match(words))
}

/// Whether the value of a status field is one of the usual words for a failure.
pub fn is_failed_state(state: &Value) -> bool {
    state.as_str().is_some_and(|state| FAILED_STATES.contains(&&*state.to_lowercase()))
}

fn fields_of(text: &str) -> Option<serde_json::Map<String, Value>> {
    text.starts_with('{').then(|| serde_json::from_str(text).ok()).flatten()
}

/// Whether the text is a probe's verdict on something else, such as a health check or a validation. Bad news is
/// then the answer that was asked for.
pub fn reports_a_state(text: &str) -> bool {
    let verdicts =
        ["healthy", "valid", "is_valid", "connected", "reachable", "available", "exists", "found", "authenticated"];
    let states = ["unhealthy", "degraded", "down", "disconnected", "offline"];
    fields_of(text).is_some_and(|fields| {
        verdicts.iter().any(|name| fields.get(*name).is_some_and(Value::is_boolean))
            || fields
                .get("status")
                .and_then(Value::as_str)
                .is_some_and(|state| states.contains(&&*state.to_lowercase()))
    })
}

/// Whether an object says that something does not exist. After an outage, the tool cannot know that.
pub fn denies_existence(text: &str) -> bool {
    fields_of(text)
        .is_some_and(|fields| ["exists", "found"].iter().any(|name| fields.get(*name).is_some_and(|own| own == false)))
}

/// Whether the author calls the answer a success. It then stays one, even where it quotes an exception.
pub fn claims_success(text: &str) -> bool {
    let Some(fields) = fields_of(text) else { return says_no_match(text) || opening(text).contains("success") };
    let states = ["success", "ok", "partial", "partial_success", "warning"];
    VERDICT_FIELDS.iter().any(|name| fields.get(*name).is_some_and(|verdict| verdict == true))
        || fields.get("status").and_then(Value::as_str).is_some_and(|state| states.contains(&&*state.to_lowercase()))
}

/// Whether the object's message reports a failure, whatever its other fields hold.
pub fn failure_in_message(text: &str) -> Option<Failure> {
    let fields = fields_of(text).filter(|_| !claims_success(text))?;
    ["message", "msg"].iter().find_map(|name| failure_in_text(fields.get(*name)?.as_str()?))
}

/// Whether an object has an `error` whose words come from elsewhere, so that they cannot be judged.
pub fn passes_an_error_on(text: &str) -> bool {
    !claims_success(text)
        && fields_of(text).is_some_and(|fields| fields.get("error").is_some_and(|cause| cause == &HOLE.to_string()))
}

/// Whether an object has nothing but what explains a failure, such as a status and a message.
pub fn only_explains(text: &str) -> bool {
    let explains = |(name, value): (&String, &Value)| {
        (COMPANION_FIELDS.contains(&&**name) || ["status", "status_code", "body"].contains(&&**name))
            && value.as_str().is_none_or(|words| words.starts_with(HOLE) || could_be_a_complaint(words))
    };
    !claims_success(text) && fields_of(text).is_some_and(|fields| !fields.is_empty() && fields.iter().all(explains))
}

/// Whether the text of a failure stands in an object where the answer would. After a catch, that may be any field.
pub fn holds_a_complaint(text: &str, is_caught: bool) -> bool {
    let complains = |(name, value): (&String, &Value)| {
        (is_caught || ["result", "content", "text", "output", "response", "answer"].contains(&&**name))
            && value.as_str().is_some_and(|words| SURE_OPENINGS.iter().any(|word| opens_with(&opening(words), word)))
    };
    !claims_success(text) && fields_of(text).is_some_and(|fields| fields.iter().any(complains))
}

/// Whether an object has a verdict such as `success`, which only a run decides.
pub fn leaves_verdict_open(text: &str) -> bool {
    let is_open = |verdict: &Value| verdict == &HOLE.to_string();
    fields_of(text).is_some_and(|fields| VERDICT_FIELDS.iter().filter_map(|name| fields.get(*name)).any(is_open))
}

/// Whether each line is a label and a value, as in the record of a job. "Error message" is then only one of its labels.
pub fn reads_as_record(text: &str) -> bool {
    let is_field = |line: &str| line.split_once(": ").is_some_and(|(_, value)| value.chars().eq([HOLE]));
    opening(text).starts_with("error message:") && text.lines().count() > 2 && text.lines().all(is_field)
}

/// Whether an object has a field for a message. An exception that it quotes is then its news, and not a detail.
pub fn has_message_field(text: &str) -> bool {
    let is_message =
        |name: &String| ["error", "message", "msg", "detail"].iter().any(|word| name.to_lowercase().contains(word));
    fields_of(text).is_some_and(|fields| fields.keys().any(is_message))
}

/// Whether the text says that something is not there, and does not call that an error. After a search, that
/// is an answer.
pub fn only_says_absent(text: &str) -> bool {
    let opening = opening(text);
    let absent = ["not found", "not exist", "n't exist", "is empty", "could not find", "不存在"]
        .iter()
        .any(|words| opening.contains(words));
    (absent || opening.starts_with("no "))
        && !text.trim_start().starts_with(['{', '❌'])
        && !opening.contains("error")
        && !opening.contains("失败")
}

/// Whether the text says that something is empty, and then why in brackets: "The queue is empty (no file yet)".
pub fn explains_emptiness(text: &str) -> bool {
    text.split_once(" empty (").is_some_and(|(subject, _)| failure_in_text(subject).is_none() && !subject.contains(':'))
}

/// Whether the text says something, and nothing that a good answer would. Complaints are short and have no heading.
pub fn could_be_a_complaint(text: &str) -> bool {
    !text.trim().is_empty() && !claims_success(text) && !text.starts_with('#') && text.lines().nth(3).is_none()
}

/// Whether the text opens with a count of things and goes on with more figures, as a report does. "Failed" is
/// then the label of a figure.
pub fn reads_as_tally(text: &str) -> bool {
    let is_figure = |line: &&str| {
        line.split_once(": ").is_some_and(|(_, figure)| figure.chars().all(|c| c.is_ascii_digit() || c == HOLE))
    };
    opening(text).contains("s: ") && text.trim().lines().take(2).filter(is_figure).count() == 2
}

/// Whether the text says no to something, or asks for something first. A refusal often has no word of failure.
pub fn reads_as_refusal(text: &str) -> bool {
    let words = [
        " not ", "n't ", "please ", "required", "requires", " first", "excluded", "disabled", "请", "需要", "不能",
        "未",
    ];
    could_be_a_complaint(text) && words.iter().any(|word| opening(text).contains(word))
}

/// Whether a literal is words for a reader, and not a key. Chinese has no spaces.
pub fn reads_as_prose(literal: &str) -> bool {
    literal.contains(|c: char| c == ' ' || !c.is_ascii())
}

/// Whether the answer is nothing but a heading and this part, which then speaks for it. A part in tags is a remark.
pub fn only_heads(answer: &str, part: &str) -> bool {
    let heading = answer.strip_suffix(part).map(str::trim).filter(|heading| heading.lines().count() == 1);
    !part.starts_with('<') && heading.is_some_and(|heading| heading.ends_with(':') || heading.starts_with('#'))
}
