//! Takes out of a text what stands where a token or a password would, before it is logged. This
//! goes further than the masker in `secrets`, since no agent works from the log.

use crate::secrets::mask_pattern;
use crate::sys::text::pattern;

/// The masker's own masks stay as they are.
pub(crate) fn mask(text: &str) -> String {
    let mut masks = mask_pattern().find_iter(text).map(|mask| mask.as_str());
    let with_next_mask = |piece| mask_piece(piece) + masks.next().unwrap_or_default();
    mask_pattern().split(text).map(with_next_mask).collect()
}

fn mask_piece(text: &str) -> String {
    // Each pattern keeps its groups and masks the rest of the match.
    let patterns = [
        pattern!(r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*"),
        pattern!(
            r#"(?i-u:(authorization[\\"']* *[:=][\\"' ]*(?:bearer|basic|token) +))[A-Za-z0-9_.~+/=-]+"#
        ),
        // Elsewhere these are words too, so what follows must look like no word.
        pattern!(
            r"(?i-u:((?:bearer|basic) +))(?:[A-Za-z0-9_.~+/-]{24,}|[A-Za-z0-9_+/]{6,}=|[A-Za-z0-9_.~+/-]*[0-9][A-Za-z0-9_.~+/-]{7,})=*"
        ),
        pattern!(
            r#"(?i-u:((?:password|passwd|passphrase|_pwd|_pass|secret|token|api[_-]?key|(?:access|private|secret)[_-]?key|_key|credentials?|cookie|_auth)[A-Za-z0-9_-]{0,12}\\*["']? *[=:] *))(?:\\*"[^"\s][^"]*"?|'[^'\s][^']*'?|[^\s"'&,;\\]+)"#
        ),
        pattern!(
            r#"(?i-u:(--?(?:password|passwd|token|secret|api-?key|access-token) +))(?:\\*"[^"]*"?|'[^']*'?|[^\s"']+)"#
        ),
        pattern!(
            r#"((?:://| -u +| --user +)['"\\]*[A-Za-z0-9._%+-]*:)[^\s@/'"\\]*[^\s@/'"\\0-9][^\s@'"\\]*"#
        ),
        pattern!(r#"(://[A-Za-z0-9._%+-]*:)[0-9]+(@)"#),
        pattern!(
            r#"((?:mysql[a-z]*|mariadb[a-z-]*|sshpass|docker login) (?:[^|;&]*? )??-p *|redis-cli (?:[^|;&]*? )??(?:-a|--pass) +)(?:\\*"[^"]*"?|'[^']*'?|[^\s"]+)"#
        ),
        pattern!(r"((?:echo|printf) +)[^|;&]+?( *\| *sudo (?:[^|;&]* )?(?:-[a-zA-Z]*S|--stdin))"),
        pattern!(r#"((?:^|[^A-Za-z0-9_$])(?i-u:pwd) *= *)[^\s"';/$\\][^\s"';]*"#),
        // In JSON, a line may start after `\n`.
        pattern!(
            r"((?:(?-u:\b)|\\[nrt])(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|npm_|hf_|pypi-|AKIA|ASIA|AIza|eyJ))[A-Za-z0-9_.-]{12,}"
        ),
    ];
    let mut masked = text.to_owned();
    for pattern in patterns {
        // Nearly all text holds no secret, and a search for groups costs far more than this one.
        if pattern.is_match(&masked) {
            masked = pattern.replace_all(&masked, hide).into_owned();
        }
    }
    masked
}

fn hide(found: &regex::Captures) -> String {
    let [whole, start, end] =
        [0, 1, 2].map(|group| found.get(group).map_or("", |one| one.as_str()));
    let value = whole.get(start.len()..whole.len() - end.len()).unwrap_or_default();
    // A substitution, a variable, or a mark or two as in `s/^/KEY=/`.
    let no_value = pattern!(
        r#"^(?:\\*"?(?:\$\(|`|\$(?:\{[A-Za-z0-9_]+\}|[A-Z_][A-Z0-9_]*)\\*"?$)|[[:punct:]]{1,3}$)"#
    );
    if no_value.is_match(value) { whole.to_owned() } else { format!("{start}***{end}") }
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn secrets_are_masked_in_commands_and_in_json() {
        for text in [
            "curl -H 'Authorization: Bearer hunter2hunter2'",
            "DB_PASSWORD=hunter2 npm start",
            "export AWS_SECRET_ACCESS_KEY=\"a hunter2\"",
            "{\"apiKey\": \"hunter2\"}",
            "password: hunter2",
            "DB_PASSWORD=${GIVEN:-hunter2} DB_PASS='$(hunter2' TOKEN=$hunter2 make",
            "grep 'API_KEY=' .env; TOKEN=hunter2 make",
            "git clone https://me:hunter2@example.com/r",
            "curl -u me:hunter2 example.com",
            "tool --token hunter2",
            "mysql -u root -phunter2",
            "mysql -p\"a hunter2\" db",
            "sshpass -p hunter2 ssh -p 22 host",
            "redis-cli -h db -a hunter2 ping",
            "echo hunter2 | sudo -S id",
            "Server=db;Uid=me;Pwd=hunter2;",
            "first\nsk-hunter2hunter2hunter2",
            "curl -H 'authorization: Basic hunter2'",
            "echo sk-hunter2hunter2hunter2",
            "-----BEGIN RSA PRIVATE KEY-----\nhunter2",
        ] {
            for form in [text.to_owned(), serde_json::json!({ "command": text }).to_string()] {
                assert!(!mask(&form).contains("hunter2"), "{}", mask(&form));
            }
        }
    }

    #[test]
    fn a_password_may_be_all_digits() {
        assert_eq!(mask("postgres://app:73914682@db:5432/x"), "postgres://app:***@db:5432/x");
    }

    #[test]
    fn ordinary_text_is_kept() {
        for text in [
            "mkdir -p src/token",
            "adding Basic authentication, and a bearer token",
            "PWD=/srv make",
            "echo \"NEW_SECRET=$(openssl rand -hex 24)\" >> .env",
            "openssl rand -hex 24 | sed 's/^/API_KEY=/' > api/.env",
            "TOKEN=\"$GH_TOKEN\" tool --password ${DB_PW}",
            "grep \"API_KEY=\" .env",
            "API_KEY=[masked secret: API_KEY] and [masked secret: JWT]",
            "curl http://localhost:8080/health",
            "git checkout task-runner-improvements",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
