//! `biseo token`: the HTTP gateway's bearer tokens.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Subcommand;
use clap::builder::PossibleValuesParser;

use super::link::{Link, in_words};
use super::output::{print, remark};
use super::requests::{send_all, show};
use crate::actions::{self, Action, CreateToken, ListTokens, RevokeToken};
use crate::config::{Config, Home};
use crate::pipeline::Request;
use crate::store::tokens;

#[derive(Subcommand)]
pub enum Command {
    /// Make a token and print it, once
    #[command(after_help = "Example:\n  biseo token create phone --scope message,braindump --for 30d")]
    Create {
        name: String,
        /// What it may do; everything else is denied
        #[arg(long, required = true, value_delimiter = ',', value_parser = PossibleValuesParser::new(actions::scopes()))]
        scope: Vec<String>,
        /// The one agent or project that it may spawn
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
        /// Such as 15m, 12h or 30d
        #[arg(long = "for", value_name = "TIME", default_value = "1h")]
        lasts: String,
    },
    /// List the tokens that still work
    #[command(after_help = "Example:\n  biseo token list --json")]
    List,
    /// Stop a token from working
    #[command(after_help = "Example:\n  biseo token revoke phone")]
    Revoke { name: String },
}

impl Command {
    pub async fn run(self, home: &Home, config: &Config, json: bool) -> Result<ExitCode> {
        let request = match self {
            Self::List => Request::Look(ListTokens {}.call()),
            Self::Revoke { name } => Request::Do(RevokeToken { name }.call()),
            Self::Create { name, scope, agent, lasts } => {
                let (secret, agent) = (tokens::new_secret(), agent.unwrap_or_default());
                let (hash, scopes) = (tokens::hash(secret.expose()), scope.into_iter().collect());
                let create = Request::Do(CreateToken { name, hash, scopes, agent, lasts }.call());
                match Link::open(home, config).await?.request(create).await? {
                    Ok(reply) if json => {
                        let mut data = reply.data.unwrap_or_default();
                        data["token"] = secret.expose().into();
                        print(data)?;
                    }
                    Ok(reply) => {
                        remark(in_words(&reply));
                        print(secret.expose())?;
                    }
                    // Whatever is on stdout would be taken for the token.
                    Err(reply) if !json => bail!(in_words(&reply)),
                    refused => return Ok(show(&refused, json).map(|()| ExitCode::FAILURE)?),
                }
                return Ok(ExitCode::SUCCESS);
            }
        };
        send_all(vec![request], home, config, json).await
    }
}
