//! Code as a text that is equal for two spellings of the same thing. Comments, layout, spare parentheses, quote style
//! and the name of a caught exception leave no trace in it.

use super::syntax::Syntax;
use crate::base::text;

pub const CAUGHT: &str = "$caught";

/// The form of a statement or an expression, without the statements nested in it.
pub fn of(code: Syntax) -> String {
    without(code, None)
}

pub fn without(code: Syntax, left_out: Option<Syntax>) -> String {
    if code.is_handler() && code.caught().is_none_or(|name| !name.kind().ends_with("_pattern")) {
        return format!("catch {}", code.caught_classes().join(" "));
    }
    let mut writer = Writer { form: String::new(), caught: code.caught_name(), left_out };
    writer.write(code);
    writer.form
}

/// The form of a test without its negations, and whether it asks for that to be true.
pub fn of_test(test: Syntax) -> (String, bool) {
    let (test, parts) = (test.bare(), test.bare().parts());
    let signs: Vec<&str> = parts.iter().filter(|part| !part.node.is_named()).map(|part| part.kind()).collect();
    let compared = |sign: &str| test.children().into_iter().map(of).collect::<Vec<_>>().join(sign);
    match (&signs[..], test.first()) {
        (["not" | "!"], Some(inner)) => {
            let (form, is_true) = of_test(inner);
            (form, !is_true)
        }
        ([sign @ ("==" | "!=")], _) => (compared("== "), *sign == "=="),
        ([sign @ ("===" | "!==")], _) => (compared("=== "), *sign == "==="),
        ([sign @ ("is" | "is not")], _) => (compared("is "), *sign == "is"),
        ([sign @ ("in" | "not in")], _) => (compared("in "), *sign == "in"),
        _ => (of(test), true),
    }
}

/// The characters of a piece of a string, as they would be written between quotes of no kind.
pub fn characters(piece: Syntax) -> String {
    let opening = piece.parent().and_then(Syntax::first).filter(|first| first.is(&["string_start"]));
    let prefix = opening.map_or(String::new(), |opening| opening.text().to_lowercase());
    let written = piece.text().replace("\r\n", "\n");
    let written = if prefix.contains('f') { written.replace("{{", "{").replace("}}", "}") } else { written };
    match piece.kind() {
        _ if prefix.contains('r') => written.replace('\\', "\\\\"),
        "multiline_string_fragment" => written.split('\n').map(str::trim_start).collect::<Vec<_>>().join("\n"),
        _ => written.replace("\\'", "'").replace("\\\"", "\""),
    }
}

pub fn is_characters(piece: Syntax) -> bool {
    piece.is(&[
        "string_content",
        "string_fragment",
        "multiline_string_fragment",
        "escape_sequence",
        "html_character_reference",
    ])
}

pub fn is_docstring(statement: Syntax) -> bool {
    statement.is(&["expression_statement"])
        && !statement.dialect().has_directives
        && statement.first().is_some_and(Syntax::is_string)
        // After the arrow of a Java `case`, it is the value.
        && statement.parent().is_none_or(|outer| !outer.is(&["switch_rule"]))
}

struct Writer<'a> {
    form: String,
    caught: Option<&'a str>,
    left_out: Option<Syntax<'a>>,
}

impl<'a> Writer<'a> {
    fn write(&mut self, code: Syntax<'a>) {
        match code.kind() {
            "(" | ")" | "," | ";" => {}
            "parenthesized_expression" => code.children().into_iter().for_each(|inner| self.write(inner)),
            _ if code.is_erased() => {}
            "as_expression" | "satisfies_expression" | "non_null_expression" => self.write(code.bare()),
            _ if is_docstring(code) => {
                let pieces = code.walk().filter(|piece| piece.is(&["string_content"]));
                self.word(&text::one_line(&pieces.map(characters).collect::<String>()));
            }
            "string" | "string_literal" | "concatenated_string" | "template_string" => {
                self.form.push('"');
                self.string(code);
                self.word("\"");
            }
            // JSX drops the space around a line break.
            "jsx_text" if code.text().contains('\n') => code.text().split_whitespace().for_each(|word| self.word(word)),
            "identifier" if Some(code.text()) == self.caught && code.is_variable() => self.word(CAUGHT),
            _ if code.node.child_count() == 0 => self.word(code.text()),
            kind => {
                self.form.push('(');
                self.word(if kind == "expression_list" { "tuple" } else { kind });
                for part in code.parts() {
                    if !part.is_nested() && Some(part) != self.left_out {
                        self.write(part);
                    }
                }
                self.word(")");
            }
        }
    }

    fn string(&mut self, code: Syntax<'a>) {
        for piece in code.children() {
            match piece.kind() {
                "string" => self.string(piece),
                "string_start" if piece.text().contains(['b', 'B']) => self.word("\0bytes"),
                "interpolation" | "template_substitution" => {
                    self.word("\0");
                    self.write(piece);
                    // The text of a format is no node of its own.
                    self.word(piece.field("format_specifier").map_or("", Syntax::text));
                }
                _ if is_characters(piece) => self.form.push_str(&characters(piece)),
                _ => {}
            }
        }
    }

    fn word(&mut self, word: &str) {
        self.form.push_str(word);
        self.form.push(' ');
    }
}
