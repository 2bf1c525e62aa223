# The plain pattern: a return in a catch, or with an error word.
id: error-as-success
language: python
severity: warning
message: failure returned as a success
rule:
  kind: return_statement
  any:
    - inside: {kind: except_clause, stopBy: {kind: function_definition}}
    - regex: (?i)error|fail|invalid|失败|错误|异常
  not: {regex: (?i)is_?error\s*=\s*True}
---
id: error-as-success-java
language: java
severity: warning
message: failure returned as a success
rule:
  kind: return_statement
  any:
    - inside: {kind: catch_clause, stopBy: {kind: method_declaration}}
    - regex: (?i)error|fail|invalid|失败|错误|异常
  not: {regex: 'isError\((true|false)\)|,\s*true\s*\)'}
