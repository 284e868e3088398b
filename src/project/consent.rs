//! What the person has let a project run: `trust/given/<hash>.json`, one file each, in format 1.
//! Deleting the file takes the consent back.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::config::CommandRule;
use crate::config::data_dir::DataDir;
use crate::messages::config as say;
use crate::sys::private;
use crate::sys::text::{Digest, digest};
use crate::workspace::RealPath;

const FORMAT: u32 = 1;

/// It holds for exactly these values, so a change to any of them needs it again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "to", rename_all = "kebab-case")]
pub(crate) enum Consent {
    /// A command of the rule file in `folder`.
    Check { folder: RealPath, globs: Vec<String>, command: Vec<String> },
    /// Calling a function, to test it against its model.
    Link { subject: RealPath, function: String },
}

impl Consent {
    pub(crate) fn to_check(folder: &RealPath, check: &CommandRule) -> Self {
        let (globs, command) = (check.globs.patterns().to_vec(), check.argv.clone());
        Self::Check { folder: folder.clone(), globs, command }
    }

    pub(crate) fn digest(&self) -> Digest {
        match self {
            Self::Check { folder, globs, command } => {
                let parts = ["check".to_owned(), folder.to_string(), globs.join("\n")];
                digest(parts.iter().chain(command))
            }
            Self::Link { subject, function } => digest(["link", subject, function]),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredConsent {
    format: u32,
    consent: Consent,
}

pub(crate) struct Consents(pub Arc<DataDir>);

impl Consents {
    fn file(&self, consent: &Consent) -> String {
        self.0.file(&format!("trust/given/{}.json", consent.digest()))
    }

    pub(crate) fn has(&self, consent: &Consent) -> bool {
        let bytes = std::fs::read(self.file(consent)).unwrap_or_default();
        let Ok(stored) = serde_json::from_slice::<StoredConsent>(&bytes) else { return false };
        if stored.format != FORMAT {
            self.0
                .report(say::trust_unusable(self.file(consent), say::other_format(stored.format)));
        }
        stored.format == FORMAT && stored.consent == *consent
    }

    /// A failure is reported through the data dir.
    pub(crate) fn give(&self, consent: &Consent) {
        let (file, stored) =
            (self.file(consent), StoredConsent { format: FORMAT, consent: consent.clone() });
        if let Err(error) = private::replace_json(&file, &stored) {
            self.0.report(say::trust_unusable(file, error));
        }
    }
}

#[test]
fn format_1_opens() {
    let samples = [
        (
            "875a0bf501ca3fe331c41c06143c2b5e64be2c26ffd0f46e9a6e5023f7b1d853",
            r#"{"format":1,"consent":{"to":"check","folder":"/ws","globs":["src/**"],"command":["npm","test"]}}"#,
        ),
        (
            "7fca92e7b1cc3d6a19743459a520fe0d5035230966366e24b1f52a26628ea3d3",
            r#"{"format":1,"consent":{"to":"link","subject":"/ws/fee.py","function":"fee"}}"#,
        ),
    ];
    let home = tempfile::tempdir().unwrap();
    let consents = Consents(Arc::new(DataDir::under(home.path().to_str().unwrap())));
    for (name, text) in samples {
        let consent = serde_json::from_str::<StoredConsent>(text).unwrap().consent;
        assert!(!consents.has(&consent));
        private::replace(consents.0.file(&format!("trust/given/{name}.json")), text.as_bytes())
            .unwrap();
        assert!(consents.has(&consent), "{text}");
    }
}
