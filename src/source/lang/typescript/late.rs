//! Code that may change a result after it is made, in ways that the analysis does not follow.

use std::cell::OnceCell;
use std::sync::LazyLock;

use tree_sitter::Node;

use crate::base::outcome::wording::code::LOG_METHODS;
use crate::base::syntax::descendants;
use crate::machine::ir::{Expr, Kind, Name, Step, block_with, statements_around, visit_statements};
use crate::machine::value::Origin;
use crate::source::SourceFile;
use crate::source::flow::Machine;
use crate::source::flow::servers::{Sign, Signs};

const REGISTERING: [&str; 4] = ["tool", "registerTool", "addTool", "setRequestHandler"];

static REPLACES: LazyLock<Signs> =
    LazyLock::new(|| Signs::new(REGISTERING.map(|name| Sign::Tokens(format!(".{name} =")))));
static NAMES_FLAG: LazyLock<Signs> = LazyLock::new(|| Signs::new([Sign::tokens("isError")]));
static SETS_FLAG: LazyLock<Signs> = LazyLock::new(|| {
    let assigns = [".isError =", ".isError ||=", ".isError ??="].map(Sign::tokens);
    Signs::new(assigns.into_iter().chain([Sign::InString("isError".to_owned())]))
});

/// What holds for the whole package, once it was asked.
#[derive(Default)]
pub struct Known {
    wraps_handlers: OnceCell<bool>,
    sets_flags: OnceCell<bool>,
}

/// Whether the package replaces a method that registers tools, as in `server.tool = …`.
pub fn wraps_handlers(machine: &Machine) -> bool {
    let in_any = || machine.host.files.iter().any(|file| REPLACES.are_in(file) && replaces_method(file));
    *machine.host.script.late.wraps_handlers.get_or_init(in_any)
}

fn replaces_method(file: &SourceFile) -> bool {
    let replaces = |assignment: Node| {
        let (left, right) = (assignment.child_by_field_name("left")?, assignment.child_by_field_name("right")?);
        let name = Some(file.field(left, "property")).filter(|name| REGISTERING.contains(name))?;
        // Other objects have a member `tool` too, which holds a name or a description.
        let owner = file.field(left, "object").to_lowercase();
        let is_method = matches!(right.kind(), "arrow_function" | "function_expression")
            || ["server", "mcp", "prototype"].iter().any(|word| owner.contains(word))
            || file.semantics().has_code(&format!(".{name}.bind("));
        is_method.then_some(())
    };
    let tree = file.parse();
    descendants(tree.root_node()).filter(|node| node.kind() == "assignment_expression").find_map(replaces).is_some()
}

/// Whether the package may set the flag of a result that exists already.
pub fn sets_flags(machine: &Machine) -> bool {
    let sets = |file: &SourceFile| {
        NAMES_FLAG.are_in(file) && file.semantics().has_code("Object.assign(") || SETS_FLAG.are_in(file)
    };
    let in_any = || machine.host.files.iter().any(|file| sets(file));
    *machine.host.script.late.sets_flags.get_or_init(in_any)
}

/// Whether the variable that has the result here is given to a call that may set its flag.
pub fn may_flag(machine: &Machine, origin: &Origin) -> bool {
    let Some(function) = machine.graph.functions.get(&origin.function) else { return false };
    let body = &function.body.statements;
    let around = statements_around(body, origin.site.at);
    let (variable, is_returned) = match around.last().map(|own| &own.step) {
        Some(Step::Return(Some(Expr { kind: Kind::Name(name), .. }))) => (name, true),
        Some(Step::Assign { target: Expr { kind: Kind::Name(name), .. }, .. }) => (name, false),
        _ => return false,
    };
    if !sets_flags(machine) {
        return false;
    }
    let mut is_lent = false;
    for outer in around {
        let Some(block) = block_with(body, outer.at) else { continue };
        let Some(position) = block.iter().position(|own| own.at == outer.at) else { continue };
        visit_statements(if is_returned { &block[..position] } else { &block[position + 1..] }, &mut |statement| {
            if let Step::Evaluate(effect) = &statement.step {
                effect.visit(&mut |part| is_lent |= lends(part, variable));
            }
        });
    }
    is_lent
}

fn lends(call: &Expr, variable: &Name) -> bool {
    let Kind::Call(callee, arguments) = &call.kind else { return false };
    let only_reads = LOG_METHODS.iter().chain(&["log", "stringify"]).any(|name| callee.is_named(name));
    !only_reads && arguments.iter().any(|given| matches!(&given.value.kind, Kind::Name(name) if name == variable))
}
