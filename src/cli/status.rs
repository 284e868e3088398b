//! `status`: what is open in a conversation, what keeps a gate from working, and the report of the
//! latest turn. It parses files afresh, and runs no check, since outside dsh there is no sandbox.

use serde_json::json;

use super::output::{Output, Tone};
use super::{Invocation, Outcome, ProjectOptions, profiles};
use crate::engine::problems;
use crate::engine::turn::report::Report;
use crate::gates::Occasion;
use crate::messages::overview as say;
use crate::project::Freshness;
use crate::sys::call::Place;

#[derive(clap::Args)]
pub(super) struct Options {
    /// The conversation whose id contains this [default: the workspace's newest]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    scope: ProjectOptions,
}

pub(super) async fn run(options: &Options, output: &Output, setting: &Invocation) -> Outcome {
    let mut scope = options.scope.nearest(setting)?;
    let (place, services) = (scope.place(), &setting.services);
    let root = scope.conversation(setting, options.session.as_deref())?;
    let place = Place { root, ..place };
    // Under another profile's config, a check that fails would seem to be gone.
    let own =
        scope.builder(setting)?.stored(place.clone()).await?.state.read(|s| s.profile.clone());
    let exists = |name: &String| profiles::all(&services.home).iter().any(|one| one.name == *name);
    scope.profile = scope.profile.or(own.filter(exists));
    let cx = scope.builder(setting)?.stored(place).await?;
    problems::refresh(&cx, Freshness::Current).await;
    let listed = problems::list(&cx, Occasion::Status).await;
    let profile = scope.found_profile(setting)?;
    let mut gaps =
        profile.map(|one| services.host_gaps.of_profile(&one.folder())).unwrap_or_default();
    gaps.retain(|gap| gap.weakens_a_gate());
    let troubles = problems::troubles(&cx, gaps);
    let report = Report::latest(&cx);
    let has_any = !listed.is_empty() || !troubles.is_empty();

    if output.json {
        let of_files = listed.iter().map(|one| {
            let path = one.path.as_ref().map(|path| cx.workspace.label(path));
            let state = if one.is_known { "open" } else { "unknown" };
            let message = one.text.for_terminal();
            json!({ "kind": one.kind, "path": path, "message": message, "state": state })
        });
        let of_guard = troubles.iter().map(|(kind, text)| {
            json!({ "kind": kind, "path": null, "message": text.for_terminal(), "state": "open" })
        });
        let turn = report.as_ref().map(Report::as_json);
        let session = Some(&cx.place.root).filter(|root| !root.is_empty());
        let problems: Vec<_> = of_files.chain(of_guard).collect();
        output.value(&json!({ "session": session, "problems": problems, "turn": turn }));
        return Ok(has_any);
    }
    let headline = match &cx.place.root {
        root if root.is_empty() => say::no_conversation(&cx.workspace.root),
        root if has_any => say::conversation(root),
        root => say::nothing_open(root),
    };
    output.row(Tone::Plain, "", &headline.for_terminal());
    for text in
        problems::texts(&listed).into_iter().chain(troubles.iter().map(|one| say::warning(&one.1)))
    {
        output.row(Tone::Plain, "", &text.for_terminal());
    }
    for line in report.iter().filter(|report| !report.is_empty()).flat_map(Report::lines) {
        output.row(Tone::Plain, "", &line.for_terminal());
    }
    Ok(has_any)
}
