//! How a statement can spell a library name, and the import that this needs.

use tree_sitter::Node;

use crate::edit::Edit;
use crate::rewrite::site::Site;
use crate::source::syntax::children;

pub struct Imports<'a> {
    site: Site<'a>,
    /// The top-level imports that have run when the statement does.
    before: Vec<Node<'a>>,
    pub edits: Vec<Edit>,
}

impl<'a> Imports<'a> {
    pub fn new(site: &Site<'a>) -> Self {
        let is_run = |node: &Node| node.kind().contains("import_") && node.start_byte() < site.node.start_byte();
        Self {
            site: *site,
            before: children(site.tree.root_node()).into_iter().filter(is_run).collect(),
            edits: Vec::new(),
        }
    }

    /// The name under which `path` is imported.
    fn bound(&self, path: &str) -> Option<&'a str> {
        self.before.iter().find_map(|import| {
            let from = self.site.field(*import, "module_name");
            let rest = if from.is_empty() { path } else { path.strip_prefix(from)?.strip_prefix('.')? };
            children(*import).into_iter().skip(usize::from(!from.is_empty())).find_map(|item| match item.kind() {
                "aliased_import" => (self.site.field(item, "name") == rest).then(|| self.site.field(item, "alias")),
                _ => Some(self.site.code(item)).filter(|name| *name == rest),
            })
        })
    }

    /// A module of the standard library.
    pub fn module(&mut self, name: &'static str) -> &'a str {
        self.bound(name).unwrap_or_else(|| {
            let leading = self.leading();
            let plain = |import: &&Node| import.kind() == "import_statement";
            let later = leading.iter().filter(plain).find(|import| self.site.field(**import, "name") > name);
            let at = match (
                later,
                leading.iter().rfind(plain),
                leading.iter().find(|import| import.kind() != "future_import_statement"),
            ) {
                (Some(next), ..) | (None, None, Some(next)) => self.site.file.line_start(next.start_byte()),
                (None, Some(last), _) => self.site.file.next_line_start(last.end_byte()),
                _ => self.after_leading(),
            };
            self.edits.push(Edit::insert(at, format!("import {name}\n")));
            name
        })
    }

    pub fn name(&mut self, module: &str, name: &str) -> String {
        if let Some(known) = self.bound(&format!("{module}.{name}")) {
            return known.to_owned();
        }
        if let Some(known) = self.bound(module) {
            return format!("{known}.{name}");
        }
        let is_taken = self.site.mentions(self.site.tree.root_node(), name);
        let (alias, renaming) =
            if is_taken { (format!("Mcp{name}"), format!(" as Mcp{name}")) } else { (name.to_owned(), String::new()) };
        let library = module.split('.').next().unwrap_or(module);
        let from = |import: &&Node| self.site.field(**import, "module_name");
        let kin: Vec<&Node> =
            self.before.iter().filter(|import| from(import).split('.').next() == Some(library)).collect();
        let at = match (kin.iter().find(|import| from(import) > module), kin.last()) {
            (Some(next), _) => self.site.file.line_start(next.start_byte()),
            (None, Some(last)) => self.site.file.next_line_start(last.end_byte()),
            (None, None) => {
                // The author's own message for a missing library comes first.
                let tries_it = |node: &Node| {
                    node.kind() == "try_statement" && self.site.code(*node).contains(&format!("from {library}"))
                };
                let attempt = children(self.site.tree.root_node())
                    .into_iter()
                    .filter(|node| node.end_byte() < self.site.node.start_byte())
                    .find(tries_it);
                attempt
                    .map_or_else(|| self.after_leading(), |attempt| self.site.file.next_line_start(attempt.end_byte()))
            }
        };
        self.edits.push(Edit::insert(at, format!("from {module} import {name}{renaming}\n")));
        alias
    }

    /// The first run of imports.
    fn leading(&self) -> Vec<Node<'a>> {
        let is_import = |node: &Node| node.kind().contains("import_");
        let all = children(self.site.tree.root_node())
            .into_iter()
            .take_while(|node| node.start_byte() < self.site.node.start_byte());
        all.skip_while(|node| !is_import(node)).take_while(is_import).collect()
    }

    fn after_leading(&self) -> usize {
        let first = children(self.site.tree.root_node()).into_iter().next();
        let docstring = first.filter(|first| first.named_child(0).is_some_and(|inner| inner.kind() == "string"));
        match self.leading().pop().or(docstring) {
            Some(last) => self.site.file.next_line_start(last.end_byte()),
            None => first.map_or(0, |first| self.site.file.line_start(first.start_byte())),
        }
    }
}
