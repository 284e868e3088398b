//! What is taken from a secret file, and what is left. The oracle in `engine/tests/secrets/` has
//! the many formats.

use super::samples::made_up;
use super::{Masker, replace};

fn masked(file: &str, content: &str, text: &str) -> String {
    let mut masker = Masker::default();
    masker.learn_file(file, content.as_bytes(), &|_| None);
    replace(text, masker.find(text))
}

#[test]
fn a_mask_keeps_the_rest_of_the_line() {
    for (line, name, value) in [
        ("export API_KEY=\"§\" # live\r", "API_KEY", "live-{a14}"),
        ("DB_PASSWORD=§", "DB_PASSWORD", "hunter2hunter2"),
        ("  passphrase: '§'", "passphrase", "correct horse battery"),
        ("{\"user\":\"app\",\"apiKey\":\"§\"}", "apiKey", "{a10}"),
        ("DATABASE_URL=postgres://app:§@db/app", "password", "{a10}"),
        ("HOOK=https://hooks.example.com/T1/§", "HOOK", "{a24}"),
        ("//registry.example.com/:_authToken=§", "_authToken", "npm_{a10}"),
        ("machine example.com login me password §", "password", "tr0ub4dor&3"),
        ("-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----", "private key", "{a64}"),
        ("数据库密码=§", "数据库密码", "{a12}"),
        ("§", ".env", "{h32}"),
    ] {
        let content = line.replace('§', &made_up(value));
        let expected = line.replace('§', &format!("[masked secret: {name}]"));
        assert_eq!(masked("/p/.env", &content, &content), expected);
    }
}

#[test]
fn ordinary_settings_are_left() {
    let settings = made_up(
        "PORT=3000\nDB_PASSWORD=postgres\nADMIN_PASSWORD=Password123!\nNODE_ENV=development
        API_KEY=your-api-key-here\nTOKEN=${OTHER_TOKEN}\nSECRET=<fill in>\nTOKEN_TTL=86400000
        URL=https://api.example.com/v1/customers\nDB=postgres://app:postgres@localhost:5432/app
        TLS_KEY=./certs/development.pem\nMODEL=text-embedding-3-large-2024\nCACHE_KEY=sessions
        SORT_KEY=createdAt\nS3_KEY=uploads/avatars\nGIT_SHA={h40}\nNEXT_PUBLIC_KEY={a30}",
    );
    assert_eq!(masked("/p/.env", &settings, &settings), settings);
}

#[test]
fn a_password_that_is_a_plain_word_is_masked_only_after_its_name() {
    let shown = masked("/p/.env", "DB_PASSWORD=banana\n", "a banana\n.env:1:DB_PASSWORD=banana");
    assert_eq!(shown, "a banana\n.env:1:DB_PASSWORD=[masked secret: DB_PASSWORD]");
}

#[test]
fn any_16_characters_of_the_random_part_count_and_a_shared_start_does_not() {
    let random = made_up("{a40}");
    let content = format!("SECRET_KEY=django-insecure-prefix-{random}");
    for start in 0..=24 {
        for padding in 0..8 {
            let text = format!("{}{} ", " ".repeat(padding), &random[start..start + 16]);
            assert_eq!(masked("/p/.env", &content, &text).trim(), "[masked secret: SECRET_KEY]");
        }
    }
    let shared = "if key.startswith('django-insecure-prefix-'):";
    assert_eq!(masked("/p/.env", &content, shared), shared);
}

#[test]
fn a_hostile_file_is_read_to_its_end() {
    let random = &mut fastrand::Rng::with_seed(1);
    let pieces =
        ["key", "=", ":", "\"", "\\", "密码", "é", "\n", " ", "://", "@", "a1B2c3D4", "password"];
    for _ in 0..100 {
        let noise: String = (0..60).map(|_| *random.choice(&pieces).unwrap()).collect();
        let content = format!("{noise}\n\nLAST_TOKEN={}\n", made_up("{a24}"));
        assert!(!masked("/p/.env", &content, &content).contains(&made_up("{a24}")), "{content}");
    }
}

#[test]
fn a_certificate_is_not_masked_for_starting_as_a_key_does() {
    let start = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC";
    let pem = |kind: &str, rest| {
        format!("-----BEGIN {kind}-----\n{start}{}\n-----END {kind}-----", made_up(rest))
    };
    let (key, certificate) = (pem("PRIVATE KEY", "{a32}"), pem("CERTIFICATE", "{h32}"));
    assert_eq!(masked("/p/a.key", &key, &certificate), certificate);
    assert!(!masked("/p/a.key", &key, &key).contains(start));
}
