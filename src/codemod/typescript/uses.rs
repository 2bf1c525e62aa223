//! Whether anything but the SDK would notice that an expression has changed.
//!
//! The value is followed outwards: through variables, parameters and returns, and from each function that returns it
//! to all code that names the function, tests included. The analysis sees only what tools run, so this goes by syntax
//! and by names. A use that is not understood notices the change.

use rustc_hash::FxHashSet;

use super::declared;
use super::literal::{MAX_HELPERS, only_describes};
use super::nodes::{Code, SHELLS};
use super::package::Package;
use super::roles::{awaiter, is_imported, is_output, is_queried, is_read, settled_by, takes_anything};
use super::style::has_types;
use crate::base::syntax::Language;
use crate::source::lang::typescript::tree::ERROR;
use crate::source::sdk::{self, Method, Registers};

const MAX_STEPS: usize = 20_000;
const MAX_CALLS: u8 = 4;
/// Each gives what it gets, or a table of that.
const CARRIERS: &[&str] =
    &["Object.entries", "Object.values", "Object.assign", "Object.fromEntries", "Array.from", "Map"];
const PICKERS: &[&str] =
    &["get", "find", "filter", "at", "bind", "values", "entries", "concat", "flat", "slice", "sort"];
const VISITORS: &[&str] = &["map", "flatMap", "forEach", "find", "filter", "reduce", "some", "every"];
const HANDLER_MEMBERS: &[&str] = &["handler", "callback"];
const MUTATORS: &[&str] = &["push", "unshift", "splice", "pop", "shift"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Difference {
    /// The result has `isError` too.
    Flag,
    /// It is another value.
    Form,
    /// It is thrown.
    Throw,
}

pub enum Witness<'a> {
    ReadsFlag(Code<'a>),
    GetsValue(Code<'a>),
    /// A copy of the result gets a flag of its own.
    ReplacesFlag,
    /// The compiler holds a function that returns the value against a type.
    DeclaresType,
}

/// The first code that would notice. `package` is only asked for when the value leaves its own function by a name.
pub fn witness<'a>(value: Code<'a>, difference: Difference, package: &dyn Fn() -> &'a Package) -> Option<Witness<'a>> {
    let mut search = Search { difference, package, pending: vec![(value, 0)], is_sent: false, obstacle: None };
    let mut seen = FxHashSet::default();
    while let Some((code, calls)) = search.pending.pop() {
        if calls > MAX_CALLS || seen.len() > MAX_STEPS {
            return Some(Witness::GetsValue(code));
        }
        if seen.insert((code.identity(), calls)) && search.follow(code, calls).is_none() {
            let user = code.parent().unwrap_or(code);
            let reads_flag = calls == 0 && user.last_name() == "isError";
            return Some(if reads_flag { Witness::ReadsFlag(user) } else { Witness::GetsValue(user) });
        }
    }
    // The way that the analysis has found is not among those seen here, so others may be missing too.
    (!search.is_sent).then_some(Witness::GetsValue(value)).or(search.obstacle)
}

/// Each method gives `None` for a use that would notice.
struct Search<'s, 'a> {
    difference: Difference,
    package: &'s dyn Fn() -> &'a Package,
    /// Expressions, each with the number of calls that lead from it to the value. A table of functions counts as they do.
    pending: Vec<(Code<'a>, u8)>,
    is_sent: bool,
    /// What stands against the change, although no running code would notice it.
    obstacle: Option<Witness<'a>>,
}

impl<'a> Search<'_, 'a> {
    fn go(&mut self, code: Code<'a>, calls: u8) -> Option<()> {
        self.pending.push((code, calls));
        Some(())
    }

    /// Whether it may be looked at, so long as its flag is not.
    fn is_open(&self, calls: u8) -> bool {
        calls > 0 || self.difference == Difference::Flag
    }

    fn note_type(&mut self, code: Code, calls: u8) {
        if calls > 0 && self.difference == Difference::Form && self.obstacle.is_none() && declared::holds_function(code)
        {
            self.obstacle = Some(Witness::DeclaresType);
        }
    }

    fn follow(&mut self, code: Code<'a>, calls: u8) -> Option<()> {
        self.note_type(code, calls);
        let (user, is_open) = (code.parent()?, self.is_open(calls));
        let is = |field| user.field(field) == Some(code);
        if calls == 0 && self.difference == Difference::Throw && code.is_tried() {
            return None;
        }
        match user.kind() {
            "await_expression" | "sequence_expression" => self.go(user, calls),
            "yield_expression" => awaiter(user.function()?).and(self.go(user, calls)),
            _ if user.is(SHELLS) => {
                // A cast of the value itself is a type for it too.
                self.note_type(code, calls.max(1));
                self.go(user, calls)
            }
            "ternary_expression" if !is("condition") => self.go(user, calls),
            "return_statement" => self.returned(user.function()?, calls),
            "arrow_function" if is("body") => self.returned(user, calls),
            "variable_declarator" | "required_parameter" | "optional_parameter" if is("value") => {
                let is_typed = user.field("type").is_some_and(|it| !takes_anything(it));
                (is_open || (self.difference == Difference::Form && !is_typed)).then_some(())?;
                self.bind(user.field("name").or(user.field("pattern"))?, calls)
            }
            "assignment_expression" if is("left") => {
                // A variable has the type of its first value.
                if calls == 0 && self.difference == Difference::Form && has_types(&code.file.path) {
                    self.obstacle.get_or_insert(Witness::DeclaresType);
                }
                Some(())
            }
            "assignment_expression" if is_open => self.store(user.field("left")?, calls).and(self.go(user, calls)),
            "pair" | "object" => self.put(code, user, calls),
            _ if !is_open => None,
            "expression_statement" | "unary_expression" | "if_statement" | "ternary_expression" => Some(()),
            "binary_expression" => match user.operator() {
                "||" | "??" | "&&" => self.go(user, calls),
                "in" => (calls > 0 || !user.spelt("left").contains("isError")).then_some(()),
                _ => (calls > 0 || ["null", "undefined"].contains(&user.spelt("right"))).then_some(()),
            },
            "arguments" => self.pass(code, user.parent()?, calls),
            "member_expression" if calls == 0 => self.read(user),
            "spread_element" if calls == 0 => {
                let object = user.parent().filter(|it| it.is(&["object"]))?;
                let may_replace = |it: Code| it != user && (it.is(&["spread_element"]) || it.key() == "content");
                (!object.children().into_iter().any(may_replace)).then_some(())?;
                if object.member("isError").is_some_and(|it| it.start() > user.start() && it.spelt("value") != "true") {
                    self.obstacle = Some(Witness::ReplacesFlag);
                }
                self.go(object, 0)
            }
            _ if calls == 0 => None,
            "call_expression" => self.go(user, calls - 1),
            "member_expression" => self.pick(user, calls),
            "array" | "subscript_expression" => self.go(user, calls),
            "spread_element" => self.go(user.parent().filter(|it| !it.is(&["arguments"])).unwrap_or(user), calls),
            "for_in_statement" if is("right") => {
                let variable = user.field("left")?;
                let declared = variable.first().filter(|it| it.is(&["variable_declarator"]));
                self.bind(declared.map_or(Some(variable), |it| it.field("name"))?, calls)
            }
            "nested_type_identifier" => Some(()),
            "public_field_definition" => self.class_member(user, calls),
            "export_statement" => self.whole_module(code, calls),
            // The type is inferred from the value, and other code may rely on it.
            "type_query" if self.difference == Difference::Form => {
                self.obstacle.get_or_insert(Witness::DeclaresType);
                Some(())
            }
            "type_query" => only_describes(user, (self.package)(), MAX_HELPERS).then_some(()),
            _ => None,
        }
    }

    fn returned(&mut self, function: Code<'a>, calls: u8) -> Option<()> {
        let is_typed = function.field("return_type").is_some_and(|it| !takes_anything(it));
        (calls > 0 || self.difference != Difference::Form || !is_typed).then_some(())?;
        let (holder, calls) = (function.parent()?, calls + 1);
        self.note_type(function, calls);
        match function.kind() {
            "method_definition" if holder.is(&["object"]) => {
                self.member(function.key(), calls).and(self.go(holder, calls))
            }
            "method_definition" => {
                let is_this = |it: &Code| it.field("object").is_some_and(|it| it.bare().is(&["this"]));
                let by_variable = holder.walk().filter(|it| it.is(&["subscript_expression"])).filter(is_this);
                self.pending.extend(by_variable.map(|it| (it, calls)));
                self.class_member(function, calls)
            }
            "function_declaration" => {
                if holder.is(&["export_statement"]) && holder.text().starts_with("export default") {
                    self.whole_module(function, calls)?;
                }
                self.variable(function.field("name")?, calls)
            }
            "generator_function" => self.go(awaiter(function)?, calls - 1),
            "generator_function_declaration" => None,
            _ => self.go(function, calls),
        }
    }

    /// A member of the result itself.
    fn read(&mut self, access: Code<'a>) -> Option<()> {
        match access.last_name() {
            "isError" => None,
            "catch" | "finally" => self.go(access.parent()?, 0),
            "then" => {
                let callback = access.parent()?.arguments().first().copied().filter(|it| it.is_function())?;
                callback.parameters().first().map_or(Some(()), |first| self.bind(*first, 0))
            }
            // Code that changes a failure may make an answer of it.
            _ => {
                let is_step = |it: &Code| it.is(&["member_expression", "subscript_expression", "non_null_expression"]);
                let last = access.ancestors().take_while(is_step).last().unwrap_or(access);
                let is_set =
                    last.parent().is_some_and(|it| it.kind().contains("assignment") && it.field("left") == Some(last));
                (!is_set && !MUTATORS.contains(&last.last_name())).then_some(())
            }
        }
    }

    /// A member of a function, or of a table of functions. One that holds a function is followed by its name.
    fn pick(&mut self, access: Code<'a>, calls: u8) -> Option<()> {
        let name = access.last_name();
        let Some(call) = access.parent().filter(|it| it.callee() == Some(access)) else { return Some(()) };
        if VISITORS.contains(&name) {
            let callback = call.arguments().first().copied().filter(|it| it.is_function())?;
            let item = callback.parameters().get(usize::from(name == "reduce")).copied();
            item.map_or(Some(()), |item| self.bind(item, calls))?;
        }
        match name {
            "call" | "apply" => self.go(call, calls - 1),
            _ if PICKERS.contains(&name) => self.go(call, calls),
            _ => Some(()),
        }
    }

    /// `value` is a member of an object literal.
    fn put(&mut self, value: Code<'a>, user: Code<'a>, calls: u8) -> Option<()> {
        let (key, object) = if user.is(&["pair"]) { (user.key(), user.parent()?) } else { (value.text(), user) };
        if calls > 0 {
            return self.member(key, calls).and(self.go(object, calls));
        }
        self.answer(key, object.ancestors().take_while(|it| !it.kind().ends_with("_statement")).chain([object]))
    }

    /// Accepts the value as the `result` of a JSON-RPC response, if one of the `objects` is such a response.
    fn answer(&mut self, key: &str, mut objects: impl Iterator<Item = Code<'a>>) -> Option<()> {
        let is_frame = |it: Code| it.is(&["object"]) && it.member("jsonrpc").is_some();
        (key == "result" && self.difference != Difference::Throw && objects.any(is_frame)).then(|| self.is_sent = true)
    }

    fn pass(&mut self, argument: Code<'a>, call: Code<'a>, calls: u8) -> Option<()> {
        let callee = call.callee()?;
        let (name, path) = (callee.last_name(), callee.text());
        let registers = sdk::registrations(Language::TypeScript).find_map(|(_, way)| match way {
            Registers::Member(own, does @ (Method::Tool | Method::AddTool | Method::AddHandler)) if *own == name => {
                Some(*does)
            }
            _ => None,
        });
        let mut around = [call].into_iter().chain(call.ancestors().take_while(|it| !it.is_function()));
        match registers.filter(|_| calls > 0 && callee.is(&["member_expression"])) {
            // There an exception is a protocol error.
            Some(Method::AddHandler) if self.difference == Difference::Throw => None,
            Some(_) if callee.spelt("object") != "this" || (self.package)().callees(call).is_empty() => {
                self.is_sent = true;
                // What a registration returns has the handler as a member.
                let is_kept = !call.parent()?.is(&["expression_statement"]);
                HANDLER_MEMBERS.iter().filter(|_| is_kept).try_for_each(|name| self.member(name, calls))
            }
            _ if matches!(path, "Promise.resolve" | "Object.freeze") => self.go(call, calls),
            _ if calls == 0
                && (call.is_log_call() || path == "JSON.stringify")
                && let Some(log) = around.find(|it| it.is_log_call()) =>
            {
                (!is_output(log, argument)).then_some(())
            }
            _ if calls == 0
                && let Some(promise) = settled_by(callee) =>
            {
                self.go(promise, 0)
            }
            _ if calls > 0 && matches!(name, "then" | "catch") => self.go(call, calls - 1),
            // It gives a table of the functions that its callback makes.
            _ if calls > 1 && matches!(name, "map" | "flatMap") && argument.is_function() => self.go(call, calls - 1),
            _ if calls > 0 && CARRIERS.contains(&path) => self.go(call, calls),
            _ if calls > 0 && matches!(path, "Object.keys" | "Object.hasOwn") => Some(()),
            _ if calls > 0 && matches!(name, "set" | "push") => {
                let table = callee.field("object")?;
                let declarator = (self.difference == Difference::Form).then(|| table.declarator()).flatten();
                declarator.and_then(Code::first).into_iter().for_each(|name| self.note_type(name, calls));
                self.store(table, calls)
            }
            _ => {
                let (given, callees) = (call.arguments(), (self.package)().callees(call));
                let position = given.iter().position(|it| *it == argument).filter(|_| !callees.is_empty())?;
                given[..=position].iter().all(|it| !it.is(&["spread_element"])).then_some(())?;
                callees.into_iter().try_for_each(|own| self.bind(*own.parameters().get(position)?, calls))
            }
        }
    }

    fn bind(&mut self, pattern: Code<'a>, calls: u8) -> Option<()> {
        self.note_type(pattern, calls);
        match pattern.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => self.variable(pattern, calls),
            "object_pattern" if calls > 0 => Some(()),
            "object_pattern" if self.difference == Difference::Flag => {
                let is_blind = |it: Code| !it.is(&["rest_pattern"]) && !it.text().contains("isError");
                pattern.children().into_iter().all(is_blind).then_some(())
            }
            // The key of an entry comes first.
            "array_pattern" if calls > 0 => self.bind(pattern.children().pop()?, calls),
            _ => None,
        }
    }

    fn store(&mut self, place: Code<'a>, calls: u8) -> Option<()> {
        match place.kind() {
            "member_expression" if calls > 0 && place.text() == "module.exports" => self.whole_module(place, calls),
            "member_expression" if calls > 0 => self.member(place.last_name(), calls),
            "member_expression" => {
                let owner = place.field("object")?;
                let declarators = owner
                    .scope()?
                    .walk()
                    .filter(|it| it.is(&["variable_declarator"]) && it.spelt("name") == owner.text());
                self.answer(place.last_name(), declarators.filter_map(Code::value).map(Code::bare))
            }
            "subscript_expression" if calls > 0 => self.store(place.field("object")?, calls),
            _ => self.bind(place, calls),
        }
    }

    fn variable(&mut self, name: Code<'a>, calls: u8) -> Option<()> {
        let Some(scope) = name.scope() else { return self.of_module(name, calls) };
        let uses = scope.walk().filter(|it| it.text() == name.text() && is_read(*it) && it.scope() == Some(scope));
        self.pending.extend(uses.map(|it| (it, calls)));
        Some(())
    }

    /// The uses of a name that a module declares, there and wherever one of that name is imported.
    fn of_module(&mut self, name: Code<'a>, calls: u8) -> Option<()> {
        // Code that imports the whole module may reach it by a computed name.
        if self.difference != Difference::Flag && calls > 0 && (self.package)().is_imported_whole(name.file) {
            self.obstacle.get_or_insert(Witness::GetsValue(name));
        }
        for mention in (self.package)().mentions(name.text()) {
            let (user, is_here) = (mention.parent()?, mention.file.path == name.file.path);
            let alias = user.field("alias").filter(|alias| alias.text() != name.text() && *alias != mention);
            match user.kind() {
                "export_specifier" if alias.is_some_and(|it| it.text() == "default") => {
                    self.whole_module(mention, calls)?
                }
                "import_specifier" | "export_specifier" => self.renamed(alias, calls)?,
                "pair_pattern" if user.field("key") == Some(mention) => self.renamed(user.field("value"), calls)?,
                "member_expression" if user.field("property") == Some(mention) => {
                    let owner = user.field("object")?;
                    self.pending
                        .extend((owner.text().ends_with("exports") || is_imported(owner)).then_some((user, calls)));
                }
                "nested_type_identifier" if is_queried(mention) => self.go(user, calls)?,
                ERROR => return None,
                _ if is_read(mention) && ((is_here && mention.scope().is_none()) || is_imported(mention)) => {
                    self.go(mention, calls)?;
                }
                _ => {}
            }
        }
        Some(())
    }

    /// Two modules may give each other's names back, so the uses of an alias are looked for in its own file only.
    fn renamed(&mut self, alias: Option<Code<'a>>, calls: u8) -> Option<()> {
        let Some(alias) = alias else { return Some(()) };
        (!alias.parent()?.is(&["export_specifier"])).then_some(())?;
        for mention in Code::root(alias.file).walk().filter(|it| it.text() == alias.text()) {
            (!mention.parent()?.is(&["export_specifier"])).then_some(())?;
            self.pending.extend(is_read(mention).then_some((mention, calls)));
        }
        Some(())
    }

    /// A decorator, a proxy or a computed name reaches it without its name, and would notice more than a flag.
    fn class_member(&mut self, definition: Code<'a>, calls: u8) -> Option<()> {
        if self.difference != Difference::Flag {
            self.obstacle.get_or_insert(Witness::GetsValue(definition));
        }
        self.member(definition.key(), calls)
    }

    /// The uses of every member of this name.
    fn member(&mut self, name: &str, calls: u8) -> Option<()> {
        for mention in (self.package)().mentions(name) {
            let user = mention.parent()?;
            if user.field("name") == Some(mention) && !user.is(&["variable_declarator"]) {
                self.note_type(mention, calls);
            }
            match user.kind() {
                "member_expression" if user.field("property") == Some(mention) => self.go(user, calls)?,
                "pair_pattern" if user.field("key") == Some(mention) => self.renamed(user.field("value"), calls)?,
                "object_pattern" | "import_specifier" => self.renamed(user.field("alias").or(Some(mention)), calls)?,
                "nested_type_identifier" if is_queried(mention) => self.go(user, calls)?,
                ERROR => return None,
                _ => {}
            }
        }
        Some(())
    }

    /// The uses of what the file of `code` exports with no name.
    fn whole_module(&mut self, code: Code<'a>, calls: u8) -> Option<()> {
        for specifier in (self.package)().specifiers(code.file) {
            let holder = specifier.parent()?;
            match holder.kind() {
                "arguments" => self.go(holder.parent()?, calls)?,
                "import_statement" => {
                    let mut names = holder.children().into_iter().filter(|it| it.is(&["whole_import"]));
                    names.try_for_each(|it| self.renamed(it.first(), calls))?;
                }
                _ => return None,
            }
        }
        Some(())
    }
}
