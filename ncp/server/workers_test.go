package server

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestErrandsNeverWaitForEachOtherAndFewWorkersStay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorkers()
		defer w.retire() // or the bubble would not end
		for range 2 {
			var begun atomic.Int32
			release := make(chan struct{})
			for range 3 * maxIdleWorkers {
				w.run(func() {
					begun.Add(1)
					<-release
				})
			}
			if synctest.Wait(); begun.Load() != 3*maxIdleWorkers || w.idle.Load() != 0 {
				t.Errorf("%d errands have begun, and %d workers are idle", begun.Load(), w.idle.Load())
			}
			close(release)
			if synctest.Wait(); w.idle.Load() != maxIdleWorkers {
				t.Errorf("%d workers stay", w.idle.Load())
			}
		}
	})
}
