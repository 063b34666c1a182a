package ncp

import "time"

// A Time is NetWare's six bytes of local time: year, month, day, hour,
// minute, second.
type Time [6]byte

// AtOnce is the target time of a job that need not wait.
var AtOnce = Time{0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF}

// NewTime returns t's wall clock, with the year counted from 1900.
func NewTime(t time.Time) Time {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return Time{byte(year - 1900), byte(month), byte(day), byte(hour), byte(minute), byte(second)}
}

// On returns the moment that t names in today's time zone, or the zero time if
// it names none. Years below 80 count from 2000, as some clients write them.
// Programs set the date and the clock apart, so either may be missing: the
// date is then today's, and the clock midnight.
func (t Time) On(today time.Time) time.Time {
	hasDate := t[1] >= 1 && t[1] <= 12 && t[2] >= 1 && t[2] <= 31
	hasClock := t[3] < 24 && t[4] < 60 && t != Time{}
	if !hasDate && !hasClock {
		return time.Time{}
	}
	year, month, day := today.Date()
	if hasDate {
		year, month, day = 1900+int(t[0]), time.Month(t[1]), int(t[2])
		if t[0] < 80 {
			year += 100
		}
	}
	var hour, minute, second int
	if hasClock {
		hour, minute = int(t[3]), int(t[4])
		if t[5] < 60 {
			second = int(t[5])
		}
	}
	return time.Date(year, month, day, hour, minute, second, 0, today.Location())
}
