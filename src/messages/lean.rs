//! What became of a Lean spec.

messages! {
    passes() "Lean accepts it, and its theorems rest on the standard axioms alone" "Lean 已接受，且其定理只依赖标准公理";
    errors() "Lean reports errors" "Lean 报告了错误";
    sorry() "a proof rests on `sorry`" "有证明依赖 `sorry`";
    axiom(name) "a theorem rests on the axiom `{name}`" "有定理依赖公理 `{name}`";
    no_theorem() "it is empty or states no theorem" "它是空的，或没有陈述任何定理";
    unsafe_spec(place, what) "it is unsafe to run: `{what}` at {place} is not allowed. A spec holds only definitions, theorems and proofs that execute nothing"
        "运行它不安全：{place} 处的 `{what}` 不被允许。规约只能包含不执行代码的定义、定理和证明";
    guard_assumes() "it is unsafe to run: it has a `#guard`, and it or an import has `sorry` or an axiom" "运行它不安全：它含有 `#guard`，而它或其导入含有 `sorry` 或公理";
    too_many_imports(limit) "it has more than {limit} local imports" "它的本地导入超过 {limit} 个";
    missing(version) "Lean was not found. Install Lean {version} or newer (`elan toolchain install stable`; see https://lean-lang.org/install), or set `leanPath` on the row tool-strict-check"
        "找不到 Lean。请安装 Lean {version} 或更新版本（`elan toolchain install stable`，见 https://lean-lang.org/install），或在 tool-strict-check 行设置 `leanPath`";
    too_old(found, oldest) "Lean {found} is older than {oldest} and is not trusted. Install a newer one with `elan toolchain install stable`"
        "Lean {found} 早于 {oldest}，不被信任。请用 `elan toolchain install stable` 安装更新的版本";
    upgrade(advised) "Upgrade to Lean {advised} or newer when you can." "建议升级到 Lean {advised} 或更新版本。";
    crashed(code, output) "Lean ended without a verdict (exit code {code}) {output}" "Lean 没有给出结论就退出了（退出码 {code}）{output}";
}
