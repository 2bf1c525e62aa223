//! What an import leads to.
//!
//! In the IR, its path is the module's specifier in quotes, then a dot and a name: `"./tools.js".search`.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use oxc_resolver::{ResolveOptions, TsconfigDiscovery};
use rustc_hash::FxHashMap;

use super::files::is_script;
use crate::base::text::names;
use crate::machine::ir::{Name, Statement, Step};
use crate::machine::value::{RecordKind, ScopeId, Shape, UNKNOWN, UnitId, Val};
use crate::source::SourceFile;
use crate::source::flow::Machine;
use crate::source::flow::servers::Application;

pub const DEFAULT: &str = "default";
/// In place of a name: the module itself.
pub const WHOLE: &str = "";
/// In place of a name: what `require` gives.
pub const REQUIRED: &str = "=";
/// The alias of an import that binds nothing.
pub const FOR_EFFECT: &str = "{effect}";
pub const MODULE_EXPORTS: &str = "module.exports";
pub const EXPORTS: &str = "exports.";

const EXTENSIONS: [&str; 8] = [".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs", ".jsx"];

pub fn path(module: &str, name: &str) -> Name {
    format!("\"{module}\"{}{name}", if name.is_empty() { "" } else { "." }).into()
}

/// The specifier as a dotted path, which starts with the name of its package: `@scope/name.server.mcp`.
pub fn dotted(module: &str) -> String {
    let module = module.trim_start_matches("node:").trim_start_matches("npm:");
    let module = EXTENSIONS.iter().find_map(|end| module.strip_suffix(end)).unwrap_or(module);
    // Deno's specifiers have a version, and some paths lead into a package's build.
    let is_library = !module.starts_with('.');
    let parts = module.split('/').filter(|part| !is_library || !["dist", "esm", "cjs"].contains(part));
    let parts = parts.map(|part| part.rfind('@').filter(|at| *at > 0).map_or(part, |at| &part[..at]));
    let dotted = parts.collect::<Vec<_>>().join(".");
    if module.starts_with('@') { dotted.replacen('.', "/", 1) } else { dotted }
}

/// `@scope/name` and `/inner` of `@scope/name/inner`.
pub fn split_package(module: &str) -> (&str, &str) {
    let end = module.match_indices('/').nth(usize::from(module.starts_with('@')));
    module.split_at(end.map_or(module.len(), |(at, _)| at))
}

/// By specifier. A library has none.
type Files = FxHashMap<Box<str>, Option<Rc<Path>>>;

#[derive(Default)]
pub struct Resolver {
    /// With the paths of tsconfig.json, and without them for a project whose config cannot be read.
    resolvers: OnceCell<[oxc_resolver::Resolver; 2]>,
    known: FxHashMap<UnitId, Files>,
    /// The folders of the packages in the same workspace, by name.
    members: Option<FxHashMap<String, PathBuf>>,
}

impl Resolver {
    fn on_disk(&self, importer: &Path, module: &str) -> Option<PathBuf> {
        let all = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>();
        let options = |tsconfig| ResolveOptions {
            tsconfig,
            extensions: all(&EXTENSIONS),
            extension_alias: vec![
                (".js".to_owned(), all(&[".ts", ".tsx", ".js", ".jsx"])),
                (".mjs".to_owned(), all(&[".mts", ".mjs"])),
                (".cjs".to_owned(), all(&[".cts", ".cjs"])),
            ],
            condition_names: all(&["source", "node", "import", "require"]),
            // Installed packages are libraries.
            modules: Vec::new(),
            symlinks: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        let both =
            || [Some(TsconfigDiscovery::Auto), None].map(|tsconfig| oxc_resolver::Resolver::new(options(tsconfig)));
        let resolvers = self.resolvers.get_or_init(both).iter().skip(usize::from(module.starts_with('.')));
        let mut found = resolvers.filter_map(|resolver| resolver.resolve_file(importer, module).ok());
        found.next().map(oxc_resolver::Resolution::into_path_buf).filter(|path| is_script(path))
    }
}

/// The project's file for a specifier. `None` for a library.
fn file_of(machine: &mut Machine, unit: UnitId, module: &str) -> Option<Rc<Path>> {
    if let Some(known) = machine.host.script.resolver.known.get(&unit).and_then(|own| own.get(module)) {
        return known.clone();
    }
    let importer = machine.host.units.all[unit].path.clone();
    let is_library = module.starts_with("node:") || module.starts_with("@modelcontextprotocol/") || module == "zod";
    let found = (!is_library).then(|| {
        machine.host.script.resolver.on_disk(&importer, module).or_else(|| match module.starts_with('.') {
            true => unwritten(machine, importer.parent()?, module),
            false => in_workspace(machine, module),
        })
    });
    let known = machine.host.script.resolver.known.entry(unit).or_default();
    known.entry(module.into()).or_insert(found.flatten().map(Rc::from)).clone()
}

/// A file that only a patch has so far.
fn unwritten(machine: &mut Machine, folder: &Path, module: &str) -> Option<PathBuf> {
    let stem = EXTENSIONS.iter().find_map(|end| module.strip_suffix(end)).unwrap_or(module);
    let mut files =
        EXTENSIONS.iter().map(|end| crate::source::walk::absolute(folder, Path::new(&[stem, end].concat())));
    files.find(|file| machine.host.units.exists(file))
}

/// A package of the same workspace is read from its source, since it may not be built or linked yet.
fn in_workspace(machine: &mut Machine, module: &str) -> Option<PathBuf> {
    let (root, resolver) = (&machine.host.units.root, &mut machine.host.script.resolver);
    let members = resolver.members.get_or_insert_with(|| crate::source::project::workspace_members(root));
    let (package, inner) = split_package(module);
    let manifest = members.get(package)?.join("package.json");
    let inner = inner.strip_prefix("/dist").unwrap_or(inner);
    [format!("./src{inner}"), format!(".{inner}"), module.to_owned()]
        .iter()
        .find_map(|own| resolver.on_disk(&manifest, own))
}

pub fn import(machine: &mut Machine, unit: UnitId, path: &Name, hops: usize) -> Val {
    let Some((module, name)) = path.strip_prefix('"').and_then(|rest| rest.split_once('"')) else { return UNKNOWN };
    let name = name.strip_prefix('.').unwrap_or(name);
    match (file_of(machine, unit, module), name) {
        (Some(file), WHOLE) => Shape::Module(file).into(),
        (Some(file), _) => member(machine, unit, &file, name, hops),
        (None, _) if module.starts_with('.') => UNKNOWN,
        (None, WHOLE | REQUIRED | DEFAULT) => Shape::External(dotted(module).into()).into(),
        (None, _) => Shape::External(format!("{}.{name}", dotted(module)).into()).into(),
    }
}

fn run(machine: &mut Machine, importer: UnitId, file: &Path) -> Option<(UnitId, ScopeId)> {
    let unit = machine.host.units.load(file)?;
    machine.note_import(importer, unit);
    Some((unit, machine.module_scope(unit)))
}

pub fn member(machine: &mut Machine, importer: UnitId, file: &Rc<Path>, name: &str, hops: usize) -> Val {
    let Some((unit, scope)) = run(machine, importer, file) else { return UNKNOWN };
    let whole = machine.exported(scope, &MODULE_EXPORTS.into(), hops);
    let own = machine.exported(scope, &[EXPORTS, name].concat().into(), hops);
    let own = own.or_else(|| Some(whole.as_ref()?.record()?.get(name)?.widened()));
    let own = own.or_else(|| machine.exported(scope, &name.into(), hops));
    match (own, whole, name) {
        (Some(own), ..) => own,
        (_, Some(whole), DEFAULT | REQUIRED) if whole.record().is_none_or(|map| map.kind != RecordKind::Map) => whole,
        (_, None, DEFAULT | REQUIRED) => Shape::Module(file.clone()).into(),
        (_, Some(whole), DEFAULT | REQUIRED) => whole.widened(),
        (_, Some(whole), _) => machine.member(&whole, &name.into()),
        _ => starred(machine, unit, name, hops),
    }
}

/// A name that comes with `export *`. Only a module whose text may have it is run.
fn starred(machine: &mut Machine, unit: UnitId, name: &str, hops: usize) -> Val {
    for path in machine.star_imports(unit, &name.into()) {
        let file = path.split('"').nth(1).and_then(|module| file_of(machine, unit, module));
        let Some(file) = file.and_then(|file| machine.host.units.read(&file)) else { continue };
        let may_have = || [name, "export *", "__exportStar"].iter().any(|word| file.text.contains(word));
        if crate::source::lang::semantics::prefilter(may_have) {
            let value = machine.resolve(unit, &path, hops + 1);
            if !value.is(&UNKNOWN) {
                return value;
            }
        }
    }
    UNKNOWN
}

/// The names and values that `Object.entries` finds in a module.
pub fn exports(machine: &mut Machine, file: &Rc<Path>, hops: usize) -> Vec<(Name, Val)> {
    let Some((unit, scope)) = run(machine, machine.frame.function.unit, file) else { return Vec::new() };
    let (module, source) = (machine.host.units.all[unit].module.clone(), machine.host.units.all[unit].file.clone());
    let mut all = Vec::new();
    for statement in module.body.iter().filter(|own| source.text[own.at.range()].starts_with("export")) {
        let name = match &statement.step {
            Step::Import(star) if &*star.alias == "*" && hops > 0 => {
                let inner = star.path.split('"').nth(1).and_then(|module| file_of(machine, unit, module));
                all.extend(inner.map(|inner| exports(machine, &inner, hops - 1)).unwrap_or_default());
                continue;
            }
            Step::Import(import) => Some(&import.alias),
            Step::Define(function) => Some(&function.name),
            Step::Class(class) => Some(&class.name),
            Step::Assign { target, .. } => target.last_name(),
            _ => None,
        };
        all.extend(
            name.and_then(|name| Some((name.trim_start_matches(EXPORTS).into(), machine.exported(scope, name, 0)?))),
        );
    }
    all
}

/// Runs a module that is imported for what it does.
pub fn run_for_effect(machine: &mut Machine, statement: &Statement) {
    let (Step::Import(import), unit) = (&statement.step, machine.frame.function.unit) else { return };
    if &*import.alias == FOR_EFFECT
        && let Some(file) = import.path.split('"').nth(1).and_then(|module| file_of(machine, unit, module))
    {
        run(machine, unit, &file);
    }
}

/// Whether the file may run although no import spells it: as a program, with its folder, through `export … from`, or
/// by a computed path.
pub fn may_load(app: &Application, file: &SourceFile, stem: &str) -> bool {
    let spells = |other: &SourceFile| other.path != file.path && other.semantics().strings_with(stem).next().is_some();
    super::DIALECT.launchers.contains(&stem)
        || file.text.starts_with("#!")
        || names(stem).take(1).any(|word| app.candidates(word).any(spells))
        || app.uses_any(&["readdir", "readdirSync", "glob", "globSync"])
        || app.has_code("import", "import(")
}
