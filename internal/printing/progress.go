package printing

import (
	"io"
	"sync/atomic"
	"syscall"
)

// progress tells a slow output from a stalled one. A slow one can spend many
// minutes on what the kernel has buffered for it, while no write returns.
type progress struct {
	bytes   atomic.Int64 // moves whenever anything does
	place   atomic.Int64 // how far the job's copies have been read
	fed     atomic.Int64 // bytes of the present document that were read for a printer
	backlog atomic.Pointer[func() int64]
	feeding atomic.Bool // a document is on its way to a printer
	waiting atomic.Bool // for its turn to be made a PDF, which is no stall
}

// follow counts changes to a connection's, pipe's or device's backlog as progress.
func (p *progress) follow(c syscall.Conn, backlog func(syscall.Conn) int) {
	p.unprinted(func(int64) int64 { return int64(backlog(c)) })
}

// unprinted sets how to tell, from the bytes that were fed, how many the printer has yet to get.
func (p *progress) unprinted(of func(fed int64) int64) {
	f := func() int64 { return of(p.fed.Load()) }
	p.backlog.Store(&f)
}

// position changes whenever the output has moved. Its second half is the backlog.
func (p *progress) position() (position [2]int64) {
	position[0] = p.bytes.Load()
	if backlog := p.backlog.Load(); backlog != nil {
		position[1] = (*backlog)()
	}
	return position
}

// start sets from where the job is printed.
func (j *job) start(from Position) {
	j.from = from
	j.progress.place.Store(j.placeOf(from))
}

func (j *job) placeOf(p Position) int64 { return int64(p.Copies)*j.content.Size() + p.Bytes }

// done returns about how far the printer has got. What it holds in its own memory counts as done.
func (j *job) done() Position {
	size, place := j.content.Size(), j.progress.place.Load()-j.progress.position()[1]
	if size == 0 || place <= j.placeOf(j.from) {
		return j.from
	}
	return Position{int(place / size), place % size}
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
