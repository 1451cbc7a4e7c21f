//! The weekly review's picture. Its lettering is pen strokes from `config/glyphs.txt`, so it needs no font.

use chrono::{Datelike, NaiveDate};
use tiny_skia::{
    Color, FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform,
};

use crate::config::Wording;
use crate::say;

const GLYPHS: &str = include_str!("../../config/glyphs.txt");
const WIDTH: f32 = 980.0;
const MARGIN: f32 = 28.0;
/// Where the task bars stand, and how tall the tallest is.
const FLOOR: f32 = 380.0;
const TALLEST: f32 = 290.0;

type Rgb = [u8; 3];
/// The three series match the coloured squares of the legend.
const DONE: Rgb = [52, 168, 96];
const ADDED: Rgb = [84, 160, 232];
const MEETINGS: Rgb = [244, 148, 36];
const INK: Rgb = [44, 50, 60];
const FAINT: Rgb = [140, 147, 158];
const RULE: Rgb = [220, 224, 230];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Day {
    pub date: NaiveDate,
    pub done: u32,
    pub added: u32,
    pub meeting_hours: f32,
}

impl Day {
    /// In tenths, as it is written. Nonsense counts as none.
    fn hours(&self) -> f32 {
        if self.meeting_hours > 0.0 { (self.meeting_hours.min(99.0) * 10.0).round() / 10.0 } else { 0.0 }
    }
}

/// The line of text that goes with the picture.
pub fn legend(days: &[Day], words: &Wording) -> String {
    let meetings = days.iter().any(|day| day.hours() > 0.0);
    say!(words, if meetings { "chart-legend-meetings" } else { "chart-legend" })
}

/// A PNG of tasks done and added each day, above the hours of meetings if there were any.
pub fn week(days: &[Day], words: &Wording) -> Vec<u8> {
    let most_hours = days.iter().map(Day::hours).fold(0.0, f32::max);
    let most_tasks = days.iter().map(|day| day.done.max(day.added)).fold(4, u32::max) as f32;
    let height = if most_hours > 0.0 { 700 } else { 500 };
    let Some(mut canvas) = Pixmap::new(WIDTH as u32, height).map(Canvas) else { return Vec::new() };
    canvas.0.fill(Color::WHITE);
    let column = (WIDTH - 2.0 * MARGIN) / days.len().max(7) as f32;
    let left = (WIDTH - column * days.len() as f32) / 2.0;
    for (index, day) in days.iter().enumerate() {
        let (middle, bar) = (left + column * (index as f32 + 0.5), column * 0.35);
        for (count, side, colour) in [(day.done, -1.0, DONE), (day.added, 1.0, ADDED)] {
            let (x, tall) = (middle + side * (bar / 2.0 + 2.0), TALLEST * count as f32 / most_tasks);
            canvas.bar(x, FLOOR, bar, tall, colour);
            let size = if count < 100 { 24.0 } else { 16.0 };
            canvas.write(
                &count.to_string(),
                x,
                FLOOR - tall - 14.0,
                size,
                if count > 0 { INK } else { FAINT },
            );
        }
        let weekday = say!(words, "weekday", number = day.date.weekday().number_from_monday());
        canvas.write(&weekday, middle, FLOOR + 50.0, 25.0, INK);
        canvas.write(&day.date.day().to_string(), middle, FLOOR + 90.0, 19.0, FAINT);
        if day.hours() > 0.0 {
            let tall = 110.0 * day.hours() / most_hours.max(3.0);
            canvas.bar(middle, 664.0, 2.0 * bar + 4.0, tall, MEETINGS);
            canvas.write(&format!("{}h", day.hours()), middle, 664.0 - tall - 14.0, 22.0, INK);
        }
    }
    // Without meetings, the second rule falls outside the picture.
    for floor in [FLOOR, 664.0] {
        canvas.bar(WIDTH / 2.0, floor + 3.0, WIDTH - 2.0 * MARGIN, 3.0, RULE);
    }
    encoded(&canvas.0).unwrap_or_default()
}

/// Of a picture with nothing transparent. tiny-skia's own encoding takes longer than all the rest of the review.
fn encoded(picture: &Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fastest);
    encoder.write_header()?.write_image_data(picture.data())?;
    Ok(file)
}

struct Canvas(Pixmap);

impl Canvas {
    /// With rounded shoulders.
    fn bar(&mut self, middle: f32, floor: f32, width: f32, height: f32, colour: Rgb) {
        let (left, right, top, round) =
            (middle - width / 2.0, middle + width / 2.0, floor - height, height.min(9.0));
        let mut path = PathBuilder::new();
        path.move_to(left, floor);
        path.line_to(left, top + round);
        path.quad_to(left, top, left + round, top);
        path.line_to(right - round, top);
        path.quad_to(right, top, right, top + round);
        path.line_to(right, floor);
        if let Some(path) = path.finish().filter(|_| height > 0.0) {
            self.0.fill_path(&path, &paint(colour), FillRule::Winding, Transform::identity(), None);
        }
    }

    /// Centred on `middle`, with capitals `size` high.
    fn write(&mut self, text: &str, middle: f32, baseline: f32, size: f32, colour: Rgb) {
        const GAP: f32 = 2.7;
        let (glyphs, scale) = (text.chars().filter_map(glyph).collect::<Vec<_>>(), size / 10.0);
        let mut x = middle - scale * (glyphs.iter().map(|(width, _)| width + GAP).sum::<f32>() - GAP) / 2.0;
        let pen =
            Stroke { width: 1.35, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        for (width, path) in glyphs {
            let place = Transform::from_row(scale, 0.0, 0.0, scale, x, baseline - size);
            self.0.stroke_path(&path, &paint(colour), &pen, place, None);
            x += scale * (width + GAP);
        }
    }
}

fn paint([red, green, blue]: Rgb) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}

fn glyph(character: char) -> Option<(f32, Path)> {
    let mut words = GLYPHS.lines().find_map(|line| line.strip_prefix(character))?.split_whitespace();
    let (width, mut path) = (words.next()?.parse().ok()?, PathBuilder::new());
    while let Some(stroke) = words.next() {
        let mut next = || words.next()?.parse::<f32>().ok();
        let (x, y) = (next()?, next()?);
        match stroke {
            "M" => path.move_to(x, y),
            "L" => path.line_to(x, y),
            "C" => path.cubic_to(x, y, next()?, next()?, next()?, next()?),
            _ => {
                let (across, down) = (next()?, next()?);
                path.push_oval(Rect::from_ltrb(x - across, y - down, x + across, y + down)?);
            }
        }
    }
    Some((width, path.finish()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Language;

    fn days(figures: [(u32, u32, f32); 7]) -> Vec<Day> {
        let dates = NaiveDate::from_ymd_opt(2027, 4, 12).unwrap().iter_days();
        let day = |(date, (done, added, meeting_hours))| Day { date, done, added, meeting_hours };
        dates.zip(figures).map(day).collect()
    }

    fn area(png: &[u8], colour: Rgb) -> f32 {
        let picture = Pixmap::decode_png(png).unwrap();
        picture.pixels().iter().filter(|dot| [dot.red(), dot.green(), dot.blue()] == colour).count() as f32
    }

    #[test]
    fn bars_are_in_proportion_and_every_label_can_be_lettered() {
        let busy = days([
            (3, 5, 2.0),
            (6, 2, 3.5),
            (12, 4, 0.0),
            (7, 1, 4.5),
            (8, 9, 1.0),
            (0, 0, 0.0),
            (6, 0, 0.0),
        ]);
        for language in [Language::Korean, Language::English] {
            let words = Wording::new(language, chrono_tz::UTC);
            let png = week(&busy, &words);
            assert!((area(&png, DONE) / area(&png, ADDED) - 2.0).abs() < 0.1);
            assert!(area(&png, MEETINGS) > 0.0 && png.len() < 100_000);
            let labels: String = (1..=7).map(|number| say!(words, "weekday", number = number)).collect();
            assert!(labels.chars().chain("0123456789.h".chars()).all(|letter| glyph(letter).is_some()));
        }
    }

    #[test]
    fn a_week_without_meetings_leaves_them_out() {
        let (words, idle) = (Wording::new(Language::English, chrono_tz::UTC), days([(0, 0, f32::NAN); 7]));
        assert_eq!(area(&week(&idle, &words), MEETINGS), 0.0);
        assert_eq!(legend(&idle, &words), "🟩 Done · 🟦 Added");
    }
}
