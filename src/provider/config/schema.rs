//! Keys that Codex does not know, keys in the wrong table, and values of the wrong kind.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::str::FromStr;
use std::sync::LazyLock;
use std::time::Duration;

use serde::Deserialize;

use super::document::{Node, Value, quoted};
use super::fault::Fault;
use super::key::KEEP_KEY;
use super::{credentials, pasted};
use crate::base::edit::Edit;
use crate::base::finding::Severity;

static SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| toml::from_str(include_str!("keys.toml")).expect("keys.toml is valid"));

/// Tables that take no string of their own, so that one which is appended there stops Codex.
const WITHOUT_STRINGS: [&str; 6] = ["agents", "apps", "features", "marketplaces", "permissions", "plugins"];
/// Tables that may hold any name.
const FREE_TABLES: [&str; 2] = ["desktop", "responses_api_metadata"];
/// Tables whose own keys `check` goes through.
const CHECKED_TABLES: [&str; 6] = ["auth", "capabilities", "mcp_servers", "model_providers", "oauth", "projects"];
/// With those that start with `model_`, the top-level keys that no other table of Codex has as a string.
const OFTEN_APPENDED: [&str; 6] =
    ["model", "openai_base_url", "approval_policy", "sandbox_mode", "web_search", "personality"];
/// A provider's keys that no other table has.
const OF_PROVIDERS: [&str; 4] = ["base_url", "env_key", "wire_api", "requires_openai_auth"];
/// Without these the request goes elsewhere, or to another model.
const ROUTING: [&str; 3] = ["model", "model_provider", "openai_base_url"];

#[derive(Deserialize)]
struct Schema {
    top: Keys,
    provider: Keys,
    auth: Keys,
    mcp_server: Keys,
    mcp_oauth: Keys,
    mcp_tool: Keys,
    capabilities: Keys,
    project: Keys,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keys {
    kinds: BTreeMap<Kind, Vec<String>>,
    choices: BTreeMap<String, Vec<String>>,
    /// For an array of strings, what each may be.
    item_choices: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    String,
    Integer,
    Positive,
    Port,
    Number,
    Boolean,
    Strings,
    Array,
    /// A table of strings.
    Map,
    Table,
    Tables,
    Unchecked,
}

impl Keys {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.kinds.values().flatten().chain(self.choices.keys()).map(String::as_str)
    }

    fn has(&self, key: &str) -> bool {
        self.names().any(|name| name == key)
    }

    fn leaves_unchecked(&self, key: &str, node: &Node) -> bool {
        match self.kind(key) {
            Some(Kind::Unchecked) => true,
            Some(kind @ (Kind::Table | Kind::Tables)) => !is_checked(key, kind) && node.entries().next().is_some(),
            Some(_) => false,
            None => self.choices.contains_key(key) && node.is_table(),
        }
    }

    fn kind(&self, key: &str) -> Option<Kind> {
        self.kinds.iter().find(|(_, names)| names.iter().any(|name| name == key)).map(|(kind, _)| *kind)
    }
}

/// A server's `tools` are checked, and the top-level table of that name is not.
fn is_checked(key: &str, kind: Kind) -> bool {
    CHECKED_TABLES.contains(&key) || (key, kind) == ("tools", Kind::Tables)
}

/// Whose keys a table holds, which tells what is out of place in it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Codex,
    /// Codex does not know the table, so nothing in it has an effect.
    Nobody,
    Profile,
    Query,
    Variables,
}

struct Checker<'a> {
    root: &'a Node,
    faults: &'a mut Vec<Fault>,
    unchecked: Vec<String>,
}

/// Gives the keys whose values only Codex can judge.
pub fn check(root: &Node, faults: &mut Vec<Fault>) -> Vec<String> {
    let mut checker = Checker { root, faults, unchecked: Vec::new() };
    checker.table("", root, &SCHEMA.top, "config-syntax");
    for (id, provider) in root.entries_at("model_providers") {
        checker.table(&format!("model_providers.{id}"), provider, &SCHEMA.provider, "provider");
        if let Some(auth) = provider.get("auth") {
            checker.table(&format!("model_providers.{id}.auth"), auth, &SCHEMA.auth, "provider");
        }
        if let Some(table) = provider.get("capabilities") {
            checker.table(&format!("model_providers.{id}.capabilities"), table, &SCHEMA.capabilities, "provider");
        }
    }
    for (name, server) in root.entries_at("mcp_servers") {
        checker.table(&format!("mcp_servers.{name}"), server, &SCHEMA.mcp_server, "mcp-server");
        if let Some(oauth) = server.get("oauth") {
            checker.table(&format!("mcp_servers.{name}.oauth"), oauth, &SCHEMA.mcp_oauth, "mcp-server");
        }
        for (tool, table) in server.entries_at("tools") {
            checker.table(&format!("mcp_servers.{name}.tools.{tool}"), table, &SCHEMA.mcp_tool, "mcp-server");
        }
    }
    for (path, project) in root.entries_at("projects") {
        checker.table(&format!("projects.{}", quoted(path)), project, &SCHEMA.project, "config-syntax");
    }
    checker.unchecked
}

impl Checker<'_> {
    fn table(&mut self, path: &str, table: &Node, keys: &Keys, rule: &'static str) {
        for (key, node) in table.entries() {
            let inner_path = if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
            if keys.leaves_unchecked(key, node) {
                self.unchecked.push(inner_path.clone());
            }
            if let Some(choices) = keys.choices.get(key) {
                self.faults.extend(wrong_choice(key, node, choices, rule));
            } else if let Some(kind) = keys.kind(key) {
                self.kind(key, node, kind, rule);
                if let Some(choices) = keys.item_choices.get(key) {
                    self.faults.extend(node.items().iter().filter_map(|item| wrong_choice(key, item, choices, rule)));
                }
                let owner = match key {
                    "profiles" => Owner::Profile,
                    "query_params" => Owner::Query,
                    "env" => Owner::Variables,
                    _ => Owner::Codex,
                };
                if !is_checked(key, kind) && !FREE_TABLES.contains(&key) {
                    self.appended(&inner_path, node, owner);
                }
            } else if SCHEMA.top.has(key) && !node.is_table() {
                self.faults.push(self.below_table(path, key, node));
            } else if (path.is_empty() && (SCHEMA.provider.has(key) || credentials::is_key_field(key)))
                || (OF_PROVIDERS.contains(&key) && table.get("url").or(table.get("command")).is_some())
            {
                self.faults.push(self.outside_provider(path, key, node));
            } else {
                let fault = unknown(key, node, table, keys);
                // The keys of a misspelt table are in place once it is renamed.
                let is_invented = fault.fix.is_empty();
                self.faults.push(fault);
                if is_invented {
                    self.appended(&inner_path, node, Owner::Nobody);
                }
            }
        }
    }

    /// Looks in a table whose own keys go unchecked for lines that belong at the top or to a provider.
    fn appended(&mut self, path: &str, table: &Node, owner: Owner) {
        table.items().iter().for_each(|item| self.appended(path, item, owner));
        for (key, node) in table.entries() {
            let is_only_of_top = (OFTEN_APPENDED.contains(&key) && node.text().is_some()) || key.starts_with("model_");
            let is_of_top = SCHEMA.top.has(key)
                && match owner {
                    Owner::Nobody => true,
                    Owner::Profile => false,
                    Owner::Query => is_only_of_top && key != "model",
                    Owner::Codex | Owner::Variables => is_only_of_top,
                };
            let mut fault = if node.is_table() || node.items().iter().any(Node::is_table) {
                self.appended(&format!("{path}.{key}"), node, owner);
                continue;
            } else if is_of_top {
                self.below_table(path, key, node)
            } else if OF_PROVIDERS.contains(&key) && owner != Owner::Variables {
                self.outside_provider(path, key, node)
            } else {
                continue;
            };
            if owner == Owner::Nobody && path.contains('.') {
                // It may be one of several sets of values that another program keeps here.
                fault.fix.clear();
                fault.finding.severity = Severity::Warning;
            }
            let is_alone = || !table.entries().any(|(other, _)| other != key && SCHEMA.top.has(other));
            if owner == Owner::Variables && key == "model" && is_alone() {
                // The server may read a variable of this name, so only the user can say that it should go.
                fault.fix.clear();
            }
            let is_refused = WITHOUT_STRINGS.contains(&path) && node.text().is_some();
            self.faults.push(if is_refused { as_refused(fault) } else { fault });
        }
    }

    fn kind(&mut self, key: &str, node: &Node, kind: Kind, rule: &'static str) {
        let (wanted, inner) = match (kind, &node.value) {
            (Kind::Strings, Value::Array(items)) => {
                return items.iter().for_each(|item| self.kind(key, item, Kind::String, rule));
            }
            (Kind::Map, Value::Table(_)) => {
                return node.entries().for_each(|(key, entry)| self.kind(key, entry, Kind::String, rule));
            }
            (Kind::Tables, Value::Table(_)) if node.entries().all(|(_, entry)| entry.is_table()) => return,
            (Kind::Tables, _) => {
                let message = format!("each entry of `{key}` is a table with a name of its own");
                let help = format!("write the header as [{key}.NAME], in single brackets");
                return self
                    .faults
                    .push(Fault::error(rule, message, help).at(node).hiding("base_url").fatal_to_codex());
            }
            (Kind::Number, Value::Other)
                if node.number().is_some_and(|number| Duration::try_from_secs_f64(number).is_ok()) =>
            {
                return;
            }
            (Kind::Unchecked, _)
            | (Kind::Array, Value::Array(_))
            | (Kind::String, Value::Text(_))
            | (Kind::Integer, Value::Integer(0..))
            | (Kind::Positive, Value::Integer(1..))
            | (Kind::Port, Value::Integer(0..=65535))
            | (Kind::Number, Value::Integer(0..))
            | (Kind::Boolean, Value::Boolean(_))
            | (Kind::Table, Value::Table(_)) => return,
            (Kind::String, Value::Array(_) | Value::Table(_)) => ("one string", None),
            (Kind::String, _) => ("a string", Some(quoted(node.source()))),
            (Kind::Integer | Kind::Number, _) => ("a number from 0 up", unquoted::<u64>(node)),
            (Kind::Positive, _) => ("a number from 1 up", unquoted::<NonZeroU64>(node)),
            (Kind::Port, _) => ("a port number", unquoted::<u16>(node)),
            (Kind::Boolean, _) => {
                ("true or false", node.text().map(str::to_lowercase).filter(|text| text.parse::<bool>().is_ok()))
            }
            (Kind::Strings | Kind::Array, _) => {
                let single = node.text().filter(|text| !text.contains(' '));
                ("an array of strings", single.map(|text| format!("[{}]", quoted(text))))
            }
            (Kind::Map | Kind::Table, _) => ("a table", None),
        };
        let help = inner.as_ref().map_or(format!("give it {wanted}"), |value| format!("write {value} as the value"));
        let fault = Fault::error(rule, format!("`{key}` takes {wanted}"), help).at(node).hiding(key).fatal_to_codex();
        self.faults.push(match inner {
            Some(value) => fault.editing(node, Edit::replace(node.span.clone(), value)),
            None => fault,
        });
    }

    fn below_table(&self, path: &str, key: &str, node: &Node) -> Fault {
        let message = format!("`{key}` is a top-level key, but here it is part of [{path}] and has no effect");
        if let Some(top) = self.root.get(key) {
            let help = format!("delete it, or put its value in {}", top.origin());
            return Fault::warning("config-misplaced-key", message, help).at(node);
        }
        let severity = if ROUTING.contains(&key) { Severity::Error } else { Severity::Warning };
        let help = format!("move this line above the first [table] header: {key} = {}", node.source());
        let fault = Fault::new("config-misplaced-key", severity, message, help).at(node).hiding(key);
        match node.own_lines() {
            Some(lines) => {
                let line = node.document.text[lines.clone()].trim();
                fault.editing(node, Edit::replace(lines, "")).adding_at_top(node, line)
            }
            None => fault,
        }
    }

    fn outside_provider(&self, path: &str, key: &str, node: &Node) -> Fault {
        let id = self.root.text_at("model_provider");
        let table = id.and_then(|id| self.root.get("model_providers")?.get(id));
        let is_missed = table.is_none_or(|table| table.get(key).is_none());
        let severity = if key == "base_url" && is_missed { Severity::Error } else { Severity::Warning };
        let place = if path.is_empty() { "at the top level".to_owned() } else { format!("in [{path}]") };
        let message = format!("`{key}` has no effect {place}: it belongs to a provider");
        let help = match id.filter(|_| table.is_some()) {
            Some(id) => format!("move it below [model_providers.{id}]"),
            None if key == "base_url" => "rename it to openai_base_url, or move it into a provider's table".to_owned(),
            None => "move it below a header [model_providers.NAME], and set model_provider = \"NAME\"".to_owned(),
        };
        let fault = Fault::new("config-misplaced-key", severity, message, help).at(node).hiding(key);
        let moved = table
            .filter(|_| is_missed)
            .zip(node.own_lines())
            .map(|(table, lines)| (fault.clone().adding(table, node.document.text[lines.clone()].trim()), lines));
        match moved {
            Some((added, lines)) if !added.fix.is_empty() => added.editing(node, Edit::replace(lines, "")),
            _ => fault,
        }
    }
}

fn unquoted<Number: FromStr>(node: &Node) -> Option<String> {
    node.text().filter(|text| text.parse::<Number>().is_ok()).map(str::to_owned)
}

fn as_refused(mut fault: Fault) -> Fault {
    fault.finding.severity = Severity::Error;
    fault.fatal_to_codex()
}

fn wrong_choice(key: &str, node: &Node, choices: &[String], rule: &'static str) -> Option<Fault> {
    if (key == "approval_policy" && node.is_table()) || choices.iter().any(|choice| node.text() == Some(choice)) {
        return None;
    }
    let message = format!("Codex does not take {} for `{key}`", node.source());
    let help = format!("write one of: {}", choices.join(", "));
    // An older Codex may take it, and it is nothing to mcpfix.
    let fault = Fault::warning(rule, message, help).at(node).fatal_to_codex();
    let meant = choices.iter().find(|choice| node.text().is_some_and(|text| pasted::is_slip(text, choice)));
    Some(match meant {
        Some(choice) => fault.setting(node, choice),
        None => fault,
    })
}

fn unknown(key: &str, node: &Node, table: &Node, keys: &Keys) -> Fault {
    let fault = |help: String| Fault::warning("config-unknown-key", format!("Codex ignores `{key}`"), help).at(node);
    if keys.has("env_key") && credentials::is_key_field(key) {
        return key_field(key, node, table);
    }
    let alias = match key.to_lowercase().replace(['_', '-'], "").as_str() {
        "provider" => "model_provider",
        "providers" => "model_providers",
        "mcp" | "servers" => "mcp_servers",
        "apibase" | "apiurl" | "url" | "endpoint" => "base_url",
        "apikeyenv" | "apikeyenvvar" | "envvar" => "env_key",
        "headers" => "http_headers",
        _ => "",
    };
    let fits = |name: &&str| keys.kind(name).is_some_and(|kind| kind == Kind::Tables) == node.is_table();
    let mut slips: Vec<&str> = keys.names().filter(|name| *name == alias || pasted::is_slip(key, name)).collect();
    if slips.len() > 1 {
        slips.retain(fits);
    }
    match (&slips[..], pasted::nearest(key, keys.names()).first()) {
        ([meant], _) if table.get(meant).is_none_or(Node::is_table) => {
            fault(format!("write `{meant}` in its place")).renaming(node, meant)
        }
        (_, Some(near)) if strsim::damerau_levenshtein(key, near) <= 3 => fault(format!("did you mean `{near}`?")),
        _ => fault("delete it, unless another version of Codex needs it".to_owned()),
    }
}

fn key_field(key: &str, node: &Node, provider: &Node) -> Fault {
    let message = format!("Codex has no `{key}` field, so this key is never sent");
    if ["env_key", "experimental_bearer_token", "auth"].iter().any(|source| provider.get(source).is_some()) {
        return Fault::warning("config-unknown-key", message, "delete the line: the key comes from elsewhere").at(node);
    }
    match node.text().and_then(pasted::variable_reference) {
        Some(name) => Fault::error("config-unknown-key", message, format!("write: env_key = {}", quoted(name)))
            .at(node)
            .hiding("env_key")
            .renaming(node, "env_key")
            .setting(node, name),
        None => {
            let help = format!(
                "{KEEP_KEY}; to keep the key out of the file, write env_key = \"NAME\" and put the key in that variable"
            );
            Fault::error("config-unknown-key", message, help)
                .at(node)
                .hiding("env_key")
                .renaming(node, "experimental_bearer_token")
        }
    }
}
