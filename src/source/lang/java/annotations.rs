//! Tools that a framework finds by their annotations.

use std::rc::Rc;

use crate::base::outcome::wording;
use crate::machine::ir::{Expr, Kind, Name};
use crate::machine::top_level;
use crate::machine::value::{Closure, Shape, Site, UnitId, Val};
use crate::source::contract::{Layer, Sdk};
use crate::source::flow::Machine;
use crate::source::flow::servers::{Calling, Registration};
use crate::source::sdk::{self, Annotation, Registers};

fn attribute<'a>(annotation: &'a Expr, name: &str) -> Option<&'a Expr> {
    let Kind::Call(_, attributes) = &annotation.kind else { return None };
    attributes.iter().find(|own| own.name.as_deref() == Some(name)).map(|own| &own.value)
}

impl Machine<'_> {
    fn java_methods_in(&self, entries: &[UnitId]) -> Vec<Rc<Closure>> {
        self.defined.iter().filter(|method| entries.contains(&self.function_site(method).unit)).cloned().collect()
    }

    fn post_processes(&self, entries: &[UnitId], bean: &str) -> bool {
        let mut files = entries.iter().map(|unit| self.host.units.all[*unit].file.semantics());
        files.any(|file| file.has_code("postProcessAfterInitialization") && file.has_string(bean))
    }

    pub fn register_annotated(&mut self, entries: &[UnitId]) {
        let mut is_replaced = None;
        for method in self.java_methods_in(entries) {
            let (function, site) = (&method.function, self.function_site(&method));
            let Some(class) = method.class else { continue };
            for annotation in &function.decorators {
                let Some((sdk, known)) = self.framework(annotation, site) else { continue };
                let owner = self.classes[class].definition.clone();
                if known.endpoint.is_some_and(|endpoint| !self.has_code(top_level(site.unit), endpoint)) {
                    continue;
                }
                let (name, output_schema, server) = self.within(method.scope, |machine| {
                    let mut value = |name: &str| attribute(annotation, name).map(|value| machine.evaluate(value));
                    let name =
                        value("name").and_then(|name| name.literal().filter(|name| !name.is_empty()).map(Name::from));
                    let output_schema = known.schema.and_then(value).and_then(|flag| flag.truth());
                    (name, output_schema, machine.new_server(Some(sdk), false, true))
                });
                let converter = known.converter.and_then(|name| attribute(annotation, name));
                let has_converter =
                    converter.is_some_and(|own| self.within(method.scope, |machine| machine.is_boundary_class(own)));
                let is_wrapped = known
                    .handlers_bean
                    .is_some_and(|bean| *is_replaced.get_or_insert_with(|| self.post_processes(entries, bean)));
                let handler = Val::from(Shape::Function(method.clone()));
                self.register(Registration {
                    has_converter,
                    name: name.or(Some(function.name.clone())),
                    output_schema,
                    wraps_errors: is_wrapped
                        || function
                            .decorators
                            .iter()
                            .chain(&owner.decorators)
                            .any(|mark| known.wraps_errors.is_some_and(|name| mark.is_named(name))),
                    ..Registration::new(
                        &handler,
                        server,
                        known.layer,
                        Calling::Direct,
                        Site { at: annotation.at, ..site },
                    )
                });
            }
        }
    }

    /// Methods under a tool annotation of the project's own, or of an MCP library that the contract does not know.
    pub fn register_reflected(&mut self, entries: &[UnitId]) {
        let has_server = self.host.registry.registrations.iter().any(|known| known.calling.is_routed());
        for method in self.java_methods_in(entries) {
            let site = self.function_site(&method);
            let is_mark = |mark: &&Expr| {
                let Some(name) = mark.last_name().filter(|name| wording::names_tool_mark(name)) else {
                    return false;
                };
                let imports = self.host.units.all[site.unit].file.semantics().imports();
                let path = imports.iter().find(|import| import.name() == &**name).map_or(&**name, |own| &own.path);
                let is_own =
                    || self.host.files.iter().any(|file| file.semantics().has_code(&format!("@interface {name}")));
                self.framework(mark, site).is_none() && (wording::names_mcp(path) || (has_server && is_own()))
            };
            let Some(mark) = method.function.decorators.iter().find(is_mark) else { continue };
            let given = attribute(mark, "name").map(|name| self.within(method.scope, |machine| machine.evaluate(name)));
            let name = given.as_ref().and_then(Val::literal).map_or(method.function.name.clone(), Name::from);
            let (server, at) = (self.new_server(Some(Sdk::none()), false, false), Site { at: mark.at, ..site });
            let handler = Val::from(Shape::Function(method.clone()));
            let registration = Registration::new(&handler, server, Layer::JsonRpc, Calling::Reflected, at);
            self.register(Registration { name: Some(name), ..registration });
        }
    }

    /// Several libraries have a `@Tool`, so the imports decide.
    fn framework(&self, mark: &Expr, method: Site) -> Option<(Sdk, &'static Annotation)> {
        let file = &self.host.units.all[method.unit].file;
        let is_meant = |known: &Annotation| {
            let mut near =
                file.semantics().imports().iter().filter(|own| !own.is_static && own.path.starts_with(known.package));
            dotted(mark).starts_with(known.package) || near.any(|own| [known.name, "*"].contains(&own.name()))
        };
        sdk::registrations(file.language).find_map(|(sdk, way)| match way {
            Registers::Annotation(known) if mark.is_named(known.name) && is_meant(known) => Some((sdk, known)),
            _ => None,
        })
    }
}

/// The annotation's name as it is written.
fn dotted(mark: &Expr) -> String {
    match &mark.kind {
        Kind::Call(name, _) => dotted(name),
        Kind::Member(owner, name) => format!("{}.{name}", dotted(owner)),
        Kind::Name(name) => name.to_string(),
        _ => String::new(),
    }
}
