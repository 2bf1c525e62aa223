//! Tools that start-up code gathers without naming them: by imports that fill a table, or from a class's subclasses.

use std::path::{Path, PathBuf};

use super::needs::files_of;
use crate::machine::ir::{Class, Extent, Kind, Statement, Step, statements_around, visit_expressions};
use crate::machine::value::{Arguments, ClassId, Closure, Length, Shape, Val};
use crate::source::flow::Machine;
use crate::source::lang::semantics::prefilter;

/// A module that fills a table as it loads has one of these, unless it only passes names on.
const REGISTERS: &[&str] = &["\n@", "\nclass ", "egister", "import_module", "] = ", ".append("];

impl Machine<'_> {
    /// Does what an import or the definition of a class does besides binding a name.
    pub(super) fn run_side_effects(&mut self, statement: &Statement) {
        match &statement.step {
            _ if !self.is_starting || !self.host.registry.runs_imports => {}
            Step::Import(_) => self.run_import(statement.at),
            Step::Class(class) => self.announce_class(class),
            _ => {}
        }
    }

    fn run_import(&mut self, at: Extent) {
        let (unit, file) = (self.frame.function.unit, self.file().clone());
        let is_for_types =
            |outer: &&Statement| matches!(&outer.step, Step::If { arms, .. } if arms[0].0.is_named("TYPE_CHECKING"));
        if statements_around(&self.host.units.all[unit].module.body, at).iter().any(is_for_types) {
            return;
        }
        for import in file.semantics().imports().iter().filter(|import| import.statement.start == at.range().start) {
            for path in files_of(&import.path, unit, &mut self.host.units) {
                self.run_module(&path);
            }
        }
    }

    fn run_module(&mut self, path: &Path) {
        let Some(file) = self.host.units.read(path) else { return };
        let may_register = || REGISTERS.iter().any(|sign| file.text.contains(sign));
        if (path.ends_with("__init__.py") || prefilter(may_register))
            && let Some(unit) = self.host.units.load(path)
        {
            self.note_import(self.frame.function.unit, unit);
            self.module_scope(unit);
        }
    }

    /// Hands a new class to its decorators, and to the `__init_subclass__` of its base.
    fn announce_class(&mut self, definition: &Class) {
        let class = self.look_up(&definition.name);
        let Some(&Shape::Class(id)) = class.only() else { return };
        let above = self.ancestry(id).0;
        let owner = above[1..].iter().find(|base| self.classes[**base].defines("__init_subclass__"));
        let hook = owner.and_then(|base| self.methods(*base, "__init_subclass__", None));
        let given = Arguments::of(vec![class]);
        if let Some(hook) = hook.as_ref().and_then(Val::closure) {
            let unbound = Closure { receiver: None, ..(**hook).clone() };
            self.call(&Shape::Function(unbound.into()).into(), &given, definition.at);
        }
        for decorator in definition.decorators.iter().rev() {
            self.call_with(decorator, |_| given.clone(), decorator.at);
        }
        self.frame.ended = false;
    }

    /// The modules that `importlib.import_module` may give. A name that is made at run time may be any in its package.
    pub(super) fn import_by_name(&mut self, arguments: &Arguments) -> Option<Val> {
        let name = arguments.get(0, "name").filter(|_| self.is_starting && self.host.registry.runs_imports)?;
        let unit = self.frame.function.unit;
        let stems: Vec<PathBuf> = match name.literal().map(|path| self.resolve(unit, &path.into(), 0)) {
            Some(module) => module.shapes().filter_map(stem).collect(),
            None => {
                let (folder, sources) = (self.scanned_folder(name)?, self.host.units.sources);
                let paths = self.host.files.iter().map(|file| sources.absolute(&file.path).with_extension(""));
                let stems = paths.map(|path| if path.ends_with("__init__") { path.with_file_name("") } else { path });
                let own = self.host.units.all[unit].path.with_extension("");
                stems.filter(|stem| stem.parent() == Some(&folder) && *stem != own).collect()
            }
        };
        let mut modules = Vec::new();
        for stem in stems {
            self.host.units.module_file(&stem).into_iter().for_each(|path| self.run_module(&path));
            modules.push(Shape::Module(stem.into()).into());
        }
        (!modules.is_empty()).then(|| Val::any_of(modules))
    }

    /// The package that the name starts with, or else the one whose `__path__` the running code reads.
    fn scanned_folder(&mut self, name: &Val) -> Option<PathBuf> {
        let unit = self.frame.function.unit;
        let prefix = if let Some(Shape::Text(text)) = name.only() { text.prefix() } else { "" };
        if let Some((package, _)) = prefix.rsplit_once('.').filter(|(package, _)| !package.is_empty()) {
            return self.resolve(unit, &package.into(), 0).only().and_then(stem);
        }
        let (module, function) = (self.host.units.all[unit].module.clone(), self.frame.definition.clone());
        let (mut packages, mut names_itself) = (Vec::new(), false);
        let code = function.as_ref().map_or(&module.body, |function| &function.body.statements);
        visit_expressions(code, &mut |part| match &part.kind {
            Kind::Member(package, member) if matches!(&**member, "__path__" | "__file__") => packages.push(&**package),
            Kind::Name(name) => names_itself |= matches!(&**name, "__path__" | "__package__" | "__file__"),
            _ => {}
        });
        let named = packages.into_iter().find_map(|package| self.evaluate(package).only().and_then(stem));
        named.or_else(|| self.host.units.all[unit].path.parent().filter(|_| names_itself).map(Path::to_owned))
    }

    /// What `__subclasses__` gives. A function that calls itself is not followed, so it gets all levels at once.
    pub(super) fn direct_subclasses(&mut self, base: ClassId) -> Val {
        let mut is_recursive = false;
        if let Some(function) = &self.frame.definition {
            visit_expressions(&function.body.statements, &mut |part| {
                is_recursive |= matches!(&part.kind, Kind::Call(callee, _) if callee.is_named(&function.name));
            });
        }
        let mut below = self.subclasses(base).to_vec();
        let name = self.classes[base].definition.name.clone();
        below.retain(|class| {
            is_recursive || self.classes[*class].definition.bases.iter().any(|own| own.is_named(&name))
        });
        Val::list(below.into_iter().map(|class| Shape::Class(class).into()).collect(), Length::Unsure)
    }

    pub(super) fn is_subclass(&mut self, class: &Val, base: &Val) -> Option<bool> {
        let (&Shape::Class(class), &Shape::Class(base)) = (class.only()?, base.only()?) else { return None };
        Some(self.ancestry(class).0.contains(&base))
    }
}

fn stem(module: &Shape) -> Option<PathBuf> {
    if let Shape::Module(stem) = module { Some(stem.to_path_buf()) } else { None }
}
