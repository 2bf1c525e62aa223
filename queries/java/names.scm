; A `@name` needs a definition in its file, unless it is also captured as `@bound` or `@member`.
; Only types count: a variable or a method may be inherited from a class that is not in sight.

(type_identifier) @name
((method_invocation object: (identifier) @name) (#match? @name "^[A-Z].*[a-z]"))
((field_access object: (identifier) @name) (#match? @name "^[A-Z].*[a-z]"))

(scoped_type_identifier (_) (type_identifier) @member)
((type_identifier) @member (#match? @member "^[a-z]"))
(import_declaration (asterisk)) @wildcard

(import_declaration (scoped_identifier name: (identifier) @bound))
(class_declaration name: (identifier) @bound)
(record_declaration name: (identifier) @bound)
(enum_declaration name: (identifier) @bound)
(interface_declaration name: (identifier) @bound)
(type_parameter (type_identifier) @bound)
(variable_declarator name: (identifier) @bound)
