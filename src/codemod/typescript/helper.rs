//! Puts a small function into the file that needs it.

use minijinja::context;

use super::nodes::Code;
use super::style::Style;
use crate::base::edit::Edit;
use crate::codemod::template;

/// Fills a template that asks only for `has_types` and `name`. There is no edit if the file has that function.
pub fn define(first_use: Code, name: &str, code: &str) -> Option<Edit> {
    let style = Style::around(first_use);
    let code = template::render(code, context! { has_types => style.has_types, name }, str::to_owned);
    before(first_use, style.spell(&code)).filter(|_| !first_use.file.semantics().has_code(&format!("function {name}")))
}

/// Before the statement of the module that first needs it, and before the comment on that statement.
pub fn before(first: Code, code: String) -> Option<Edit> {
    let user = [first]
        .into_iter()
        .chain(first.ancestors())
        .find(|it| it.parent().is_some_and(|outer| outer.is(&["program"])))?;
    let (file, mut start) = (user.file, user.start());
    let above: Vec<_> = file.semantics().comments().take_while(|comment| comment.end <= user.start()).collect();
    for comment in above.into_iter().rev() {
        let gap = &file.text[comment.end..start];
        let starts_line = file.text[file.line_start(comment.start)..comment.start].trim().is_empty();
        if !(starts_line && gap.trim().is_empty() && gap.matches('\n').count() == 1) {
            break;
        }
        start = comment.start;
    }
    Some(Edit::insert(start, code + "\n"))
}
