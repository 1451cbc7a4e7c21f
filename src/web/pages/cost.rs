//! What models have cost, per day and agent.

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::{Days, NaiveDate};
use maud::{Html, html};

use crate::agents::runs;
use crate::web::view::{View, dollars, text};
use crate::when;

const DAYS: u64 = 14;
/// The stylesheet has this many colours, and the cheapest agents share the last.
const COLOURS: usize = 6;

/// Dollars for each agent.
type Spending = BTreeMap<String, f64>;

pub fn page(view: &mut View<'_, '_>) -> Result<Html> {
    let (zone, mut days, mut totals) = (view.cx.wording.zone, Vec::new(), Spending::new());
    for day in (0..DAYS).rev().map(|ago| view.cx.today() - Days::new(ago)) {
        let spent = runs::spent_by_agent(
            view.cx.db,
            when::end_of_day(day - Days::new(1), zone)..when::end_of_day(day, zone),
        )?;
        spent.iter().for_each(|(agent, cost)| *totals.entry(agent.clone()).or_default() += cost);
        days.push((day, Spending::from_iter(spent)));
    }
    let mut agents: Vec<(&String, &f64)> = totals.iter().collect();
    agents.sort_by(|a, b| b.1.total_cmp(a.1));
    let names: Vec<&String> = agents.iter().map(|(name, _)| *name).collect();
    let today = |agent: &str| days.last().and_then(|(_, spent)| spent.get(agent)).map_or(0.0, |cost| *cost);
    Ok(html! {
        div #cost data-live {
            @if totals.is_empty() { (view.empty("web-nothing-spent")) } @else {
                section.card {
                    h3 { (text!(view, "web-spent-lately", days = DAYS, dollars = dollars(totals.values().sum()))) }
                    (chart(view, &days, &names))
                }
                table {
                    thead { tr { th { (text!(view, "web-agent")) } th { (text!(view, "web-today")) } th { (text!(view, "web-days", days = DAYS)) } } }
                    tbody { @for (index, (agent, total)) in agents.iter().enumerate() {
                        tr { th scope="row" { span.swatch.(colour(index)) {} (agent) } td { (dollars(today(agent))) } td { (dollars(**total)) } }
                    } }
                }
                p.meta { (text!(view, "web-cost-note")) }
            }
        }
    })
}

fn colour(index: usize) -> String {
    format!("colour-{}", index.min(COLOURS - 1))
}

/// Laid out in percentages, so that it fits any width and its text keeps its size.
fn chart(view: &View<'_, '_>, days: &[(NaiveDate, Spending)], agents: &[&String]) -> Html {
    let most = days.iter().map(|(_, spent)| spent.values().sum()).fold(0.02, f64::max);
    let power = 10f64.powf(most.log10().floor());
    let top =
        [2.0, 4.0, 6.0].map(|step| step * power).into_iter().find(|top| most <= *top).unwrap_or(10.0 * power);
    let (percent, width) = (|share: f64| format!("{:.2}%", share * 100.0), 1.0 / days.len() as f64);
    html! {
        svg.chart role="img" aria-label=(text!(view, "web-chart")) {
            @for share in [0.0, 0.5, 1.0] {
                line x1="0" x2="100%" y1=(percent(1.0 - share)) y2=(percent(1.0 - share)) {}
                text x="-8" y=(percent(1.0 - share)) dy="4" text-anchor="end" { (dollars(top * share)) }
            }
            @for (column, (day, spent)) in days.iter().enumerate() {
                @let left = column as f64 * width;
                @for (index, agent) in agents.iter().enumerate() {
                    @if let Some(cost) = spent.get(*agent) {
                        @let stacked: f64 = agents.iter().take(index + 1).filter_map(|below| spent.get(*below)).sum();
                        rect.(colour(index)) x=(percent(left + width * 0.15)) width=(percent(width * 0.7))
                            y=(percent(1.0 - stacked / top)) height=(percent(cost / top)) {
                            title { (day.to_string()) " · " (agent) " · " (dollars(*cost)) }
                        }
                    }
                }
                text.day.minor[(days.len() - column) % 3 != 1] x=(percent(left + width / 2.0)) y="100%" dy="20" text-anchor="middle" {
                    (day.format("%-m/%-d").to_string())
                }
            }
        }
    }
}
