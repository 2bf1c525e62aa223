//! Flags a failure that shares its result with good answers, by a test of what the result says.

use std::collections::BTreeMap;
use std::path::Path;

use minijinja::context;

use super::literal::{is_one_result, returned, within};
use super::nodes::Code;
use super::package::Package;
use super::style::Style;
use super::uses::Difference;
use super::{helper, safety_of, value_at};
use crate::base::edit::Edit;
use crate::base::syntax::Language;
use crate::codemod::fix::{Change, Hazard, Safety};
use crate::codemod::value_test::{Check, ValueTest};
use crate::codemod::{Codemod, Fault, Way, template};
use crate::source::Span;
use crate::source::flow::boundary::names::{SCRIPT_GATE, SCRIPT_TEST};
use crate::source::flow::route::Served;

const HELPER: &str = include_str!("gate.ts.jinja");

/// An expression that makes results, the test for a failure among them, and the tools that send them.
pub struct Gated<'a> {
    maker: Code<'a>,
    test: ValueTest,
    tools: Vec<&'a Served>,
}

fn misjudges(test: &ValueTest, tools: &[&Served], is_chosen: &impl Fn(&Span) -> bool) -> bool {
    tools.iter().any(|served| test.may_misjudge(served, Language::TypeScript, is_chosen))
}

/// Whether a function sets the tested field of an object that it is given. The analysis does not see that in an answer.
fn is_set_elsewhere(test: &ValueTest, package: &Package) -> bool {
    let ValueTest::Field { name, .. } = test else { return false };
    let sets = |access: Code<'_>| {
        let is_set =
            access.parent().is_some_and(|it| it.kind().contains("assignment") && it.field("left") == Some(access));
        access.field("object").filter(|_| is_set).and_then(Code::scope).is_some_and(Code::is_function)
    };
    package.mentions(name).filter_map(Code::parent).any(sets)
}

fn has_helper(maker: Code) -> bool {
    [SCRIPT_GATE, SCRIPT_TEST].iter().any(|name| maker.file.semantics().has_code(name))
}

pub fn plan<'c>(way: Way<'c>, codemod: &'c Codemod) -> Option<(Gated<'c>, Safety)> {
    let Way { served, route } = way;
    let mut tests = ValueTest::for_failure(&route.payload, Language::TypeScript, served.answers.iter());
    (!tests.is_empty() && !route.is_refused && !route.is_mangled).then_some(())?;
    // The analysis notes a statement for each tool that passes it only if it has one value, as these have.
    let has_one_value = |value: &Code| is_one_result(*value, &|| codemod.scripts(served));
    let of = |statement| Some((statement, value_at(statement, codemod).filter(has_one_value)?));
    let (statement, maker) = route.holders.iter().find_map(of)?;
    // Its flag is lost on the way, and a second one would be too.
    maker.bare().value_of("isError").is_none_or(|flag| !flag.is(&["true"])).then_some(())?;
    if has_helper(maker) {
        // Nothing shows what other tests would make of these tools' answers.
        let own = Code::root(maker.file).children().into_iter().find(|it| it.spelt("name") == SCRIPT_TEST)?;
        let written: Vec<&str> = returned(own).into_iter().map(Code::text).collect();
        tests.retain(|test| written == [condition(test, &Style::around(maker))]);
    }
    // A mere builder of results may also serve tools whose way to it is not known.
    let is_builder = maker.function().is_some_and(|it| !it.is_async() && returned(it).len() == 1)
        && !(served.handler.span.file == statement.file && served.handler.span.range.contains(&maker.start()));
    let may_pass =
        |other: &&Served| other.holders.contains(statement) || (is_builder && other.server.root == served.server.root);
    let tools: Vec<&Served> = codemod.analysis.served.iter().filter(may_pass).collect();
    let (test, safety) = match tests
        .iter()
        .find(|test| !misjudges(test, &tools, &|_| true) && !is_set_elsewhere(test, codemod.scripts(served)))
    {
        Some(test) => (test, safety_of(maker, Difference::Flag, way, codemod)),
        None => (tests.first()?, Safety::Unsafe(Hazard::AnswerMayMeetTest)),
    };
    Some((Gated { maker, test: test.clone(), tools }, safety))
}

/// One change for each file, with its helper. A file has one list of tests, so a safe fix that does not go with the
/// others is left out.
pub fn write(gates: Vec<(Gated, Safety)>, faults: &[&Fault]) -> Vec<Change> {
    let is_chosen = |statement: &Span| faults.iter().any(|fault| fault.statement == *statement);
    let mut files = BTreeMap::<&Path, (Vec<ValueTest>, Vec<Gated>)>::new();
    for (gated, safety) in gates {
        let (tests, accepted) = files.entry(&gated.maker.file.path).or_default();
        let is_new_test = !tests.contains(&gated.test);
        let is_new_maker = accepted.iter().all(|other| other.maker != gated.maker);
        let harms_others = || is_new_test && accepted.iter().any(|it| misjudges(&gated.test, &it.tools, &is_chosen));
        let is_harmed =
            || is_new_maker && tests.iter().chain([&gated.test]).any(|it| misjudges(it, &gated.tools, &is_chosen));
        if safety != Safety::Safe || !(harms_others() || is_harmed()) {
            tests.extend(is_new_test.then(|| gated.test.clone()));
            accepted.extend(is_new_maker.then_some(gated));
        }
    }
    let change = |(tests, accepted): (Vec<ValueTest>, Vec<Gated>)| {
        let first = accepted.iter().map(|gated| gated.maker).min_by_key(|maker| maker.start())?;
        let calls = accepted.iter().flat_map(|gated| gated.maker.passed_to(SCRIPT_GATE));
        let helper = if has_helper(first) { None } else { Some(helper(first, &tests)?) };
        Some(within(first, helper.into_iter().chain(calls).collect()).collect())
    };
    files.into_values().filter_map(change).collect()
}

fn helper(first: Code, tests: &[ValueTest]) -> Option<Edit> {
    let style = Style::around(first);
    let reads_text = tests.iter().any(|test| matches!(test, ValueTest::Prefix(_)));
    let reads_data = tests.iter().any(|test| !matches!(test, ValueTest::Prefix(_)));
    let values = context! {
        has_types => style.has_types,
        gate => SCRIPT_GATE,
        test => SCRIPT_TEST,
        // The compiler may be set to refuse a parameter that is not used.
        text => if reads_text { "text" } else { "_text" },
        data => if reads_data { "data" } else { "_data" },
    };
    let conditions: Vec<String> = tests.iter().map(|test| condition(test, &style)).collect();
    let condition = conditions.join(&format!(" ||\n{}", style.step.repeat(2)));
    let code = style.spell(&template::render(HELPER, values, str::to_owned)).replace("CONDITION", &condition);
    helper::before(first, code)
}

fn condition(test: &ValueTest, style: &Style) -> String {
    let literal = |json: String| if json.contains(['\'', '\\']) { json } else { style.spell(&json) };
    match test {
        ValueTest::Prefix(start) => format!("text.startsWith({})", literal(format!("\"{start}\""))),
        ValueTest::Field { name, check, .. } => {
            // The compiler may be set to refuse a dot before a key that the type does not name.
            let is_name = !style.has_types && name.chars().all(|c| c.is_alphabetic() || c == '_');
            let field =
                if is_name { format!("data.{name}") } else { format!("data[{}]", literal(format!("{name:?}"))) };
            match check {
                Check::Is(value) => format!("{field} === {}", literal(value.to_string())),
                Check::IsNot(value) => format!("({field} ?? {0}) !== {0}", literal(value.to_string())),
                Check::IsPresent => format!("{} in data", literal(format!("{name:?}"))),
            }
        }
    }
}
