package ncp

import (
	"testing"
	"time"
)

func TestTimes(t *testing.T) {
	today := time.Date(2026, 3, 4, 5, 6, 7, 0, time.FixedZone("office", 2*60*60))
	if got := NewTime(today); got != (Time{126, 3, 4, 5, 6, 7}) {
		t.Errorf("NewTime gave %v", got)
	}
	const none = "0001-01-01T00:00:00Z"
	for wire, want := range map[Time]string{
		{126, 12, 31, 23, 59, 58}:       "2026-12-31T23:59:58+02:00",
		{26, 12, 31, 23, 59, 58}:        "2026-12-31T23:59:58+02:00",
		{0, 1, 1, 0, 0, 0}:              "2000-01-01T00:00:00+02:00",
		{79, 1, 1, 0, 0, 0}:             "2079-01-01T00:00:00+02:00",
		{80, 1, 1, 0, 0, 0}:             "1980-01-01T00:00:00+02:00",
		{126, 7, 8, 0xFF, 0xFF, 0xFF}:   "2026-07-08T00:00:00+02:00",
		{0xFF, 0xFF, 0xFF, 18, 30, 255}: "2026-03-04T18:30:00+02:00",
		{126, 13, 1, 24, 0, 0}:          none,
		{}:                              none,
		AtOnce:                          none,
	} {
		if got := wire.On(today).Format(time.RFC3339); got != want {
			t.Errorf("%v is %s, want %s", wire, got, want)
		}
	}
}
