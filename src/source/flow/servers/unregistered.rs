//! Tools that the code declares, and that the running server does not get.
//!
//! The analysis runs every function that may register a tool, since it cannot see all callers. So the proof that one
//! never runs is by name: nothing else in the application spells it.

use rustc_hash::FxHashMap;

use super::{Application, Calling, Registration};
use crate::base::outcome::{Confidence, Fact, Observation};
use crate::base::syntax::Language;
use crate::machine::ir::{
    Block, CONSTRUCTOR, Class, Expr, Extent, Function, Kind, Module, Statement, Step, statements_around,
};
use crate::machine::top_level;
use crate::machine::value::{ClassId, Site, UnitId};
use crate::source::SourceFile;
use crate::source::flow::Machine;
use crate::source::sdk::{self, Method, Registers};

/// Code that reaches modules, functions or members without spelling their names.
const REFLECTS: &[&str] = &[
    "import_module",
    "exec_module",
    "load_module",
    "pkgutil",
    "__import__",
    "runpy",
    "exec",
    "globals",
    "getmembers",
    "getMethod",
    "getMethods",
    "getDeclaredMethod",
    "getDeclaredMethods",
    "getFields",
    "getDeclaredFields",
    "forName",
];

#[derive(Clone)]
pub struct Unregistered {
    /// A clause.
    pub why: String,
    /// An imperative phrase.
    pub remedy: String,
    pub confidence: Confidence,
}

impl Unregistered {
    /// The author may have switched the tool off in this way, or may start the server in another.
    fn likely(why: String, remedy: impl Into<String>) -> Option<Self> {
        Some(Self { why, remedy: remedy.into(), confidence: Confidence::Guess })
    }
}

/// The definitions and the statement that hold a registration.
#[derive(Default)]
struct Place<'m> {
    class: Option<&'m Class>,
    function: Option<&'m Function>,
    statement: Option<&'m Statement>,
}

impl<'m> Place<'m> {
    fn of(mut block: &'m Block, at: Extent) -> Self {
        let mut place = Self::default();
        while let Some(statement) = statements_around(block, at).pop() {
            place.statement = Some(statement);
            match &statement.step {
                Step::Class(class) => (place.class, block) = (Some(&**class), &class.body),
                Step::Define(function) if function.name_at.end <= at.start => {
                    (place.function, block) = (Some(&**function), &function.body.statements);
                }
                _ => break,
            }
        }
        place
    }
}

/// Whether the expression gives a tool with its handler, which is yet to be added to a server.
fn is_specification(expr: &Expr, language: Language) -> bool {
    let is_class = |name: &str| {
        sdk::registrations(language).any(|(_, way)| match way {
            Registers::Specification { ending, .. } => name.ends_with(ending),
            Registers::Paired { owner, .. } => name == *owner,
            _ => false,
        })
    };
    match &expr.kind {
        Kind::Name(name) => is_class(name),
        Kind::Member(owner, name) => is_class(name) || is_specification(owner, language),
        Kind::Call(inner, _) | Kind::New(inner, ..) => is_specification(inner, language),
        _ => false,
    }
}

impl Machine<'_> {
    /// One observation for each tool. The tools of one class or module share its place, and so one finding.
    pub fn unregistered_tools(&self, app: Option<&Application>) -> Vec<Observation> {
        let mut of_classes = FxHashMap::<(ClassId, _), Option<(Site, Unregistered)>>::default();
        let mut of_modules = FxHashMap::<UnitId, Option<(Site, Unregistered)>>::default();
        let mut runs = FxHashMap::default();
        let observe = |tool: &Registration| {
            let handler = tool.handler.closure()?.unwrapped();
            let here = |found: Option<Unregistered>| Some((tool.site, found?));
            let (site, found) = match handler.class {
                _ if !self.host.dialect.has_only_classes => {
                    let of_module = || here(self.never_imported(app?, tool));
                    of_modules.entry(tool.site.unit).or_insert_with(of_module).clone().or_else(|| {
                        let run =
                            *runs.entry((tool.server, tool.site.unit)).or_insert_with(|| self.serving_statement(tool));
                        here(run.and_then(|run| self.after_serving(tool, run)))
                            .or_else(|| self.never_called(app?, tool))
                    })
                }
                Some(class) if handler.function.decorators.iter().any(|mark| mark.at == tool.site.at) => {
                    let of_class = || here(self.unwired(app?, tool, &self.classes[class].definition));
                    of_classes.entry((class, tool.layer)).or_insert_with(of_class).clone()
                }
                _ => here(self.never_added(app?, tool)).or_else(|| self.never_called(app?, tool)),
            }?;
            Some(Observation {
                tools: vec![tool.name.as_deref()?.to_owned()],
                at: self.host.units.location(site),
                related: Vec::new(),
                fact: Fact::Unregistered { why: found.why, remedy: found.remedy },
                confidence: found.confidence,
                advice: None,
            })
        };
        let all = &self.host.registry.registrations;
        all.iter().filter(|tool| tool.calling == Calling::Direct).filter_map(observe).collect()
    }

    fn module_of(&self, tool: &Registration) -> &Module {
        &self.host.units.all[tool.site.unit].module
    }

    fn unwired(&self, app: &Application, tool: &Registration, class: &Class) -> Option<Unregistered> {
        let sdk = self.host.registry.servers[tool.server].sdk?;
        (sdk.about().unwired)(app, &self.host.units.all[tool.site.unit].file, class, tool.layer)
    }

    /// A Java specification that is dropped, or kept in a variable which nothing reads.
    fn never_added(&self, app: &Application, tool: &Registration) -> Option<Unregistered> {
        let Place { class, function, statement, .. } = Place::of(&self.module_of(tool).body, tool.site.at);
        let is_specification = |value| is_specification(value, self.host.language);
        let why = match &statement?.step {
            Step::Evaluate(value) if is_specification(value) => "its specification is made and then dropped".to_owned(),
            Step::Assign { target, value: Some(value), declared: Some(_) } if is_specification(value) => {
                let (name, file) = (target.last_name()?, &self.host.units.all[tool.site.unit].file);
                let is_unused = match function {
                    Some(function) => file.semantics().find_code_in(name, function.at.range()).nth(1).is_none(),
                    // An annotation may write a getter, or make a bean of the field.
                    None => {
                        let is_marked = !class?.decorators.is_empty()
                            || self.code(Site { at: statement?.at, ..tool.site }).starts_with('@');
                        !is_marked && app.is_unused(name) && !app.uses_any(REFLECTS)
                    }
                };
                is_unused.then(|| format!("nothing reads `{name}`"))?
            }
            _ => return None,
        };
        self.host.runtime.starts_server(self, app).then_some(())?;
        Unregistered::likely(why, "add the specification to the server, as the other tools are")
    }

    /// A registration in a function, or a Java class, that nothing names.
    fn never_called(&self, app: &Application, tool: &Registration) -> Option<(Site, Unregistered)> {
        let Place { class, function, .. } = Place::of(&self.module_of(tool).body, tool.site.at);
        let (function, file) = (function?, &self.host.units.all[tool.site.unit].file);
        let (site, name) = (Site { at: function.at, ..tool.site }, &*function.name);
        let is_hook = !function.decorators.is_empty()
            || class.is_some_and(|class| !class.bases.is_empty() || !class.decorators.is_empty())
            || ["main", CONSTRUCTOR].contains(&name)
            || name.starts_with("__");
        // A function that makes a server may be an entry point, which only a build file names.
        let server = &self.host.registry.servers[tool.server];
        let makes_server = match self.host.dialect.server_factory {
            Some(factory) => self.has_code(site, factory),
            None => server
                .home
                .as_ref()
                .is_some_and(|home| home.statement.unit == site.unit && site.at.contains(home.statement.at)),
        };
        let serves = || {
            let reach = self.graph.reach([site], |_| true);
            self.host.effects.serves.iter().any(|serve| reach.contains(serve.function))
        };
        if is_hook
            || makes_server
            || !self.graph.calls_of(site).is_empty()
            || serves()
            || !self.host.runtime.starts_server(self, app)
        {
            return None;
        }
        let is_alone = |class: &&Class| {
            app.files_with(&class.name).nth(1).is_none()
                && !file.semantics().has_code("void main(")
                && file.path.file_stem().is_some_and(|stem| *stem == *class.name)
                && !app.has_path_with(&class.name)
        };
        let why = match class.filter(|_| self.host.dialect.has_only_classes).filter(is_alone) {
            Some(class) => format!("nothing uses `{}`", class.name),
            None => app.is_unused(name).then(|| format!("nothing calls `{name}`"))?,
        };
        let is_dynamic = app.uses_any(REFLECTS) || app.uses_any(self.host.dialect.reflects);
        let found = Unregistered::likely(why, format!("call `{name}` where the server gets its tools"))?;
        (!is_dynamic).then_some((Site { at: function.name_at, ..site }, found))
    }

    /// A module that adds tools to another module's server when it is imported.
    fn never_imported(&self, app: &Application, tool: &Registration) -> Option<Unregistered> {
        let (unit, serves) = (&self.host.units.all[tool.site.unit], &self.host.effects.serves);
        let home = self.host.registry.servers[tool.server].home.as_ref()?.statement.unit;
        let stem = unit.path.file_stem()?.to_str().filter(|stem| !stem.starts_with("__"))?;
        let may_start = unit.module.body.iter().any(|own| as_script(own).is_some())
            || serves.iter().any(|serve| serve.function.unit == tool.site.unit);
        let is_at_top = Place::of(&unit.module.body, tool.site.at).function.is_none();
        let dialect = self.host.dialect;
        let is_served =
            serves.iter().any(|serve| serve.server.map_or(dialect.connects_transports, |own| own == tool.server));
        if !dialect.imports_spell_files || home == tool.site.unit || may_start || !is_at_top || !is_served {
            return None;
        }
        let imports = |file: &SourceFile| {
            file.path != unit.file.path
                && file.semantics().imports().iter().any(|import| import.path.split('.').any(|part| part == stem))
        };
        let starts_server = || {
            let reach =
                self.graph.reach([top_level(tool.site.unit)], |call| call.callee != top_level(call.callee.unit));
            serves.iter().any(|serve| reach.contains(serve.function))
        };
        // The server's own files usually settle it, with no search of the others.
        let is_imported = serves
            .iter()
            .map(|serve| serve.function.unit)
            .chain([home])
            .any(|own| imports(&self.host.units.all[own].file))
            || app.candidates(stem).any(imports)
            || app.has_path_with(stem)
            || (dialect.may_load)(app, &unit.file, stem)
            || (dialect.connects_transports && starts_server());
        (!is_imported && !app.uses_any(REFLECTS)).then_some(())?;
        Unregistered::likely(format!("nothing imports `{stem}`"), format!("import `{stem}` before the server runs"))
    }

    /// The statement at the top level of the tool's module that serves until the process ends.
    fn serving_statement(&self, tool: &Registration) -> Option<Extent> {
        let home = self.host.registry.servers[tool.server].home.as_ref();
        let home = home.filter(|home| home.statement.unit == tool.site.unit)?;
        let server = self.host.units.text(Site { at: home.variable, ..tool.site });
        let runs = |own: &Statement| match &own.step {
            Step::Evaluate(Expr { kind: Kind::Call(callee, _), .. })
                if let Kind::Member(owner, name) = &callee.kind =>
            {
                owner.is_named(server) && sdk::member(name) == Some(Method::Run)
            }
            _ => false,
        };
        let always_runs = |own: &&Statement| as_script(own).map_or_else(|| runs(own), |block| block.iter().any(runs));
        self.module_of(tool).body.iter().find(always_runs).map(|own| own.at)
    }

    fn after_serving(&self, tool: &Registration, run: Extent) -> Option<Unregistered> {
        let is_below =
            run.end <= tool.site.at.start && Place::of(&self.module_of(tool).body, tool.site.at).function.is_none();
        let line = is_below.then(|| self.host.units.location(Site { at: run, ..tool.site }).line)?;
        let why = format!("the server runs on line {line}, before the tool is defined");
        Unregistered::likely(why, "move the call of `run` to the end of the file")
    }
}

/// The block under `if __name__ == "__main__"`.
fn as_script(statement: &Statement) -> Option<&Block> {
    let Step::If { arms, .. } = &statement.step else { return None };
    arms.first().filter(|(test, _)| matches!(test.kind, Kind::IsEntry)).map(|(_, block)| block)
}
