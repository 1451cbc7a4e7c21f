# What biseo says in Korean. en.ftl has the same messages in the same order.
# No particle follows the owner's own words, since which one fits depends on their last syllable.

## Dates and times

weekday = { $number ->
    [1] 월
    [2] 화
    [3] 수
    [4] 목
    [5] 금
    [6] 토
   *[7] 일
}
date = { $month }/{ $day }({ $weekday })
date-and-year = { $year }년 { $month }/{ $day }({ $weekday })
day = { $away ->
    [0] 오늘 { $date }
    [1] 내일 { $date }
    [-1] 어제 { $date }
   *[other] { $date }
}
day-briefly = { $away ->
    [0] 오늘
    [1] 내일
    [-1] 어제
   *[other] { $date }
}
time = { $half ->
    [am] 오전
   *[pm] 오후
} { $hour12 }:{ $minute }
clock = { $digits }
moment = { $day } { $time }
all-day = 종일
someday = 언젠가
waiting-day = { $day }일째
repeats = 반복

## Buttons

button-undo = 되돌리기
button-sort = 정리하기
button-transcript = 들은 내용
button-done = 완료
button-done-number = { $number } 완료
button-tomorrow = 내일
button-drop = 지우기
button-in-an-hour = 한 시간 뒤
button-got-it = 받았어요
button-ask-tomorrow = 내일 다시
button-stop-asking = 그만 묻기
button-saturday = 다음 토요일에
button-someday = 언젠가
button-check-again = 다시 확인
button-change-times = 시간 바꾸기
button-skip = 오늘은 건너뛰기
button-cancel = 취소
button-forget = 완전히 지우기
button-retry = 다시 시도
button-refile = 분류 바꾸기
button-stop = 중단
button-fresh-start = 새로 시작
button-hand-off = 넘기기
button-resume = 다시 켜기
button-full-report = 전체 보기
button-allow = 이번만 허용
button-always = 항상 허용
button-always-in = { $name }에서는 항상
button-deny = 거부
button-pass = 건너뛰기
button-neither = { $count ->
    [2] 둘 다 아니에요
   *[other] 다 아니에요
}
button-gone = 이제 쓸 수 없는 버튼이에요.

## Commands

command-braindump = 떠오르는 생각을 할 일, 아이디어, 결정, 사람으로 정리
command-remember = 기억해 두기
command-recall = 기억에서 찾기
command-forget = 기억에서 완전히 지우기
command-task = 할 일 추가
command-tasks = 남은 할 일 보기
command-remind = 알림 맞추기
command-agenda = 캘린더 일정 보기
command-event = 캘린더에 일정 넣기
command-undo = 마지막 변경 되돌리기
command-brief = 오늘 브리핑
command-wrap-up = 하루 정리
command-weekly-review = 주간 회고
command-sync = 브리핑 뒤로 달라진 것
command-routine = 브리핑 시간과 내용 바꾸기
command-here = 이 대화방에서 답하고 브리핑도 여기로
command-schedule = 예약 작업 보기와 추가
command-agent = 여기서 대화할 에이전트 고르기
command-handoff = 이 대화를 다른 에이전트에게 넘기기
command-stop = 하던 일 멈추기
command-clear = 새 대화 시작
command-why = 방금 메시지를 어떻게 처리했는지
command-status = 상태 보기
command-help = 도움말
argument-braindump = 떠오르는 대로
argument-remember = 기억할 내용
argument-recall = 찾을 내용
argument-forget = 지울 내용에 들어 있는 말
argument-task = 할 일과 날짜
argument-tasks = 이 단어가 든 할 일만
argument-agenda = 날짜나 기간 (예: 다음 주)
argument-event = 언제 무엇을 (예: 금요일 3시부터 4시까지 치과)
argument-remind = 언제 무엇을 (예: 내일 9시 정비소에 전화)
argument-routine = 예: 브리핑 평일 8시
argument-here = 그만 답하게 하려면 off
argument-schedule = 예: 평일 8시 뉴스 요약
argument-agent = 에이전트 이름
argument-handoff = 에이전트 이름, 또는 새 이름
argument-route = 전달할 내용
ask-braindump = 말씀하세요. 다음에 보내시는 글이나 음성을 정리할게요.
ask-remember = 무엇을 기억해 둘까요?
ask-recall = 무엇을 찾아 드릴까요?
ask-forget = 무엇을 지울까요?
ask-task = 어떤 할 일인가요?
ask-event = 언제 어떤 일정인가요?
ask-remind = 언제 무엇을 알려 드릴까요?
ask-handoff = 어느 에이전트에게 넘길까요?
never-mind = 네, 넘어갈게요.
command-unknown = /{ $name } 명령은 없어요. /help 에서 할 수 있는 일을 보실 수 있어요.
command-misspelt = /{ $name } 명령은 없어요. /{ $likely } 말씀이신가요?
command-takes-nothing = /{ $name } 명령은 뒤에 아무것도 붙이지 않고 써요.
command-text-kept = 쓰신 내용은 일기에 남겼어요: “{ $text }”
help-opening = **음성을 보내시면 정리해 드려요.** 그냥 쓰신 글은 일기에 남겨요.
help-opening-agent = **글이든 음성이든 편하게 말씀하세요.** “메모”로 시작하시면 바로 정리해 드려요.
help-terminal = /voice 파일 · 오디오 파일을 음성 메시지로 보내기
help-imessage = 선택지는 번호만 보내시면 돼요. 지난 메시지의 선택지는 그 메시지에 답장으로 번호를 보내세요.
help-closing = 버튼은 말로 하셔도 되고, 목록에는 “1번 했고 3번은 토요일”처럼 답하시면 돼요.

## Memory and brain dumps

remembered = 기억해 둘게요: “{ $text }”
remembered-already = 이미 기억하고 있어요: “{ $text }”
remembered-instead =
    기억해 둘게요: “{ $text }”
    이전 내용은 지난 기록으로 남겼어요: “{ $old }”
diary-kept = 일기에 적어 뒀어요: “{ $text }”
diary-forwarded = 전달받은 글로 일기에 적어 뒀어요: “{ $text }”
recall-nothing = “{ $text }”에 관한 기억은 없어요.
recall-outdated = 지난 기록:
recall-forwarded = 전달받은 글:
recall-behind = 아직 기억 폴더를 읽는 중이라, 잠시 뒤에는 더 나올 수 있어요.
forget-which = 이름처럼, 지울 내용에 들어 있는 말을 한두 개 알려 주세요.
forget-found = { $count ->
    [0] 기억과 할 일에는 “{ $text }” 내용이 없어요. 제가 보관한 메시지에서라도 지울까요? 되돌릴 수 없어요.
   *[other] 아래 { $count }개와, 제가 보관한 메시지 중 “{ $text }” 내용이 든 것을 지울까요? 되돌릴 수 없어요.
}
forget-more = 그 밖에 { $count }개가 더 있어요. 단어를 더 넣으시면 범위가 좁아져요.
forget-job = 예약 작업
forgotten = 기억과 검색 색인, 보관한 메시지에서 지웠어요. 채팅 앱에 남은 대화, 보내신 파일, 직접 만드신 백업은 제가 지울 수 없어요. 매일 하는 백업은 새로 시작해요.
forgotten-agent =
    { forgotten }
    Claude의 대화 기록도 지울 수 없어요. /clear 하시면 그 내용을 모르는 새 대화가 시작돼요.
page-unknown = 그런 페이지는 없어요. 이런 페이지가 있어요: { $pages }
curate-which = `replaces`에는 지금 유효한 항목 하나를 그대로 인용해야 해요. 직접 쓰신 글은 바꿀 수 없어요.
dump-filed = { $count }개 적어 뒀어요.
dump-tried = 이렇게 정리돼요. 저장하지는 않았어요.
dump-empty = “{ $text }”에서는 정리할 내용을 찾지 못했어요.
kind-task = 할 일
kind-idea = 아이디어
kind-decision = 결정
kind-person = 사람
kind-note = 메모
transcript = 이렇게 들었어요: “{ $text }”
corrected = 고쳤어요.
corrected-name = 고쳤어요: **{ $right }**. 이 이름은 기억해 둘게요.
correct-nothing = 마지막 정리에 “{ $wrong }” 부분은 없어요.
refile-which = 몇 번을 바꿀까요? “3번은 아이디어”처럼 말씀하셔도 돼요.
refile-as =
    { $line }
    무엇으로 바꿀까요?
refiled = 분류를 바꿨어요.
refile-gone = 목록에 없는 항목이에요.
refile-no-name = 누구 얘기인지 알 수 없어서 그대로 뒀어요.
page-index = 기억
page-earlier = 색인의 이전 항목
page-earlier-link = 이전 항목: { $link }
page-facts = 기억해 둔 것
page-ideas = 아이디어
page-decisions = 결정
page-notes = 메모
page-diary = 일기 { $day }
page-daily = 회고 { $day }
page-weekly = 주간 회고 { $week }

## Tasks and reminders

task-added = 할 일에 넣었어요: { $task }
reminder-set = 알려 드릴게요: { $task }
reminder-needs-time =
    할 일에 넣었어요: { $task }
    언제 알려 드릴까요? “내일 오전 9시”처럼 말씀해 주세요.
reminder-in-the-past =
    할 일에 넣었어요: { $task }
    이미 지난 시간이에요. 언제 알려 드릴까요?
tasks-open = { $count ->
    [0] 남은 할 일이 없어요.
   *[other] **남은 할 일은 { $count }개예요.**
}
tasks-matching = { $count ->
    [0] “{ $text }” 관련 할 일은 없어요. 새로 넣으시려면 /task 를 쓰세요.
   *[other] **“{ $text }” 관련 할 일이에요.**
}
more-tasks = …외 { $count }개. /tasks 에서 보시고, 단어를 붙이면 그것만 보여 드려요.
task-done = 완료했어요: { $title }
task-done-this-time = 완료했어요: { $title }. 다음 알림: { $due }
task-dropped = 지웠어요: { $title }
task-moved = 옮겼어요: { $title } · { $due }
task-no-nudges = 더 여쭙지 않을게요: { $title }
task-someday = ‘언젠가’로 옮겼어요: { $title }. 먼저 꺼내실 때까지 묻지 않을게요.
task-not-moved = 이미 지난 시간이라({ $due }) 그대로 뒀어요.
task-closed-already = 이미 끝난 일이에요: { $title }
task-gone = 그 할 일은 이제 없어요.
no-such-task = 그 목록의 { $number }번은 할 일이 아니어서 그대로 뒀어요.
time-unread = “{ $text }” 부분을 날짜나 시간으로 읽을 수 없어요.
ring = ⏰ { $title }
ring-late =
    ⏰ { $title }
    늦어서 죄송해요. { $due } 알림이었어요.

## Calendars

calendar-none = 연결된 캘린더가 없어요. config.toml의 `[[calendars]]`에 추가해 주세요.
calendar-all-feeds = ICS 캘린더는 읽기만 돼요. config.toml에 Google이나 CalDAV 캘린더를 추가해 주세요.
calendar-read-only = { $calendar } 캘린더는 ICS라서 읽기만 돼요.
calendar-unknown = ‘{ $name }’ 캘린더에는 넣을 수 없어요. 넣을 수 있는 곳: { $known }
agenda-day = {"**"}{ $date }{"**"}
agenda-empty = { $days } 일정은 없어요.
agenda-others-empty = 나머지 캘린더에는 { $days } 일정이 없어요.
agenda-more = { $count }개 더 있어요. 기간을 줄이면 보실 수 있어요.
agenda-unread = 언제인지 모르겠어요: “{ $text }”. ‘금요일’이나 ‘다음 주’처럼, 1년 이내로 말씀해 주세요.
free-times = { $count ->
    [0] { $minutes }분 이상 비는 시간이 없어요.
   *[other] { $minutes }분 이상 비는 시간이에요.
}
event-range = { $from }\~{ $to }
event-all-day = 종일
event-until = { $date }까지
event-untitled = (제목 없음)
event-people = { $more ->
    [0] { $names } 님
   *[other] { $names } 님 외 { $more }명
}
event-unread = 일정을 넣지 못했어요: “{ $text }”. ‘금요일 3시 치과’처럼 제목과 날짜 하나를 알려 주세요.
event-unknown = 모르는 일정이에요. 일정을 다시 조회해 주세요.
event-gone = ‘{ $title }’ 일정은 이제 { $calendar } 캘린더에 없어요.
event-failed = { $calendar } 캘린더에 반영됐는지 확인하지 못했어요. { $why }
event-added = { $calendar } 캘린더에 넣었어요: { $title } · { $when }
event-already = 이미 { $calendar } 캘린더에 있어요: { $title } · { $when }
event-did-move = 옮겼어요: { $title } · { $when }
event-did-cancel = 취소했어요: { $title } · { $when }
event-did-restore = 되살렸어요: { $title } · { $when }
event-ask-move = ‘{ $title }’ 일정을 옮기면({ $when }) { $people }께도 알림이 가요. 바꿀까요?
event-ask-cancel = ‘{ $title }’ 일정({ $when })을 취소하면 { $people }께도 알림이 가요. 취소할까요?
event-ask-restore = ‘{ $title }’ 일정({ $when })을 되살리면 { $people }께도 알림이 가요. 되살릴까요?
event-clash = ‘{ $title }’ 일정({ $hours })과 겹쳐요.
event-clash-unknown = { $calendar } 캘린더와 겹치는지는 확인하지 못했어요.
button-event-move = 바꾸기
button-event-cancel = 취소하기
button-event-restore = 되살리기
button-event-leave = 그대로
change-event-added = ‘{ $title }’ 일정을 { $calendar } 캘린더에서 뺄게요.
change-event = ‘{ $title }’ 일정을 원래대로 돌릴게요.
calendar-unread = { $calendar } 캘린더를 못 읽어서 그 일정은 빠져 있어요. { $why }
calendar-stale = { $calendar } 캘린더를 못 읽어서 { $at } 기준이에요. { $why }
calendar-why-lapsed = 접근 권한이 끊겼어요. Google이면 `biseo calendar login`을 실행하고, 아니면 비밀번호를 확인해 주세요.
calendar-why-login = 먼저 `biseo calendar login`을 실행해 주세요.
calendar-why-unreachable = 연결이 안 돼요({ $detail }).
calendar-why-unreadable = 캘린더에 문제가 있어요({ $detail }).

## Things

things-unreadable = Things를 읽을 수 없어서({ $why }) 할 일이 최신이 아닐 수 있어요. 시스템 설정 → 개인정보 보호 및 보안에서 biseo에 전체 디스크 접근 권한이 있는지 확인해 주세요. 그동안 여기서 바꾸신 건 잘 보관해 둘게요.
things-slow = 방금 Things를 확인하지 못해서 할 일이 최신이 아닐 수 있어요.
things-urls-off = Things의 할 일을 고치려면 Things에서 Settings → General → Enable Things URLs를 켜 주셔야 해요. 바꾸신 내용은 보관했다가 켜지면 반영할게요.
things-unconfirmed = ‘{ $title }’ 항목이 Things에 반영되지 않았어요. Things가 열리는지, Settings → General → Enable Things URLs가 켜져 있는지 확인해 주세요. 바꾸신 내용은 여기 남아 있고, 계속 다시 시도할게요.
things-repeating = ‘{ $title }’ 항목은 반복 할 일이라 제가 Things에서 바꿀 수 없어요. 여기에는 반영했으니 Things에서도 직접 바꿔 주세요.

## Undo

undone = 되돌렸어요. { $summary }
undoing = { $summary }
undone-already = 이미 되돌렸어요.
undo-nothing = 되돌릴 게 없어요.
change-remembered = 기억에서 지웠어요: “{ $text }”
change-superseded = “{ $text }” 대신 이전 내용을 다시 기억할게요: “{ $old }”
change-tidied = { $more ->
    [0] 밤사이 정리한 기억을 되돌렸어요: “{ $first }”
   *[other] 밤사이 정리한 기억을 되돌렸어요: “{ $first }” 외 { $more }개
}
change-diary = 일기에서 지웠어요: “{ $text }”
change-reflected = 회고에서 지웠어요: “{ $text }”
change-dump = { $more ->
    [0] “{ $first }” 1개를 뺐어요.
   *[other] “{ $first }” 외 { $more }개를 뺐어요.
} 말씀하신 원문은 그대로 있어요.
change-routines = 브리핑 설정을 원래대로 돌려놨어요.
change-task = 할 일에서 뺐어요: { $task }
change-tasks = 원래대로 돌려놨어요: { $titles }
change-revised = 목록을 원래대로 돌려놨어요.
change-job = { $name } 작업을 원래대로 돌려놨어요.
change-agent = { $name } 에이전트를 원래대로 돌려놨어요.
change-allowed = 앞으로 다시 여쭐게요: { $rule }
change-here = 브리핑은 전에 가던 곳으로 보낼게요.

## Routines

brief-opening = { $due ->
    [0] { $carried ->
        [0] **오늘 챙길 일은 없어요.**
       *[other] **밀린 일이 { $carried }개 있어요.**
    }
   *[other] { $carried ->
        [0] **오늘 챙길 일은 { $due }개예요.**
       *[other] **오늘 챙길 일 { $due }개, 밀린 일 { $carried }개예요.**
    }
} { $date }
brief-events = **오늘 일정 { $count }개, 첫 일정은 { $time } 시작이에요.** { $date }
brief-events-next = **오늘 일정 { $count }개, 다음 일정은 { $time } 시작이에요.** { $date }
brief-events-none-ahead = **{ $count ->
    [0] 오늘은 일정이 없어요.
   *[other] 오늘 일정은 { $count }개예요.
}** { $date }
more-events = …외 { $count }개. /agenda 에서 보세요.
clash = ⚠️ 일정이 겹쳐요: { $first }, { $second }
brief-calendar-stale = { $name } 캘린더를 못 읽어서 { $when } 기준이에요.
brief-calendar-missing = { $name } 캘린더를 못 읽어서 그 일정은 빠져 있어요.
calendar-access-lapsed = 캘린더({ $names })에 접근할 수 없어요. 컴퓨터에서 `biseo calendar login`을 실행하시거나 config.toml의 비밀번호를 확인해 주세요.
brief-will-look-again = 캘린더가 돌아오면 달라진 게 있을 때만 알려 드릴게요.
section-missing = { $name } 내용은 아직 준비되지 않았어요.
brief-to-do = **챙길 일**
prompt-comment = 한 줄만 덧붙여 주세요.
brief-undated = **시간 날 때**
brief-next = 다가오는 일: { $task }
brief-yesterday = **어제 적어 둔 것**
noted = { $label } · { $text }{ $more ->
    [0] {""}
   *[other] {" "}외 { $more }개
}
noted-decisions = 결정
noted-ideas = 아이디어
noted-people = 사람
noted-facts = 새로 기억한 것
wrap-up-opening = { $done ->
    [0] **오늘도 고생하셨어요.**
   *[other] **오늘 { $done }개 끝내셨어요.**
}{ $left ->
    [0] {""}
   *[other] {" "}남은 { $left }개는 내일로 넘길게요.
}
wrap-up-first-event = 내일 첫 일정: { $event }
wrap-up-tomorrow = 내일 첫 할 일: { $task }
wrap-up-question = 오늘은 어떠셨어요?
reflected = **{ $day }** 회고에 남겼어요: “{ $text }”
record-done = 완료: { $title }
record-carried = 넘긴 일: { $title }
record-stale = 묵은 일: { $title }
weekly-score = 이번 주 { $done }개 끝내고 { $added }개 넣어서, { $open }개 남았어요.
weekly-opening = **{ $score }** { $from }~{ $to }
weekly-meetings = 회의는 { $hours }시간, { $trend ->
    [more] 지난주보다 { $by }시간 늘었어요.
    [less] 지난주보다 { $by }시간 줄었어요.
   *[same] 지난주와 같아요.
}
weekly-busiest = 다음 주는 { $day } 일정이 { $count }개로 가장 많아요.
weekly-ahead = 다음 주 할 일은 { $count }개예요. 가장 가까운 일: { $task }

## Pairing and chats

pair-code = 연결하려면 봇에게 개인 메시지로 이 코드를 보내세요: { $code } ({ $minutes }분 동안 유효, 새 코드는 `biseo pair`)
pair-needs-service = 연결하려면 Discord, Telegram, iMessage 중 하나를 설정한 `biseo run`이 실행 중이어야 해요.
unpaired = 이제 그 사용자의 말은 듣지 않아요.
unpair-unknown = 그 id로 연결한 사람은 없어요. config.toml에 적힌 사용자는 거기서 지우세요.
welcome-opening = **연결됐어요.** 이제 이 계정의 말을 들을게요.
welcome-closing = 지금 떠오르는 일 하나를 음성으로 보내 보실래요?
here-direct = 이제 브리핑을 이 대화로 보낼게요.
here-shared = 이제 여기서 답하고 브리핑도 여기로 보낼게요. 다른 분들도 볼 수 있어요. 그만하려면 /here off 를 보내세요.
here-left = 이제 여기서는 답하지 않을게요.
here-usage = /here 는 브리핑을 이 대화로 옮기고, /here off 는 그룹이나 채널에서 그만 답하게 해요.
here-local = /here 는 Discord나 Telegram 대화에서 쓰는 명령이에요.
terminal-greeting = 듣고 있어요. 명령은 /help, 선택은 번호, 끝내기는 Ctrl-D예요.

## Weather, baseball and the chart

weather-range = { $low }\~{ $high }°
weather-low = 최저 { $low }°
weather-high = 최고 { $high }°
sky = { $sky ->
    [Clear] 맑아요
    [Cloudy] 구름이 조금 있어요
    [Overcast] 흐려요
    [Fog] 안개
    [Snow] 눈
    [Thunder] 뇌우
   *[Rain] 비
}
weather-hour = { $at ->
    [0] 자정
    [12] 낮 12시
   *[other] { $half ->
        [am] 오전
       *[pm] 오후
    } { $hour12 }시
}
weather-from = { $hour }부터 { $sky }
weather-until = { $hour }까지 { $sky }
dust = 미세먼지 { $grade ->
    [Good] 좋음
    [Moderate] 보통
    [Bad] 나쁨
   *[VeryBad] 매우 나쁨
}{ $basis ->
    [Measured] .
    [Fallback] (에어코리아 측정값이 없어 예보 기준).
   *[Forecast] (예보).
}
feed-age = (새로 못 받아서 { $hours ->
    [0] 조금
   *[other] { $hours }시간
} 전 기준이에요.)
weather-failed = 날씨는 못 가져왔어요.
dust-failed = 미세먼지는 못 가져왔어요.
weather-and-dust-failed = 날씨와 미세먼지는 못 가져왔어요.
weather-no-place = 날씨를 볼 ‘{ $place }’ 지역을 못 찾았어요. config.toml에 `latitude`와 `longitude`를 적어 주세요.
baseball-team = { $code ->
    [WO] 키움
    [HT] KIA
    [OB] 두산
    [SK] SSG
    [SS] 삼성
    [LT] 롯데
    [HH] 한화
    [LG] LG
    [NC] NC
    [KT] KT
   *[other] 상대 팀
}
baseball-subject = { $team }{ $code ->
    [WO] 이
    [OB] 이
    [SS] 이
   *[other] 가
}
baseball-game = { $outcome ->
    [Won] 어제 { $subject } { $opponent }에{ $score } 이겼어요.
    [Lost] 어제 { $subject } { $opponent }에{ $score } 졌어요.
    [Drew] 어제 { $subject } { $opponent }전에서{ $score } 비겼어요.
    [Cancelled] 어제 { $team } 대 { $opponent } 경기는 취소됐어요.
    [Suspended] 어제 { $team } 대 { $opponent } 경기는 중단됐어요(서스펜디드).
   *[Unknown] 어제 { $team } 대 { $opponent } 경기는 아직 결과가 없어요.
}
baseball-game-score = { $ours }:{ $theirs }{ $last ->
    [0] 으로
    [3] 으로
    [6] 으로
   *[other] 로
}
baseball-double = 어제 { $team }의 { $opponent }전 더블헤더: { $results }.
baseball-leg = { $outcome ->
    [Won] 승{ $score }
    [Lost] 패{ $score }
    [Drew] 무{ $score }
    [Cancelled] 취소
    [Suspended] 중단
   *[Unknown] 결과 없음
}
baseball-leg-score = { $ours }:{ $theirs }
baseball-failed = 어제 야구 결과는 못 가져왔어요.
chart-legend = 🟩 끝낸 일 · 🟦 새로 생긴 일
chart-legend-meetings = { chart-legend } · 🟧 회의 시간

## Voice and attachments

heard-nothing = 아무 말도 들리지 않았어요.
audio-empty = 빈 오디오 파일이에요.
audio-unreadable = 오디오로 읽을 수 없었어요. 다시 보내 주시겠어요?
file-unreadable = “{ $name }” 파일은 오디오로 읽을 수 없었어요. Ogg Opus, m4a, mp3, wav, flac, webm, caf를 읽을 수 있어요.
audio-too-long = { $minutes }분이 넘어서 받을 수 없어요. 나눠서 보내 주세요.
audio-too-large = { $megabytes }MB가 넘어서 여기서는 받을 수 없어요. 나눠서 보내 주세요.
audio-unopened = 파일을 열 수 없었어요: { $why }
picture-unread = 사진은 읽을 수 없어서 저장하지 않았어요.
unsupported = 글과 음성만 받을 수 있어요.
download-gone = 파일이 더 이상 없어요. 다시 보내 주시겠어요?
download-failed = 파일을 내려받지 못했어요: { $why }
download-no-channel = { $platform } 연결이 꺼져 있어서 파일을 내려받지 못했어요.
model-fetching = 음성은 잘 받았어요. 처음 한 번만 음성 인식 모델을 내려받을게요. 그동안 글은 그대로 쓰실 수 있어요.
listening = { $total ->
    [0] 듣는 중… { $done }분째.
   *[other] 듣는 중… { $total }분 중 { $done }분.
} 멈추려면 /stop
model-failed =
    음성 인식 모델을 준비하지 못했어요: { $why }
    음성은 보관해 뒀고, 글은 그대로 쓰실 수 있어요.
transcription-failed =
    받아 적지 못했어요: { $why }
    음성은 보관해 뒀어요.

## When something goes wrong

failed = 처리하지 못했고, 바뀐 건 없어요: { $why }
failed-message =
    { $why }
    보내신 내용: “{ $text }”
gave-up = 처리하다 세 번 끊겨서 멈췄어요. 내용은 보관해 뒀어요.
not-granted = { $action } 권한이 없어서 할 수 없어요.
bad-arguments = { $action } 인자가 맞지 않아요: { $why }
file-mistake =
    파일에 잘못된 곳이 있어요. { $mistake }
    고치실 때까지 마지막으로 문제없던 내용을 쓸게요.
retrying = 다시 해 볼게요.
write-held-up =
    { $file } 파일에 쓸 수 없어요: { $why }
    내용은 제가 갖고 있어요. 계속 시도하고, 저장되면 알려 드릴게요.
write-held-up-cli = 기억 폴더에 쓸 수 없어요. 내용은 biseo 데이터베이스에 있고, 쓸 수 있게 되면 저장돼요.
lapsed = { $since }부터 메시지 { $count }개를 전해 드리지 못했어요. 보내신 건 모두 저장돼 있고, 남은 일은 /tasks 에서 보실 수 있어요.
lapsed-line = · { $opening }
gap = { $since }부터 { $platform } 메시지를 받지 못했는데, 하루가 지난 메시지는 사라져요. 답을 못 받으신 게 있으면 다시 보내 주세요.

## Status

status-running = **실행 중이에요.** { $since }부터 (biseo { $version })
status-stopped = **꺼져 있어요.** `biseo service start`나 `biseo run`으로 켜세요. (biseo { $version })
status-connecting = { $platform }: 연결하는 중
status-unpaired = { $platform }: 접속됨, 연결 코드를 기다리는 중
status-connected = { $platform }: 연결됨, 마지막 수신 { $heard }
status-silent = { $platform }: { $heard } 이후 수신 없음, 다시 연결하는 중
status-troubled = { $problem } (마지막 수신 { $heard })
status-voice-ready = 음성: 준비됨
status-voice-missing = 음성: 첫 음성이 오면 모델을 내려받아요
status-no-claude = Claude: 설정 안 됨, 모델은 부르지 않아요
status-spent = Claude: 오늘 ${ $spent }, 그중 자동 작업 ${ $unattended } (한도 ${ $budget })
status-working = 진행 중: { $names }
status-tasks = 남은 할 일: { $count }개
status-waiting = 처리 중인 메시지: { $count }개
status-unsent = 보내려고 기다리는 답장: { $count }개
status-unwritten = 기억 폴더에 아직 못 쓴 항목: { $count }개
status-undelivered = 이번 주에 전하지 못한 답장: { $count }개
status-zone = 시간대: { $zone }
problem-discord-token = Discord: 봇 토큰이 거부됐어요. 개발자 포털의 Bot에서 새로 발급해 `biseo init`에 넣어 주세요.
problem-telegram-token = Telegram: 봇 토큰이 거부됐어요. BotFather에서 다시 복사해 `biseo init`에 넣어 주세요.
problem-intent = Discord: 서버 채널의 메시지를 읽을 수 없어요. 개발자 포털의 Bot에서 Message Content Intent를 켜 주세요. 개인 메시지와 슬래시 명령은 그대로 돼요.
problem-second-poller = Telegram: 다른 프로그램이 같은 봇 토큰으로 메시지를 가져가고 있어요. 그 프로그램을 끄거나 biseo용 봇을 따로 만드세요.
problem-webhook = Telegram: 웹훅이 이 봇의 메시지를 가져가고 있어요. Bot API의 `deleteWebhook`으로 지우거나 biseo용 봇을 따로 만드세요.
problem-logins = Discord: 재시작이 너무 잦아서, 토큰을 보호하려고 { $until }까지 로그인을 미뤄요.
problem-no-imsg = iMessage: imsg를 찾지 못했어요. `brew install steipete/tap/imsg`로 설치해 주세요. 이미 있다면 `imessage.command`에 전체 경로를 적으세요.
problem-disk-access = iMessage: 메시지를 읽을 수 없어요. 시스템 설정의 ‘개인정보 보호 및 보안’에서 biseo나 biseo를 실행하는 터미널에 ‘전체 디스크 접근 권한’을 주고 다시 켜세요. 이미 켜져 있다면 껐다가 켜 보세요.
problem-automation = iMessage: 메시지를 보낼 권한이 없어요. 시스템 설정의 ‘개인정보 보호 및 보안’ 안 ‘자동화’에서 biseo나 biseo를 실행하는 터미널의 ‘메시지’를 켜 주세요. 답장은 그때 보낼게요.
problem-unreachable = { $platform }: 접속이 안 돼서 계속 시도하고 있어요 ({ $why })
problem-unanswered = { $platform }: 접속이 안 돼요 ({ $why }). 이 컴퓨터의 네트워크를, `api_url`을 바꾸셨다면 그 주소도 확인해 주세요.
problem-cannot-store = { $platform }: 새 메시지를 저장할 수 없어요 ({ $why }). 디스크가 가득 찼나요?

## Staying up

channel-deaf =
    채널 하나가 10분째 아무것도 못 듣고 있어요. 당분간 여기로 보내 주세요.
    { $state }
channel-back = { $platform } 연결이 돌아왔어요.
config-waits = config.toml에서 바꾸신 내용은 진행 중인 작업이 끝나면 적용할게요.
backup-failed = 오늘 백업에 실패했어요: { $why }. 계속 시도할게요.
backup-made = 백업했어요: { $path }
backup-made-secret = 백업했어요: { $path }. 토큰이 들어 있으니 비밀번호처럼 보관하세요.
backup-restored = 복원했어요: { $path }. 예전 컴퓨터의 biseo를 끄고, 여기서 `biseo init`을 실행하세요.
backup-without = 비밀이라 뺐어요. 복원한 뒤 다시 넣어 주세요: { $names }
backup-skipped = 링크라서 뺐어요: { $names }
chat-greeting = 메시지나 명령, 버튼 이름을 입력하세요. Ctrl-D로 끝내요.
service-absent = 서비스가 설치되어 있지 않아요. `biseo service install`로 설치하세요.
service-installed = 서비스를 설치하고 켰어요 ({ $file }).
service-needs-linger = 로그아웃하면 꺼져요. 부팅 때부터 계속 켜 두려면: `sudo loginctl enable-linger $USER`
service-needs-login = 재시동한 뒤에는 로그인해야 켜져요. 시스템 설정의 사용자 및 그룹에서 자동 로그인을 켜 주세요.
service-running = 서비스가 실행 중이에요.
service-started = 서비스를 켰어요.
service-stopped = 서비스가 꺼져 있어요. `biseo service start`를 실행하거나 다음에 부팅 또는 로그인하면 켜져요.
service-uninstalled = 서비스를 지웠어요. 데이터는 그대로예요.
service-failing = 서비스가 자꾸 꺼져요. 이유는 `biseo service logs`에 있어요.
service-not-up = 서비스를 시작했는데 biseo가 켜지지 않았어요. `biseo doctor`를 실행해 보세요. 로그의 마지막 부분이에요:
service-in-terminal = biseo가 이미 터미널에서 실행 중이에요. 먼저 Ctrl-C로 꺼 주세요.
service-needs-channel = 서비스가 답할 채널이 없어요. `biseo init`으로 추가하세요.
service-token-unsaved = 봇 토큰이 이 셸의 환경 변수에만 있어서 서비스가 받지 못해요. `biseo init`으로 저장하세요.
service-no-log = 서비스 로그가 아직 없어요. `biseo run`의 로그는 그 터미널에 나와요.

## Set-up

init-language = Language / 언어 (en, ko)
init-timezone = 시간대
init-claude = { $path }에 있는 Claude Code를 쓸까요?
init-no-claude = ! Claude Code를 못 찾았어요. 없어도 음성, 할 일, 기억, 루틴은 다 돼요. 설치한 뒤 다시 실행하면 연결해요.
init-token-how =
    이제 대화할 봇이 필요해요. 둘 중 하나면 돼요.
    Telegram (가장 빨라요): https://t.me/BotFather 에게 /newbot을 보내면 토큰을 줘요.
    Discord: https://discord.com/developers/applications 에서 New Application, Bot, Reset Token 순서로 누르세요.
init-token = 토큰을 붙여 넣으세요 (화면에는 안 보여요. 건너뛰려면 Enter)
init-token-another = 봇을 추가하거나 바꾸려면 토큰을 붙여 넣으세요 (화면에는 안 보여요. 건너뛰려면 Enter)
init-telegram = ✓ Telegram 봇 { $bot }: { $link }
init-discord =
    ✓ Discord 봇 { $bot }. 같은 서버에 있어야 메시지를 보낼 수 있으니 서버 하나에 초대해 주세요:
    { $link }
init-pair = { $platform }에서 봇에게 개인 메시지로 이 코드를 보내 주세요: { $code }   ({ $minutes }분까지 기다려요. Ctrl-C로 멈춰도 답은 남아요)
init-paired = ✓ { $platform }에 연결됐어요. 이제 이 계정의 말만 들어요.
init-pair-expired = 코드가 오지 않았어요. `biseo init`을 다시 실행하면 새 코드가 나와요. 지금까지의 답은 저장돼 있어요.
init-place = 날씨를 볼 동네 (건너뛰려면 Enter)
init-place-set = ✓ 날씨: { $name }
init-place-unknown = “{ $name }” 지역을 못 찾았어요. 가까운 도시 이름을 써 보세요.
init-place-unreachable = 지금은 지역을 찾아볼 수 없어요
init-calendar-how = 브리핑에 일정을 넣을 수 있어요. Google 캘린더는 캘린더 설정의 “iCal 형식의 비공개 주소”를, iCloud와 Outlook은 캘린더를 게시해서 나온 주소를 쓰세요. 일정 추가까지 하려면 docs/calendars.md를 보세요.
init-calendar = 캘린더 주소나 .ics 파일 (건너뛰려면 Enter)
init-calendar-name = { $number ->
    [1] 캘린더
   *[other] 캘린더 { $number }
}
init-model = 음성 모델을 지금 내려받을까요 ({ $size } MB)?
init-model-later = 첫 음성이 오면 내려받을게요.
init-model-failed = ! 음성 모델을 받지 못했어요: { $why }. 첫 음성이 오면 다시 시도해요.
init-model-ready = ✓ 음성 모델이 준비됐어요.
init-service = 지금부터, 재시동한 뒤에도 biseo를 계속 켜 둘까요?
init-not-reloaded = 답은 저장했는데 실행 중인 biseo가 아직 적용하지 않았어요. 다시 켜거나 작업이 끝난 뒤에 한 번 더 실행해 주세요.
init-done = 다 됐어요. biseo가 실행 중이니 음성을 하나 보내 보세요. 문제가 생기면 `biseo doctor`를 실행하세요.
init-done-stopped = 설정은 끝났지만 biseo는 아직 꺼져 있어요. 계속 켜 두려면 `biseo service install`, 여기서 실행하려면 `biseo run`을 쓰세요.
init-done-terminal = 다 됐어요. `biseo run`으로 터미널에서 대화할 수 있어요. 봇 토큰이 생기면 `biseo init`을 다시 실행하세요.
announce-sent = { $platform }에 첫 브리핑을 보냈어요.
announce-refused = { $platform }에서 첫 브리핑을 받지 않았어요. 봇과의 대화를 열고 /start를 보내 주세요.
announce-waiting = 첫 브리핑이 아직 { $platform }에 가지 못했어요. 이유는 `biseo status`로 보세요.
announce-nobody = 연결된 사람이 없어서 첫 브리핑은 보내지 않았어요. `biseo init`을 다시 실행해 연결하세요.

## Doctor

doctor-sum = { $failures ->
    [0] 고장 난 곳은 없어요.
   *[other] 고칠 곳이 { $failures }개 있어요.
}{ $warnings ->
    [0] {""}
   *[other] {" "}손보면 좋은 곳은 { $warnings }개예요.
}
doctor-in-service = 실행 중인 서비스 안에서 점검했어요.
doctor-in-terminal = biseo가 꺼져 있어서 이 터미널에서 점검했어요.
doctor-config = 설정: 정상, 시간대는 { $zone }
doctor-config-unapplied =
    설정: 실행 중인 biseo가 아직 이전 설정을 쓰고 있어요.
    진행 중인 작업을 기다리고 있거나 새 설정으로 켜지지 않은 거예요. `biseo service logs`를 보세요.
doctor-mistake =
    { $mistake }
    파일에서 그 부분을 고쳐 주세요.
doctor-registry = 레지스트리: 경로 { $count }개
doctor-hook =
    { $name } 훅을 실행할 수 없어요.
    { $why }
doctor-modes = 파일: 홈 폴더는 본인만 볼 수 있어요
doctor-mode-open =
    이 컴퓨터의 다른 사용자도 읽을 수 있어요: { $path }
    `biseo doctor --fix`를 실행하세요.
doctor-database = 데이터베이스: 정상, { $megabytes } MB
doctor-database-backed-up = 데이터베이스: 정상, { $megabytes } MB. 최근 백업: { $file }
doctor-database-newer =
    데이터베이스: 더 새로운 biseo가 쓴 파일이에요.
    biseo를 업그레이드하세요. 파일은 건드리지 않았어요.
doctor-database-damaged =
    데이터베이스: { $why }
    biseo를 끄고 홈 폴더를 옮겨 둔 뒤, { $folder }에 있던 가장 최근 파일을 `biseo restore`로 복원하세요. 그다음 예전 memory 폴더를 다시 복사하세요.
doctor-page-encoding =
    UTF-8이 아니라서 검색하거나 덧붙일 수 없는 파일이 있어요: { $path }
    UTF-8로 다시 저장해 주세요.
doctor-folder-closed =
    이 폴더를 열 권한이 없어요: { $path }
    권한을 확인해 주세요. Mac에서는 시스템 설정의 개인정보 보호 및 보안에서 전체 디스크 접근 권한에 추가하세요: { $program }
doctor-things = Things: 읽을 수 있고 URL도 켜져 있어요
doctor-no-channel =
    채널이 없어서 터미널에서만 대화할 수 있어요.
    `biseo init`으로 추가하세요.
doctor-channel = { $platform }: 연결됨, { $bot }
doctor-unpaired =
    { $platform }: { $bot } 봇에 아직 주인이 없어요.
    `biseo init`으로 연결하세요.
doctor-no-claude =
    Claude Code: 설정 안 됨, 모델은 부르지 않아요.
    설치한 뒤 `biseo init`을 실행하세요.
doctor-claude = Claude Code: { $version }, 로그인됨
doctor-claude-login =
    biseo가 보기에는 Claude Code에 로그인이 안 되어 있어요.
    { $command } 명령을 실행해 로그인하세요. API 키를 쓰신다면 config.toml의 `[claude]` 아래 `env`에 넣으세요.
doctor-claude-failed =
    { $command }의 Claude Code가 실행되지 않아요: { $why }
    `biseo init`으로 다시 찾으세요. 터미널에서는 된다면 `biseo service install`로 서비스에 PATH를 넘겨 주세요.
doctor-container = 컨테이너: { $engine }에 { $image } 있음
doctor-container-failed =
    컨테이너: { $why }
    { $engine } 설치와 실행을 확인하고, biseo의 Containerfile로 이미지를 만드세요: { $engine } build -t { $image } .
doctor-no-sandbox =
    샌드박스를 쓰는 에이전트가 있는데 여기서는 샌드박스가 안 돼요.
    bubblewrap과 socat을 설치하고 사용자 네임스페이스를 허용하거나, 그 에이전트 파일에서 `sandbox = false`로 바꾸세요.
doctor-voice = 음성: { $backend }에서 { $seconds }초 만에 알아들었어요. “{ $text }”
doctor-voice-failed =
    음성: { $why }
    `biseo model remove`로 모델을 지우고 `biseo doctor --fix`를 실행하세요.
doctor-no-model =
    음성: 모델이 없어서 첫 음성은 내려받는 동안 기다려야 해요.
    `biseo doctor --fix`로 받으세요.
doctor-no-silero =
    음성: Silero가 없어서 소음과 말소리를 덜 정확하게 가려요.
    `biseo doctor --fix`로 받거나 `voice.vad_model`에 파일을 지정하세요.
doctor-calendars = 캘린더: 읽었어요. 앞으로 7일간 일정 { $events }개
doctor-calendar-failed =
    { $trouble }
    config.toml의 `[[calendars]]` 항목을 확인해 주세요.
doctor-disk = 디스크: { $gigabytes } GB 남음
doctor-disk-low =
    디스크: { $megabytes } MB밖에 안 남았어요.
    공간을 비워 주세요. 가득 차면 메시지에 답하지 못해요.
doctor-service = 서비스: 실행 중, 부팅할 때 켜져요
doctor-service-absent =
    서비스: 설치되지 않아서 꺼지거나 재시동하면 다시 켜지지 않아요.
    `biseo service install`을 실행하세요.
doctor-service-stopped =
    서비스: 설치됐지만 꺼져 있어요.
    `biseo service start`를 실행하세요. 또 꺼지면 `biseo service logs`를 보세요.
doctor-sleep = 전원: 이 Mac은 잠들지 않아요
doctor-sleeps =
    이 Mac은 잠자기에 들어가요. 그동안은 메시지를 못 받고 브리핑도 못 보내요.
    `sudo pmset -a sleep 0`을 실행하세요.
doctor-stays-off =
    이 Mac은 정전 뒤에 저절로 켜지지 않아요.
    `sudo pmset -a autorestart 1`을 실행하세요.
doctor-sleep-unknown =
    이 Mac이 잠자기에 들어가는지 알 수 없어요.
    시스템 설정의 에너지에서 자동 잠자기를 꺼 주세요.

## Mission Control and tokens

token-made = **{ $name }** 토큰은 { $until }까지 쓸 수 있어요. 지금 한 번만 보여 드려요.
token-needs-name = 토큰 이름을 64자 이내로 정해 주세요.
token-exists = { $name } 토큰이 이미 있어요. 폐기하시거나 다른 이름을 써 주세요.
token-bad-scope = 이 중에서 권한을 하나 이상 골라 주세요: { $scopes }
token-bad-life = 유효 기간은 15m, 12h, 7d처럼 써 주세요. 최대 { $days }일이에요.
token-needs-agent = spawn 권한을 주려면 맡길 에이전트나 프로젝트를 정해 주세요.
token-line = **{ $name }** · { $scopes } · { $until }까지
token-none = 토큰이 없어요.
token-revoked = **{ $name }** 토큰을 폐기했어요.
token-unknown = { $name } 토큰은 없어요.
web-language = ko
web-invitation = { $minutes }분 안에 여세요. 한 번만 로그인돼요.
web-alone = biseo가 실행 중이 아니라서 Ctrl-C를 누를 때까지 이 명령이 화면을 열어 둬요. 채팅과 예약 작업은 돌지 않아요.
web-sign-in = 로그인
web-sign-out = 로그아웃
web-signed-out = 로그인이 필요해요. `biseo open`을 실행하면 링크가 나와요.
web-link-spent = 이미 썼거나 만료된 링크예요. `biseo open`으로 새로 받아 주세요.
web-skip = 본문으로 건너뛰기
web-offline = 연결 끊김
web-missing = 찾으시는 내용이 없어요.
web-pending = 시간이 좀 걸려요. 답은 메시지 화면과 채팅으로 보내 드릴게요.
web-today = 오늘
web-work = 진행 중
web-approvals = 승인 대기
web-messages = 메시지
web-agents = 에이전트
web-jobs = 예약 작업
web-memory = 기억
web-cost = 비용
web-channels = 채널
web-tokens = 토큰
web-done-today = 오늘 끝낸 일
web-spent-today = 오늘 비용
web-calendar = 일정
web-due = 챙길 일
web-more = 외 { $count }개
web-nothing-due = 오늘까지 할 일은 없어요.
web-nothing-running = 진행 중인 일이 없어요.
web-nothing-waiting = 승인을 기다리는 일이 없어요.
web-nothing-spent = 최근에 쓴 모델 비용이 없어요.
web-no-messages = 아직 받은 메시지가 없어요.
web-state-queued = 대기
web-state-running = 진행 중
web-state-asking = 답 기다림
web-state-stopping = 멈추는 중
web-state-done = 완료
web-state-silent = 보내지 않음
web-state-failed = 실패
web-state-connected = 연결됨
web-state-connecting = 연결 중
web-state-trouble = 문제 있음
web-own-words = 직접 답하기
web-send = 보내기
web-older = 이전 메시지
web-receipt = 처리 내역
web-from-token = { $name } 토큰
web-run-now = 지금 실행
web-pause = 끄기
web-delete = 삭제
web-next = 다음:
web-routines = 루틴
web-search = 검색
web-search-hint = 검색어, “지난주” 같은 기간
web-last-heard = 마지막 응답:
web-status = 상태
web-spent-lately = 최근 { $days }일 동안 { $dollars }
web-chart = 에이전트별로 쌓은 하루 비용
web-agent = 에이전트
web-days = { $days }일
web-an-hour = 1시간
web-cost-note = 요금제와 상관없이 Claude Code가 정가로 추정한 금액이에요.
web-name = 이름
web-create = 만들기
web-new-token = 새 토큰
web-token-agent = 맡길 수 있는 에이전트
web-token-lasts = 유효 기간
web-token-scopes = 허용할 권한
web-expires = 만료:
web-last-used = 마지막 사용:
web-revoke = 폐기
web-new-agent = 새 에이전트
web-agent-file = 설정 파일
web-save = 저장
web-check = 점검
web-clone = 복제
web-clone-name = 복제본 이름
web-chat = 말 걸기
web-activity = 활동

## Agents

prompt-forwarded = (설명 없이 전달한 글이에요. 내용을 짧게 알려 주고, 어떻게 할지 물어봐 주세요.)
prompt-files-only = (설명 없이 보낸 파일이에요.)
prompt-tidy = 이 항목들을 정리해 줘.
prompt-check = 점검이에요. 한 단어로 답해 주세요.
prompt-sort = 정리해 주세요.
the-main-agent = 비서
began-afresh = *(이전 대화를 찾지 못해서 새로 시작했어요.)*
cleared = 새로 시작할게요. 기억해 둔 건 그대로예요.
cleared-keeping = 이 주제만 가지고 새로 시작할게요.
note-saved = 하던 얘기는 여기에 적어 뒀어요: { $page }
stopped = 멈췄어요.
stopped-run = **{ $name }** 작업을 멈췄어요.
stopped-listening = 멈췄어요. 음성 { $count }개는 보관해 뒀어요.
stopped-hook = 멈췄어요. 메시지 { $count }개는 보관해 뒀어요.
stop-nothing = 지금 하고 있는 일이 없어요.
stop-which = 어느 것을 멈출까요?
stop-ended-already = 이미 끝난 일이에요.
file-attached = { $name } 파일을 첨부할게요.
file-not-sendable = 작업 폴더 안에 있는 { $megabytes }MB 이하의 파일만 첨부할 수 있어요.
file-refused = 파일을 첨부하지 못했어요({ $why }). 위치: { $path }
approval =
    {"**"}{ $who }: { $kind ->
        [shell] 이 명령을 실행해도 될까요?
        [write] 이 파일을 바꿔도 될까요?
        [web] 인터넷에 접속해도 될까요?
       *[other] { $tool } 도구를 써도 될까요?
    }**
    { $shown }
    { $until }까지 답이 없으면 하지 않을게요.
allowed-once = 이번만 허용했어요, { $time }
allowed-always = 이 폴더에서는 앞으로 묻지 않을게요: { $rule }
denied = 거부했어요, { $time }
answered = 답: { $words }
question-from = **{ $who }:** { $question }
question-several = 여러 개를 고르시려면 글로 답해 주세요.
question-closed = 이미 끝난 질문이에요.
question-lapsed = 답이 없어서 하지 않았어요.
halt-not-installed = Claude Code를 찾을 수 없어요. config.toml의 `[claude]` `command`를 확인해 주세요.
halt-not-logged-in = Claude Code 로그인이 풀렸어요. 컴퓨터에서 `claude`를 실행해 로그인해 주세요. 메모, 할 일, 알림은 그대로 돼요.
halt-rate-limited = Claude 사용 한도에 걸렸어요. 메모, 할 일, 알림은 그대로 돼요.
halt-rate-limited-until = Claude는 사용 한도 때문에 { $until }까지 못 써요. 메모, 할 일, 알림은 그대로 돼요.
halt-overloaded = 지금 Claude가 붐벼요. 잠시 뒤에 다시 해 보세요.
halt-unreachable = 지금 Claude에 접속할 수 없어요.
halt-too-long = 대화가 너무 길어졌어요. /clear 로 새로 시작해 주세요.
halt-hung = Claude의 응답이 없어서 기다리다 멈췄어요.
halt-crashed = Claude Code가 갑자기 종료됐어요.
halt-empty = Claude가 답 없이 끝났어요.
halt-unknown-command = 그 프로젝트에는 /{ $name } 명령이 없어요.{ $count ->
    [0] {""}
   *[other] {" "}있는 명령: { $known }
}
halt-other = Claude가 답하지 못했어요: { $why }
halt-setup = 시작하지 못했어요: { $why }
halt-timed-out = { $minutes }분이 넘어서 멈췄어요.
halt-interrupted = 도중에 끊겼어요. 일부는 이미 됐을 수 있어서 다시 시작하지 않았어요.
halt-no-budget = 오늘 자동 작업 한도(${ $dollars })를 다 썼어요. 내일 다시 시작해요.

## Hooks

auto-remembered = 기억해 둠: { $text }
secret-withheld = 비밀번호나 키로 보이는 부분은 빼고 적었어요
new-topic = 새 주제인 것 같아요
hook-says = { $name }: { $text }
hook-blocked = { $name } 훅이 이 메시지를 막았어요.
hook-blocked-because = { $name } 훅이 이 메시지를 막았어요: { $why }
hook-held = { $name } 가드가 실패해서 이 메시지는 보류했어요. { $why }
hook-failed = { $name } 훅이 실패해서 건너뛰었어요. { $why }
hook-failed-quietly = 오늘은 다시 알리지 않을게요.
hook-not-executable = 실행 권한이 없어요. `chmod +x`로 권한을 주세요.
hook-crlf = 줄바꿈이 Windows 방식(CRLF)이에요. LF로 저장해 주세요.
hook-no-shebang = 맨 앞에 BOM 없이 `#!/bin/sh` 같은 줄이 있어야 해요.
hook-unlisted = 그 폴더를 읽을 수 없어요({ $why }). 읽을 수 있게 하거나 지워 주세요.
hook-unstarted = 시작하지 못했어요({ $why }). 첫 줄에 적힌 프로그램을 확인해 주세요.
hook-crashed = 오류로 끝났어요({ $why }).
hook-hung = { $seconds }초가 지나도 끝나지 않았어요.
hook-flooded = 출력이 { $kilobytes } KiB를 넘었어요.
hook-garbled = 출력한 JSON을 읽을 수 없어요({ $why }).

## Delegation

sent = **{ $name }**에 맡겼어요. 다 되면 여기로 알려 드릴게요.
sent-again = **{ $name }**에 이어서 맡겼어요.
sent-chain = **{ $name }**에 맡겼어요. 끝나면 **{ $next }**에 넘기고, 다 되면 알려 드릴게요.
sent-on = **{ $done }** 단계가 끝나서 **{ $name }**에 넘겼어요.
run-done =
    {"**"}{ $name }**
    { $text }
run-done-silently = **{ $name }** 작업이 별말 없이 끝났어요.
run-failed =
    { $steps ->
        [1] **{ $name } 작업을 끝내지 못했어요.**
       *[other] **{ $steps }단계 중 { $step }단계({ $name })에서 멈췄어요.**
    }
    { $why }
delegate-needs-claude = { $name }에 맡기려면 config.toml에 `[claude]`가 있어야 해요. 말씀하신 내용은 일기에 남겼어요.
no-such-route = 그런 프로젝트나 에이전트는 없어요: { $name }
no-such-run = { $run }번 작업은 없어요.
spawn-not-allowed = 이 에이전트는 { $name }에 일을 맡길 수 없어요.
child-reported = 보고했어요.
children-working = { $count }개가 아직 진행 중이에요. 결과는 끝나면 전달돼요.
route-which = 어디에 맡길까요?

## Importing

import-no-folder = { $dir } 폴더가 없어요
import-nothing = { $dir } 폴더에 `.claude`, `CLAUDE.md`, `MEMORY.md`, `memory` 중 아무것도 없어요. 비서를 실행하던 폴더를 지정해 주세요
import-too-wide = { $dir } 폴더는 홈 폴더나 biseo 폴더를 포함하고 있어서 프로젝트로 삼을 수 없어요. 비서의 파일을 별도 폴더에 복사한 뒤 그 폴더를 가져와 주세요
import-no-hook = { $name } 훅은 없어요. 계획에 나온 이름을 써 주세요
import-project = { $name } 프로젝트({ $dir }): { $state ->
    [new] 경로를 새로 만들어요
   *[there] 있던 경로를 갱신해요
}. 이 프로젝트의 작업은 그 폴더 안에서는 묻지 않고 파일을 써요.
import-commands = 명령: { $names }
import-commands-gone = 없어진 명령: { $names }
import-agents = 에이전트
import-agent = { $name }: { $profile }, { $tools }
import-agent-all-tools = Claude Code의 모든 도구
import-agent-no-tools = 도구 없음
import-agent-there = { $name }: 이미 있어서 그대로 둬요
import-agent-renamed = { $name } 이름은 이미 쓰고 있어요.
import-agent-without = 빠지는 것: { $names }
import-memory = 기억
import-memory-files = 파일: 복사 { $copied }개, 있던 문서에 합침 { $merged }개, 이미 있음 { $there }개
import-memory-index = `MEMORY.md`: { $lines }개 항목 추가{ $spilled ->
    [0] {""}
   *[other] , 자리가 모자란 { $spilled }개는 `wiki/earlier.md`에 추가
}
import-memory-masked = 비밀번호나 키로 보이는 부분을 사본에서 가린 파일: { $names }
import-hooks = 훅
import-hook = { $event }: { $what }
import-hook-keeps = 이 프로젝트와 그 에이전트에서는 계속 실행되고, 기본 대화에서는 실행되지 않아요.
import-hook-stops = biseo가 띄우는 Claude Code에서는 실행되지 않아요.
import-hook-replaced = 이름으로 보아 biseo의 { $name ->
    [prompt-enforcer] 음성 받아쓰기
    [stop-enforcer] 답장 보장
    [auto-memory] 자동 기억
   *[new-topic] 새 주제 알림
} 기능이 같은 일을 해요. 맞다면 { $file }에서 빼 주세요.
import-hook-offered = 기본 대화에서도 실행하려면: --hook { $name }
import-hook-on = biseo에 { $name } 이름으로 켜져 있어요.
import-skipped = 건너뛴 것
import-skip = { $what }: { $why ->
    [built-in] biseo에 같은 이름의 명령이 있어요. “{ $project }한테 { $what } 시켜줘”라고 하시면 돼요.
    [bad-name] 이름은 글자, 숫자, 하이픈으로 된 짧은 한 단어여야 해요. 이름을 바꿔 주세요.
    [taken] 이미 쓰는 이름이에요. 이름을 바꿔 주세요.
    [front-matter] 머리말(front matter)이 없거나 읽을 수 없어요.
    [guarded] 자체 훅이나 워크트리로 제한되는 에이전트라서 프로젝트의 하위 에이전트로만 남겨요.
    [outside] 폴더 밖을 가리키는 링크예요.
    [huge] 너무 커요.
    [not-text] UTF-8이 아니에요. UTF-8로 저장해 주세요.
    [hidden] 숨김 항목이에요.
    [different] biseo의 기억에 이름이 같은 다른 파일이 있어요.
    [shared] biseo의 기억이 이미 이곳에 있어요.
    [server] 이 MCP 서버는 경로의 `mcp_servers`에 적어야 켜져요.
   *[unreadable] 읽을 수 없어요.
}
import-rivals = biseo를 시작하기 전에 꺼 주세요
import-rival-job = { $name } 작업이 이 폴더를 가리켜요. 켜져 있으면 브리핑이 두 번 올 수 있어요.
import-rival-plugin = { $name } 플러그인이 켜져 있어요. biseo가 받을 메시지를 가로챌 수 있어요.
import-plan-only = 계획만 보여 드렸고 바뀐 것은 없어요. 실행하려면 `--yes`를 붙여 주세요.
import-ask = 이대로 가져올까요? (y/N)
import-ask-hook = { $what }({ $event }) 훅을 기본 대화에서도 내 권한으로 실행할까요? (y/N)
import-declined = 아무것도 바꾸지 않았어요.
import-done = 가져왔어요. { $dir } 폴더는 그대로예요. 채팅에서 “{ $name }한테 … 시켜줘”라고 해 보세요.

## Jobs

job-added =
    {"**"}{ $name }** 작업을 예약했어요: { $prompt }
    첫 실행: { $next }
job-needs-claude = config.toml에 `[claude]`가 있어야 실행돼요.
job-incomplete = 작업에는 내용과 64자 이하의 이름이 필요해요.
job-exists = { $name } 작업이 이미 있어요. 먼저 지우시거나 다른 이름을 써 주세요.
job-bad-cron = 실행 주기를 읽을 수 없어요: { $why }
job-usage = 얼마나 자주 무엇을 할지 말씀해 주세요. 예: /schedule 평일 8시 뉴스 요약
job-none = 예약된 작업이 없어요. 예: /schedule 평일 8시 뉴스 요약
job-line = **{ $name }** · { $next } · { $prompt }
job-is-paused = 꺼짐
job-orders = /schedule 뒤에 run, pause, resume, remove와 이름을 쓰시면 돼요.
job-unknown = { $name } 작업은 없어요.
job-running = **{ $name }** 작업을 지금 실행할게요.
job-paused = **{ $name }** 작업을 꺼 뒀어요.
job-resumed = **{ $name }** 작업을 다시 켰어요. 다음 실행: { $next }
job-removed = **{ $name }** 작업을 지웠어요.
job-nothing-new = 아무것도 보내지 않을게요.
job-found-nothing = **{ $name }** 작업은 알릴 내용이 없었어요.
job-failed =
    {"**"}{ $name } 작업을 끝내지 못했어요.**
    { $why }
job-paused-itself =
    {"**"}{ $name } 작업이 { $count }번 연달아 실패해서 꺼 뒀어요.**
    { $why }

## Receipts

why-nothing = 그 메시지의 기록은 없어요.
why-opening = **{ $what }** · { $when }
why-attachment = 음성 또는 파일
why-press = 버튼
why-heard = 들은 내용: “{ $text }”
why-hooks = 훅: { $count ->
    [0] 바꾼 것 없음
   *[other] { $hooks }
}
why-rule = 규칙 { $rule }: { $why }
why-action = 동작: { $action }
why-run = 에이전트: { $name } ({ $run }번, { $model }), 토큰 입력 { $input } 출력 { $output }{ $count ->
    [0] {""}
   *[other] , 도구 { $tools }
}
why-silent = 보내지 않은 이유: { $why }
why-running = 시간: 아직 진행 중
why-took = 시간: { $seconds }초
why-cost = 비용: ${ $dollars } (Claude Code 추정)
why-free = 비용: 없음 (모델을 부르지 않음)

## Speaking first

nudge-awaited = 소식 받으셨어요? { $task }
nudge-promised = 이 일은 하셨어요? { $task }
put-off = ‘{ $title }’, { $count }번 미루셨어요. 어떻게 할까요?
gone-stale = ‘{ $title }’, 몇 주째 그대로예요. 어떻게 할까요?
put-off-again = 세 번째 미루시는데, 내려놓으실래요?
sync-opening = **브리핑 뒤로 달라졌어요.**
sync-nothing = 달라진 게 없어요.
sync-no-sources = config.toml에 동기화할 캘린더나 Things가 없어요.
sync-tasks-new = Things에 새로 생긴 오늘 할 일:
sync-tasks-left = 끝났거나 옮긴 할 일: { $count }개
sync-event-new = 추가: { $event }
sync-event-changed = 변경: { $was } → { $event }
sync-event-gone = 취소: { $event }
back = **{ $since }부터 { $until }까지 꺼져 있었어요.** 죄송해요.
back-at = **{ $until }까지 꺼져 있었어요.** 죄송해요.
back-missed = 놓친 알림이 { $count }개 있어요.
back-still-today = 오늘 남은 일정: { $events }
back-skipped = 건너뛴 것: { $names }
back-late = 늦게 한 번 실행하는 것: { $names }
routine-brief = 브리핑
routine-wrap_up = 하루 정리
routine-weekly_review = 주간 회고
routine-sync = 동기화
routine-nudges = 챙김
routine-tidy = 밤사이 기억 정리
next-routine = 다음 { $name }: { $when }
routine-set = 다음 { $name }: { $first }. 그다음은 { $second }.
routine-off = 껐어요: { $name }
section-on = 브리핑에 넣을게요.
section-off = 브리핑에서 뺄게요.
routine-usage = 바꾸시려면: /routine 브리핑 평일 8시, /routine 하루 정리 꺼줘, /routine 챙김 꺼줘, /routine 날씨 빼줘

## Staff

agent-line = **{ $name }** · { $about }{ $running ->
    [0] {""}
   *[other] {" "}({ $running }개 실행 중)
}
agent-purpose = { $name ->
        [main] 나와 대화하고, 오래 걸리는 일은 다른 에이전트에게 맡겨요
        [worker] 긴 작업이나 예약 작업 하나를 대화와 따로 처리해요
        [project] 내 프로젝트에서 그 프로젝트의 명령으로 요청을 처리해요
        [brain-dump] 브레인 덤프를 분류해요
        [brief] comment 항목이 켜져 있으면 아침 브리핑에 의견 한 줄을 더해요
        [memory-curator] 밤마다 기억을 정리해요
        [router] 메시지에 똑같이 맞는 경로 중 하나를 골라요. 모델은 레지스트리에서 정해요
        [calendar] 빈 시간을 찾고, 여러 일정을 한 번에 넣거나 옮겨요
        [tasks] 할 일 여러 개를 한 번에 합치고, 날짜를 정하고, 끝내거나 지워요
        [reflection] 며칠이나 몇 주의 메모와 할 일을 돌아보며 자주 나오는 것을 찾아요
        [diary] 오늘 한 말로 일기를 써요
        [reviewer] 지정한 폴더의 코드를 검토하고, 아무것도 바꾸지 않아요
       *[other] { $written }
    }
agent-here = 지금은 **{ $name }** 에이전트와 대화 중이에요.
agent-alone = 다른 에이전트는 아직 없어요. `/handoff 이름`이나 `biseo agent create`로 만들 수 있어요.
agent-picked = 이제 여기서는 **{ $name }** 에이전트가 답해요.
agent-unknown = { $name } 에이전트는 없어요.
agent-exists = { $name } 에이전트는 이미 있어요.
agent-bad-name = 에이전트 이름은 글자, 숫자, -, \_ 로 40자까지예요.
agent-needs-claude = 에이전트에는 Claude Code가 필요한데, config.toml에 `[claude]`가 없어요.
agent-not-saved = 저장하지 않았어요. { $mistake }
agent-created = **{ $name }** 에이전트를 만들었어요.
agent-saved = **{ $name }** 에이전트를 저장했어요.
agent-deleted = **{ $name }** 에이전트를 지웠어요. 작업 폴더는 그대로이고, /undo 로 되살릴 수 있어요.
agent-reset = **{ $name }** 에이전트를 기본 설정으로 돌렸어요.
agent-built-in = { $name } 에이전트는 기본 제공이라 고칠 수는 있어도 지울 수는 없어요.
agent-stopped = { $count ->
    [0] **{ $name }** 에이전트는 하는 일이 없어요.
   *[other] **{ $name }** 에이전트를 멈췄어요.
}
agent-no-runs = **{ $name }** 에이전트는 아직 실행한 적이 없어요.
agent-run = 실행 { $run } · { $when } · { $state ->
    [queued] 대기
    [running] 진행 중
    [done] 완료
    [stopped] 중단
   *[failed] 실패
} · ${ $dollars } · { $task }
agent-works = **{ $name } 에이전트는 잘 작동해요.** 모델: { $model }
agent-fails = **{ $name } 에이전트가 작동하지 않아요.** { $why }
agent-rights =
    작업 폴더: { $workspace }
    실행 환경: { $runtime }
    권한: { $profile }
    Claude 도구: { $tools }
    셸(있을 때): { $shell ->
        [confined] 격리해서 묻지 않고 실행
       *[asks] 먼저 물어봄
    }
    비서 기능: { $actions }
    추가 허용: { $allow }
    추가 금지: { $deny }
    MCP 서버: { $servers }
    컴퓨터 조작: { $screen }
    일을 맡길 수 있는 곳: { $spawn }
agent-all = 전부
agent-none = 없음
agent-for-guest = { $name }(손님 요청)
handoff-confirm =
    {"**"}이 대화를 { $name } 에이전트에게 넘길까요?**
    { $terms }
handoff-create = { $name } 에이전트는 아직 없어요. { $from } 에이전트를 복사해서 같은 폴더에 만들게요.
handoff-folder = · { $name } 에이전트가 쓰게 되는 폴더: { $folder }
handoff-gain = · 이 대화에 더해지는 권한: { $gain }
handed-off = 이제 **{ $name }** 에이전트가 이어서 답해요. 돌아가려면 /agent { $from }
guest-commands = 필요한 것을 그냥 말씀해 주세요. 여기서 쓸 수 있는 명령은 /stop 과 /clear 뿐이에요.
guest-cleared = 새로 시작할게요.
guest-failed = 죄송해요, 지금은 답할 수 없어요. 나중에 다시 말씀해 주세요.
