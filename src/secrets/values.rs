//! The values in a file that look like secrets. A mask on a common word would garble all output,
//! so a value in doubt is left out.

use crate::effects::secret_names::is_secret_name;
use crate::sys::text::pattern;

const SHORTEST: usize = 8;
const LONGEST: usize = 4096;
/// From this length on, a password may be made of plain words.
const PASSPHRASE: usize = 16;
/// With any digits and marks around them, these are what people type on their own machine.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "password", "passw0rd", "p@ssw0rd", "postgres", "postgresql", "mysql", "mongo", "redis",
    "admin", "root", "secret", "test", "testing", "dev", "development", "production", "local",
    "localhost", "guest", "user", "demo", "default", "qwerty", "abc", "minioadmin", "changeme",
];

pub(super) struct Found<'a> {
    /// Empty where the file gives it none.
    pub name: &'a str,
    pub value: &'a str,
}

pub(super) fn in_text(text: &str) -> Vec<Found<'_>> {
    let setting = pattern!(
        r#"(?m)([A-Za-z_][\w.-]*)["']?[ \t]*[=:][ \t]*(?:"((?:[^"\\\r\n]|\\.)*)"|'([^'\r\n]*)'|([^\s"'{\[]\S*))|\b(password)[ \t]+(\S+)"#
    );
    let mut found = Vec::new();
    for captures in setting.captures_iter(text) {
        let mut parts = captures.iter().skip(1).flatten().map(|part| part.as_str());
        let (Some(name), Some(value)) = (parts.next(), parts.next()) else { continue };
        if is_secret_name(name) && is_password(value) && !value.contains("-----") {
            found.push(Found { name, value });
        }
        found.extend(tokens(value).map(|value| Found { name, value }));
    }
    let in_urls = pattern!(r"://[^\s/:@]*:([^\s/]+)@").captures_iter(text);
    let in_urls =
        in_urls.filter_map(|url| Some(url.get(1)?.as_str())).filter(|one| is_password(one));
    // The lines of a private key, and a file that is one token.
    let is_key = text.contains("PRIVATE KEY-----");
    let lines = text.lines().flat_map(|line| line.split("\\n")).map(str::trim).filter(|line| {
        let is_encoded = pattern!(r"^[A-Za-z0-9+/]{16,}={0,2}$").is_match(line);
        (is_key && is_encoded) || tokens(line).next() == Some(line)
    });
    found.extend(in_urls.chain(lines).map(|value| Found { name: "", value }));
    found.retain(|one| one.value.len() <= LONGEST);
    found
}

/// For a value whose name says that it is a secret.
fn is_password(value: &str) -> bool {
    let word = value.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    let placeholder = pattern!(
        r"^(?:\$[{(]|\$[A-Z_]+$|<|\{\{|[~.]*/[\w./-]*\.\w+$)|^(?i-u:[a-z_ -]*(?:your|change[_ -]?(?:me|this)|replace|example|placeholder|xxxx)[a-z_ -]*)$"
    );
    let is_mixed = value.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+".contains(c))
        || (value.contains(char::is_lowercase) && value.chars().skip(1).any(char::is_uppercase));
    value.len() >= SHORTEST
        && (value.len() >= PASSPHRASE || (is_mixed && !word.is_empty()))
        && !COMMON.contains(&word.as_str())
        && !placeholder.is_match(value)
}

/// The stretches that look random, whatever they are called.
fn tokens(value: &str) -> impl Iterator<Item = &str> {
    let is_random = |run: &str| {
        let changes = run
            .as_bytes()
            .windows(2)
            .filter(|pair| pair.iter().filter(|byte| byte.is_ascii_digit()).count() == 1);
        run.len() >= 16 && changes.count() >= 3
    };
    let stretches = pattern!(r"[A-Za-z0-9_+-]{20,}={0,2}").find_iter(value).map(|one| one.as_str());
    stretches.filter(move |one| one.split(['_', '-']).any(is_random))
}

#[test]
fn only_what_looks_like_a_secret_is_taken() {
    let secrets = [
        ("export API_KEY=\"@\" # live\r", "sk-live-abcdef123456"),
        ("DB_PASSWORD=@", "hunter2hunter2"),
        ("  passphrase: '@'", "correct horse battery"),
        ("{\"user\":\"app\",\"apiKey\":\"@\"}", "Zx81kQpLmN"),
        ("DATABASE_URL=postgres://app:@@db/app", "s3cr3tPa55"),
        ("HOOK=https://hooks.example.com/T1/@", "a1B2c3D4e5F6g7H8i9J0k1L2"),
        ("//registry.example.com/:_authToken=@", "npm_AbCdEfGh12"),
        ("machine example.com login me password @", "tr0ub4dor&3"),
        ("-----BEGIN PRIVATE KEY-----\n@\n-----END PRIVATE KEY-----", "MIIEvQIBADANBgkqhkiGwBAQEF"),
        ("@", "9f86d081884c7d659a2feaa0c55ad015"),
    ];
    for (line, secret) in secrets {
        let text = line.replacen('@', secret, 1);
        assert!(in_text(&text).iter().any(|found| found.value == secret), "{text}");
    }
    let harmless =
        "PORT=3000\nDB_PASSWORD=postgres\nADMIN_PASSWORD=Password123!\nNODE_ENV=development
        API_KEY=your-api-key-here\nTOKEN=${OTHER_TOKEN}\nSECRET=<fill in>\nTOKEN_TTL=86400000
        URL=https://api.example.com/v1/customers\nDB=postgres://app:postgres@localhost:5432/app
        TLS_KEY=./certs/development.pem\nMODEL=text-embedding-3-large-2024\nCACHE_KEY=sessions";
    assert_eq!(in_text(harmless).iter().map(|one| one.value).collect::<Vec<_>>(), [""; 0]);
}
