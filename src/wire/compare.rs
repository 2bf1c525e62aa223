//! Pairs the calls of two transcripts.

use serde_json::Value;

pub use super::shape::Difference;
use super::{Answer, Call, Transcript, excerpt, same_tool, shape};

pub struct Pair<'a> {
    pub a: Option<&'a Call>,
    pub b: Option<&'a Call>,
    pub differences: Vec<Difference>,
}

/// In the order of a report.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    ShapeDiffers,
    ValuesDiffer,
    OnlyInA,
    OnlyInB,
    Same,
}

impl Pair<'_> {
    pub fn verdict(&self) -> Verdict {
        match (self.a, self.b) {
            (_, None) => Verdict::OnlyInA,
            (None, _) => Verdict::OnlyInB,
            _ if !self.differences.is_empty() => Verdict::ShapeDiffers,
            (Some(a), Some(b)) if values(a) != values(b) => Verdict::ValuesDiffer,
            _ => Verdict::Same,
        }
    }

    /// The call that names its tool, if one does.
    pub fn call(&self) -> Option<&Call> {
        self.a.filter(|call| call.tool.is_some()).or(self.b.filter(|call| call.tool.is_some())).or(self.a).or(self.b)
    }
}

/// What an answer says, whatever the order of members and the layout of JSON in its text.
fn values(call: &Call) -> (Value, Value) {
    let text = call.answer.text();
    let others = match &call.answer {
        Answer::Result(result) if result["content"].is_array() => {
            let blocks = result["content"].as_array().into_iter().flatten().filter(|block| block["type"] != "text");
            blocks.chain(result.get("structuredContent")).cloned().collect()
        }
        Answer::Result(result) => result.clone(),
        Answer::Error(error) => error["code"].clone(),
        Answer::None(_) => Value::Null,
    };
    (serde_json::from_str(&text).unwrap_or(text.into()), others)
}

/// By tool and arguments, then by tool, and then in order where a log has no requests. Differences come first.
pub fn pairs<'a>(a: &'a Transcript, b: &'a Transcript) -> Vec<Pair<'a>> {
    fn one_tool(a: &Call, b: &Call) -> bool {
        a.tool.as_ref().zip(b.tool.as_ref()).is_some_and(|(a, b)| a == b || same_tool(a, b))
    }
    let passes: [fn(&Call, &Call) -> bool; 3] =
        [|a, b| a.arguments == b.arguments && one_tool(a, b), one_tool, |a, b| a.tool.is_none() || b.tool.is_none()];
    let mut pairs: Vec<_> = a.calls.iter().map(|call| (call, None)).collect();
    let mut free: Vec<&Call> = b.calls.iter().collect();
    for belong_together in passes {
        for (call, partner) in pairs.iter_mut().filter(|(_, partner)| partner.is_none()) {
            *partner = free.iter().position(|other| belong_together(call, other)).map(|at| free.remove(at));
        }
    }
    let paired = |(a, b): (_, Option<_>)| Pair {
        a: Some(a),
        b,
        differences: b.map(|b| shape::differences(a, b)).unwrap_or_default(),
    };
    let alone = |b| Pair { a: None, b: Some(b), differences: Vec::new() };
    let mut pairs: Vec<_> = pairs.into_iter().map(paired).chain(free.into_iter().map(alone)).collect();
    pairs.sort_by_cached_key(Pair::verdict);
    pairs
}

/// The tools that `one` lists and `other` does not, if both have a list.
pub fn listed_only_in<'a>(one: &'a Transcript, other: &Transcript) -> Vec<&'a str> {
    let names = one.tools.iter().filter_map(|tool| tool["name"].as_str());
    names.filter(|name| !other.tools.is_empty() && other.tool(name).is_none()).collect()
}

/// The response's body with long parts cut, for showing.
pub fn shown(call: &Call) -> Value {
    match &call.answer {
        Answer::Result(result) => excerpt::short(result.clone()),
        Answer::Error(error) => serde_json::json!({"error": excerpt::short(error.clone())}),
        Answer::None(why) => format!("no reply: {why}").into(),
    }
}
