package volume

import (
	"slices"
	"sync"
)

// A claim makes one step of checking a name and then opening, making, altering
// or removing it. It holds up only the calls that name the same file. A call
// has one claim at a time, so no two calls can wait for each other.
type claim struct {
	v     *volume
	paths [2]string // a rename has two; other calls have the same one twice
	below bool      // it covers all that lies below them
}

// claims are those that a volume's calls hold now.
type claims struct {
	mu       sync.Mutex // guards the rest
	released sync.Cond
	held     []claim
	state    claimState
}

// A claimState says how far a snapshot holds new claims back.
type claimState uint8

const (
	thawed claimState = iota
	// While freezing, only stations wait: one that has a claim may be waiting for the queue engine, which needs another.
	freezing
	frozen
)

// drain holds stations back, waits until nobody has a claim, and then enters a state.
func (all *claims) drain(state claimState) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for all.state = freezing; len(all.held) > 0; {
		all.released.Wait()
	}
	all.state = state
}

func (all *claims) thaw() {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.state = thawed
	all.released.Broadcast()
}

// claim takes p. Nobody can rename or remove a directory above it meanwhile.
func (u User) claim(p Path) claim { return u.take(claim{p.v, [2]string{p.names, p.names}, false}) }

// claimTrees takes two paths, or one twice, with all that lies below them.
func (u User) claimTrees(p, other Path) claim {
	return u.take(claim{p.v, [2]string{p.names, other.names}, true})
}

func (u User) take(wanted claim) claim {
	all := &wanted.v.claims
	all.mu.Lock()
	defer all.mu.Unlock()
	for all.state == frozen || all.state == freezing && u.Locks != nil || slices.ContainsFunc(all.held, wanted.overlaps) {
		u.beforeWait()
		all.released.Wait()
	}
	all.held = append(all.held, wanted)
	return wanted
}

func (c claim) overlaps(other claim) bool {
	for _, ours := range c.paths {
		for _, theirs := range other.paths {
			if ours == theirs || c.below && within(theirs, ours) || other.below && within(ours, theirs) {
				return true
			}
		}
	}
	return false
}

func (c claim) release() {
	all := &c.v.claims
	all.mu.Lock()
	defer all.mu.Unlock()
	at := slices.Index(all.held, c)
	all.held = slices.Delete(all.held, at, at+1)
	all.released.Broadcast()
}
