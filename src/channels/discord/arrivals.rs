//! Turns Discord's messages and interactions into arrivals.

use serde::Deserialize;
use serde_json::{Value, json};
use serenity::all::{
    self as discord, ChannelId, Interaction, InteractionContext, MessageReferenceKind, MessageType,
};

use super::download::Locator;
use super::time_of;
use crate::chat::{Address, Arrival, Attachment, AttachmentKind, Message, MessageId, Platform, Said, UserId};

/// What biseo reads of a message, and what serenity insists on.
const ESSENTIALS: &[&str] = &[
    "id",
    "channel_id",
    "guild_id",
    "author",
    "webhook_id",
    "type",
    "content",
    "attachments",
    "mentions",
    "message_reference",
    "message_snapshots",
    "timestamp",
    "tts",
    "pinned",
    "mention_everyone",
    "mention_roles",
];

/// Discord adds to its messages faster than serenity does, so a strange part costs only that part. A message
/// that loses its files this way still arrives, and the owner hears that it could not be read.
pub fn read(mut message: Value) -> Option<discord::Message> {
    let error = match discord::Message::deserialize(&message) {
        Ok(message) => return Some(message),
        Err(error) => error,
    };
    tracing::warn!("a Discord message has a part that can't be read: {error}");
    message.as_object_mut()?.retain(|field, _| ESSENTIALS.contains(&field.as_str()));
    ["embeds", "message_snapshots", "attachments"].into_iter().find_map(|part| {
        message[part] = json!([]);
        discord::Message::deserialize(&message).ok()
    })
}

/// For an interaction with a strange part: keeps what biseo reads, with blanks for what serenity insists on.
pub fn salvage(whole: &Value) -> Option<Interaction> {
    let mut bare = json!({
        "user": whole.pointer("/member/user").unwrap_or(&whole["user"]), "message": discord::Message::default(),
        "version": 1, "locale": "", "entitlements": [], "attachment_size_limit": 0,
    });
    for field in ["id", "application_id", "type", "token", "data", "channel_id", "guild_id", "context"] {
        bare[field] = whole[field].clone();
    }
    let unreadable = |error: &_| tracing::warn!("a Discord command or button press can't be read: {error}");
    Interaction::deserialize(bare).inspect_err(unreadable).ok()
}

/// None for whatever no person said: our own messages, other bots', pins and thread notices.
pub fn from_message(message: &discord::Message, bot: discord::UserId, direct: bool) -> Option<Arrival> {
    let spoken = matches!(message.kind, MessageType::Regular | MessageType::InlineReply);
    if !spoken || message.author.bot || message.webhook_id.is_some() {
        return None;
    }
    let reference = message.message_reference.as_ref();
    let forwarded = reference.is_some_and(|reference| reference.kind == MessageReferenceKind::Forward);
    let quoted = message.message_snapshots.iter().map(|snapshot| snapshot.content.as_str());
    let parts = std::iter::once(without_mention(&message.content, bot)).chain(quoted);
    let said = Said::Message(Message {
        id: Some(MessageId::new(message.id)),
        text: parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"),
        forwarded,
        attachments: files(message).map(|file| attachment(message, file)).collect(),
        reply_to: reference.filter(|_| !forwarded).and_then(|reply| reply.message_id).map(MessageId::new),
    });
    Some(arrival(bot, message.channel_id, message.id.get(), direct, message.author.id, said))
}

/// None for the kinds of interaction that biseo never asks for.
pub fn from_interaction(interaction: &Interaction, bot: discord::UserId) -> Option<Arrival> {
    let (chat, server, context, user, said) = match interaction {
        Interaction::Command(command) => {
            let argument = command.data.options.iter().find_map(|option| option.value.as_str());
            let text = format!("/{} {}", command.data.name, argument.unwrap_or_default());
            let said = Said::Message(Message { text: text.trim_end().to_owned(), ..Message::default() });
            (command.channel_id, command.guild_id, command.context, command.user.id, said)
        }
        Interaction::Component(press) => {
            let said = Said::Press(press.data.custom_id.clone());
            (press.channel_id, press.guild_id, press.context, press.user.id, said)
        }
        _ => return None,
    };
    let direct = server.is_none() && context != Some(InteractionContext::PrivateChannel);
    Some(arrival(bot, chat, interaction.id().get(), direct, user, said))
}

/// A message's own files, and those of what it forwards.
pub fn files(message: &discord::Message) -> impl Iterator<Item = &discord::Attachment> {
    let forwarded = message.message_snapshots.iter().flat_map(|snapshot| &snapshot.attachments);
    message.attachments.iter().chain(forwarded)
}

fn arrival(
    bot: discord::UserId,
    chat: ChannelId,
    id: u64,
    direct: bool,
    sender: discord::UserId,
    said: Said,
) -> Arrival {
    Arrival {
        key: format!("discord:{bot}:{chat}:{id}"),
        address: Address::new(Platform::Discord, chat),
        direct,
        sender: UserId::new(sender),
        sent_at: time_of(id),
        said,
    }
}

fn without_mention(text: &str, bot: discord::UserId) -> &str {
    let mentions = [format!("<@{bot}>"), format!("<@!{bot}>")];
    mentions.iter().find_map(|mention| text.trim_start().strip_prefix(mention)).map_or(text, str::trim_start)
}

fn attachment(message: &discord::Message, file: &discord::Attachment) -> Attachment {
    let is = |family| file.content_type.as_deref().is_some_and(|kind| kind.starts_with(family));
    let kind = if file.waveform.is_some() || is("audio/") {
        AttachmentKind::Voice
    } else if file.width.is_some() && is("image/") {
        AttachmentKind::Picture
    } else {
        AttachmentKind::File
    };
    let locator =
        Locator { chat: message.channel_id, message: message.id, file: file.id, url: file.url.clone() };
    Attachment {
        kind,
        name: Some(file.filename.clone()),
        size: Some(file.size.into()),
        locator: json!(locator).to_string(),
    }
}
