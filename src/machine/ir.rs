//! The one small tree that every language is lowered to: the intermediate representation, or IR.

use std::ops::Range;
use std::sync::Arc;

pub type Name = Arc<str>;
pub type Block = Vec<Statement>;
/// A field's name, value and declared type.
pub type Field<'a> = (&'a Name, Option<&'a Expr>, Option<&'a Expr>);

/// Bytes of the file's text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Extent {
    pub start: u32,
    pub end: u32,
}

impl Extent {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, inner: Extent) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

#[derive(Debug, Clone)]
pub struct Expr {
    pub kind: Kind,
    pub at: Extent,
}

/// Types are expressions too: `List<String>` is an `Index`.
#[derive(Debug, Clone)]
pub enum Kind {
    Null,
    Bool(bool),
    Number(Option<i64>),
    Text(Name),
    Bytes {
        is_utf8: bool,
    },
    /// The parts of an interpolated string.
    Format(Vec<Expr>),
    Name(Name),
    Member(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Argument>),
    /// `new`, with the body of an anonymous class.
    New(Box<Expr>, Vec<Argument>, Option<Arc<Class>>),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    /// An entry with no key is a `**spread`.
    Map(Vec<(Option<Expr>, Expr)>),
    Spread(Box<Expr>),
    Comprehension(Box<Comprehension>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    /// The test, then the two values.
    Choice(Box<[Expr; 3]>),
    Await(Box<Expr>),
    Yield(Box<Expr>),
    /// An assignment used as a value.
    Bind(Box<Expr>, Box<Expr>),
    Lambda(Arc<Function>),
    /// The test whether this module is the one that was started.
    IsEntry,
    /// Anything else, with the parts that it evaluates.
    Other(Vec<Expr>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Percent,
    Bar,
    And,
    Or,
    Equal,
    In,
    InstanceOf,
    /// The value, then the type. Only `lower::verbatim` keeps a cast.
    Cast,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Other,
}

#[derive(Debug, Clone)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Debug, Clone)]
pub struct Comprehension {
    pub key: Option<Expr>,
    pub item: Expr,
    /// Each loop's target and what it runs over.
    pub loops: Vec<(Expr, Expr)>,
    pub filter: Option<Expr>,
    pub is_generator: bool,
}

#[derive(Debug)]
pub struct Statement {
    pub step: Step,
    pub at: Extent,
}

#[derive(Debug)]
pub enum Step {
    Evaluate(Expr),
    Assign {
        target: Expr,
        value: Option<Expr>,
        declared: Option<Expr>,
    },
    /// One item of a `with`. The body's statements follow in the same block, and `scope` covers them.
    With {
        entered: Expr,
        scope: Extent,
    },
    Return(Option<Expr>),
    Raise(Option<Expr>),
    /// Also `match` and `switch`.
    If {
        arms: Vec<(Expr, Block)>,
        otherwise: Block,
    },
    Loop(Repeat, Block),
    /// `break` or `continue`.
    Leave {
        breaks: bool,
    },
    Try {
        body: Block,
        catches: Vec<Catch>,
        otherwise: Block,
        finally: Block,
    },
    Define(Arc<Function>),
    Class(Arc<Class>),
    Import(Import),
}

#[derive(Debug)]
pub enum Repeat {
    Each(Expr, Expr),
    While(Expr),
    /// A `switch`, which `break` leaves.
    Once,
}

#[derive(Debug)]
pub struct Catch {
    /// Empty for a bare `except`.
    pub classes: Vec<Expr>,
    pub name: Option<Name>,
    pub body: Block,
    pub at: Extent,
}

#[derive(Debug)]
pub struct Import {
    /// The name that it binds, or `*`.
    pub alias: Name,
    /// The dotted path of what the alias stands for, with a relative import's leading dots.
    pub path: Name,
}

#[derive(Debug, Default)]
pub struct Function {
    /// Empty for a lambda.
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub returns: Option<Expr>,
    /// Decorators or annotations, outermost first.
    pub decorators: Vec<Expr>,
    /// The first line of its docstring.
    pub summary: Option<Name>,
    /// Empty where it has none.
    pub docstring_at: Extent,
    pub body: Body,
    pub is_async: bool,
    pub binding: Binding,
    /// The whole definition, decorators included.
    pub at: Extent,
    pub name_at: Extent,
    pub parameters_at: Extent,
}

/// What a method gets when it is taken from an object.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Binding {
    #[default]
    Object,
    Class,
    Nothing,
    /// The object, and it is called at once.
    Getter,
}

#[derive(Debug, Default)]
pub struct Body {
    pub statements: Block,
    pub is_generator: bool,
    /// How many statements it holds, nested ones included.
    pub size: u32,
}

impl Body {
    pub fn of(statements: Block, size: u32) -> Self {
        Self { statements, is_generator: false, size }
    }
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    pub gathers: Gathers,
    pub declared: Option<Expr>,
    pub default: Option<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gathers {
    One,
    /// One argument: the object whose method this is.
    Receiver,
    /// The other positional arguments, as a tuple.
    Positionals,
    /// The same as a list, or one list that is given in their place.
    Items,
    Keywords,
}

#[derive(Debug, Default)]
pub struct Class {
    pub name: Name,
    pub bases: Vec<Expr>,
    /// The types that it says it fits, where a type is no class.
    pub interfaces: Vec<Name>,
    pub decorators: Vec<Expr>,
    /// Fields as assignments, methods and nested classes. A constructor is named [`CONSTRUCTOR`].
    pub body: Block,
    /// Its methods reach members by bare names, and the object as [`THIS`]. A field and a method may share a name.
    /// Otherwise the object is a method's first argument.
    pub has_own_scope: bool,
    /// The fields that keep their first value.
    pub constants: Vec<Name>,
    /// `None` where a class need not say so.
    pub is_abstract: Option<bool>,
    pub at: Extent,
}

pub const CONSTRUCTOR: &str = "__init__";
pub const THIS: &str = "this";
/// A method call on this name, or on a call of it, goes to the classes above.
pub const SUPER: &str = "super";

#[derive(Debug, Default)]
pub struct Module {
    pub body: Block,
    /// Where the first syntax error is.
    pub error_at: Option<usize>,
    /// Whether code was left out for being nested too deeply.
    pub too_deep: bool,
}

impl Operator {
    /// How `left` and `right` compare, if this is `<`, `>` or one of their kin.
    pub fn orders(self, left: i64, right: i64) -> Option<bool> {
        match self {
            Self::Less => Some(left < right),
            Self::LessOrEqual => Some(left <= right),
            Self::Greater => Some(left > right),
            Self::GreaterOrEqual => Some(left >= right),
            _ => None,
        }
    }

    pub fn is_order(self) -> bool {
        self.orders(0, 0).is_some()
    }
}

impl Expr {
    /// The last name of `a.b.c`, `a.b.c(…)` or `a.b.c[…]`.
    pub fn last_name(&self) -> Option<&Name> {
        match &self.kind {
            Kind::Name(name) | Kind::Member(_, name) => Some(name),
            Kind::Call(inner, _) | Kind::Index(inner, _) => inner.last_name(),
            _ => None,
        }
    }

    /// The text, if this is a string literal.
    pub fn text(&self) -> Option<&Name> {
        if let Kind::Text(text) = &self.kind { Some(text) } else { None }
    }

    /// The variable that `a.b(c)[d]` starts with.
    pub fn root_name(&self) -> Option<&Name> {
        match &self.kind {
            Kind::Name(name) => Some(name),
            Kind::Member(inner, _) | Kind::Index(inner, _) | Kind::Call(inner, _) | Kind::Binary(_, inner, _) => {
                inner.root_name()
            }
            _ => None,
        }
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.last_name().is_some_and(|own| &**own == name)
    }

    /// Visits this expression and its parts, but not the bodies of lambdas.
    pub fn visit<'a>(&'a self, see: &mut impl FnMut(&'a Expr)) {
        see(self);
        match &self.kind {
            Kind::Format(parts) | Kind::List(parts) | Kind::Tuple(parts) | Kind::Other(parts) => {
                parts.iter().for_each(|part| part.visit(see));
            }
            Kind::Member(inner, _)
            | Kind::Spread(inner)
            | Kind::Not(inner)
            | Kind::Await(inner)
            | Kind::Yield(inner) => {
                inner.visit(see);
            }
            Kind::Index(left, right) | Kind::Binary(_, left, right) | Kind::Bind(left, right) => {
                left.visit(see);
                right.visit(see);
            }
            Kind::Call(callee, arguments) | Kind::New(callee, arguments, _) => {
                callee.visit(see);
                arguments.iter().for_each(|argument| argument.value.visit(see));
            }
            Kind::Map(entries) => entries.iter().for_each(|(_, value)| value.visit(see)),
            Kind::Choice(parts) => parts.iter().for_each(|part| part.visit(see)),
            Kind::Comprehension(comprehension) => comprehension.loops.iter().for_each(|(_, over)| over.visit(see)),
            _ => {}
        }
    }
}

impl Class {
    pub fn methods(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.body.iter().filter_map(|statement| match &statement.step {
            Step::Define(function) => Some(function),
            _ => None,
        })
    }

    pub fn fields(&self) -> impl Iterator<Item = Field<'_>> {
        self.body.iter().filter_map(|statement| match &statement.step {
            Step::Assign { target: Expr { kind: Kind::Name(name), .. }, value, declared } => {
                Some((name, value.as_ref(), declared.as_ref()))
            }
            _ => None,
        })
    }
}

impl Function {
    /// Whether it takes `*args`, as a decorator's wrapper does.
    pub fn gathers_arguments(&self) -> bool {
        self.parameters.iter().any(|parameter| matches!(parameter.gathers, Gathers::Positionals | Gathers::Items))
    }

    /// The parameter that holds the object, if one does.
    pub fn receiver(&self) -> Option<&Name> {
        self.parameters.first().filter(|first| first.gathers == Gathers::Receiver).map(|first| &first.name)
    }

    /// Whether this is the name of a parameter that callers fill.
    pub fn takes(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| &*parameter.name == name && parameter.gathers != Gathers::Receiver)
    }

    pub fn is_decorated(&self, name: &str) -> bool {
        self.decorators.iter().any(|decorator| decorator.is_named(name))
    }
}

impl Step {
    /// The arms of a `switch` whose value this statement takes.
    pub fn switch(&self) -> Option<&Block> {
        let (Self::Return(Some(value)) | Self::Assign { value: Some(value), .. }) = self else { return None };
        match &value.kind {
            Kind::Call(callee, _) if let Kind::Lambda(switch) = &callee.kind => Some(&switch.body.statements),
            _ => None,
        }
    }

    /// The expressions that the statement holds itself.
    fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Evaluate(expr) | Self::With { entered: expr, .. } | Self::Loop(Repeat::While(expr), _) => vec![expr],
            Self::Assign { target, value, .. } => value.iter().chain([target]).collect(),
            Self::Return(value) | Self::Raise(value) => value.iter().collect(),
            Self::If { arms, .. } => arms.iter().map(|(test, _)| test).collect(),
            Self::Loop(Repeat::Each(target, over), _) => vec![target, over],
            Self::Define(function) => function.decorators.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The blocks directly inside, functions and classes aside.
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::If { arms, otherwise } => arms.iter().map(|(_, block)| block).chain([otherwise]).collect(),
            Self::Loop(_, body) => vec![body],
            Self::Try { body, catches, otherwise, finally } => {
                [body, otherwise, finally].into_iter().chain(catches.iter().map(|catch| &catch.body)).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The statements that hold `at`, outermost first. The bodies of functions and classes are not entered.
pub fn statements_around(block: &[Statement], at: Extent) -> Vec<&Statement> {
    // Statements mostly stand in the order of the source, so the search starts at the nearest. The `else` of a loop is
    // a second statement with the loop's extent.
    let before = &block[..block.partition_point(|statement| statement.at.start <= at.start)];
    let nearest = &before[before.iter().rposition(|statement| !statement.at.contains(at)).map_or(0, |last| last + 1)..];
    let candidates = if nearest.is_empty() { block } else { nearest };
    let paths = candidates.iter().filter(|statement| statement.at.contains(at)).map(|statement| {
        let arms = if let Step::If { arms, .. } = &statement.step { &arms[..] } else { &[] };
        let arm = arms[..arms.partition_point(|(test, _)| test.at.start <= at.start)].last();
        let in_arm = arm.map(|(_, inner)| statements_around(inner, at)).filter(|path| !path.is_empty());
        let in_any =
            || statement.step.blocks().into_iter().map(|inner| statements_around(inner, at)).max_by_key(Vec::len);
        [vec![statement], in_arm.or_else(in_any).unwrap_or_default()].concat()
    });
    paths.max_by_key(Vec::len).unwrap_or_default()
}

/// The block in which the statement at `at` stands.
pub fn block_with(body: &Block, at: Extent) -> Option<&Block> {
    let Some(outer) = statements_around(body, at).into_iter().rev().nth(1) else { return Some(body) };
    let has_it = |block: &&Block| block.iter().any(|own| own.at == at);
    // A router may have thousands of arms, so the nearest is tried first.
    let arms = if let Step::If { arms, .. } = &outer.step { &arms[..] } else { &[] };
    let nearest = arms[..arms.partition_point(|(test, _)| test.at.start <= at.start)].last();
    nearest.map(|(_, block)| block).filter(has_it).or_else(|| outer.step.blocks().into_iter().find(has_it))
}

/// Visits each statement of the block, nested ones too. The bodies of functions and classes are not entered.
pub fn visit_statements<'a>(block: &'a [Statement], see: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        see(statement);
        statement.step.blocks().into_iter().for_each(|inner| visit_statements(inner, see));
    }
}

/// Visits every expression of the block, also in the functions and classes that it defines.
pub fn visit_expressions<'a>(block: &'a [Statement], see: &mut dyn FnMut(&'a Expr)) {
    visit_statements(block, &mut |statement| {
        statement.step.expressions().into_iter().for_each(|expr| visit_whole(expr, see));
        match &statement.step {
            Step::Define(function) => visit_expressions(&function.body.statements, see),
            Step::Class(class) => visit_expressions(&class.body, see),
            _ => {}
        }
    });
}

fn visit_whole<'a>(expr: &'a Expr, see: &mut dyn FnMut(&'a Expr)) {
    expr.visit(&mut |part| {
        see(part);
        match &part.kind {
            Kind::Lambda(function) => visit_expressions(&function.body.statements, see),
            Kind::New(_, _, Some(class)) => visit_expressions(&class.body, see),
            Kind::Map(entries) => entries.iter().flat_map(|(key, _)| key).for_each(|key| visit_whole(key, see)),
            Kind::Comprehension(own) => {
                own.key.iter().chain([&own.item]).chain(&own.filter).for_each(|inner| visit_whole(inner, see));
            }
            _ => {}
        }
    });
}

/// Whether the name is spelt as that of a constant.
pub fn is_constant(name: &str) -> bool {
    !name.chars().any(char::is_lowercase)
}
