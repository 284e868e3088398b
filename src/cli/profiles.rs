//! Finds dsh's profiles.

use crate::config::profile::Profile;
use crate::workspace::{disk, path, user_home};

pub(super) struct Found {
    pub home: String,
    pub name: String,
    pub profile: Profile,
}

/// On Windows the desktop app has one home, and dsh in a terminal another.
fn homes(home: &str, user_home: &str) -> Vec<String> {
    let is_desktops = home.replace('\\', "/").ends_with("/dsh-desktop/harness");
    [home.to_owned()]
        .into_iter()
        .chain(is_desktops.then(|| path::child(user_home, ".dsh")))
        .collect()
}

/// By home, and then by name.
pub(super) fn all(home: &str) -> Vec<Found> {
    let mut found = Vec::new();
    for home in homes(home, &user_home()) {
        let mut names = disk::names_in(&path::child(&home, "profiles"));
        names.sort();
        for name in names {
            let folder = format!("{home}/profiles/{name}");
            if disk::is_file(&path::child(&folder, "package.json")) {
                found.push(Found { home: home.clone(), name, profile: Profile::read(&folder) });
            }
        }
    }
    found
}

#[test]
fn the_desktop_apps_home_is_not_the_only_one() {
    let desktop = r"C:\Users\me\AppData\Roaming\dsh-desktop\harness";
    assert_eq!(homes(desktop, "C:/Users/me"), [desktop, "C:/Users/me/.dsh"]);
    assert_eq!(homes("/srv/dsh", "/home/me"), ["/srv/dsh"]);
}
