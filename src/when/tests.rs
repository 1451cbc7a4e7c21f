use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const SEOUL: Tz = chrono_tz::Asia::Seoul;
const NEW_YORK: Tz = chrono_tz::America::New_York;
const MONDAY: &str = "2027-04-12 10:00";

fn local(time: &str) -> NaiveDateTime {
    NaiveDateTime::parse_from_str(time, "%F %R").unwrap()
}

fn at(time: &str, zone: Tz) -> DateTime<Tz> {
    instant(local(time), zone).with_timezone(&zone)
}

/// Checks rows of `text => expected`, and reports every row that differs.
fn check(rows: &str, show: impl Fn(&str) -> Option<String>) {
    let rows =
        rows.lines().filter(|row| !row.trim().is_empty()).map(|row| row.trim().split_once(" => ").unwrap());
    let wrong: Vec<_> = rows
        .map(|(text, expected)| (text, expected, show(text).unwrap_or("none".into()).replace("2027-", "")))
        .filter(|(_, expected, got)| got.trim_end_matches([' ', '|']) != *expected)
        .map(|(text, expected, got)| format!("{text} => {got}, not {expected}"))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn reads(now: &str, rows: &str) {
    check(rows, |text| {
        let Reading { due, repeat, rest } = read(text, at(now, SEOUL))?;
        let time = due.time(SEOUL).map(|time| time.format(" %R").to_string()).unwrap_or_default();
        let repeat = repeat.map(|cron| format!(" [{cron}]")).unwrap_or_default();
        Some(format!("{}{time}{repeat} | {rest}", due.date(SEOUL)))
    });
}

#[test]
fn korean_is_read_as_typed_and_as_heard() {
    reads(
        MONDAY,
        "모레 오후 세 시 반 => 04-14 15:30
        내일까지 견적서 보내기 => 04-13 | 견적서 보내기
        내일오후3시에 회의 => 04-13 15:00 | 회의
        다음 주 화요일 => 04-20
        다음주 화요일쯤 준대 => 04-20 | 준대
        담주 수욜 열한 시 => 04-21 11:00
        다다음 주 금요일까지는 제출 => 04-30 | 제출
        이번 달 말까지 정산 => 04-30 | 정산
        다음 달 말일 => 05-31
        월말에 정산 => 04-30 | 정산
        5월 초에 검진 => 05-01 | 검진
        이번 주 안에 답장 => 04-16 | 답장
        다음 주에 답장 => 04-19 | 답장
        이번 주말에 청소 => 04-17 | 청소
        다음 주말 => 04-24
        올해 안에 운전면허 => 12-31 | 운전면허
        30분 뒤 => 04-12 10:30
        삼십 분 후에 빨래 => 04-12 10:30 | 빨래
        한 10분 있다가 전화 => 04-12 10:10 | 전화
        한 시간 반 뒤에 출발 => 04-12 11:30 | 출발
        1시간 20분 후 => 04-12 11:20
        이틀 뒤 => 04-14
        일주일 후 => 04-19
        2주 뒤 금요일 => 04-30
        두 달 뒤 => 06-12
        3일 안에 환불 => 04-15 | 환불
        4월 16일 금요일 저녁 7시 => 04-16 19:00
        오월 오일에 소풍 => 05-05 | 소풍
        시월 이십일일 => 10-21
        내년 1월 4일 => 2028-01-04
        2028년 1월 4일 => 2028-01-04
        4/13(화) 14:00 면담 => 04-13 14:00 | 면담
        18일 치과 => 04-18 | 치과
        다음 달 3일에 납부 => 05-03 | 납부
        밤 12시 => 04-13 00:00
        오늘 밤 1시 => 04-13 01:00
        낮 열두 시 => 04-12 12:00
        3시 10분 전 => 04-12 14:50
        3시 반까지 제출 => 04-12 15:30 | 제출
        3시 반찬 사기 => 04-12 15:00 | 반찬 사기
        내일 아침에 약 먹기 => 04-13 09:00 | 약 먹기
        내일 저녁 약속 7시 => 04-13 19:00 | 저녁 약속
        내일 6시에 깨워줘 => 04-13 06:00 | 깨워줘
        내일 치과 3시 => 04-13 15:00 | 치과
        내일 1시간짜리 회의 => 04-13 | 1시간짜리 회의
        내일 일 끝내기 => 04-13 | 일 끝내기
        내일 날 잡기 => 04-13 | 날 잡기
        다음 주 일 정리 => 04-19 | 일 정리
        4월 관리비 내일 내기 => 04-13 | 4월 관리비 내기
        금요일 회의 자료 내일까지 보내기 => 04-13 | 금요일 회의 자료 보내기
        어제 받은 메일 내일 답장 => 04-13 | 어제 받은 메일 답장
        마감이 금요일이야 => 04-16 | 마감이 금요일이야
        낼 3시 => 04-13 15:00
        12시에 점심 => 04-12 12:00 | 점심
        내일 이 일 끝내기 => 04-13 | 이 일 끝내기
        4.16 오후 3시 => 04-16 15:00
        어제 3시 => 04-11 15:00",
    );
}

#[test]
fn english_is_read_as_typed_and_as_heard() {
    reads(
        MONDAY,
        "Friday 3pm => 04-16 15:00
        tomorrow 9am call Orla => 04-13 09:00 | call Orla
        Tomorrow, call Orla at 3 p.m. => 04-13 15:00 | call Orla
        15:00 ask Orla about the contract => 04-12 15:00 | ask Orla about the contract
        Send the quote by Friday. => 04-16 | Send the quote.
        pay rent (Friday) online => 04-16 | pay rent online
        in two weeks => 04-26
        call the garage in 20 minutes => 04-12 10:20 | call the garage
        in an hour and a half => 04-12 11:30
        in half an hour => 04-12 10:30
        in 1h30m => 04-12 11:30
        in 1.5 hours => 04-12 11:30
        three days from now => 04-15
        a week from Friday => 04-23
        the day after tomorrow => 04-14
        the 18th => 04-18
        pay rent on the first => 05-01 | pay rent
        the twenty-first of May => 05-21
        4 Jan 2028 => 2028-01-04
        Jan. 4, 2028 at noon => 2028-01-04 12:00
        May 3 dentist => 05-03 | dentist
        Friday, April 16th => 04-16
        2027-04-16 => 04-16
        2027-04-16T08:30 => 04-16 08:30
        4/16 => 04-16
        Feb 29 => 2028-02-29
        Monday => 04-19
        Monday 3pm => 04-12 15:00
        next Friday => 04-23
        this Friday => 04-16
        Tuesday next week => 04-20
        on sat => 04-17
        sat 3pm => 04-17 15:00
        by the end of the month => 04-30
        end of next week => 04-23
        by EOD => 04-12
        tonight => 04-12 21:00
        this afternoon => 04-12 14:00
        tomorrow morning => 04-13 09:00
        8 in the morning => 04-13 08:00
        9am => 04-13 09:00
        at 8 => 04-12 20:00
        tomorrow at 8 => 04-13 08:00
        dinner tomorrow at 7 => 04-13 19:00 | dinner
        at three thirty => 04-12 15:30
        half past four => 04-12 16:30
        quarter to 12 pm => 04-12 11:45
        3.30pm => 04-12 15:30
        Friday at midnight => 04-17 00:00
        tomorrow 2nd interview => 04-13 | 2nd interview
        on Friday march to town => 04-16 | march to town
        the report is due Friday => 04-16 | the report is due Friday
        call April 3pm => 04-12 15:00 | call April
        buy 3 apples tomorrow => 04-13 | buy 3 apples
        tomorrow 3-4pm workshop => 04-13 | 3-4pm workshop
        book a table for Friday => 04-16 | book a table for Friday
        tomorrow book a table for Friday => 04-13 | book a table for Friday
        prepare for Friday's review tomorrow => 04-13 | prepare for Friday's review",
    );
}

#[test]
fn a_correction_replaces_only_what_it_names() {
    reads(
        MONDAY,
        "타이어는 목요일 아니 금요일에 갈고 => 04-16 | 타이어는 갈고
        다음 주 목요일 3시, 아 아니다, 금요일 => 04-23 15:00
        목요일 아니 아니 토요일 => 04-17
        내일 아 내일 안 되네 모레 => 04-14
        내일 말고 모레 => 04-14
        목요일이 아니라 금요일 => 04-16
        내일 저녁 7시 아니 8시 => 04-13 20:00
        5월 3일 아니 4일에 => 05-04
        call Orla on Thursday, no wait, Friday => 04-16 | call Orla
        not Thursday but Friday => 04-16
        Friday, not Thursday => 04-16 | not Thursday
        3pm, no, 4 => none",
    );
}

#[test]
fn repeats_become_cron_lines() {
    reads(
        MONDAY,
        "매주 월요일 9시 주간 보고 => 04-19 09:00 [0 9 * * 1] | 주간 보고
        매주 월수금 저녁 7시 반 => 04-12 19:30 [30 19 * * 1,3,5]
        매일 밤 12시 => 04-13 00:00 [0 0 * * *]
        일요일마다 분리수거 => 04-18 09:00 [0 9 * * 0] | 분리수거
        평일 아침 8시 => 04-13 08:00 [0 8 * * 1-5]
        매달 25일 월세 => 04-25 09:00 [0 9 25 * *] | 월세
        매년 3월 2일 => 2028-03-02 09:00 [0 9 2 3 *]
        모레부터 매일 11시 => 04-14 11:00 [0 11 * * *]
        30분마다 => 04-12 10:30 [*/30 * * * *]
        every weekday at 8 => 04-13 08:00 [0 8 * * 1-5]
        every Tuesday and Thursday at 6pm => 04-13 18:00 [0 18 * * 2,4]
        water the plants on Sundays => 04-18 09:00 [0 9 * * 0] | water the plants
        every Sunday at midnight => 04-19 00:00 [0 0 * * 1]
        every month on the 1st => 05-01 09:00 [0 9 1 * *]
        every morning stretch => 04-13 09:00 [0 9 * * *] | stretch
        every 2 hours => 04-12 12:00 [0 */2 * * *]
        send the weekly report tomorrow => 04-13 | send the weekly report",
    );
}

#[test]
fn what_is_uncertain_is_declined() {
    let texts = "02/30|02/30 3pm|2월 30일|13월 1일|25:00|25시|may|I may go|march on|sat down|3 apples|look at 3 apples|\
        put on sun cream|on the 3rd floor|add 1/2 cup|morning run|일 끝내기|1시간짜리 회의|3일 동안 여행|2박 3일|\
        두 분 뒤에 서기|오일 교환|내일배움카드 신청|저녁 메뉴 정하기|이월 처리|Monday or Tuesday|내일 아니면 모레|\
        월요일부터 금요일까지|tomorrow and Friday|Friday the 18th|3pm and 5pm|3pm EST|every other Monday|격주 월요일|\
        every 2 weeks|매달 말일|every day except Sunday|every day until Friday|first Monday of May|\
        3시 회의 10분 전에|an hour before the 3pm call|not tomorrow|010-1234-5678|example.com/4/16|1:1 with Orla|\
        돈 낼 때|치과 18일 예약 3시|update to 4.16|flights for May|말|";
    for text in texts.split('|') {
        assert_eq!(read(text, at(MONDAY, SEOUL)), None, "{text}");
    }
}

#[test]
fn a_time_is_not_read_without_the_words_that_change_it() {
    let kinds = [
        "다음 달 중순에 검진|다음 주 후반에 연락|금요일 다음 날|Friday week|a week today|Friday after next|late next week|\
         the Monday after Easter|the last Friday of April|last Friday in May|every last Friday",
        "내일이나 모레|내일 3시나 4시|내일 3시에서 4시 사이|Monday to Friday|Monday through Friday at 7am every week|\
         Fri-Sun at 3|매일 아침 저녁으로 약|twice a day at 8|every hour from 9 to 5",
        "뉴욕 시간으로 내일 3시|3pm London time|tomorrow 3pm ET|tomorrow at 3 their time",
        "크리스마스에 7시 예약|추석 다음 날 3시|at 3pm on Thanksgiving|New Year's Eve at 8pm|the next day at 9|\
         in 5 working days at 9|내일 3시 아니 추석에",
        "생일 3일 전에 선물 사기|시험 2주 전에 접수",
        "by Friday to Sam, no wait, Thursday|금요일까지 내야 되는데 아니다 목요일까지다",
    ];
    reads(MONDAY, &(kinds.join("|") + "|").replace('|', " => none\n"));
    reads(
        MONDAY,
        "1년 6개월 뒤 갱신 => 2028-10-12 | 갱신
        in 2 weeks and 3 days => 04-29
        20분쯤 뒤에 => 04-12 10:20
        5분만 있다가 => 04-12 10:05
        28년 5월 3일 만기 => 2028-05-03 | 만기
        May 3 '28 => 2028-05-03
        돌아오는 월요일 => 04-19
        매주 월~금 7시 => 04-13 07:00 [0 7 * * 1-5]
        Mon-Fri at 7 => 04-13 07:00 [0 7 * * 1-5]
        every Friday through Sunday at 7am => 04-16 07:00 [0 7 * * 0,5,6]
        내일 아침 회의 자료 오늘 5시까지 => 04-12 17:00 | 내일 아침 회의 자료",
    );
}

#[test]
fn the_same_words_change_nothing_when_they_are_about_something_else() {
    reads(
        MONDAY,
        "buy Christmas presents at 3pm => 04-12 15:00 | buy Christmas presents
        5월 5일 어린이날에 소풍 => 05-05 | 어린이날에 소풍
        7pm bath time => 04-12 19:00 | bath time
        3일 전에 받은 메일 내일 답장 => 04-13 | 3일 전에 받은 메일 답장
        월~수 일정 내일 보내기 => 04-13 | 월~수 일정 보내기
        금요일 - 수리 맡기기 => 04-16 | 수리 맡기기
        말하고 내일 전화 => 04-13 | 말하고 전화
        내일 마지막 회의 => 04-13 | 마지막 회의
        내일 다 끝내기 => 04-13 | 다 끝내기
        remind me tomorrow to pack for Friday => 04-13 | remind me to pack for Friday",
    );
}

#[test]
fn a_phrase_that_never_ends_is_declined() {
    assert_eq!(read(&"end of ".repeat(5000), at(MONDAY, SEOUL)), None);
}

#[test]
fn until_four_tomorrow_is_after_waking() {
    reads(
        "2027-04-16 00:40",
        "내일 8시에 초안 쓰라고 알려줘 => 04-16 08:00 | 초안 쓰라고 알려줘
        tomorrow => 04-16
        Friday => 04-16
        오늘 오후 3시 => 04-16 15:00
        tonight at 1 => 04-16 01:00
        at 8 => 04-16 08:00",
    );
    reads("2027-04-16 04:00", "tomorrow => 04-17");
}

#[test]
fn daylight_saving_changes_neither_lose_nor_double_a_time() {
    assert_eq!(at("2027-03-14 02:30", NEW_YORK).to_rfc3339(), "2027-03-14T03:00:00-04:00");
    assert_eq!(at("2027-11-07 01:30", NEW_YORK).to_rfc3339(), "2027-11-07T01:30:00-04:00");
    let due = read("in 30 minutes", at("2027-03-14 01:45", NEW_YORK)).unwrap().due;
    assert_eq!(due.time(NEW_YORK), NaiveTime::from_hms_opt(3, 15, 0));
}

#[test]
fn a_period_looks_back() {
    let rows = "what did I decide last week? => 04-05 04-11 | what did I decide?
        어제 회의 => 04-13 04-13 | 회의
        지난달에 정한 것 => 03-01 03-31 | 정한 것
        지난주 금요일 => 04-09 04-09
        on Monday => 04-12 04-12
        last Wednesday => 04-07 04-07
        last weekend => 04-10 04-11
        ideas in March => 03-01 03-31 | ideas
        3월 회의 => 03-01 03-31 | 회의
        in December => 2026-12-01 2026-12-31
        작년 => 2026-01-01 2026-12-31
        yesterday's notes => 04-13 04-13 | notes
        notes from last week => 04-05 04-11 | notes
        the past 3 days => 04-12 04-14
        최근 일주일 => 04-08 04-14
        two weeks ago => 03-29 04-04
        사흘 전에 => 04-11 04-11
        since Monday => 04-12 04-14
        from Monday to Friday => 04-05 04-09
        next week => none
        what April said => none
        march on => none";
    check(rows, |text| {
        period(text, at("2027-04-14 10:00", SEOUL))
            .map(|Period { from, to, rest }| format!("{from} {to} | {rest}"))
    });
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn any_text_is_read_without_a_panic_or_a_new_letter(
        text in "(\\PC|[0-9]{1,5}|[ :/.,()-]| |내일|매주|시|분|반|월|일|년|뒤|전|까지|아니|십|in |at |every |end of |years|may|pm|th| no ){0,12}"
    ) {
        let now = at("2027-03-14 01:45", NEW_YORK);
        let rests = [read(&text, now).map(|it| it.rest), period(&text, now).map(|it| it.rest)];
        for rest in rests.into_iter().flatten() {
            let spaced = single_spaced(&text);
            let mut letters = spaced.chars();
            prop_assert!(rest.chars().filter(|c| *c != ' ').all(|c| letters.any(|letter| letter == c)));
        }
    }
}
