//! The languages that mcpfix reads.

use std::path::Path;

use tree_sitter::{Node, Parser, Tree};

use super::descendants;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    Python,
    Java,
    /// JavaScript too.
    TypeScript,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::Python, Self::Java, Self::TypeScript];
    pub const COUNT: usize = Self::ALL.len();

    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "py" | "pyw" => Some(Self::Python),
            "java" => Some(Self::Java),
            "ts" | "mts" | "cts" | "tsx" | "js" | "mjs" | "cjs" | "jsx" => Some(Self::TypeScript),
            _ => None,
        }
    }

    pub fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Python => tree_sitter_python::LANGUAGE.into(),
            Self::Java => tree_sitter_java::LANGUAGE.into(),
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        }
    }

    pub fn parse(self, text: &str) -> Tree {
        let mut parse = parser(&self.grammar());
        match self {
            Self::Python => super::comment_runs::parse(text, parse),
            Self::Java => super::record_patterns::parse(text, parse),
            // No grammar has both JSX and the cast `<T>value`, and a `.js` file may have JSX too.
            Self::TypeScript => {
                let plain = parse(text.as_bytes());
                let may_have_jsx = plain.root_node().has_error() && (text.contains("</") || text.contains("/>"));
                let with_jsx =
                    may_have_jsx.then(|| parser(&tree_sitter_typescript::LANGUAGE_TSX.into())(text.as_bytes()));
                with_jsx
                    .filter(|tree| descendants(tree.root_node()).any(is_whole_jsx) && errors(tree) < errors(&plain))
                    .unwrap_or(plain)
            }
        }
    }
}

fn parser(grammar: &tree_sitter::Language) -> impl FnMut(&[u8]) -> Tree + use<> {
    let mut parser = Parser::new();
    parser.set_language(grammar).expect("the grammar matches the linked tree-sitter");
    move |text| parser.parse(text, None).expect("a parser with no deadline gives a tree")
}

fn is_whole_jsx(node: Node) -> bool {
    matches!(node.kind(), "jsx_element" | "jsx_self_closing_element") && !node.has_error()
}

fn errors(tree: &Tree) -> usize {
    descendants(tree.root_node()).filter(|node| node.is_error() || node.is_missing()).count()
}
