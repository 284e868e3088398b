# `strict-guard` owns the engine and every listener. The other rows switch their gates on and hand over their config.
- insert:
    - id: strict-guard
      name: dsh-strict-guard
    - id: policy-strict-gate
      name: dsh-strict-guard/policy-strict-gate
    - id: tool-strict-check
      name: dsh-strict-guard/tool-strict-check
    - id: rule-guard
      name: dsh-strict-guard/rule-guard
