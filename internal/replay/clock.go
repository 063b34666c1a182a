package replay

import (
	"slices"
	"time"

	"ncpd/internal/calls"
	"ncpd/ncp"
	"ncpd/qms"
)

const (
	// recordingSlack covers what was made just before the first packet.
	recordingSlack = time.Minute
	anyZone        = 14 * time.Hour
	// fileSlack is how far a file's time may lag behind the clock.
	fileSlack = 50 * time.Millisecond
)

// A clock relates the recorded server's time to the live one's. Wall clocks are held as if in UTC.
type clock struct {
	location *time.Location
	started  time.Time // the replay
	start    time.Time // the recording
	ahead    time.Duration
	known    bool // whether the recorded server has shown its clock

	targets  map[ncp.Time]ncp.Time // jobs' recorded target times, by their live ones
	deferred []deferral            // in the order in which they fall due
}

type deferral struct {
	live ncp.Time
	due  time.Time // in the recording
}

func newClock(p *plan, started time.Time, location *time.Location) clock {
	c := clock{location: location, started: started, start: p.start, targets: map[ncp.Time]ncp.Time{}}
	c.ahead = c.wall(p.start).Sub(p.start)
	for _, server := range []*recordedServer{p.overIP, p.overIPX} {
		if server != nil && server.showedClock {
			c.ahead, c.known = server.clock, true
		}
	}
	return c
}

func (c *clock) wall(t time.Time) time.Time {
	_, offset := t.In(c.location).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func within(f calls.Value, from, to time.Time) bool {
	wall, step := f.Wall()
	return step > 0 && wall.Add(step).After(from) && !wall.After(to)
}

// bothRecent reports whether each field shows a time during its own run.
func (c *clock) bothRecent(recorded, live calls.Value, now time.Time) bool {
	slack := recordingSlack
	if !c.known {
		slack = anyZone
	}
	return within(recorded, c.start.UTC().Add(c.ahead-slack), now.UTC().Add(c.ahead+slack)) &&
		within(live, c.wall(c.started).Add(-fileSlack), c.wall(time.Now()))
}

// farTarget is where deferred jobs are parked: later than any replay, and within NetWare's years.
var farTarget = time.Date(2100, time.January, 1, 0, 0, 0, 0, time.UTC)

// shift rewrites a job's target time, so that the job is due when the
// recording's clock says so, and not the host's.
func (c *clock) shift(target []byte, now time.Time) {
	recorded, wall := ncp.Time(target), now.UTC().Add(c.ahead)
	due := recorded.On(wall)
	if due.IsZero() {
		return
	}
	live := c.standIn(recorded, due.After(wall))
	if due.After(wall) {
		d := deferral{live, due.Add(-c.ahead)}
		at, _ := slices.BinarySearchFunc(c.deferred, d, func(a, b deferral) int { return a.due.Compare(b.due) })
		c.deferred = slices.Insert(c.deferred, at, d)
	}
	copy(target, live[:])
}

// standIn returns a time, long past or far ahead, that replies may show for a recorded one.
func (c *clock) standIn(recorded ncp.Time, waits bool) ncp.Time {
	base := farTarget.AddDate(-110, 0, 0)
	if waits {
		base = farTarget
	}
	live := ncp.NewTime(base.Add(time.Duration(len(c.targets)) * time.Second))
	c.targets[live] = recorded
	return live
}

// passTime does what the recorded server did by itself up to a moment.
func (p *player) passTime(now time.Time) {
	for key, s := range p.silent {
		if now.Sub(s.polled) >= p.Setup.Settings.Watchdog.Interval.Duration {
			p.server.Admin.Server.Clear(uint32(s.connection))
			s.connection = 0
			delete(p.silent, key)
		}
	}
	c, queues := &p.clock, p.server.Admin.Queues
	for ; len(c.deferred) > 0 && !now.Before(c.deferred[0].due); c.deferred = c.deferred[1:] {
		parked := c.deferred[0].live
		for _, q := range queues.Queues() {
			if at := slices.IndexFunc(q.Jobs, func(j *qms.Job) bool { return j.TargetTime == parked }); at >= 0 {
				past := c.standIn(c.targets[parked], false)
				// If this fails, the replies show it.
				_ = queues.Host().Change(qms.Ref{ID: q.Jobs[at].ID}, func(t *ncp.Ticket) { t.TargetTime = past })
			}
		}
	}
}
