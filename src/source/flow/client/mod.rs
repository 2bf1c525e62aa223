//! Client code that trusts a tool's result.

pub mod follow;
pub mod index;
pub mod trace;

pub use trace::{Origin, Place, Trace};

use self::index::Index;
use crate::base::outcome::{Confidence, Fact, Observation};
use crate::base::syntax::Language;
use crate::source::lang::{Dialect, java, lower, python, runtime, typescript};
use crate::source::{SourceFile, Syntax};

pub fn unchecked_reads(file: &SourceFile, syntax: &Syntax) -> Vec<Observation> {
    let observe = |read: Place, missing: Vec<&str>, confidence| Observation {
        tools: Vec::new(),
        at: file.location(read.statement_start as usize..read.at.end as usize),
        related: Vec::new(),
        fact: Fact::UncheckedRead { missing: missing.into_iter().map(str::to_owned).collect() },
        confidence,
        advice: None,
    };
    let mut seen = Vec::new();
    for trace in traces(file, syntax) {
        let checks = [
            (trace.misses_error(), "`isError`"),
            (trace.misses_emptiness(), "that there is a block"),
            (trace.misses_type(), "the block's type"),
        ];
        let missing = checks.into_iter().filter_map(|(is_missing, check)| is_missing.then_some(check)).collect();
        // Code that only passes an error on as the answer may mean to.
        let can_crash =
            trace.misses_emptiness() || (trace.misses_type() && !Dialect::of(file.language).reads_give_undefined);
        let is_sure = can_crash && runtime(file.language).shows_its_client(file);
        let confidence = if is_sure { Confidence::Sure } else { Confidence::Guess };
        seen.extend(trace.first_read().map(|read| observe(read, missing, confidence)));
        let unboxings = trace.unsafe_unboxings().iter();
        seen.extend(unboxings.map(|flag| observe(*flag, vec!["whether `isError()` is null"], Confidence::Sure)));
    }
    seen
}

/// Whether the file may call a tool as a client.
pub fn may_call_tools(file: &SourceFile) -> bool {
    match file.language {
        Language::Java => java::client::may_call_tools(file),
        Language::Python => python::client::may_call_tools(file.semantics()),
        Language::TypeScript => typescript::client::may_call_tools(file),
    }
}

/// One trace for each tool call in the file.
pub fn traces(file: &SourceFile, syntax: &Syntax) -> Vec<Trace> {
    if !may_call_tools(file) {
        return Vec::new();
    }
    let module = lower::verbatim(file, syntax);
    let index = Index::of(&module, file.semantics(), Dialect::of(file.language));
    let starts = match syntax {
        Syntax::Python(_) => python::client::tool_calls(&index),
        Syntax::Java(tree) => java::client::tool_calls(&index, file, tree),
        Syntax::TypeScript(_) => typescript::client::tool_calls(&index),
    };
    follow::follow(&index, starts)
}
