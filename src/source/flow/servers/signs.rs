//! Signs in code that it may register a tool or serve. They choose what runs at start-up. A comment is never a sign.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::syntax::Language;
use crate::base::text;
use crate::machine::ir::Extent;
use crate::machine::value::Site;
use crate::source::SourceFile;
use crate::source::contract::Layer;
use crate::source::flow::Machine;
use crate::source::lang::semantics::prefilter;
use crate::source::lang::{Dialect, SignsByLanguage};
use crate::source::sdk::{self, Method, Registers, Sdk};

/// A longer key is taken to be that of an assignment.
const MAX_KEY_BYTES: usize = 200;

pub enum Sign {
    /// These whole tokens in a row.
    Tokens(String),
    /// Code that is spelt so. It may start or end inside a name, and `\n` at its start is the start of a line.
    Spelling(String),
    /// These tokens, which end in `[`, where the entry gets a value.
    EntrySet(String),
    /// A string literal that holds this.
    InString(String),
}

pub struct Signs {
    all: Vec<Sign>,
    /// Matches each text that has a sign, and some others.
    rough: Regex,
}

impl Sign {
    pub fn tokens(pattern: &str) -> Self {
        Self::Tokens(pattern.to_owned())
    }

    pub fn spelt(code: &str) -> Self {
        Self::Spelling(code.to_owned())
    }

    fn rough(&self) -> String {
        match self {
            Self::Tokens(pattern) | Self::EntrySet(pattern) => {
                // Comments may stand between tokens, but nobody puts one after a dot.
                let name = text::names(pattern).max_by_key(|name| name.len()).unwrap_or_default();
                let dot = if pattern.contains(&format!(".{name}")) { r"\." } else { "" };
                format!(r"{dot}{}(?-u:\b)", regex::escape(name))
            }
            Self::Spelling(code) => match code.strip_prefix('\n') {
                Some(line) => format!("(?m:^){}", regex::escape(line)),
                None => regex::escape(code),
            },
            Self::InString(part) => regex::escape(part),
        }
    }

    fn places(&self, file: &SourceFile) -> Vec<usize> {
        match self {
            Self::Tokens(pattern) => file.semantics().find_code(pattern).map(|found| found.start).collect(),
            Self::EntrySet(pattern) => {
                let entries = file.semantics().find_code(pattern);
                entries.filter(|found| is_set(file, found.end)).map(|found| found.start).collect()
            }
            Self::InString(part) => file.semantics().strings_with(part).map(|(at, _)| at).collect(),
            Self::Spelling(code) => {
                let name = text::names(code).last().unwrap_or_default();
                let (before, after) = code.rsplit_once(name).unwrap_or_default();
                let fits = |(at, found): &(usize, &str)| {
                    let starts =
                        found.starts_with(name) && (file.text[..*at].ends_with(before) || (*at, before) == (0, "\n"));
                    let ends = found.ends_with(name) && file.text[at + found.len()..].starts_with(after);
                    (before.is_empty() || starts) && (after.is_empty() || ends)
                };
                file.semantics().names_with(name).filter(fits).map(|(at, _)| at).collect()
            }
        }
    }
}

/// Whether an assignment follows the key that starts here, and any cast around the entry.
fn is_set(file: &SourceFile, key: usize) -> bool {
    let end = file.text.floor_char_boundary(key + MAX_KEY_BYTES);
    let (code, mut depth) = (file.semantics().without_comments(key..end), 1);
    let closes = |c: char| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    };
    code.split_once(closes).is_none_or(|(_, rest)| {
        let rest = rest.trim_start();
        let rest =
            rest.strip_prefix("as ").and_then(|cast| cast.split_once(')')).map_or(rest, |(_, rest)| rest.trim_start());
        rest.starts_with('=') && !rest.starts_with("==")
    })
}

impl Signs {
    pub fn new(all: impl IntoIterator<Item = Sign>) -> Self {
        let all: Vec<Sign> = all.into_iter().collect();
        let rough = all.iter().map(Sign::rough).collect::<Vec<_>>().join("|");
        Self { all, rough: Regex::new(&rough).expect("escaped words are a valid pattern") }
    }

    pub fn spelt(all: &[&str]) -> Self {
        Self::new(all.iter().map(|code| Sign::Spelling((*code).to_owned())))
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// A search in raw text, to choose the files that are worth parsing.
    pub fn may_be_in(&self, text: &str) -> bool {
        self.rough.is_match(text)
    }

    pub fn are_in(&self, file: &SourceFile) -> bool {
        prefilter(|| self.may_be_in(&file.text)) && self.all.iter().any(|sign| !sign.places(file).is_empty())
    }

    fn places(&self, file: &SourceFile) -> Vec<usize> {
        let signs = if prefilter(|| self.may_be_in(&file.text)) { &self.all[..] } else { &[] };
        signs.iter().flat_map(|sign| sign.places(file)).collect()
    }
}

fn signs_of(way: &Registers) -> Vec<Sign> {
    let spellings = match way {
        Registers::Pair { method } => return vec![Sign::Tokens(format!(".{method}("))],
        Registers::Annotation(sdk::Annotation { name, .. }) | Registers::Decorator { name, .. } => {
            vec![format!("@{name}")]
        }
        Registers::Server { class, layer: Layer::HighLevel } => vec![format!("{class}("), format!("{class}[")],
        Registers::Member(name, Method::Tool) => "(<\n\r #".chars().map(|next| format!(".{name}{next}")).collect(),
        Registers::Member(code, Method::AddTool | Method::Router | Method::ToolList)
        | Registers::Factory { owner: code, .. }
        | Registers::Paired { owner: code, .. }
        | Registers::Description { class: code, .. }
        | Registers::Specification { ending: code, .. }
        | Registers::Sign(code) => vec![(*code).to_owned()],
        _ => Vec::new(),
    };
    spellings.into_iter().map(Sign::Spelling).collect()
}

/// Code with one of these may register tools or make a server.
pub fn registering(language: Language) -> &'static Signs {
    static SIGNS: SignsByLanguage = SignsByLanguage::new(|language| {
        let spelt = Dialect::of(language).tool_marks.iter().chain(&["inputSchema"]).map(|code| Sign::spelt(code));
        let protocol = ["tools/call", "inputSchema"].map(|word| Sign::InString(word.to_owned()));
        sdk::registrations(language).flat_map(|(_, way)| signs_of(way)).chain(spelt).chain(protocol).collect()
    });
    SIGNS.of(language)
}

/// Code with one of these may start a server that it got from elsewhere.
pub static SERVING: LazyLock<Signs> = LazyLock::new(|| {
    let usual = ["mcp.run", "server.run", "app.run", "in sys.stdin", "sys.stdin.readline"];
    let starters = Sdk::all().flat_map(|sdk| sdk.about().starters);
    let starters = starters.map(|starter| Sign::Tokens((*starter).to_owned()));
    Signs::new(usual.map(|code| Sign::Spelling(code.to_owned())).into_iter().chain(starters))
});

/// Whether the file's start-up code is worth running.
pub fn is_entry(file: &SourceFile) -> bool {
    registering(file.language).are_in(file) || SERVING.are_in(file) || is_talking_launcher(file)
}

/// Whether the file is named like a launcher and prints. It may start the server through a function of any name.
pub fn is_talking_launcher(file: &SourceFile) -> bool {
    static PRINTS: SignsByLanguage = SignsByLanguage::new(|language| vec![Sign::tokens(Dialect::of(language).print)]);
    let is_named = |name: &&str| file.path.file_stem().is_some_and(|stem| stem == *name);
    Dialect::of(file.language).launchers.iter().any(is_named) && PRINTS.of(file.language).are_in(file)
}

/// Whether the file imports an SDK whose result types a handler may build.
pub fn imports_sdk(file: &SourceFile) -> bool {
    with_result_types(file.language).any(|root| file.semantics().refers_to(root))
}

/// The roots of those SDKs.
fn with_result_types(language: Language) -> impl Iterator<Item = &'static str> {
    Sdk::of_language(language).filter(|sdk| sdk.about().has_result_types).flat_map(|sdk| sdk.about().imports).copied()
}

/// A search in raw text for the files that `imports_sdk` may hold for.
pub fn may_import_sdk(file: &SourceFile) -> bool {
    static IMPORTS: SignsByLanguage = SignsByLanguage::new(|language| {
        let spelt = |root| Dialect::of(language).import_leads.iter().map(move |lead| format!("{lead}{root}"));
        with_result_types(language).flat_map(spelt).map(Sign::Spelling).collect()
    });
    let signs = IMPORTS.of(file.language);
    !signs.is_empty() && signs.may_be_in(&file.text)
}

/// Whether code that cannot be parsed shows any sign of a tool or of an MCP server. Here only the raw text is at hand.
pub fn may_hold_tools(language: Language, text: &str) -> bool {
    let mut of_servers = Sdk::all().flat_map(|sdk| sdk.about().server_imports).chain(&["tools/list"]);
    // A client lists and calls tools, and a web application runs too.
    let own = text.replace("session.call_tool", "").replace("session.list_tools", "");
    registering(language).may_be_in(&own)
        || of_servers.any(|sign| text.contains(sign))
        || (SERVING.may_be_in(text) && text.to_lowercase().contains("mcp"))
}

impl Machine<'_> {
    /// Whether the code at `site` has one of the signs. A module's own site stands for its whole file.
    pub fn shows(&self, site: Site, signs: &'static Signs) -> bool {
        self.has_place(site, signs.rough.as_str(), |file| signs.places(file))
    }

    /// Whether the code at `site` has these tokens in a row.
    pub fn has_code(&self, site: Site, pattern: &'static str) -> bool {
        self.has_place(site, pattern, |file| file.semantics().find_code(pattern).map(|found| found.start).collect())
    }

    pub fn may_register(&self, site: Site) -> bool {
        self.shows(site, registering(self.host.units.all[site.unit].file.language))
    }

    /// The code at `site`, with a space for each comment.
    pub fn code(&self, site: Site) -> String {
        self.host.units.all[site.unit].file.semantics().without_comments(site.at.range())
    }

    /// Each file is searched once for each `key`, however many of its functions are asked about.
    fn has_place(&self, site: Site, key: &'static str, find: impl FnOnce(&SourceFile) -> Vec<usize>) -> bool {
        let mut known = self.host.registry.places.borrow_mut();
        let places = known.entry((site.unit, key)).or_insert_with(|| {
            let mut places = find(&self.host.units.all[site.unit].file);
            places.sort_unstable();
            places
        });
        let Range { start, end } = if site.at == Extent::default() { 0..usize::MAX } else { site.at.range() };
        places.get(places.partition_point(|at| *at < start)).is_some_and(|at| *at < end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_makes_a_file_an_entry() {
        for (name, code, expected) in [
            ("a.py", "@app.tool\ndef f(): pass", true),
            ("a.py", "@app.tool# why\ndef f(): pass", true),
            ("a.py", "app = AuthFastMCP('a')", true),
            ("a.py", "my_mcp.run_async()", true),
            ("a.py", "if method == 'tools/call': pass", true),
            ("a.py", "from app.tools import f", false),
            ("a.py", "# @app.tool() and mcp.run() answer tools/call\nx = 1", false),
            ("a.py", "'''Call add_tool, then mcp.run().'''\nx = 'FastMCP()'", false),
            ("A.java", "class A { void f() { server.tool /* why */ (a, b); } }", true),
            ("A.java", "class A { void f() { SpringApplication // why\n.run(A.class); } }", true),
            ("A.java", "/** Has no @Tool and no McpServer. */ class A { String s = \"@Tool\"; }", false),
        ] {
            let file = SourceFile::new(name.into(), Language::of(name.as_ref()).unwrap(), code.to_owned());
            assert_eq!(is_entry(&file), expected, "{code}");
        }
    }
}
