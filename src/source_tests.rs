//! What holds of the source as a whole.

use std::path::Path;

struct Source {
    /// From `src`.
    name: String,
    text: String,
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let source = |file: std::path::PathBuf| Source {
        name: file.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/"),
        text: std::fs::read_to_string(&file).unwrap(),
    };
    files
        .filter(|file| file.extension().is_some_and(|extension| extension == "rs"))
        .map(source)
        .collect()
}

#[test]
fn imports_go_down_the_layers_of_lib_rs() {
    let layers: Vec<_> = include_str!("lib.rs").split("\n\n").collect();
    let layer_of =
        |module: &str| layers.iter().position(|layer| layer.contains(&format!("mod {module};")));
    let import = regex::Regex::new(r"\bcrate::([a-z_]+)").unwrap();
    let mut checked = 0;
    for Source { name, text } in sources().iter().filter(|source| !source.name.contains("tests")) {
        let Some(own) = name.split(['/', '.']).next().and_then(layer_of) else { continue };
        for found in import.captures_iter(text) {
            assert!(layer_of(&found[1]) >= Some(own), "{name} imports {}", &found[0]);
            checked += 1;
        }
    }
    assert!(checked > 300, "{checked}");
}

#[test]
fn every_pattern_compiles() {
    let literal = regex::Regex::new(r##"(?s)pattern!\(\s*r(?:#"(.*?)"#|"(.*?)")"##).unwrap();
    let mut count = 0;
    for Source { name, text } in sources() {
        for found in literal.captures_iter(&text) {
            let pattern = found.get(1).or(found.get(2)).unwrap().as_str();
            assert_eq!(regex::Regex::new(pattern).err(), None, "{name}");
            count += 1;
        }
    }
    assert!(count > 30, "{count}");
}

/// rustfmt leaves comments alone, and any statement that holds a long string.
#[test]
fn lines_fit_in_100_columns_unless_a_string_makes_them_longer() {
    let string = regex::Regex::new(r##"r#".*"#|"(?:[^"\\]|\\.)*("|\\?$)"##).unwrap();
    let mut long = Vec::new();
    for Source { name, text } in sources() {
        for (number, line) in
            text.lines().enumerate().filter(|(_, line)| line.chars().count() > 100)
        {
            let longest_string = string.find_iter(line).map(|found| found.len()).max().unwrap_or(0);
            let is_pattern = line.contains('\\') && line.contains('|');
            if line.trim_start().starts_with("//") || (longest_string < 40 && !is_pattern) {
                long.push(format!("{name}:{}", number + 1));
            }
        }
    }
    assert_eq!(long, [""; 0]);
}
