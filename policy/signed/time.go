package signed

import "time"

// Time is an instant and how it was spelled, which a signature covers. It is written to the microsecond.
type Time struct {
	time.Time
	noOffset bool // counts as UTC
}

// At is t as records hold it: in UTC, cut to microseconds.
func At(t time.Time) Time { return Time{Time: t.UTC().Truncate(time.Microsecond)} }

// spell appends the canonical spelling.
func (t Time) spell(out []byte) []byte {
	_, offset := t.Zone()
	if offset%60 != 0 {
		t.Time = t.UTC() // an offset is written without seconds
	}
	// RFC3339 is the layout that the time package formats quickly; the fraction goes in before its offset.
	var buffer [32]byte
	text := t.AppendFormat(buffer[:0], time.RFC3339)
	const clockEnd = len("2006-01-02T15:04:05")
	out = append(out, text[:clockEnd]...)
	if micros := t.Nanosecond() / 1000; micros != 0 {
		out = append(out, '.')
		for unit := 100000; unit > 0; unit /= 10 {
			out = append(out, byte('0'+micros/unit%10))
		}
	}
	if t.noOffset {
		return out
	}
	return append(out, text[clockEnd:]...)
}

// parseTime reads a record's timestamp, in the ISO 8601 spellings that Genesis Mesh's models take.
func parseTime(text string) (Time, bool) {
	s := timeScanner{rest: text}
	day := s.calendarDate(s.number(4, 9999), s.need("-"))
	if s.rest == "" {
		return Time{day, true}, !s.failed
	}
	s.need("Tt _")
	clock := s.units(time.Hour, 23)
	s.need(":")
	clock += s.units(time.Minute, 59)
	if s.take(":") {
		clock += s.units(time.Second, 59) + s.fraction()
	}
	t := Time{day.Add(clock), s.rest == ""}
	if !t.noOffset && !s.take("Zz") {
		sign, offset := s.sign(), s.units(time.Hour, 23)
		s.take(":")
		if offset += s.units(time.Minute, 59); offset != 0 {
			t.Time = t.Add(-sign * offset).In(time.FixedZone("", int(sign*offset/time.Second)))
		}
	}
	return t, s.done()
}

// ParseConstraintTime reads the time of a not_before constraint: an ISO 8601 calendar or week date, extended
// or compact, then optionally a time of day and an offset. No offset means UTC.
func ParseConstraintTime(text string) (time.Time, error) {
	s := timeScanner{rest: text}
	year, extended := s.number(4, 9999), s.take("-")
	var t time.Time
	if s.take("W") {
		t = s.weekDate(year, extended)
	} else {
		t = s.calendarDate(year, extended)
	}
	if s.take("Tt _") {
		t = t.Add(s.clock())
		if s.rest != "" && !s.take("Z") {
			sign, offset := s.sign(), s.clock()
			s.failed = s.failed || offset%time.Second != 0
			t = t.Add(-sign * offset)
		}
	}
	if !s.done() {
		return time.Time{}, refuse("invalid_time", "%s is not a time; write it like 2026-01-01T00:00:00Z", shown(text))
	}
	return t, nil
}
