use super::{Needs, Policy, widen, widen_header};

const SCRIPTS: &str = "http://localhost:8778/aiti/";

fn needs() -> Needs {
    Needs {
        nonce: "N".into(),
        scripts: SCRIPTS.into(),
        bridge: "http://localhost:8777".into(),
        moved: ("http://localhost:3000".into(), "http://localhost:8778".into()),
        plain_http: false,
    }
}

#[test]
fn a_policy_gains_only_what_the_launcher_needs() {
    for (policy, widened) in [
        ("style-src 'self'", "style-src 'self'"),
        ("script-src 'none'", "script-src 'nonce-N'"),
        ("SCRIPT-SRC  'self' ;", "script-src 'self' 'nonce-N'"),
        ("script-src 'unsafe-inline'", "script-src 'unsafe-inline' http://localhost:8778/aiti/"),
        ("script-src 'unsafe-inline' 'strict-dynamic'", "script-src 'unsafe-inline' 'strict-dynamic' 'nonce-N'"),
        ("script-src 'self'; script-src-elem 'self'", "script-src 'self'; script-src-elem 'self' 'nonce-N'"),
        ("child-src 'none'", "child-src 'none'; frame-src http://localhost:8777"),
        ("connect-src 'self'", "connect-src 'self' http://localhost:8777 ws://localhost:8777"),
        ("trusted-types app", "trusted-types app aiti"),
        ("font-src http://localhost:3000/a/", "font-src http://localhost:3000/a/ http://localhost:8778/a/"),
        ("font-src http://localhost:30001", "font-src http://localhost:30001"),
        ("report-uri http://localhost:3000/csp", "report-uri http://localhost:3000/csp"),
    ] {
        assert_eq!(widen(policy, &needs()), widened, "{policy}");
    }
}

#[test]
fn each_policy_of_a_header_is_widened() {
    assert_eq!(widen_header("img-src 'self',img-src 'none'", &needs()), "img-src 'self' data:, img-src data:");
}

#[test]
fn requests_stay_upgraded_unless_the_proxy_is_reached_over_plain_http() {
    let policy = "upgrade-insecure-requests";
    assert_eq!(widen(policy, &needs()), policy);
    assert_eq!(widen(policy, &Needs { plain_http: true, ..needs() }), "");
}

const WIDENED_DIRECTIVES: [&str; 5] = ["script-src", "script-src-elem", "connect-src", "frame-src", "img-src"];
const UNTOUCHED_DIRECTIVES: [&str; 4] = ["default-src", "child-src", "style-src", "object-src"];
const APP_SOURCES: [&str; 6] = ["'self'", "'none'", "'unsafe-inline'", "'nonce-app'", "'strict-dynamic'", "blob:"];
const LAUNCHER_SOURCES: [&str; 5] = ["'nonce-N'", SCRIPTS, "http://localhost:8777", "ws://localhost:8777", "data:"];

fn random_policy(random: &mut fastrand::Rng) -> String {
    let count = random.usize(..5);
    let names = random.choose_multiple(WIDENED_DIRECTIVES.into_iter().chain(UNTOUCHED_DIRECTIVES), count);
    let with_sources = |name| {
        let count = random.usize(..4);
        format!("{name} {}", random.choose_multiple(APP_SOURCES, count).join(" "))
    };
    names.into_iter().map(with_sources).collect::<Vec<_>>().join(";")
}

#[test]
fn widening_keeps_the_apps_sources_and_adds_only_the_launchers() {
    for seed in 0..2000 {
        let policy = random_policy(&mut fastrand::Rng::with_seed(seed));
        let widened = widen(&policy, &needs());
        let context = format!("seed {seed}: {policy} became {widened}");
        let (before, after) = (Policy::parse(&policy).directives, Policy::parse(&widened).directives);

        for ((name, old_sources), (new_name, new_sources)) in before.iter().zip(&after) {
            assert_eq!(name, new_name, "{context}");
            assert!(old_sources.iter().all(|source| source == "'none'" || new_sources.contains(source)), "{context}");
            if UNTOUCHED_DIRECTIVES.contains(&name.as_str()) {
                assert_eq!(old_sources, new_sources, "{context}");
            }
        }
        for source in after.iter().flat_map(|(_, sources)| sources) {
            let is_the_apps = before.iter().any(|(_, sources)| sources.contains(source));
            assert!(is_the_apps || LAUNCHER_SOURCES.contains(&source.as_str()), "{context}");
        }
        assert_eq!(widen(&widened, &needs()), widened, "{context}, and changed again when widened twice");
    }
}
