; What a slice is made of. `@name` is the name that the definition binds.

(function_definition name: (identifier) @name) @function
(class_definition name: (identifier) @name) @class

[(import_statement) (import_from_statement) (future_import_statement)] @import

(module (expression_statement (assignment left: (identifier) @name)) @constant)
(class_definition body: (block (expression_statement (assignment left: (identifier) @name)) @constant))
