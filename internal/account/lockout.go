package account

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"
	"time"

	"ncpd/bindery"
	"ncpd/ncp"
)

// A Lockout says how many wrong passwords, within what time, lock an account for how long.
type Lockout struct {
	Failures      int // 0 sets no limit
	Within, Lasts time.Duration
}

const (
	lockedOut = 0xFFFF

	// pace is the time between guesses at an account that cannot be locked.
	pace = 5 * time.Second

	maxSuspects = 10_000 // stations with wrong guesses at SUPERVISOR
	maxFamiliar = 64     // stations that have given SUPERVISOR's password

	familiarStations = "KNOWN_STATIONS" // SUPERVISOR's property that lists them
	markSize         = 8
)

// A tally counts wrong passwords.
type tally struct {
	failures int
	end      time.Time
}

func (t tally) locked(now time.Time) bool { return t.failures == lockedOut && now.Before(t.end) }

func (l Lockout) count(t tally, now time.Time) tally {
	if !now.Before(t.end) {
		t = tally{0, now.Add(l.Within)}
	}
	if t.failures++; t.failures >= min(l.Failures, lockedOut) {
		t = tally{lockedOut, now.Add(l.Lasts)}
	}
	return t
}

func epoch(zone *time.Location) time.Time { return time.Date(1985, time.January, 1, 0, 0, 0, 0, zone) }

func (c *Control) tally(zone *time.Location) tally {
	const twoCenturies = 200 * 365 * 24 * 60 // as far as a Duration is sure to reach
	return tally{int(c.Failures), epoch(zone).Add(time.Duration(min(c.FailuresEnd, twoCenturies)) * time.Minute)}
}

// LockedUntil returns when a lockout ends, or the zero time if there is none.
func (c *Control) LockedUntil(now time.Time) time.Time {
	if t := c.tally(now.Location()); t.locked(now) {
		return t.end
	}
	return time.Time{}
}

// Unlock forgets the wrong passwords.
func (c *Control) Unlock() { c.Failures, c.FailuresEnd = 0, 0 }

// A turn lets one station at a time try an account, so that guesses made side
// by side are counted like any others.
type turn struct {
	token chan struct{}
	users int // guarded by Gate.mu
}

// strangersLine is the turn that SUPERVISOR's unfamiliar stations take first. No object has this ID.
const strangersLine ncp.ObjectID = 0

func (g *Gate) inTurn(ctx context.Context, id ncp.ObjectID, f func() error) error {
	g.mu.Lock()
	t := g.turns[id]
	if t == nil {
		if g.turns == nil {
			g.turns = map[ncp.ObjectID]*turn{}
		}
		t = &turn{token: make(chan struct{}, 1)}
		g.turns[id] = t
	}
	t.users++
	g.mu.Unlock()
	defer func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if t.users--; t.users == 0 {
			delete(g.turns, id)
		}
	}()
	select {
	case t.token <- struct{}{}:
		defer func() { <-t.token }()
		return f()
	case <-ctx.Done():
		return ncp.ErrFailure
	}
}

// proven runs then if the attempt's password is right and the lockout lets it be tried.
func (g *Gate) proven(ctx context.Context, a Attempt, then func(bindery.Object) error) error {
	o, err := g.view().Find(a.Ref)
	if err != nil {
		return err
	}
	try := func() error { return g.inTurn(ctx, o.ID, func() error { return g.try(o, a, then) }) }
	if o.ID != ncp.Supervisor || g.isFamiliar(a) {
		return try()
	}
	return g.inTurn(ctx, strangersLine, func() error {
		select {
		case <-time.After(g.strangersWait(a.Origin)):
			return try()
		case <-ctx.Done():
			return ncp.ErrFailure
		}
	})
}

func (g *Gate) try(o bindery.Object, a Attempt, then func(bindery.Object) error) error {
	now := g.now()
	c, _ := ReadControl(g.view(), a.Ref)
	t := c.tally(g.Location)
	if o.ID == ncp.Supervisor {
		t = g.suspicion(a.Origin)
	}
	if g.Lockout.Failures > 0 && t.locked(now) {
		return ncp.ErrLockedOut
	}
	proved, err := g.view().Verify(a.Ref, a.Proof)
	if err == nil && proved.ID == o.ID {
		g.acquit(o, a, t)
		return then(proved)
	}
	// LOGIN tries the empty password to see whether it must ask for one, and that tells nothing new.
	if g.Lockout.Failures > 0 && g.view().HasPassword(o.ID) && !a.Proof.IsEmpty(o.ID) {
		g.blame(o, a, g.Lockout.count(t, now))
	}
	return ncp.ErrFailure
}

func (g *Gate) acquit(o bindery.Object, a Attempt, t tally) {
	if o.ID == ncp.Supervisor {
		g.welcome(a)
	} else if t.failures != 0 {
		_ = g.edit(a.Ref, (*Control).Unlock) // a store that has failed has said so
	}
}

func (g *Gate) blame(o bindery.Object, a Attempt, t tally) {
	if t.failures == lockedOut {
		g.Log.Warn("locked out after too many wrong passwords: `ncpd user unlock` ends it", "name", o.Name, "station", a.Origin, "until", t.end.Format(time.TimeOnly))
	}
	if o.ID == ncp.Supervisor {
		g.suspect(a.Origin, t)
		return
	}
	err := g.edit(a.Ref, func(c *Control) {
		c.Failures, c.FailuresEnd = uint16(t.failures), uint32((t.end.Sub(epoch(g.Location))+time.Minute-1)/time.Minute)
		copy(c.Intruder[:], a.Place[:])
	})
	if err != nil {
		time.Sleep(pace) // what cannot be counted is slowed instead
	}
}

// A supervisorWatch stands in for SUPERVISOR's lockout, which would let any
// stranger shut the supervisor out. Only the guessing station is locked. Since
// addresses are free, too many guesses in all slow down every unfamiliar station.
type supervisorWatch struct {
	suspects  map[any]tally
	all       tally
	nextGuess time.Time
}

func (g *Gate) suspicion(origin any) tally {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.supervisor.suspects[origin]
}

func (g *Gate) strangersWait(origin any) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.supervisor.suspects[origin].locked(time.Now()) {
		return 0
	}
	return time.Until(g.supervisor.nextGuess)
}

// familiar returns the marks of the stations that have given SUPERVISOR's
// password, the latest first, and this station's mark.
func (g *Gate) familiar(a Attempt) (known [][]byte, mark []byte) {
	sum := sha256.Sum256([]byte(a.Origin.String()))
	return slices.Collect(slices.Chunk(ReadItem(g.view(), a.Ref, familiarStations), markSize)), sum[:markSize]
}

func (g *Gate) isFamiliar(a Attempt) bool {
	known, mark := g.familiar(a)
	return slices.ContainsFunc(known, func(other []byte) bool { return bytes.Equal(other, mark) })
}

func (g *Gate) welcome(a Attempt) {
	g.mu.Lock()
	delete(g.supervisor.suspects, a.Origin)
	g.mu.Unlock()
	if a.Fleeting || g.isFamiliar(a) {
		return
	}
	known, mark := g.familiar(a)
	marks := slices.Concat(mark, slices.Concat(known[:min(len(known), maxFamiliar-1)]...))
	// A store that has failed has said so.
	_ = g.Bindery.Change(ncp.Supervisor, func(e bindery.Editor) error { return WriteItem(e, a.Ref, familiarStations, 0x33, marks) })
}

func (g *Gate) suspect(origin any, t tally) {
	g.mu.Lock()
	defer g.mu.Unlock()
	w, now := &g.supervisor, time.Now()
	if w.suspects == nil || len(w.suspects) >= maxSuspects {
		w.suspects = map[any]tally{} // the pace still holds
	}
	w.suspects[origin] = t
	if w.all.locked(now) {
		w.all.end = now.Add(g.Lockout.Lasts)
	} else {
		w.all = g.Lockout.count(w.all, now)
	}
	if w.all.locked(now) {
		w.nextGuess = now.Add(pace)
	}
}

// UnlockSupervisor forgets the wrong guesses at SUPERVISOR's password.
func (g *Gate) UnlockSupervisor() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.supervisor = supervisorWatch{}
}
