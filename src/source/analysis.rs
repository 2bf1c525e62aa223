//! From paths to tools and observations.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::edit::Changes;
use crate::base::error::{Error, Result};
use crate::base::outcome::Observation;
use crate::base::patterns::Patterns;
use crate::base::syntax::Language;
use crate::base::workers;
use crate::source::config::Config;
use crate::source::contract::{Sdk, Version};
use crate::source::excluded::Excluded;
use crate::source::flow::route::Served;
use crate::source::flow::{self, Package, Remark, Sources};
use crate::source::lang::typescript;
use crate::source::preview::Frames;
use crate::source::project::Projects;
use crate::source::{SourceFile, Span, Tool, unread, walk};

/// What to analyse.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    pub paths: Vec<PathBuf>,
    /// The user's `--sdk` options.
    pub sdks: Vec<(Sdk, Version)>,
    /// Files such as tests, which are read for their text and are not searched for tools.
    pub companions: Vec<PathBuf>,
    pub excluded: Patterns,
    /// An editor's texts, which are read in place of the files. Unlike an overlay, they bring no ignored file in.
    pub unsaved: Arc<Changes>,
}

#[derive(Debug, Default)]
pub struct Analysis {
    /// Every source file in scope, and those outside it that a followed value led to.
    pub files: BTreeMap<PathBuf, Arc<SourceFile>>,
    pub tools: Vec<Tool>,
    /// Every exit of every tool, good or bad, and the other facts.
    pub observations: Vec<Observation>,
    /// Each tool with the ways out of it, from which fixes are made.
    pub served: Vec<Served>,
    /// For each package. Only `preview` fills it.
    pub frames: Vec<Vec<Frames>>,
    pub remarks: Vec<Remark>,
    pub config: Config,
    /// The writes to stdout that only a lifespan, a resource or a prompt leads to, and the calls on their way.
    pub in_hooks: FxHashSet<Span>,
    /// What was not checked, though it may bear on a tool.
    pub gaps: Vec<Observation>,
    /// What else could not be read, and which versions were assumed.
    pub notes: Vec<String>,
    pub survey: Box<walk::Survey>,
}

/// Analyses the scope as it would be with `overlay` written.
pub fn analyse(scope: &Scope, overlay: &Changes) -> Result<Analysis> {
    workers::run(|| examine(scope, overlay, false))
}

/// Analyses the scope, and also writes out each tool's frames.
pub fn preview(scope: &Scope) -> Result<Analysis> {
    workers::run(|| examine(scope, &Changes::new(), true))
}

fn examine(scope: &Scope, written: &Changes, previews: bool) -> Result<Analysis> {
    let with_unsaved = || Changes::clone(&scope.unsaved).into_iter().chain(written.clone()).collect();
    let both: Option<Changes> = (!scope.unsaved.is_empty()).then(with_unsaved);
    let overlay = both.as_ref().unwrap_or(written);
    let walk::Loaded { mut files, mut named_as_tests, mut skipped, survey } = walk::load(&scope.paths, overlay)?;
    let is_only_open = |path: &PathBuf| {
        let is_wanted = || written.contains_key(path) || scope.paths.contains(path) || survey.has_passed(path);
        scope.unsaved.contains_key(path) && path.exists() && !is_wanted()
    };
    files.retain(|file| !is_only_open(&file.path));
    named_as_tests.retain(|file| !is_only_open(&file.path));
    super::lang::python::false_tests::add_false_tests(&mut files, named_as_tests);
    let working_folder = std::env::current_dir().map_err(|cause| Error::io("read", Path::new("."), cause))?;
    let projects = Projects::new(&scope.sdks, overlay);
    let excluded = Excluded::new(&scope.excluded);
    let roots = Roots::new(scope, &projects, working_folder.clone());
    let absolute = |path: &Path| walk::absolute(&roots.working_folder, path);
    typescript::files::keep_servers(&mut files, &mut skipped, &roots.named, &|path| roots.of(path), &absolute);
    let sources = Sources::new(&files, overlay, working_folder);
    let mut packages = packages(scope, &files, &roots);
    packages.retain(|package| !excluded.has_all_of(package));
    // With the largest packages first, the workers finish together.
    let mut by_size: Vec<_> = packages.iter().enumerate().collect();
    by_size.sort_by_cached_key(|(_, package)| Reverse(package.files.iter().map(|file| file.text.len()).sum::<usize>()));
    let examine = |(position, package)| (position, flow::examine(package, &sources, &projects, previews));
    let reports: BTreeMap<_, _> = by_size.into_iter().par_bridge().map(examine).collect();

    crate::base::secrets::learn_constants(reports.values().flat_map(|report| &report.files));
    let files = files.iter().map(|file| (file.path.clone(), file.clone())).collect();
    let mut analysis = Analysis { files, survey: Box::new(survey), ..Analysis::default() };
    let mut imported = Vec::new();
    for report in reports.into_values() {
        analysis.files.extend(report.files.into_iter().map(|file| (file.path.clone(), file)));
        analysis.tools.extend(report.tools);
        analysis.observations.extend(report.observations);
        analysis.served.extend(report.served);
        analysis.frames.push(report.frames);
        analysis.remarks.extend(report.remarks);
        analysis.gaps.extend(report.gaps);
        analysis.in_hooks.extend(report.in_hooks);
        analysis.config.absorb(report.config);
        skipped.extend(report.skipped);
        imported.extend(report.imported);
    }
    for path in &scope.companions {
        if !analysis.files.contains_key(path) {
            analysis.files.insert(path.clone(), Arc::new(walk::read(path, overlay)?));
        }
    }
    analysis.tools.sort_by(|a, b| (&a.at.file, a.at.line, &a.name).cmp(&(&b.at.file, b.at.line, &b.name)));
    analysis.tools.dedup_by(|a, b| a.name == b.name && a.at == b.at);
    excluded.remove_from(&mut analysis);
    unread::weigh(&mut analysis, skipped, imported, scope, &sources);
    let assumed: BTreeSet<_> = analysis.tools.iter().map(|tool| tool.target).filter(|target| target.assumed).collect();
    analysis.notes.extend(projects.take_notes());
    analysis.notes.extend(assumed.iter().map(|target| {
        format!("assuming {target}, since no file pins the version; say which with --sdk {}@VERSION", target.sdk.name())
    }));
    let mut seen = BTreeSet::new();
    analysis.notes.retain(|note| seen.insert(note.clone()));
    Ok(analysis)
}

type FolderAndLanguage = (OsString, Option<Language>);

/// Finds the package of a file.
struct Roots<'a> {
    projects: &'a Projects<'a>,
    working_folder: PathBuf,
    /// The absolute paths that the user has named.
    named: Arc<[PathBuf]>,
    /// The files of one folder and language have the same build file.
    built: RwLock<FxHashMap<FolderAndLanguage, Option<PathBuf>>>,
}

impl<'a> Roots<'a> {
    fn new(scope: &Scope, projects: &'a Projects<'a>, working_folder: PathBuf) -> Self {
        let named = scope.paths.iter().map(|named| walk::absolute(&working_folder, named)).collect();
        Self { projects, working_folder, named, built: RwLock::default() }
    }

    /// The absolute folder of its build file, or else the named folder around it.
    fn of(&self, file: &Path) -> PathBuf {
        let unbuilt = || {
            let path = walk::absolute(&self.working_folder, file);
            let folder = self.named.iter().find(|named| path.starts_with(named) && **named != path);
            folder.map(PathBuf::as_path).or(path.parent()).unwrap_or(&path).to_owned()
        };
        let key = (file.parent().unwrap_or(file).into(), Language::of(file));
        let known = self.built.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        let built = known.unwrap_or_else(|| {
            let root = self.projects.package_root(file).map(|root| walk::absolute(&self.working_folder, &root));
            self.built.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(root).clone()
        });
        built.unwrap_or_else(unbuilt)
    }
}

fn packages(scope: &Scope, files: &[Arc<SourceFile>], roots: &Roots) -> Vec<Package> {
    let mut grouped: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (root, file) in files.par_iter().map(|file| roots.of(&file.path)).collect::<Vec<_>>().into_iter().zip(files) {
        grouped.entry((root, file.language)).or_default().push(file.clone());
    }
    grouped
        .into_iter()
        .map(|((root, language), files)| Package {
            root,
            named: roots.named.clone(),
            language,
            files,
            excluded: scope.excluded.clone(),
        })
        .collect()
}
