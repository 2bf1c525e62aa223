//! Names that a file uses and nowhere defines. Scopes are not told apart, so it errs towards finding none.

use std::collections::BTreeSet;

use tree_sitter::{Node, Tree};

use super::outline::{Queries, holds};
use crate::base::syntax::Language;
use crate::base::text::merged;

static NAMES: Queries = Queries::new(
    include_str!("../../../queries/python/names.scm"),
    include_str!("../../../queries/java/names.scm"),
    include_str!("../../../queries/typescript/names.scm"),
);

const BUILTINS: [&str; Language::COUNT] = [
    include_str!("../../../queries/python/builtins.txt"),
    include_str!("../../../queries/java/builtins.txt"),
    include_str!("../../../queries/typescript/builtins.txt"),
];

/// Empty for a file with a wildcard import, which may define anything.
pub fn undefined_names<'a>(language: Language, tree: &Tree, text: &'a str) -> BTreeSet<&'a str> {
    let (mut names, mut bindings, mut members, mut has_wildcard) = (Vec::new(), Vec::new(), Vec::new(), false);
    NAMES.each_match(language, tree, text, |captures| {
        for (capture, node) in captures {
            match *capture {
                "name" if is_html_tag(*node, text) => {}
                "name" => names.push(node.byte_range()),
                "bound" => bindings.push(node.byte_range()),
                "member" => members.push(node.byte_range()),
                _ => has_wildcard = true,
            }
        }
    });
    if has_wildcard {
        return BTreeSet::new();
    }
    let bound = bindings.into_iter().flat_map(|range| super::words(&text[range]));
    let defined: BTreeSet<&str> = bound.chain(BUILTINS[language as usize].split_whitespace()).collect();
    let members = merged(members);
    names.retain(|name| {
        !members
            .get(members.partition_point(|member| member.end <= name.start))
            .is_some_and(|member| holds(member, name))
    });
    names.into_iter().map(|name| &text[name]).filter(|name| !defined.contains(name.trim_matches('$'))).collect()
}

/// In JSX, only a tag with a capital is a name of the code.
fn is_html_tag(name: Node, text: &str) -> bool {
    text[..name.start_byte()].ends_with(['<', '/'])
        && text[name.byte_range()].starts_with(char::is_lowercase)
        && name.parent().is_some_and(|tag| tag.kind().starts_with("jsx_"))
}
