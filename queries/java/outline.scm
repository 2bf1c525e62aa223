; What a slice is made of. `@name` is the name that the definition binds.

(method_declaration name: (identifier) @name) @function
(constructor_declaration) @function
(lambda_expression) @lambda

(class_declaration name: (identifier) @name) @class
(record_declaration name: (identifier) @name) @class
(enum_declaration name: (identifier) @name) @class
(interface_declaration name: (identifier) @name) @class

(import_declaration) @import

(field_declaration declarator: (variable_declarator name: (identifier) @name)) @constant
