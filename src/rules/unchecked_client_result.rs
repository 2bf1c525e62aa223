use super::fault::Fault;
use super::{Cure, Rule};
use crate::base::outcome::{Confidence, Fact, Observation};

declare_rule! {
    /// A client reads a result without checking it.
    ///
    /// ## What it finds
    ///
    /// Client code that reads content without checking `isError`, whether there is a
    /// block, or the block's type. In Java, also a test that unboxes `isError()`,
    /// which is null when the server leaves it out. In TypeScript, a file counts if it
    /// imports the SDK, or calls `callTool({ name, arguments })`.
    ///
    /// ## Why it matters
    ///
    /// An error's text is treated as the answer. An empty result or an image, both
    /// legal, crashes the client.
    ///
    /// ## Before
    ///
    /// ```python
    /// result = await session.call_tool("stock", {"item": item})
    /// return result.content[0].text
    /// ```
    ///
    /// ## After
    ///
    /// ```python
    /// result = await session.call_tool("stock", {"item": item})
    /// text = "\n".join(b.text for b in result.content if b.type == "text")
    /// if result.isError:
    ///     raise RuntimeError(text)
    /// return text
    /// ```
    ///
    /// ## Fix safety
    ///
    /// The built-in fix is unsafe, and needs `--unsafe-fixes`. A failed call now
    /// raises, where its message was passed on as the answer. So does an empty result.
    /// Callers must be ready for that.
    UncheckedClientResult = "unchecked-client-result"
}

impl Rule for UncheckedClientResult {
    fn check(&self, seen: &Observation) -> Option<Fault> {
        let Fact::UncheckedRead { missing } = &seen.fact else { return None };
        let checks = match missing.split_last()? {
            (only, []) => only.clone(),
            (last, others) => format!("{} or {last}", others.join(", ")),
        };
        let help = "test whether `isError` is true, then take the text of the text blocks, of which there may be none";
        Some(Fault::new(Confidence::Sure, format!("the result is read without checking {checks}"), help))
    }

    fn symptoms(&self) -> &'static [&'static str] {
        &["indexerror", "classcast", "indexoutofbounds", "no attribute 'text'"]
    }

    fn cure(&self) -> Option<Cure> {
        Some(Cure::Check)
    }
}
