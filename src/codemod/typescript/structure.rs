//! Sends the JSON text of an answer as its `structuredContent` too.
//!
//! The data is read back from the text. So both say the same, even of a `Date`, and no expression runs twice.

use super::literal::{is_one_result, within};
use super::nodes::Code;
use super::uses::Difference;
use super::{helper, safety_of, value_at};
use crate::codemod::fix::{Change, Hazard, Safety};
use crate::codemod::{Codemod, Fault};
use crate::source::flow::route::{Fit, Served};

const NAME: &str = "withStructuredContent";
const HELPER: &str = r#"{% if has_types %}
/** Sends the JSON text of a result as its `structuredContent` too. */
function {{ name }}<T extends object>(result: T): T {
    const { content } = result as { content: [{ text: string }] };
{% else %}
/**
 * Sends the JSON text of a result as its `structuredContent` too.
 * @template {Record<string, any>} T
 * @param {T} result
 * @returns {T}
 */
function {{ name }}(result) {
    const { content } = result;
{% endif %}
    return { ...result, structuredContent: JSON.parse(content[0].text) };
}
"#;

pub fn add(fault: &Fault, codemod: &Codemod) -> Option<(Change, Safety)> {
    let way = *fault.ways.first()?;
    let fits = fault.ways.iter().map(|it| it.route.text_fit).collect::<Option<Vec<_>>>()?;
    let is_one = |value: &Code| is_one_result(*value, &|| codemod.scripts(way.served));
    let of = |statement| Some((statement, value_at(statement, codemod).filter(is_one)?));
    let (statement, value) = way.route.holders.iter().find_map(of)?;
    // The statement must give nothing but such answers, to any tool.
    let only_lacks_it = |served: &Served| {
        let mut own = served.routes.iter().filter(|route| route.holders.contains(statement)).peekable();
        own.peek().is_some() && own.all(|route| route.text_fit.is_some())
    };
    codemod.analysis.served.iter().filter(|it| it.holders.contains(statement)).all(only_lacks_it).then_some(())?;
    let is_own =
        way.served.handler.span.file == statement.file && way.served.handler.span.range.contains(&value.start());
    let safety = if fits.contains(&Fit::Unknown) {
        Safety::Unsafe(Hazard::MayBreakSchema)
    } else if fault.ways.iter().any(|it| !it.route.is_refused) {
        Safety::Unsafe(Hazard::ChangesAnswer)
    } else if !is_own {
        // A helper may also give texts that are no JSON, on ways that are not known.
        Safety::Unsafe(Hazard::OtherCallers)
    } else {
        safety_of(value, Difference::Flag, way, codemod)
    };
    // One place for the whole file, so that all its fixes share the helper.
    let lacking = codemod.analysis.served.iter().flat_map(|it| &it.routes).filter(|it| it.text_fit.is_some());
    let starts = lacking.map(|it| &it.statement).chain([statement]).filter(|it| it.file == statement.file);
    let first = codemod.script(starts.min_by_key(|it| it.range.start)?)?;
    let edits = helper::define(first, NAME, HELPER).into_iter().chain(value.passed_to(NAME));
    Some((within(value, edits.collect()).collect(), safety))
}
