package lock

// While a transaction has changes that may be undone, nobody else may rely on them. So
// its station's locks on tracked files, and on names, outlast the calls that give them up.

// Retain keeps locks that the station gives up from now on.
func (s *Station) Retain() {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	if s.retained == nil {
		s.retained = map[*entry]struct{}{}
	}
}

// StopRetaining lets go of them.
func (s *Station) StopRetaining() {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	retained := s.retained
	s.retained = nil
	for e := range retained {
		e.undo(e.givenUp)
	}
}

// Tracked returns how many locks the station has on records of tracked files, and on logical ones.
func (s *Station) Tracked() (physical, logical int) {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	return s.tracked[Physical], s.tracked[Logical]
}

// GiveUp is for a handle that its station has closed, but whose Close must wait for the transaction's end.
func (o *Open) GiveUp() {
	s := o.station
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	o.givenUp = true
	for _, e := range s.entries {
		if e.open == o {
			e.undo(Clear)
		}
	}
}

func (e *entry) isTracked() bool { return e.open == nil || e.open.tracked }

// counts returns 1 for a lock that Tracked includes.
func (e *entry) counts() int {
	if e.held != nil && e.givenUp == notGivenUp && e.isTracked() {
		return 1
	}
	return 0
}

func (e *entry) undo(how Undoing) {
	switch {
	case e.station.retained != nil && e.held != nil && e.isTracked():
		e.surrender(max(how, e.givenUp))
	case how == Clear:
		e.clear()
	default:
		e.release()
	}
}

func (e *entry) surrender(how Undoing) {
	s := e.station
	s.tracked[e.on.key.kind] -= e.counts()
	e.givenUp = how
	s.tracked[e.on.key.kind] += e.counts()
	if how == notGivenUp {
		delete(s.retained, e)
	} else {
		s.retained[e] = struct{}{}
	}
}
