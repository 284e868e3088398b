use super::*;
use crate::sys::parse_guard::LimitExceeded;
use crate::sys::runtime::block_on;

fn check(path: &str, source: &str) -> Verdict {
    block_on(text(&Children::default(), path, source, None))
}

#[test]
fn real_files_pass_as_any_editor_saves_them() {
    for (path, source) in [
        (
            "a.py",
            "type Id = int\nmatch x:\n    case [1, *r]: print(f\"{x[\"a\"]!r:>{w}}\", t\"{r}\")\n",
        ),
        (
            "a.py",
            "try:\n    pass\nexcept A, B:\n    pass\ndef f():\n    x = 1\n    def g():\n        nonlocal x\n",
        ),
        ("a.py", "async def f():\n    return [await x async for x in y]\n"),
        ("a.py", ""),
        ("a.js", "const a = <b c={{ d }}>e</b>\n@sealed class A { @log m() {} }\n"),
        ("a.js", "if (!module.parent) return\nmodule.exports = 010\n"),
        ("a.js", "import a from 'a' with { type: 'json' }\nawait a\n"),
        (
            "a.ts",
            "enum A { B }\nconst c = <T,>(d: T) => <string>d satisfies string\nclass E { constructor(@Inject() private f: F) {} }\n",
        ),
        ("a.d.ts", "export const a: number\nexport function b(): void\n"),
        ("a.tsx", "export const A = <T,>(p: { b: T }) => <div>{p.b as string}</div>\n"),
        ("tsconfig.json", "{ /* on */ \"strict\": true, }\n"),
        (".vscode/settings.json", "// mine\n{}\n"),
        ("a.jsonc", "[1, // one\n]\n"),
        ("A.JSON", "{\"a\": [1e999, \"\\ud800\"]}\n"),
        ("a.jsonl", "{\"a\":1}\n\n[2]\n"),
        (
            "a.yml",
            "name: !Ref Db\n---\na: !!js process.env.A\nb: &x {c: 1}\nd:\n  <<: *x\nrun: ${{ github.sha }}\n",
        ),
        ("a.toml", "[a]\nb = \"\"\"\nc\"\"\"\n"),
        ("a.rs", "fn main() { let Some(a) = b else { return }; }\n"),
        (
            "a.sh",
            "select x in a; do :; done\nfor ((;;)); do break; done\ny=$(case a in a) echo;; esac)\n",
        ),
        ("a.go", "package a\n\nfunc F[T any](x T) { for range 3 {} }\n"),
        (
            "A.java",
            "record A(int b) { int c(Object o) { return switch (o) { case A(var b) -> b; default -> 0; }; } }\n",
        ),
        (
            "a.go",
            "package a\nconst (a = len(\"x\"); b = 2)\nvar (c int; d = 1)\ntype (E int; F []E)\n",
        ),
        ("A.java", "import module java.base;\nclass A {}\n"),
        (
            "A.java",
            "class A { int f(S s) { return switch (s) { case S.Circle(double r) -> 1; case B _, C _ -> 2; }; } }\n",
        ),
        ("a.xml", "<?xml version=\"1.0\"?>\n<!DOCTYPE a SYSTEM \"a.dtd\">\n<a>&nbsp;</a>\n"),
        (
            "a.html",
            "<!-- <script>(</script> -->\n<script type=\"text/x-t\">(</script><script>a = {{ b }}</script>\n",
        ),
        (
            "a.vue",
            "<script setup lang=\"ts\" generic=\"T extends A<B>\">\nconst a: T = await b\n</script>\n",
        ),
        ("a.svelte", "<script>\nexport let a\n$: b = a\n</script>\n{#if a}<p>(</p>{/if}\n"),
        ("run", "#!/usr/bin/env -S python3 -u\nprint(1)\n"),
        ("a.ps1", "if ($a) { Get-Content a.txt }\n"),
    ] {
        for saved in [source.to_owned(), format!("\u{feff}{}", source.replace('\n', "\r\n"))] {
            let verdict = check(path, &saved);
            assert!(matches!(verdict, Verdict::Ok), "{path} {saved:?}: {verdict:?}");
        }
    }
}

#[test]
fn what_the_languages_own_tool_rejects_is_reported_on_its_line() {
    for (path, source, line) in [
        ("a.py", "a = 1\n  b = 2\n", 2),
        ("a.py", "a = 1\nreturn a\n", 2),
        ("a.go", "package a\nfunc f() { g(1 }\n", 2),
        ("a.go", "package a\nx := 1\n", 2),
        ("a.go", "package a\nconst (a = 1; b = 2)\nfunc f() { g(1 }\n", 3),
        ("A.java", "class A {\n  int a = 1\n}\n", 2),
        ("a.xml", "<a>\n<b></a>\n", 2),
        ("a.html", "<p>中文</p>\n<script>let a = )</script>\n", 2),
        ("a.vue", "<template/>\n<script lang=\"ts\">let a: = 1</script>\n", 2),
        ("a.py", "def f():\n    break\n", 2),
        ("a.py", "def f():\n    await a\n", 2),
        ("a.py", "def f(a, a): pass\n", 1),
        ("a.py", "f(a=1, a=2)\n", 1),
        ("a.py", "def f():\n    nonlocal a\n", 2),
        ("a.py", "def f(a):\n    global a\n", 2),
        ("a.py", "def f():\n    a = 1\n    global a\n", 2),
        ("a.py", "try: a\nexcept: b\nexcept E: c\n", 2),
        ("a.py", "print 'a'\n", 1),
        ("a.py", "a = [(1)]\ndef f(a:\n\n    print(a)\n", 2),
        ("a.py", "if a:\n        b\n\tc\n", 3),
        ("a.js", "import a from 'a'\nconst b = (\n", 2),
        ("a.js", "let a\nlet a\n", 2),
        ("a.js", "break\n", 1),
        ("a.js", "/(/\n", 1),
        ("a.mjs", "return\n", 1),
        ("a.ts", "const a: = 1\n", 1),
        ("a.tsx", "const a = <b></c>\n", 1),
        ("package.json", "{ /* on */ \"strict\": true, }", 1),
        ("a.json", "", 1),
        ("a.json", "{\n\"a\": 1\n\"b\": 2}", 3),
        ("tsconfig.json", "{\n\"a\": 1 \"b\": 2}", 2),
        ("a.jsonl", "{}\n{\n{}\n", 2),
        ("a.yaml", "a: 1\na: 2\n", 2),
        ("a.yaml", "a: 1\n b: 2\n", 2),
        ("a.toml", "a = 1\na = 2\n", 2),
        ("a.rs", "fn a() {}\nfn b() { let = 1; }\n", 2),
        ("a.sh", "if a; then\nb\ndone\n", 3),
        ("a.sh", "a\nb=$(if)\n", 2),
        ("run", "#!/bin/bash\nfi\n", 2),
    ] {
        let verdict = check(path, source);
        assert_eq!(
            verdict.errors().first().map(|error| error.line),
            Some(line),
            "{path} {source:?}: {verdict:?}"
        );
    }
}

#[test]
#[ignore = "needs pwsh"]
fn pwsh_has_the_last_word_on_powershell() {
    let source = "$a = $b ?? 1\n$c = $a ? 1 : 2\ngit show stash@{0}\n";
    for saved in [source.to_owned(), format!("\u{feff}{}", source.replace('\n', "\r\n"))] {
        assert!(matches!(check("a.ps1", &saved), Verdict::Ok), "{saved}");
    }
    assert_eq!(check("a.ps1", "$a = 1\nif ($a { 2 }\n").errors()[0].line, 2);
}

#[test]
fn a_long_list_of_comparisons_is_not_tried_as_type_arguments() {
    let list = "a < b,\n".repeat(10_000);
    assert!(matches!(check("a.ts", &format!("x = [\n{list}]")), Verdict::Ok));
    let typed = check("a.ts", &format!("const x: boolean[] = [\n{list}]"));
    assert_eq!(typed.why_not(), Some(&LimitExceeded::TooDeep.text()));
}

#[test]
fn other_dialects_are_not_checked() {
    for (path, source) in [
        ("templates/svc.yaml", "{{- if .Values.on }}\na: 1\n{{- end }}\n"),
        ("a.yml", "a:\n{% for b in c %}\n  - {{ b }}\n{% endfor %}\n"),
        ("a.json", "{\"port\": {{ port }}}"),
        ("a.py", "import {{ cookiecutter.name }}\n"),
        ("a.js", "// @flow\nconst a: ?number = 1\n"),
        ("a.sh", "#!/bin/zsh\nfor a (b) c\n"),
        ("a.zsh", "if"),
        ("a.md", "{"),
    ] {
        assert_eq!(check(path, source).label(), "not-checked", "{path}");
    }
}

#[test]
fn the_column_counts_characters_and_the_caret_counts_width() {
    let shown = check("a.py", "名字 = '好' $ 1\n").errors()[0].show("a.py");
    let lines: Vec<_> = shown.lines().collect();
    assert!(lines[0].starts_with("a.py:1:10: "), "{shown}");
    assert_eq!(lines[1..], ["    名字 = '好' $ 1", "                ^"]);
}

#[test]
fn runaway_input_is_not_checked_and_never_reaches_a_deadline() {
    let deep = 100_000;
    let everywhere = [
        "a.py", "a.js", "a.ts", "a.json", "a.jsonc", "a.jsonl", "a.yaml", "a.toml", "a.rs", "a.sh",
        "a.ps1",
    ];
    let mut cases: Vec<_> = everywhere
        .iter()
        .flat_map(|path| {
            [(*path, "[".repeat(deep) + &"]".repeat(deep)), (*path, " ".repeat(3 << 20))]
        })
        .collect();
    cases.extend([
        ("a.js", "a=>".repeat(deep) + "a"),
        ("a.js", "!".repeat(deep) + "a"),
        ("a.js", "(a=".repeat(2000)),
        ("a.ts", "f<(a=".repeat(24)),
        ("a.ts", format!("type A = {}", "A<".repeat(deep))),
        ("a.py", "a+".repeat(deep) + "a"),
        ("a.py", "not ".repeat(deep) + "a"),
        ("a.rs", format!("const A: bool = {}a;", "!".repeat(deep))),
        ("a.yaml", "- ".repeat(deep)),
        ("a.toml", "a.".repeat(deep) + "a = 1"),
        ("a.sh", "(".repeat(24)),
        ("a.sh", "if a; then\n".repeat(10_000)),
        ("a.sh", "case a in a) ".repeat(16)),
    ]);
    for (path, source) in cases {
        let quick = [
            LimitExceeded::TooDeep,
            LimitExceeded::TooLarge(2 << 20),
            LimitExceeded::TooLarge(256 << 10),
        ]
        .map(LimitExceeded::text);
        let verdict = check(path, &source);
        assert!(
            verdict.why_not().is_some_and(|why| quick.contains(why)),
            "{path} {}: {verdict:?}",
            cut(&source, 40)
        );
    }
}

#[test]
fn nesting_that_the_scan_cannot_see_does_not_overflow_the_stack() {
    for (path, source) in [
        ("a.js", "if (a)\n".repeat(100_000) + "b"),
        ("a.js", "a=>\n".repeat(100_000) + "a"),
        ("a.js", "(/*)*/\n".repeat(100_000) + "a"),
        ("a.py", "(\")\",\n".repeat(100_000)),
        ("a.rs", format!("fn a() {{ {} }}", "return\n".repeat(30_000))),
    ] {
        assert_ne!(check(path, &source).why_not(), Some(&LimitExceeded::Crashed.text()), "{path}");
    }
}

#[test]
fn an_alias_bomb_costs_nothing() {
    let levels = (1..30).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)));
    assert!(matches!(
        check("a.yml", &format!("a0: &a0 x\n{}", levels.collect::<String>())),
        Verdict::Ok
    ));
}
