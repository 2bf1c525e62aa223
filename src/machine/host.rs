//! All that the machine asks of the world around it. The defaults describe a language with no library.

use std::rc::Rc;
use std::sync::Arc;

use super::graph::Call;
use super::ir::{Block, Catch, Expr, Extent, Function, Module, Name, Operator, Statement, Step};
use super::value::{
    Alt, Arguments, Catching, ClassId, Closure, Guard, Pending, Record, RecordKind, Shape, Site, Throw, UNKNOWN,
    UnitId, Val,
};
use super::{Machine, MethodCall};

/// What the machine has just done. The host may take notes.
#[derive(Clone, Copy)]
pub enum Event<'e> {
    /// An expression that is a whole statement has run. Nothing takes its value.
    Evaluated(&'e Expr, &'e Val),
    /// An import or a class has got its name.
    Declared(&'e Statement),
    /// An assignment is about to store its value.
    Assigned {
        target: &'e Expr,
        expr: &'e Expr,
        value: &'e Val,
    },
    /// A variable gets the value of this expression.
    Computed {
        name: &'e Name,
        expr: &'e Expr,
    },
    /// A member is read, or called without arguments.
    Read {
        object: &'e Val,
        name: &'e Name,
    },
    /// A map or an object has been made or changed.
    Filled(&'e Record),
    EntrySet {
        object: &'e Expr,
        key: &'e Val,
        value: &'e Val,
    },
    /// Code is stored in a field of something that is not the project's own.
    CodeSet {
        object: &'e Shape,
        name: &'e Name,
        value: &'e Val,
    },
    Called(Call),
    /// A catch of the `try` with this body has run.
    Caught {
        body: &'e Block,
        catch: &'e Catch,
    },
    /// Something at or below this site was left out.
    Limit(Limit, Site),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Calls,
    Imports,
    Depth,
    /// The functions in a list that start-up code goes through.
    Functions,
}

/// A way that the code is about to take.
#[derive(Clone, Copy)]
pub enum Path<'p> {
    /// The block under a test that holds.
    Arm(&'p Expr, &'p Block),
    /// All that follows where this test does not hold.
    Past(&'p Expr),
    Otherwise(&'p Block),
    Catch(&'p Catch),
}

/// Tests in a row, as a router has them.
#[derive(Clone, Copy)]
pub enum Tests<'t> {
    Arms(&'t [(Expr, Block)]),
    /// Only an `if` with one arm and nothing else counts as a test.
    Statements(&'t [Statement]),
}

impl<'t> Tests<'t> {
    pub fn count(self) -> usize {
        match self {
            Self::Arms(arms) => arms.len(),
            Self::Statements(statements) => statements.len(),
        }
    }

    pub fn at(self, position: usize) -> Option<&'t Expr> {
        match self {
            Self::Arms(arms) => Some(&arms[position].0),
            Self::Statements(statements) => match &statements[position].step {
                Step::If { arms, otherwise } if arms.len() == 1 && otherwise.is_empty() => Some(&arms[0].0),
                _ => None,
            },
        }
    }
}

#[allow(unused_variables)]
pub trait Host: Sized {
    /// What the host keeps about one running function.
    type Notes: Default;
    /// The input that is being followed. It may decide tests of values that are otherwise unknown.
    type Request;

    // Names

    fn module(&self, unit: UnitId) -> Arc<Module>;

    /// The unit of a [`Shape::Module`].
    fn load(&mut self, module: &std::path::Path) -> Option<UnitId> {
        None
    }

    /// What the dotted path of an import in `unit` stands for. `hops` goes back into [`Machine::resolve`].
    fn import(machine: &mut Machine<Self>, unit: UnitId, path: &Name, hops: usize) -> Val {
        Shape::External(path.clone()).into()
    }

    /// A name that no scope holds. With `None`, it is a name of the library.
    fn unbound_name(machine: &mut Machine<Self>, unit: UnitId, name: &Name) -> Option<Val> {
        None
    }

    /// A value that the host knows for a name, whatever the variable holds.
    fn given(machine: &mut Machine<Self>, name: &Name) -> Option<Val> {
        None
    }

    /// What `object[key]` gives for an object that is no map and no list.
    fn keyed(machine: &mut Machine<Self>, object: &Shape, key: &Val) -> Option<Val> {
        None
    }

    /// A member that the language or a library adds, and each member of a module.
    fn member(machine: &mut Machine<Self>, object: &Shape, name: &Name) -> Option<Val> {
        None
    }

    /// What a name stands for in a class that defines these methods under it.
    fn method_value(machine: &mut Machine<Self>, methods: Vec<Rc<Closure>>) -> Option<Val> {
        Some(Val::any_of(methods.into_iter().map(|method| Shape::Function(method).into())))
    }

    /// Keeps the functions that a call with these arguments can mean.
    fn choose_overloads(&self, functions: &mut Vec<Rc<Closure>>, arguments: &Arguments) {}

    // Types

    /// A value of the declared type.
    fn declared(machine: &mut Machine<Self>, declared: &Expr) -> Val {
        UNKNOWN
    }

    /// The same for a parameter.
    fn parameter(machine: &mut Machine<Self>, declared: &Expr) -> Val {
        Self::declared(machine, declared)
    }

    /// What an empty collection of this type holds once code out of sight has filled it.
    fn injected(machine: &mut Machine<Self>, declared: &Expr) -> Option<Val> {
        None
    }

    /// The class that objects of a type most likely have, where that type is no class itself.
    fn implementation(machine: &mut Machine<Self>, declared: &Expr) -> Option<ClassId> {
        None
    }

    /// The simple name of a library's class, and those of its bases.
    fn library_lineage(path: &str) -> Vec<Name> {
        vec![path.into()]
    }

    /// The names of the library's classes that a value is an instance of, if all are known.
    fn library_classes(shape: &Shape) -> Option<Vec<Name>> {
        None
    }

    /// Whether a catch of these classes lets nothing through.
    fn takes_all(classes: &[&Name]) -> bool {
        classes.is_empty()
    }

    // Calls

    fn call_library(machine: &mut Machine<Self>, path: &Name, arguments: &Arguments, at: Extent) -> Val {
        UNKNOWN
    }

    /// Calls a [`Pending`] that the host has made.
    fn call_pending(machine: &mut Machine<Self>, pending: &Pending, arguments: &Arguments, at: Extent) -> Val {
        UNKNOWN
    }

    /// A method that takes its receiver whole. `is_own` says that the project's class has such a method too.
    fn library_method(machine: &mut Machine<Self>, call: MethodCall, is_own: bool) -> Option<Val> {
        None
    }

    /// Any other method that the project does not define, for one possibility of the receiver.
    fn plain_method(machine: &mut Machine<Self>, receiver: &Shape, call: MethodCall) -> Val {
        UNKNOWN
    }

    /// A method of a library's class that the running class extends.
    fn inherited_method(machine: &mut Machine<Self>, call: MethodCall) -> Val {
        UNKNOWN
    }

    fn instantiate(machine: &mut Machine<Self>, class: ClassId, arguments: &Arguments) -> Val {
        machine.construct(class, RecordKind::Object(class), arguments, |_| {})
    }

    /// An operator that the machine does not know for these operands.
    fn operate(&self, operator: Operator, left_expr: &Expr, left: Val, right: Val) -> Val {
        UNKNOWN
    }

    /// What a call of the project's function gives, where its own body must not run.
    fn stand_in(machine: &mut Machine<Self>, function: &Rc<Closure>, arguments: &Arguments) -> Option<Val> {
        None
    }

    /// Whether a large function should run for these arguments, and not for unknown ones.
    fn wants_own_run(machine: &Machine<Self>, function: &Closure, arguments: &Arguments) -> bool {
        false
    }

    /// What the callers of a function get, when its body returns this.
    fn returned(&self, function: &Function, returns: Val) -> Val {
        returns
    }

    // What the host is looking for

    /// Whether the request has this name, if it knows the name at all.
    fn asks_for(request: &Self::Request, name: &str) -> Option<bool> {
        None
    }

    /// The first position from `position` on whose test may hold. Those between are not run.
    fn next_test(machine: &mut Machine<Self>, tests: Tests, position: usize) -> usize {
        position
    }

    /// What a test says about the side where it holds, and about the other.
    fn guards(machine: &Machine<Self>, test: &Expr) -> [Guard; 2] {
        [Guard::None; 2]
    }

    fn breadth(catch: &Catch) -> Catching {
        if catch.classes.is_empty() { Catching::Everything } else { Catching::Some }
    }

    fn carries_answer(machine: &Machine<Self>, throw: &Throw) -> bool {
        false
    }

    /// Whether the expression reads a number that names something, and so does not count up.
    fn is_code(expr: &Expr) -> bool {
        false
    }

    fn are_failures(machine: &Machine<Self>, all: &[Alt]) -> bool {
        false
    }

    /// Whether the calls on this path are marked as [aside](super::graph::When::is_aside).
    fn sets_aside(machine: &Machine<Self>, path: Path) -> bool {
        false
    }

    fn notice(machine: &mut Machine<Self>, event: Event) {}
}
