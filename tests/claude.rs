//! The driver against the real Claude Code CLI and a mock API.

mod failures;
mod orphans;
mod permissions;
mod projects;
mod turns;

use std::path::{Path, PathBuf};

use biseo::agents::claude::{Ending, Failure, Input, Install, Launch, Process, Session, Tool, TurnEvent};
use biseo::clock::Clock;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::support::claude::{MockClaude, Step};

struct Rig {
    mock: MockClaude,
    install: Install,
    work: PathBuf,
    clock: Clock,
    _turn: SemaphorePermit<'static>,
}

impl Rig {
    async fn start() -> Option<Self> {
        // Each CLI takes 150 MB.
        static ROOM: Semaphore = Semaphore::const_new(8);
        let mock = MockClaude::start().await?;
        let (install, work) = (mock.install(), mock.folder("my (new) [work]"));
        let clock = Clock::manual("2027-04-12T00:00:00Z".parse().unwrap());
        Some(Self { mock, install, work, clock, _turn: ROOM.acquire().await.unwrap() })
    }

    fn launch(&self) -> Launch {
        Launch::new(&self.work, Session::Throwaway)
    }

    async fn spawn(&self, launch: Launch) -> Process {
        Process::spawn(&self.install, launch, self.clock.clone()).await.unwrap()
    }

    async fn process(&self) -> Process {
        self.spawn(Launch { tools: vec![remind()], ..self.launch() }).await
    }

    fn set(&mut self, name: &str, value: &str) {
        self.install.env.insert(name.into(), value.to_owned().into());
    }

    /// Has the model call one tool. Returns what it was told, which is `ASKED` if the owner was.
    async fn tool(&self, process: &mut Process, name: &str, input: Value) -> String {
        self.mock.on("use a tool", [Step::tool(name, input)]);
        reply(process, "use a tool").await;
        self.mock.last_request().tool_results().concat()
    }

    async fn shell(&self, process: &mut Process, command: &str) -> String {
        self.tool(process, "Bash", json!({ "command": command })).await
    }

    /// Under a shell script, which has the CLI's command line as `$0` and `$@`.
    async fn spawn_under(&self, script: &str, launch: Launch) -> Process {
        let command = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/under");
        let mut install = Install { command, ..self.install.clone() };
        install.env.insert("SCRIPT".into(), script.to_owned().into());
        install.env.insert("REAL_CLI".into(), self.install.command.display().to_string().into());
        Process::spawn(&install, launch, self.clock.clone()).await.unwrap()
    }
}

const ASKED: &str = "the owner was asked";

fn remind() -> Tool {
    let schema = json!({ "type": "object", "properties": { "what": { "type": "string" } } });
    Tool { name: "remind".into(), description: "Sets a reminder".into(), schema }
}

fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
    std::fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::fs::write(&path, contents).unwrap();
    path.as_ref().to_owned()
}

/// The deadline only turns a hang into a failure.
async fn next(process: &mut Process) -> TurnEvent {
    tokio::time::timeout(std::time::Duration::from_secs(90), process.next()).await.expect("no event came")
}

/// The next event that is more than news of progress.
async fn request(process: &mut Process) -> TurnEvent {
    loop {
        match next(process).await {
            TurnEvent::Text(_) | TurnEvent::UsedTool(_) => {}
            event => return event,
        }
    }
}

/// Runs the turn out, denying whatever needs permission.
async fn ending(process: &mut Process) -> Ending {
    loop {
        match request(process).await {
            TurnEvent::Done(ending) => return ending,
            TurnEvent::Permission { id, .. } => process.deny(id, ASKED),
            TurnEvent::ToolCall { id, .. } => process.tool_result(id, Ok("done".into())),
            other => panic!("unexpected {other:?}"),
        }
    }
}

async fn turn(process: &mut Process, input: Input) -> Ending {
    process.send(input);
    ending(process).await
}

async fn reply(process: &mut Process, text: &str) -> String {
    turn(process, Input::text(text)).await.result.unwrap().text
}

async fn failure(process: &mut Process, text: &str) -> Failure {
    turn(process, Input::text(text)).await.result.unwrap_err()
}
