package golden

import (
	"strings"
	"time"
)

// eachMoment visits the dates in a text, with or without a time.
func eachMoment(s string, visit func(start int, m *moment)) {
	for i := 0; i < len(s); {
		if !isDigit(s[i]) && !isLetter(s[i]) {
			i++
			continue
		}
		if m, ok := momentAt(s, i); ok {
			found := m // only one that is found goes to the heap
			visit(i, &found)
			i = m.end
			continue
		}
		for digits := isDigit(s[i]); i < len(s) && (digits && isDigit(s[i]) || !digits && isLetter(s[i])); {
			i++
		}
	}
}

// momentAt reads the valid date that starts at an index, and the time after it.
// A parser by hand is used as a log has one on each line, and as where a time
// ends depends on what follows it.
func momentAt(s string, start int) (moment, bool) {
	c := cursor{text: s, at: start}
	if c.weekday() {
		if m, ok := c.moment(); ok {
			return m, true
		}
		c.at = start // "mar" is a month too
	}
	return c.moment()
}

// day is a date as it is written. Without a year, one may follow the time.
type day struct {
	year, month, day int64
	swappable        bool // the month and the day may be the other way round
	named            bool // the month is a word
}

func (c *cursor) moment() (moment, bool) {
	d, ok := c.date()
	if !ok {
		return moment{}, false
	}
	m := moment{end: c.at}
	iso := c.take("T")
	joined := iso || c.take(joiners...) || d.named && c.take(":") || strings.HasSuffix(c.text[:c.at], "日")
	if !joined {
		return m.on(d, 0)
	}
	clock, ok := c.clock(&m)
	if !ok {
		return m.on(d, 0)
	}
	m.hasClock = true
	c.attachedZone(&m, iso)
	m.clockEnd = c.at
	clock = c.halfOfDay(clock)
	c.spacedZone(&m, d.named)
	if d.year == 0 && m.hasSeconds {
		d.year = c.lateYear()
	}
	m.end = c.at
	return m.on(d, clock)
}

// on completes a moment, unless its date does not exist.
func (m moment) on(d day, clock time.Duration) (moment, bool) {
	add := func(month, day int64) {
		t := time.Date(int(d.year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
		if int64(t.Month()) == month && int64(t.Day()) == day {
			m.walls = append(m.walls, t.Add(clock))
		}
	}
	add(d.month, d.day)
	if d.swappable {
		add(d.day, d.month)
	}
	return m, len(m.walls) > 0 && (d.year > 0 || d.named && m.hasSeconds || !d.named && m.hasClock)
}

func (c *cursor) date() (d day, ok bool) {
	start := c.at
	first, isNumber := c.number(1, 4)
	switch {
	case !isNumber:
		return c.monthFirst()
	case c.at-start == 4:
		return c.yearFirst(first)
	case c.at-start == 3:
		return d, false
	}
	afterFirst := c.at
	if d, ok = c.yearLast(first); ok {
		return d, true
	}
	c.at = afterFirst
	return c.dayThenName(first)
}

// dateMarks follow the year, the month and the day.
var dateMarks = [][3]string{{"-", "-"}, {"/", "/"}, {". ", ". ", "."}, {".", "."}, {"年", "月", "日"}, {"년 ", "월 ", "일"}}

// yearFirst reads the rest of 2026-01-05, 2026/1/5, 2026. 1. 5. or 2026年1月5日.
func (c *cursor) yearFirst(year int64) (d day, ok bool) {
	d.year = year
	for _, marks := range dateMarks {
		if !c.take(marks[0]) {
			continue
		}
		if d.month, ok = c.number(1, 2); !ok || !c.take(marks[1]) {
			return d, false
		}
		d.day, ok = c.number(1, 2)
		return d, ok && c.take(marks[2])
	}
	return d, false
}

// yearLast reads the rest of 1/5/2026, 05.01.26 or 05-01-2026.
func (c *cursor) yearLast(first int64) (d day, ok bool) {
	start := c.at
	if !c.take("/", ". ", ".", "-") {
		return d, false
	}
	mark := c.text[start:c.at]
	d = day{month: first, swappable: true}
	if d.day, ok = c.number(1, 2); !ok || !c.take(mark) {
		return d, false
	}
	d.year, ok = c.year()
	return d, ok
}

// dayThenName reads the rest of 5 January 2026, 05/Jan/2026 or 5 de enero de 2026.
func (c *cursor) dayThenName(first int64) (d day, ok bool) {
	d = day{day: first, named: true}
	c.take("st", "nd", "rd", "th", "er", ".")
	if !c.take(" de ", " of ", " ", "-", "/") {
		return d, false
	}
	if d.month = c.month(); d.month == 0 || !c.take(" de ", ", ", " ", "-", "/") {
		return d, false
	}
	d.year, ok = c.year()
	return d, ok
}

// monthFirst reads January 5th, 2026, and the Jan  5 of a log, which has no year.
func (c *cursor) monthFirst() (d day, ok bool) {
	d = day{month: c.month(), named: true}
	if d.month == 0 || !c.take("  ", " ") {
		return d, false
	}
	if d.day, ok = c.number(1, 2); !ok {
		return d, false
	}
	c.take("st", "nd", "rd", "th")
	afterDay := c.at
	c.take(", ", " ")
	if d.year, ok = c.number(4, 4); !ok {
		c.at = afterDay
	}
	return d, true
}

func (c *cursor) year() (int64, bool) {
	if year, ok := c.number(4, 4); ok {
		return year, true
	}
	year, ok := c.number(2, 2)
	return 2000 + year, ok
}

// lateYear reads the year of "Mon Jan  5 09:00:00 2026", or returns 0.
func (c *cursor) lateYear() int64 {
	start := c.at
	if c.take(" ") {
		if year, ok := c.number(4, 4); ok && year >= 1970 && year < 2100 {
			return year
		}
	}
	c.at = start
	return 0
}

func (c *cursor) clock(m *moment) (time.Duration, bool) {
	afternoon := c.take("下午", "午後", "오후 ")
	c.take("上午", "午前", "오전 ")
	hour, ok := c.number(1, 2)
	if !ok || hour > 23 || !c.take(":") {
		return 0, false
	}
	minute, ok := c.number(2, 2)
	if !ok || minute > 59 {
		return 0, false
	}
	if afternoon {
		hour = hour%12 + 12
	}
	var second int64
	if c.takeBeforeDigit(":") {
		if second, ok = c.number(2, 2); !ok || second > 59 {
			return 0, false
		}
		m.hasSeconds = true
		c.fraction()
	}
	return time.Duration(hour*3600+minute*60+second) * time.Second, true
}

// fraction skips the part of a second. After a comma, digits are rather the next
// column, unless they are a log's milliseconds or a zone follows them.
func (c *cursor) fraction() {
	start := c.at
	if c.takeBeforeDigit(".") {
		c.digits()
		return
	}
	if !c.takeBeforeDigit(",") {
		return
	}
	count := c.digits()
	ahead := *c
	ahead.attachedZone(&moment{hasSeconds: true}, true)
	zoned := ahead.at > c.at && (c.text[c.at] == 'Z' || ahead.at-c.at > len("+01"))
	inLog := count == 3 && ahead.take(" ", "]", ": ")
	if !zoned && !inLog {
		c.at = start
	}
}

// attachedZone reads Z or +01:00. In "09:00-10:00" the second time ends a range.
func (c *cursor) attachedZone(m *moment, iso bool) {
	switch {
	case c.take("Z"):
		m.hasZone = true
	case iso || m.hasSeconds || strings.HasPrefix(c.rest(), "+"):
		c.offset(m)
	}
}

// offset reads +01, +0100 or +01:00, if a place on Earth can have it.
func (c *cursor) offset(m *moment) bool {
	start := c.at
	west := c.take("-")
	if !west && !c.take("+") {
		return false
	}
	var hours, minutes int64
	both, ok := c.number(4, 4)
	if ok {
		hours, minutes = both/100, both%100
	} else if hours, ok = c.number(2, 2); ok && c.takeBeforeDigit(":") {
		minutes, ok = c.number(2, 2)
	}
	if !ok || hours > 14 || west && hours > 12 || minutes%15 != 0 || minutes > 45 || c.takeBeforeDigit(":") {
		c.at = start
		return false
	}
	m.hasZone = true
	m.offset = time.Duration(hours*60+minutes) * time.Minute
	if west {
		m.offset = -m.offset
	}
	return true
}

// halfOfDay reads AM or PM, and returns the time on a clock of 24 hours.
func (c *cursor) halfOfDay(clock time.Duration) time.Duration {
	const half = 12 * time.Hour
	start := c.at
	c.take(" ", "\u202f", "\u00a0")
	switch {
	case clock >= half+time.Hour:
	case c.takeWord("AM", "am", "a.m.", "a. m.", "a.\u00a0m."):
		return clock % half
	case c.takeWord("PM", "pm", "p.m.", "p. m.", "p.\u00a0m."):
		return clock%half + half
	}
	c.at = start
	return clock
}

// spacedZone reads " +0100", " UTC", both, or " GMT+0100 (Central European Time)".
func (c *cursor) spacedZone(m *moment, namedMonth bool) {
	start := c.at
	// After a date in digits, " -1200" is rather an amount.
	likely := namedMonth || strings.HasPrefix(c.rest(), " +0") || strings.HasPrefix(c.rest(), " -0")
	ahead := *m
	if !m.hasZone && likely && c.take(" ") && c.offset(&ahead) && c.at-start >= len(" +0100") {
		*m = ahead
		start = c.at
	}
	c.at = start
	if !c.take(" ") {
		return
	}
	name := c.word()
	hours, known := zones[name]
	if !known {
		c.at = start
		return
	}
	if !m.hasZone {
		m.hasZone = true
		m.offset = time.Duration(hours * float64(time.Hour))
	}
	if hours != 0 {
		return
	}
	if !c.offset(m) {
		c.shortOffset(m)
	} else if end := strings.IndexByte(c.rest(), ')'); end > 0 && end < 60 && strings.HasPrefix(c.rest(), " (") {
		c.at += end + 1
	}
}

// shortOffset reads the rest of GMT+1.
func (c *cursor) shortOffset(m *moment) {
	sign := time.Hour
	if c.takeBeforeDigit("-") {
		sign = -sign
	} else if !c.takeBeforeDigit("+") {
		return
	}
	if hours, ok := c.number(1, 1); ok {
		m.offset = sign * time.Duration(hours)
	} else {
		c.at--
	}
}

func (c *cursor) weekday() bool {
	start := c.at
	if weekdays[strings.ToLower(c.word())] > 0 && c.take("., ", ". ", ", ", " ") {
		return true
	}
	c.at = start
	return false
}

// month reads a month's name, and returns its number or 0.
func (c *cursor) month() int64 {
	month := months[strings.ToLower(c.word())]
	c.take(".")
	return month
}
