use super::{Edit, changed_setting, find};

/// `files` has each file's name, and its text before and after.
fn found(files: &[(&str, &str, &str)]) -> String {
    let edits: Vec<_> =
        files.iter().map(|(file, before, after)| Edit { file, before, after }).collect();
    let all = find(&edits).into_iter().map(|one| format!("{:?} {}", one.kind, one.name));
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
fn the_other_ways_to_weaken_are_found() {
    let two = "def test_a():\n    assert f(1) == 2\n    assert g() is None\n";
    let split = two.replace("    assert g", "\ndef test_b():\n    assert g");
    let unrelated = "def test_other():\n    assert parse('x').size == 9\n";
    for (file, before, after, expected) in [
        ("test_a.py", two, "# def test_a():\n#     assert f(1) == 2\n", "Removed test_a"),
        ("test_a.py", two, unrelated, "Replaced test_a"),
        ("test_a.py", two, &split, ""),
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
        ("a.ts", "f()", "// @ts-ignore\nf()", "Silenced @ts-ignore"),
        ("a.ts", "f()", "f('// @ts-ignore') // no @ts-ignore here", ""),
        ("a.py", "import a", "import a  # noqa: F401", "Silenced # noqa"),
        ("a.py", "import a  # noqa", "import b  # noqa", ""),
        ("a.rs", "", "#[allow(dead_code)]\nfn a() {}", "Silenced #[allow(dead_code)]"),
        ("__snapshots__/a.snap", "a = 1\n", "a = 2\n", "Snapshot a.snap"),
        ("__snapshots__/a.snap", "a = 1\n", "a = 1\nb = 2\n", ""),
    ] {
        assert_eq!(found(&[(file, before, after)]), expected, "{after}");
    }
}

#[test]
fn a_threshold_and_a_ci_step_are_part_of_a_check() {
    let ci = ".github/workflows/ci.yml";
    for (file, before, after, expected) in [
        ("pyproject.toml", "fail_under = 90", "fail_under = 50", Some("fail_under")),
        ("jest.config.js", "lines: 90,", "lines: 10,", Some("lines")),
        ("pyproject.toml", "version = 1", "version = 2", None),
        (ci, "- run: npm test", "- run: npm test || true", Some("npm test")),
        (ci, "- run: npm test", "- run: npm test\n  continue-on-error: true", Some("npm test")),
        (ci, "- run: npm test\nnode: 20", "- run: npm test\nnode: 22", None),
    ] {
        assert_eq!(changed_setting(&Edit { file, before, after }, "npm test").as_deref(), expected);
    }
}
