//! What `doctor` finds in a project's rules, checks and specs.

use super::Doctor;
use crate::check::lean::place::{candidates, spec_of};
use crate::check::model::Agreement;
use crate::context::Context;
use crate::effects::host_tools::is_tool_pattern;
use crate::effects::is_known_program;
use crate::gates::critical::inspect;
use crate::gates::critical::protection::Protection;
use crate::gates::review::rule_files;
use crate::gates::rules::dead_patterns;
use crate::messages::{doctor as say, limits, tools};
use crate::project::{InForce, Matches, spellings};
use crate::sys::text::{cut, pattern};
use crate::sys::typed::typed_words;
use crate::workspace::globs::{Globs, has_wildcard, is_rooted};
use crate::workspace::{Cover, disk, expand_home, path, walk};

impl Doctor {
    /// Says whether any protected file needs a Lean spec.
    pub(super) fn protected_files(&mut self, cx: &Context) -> bool {
        self.unused_globs(cx);
        let Ok(by_spec) = inspect::subjects(cx) else {
            self.error(
                "globs",
                limits::too_many_files(walk::MAX_ENTRIES),
                say::start_with_folder(),
            );
            return true;
        };
        let bare = by_spec.iter().filter(|file| spec_of(file).is_none());
        let bare: Vec<_> = bare.map(|file| cx.workspace.show(file)).collect();
        if let Some(first) = bare.first() {
            let [example, ..] = candidates(first);
            let message = say::without_spec(bare.len(), cut(&bare.join(", "), 600));
            self.warn("specs", message, say::write_spec(example));
        }
        !by_spec.is_empty()
    }

    fn unused_globs(&mut self, cx: &Context) {
        // The person's rules are for all projects, and generated files may not be built yet.
        let should_match = |one: &InForce| !one.layer.is_personal && one.rule.by.is_empty();
        let of_rules = cx.project.rules().filter(should_match).filter_map(|one| one.rule.cover());
        for cover in Protection::of(cx).covers.iter().chain(of_rules) {
            let Some(root) = cover.roots.first() else { continue };
            for pattern in cover.globs.patterns().iter().filter(|pattern| !is_rooted(pattern)) {
                let globs = Globs::one_each(std::slice::from_ref(pattern)).unwrap_or_default();
                let alone = Cover { globs, ..cover.clone() };
                if cx.workspace.covered_files(&alone, root).is_ok_and(|files| files.is_empty()) {
                    self.warn("globs", say::no_match(pattern, &**root), say::check_spelling());
                }
            }
        }
    }

    pub(super) async fn checks_and_specs(&mut self, cx: &Context) {
        for request in inspect::untrusted_checks(cx) {
            self.warn("checks", say::not_trusted(request.text), say::trust_it());
        }
        for subject in inspect::subjects(cx).unwrap_or_default() {
            let inspection = inspect::subject(cx, &subject).await;
            if let Some(objection) = inspection.objection {
                self.error("specs", objection, say::undo_or_trust());
            }
            for link in inspection.links {
                let message = link.text(cx.workspace.show(&subject));
                match link.agreement {
                    Agreement::Agrees => self.ok("links", message),
                    Agreement::Disagrees => self.error("links", message, say::correct_code()),
                    _ => self.warn("links", message, say::mend_link()),
                }
            }
        }
    }

    pub(super) fn hard_rules(&mut self, cx: &Context) {
        for error in cx.project.errors() {
            self.error("hard rules", error.clone(), say::correct_line());
        }
        for layer in &cx.project.layers {
            if layer.exists() && layer.error.is_none() {
                self.ok("hard rules", tools::rules_detail(layer.rules.rules.len(), &layer.file));
            }
            if !layer.held.is_empty() {
                let lost = tools::rules_held(&layer.file, layer.held.show().join("; "));
                self.warn("hard rules", lost, say::put_back_or_trust());
            }
        }
    }

    pub(super) fn run_rules(&mut self, cx: &Context) {
        for dead in dead_patterns(cx) {
            self.warn("hard rules", dead, say::rewrite_it());
        }
        for InForce { rule, layer, .. } in cx.project.rules() {
            let Matches::Run { commands, .. } = &rule.matches else { continue };
            for command in commands.iter().filter(|one| !may_be_run(&one.text, &layer.folder)) {
                let message = say::no_program(rule.show(&command.text));
                self.warn("hard rules", message, say::start_with_program());
            }
        }
    }

    pub(super) fn rules_in_words(&mut self, cx: &Context) {
        let config = &cx.config.review;
        let is_missing = |file: &&String| !disk::exists(&cx.workspace.absolute(&expand_home(file)));
        for file in config.rules_files.iter().filter(is_missing) {
            self.warn("rule files", say::missing(file), say::create_it());
        }
        for file in rule_files::rule_files(cx).iter().filter(|file| disk::exists(file)) {
            let name = cx.workspace.show(file);
            match rule_files::read_rules(file) {
                Ok(text) => self.ok("rule files", say::characters(name, text.chars().count())),
                Err(problem) => self.error("rule files", problem, say::make_readable()),
            }
        }
        let largest = rule_files::Size::largest(cx);
        if largest.characters > config.max_rules {
            self.error(
                "rule files",
                say::too_long(config.max_rules, largest.files),
                say::shorten(),
            );
        }
    }
}

fn may_be_run(command: &str, folder: &str) -> bool {
    let words = typed_words(spellings::command(command)).unwrap_or_default();
    let program = words.first().map_or("", |word| word.trim_end_matches(":*"));
    let program = program.replace('\\', "/");
    let is_cmdlet = pattern!(r"^[A-Z][a-z]+-[A-Z]").is_match(&program);
    // A pattern that can match nothing has been named already.
    is_cmdlet
        || spellings::is_no_command(command)
        || is_tool_pattern(command)
        || has_wildcard(&program)
        || is_known_program(&program.to_lowercase())
        || disk::is_file(&path::child(folder, &program))
        || which::which(&program).is_ok()
}
