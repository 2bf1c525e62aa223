//! What mcpfix knows of one SDK.

use std::ops::Range;

use super::{Registers, Repair, Sdk};
use crate::base::syntax::Language;
use crate::machine::ir::Class;
use crate::source::SourceFile;
use crate::source::contract::{Contract, Layer, Target, Version, json_rpc};
use crate::source::flow::servers::{Application, Unregistered};

pub struct Descriptor {
    /// As `--sdk` takes it, and as reports show it.
    pub name: &'static str,
    /// `None` for servers without an SDK, which exist in every language.
    pub language: Option<Language>,
    /// The protocol's own project publishes it.
    pub is_official: bool,
    /// Its names in build files: a PyPI name, `group:artifact` or `npm:name`. A `*` at the end stands for any ending.
    pub packages: &'static [&'static str],
    /// The last release of each minor version, oldest first, with spaces between them.
    pub releases: &'static str,
    /// What shows a file's version, where no build file gives it.
    pub spellings: &'static [Spelling],
    /// The modules or packages whose import shows it.
    pub imports: &'static [&'static str],
    /// Those of its modules that a client has no use for.
    pub server_imports: &'static [&'static str],
    /// Handlers build their results from its classes, so each file that imports it is read.
    pub has_result_types: bool,
    pub base: Option<Base>,
    pub registers: &'static [Registers],
    /// A framework's server class, as `module:Class`, if `lang/python/api/names.txt` lists its keywords.
    pub listed_server: Option<&'static str>,
    /// In these releases, a decorator such as `tool` gives an object that cannot be called in place of the function.
    pub replaces_functions: Range<Version>,
    /// Why the application does not offer the annotated methods of this class as tools, if it surely does not.
    pub unwired: fn(&Application, &SourceFile, &Class, Layer) -> Option<Unregistered>,
    /// The calls that start an application whose settings, and not its code, choose the transport.
    pub starters: &'static [&'static str],
    /// What becomes of each return and throw.
    pub contract: fn(Layer) -> &'static dyn Contract,
    /// What a built-in fix may write.
    pub repair: fn(Target, Layer) -> Repair,
    /// The dotted path of each class that a patch may newly import from it. The guard refuses other exceptions.
    pub importable: &'static [&'static str],
    /// The command of the SDK's own makers that takes a server to its next major version.
    pub upgraded_by: Option<&'static str>,
}

impl Descriptor {
    /// Says nothing. A folder takes from it each field that it leaves out.
    pub const EMPTY: Self = Self {
        name: "",
        language: None,
        is_official: false,
        packages: &[],
        releases: "",
        spellings: &[],
        imports: &[],
        server_imports: &[],
        has_result_types: false,
        base: None,
        registers: &[],
        listed_server: None,
        replaces_functions: Version(0, 0, 0)..Version(0, 0, 0),
        unwired: |_, _, _, _| None,
        starters: &[],
        contract: |_| &json_rpc::JsonRpc,
        repair: |_, _| Repair::NONE,
        importable: &[],
        upgraded_by: None,
    };
}

/// Imports and fragments of code that came or went with one version.
pub struct Spelling {
    pub change: Change,
    pub version: Version,
    pub imports: &'static [&'static str],
    pub code: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Added,
    /// Added, and every server uses one of them from then on. A file that has none is taken to be older.
    Required,
    Removed,
}

/// How a framework stands to the SDK below it.
#[derive(Clone, Copy)]
pub enum Base {
    /// Each release brings one version. `version` gets the release as a build file spells it, such as `1.0.0-M6`.
    Brings { sdk: Sdk, version: fn(&str) -> Option<Version> },
    /// Releases from `own` on need the SDK from `needs` on. Earlier ones need an earlier SDK.
    Follows { sdk: Sdk, own: Version, needs: Version },
    /// It ships its own edition of the SDK's classes, in dependencies whose names hold `part`.
    Replaces { sdk: Sdk, part: &'static str },
}
