//! The methods that answer at once, each with Telegram's limits.

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::html;
use super::server::{Refusal, refusal};
use super::world::{TOPIC, World, buttons, items};
use crate::support::form::Attached;
use crate::support::phone::{Place, Shown};

/// Part of Telegram's fixed list.
const REACTIONS: [&str; 10] = ["👀", "👍", "👎", "👌", "✍", "🤔", "🔥", "🎉", "🙏", "❤"];

enum Error {
    /// The bot broke a rule that it could have known.
    Breach(String),
    Refused(Refusal),
}

fn require(holds: bool, otherwise: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Breach(otherwise.to_owned())) }
}

fn bad_request(why: &str) -> Refusal {
    refusal(400, &format!("Bad Request: {why}"))
}

fn refused(why: &str) -> Error {
    Error::Refused(bad_request(why))
}

pub fn call(
    world: &mut World,
    method: &str,
    request: &Value,
    file: Option<Attached>,
) -> Result<Value, Refusal> {
    let outcome = match method {
        "getme" => Ok(world.me()),
        "getwebhookinfo" => {
            let url = if world.webhook { "https://example.com/hook" } else { "" };
            Ok(json!({ "url": url, "has_custom_certificate": false, "pending_update_count": 0 }))
        }
        "sendmessage" => send(world, request),
        "sendphoto" => send_file(world, request, file, "photo", 10 << 20),
        "senddocument" => send_file(world, request, file, "document", 50 << 20),
        "sendmessagedraft" => draft(world, request),
        "editmessagetext" => edit(world, request),
        "setmessagereaction" => react(world, request),
        "sendchataction" => place(world, request).map(|_| json!(true)),
        "answercallbackquery" => {
            require(text(&request["text"]).chars().count() <= 200, "MESSAGE_TOO_LONG").map(|()| json!(true))
        }
        "setmycommands" => set_menu(world, request),
        "getfile" => get_file(world, request),
        _ => Err(Error::Breach("the fake has no such method".to_owned())),
    };
    outcome.map_err(|error| match error {
        Error::Refused(refusal) => refusal,
        Error::Breach(why) => {
            world.violations.push(format!("{method}: {why}"));
            bad_request(&why)
        }
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn place(world: &World, request: &Value) -> Result<Place, Error> {
    match (request["chat_id"].as_i64(), request["message_thread_id"].as_u64()) {
        (Some(chat @ 1..), None) => Ok(Place::Direct(chat as u64)),
        (Some(chat), None) if chat == world.group => Ok(Place::Group),
        (Some(chat), Some(TOPIC)) if chat == world.group => Ok(Place::Thread),
        (Some(chat), _) if Some(chat) == world.old_group => Err(Error::Refused(Refusal {
            parameters: Some(json!({ "migrate_to_chat_id": world.group })),
            ..bad_request("group chat was upgraded to a supergroup chat")
        })),
        (_, Some(_)) => Err(refused("message thread not found")),
        _ => Err(refused("chat not found")),
    }
}

/// The id of the message that `holder` names, if it is in the request's chat.
fn find(world: &World, request: &Value, holder: &Value) -> Option<u64> {
    let in_chat =
        |id: &u64| world.messages.get(id).is_some_and(|found| found["chat"]["id"] == request["chat_id"]);
    holder["message_id"].as_u64().filter(in_chat)
}

/// What a reader would see of a request: its text and its buttons' labels.
fn content(request: &Value) -> Result<(String, Vec<String>), Error> {
    let markup = text(&request["text"]);
    require(markup.len() <= 32_768, "text is too long")?;
    let seen = match request["parse_mode"].as_str() {
        None => markup.to_owned(),
        Some("HTML") => {
            html::read(markup).map_err(|why| Error::Breach(format!("can't parse entities: {why}")))?
        }
        Some(_) => return Err(Error::Breach("the fake has no such parse mode".to_owned())),
    };
    require(!seen.trim().is_empty(), "message text is empty")?;
    require(seen.chars().count() <= 4096, "message is too long")?;
    let mut labels = Vec::new();
    for button in buttons(request) {
        require((1..=64).contains(&text(&button["callback_data"]).len()), "BUTTON_DATA_INVALID")?;
        require(!text(&button["text"]).is_empty(), "a button needs a label")?;
        labels.push(text(&button["text"]).to_owned());
    }
    Ok((seen, labels))
}

fn send(world: &mut World, request: &Value) -> Result<Value, Error> {
    let place = place(world, request)?;
    let (seen, buttons) = content(request)?;
    let reply = &request["reply_parameters"];
    let reply_to = find(world, request, reply);
    if !reply.is_null() && reply_to.is_none() && reply["allow_sending_without_reply"] != true {
        return Err(refused("message to be replied not found"));
    }
    let mut fields = json!({ "text": seen });
    if let Some(keyboard) = request.get("reply_markup") {
        fields["reply_markup"] = keyboard.clone();
    }
    let (id, message) = world.message(world.me(), place, fields);
    let markup = text(&request["text"]).to_owned();
    world.shown.push(Shown { id, place, text: seen, markup, buttons, reply_to, file: None });
    world.drafts_until.remove(&place);
    Ok(message)
}

fn send_file(
    world: &mut World,
    request: &Value,
    file: Option<Attached>,
    kind: &str,
    limit: usize,
) -> Result<Value, Error> {
    let place = place(world, request)?;
    let file = file.filter(|file| file.field == kind);
    let Attached { name, bytes, .. } =
        file.ok_or(Error::Breach(format!("there is no {kind} in the request")))?;
    require(!bytes.is_empty(), "file must be non-empty")?;
    require(bytes.len() <= limit, "file is too big")?;
    let (id, message) = world.message(world.me(), place, json!({}));
    let (text, markup, buttons) = Default::default();
    world.shown.push(Shown { id, place, text, markup, buttons, reply_to: None, file: Some((name, bytes)) });
    world.drafts_until.remove(&place);
    Ok(message)
}

fn draft(world: &mut World, request: &Value) -> Result<Value, Error> {
    let place = place(world, request)?;
    require(matches!(place, Place::Direct(_)), "TEXTDRAFT_PEER_INVALID")?;
    require(request["draft_id"].as_i64().is_some_and(|id| id != 0), "RANDOM_ID_INVALID")?;
    world.drafts.push(content(request)?.0);
    world.drafts_until.insert(place, world.clock.now() + TimeDelta::seconds(30));
    Ok(json!(true))
}

fn edit(world: &mut World, request: &Value) -> Result<Value, Error> {
    place(world, request)?;
    let (seen, buttons) = content(request)?;
    let id = find(world, request, request).ok_or(refused("message to edit not found"))?;
    let shown =
        world.shown.iter_mut().find(|shown| shown.id == id).ok_or(refused("message can't be edited"))?;
    let (message, markup) = (world.messages.get_mut(&id).unwrap(), text(&request["text"]));
    if shown.markup == markup && message["reply_markup"] == request["reply_markup"] {
        return Err(refused("message is not modified: the content and the buttons are the same"));
    }
    message["text"] = json!(seen);
    match request.get("reply_markup") {
        Some(keyboard) => message["reply_markup"] = keyboard.clone(),
        None => drop(message.as_object_mut().unwrap().remove("reply_markup")),
    }
    (shown.text, shown.markup, shown.buttons) = (seen, markup.to_owned(), buttons);
    Ok(message.clone())
}

fn react(world: &mut World, request: &Value) -> Result<Value, Error> {
    place(world, request)?;
    let reactions = items(&request["reaction"]);
    require(reactions.len() <= 1, "REACTIONS_TOO_MANY")?;
    require(
        reactions.iter().all(|reaction| REACTIONS.contains(&text(&reaction["emoji"]))),
        "REACTION_INVALID",
    )?;
    let id = find(world, request, request).ok_or(refused("message to react not found"))?;
    world.reacted_to.retain(|earlier| *earlier != id);
    world.reacted_to.extend(reactions.first().map(|_| id));
    Ok(json!(true))
}

fn set_menu(world: &mut World, request: &Value) -> Result<Value, Error> {
    let commands = items(&request["commands"]);
    require(commands.len() <= 100, "BOT_COMMANDS_TOO_MUCH")?;
    for command in commands {
        let name = text(&command["command"]);
        let spelled = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        require(spelled && (1..=32).contains(&name.len()), "BOT_COMMAND_INVALID")?;
        let description = text(&command["description"]).chars().count();
        require((1..=256).contains(&description), "BOT_COMMAND_DESCRIPTION_INVALID")?;
    }
    world.menu = commands.iter().map(|command| text(&command["command"]).to_owned()).collect();
    Ok(json!(true))
}

fn get_file(world: &World, request: &Value) -> Result<Value, Error> {
    let id = text(&request["file_id"]);
    let size = world.files.get(id).ok_or(refused("invalid file_id"))?.len();
    if size > 20 << 20 {
        return Err(refused("file is too big"));
    }
    Ok(
        json!({ "file_id": id, "file_unique_id": format!("unique-{id}"), "file_size": size, "file_path": format!("files/{id}") }),
    )
}
