//! What a time phrase says, slot by slot, before any calendar is consulted.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Dawn,
    Morning,
    Midday,
    Afternoon,
    Evening,
    Night,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// Up to 24, which is the midnight that ends the day.
    pub hour: i32,
    pub minute: i32,
    /// False while morning or afternoon is still open.
    pub exact: bool,
}

pub const WORKDAYS: u8 = 0b001_1111;
pub const WEEKEND: u8 = 0b110_0000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Said {
    pub year: Option<i32>,
    pub month: Option<i32>,
    pub day: Option<i32>,
    /// A bit for each day, Monday lowest.
    pub weekdays: Option<u8>,
    /// "This" (0) or "last" (-1) before a weekday or the name of a month. "Ago" is -1 too.
    pub lean: Option<i32>,
    /// A whole week, month or year, counted from this one: "next month".
    pub shift: Option<(i32, Unit)>,
    /// A distance from now: "tomorrow", "in 30 minutes", "two weeks ago".
    pub offset: Option<(i32, Unit)>,
    /// Days to add at the end: "a week from Friday".
    pub plus: Option<i32>,
    /// A stretch that ends today: "the last three days".
    pub recent: Option<(i32, Unit)>,
    /// Whether the end or the start of a week or a month is meant.
    pub end: Option<bool>,
    pub part: Option<Part>,
    pub clock: Option<Clock>,
    pub every: Option<(i32, Unit)>,
}

impl Said {
    /// Both together, unless they fill one slot differently.
    pub fn and(self, other: Self) -> Option<Self> {
        fn one<T: PartialEq>(a: Option<T>, b: Option<T>) -> Option<Option<T>> {
            if a.is_some() && b.is_some() && a != b { None } else { Some(a.or(b)) }
        }
        Some(Self {
            year: one(self.year, other.year)?,
            month: one(self.month, other.month)?,
            day: one(self.day, other.day)?,
            weekdays: [self.weekdays, other.weekdays].into_iter().flatten().reduce(|a, b| a | b),
            lean: one(self.lean, other.lean)?,
            shift: one(self.shift, other.shift)?,
            offset: one(self.offset, other.offset)?,
            plus: one(self.plus, other.plus)?,
            recent: one(self.recent, other.recent)?,
            end: one(self.end, other.end)?,
            part: one(self.part, other.part)?,
            clock: one(self.clock, other.clock)?,
            every: one(self.every, other.every)?,
        })
    }

    /// A speaker corrects only what was wrong: "다음 주 목요일 3시, 아니 금요일" keeps the week and the hour.
    pub fn corrected(self, new: Self) -> Self {
        let (blank, days) = (Self::default(), new.days_only());
        let day = if days == blank {
            self
        } else if self.weekdays.is_some()
            && self.day.is_none()
            && days == (Self { weekdays: new.weekdays, ..blank })
        {
            Self { weekdays: new.weekdays, ..self }
        } else if self.day.is_some() && days == (Self { day: new.day, ..blank }) {
            Self { day: new.day, weekdays: None, ..self }
        } else if matches!(new.shift, Some((_, Unit::Week))) {
            Self { weekdays: new.weekdays.or(self.weekdays), ..new }
        } else {
            new
        };
        let was_pm = self.clock.is_some_and(|clock| clock.exact && clock.hour > 12) && new.clock.is_some();
        let part = new.part.or(self.part).or(was_pm.then_some(Part::Afternoon));
        Self { part, clock: new.clock.or(self.clock), ..day }
    }

    fn days_only(self) -> Self {
        Self { part: None, clock: None, ..self }
    }

    /// Whether it says anything about which day.
    pub fn names_day(self) -> bool {
        Self { every: None, end: None, ..self.days_only() } != Self::default()
    }
}
