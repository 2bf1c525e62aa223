//! Accounts for every step that differs in one file.

use std::collections::{BTreeMap, BTreeSet};

use super::align::{self, Hunk};
use super::cure::Change;
use super::imports::{self, Import};
use super::message::raised_class;
use super::remit::{Asked, Remit};
use super::steps::{self, Role, Step};
use super::syntax::Syntax;
use super::vocabulary::is_inert_decorator;
use super::{Request, Sides, flag, form, invented, work};
use crate::codemod::typescript::Difference;
use crate::rules::Cure;

#[derive(Default)]
pub struct Account {
    pub problems: Vec<String>,
    pub behaviour_changes: Vec<String>,
}

pub fn account<'a>(old_root: Syntax<'a>, new_root: Syntax<'a>, request: &Request, sides: &'a Sides<'a>) -> Account {
    let (old, new) = (steps::of(old_root), steps::of(new_root));
    let (old_imports, new_imports) = ((old_root.dialect().imports)(old_root), (new_root.dialect().imports)(new_root));
    let remit = Remit::of(old_root, &old, &old_imports, request.brief.targets, &request.suspect_code, request.tools);
    let names = old_root
        .walk()
        .filter(|part| {
            part.is_name() && !part.is_field("attribute") && !part.is_field("property") && !part.is_field("key")
        })
        .map(Syntax::text)
        .collect();
    let is_described = request.brief.is_described;
    let is_shown = |code: Syntax| {
        request.brief.shown.iter().any(|span| span.file == code.file.path && span.range.contains(&code.range().start))
    };
    let top = old.iter().filter(|step| step.parent.is_none() && step.role != Role::Definition).map(|step| step.code);
    let has_open_top = is_described && top.chain(old_imports.iter().map(|import| import.statement)).any(is_shown);
    let (asked, account) = (&remit.asked, Account::default());
    let mut file = File { old: &old, new: &new, asked, names, is_described, has_open_top, sides, account };
    let is_ported = |import: &Import| is_described || remit.is_ported(import);
    file.account.problems = imports::problems(&old_imports, &new_imports, &file.names, is_ported, sides);
    file.account.problems.extend(imports::lost(&old_imports, &new_imports).into_iter().filter(|_| !is_described));
    let ported: BTreeSet<String> =
        old_imports.iter().filter(|import| is_ported(import)).map(|import| import.statement.quoted()).collect();
    let is_gone = |code: &String| new_imports.iter().all(|import| import.statement.quoted() != *code);
    file.account
        .behaviour_changes
        .extend(ported.into_iter().filter(is_gone).map(|code| format!("the patch replaces {code}")));
    let (helpers, compared) = file.set_helpers_aside();
    let hunks = align::hunks(&old, &new, &compared);
    let added = hunks.iter().flat_map(|hunk| &hunk.added).chain(&helpers);
    file.account.problems.extend(added.filter_map(|at| invented::problem(new[*at].code, sides)));
    hunks.into_iter().for_each(|hunk| file.judge(hunk));
    file.account
}

/// A part that the grammar cannot read, and that is not the same on both sides.
pub fn changed_near_error<'a>(old: Syntax<'a>, new: Syntax<'a>) -> Option<Syntax<'a>> {
    let unread = |root: Syntax<'a>| root.children().into_iter().filter(|it| it.node.has_error() && !it.is_erased());
    let differs = |(own, other): (Syntax<'a>, Syntax<'a>)| {
        unread(own).find(|it| unread(other).all(|same| same.text() != it.text()))
    };
    [(old, new), (new, old)]
        .into_iter()
        .find_map(differs)
        .and_then(|it| it.walk().find(|part| part.node.is_error()).or(Some(it)))
}

struct File<'f, 'a> {
    old: &'f [Step<'a>],
    new: &'f [Step<'a>],
    asked: &'f [Asked],
    /// Every name of the old file.
    names: BTreeSet<&'a str>,
    is_described: bool,
    /// Whether the model was shown statements at the top of the file, where it may then put others.
    has_open_top: bool,
    sides: &'a Sides<'a>,
    account: Account,
}

impl<'a> File<'_, 'a> {
    /// Splits the new steps into those of new helpers, which are judged where they are used, and the others.
    fn set_helpers_aside(&self) -> (Vec<usize>, Vec<usize>) {
        let mut is_helper = vec![false; self.new.len()];
        for (at, step) in self.new.iter().enumerate() {
            is_helper[at] = step.parent.is_some_and(|parent| is_helper[parent]) || self.is_helper(step);
        }
        (0..self.new.len()).partition(|at| is_helper[*at])
    }

    /// A function, a class, a constant or a module under a new name, which runs nothing where it is defined.
    fn is_helper(&self, step: &Step<'a>) -> bool {
        if (step.code.dialect().loaded_by)(step.code).is_some() {
            let names = |step: &Step<'a>| step.code.assignment().into_iter().flat_map(|(names, _)| names.walk());
            let shares_name = |old: &Step<'a>| {
                names(old).any(|was| was.node.is_named() && names(step).any(|is| is.text() == was.text()))
            };
            return !self.old.iter().any(|old| old.form == step.form && shares_name(old));
        }
        let Some(name) = step.binds().filter(|name| !self.names.contains(name)) else { return false };
        let code = step.code.undecorated();
        let is_member = step.parent.is_some_and(|parent| self.new[parent].code.undecorated().is_class());
        let is_used = || self.sides.after.mentions(name, code).count() > 1;
        let runs = |part: Syntax| {
            part.function().is_none_or(|function| !code.holds(function))
                && !work::of(part, &self.sides.after).is_empty()
        };
        let is_placed = match step.role {
            // Unused, a method may still override one.
            Role::Definition => step.parent.is_none() || (is_member && is_used()),
            // A Python class may turn its fields into a schema.
            _ => (step.parent.is_none() || (is_member && code.dialect().has_plain_fields)) && is_used(),
        };
        is_placed
            && code.decorators().iter().all(|it| {
                is_inert_decorator(it.decorator_name()) && !it.decorator_name().to_lowercase().contains("tool")
            })
            && !code.walk().filter(|part| part.call().is_some()).any(runs)
    }

    fn judge(&mut self, mut hunk: Hunk) {
        let nothing = Asked::default();
        let here = hunk.removed.first().or(hunk.follows.as_ref()).map_or(&nothing, |at| &self.asked[*at]);
        let removed = hunk.removed.clone();
        let mut harms = self.take_flags(&mut hunk);
        for old in removed.iter().filter(|at| !hunk.removed.contains(at)).map(|at| &self.old[*at]) {
            let why = old.code.dialect().noticed.and_then(|noticed| noticed(old, Difference::Flag, self.sides));
            self.account
                .behaviour_changes
                .extend(why.map(|why| format!("the patch flags {}, and {why}", old.code.quoted())));
        }
        hunk.removed.retain(|at| !self.is_remark(&self.old[*at]));
        hunk.added.retain(|at| !self.is_remark(&self.new[*at]));
        if hunk.removed.is_empty() && hunk.added.is_empty() {
            return;
        }
        if let Some(stub) = hunk.added.iter().find(|at| self.is_stub(**at, &hunk)) {
            let problem =
                format!("{} replaces the whole body; keep what the function does", self.new[*stub].code.quoted());
            return self.account.problems.push(problem);
        }
        let described = self.describe(&hunk);
        let is_suspect =
            self.is_described || here.is_suspect || hunk.removed.iter().any(|at| self.asked[*at].is_suspect);
        let redefines = |step: &Step| hunk.removed.iter().any(|at| self.old[*at].binds() == step.binds());
        let is_member = |step: &Step| step.code.ancestors().any(Syntax::is_class);
        let is_inside = |step: &Step| {
            step.code.function().is_some()
                || (step.binds().is_some() && (self.is_described || redefines(step)))
                || (self.is_described && is_member(step))
                || self.has_open_top
        };
        let removed = hunk.removed.iter().filter(|at| !self.asked[**at].is_suspect);
        let added = hunk.added.iter().map(|at| &self.new[*at]).filter(|step| !is_suspect || !is_inside(step));
        let change = Change {
            removed: removed.map(|at| (&self.old[*at], &self.asked[*at])).collect(),
            added: added.collect(),
            here,
        };
        harms.retain(|at, _| !self.asked[*at].is_suspect);
        if !harms.is_empty() {
            return self.account.problems.extend(harms.into_values());
        }
        let problem = match (change.removed.first(), change.added.first()) {
            (None, None) => None,
            _ if change.is_asked() => change.harm(|step| self.sets_new_variable(step, &hunk), self.sides),
            (Some((old, _)), Some(new)) if old.role == new.role && old.form != new.form => {
                Some(format!("{} became {}; keep it as it was", old.code.quoted(), new.code.quoted()))
            }
            (Some((old, _)), _) => Some(format!("{} is moved or gone; keep it where it was", old.code.quoted())),
            (None, Some(new)) if self.is_described => Some(format!(
                "{} is new at the top of the file; look the file up before you add to that",
                new.code.quoted()
            )),
            (None, Some(new)) => {
                Some(format!("{} is new or moved, and no finding calls for that; leave it out", new.code.quoted()))
            }
        };
        match problem {
            Some(problem) => self.account.problems.push(problem),
            None => self.account.behaviour_changes.push(described),
        }
    }

    /// Takes out of the hunk each failure that is only flagged. Gives the harm in each other, by its old step.
    fn take_flags(&self, hunk: &mut Hunk) -> BTreeMap<usize, String> {
        let mut harms = BTreeMap::new();
        for was in hunk.removed.clone().into_iter().filter(|at| self.asked[*at].cures.contains(&Cure::Flag)) {
            let old = &self.old[was];
            let is_beside = |at: &usize| self.new[*at].context == old.context;
            let is_local = |at: &usize| self.sets_new_variable(&self.new[*at], hunk);
            let is_partner = |at: &usize| {
                matches!(self.new[*at].role, Role::Return | Role::Raise | Role::Plain)
                    && !is_local(at)
                    && !flag::only_sets_flag(&self.new[*at])
            };
            let partners: Vec<usize> = hunk.added.iter().copied().filter(is_beside).filter(is_partner).collect();
            let exit = partners.iter().find(|at| self.new[**at].is_exit() == old.is_exit());
            let Some(&is) = exit.or(partners.first()).filter(|_| !matches!(old.role, Role::Test | Role::Definition))
            else {
                continue;
            };
            let mut locals: Vec<usize> = Vec::new();
            for at in (0..is).rev().take_while(|at| hunk.added.contains(at) && is_beside(at) && is_local(at)) {
                let is_used = |user: &usize| self.new[*user].names().any(|name| Some(name) == self.new[at].binds());
                if locals.iter().chain([&is]).any(is_used) {
                    locals.insert(0, at);
                }
            }
            let values: Vec<_> =
                locals.iter().filter_map(|at| self.new[*at].binds().zip(self.new[*at].value())).collect();
            match flag::harm(old, &self.new[is], &values, self.sides) {
                Some(harm) => drop(harms.insert(was, harm)),
                None => {
                    hunk.removed.retain(|at| *at != was);
                    hunk.added.retain(|at| *at != is && !locals.contains(at));
                }
            }
        }
        hunk.added.retain(|at| !self.serves_flag(*at));
        harms
    }

    /// Whether a new step sets the flag beside a failure, or lets a new exception pass the handlers.
    fn serves_flag(&self, at: usize) -> bool {
        let step = &self.new[at];
        if flag::only_sets_flag(step) {
            let mut old = self.old.iter().zip(self.asked);
            return old.any(|(old, asked)| old.context == step.context && asked.cures.contains(&Cure::Flag));
        }
        let handler = [at].into_iter().chain(step.parent).map(|at| self.new[at].code).find(|code| code.is_handler());
        handler.is_some_and(|handler| {
            let body = handler.parent().and_then(|statement| statement.field("body"));
            let mut raised = body.into_iter().flat_map(Syntax::walk).filter(|part| part.is_raise()).map(raised_class);
            // Raised before, the class would have been caught by a later handler.
            raised.any(|class| flag::passes_on(handler, class) && !self.names.contains(class))
        })
    }

    fn sets_new_variable(&self, step: &Step<'a>, hunk: &Hunk) -> bool {
        let Some(name) = step.binds().filter(|_| step.role == Role::Plain) else { return false };
        let Some(old) = hunk.removed.first().or(hunk.follows.as_ref()).map(|at| self.old[*at].code) else {
            return false;
        };
        let scope = old.function().or(Some(old.undecorated()).filter(|code| code.is_function()));
        match scope {
            Some(function) if self.names.contains(name) => {
                !function.walk().any(|part| part.text() == name && part.is_variable())
            }
            _ => !self.names.contains(name),
        }
    }

    /// A helper's docstring is a comment. That of a tool or a class may reach the client.
    fn is_remark(&self, step: &Step) -> bool {
        let is_helper = |function: Syntax| {
            let is_tool = |code: Syntax| self.sides.is_handler(code);
            function.decorators().is_empty()
                && !self.sides.after.definitions(function.name(), function).into_iter().any(is_tool)
        };
        form::is_docstring(step.code) && step.code.function().is_some_and(is_helper)
    }

    /// Whether the step is all that is left of a body that had several, and uses no variable.
    fn is_stub(&self, at: usize, hunk: &Hunk) -> bool {
        let step = &self.new[at];
        let body = step.code.function().and_then(|function| function.field("body")).filter(|body| body.is_block());
        let is_alone = |body: Syntax| body.children().into_iter().filter(|it| !form::is_docstring(*it)).eq([step.code]);
        let is_data = |part: &Syntax| {
            part.is_variable() && part.text().starts_with(char::is_lowercase) && !part.is_field("function")
        };
        hunk.removed.len() > 1 && body.is_some_and(is_alone) && !step.code.own().iter().any(is_data)
    }

    fn describe(&self, hunk: &Hunk) -> String {
        let quoted = |steps: &[Step], chosen: &[usize]| {
            // A lambda's steps are in the text of the statement that holds it.
            let is_shown = |at: &&usize| {
                !steps::around(steps, **at).any(|outer| chosen.contains(&outer) && steps[outer].is_exit())
            };
            let quote = |step: &Step| {
                if step.role == Role::Test { format!("the test {}", step.code.quoted()) } else { step.code.quoted() }
            };
            chosen.iter().filter(is_shown).map(|at| quote(&steps[*at])).collect::<Vec<_>>().join(", ")
        };
        let what = match (&*quoted(self.old, &hunk.removed), &*quoted(self.new, &hunk.added)) {
            (removed, "") => format!("removes {removed}"),
            ("", added) => format!("adds {added}"),
            (removed, added) => format!("replaces {removed} with {added}"),
        };
        let first = hunk.added.first().map(|at| &self.new[*at]).or(hunk.removed.first().map(|at| &self.old[*at]));
        let mut around =
            first.into_iter().flat_map(|step| [step.code.undecorated()].into_iter().chain(step.code.ancestors()));
        match around.find(|outer| outer.is_function() && !outer.name().is_empty()) {
            Some(function) => format!("in `{}`, the patch {what}", function.name()),
            None => format!("the patch {what}"),
        }
    }
}
