//! What only the person can accept, at an approval prompt or with `dsh-strict-guard trust`.

use super::Context;
use crate::gates::critical::pins::Pins;
use crate::messages::Text;
use crate::project::consent::Consent;
use crate::workspace::RealPath;

#[derive(Debug, Clone)]
pub(crate) enum Acceptance {
    /// The rule file in this folder, as it is now.
    RuleFile(RealPath),
    /// These `.lean` files as they are now, or their absence, as the person's version.
    Spec(Vec<String>),
    Run(Consent),
    /// That secrets enter git, as each of these texts says.
    Staging(Vec<Text>),
}

impl Acceptance {
    /// With one of its texts, the key under which a conversation remembers [`Self::Staging`].
    pub(crate) const STAGING: &str = "may be staged";

    /// A failure is reported through the data dir.
    pub(crate) fn give(&self, cx: &Context) {
        match self {
            Self::RuleFile(folder) => cx.services.projects.accept(folder),
            Self::Run(consent) => cx.services.consents.give(consent),
            Self::Staging(texts) => {
                for text in texts {
                    cx.is_news(&[Self::STAGING, text.english()]);
                }
            }
            Self::Spec(files) => {
                let pins = Pins::of(cx, None);
                for file in files {
                    pins.accept(&cx.workspace.under_real_root(file));
                }
            }
        }
    }
}
