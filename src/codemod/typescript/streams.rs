//! Takes output off the program's own stdout.

use std::sync::Arc;

use super::commands::{self, is_command, is_conditional};
use super::nodes::Code;
use super::{children, loggers};
use crate::base::edit::Edit;
use crate::codemod::fix::{Change, Hazard, Safety};
use crate::codemod::{Codemod, Fault};
use crate::source::SourceFile;

/// `console.error` formats its arguments in the same way.
const MOVES: [(&str, &str, &str); 7] = [
    ("console.log(", "log", "error"),
    ("console.info(", "info", "error"),
    ("console.debug(", "debug", "error"),
    ("console[\"log\"](", "log", "error"),
    ("console[\"info\"](", "info", "error"),
    ("console[\"debug\"](", "debug", "error"),
    ("process.stdout.write(", "stdout", "stderr"),
];
const SPIES: &[&str] = &["(console,", "(process.stdout,", "console.log =", "stdout.write ="];
const REPLACES_STDERR: &[&str] = &["stderr.write =", "stderr as any).write =", "stderr.write as any) ="];
const REPLACES_ERROR: &[&str] = &["console.error =", "console as any).error =", "console.error as any) ="];
const WAITS_FOR_STDOUT: &[&str] = &["stdout.once(\"drain\"", "stdout.on(\"drain\"", "stdout, \"drain\""];
const WAITS: &[&str] = &["once(\"drain\"", "on(\"drain\"", "addListener(\"drain\""];

pub fn to_stderr(fault: &Fault, codemod: &Codemod) -> Option<Change> {
    let (file, statement) = (fault.file, &fault.statement.range);
    let moved = |(call, from, to): (&'static str, &'static str, &'static str)| {
        file.semantics().find_code_in(call, statement.clone()).filter_map(move |found| {
            let start = found.start + file.text[found].rfind(from)?;
            Some(Edit::replace(start..start + from.len(), to))
        })
    };
    // Output in a function inside the statement is a finding of its own, or none.
    let mut edits: Vec<Edit> = MOVES.into_iter().flat_map(moved).collect();
    if edits.len() > 1 {
        let own = codemod.script(&fault.statement)?;
        let is_inner = |at: usize| own.walk().any(|it| it.is_function() && it.range().contains(&at));
        edits.retain(|edit| !is_inner(edit.range.start));
    }
    if edits.is_empty() {
        let own = codemod.script(&fault.statement)?;
        edits = loggers::off_stdout(own)?;
        edits.extend(children::with_stream(own, 1, "2").into_iter().flatten().chain(other_prints(own)));
    }
    (!edits.is_empty()).then(|| edits.into_iter().map(|edit| (file.path.clone(), edit)).collect())
}

/// A method that lays its value out has no twin for stderr, but a console can be made for it.
fn other_prints(statement: Code<'_>) -> impl Iterator<Item = Edit> {
    let methods =
        statement.own_calls().filter_map(Code::callee).filter(|it| ["dir", "table"].contains(&it.last_name()));
    let consoles = methods.filter_map(|it| it.field("object")).filter(|it| it.text() == "console");
    consoles.map(|it| Edit::replace(it.range(), "new console.Console(process.stderr)"))
}

pub fn safety(fault: &Fault, codemod: &Codemod) -> Option<Safety> {
    let (change, root) = (to_stderr(fault, codemod)?, codemod.mentions.root_of(fault.file));
    let has = |code: &[&str]| match root {
        Some(root) => codemod.mentions.any_of(root, code),
        None => code.iter().any(|it| fault.file.semantics().has_fragment(it)),
    };
    let writes = |name: &str| change.iter().any(|(_, edit)| edit.text == name);
    // `write` says whether to wait, and the stream may have another name where the code does so.
    let asks = || codemod.script(&fault.statement).is_some_and(|it| it.own_calls().any(is_asked_write));
    Some(if is_read(fault, codemod) {
        Safety::Unsafe(Hazard::OutputIsRead)
    } else if has(REPLACES_STDERR) || (writes("error") && has(REPLACES_ERROR)) {
        Safety::Unsafe(Hazard::StderrIsReplaced)
    } else if writes("stderr") && (has(WAITS_FOR_STDOUT) || (has(WAITS) && asks())) {
        Safety::Unsafe(Hazard::WaitsForStdout)
    } else {
        Safety::Safe
    })
}

fn is_asked_write(call: Code) -> bool {
    call.callee().is_some_and(|it| it.last_name() == "write")
        && !call.parent().is_some_and(|it| it.is(&["expression_statement"]))
}

/// Whether the text may be meant for stdout: as the output of a command, or for a test that listens there.
fn is_read(fault: &Fault, codemod: &Codemod) -> bool {
    let (mentions, site) = (&codemod.mentions, codemod.script(&fault.statement));
    if !fault.is_in_tool && is_command(fault.file) && site.is_none_or(is_conditional) {
        return true;
    }
    let Some(root) = mentions.root_of(fault.file) else { return false };
    let module = format!("/{}", fault.file.path.file_stem().unwrap_or_default().to_string_lossy());
    let imports_it = |file: &SourceFile| file.semantics().strings_with(&module).next().is_some();
    let listens = |test: &&Arc<SourceFile>| SPIES.iter().any(|spy| test.semantics().has_code(spy));
    let listeners = || mentions.tampering_tests(root).iter().filter(listens).cloned().collect();
    codemod.packages.0[root].listeners.get_or_init(listeners).iter().any(|test| imports_it(test))
        || site.is_some_and(|print| commands::may_run(print, fault.is_in_tool, root, codemod))
}
