package account

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const slotsADay = 48

// Hours has a bit for each half hour of the week in which a user may log in,
// from Sunday midnight and from the low bit.
type Hours [7 * slotsADay / 8]byte

// AnyHour allows them all.
func AnyHour() Hours { return Hours(bytes.Repeat([]byte{0xFF}, len(Hours{}))) }

func (h Hours) has(slot int) bool { return h[slot/8]>>(slot%8)&1 != 0 }

func (h Hours) allow(t time.Time) bool {
	return h.has(int(t.Weekday())*slotsADay + t.Hour()*2 + t.Minute()/30)
}

var (
	dayNames = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}
	period   = regexp.MustCompile(`^(\w{3})(?:-(\w{3}))?(?: (\d\d?)(?::([03]0))?-(\d\d?)(?::([03]0))?)?$`)
)

// ParseHours reads "any", "none", or periods such as "Mon-Fri 8:00-18:30, Sat".
// One that ends before it starts runs past midnight.
func ParseHours(text string) (h Hours, err error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "any":
		return AnyHour(), nil
	case "none":
		return h, nil
	}
	for part := range strings.SplitSeq(text, ",") {
		if !h.add(period.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(part), " ")))) {
			return h, fmt.Errorf(`%q is no period: give days and whole or half hours, as in "Mon-Fri 8:00-18:30, Sat", or "any"`, strings.TrimSpace(part))
		}
	}
	return h, nil
}

func (h *Hours) add(match []string) bool {
	if match == nil {
		return false
	}
	slot := func(hour, minute string) int {
		h, _ := strconv.Atoi(hour)
		m, _ := strconv.Atoi(minute)
		return h*2 + m/30
	}
	first, last := slices.Index(dayNames, match[1]), slices.Index(dayNames, match[2])
	if match[2] == "" {
		last = first
	}
	from, to := slot(match[3], match[4]), slot(match[5], match[6])
	if first < 0 || last < 0 || from >= slotsADay || to > slotsADay {
		return false
	}
	if to <= from {
		to += slotsADay
	}
	for day := first; day <= first+(last-first+7)%7; day++ {
		for at := day*slotsADay + from; at < day*slotsADay+to; at++ {
			h[at/8%len(h)] |= 1 << (at % 8)
		}
	}
	return true
}

// String returns the hours as ParseHours reads them.
func (h Hours) String() string {
	switch h {
	case AnyHour():
		return "any"
	case Hours{}:
		return "none"
	}
	var periods []string
	for day := range 7 {
		for from := 0; from < slotsADay; from++ {
			to := from
			for to < slotsADay && h.has(day*slotsADay+to) {
				to++
			}
			if to > from {
				periods = append(periods, fmt.Sprintf("%.3s %d:%02d-%d:%02d", time.Weekday(day), from/2, from%2*30, to/2, to%2*30))
			}
			from = to
		}
	}
	return strings.Join(periods, ", ")
}
