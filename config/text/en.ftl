# What biseo says in English, in Fluent (projectfluent.org). Messages are Markdown, except for button labels and
# the command menu. ko.ftl has the same messages in the same order.

## Dates and times

weekday = { $number ->
    [1] Mon
    [2] Tue
    [3] Wed
    [4] Thu
    [5] Fri
    [6] Sat
   *[7] Sun
}
date = { $weekday } { $name } { $day }
date-and-year = { $weekday } { $name } { $day }, { $year }
day = { $away ->
    [0] today, { $date }
    [1] tomorrow, { $date }
    [-1] yesterday, { $date }
   *[other] { $date }
}
day-briefly = { $away ->
    [0] today
    [1] tomorrow
    [-1] yesterday
   *[other] { $date }
}
time = { $hour12 }:{ $minute } { $half }
clock = { $time }
moment = { $day }, { $time }
all-day = All day
someday = someday
waiting-day = day { $day }
repeats = repeats

## Buttons

button-undo = Undo
button-sort = Sort it
button-transcript = What I heard
button-done = Done
button-done-number = { $number } done
button-tomorrow = Tomorrow
button-drop = Drop
button-in-an-hour = In an hour
button-got-it = Got it
button-ask-tomorrow = Ask tomorrow
button-stop-asking = Stop asking
button-saturday = Next Saturday
button-someday = Someday
button-check-again = Check again
button-change-times = Change times
button-skip = Skip today
button-cancel = Cancel
button-forget = Forget it for good
button-retry = Retry
button-refile = Refile
button-stop = Stop
button-fresh-start = Start fresh
button-hand-off = Hand off
button-resume = Resume
button-full-report = Full report
button-allow = Allow once
button-always = Always allow
button-always-in = Always in { $name }
button-deny = Deny
button-pass = Skip
button-neither = { $count ->
    [2] Neither
   *[other] None of these
}
button-gone = That button no longer does anything.

## Commands

command-braindump = Sort what's on your mind into tasks, ideas, decisions and people
command-remember = Keep a fact
command-recall = Search what you've told me
command-forget = Erase something for good
command-task = Add a task
command-tasks = List open tasks
command-remind = Set a reminder
command-agenda = What's on your calendar
command-event = Add an event to your calendar
command-undo = Take back the last change
command-brief = Today's brief
command-wrap-up = Look back on today
command-weekly-review = Look back on the week
command-sync = What's changed since the brief
command-routine = Change when routines come, and what the brief holds
command-here = Answer in this chat, and send routines here
command-schedule = List or add prompts that run on a schedule
command-agent = Choose the agent that you talk to here
command-handoff = Give this conversation to another agent
command-stop = Stop what I'm working on
command-clear = Start a fresh conversation
command-why = How your last message was handled
command-status = How I'm doing
command-help = What I can do
argument-braindump = Whatever is on your mind
argument-remember = The fact to keep
argument-recall = What to look for
argument-forget = The words that it holds
argument-task = The task, with a day if it has one
argument-tasks = Only tasks with this word
argument-agenda = A day or days, such as: next week
argument-event = When and what, such as: Friday 3-4pm dentist
argument-remind = When and what, such as: tomorrow 9am call the garage
argument-routine = Such as: brief weekdays 8am
argument-here = "off" to stop answering here
argument-schedule = Such as: every weekday at 8 summarise the news
argument-agent = An agent's name
argument-handoff = An agent's name, or a new one
argument-route = What to pass to it
ask-braindump = Go ahead. I'll sort your next message, typed or spoken.
ask-remember = What should I remember?
ask-recall = What should I look for?
ask-forget = What should I forget?
ask-task = What's the task?
ask-event = What's the event, and when?
ask-remind = What should I remind you of, and when?
ask-handoff = Which agent should take over?
never-mind = Never mind, then.
command-unknown = There's no /{ $name }. /help lists what I can do.
command-misspelt = There's no /{ $name }. Did you mean /{ $likely }?
command-takes-nothing = /{ $name } works on its own, with nothing after it.
command-text-kept = I kept your words in the diary: “{ $text }”
help-opening = **Send me a voice note and I'll sort it.** Typed text goes in the diary.
help-opening-agent = **Just talk to me, by text or voice.** Start a note with “brain dump” to have it sorted.
help-terminal = /voice FILE · Send an audio file as a voice note
help-imessage = To pick a choice, send its number. For an older message, send the number as a reply to it.
help-closing = You can type any button, and answer a list with “1 done, 3 to Saturday”.

## Memory and brain dumps

remembered = I'll remember: “{ $text }”
remembered-already = I have that already: “{ $text }”
remembered-instead =
    I'll remember: “{ $text }”
    It replaces “{ $old }”, which stays as history.
diary-kept = In the diary: “{ $text }”
diary-forwarded = In the diary, as a forward: “{ $text }”
recall-nothing = I have nothing on “{ $text }”.
recall-outdated = Superseded:
recall-forwarded = Forwarded:
recall-behind = I'm still reading your memory folder, so there may be more in a moment.
forget-which = Give me a word or two that it holds, such as a name.
forget-found = { $count ->
    [0] No note or task holds “{ $text }”. Erase my copies of any messages that do? There is no undo.
    [one] Erase this, and my copies of the messages that hold “{ $text }”? There is no undo.
   *[other] Erase these { $count }, and my copies of the messages that hold “{ $text }”? There is no undo.
}
forget-more = And { $count } more. More words would narrow it.
forget-job = Scheduled job
forgotten = Erased from memory, the search index and my stored messages. I can't reach this chat's own history, files that you sent, or backups that you made. My daily backups start afresh.
forgotten-agent =
    { forgotten }
    Nor can I reach Claude's transcripts. /clear starts a conversation that hasn't seen it.
page-unknown = There is no such page. These are some: { $pages }
curate-which = `replaces` must quote exactly one standing entry. What the owner wrote by hand is theirs to change.
dump-filed = { $count ->
    [one] Filed 1 thing.
   *[other] Filed { $count } things.
}
dump-tried = This is how I'd sort it. Nothing was filed.
dump-empty = I found nothing to file in “{ $text }”.
kind-task = Task
kind-idea = Idea
kind-decision = Decision
kind-person = Person
kind-note = Note
transcript = I heard: “{ $text }”
corrected = Corrected.
corrected-name = Corrected to **{ $right }**. I'll remember that name.
correct-nothing = “{ $wrong }” isn't in the last brain dump.
refile-which = Which one? You can also say “3 is an idea”.
refile-as =
    { $line }
    What should it be?
refiled = Refiled.
refile-gone = That item isn't on the list.
refile-no-name = I can't tell who that is about, so I left it.
page-index = Memory
page-earlier = Earlier lines of the index
page-earlier-link = Earlier lines: { $link }
page-facts = Facts
page-ideas = Ideas
page-decisions = Decisions
page-notes = Notes
page-diary = Diary { $day }
page-daily = Review { $day }
page-weekly = Week { $week }

## Tasks and reminders

task-added = Task added: { $task }
reminder-set = I'll remind you: { $task }
reminder-needs-time =
    Task added: { $task }
    When should I remind you? Say something like “tomorrow 9am”.
reminder-in-the-past =
    Task added: { $task }
    That time has passed. When should I remind you?
tasks-open = { $count ->
    [0] No open tasks.
    [one] **1 open task.**
   *[other] **{ $count } open tasks.**
}
tasks-matching = { $count ->
    [0] No open task has “{ $text }” in it. To add one, use /task.
   *[other] **Open tasks with “{ $text }”:**
}
more-tasks = …and { $count } more. /tasks lists them, and takes a word to narrow them down.
task-done = Done: { $title }
task-done-this-time = Done: { $title }. Next time: { $due }
task-dropped = Dropped: { $title }
task-moved = Moved: { $title } · { $due }
task-no-nudges = I won't ask about it again: { $title }
task-someday = Moved to Someday: { $title }. I won't bring it up until you do.
task-not-moved = That time has passed ({ $due }), so I changed nothing.
task-closed-already = Already closed: { $title }
task-gone = That task is no longer there.
no-such-task = Number { $number } isn't a task on that list, so I changed nothing.
time-unread = I can't read “{ $text }” as a day or a time.
ring = ⏰ { $title }
ring-late =
    ⏰ { $title }
    Sorry, this is late. It was due { $due }.

## Calendars

calendar-none = No calendar is set up. Add one under `[[calendars]]` in config.toml.
calendar-all-feeds = Your calendars are ICS feeds, which are read-only. Add a Google or CalDAV one in config.toml.
calendar-read-only = { $calendar } is an ICS feed, which is read-only.
calendar-unknown = I can't add to a calendar called “{ $name }”. I can add to: { $known }.
agenda-day = {"**"}{ $date }{"**"}
agenda-empty = No events: { $days }.
agenda-others-empty = No events in the other calendars: { $days }.
agenda-more = And { $count } more. Ask for fewer days to see them.
agenda-unread = I couldn't tell which days “{ $text }” means. Try “Friday” or “next week”, up to a year at a time.
free-times = { $count ->
    [0] There's no gap of { $minutes } minutes.
   *[other] Free for { $minutes } minutes or more:
}
event-range = { $from } to { $to }
event-all-day = All day
event-until = Until { $date }
event-untitled = (no title)
event-people = { $more ->
    [0] { $names }
   *[other] { $names } and { $more } more
}
event-unread = I didn't add “{ $text }”. I need a title and one date or time, such as “Friday 3-4pm dentist”.
event-unknown = I don't know that event. List the agenda again.
event-gone = “{ $title }” is no longer in { $calendar }.
event-failed = The { $calendar } calendar didn't confirm the change. { $why }
event-added = Added to { $calendar }: { $title } · { $when }
event-already = Already in { $calendar }: { $title } · { $when }
event-did-move = Moved: { $title } · { $when }
event-did-cancel = Cancelled: { $title } · { $when }
event-did-restore = Back in { $calendar }: { $title } · { $when }
event-ask-move = Moving “{ $title }” to { $when } will notify { $people }. Move it?
event-ask-cancel = Cancelling “{ $title }” ({ $when }) will notify { $people }. Cancel it?
event-ask-restore = Putting back “{ $title }” ({ $when }) will notify { $people }. Put it back?
event-clash = It overlaps “{ $title }”, { $hours }.
event-clash-unknown = I couldn't check { $calendar } for a clash.
button-event-move = Move it
button-event-cancel = Cancel it
button-event-restore = Put it back
button-event-leave = Leave it
change-event-added = I'm taking “{ $title }” out of { $calendar }.
change-event = I'm putting “{ $title }” back as it was.
calendar-unread = I couldn't read the { $calendar } calendar, so its events are missing. { $why }
calendar-stale = I couldn't read the { $calendar } calendar, so it's as of { $at }. { $why }
calendar-why-lapsed = Access has lapsed. For Google, run `biseo calendar login`; otherwise check the password.
calendar-why-login = Run `biseo calendar login` first.
calendar-why-unreachable = It's out of reach ({ $detail }).
calendar-why-unreadable = Something is wrong with it ({ $detail }).

## Things

things-unreadable = I can't read Things ({ $why }), so your tasks here may be out of date. Check that biseo has Full Disk Access, in System Settings → Privacy & Security. Changes you make here are kept until then.
things-slow = I couldn't check Things just now, so your tasks here may be out of date.
things-urls-off = I can't change to-dos in Things until you switch on Settings → General → Enable Things URLs there. Your changes are kept here, and will follow.
things-unconfirmed = My change to “{ $title }” hasn't shown up in Things. Check that Things opens, and that Settings → General → Enable Things URLs is on. Your changes are kept here, and I'll keep trying.
things-repeating = Things won't let me change “{ $title }”, which repeats. I've kept your change here; please make it in Things too.

## Undo

undone = Undone. { $summary }
undoing = { $summary }
undone-already = That has been undone already.
undo-nothing = There's nothing to undo.
change-remembered = I no longer keep “{ $text }”.
change-superseded = I no longer keep “{ $text }”, and “{ $old }” stands again.
change-tidied = { $more ->
    [0] I took back the nightly tidying of “{ $first }”.
   *[other] I took back the nightly tidying of “{ $first }” and { $more } more.
}
change-diary = “{ $text }” is out of the diary.
change-reflected = “{ $text }” is out of the review.
change-dump = { $more ->
    [0] I took back “{ $first }”.
   *[other] I took back “{ $first }” and { $more } more.
} Your own words are still kept.
change-routines = The routines are as they were.
change-task = I removed the task: { $task }
change-tasks = Back as it was: { $titles }
change-revised = The list is as it was.
change-job = The job { $name } is as it was.
change-agent = The agent { $name } is as it was.
change-allowed = I'll ask again before: { $rule }
change-here = Routines go where they went before.

## Routines

brief-opening = { $due ->
    [0] **Nothing is due today{ $carried ->
        [0] .
       *[other] , and { $carried } carried over.
    }**
   *[other] **{ $due } due today{ $carried ->
        [0] .
       *[other] , and { $carried } carried over.
    }**
} { $date }
brief-events = **{ $count ->
    [one] 1 event today, at { $time }.
   *[other] { $count } events today, the first at { $time }.
}** { $date }
brief-events-next = **{ $count } events today, the next at { $time }.** { $date }
brief-events-none-ahead = **{ $count ->
    [0] No events today.
    [one] 1 event today.
   *[other] { $count } events today.
}** { $date }
more-events = …and { $count } more. /agenda lists them.
clash = ⚠️ { $first } and { $second } overlap.
brief-calendar-stale = I can't read the { $name } calendar, so this is as of { $when }.
brief-calendar-missing = I can't read the { $name } calendar, so its events are missing.
calendar-access-lapsed = I don't have access to your calendar ({ $names }). Run `biseo calendar login` on my machine, or check its password in config.toml.
brief-will-look-again = Once it's back, I'll tell you only if something has changed.
section-missing = { $name } isn't ready.
brief-to-do = **To do**
prompt-comment = Your one line, please.
brief-undated = **Whenever you can**
brief-next = Coming up: { $task }
brief-yesterday = **From yesterday**
noted = { $label } · { $text }{ $more ->
    [0] {""}
   *[other] {" "}(and { $more } more)
}
noted-decisions = Decided
noted-ideas = Idea
noted-people = People
noted-facts = Remembered
wrap-up-opening = { $done ->
    [0] **That's the day.**
    [one] **You finished 1 thing today.**
   *[other] **You finished { $done } things today.**
}{ $left ->
    [0] {""}
    [one] {" "}1 carries over to tomorrow.
   *[other] {" "}{ $left } carry over to tomorrow.
}
wrap-up-first-event = First tomorrow: { $event }
wrap-up-tomorrow = First up: { $task }
wrap-up-question = How was your day?
reflected = In your review of **{ $day }**: “{ $text }”
record-done = Done: { $title }
record-carried = Carried over: { $title }
record-stale = Stale: { $title }
weekly-score = { $done } done this week, { $added } added, { $open } still open.
weekly-opening = **{ $score }** { $from } to { $to }
weekly-meetings = Meetings took { $hours } h, { $trend ->
    [more] { $by } more than last week.
    [less] { $by } less than last week.
   *[same] the same as last week.
}
weekly-busiest = Next week is busiest on { $day }, with { $count ->
    [one] 1 event.
   *[other] { $count } events.
}
weekly-ahead = { $count } due next week, starting with: { $task }

## Pairing and chats

pair-code = To pair, send the bot this code in a direct message: { $code } (good for { $minutes } minutes; `biseo pair` makes a new one)
pair-needs-service = Pairing needs `biseo run` to be running with Discord, Telegram or iMessage set up.
unpaired = I no longer listen to that user.
unpair-unknown = Nobody with that id has paired. An owner named in config.toml is removed there.
welcome-opening = **We're paired.** I'll listen to this account from now on.
welcome-closing = Want to try a voice note with whatever is on your mind?
here-direct = Routines will come to this chat.
here-shared = I'll answer you here, and routines will come here too, where others can read them. /here off stops that.
here-left = I'll stay quiet here.
here-usage = /here makes a chat home. /here off leaves a group or a channel.
here-local = /here is for a chat on Discord or Telegram.
terminal-greeting = Biseo is listening. /help lists commands, a number picks a choice, and Ctrl-D quits.

## Weather, baseball and the chart

weather-range = { $low }° to { $high }°
weather-low = Down to { $low }°
weather-high = Up to { $high }°
sky = { $sky ->
    [Clear] clear
    [Cloudy] partly cloudy
    [Overcast] overcast
    [Fog] fog
    [Snow] snow
    [Thunder] thunderstorms
   *[Rain] rain
}
weather-hour = { $at ->
    [0] midnight
    [12] noon
   *[other] { $hour12 } { $half }
}
weather-from = { $sky } from { $hour }
weather-until = { $sky } until { $hour }
dust = Fine dust { $grade ->
    [Good] good
    [Moderate] moderate
    [Bad] bad
   *[VeryBad] very bad
}{ $basis ->
    [Measured] .
    [Fallback] {" "}(forecast; no reading from AirKorea).
   *[Forecast] {" "}(forecast).
}
feed-age = (No update; as of { $hours ->
    [0] under an hour
    [one] an hour
   *[other] { $hours } hours
} ago.)
weather-failed = I couldn't get the weather.
dust-failed = I couldn't get the fine dust level.
weather-and-dust-failed = I couldn't get the weather or the fine dust level.
weather-no-place = I can't find “{ $place }” for the weather. Set `latitude` and `longitude` in config.toml.
baseball-team = { $code ->
    [WO] Kiwoom
    [HT] KIA
    [OB] Doosan
    [SK] SSG
    [SS] Samsung
    [LT] Lotte
    [HH] Hanwha
    [LG] LG
    [NC] NC
    [KT] KT
   *[other] their opponents
}
baseball-subject = { $team }
baseball-game = { $outcome ->
    [Won] { $subject } beat { $opponent }{ $score } yesterday.
    [Lost] { $subject } lost to { $opponent }{ $score } yesterday.
    [Drew] { $subject } drew with { $opponent }{ $score } yesterday.
    [Cancelled] Yesterday's { $team } game against { $opponent } was cancelled.
    [Suspended] Yesterday's { $team } game against { $opponent } was suspended.
   *[Unknown] Yesterday's { $team } game against { $opponent } has no result yet.
}
baseball-game-score = { $ours }–{ $theirs }
baseball-double = { $team }'s double-header against { $opponent } yesterday: { $results }.
baseball-leg = { $outcome ->
    [Won] won{ $score }
    [Lost] lost{ $score }
    [Drew] drew{ $score }
    [Cancelled] cancelled
    [Suspended] suspended
   *[Unknown] no result yet
}
baseball-leg-score = { $ours }–{ $theirs }
baseball-failed = I couldn't get yesterday's baseball result.
chart-legend = 🟩 Done · 🟦 Added
chart-legend-meetings = { chart-legend } · 🟧 Hours in meetings

## Voice and attachments

heard-nothing = I couldn't hear anything.
audio-empty = That audio file is empty.
audio-unreadable = I couldn't read that as audio. Could you send it again?
file-unreadable = I couldn't read “{ $name }” as audio. Ogg Opus, m4a, mp3, wav, flac, webm and caf all work.
audio-too-long = That's longer than { $minutes } minutes, my limit. Please send it in parts.
audio-too-large = That's larger than { $megabytes } MB, the most I can take here. Please send it in parts.
audio-unopened = I couldn't open that file: { $why }
picture-unread = I can't read pictures, so that one isn't saved.
unsupported = I can take text and voice, but not that.
download-gone = That file is no longer there. Could you send it again?
download-failed = I couldn't download that: { $why }
download-no-channel = I couldn't download that, since { $platform } was switched off.
model-fetching = I have your note. First I need to fetch the speech model, just this once. Text works meanwhile.
listening = { $total ->
    [0] Listening… { $done } min so far.
   *[other] Listening… { $done } of { $total } min.
} /stop stops it.
model-failed =
    I couldn't get the speech model: { $why }
    Your note is kept, and text still works.
transcription-failed =
    I couldn't transcribe that: { $why }
    Your note is kept.

## When something goes wrong

failed = That didn't work, and nothing was changed: { $why }
failed-message =
    { $why }
    Your message was: “{ $text }”
gave-up = I was cut off three times while working on this, so I've stopped. It's kept.
not-granted = That needs the right to use { $action }, which this caller doesn't have.
bad-arguments = The arguments for { $action } don't fit: { $why }
file-mistake =
    There's a mistake in { $mistake }
    Until it's fixed, I'm using the last version that worked.
retrying = Trying again.
write-held-up =
    I can't write { $file }: { $why }
    Your words are safe with me. I'll keep trying, and confirm once they're saved.
write-held-up-cli = The memory folder can't be written. Your words are safe in biseo's database, and go into memory once it can.
lapsed = I couldn't get { $count ->
    [one] 1 message
   *[other] { $count } messages
} through to you, starting { $since }. Everything you sent is saved, and /tasks shows what's open.
lapsed-line = · { $opening }
gap = I've been cut off from { $platform } since { $since }, and it keeps messages for only a day. If you sent something that I haven't answered, please send it again.

## Status

status-running = **Running** since { $since } (biseo { $version })
status-stopped = **Not running** (biseo { $version }). `biseo service start` or `biseo run` starts it.
status-connecting = { $platform }: connecting
status-unpaired = { $platform }: connected, and waiting for a pairing code
status-connected = { $platform }: connected, last heard { $heard }
status-silent = { $platform }: nothing heard since { $heard }; reconnecting
status-troubled = { $problem } (last heard { $heard })
status-voice-ready = Voice: ready
status-voice-missing = Voice: the speech model is fetched with the first note
status-no-claude = Claude: not set up, so no model is called
status-spent = Claude: ${ $spent } today, of which ${ $unattended } unattended (limit ${ $budget })
status-working = Working: { $names }
status-tasks = Open tasks: { $count }
status-waiting = Messages being worked on: { $count }
status-unsent = Replies waiting to be sent: { $count }
status-unwritten = Entries waiting to be written to memory: { $count }
status-undelivered = Replies that couldn't be delivered this week: { $count }
status-zone = Time zone: { $zone }
problem-discord-token = Discord: the bot token was refused. Reset it under Bot in the developer portal, and give it to `biseo init`.
problem-telegram-token = Telegram: the bot token was refused. Copy it again from BotFather, and give it to `biseo init`.
problem-intent = Discord: I can't read messages in server channels. Switch on Message Content Intent under Bot in the developer portal. Direct messages and slash commands still work.
problem-second-poller = Telegram: another program is using this bot token and taking its messages. Stop that program, or give biseo a bot of its own.
problem-webhook = Telegram: a webhook is taking this bot's messages. Remove it with the Bot API's `deleteWebhook`, or give biseo a bot of its own.
problem-logins = Discord: biseo has restarted very often, so the next login waits until { $until } to protect the token.
problem-no-imsg = iMessage: imsg was not found. Install it with `brew install steipete/tap/imsg`. If you have it, put its full path in `imessage.command`.
problem-disk-access = iMessage: I can't read Messages. In System Settings, under Privacy & Security, give Full Disk Access to biseo, or to the terminal that starts it, and restart biseo. If it has that already, switch it off and on.
problem-automation = iMessage: I'm not allowed to send. In System Settings, under Privacy & Security and then Automation, switch on Messages for biseo, or for the terminal that starts it. Replies wait until then.
problem-unreachable = { $platform }: can't be reached, still trying ({ $why })
problem-unanswered = { $platform }: can't be reached ({ $why }). Check this machine's network, and `api_url` if you set one.
problem-cannot-store = { $platform }: I can't store new messages ({ $why }). Is the disk full?

## Staying up

channel-deaf =
    One of my channels has heard nothing for ten minutes, so write to me here for now.
    { $state }
channel-back = I can hear { $platform } again.
config-waits = I'll take up your change to config.toml once the running work is done.
backup-failed = Today's backup failed: { $why }. I'll keep trying.
backup-made = Backed up to { $path }.
backup-made-secret = Backed up to { $path }. It holds your tokens, so keep it as you would a password.
backup-restored = Restored to { $path }. Stop biseo on the old machine, then run `biseo init` here.
backup-without = Left out as secrets, to be entered again: { $names }
backup-skipped = Left out, being links: { $names }
chat-greeting = Type a message, a command or a button's label. Ctrl-D quits.
service-absent = The service isn't installed. `biseo service install` does that.
service-installed = The service is installed and running ({ $file }).
service-needs-linger = It stops when you log out. To have it run from boot on: `sudo loginctl enable-linger $USER`
service-needs-login = After a restart it waits for you to log in. Switch on automatic login in System Settings, under Users & Groups.
service-running = The service is running.
service-started = The service has started.
service-stopped = The service is stopped. `biseo service start` starts it, and so does the next boot or login.
service-uninstalled = The service is removed. Your data is where it was.
service-failing = The service keeps stopping. `biseo service logs` says why.
service-not-up = The service was started, but biseo hasn't come up. Run `biseo doctor`. The log ends with:
service-in-terminal = Biseo is already running in a terminal. Stop that one with Ctrl-C first.
service-needs-channel = The service would have no channel to answer on. `biseo init` adds one.
service-token-unsaved = A bot token is only in this shell's environment, which the service doesn't get. `biseo init` saves it.
service-no-log = The service hasn't logged anything. `biseo run` logs to its own terminal.

## Set-up

init-language = Language / 언어 (en, ko)
init-timezone = Time zone
init-claude = Use the Claude Code at { $path }?
init-no-claude = ! I found no Claude Code. Voice, tasks, memory and routines work without it; once it is installed, run this again.
init-token-how =
    Now I need a bot to talk through. Either will do:
    Telegram (quickest): send /newbot to https://t.me/BotFather, which answers with a token.
    Discord: at https://discord.com/developers/applications choose New Application, then Bot, then Reset Token.
init-token = Paste the token (it stays hidden; Enter skips)
init-token-another = Paste a token to add or replace a bot (it stays hidden; Enter skips)
init-telegram = ✓ Telegram knows the bot as { $bot }: { $link }
init-discord =
    ✓ Discord knows the bot as { $bot }. You can message it once it shares a server with you, so invite it to one:
    { $link }
init-pair = Send the bot this code in a direct message on { $platform }: { $code }   (waiting up to { $minutes } minutes; Ctrl-C keeps your answers)
init-paired = ✓ Paired on { $platform }. The bot listens to you alone.
init-pair-expired = The code didn't arrive. Run `biseo init` again for a new one; your answers so far are saved.
init-place = Your town, for the weather (Enter skips)
init-place-set = ✓ Weather for { $name }
init-place-unknown = I can't find “{ $name }”. Try the nearest city.
init-place-unreachable = The place can't be looked up just now
init-calendar-how = The brief can read your calendar. In Google Calendar, the address is in a calendar's settings, as “Secret address in iCal format”; in iCloud and Outlook, publish the calendar. To add events too, see docs/calendars.md.
init-calendar = Calendar address or .ics file (Enter skips)
init-calendar-name = { $number ->
    [1] Calendar
   *[other] Calendar { $number }
}
init-model = Fetch the speech model now ({ $size } MB)?
init-model-later = The first voice note will fetch it.
init-model-failed = ! The speech model wasn't fetched: { $why }. The first voice note tries again.
init-model-ready = ✓ The speech model is ready.
init-service = Keep biseo running, from now on and after every restart?
init-not-reloaded = Your answers are saved, but the running biseo hasn't taken them up. Restart it, or let its work finish, and run this again.
init-done = All set, and biseo is running. Send it a voice note. If anything goes wrong, run `biseo doctor`.
init-done-stopped = All set, but biseo isn't running yet. `biseo service install` keeps it running; `biseo run` runs it here.
init-done-terminal = All set. `biseo run` chats here in the terminal. Run `biseo init` again when you have a bot token.
announce-sent = I've sent you a first brief on { $platform }.
announce-refused = { $platform } refused my first brief. Open the chat with the bot and send it /start.
announce-waiting = The first brief is still waiting for { $platform }. `biseo status` says why.
announce-nobody = Nobody has paired, so there is no first brief. Run `biseo init` again to pair.

## Doctor

doctor-sum = { $failures ->
    [0] Nothing is broken
    [one] 1 thing is broken
   *[other] { $failures } things are broken
}{ $warnings ->
    [0] {"."}
   *[other] , and { $warnings } could be better.
}
doctor-in-service = Checked from inside the running service.
doctor-in-terminal = Checked from this terminal, since biseo isn't running.
doctor-config = Config: in order, in the time zone { $zone }
doctor-config-unapplied =
    Config: the running biseo is still on an earlier version.
    An edit waits for running work, and one that fails is set aside: `biseo service logs` says which.
doctor-mistake =
    { $mistake }
    Correct that in the file.
doctor-registry = Registry: { $count ->
    [one] 1 route
   *[other] { $count } routes
}
doctor-hook =
    The hook { $name } can't run.
    { $why }
doctor-modes = Files: the home is yours alone
doctor-mode-open =
    Other users of this machine can read { $path }.
    Run `biseo doctor --fix`.
doctor-database = Database: sound, { $megabytes } MB
doctor-database-backed-up = Database: sound, { $megabytes } MB. The newest backup is { $file }
doctor-database-newer =
    Database: a newer biseo wrote it.
    Upgrade biseo. The file is untouched.
doctor-database-damaged =
    Database: { $why }
    Stop biseo, move the home aside, and `biseo restore` the newest file that was in { $folder }. Then copy the old memory folder back.
doctor-page-encoding =
    I can't search or add to { $path }, since it isn't UTF-8.
    Save it as UTF-8.
doctor-folder-closed =
    I'm not allowed into { $path }.
    Check its permissions. On a Mac, add { $program } to Full Disk Access, in System Settings under Privacy & Security.
doctor-things = Things: readable, and its URLs are switched on
doctor-no-channel =
    No channel is set up, so you can talk to me only in a terminal.
    `biseo init` adds one.
doctor-channel = { $platform }: paired, as { $bot }
doctor-unpaired =
    { $platform }: { $bot } has no owner yet.
    Run `biseo init` to pair.
doctor-no-claude =
    Claude Code: not set up, so no model is called.
    Install it, and run `biseo init`.
doctor-claude = Claude Code: { $version }, logged in
doctor-claude-login =
    Claude Code isn't logged in, as biseo sees it.
    Run { $command } and log in. If you use an API key, put it in `env` under `[claude]` in config.toml.
doctor-claude-failed =
    Claude Code at { $command } doesn't run: { $why }
    Run `biseo init` to find it again. If it works in your terminal, `biseo service install` gives the service your PATH.
doctor-container = Containers: { $engine } has { $image }
doctor-container-failed =
    Containers: { $why }
    Install and start { $engine }, then build the image from biseo's Containerfile: { $engine } build -t { $image } .
doctor-no-sandbox =
    An agent is set to use the sandbox, which doesn't work here.
    Install bubblewrap and socat, and allow user namespaces; or set `sandbox = false` in its file.
doctor-voice = Voice: heard “{ $text }” in { $seconds } s, on { $backend }
doctor-voice-failed =
    Voice: { $why }
    Remove the model with `biseo model remove`, and run `biseo doctor --fix`.
doctor-no-model =
    Voice: the speech model isn't here, so the first voice note will wait for it.
    `biseo doctor --fix` fetches it.
doctor-no-silero =
    Voice: Silero is missing, so noise is told from speech less surely.
    `biseo doctor --fix` fetches it, or name a copy in `voice.vad_model`.
doctor-calendars = Calendars: read, with { $events ->
    [one] 1 event
   *[other] { $events } events
} in the next 7 days
doctor-calendar-failed =
    { $trouble }
    Check its `[[calendars]]` entry in config.toml.
doctor-disk = Disk: { $gigabytes } GB free
doctor-disk-low =
    Disk: only { $megabytes } MB free.
    Make some room. On a full disk, messages wait unanswered.
doctor-service = Service: running, and starts at boot
doctor-service-absent =
    Service: not installed, so nothing starts biseo after a crash or a restart.
    Run `biseo service install`.
doctor-service-stopped =
    Service: installed, but not running.
    Run `biseo service start`. If it stops again, `biseo service logs` says why.
doctor-sleep = Power: this Mac stays awake
doctor-sleeps =
    This Mac goes to sleep, and then hears nothing and sends no brief.
    Run `sudo pmset -a sleep 0`.
doctor-stays-off =
    This Mac stays off after a power cut.
    Run `sudo pmset -a autorestart 1`.
doctor-sleep-unknown =
    I can't tell whether this Mac sleeps.
    Switch off automatic sleeping in System Settings, under Energy.

## Mission Control and tokens

token-made = The token **{ $name }** works until { $until }. It is shown only this once.
token-needs-name = A token needs a name of up to 64 characters.
token-exists = There is already a token called { $name }. Revoke it, or choose another name.
token-bad-scope = Choose one or more of these scopes: { $scopes }
token-bad-life = Say how long it lasts, such as 15m, 12h or 7d, up to { $days } days.
token-needs-agent = A token that can spawn needs the agent or project that it may spawn.
token-line = **{ $name }** · { $scopes } · until { $until }
token-none = There are no tokens.
token-revoked = The token **{ $name }** no longer works.
token-unknown = There is no token called { $name }.
web-language = en
web-invitation = Open this within { $minutes } minutes. It signs in once.
web-alone = Biseo isn't running, so this command serves the pages until Ctrl-C. Chats and the schedule are off.
web-sign-in = Sign in
web-sign-out = Sign out
web-signed-out = You aren't signed in. Run `biseo open` for a link.
web-link-spent = That link has been used, or has run out. Run `biseo open` for a new one.
web-skip = Skip to the page
web-offline = Not connected
web-missing = There is nothing here.
web-pending = This is taking a while. The answer will be under Messages, and in your chat.
web-today = Today
web-work = Running
web-approvals = Approvals
web-messages = Messages
web-agents = Agents
web-jobs = Jobs
web-memory = Memory
web-cost = Cost
web-channels = Channels
web-tokens = Tokens
web-done-today = Done today
web-spent-today = Spent today
web-calendar = Calendar
web-due = Due
web-more = And { $count } more.
web-nothing-due = Nothing is due today.
web-nothing-running = Nothing is running.
web-nothing-waiting = Nothing is waiting for you.
web-nothing-spent = No model has cost anything lately.
web-no-messages = Nothing has come in yet.
web-state-queued = Queued
web-state-running = Running
web-state-asking = Needs you
web-state-stopping = Stopping
web-state-done = Done
web-state-silent = Nothing sent
web-state-failed = Failed
web-state-connected = Connected
web-state-connecting = Connecting
web-state-trouble = In trouble
web-own-words = Or answer in your own words
web-send = Send
web-older = Older messages
web-receipt = Receipt
web-from-token = Token { $name }
web-run-now = Run now
web-pause = Pause
web-delete = Delete
web-next = Next:
web-routines = Routines
web-search = Search
web-search-hint = Keywords, and a period such as “last week”
web-last-heard = Last heard:
web-status = Status
web-spent-lately = { $dollars } in the last { $days } days
web-chart = Cost per day, stacked by agent
web-agent = Agent
web-days = { $days ->
    [one] 1 day
   *[other] { $days } days
}
web-an-hour = 1 hour
web-cost-note = Claude Code's own estimate at list prices, whatever your plan charges.
web-name = Name
web-create = Create
web-new-token = New token
web-token-agent = Agent that it may spawn
web-token-lasts = Lasts
web-token-scopes = It may only use
web-expires = Expires:
web-last-used = Last used:
web-revoke = Revoke
web-new-agent = New agent
web-agent-file = Its file
web-save = Save
web-check = Check
web-clone = Clone
web-clone-name = Name of a copy
web-chat = Say something to it
web-activity = Activity

## Agents

prompt-forwarded = (I forwarded this without comment. Tell me briefly what it says, and ask what I want done.)
prompt-files-only = (I sent this without comment.)
prompt-tidy = Tidy these entries.
prompt-check = This is a check. Answer with one word.
prompt-sort = Sort this.
the-main-agent = Biseo
began-afresh = *(I couldn't find our earlier conversation, so this is a fresh one.)*
cleared = Fresh start. What I've remembered stays.
cleared-keeping = Fresh start, with this topic carried over.
note-saved = A note of where we were is in { $page }.
stopped = Stopped.
stopped-run = Stopped **{ $name }**.
stopped-listening = { $count ->
    [one] Stopped. The note is kept.
   *[other] Stopped. The { $count } notes are kept.
}
stopped-hook = { $count ->
    [one] Stopped. The message is kept.
   *[other] Stopped. The { $count } messages are kept.
}
stop-nothing = I'm not working on anything here.
stop-which = Which one should I stop?
stop-ended-already = That had already ended.
file-attached = { $name } will be attached.
file-not-sendable = Only a file of up to { $megabytes } MB inside the working folder can be attached.
file-refused = I couldn't attach a file ({ $why }). It's at { $path }
approval =
    {"**"}{ $who } wants to { $kind ->
        [shell] run a command
        [write] change a file
        [web] go online
       *[other] use { $tool }
    }.**
    { $shown }
    With no answer by { $until }, it's a no.
allowed-once = Allowed once, { $time }
allowed-always = Allowed in this folder from now on: { $rule }
denied = Declined, { $time }
answered = Your answer: { $words }
question-from = **{ $who } asks:** { $question }
question-several = To pick several, reply with them in words.
question-closed = That question is closed.
question-lapsed = No answer, so it's a no.
halt-not-installed = I can't find Claude Code. Check `command` under `[claude]` in config.toml.
halt-not-logged-in = Claude Code isn't logged in. Run `claude` on my machine and log in. Notes, tasks and reminders still work.
halt-rate-limited = Claude's usage limit is reached for now. Notes, tasks and reminders still work.
halt-rate-limited-until = Claude's usage limit is reached until { $until }. Notes, tasks and reminders still work.
halt-overloaded = Claude is overloaded just now. Try again in a minute.
halt-unreachable = I can't reach Claude just now.
halt-too-long = This conversation has grown too long for Claude. /clear starts a fresh one.
halt-hung = Claude went silent, so I stopped waiting.
halt-crashed = Claude Code crashed.
halt-empty = Claude ended without an answer.
halt-unknown-command = The project has no /{ $name }.{ $count ->
    [0] {""}
   *[other] {" "}It has: { $known }
}
halt-other = Claude couldn't answer: { $why }
halt-setup = I couldn't start it: { $why }
halt-timed-out = It ran past its { $minutes } minutes, so I stopped it.
halt-interrupted = I was cut off partway. Some of it may have been done, so I didn't start it again.
halt-no-budget = Today's ${ $dollars } for unattended work is spent. It starts again tomorrow.

## Hooks

auto-remembered = Remembered: { $text }
secret-withheld = I left what looks like a password, code or key out of memory
new-topic = This looks like a new topic
hook-says = { $name }: { $text }
hook-blocked = Your hook { $name } blocked this message.
hook-blocked-because = Your hook { $name } blocked this message: { $why }
hook-held = I'm holding this message, because your guard { $name } failed. { $why }
hook-failed = Your hook { $name } failed, so I went on without it. { $why }
hook-failed-quietly = I won't mention it again today.
hook-not-executable = It isn't executable: run `chmod +x` on it.
hook-crlf = It has Windows (CRLF) line endings: save it with LF.
hook-no-shebang = It must start with a line such as `#!/bin/sh`, with no BOM before it.
hook-unlisted = That folder can't be read ({ $why }): make it readable, or remove it.
hook-unstarted = It couldn't be started ({ $why }): check the program that its first line names.
hook-crashed = It ended with an error ({ $why }).
hook-hung = It was still running after { $seconds } s.
hook-flooded = It printed more than { $kilobytes } KiB.
hook-garbled = Its JSON can't be read ({ $why }).

## Delegation

sent = Sent to **{ $name }**. I'll post the result here.
sent-again = Passed that on to **{ $name }**.
sent-chain = Sent to **{ $name }**, and then it goes to **{ $next }**. I'll post the result here.
sent-on = **{ $done }** is done. Now with **{ $name }**.
run-done =
    {"**"}{ $name }**
    { $text }
run-done-silently = **{ $name }** has finished, and left no message.
run-failed =
    { $steps ->
        [1] **{ $name } didn't finish.**
       *[other] **The chain stopped at step { $step } of { $steps }, { $name }.**
    }
    { $why }
delegate-needs-claude = { $name } needs Claude Code, and config.toml has no `[claude]`. I kept your words in the diary.
no-such-route = There's no project or agent named { $name }.
no-such-run = There's no background run { $run }.
spawn-not-allowed = This agent can't hand work to { $name }.
child-reported = Reported.
children-working = { $count } still at work. The owner gets what comes of it.
route-which = Where should this go?

## Importing

import-no-folder = there is no folder { $dir }
import-nothing = { $dir } has no `.claude`, `CLAUDE.md`, `MEMORY.md` or `memory`. Name the folder that your assistant runs in
import-too-wide = { $dir } holds your home folder or biseo's, which is too much for a project. Copy the assistant's files into a folder of their own, and import that
import-no-hook = no hook is offered as { $name }. The plan lists the names
import-project = Project { $name }, in { $dir }: { $state ->
    [new] a new route
   *[there] its route is brought up to date
}. Its runs may write in that folder without asking.
import-commands = Commands: { $names }
import-commands-gone = No longer there: { $names }
import-agents = Agents
import-agent = { $name }: { $profile }, with { $tools }
import-agent-all-tools = all of Claude Code's tools
import-agent-no-tools = no tools
import-agent-there = { $name }: already here, and left as it is
import-agent-renamed = The name { $name } is taken.
import-agent-without = Left out: { $names }
import-memory = Memory
import-memory-files = Files: { $copied } copied, { $merged } merged into a page that is there, { $there } already here
import-memory-index = `MEMORY.md`: { $lines ->
    [one] one entry
   *[other] { $lines } entries
} added{ $spilled ->
    [0] {""}
   *[other] , and { $spilled } more in `wiki/earlier.md` for lack of room
}
import-memory-masked = Masked as a password or key, in the copy of: { $names }
import-hooks = Hooks
import-hook = { $event }: { $what }
import-hook-keeps = It keeps running in this project and its agents, but not in the main chat.
import-hook-stops = It doesn't run in biseo's Claude Code sessions.
import-hook-replaced = Going by its name, biseo's own { $name ->
    [prompt-enforcer] prompt enforcer
    [stop-enforcer] stop enforcer
    [auto-memory] auto-memory
   *[new-topic] new-topic guard
} does this job. If so, take it out of { $file }.
import-hook-offered = To run it in the main chat too: --hook { $name }
import-hook-on = It is on in biseo, as { $name }.
import-skipped = Skipped
import-skip = { $what }: { $why ->
    [built-in] biseo has a command of this name. Say “ask { $project } to { $what }”.
    [bad-name] the name isn't one short word of letters, digits and hyphens. Rename it.
    [taken] its name is taken. Rename it.
    [front-matter] its front matter is missing or can't be read.
    [guarded] it is kept in bounds by hooks or a worktree of its own, so it stays a sub-agent of the project.
    [outside] it is a link that leads out of the folder.
    [huge] it is too large.
    [not-text] it isn't UTF-8. Save it as UTF-8.
    [hidden] it is hidden.
    [different] another file has this name in biseo's memory.
    [shared] biseo's memory is already in this place.
    [server] this MCP server stays off until you name it in the route's `mcp_servers`.
   *[unreadable] it can't be read.
}
import-rivals = Turn these off before biseo starts
import-rival-job = The job { $name } points at this folder. While it is on, you may get a second brief.
import-rival-plugin = The plugin { $name } is enabled. It would compete with biseo for your messages.
import-plan-only = This is a plan, and nothing was changed. To carry it out, add `--yes`.
import-ask = Carry this out? (y/N)
import-ask-hook = Run { $what } ({ $event }) in the main chat too, with your rights? (y/N)
import-declined = Nothing was changed.
import-done = Imported, and { $dir } is as it was. In chat, say “ask { $name } to …”.

## Jobs

job-added =
    Scheduled **{ $name }**: { $prompt }
    First run: { $next }
job-needs-claude = It can't run until config.toml has a `[claude]` section.
job-incomplete = A job needs a prompt, and a name of up to 64 characters.
job-exists = There's already a job named { $name }. Remove it first, or pick another name.
job-bad-cron = That schedule won't do: { $why }
job-usage = Say how often, and what: /schedule every weekday at 8 summarise the news
job-none = Nothing is scheduled. Try: /schedule every weekday at 8 summarise the news
job-line = **{ $name }** · { $next } · { $prompt }
job-is-paused = paused
job-orders = /schedule takes run, pause, resume or remove, and a name.
job-unknown = There's no job named { $name }.
job-running = Running **{ $name }** now.
job-paused = Paused **{ $name }**.
job-resumed = **{ $name }** is back on. Next run: { $next }
job-removed = Removed **{ $name }**.
job-nothing-new = Nothing will be sent.
job-found-nothing = **{ $name }** had nothing to report.
job-failed =
    {"**"}The job { $name } didn't finish.**
    { $why }
job-paused-itself =
    {"**"}I paused { $name } after { $count } failures in a row.**
    { $why }

## Receipts

why-nothing = I have no record of that message.
why-opening = **{ $what }** · { $when }
why-attachment = A voice note or file
why-press = A button
why-heard = Heard: “{ $text }”
why-hooks = Hooks: { $count ->
    [0] none changed it
   *[other] { $hooks }
}
why-rule = Rule { $rule }: { $why }
why-action = Action: { $action }
why-run = Agent: { $name } (run { $run }, { $model }), { $input } tokens in and { $output } out{ $count ->
    [0] {""}
   *[other] , using { $tools }
}
why-silent = Nothing was sent: { $why }
why-running = Time: still running
why-took = Time: { $seconds } s
why-cost = Cost: ${ $dollars }, by Claude Code's estimate
why-free = Cost: none, since no model was called

## Speaking first

nudge-awaited = Any word yet? { $task }
nudge-promised = Did you get to this? { $task }
put-off = You've put off “{ $title }” { $count } times. What shall we do with it?
gone-stale = “{ $title }” has been waiting for weeks. What shall we do with it?
put-off-again = That's the third time. Let it go instead?
sync-opening = **Since the brief:**
sync-nothing = Nothing has changed.
sync-no-sources = There is no calendar or Things in config.toml to sync with.
sync-tasks-new = New for today in Things:
sync-tasks-left = Done or moved: { $count } of today's tasks
sync-event-new = New: { $event }
sync-event-changed = Changed: { $event }, was { $was }
sync-event-gone = Off: { $event }
back = **I was offline from { $since } to { $until }.** Sorry about that.
back-at = **I was offline until { $until }.** Sorry about that.
back-missed = { $count ->
    [one] You missed one reminder:
   *[other] You missed { $count } reminders:
}
back-still-today = Still today: { $events }
back-skipped = Skipped: { $names }
back-late = Running late, once: { $names }
routine-brief = brief
routine-wrap_up = wrap-up
routine-weekly_review = weekly review
routine-sync = sync
routine-nudges = look for nudges
routine-tidy = nightly tidying
next-routine = Next { $name }: { $when }
routine-set = Next { $name }: { $first }. After that: { $second }.
routine-off = Switched off: { $name }
section-on = I'll put that in the brief.
section-off = I'll leave that out of the brief.
routine-usage = To change one: /routine brief weekdays 8am, /routine wrap-up off, /routine nudges off, /routine weather off

## Staff

agent-line = **{ $name }** · { $about }{ $running ->
    [0] {""}
   *[other] {" "}({ $running } running)
}
# For one of biseo's own agents, whose files are in English.
agent-purpose = { $written }
agent-here = You're talking to **{ $name }**.
agent-alone = There is no other yet. `/handoff NAME` or `biseo agent create` makes one.
agent-picked = **{ $name }** answers here from now on.
agent-unknown = There's no agent named { $name }.
agent-exists = There's already an agent named { $name }.
agent-bad-name = An agent's name is up to 40 letters, digits, - and \_.
agent-needs-claude = Agents need Claude Code, and config.toml has no `[claude]`.
agent-not-saved = Nothing was saved. { $mistake }
agent-created = Created **{ $name }**.
agent-saved = Saved **{ $name }**.
agent-deleted = Deleted **{ $name }**. Its workspace is kept, and /undo brings it back.
agent-reset = **{ $name }** is back to what biseo ships.
agent-built-in = { $name } is one of biseo's own, so it can be edited but not deleted.
agent-stopped = { $count ->
    [0] **{ $name }** isn't working on anything.
   *[other] Stopped **{ $name }**.
}
agent-no-runs = **{ $name }** hasn't run yet.
agent-run = Run { $run } · { $when } · { $state } · ${ $dollars } · { $task }
agent-works = **{ $name } works**, on { $model }.
agent-fails = **{ $name } doesn't work.** { $why }
agent-rights =
    Workspace: { $workspace }
    Runtime: { $runtime }
    Profile: { $profile }
    Claude's tools: { $tools }
    Shell, if it has one: { $shell ->
        [confined] confined, and doesn't ask
       *[asks] asks first
    }
    Biseo's actions: { $actions }
    Also allowed: { $allow }
    Also denied: { $deny }
    MCP servers: { $servers }
    Computer use: { $screen }
    May hand work to: { $spawn }
agent-all = all
agent-none = none
agent-for-guest = { $name }, for a guest,
handoff-confirm =
    {"**"}Hand this conversation to { $name }?**
    { $terms }
handoff-create = There's no { $name } yet. I'd make it as a copy of { $from }, in the same folder.
handoff-folder = · { $name } gets to work in { $folder }
handoff-gain = · The conversation gains { $gain }
handed-off = **{ $name }** has the conversation now. /agent { $from } goes back.
guest-commands = Just write what you need. The only commands here are /stop and /clear.
guest-cleared = Fresh start.
guest-failed = Sorry, I can't answer just now. Please try again later.
