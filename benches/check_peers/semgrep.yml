# The plain pattern: a return with an error word.
rules:
  - id: error-as-success
    languages: [python]
    severity: WARNING
    message: failure returned as a success
    patterns:
      - pattern: return $VALUE
      - metavariable-regex:
          metavariable: $VALUE
          regex: (?is)(?!.*(is_?error\s*=\s*True|isError\(|,\s*true\s*\))).*(error|fail|invalid|失败|错误|异常)
  - id: error-as-success-java
    languages: [java]
    severity: WARNING
    message: failure returned as a success
    patterns:
      - pattern: return $VALUE;
      - metavariable-regex:
          metavariable: $VALUE
          regex: (?is)(?!.*(is_?error\s*=\s*True|isError\(|,\s*true\s*\))).*(error|fail|invalid|失败|错误|异常)
