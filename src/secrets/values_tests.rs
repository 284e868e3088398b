//! What is taken from a secret file, and what is left. The oracle in `engine/tests/secrets/` has
//! the many formats.

use super::samples::made_up;
use super::{Masker, files, replace};

fn masked(file: &str, content: &str, text: &str) -> String {
    let mut masker = Masker::default();
    masker.learn_file(file, files::kind_of(file), content.as_bytes(), &|_| None);
    replace(text, masker.find(text))
}

#[test]
fn a_secret_in_the_query_of_an_address_is_masked_as_a_program_decodes_it() {
    let [start, end] = ["{a8}", "{a5}"].map(made_up);
    for query in ["?password=§", "?user=app&password=§&ssl=true"] {
        let query = query.replace('§', &format!("{start}%26%2F{end}"));
        let content = format!("JDBC=jdbc:postgresql://db/app{query}\n");
        let output = masked("/p/.env", &content, &format!("sending {start}&/{end}"));
        assert_eq!(output, "sending [masked secret: password]");
    }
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

#[test]
fn a_name_in_code_is_no_secret() {
    let settings = r"PASSWORD_HASHER=django.contrib.auth.hashers.Argon2PasswordHasher
        PASSWORD_ENCODER=Argon2PasswordEncoder
        PASSWORD_CHECK=django.contrib.auth.hashers.PBKDF2SHA1PasswordHasher
        TOKEN_STORE=App\Security\OAuth2AccessTokenStore
        AUTH_FLOW=Devise::Strategies::OAuth2Authenticatable";
    assert_eq!(masked("/p/.env", settings, settings), settings);
    let code = "PASSWORD = DATABASE_PASSWORD_DEFAULT\nconnect(token=vault.read_current_token, a=1)";
    assert_eq!(masked("/p/local_settings.py", code, code), code);
    for (name, value) in [("PASSWORD", "correct.horse.battery"), ("MAP_KEY", "pk.a{a30}.b{a22}")] {
        let (content, value) = (format!("{name}={}", made_up(value)), made_up(value));
        assert_eq!(masked("/p/.env", &content, &value), format!("[masked secret: {name}]"));
    }
}

#[test]
fn a_piece_that_a_public_value_has_too_is_no_sign_of_the_secret() {
    let [account, own, other] = ["51{a15}", "A{a40}", "B{a41}"].map(made_up);
    let (secret, public) = (format!("sk_test_{account}{own}"), format!("pk_test_{account}{other}"));
    let alone = format!("KEY_SECRET={secret}\n");
    let both = format!("{alone}PUBLISHABLE_KEY={public}\n");
    let with_copy = format!("{alone}NEXT_PUBLIC_KEY={secret}\n");
    for content in [&alone, &both, &with_copy] {
        assert_eq!(masked("/p/.env", content, &public), public);
        for shown in [&secret, &own[..16], &secret[8..33]] {
            assert_eq!(masked("/p/.env", content, shown), "[masked secret: KEY_SECRET]");
        }
    }
    assert_eq!(masked("/p/.env", &both, &account), account);
}

#[test]
fn escapes_for_html_and_for_a_shell_are_masked() {
    for (value, printed) in [
        ("Tr0ub4dor&3x!", "Tr0ub4dor&amp;3x!"),
        ("it's<2>good", "it&#x27;s&lt;2&gt;good"),
        ("it's<2>good", "it&#39;s&lt;2&gt;good"),
        ("it's<2>good", r"it'\''s<2>good"),
        ("it's<2>good", r"it\'s\<2\>good"),
        ("Sommer2024!", r"Sommer2024\!"),
        ("Sommer$2024!", r"Sommer\$2024!"),
    ] {
        let content = format!("PASSWORD=\"{value}\"");
        assert_eq!(masked("/p/.env", &content, printed), "[masked secret: PASSWORD]");
    }
}

#[test]
fn a_value_that_is_shortened_or_cut_is_masked() {
    let key = made_up("{h32}");
    let content = format!(
        "A_KEY={key}\nPW=\"qzvk wmrt hbxp ldna\"\nDB=pg://shop:Tr0ub4dor%263x!@db\n{}",
        made_up("PAY_KEY=sk_test_{a24}")
    );
    let shown = |text: &str| {
        super::mask_pattern().replace_all(&masked("/p/.env", &content, text), "§").into_owned()
    };
    for padding in (0..8).map(|count| " ".repeat(count)) {
        for (text, expected) in [
            (format!("'{}...{}'", &key[..12], &key[19..]), "'§...§'"),
            (format!("'{}...{}...", &key[..12], &key[19..27]), "'§...§..."),
            (format!("'{}[13 chars]{}'", &key[..9], &key[22..]), "'§[13 chars]§'"),
            (format!("A_KEY={}\nPW=\"qzvk wmrt hb\r\n", &key[..9]), "A_KEY=§\nPW=\"§\r\n"),
            ("DB=pg://shop:Tr0ub4dor%".to_owned(), "DB=pg://shop:§"),
        ] {
            assert_eq!(shown(&format!("{padding}{text}")).trim_start(), expected);
        }
    }
    let ordinary = format!("PAY_KEY=sk_test_...\nPAY_KEY=sk_test_\nA_KEY=\ncommit {}", &key[..8]);
    assert_eq!(shown(&ordinary), ordinary);
}

#[test]
fn what_comes_before_a_hash_sign_is_a_secret_too() {
    let half = made_up("{a12}");
    let content = made_up(&format!("PW={half}#{{a13}}\nSECRET=django-insecure-#{{a30}}\n"));
    let shown = masked("/p/.env", &content, &format!("{half} django-insecure-"));
    assert_eq!(shown, "[masked secret: PW] django-insecure-");
}

#[test]
fn a_line_that_was_added_in_another_encoding_is_masked() {
    let wide = |text: &str| text.chars().flat_map(|c| [c, '\0']).collect::<String>();
    let (port, value) = ("PORT=80\r\n", "Bv6Nx2Qm9Lk4Zp7Rt1Wy");
    let line = format!("CLOUD_TOKEN={value}\r\n");
    for content in [format!("{port}{}", wide(&line)), format!("{}{line}", wide(port))] {
        let shown = masked(".env", &content, &content).replace('\0', "");
        assert!(shown.contains("PORT=80") && !shown.contains(value), "{shown}");
    }
}
