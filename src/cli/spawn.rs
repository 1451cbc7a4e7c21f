//! `biseo agent spawn`, which prints a child's ids at once or its envelope at the end.

use std::process::ExitCode;

use anyhow::Result;

use super::link::{Link, in_words};
use super::output::{print, remark};
use super::requests::show;
use crate::actions::{Action, ShowEnvelope, Spawn};
use crate::chat::Reply;
use crate::pipeline::Request;

pub async fn run(spawn: &Spawn, wait: bool, link: &Link, json: bool) -> Result<ExitCode> {
    // With no service to leave it to, this process sees the run through.
    let stays = wait || matches!(link, Link::Within { .. });
    let request = if stays { Request::Do(spawn.call()) } else { Request::Start(spawn.call()) };
    let mut run = None;
    let mut heard = |reply: &Reply| {
        let ids = reply.data.as_ref().filter(|ids| run.is_none() && ids["run_id"].is_i64());
        run = run.take().or(ids.map(|ids| ids["run_id"].clone()));
        match ids {
            Some(ids) if !wait => drop(print(ids)),
            None if run.is_some() && !reply.text.is_empty() => remark(in_words(reply)),
            _ => {}
        }
    };
    let last = link.request_hearing(request, &mut heard).await?;
    let (Ok(reply) | Err(reply)) = &last;
    heard(reply);
    let answer = match run {
        Some(run) if wait => {
            let answer = link
                .request(Request::Look(ShowEnvelope { run: serde_json::from_value(run)? }.call()))
                .await?;
            show(&answer, true)?;
            let passed =
                |reply: &Reply| reply.data.as_ref().is_some_and(|envelope| envelope["result"] != "fail");
            answer.is_ok_and(|reply| passed(&reply))
        }
        Some(_) => true,
        None => show(&last, json).map(|()| false)?,
    };
    Ok(if answer { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
