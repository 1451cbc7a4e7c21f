//! What the CLI asks of us: our tools over MCP, permissions, and questions for the owner.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::turn::{items, text};
use super::{Launch, Question, RequestId, TurnEvent, links, rules};

const FILE_TOOLS: [&str; 6] = ["Read", "Grep", "Glob", "Write", "Edit", "NotebookEdit"];

pub(super) enum Handling {
    /// Answered here and now.
    Respond(Value),
    /// Passed up, and owed.
    Ask(TurnEvent),
    /// The CLI gave up on the tool call with this JSON-RPC id.
    Cancel(Value),
    Unsupported,
}

pub(super) enum Reply {
    ToolResult(Result<String, String>),
    Allow,
    Deny(String),
    Answers(Vec<String>),
}

pub(super) async fn handle(id: RequestId, request: &Value, launch: &Launch) -> Handling {
    let (tool, input) = (text(&request["tool_name"]), &request["input"]);
    match text(&request["subtype"]) {
        "mcp_message" => serve(id, &request["message"], launch),
        "hook_callback" if links::may_lead_astray(text(&input["tool_input"]["command"]), launch).await => {
            let verdict = json!({ "hookEventName": "PreToolUse", "permissionDecision": "ask" });
            Handling::Respond(json!({ "hookSpecificOutput": verdict }))
        }
        "hook_callback" => Handling::Respond(json!({})),
        "can_use_tool" if tool == "AskUserQuestion" => {
            let question = |asked: &Value| Question {
                text: text(&asked["question"]).to_owned(),
                options: items(&asked["options"])
                    .iter()
                    .map(|option| text(&option["label"]).into())
                    .collect(),
                several: asked["multiSelect"] == true,
            };
            Handling::Ask(TurnEvent::Questions {
                id,
                questions: items(&input["questions"]).iter().map(question).collect(),
            })
        }
        "can_use_tool" if launch.fenced && FILE_TOOLS.contains(&tool) => {
            Handling::Respond(response(request, Reply::Deny("That is outside your workspace.".into())))
        }
        "can_use_tool" if !launch.careful && is_plain_reading(request, &launch.cwd).await => {
            Handling::Respond(response(request, Reply::Allow))
        }
        "can_use_tool" => {
            let subject = match tool {
                "Bash" => &input["command"],
                "Read" | "Write" | "Edit" => &input["file_path"],
                "NotebookEdit" => &input["notebook_path"],
                "WebFetch" => &input["url"],
                "WebSearch" => &input["query"],
                "SandboxNetworkAccess" => &input["host"],
                _ => &Value::Null,
            };
            let shown = subject.as_str().map_or_else(|| input.to_string(), String::from);
            let rule = rules::narrowest(request);
            Handling::Ask(TurnEvent::Permission {
                id,
                tool: tool.to_owned(),
                input: input.clone(),
                shown,
                rule,
            })
        }
        _ => Handling::Unsupported,
    }
}

/// Reading outside the workspace, which no deny rule has stopped. A blanket `Read` rule would be simpler, but it
/// also frees the shell's `cat` and `grep -r`, and those get round deny rules with a wildcard.
async fn is_plain_reading(request: &Value, cwd: &Path) -> bool {
    if !["Read", "Grep", "Glob"].contains(&text(&request["tool_name"]))
        || request["decision_reason_type"] != "workingDir"
    {
        return false;
    }
    let path = cwd.join(text(request["input"].get("file_path").unwrap_or(&request["input"]["path"])));
    // Our own environment, bot tokens and all, is a file under /proc.
    let real = tokio::fs::canonicalize(&path).await.unwrap_or(path);
    !real.starts_with("/proc") && real.parent().is_some()
}

fn serve(id: RequestId, call: &Value, launch: &Launch) -> Handling {
    let params = &call["params"];
    let result = match text(&call["method"]) {
        "tools/call" if params["name"] == super::launch::ASK => {
            let asked = &params["arguments"];
            let options = items(&asked["options"]).iter().map(|option| text(option).into()).collect();
            let question = Question { text: text(&asked["question"]).to_owned(), options, several: false };
            return Handling::Ask(TurnEvent::Questions { id, questions: vec![question] });
        }
        "tools/call" => {
            let args = params.get("arguments").cloned().unwrap_or_else(|| json!({}));
            return Handling::Ask(TurnEvent::ToolCall { id, name: text(&params["name"]).to_owned(), args });
        }
        "notifications/cancelled" => return Handling::Cancel(params["requestId"].clone()),
        "initialize" => json!({
            "protocolVersion": params["protocolVersion"],
            "capabilities": { "tools": {} },
            "serverInfo": { "name": super::launch::SERVER, "version": env!("CARGO_PKG_VERSION") },
        }),
        "tools/list" => {
            let listed = launch.tools.iter().map(|tool| {
                // A tool that isn't always loaded costs a model call to find.
                let meta = json!({ "anthropic/alwaysLoad": true });
                json!({ "name": tool.name, "description": tool.description, "inputSchema": tool.schema, "_meta": meta })
            });
            json!({ "tools": listed.collect::<Vec<_>>() })
        }
        method if method == "ping" || call["id"].is_null() => json!({}),
        _ => {
            let error = json!({ "code": -32601, "message": "no such method" });
            return Handling::Respond(
                json!({ "mcp_response": { "jsonrpc": "2.0", "id": call["id"], "error": error } }),
            );
        }
    };
    Handling::Respond(mcp_result(call, result))
}

pub(super) fn mcp_result(call: &Value, result: Value) -> Value {
    json!({ "mcp_response": { "jsonrpc": "2.0", "id": call.get("id").unwrap_or(&json!(0)), "result": result } })
}

/// A reply of the wrong kind for its request is a refusal.
pub(super) fn response(request: &Value, reply: Reply) -> Value {
    if request["subtype"] == "mcp_message" {
        let (said, failed) = match reply {
            Reply::ToolResult(Ok(said)) => (said, false),
            Reply::ToolResult(Err(said)) | Reply::Deny(said) => (said, true),
            Reply::Answers(answers) => (answers.join("\n"), false),
            Reply::Allow => (String::new(), true),
        };
        let result = json!({ "content": [{ "type": "text", "text": said }], "isError": failed });
        return mcp_result(&request["message"], result);
    }
    let mut input = request["input"].as_object().cloned().unwrap_or_default();
    match reply {
        Reply::Allow => {}
        Reply::Answers(answers) if request["tool_name"] == "AskUserQuestion" => {
            let asked =
                items(&request["input"]["questions"]).iter().map(|asked| text(&asked["question"]).to_owned());
            input.insert(
                "answers".into(),
                asked.zip(answers.into_iter().map(Value::from)).collect::<Map<_, _>>().into(),
            );
        }
        Reply::Deny(why) if !why.trim().is_empty() => return json!({ "behavior": "deny", "message": why }),
        _ => return json!({ "behavior": "deny", "message": "Denied." }),
    }
    json!({ "behavior": "allow", "updatedInput": input })
}
