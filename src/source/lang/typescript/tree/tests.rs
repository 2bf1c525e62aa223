use std::collections::BTreeSet;

use crate::base::syntax::{Language, descendants};
use crate::source::SourceFile;

const SAMPLE: &str = r#"
import whole, { a, b as c, type T } from "./a.js";
export { a, c as d };
export { e } from "./e.js";
interface Result extends Base<T> { content: Block[]; isError?: boolean; [key: string]: unknown }
type Either = (Result | { text: "x" }) & ReturnType<typeof run>;
export default async function run({ id, name: label, ...rest }: Input, limit = 3, ...more): Promise<Result> {
  const table = { id, [label]: 1, async get() { return this.#own?.[0]; }, ...rest } as const;
  for (const [key, value] of Object.entries(table)) total += value ?? `${key} 中` ;
  try { return load<T>(id!, (x) => x.y?.z); } catch (error) { throw new Failure; } finally { done(); }
  switch (id) { case 1: break; default: if (!id) return { content: [] } satisfies Result; }
  return (await import("./b.js")).b(limit > 0 ? undefined : null, function* () { yield true; });
}
class Tool { #own = () => 1; run(input?: string) { var x = input; ({ x } = this); } }
"#;

fn file(name: &str, text: &str) -> SourceFile {
    SourceFile::new(name.into(), Language::TypeScript, text.to_owned())
}

/// The nodes that the grammar lacks, by kind and code.
fn unlike_the_grammar(file: &SourceFile) -> Vec<(&'static str, &str)> {
    let tree = file.parse();
    let known: BTreeSet<_> =
        descendants(tree.root_node()).map(|it| (it.kind(), it.start_byte(), it.end_byte())).collect();
    let own = file.nodes()[1..].iter().filter(|it| !known.contains(&(it.kind, it.range().start, it.range().end)));
    own.map(|it| (it.kind, &file.text[it.range()])).collect()
}

#[test]
fn nodes_have_the_names_and_places_of_the_grammar() {
    let file = file("a.ts", SAMPLE);
    let own = [
        ("whole_import", "whole"),
        ("other", "key: string"),
        ("type_annotation", ": string"),
        ("lexical_declaration", "const [key, value]"),
        ("variable_declarator", "[key, value]"),
        ("public_field_definition", "#own = () => 1;"),
    ];
    assert_eq!(unlike_the_grammar(&file), own);
}

#[test]
fn a_name_that_is_written_once_is_one_node_with_its_field() {
    let file = file("a.ts", SAMPLE);
    let names = file.nodes().iter().filter(|it| it.kind.contains("identifier") && it.kind != "nested_type_identifier");
    let (mut places, tree) = (BTreeSet::new(), file.parse());
    for name in names {
        assert!(places.insert(name.range().start), "{name:?}");
        let theirs = tree.root_node().descendant_for_byte_range(name.range().start, name.range().end).unwrap();
        let is_field = theirs.parent().unwrap().child_by_field_name(name.field) == Some(theirs);
        let is_own = ["whole_import", "variable_declarator"].contains(&file.nodes()[name.parent].kind);
        assert!(name.field.is_empty() || is_field || is_own, "{name:?}");
    }
    let all = descendants(tree.root_node()).filter(|it| it.kind().contains("identifier"));
    let lacking: Vec<_> =
        all.filter(|it| !places.contains(&it.start_byte())).map(|it| it.parent().unwrap().kind()).collect();
    assert_eq!(lacking, ["index_signature"]);
}

#[test]
fn a_file_that_does_not_parse_keeps_its_words() {
    let file = file("a.js", "run(tool, ((");
    let nodes: Vec<_> = file.nodes().iter().map(|it| (it.kind, &file.text[it.range()])).collect();
    assert_eq!(nodes, [(super::ERROR, "run(tool, (("), ("identifier", "run"), ("identifier", "tool")]);
}
