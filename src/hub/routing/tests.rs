use super::*;

fn agent(key: &str, cwd: Option<&str>) -> Candidate {
    Candidate {
        key: key.into(),
        cwd: cwd.map(Into::into),
        bound_page: None,
        present: true,
        calls_only: false,
        attends: false,
    }
}

fn in_words(route: Route) -> String {
    match route {
        Route::Agents { keys } => keys.join(" "),
        Route::Waits { project } => format!("waits for {}", project.as_ref().map_or("anyone", Project::as_str)),
        Route::Asks => "asks".into(),
    }
}

#[test]
fn a_projects_message_goes_to_its_nearest_agents() {
    let shop = |key| agent(key, Some("/shop"));
    let bound = |candidate| Candidate { bound_page: Some("page".into()), ..candidate };
    let returning = |candidate| Candidate { present: false, ..candidate };
    let caller = |candidate| Candidate { calls_only: true, ..candidate };
    for (candidates, expected) in [
        (vec![], "waits for /shop"),
        (vec![shop("a"), shop("b"), agent("c", Some("/blog"))], "a b"),
        (vec![shop("a"), bound(shop("b"))], "b"),
        (vec![bound(agent("a", Some("/blog")))], "waits for /shop"),
        (vec![agent("a", Some("/shop-admin"))], "waits for /shop"),
        (vec![agent("a", Some("/shop/web")), shop("b")], "b"),
        (vec![agent("a", Some("/shop/web")), caller(shop("b"))], "a"),
        (vec![caller(shop("a")), agent("b", None)], "a"),
        (vec![returning(shop("a")), shop("b")], "a b"),
        (vec![returning(shop("a"))], "waits for /shop"),
        (vec![agent("a", None)], "waits for /shop"),
    ] {
        let source = SentFrom { page_id: Some("page"), project: Some(&Project::new("/shop")) };
        assert_eq!(in_words(choose(&candidates, source, true, || false)), expected);
    }
}

#[test]
fn without_a_known_project_or_folder_a_sole_agent_gets_it_and_several_need_a_choice() {
    for (project, count, can_ask, expected) in [
        (None, 0, true, "waits for anyone"),
        (None, 1, true, "a"),
        (None, 2, true, "asks"),
        (None, 2, false, "a b"),
        (Some("/shop"), 2, true, "a"),
    ] {
        let candidates = [agent("a", None), agent("b", Some("/blog"))];
        let project = project.map(Project::new);
        let source = SentFrom { page_id: None, project: project.as_ref() };
        assert_eq!(in_words(choose(&candidates[..count], source, can_ask, || true)), expected);
    }
}

#[test]
fn a_conversation_gets_the_message_unless_an_agent_of_its_project_listens() {
    let listening = |key, cwd| Candidate { attends: true, ..agent(key, cwd) };
    for (candidates, expected) in [
        (vec![], "conversation"),
        (vec![agent("a", Some("/shop"))], "conversation"),
        (vec![agent("a", Some("/shop")), listening("b", Some("/shop/web"))], "b"),
        (vec![listening("a", Some("/blog"))], "conversation"),
        (vec![listening("a", None)], "conversation"),
        (vec![Candidate { bound_page: Some("page".into()), ..listening("a", None) }], "a"),
    ] {
        let source = SentFrom { page_id: Some("page"), project: Some(&Project::new("/shop")) };
        assert_eq!(in_words(choose_beside_conversation(&candidates, source, "conversation".into())), expected);
    }
}
