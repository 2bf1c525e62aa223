//! The client rewrite in TypeScript and JavaScript.
//!
//! Each helper gives the type that it gets, so the code's own casts and narrowing still compile. In JavaScript, JSDoc
//! says so, since the compiler may check that too.

use crate::base::edit::Edit;
use crate::codemod::typescript::{Code, SHELLS, define};
use crate::source::SourceFile;
use crate::source::flow::client::{Origin, Place, Trace};

#[derive(Clone, Copy, PartialEq)]
struct Helper {
    name: &'static str,
    code: &'static str,
}

const REQUIRE_SUCCESS: Helper = Helper {
    name: "requireToolSuccess",
    code: r#"{% if has_types %}
function {{ name }}<T>(result: T): T {
    const { content, isError } = result as { content?: { text?: string }[]; isError?: boolean };
{% else %}
/**
 * @template {Record<string, any>} T
 * @param {T} result
 */
function {{ name }}(result) {
    /** @type {{ "{{" }} content?: { text?: string }[], isError?: boolean {{ "}}" }} */
    const { content, isError } = result;
{% endif %}
    if (isError) {
        const texts = content?.filter((block) => block.text).map((block) => block.text);
        throw new Error(`Tool call failed: ${texts?.join("\n")}`);
    }
    return result;
}
"#,
};
const FIRST_TEXT_BLOCK: Helper = Helper {
    name: "firstTextBlock",
    code: r#"{% if has_types %}
function {{ name }}<T extends readonly unknown[]>(blocks: T): T[number] {
    const block = blocks.find((one) => (one as { type?: string }).type === "text");
{% else %}
/**
 * @template {Record<string, any>} T
 * @param {readonly T[]} blocks
 */
function {{ name }}(blocks) {
    const block = blocks.find(({ type }) => type === "text");
{% endif %}
    if (!block) throw new Error("The result of the tool holds no text");
    return block;
}
"#,
};
const TEXT_BLOCKS: Helper = Helper {
    name: "textBlocks",
    code: r#"{% if has_types %}
function {{ name }}<T extends readonly unknown[]>(blocks: T): T[number][] {
    return blocks.filter((block) => (block as { type?: string }).type === "text");
{% else %}
/**
 * @template {Record<string, any>} T
 * @param {readonly T[]} blocks
 */
function {{ name }}(blocks) {
    return blocks.filter(({ type }) => type === "text");
{% endif %}
}
"#,
};

/// The edits for one call. A helper's call comes with the code that it gets.
#[derive(Default)]
struct Rewrite<'t> {
    calls: Vec<(Helper, Code<'t>)>,
    edits: Vec<Edit>,
}

pub fn edits(file: &SourceFile, traces: &[Trace]) -> Vec<Edit> {
    let root = Code::root(file);
    let (mut calls, mut edits) = (Vec::new(), Vec::new());
    for own in traces.iter().filter_map(|trace| Rewrite::of(trace, root)) {
        calls.extend(own.calls);
        edits.extend(own.edits);
    }
    // Of two calls that open at one place, the outer comes first.
    calls.sort_by_key(|(_, code)| (code.start(), std::cmp::Reverse(code.end())));
    let Some((_, first)) = calls.first() else { return edits };
    let is_used = |helper: &Helper| calls.iter().any(|(own, _)| own == helper);
    let helpers = [REQUIRE_SUCCESS, FIRST_TEXT_BLOCK, TEXT_BLOCKS].into_iter().filter(is_used);
    let definitions = helpers.filter_map(|helper| define(*first, helper.name, helper.code));
    definitions.chain(calls.iter().flat_map(|(helper, code)| code.passed_to(helper.name))).chain(edits).collect()
}

impl<'t> Rewrite<'t> {
    /// `None` where the right answer to a failure or to a missing block is the author's to give.
    fn of(trace: &Trace, root: Code<'t>) -> Option<Self> {
        let at = |place: Place| Some(root.at(place.at.range()));
        let mut own = (!trace.has_stand_in).then(Self::default)?;
        if trace.misses_error() {
            trace.reads_blocks().then_some(())?;
            let results = match trace.source.and_then(at).filter(|it| it.is(&["await_expression"])) {
                Some(source) => vec![source],
                None => {
                    trace.opened.iter().map(|it| at(*it).filter(|it| it.is(&["identifier"]))).collect::<Option<_>>()?
                }
            };
            let grouped = |it: Code<'t>| it.parent().filter(|outer| outer.is(&["parenthesized_expression"]));
            own.calls.extend(results.into_iter().map(|it| (REQUIRE_SUCCESS, grouped(it).unwrap_or(it))));
        }
        for read in trace.typed_reads.iter().filter(|_| trace.misses_type()) {
            match read.origin {
                _ if !read.as_text => return None,
                Origin::Each(blocks) => own.calls.push((TEXT_BLOCKS, surely_there(with_shells(at(blocks)?))?)),
                Origin::Pick { expression, is_first: true, .. } => own.take_first_text(at(expression)?)?,
                Origin::Pick { .. } => return None,
            }
        }
        for pick in trace.picks.iter().filter(|_| trace.misses_emptiness()) {
            if !trace.misses_type() || trace.typed_reads.iter().all(|read| read.origin != *pick) {
                own.edits.extend(optional_tests(at(pick.place())?)?);
            }
        }
        (!trace.misses_emptiness() || trace.misses_type() || !own.edits.is_empty()).then_some(own)
    }

    fn take_first_text(&mut self, pick: Code<'t>) -> Option<()> {
        if let Some(pattern) = pick.parent().filter(|it| it.is(&["array_pattern"])) {
            let declarator =
                pattern.parent().filter(|it| it.field("type").is_none() && pattern.children() == [pick])?;
            self.edits.push(Edit::replace(pattern.range(), pick.text()));
            self.calls.push((FIRST_TEXT_BLOCK, surely_there(declarator.field("value")?)?));
            return Some(());
        }
        let access = pick.callee().unwrap_or(pick);
        let blocks = access.field("object").filter(|_| access.field("optional_chain").is_none())?;
        self.edits.push(Edit::replace(blocks.end()..pick.end(), ""));
        self.calls.push((FIRST_TEXT_BLOCK, surely_there(blocks)?));
        Some(())
    }
}

fn with_shells(code: Code<'_>) -> Code<'_> {
    code.ancestors().take_while(|it| it.is(SHELLS)).last().unwrap_or(code)
}

/// With `?.`, the author expects that there may be no blocks, and the type says so too.
fn surely_there(blocks: Code<'_>) -> Option<Code<'_>> {
    let is_asked = blocks.parent().is_some_and(|it| it.field("optional_chain").is_some());
    (!is_asked && blocks.walk().all(|it| !it.is(&["optional_chain"]))).then_some(blocks)
}

/// Makes `block.type === "text"` false where there is no block. The reads under such a test need no edit.
fn optional_tests(pick: Code) -> Option<Vec<Edit>> {
    let whole = with_shells(pick);
    let variable = match whole.parent()? {
        user if user.is(&["variable_declarator"]) => user.field("name"),
        user => user.is(&["array_pattern"]).then_some(pick),
    };
    let blocks = match variable {
        Some(name) => {
            let scope = name.scope().unwrap_or(Code::root(name.file));
            scope
                .walk()
                .filter(|it| it.is(&["identifier"]) && it.text() == name.text() && it.scope() == name.scope())
                .collect()
        }
        None => vec![pick],
    };
    let reads =
        blocks.into_iter().filter_map(|it| with_shells(it).parent()).filter(|it| it.spelt("property") == "type");
    let optional = |read: Code| {
        let test = read.parent().filter(|it| it.spelt("right").trim_matches(['"', '\'']) == "text")?;
        let object = read.field("object").filter(|_| test.is(&["binary_expression"]))?;
        Some(Edit::insert(object.end(), "?")).filter(|_| read.file.text[object.end()..].starts_with('.'))
    };
    Some(reads.filter_map(optional).collect())
}
