//! The gateway connection, through every way that it can go wrong.

use axum::response::{IntoResponse, Redirect};
use biseo::store::state;
use tokio::net::TcpListener;

use super::*;
use crate::support::binary::Installed;
use crate::support::scene::Setup;

#[tokio::test]
async fn a_dropped_link_is_resumed_and_what_was_missed_is_replayed() {
    let bench = Bench::online().await;
    let fetched = bench.fake.tally().history_requests;
    for (earlier, trouble) in [Trouble::Cut, Trouble::Reconnect, Trouble::Close(4000)].into_iter().enumerate()
    {
        bench.fake.trouble(trouble);
        bench.say(HOME, "missed");
        bench.heard(earlier + 1).await;
        bench.settle().await;
    }
    let tally = bench.fake.tally();
    assert_eq!((tally.logins.len(), tally.resumes, tally.history_requests), (1, 3, fetched));
}

#[tokio::test]
async fn a_refused_resume_backs_off_logs_in_afresh_and_fetches_what_was_missed() {
    let bench = Bench::online().await;
    bench.fake.set(|settings| settings.refuse_resumes = true);
    for round in 1..=3 {
        bench.fake.trouble(Trouble::Cut);
        bench.say(HOME, "missed");
        bench
            .until("the refusal", |bench| matches!(bench.inbox.problem(), Some(Problem::Unreachable(_))))
            .await;
        assert_eq!(bench.fake.tally().logins.len(), round);
        bench.pass(5);
        bench.until("a login", |bench| bench.fake.listening()).await;
        bench.settle().await;
        assert_eq!((bench.inbox.arrivals().len(), bench.inbox.problem()), (round, None));
    }
}

#[tokio::test]
async fn a_link_that_keeps_dropping_is_given_a_rest() {
    let bench = Bench::online().await;
    for _ in 0..4 {
        bench.settle().await;
        bench.fake.trouble(Trouble::Cut);
        bench.until("a resume", |bench| bench.fake.listening() || bench.inbox.problem().is_some()).await;
    }
    bench.until("the rest", |bench| bench.inbox.problem().is_some() && !bench.fake.listening()).await;
    bench.say(HOME, "missed");
    assert_eq!(bench.fake.tally().logins.len(), 1);
    bench.pass(5);
    assert_eq!(bench.heard(1).await, ["missed"]);
}

#[tokio::test]
async fn a_gateway_that_is_down_is_tried_less_and_less_often() {
    let bench = Bench::online().await;
    bench.fake.set(|settings| settings.gateway_down = true);
    bench.fake.trouble(Trouble::Invalidate);
    bench.say(HOME, "missed");
    let (since, logins) = (bench.clock.now(), bench.state().await);
    bench.run_until("six tries", |bench| bench.fake.tally().connections > 6).await;
    assert!((bench.clock.now() - since).num_seconds() >= 5 + 5 + 5 + 8 + 16 + 32);
    std::assert_matches!(bench.inbox.problem(), Some(Problem::Unreachable(_)));
    let count = logins.split(' ').find(|entry| entry.starts_with("discord.logins")).unwrap();
    assert!(bench.state().await.contains(count), "a try that reaches nobody is no login");
    bench.fake.set(|settings| settings.gateway_down = false);
    bench.run_until("the message", |bench| bench.inbox.arrivals().len() == 1).await;
}

/// No heartbeat falls due here, so nothing but the watch on serenity's runner can end its spin.
#[tokio::test]
async fn a_close_that_serenity_does_not_act_on_still_leads_to_a_login() {
    let mut bench = Bench::offline().await;
    bench.fake.set(|settings| settings.heartbeat_millis = Some(HOUR * 1000));
    bench.start().await;
    for (earlier, trouble) in [Trouble::HangUp, Trouble::Close(4003)].into_iter().enumerate() {
        bench.settle().await;
        bench.fake.trouble(trouble);
        bench.say(HOME, "missed");
        bench.run_until("the message", |bench| bench.inbox.arrivals().len() > earlier).await;
    }
}

#[tokio::test]
async fn heartbeats_are_signs_of_life_and_a_link_that_goes_silent_is_replaced() {
    let mut bench = Bench::offline().await;
    bench.fake.set(|settings| settings.heartbeat_millis = Some(1000));
    bench.start().await;
    bench.settle().await;
    let last_heard = bench.inbox.health.borrow().last_heard;
    bench.run_until("a heartbeat", |bench| bench.inbox.health.borrow().last_heard > last_heard).await;
    assert!(bench.fake.tally().heartbeats > 0);
    bench.fake.trouble(Trouble::Silence);
    bench.say(HOME, "unheard");
    bench.run_until("a new link", |bench| bench.fake.listening()).await;
    assert_eq!(bench.heard(1).await, ["unheard"]);
}

#[tokio::test]
async fn jumps_of_the_clock_leave_the_link_up() {
    let bench = Bench::online().await;
    for _ in 0..50 {
        bench.pass(30 * HOUR);
        tokio::task::yield_now().await;
    }
    bench.say(HOME, "still there?");
    bench.heard(1).await;
    assert_eq!((bench.fake.tally().logins.len(), bench.inbox.problem()), (1, None));
    assert_eq!(bench.inbox.health.borrow().last_heard, Some(bench.clock.now()));
}

#[tokio::test]
async fn a_login_that_comes_too_soon_is_made_again_five_seconds_later() {
    let mut bench = Bench::online().await;
    bench.fake.set(|settings| settings.pace_logins = true);
    bench.stop().await;
    bench.spawn();
    bench.until("op 9", |bench| bench.inbox.problem().is_some()).await;
    bench.pass(5);
    bench.until("a login", |bench| bench.fake.listening()).await;
    assert_eq!(bench.fake.tally().logins.len(), 3);
}

#[tokio::test]
async fn a_crash_loop_has_its_logins_spaced_across_restarts() {
    let mut bench = Bench::offline().await;
    for _ in 0..300 {
        bench.start().await;
        bench.stop().await;
    }
    bench.say(HOME, "waiting");
    bench.spawn();
    let until = bench.clock.after(Duration::from_secs(180));
    bench.until("the wait", |bench| bench.inbox.problem() == Some(Problem::LoginsSpaced { until })).await;
    assert_eq!(bench.fake.tally().logins.len(), 300);
    bench.clock.set(until);
    assert_eq!(bench.heard(1).await, ["waiting"]);
    assert_eq!(bench.inbox.problem(), None);
}

#[tokio::test]
async fn no_login_is_made_that_cannot_be_counted() {
    let mut bench = Bench::offline().await;
    bench.store.with(|db| Ok(db.pragma_update(None, "query_only", true)?)).await.unwrap();
    bench.spawn();
    bench.until("the report", |bench| matches!(bench.inbox.problem(), Some(Problem::CannotStore(_)))).await;
    assert!(bench.fake.tally().logins.is_empty());
    bench.store.with(|db| Ok(db.pragma_update(None, "query_only", false)?)).await.unwrap();
    bench.run_until("a login", |bench| bench.fake.listening()).await;
    assert!(bench.store.with(|db| state::get::<[String; 2]>(db, "discord.logins")).await.unwrap().is_some());
}

#[tokio::test]
async fn a_wrong_token_ends_listening() {
    let mut bench = Bench::online().await;
    for token in ["wrong", "", "two\nlines"] {
        let discord = adapter(token, &bench.fake.api_url(), &bench.store);
        assert_eq!(discord.listen(bench.inbox.intake.clone()).await, Problem::WrongToken);
    }
    bench.fake.trouble(Trouble::Close(4004));
    assert_eq!(bench.listening.take().unwrap().await.unwrap(), Problem::WrongToken);
}

#[tokio::test]
async fn the_address_may_end_in_the_api_path_and_the_token_may_have_its_prefix() {
    let bench = Bench::offline().await;
    for path in ["/", "/api/v10", "/api/v10/"] {
        let discord =
            adapter(&format!("Bot {}", bench.fake.token()), &(bench.fake.api_url() + path), &bench.store);
        assert_eq!(discord.direct_chat(&UserId::new(OWNER)).await, Ok(address(HOME)));
    }
}

#[tokio::test]
async fn an_outage_is_reported_with_no_token_and_no_address() {
    let bench = Bench::offline().await;
    let hangs_up = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let discord =
        adapter(&bench.fake.token(), &format!("http://{}", hangs_up.local_addr().unwrap()), &bench.store);
    let _server =
        AbortOnDropHandle::new(tokio::spawn(async move { while hangs_up.accept().await.is_ok() {} }));
    let problem = tokio::select! {
        problem = discord.listen(bench.inbox.intake.clone()) => panic!("gave up with {problem:?}"),
        problem = eventually("a report", || bench.inbox.problem()) => problem,
    };
    let error = discord.direct_chat(&UserId::new(OWNER)).await.unwrap_err();
    std::assert_matches!((&problem, &error), (Problem::Unreachable(_), SendError::Transient(_)));
    assert!(!format!("{problem:?} {error:?}").contains("127.0.0.1"));
    assert!(!format!("{problem:?} {error:?} {discord:?}").contains(&bench.fake.token()));
}

/// An adapter whose every call gets this answer, for as long as the handle is kept.
async fn answered_by(
    bench: &Bench,
    answer: impl IntoResponse + Clone + Send + Sync + 'static,
) -> (Arc<Discord>, AbortOnDropHandle<std::io::Result<()>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let api_url = format!("http://{}", listener.local_addr().unwrap());
    let router = axum::Router::new().fallback(move |_: String| async move { answer });
    let serving = tokio::spawn(axum::serve(listener, router).into_future());
    (adapter(&bench.fake.token(), &api_url, &bench.store), AbortOnDropHandle::new(serving))
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let bench = Bench::offline().await;
    let elsewhere = format!("{}/api/v10/users/@me/channels", bench.fake.api_url());
    let (discord, _server) = answered_by(&bench, Redirect::temporary(&elsewhere)).await;
    let expected = SendError::Transient("Discord answered 307 Temporary Redirect".into());
    assert_eq!(discord.direct_chat(&UserId::new(OWNER)).await, Err(expected));
}

#[tokio::test]
async fn an_answer_is_read_up_to_32_mib() {
    let bench = Bench::offline().await;
    let too_large = SendError::Transient("the answer is larger than 32 MiB".into());
    for (size, expected) in
        [(32 << 20, Ok(Address::new(Platform::Discord, 7))), ((32 << 20) + 1, Err(too_large))]
    {
        let chat = r#"{"id":"7"}"#;
        let (discord, _server) = answered_by(&bench, chat.to_owned() + &" ".repeat(size - chat.len())).await;
        assert_eq!(discord.direct_chat(&UserId::new(OWNER)).await, expected);
    }
}

#[tokio::test]
async fn an_api_on_this_machine_is_reached_without_the_proxy() {
    let (fake, proxy) =
        (FakeDiscord::start(Clock::System).await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let biseo = Installed::with_config(&Setup::default().config(Some(&fake)));
    let _service = biseo.serve(&[("HTTP_PROXY", &format!("http://{}", proxy.local_addr().unwrap()))]);
    tokio::select! {
        _ = proxy.accept() => panic!("the proxy was handed a request, and so the token"),
        () = eventually("a login", || fake.listening().then_some(())) => {}
    }
}
