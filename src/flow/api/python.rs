//! Uses of the Python SDK that its version does not offer.
//!
//! This runs on every file of a `check`, so it finds its few nodes by substring and walks no tree.

pub mod names;

use std::iter::successors;

use memchr::memmem;
use tree_sitter::{Node, Tree};

use crate::contract::{Sdk, Target, Version};
use crate::outcome::{Confidence, Fact, Observation};
use crate::project::Projects;
use crate::source::SourceFile;

const SERVER_CLASSES: [&str; 3] = ["Server", "FastMCP", "MCPServer"];
const MIGRATE: &str = "run `mcpfix migrate --to mcp@2`, or pin `mcp<2`";

pub fn removed(file: &SourceFile, tree: &Tree, projects: &Projects) -> Vec<Observation> {
    let code = Code { file, root: tree.root_node() };
    let imports = code.imports();
    if imports.is_empty() {
        return Vec::new();
    }
    let mut check = Check { code, target: projects.target(&file.path, &file.text, Sdk::Mcp), found: Vec::new() };
    for statement in imports.chunk_by(|a, b| a.statement == b.statement) {
        check.import(statement);
    }
    for class in SERVER_CLASSES {
        let mut binding = imports.iter().filter(|import| import.path.rsplit('.').next() == Some(class));
        if let Some(import) =
            binding.find(|import| !is_guarded(import.statement) && !names::lacks(&import.path, check.target.version))
        {
            check.servers(class, import.name);
        }
    }
    if !check.found.is_empty() && has_own_mcp(file) {
        return Vec::new();
    }
    check.found
}

/// One name that is imported from the SDK.
struct Import<'a> {
    statement: Node<'a>,
    path: String,
    name: &'a str,
}

#[derive(Clone, Copy)]
struct Code<'a> {
    file: &'a SourceFile,
    root: Node<'a>,
}

impl<'a> Code<'a> {
    fn text(self, node: Node) -> &'a str {
        &self.file.text[node.byte_range()]
    }

    fn field(self, node: Node, name: &str) -> &'a str {
        node.child_by_field_name(name).map_or("", |child| self.text(child))
    }

    /// The smallest node around each occurrence of `needle`.
    fn around(self, needle: &str) -> Vec<Node<'a>> {
        let places = memmem::find_iter(self.file.text.as_bytes(), needle);
        places.filter_map(|at| self.root.named_descendant_for_byte_range(at, at + needle.len())).collect()
    }

    fn imports(self) -> Vec<Import<'a>> {
        let mut imports = Vec::new();
        for statement in [self.around("from mcp"), self.around("import mcp")].concat() {
            let module = self.field(statement, "module_name");
            if !matches!(statement.kind(), "import_statement" | "import_from_statement") || statement.has_error() {
                continue;
            }
            for entry in statement.children_by_field_name("name", &mut statement.walk()) {
                let name = self.text(entry.child_by_field_name("name").unwrap_or(entry));
                let path = if module.is_empty() { name.to_owned() } else { format!("{module}.{name}") };
                let alias = entry.child_by_field_name("alias").map(|alias| self.text(alias));
                if path.starts_with("mcp.") {
                    imports.push(Import { statement, path, name: alias.unwrap_or(name) });
                }
            }
        }
        imports
    }
}

struct Check<'a> {
    code: Code<'a>,
    target: Target,
    found: Vec<Observation>,
}

impl<'a> Check<'a> {
    /// `elsewhere`: some other release offers it, so the report is only as sure as the version is.
    fn report(&mut self, node: Node, problem: String, replacement: String, elsewhere: bool) {
        if !is_guarded(node) {
            self.found.push(Observation {
                tools: Vec::new(),
                at: self.code.file.location(node.byte_range()),
                related: Vec::new(),
                fact: Fact::RemovedApi { problem, replacement },
                confidence: if elsewhere && self.target.assumed { Confidence::Guess } else { Confidence::Sure },
                advice: None,
            });
        }
    }

    fn import(&mut self, entries: &[Import]) {
        let version = self.target.version;
        let Some(import) = entries.iter().find(|import| names::lacks(&import.path, version)) else { return };
        let lifetime = names::lifetimes(&import.path).next();
        let moved = names::replacement(&import.path, version);
        let help = match (moved.as_ref().and_then(|path| path.rsplit_once('.')), lifetime) {
            (Some((module, name)), Some(_)) if version.0 >= 2 => format!("import `{name}` from `{module}`; {MIGRATE}"),
            (Some((module, name)), _) => format!("import `{name}` from `{module}`"),
            (None, lifetime) => advice(lifetime, version, "import it from the module that defines it"),
        };
        let problem = format!("`{}` cannot be imported on {}", import.path, self.target);
        self.report(import.statement, problem, help, lifetime.is_some());
    }

    /// Checks each `variable = Class(…)`, and the uses of that variable. `spelled` is the class's name in this file.
    fn servers(&mut self, class: &str, spelled: &str) {
        let code = self.code;
        let mentions: Vec<_> = code.around(spelled).into_iter().filter(|name| code.text(*name) == spelled).collect();
        let is_binding = |name: &&Node| {
            name.parent().is_some_and(|parent| {
                matches!(parent.kind(), "dotted_name" | "aliased_import" | "class_definition")
                    || parent.child_by_field_name("left") == Some(**name)
            })
        };
        if mentions.iter().filter(is_binding).count() > 1 {
            return;
        }
        for call in mentions.into_iter().filter_map(call_of) {
            self.keywords(class, "__init__", call);
            let Some(variable) = call.parent().and_then(|assignment| assignment.child_by_field_name("left")) else {
                continue;
            };
            let uses: Vec<_> = code
                .around(code.text(variable))
                .into_iter()
                .filter(|node| code.text(*node) == code.text(variable))
                .collect();
            if uses.iter().all(|node| *node == variable || !is_rebinding(*node)) {
                let members = uses.iter().filter_map(|node| {
                    node.parent().filter(|parent| parent.child_by_field_name("object") == Some(*node))
                });
                members.for_each(|member| self.member(class, member));
            }
        }
    }

    fn member(&mut self, class: &str, member: Node<'a>) {
        let (name, call) = (self.code.field(member, "attribute"), call_of(member));
        let decorator = call.unwrap_or(member).parent().filter(|parent| parent.kind() == "decorator");
        let (written, version) = (self.code.text(member), self.target.version);
        let lifetime = names::member(class, name);
        let is_lacking =
            lifetime.map_or(decorator.is_some() && version <= names::newest(), |lifetime| !lifetime.covers(version));
        if is_lacking {
            let help = advice(
                lifetime,
                version,
                "use a decorator of this class; `tool`, `resource` and `prompt` belong to the high-level server",
            );
            self.report(
                decorator.unwrap_or(member),
                format!("`{class}` has no `{name}` on {}", self.target),
                help,
                lifetime.is_some(),
            );
        } else if let Some(call) = call {
            self.keywords(class, name, call);
        } else if let Some(decorator) = decorator.filter(|_| matches!(name, "tool" | "prompt" | "resource")) {
            let problem = format!("the official SDK refuses `@{written}` without parentheses");
            self.report(decorator, problem, format!("write `@{written}()`"), false);
        }
    }

    fn keywords(&mut self, class: &str, method: &str, call: Node<'a>) {
        let (row, version) = (format!("{class}.{method}"), self.target.version);
        let takes = |keyword: &str| names::member(&row, keyword).is_some_and(|lifetime| lifetime.covers(version));
        let is_listed = takes("name") || takes("transport") || takes("read_stream");
        let Some(arguments) = call.child_by_field_name("arguments").filter(|_| is_listed && !takes("**")) else {
            return;
        };
        let arguments: Vec<_> = arguments.named_children(&mut arguments.walk()).collect();
        let keywords = arguments.iter().filter(|argument| argument.kind() == "keyword_argument");
        let Some(keyword) = keywords.map(|argument| self.code.field(*argument, "name")).find(|keyword| !takes(keyword))
        else {
            return;
        };
        let lifetime = names::member(&row, keyword);
        if lifetime.is_some() || version <= names::newest() {
            let problem = format!("`{}` takes no `{keyword}` on {}", self.code.field(call, "function"), self.target);
            let elsewhere = lifetime.is_some() || names::ever_had(&row, "**");
            self.report(call, problem, advice(lifetime, version, &format!("leave out `{keyword}`")), elsewhere);
        }
    }
}

fn advice(lifetime: Option<names::Lifetime>, version: Version, otherwise: &str) -> String {
    match lifetime.map(|lifetime| (lifetime.first, lifetime.last)) {
        Some((Some(first), _)) if version < first => format!("require `mcp>={}.{}`", first.0, first.1),
        Some((_, Some(last))) if last.0 < version.0 => MIGRATE.to_owned(),
        Some((_, Some(last))) => format!("do without it, or pin `mcp<{}.{}`", last.0, last.1 + 1),
        _ => otherwise.to_owned(),
    }
}

fn call_of(callee: Node) -> Option<Node> {
    callee.parent().filter(|call| call.kind() == "call" && call.child_by_field_name("function") == Some(callee))
}

/// Whether a variable gets another value here, or one of its attributes does.
fn is_rebinding(variable: Node) -> bool {
    let is_target = |node: Node| {
        node.parent().is_some_and(|parent| {
            parent.child_by_field_name("left") == Some(node) && parent.kind() != "binary_operator"
        })
    };
    let Some(parent) = variable.parent() else { return false };
    is_target(variable)
        || (parent.kind() == "attribute" && is_target(parent))
        || parent.kind().contains("parameter")
        || parent.kind().contains("pattern")
}

/// Whether the code may be skipped, or its failure caught. Code that suits several versions looks like that.
fn is_guarded(node: Node) -> bool {
    let is_guard = |outer: &Node| {
        matches!(
            outer.kind(),
            "try_statement" | "if_statement" | "with_statement" | "conditional_expression" | "boolean_operator"
        )
    };
    successors(node.parent(), Node::parent).any(|outer| is_guard(&outer))
}

/// Whether `mcp` is a module of the project itself.
fn has_own_mcp(file: &SourceFile) -> bool {
    let mut import_roots = file.path.ancestors().skip(1).filter(|folder| !folder.join("__init__.py").exists());
    import_roots.any(|folder| {
        folder.join("mcp.py").exists()
            || (folder.join("mcp/__init__.py").exists() && !folder.join("mcp/shared").exists())
    })
}
