//! Takes a request straight to its own arm of a router.
//!
//! A router runs once for each tool. If each run tried all the arms before its own, the cost would be quadratic.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Machine;
use crate::machine::Tests;
use crate::machine::ir::{Expr, Kind, Name, Operator};
use crate::machine::text::Text;

/// Fewer tests are simply run.
const MIN_TESTS: usize = 8;

pub struct Router {
    tools: FxHashSet<Name>,
    /// By the address of the tests, which live as long as their module.
    tables: RefCell<FxHashMap<usize, Rc<Table>>>,
}

/// Tests that compare one subject with the names of tools form a stretch.
#[derive(Default)]
struct Table {
    /// For each position, the last one of its stretch.
    ends: Vec<usize>,
    /// The positions that name each tool, in order.
    positions: FxHashMap<Name, Vec<usize>>,
}

impl Router {
    pub fn new(tools: FxHashSet<Name>) -> Self {
        Self { tools, tables: RefCell::default() }
    }

    pub fn knows(&self, tool: &str) -> bool {
        self.tools.contains(tool)
    }

    pub fn knows_any(&self, fits: impl Fn(&str) -> bool) -> bool {
        self.tools.iter().any(|tool| fits(tool))
    }

    fn table(&self, tests: Tests) -> Rc<Table> {
        let address = match tests {
            Tests::Arms(arms) => arms.as_ptr().addr(),
            Tests::Statements(statements) => statements.as_ptr().addr(),
        };
        self.tables.borrow_mut().entry(address).or_insert_with(|| self.read(tests).into()).clone()
    }

    fn read(&self, tests: Tests) -> Table {
        let route =
            |position| comparison(tests.at(position)?).filter(|(_, names)| names.iter().all(|it| self.knows(it)));
        let routes: Vec<_> = (0..tests.count()).map(route).collect();
        let mut table = Table::default();
        for stretch in routes.chunk_by(|a, b| matches!((a, b), (Some((a, _)), Some((b, _))) if is_same_read(a, b))) {
            table.ends.extend(std::iter::repeat_n(table.ends.len() + stretch.len() - 1, stretch.len()));
        }
        for (position, route) in routes.iter().enumerate() {
            for name in route.iter().flat_map(|(_, names)| names) {
                table.positions.entry((*name).clone()).or_default().push(position);
            }
        }
        table
    }
}

impl Machine<'_> {
    /// The next test that names the requested tool, or else the last of the stretch, which runs for all the others.
    pub(super) fn next_route(&mut self, tests: Tests, position: usize) -> Option<usize> {
        let request = self.request.as_ref().filter(|_| tests.count() >= MIN_TESTS)?;
        let (table, tool) = (request.router.table(tests), request.tool.clone());
        let end = Some(table.ends[position]).filter(|end| *end > position)?;
        let (subject, names) = comparison(tests.at(position)?)?;
        let subject = self.evaluate(subject);
        let wanted = subject.only()?.literal().or(tool.as_deref());
        self.equal(&subject, &Text::of(names.first()?).into()).filter(|is_equal| !is_equal)?;
        let own = wanted.and_then(|wanted| table.positions.get(wanted)?.iter().find(|own| **own >= position));
        Some(own.map_or(end, |own| end.min(*own)))
    }
}

/// The subject of `subject == "a"`, `subject in ("a", "b")` or `"a".equals(subject)`, and the texts.
fn comparison(test: &Expr) -> Option<(&Expr, Vec<&Name>)> {
    let (left, right) = match &test.kind {
        Kind::Binary(Operator::In, subject, labels) if let Kind::Tuple(labels) = &labels.kind => {
            return Some((subject, labels.iter().map(Expr::text).collect::<Option<_>>()?));
        }
        Kind::Binary(Operator::Equal, left, right) => (&**left, &**right),
        Kind::Call(callee, arguments) => match (&callee.kind, &arguments[..]) {
            (Kind::Member(left, method), [right]) if &**method == "equals" => (&**left, &right.value),
            _ => return None,
        },
        _ => return None,
    };
    right.text().map(|text| (left, vec![text])).or_else(|| Some((right, vec![left.text()?])))
}

/// Whether both are the same variable, or the same chain of its members and getters.
fn is_same_read(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (Kind::Name(a), Kind::Name(b)) => a == b,
        (Kind::Member(a, own), Kind::Member(b, other)) => own == other && is_same_read(a, b),
        (Kind::Call(a, own), Kind::Call(b, other)) => own.is_empty() && other.is_empty() && is_same_read(a, b),
        _ => false,
    }
}
