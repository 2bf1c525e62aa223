//! Which steps of a file a reply was asked about, and how far it may go with each.

use std::collections::BTreeSet;
use std::ops::Range;

use super::imports::Import;
use super::steps::{self, Role, Step};
use super::syntax::{Syntax, holds};
use super::work;
use crate::base::finding::{Finding, Location};
use crate::rules::Cure;
use crate::source::analysis::Analysis;
use crate::source::{Span, Tool, code_of, narrowed};

/// What is asked of one old step.
#[derive(Clone, Default)]
pub struct Asked {
    /// It is in the code of a tool whose fault only the user or a transcript shows.
    pub is_suspect: bool,
    /// It is, or is part of, the statement of a finding.
    pub cures: Vec<Cure>,
    /// The faulty value or exception passes through it.
    pub is_on_way: bool,
    /// Those of the findings in its function.
    pub nearby: Vec<Cure>,
}

/// The code of the tools that the user described, as the prompt offers it.
pub fn suspect_code(before: &Analysis, suspects: &[String]) -> Vec<Span> {
    let tools: Vec<&Tool> = before.tools.iter().filter(|tool| suspects.contains(&tool.name)).collect();
    narrowed(&before.files, code_of(&before.files, &tools, &before.tools), &tools, &before.tools).0
}

pub struct Remit<'r, 'a> {
    steps: &'r [Step<'a>],
    /// For each step.
    pub asked: Vec<Asked>,
    /// The imports that a finding is about.
    ported: Vec<Range<usize>>,
}

impl<'r, 'a> Remit<'r, 'a> {
    pub fn of(
        root: Syntax<'a>,
        steps: &'r [Step<'a>],
        imports: &[Import],
        targets: &[Finding],
        suspect: &[Span],
        tools: &[Tool],
    ) -> Self {
        let mut remit = Self { steps, asked: vec![Asked::default(); steps.len()], ported: Vec::new() };
        let path = &root.file.path;
        for span in suspect.iter().filter(|span| span.file == *path) {
            remit.within(&span.range).for_each(|at| remit.asked[at].is_suspect = true);
        }
        let range = |at: &Location| at.range.clone().filter(|_| at.file == *path);
        for finding in targets {
            let cure = Cure::of(finding).unwrap_or(Cure::Flag);
            match finding.at.as_ref().and_then(range) {
                Some(place) if imports.iter().any(|import| holds(&import.statement.range(), &place)) => {
                    remit.ask_of_import(imports, place);
                }
                Some(place) => remit.ask(&place, cure),
                None => {}
            }
            let is_tool =
                |at: &&Location| tools.iter().any(|tool| (&tool.at.file, &tool.at.range) == (&at.file, &at.range));
            let way = finding.related.iter().filter(|at| !is_tool(at)).filter_map(range);
            way.for_each(|place| remit.ask_on_way(&place, cure));
        }
        remit
    }

    pub fn is_ported(&self, import: &Import) -> bool {
        self.ported.iter().any(|place| holds(&import.statement.range(), place))
    }

    /// The steps that start in `place`.
    fn within(&self, place: &Range<usize>) -> impl Iterator<Item = usize> + use<'r, 'a> {
        let (steps, place) = (self.steps, place.clone());
        (0..steps.len()).filter(move |at| place.contains(&steps[*at].code.undecorated().range().start))
    }

    /// The innermost step that holds all of `place`.
    fn holder(&self, place: &Range<usize>) -> Option<usize> {
        self.steps.iter().rposition(|step| holds(&step.code.range(), place))
    }

    /// The steps of the statement at `place`. Those in the body of a function, a loop or a `try` are not its own.
    fn statement(&self, place: &Range<usize>) -> Vec<usize> {
        let is_whole = |step: &Step| {
            !step.is_lambda()
                && step.role != Role::Handler
                && step.code.undecorated().children().iter().any(|part| part.is_block())
        };
        let inner: Vec<usize> = self.within(place).collect();
        match inner.first() {
            Some(first) if is_whole(&self.steps[*first]) => vec![*first],
            Some(first) if self.steps[*first].is_lambda() => {
                self.holder(place).into_iter().chain(self.steps[*first].parent).collect()
            }
            // A choice between two exits has no step of its own.
            Some(_) => self
                .holder(place)
                .filter(|at| !is_whole(&self.steps[*at]) && self.steps[*at].role != Role::Definition)
                .into_iter()
                .chain(inner)
                .collect(),
            None => self.holder(place).into_iter().collect(),
        }
    }

    fn ask(&mut self, place: &Range<usize>, cure: Cure) {
        let mut own = self.statement(place);
        let Some(&first) = own.first() else { return };
        match cure {
            Cure::Flag => {
                own.retain(|at| !self.is_answer(*at, place));
                own.extend(self.filling(first));
            }
            Cure::Reshape => own.extend(self.filling(first)),
            Cure::Report | Cure::Unmask => own.extend(self.handling(first)),
            Cure::Check => {
                let reads_result = |at: &usize| {
                    self.steps[*at].names().any(|name| matches!(name, "content" | "text" | "isError" | "is_error"))
                };
                own.extend(self.function_of(first).into_iter().filter(reads_result));
            }
            // A handler that is registered or called in another way changes throughout.
            Cure::Port if self.steps[first].role == Role::Definition => {
                own.extend(self.within(&self.steps[first].code.range()))
            }
            _ => {}
        }
        own.into_iter().for_each(|at| self.asked[at].cures.push(cure));
        self.open_function(first, cure);
    }

    fn ask_on_way(&mut self, place: &Range<usize>, cure: Cure) {
        let Some(&at) = self.statement(place).first() else { return };
        if cure != Cure::Flag {
            self.asked[at].is_on_way |= self.steps[at].role != Role::Definition;
            self.open_function(at, cure);
        } else if self.returns_flagged_variable(at) {
            self.asked[at].cures.push(cure);
        } else if self.steps[at].code.dialect().noticed.is_some()
            && self.steps[at].role == Role::Return
            && self.asked[at].cures.is_empty()
        {
            // With no boundary, the code that makes the result may tell the failure from an answer.
            self.asked[at].is_on_way = true;
            self.asked[at.saturating_sub(1)..=at].iter_mut().for_each(|near| near.nearby.push(Cure::Reshape));
        }
    }

    fn ask_of_import(&mut self, imports: &[Import], place: Range<usize>) {
        let named = imports.iter().filter(|import| holds(&import.statement.range(), &place));
        let names: BTreeSet<&str> = named.map(|import| import.name).collect();
        for (step, asked) in self.steps.iter().zip(&mut self.asked) {
            asked.cures.extend(step.names().any(|name| names.contains(name)).then_some(Cure::Port));
        }
        self.ported.push(place);
    }

    /// Whether the step returns what a failing statement has put into a variable, in the same branch.
    fn returns_flagged_variable(&self, exit: usize) -> bool {
        let step = &self.steps[exit];
        let sets_it = |at: &usize| self.steps[*at].binds().is_some_and(|name| step.names().any(|used| used == name));
        let mut branch = (0..exit).rev().take_while(|at| self.steps[*at].context == step.context);
        step.role == Role::Return && branch.find(sets_it).is_some_and(|at| self.asked[at].cures.contains(&Cure::Flag))
    }

    /// Whether a step of the failing statement at `place` gives its good answer.
    fn is_answer(&self, at: usize, place: &Range<usize>) -> bool {
        let step = &self.steps[at];
        let is_in_lambda = step.code.function().is_some_and(|lambda| place.contains(&lambda.range().start));
        step.is_answer || (is_in_lambda && !steps::reads_as_failure(step.code))
    }

    /// The steps of its own branch that fill what an exit returns.
    fn filling(&self, exit: usize) -> Vec<usize> {
        let step = &self.steps[exit];
        let fills = |at: &usize| {
            work::filled(self.steps[*at].code).is_some_and(|it| step.names().any(|name| name == it.text()))
        };
        let branch =
            (0..exit).rev().take_while(|at| step.role == Role::Return && self.steps[*at].context == step.context);
        branch.filter(fills).collect()
    }

    /// The handler that the step is or is in, with all its steps and its `try`.
    fn handling(&self, step: usize) -> Vec<usize> {
        let is_handler = |at: &usize| self.steps[*at].role == Role::Handler;
        let Some(handler) = [step].into_iter().chain(steps::around(self.steps, step)).find(is_handler) else {
            return Vec::new();
        };
        let statement = self.steps[handler].parent.filter(|at| self.steps[*at].role == Role::Try);
        self.within(&self.steps[handler].code.range()).chain(statement).collect()
    }

    /// All steps of the function that the step is or is in. A lambda in a chain belongs to the function around it.
    fn function_of(&self, step: usize) -> Vec<usize> {
        let is_function = |at: &usize| {
            let code = self.steps[*at].code.undecorated();
            self.steps[*at].role == Role::Definition
                && code.is_function()
                && code.field("body").is_some_and(Syntax::is_block)
        };
        let function = [step].into_iter().chain(steps::around(self.steps, step)).find(is_function);
        function.map_or(Vec::new(), |at| self.within(&self.steps[at].code.range()).collect())
    }

    fn open_function(&mut self, step: usize, cure: Cure) {
        self.function_of(step).into_iter().for_each(|at| self.asked[at].nearby.push(cure));
    }
}
