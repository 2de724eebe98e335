package signed

import (
	"strings"
	"time"
)

// A timeScanner remembers a failure, so that a grammar reads straight through and is checked once.
type timeScanner struct {
	rest   string
	failed bool
}

func (s *timeScanner) done() bool { return !s.failed && s.rest == "" }

func (s *timeScanner) atDigit() bool { return s.rest != "" && isDigit(s.rest[0]) }

func (s *timeScanner) take(anyOf string) bool {
	if s.rest == "" || strings.IndexByte(anyOf, s.rest[0]) < 0 {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *timeScanner) need(anyOf string) bool {
	s.failed = !s.take(anyOf) || s.failed
	return !s.failed
}

func (s *timeScanner) number(width, largest int) int {
	n := 0
	for range width {
		if !s.atDigit() {
			s.failed = true
			return 0
		}
		n, s.rest = n*10+int(s.rest[0]-'0'), s.rest[1:]
	}
	s.failed = s.failed || n > largest
	return n
}

func (s *timeScanner) units(unit time.Duration, largest int) time.Duration {
	return unit * time.Duration(s.number(2, largest))
}

func (s *timeScanner) sign() time.Duration {
	if s.take("-") {
		return -1
	}
	s.need("+")
	return 1
}

// fraction drops digits beyond the sixth.
func (s *timeScanner) fraction() (sum time.Duration) {
	if !s.take(".,") {
		return 0
	}
	s.failed = s.failed || !s.atDigit()
	for micros := time.Duration(100000); s.atDigit(); micros /= 10 {
		sum += time.Duration(s.number(1, 9)) * micros * time.Microsecond
	}
	return sum
}

// clock reads hours, then optionally minutes, seconds and a fraction, with colons throughout or with none.
func (s *timeScanner) clock() time.Duration {
	sum := s.units(time.Hour, 23)
	extended := s.take(":")
	if !extended && !s.atDigit() {
		return sum
	}
	sum += s.units(time.Minute, 59)
	if extended && s.take(":") || !extended && s.atDigit() {
		sum += s.units(time.Second, 59) + s.fraction()
	}
	return sum
}

func (s *timeScanner) calendarDate(year int, extended bool) time.Time {
	month := time.Month(s.number(2, 12))
	if extended {
		s.need("-")
	}
	date := time.Date(year, month, s.number(2, 31), 0, 0, 0, 0, time.UTC)
	s.failed = s.failed || year == 0 || date.Month() != month
	return date
}

func (s *timeScanner) weekDate(year int, extended bool) time.Time {
	week, weekday := s.number(2, 53), 1
	if extended && s.take("-") || !extended && s.atDigit() {
		weekday = s.number(1, 7)
	}
	inFirstWeek := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)
	sinceMonday := (int(inFirstWeek.Weekday()) + 6) % 7
	date := inFirstWeek.AddDate(0, 0, (week-1)*7+weekday-1-sinceMonday)
	_, actualWeek := date.ISOWeek()
	s.failed = s.failed || year == 0 || date.Year() > 9999 || weekday == 0 || actualWeek != week
	return date
}
