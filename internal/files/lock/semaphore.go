package lock

import (
	"math"

	"ncpd/ncp"
)

const maxSemaphoreName = 127

// A semaphore lasts while somebody has it open. As on NetWare, closing it does
// not signal it: programs that pass work to each other wait and never signal.
type semaphore struct {
	name    string
	free    int
	opens   map[*semaphoreHandle]struct{}
	waiting []*Wait
}

type semaphoreHandle struct {
	*semaphore
	station *Station
	task    uint8
	ticket  uint64
}

// value counts the waiters below 0.
func (sem *semaphore) value() int { return sem.free - len(sem.waiting) }

// OpenSemaphore returns a handle, and how often the semaphore is open. The value
// counts only if it is new.
func (s *Station) OpenSemaphore(task uint8, name string, value uint8) (handle uint32, opens int, err error) {
	t := s.table
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case name == "" || len(name) > maxSemaphoreName:
		return 0, 0, ncp.ErrBadSemaphoreName
	case value > math.MaxInt8:
		return 0, 0, ncp.ErrFailure
	case len(s.semaphores) >= maxStationSemaphores:
		return 0, 0, ncp.ErrNoMemory
	}
	sem := t.semaphores[name]
	if sem == nil {
		sem = &semaphore{name: name, free: int(value), opens: map[*semaphoreHandle]struct{}{}}
		t.semaphores[name] = sem
	}
	opened := &semaphoreHandle{sem, s, task, t.ticket()}
	sem.opens[opened] = struct{}{}
	s.lastHandle++
	s.semaphores[s.lastHandle] = opened
	return s.lastHandle, len(sem.opens), nil
}

func (s *Station) withSemaphore(handle uint32, f func(*semaphore) error) error {
	s.table.mu.Lock()
	defer s.table.mu.Unlock()
	opened, ok := s.semaphores[handle]
	if !ok {
		return ncp.ErrFailure
	}
	return f(opened.semaphore)
}

// ExamineSemaphore returns the value, which below 0 counts the waiters, and how
// often the semaphore is open.
func (s *Station) ExamineSemaphore(handle uint32) (value, opens int, err error) {
	err = s.withSemaphore(handle, func(sem *semaphore) error {
		value, opens = sem.value(), len(sem.opens)
		return nil
	})
	return value, opens, err
}

// WaitOnSemaphore takes one from the value. At 0 it gives ErrTimeout or, if patient, a Wait.
func (s *Station) WaitOnSemaphore(handle uint32, patient bool) (w *Wait, err error) {
	err = s.withSemaphore(handle, func(sem *semaphore) error {
		switch {
		case sem.free > 0:
			sem.free--
		case !patient:
			return ncp.ErrTimeout
		default:
			w = &Wait{station: s, semaphore: sem}
			w.joinLine()
			sem.waiting = append(sem.waiting, w)
		}
		return nil
	})
	return w, err
}

// SignalSemaphore lets the first waiter go on, or else adds one to the value.
func (s *Station) SignalSemaphore(handle uint32) error {
	return s.withSemaphore(handle, func(sem *semaphore) error {
		switch {
		case len(sem.waiting) > 0:
			sem.waiting[0].grant()
			sem.waiting = sem.waiting[1:]
		case sem.free == math.MaxInt8:
			return ncp.ErrSemaphoreOverflow
		default:
			sem.free++
		}
		return nil
	})
}

// CloseSemaphore frees a handle.
func (s *Station) CloseSemaphore(handle uint32) error {
	return s.withSemaphore(handle, func(*semaphore) error {
		s.closeSemaphore(handle)
		return nil
	})
}

func (s *Station) closeSemaphore(handle uint32) {
	opened := s.semaphores[handle]
	sem := opened.semaphore
	delete(s.semaphores, handle)
	delete(sem.opens, opened)
	if len(sem.opens) == 0 {
		delete(s.table.semaphores, sem.name)
	}
}
