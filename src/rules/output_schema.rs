use super::fault::{Fault, to_fail};
use super::{Cure, Rule};
use crate::base::outcome::{Confidence, Defect, Observation};

declare_rule! {
    /// The result breaks the tool's output schema.
    ///
    /// ## What it finds
    ///
    /// A result whose `structuredContent` is missing or does not match `outputSchema`.
    /// The schema may be declared, or derived by the SDK from the return annotation,
    /// as `mcp` does from 1.10. At one place, this rule replaces `wrong-shape`.
    ///
    /// ## Why it matters
    ///
    /// The server or the client validates the result, and the model gets the
    /// validator's complaint in place of the answer.
    ///
    /// ## Before
    ///
    /// ```python
    /// @mcp.tool()
    /// def stock(item: str) -> str:
    ///     return {"item": item, "count": 12}
    /// ```
    ///
    /// ## After
    ///
    /// ```python
    /// @mcp.tool()
    /// def stock(item: str) -> dict[str, Any]:
    ///     return {"item": item, "count": 12}
    /// ```
    ///
    /// ## Fix safety
    ///
    /// A refused failure gets its flag. In TypeScript, an answer's JSON text is sent as
    /// `structuredContent` too. That is safe if the SDK refused the answer, and the
    /// data has the schema's members. Otherwise you or a model must change the value
    /// or the schema. Clients see a changed schema in `tools/list`, so check which of
    /// the two they rely on.
    OutputSchema = "output-schema"
}

impl Rule for OutputSchema {
    fn check(&self, seen: &Observation) -> Option<Fault> {
        let outcome = seen.outcome()?;
        let Some(Defect::Schema(how)) = &outcome.defect else { return None };
        let help = match outcome.failure {
            Some(_) => to_fail(seen),
            None => "return what the schema or the return type declares, or change that declaration",
        };
        Some(Fault::new(Confidence::Sure, format!("the result breaks the tool's output schema: {how}"), help))
    }

    fn symptoms(&self) -> &'static [&'static str] {
        &["array", "validation", "schema", "shape", "parse", "数组", "解析", "格式"]
    }

    fn cure(&self) -> Option<Cure> {
        Some(Cure::Reshape)
    }
}
