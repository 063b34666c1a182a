package volume

// State returns the task that has a transaction open, and of which kind that is. With neither, there is none.
func (t *Tracker) State() (task uint8, isExplicit, isImplicit bool) {
	return t.task, t.kind.is(explicit), t.kind.is(implicit)
}
