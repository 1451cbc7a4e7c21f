//! Getting in and staying up: the set-up, the service, doctor, reloading, backups and pruning.

mod backups;
mod doctor;
mod init;
mod months;
mod service;

use crate::support::eventually;
use crate::support::phone::{Draft, Phone};

/// The first new message that holds `words`.
async fn reply(phone: &dyn Phone, text: &str, words: &str) -> String {
    let before = phone.shown().len();
    phone.send(Draft::text(text));
    eventually(words, || phone.shown().split_off(before).into_iter().find(|shown| shown.text.contains(words)))
        .await
        .text
}

async fn told(phone: &dyn Phone, words: &str) -> String {
    eventually(words, || phone.shown().into_iter().find(|shown| shown.text.contains(words))).await.text
}
