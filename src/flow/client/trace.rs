//! Follows the result of one tool call through a file, and records what is checked and what is read.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use crate::source::SourceFile;

const LOGGERS: &[&str] =
    &["print", "pprint", "println", "printf", "log", "trace", "debug", "info", "warn", "warning", "error"];

/// What an expression holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Held<'t> {
    /// A `Mono` of the result.
    Pending,
    Result,
    /// Java's nullable `isError`.
    Flag,
    Blocks,
    Block(Origin<'t>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin<'t> {
    /// `expression` takes one block out of `blocks`, by index.
    Pick { expression: Node<'t>, blocks: Node<'t>, is_first: bool },
    /// A loop, a comprehension's clause or a stream's call, over all blocks.
    Each(Node<'t>),
}

/// A block that is taken to be of one type.
pub struct TypedRead<'t> {
    pub block: Node<'t>,
    pub origin: Origin<'t>,
    pub as_text: bool,
}

#[derive(Default)]
pub struct Trace<'t> {
    /// The expression that gives the result, where one does.
    pub source: Option<Node<'t>>,
    pub checks_error: bool,
    pub checks_null: bool,
    pub checks_emptiness: bool,
    pub checks_type: bool,
    /// The results whose `content` is taken.
    pub opened: Vec<Node<'t>>,
    pub picks: Vec<Origin<'t>>,
    pub typed_reads: Vec<TypedRead<'t>>,
    /// A member that every block has is read, so the block must exist.
    pub needs_block: bool,
    /// Blocks that go on, as the answer, to code that is not followed.
    pub forwarded: Vec<Node<'t>>,
    pub unboxed: Vec<Node<'t>>,
    /// The function that returns the result unchecked.
    pub returned_by: Option<Node<'t>>,
    /// The file's own functions that were entered, each with its call.
    entered: Vec<(Node<'t>, Node<'t>)>,
    queue: Vec<(Node<'t>, Held<'t>)>,
}

/// One language's syntax.
pub trait Reader<'t> {
    /// Records what the code around `node` does with it, and queues where it goes.
    fn step(&self, node: Node<'t>, held: Held<'t>, trace: &mut Trace<'t>) -> Option<()>;

    /// The expressions that call `function`.
    fn callers(&self, function: Node<'t>) -> Vec<Node<'t>>;
}

/// The traces of `calls`, and of the calls to functions that only hand such a result on.
pub fn follow<'t>(reader: &impl Reader<'t>, calls: Vec<(Trace<'t>, Node<'t>, Held<'t>)>) -> Vec<Trace<'t>> {
    let mut traces: Vec<Trace> = calls.into_iter().map(|(start, call, held)| start.run(reader, call, held)).collect();
    let mut wrappers: Vec<Node> = traces.iter().filter_map(|trace| trace.returned_by).collect();
    wrappers.dedup();
    let callers = wrappers.into_iter().flat_map(|wrapper| reader.callers(wrapper));
    traces.extend(callers.map(|call| Trace::default().run(reader, call, Held::Result)));
    traces
}

impl<'t> Trace<'t> {
    fn run(mut self, reader: &impl Reader<'t>, call: Node<'t>, held: Held<'t>) -> Self {
        self.source = (held == Held::Result).then_some(call);
        self.go(call, held);
        let mut seen = FxHashSet::default();
        while let Some((node, held)) = self.queue.pop() {
            if seen.insert((node, held)) {
                reader.step(node, held, &mut self);
            }
        }
        self.returned_by = self.returned_by.filter(|_| !self.checks_error);
        // Whoever gets the result can still check it.
        self.checks_error |= self.returned_by.is_some();
        self
    }

    pub fn go(&mut self, node: Node<'t>, held: Held<'t>) {
        self.queue.push((node, held));
    }

    /// Goes to each of a variable's `uses` that no later assignment hides from `binding`.
    pub fn bind(&mut self, binding: Node, uses: Vec<Node<'t>>, held: Held<'t>) {
        let assignment = |used: &Node<'t>| {
            let parent = used.parent().filter(|parent| parent.kind().starts_with("assignment"))?;
            (parent.child_by_field_name("left") == Some(*used)).then_some(parent)
        };
        let later: Vec<Node> = uses.into_iter().filter(|used| used.start_byte() >= binding.end_byte()).collect();
        let hidden: Vec<_> = later
            .iter()
            .filter_map(assignment)
            .filter_map(|again| Some(again.end_byte()..again.parent()?.parent()?.end_byte()))
            .collect();
        let is_read = |used: &Node<'t>| {
            assignment(used).is_none() && !hidden.iter().any(|range| range.contains(&used.start_byte()))
        };
        self.queue.extend(later.into_iter().filter(is_read).map(|used| (used, held)));
    }

    pub fn enter(&mut self, function: Node<'t>, call: Node<'t>) {
        self.entered.push((function, call));
    }

    pub fn leave(&mut self, function: Node<'t>, value: Node<'t>, held: Held<'t>) {
        match (self.entered.iter().rfind(|(entered, _)| *entered == function), held) {
            (Some(&(_, call)), _) => self.go(call, held),
            (None, Held::Result) => self.returned_by = Some(function),
            (None, _) => self.escape(value, held),
        }
    }

    /// The value goes to a function that is not followed. One whose answer is not used may be a check.
    pub fn pass(&mut self, value: Node<'t>, held: Held<'t>, callee: &str, is_statement: bool) {
        if LOGGERS.contains(&callee) {
            return;
        }
        let is_check = ["assert", "check", "ensure", "require", "valid", "verify", "raise", "throw"]
            .iter()
            .any(|word| callee.to_lowercase().contains(word));
        if is_statement && is_check {
            self.checks_error |= held == Held::Result;
            self.checks_emptiness |= matches!(held, Held::Result | Held::Blocks);
            self.checks_type |= held != Held::Flag;
        } else {
            self.escape(value, held);
        }
    }

    pub fn escape(&mut self, value: Node<'t>, held: Held<'t>) {
        match held {
            Held::Result => self.checks_error = true,
            Held::Blocks => self.forwarded.push(value),
            _ => {}
        }
    }

    pub fn pick(&mut self, expression: Node<'t>, blocks: Node<'t>, is_first: bool) {
        let origin = Origin::Pick { expression, blocks, is_first };
        self.picks.push(origin);
        self.go(expression, Held::Block(origin));
    }

    /// Whether the code looks into the blocks, rather than handing them on.
    pub fn reads_blocks(&self) -> bool {
        !self.picks.is_empty() || !self.typed_reads.is_empty() || (self.checks_type && !self.opened.is_empty())
    }

    pub fn misses_error(&self) -> bool {
        !self.checks_error && (self.reads_blocks() || !self.forwarded.is_empty())
    }

    pub fn misses_emptiness(&self) -> bool {
        !self.checks_emptiness && !self.picks.is_empty()
    }

    pub fn misses_type(&self) -> bool {
        !self.checks_type && !self.typed_reads.is_empty()
    }

    pub fn unsafe_unboxings(&self) -> &[Node<'t>] {
        if self.checks_null { &[] } else { &self.unboxed }
    }

    /// The first read that a missing check would have to guard.
    pub fn first_read(&self) -> Option<Node<'t>> {
        let picks = self.picks.iter().filter(|_| self.misses_emptiness()).map(Origin::node);
        let typed = self.typed_reads.iter().filter(|_| self.misses_type()).map(|read| read.block);
        let opened = || self.opened.iter().copied().filter(|_| self.misses_error()).min_by_key(Node::start_byte);
        picks.chain(typed).min_by_key(Node::start_byte).or_else(opened)
    }
}

impl<'t> Origin<'t> {
    pub fn node(&self) -> Node<'t> {
        match *self {
            Self::Pick { expression: node, .. } | Self::Each(node) => node,
        }
    }
}

pub fn is_field(parent: Node, field: &str, child: Node) -> bool {
    parent.child_by_field_name(field) == Some(child)
}

pub fn mentions(file: &SourceFile, node: Node, words: &[&str]) -> bool {
    words.iter().any(|word| file.code(node).contains(word))
}
