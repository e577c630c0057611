use super::*;

#[test]
fn normalizing_takes_the_mount_and_one_token_off_the_path() {
    for (asked, path, token) in [
        ("/", "/", None),
        ("/aiti", "/", None),
        ("/aiti/bridge/push?to=/aiti/t/x", "/bridge/push?to=/aiti/t/x", None),
        ("/t/one/mcp?agent=pi", "/mcp?agent=pi", Some("one")),
        ("/aiti/t/one/aiti/bridge/agents", "/bridge/agents", Some("one")),
        ("/t/one/mcp/mcp/", "/mcp", Some("one")),
        ("/t/one/t/two/mcp", "/t/two/mcp", Some("one")),
        ("/t", "/t", None),
        ("/aitix/bridge/t/one", "/aitix/bridge/t/one", None),
        ("//bridge/stop", "//bridge/stop", None),
    ] {
        let mut request = Request::builder().uri(asked).body(Default::default()).unwrap();
        let found = normalize(&mut request).unwrap();
        assert_eq!((request.uri().to_string().as_str(), found.as_deref()), (path, token), "{asked}");
    }
}
