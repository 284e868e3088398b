//! Random calls, edits and undos lose none of the person's content.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use super::{records, tracker, without_git};
use crate::engine::tests::agent::{Agent, bash, script, write};

const FILES: [&str; 5] = ["a", "b", "d/a", "d/b", "d/e/c"];

fn on_disk(agent: &Agent) -> BTreeSet<Vec<u8>> {
    without_git(&agent.root()).into_values().map(|(_, bytes)| bytes).collect()
}

/// What an undo of some recorded change would bring back.
fn recoverable(agent: &Agent) -> BTreeSet<Vec<u8>> {
    let tracker = tracker(agent);
    let changes = records(agent).into_iter().flat_map(|record| record.files);
    changes
        .filter_map(|change| {
            tracker.blobs.read(&tracker.file(&change.path), change.before?.version.id)
        })
        .collect()
}

fn act(agent: &mut Agent, random: &mut Rng, text: &str) {
    let [one, two] = [(); 2].map(|()| random.choice(FILES).unwrap());
    let commands = [
        format!("echo {text} > {one}"),
        format!("echo {text} >> {one}"),
        format!("rm -f {one}"),
        format!("mv {one} {two}"),
        format!("chmod +x {one}"),
        #[cfg(unix)]
        format!("rm -f {one}; ln -s nowhere-{text} {one}"),
        "rm -rf d".to_owned(),
        "git reset -q --hard; git clean -qfd".to_owned(),
        "git add -A; git commit -qm all".to_owned(),
        "git stash -qu; git stash drop -q".to_owned(),
    ];
    let command = random.choice(&commands).unwrap();
    match random.usize(..5) {
        0 if !agent.root().join(one).is_symlink() => agent.call(write(one, text)),
        0 | 1 => agent.call(bash(command)),
        _ => agent.call(script(command)),
    };
}

#[test]
fn no_content_of_the_persons_is_ever_lost() {
    let mut undos_that_changed_files = 0;
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let mut agent = Agent::new(json!({}), &[("a", "first")]);
        agent.sh(if seed % 2 == 0 {
            "git init -q && git add . && git commit -qm first"
        } else {
            "touch ../.git"
        });
        // What the person has saved, and has not overwritten themselves.
        let mut persons = BTreeSet::from([b"first".to_vec()]);
        for step in 0..40 {
            let before = on_disk(&agent);
            match random.usize(..10) {
                0..=2 => {
                    let (file, text) = (random.choice(FILES).unwrap(), format!("person-{step}"));
                    let _ = std::fs::remove_file(agent.root().join(file));
                    agent.save(file, &text);
                    let now = on_disk(&agent);
                    persons.retain(|text| now.contains(text) || !before.contains(text));
                    persons.insert(text.into());
                }
                3..=6 => act(&mut agent, &mut random, &format!("agent-{step}")),
                7 => agent.say("Next."),
                _ => {
                    let call = random
                        .choice(records(&agent))
                        .map(|record| format!("--call {}", record.call.id));
                    let which = [
                        String::new(),
                        call.unwrap_or_default(),
                        random.choice(FILES).unwrap().to_owned(),
                    ];
                    let undo = format!("undo {}", random.choice(which).unwrap());
                    agent.guard(if random.usize(..5) == 0 { "redo --partial" } else { &undo });
                    undos_that_changed_files += usize::from(on_disk(&agent) != before);
                }
            }
            let kept = &on_disk(&agent) | &recoverable(&agent);
            let lost: Vec<_> =
                persons.difference(&kept).map(|text| String::from_utf8_lossy(text)).collect();
            assert!(lost.is_empty(), "seed {seed}, step {step}: {lost:?}\n{}", agent.transcript);
        }
    }
    assert!(undos_that_changed_files > 20, "{undos_that_changed_files}");
}
