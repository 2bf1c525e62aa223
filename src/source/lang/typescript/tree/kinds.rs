//! The names of oxc's nodes and of their parts. They are those of tree-sitter's grammar, which the guard reads.

use oxc_ast::AstKind::{self, *};
use oxc_ast::ast::{self, AssignmentOperator, PropertyKind};
use oxc_span::{GetSpan, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Node(&'static str),
    /// Its parts take its place.
    Passes,
}

pub fn form(kind: AstKind, outer: Option<AstKind>) -> Form {
    let Some(outer) = outer else { return Form::Passes };
    let name = identifier(kind, outer).or_else(|| expression(kind)).or_else(|| member(kind, outer));
    match name.or_else(|| statement(kind)).or_else(|| of_type(kind)).unwrap_or("other") {
        PASSES => Form::Passes,
        name => Form::Node(name),
    }
}

const PASSES: &str = "";

fn identifier(kind: AstKind, outer: AstKind) -> Option<&'static str> {
    Some(match (kind, outer) {
        // oxc has two nodes for a name that is written once.
        (IdentifierName(_), ObjectProperty(it)) if it.shorthand => PASSES,
        (IdentifierName(_), BindingProperty(it)) if it.shorthand => PASSES,
        (IdentifierName(_), ImportSpecifier(it)) if it.imported.span() == it.local.span => PASSES,
        (IdentifierReference(_), ObjectProperty(it)) if it.shorthand => "shorthand_property_identifier",
        (BindingIdentifier(_), BindingProperty(it)) if it.shorthand => "shorthand_property_identifier_pattern",
        (IdentifierReference(own), AssignmentTargetPropertyIdentifier(it)) if own.span == it.binding.span => {
            "shorthand_property_identifier_pattern"
        }
        (IdentifierName(own), ExportSpecifier(it)) if own.span == it.local.span() && is_exported(own, it) => PASSES,
        (IdentifierName(_), ImportSpecifier(_) | ExportSpecifier(_) | ExportAllDeclaration(_)) => "identifier",
        (IdentifierReference(own), TSTypeReference(_)) if own.name == "const" => PASSES,
        (IdentifierReference(_), TSTypeReference(_) | TSInterfaceHeritage(_) | TSClassImplements(_))
        | (BindingIdentifier(_), Class(_) | TSInterfaceDeclaration(_) | TSTypeAliasDeclaration(_))
        | (BindingIdentifier(_), TSTypeParameter(_) | TSMappedType(_))
        | (IdentifierName(_), TSQualifiedName(_)) => "type_identifier",
        (IdentifierReference(own), _) if own.name == "undefined" => "undefined",
        (IdentifierReference(_) | BindingIdentifier(_), _) => "identifier",
        (IdentifierName(_) | JSXIdentifier(_), _) => "property_identifier",
        (PrivateIdentifier(_), _) => "private_property_identifier",
        _ => return None,
    })
}

fn is_exported(name: &ast::IdentifierName, specifier: &ast::ExportSpecifier) -> bool {
    matches!(&specifier.exported, ast::ModuleExportName::IdentifierName(exported) if std::ptr::eq(name, exported))
}

fn expression(kind: AstKind) -> Option<&'static str> {
    Some(match kind {
        StaticMemberExpression(_) | PrivateFieldExpression(_) | JSXMemberExpression(_) => "member_expression",
        ComputedMemberExpression(_) => "subscript_expression",
        CallExpression(_) | ImportExpression(_) | TaggedTemplateExpression(_) => "call_expression",
        NewExpression(_) => "new_expression",
        StringLiteral(_) => "string",
        TemplateLiteral(_) => "template_string",
        TemplateElement(it) if !it.span.is_empty() => "string_fragment",
        ChainExpression(_) | Elision(_) | TemplateElement(_) => PASSES,
        NumericLiteral(_) | BigIntLiteral(_) => "number",
        BooleanLiteral(it) => it.as_str(),
        NullLiteral(_) => "null",
        ThisExpression(_) => "this",
        ArrayExpression(_) => "array",
        ObjectExpression(_) => "object",
        SpreadElement(_) => "spread_element",
        ArrowFunctionExpression(_) => "arrow_function",
        UnaryExpression(_) => "unary_expression",
        UpdateExpression(_) => "update_expression",
        BinaryExpression(_) | LogicalExpression(_) => "binary_expression",
        ConditionalExpression(_) => "ternary_expression",
        AssignmentExpression(it) if it.operator == AssignmentOperator::Assign => "assignment_expression",
        AssignmentExpression(_) => "augmented_assignment_expression",
        SequenceExpression(_) => "sequence_expression",
        AwaitExpression(_) => "await_expression",
        YieldExpression(_) => "yield_expression",
        ParenthesizedExpression(_) => "parenthesized_expression",
        TSAsExpression(_) => "as_expression",
        TSSatisfiesExpression(_) => "satisfies_expression",
        TSNonNullExpression(_) => "non_null_expression",
        _ => return None,
    })
}

/// The parts of objects, classes, functions and patterns.
fn member(kind: AstKind, outer: AstKind) -> Option<&'static str> {
    let is_method = |kind| match kind {
        ObjectProperty(it) => it.method || it.kind != PropertyKind::Init,
        other => matches!(other, MethodDefinition(_)),
    };
    Some(match kind {
        ObjectProperty(it) if it.shorthand => PASSES,
        MethodDefinition(it) if it.value.body.is_none() => "method_signature",
        _ if is_method(kind) => "method_definition",
        ObjectProperty(_) => "pair",
        PropertyDefinition(_) | AccessorProperty(_) => "public_field_definition",
        Class(it) if it.is_declaration() && it.id.is_some() => "class_declaration",
        Class(_) => "class",
        ClassBody(_) => "class_body",
        Function(it) if is_method(outer) && it.span.end == outer.span().end => PASSES,
        Function(it) if it.body.is_none() => "function_signature",
        Function(it) => match (it.is_declaration() && it.id.is_some(), it.generator) {
            (true, false) => "function_declaration",
            (true, true) => "generator_function_declaration",
            (false, false) => "function_expression",
            (false, true) => "generator_function",
        },
        FormalParameters(_) => "formal_parameters",
        FormalParameter(it) if it.optional => "optional_parameter",
        FormalParameter(_) | FormalParameterRest(_) => "required_parameter",
        CatchParameter(_) => PASSES,
        ObjectPattern(_) | ObjectAssignmentTarget(_) => "object_pattern",
        ArrayPattern(_) | ArrayAssignmentTarget(_) => "array_pattern",
        BindingRestElement(_) | AssignmentTargetRest(_) => "rest_pattern",
        BindingProperty(it) if it.shorthand => PASSES,
        BindingProperty(_) | AssignmentTargetPropertyProperty(_) => "pair_pattern",
        AssignmentTargetPropertyIdentifier(it) if it.init.is_none() => PASSES,
        AssignmentPattern(_) | AssignmentTargetWithDefault(_) | AssignmentTargetPropertyIdentifier(_) => {
            "assignment_pattern"
        }
        _ => return None,
    })
}

fn statement(kind: AstKind) -> Option<&'static str> {
    Some(match kind {
        ExpressionStatement(_) | Directive(_) => "expression_statement",
        BlockStatement(_) | FunctionBody(_) | StaticBlock(_) | TSModuleBlock(_) => "statement_block",
        VariableDeclaration(it) if it.kind.is_var() => "variable_declaration",
        VariableDeclaration(_) => "lexical_declaration",
        VariableDeclarator(_) => "variable_declarator",
        ReturnStatement(_) => "return_statement",
        ThrowStatement(_) => "throw_statement",
        IfStatement(_) => "if_statement",
        SwitchStatement(_) => "switch_statement",
        SwitchCase(it) if it.test.is_none() => "switch_default",
        SwitchCase(_) => "switch_case",
        TryStatement(_) => "try_statement",
        CatchClause(_) => "catch_clause",
        ForStatement(_) => "for_statement",
        ForInStatement(_) | ForOfStatement(_) => "for_in_statement",
        WhileStatement(_) => "while_statement",
        LabeledStatement(_) => "labeled_statement",
        DoWhileStatement(_) => "do_statement",
        BreakStatement(_) => "break_statement",
        ContinueStatement(_) => "continue_statement",
        ImportDeclaration(_) | TSImportEqualsDeclaration(_) => "import_statement",
        ImportSpecifier(_) => "import_specifier",
        ImportDefaultSpecifier(_) | ImportNamespaceSpecifier(_) => "whole_import",
        ExportDeclaration(_) | ExportDefaultDeclaration(_) | TSExportAssignment(_) => "export_statement",
        ExportNamedDeclaration(_) | ExportFromDeclaration(_) | ExportAllDeclaration(_) => "export_statement",
        ExportSpecifier(_) => "export_specifier",
        _ => return None,
    })
}

fn of_type(kind: AstKind) -> Option<&'static str> {
    Some(match kind {
        TSTypeAnnotation(_) => "type_annotation",
        TSTypeReference(it) if it.type_arguments.is_none() => PASSES,
        TSInterfaceHeritage(it) if it.type_arguments.is_none() => "extends_type_clause",
        TSTypeReference(_) | TSInterfaceHeritage(_) => "generic_type",
        TSTypeParameterInstantiation(_) => "type_arguments",
        TSTypeParameterDeclaration(_) => "type_parameters",
        TSQualifiedName(_) => "nested_type_identifier",
        TSAnyKeyword(_) | TSUnknownKeyword(_) | TSNeverKeyword(_) | TSVoidKeyword(_) | TSObjectKeyword(_) => {
            "predefined_type"
        }
        TSStringKeyword(_) | TSNumberKeyword(_) | TSBooleanKeyword(_) | TSSymbolKeyword(_) => "predefined_type",
        TSLiteralType(_) | TSNullKeyword(_) | TSUndefinedKeyword(_) => "literal_type",
        TSUnionType(_) => "union_type",
        TSIntersectionType(_) => "intersection_type",
        TSParenthesizedType(_) => "parenthesized_type",
        TSArrayType(_) => "array_type",
        TSMappedType(_) => "mapped_type",
        TSTypeQuery(_) => "type_query",
        TSTypeLiteral(_) => "object_type",
        TSPropertySignature(_) => "property_signature",
        TSMethodSignature(_) => "method_signature",
        TSIndexSignature(_) => "index_signature",
        TSInterfaceBody(_) => "interface_body",
        TSInterfaceDeclaration(_) => "interface_declaration",
        TSTypeAliasDeclaration(_) => "type_alias_declaration",
        TSEnumDeclaration(_) => "enum_declaration",
        _ => return None,
    })
}

/// What the part at this place is to `outer`.
pub fn field(outer: AstKind, part: Span) -> Option<&'static str> {
    let at = |name, own: &dyn GetSpan| (own.span() == part).then_some(name);
    macro_rules! fields {
        ($($name:ident: $own:expr),* $(; $($maybe:ident: $option:expr),*)?) => {
            None$(.or_else(|| at(stringify!($name), &$own)))*
                $($(.or_else(|| $option.as_ref().and_then(|own| (own.span() == part).then_some(stringify!($maybe)))))*)?
        };
    }
    match outer {
        StaticMemberExpression(it) => fields!(object: it.object, property: it.property),
        PrivateFieldExpression(it) => fields!(object: it.object, property: it.field),
        JSXMemberExpression(it) => fields!(object: it.object, property: it.property),
        ComputedMemberExpression(it) => fields!(object: it.object, index: it.expression),
        CallExpression(it) => fields!(function: it.callee),
        NewExpression(it) => fields!(constructor: it.callee),
        TaggedTemplateExpression(it) => fields!(function: it.tag),
        BinaryExpression(it) => fields!(left: it.left, right: it.right),
        LogicalExpression(it) => fields!(left: it.left, right: it.right),
        AssignmentExpression(it) => fields!(left: it.left, right: it.right),
        AssignmentPattern(it) => fields!(left: it.left, right: it.right),
        AssignmentTargetWithDefault(it) => fields!(left: it.binding, right: it.init),
        ConditionalExpression(it) => fields!(condition: it.test, consequence: it.consequent, alternative: it.alternate),
        ObjectProperty(it) if it.shorthand => None,
        ObjectProperty(it) if it.method || it.kind != PropertyKind::Init => fields!(name: it.key),
        ObjectProperty(it) => fields!(key: it.key, value: it.value),
        BindingProperty(it) if !it.shorthand => fields!(key: it.key, value: it.value),
        AssignmentTargetPropertyProperty(it) => fields!(key: it.name, value: it.binding),
        MethodDefinition(it) => fields!(name: it.key),
        PropertyDefinition(it) => fields!(name: it.key; type: it.type_annotation, value: it.value),
        AccessorProperty(it) => fields!(name: it.key; type: it.type_annotation, value: it.value),
        Class(it) => fields!(body: *it.body; name: it.id),
        Function(it) => fields!(parameters: *it.params; name: it.id, return_type: it.return_type, body: it.body),
        ArrowFunctionExpression(it) => fields!(parameters: *it.params, body: it.body; return_type: it.return_type),
        FormalParameter(it) => fields!(pattern: it.pattern; type: it.type_annotation, value: it.initializer),
        FormalParameterRest(it) => fields!(pattern: it.rest; type: it.type_annotation),
        VariableDeclarator(it) => fields!(name: it.id; type: it.type_annotation, value: it.init),
        IfStatement(it) => fields!(condition: it.test),
        ForInStatement(it) => fields!(left: it.left, right: it.right, body: it.body),
        ForOfStatement(it) => fields!(left: it.left, right: it.right, body: it.body),
        TryStatement(it) => fields!(body: *it.block; handler: it.handler, finalizer: it.finalizer),
        CatchClause(it) => fields!(body: *it.body; parameter: it.param),
        CatchParameter(it) => fields!(; type: it.type_annotation),
        ImportDeclaration(it) => fields!(source: it.source),
        ImportSpecifier(it) => fields!(name: it.imported, alias: it.local),
        ImportDefaultSpecifier(it) => fields!(name: it.local),
        ImportNamespaceSpecifier(it) => fields!(name: it.local),
        TSImportEqualsDeclaration(it) => fields!(name: it.id),
        TSExternalModuleReference(it) => fields!(source: it.expression),
        ExportDeclaration(it) => fields!(declaration: it.declaration),
        ExportDefaultDeclaration(it) => fields!(declaration: it.declaration),
        ExportFromDeclaration(it) => fields!(source: it.source),
        ExportAllDeclaration(it) => fields!(source: it.source),
        ExportSpecifier(it) => fields!(name: it.local, alias: it.exported),
        TSTypeReference(it) if it.type_arguments.is_some() => {
            fields!(name: it.type_name; type_arguments: it.type_arguments)
        }
        TSInterfaceHeritage(it) if it.type_arguments.is_some() => {
            fields!(name: it.type_name; type_arguments: it.type_arguments)
        }
        TSPropertySignature(it) => fields!(name: it.key; type: it.type_annotation),
        TSMethodSignature(it) => fields!(name: it.key),
        TSIndexSignature(it) => fields!(type: *it.type_annotation),
        TSMappedType(it) => fields!(; type: it.type_annotation),
        TSInterfaceDeclaration(it) => fields!(name: it.id),
        TSTypeAliasDeclaration(it) => fields!(name: it.id, value: it.type_annotation),
        TSEnumDeclaration(it) => fields!(name: it.id),
        _ => None,
    }
}

pub fn keyword(kind: AstKind) -> Option<&'static str> {
    match kind {
        BinaryExpression(it) => Some(it.operator.as_str()),
        LogicalExpression(it) => Some(it.operator.as_str()),
        Function(it) => it.r#async.then_some("async"),
        ArrowFunctionExpression(it) => it.r#async.then_some("async"),
        _ => None,
    }
}

/// The code before the `?.` of an optional access or call.
pub fn optional_after(kind: AstKind) -> Option<Span> {
    match kind {
        StaticMemberExpression(it) if it.optional => Some(it.object.span()),
        PrivateFieldExpression(it) if it.optional => Some(it.object.span()),
        ComputedMemberExpression(it) if it.optional => Some(it.object.span()),
        CallExpression(it) if it.optional => Some(it.callee.span()),
        _ => None,
    }
}

/// Whether the member's key stands in brackets.
pub fn is_computed(member: AstKind) -> bool {
    match member {
        ObjectProperty(it) => it.computed,
        BindingProperty(it) => it.computed,
        AssignmentTargetPropertyProperty(it) => it.computed,
        MethodDefinition(it) => it.computed,
        PropertyDefinition(it) => it.computed,
        AccessorProperty(it) => it.computed,
        TSPropertySignature(it) => it.computed,
        TSMethodSignature(it) => it.computed,
        _ => false,
    }
}
