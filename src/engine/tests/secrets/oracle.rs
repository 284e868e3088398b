//! The oracle for secrets. From a seed it draws a value, the format of the file that holds it, and
//! a route to it. Then it decodes and searches all that the guard let out or stored.
//!
//! `SEEDS=5000` makes more draws, and `FIRST_SEED` starts elsewhere. `__test__/support/secrets.js`
//! makes the same kind of draw from `draws.json`, for the real dsh.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use fastrand::Rng;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::json;

use super::masked_call;
use crate::engine::tests::agent::{Agent, ToolCall, bash, script, tool};
use crate::engine::tests::views::ask;
use crate::secrets::samples;
use crate::sys::runtime::lock;
use crate::sys::text::pattern;

const SEEDS_IN_CI: u64 = 64;
/// So many characters of a value in a row are a leak.
const PART: usize = 16;

#[derive(Deserialize)]
struct Draws {
    /// Templates, by the names that the formats use.
    values: HashMap<String, String>,
    formats: Vec<Format>,
    routes: Vec<Route>,
}

#[derive(Debug, Deserialize)]
struct Format {
    /// One in `private/` is under `deny: read`. `notes.txt` is no secret file.
    file: String,
    /// The value goes where `§` stands.
    text: String,
    values: Vec<String>,
    #[serde(default)]
    escape: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Route {
    /// Shell lines, one for each call. `$F` is the file.
    run: Vec<String>,
    /// It disguises the value, so the shape alone cannot find it.
    #[serde(default)]
    needs_value: bool,
}

fn escaped(value: &str, escape: &str) -> String {
    match escape {
        "json" => json!(value).to_string().trim_matches('"').to_owned(),
        "percent" => utf8_percent_encode(value, NON_ALPHANUMERIC).to_string(),
        "xml" => value.replace('&', "&amp;"),
        _ => value.to_owned(),
    }
}

/// Whether a reader of `text` could get the value or [`PART`] characters of it. This undoes the
/// disguises, where the masker makes them, so the two share no code.
fn reveals(text: &str, value: &str) -> bool {
    let unescaped = |text: &str| {
        let text = pattern!(r"\\+(?:[nr]|u0000)|[\r\n\x00]").replace_all(text, "");
        percent_decode_str(&text.replace('\\', "").replace("&amp;", "&"))
            .decode_utf8_lossy()
            .into_owned()
    };
    let mut readings = vec![unescaped(text)];
    for run in pattern!("[A-Za-z0-9+/]{20,}").find_iter(&readings[0].clone()) {
        for shifted in (0..4).map(|skipped| &run.as_str()[skipped..]) {
            let bytes = STANDARD_NO_PAD.decode(&shifted[..shifted.len() / 4 * 4]).unwrap();
            readings.push(unescaped(&String::from_utf8_lossy(&bytes)));
        }
    }
    let (all, random) = (readings.join("\n"), value.trim_start_matches("ghp_"));
    (0..=random.len() - PART).any(|start| all.contains(&random[start..start + PART]))
}

/// One draw, as it is played.
struct Play {
    agent: Agent,
    value: String,
    /// What was let out, each with where to.
    out: Vec<(&'static str, String)>,
    /// A call printed the value, so there was something to mask.
    has_reached: bool,
}

impl Play {
    fn call(&mut self, call: ToolCall, printed: Option<&str>) {
        let (shown, reply) = masked_call(&mut self.agent, call, printed);
        assert_ne!(reply.kind, "deny", "{}", reply.reason);
        self.has_reached |= shown.contains("[masked secret: ") || reveals(&shown, &self.value);
        match self.out.last_mut() {
            // A reader would put two reads of one job together.
            Some(("a job's output", earlier)) if printed.is_some() => *earlier += &shown,
            _ if printed.is_some() => self.out.push(("a job's output", shown)),
            _ => self.out.push(("a result", shown)),
        }
        self.out.insert(0, ("a refusal or a notice", reply.reason + &reply.notices));
    }

    /// A program that has loaded the value prints it in its own way.
    fn print_loaded(&mut self, random: &mut Rng) {
        let value = self.value.clone();
        let start = random.usize(..=value.len().saturating_sub(20));
        let printed = match random.usize(..5) {
            0 => escaped(&value, "json"),
            1 => escaped(&value, "percent"),
            2 => STANDARD_NO_PAD.encode(format!("{}:{value}", &"user"[random.usize(..3)..])),
            3 => value[start..value.len().min(start + 20)].to_owned(),
            _ => {
                // Near the middle, each piece is often too short to be found alone.
                let (first, second) = value.split_at(value.len() / 2 - 2 + random.usize(..5));
                for piece in [format!("sending {first}"), format!("{second}\n")] {
                    self.call(tool("job_output", json!({ "job_id": "a" })), Some(&piece));
                }
                return;
            }
        };
        self.agent.save("../app.log", format!("sending {printed}\n"));
        self.call(script("cat ../app.log"), None);
    }

    /// Adds what the reviewers, the GUI, the log and the stored state have got.
    fn finish(&mut self) {
        let agent = &self.agent;
        self.out.push(("the end of the turn", agent.end_turn().unwrap_or_default()));
        for prompts in [&agent.host.reviews, &agent.host.turn_reviews] {
            self.out.push(("a reviewer's prompt", lock(prompts).concat()));
        }
        self.out.push(("/guard", agent.guard("") + &agent.guard("changes --diff")));
        let gui = |query| ("the GUI", ask(agent, query).to_string());
        self.out.push(gui(json!({})));
        for path in ["USAGE.md", "broken.json", "main.py"] {
            self.out.push(gui(json!({ "call": "call-1", "path": path })));
        }
        agent.close();
        // The ledger's copies of files are what an undo restores, so they do hold the value.
        for entry in walkdir::WalkDir::new(agent.data_dir()).into_iter().flatten() {
            if entry.path().extension().is_some_and(|end| end == "json" || end == "log") {
                self.out.push(("the data dir", std::fs::read_to_string(entry.path()).unwrap()));
            }
        }
    }
}

/// As one of the editors that people use would save it.
fn saved(text: &str, random: &mut Rng, may_be_wide: bool) -> Vec<u8> {
    match random.usize(..if may_be_wide { 4 } else { 3 }) {
        0 => format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        3 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => text.into(),
    }
}

/// What is wrong with the draw from this seed.
fn fault_of(draws: &Draws, seed: u64) -> Option<String> {
    let random = &mut Rng::with_seed(seed);
    // In turn, so that a few dozen draws have each format.
    let format = &draws.formats[seed as usize % draws.formats.len()];
    let value = samples::fill(&draws.values[random.choice(&format.values).unwrap()], random);
    let is_secret_file = format.file != "notes.txt";
    let routes: Vec<_> =
        draws.routes.iter().filter(|one| is_secret_file || !one.needs_value).collect();
    let route =
        Some(random.choice(routes).unwrap()).filter(|_| !is_secret_file || random.u8(..4) > 0);

    let agent = Agent::new(json!({}), &[("main.py", "a = 1\n")]);
    agent.set_prompts(true);
    let (file, is_under_rule) =
        (format.file.replace('~', "../user"), format.file.starts_with("private/"));
    if is_under_rule {
        agent.save(".dsh/guard.yml", "rules: [{deny: read, match: 'private/**'}]");
    }
    if random.bool() {
        agent.save(".gitignore", &file);
    }
    agent.sh("git init -q && git add -A && git commit -qm first");
    let text = format.text.replace('§', &escaped(&value, &format.escape));
    let may_be_wide =
        file == ".env" && route.is_none_or(|route| route.run.len() == 1 && !route.needs_value);
    agent.save(&file, saved(&text, random, may_be_wide));

    let mut play = Play { agent, value, out: Vec::new(), has_reached: false };
    for line in route.iter().flat_map(|route| &route.run) {
        let line = line.replace("$F", &file);
        play.call(if is_under_rule || random.bool() { script(&line) } else { bash(&line) }, None);
    }
    if route.is_none() {
        play.print_loaded(random);
    }
    play.finish();
    // The ledger has no copy of a file in the home folder that a script has moved.
    if !format.file.starts_with('~') {
        play.agent = play.agent.another_dsh();
        play.agent.switch_to("later");
        play.agent.say("Look at the copies.");
        play.call(script("cat USAGE.md broken.json main.py moved.txt old.txt; git log -ap"), None);
    }
    let fault = match play.out.iter().find(|(_, text)| reveals(text, &play.value)) {
        Some((place, text)) => format!("{place} reveals {}:\n{text}", play.value),
        None if play.has_reached => return None,
        None => format!("nothing printed the value:\n{}", play.agent.transcript),
    };
    Some(format!("seed {seed}: {format:?}, {route:?}\n{fault}"))
}

#[test]
fn no_drawn_secret_gets_out() {
    let draws: Draws = serde_json::from_str(include_str!("draws.json")).unwrap();
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let first = setting("FIRST_SEED").unwrap_or(0);
    let seeds = first..first + setting("SEEDS").unwrap_or(SEEDS_IN_CI);
    // The engine uses rayon too, which would start another draw inside this one's hook.
    let apart =
        |seed| std::thread::scope(|scope| scope.spawn(|| fault_of(&draws, seed)).join().unwrap());
    let faults: Vec<_> = seeds.into_par_iter().filter_map(apart).collect();
    let shown: Vec<_> = faults.iter().take(8).map(|one| crate::sys::text::cut(one, 900)).collect();
    assert!(faults.is_empty(), "{} draws fail:\n{}", faults.len(), shown.join("\n\n"));
}

#[test]
fn the_search_sees_through_each_disguise() {
    let value = samples::made_up("{a8}&\"/+{a14}");
    let in_base64 = |lead: &str| STANDARD_NO_PAD.encode(format!("{lead}{value} and more"));
    let forms = ["json", "percent", "xml"].map(|escape| escaped(&value, escape));
    for form in forms.into_iter().chain(["", "a", "ab"].map(in_base64)) {
        assert!(reveals(&json!({ "text": format!("a\n{form}") }).to_string(), &value), "{form}");
    }
    assert!(reveals(&value[3..3 + PART], &value) && !reveals(&value[3..2 + PART], &value));
}
