//! Whether an exception, or a flagged result, gets to the SDK as unnoticed as the value that it replaces.

use std::cell::RefCell;

use super::message::Reader;
use super::syntax::Syntax;
use super::vocabulary::{self as known, INERT_MANAGERS};
use super::{Sides, callers, flag};
use crate::base::syntax::last_name;

/// A longer line of base classes is taken to be a circle.
const MAX_BASES: usize = 8;
const MAX_FUNCTIONS: usize = 200;

pub struct Way<'a> {
    /// The exception's class, and those that it extends. Empty for a result.
    lineage: Vec<&'a str>,
    sides: &'a Sides<'a>,
    /// Each function is followed once.
    followed: RefCell<Vec<Syntax<'a>>>,
}

impl<'a> Way<'a> {
    /// Of one of the SDK's results, where a plain value was returned.
    pub fn of_result(sides: &'a Sides<'a>) -> Self {
        Self { lineage: Vec::new(), sides, followed: RefCell::default() }
    }

    pub fn of_exception(class: &'a str, near: Syntax, sides: &'a Sides<'a>) -> Self {
        let base = |class: &&'a str| match sides.after.class(class, near) {
            Some(own) => Some(last_name(own.field("superclasses").or(own.field("superclass"))?.first()?.text())),
            None => known::base_of(class),
        };
        let own = std::iter::successors(Some(class), base).take(MAX_BASES);
        let lineage = own.chain(["Exception", "BaseException", "RuntimeException", "Throwable"]).collect();
        Self { lineage, ..Self::of_result(sides) }
    }

    fn is_of_exception(&self) -> bool {
        !self.lineage.is_empty()
    }

    fn is_met_again(&self, function: Syntax<'a>) -> bool {
        let mut followed = self.followed.borrow_mut();
        let is_known = followed.contains(&function);
        followed.extend((!is_known).then_some(function));
        is_known
    }

    /// What meets it on its way from `exit`, as a clause.
    pub fn harm(&self, exit: Syntax<'a>) -> Option<String> {
        let mut inner = exit;
        for outer in exit.ancestors() {
            if outer.is_function() {
                return self.leaving_function(outer, None);
            }
            if self.is_of_exception()
                && let Some(why) = self.leaving_statement(outer, inner)
            {
                return Some(why);
            }
            inner = outer;
        }
        Some("it is in no function".to_owned())
    }

    fn leaving_statement(&self, outer: Syntax<'a>, inner: Syntax<'a>) -> Option<String> {
        if outer.is(&["with_statement"]) {
            let is_inert = |item: Syntax| {
                let value =
                    item.first().map(|value| value.first().filter(|_| value.is(&["as_pattern"])).unwrap_or(value));
                value.and_then(Syntax::call).is_some_and(|call| INERT_MANAGERS.has(&call.qualified()))
            };
            let is_safe = outer.own().into_iter().filter(|part| part.is(&["with_item"])).all(is_inert);
            return (!is_safe).then(|| format!("{} sees it", outer.quoted()));
        }
        let clauses = outer.is_try().then(|| outer.children())?;
        let catches = |clause: &&Syntax| {
            let classes = clause.caught_classes();
            // A name that is no class may be a tuple of any.
            let is_caught = |class: &&str| self.lineage.contains(class) || !class.contains(char::is_lowercase);
            clause.is_handler() && (classes.is_empty() || classes.iter().any(is_caught))
        };
        let handler = clauses.iter().find(catches).filter(|_| inner.is_field("body"));
        if let Some(handler) = handler.filter(|handler| !flag::passes_on(**handler, self.lineage[0])) {
            return Some(format!("{} catches it", handler.quoted()));
        }
        let is_telling =
            |part: Syntax| part.is_name() && matches!(part.text(), "exc_info" | "exception" | "format_exc");
        let last = clauses.last().filter(|last| last.is(&["finally_clause"]) && **last != inner)?;
        let is_felt = last
            .walk()
            .any(|part| is_telling(part) || part.is(&["return_statement", "break_statement", "continue_statement"]));
        is_felt.then(|| "the `finally` around it does not let it pass as it did the value".to_owned())
    }

    /// If it comes from one of the function's decorators, `source`, it meets only those above that.
    fn leaving_function(&self, function: Syntax<'a>, source: Option<Syntax>) -> Option<String> {
        if self.is_met_again(function) {
            return None;
        } else if self.followed.borrow().len() > MAX_FUNCTIONS {
            return Some(format!("it may pass more than the limit of {MAX_FUNCTIONS} functions"));
        }
        let is_handler = self.sides.is_handler(function);
        if function.name().is_empty() {
            return if is_handler { None } else { self.leaving_lambda(function) };
        }
        let class =
            function.ancestors().find(|outer| outer.is_class()).filter(|class| class.dialect().class_decorates_methods);
        let own = function.decorators().into_iter().take_while(|decorator| Some(*decorator) != source);
        let mut decorators = own.chain(class.into_iter().flat_map(Syntax::decorators));
        if let Some(decorator) = decorators.find(|decorator| !known::is_inert_decorator(decorator.decorator_name())) {
            return Some(format!("{} sees it", decorator.quoted()));
        }
        let mut uses = callers::in_source(function, &self.sides.after);
        uses.retain(|name| !is_handler || !self.sides.registers(*name));
        if uses.is_empty() && !is_handler {
            return Some(format!("the source does not show who calls `{}`", function.name()));
        }
        uses.into_iter().find_map(|name| self.reaching(name)).or_else(|| {
            let path = self.sides.unread.caller_of(function)?;
            Some(format!("{} calls `{}` too", path.display(), function.name()))
        })
    }

    /// Reactor passes on what the last operator of a chain throws.
    fn leaving_lambda(&self, lambda: Syntax<'a>) -> Option<String> {
        let operator = lambda
            .ancestors()
            .nth(1)
            .filter(|code| code.call().is_some_and(|call| call.name == "flatMap" || known::ON_ERROR.has(call.name)));
        match operator.and_then(Syntax::parent).filter(|user| user.is(&["return_statement"])) {
            Some(exit) => self.harm(exit),
            None => Some("it is in a lambda that other code calls".to_owned()),
        }
    }

    /// A caller is unharmed only if it passes the value on as it is.
    fn reaching(&self, name: Syntax<'a>) -> Option<String> {
        if let Some(decorator) = name.ancestors().take(3).find(|outer| outer.is(&["decorator"])) {
            return self.leaving_function(decorator.parent()?.undecorated(), Some(decorator));
        }
        let taker = name.parent().filter(|list| list.is(&["argument_list"])).and_then(Syntax::parent);
        let taker = taker.and_then(|call| call.field("function").and_then(Syntax::call).or(call.call()));
        if taker.is_some_and(|call| known::REGISTRATIONS.has(call.name)) {
            return None;
        }
        // A wrapper that is returned runs wherever its maker is a decorator.
        if let Some(maker) = name.function().filter(|_| name.parent().is_some_and(|it| it.is(&["return_statement"]))) {
            if self.is_met_again(maker) {
                return None;
            }
            let is_followed = |user: &Syntax| {
                user.ancestors().take(3).any(|outer| outer.is(&["decorator"]))
                    || user.parent().is_some_and(|it| it.is(&["return_statement"]))
            };
            return callers::in_source(maker, &self.sides.after).into_iter().find_map(|user| {
                match is_followed(&user) {
                    true => self.reaching(user),
                    false => Some(format!("{} passes `{}` on", user.file.path.display(), maker.name())),
                }
            });
        }
        let call = name.ancestors().take(2).find(|outer| outer.call().is_some_and(|call| call.name == name.text()));
        let is_exit = |outer: &Syntax| {
            outer.is_nested() || outer.parent().is_some_and(|parent| parent.is_function() || parent.is_block())
        };
        let exit = name.ancestors().find(is_exit).unwrap_or(name);
        let value = match exit.is(&["return_statement"]) {
            true => exit.first(),
            false => Some(exit).filter(|_| exit.parent().is_some_and(Syntax::is_function)),
        };
        let is_passed_on = call.zip(value).is_some_and(|(call, value)| {
            let awaited = call.parent().filter(|parent| parent.is(&["await"])).unwrap_or(call);
            let message = Reader::new(&self.sides.after, &[]).read(Some(value));
            let only_wraps = message.words.is_empty() && message.values.values().eq([&awaited]);
            value.bare() == awaited || (self.is_of_exception() && only_wraps)
        });
        match is_passed_on {
            true => self.harm(exit),
            false => Some(format!("{} in {} uses the value", exit.quoted(), name.file.path.display())),
        }
    }
}
