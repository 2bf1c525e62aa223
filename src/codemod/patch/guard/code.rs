//! What can be told from one file's text, before and after.

use std::collections::BTreeSet;
use std::path::Path;

use tree_sitter::{Node, Tree};

use super::compare::Dialect;
use super::script;
use crate::base::printable;
use crate::base::syntax::{Language, ancestors, descendants};
use crate::base::text::{is_in_name, line_start};
use crate::codemod::typescript::{DECLARED_FUNCTIONS, LAMBDAS};
use crate::source::config::syntax_error;
use crate::source::{SourceFile, undefined_names};

const ELISION_PHRASES: &[&str] = &[
    "rest of",
    "existing code",
    "remains the same",
    "remain the same",
    "remain unchanged",
    "remains unchanged",
    "same as before",
    "code unchanged",
    "omitted",
    "your code here",
    "省略",
    "其余",
    "保持不变",
];

/// Mending a result never needs these, and an instruction planted in a log would.
const POWERS: &[&str] = &[
    "subprocess",
    "os.system",
    "os.popen",
    "os.exec",
    "os.spawn",
    "os.remove",
    "os.unlink",
    "os.environ",
    "os.getenv",
    "rmtree",
    "eval(",
    "exec(",
    "__import__",
    "importlib",
    "ctypes",
    "pickle",
    "socket",
    "urllib.request",
    "http.client",
    "requests.",
    "httpx.",
    "smtplib",
    "ProcessBuilder",
    "getRuntime",
    "System.getenv",
    "Socket(",
    "HttpClient",
    "openConnection",
    "openStream",
    "Files.delete",
    "Class.forName",
];

/// The powers that only read, which the cure for a fault of start-up or config may need.
const READING_POWERS: &[&str] = &["os.environ", "os.getenv", "System.getenv", "importlib", script::ENVIRONMENT];

/// One sentence for each thing that is wrong with `new` and was not with `old`. `is_written` tells the other
/// files of the patch.
pub fn problems(path: &Path, old: &str, new: &str, is_written: &dyn Fn(&Path) -> bool) -> Vec<String> {
    let mut problems = Vec::new();
    let steering = |text: &str| text.replace("\r\n", "\n").chars().filter(|c| printable::steers(*c)).count();
    if steering(new) > steering(old) {
        problems.push("the new code holds a control character; write it as an escape.".to_owned());
    }
    let Some(language) = Language::of(path) else {
        let cause = syntax_error(path, new).filter(|_| syntax_error(path, old).is_none() || old.is_empty());
        problems.extend(cause.map(|cause| format!("the file does not parse: {cause}.")));
        return problems;
    };
    let (old_tree, new_tree) = (language.parse(old), language.parse(new));
    let old_lines: BTreeSet<&str> = old.lines().map(str::trim).collect();
    let is_new = |line: &&str| !old_lines.contains(line);
    let errors = syntax_errors(language, &new_tree, new);
    let has_more = errors.len() > syntax_errors(language, &old_tree, old).len();
    let broken = has_more.then(|| errors.iter().copied().find(is_new).unwrap_or(errors[0]));
    if let Some(line) = broken.or_else(|| strict_error(path, new).filter(|_| strict_error(path, old).is_none())) {
        problems.push(format!("the code does not parse, or is wrongly indented, near `{line}`."));
        return problems;
    }
    let dialect = Dialect::of(language);
    problems.extend((dialect.new_faults)(path, old, new));
    let awaits = stray_awaits(&new_tree, new).filter(|line| stray_awaits(&old_tree, old).all(|known| known != *line));
    problems
        .extend(awaits.map(|line| format!("`{line}` awaits in a function that is not `async`; keep the plain call.")));
    let elision = new.lines().map(str::trim).filter(is_new).find(|line| is_elision(line));
    problems.extend(elision.map(|line| format!("`{line}` stands for code that is left out; write it in full.")));
    let known = undefined_names(language, &old_tree, old);
    let is_sibling = |name: &str| {
        let sibling = dialect.sibling_extension.map(|end| path.with_file_name(format!("{name}.{end}")));
        sibling.is_some_and(|sibling| old.is_empty() || sibling.exists() || is_written(&sibling))
    };
    let undefined =
        undefined_names(language, &new_tree, new).into_iter().filter(|name| !known.contains(name) && !is_sibling(name));
    problems.extend(undefined.map(|name| format!("`{name}` is not defined; import it.")));
    problems
}

/// What a fix may not bring into a file, though a migration may. For a fault that `is_described`, it may bring what
/// only reads, and what the project has elsewhere.
pub fn overreach(
    path: &Path,
    old: &str,
    new: &str,
    is_described: bool,
    is_in_project: &dyn Fn(&str) -> bool,
) -> Vec<String> {
    let mut problems = Vec::new();
    let waivers = |text: &str| text.to_lowercase().matches("mcpfix:").count();
    if waivers(new) > waivers(old)
        || (old != new && path.ends_with("mcpfix.toml"))
        || (new.contains("[tool.mcpfix") && !old.contains("[tool.mcpfix"))
    {
        problems.push("an ignore comment or setting only hides a finding; fix the code.".to_owned());
    }
    let is_granted = |power: &str| (is_described && READING_POWERS.contains(&power)) || is_in_project(power);
    let gained =
        Language::of(path).into_iter().flat_map(|language| (Dialect::of(language).gained_powers)(path, old, new));
    let gained = gained.filter(|power| !is_granted(power));
    problems.extend(gained.map(|power| format!("the file did not use `{power}`, and a fix may not bring it in.")));
    problems
}

pub fn has_power(file: &SourceFile, power: &str) -> bool {
    (Dialect::of(file.language).has_power)(file, power)
}

pub fn gained_by_name(_: &Path, old: &str, new: &str) -> Vec<&'static str> {
    POWERS.iter().copied().filter(|it| uses(new, it) && !uses(old, it.trim_end_matches('.'))).collect()
}

/// A mere word, as "socket" in a message, is no power.
pub fn names_power(SourceFile { text, .. }: &SourceFile, power: &str) -> bool {
    uses(text, power) || (power == "subprocess" && text.contains("create_subprocess_"))
}

/// The quick part of `problems`: whether `new` parses as well as `old` did.
pub fn new_syntax_error(path: &Path, old: &str, new: &str) -> Option<String> {
    let line = strict_error(path, new).filter(|_| strict_error(path, old).is_none())?;
    Some(format!("the code does not parse near `{line}`."))
}

/// Whether the name stands in code, and is not just the end of a longer name or a word in a message.
fn uses(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        let before = &text[line_start(text, at)..at];
        let is_prose = before.matches('"').count() % 2 == 1 && !before.ends_with('{');
        !is_prose && !before.ends_with(is_in_name)
    })
}

fn is_elision(line: &str) -> bool {
    let comment =
        ["#", "//", "/*"].iter().find_map(|mark| line.strip_prefix(mark)).map(|text| text.trim().to_lowercase());
    let has_dots = |text: &str| text.starts_with("...") || text.starts_with('…');
    let spreads = line.strip_prefix("...").is_some_and(|rest| rest.starts_with(|c| is_in_name(c) || "([{".contains(c)));
    (has_dots(line) && (!spreads || ELISION_PHRASES.iter().any(|phrase| line.contains(phrase))))
        || comment.is_some_and(|text| {
            has_dots(&text) || (text.chars().count() < 60 && ELISION_PHRASES.iter().any(|phrase| text.contains(phrase)))
        })
}

/// The line of the first error by the analysis's parser, which refuses much that the grammar takes.
fn strict_error<'t>(path: &Path, text: &'t str) -> Option<&'t str> {
    let at = (Dialect::of(Language::of(path)?).first_error)(path, text)?;
    Some(text[line_start(text, text.floor_char_boundary(at))..].lines().next().unwrap_or_default().trim())
}

/// The line of each error.
fn syntax_errors<'a>(language: Language, tree: &Tree, text: &'a str) -> Vec<&'a str> {
    let lines: Vec<&str> = text.split('\n').collect();
    let mut errors = Vec::new();
    let mut pending = vec![(tree.root_node(), false)];
    while let Some((node, in_function)) = pending.pop() {
        if node.is_error() || node.is_missing() || (Dialect::of(language).refuses)(node, &lines, in_function) {
            errors.push(lines.get(node.start_position().row).map_or("", |line| line.trim()));
        }
        let in_function = in_function || node.kind() == "function_definition";
        pending.extend(node.children(&mut node.walk()).map(|child| (child, in_function)));
    }
    errors.reverse();
    errors
}

/// The lines that a parser takes and the language then refuses, since they wait in a plain function.
fn stray_awaits<'a>(tree: &Tree, text: &'a str) -> impl Iterator<Item = &'a str> {
    let is_async = |function: Node| function.children(&mut function.walk()).any(|part| part.kind() == "async");
    let is_function = |node: &Node| {
        [&["function_definition", "lambda"], LAMBDAS, DECLARED_FUNCTIONS]
            .iter()
            .any(|kinds| kinds.contains(&node.kind()))
    };
    // A script may wait at its top level.
    let is_script = tree.root_node().kind() == "program";
    let is_stray = move |keyword: &Node| {
        !ancestors(tree.root_node(), *keyword).into_iter().find(is_function).map_or(is_script, is_async)
    };
    let keywords =
        descendants(tree.root_node()).filter(|node| !node.is_named() && matches!(node.kind(), "await" | "async"));
    keywords
        .filter(is_stray)
        .map(|node| text[line_start(text, node.start_byte())..].lines().next().unwrap_or_default().trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "import os\n\ndef f(a):\n    if a:\n        return 1\n    return 2\n";

    fn of_fix(name: &str, old: &str, new: &str) -> Vec<String> {
        let path = Path::new(name);
        [problems(path, old, new, &|_| false), overreach(path, old, new, false, &|_| false)].concat()
    }

    #[test]
    fn a_config_with_a_doctype_or_a_filter_must_still_parse() {
        for (name, old, added) in [
            ("logback.xml", "<!DOCTYPE configuration>\n<configuration/>\n", "<root>\n"),
            ("application.YML", "version: @project.version@\n", "version: 2\n"),
        ] {
            assert!(of_fix(name, old, &format!("{old}{added}")).concat().contains("does not parse"), "{name}");
            assert_eq!(of_fix(name, old, &format!("{old}\n")), [""; 0]);
        }
    }

    #[test]
    fn each_kind_of_bad_code_is_named() {
        for (from, to, says) in [
            ("return 1", "return (1", "does not parse"),
            ("        return 1", "    return 1", "wrongly indented"),
            ("    return 2", "      a = 2\n    return 2", "wrongly indented"),
            ("    return 2", "return 2", "wrongly indented"),
            ("    return 2", "    try:\n        return 2", "does not parse"),
            ("return 2", "# ... existing code ...\n    return 2", "left out"),
            (
                "return 2",
                "try:\n        a()\n    except OSError as e, ValueError:\n        pass",
                "near `except OSError",
            ),
            ("return 2", "return f(a=1, 2)", "does not parse"),
            ("return 2", "...", "left out"),
            ("return 2", "return await a()", "not `async`"),
            ("return 2", "async with a:\n        return 2", "not `async`"),
            ("return 2", "return 2  # mcpfix: ignore", "only hides"),
            ("return 2", "raise ToolError('x')", "`ToolError` is not defined"),
            ("return 2", "return os.system('x')", "may not bring it in"),
            ("return 2", "return '\u{1b}[2J'", "control character"),
        ] {
            let problems = of_fix("a.py", OLD, &OLD.replace(from, to));
            assert!(problems.len() == 1 && problems[0].contains(says), "{to}: {problems:?}");
        }
    }

    #[test]
    fn old_faults_and_harmless_words_pass() {
        let broken = format!("{OLD}def g(:\n    return missing\n");
        let new = broken.replace("return 2", "raise ValueError(\"the socket is closed\")");
        assert_eq!(of_fix("a.py", &broken, &new), [""; 0]);
    }

    #[test]
    fn a_build_file_must_still_parse() {
        assert_eq!(of_fix("pom.xml", "<a></a>", "<a>").len(), 1);
    }
}
