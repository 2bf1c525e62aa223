//! Lowers classes. A method takes `this` as its first parameter, and the constructor gives the fields their values.

use std::sync::Arc;

use oxc_ast::ast::{self, ClassElement, MethodDefinitionKind as MethodKind};

use super::functions::parameter;
use super::{Lowerer, call, extent};
use crate::machine::ir::{
    Binding, Block, Body, CONSTRUCTOR, Class, Expr, Extent, Function, Gathers, Kind, SUPER, Statement, Step, THIS,
};

fn method(mut function: Function, name: &str, binding: Binding, at: Extent) -> Statement {
    function.parameters.insert(0, parameter(THIS, Gathers::Receiver));
    Statement { step: Step::Define(Arc::new(Function { name: name.into(), binding, at, ..function })), at }
}

impl Lowerer<'_> {
    pub(super) fn class(&mut self, node: &ast::Class, name: &str) -> Step {
        let (at, is_abstract) = (extent(node), node.r#abstract.then_some(true));
        let bases = node.heritage.iter().map(|base| self.expr(&base.expression)).collect();
        let name_of = |one: &ast::TSClassImplements| match &one.expression {
            ast::TSTypeName::IdentifierReference(own) => Some(own.name.as_str().into()),
            _ => None,
        };
        let interfaces = node.implements.iter().filter_map(name_of).collect();
        let mut class = Class { name: name.into(), bases, interfaces, is_abstract, at, ..Class::default() };
        let (mut constructor, mut fields) = (None, Block::new());
        self.deeper(|lowerer| {
            for element in &node.body.body {
                match element {
                    ClassElement::MethodDefinition(own) if own.value.body.is_none() && !own.r#type.is_abstract() => {}
                    ClassElement::MethodDefinition(own) if own.kind == MethodKind::Constructor => {
                        constructor = Some(Function { at: extent(element), ..lowerer.function(&own.value) });
                        fields.splice(..0, lowerer.kept_parameters(&own.value.params, &mut class.body));
                    }
                    ClassElement::MethodDefinition(own) => class.body.extend(lowerer.method(own)),
                    ClassElement::PropertyDefinition(own) => fields.extend(lowerer.property(own, &mut class)),
                    _ => {}
                }
            }
        });
        let constructor = constructor.or_else(|| (!fields.is_empty()).then(|| self.default_constructor(&class)));
        if let Some(mut constructor) = constructor {
            let Body { statements, size, .. } = &mut constructor.body;
            let calls_super = |own: &Statement| matches!(&own.step, Step::Evaluate(call) if call.is_named(CONSTRUCTOR));
            let start = statements.iter().position(calls_super).map_or(0, |position| position + 1);
            *size += fields.len() as u32;
            statements.splice(start..start, fields);
            let at = constructor.at;
            class.body.push(method(constructor, CONSTRUCTOR, Binding::Object, at));
        }
        Step::Class(Arc::new(class))
    }

    fn method(&mut self, node: &ast::MethodDefinition) -> Option<Statement> {
        let binding = match node.kind {
            MethodKind::Set => return None,
            MethodKind::Get => Binding::Getter,
            _ if node.r#static => Binding::Class,
            _ => Binding::Object,
        };
        let function = Function { name_at: extent(&node.key), ..self.function(&node.value) };
        Some(method(function, &node.key.name()?, binding, extent(node)))
    }

    /// Declares it in the class, and gives the statement that the constructor runs for it.
    fn property(&mut self, node: &ast::PropertyDefinition, class: &mut Class) -> Option<Statement> {
        let (name, at) = (node.key.name()?, extent(node));
        if let Some(function) = node.value.as_ref().and_then(|value| self.lambda(value)) {
            let binding = if node.r#static { Binding::Class } else { Binding::Object };
            class.body.push(method(Function { name_at: extent(&node.key), ..function }, &name, binding, at));
            return None;
        }
        let (mut value, declared) =
            (node.value.as_ref().map(|value| self.expr(value)), self.declared(node.type_annotation.as_deref()));
        class.constants.extend(node.readonly.then(|| self.reader.name(&name)));
        let first = value.take_if(|_| node.r#static);
        let step = Step::Assign { target: self.name(&name, at), value: first, declared: declared.clone() };
        class.body.push(Statement { step, at });
        Some(self.set_field(&name, value?, declared, at))
    }

    /// Those that `private` or `readonly` makes fields of.
    fn kept_parameters(&mut self, list: &ast::FormalParameters, class: &mut Block) -> Block {
        let keep = |one: &ast::FormalParameter| {
            let (name, at) = (one.pattern.get_identifier_name()?, extent(one));
            let (variable, declared) = (self.name(&name, at), self.declared(one.type_annotation.as_deref()));
            class.push(Statement { step: Step::Assign { target: variable.clone(), value: None, declared }, at });
            Some(self.set_field(&name, variable, None, at))
        };
        list.items.iter().filter(|one| one.accessibility.is_some() || one.readonly).filter_map(keep).collect()
    }

    fn set_field(&mut self, name: &str, value: Expr, declared: Option<Expr>, at: Extent) -> Statement {
        let this = self.name(THIS, at);
        Statement { step: Step::Assign { target: self.member(this, name, at), value: Some(value), declared }, at }
    }

    fn default_constructor(&mut self, class: &Class) -> Function {
        let (at, mut statements) = (Extent { end: class.at.start + 1, ..class.at }, Block::new());
        if !class.bases.is_empty() {
            let (above, all) = (self.name(SUPER, at), Kind::Spread(self.name("arguments", at).into()));
            let kind = call(self.member(above, CONSTRUCTOR, at), [Expr { kind: all, at }]);
            statements.push(Statement { step: Step::Evaluate(Expr { kind, at }), at });
        }
        let parameters = vec![parameter("arguments", Gathers::Positionals)];
        let (name_at, parameters_at) = (at, at);
        Function {
            parameters,
            body: Body::of(statements, 1),
            at: class.at,
            name_at,
            parameters_at,
            ..Function::default()
        }
    }
}
