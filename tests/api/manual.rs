//! The manual names everything that the binary has.

use crate::shop::sqlite_setup;
use crate::support::Setup;

#[test]
fn every_setting_is_on_its_page() {
    let setup = Setup::bare();
    let printed: toml::Table = setup.run("config").as_str().unwrap().parse().unwrap();
    let mut settings = Vec::new();
    for section in printed.keys() {
        // The refusal of a misspelt key lists the real ones, whether they are set or not.
        let complaint = setup
            .clone()
            .with(&format!("{section}.zz"), 1)
            .refusal("config");
        let keys = complaint
            .split_once("expected")
            .unwrap()
            .1
            .split(" for key")
            .next()
            .unwrap()
            .split('`')
            .skip(1)
            .step_by(2);
        settings.extend(keys.map(|key| format!("| `{section}.{key}` |")));
    }
    expect_all_in(include_str!("../../docs/settings.md"), &settings, 24);
}

#[tokio::test]
async fn every_error_code_and_route_is_on_its_page() {
    let (instance, page) = (
        sqlite_setup().serve().await,
        include_str!("../../docs/api.md"),
    );
    let api = instance.anonymous().get("/openapi.json").await.expect(200);
    let responses = &api["paths"]["/v1/me"]["get"]["responses"];
    let codes = ["4XX", "5XX"].iter().flat_map(|class| {
        responses[class]["description"]
            .as_str()
            .unwrap()
            .split(", ")
    });
    expect_all_in(
        page,
        &codes
            .map(|code| format!("| {} |", code.replace(' ', " | ")))
            .collect::<Vec<_>>(),
        23,
    );
    expect_all_in(
        page,
        &api["paths"]
            .as_object()
            .unwrap()
            .keys()
            .map(|path| format!("{}`", path.replace(".xlsx", ".csv")))
            .collect::<Vec<_>>(),
        32,
    );
}

/// `at_least` is the number in the first release, and shows that the list was really read.
#[track_caller]
fn expect_all_in(page: &str, names: &[String], at_least: usize) {
    assert!(names.len() >= at_least, "found only {names:?}");
    let missing: Vec<_> = names.iter().filter(|name| !page.contains(*name)).collect();
    assert!(missing.is_empty(), "the page lacks {missing:?}");
}
