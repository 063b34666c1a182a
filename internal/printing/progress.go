package printing

import (
	"cmp"
	"io"
	"sync"
	"sync/atomic"
	"syscall"

	"ncpd/internal/printing/convert"
)

// progress tells a slow output from a stalled one, and how far a printer has got. A slow
// one can spend many minutes on what the kernel has buffered for it, while no write returns.
//
// A place counts the job's own bytes, through all its copies. A document has more: the banner, spaces and form feeds.
type progress struct {
	bytes   atomic.Int64 // moves whenever anything does
	place   atomic.Int64 // how far the job's copies have been read
	fed     atomic.Int64 // bytes of the present document that were read for a printer
	written atomic.Int64 // those of them that the kernel is known to have taken
	feeding atomic.Bool  // a document is on its way to a printer
	waiting atomic.Bool  // for its turn to be made a PDF, which is no stall

	mu        sync.Mutex // guards the fields below
	gauge     gauge
	steps     []step // one for each read of the document, from the last that the printer has had
	reached   int64  // the place that the printer is known to have got to
	touched   bool   // the output has had some of the job in this attempt
	measuring bool   // the document is being read only for its size
}

// A gauge returns how many bytes of the present document have left for the printer. It may
// say too few but never too many, so it says 0 once it cannot tell.
type gauge func() int64

// A step says which place a document's first bytes go up to.
type step struct{ fed, place int64 }

// beginDocument forgets the document before.
func (p *progress) beginDocument() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.feeding.Store(false)
	p.fed.Store(0)
	p.written.Store(0)
	p.gauge, p.steps = p.fed.Load, []step{{0, p.place.Load()}}
}

func (p *progress) noteFed(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.steps = append(p.steps, step{p.fed.Add(int64(n)), p.place.Load()})
}

func (p *progress) setMeasuring(measuring bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.measuring = measuring
}

func (p *progress) setGauge(g gauge) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.gauge = g
}

// follow takes the backlog of a connection, pipe or device into account.
func (p *progress) follow(c syscall.Conn, backlog func(syscall.Conn) int) {
	p.setGauge(func() int64 {
		written := p.written.Load()
		left := written - int64(backlog(c))
		if raw, err := c.SyscallConn(); err != nil || raw.Control(func(uintptr) {}) != nil {
			return 0 // it is closed, and its backlog may have been dropped
		}
		return left
	})
}

// A reading changes whenever the output has moved.
type reading struct{ bytes, delivered int64 }

// update reads the gauge, and works out the place that the printer has reached.
func (p *progress) update() reading {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.steps == nil || p.gauge == nil { // no document is begun
		return reading{bytes: p.bytes.Load()}
	}
	delivered := p.gauge()
	switch place := p.place.Load(); {
	case p.measuring:
	case !p.feeding.Load() && place > p.steps[0].place: // a folder or a command has what it has read
		p.reached, p.touched = place, true
	case p.feeding.Load() && delivered > 0:
		p.reached, p.touched = p.placeAt(delivered), true
	}
	return reading{p.bytes.Load(), delivered}
}

// placeAt needs p.mu. Inside a step it errs backwards, as if all added bytes came first.
func (p *progress) placeAt(delivered int64) int64 {
	for len(p.steps) > 1 && p.steps[1].fed <= delivered {
		p.steps = p.steps[1:]
	}
	if len(p.steps) == 1 {
		return p.steps[0].place
	}
	next := p.steps[1]
	return max(p.steps[0].place, next.place-(next.fed-delivered))
}

// start sets from where the job is printed, and how far an earlier attempt got.
func (j *job) start(from, reached Position) {
	j.from = from
	j.progress.place.Store(j.placeOf(from))
	j.progress.reached = j.placeOf(reached)
}

func (j *job) placeOf(p Position) int64 { return int64(p.Copies)*j.content.Size() + p.Bytes }

// done returns how far the printer has got at least, and whether this attempt has sent
// it anything. What it holds in its own memory counts as done.
func (j *job) done() (at Position, touched bool) {
	p, size := &j.progress, j.content.Size()
	p.update()
	p.mu.Lock()
	defer p.mu.Unlock()
	if size == 0 {
		return j.from, p.touched
	}
	return Position{int(p.reached / size), p.reached % size}, p.touched
}

// ejectsIfCut reports whether cutting off the present document leaves a page that should be ejected.
func (j *job) ejectsIfCut() bool {
	return j.formFeed && j.settings.streams() && (j.language == convert.Text || j.language == convert.PCL)
}

// copyFrom reads the rest of a copy, and notes how far it has got.
func (j *job) copyFrom(from Position) io.Reader {
	place, rest := j.placeOf(from), io.NewSectionReader(j.content, from.Bytes, j.content.Size()-from.Bytes)
	return readerFunc(func(p []byte) (int, error) {
		n, err := rest.Read(p)
		place += int64(n)
		j.progress.place.Store(place)
		return n, err
	})
}

// expandedCopyFrom is copyFrom with spaces for the tabs.
func (j *job) expandedCopyFrom(from Position) io.Reader {
	text := expandTabs(j.original(convert.Text).open(), cmp.Or(int(j.record.TabSize), defaultTabSize), from.Bytes)
	return readerFunc(func(p []byte) (int, error) {
		n, err := text.Read(p)
		j.progress.place.Store(j.placeOf(Position{from.Copies, text.done}))
		return n, err
	})
}
