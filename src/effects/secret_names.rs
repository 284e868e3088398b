//! The names of files and variables that usually hold secrets.

use super::Why;
use super::analysis::Analysis;
use crate::sys::text::pattern;
use crate::workspace::path;

/// How a path ends, in lower case.
#[rustfmt::skip]
const FILES: &[&str] = &[
    ".env", ".envrc", ".flaskenv", ".dev.vars", ".npmrc", ".pypirc", ".netrc", "_netrc", ".pgpass",
    ".my.cnf", ".htpasswd", ".git-credentials", ".vault-token", "id_rsa", "id_dsa", "id_ecdsa",
    "id_ed25519", "credentials.json", "credentials.toml", "secrets.json", "secrets.toml",
    "secrets.yml", "secrets.yaml", "service-account.json", "terraform.tfstate", "terraform.tfvars",
    "kubeconfig", ".aws/credentials", ".kube/config", ".docker/config.json",
];
const EXTENSIONS: &[&str] = &["env", "pem", "key", "p12", "pfx", "ppk", "jks", "keystore"];
/// A part of a name that marks a template, or the public half of a key.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "example", "sample", "template", "tmpl", "dist", "defaults", "schema", "pub", "public", "cert",
    "ca", "cacert", "chain", "fullchain",
];

/// A `*` at its end counts as nothing.
pub(crate) fn is_secret_file(file: &str) -> bool {
    let file = format!("/{}", file.trim_end_matches('*').to_lowercase());
    let name = path::name(&file);
    let is_source = matches!(&*path::extension(name), "ts" | "js" | "mjs" | "cjs" | "md");
    let is_listed =
        FILES.iter().any(|end| file.strip_suffix(end).is_some_and(|up| up.ends_with('/')))
            || EXTENSIONS.contains(&&*path::extension(name))
            || (name.starts_with(".env.") && !is_source)
            || name.starts_with("client_secret") && name.ends_with(".json");
    is_listed && !name.split(['.', '-', '_']).any(|part| HARMLESS.contains(&part))
}

/// Of a variable, or of a key in a config file.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let secret = pattern!(
        r"(?i-u)(?:secret|passw(?:or)?d|passphrase|credentials?|apikey|token)(?:$|[_.-])|[_.-](?:key|pass|pwd|pat|auth|salt|dsn)(?:$|[_.-])|(?-i:[a-z]Key$)"
    );
    let about_one = pattern!(
        r"(?i-u)public|publishable|[_.-](?:path|file|dir|name|id|url|uri|sock|type|ttl|expiry|length|header|prefix)$"
    );
    secret.is_match(name) && (!about_one.is_match(name) || name.ends_with("KEY_ID"))
}

impl Analysis<'_> {
    /// The command uses the value of a variable that it has not set itself.
    pub(super) fn use_variable(&mut self, name: &str) {
        // `[ -n "$KEY" ]` prints nothing.
        let is_test = self.part.starts_with('[') || self.part.starts_with("test ");
        if !is_test && !self.state.variables.contains_key(name) && is_secret_name(name) {
            self.note(Why::ReadsSecret);
        }
    }

    pub(super) fn use_file(&mut self, file: &str) {
        if is_secret_file(file) {
            self.note(Why::ReadsSecret);
        }
    }
}

#[test]
fn secrets_are_told_from_their_neighbours() {
    let check = |is_secret: fn(&str) -> bool, secret: &str, other: &str| {
        let wrong = secret.split(' ').filter(|name| !is_secret(name));
        let wrong: Vec<_> = wrong.chain(other.split(' ').filter(|name| is_secret(name))).collect();
        assert_eq!(wrong, [""; 0]);
    };
    check(
        is_secret_file,
        ".env a/.ENV.local .env* prod.env tls/server.key /h/.aws/credentials id_rsa *.pem",
        ".env.example .env.d.ts env.py id_rsa.pub tls/ca.pem src/credentials keys.rs a.npmrc",
    );
    check(
        is_secret_name,
        "PAY_KEY GITHUB_TOKEN DB_PASSWORD apiKey _authToken SECRET_KEY_BASE AWS_ACCESS_KEY_ID",
        "PWD KEYBOARD key MAX_TOKENS TOKEN_FILE SSH_AUTH_SOCK NEXT_PUBLIC_KEY PASSED HOME",
    );
}
