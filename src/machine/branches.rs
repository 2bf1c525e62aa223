//! Tests: which possibilities go down which branch, and how the branches meet again.

use std::rc::Rc;

use super::ir::{Block, Expr, Kind, Name};
use super::text::{Part, Text};
use super::value::{Alt, Context, Guard, List, Maker, Record, Shape, Site, UNKNOWN, Val};
use super::{Host, Machine, Path, Tests, Variables};

/// A test is tried once per possibility, for this many of its variables.
const MAX_NARROWED: usize = 3;
const MAX_SCREENING_DEPTH: usize = 4;
const MAX_SCREENED: usize = 1024;

/// One way out of a test. `variables` is `None` where no value goes that way.
struct Side {
    variables: Option<Variables>,
    guard: Guard,
    dropped: Option<(Site, Site)>,
}

impl<H: Host> Machine<H> {
    pub fn run_if(&mut self, arms: &[(Expr, Block)], otherwise: &Block) {
        let (context, when, statement) = (self.frame.context, self.frame.when, self.frame.statement);
        let (mut ends, mut next) = (Vec::new(), 0);
        let (mut caught, mut going_on) = (self.frame.caught.clone(), Vec::new());
        while next < arms.len() {
            next = H::next_test(self, Tests::Arms(arms), next) + 1;
            let (test, block) = &arms[next - 1];
            self.frame.statement = self.site(test.at);
            let [in_arm, past_arm] = self.sort_caught(test);
            let [then, rest] = self.split(test);
            let passed = (self.frame.context, self.frame.when);
            if let Some(variables) = then.variables {
                (self.frame.caught, self.frame.context.catch) = in_arm;
                self.restore(variables);
                self.enter(then.guard);
                self.frame.context.dropped = then.dropped.filter(|_| block.len() <= 2);
                self.frame.when.is_aside |= H::sets_aside(self, Path::Arm(test, block));
                self.run_block(block);
                going_on.extend(self.frame.caught.drain(..).filter(|_| !self.frame.ended));
                self.keep_path(&mut ends);
            }
            (self.frame.context, self.frame.when) = passed;
            (self.frame.caught, self.frame.context.catch) = past_arm;
            self.frame.ended = rest.variables.is_none();
            let Some(variables) = rest.variables else { break };
            self.restore(variables);
            self.enter(if arms.len() == 1 { rest.guard } else { Guard::None });
            self.frame.when.is_aside |= H::sets_aside(self, Path::Past(test));
        }
        self.frame.when.is_aside |= H::sets_aside(self, Path::Otherwise(otherwise));
        self.run_block(otherwise);
        // After `if ok: return …` the rest of the block is the failure path.
        if !(ends.is_empty() && self.frame.context.guard == Guard::Failed) {
            let catch = if ends.is_empty() { self.frame.context.catch } else { context.catch };
            self.frame.context = Context { catch, ..context };
        }
        going_on.extend(self.frame.caught.drain(..).filter(|_| !self.frame.ended));
        caught.retain(|throw| going_on.iter().any(|own| Rc::ptr_eq(&own.origin, &throw.origin)));
        (self.frame.when, self.frame.statement, self.frame.caught) = (when, statement, caught);
        self.keep_path(&mut ends);
        self.join(ends);
    }

    pub fn choose(&mut self, [test, then, otherwise]: &[Expr; 3]) -> Val {
        let (sides, context) = (self.split(test), self.frame.context);
        let both = sides.iter().all(|side| side.variables.is_some());
        let (before, mut values) = (self.snapshot(), Vec::new());
        for (side, expr) in sides.into_iter().zip([then, otherwise]) {
            let Some(variables) = side.variables else { continue };
            self.restore(variables);
            self.enter(side.guard);
            self.frame.context.dropped =
                side.dropped.filter(|_| expr.text().is_some() || matches!(expr.kind, Kind::Format(_)));
            values.push(match self.evaluate(expr) {
                Val::One(alt) if both => Val::Many([self.stamped_part(&alt, Maker::Part, expr.at)].into()),
                other => other,
            });
            (self.frame.context, self.frame.ended) = (context, false);
        }
        self.restore(before);
        Val::any_of(values)
    }

    fn enter(&mut self, guard: Guard) {
        if guard != Guard::None {
            self.frame.context.guard = guard;
        }
    }

    /// Adds the running path to those that go on, unless it has ended.
    pub fn keep_path(&mut self, ends: &mut Vec<Variables>) {
        if !std::mem::take(&mut self.frame.ended) {
            ends.push(self.snapshot());
        }
    }

    pub fn join(&mut self, mut ends: Vec<Variables>) {
        let Some(last) = ends.pop() else { return self.frame.ended = true };
        let mut joined = last.clone();
        for other in ends.iter().rev().filter(|other| !Rc::ptr_eq(other, &last)) {
            for (name, value) in other.iter().filter(|(name, value)| !last.get(*name).is_some_and(|own| own.is(value)))
            {
                Rc::make_mut(&mut joined)
                    .entry(name.clone())
                    .and_modify(|own| *own = value.or(own))
                    .or_insert_with(|| value.clone());
            }
        }
        self.restore(joined);
    }

    fn split(&mut self, test: &Expr) -> [Side; 2] {
        let truth = self.evaluate(test).truth();
        self.frame.ended = false;
        let (guards, names) = (H::guards(self, test), self.tested_names(test));
        let before = self.snapshot();
        let mut sides = [true, false].map(|side| (truth != Some(!side)).then(|| before.clone()));
        let failing_side = guards.iter().position(|guard| *guard == Guard::Failed);
        if let [Some(then), Some(otherwise)] = &mut sides {
            let mut sides = [then, otherwise];
            let varying = names.iter().filter(|name| before[*name].alts().len() > 1).take(MAX_NARROWED);
            for name in varying {
                let truths = self.truths(test, name, &before);
                for (side, variables) in sides.iter_mut().enumerate() {
                    narrow(variables, name, &before[name], &truths, side == 0);
                }
            }
            // The author's own check for a failure is trusted, where it cannot be followed to the end.
            if let Some(failing) = failing_side {
                for name in self.with_sources(&names) {
                    let (kept, sent) = (sides[1 - failing][&name].clone(), sides[failing][&name].clone());
                    let reaches_check =
                        |alt: &Alt| sent.alts().iter().any(|other| Val::One(alt.clone()).is(&Val::One(other.clone())));
                    Rc::make_mut(sides[1 - failing])
                        .insert(name, self.screened(&kept, &reaches_check, MAX_SCREENING_DEPTH));
                }
            }
        }
        let [then, otherwise] = sides;
        let dropped = names.iter().find_map(|name| dropped_at(&before[name]));
        let side = |variables, guard| Side {
            variables,
            guard,
            dropped: dropped.filter(|_| matches!(guard, Guard::NothingFound | Guard::Unready)),
        };
        [side(then, guards[0]), side(otherwise, guards[1])]
    }

    /// The statement of a catch that may have emptied a variable of this expression, and its function.
    pub(super) fn dropped_in(&self, expr: &Expr) -> Option<(Site, Site)> {
        let mut found = None;
        expr.visit(&mut |part| {
            if let Kind::Name(name) = &part.kind {
                found = found.or_else(|| dropped_at(self.local(name)?));
            }
        });
        found
    }

    fn tested_names(&mut self, test: &Expr) -> Vec<Name> {
        let (variables, mut names) = (&self.scopes[self.frame.scope].variables, Vec::new());
        test.visit(&mut |part| match &part.kind {
            Kind::Name(name) if variables.contains_key(name) && !names.contains(name) => names.push(name.clone()),
            _ => {}
        });
        self.frame.tested.extend(self.with_sources(&names));
        // The test may be of such a text, or of the matches that it was joined from.
        let may_be_blank = |shape: &Shape| matches!(shape, Shape::Text(text) if text.may_be_blank);
        let is_joined = |(_, value): &(&Name, &Val)| value.shapes().any(may_be_blank);
        let joined = self.scopes[self.frame.scope].variables.iter().filter(is_joined);
        for (name, checked) in joined.map(|(name, value)| (name.clone(), value.checked())).collect::<Vec<_>>() {
            self.variables().insert(name, checked);
        }
        for name in &names {
            let is_list = |value: &&Val| value.shapes().any(|shape| matches!(shape, Shape::List(_)));
            if let Some(checked) = self.local(name).filter(is_list).map(Val::checked) {
                self.variables().insert(name.clone(), checked);
            }
        }
        names
    }

    /// The names, and the variables that they were computed from.
    fn with_sources(&self, names: &[Name]) -> Vec<Name> {
        let (mut all, mut next) = (names.to_vec(), 0);
        while let Some(name) = all.get(next).filter(|_| next < 8) {
            for source in self.frame.sources.get(name).into_iter().flatten() {
                if !all.contains(source) {
                    all.push(source.clone());
                }
            }
            next += 1;
        }
        all.retain(|name| self.scopes[self.frame.scope].variables.contains_key(name));
        all
    }

    /// How the test comes out for each possibility of one variable.
    fn truths(&mut self, test: &Expr, name: &Name, before: &Variables) -> Vec<Option<bool>> {
        let is_bare = |expr: &Expr| matches!(&expr.kind, Kind::Name(own) if own == name);
        let is_negated = matches!(&test.kind, Kind::Not(inner) if is_bare(inner));
        if is_negated || is_bare(test) {
            return before[name].shapes().map(|shape| Some(shape.truth()? != is_negated)).collect();
        }
        let truth = |alt: &Alt| self.truth_with(test, name, Val::Many([alt.clone()].into()));
        let truths = before[name].alts().iter().map(truth).collect();
        self.restore(before.clone());
        truths
    }

    /// Tries the test with this value in a variable, which the caller restores.
    pub(super) fn truth_with(&mut self, test: &Expr, name: &Name, value: Val) -> Option<bool> {
        let throws = self.frame.throws.len();
        self.variables().insert(name.clone(), value);
        let truth = self.evaluate(test).truth();
        self.frame.ended = false;
        self.frame.throws.truncate(throws);
        truth
    }

    /// The value without the failures that a check would have caught.
    fn screened(&self, value: &Val, checked: &dyn Fn(&Alt) -> bool, depth: usize) -> Val {
        let kept = value.keeping(|alt| !(checked(alt) && H::are_failures(self, std::slice::from_ref(alt))));
        if kept.alts().is_empty() {
            return if value.alts().is_empty() { kept } else { UNKNOWN };
        }
        if depth == 0 || !kept.holds(depth, &|shape| shape.parts().any(|part| matches!(part, Val::Many(_)))) {
            return kept;
        }
        let inner = |part: &Val| match part {
            _ if part.alts().len() * kept.alts().len() > MAX_SCREENED => part.clone(),
            Val::Many(_) => self.screened(part, &|_| true, depth - 1),
            Val::One(_) => self.screened(part, &|_| false, depth - 1),
        };
        kept.reshaped(|shape| match shape {
            Shape::List(list) => Shape::List(Rc::new(List { items: list.items.iter().map(inner).collect(), ..**list })),
            Shape::Record(record) => {
                let fields = record.fields.iter().map(|(name, part)| (name.clone(), inner(part))).collect();
                Shape::Record(Rc::new(Record { fields, kind: record.kind.clone(), exact: record.exact }))
            }
            Shape::Text(text) => {
                let parts = text.parts.iter().map(|part| match part {
                    Part::Literal(_) => part.clone(),
                    Part::Varying(value) => Part::Varying(inner(value)),
                    Part::Json(value) => Part::Json(inner(value)),
                });
                Shape::Text(Rc::new(Text { parts: parts.collect(), whole: None, ..**text }))
            }
            other => other.clone(),
        })
    }
}

fn dropped_at(value: &Val) -> Option<(Site, Site)> {
    let origin = value.alts().iter().find(|alt| alt.stands_for_failure())?.origin.as_ref()?;
    Some((origin.site, origin.function))
}

/// Keeps the possibilities of `name` that can go to one side, and in other variables those that come with them.
fn narrow(variables: &mut Variables, name: &Name, value: &Val, truths: &[Option<bool>], side: bool) {
    let (kept, dropped): (Vec<_>, Vec<_>) =
        value.alts().iter().zip(truths).partition(|(_, truth)| **truth != Some(!side));
    if kept.is_empty() || dropped.is_empty() {
        return;
    }
    let variables = Rc::make_mut(variables);
    let branch = |alt: &Alt| alt.origin.as_ref().map(|origin| origin.branch);
    let mut ruled_out: Vec<u32> = dropped.iter().filter_map(|(alt, _)| branch(alt)).collect();
    ruled_out.retain(|gone| !kept.iter().any(|(alt, _)| branch(alt) == Some(*gone)));
    for other in variables.values_mut().filter(|other| other.alts().len() > 1) {
        let left = other.keeping(|alt| !branch(alt).is_some_and(|own| ruled_out.contains(&own)));
        if !left.alts().is_empty() {
            *other = left;
        }
    }
    variables.insert(name.clone(), Val::Many(kept.into_iter().map(|(alt, _)| alt.clone()).collect()));
}
