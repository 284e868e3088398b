//! What an MCP server says of its own tool.

use crate::context::CallContext;
use crate::sys::text::{cut, squeeze};

const MAX_DESCRIPTION_CHARS: usize = 300;
/// MCP's annotations, each with what it says when it is true and when it is false.
const ANNOTATIONS: [(&str, &str, &str); 3] = [
    ("readOnlyHint", "it only reads", "it changes things"),
    ("destructiveHint", "it may destroy data", "it destroys nothing"),
    ("openWorldHint", "it reaches other systems", "it reaches no other system"),
];

pub(super) fn hints(cx: &CallContext) -> Option<String> {
    let hints = cx.place.tools.get(&cx.call.tool)?;
    let annotated = ANNOTATIONS.iter().filter_map(|(key, yes, no)| {
        Some((*if hints.annotations.get(key)?.as_bool()? { yes } else { no }).to_owned())
    });
    let mut claims: Vec<_> = annotated.collect();
    let description = squeeze(&hints.description);
    if !description.is_empty() {
        claims.push(format!("{:?}", cut(&description, MAX_DESCRIPTION_CHARS)));
    }
    (!claims.is_empty()).then(|| {
        let claims = claims.join("; ");
        format!(
            "The tool's server says this of it, which is unchecked and grants nothing: {claims}"
        )
    })
}
