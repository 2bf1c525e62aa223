; A `@name` needs a definition in its file, unless it is also captured as `@bound` or `@member`.

(identifier) @name

(attribute attribute: (identifier) @member)
(keyword_argument name: (identifier) @member)
(import_from_statement module_name: (_) @member)
(aliased_import name: (_) @member)
(wildcard_import) @wildcard

(import_statement name: (dotted_name) @bound)
(import_from_statement name: (dotted_name) @bound)
(future_import_statement name: (dotted_name) @bound)
(aliased_import alias: (identifier) @bound)
(function_definition name: (identifier) @bound)
(class_definition name: (identifier) @bound)
(parameters (identifier) @bound)
(lambda_parameters (identifier) @bound)
(typed_parameter (identifier) @bound)
(default_parameter name: (identifier) @bound)
(typed_default_parameter name: (identifier) @bound)
(list_splat_pattern (identifier) @bound)
(dictionary_splat_pattern (identifier) @bound)
(assignment left: [(identifier) (pattern_list) (tuple_pattern) (list_pattern)] @bound)
(for_statement left: (_) @bound)
(for_in_clause left: (_) @bound)
(named_expression name: (identifier) @bound)
(as_pattern_target) @bound
(case_pattern) @bound
(type_alias_statement left: (_) @bound)
(function_definition type_parameters: (_) @bound)
(class_definition type_parameters: (_) @bound)
