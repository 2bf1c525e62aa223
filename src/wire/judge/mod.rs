//! From an answer to the outcome that the rules read.

mod form;
mod sdk;

use jsonschema::Validator;
use serde_json::Value;

pub use self::sdk::uncallable;
pub use self::sdk::{complaint, mangling, names_an_object};
use super::{Answer, Revision};
use crate::base::outcome::{Confidence, Content, Defect, Failure, Outcome, Reply, wording};
use crate::base::secrets::masked_start;
use crate::base::text::clipped;

const KEPT_TEXT_BYTES: usize = 2000;
const INVALID_PARAMS: i64 = -32602;
/// JSON-RPC's and MCP's codes for a request that never reached a tool.
const REQUEST_REFUSED: &[i64] = &[-32700, -32600, -32601, INVALID_PARAMS, -32002, -32020, -32021, -32022, -32042];

/// What a result is held to. With no known revision, whatever one of them allows passes.
#[derive(Clone, Copy, Default)]
pub struct Terms<'a> {
    pub revision: Option<Revision>,
    pub output_schema: Option<&'a Validator>,
}

/// Whether the real result is still to come, after the user's input or from a task.
pub fn is_interim(result: &Value) -> bool {
    result["resultType"].as_str().is_some_and(|kind| kind != "complete")
        || (result.get("content").is_none() && result["task"].get("taskId").is_some())
}

pub fn outcome(answer: &Answer, terms: Terms) -> Outcome {
    let text = answer.text();
    match answer {
        Answer::Result(result) if is_interim(result) => {
            Outcome { reply: Reply::Unknown, content: Content::Unknown, failure: None, defect: None }
        }
        Answer::Result(result) => of_result(result, &text, terms),
        Answer::Error(error) => of_error(error, &text, terms),
        Answer::None(why) => {
            Outcome { reply: Reply::None, content: Content::Unknown, failure: sure(why.clone()), defect: None }
        }
    }
}

/// Judges an answer of the tool that this entry of `tools/list` describes.
pub fn outcome_for(tool: Option<&Value>, answer: &Answer, revision: Option<Revision>) -> Outcome {
    let schema = tool.and_then(|tool| jsonschema::validator_for(tool.get("outputSchema")?).ok());
    outcome(answer, Terms { revision, output_schema: schema.as_ref() })
}

fn sure(why: impl Into<String>) -> Option<Failure> {
    Some(Failure { confidence: Confidence::Sure, why: why.into() })
}

fn of_result(result: &Value, text: &str, terms: Terms) -> Outcome {
    let content = content(result, text);
    let malformed = form::problem(result, terms.revision).map(Defect::Shape);
    if result["isError"] == true {
        let defect = malformed.or_else(|| complaint(text));
        return Outcome { reply: Reply::ToolError, content, failure: None, defect };
    }
    let failure = misplaced_flag(result).or_else(|| reported_failure(result, text));
    let mangled = || mangling(text).filter(|_| failure.is_none()).map(Defect::Shape);
    let defect = schema_problem(result, terms).map(Defect::Schema).or(malformed).or_else(mangled);
    Outcome { reply: Reply::Success, content, failure, defect }
}

fn content(result: &Value, text: &str) -> Content {
    // Spring AI quotes the strings that a tool returns.
    if !matches!(text.trim(), "" | "\"\"") {
        return Content::Text(clipped(text, KEPT_TEXT_BYTES));
    }
    match &result["content"] {
        Value::Array(blocks) if blocks.is_empty() => Content::Empty,
        Value::Array(blocks) if blocks.iter().all(|block| block["text"].is_string()) => Content::Blank,
        Value::String(_) => Content::Blank,
        _ => Content::Unknown,
    }
}

/// A flag that the author set where no client looks.
fn misplaced_flag(result: &Value) -> Option<Failure> {
    let mut blocks = result["content"].as_array().into_iter().flatten();
    if let Some(name) = ["is_error", "iserror", "IsError", "error"].into_iter().find(|&name| result[name] == true) {
        sure(format!("its flag is spelled `{name}`, and clients read `isError`"))
    } else if blocks.any(|block| ["isError", "is_error", "error"].iter().any(|&name| block[name] == true)) {
        sure("its error flag is on a content block, and clients read it on the result")
    } else {
        None
    }
}

fn reported_failure(result: &Value, text: &str) -> Option<Failure> {
    let first_block = result["content"][0]["text"].as_str().filter(|first| first.len() < text.len());
    let data = result.get("structuredContent").or(result.get("content").is_none().then_some(result));
    let words = first_block.filter(|first| !first.starts_with('{')).unwrap_or(text);
    let found = wording::failure_in_text(words).or_else(|| data.and_then(wording::failure_in_json))?;
    Some(if wording::tells_of_work_done(words) { Failure { confidence: Confidence::Guess, ..found } } else { found })
}

fn schema_problem(result: &Value, terms: Terms) -> Option<String> {
    let schema = terms.output_schema.filter(|_| terms.revision.is_none_or(|revision| revision >= Revision::Jun2025))?;
    let Some(structured) = result.get("structuredContent") else {
        return Some("the tool declares one, and the result has no `structuredContent`".into());
    };
    let breach = schema
        .iter_errors(structured)
        .find(|breach| !breach.instance().as_str().is_some_and(|text| text.contains(crate::base::secrets::MASK)))?;
    let place = breach.instance_path().to_string().replace('/', ".");
    Some(format!("at `structuredContent{place}`, {}", masked_start(&breach.to_string(), 200)))
}

fn of_error(error: &Value, message: &str, terms: Terms) -> Outcome {
    let code = error["code"].as_i64();
    let lowered = message.to_lowercase();
    let no_such_tool = lowered.contains("unknown tool") || (lowered.contains("tool") && lowered.contains("not found"));
    let failure = if no_such_tool {
        None
    } else if code == Some(INVALID_PARAMS) && terms.revision >= Some(Revision::Nov2025) {
        let why = "bad arguments are tool errors from revision 2025-11-25 on".into();
        Some(Failure { confidence: Confidence::Guess, why })
    } else if code.is_none_or(|code| REQUEST_REFUSED.contains(&code)) {
        None
    } else {
        sure("the response is a JSON-RPC error")
    };
    let content = Content::Text(clipped(message, KEPT_TEXT_BYTES));
    Outcome { reply: Reply::ProtocolError, content, failure, defect: complaint(message) }
}

#[cfg(test)]
mod tests;
