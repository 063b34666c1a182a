package lock

import (
	"cmp"
	"slices"
)

// An OpenReport describes one handle of a file.
type OpenReport struct {
	Connection uint16
	Path       string
	Access     Access
	Locks      int
}

// A LockReport describes a lock that is held or waited for.
type LockReport struct {
	Connection uint16
	Kind       Kind
	Name       string // a path, or a logical record's name
	Start, End uint64 // of a physical record
	Shared     bool
	Waiting    bool
}

// A SemaphoreReport describes a semaphore.
type SemaphoreReport struct {
	Name         string
	Value, Opens int
	Waiting      []uint16 // connections, in order
}

// A Report is a Table at one moment.
type Report struct {
	Opens      []OpenReport
	Locks      []LockReport
	Semaphores []SemaphoreReport
}

// OpenFiles returns how many files are open.
func (t *Table) OpenFiles() (count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.resources {
		if r.key.kind == Physical {
			count++
		}
	}
	return count
}

// Report lists who has what, by name.
func (t *Table) Report() Report {
	report := t.gather()
	slices.SortFunc(report.Opens, func(a, b OpenReport) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Connection, b.Connection))
	})
	slices.SortStableFunc(report.Locks, func(a, b LockReport) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Start, b.Start)) })
	slices.SortFunc(report.Semaphores, func(a, b SemaphoreReport) int { return cmp.Compare(a.Name, b.Name) })
	return report
}

func (t *Table) gather() (report Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.resources {
		if r.key.kind == WholeFile {
			for o := range r.opens {
				report.Opens = append(report.Opens, OpenReport{o.station.connection, r.key.name, o.access, o.locked})
			}
		}
		list := func(c *claim) bool {
			lock := LockReport{Connection: c.station.connection, Kind: r.key.kind, Name: r.key.name, Shared: c.shared, Waiting: c != c.held}
			if c.open != nil {
				lock.Name, lock.Start, lock.End = c.open.path.key.name, c.start, c.end
			}
			report.Locks = append(report.Locks, lock)
			return false
		}
		r.held.any(everything, list)
		r.wanted.any(everything, list)
	}
	for _, sem := range t.semaphores {
		described := SemaphoreReport{Name: sem.name, Value: sem.free - len(sem.waiting), Opens: sem.opens}
		for _, w := range sem.waiting {
			described.Waiting = append(described.Waiting, w.station.connection)
		}
		report.Semaphores = append(report.Semaphores, described)
	}
	return report
}
