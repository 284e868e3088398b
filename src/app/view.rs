//! A conversation as one reader sees it.

use crate::context::Context;
use crate::messages::{Language, Text};

/// What is built for a view, such as a `Status` or a `Change`, is in that view's language.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub cx: &'a Context,
    pub language: Language,
}

impl<'a> View<'a> {
    pub(crate) fn in_terminal(cx: &'a Context) -> Self {
        Self { cx, language: Language::of_locale() }
    }

    pub(crate) fn say(self, text: &Text) -> String {
        let said = self.cx.services.host_gaps.with_command_name(text.say(self.language));
        self.cx.without_secrets(said)
    }

    pub(crate) fn say_all(self, texts: &[Text]) -> Vec<String> {
        texts.iter().map(|text| self.say(text)).collect()
    }
}
