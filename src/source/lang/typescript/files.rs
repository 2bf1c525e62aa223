//! Which scripts are worth analysing. Most in a repository belong to a web page, a build or a test.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::error::Error;
use crate::base::syntax::Language;
use crate::source::SourceFile;
use crate::source::sdk::Sdk;
use crate::source::skipped::{Cause, Skipped, legible};

/// Parts of a file's name, between dots.
const MARKS: &[&str] = &["d", "min", "bundle", "test", "spec", "e2e", "stories", "bench"];
const TEST_FOLDERS: &[&str] =
    &["__tests__", "__mocks__", "__fixtures__", "testHelpers", "test-helpers", "testUtils", "test-utils"];
const OUTPUT_FOLDERS: &[&str] = &["dist", "build", "out", "coverage"];
/// No person writes lines that are longer on average.
const MINIFIED_LINE_BYTES: usize = 400;
const MINIFIED_FILE_BYTES: usize = 16 << 10;
/// Words of the official SDK, which stay in a bundle that holds it.
const BUNDLED: &str = "StdioServerTransport already started";

pub fn is_script(path: &Path) -> bool {
    Language::of(path) == Some(Language::TypeScript)
}

/// Whether it is a script whose name shows it to be a test, a bundle or declarations.
pub fn is_passed_over(path: &Path) -> bool {
    let is_named_so = || {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        stem.split('.').skip(1).any(|part| MARKS.contains(&part))
            || stem.split(['-', '_']).next() == Some("test")
            || path.iter().any(|folder| TEST_FOLDERS.iter().any(|own| folder == *own))
    };
    is_script(path) && is_named_so()
}

pub fn is_test(path: &Path) -> bool {
    let is_built =
        || ["d", "min", "bundle"].iter().any(|mark| path.with_extension("").extension() == Some(mark.as_ref()));
    is_passed_over(path) && !is_built()
}

/// A search in raw text for the import of a server, or for code that takes `tools/call`. A client only sends that.
fn may_serve(text: &str) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let roots = Sdk::of_language(Language::TypeScript).flat_map(|sdk| sdk.about().server_imports);
        let roots = roots.chain(super::unseen::FRAMEWORKS);
        let folder = r"(?:@[\w.^~]+)?(?:/dist/\w+)?/";
        let imports = roots.map(|root| format!(r#"["':]{}["'/@]"#, root.replace('.', folder)));
        // In a workspace, another package may make the server.
        let imports = imports.chain([r#"\.registerTool\(\s*["']"#.to_owned()]);
        let by_hand = r#"(?:case|=)\s*["'`]tools/call["'`]|["'`]tools/call["'`]\]?\s*[:(=]|(?:CALL\w*\s*:|\()\s*["'`]tools/call["'`]\s*(?:[,}]\s*(?:async|\(|function|[A-Z_]+:|\n))"#;
        Regex::new(&format!("(?-u){}|{by_hand}", imports.collect::<Vec<_>>().join("|"))).expect("the pattern is valid")
    });
    let has = |word: &str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    (has("modelcontextprotocol") || has("mcp") || has("tools/call")) && SIGN.is_match(text)
}

/// Leaves out the scripts of each package that holds no server, and what a build has made of the others. A client and a
/// file that the user has named always stay.
pub fn keep_servers(
    files: &mut Vec<Arc<SourceFile>>,
    skipped: &mut Vec<Skipped>,
    named: &[PathBuf],
    root_of: &(dyn Fn(&Path) -> PathBuf + Sync),
    absolute: &(dyn Fn(&Path) -> PathBuf + Sync),
) {
    let is_named = |path: &Path| named.contains(&absolute(path));
    let is_source = |file: &SourceFile| {
        let is_minified = file.text.len() > MINIFIED_FILE_BYTES
            && file.text.len() / file.lines.line(file.text.len()) > MINIFIED_LINE_BYTES;
        !is_javascript(&file.path) || !(is_minified || file.path.with_extension("ts").exists())
    };
    let is_output = |path: &Path, root: &Path| is_built(&absolute(path), root);
    // For each package that serves, whether it does so only in what a build has made.
    let mut serving = FxHashMap::<PathBuf, bool>::default();
    let scripts = files.par_iter().filter(|file| file.language == Language::TypeScript);
    let servers: Vec<&Path> = scripts.filter(|it| may_serve(&it.text) && is_source(it)).map(|it| &*it.path).collect();
    let unread = skipped.iter().flat_map(Skipped::files).filter(|path| is_script(path));
    for path in unread.filter(|path| legible(path).is_some_and(|text| may_serve(&text))).map(|it| &**it).chain(servers)
    {
        let root = root_of(path);
        let is_made = is_output(path, &root);
        *serving.entry(root).or_insert(true) &= is_made;
    }
    serving.retain(|root, is_built| !*is_built || named.iter().any(|named| named.starts_with(root)));
    // A server that is only there as a bundle cannot be checked.
    let is_lost = |file: &&Arc<SourceFile>| {
        let is_packed = || file.text.contains(BUNDLED) || (!is_source(file) && may_serve(&file.text));
        let is_alone = |root: PathBuf| {
            !serving.contains_key(&root)
                && (!is_output(&file.path, &root) || named.iter().any(|it| it.starts_with(&root)))
        };
        is_javascript(&file.path) && is_packed() && !is_named(&file.path) && is_alone(root_of(&file.path))
    };
    let as_skipped = |file: &Arc<SourceFile>| {
        let why =
            Error::new(format!("{} is minified or bundled", file.path.display()), "name the folder of its source");
        Skipped::new(&file.path, why, Cause::Unreadable)
    };
    let lost: Vec<Skipped> = files.par_iter().filter(is_lost).map(as_skipped).collect();
    let is_client = |file: &SourceFile| {
        super::client::may_call_tools(file) && is_source(file) && !is_output(&file.path, &root_of(&file.path))
    };
    let is_wanted = |path: &Path| {
        let root = (!serving.is_empty()).then(|| root_of(path));
        root.is_some_and(|root| serving.get(&root).is_some_and(|is_built| *is_built || !is_output(path, &root)))
    };
    let is_unwanted = |file: &&Arc<SourceFile>| {
        let is_needed = || (is_wanted(&file.path) && is_source(file)) || is_named(&file.path) || is_client(file);
        file.language == Language::TypeScript && !is_needed()
    };
    let unwanted: FxHashSet<PathBuf> = files.par_iter().filter(is_unwanted).map(|file| file.path.clone()).collect();
    files.retain(|file| !unwanted.contains(&file.path));
    let counts = |path: &Path| !is_script(path) || is_named(path) || is_wanted(path);
    skipped.retain_mut(|one| match &mut one.cause {
        Cause::Link(behind) => {
            behind.retain(|path| counts(path));
            !behind.is_empty()
        }
        _ => counts(&one.at.file),
    });
    skipped.extend(lost);
}

/// Whether a build has made the script at this absolute path.
pub fn is_built(path: &Path, root: &Path) -> bool {
    let mut folders = path.strip_prefix(root).into_iter().flat_map(Path::iter);
    is_javascript(path)
        && (folders.any(|folder| OUTPUT_FOLDERS.iter().any(|own| folder == *own))
            || path.with_extension("d.ts").exists())
}

fn is_javascript(path: &Path) -> bool {
    path.extension().is_some_and(|end| ["js", "mjs", "cjs"].iter().any(|own| end == *own))
}
