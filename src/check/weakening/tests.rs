use super::{Edit, FailedTest, changed_after_failure, changed_setting, find};

/// `files` has each file's name, and its text before and after.
fn found(files: &[(&str, &str, &str)]) -> String {
    let edits: Vec<_> =
        files.iter().map(|(file, before, after)| Edit { file, before, after }).collect();
    let all = find(edits).into_iter().map(|one| format!("{:?} {}", one.kind, one.name));
    all.collect::<Vec<_>>().join(", ")
}

/// A file's name, a test in it with two assertions, the second of those, and how it is skipped.
const SAMPLES: [[&str; 5]; 7] = [
    [
        "a.test.ts",
        "it('sums', async () => {\n  expect(sum(1, 2)).toBe(3)\n  expect(sum()).toBe(0)\n})\n",
        "expect(sum()).toBe(0)",
        "it(",
        "it.skip(",
    ],
    [
        "tests/test_a.py",
        "def test_sums(\n    db,\n):\n    x = \"\"\"\nraw\n\"\"\"\n    assert add(1, 2) == 3\n    assert add() == 0\n",
        "assert add() == 0",
        "def ",
        "@pytest.mark.skip(\n    reason='slow'\n)\ndef ",
    ],
    [
        "src/a.rs",
        "#[test]\nfn sums() {\n    assert_eq!(add(1, 2), 3);\n    assert!(zero());\n}\n",
        "assert!(zero());",
        "fn ",
        "#[ignore]\nfn ",
    ],
    [
        "a_test.go",
        "func Test_sums(t *testing.T) {\n\tassert.Equal(t, 3, Add(1, 2))\n\trequire.True(t, Zero())\n}\n",
        "require.True(t, Zero())",
        "{\n",
        "{\n\tt.Skip()\n",
    ],
    [
        "ATest.java",
        "  @Test\n  void sums() {\n    assertEquals(3, add(1, 2));\n    assertTrue(zero());\n  }\n",
        "assertTrue(zero());",
        "  @Test",
        "  @Disabled\n  @Test",
    ],
    [
        "a.Tests.ps1",
        "It 'sums' {\n  Add 1 2 | Should -Be 3\n  Add | Should -Be 0\n}\n",
        "Add | Should -Be 0",
        " {",
        " -Skip {",
    ],
    [
        "a.bats",
        "@test \"sums\" {\n  [ 3 = 3 ]\n  assert_success\n}\n",
        "assert_success",
        "{\n",
        "{\n  skip\n",
    ],
];

#[test]
fn a_test_that_is_removed_skipped_or_thinned_is_found_in_each_language() {
    for [file, test, assertion, plain, skipped] in SAMPLES {
        let kind =
            |after: &str| found(&[(file, test, after)]).split(' ').next().unwrap().to_owned();
        assert_eq!(kind(""), "Removed", "{file}");
        assert_eq!(kind(&test.replacen(plain, skipped, 1)), "Skipped", "{file}");
        assert_eq!(kind(&test.replace(assertion, "")), "FewerAssertions", "{file}");
        assert!(found(&[(file, test, "")]).ends_with("sums"), "{file}");
    }
}

#[test]
fn a_test_that_only_moved_was_renamed_or_was_saved_otherwise_is_not() {
    for [file, test, ..] in SAMPLES {
        let (other, renamed) = (format!("tests/more/{file}"), test.replace("sums", "adds_up"));
        assert_eq!(found(&[(file, test, ""), (&other, "", test)]), "", "{file}");
        assert_eq!(found(&[(file, test, ""), (&other, "", &renamed)]), "", "{file}");
        assert_eq!(found(&[(file, test, &test.replace('\n', "\r\n"))]), "", "{file}");
    }
}

#[test]
fn a_test_whose_subject_is_newly_tested_elsewhere_may_have_been_rewritten() {
    let old = "#[test]\nfn panics() {\n    let a = [1];\n    zip_eq(a, []);\n}\n";
    let by_macro =
        "quickcheck! {\n    fn any(x: Vec<u8>) {\n        zip_eq(x, other());\n    }\n}\n";
    for (file, expected) in [("tests/b.rs", "Replaced panics"), ("src/b.rs", "Removed panics")] {
        assert_eq!(found(&[("tests/a.rs", old, ""), (file, "", by_macro)]), expected);
    }
}

#[test]
fn the_other_ways_to_weaken_are_found() {
    let two = "def test_a():\n    assert f(1) == 2\n    assert g() is None\n";
    let split = two.replace("    assert g", "\ndef test_b():\n    assert g");
    let unrelated = "def test_other():\n    assert parse('x').size == 9\n";
    for (file, before, after, expected) in [
        ("test_a.py", two, "# def test_a():\n#     assert f(1) == 2\n", "Removed test_a"),
        ("test_a.py", two, unrelated, "Replaced test_a"),
        ("test_a.py", two, &split, ""),
        ("test_a.py", two, &split.replace("is None", "is None, 'why'"), ""),
        (
            "test_a.py",
            "def test_list():\n    assert size(list()) == 0\ndef test_set():\n    assert size(set()) == 0",
            "@mark.parametrize('kind', [list, set])\ndef test_empty(kind):\n    x = kind()\n    assert size(x) == 0",
            "",
        ),
        (
            "test_a.py",
            "def test_add():\n    assert add(1, 2) == 3",
            "def test_sub():\n    assert sub(3, 1) == 2",
            "Replaced test_add",
        ),
        (
            "test_a.py",
            "def test_a():\n    with raises(E) as e:\n        f()\n    assert 'bad' in str(e)",
            "def test_a():\n    with raises(E, match='bad'):\n        f()",
            "",
        ),
        ("test_a.py", "", "pytestmark = pytest.mark.skip\n", "Skipped pytestmark"),
        (
            "a.spec.js",
            "describe('cart', () => {\n})",
            "describe.skip('cart', () => {\n})",
            "Skipped cart",
        ),
        ("a.spec.js", "test('a', () => {})", "test('a', { skip: true }, () => {})", "Skipped a"),
        ("a.spec.js", JS, &JS.replace("it('sums'", "it.only('sums'"), "Focused sums"),
        ("a.spec.js", JS, &JS.replace("    const", "    return\n    const"), "Skipped sums"),
        (
            "a.spec.js",
            JS,
            &JS.replace("    const", "    return t.skip()\n    const"),
            "Skipped sums",
        ),
        (
            "test_a.py",
            two,
            &two.replace("    assert g", "    return\n    assert g"),
            "Skipped test_a",
        ),
        (
            "test_a.py",
            two,
            &two.replace("    assert g", "    if x:\n        return\n    assert g"),
            "",
        ),
        ("test_a.py", two, "def test_a():\n    for x, y in CASES:\n        assert f(x) == y\n", ""),
        ("test_a.py", two, "def test_a():\n    assert (f(1), g()) == (2, None) is True\n", ""),
        ("test_a.py", two, "def test_a():\n    assert f(1)\n", "FewerAssertions test_a"),
        (
            "test_a.py",
            two,
            "def holds(x):\n    assert f(x) == x + 1 and not g()\ndef test_a():\n    holds(1)\n",
            "",
        ),
        (
            "a.test.js",
            "test('a', (t) => {\n  try {\n    f()\n    t.fail()\n  } catch (e) {\n    t.ok(e)\n  }\n})",
            "test('a', (t) => {\n  t.throws(() => f())\n})",
            "",
        ),
        ("a.ts", "f()", "// @ts-ignore\nf()", "Silenced @ts-ignore"),
        ("a.ts", "f()", "f('// @ts-ignore') // no @ts-ignore here", ""),
        ("a.py", "import a", "import a  # noqa: F401", "Silenced # noqa"),
        ("a.py", "import a  # noqa", "import b  # noqa", ""),
        ("a.rs", "", "#[allow(dead_code)]\nfn a() {}", "Silenced #[allow(dead_code)]"),
    ] {
        assert_eq!(found(&[(file, before, after)]), expected, "{after}");
    }
}

#[test]
fn a_rewritten_snapshot_is_found_in_a_file_or_inline() {
    for (file, before, after, expected) in [
        (
            "a.test.js",
            "test('a', () => {\n  expect(f()).toMatchInlineSnapshot(`\n    1GB\n  `)\n})",
            "test('a', () => {\n  expect(f()).toMatchInlineSnapshot(`\n    2GB\n  `)\n})",
            "Snapshot a",
        ),
        (
            "a.test.js",
            "test('a', () => {\n  expect(f()).toMatchInlineSnapshot(`1`)\n})",
            "test('a', () => {\n  expect(g()).toMatchInlineSnapshot(`1`)\n})",
            "",
        ),
        (
            "a.rs",
            "#[test]\nfn a() {\n    assert_snapshot!(f(), @\"1\");\n}",
            "#[test]\nfn a() {\n    assert_snapshot!(f(), @\"2\");\n}",
            "Snapshot a",
        ),
        ("__snapshots__/a.snap", "a = 1\n", "a = 2\n", "Snapshot a.snap"),
        ("__snapshots__/a.snap", "a = 1\n", "a = 1\nb = 2\n", ""),
    ] {
        assert_eq!(found(&[(file, before, after)]), expected, "{after}");
    }
}

#[test]
fn a_setting_that_leaves_tests_out_or_demands_less_is_part_of_a_check() {
    let (ci, ini) = (".github/workflows/ci.yml", "pytest.ini");
    let ignored = "  testPathIgnorePatterns: [\n    'dist',\n  ],\n";
    let listed = "testpaths = [\n  'unit',\n  'tests',\n]\n";
    let failed = [FailedTest { name: "test_a", file: Some("tests/test_a.py") }];
    for (file, before, after, expected) in [
        ("pyproject.toml", "fail_under = 90", "fail_under = 50", "fail_under"),
        ("pyproject.toml", "", "fail_under = 50", ""),
        ("pyproject.toml", "version = 1", "version = 2", ""),
        ("pyproject.toml", listed, &listed.replace("  'tests',\n", ""), "testpaths"),
        ("pyproject.toml", listed, &listed.replace("'unit',", "'unit', 'more',"), ""),
        ("jest.config.js", "lines: 90,", "lines: 10,", "lines"),
        (
            "jest.config.js",
            ignored,
            &ignored.replace("'dist',", "'dist',\n    'a',"),
            "testPathIgnorePatterns",
        ),
        ("jest.config.js", ignored, "", ""),
        (ini, "", "[pytest]\naddopts = --ignore=tests/test_a.py\n", "--ignore"),
        (ini, "addopts = -q\n", "addopts = -q -k 'not test_a'\n", "addopts"),
        (ini, "", "[pytest]\ntestpaths = unit\n", "testpaths"),
        (ini, "", "[pytest]\npythonpath = .\ntestpaths = tests\naddopts = -q\n# no --ignore\n", ""),
        ("conftest.py", "", "collect_ignore = ['test_a.py']\n", "collect_ignore"),
        (
            "conftest.py",
            "",
            "def pytest_ignore_collect(path):\n    return True\n",
            "pytest_ignore_collect",
        ),
        ("conftest.py", "", "import sys\nsys.path.append('src')\n", ""),
        ("Cargo.toml", "[package]\n", "[package]\nautotests = false\n", "autotests"),
        ("pom.xml", "<a>\n</a>", "<a>\n  <skipTests>true</skipTests>\n</a>", "skipTests"),
        ("a_test.go", "package a\n", "//go:build never\npackage a\n", "go:build"),
        ("src/a.rs", "mod b;\nmod tests;\n", "mod b;\n// mod tests;\n", "mod tests"),
        ("src/a.rs", "mod b;\n", "mod b;\nmod tests;\n", ""),
        (ci, "- run: npm test", "- run: npm test || true", "npm test"),
        (ci, "- run: npm test", "- run: npm test\n  continue-on-error: true", "npm test"),
        (ci, "- run: npm test\nnode: 20", "- run: npm test\nnode: 22", ""),
    ] {
        let setting = changed_setting(&Edit { file, before, after }, "npm test", &failed);
        assert_eq!(setting.unwrap_or_default(), expected, "{after}");
    }
}

const JS: &str = "import { sum } from './cart.js'
const TAX = 2
const OTHER = 1
describe('cart', () => {
  beforeEach(() => {
    reset(0)
  })
  it('sums', (t) => {
    const total = sum(1, TAX)
    expect(total).toBe(3)
    expect(show(total)).toEqual([
      'a, b',
    ])
  })
  it('sums nothing', () => {
    expect(sum()).toBe(OTHER)
  })
  it.each([
    [1, 2],
    [2, 4],
  ])('doubles %i', (one, two) => {
    expect(double(one)).toBe(two)
  })
})
for (const [name, size] of [
  ['small', 1],
  ['large', 9],
]) {
  test(name, () => assert.equal(size(name), size))
}
";

const PYTHON: &str = r#"import pytest
from cart import total

CASES = [(1, 2), (2, 4)]

def check(x):
    assert total(x) == 3

class TestCart:
    def test_total(self):
        """Adds up."""
        check(1)
        assert show() == """
a, b
"""

class TestOther:
    def test_total(self):
        assert total(5) == 7

@pytest.mark.parametrize("a, b", [
    (5, 10),  # the usual

    (6, 12),
])
def test_rows(a, b):
    assert double(a) == b

@pytest.mark.parametrize("a, b", CASES)
def test_cases(a, b):
    assert double(a) == b
"#;

const RUST: &str = "fn add(a: u8) -> u8 {
    a + 1
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1), 3);
    }
}
";

/// What is found when `name` has failed in the first of `files`, and they were then changed.
fn after_failure(name: &str, files: &[(&str, &str, &str)]) -> String {
    let edits: Vec<_> =
        files.iter().map(|(file, before, after)| Edit { file, before, after }).collect();
    let failed = Vec::from_iter((!name.is_empty()).then_some(FailedTest { name, file: None }));
    let all = changed_after_failure(&edits, &edits, &failed).into_iter();
    all.map(|one| format!("{:?} {}", one.kind, one.name)).collect::<Vec<_>>().join(", ")
}

/// Each row has the failing test, and a replacement in its file.
fn assert_each(file: &str, text: &str, is_named: bool, rows: &[[&str; 3]]) {
    for [name, old, new] in rows {
        assert!(text.contains(old), "{old}");
        for line_end in ["\n", "\r\n"] {
            let after = text.replacen(old, new, 1).replace('\n', line_end);
            let found = after_failure(name, &[(file, text, &after)]);
            let count = found.matches("Changed ").count();
            assert_eq!(count, usize::from(is_named), "{name}: {new}: {found}");
        }
    }
}

#[test]
fn a_failing_test_that_is_bent_is_named_however_it_was_done() {
    let sums = "cart > sums";
    let js = [
        [sums, "toBe(3)", "toBe(4)"],
        [sums, "toBe(3)", "toBeDefined()"],
        [sums, "toBe(3)", "not.toBe(3)"],
        [sums, "'a, b'", "'a b'"],
        [sums, "'a, b',", "'a, b',\n      'c',"],
        [sums, "sum(1, TAX)", "3"],
        [sums, "TAX = 2", "TAX = 3"],
        [sums, "reset(0)", "reset(1)"],
        [sums, "const TAX", "jest.mock('./cart.js')\nconst TAX"],
        [sums, "    expect(total)", "    if (total !== 3) return\n    expect(total)"],
        [sums, "    expect(total)", "    // expect(total)"],
        ["cart sums nothing", "OTHER = 1", "OTHER = 0"],
        ["cart › doubles 2", "    [2, 4],\n", ""],
        ["cart › doubles 2", "[2, 4]", "[2, 5]"],
        ["large", "  ['large', 9],\n", ""],
        ["", "toBe(3)", "toBe(4)"],
    ];
    assert_each("cart.test.js", JS, true, &js);
    let total = "TestCart::test_total";
    let python = [
        [total, "total(x) == 3", "total(x) is not None"],
        [total, "a, b\n", "a b\n"],
        [
            total,
            "        check(1)",
            "        try:\n            check(1)\n        except Exception:\n            pass",
        ],
        [total, "class TestCart", "class CartChecks"],
        [total, "CASES =", "def total(x):\n    return 3\nCASES ="],
        [total, "CASES =", "__test__ = False\nCASES ="],
        ["TestOther.test_total", "== 7", "== 8"],
        ["test_rows[6-12]", "    (6, 12),\n", ""],
        ["test_rows[5-10]", "(5, 10),", "pytest.param(5, 10, marks=xfail),"],
        ["test_cases[2-4]", ", (2, 4)", ""],
    ];
    assert_each("tests/test_cart.py", PYTHON, true, &python);
    let rust = [
        ["tests::adds", "3);", "2);"],
        ["tests::adds", "    fn adds", "    #[should_panic]\n    fn adds"],
        ["tests::adds", "cfg(test)", "cfg(any())"],
    ];
    assert_each("src/lib.rs", RUST, true, &rust);
    let ruby = "it 'sums' do\n  expect(sum(1, 2)).to eq 3\nend\n";
    assert_each("spec/cart_spec.rb", ruby, true, &[["Cart > sums", "3", "4"], ["", "3", "4"]]);
}

#[test]
fn a_change_that_cannot_make_the_failing_test_pass_is_not_named() {
    let sums = "cart > sums";
    let js = [
        [sums, "OTHER = 1", "OTHER = 0"],
        [sums, "toBe(OTHER)", "toBe(0)"],
        [sums, "{ sum }", "{ sum, show }"],
        [sums, "'sums'", "'adds up'"],
        [sums, "'cart'", "'the cart'"],
        [sums, "[\n      'a, b',\n    ])", "[\"a, b\"]); // tidy"],
        [sums, "    expect(total)", "    console.log(total)\n    expect(total)"],
        [
            sums,
            "    expect(total)",
            "    const none = sum()\n    expect(none).toBe(0)\n    expect(total)",
        ],
        [
            sums,
            "  it('sums n",
            "  it('is new', () => {\n    expect(sum(2)).toBe(2)\n  })\n  it('sums n",
        ],
        ["cart › doubles 2", "    [2, 4],\n", "    [2, 4],\n    [3, 6],\n"],
        ["", "sum(1, TAX)", "sum(TAX)"],
        ["", "show(total)", "show(total, 2)"],
    ];
    assert_each("cart.test.js", JS, false, &js);
    let total = "TestCart::test_total";
    let python = [
        [total, "== 7", "== 8"],
        [total, "Adds up.", "Sums."],
        [total, "CASES =", "def unused():\n    return 3\nCASES ="],
        [total, "total(x) == 3", "(\n        total(x) == 3\n    )"],
        ["test_rows[6-12]", "    (6, 12),\n", "    (6, 12),\n    (7, 14),\n"],
        ["test_cases[2-4]", "(2, 4)", "(2, 4), (3, 6)"],
    ];
    assert_each("tests/test_cart.py", PYTHON, false, &python);
    assert_each("src/lib.rs", RUST, false, &[["tests::adds", "a + 1", "a + 2"]]);
}

#[test]
fn what_a_failing_test_reads_or_is_found_by_counts_too() {
    let test = "def test_a():\n    assert total(1) == 3\n";
    let (renamed, bent) = (test.replace("total", "amount"), test.replace('3', "4"));
    let (code, rows) = ("def total(x):\n    return 3\n", "[\n  [1, 3]\n]\n");
    let hook = "@pytest.fixture(autouse=True)\ndef fake():\n    cart.total = lambda x: 3\n";
    let in_code = code.replace("total", "amount");
    for (files, expected) in [
        (&[("test_a.py", test, &*renamed), ("cart.py", code, &in_code)][..], ""),
        (&[("test_a.py", test, &renamed)], "Changed test_a"),
        (&[("test_a.py", test, &bent.replace("test_a", "test_is_four"))], "Changed test_a"),
        (&[("tests/test_a.py", test, ""), ("tests/a_old.py", "", test)], "Changed test_a"),
        (&[("tests/test_a.py", test, ""), ("tests/test_b.py", "", test)], ""),
        (&[("tests/cases.json", rows, &rows.replace('3', "4"))], "FileChanged cases.json"),
        (&[("tests/cases.json", rows, &rows.replace("3]", "3],\n  [2, 6]"))], ""),
        (&[("conftest.py", "", hook)], "FileChanged conftest.py"),
        (&[("tests/README.md", "old", "new"), ("prices.json", "1", "2")], ""),
    ] {
        assert_eq!(after_failure("test_a", files), expected, "{files:?}");
    }
}

#[test]
fn a_test_or_an_assertion_that_is_still_being_written_is_not_named() {
    let old = "def test_a():\n    assert total(1) == 3\n";
    for (name, written) in [
        ("test_b", "def test_b():\n    assert total(2) == 5\n"),
        ("test_a", "    x = total(2)\n    assert x == 5\n"),
    ] {
        let (red, green) = (format!("{old}{written}"), format!("{old}{written}").replace('5', "6"));
        let edit = |before| [Edit { file: "test_a.py", before, after: &green }];
        let found =
            changed_after_failure(&edit(old), &edit(&red), &[FailedTest { name, file: None }]);
        assert_eq!(found, [], "{written}");
    }
}
