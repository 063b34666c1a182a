package server

import (
	"sync"
	"sync/atomic"
)

const maxIdleWorkers = 32

// workers run what leaves the loop, each thing at once. A goroutine stays for
// the next, since growing a new one's stack took a twentieth of a job's time.
type workers struct {
	errands chan func()
	retired chan struct{}
	retire  func() // lets the idle ones end
	idle    atomic.Int32
}

func newWorkers() *workers {
	w := &workers{errands: make(chan func()), retired: make(chan struct{})}
	w.retire = sync.OnceFunc(func() { close(w.retired) })
	return w
}

func (w *workers) run(errand func()) {
	select {
	case w.errands <- errand:
	default:
		go w.work(errand)
	}
}

func (w *workers) work(errand func()) {
	for ; errand != nil; errand = w.await() {
		errand()
	}
}

// await returns nil if the caller is to end.
func (w *workers) await() func() {
	defer w.idle.Add(-1)
	if w.idle.Add(1) > maxIdleWorkers {
		return nil
	}
	select {
	case errand := <-w.errands:
		return errand
	case <-w.retired:
		return nil
	}
}
