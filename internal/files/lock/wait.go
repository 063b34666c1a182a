package lock

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"ncpd/ncp"
)

// A Wait is a request's place in line, for locks or for a semaphore.
type Wait struct {
	station *Station
	ticket  uint64
	granted chan struct{}

	claims    []*claim
	logged    *entry // by this request, so to be forgotten if it fails
	semaphore *semaphore
}

func (w *Wait) want(e *entry, shared bool) {
	if e.start < e.end && (e.held == nil || e.held.shared != shared || e.givenUp != notGivenUp) {
		w.claims = append(w.claims, &claim{entry: e, shared: shared, ticket: w.station.table.ticket()})
	}
}

// acquire grants the claims that prepare makes, or puts them in line, or refuses.
func (s *Station) acquire(patient bool, prepare func(*Wait) error) (*Wait, error) {
	w := &Wait{station: s}
	waiting, err := w.begin(patient, prepare)
	if waiting {
		return w, nil
	}
	if err == nil {
		w.awaitTransfers()
	}
	return nil, err
}

func (w *Wait) begin(patient bool, prepare func(*Wait) error) (waiting bool, err error) {
	t := w.station.table
	t.mu.Lock()
	defer t.mu.Unlock()
	w.ticket = t.ticket()
	switch err := prepare(w); {
	case err != nil:
		return false, err
	case !w.blocked():
		w.take()
		return false, nil
	case !patient:
		w.forget()
		return false, ncp.ErrFailure
	}
	for _, c := range w.claims {
		c.on.wanted.insert(c)
	}
	w.joinLine()
	return true, nil
}

func (w *Wait) joinLine() {
	w.station.table.waits[w] = struct{}{}
	w.granted, w.station.wait = make(chan struct{}), w
}

func (w *Wait) end() {
	w.station.wait = nil
	delete(w.station.table.waits, w)
}

func (w *Wait) grant() {
	w.end()
	close(w.granted)
}

// opposes reports whether two claims on the same bytes cannot both be held. As
// in DOS, two handles of one program keep each other out.
func (c *claim) opposes(other *claim) bool {
	same := c.station == other.station && (other.givenUp != notGivenUp || c.open == other.open && (c.open != nil || c.task == other.task))
	return !same && (!c.shared || !other.shared)
}

// heldUp reports whether a lock is in the claim's way, on a station that f accepts.
func (c *claim) heldUp(f func(holder *Station) bool) bool {
	if c.on.held.any(c.span, func(held *claim) bool { return c.opposes(held) && f(held.station) }) {
		return true
	}
	// A file lock and another station's record locks in that file keep each other out.
	if c.open != nil {
		return c.open.path.held.any(everything, func(held *claim) bool { return held.station != c.station && c.opposes(held) && f(held.station) })
	}
	for o := range c.on.opens {
		if o.station != c.station && o.locked > 0 && f(o.station) {
			return true
		}
	}
	return false
}

// behind reports whether f is true of an earlier request that opposes this one.
func (w *Wait) behind(f func(earlier *Wait) bool) bool {
	return slices.ContainsFunc(w.claims, func(c *claim) bool {
		return c.on.wanted.any(c.span, func(other *claim) bool {
			return other.station.wait.ticket < w.ticket && c.opposes(other) && f(other.station.wait)
		})
	})
}

func (w *Wait) heldUp(f func(holder *Station) bool) bool {
	return slices.ContainsFunc(w.claims, func(c *claim) bool { return c.heldUp(f) })
}

// dependsOn reports whether the request cannot be granted until a station
// unlocks something. known saves asking about a request twice.
func (w *Wait) dependsOn(s *Station, known map[*Wait]bool) bool {
	if _, ok := known[w]; !ok {
		known[w] = w.heldUp(func(holder *Station) bool { return holder == s }) ||
			w.behind(func(earlier *Wait) bool { return earlier.dependsOn(s, known) })
	}
	return known[w]
}

// blocked makes the line first come, first served. But a station goes ahead of
// those that wait for it, or neither would get anywhere.
func (w *Wait) blocked() bool {
	known := map[*Wait]bool{}
	return w.heldUp(func(*Station) bool { return true }) ||
		w.behind(func(earlier *Wait) bool { return !earlier.dependsOn(w.station, known) })
}

func (w *Wait) take() {
	var eased []*claim
	for _, c := range w.claims {
		if c.held != nil && c.shared {
			eased = append(eased, c)
		}
		c.hold(c)
	}
	for _, c := range eased {
		c.wakeWaiters()
	}
}

func (w *Wait) forget() {
	if w.logged != nil {
		w.logged.clear()
	}
}

func (w *Wait) leaveLine() {
	for _, c := range w.claims {
		c.on.wanted.remove(c)
	}
}

// wakeWaiters grants, in order, what the entry may have been in the way of.
func (e *entry) wakeWaiters() {
	var concerned map[*Wait]bool
	note := func(c *claim) bool {
		if concerned == nil {
			concerned = map[*Wait]bool{}
		}
		concerned[c.station.wait] = true
		return false
	}
	e.on.wanted.any(e.span, note)
	if e.open != nil {
		e.open.path.wanted.any(everything, note)
	} else {
		for o := range e.on.opens {
			o.file.wanted.any(everything, note)
		}
	}
	if concerned == nil {
		return
	}
	for _, w := range slices.SortedFunc(maps.Keys(concerned), func(a, b *Wait) int { return cmp.Compare(a.ticket, b.ticket) }) {
		if w.station.wait == w && !w.blocked() {
			w.leaveLine()
			w.grant()
			w.take()
		}
	}
}

func (w *Wait) withdraw() {
	w.end()
	if sem := w.semaphore; sem != nil {
		sem.waiting = slices.DeleteFunc(sem.waiting, func(other *Wait) bool { return other == w })
		return
	}
	w.leaveLine()
	for _, c := range w.claims {
		c.wakeWaiters()
	}
	w.forget()
}

func (w *Wait) awaitTransfers() {
	for _, c := range w.claims {
		c.on.awaitTransfers()
	}
}

// Await returns nil once the request is granted, or ErrTimeout if the time or ctx ends first.
func (w *Wait) Await(ctx context.Context, timeout time.Duration) error {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case <-w.granted:
	case <-timer.C:
	case <-ctx.Done():
	}
	if w.giveUp() {
		return ncp.ErrTimeout
	}
	w.awaitTransfers()
	return nil
}

// giveUp reports false if the request has been granted, even at the last moment.
func (w *Wait) giveUp() bool {
	w.station.table.mu.Lock()
	defer w.station.table.mu.Unlock()
	if w.station.wait != w {
		return false
	}
	w.withdraw()
	return true
}
