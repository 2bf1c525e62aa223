//! Statements, loops and assignments.

use std::rc::Rc;

use super::expressions::MAX_ITEMS;
use super::ir::{Block, CONSTRUCTOR, Expr, Kind, Name, Operator, Repeat, Statement, Step, is_constant};
use super::text::Text;
use super::value::{Arguments, Closure, Length, List, Maker, Shape, UNKNOWN, Val};
use super::{Event, Host, Limit, Machine, Tests, Variables};

/// A loop over at most this many known functions or objects runs once for each.
const MAX_UNROLLED: usize = 256;

impl<H: Host> Machine<H> {
    pub fn run_block(&mut self, block: &[Statement]) {
        self.run_statements(block, |_, _| {});
    }

    /// Runs the body of a `try`, and gives the variables as they were before its last statement.
    pub fn run_attempt(&mut self, block: &[Statement]) -> Option<Variables> {
        let mut before_last = None;
        self.run_statements(block, |machine, left| before_last = (left == 1).then(|| machine.snapshot()));
        before_last
    }

    /// `before_each` is told how many statements are left.
    fn run_statements(&mut self, block: &[Statement], mut before_each: impl FnMut(&Self, usize)) {
        let (outer, context) = ((self.frame.statement, self.frame.branch), self.frame.context);
        self.frame.branch = self.new_branch();
        let mut next = 0;
        while next < block.len() && !self.frame.ended {
            let done = H::next_test(self, Tests::Statements(block), next);
            let statement = &block[done];
            next = done + 1;
            before_each(self, block.len() - done);
            self.frame.statement = self.site(statement.at);
            self.deeper(|machine| machine.run_statement(statement));
        }
        ((self.frame.statement, self.frame.branch), self.frame.context) = (outer, context);
    }

    fn run_statement(&mut self, statement: &Statement) {
        match &statement.step {
            Step::Evaluate(expr) | Step::With { entered: expr, .. } => {
                let value = self.evaluate(expr);
                H::notice(self, Event::Evaluated(expr, &value));
            }
            Step::Assign { target, value, declared } => self.run_assignment(target, value.as_ref(), declared.as_ref()),
            Step::Return(value) => self.run_return(value.as_ref()),
            Step::Raise(value) => self.run_raise(value.as_ref()),
            Step::If { arms, .. } if self.defers_script(statement, arms) => {}
            Step::If { arms, otherwise } => self.run_if(arms, otherwise),
            Step::Loop(repeat, body) => self.run_loop(repeat, body),
            Step::Leave { breaks } => {
                let variables = self.snapshot();
                self.frame.leaves.push((*breaks, variables));
                self.frame.ended = true;
            }
            Step::Try { body, catches, otherwise, finally } => self.run_try(body, catches, otherwise, finally),
            Step::Define(function) => {
                let scope = self.captured_scope();
                let closure = Closure { function: function.clone(), scope, class: None, receiver: None, wraps: None };
                let closure = Rc::new(closure);
                self.defined.push(closure.clone());
                let value = self.decorated(closure);
                self.variables().insert(function.name.clone(), value);
            }
            Step::Class(class) => {
                let id = self.define_class(class.clone());
                self.variables().insert(class.name.clone(), Shape::Class(id).into());
                H::notice(self, Event::Declared(statement));
            }
            Step::Import(import) => {
                let mut value = Val::from(Shape::Import(import.path.clone()));
                // Of `try: import a / except: import b`, and of star imports, each one counts.
                if let Some(earlier) = self.local(&import.alias).filter(|_| &*import.alias == "*") {
                    value = earlier.or(&value);
                }
                self.variables().insert(import.alias.clone(), value);
                H::notice(self, Event::Declared(statement));
            }
        }
    }

    /// The function as its decorators leave it. One that cannot be followed is taken to change nothing.
    pub fn decorated(&mut self, closure: Rc<Closure>) -> Val {
        let mut value = Val::from(Shape::Function(closure.clone()));
        for decorator in closure.function.decorators.iter().rev() {
            self.frame.statement = self.site(decorator.at);
            let result = match &decorator.kind {
                Kind::Member(..) => self.call_with(decorator, |_| Arguments::of(vec![value.clone()]), decorator.at),
                _ => {
                    let decorate = self.evaluate(decorator);
                    let followed = decorate.keeping(|alt| !matches!(alt.shape, Shape::Foreign(_) | Shape::Class(_)));
                    self.call(&followed, &Arguments::of(vec![value.clone()]), decorator.at)
                }
            };
            self.frame.ended = false;
            if result.closure().is_some() {
                value = result.keeping(|alt| matches!(alt.shape, Shape::Function(_)));
            }
        }
        value
    }

    fn run_return(&mut self, expr: Option<&Expr>) {
        let value = expr.map_or(Shape::Null.into(), |expr| self.evaluate(expr));
        // Where every possibility is a failure, it is this statement that decides to send one.
        let decides = !matches!(expr, Some(Expr { kind: Kind::Choice(_), .. }));
        let value = match &value {
            Val::Many(alts) if decides && H::are_failures(self, alts) => {
                Val::Many(alts.iter().map(|alt| self.stamped_apart(alt, Maker::Return, true)).collect())
            }
            _ => self.stamped(value, Maker::Return),
        };
        if !self.frame.ended {
            self.frame.returns.push(value);
        }
        self.frame.ended = true;
    }

    fn run_assignment(&mut self, target: &Expr, expr: Option<&Expr>, declared: Option<&Expr>) {
        let mut value = expr.map_or(UNKNOWN, |expr| self.evaluate(expr));
        let is_state = self.frame.definition.is_none() || matches!(target.kind, Kind::Member(..));
        let in_constructor = self.frame.definition.as_ref().is_some_and(|function| &*function.name == CONSTRUCTOR);
        if in_constructor && expr.is_some_and(|expr| !matches!(expr.kind, Kind::Name(_))) {
            value = value.widened();
        }
        let says_nothing = |shape: &Shape| match shape {
            Shape::Unknown | Shape::Foreign(_) => true,
            other => is_state && matches!(other, Shape::Null),
        };
        if let Some(declared) = declared.filter(|_| value.only().is_some_and(says_nothing)) {
            value = Some(H::declared(self, declared)).filter(|typed| !typed.is(&UNKNOWN)).unwrap_or(value);
        }
        if value.only().is_some_and(|shape| shape.is_unfilled() || says_nothing(shape)) {
            let field = self.frame.class.filter(|_| in_constructor).map(|class| self.classes[class].definition.clone());
            let of_field = field.iter().flat_map(|class| class.fields()).find(|(name, ..)| target.is_named(name));
            let declared = declared.filter(|_| is_state).or(of_field.and_then(|(.., declared)| declared));
            value = declared.and_then(|declared| H::injected(self, declared)).unwrap_or(value);
        }
        let Some(expr) = expr else {
            // With no value yet, the declaration must not become one of the possibilities.
            let value = if is_state { value } else { Val::never() };
            return target
                .last_name()
                .into_iter()
                .for_each(|name| drop(self.variables().insert(name.clone(), value.clone())));
        };
        H::notice(self, Event::Assigned { target, expr, value: &value });
        if let Kind::Name(name) = &target.kind {
            // A variable that starts at a number is a counter, which any loop or callback may move.
            if matches!(expr.kind, Kind::Number(_)) && !is_constant(name) {
                value = value.counting();
            }
            self.note_sources(name, expr);
            if declared.is_some() {
                self.variables().insert(name.clone(), UNKNOWN);
            }
            // What a catch adds to a text that has begun in one of several ways is a remark in it, and not its opening.
            if self.frame.context.catch.is_some()
                && grows(name, expr)
                && let Some(before) = self.local(name).filter(|before| has_begun_unseen(before))
            {
                let text = Text::joined([before, &UNKNOWN]);
                let context = std::mem::take(&mut self.frame.context);
                self.assign(target, text.into());
                return self.frame.context = context;
            }
            if grows(name, expr)
                && let Some(before) = self.local(name).filter(|before| !self.starts_anew(before)).cloned()
                && let (Val::One(before), Val::One(after)) = (before, &mut value)
            {
                after.origin = before.origin;
                return self.store(target, value, false);
            }
        }
        self.assign(target, value);
    }

    /// Whether a catch is about to write the first words of this text, which makes the text its own.
    pub fn starts_anew(&self, text: &Val) -> bool {
        self.frame.context.catch.is_some()
            && matches!(text.only(), Some(shape @ Shape::Text(_)) if shape.truth() != Some(true))
    }

    pub(super) fn note_sources(&mut self, name: &Name, expr: &Expr) {
        let (variables, mut sources) = (&self.scopes[self.frame.scope].variables, Vec::new());
        expr.visit(&mut |part| match &part.kind {
            Kind::Name(source) if source != name && variables.contains_key(source) => sources.push(source.clone()),
            _ => {}
        });
        self.frame.sources.insert(name.clone(), sources);
        H::notice(self, Event::Computed { name, expr });
    }

    /// Whether the expression is a parameter, or a part of one.
    pub fn reads_input(&self, expr: &Expr) -> bool {
        expr.root_name().is_some_and(|name| self.is_input(name))
    }

    pub fn is_input(&self, name: &str) -> bool {
        self.frame.definition.as_ref().is_some_and(|function| function.takes(name))
    }

    pub fn assign(&mut self, target: &Expr, value: Val) {
        if let Kind::Tuple(targets) | Kind::List(targets) = &target.kind {
            for (position, target) in targets.iter().enumerate() {
                let part = value.derived(|alt| match &alt.shape {
                    Shape::Tuple(items) if items.len() == targets.len() => items[position].clone(),
                    _ => UNKNOWN,
                });
                self.assign(target, part);
            }
            return;
        }
        let value = self.stamped(value, Maker::Assignment);
        self.store(target, value, true);
    }

    fn run_loop(&mut self, repeat: &Repeat, body: &Block) {
        let outer = std::mem::take(&mut self.frame.leaves);
        let mut ends: Vec<Variables> = Vec::new();
        match repeat {
            Repeat::Once => self.run_block(body),
            Repeat::While(test) => {
                self.forget_flags(body);
                let endless = matches!(test.kind, Kind::Bool(true));
                self.evaluate(test);
                ends.extend((!endless).then(|| self.snapshot()));
                self.run_block(body);
                if endless {
                    self.frame.leaves.retain(|(breaks, _)| *breaks);
                    self.frame.ended = true;
                }
            }
            Repeat::Each(target, over) => return self.run_each(target, over, body, outer),
        }
        self.finish_loop(ends, outer);
    }

    fn run_each(&mut self, target: &Expr, over: &Expr, body: &Block, outer: Vec<(bool, Variables)>) {
        let items = self.evaluate(over);
        self.forget_flags(body);
        if let Some(each) = self.unrolled(&items) {
            for item in each {
                self.assign(target, item);
                self.run_block(body);
                self.finish_loop(Vec::new(), Vec::new());
                if self.frame.ended {
                    break;
                }
            }
            return self.frame.leaves = outer;
        }
        let (before, length) = (self.snapshot(), self.length_of(over, &items));
        let item = self.item_of(&items);
        self.assign(target, item);
        self.run_block(body);
        self.finish_loop(vec![before.clone()], outer);
        let was_empty = |value: &Val| matches!(value.only(), Some(Shape::List(list)) if list.length == Length::Exact && list.items.is_empty());
        for (name, _) in before.iter().filter(|(_, value)| length == Length::MayBeEmpty && was_empty(value)) {
            let Some(after) = self.variables().get_mut(name) else { continue };
            *after = after.reshaped(|shape| match shape {
                Shape::List(list) if !list.items.is_empty() => Shape::List(List { length, ..(**list).clone() }.into()),
                other => other.clone(),
            });
        }
    }

    fn finish_loop(&mut self, mut ends: Vec<Variables>, outer: Vec<(bool, Variables)>) {
        ends.extend(std::mem::replace(&mut self.frame.leaves, outer).into_iter().map(|(_, variables)| variables));
        self.keep_path(&mut ends);
        self.join(ends);
    }

    /// The items, where running the loop for each tells more: it may register or route.
    pub fn unrolled(&mut self, items: &Val) -> Option<Vec<Val>> {
        let yielded: Vec<Val>;
        let each: &[Val] = match items.only()? {
            Shape::Generator { item, .. } if self.is_starting && item.holds_code() => {
                yielded = item.alts().iter().cloned().map(Val::One).collect();
                &yielded
            }
            // What was filtered may have none of its samples.
            Shape::List(list) if list.length == Length::MayBeEmpty && !self.is_starting => {
                return None;
            }
            Shape::List(list) if list.length == Length::Exact || items.holds_code() => &list.items,
            Shape::Tuple(each) => each,
            _ => return None,
        };
        let at_start_up = self.is_starting && !each.is_empty();
        let is_cut =
            matches!(items.only(), Some(Shape::List(list)) if list.length != Length::Exact && each.len() >= MAX_ITEMS);
        if at_start_up && is_cut && items.holds_code() {
            H::notice(self, Event::Limit(Limit::Functions, self.frame.statement));
        }
        let worth_it = (at_start_up || items.holds_code()) && each.len() <= MAX_UNROLLED.min(self.fuel as usize);
        worth_it.then(|| {
            self.fuel -= each.len() as u32;
            each.to_vec()
        })
    }

    /// Whether some test in the running function has looked at the variable.
    pub fn is_tested(&self, name: &str) -> bool {
        self.frame.tested.contains(name)
    }

    /// The length of a list with one item for each of `items`.
    pub fn length_of(&self, over: &Expr, items: &Val) -> Length {
        let tested = over.root_name().is_some_and(|name| self.is_tested(name));
        match items.truth() {
            Some(true) => Length::NonEmpty,
            _ if tested || self.reads_input(over) => Length::Unsure,
            _ => Length::MayBeEmpty,
        }
    }

    /// A loop runs once here, so the flags that it sets must not decide its own tests.
    fn forget_flags(&mut self, body: &Block) {
        for statement in body {
            match &statement.step {
                Step::Assign { target: Expr { kind: Kind::Name(name), .. }, .. } => {
                    if let Some(value) = self.variables().get_mut(name) {
                        let is_flag = |shape: &Shape| matches!(shape, Shape::Null | Shape::Bool(_));
                        *value = value.reshaped(|shape| if is_flag(shape) { Shape::Unknown } else { shape.clone() });
                        *value = value.counting();
                    }
                }
                Step::Assign { target, .. } => {
                    if let Some(value) = target.root_name().and_then(|name| self.variables().get_mut(name)) {
                        *value = value.counting();
                    }
                }
                step => step.blocks().into_iter().for_each(|inner| self.forget_flags(inner)),
            }
        }
    }
}

fn has_begun_unseen(text: &Val) -> bool {
    let is_unseen =
        |shape: &Shape| matches!(shape, Shape::Text(own) if text.only().is_none() || own.prefix().is_empty());
    text.truth() == Some(true) && text.shapes().all(is_unseen)
}

/// Whether the assignment is `name = name + …`.
fn grows(name: &Name, expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Binary(Operator::Add, left, _) => {
            matches!(&left.kind, Kind::Name(own) if own == name) || grows(name, left)
        }
        _ => false,
    }
}
