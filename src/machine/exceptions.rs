//! Raising, and which `except` or `catch` takes it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::ir::{Block, Catch, Expr, Kind, Name, Statement, Step};
use super::text::Text;
use super::value::{Catching, Context, Maker, Record, RecordKind, Shape, Throw, Val};
use super::{Event, Host, Machine, Path};

pub(super) const MAX_THROWS: usize = 256;

impl<H: Host> Machine<H> {
    pub fn run_raise(&mut self, expr: Option<&Expr>) {
        let value = expr.map_or(Shape::Cause.into(), |expr| self.evaluate(expr));
        let throws = self.throws_of(&value);
        if !self.frame.ended {
            self.throw_all(&throws);
        }
        self.frame.ended = true;
    }

    pub fn throws_of(&mut self, value: &Val) -> Vec<Throw> {
        let mut throws = Vec::new();
        for shape in value.shapes() {
            let (lineage, message) = match shape {
                Shape::Cause => {
                    throws.extend(self.frame.caught.iter().cloned());
                    continue;
                }
                Shape::Record(record) => match &record.kind {
                    RecordKind::Exception(lineage) => (lineage.clone(), record.get("message").cloned()),
                    _ => continue,
                },
                Shape::External(path) => (H::library_lineage(path).into(), None),
                Shape::Class(class) => (self.lineage(*class), Some(Text::unknown().into())),
                _ => continue,
            };
            throws.push(Throw { lineage, message, origin: Rc::new(self.origin(Maker::Return, None)) });
        }
        throws
    }

    pub fn throw_all(&mut self, throws: &[Throw]) {
        for throw in throws {
            let known = self
                .frame
                .throws
                .iter()
                .any(|own| own.origin.site == throw.origin.site && own.lineage == throw.lineage);
            if !known && self.frame.throws.len() < MAX_THROWS {
                self.frame.throws.push(throw.clone());
            }
        }
    }

    /// Runs `work`, and keeps what it throws from going further.
    pub fn catching<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Throw>) {
        let outer = std::mem::take(&mut self.frame.throws);
        let result = work(self);
        (result, std::mem::replace(&mut self.frame.throws, outer))
    }

    /// What is left of the enclosing catch where the test holds, and where it does not: its exceptions, and its breadth.
    pub(super) fn sort_caught(&mut self, test: &Expr) -> [(Vec<Throw>, Option<Catching>); 2] {
        let (caught, breadth) = (self.frame.caught.clone(), self.frame.context.catch);
        let (mut cause, mut classes) = (None, Vec::new());
        if breadth.is_some() {
            test.visit(&mut |part| match &part.kind {
                Kind::Name(name) if matches!(self.local(name).and_then(Val::only), Some(Shape::Cause)) => {
                    cause = Some(name.clone())
                }
                Kind::Name(_) | Kind::Member(..) => classes.push(part.clone()),
                _ => {}
            });
        }
        let Some(name) = cause else { return [(caught.clone(), breadth), (caught, breadth)] };
        let (before, mut truths) = (self.snapshot(), FxHashMap::default());
        let any: Rc<[Name]> = H::library_lineage("Error").into();
        for lineage in caught.iter().map(|throw| &throw.lineage).chain([&any]) {
            truths.entry(lineage).or_insert_with(|| {
                let kind = RecordKind::Exception(lineage.clone());
                self.truth_with(test, &name, Record { kind, fields: Vec::new(), exact: false }.into())
            });
        }
        self.restore(before);
        // A side that just any exception does not reach is like a catch of the classes that the test names.
        let narrowed = breadth.min(Some(H::breadth(&Catch { classes, name: None, body: Block::new(), at: test.at })));
        [true, false].map(|side| {
            let reaches = |lineage| truths[lineage] != Some(!side);
            let throws: Vec<_> = caught.iter().filter(|throw| reaches(&throw.lineage)).cloned().collect();
            let breadth = if reaches(&any) { breadth } else { narrowed.map(|own| self.refined(own, &throws)) };
            (throws, breadth)
        })
    }

    /// The breadth of a catch, in view of the exceptions that are known to reach it.
    fn refined(&self, breadth: Catching, caught: &[Throw]) -> Catching {
        let is_signal = breadth == Catching::Some && caught.iter().any(|throw| H::carries_answer(self, throw));
        if is_signal { Catching::Signal } else { breadth }
    }

    /// Runs the calls that a catch makes for their effect, if the program goes on after it. Its values are not kept.
    fn run_calls_of(&mut self, catch: &Catch) {
        if catch.body.iter().any(|own| matches!(own.step, Step::Raise(_))) {
            return;
        }
        let (variables, when) = (self.snapshot(), self.frame.when);
        self.frame.when.is_aside |= H::sets_aside(self, Path::Catch(catch));
        for call in catch.body.iter().filter(|own| matches!(own.step, Step::Evaluate(_))) {
            self.catching(|machine| machine.run_block(std::slice::from_ref(call)));
        }
        (self.frame.when, self.frame.ended) = (when, false);
        self.restore(variables);
    }

    pub fn run_try(&mut self, body: &Block, catches: &[Catch], otherwise: &Block, finally: &Block) {
        let (before, context, when) = (self.snapshot(), self.frame.context, self.frame.when);
        let (before_last, mut throws) = self.catching(|machine| machine.run_attempt(body));
        // A plain last statement that has had its effect has not thrown.
        let is_plain = body.last().is_some_and(|last| last.step.blocks().is_empty());
        let (after, mut ends) = (before_last.filter(|_| is_plain).unwrap_or_else(|| self.snapshot()), Vec::new());
        self.run_block(otherwise);
        self.keep_path(&mut ends);
        // Any call may throw, so each catch runs, from any point of the body.
        self.join(vec![before, after]);
        let at_throw = self.snapshot();
        for catch in catches {
            let names: Vec<&Name> = catch.classes.iter().filter_map(Expr::last_name).collect();
            let takes_all = H::takes_all(&names);
            let (caught, passed): (Vec<_>, _) = throws
                .into_iter()
                .partition(|throw| takes_all || names.iter().any(|name| throw.lineage.contains(name)));
            throws = passed;
            // The stand-ins for a library that is not installed would hide the library.
            let is_import = |statement: &Statement| matches!(statement.step, Step::Import(_));
            if self.frame.definition.is_none() && body.iter().any(is_import) && !catch.body.iter().any(is_import) {
                self.run_calls_of(catch);
                continue;
            }
            self.restore(at_throw.clone());
            catch.name.iter().for_each(|name| drop(self.variables().insert(name.clone(), Shape::Cause.into())));
            self.frame.context =
                Context { catch: Some(self.refined(H::breadth(catch), &caught)), ..Context::default() };
            let outer = std::mem::replace(&mut self.frame.caught, caught);
            self.frame.when.is_aside |= H::sets_aside(self, Path::Catch(catch));
            self.run_block(&catch.body);
            (self.frame.caught, self.frame.context, self.frame.when) = (outer, context, when);
            H::notice(self, Event::Caught { body, catch });
            self.keep_path(&mut ends);
        }
        self.throw_all(&throws);
        self.join(ends);
        let ended = std::mem::take(&mut self.frame.ended);
        self.run_block(finally);
        self.frame.ended |= ended;
    }
}
