use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use serde_json::json;

use super::*;
use crate::sys::bounded::Bounded;

#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Word {
    #[default]
    Known,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct OptionalWord {
    word: Word,
}

#[derive(Debug, Serialize, Deserialize)]
struct RequiredWord {
    word: Word,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Sample {
    rows: Vec<OptionalWord>,
    by_word: BTreeMap<Word, u8>,
    by_number: BTreeMap<u64, RequiredWord>,
    by_path: Bounded<String, RequiredWord, 8>,
    texts: Vec<String>,
}

fn with_file(text: &str, test: impl FnOnce(&DataDir, StoredFile<Sample>)) {
    let home = tempfile::tempdir().unwrap();
    let data_dir = DataDir::under(home.path().to_str().unwrap());
    let file = StoredFile::named(&data_dir, "samples/a.json");
    private::replace(&file.path, text.as_bytes()).unwrap();
    test(&data_dir, file);
}

#[test]
fn an_unknown_word_costs_only_its_own_row() {
    let (known, new) = (json!({ "word": "known" }), json!({ "word": "new" }));
    let stored = json!({
        "format": 1,
        "rows": [new, known, { "word": { "new": 1 } }],
        "by_word": { "new": 1, "known": 2 },
        "by_number": { "1": new, "2": known },
        "by_path": { "/~a": new, "/c": known, "/b": known },
        "texts": ["a"],
    });
    let kept = json!({
        "format": 1,
        "rows": [known],
        "by_word": { "known": 2 },
        "by_number": { "2": known },
        "by_path": { "/c": known, "/b": known },
        "texts": ["a"],
    });
    with_file(&stored.to_string(), |data_dir, file| {
        file.write(&file.read().unwrap()).unwrap();
        assert_eq!(fs::read_to_string(&file.path).unwrap(), kept.to_string());
        assert!(data_dir.failure().is_none());
    });
}

#[test]
fn a_damaged_file_is_set_aside_and_never_read_in_part() {
    for text in ["", "{\"format\":1,\"ro", "{}", r#"{"format":1,"texts":["a",7]}"#] {
        with_file(text, |data_dir, file| {
            assert!(matches!(file.read(), Err(ReadError::Damaged(_))), "{text}");
            assert!(data_dir.failure().unwrap().english().contains("a.json.damaged"));
            assert_eq!(fs::read_to_string(aside_name(&file.path)).unwrap(), text);
            assert!(StoredFile::<Sample>::all_in(data_dir, &data_dir.file("samples")).is_empty());
        });
    }
}

#[test]
fn a_damaged_cache_is_replaced_without_a_notice() {
    with_file("", |data_dir, file| {
        assert!(file.read_cache().is_none());
        file.write(&Sample::default()).unwrap();
        assert!(file.read_cache().is_some() && !file.was_set_aside());
        assert!(data_dir.failure().is_none());
    });
}

#[test]
fn a_later_format_is_left_alone() {
    for text in [r#"{"format":2,"rows":7}"#, r#"{"format":10,"rows":[]}"#, r#"{ "format": 2 }"#] {
        with_file(text, |data_dir, file| {
            assert!(matches!(file.read(), Err(ReadError::LaterFormat(_))), "{text}");
            assert!(file.write(&Sample::default()).is_err() && file.remove().is_err());
            assert!(!file.set_or_report(None));
            assert_eq!(fs::read_to_string(&file.path).unwrap(), text);
            assert!(data_dir.failure().unwrap().english().contains("Upgrade"));
        });
    }
}
