//! Notebooks and Office files.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::damage::Damage;
use super::{Verdict, office};
use crate::sys::parse_guard::LimitExceeded;
use crate::sys::process::Children;
use crate::sys::runtime::block_on;

/// As Jupyter saves it.
pub(crate) fn notebook(language: &str, cells: &[&str]) -> String {
    let cell = |code: &&str| {
        let source: Vec<_> = code.split_inclusive('\n').collect();
        json!({ "cell_type": "code", "metadata": {}, "outputs": [], "source": source })
    };
    let cells: Vec<_> = cells.iter().map(cell).collect();
    let metadata = json!({ "kernelspec": { "language": language } });
    serde_json::to_string_pretty(&json!({ "cells": cells, "metadata": metadata, "nbformat": 4 }))
        .unwrap()
}

fn check(text: &str) -> Verdict {
    block_on(super::text(&Children::default(), "a.ipynb", text, None))
}

#[test]
fn what_ipython_runs_is_no_error() {
    for cell in [
        "%matplotlib inline\nimport os\n!pip install 'a(' \\\n  b\n",
        "files = !ls *.csv\nfirst, second = %sx ls\nself.took = %timeit -o f(1)\n",
        "for name in names:\n    !echo {name}\n    %time f(name)\n",
        "len?\n",
        "str.*find*?\n",
        "??os.path.join\n",
        "await fetch()\nasync with lock:\n    pass\n",
        "pip install -U pandas\n",
        "cd ../data\n",
        "%%time\nx = 1\n",
        "%%capture\nfrom __future__ import division\n",
        "%%writefile a.c\nint main() { (\n",
        "# The query\n%%sql\nSELECT * FROM (\n",
        "%sql\nSELECT * FROM a\n",
        "%%bash\nfor a in b; do echo $a; done\n",
        "  x = 1\n  y = 2\n",
        ">>> x = 1\n",
        "",
    ] {
        let text = notebook("python", &[cell]);
        for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
            assert!(matches!(check(&text), Verdict::Ok), "{cell}: {:?}", check(&text));
        }
    }
}

#[test]
fn an_error_in_a_cell_is_placed_in_the_file() {
    let text = notebook("python", &["x = (1,\n 2)\n", "%time f()\ns = \"é😀\\n\"; y = [1,\n"]);
    for text in [text.replace('é', r"\u00e9").replace('😀', r"\ud83d\ude00"), text] {
        let verdict = check(&text);
        let [error] = verdict.errors() else { panic!("{verdict:?}") };
        assert_eq!(error.message, "cell 2, line 2: `[` was never closed");
        let line = text.lines().nth(error.line - 1).unwrap();
        assert_eq!(line.chars().skip(error.column - 1).collect::<String>(), r#"[1,\n""#);
    }
}

#[test]
fn a_notebook_is_checked_as_json_and_by_its_kernel() {
    let changed = |change: fn(&mut Value)| {
        let mut value = serde_json::from_str(&notebook("python", &["f(\n"])).unwrap();
        change(&mut value);
        value.to_string()
    };
    for (text, label) in [
        (notebook("python", &["x = 1"]).replacen("],", "]", 1), "error"),
        (notebook("python", &["%%time\nf(\n"]), "error"),
        (notebook("python", &["%%bash\nif true; then\n"]), "error"),
        (notebook("python", &["  x = (\n"]), "error"),
        (notebook("python", &["time = f(1 2)\n"]), "error"),
        (notebook("typescript", &["const a: number = await b()"]), "ok"),
        (notebook("javascript", &["f(("]), "error"),
        (notebook("R", &["x <- c(1)"]), "not-checked"),
        (notebook("R", &["x <- c(1)"]).replacen("],", "]", 1), "error"),
        ("{}".to_owned(), "error"),
        ("print(1)".to_owned(), "error"),
        (r#"{"nbformat": 3, "worksheets": []}"#.to_owned(), "not-checked"),
        (changed(|book| book["metadata"] = json!({})), "error"),
        (changed(|book| book["cells"][0]["source"] = json!("f(\n")), "error"),
        (changed(|book| book["cells"][0]["source"] = json!(7)), "error"),
        (changed(|book| book["cells"][0]["cell_type"] = json!("markdown")), "ok"),
        (changed(|book| book["cells"][0]["metadata"]["tags"] = json!(["raises-exception"])), "ok"),
        (
            changed(|book| book["metadata"]["language_info"]["version"] = json!("2.7")),
            "not-checked",
        ),
        (changed(|book| book["cells"][0]["outputs"] = json!(["\u{1b}[0m".repeat(999)])), "error"),
    ] {
        assert_eq!(check(&text).label(), label, "{text}");
    }
}

fn archive(parts: &[(String, String)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        writer.start_file(name.as_str(), SimpleFileOptions::default()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn workbook_parts(sheets: &[&str]) -> Vec<(String, String)> {
    let each = |write: fn(&&str) -> String| sheets.iter().map(write).collect::<String>();
    let list = each(|name| format!(r#"<sheet name="{name}"/>"#));
    let links = each(|name| format!(r#"<Relationship Type="a/worksheet" Target="./{name}.xml"/>"#));
    let main = r#"<Relationship Type="a/officeDocument" Target="/xl/Workbook.xml"/>"#;
    let mut parts = vec![
        ("[Content_Types].xml".into(), "\u{feff}<?xml version=\"1.0\"?>\r\n<Types/>\n".into()),
        ("_rels/.rels".into(), format!("<Relationships>{main}</Relationships>")),
        ("xl/workbook.xml".into(), format!("<workbook><sheets>{list}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
    ];
    let sheet = "<worksheet><t a='&quot;'>R&amp;D &#233;</t></worksheet>";
    parts.extend(sheets.iter().map(|name| (format!("xl/{name}.xml"), sheet.to_owned())));
    parts
}

pub(crate) fn workbook(sheets: &[&str]) -> Vec<u8> {
    archive(&workbook_parts(sheets))
}

fn why_unopenable(bytes: Vec<u8>) -> Option<String> {
    match office::damage(Some(workbook(&["a"])), bytes).unwrap()? {
        Damage::Unopenable(why) => Some(why.english().to_owned()),
        other => panic!("{other:?}"),
    }
}

#[test]
fn an_office_file_must_be_a_whole_archive_of_well_formed_parts() {
    let (whole, mut parts) = (workbook(&["a"]), workbook_parts(&["a"]));
    assert_eq!(why_unopenable(whole.clone()), None);
    assert_eq!(why_unopenable(b"\xD0\xCF\x11\xE0 with a password".to_vec()), None);
    for bytes in [&b"name,total\n"[..], b"", &whole[..whole.len() - 30]] {
        assert_eq!(why_unopenable(bytes.to_vec()).unwrap(), "it is not a whole zip archive");
    }
    for sheet in [
        "<a>R&D</a>",
        "<a>&nbsp;</a>",
        "<a><b></a>",
        "<a>",
        "<a/><a/>",
        "<a/>text",
        "<a b='<'/>",
        "<a b='1' b='2'/>",
        "<a>\u{b}</a>",
        "",
    ] {
        parts.last_mut().unwrap().1 = sheet.to_owned();
        let why = why_unopenable(archive(&parts));
        assert_eq!(why.as_deref(), Some("its part xl/a.xml is not well-formed XML"), "{sheet}");
    }
    parts.pop();
    assert_eq!(why_unopenable(archive(&parts)).unwrap(), "its part xl/./a.xml is missing");
    assert_eq!(office::damage(Some(b"broken before".to_vec()), b"and now".to_vec()), Ok(None));
}

#[test]
fn only_fewer_sheets_or_slides_are_a_loss() {
    let damage = |before, after| office::damage(Some(before), after).unwrap();
    assert_eq!(damage(workbook(&["a", "b"]), workbook(&["c", "a"])), None);
    let lost = Damage::SheetsLost { from: 2, to: 1, names: vec!["b".to_owned()] };
    assert_eq!(damage(workbook(&["a", "b"]), workbook(&["a"])), Some(lost));
    let deck = |slides| {
        let list = format!("<p:sldIdLst>{}</p:sldIdLst>", "<p:sldId/>".repeat(slides));
        let main = format!("<p:presentation>{list}<p:ext>{list}</p:ext></p:presentation>");
        archive(&[workbook_parts(&[]), vec![("ppt/presentation.xml".into(), main)]].concat())
    };
    assert_eq!(damage(deck(3), deck(2)), Some(Damage::SlidesLost { from: 3, to: 2 }));
    assert_eq!(damage(deck(2), deck(3)), None);
}

#[test]
fn the_loss_of_most_paragraphs_or_formulas_is_damage() {
    let damage = |part: &str, element: &str, counts: [usize; 2]| {
        let [before, after] = counts.map(|count| {
            let text = format!("<a>{}</a>", element.repeat(count));
            archive(&[workbook_parts(&[]), vec![(part.to_owned(), text)]].concat())
        });
        office::damage(Some(before), after).unwrap()
    };
    let text = |counts| damage("word/document.xml", "<w:p><w:t>a</w:t></w:p>", counts);
    assert_eq!(text([60, 1]), Some(Damage::ParagraphsLost { from: 60, to: 1 }));
    assert_eq!([text([60, 30]), text([9, 1])], [None, None]);
    let lost = damage("xl/worksheets/sheet1.xml", "<c><f>A1</f></c>", [29, 0]);
    assert_eq!(lost, Some(Damage::FormulasLost { from: 29, to: 0 }));
}

#[test]
fn no_more_is_unpacked_than_an_archive_lists_or_the_limit_allows() {
    let with_listed_size = |size: u32| {
        let mut bytes = workbook(&["a"]);
        let last_entry = bytes.windows(4).rposition(|start| start == b"PK\x01\x02").unwrap();
        bytes[last_entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        bytes
    };
    assert_eq!(why_unopenable(with_listed_size(3)).unwrap(), "its part xl/a.xml is corrupt");
    let too_large = Err(LimitExceeded::TooLarge(office::MAX_BYTES));
    assert_eq!(office::damage(None, with_listed_size(1 << 31)), too_large);
}

#[test]
fn an_archive_with_any_byte_changed_gets_an_answer() {
    let (whole, mut random) = (workbook(&["a"]), fastrand::Rng::with_seed(1));
    for _ in 0..300 {
        let mut bytes = whole.clone();
        bytes[random.usize(..whole.len())] = random.u8(..);
        let answer = office::damage(None, bytes);
        assert!(matches!(answer, Ok(_) | Err(LimitExceeded::TooLarge(_))), "{answer:?}");
    }
}
