//! Puts new imports and helpers where they belong in a file.

use std::ops::Range;

use super::FileSlice;
use super::outline::{Item, Kind, Outline, bound_names, holds};
use crate::edit::Edit;
use crate::source::Language;

impl FileSlice {
    /// The edits that add `code` to the file: its imports unless the file has them, and its definitions beside the
    /// first region. The error is the first line that is neither.
    pub fn add(&self, code: &str) -> Result<Vec<Edit>, String> {
        let language = self.source.language;
        let code = textwrap::dedent(code);
        let added = Outline::of(language, &code);
        let root = added.tree.root_node();
        for statement in root.named_children(&mut root.walk()).filter(|node| !node.is_extra()) {
            let is_item = added.items.iter().any(|item| item.range == statement.byte_range());
            // Outside its class, a Java field reads as a local variable.
            if !is_item && statement.kind() != "local_variable_declaration" {
                return Err(code[statement.byte_range()].lines().next().unwrap_or_default().to_owned());
            }
        }
        let own = Outline::of(language, &self.source.text);
        let anchor = self.pieces.iter().find(|piece| piece.region.is_some());
        let anchor = anchor.map_or(self.source.text.len(), |piece| piece.range.start);
        let imports: Vec<Range<usize>> = top_imports(&added).map(|item| item.range.clone()).collect();
        let missing = imports.iter().filter_map(|import| self.missing_part(&own, &code[import.clone()]));
        let missing: String = missing.map(|import| import + "\n").collect();
        let helpers: String = super::without(0..code.len(), &imports).into_iter().map(|part| &code[part]).collect();
        let mut edits = Vec::new();
        if !missing.is_empty() {
            edits.push(self.import_edit(&own, anchor, missing));
        }
        if !helpers.trim().is_empty() {
            edits.push(self.helper_edit(&own, anchor, helpers.trim()));
        }
        Ok(edits)
    }

    /// An import without the names that the file already imports.
    fn missing_part(&self, own: &Outline, import: &str) -> Option<String> {
        let (language, text) = (self.source.language, &self.source.text);
        let present: Vec<&str> = top_imports(own).map(|item| &text[item.range.clone()]).collect();
        let is_missing = |entry: &&str| {
            let names = bound_names(language, entry);
            names == ["*"]
                || !present.iter().any(|known| names.iter().all(|name| bound_names(language, known).contains(name)))
        };
        if present.contains(&import) {
            return None;
        }
        match import.split_once(" import ") {
            Some((module, list)) if !list.contains('#') => {
                let entries = list.trim_matches(['(', ')']).split(',').map(str::trim).filter(|entry| !entry.is_empty());
                let entries: Vec<&str> = entries.filter(is_missing).collect();
                (!entries.is_empty()).then(|| format!("{module} import {}", entries.join(", ")))
            }
            _ => Some(import.to_owned()),
        }
    }

    fn import_edit(&self, own: &Outline, anchor: usize, imports: String) -> Edit {
        let root = own.tree.root_node();
        let mut cursor = root.walk();
        let is_preamble = |node: &tree_sitter::Node| {
            node.kind() == "package_declaration"
                || (node.kind() == "comment" && node.start_position().row < 2)
                || node.named_child(0).is_some_and(|inner| inner.kind() == "string")
        };
        let preamble = root
            .named_children(&mut cursor)
            .take_while(|node| node.start_byte() < anchor && (node.is_extra() || is_preamble(node)));
        let preamble = preamble.filter(is_preamble).last().map(|node| node.end_byte());
        let first_definition = own.items.iter().find(|item| matches!(item.kind, Kind::Class | Kind::Function));
        let limit = first_definition.map_or(anchor, |item| item.range.start);
        let last_import =
            top_imports(own).take_while(|item| item.range.start < limit).last().map(|item| item.range.end);
        let next_line =
            |end: usize| self.source.lines.start(self.source.lines.line(end) + 1).unwrap_or(self.source.text.len());
        let at = last_import.or(preamble).map_or(0, next_line);
        // Inside a region, the place would be lost when the region is rewritten.
        let region =
            self.pieces.iter().find(|piece| piece.region.is_some() && piece.range.start < at && at < piece.range.end);
        Edit::insert(region.map_or(at, |piece| piece.range.end), imports)
    }

    fn helper_edit(&self, own: &Outline, anchor: usize, helpers: &str) -> Edit {
        let (text, lines) = (&self.source.text, &self.source.lines);
        let line_start = |at: usize| lines.start(lines.line(at)).unwrap_or(0);
        let first_code = anchor + text[anchor..].len() - text[anchor..].trim_start().len();
        let first_code = first_code..first_code;
        if self.source.language == Language::Python {
            let root = own.tree.root_node();
            let statement = root.named_children(&mut root.walk()).find(|node| holds(&node.byte_range(), &first_code));
            let after_imports = top_imports(own).map(|item| item.range.end).max().filter(|end| *end > anchor);
            let definition = own
                .items
                .iter()
                .find(|item| item.kind != Kind::Import && after_imports.is_some_and(|end| item.range.start > end));
            let start = definition.map(|item| item.range.start).or(statement.map(|node| node.start_byte()));
            return Edit::insert(start.map_or(anchor, line_start), format!("{helpers}\n\n\n"));
        }
        let mut classes = own.items.iter().filter(|item| item.kind == Kind::Class && item.is_top_level);
        let class = classes.clone().find(|class| holds(&class.range, &first_code)).or_else(|| classes.next());
        let member = own
            .items
            .iter()
            .find(|item| item.kind == Kind::Function)
            .map_or("    ", |item| &text[line_start(item.range.start)..item.range.start]);
        let indent = if member.trim().is_empty() { member } else { "    " };
        let closing_brace = class.map_or(text.len(), |class| text.floor_char_boundary(class.range.end - 1));
        Edit::insert(closing_brace, format!("\n{}\n", textwrap::indent(helpers, indent)))
    }
}

fn top_imports(outline: &Outline) -> impl Iterator<Item = &Item> {
    outline.items.iter().filter(|item| item.kind == Kind::Import && item.is_top_level)
}
