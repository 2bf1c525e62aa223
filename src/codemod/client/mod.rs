//! Makes a client raise on a failed call or an empty result, and pass over blocks that are not text.

mod java;
mod python;
#[cfg(test)]
mod tests;
mod typescript;

use tree_sitter::{Node, Tree};

use super::site::indent_unit;
use crate::base::edit::Edit;
use crate::base::syntax::Language;
use crate::source::flow::client::{Origin, Place, Trace, traces};
use crate::source::project::Projects;
use crate::source::{SourceFile, Syntax};

/// The changes that give one call all the checks that it misses.
#[derive(Default)]
struct Plan<'t> {
    /// Results that go through a helper which raises if the call failed.
    guarded: Vec<Node<'t>>,
    /// Reads of the first block as text, which become the first text block, or raise.
    first_text: Vec<Pick<'t>>,
    /// Reads of the first block whose type is tested, which become null where there is none.
    first_or_null: Vec<Pick<'t>>,
    /// Loops that must skip blocks that are not text.
    filtered: Vec<Node<'t>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Pick<'t> {
    expression: Node<'t>,
    blocks: Node<'t>,
}

/// The edits for every unchecked read in the file that has a sure rewrite.
pub fn check_reads(file: &SourceFile, tree: &Tree, projects: &Projects) -> Vec<Edit> {
    let traces = match file.language {
        Language::Java => traces(file, &Syntax::Java(tree.clone())),
        Language::Python | Language::TypeScript => traces(file, &file.syntax()),
    };
    match file.language {
        _ if traces.is_empty() => Vec::new(),
        Language::TypeScript => typescript::edits(file, &traces),
        Language::Java => java::edits(file, tree, &traces),
        Language::Python => python::edits(file, tree, projects, &traces),
    }
}

impl<'t> Plan<'t> {
    /// `None` where the right answer to a failure or to a missing block is the author's to give.
    fn of(trace: &Trace, root: Node<'t>) -> Option<Self> {
        let mut plan = Self::default();
        if trace.misses_error() {
            trace.reads_blocks().then_some(())?;
            let results = trace.source.map_or_else(|| trace.opened.clone(), |source| vec![source]);
            plan.guarded = results.into_iter().map(|result| node_at(root, result)).collect::<Option<_>>()?;
        }
        if trace.misses_type() {
            trace.typed_reads.iter().all(|read| read.as_text).then_some(())?;
            let origins = trace.typed_reads.iter().map(|read| read.origin);
            let loops = origins.filter(|origin| matches!(origin, Origin::Each(_)));
            plan.filtered = loops.map(|each| grouped(node_at(root, each.place())?).parent()).collect::<Option<_>>()?;
        }
        for origin in trace.picks.iter().filter(|_| trace.misses_emptiness() || trace.misses_type()) {
            let &Origin::Pick { expression, blocks, is_first: true } = origin else { return None };
            let is_read_as_text = |exactly: bool| {
                trace.typed_reads.iter().any(|read| read.origin == *origin && (!exactly || read.block == expression))
            };
            let pick = Pick { expression: node_at(root, expression)?, blocks: grouped(node_at(root, blocks)?) };
            if !trace.checks_type && is_read_as_text(false) {
                plan.first_text.push(pick);
            } else if !trace.checks_emptiness && !is_read_as_text(true) {
                (!trace.needs_block && trace.checks_type).then_some(())?;
                plan.first_or_null.push(pick);
            }
        }
        Some(plan)
    }
}

fn node_at(root: Node, place: Place) -> Option<Node> {
    root.named_descendant_for_byte_range(place.at.start as usize, place.at.end as usize)
}

/// The expression with the parentheses around it.
fn grouped(expression: Node) -> Node {
    expression.parent().filter(|parent| parent.kind() == "parenthesized_expression").map_or(expression, grouped)
}

/// Puts code around `kept`, in place of what else `whole` holds.
fn rewrap(whole: Node, kept: Node, before: &str, after: &str) -> [Edit; 2] {
    [
        Edit::replace(whole.start_byte()..kept.start_byte(), before),
        Edit::replace(kept.end_byte()..whole.end_byte(), after),
    ]
}
