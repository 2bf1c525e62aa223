//! Takes a child process off the program's own stdin and stdout.

use super::literal::{appended, within};
use super::nodes::Code;
use super::style::Style;
use crate::base::edit::Edit;
use crate::codemod::fix::Change;
use crate::codemod::{Codemod, Fault};

pub fn empty_input(fault: &Fault, codemod: &Codemod) -> Option<Change> {
    let statement = codemod.script(&fault.statement)?;
    Some(within(statement, with_stream(statement, 0, "\"ignore\"")?).collect())
}

/// Replaces one of the streams that the statement gives to a child process.
pub fn with_stream(statement: Code, position: usize, stream: &str) -> Option<Vec<Edit>> {
    let option = |key| statement.walk().find(|it| it.is(&["pair"]) && it.key() == key)?.field("value");
    let is_fork = |call: &Code| call.callee().and_then(Code::library_path).is_some_and(|it| it == "child_process.fork");
    let (fork, style) = (statement.own_calls().find(is_fork), Style::around(statement));
    let (stream, inherit) = (style.spell(stream), style.spell("\"inherit\""));
    let list = |each: &str| {
        let mut all = [each; 3];
        all[position] = &stream;
        // A fork fails if its list has no channel for messages.
        format!("[{}{}]", all.join(", "), fork.map_or(String::new(), |_| style.spell(", \"ipc\"")))
    };
    let replaced = |code: Code, text: &str| Some(vec![Edit::replace(code.range(), text)]);
    // The fix for the other stream inserts here too. Both take the character before, so one waits for the next pass.
    let alone = |mut edits: Vec<Edit>| {
        let (last, text) = (edits.last_mut()?, &statement.file.text);
        last.range.start = text.floor_char_boundary(last.range.start - 1);
        last.text.insert_str(0, &text[last.range.clone()]);
        Some(edits)
    };
    match (option("stdio").map(Code::bare), fork.and_then(|call| call.arguments().pop())) {
        (Some(given), _) if given.is(&["array"]) => replaced(*given.children().get(position)?, &stream),
        (Some(given), _) if given.is(&["string"]) && given.parent()?.is(&["pair"]) => {
            replaced(given, &list(given.text()))
        }
        (Some(_), _) => None,
        (None, Some(options)) if options.is(&["object"]) => {
            alone(appended(options, &format!("stdio: {}", list(&inherit)))?)
        }
        (None, Some(last)) if last.is(&["array"]) || fork?.arguments().len() == 1 => {
            alone(vec![fork?.with_argument(&format!("{{ stdio: {} }}", list(&inherit)))])
        }
        // execa has an option for each stream.
        (None, _) => replaced(option(["stdin", "stdout"][position])?, &stream),
    }
}
