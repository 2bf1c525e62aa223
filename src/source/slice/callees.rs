//! Widens a tool's code to what it calls, for a fault that only the user has seen.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Files;
use super::outline::{Kind, Outline, holds, is_called, words};
use crate::source::{Span, Tool};

const CALL_DEPTH: usize = 3;

/// The functions of the `chosen` tools, and those that they call by name: in their own file, or in one beside it that
/// their file mentions. A dispatcher also calls the other handlers and the tool list of `all`, which are left out.
pub fn code_of(files: &Files, chosen: &[&Tool], all: &[Tool]) -> Vec<Span> {
    let contains = |outer: &Span, inner: &Span| outer.file == inner.file && holds(&outer.range, &inner.range);
    let mut spans: Vec<Span> = chosen.iter().flat_map(|tool| tool.functions.clone()).collect();
    let serves_others = |callee: &Span| {
        all.iter().flat_map(|tool| tool.functions.iter().chain(&tool.registration)).any(|span| contains(callee, span))
    };
    let (mut outlines, mut done) = (BTreeMap::new(), 0);
    for _ in 0..CALL_DEPTH {
        let callers = spans[done..].to_vec();
        done = spans.len();
        for caller in callers {
            let Some(text) = files.get(&caller.file).map(|source| &source.text) else { continue };
            let code = text.get(caller.range.clone()).unwrap_or_default();
            let called: BTreeSet<&str> = words(code).filter(|word| is_called(code, word)).collect();
            for (path, source) in files.iter().filter(|(path, _)| is_near(path, &caller.file, text)) {
                let outline = outlines.entry(path).or_insert_with(|| Outline::of(source.language, &source.text));
                let callees =
                    outline.items.iter().filter(|item| item.kind == Kind::Function && called.contains(&*item.name));
                for callee in callees.map(|item| Span { file: path.clone(), range: item.range.clone() }) {
                    if !spans.iter().any(|known| contains(known, &callee)) && !serves_others(&callee) {
                        spans.push(callee);
                    }
                }
            }
        }
    }
    spans
}

fn is_near(file: &Path, caller: &Path, caller_text: &str) -> bool {
    let is_mentioned = || words(caller_text).any(|word| file.file_stem().is_some_and(|stem| stem == word));
    file == caller || (file.parent() == caller.parent() && is_mentioned())
}
