//! `config.toml`. Every key is optional, and an unknown one is a mistake.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use chrono_tz::{TZ_VARIANTS, Tz};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use url::Url;

use super::{Language, Mistake, Routines, Secret, Source, nearest};
use crate::chat::{Platform, UserId};

pub const COMMENTED_DEFAULTS: &str = include_str!("../../config/config.toml");

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(deserialize_with = "zone")]
    timezone: Option<Tz>,
    language: Option<Language>,
    pub discord: ChannelConfig,
    pub telegram: ChannelConfig,
    pub imessage: Option<super::IMessageConfig>,
    pub voice: VoiceConfig,
    pub memory: MemoryConfig,
    pub routines: Routines,
    pub weather: super::WeatherConfig,
    pub baseball: super::BaseballConfig,
    #[serde(deserialize_with = "super::calendars::distinct")]
    pub calendars: Vec<super::CalendarConfig>,
    pub things: Option<super::ThingsConfig>,
    pub web: WebConfig,
    pub upkeep: super::UpkeepConfig,
    /// Without it, no model is ever called.
    pub claude: Option<ClaudeConfig>,
    pub channels: BTreeMap<String, super::ChannelPreset>,
    #[serde(skip)]
    pub source: Source,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChannelConfig {
    pub token: Option<Secret>,
    owners: Vec<OwnerId>,
    #[serde(deserialize_with = "web_address")]
    pub api_url: Option<Url>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VoiceConfig {
    pub model: String,
    pub vad_model: String,
    pub languages: Vec<String>,
    #[serde(deserialize_with = "web_address")]
    hub_url: Option<Url>,
}

impl VoiceConfig {
    pub fn hub_url(&self) -> Result<Url, url::ParseError> {
        self.hub_url.clone().map_or_else(|| "https://huggingface.co".parse(), Ok)
    }
}

impl Default for VoiceConfig {
    fn default() -> Self {
        let languages = vec!["ko".into(), "en".into()];
        Self { model: "small".into(), vad_model: "silero".into(), languages, hub_url: None }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClaudeConfig {
    pub command: PathBuf,
    pub env: BTreeMap<String, Secret>,
    /// Whether it gets `HOME`, `PATH` and the like from biseo's environment.
    pub inherit_env: bool,
    /// For work that nobody asked for just now, by Claude Code's own estimate.
    #[serde(deserialize_with = "dollars")]
    pub daily_budget_usd: f64,
    pub timeout_minutes: NonZeroU32,
    pub max_background: NonZeroU32,
    pub approval_minutes: NonZeroU32,
}

impl Default for ClaudeConfig {
    fn default() -> Self {
        let count = |number| NonZeroU32::new(number).unwrap_or(NonZeroU32::MIN);
        Self {
            command: "claude".into(),
            env: BTreeMap::new(),
            inherit_env: true,
            daily_budget_usd: 5.0,
            timeout_minutes: count(45),
            max_background: count(4),
            approval_minutes: count(60),
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WebConfig {
    /// Without it, no port is open until `biseo open`.
    #[serde(deserialize_with = "socket_address")]
    pub listen: Option<SocketAddr>,
    pub hosts: Vec<WebHost>,
}

/// Another name that the listener is reached by: a bare one on its own port, or a proxy's whole address.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct WebHost {
    pub url: Url,
    pub is_bare: bool,
}

impl TryFrom<String> for WebHost {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let is_bare = !written.contains("://");
        let url = Url::parse(&if is_bare { format!("http://{written}") } else { written }).ok();
        url.filter(|url| matches!(url.scheme(), "http" | "https") && url.path() == "/")
            .map(|url| Self { is_bare: is_bare && url.port().is_none(), url })
            .ok_or("a host is a name such as \"mini.example.net\", or an address with no path")
    }
}

fn socket_address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<SocketAddr>, D::Error> {
    let address = SocketAddr::deserialize(deserializer).map(Some);
    address
        .map_err(|_| D::Error::custom("this should be an IP address and a port, such as \"127.0.0.1:8377\""))
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemoryConfig {
    /// Read through [`super::Home::memory`].
    pub(super) path: Option<PathBuf>,
}

impl Config {
    pub fn load(file: &Path) -> Result<Self, Mistake> {
        Self::parse(Source::read(file)?)
    }

    pub fn parse(source: Source) -> Result<Self, Mistake> {
        let mut config: Self = source.parse_toml()?;
        for channel in [&mut config.discord, &mut config.telegram] {
            channel.token.take_if(|token| token.expose().is_empty());
        }
        config.weather.check(&source)?;
        config.imessage.iter().try_for_each(|imessage| imessage.check(&source, config.zone()))?;
        Ok(Self { source, ..config })
    }

    /// A token in the environment wins over the file's.
    pub fn with_tokens_from_env(mut self) -> Self {
        for (name, channel) in
            [("DISCORD_BOT_TOKEN", &mut self.discord), ("TELEGRAM_BOT_TOKEN", &mut self.telegram)]
        {
            let token = std::env::var(name).ok().map(Secret::from).filter(|token| !token.expose().is_empty());
            channel.token = token.or(channel.token.take());
        }
        self
    }

    pub fn tokens(&self) -> impl Iterator<Item = (Platform, &Secret)> {
        let channels = [(Platform::Telegram, &self.telegram), (Platform::Discord, &self.discord)];
        channels.into_iter().filter_map(|(platform, channel)| Some((platform, channel.token.as_ref()?)))
    }

    /// Without one, `biseo run` chats in the terminal.
    pub fn has_channel(&self) -> bool {
        self.tokens().next().is_some() || self.imessage.is_some()
    }

    pub fn zone(&self) -> Tz {
        let from_env = || find_zone(std::env::var("TZ").ok()?.trim_start_matches(':'));
        let from_system = || find_zone(&iana_time_zone::get_timezone().ok()?);
        self.timezone.or_else(from_env).or_else(from_system).unwrap_or(Tz::UTC)
    }

    pub fn language(&self) -> Language {
        self.language
            .or_else(|| Language::try_from(sys_locale::get_locale()?).ok())
            .unwrap_or(Language::English)
    }

    pub fn owners(&self) -> Vec<(Platform, UserId)> {
        let channels = [(Platform::Discord, &self.discord), (Platform::Telegram, &self.telegram)];
        let owners = channels
            .map(|(platform, channel)| channel.owners.iter().map(move |id| (platform, UserId::new(id.0))));
        let by_handle = self.imessage.iter().flat_map(|imessage| imessage.owners(self.zone()));
        owners.into_iter().flatten().chain(by_handle.map(|handle| (Platform::IMessage, handle))).collect()
    }
}

/// Written with or without quotes.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "toml::Value")]
struct OwnerId(u64);

impl TryFrom<toml::Value> for OwnerId {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let id = match value {
            toml::Value::Integer(id) => id.try_into().ok(),
            toml::Value::String(id) => id.trim().parse().ok(),
            _ => None,
        };
        let problem =
            "an owner is a numeric user id, not a name. If you don't know yours, leave this out and pair";
        id.filter(|id| *id > 0).map(Self).ok_or(problem)
    }
}

fn find_zone(name: &str) -> Option<Tz> {
    TZ_VARIANTS.into_iter().find(|zone| zone.name().eq_ignore_ascii_case(name.trim()))
}

/// "Asia/Seoul" for "seoul".
pub fn zone_of_city(city: &str) -> Option<&'static str> {
    let ending = format!("/{}", city.trim().to_lowercase().replace(' ', "_"));
    TZ_VARIANTS.iter().map(|zone| zone.name()).find(|zone| zone.to_lowercase().ends_with(&ending))
}

fn zone<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Tz>, D::Error> {
    let name = String::deserialize(deserializer)?;
    find_zone(&name).map(Some).ok_or_else(|| {
        let guess =
            zone_of_city(&name).or_else(|| nearest(&name, TZ_VARIANTS.iter().map(|zone| zone.name())));
        D::Error::custom(match guess {
            Some(guess) => format!("there is no such time zone. Did you mean \"{guess}\"?"),
            None => "there is no such time zone. Use a name such as \"Asia/Seoul\"".to_owned(),
        })
    })
}

fn dollars<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let amount = f64::deserialize(deserializer).ok().filter(|amount| (0.0..f64::INFINITY).contains(amount));
    amount.ok_or_else(|| D::Error::custom("this should be a number of dollars, such as 5 or 2.5"))
}

pub(super) fn web_address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Url>, D::Error> {
    let url = Url::parse(&String::deserialize(deserializer)?).ok();
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map(Some)
        .ok_or_else(|| D::Error::custom("this should be an address that starts with http:// or https://"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<Config, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Config::load(file.path())
            .map_err(|mistake| Mistake { file: "config.toml".into(), ..mistake }.to_string())
    }

    #[test]
    fn a_mistake_names_the_line_the_key_and_a_fix() {
        let mistakes = [
            "language = \"ko\"\n[telegram]\ntokn = \"1:secret\"",
            "[voice]\nplace = \"Seoul\"",
            "timezone = \"Seoul\"",
            "language = \"fr\"",
            "[discord]\nowners = [\n  \"orla\",\n]",
            "[discord]\nowners = 5",
            "telegram = \"1:secret\"",
            "[telegram]\ntoken = 1:secret",
            "timezone = Asia/Seoul",
            "[telegram]\napi_url = \"localhost:8081\"",
            "[claude]\nmax_background = 0",
            "[upkeep]\nbackups = '7'",
            "[memory]\npath = 1",
            "[calendars]\nname = 'Work'",
            "[[claude]]\ncommand = 'claude'",
            "[weather]\n[voice]\n[weather]",
            "[[calendars]]\nname = 'Work'\nics = 'a'\n[[calendars]]\nname = 'Home'",
        ];
        let said = mistakes.map(|text| load(text).unwrap_err()).join("\n");
        assert!(!said.contains("secret"));
        insta::assert_snapshot!(said, @r#"
        config.toml, line 3, `telegram.tokn`: there is no such key. Did you mean `token`?
        config.toml, line 2, `voice.place`: there is no such key here. Remove it, or use one of: model, vad_model, languages, hub_url
        config.toml, line 1, `timezone`: there is no such time zone. Did you mean "Asia/Seoul"?
        config.toml, line 1, `language`: biseo writes in "ko" or "en". What you speak goes in `voice.languages`
        config.toml, line 2, `discord.owners`: an owner is a numeric user id, not a name. If you don't know yours, leave this out and pair
        config.toml, line 2, `discord.owners`: this should be a list, in [brackets]
        config.toml, line 1, `telegram`: this should be a [section] with keys under it
        config.toml, line 2, `telegram.token`: this value can't be read. Text goes in plain "quotes"
        config.toml, line 1, `timezone`: this value can't be read. Text goes in plain "quotes"
        config.toml, line 2, `telegram.api_url`: this should be an address that starts with http:// or https://
        config.toml, line 2, `claude.max_background`: this should be 1 or more
        config.toml, line 2, `upkeep.backups`: this should be a whole number, with no quotes
        config.toml, line 2, `memory.path`: this should be text, in "quotes"
        config.toml, line 1, `calendars`: this heading takes [[double]] brackets
        config.toml, line 1, `claude`: this heading takes [single] brackets
        config.toml, line 3, `weather`: it is given twice. Remove one, or join the two
        config.toml, line 4, `calendars`: a calendar needs exactly one of `google`, `caldav` and `ics`
        "#);
    }

    #[test]
    fn a_file_as_people_save_it_reads_like_a_clean_one() {
        let text = "\u{feff}timezone = \"asia/seoul\"\r\nlanguage = \"KO-kr\"\r\n[telegram]\r\ntoken = \" 1:a \"\r\nowners = [\"42\", 43]\r\n";
        let config = load(text).unwrap();
        assert_eq!((config.zone(), config.language()), (Tz::Asia__Seoul, Language::Korean));
        assert_eq!(config.owners(), [42, 43].map(|id| (Platform::Telegram, UserId::new(id))));
        assert!(!format!("{config:?}").contains("1:a"));
        assert_eq!(config.telegram.token.unwrap().expose(), "1:a");
    }

    #[test]
    fn every_commented_default_is_a_valid_setting() {
        let settings = COMMENTED_DEFAULTS.lines().filter(|line| !line.starts_with("# "));
        let config =
            load(&settings.map(|line| line.trim_start_matches('#')).collect::<Vec<_>>().join("\n")).unwrap();
        assert_eq!(format!("{:?}", config.routines), format!("{:?}", Routines::default()));
    }
}
