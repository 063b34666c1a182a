package config

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // the one binary must know the zones where the host has no table

	"github.com/pelletier/go-toml/v2/unstable"

	"ncpd/internal/codepage"
	"ncpd/ipx"
)

// Each kind of value checks itself as it is read, so that an error has its line.
// They are structs because the TOML decoder fills plain numbers and strings unasked.

// refuse makes the one kind of error for which the decoder finds the line of an
// unquoted value too.
func refuse(value []byte, format string, args ...any) error {
	return unstable.NewParserError(value, format, args...)
}

// A ServerName is a file server's name, in upper case.
type ServerName struct{ Text string }

var serverName = regexp.MustCompile(`^[A-Z0-9_$#&@!%(){}'^~-][A-Z0-9_$#&@!%(){}'^~.-]{1,46}$`)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (n *ServerName) UnmarshalText(text []byte) error {
	if n.Text = strings.ToUpper(string(text)); !serverName.MatchString(n.Text) {
		return refuse(text, "%q cannot be a server's name: use 2 to 47 letters, digits, hyphens or underscores", text)
	}
	return nil
}

// A VolumeName is a volume's name, in upper case and without its colon.
type VolumeName struct{ Text string }

var volumeName = regexp.MustCompile(`^[A-Z0-9_$#&@!%()-]{2,15}$`)

// UnmarshalText implements [encoding.TextUnmarshaler].
func (n *VolumeName) UnmarshalText(text []byte) error {
	if n.Text = strings.TrimSuffix(strings.ToUpper(string(text)), ":"); !volumeName.MatchString(n.Text) {
		return refuse(text, "%q cannot be a volume's name: use 2 to 15 letters, digits, hyphens or underscores", text)
	}
	return nil
}

// A TimeZone is that of the stations' clocks.
type TimeZone struct{ Location *time.Location }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (z *TimeZone) UnmarshalText(text []byte) (err error) {
	if z.Location, err = time.LoadLocation(string(text)); err != nil || len(text) == 0 {
		return refuse(text, `%q is no time zone: give one such as "Europe/Berlin" or "UTC", with its capitals, or "Local"`, text)
	}
	return nil
}

// A SerialNumber is a server's, in binary-coded decimal.
type SerialNumber struct{ BCD uint32 }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (n *SerialNumber) UnmarshalText(text []byte) error {
	number, err := strconv.ParseUint(string(text), 16, 32)
	if n.BCD = uint32(number); err != nil {
		return refuse(text, `%q is no serial number: give up to eight digits in quotes, such as "01234567"`, text)
	}
	return nil
}

// A CodePage is the stations' code page.
type CodePage struct{ codepage.Page }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *CodePage) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(strings.TrimPrefix(strings.ToLower(string(text)), "cp"))
	if err != nil || n == 0 {
		return refuse(text, "%q is no code page: give its number, such as 437 or 850", text)
	}
	p.Page = codepage.Page(n)
	if err := p.Validate(); err != nil {
		return refuse(text, "%v", err)
	}
	return nil
}

// A Network is an IPX network number, or 0 if none is configured.
type Network struct{ ipx.Network }

// UnmarshalText implements [encoding.TextUnmarshaler]. The digits are always
// hexadecimal, as everywhere in NetWare.
func (n *Network) UnmarshalText(text []byte) error {
	number, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(string(text)), "0x"), 16, 32)
	if n.Network = ipx.Network(number); err != nil || number == 0 || n.Network == ipx.AllNetworks {
		return refuse(text, `%q is no network number: give up to eight hexadecimal digits, from "1" to "FFFFFFFE"`, text)
	}
	return nil
}

// A Frame is a frame type.
type Frame struct {
	Framing ipx.Framing
	Given   bool
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (f *Frame) UnmarshalText(text []byte) error {
	f.Given = true
	if err := f.Framing.UnmarshalText(text); err != nil {
		return refuse(text, "%v", err)
	}
	return nil
}

// A Count is a whole number that is not negative.
type Count struct{ N int }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *Count) UnmarshalText(text []byte) error {
	n, err := strconv.ParseUint(strings.ReplaceAll(string(text), "_", ""), 10, 30)
	if c.N = int(n); err != nil {
		return refuse(text, "%q is no count: give a whole number from 0 to a billion", text)
	}
	return nil
}

// Seconds is a Duration in which a bare number counts seconds, as in LPRng.
type Seconds struct{ time.Duration }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Seconds) UnmarshalText(text []byte) error {
	if n, err := strconv.ParseUint(string(text), 10, 30); err == nil && n > 0 {
		s.Duration = time.Duration(n) * time.Second
		return nil
	}
	return (*Duration)(s).UnmarshalText(text)
}

// A Duration is a length of time, with its unit.
type Duration struct{ time.Duration }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) (err error) {
	spelling, scale := strings.ToLower(string(text)), time.Duration(1)
	if days, ok := strings.CutSuffix(spelling, "d"); ok {
		spelling, scale = days+"h", 24
	}
	const century = 100 * 365 * 24 * time.Hour
	if d.Duration, err = time.ParseDuration(spelling); err != nil || d.Duration < time.Second || d.Duration > century/scale {
		return refuse(text, `%q is no length of time: give a second or more, with its unit, as "90s", "10m", "12h" or "7d"`, text)
	}
	d.Duration *= scale
	return nil
}

// A TimeOfDay is written as "02:30".
type TimeOfDay struct{ Hour, Minute int }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *TimeOfDay) UnmarshalText(text []byte) error {
	parsed, err := time.Parse("15:04", string(text))
	if err != nil {
		return refuse(text, `%q is no time of day: give hours and minutes, as in "02:30"`, text)
	}
	t.Hour, t.Minute = parsed.Hour(), parsed.Minute()
	return nil
}

// Last returns when the clock last showed the time.
func (t TimeOfDay) Last(now time.Time) time.Time {
	on := func(day int) time.Time {
		return time.Date(now.Year(), now.Month(), day, t.Hour, t.Minute, 0, 0, now.Location())
	}
	if today := on(now.Day()); !today.After(now) {
		return today
	}
	return on(now.Day() - 1)
}
