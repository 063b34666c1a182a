package printing

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"ncpd/internal/printing/convert"
	"ncpd/internal/printing/printers"
	"ncpd/qms"
)

// usualLines is the length of a page that has no form feed, where neither the queue nor the job gives it.
const usualLines = 66

// A Rewind says from where a job goes on.
type Rewind struct {
	ByPage   bool // Offset counts pages, of which the first is 1; otherwise bytes, from 0
	Relative bool // Offset counts from where the printer is, and Copy is ignored
	Copy     int  // the first is 1; 0 is the one that is being printed
	Offset   int64
}

// Rewind has a printer go on from another place in its active job, as after a jam.
func (s *Scheduler) Rewind(p *printers.Printer, r Rewind) error {
	active := s.Activity(p).Job
	if active == nil {
		return printers.ErrNoJob
	}
	settings, err := s.settingsFor(p.Home, active.Queue)
	if err != nil {
		return err
	}
	entry, err := s.host.Job(qms.Ref{ID: active.ID})
	if err != nil {
		return printers.ErrNoJob
	}
	file, err := s.config.Queues.Content(entry)
	if err != nil {
		return err
	}
	defer file.Close()
	j, err := s.jobOf(entry.Job, file, settings)
	if err != nil {
		return err
	}
	from, err := j.find(r, active.Done)
	if err != nil {
		return err
	}
	return s.give(p.Home, order{job: active.ID, outcome: Return, from: &from})
}

// find returns the place that a rewind means. One past the job's end is refused, since it would drop pages.
func (j *job) find(r Rewind, now Position) (Position, error) {
	language, err := convert.Detect(j.original(convert.Text).open())
	switch {
	case err != nil:
		return now, err
	case !j.settings.streams():
		return now, fmt.Errorf("%w: only a socket, a device or a station prints a part of a job, so abort the job to start it afresh", printers.ErrBadParameter)
	case language != convert.Text && language != convert.PCL:
		return now, fmt.Errorf("%w: PostScript and PDF are printed whole, so abort the job to start it afresh", printers.ErrBadParameter)
	}
	to := Position{Copies: min(now.Copies, j.copies-1), Bytes: r.Offset}
	if !r.Relative && r.Copy > 0 {
		to.Copies = r.Copy - 1
	}
	switch {
	case r.ByPage:
		if to.Bytes, err = j.findPage(language, r, now.Bytes); err != nil {
			return now, err
		}
	case r.Relative:
		to.Bytes = max(now.Bytes+r.Offset, 0)
	}
	if to.Copies >= j.copies || to.Bytes < 0 || to.Bytes >= max(j.content.Size(), 1) {
		return now, fmt.Errorf("%w: the job has no such copy, page or byte", printers.ErrBadParameter)
	}
	return to, nil
}

// findPage returns where a page starts, or -1.
func (j *job) findPage(l convert.Language, r Rewind, now int64) (int64, error) {
	page := r.Offset
	if r.Relative {
		present, _, err := j.turnPages(l, math.MaxInt64, now)
		if err != nil {
			return -1, err
		}
		page += present
	}
	reached, start, err := j.turnPages(l, page, math.MaxInt64)
	if reached < page {
		return -1, err
	}
	return start, err
}

// turnPages stops at a page, at the one that a byte is on, or at the last, and returns its number and start.
// A page ends with a form feed or, in a text that has none, when it is full.
func (j *job) turnPages(l convert.Language, toPage, toByte int64) (page, start int64, err error) {
	end, count := byte('\f'), 1
	if _, err := skipPast(bufio.NewReader(j.original(l).open()), end); l == convert.Text && errors.Is(err, io.EOF) {
		end, count = '\n', cmp.Or(j.settings.Lines, int(j.record.Lines), usualLines)
	}
	in := bufio.NewReader(j.original(l).open())
	for page = 1; page < toPage; page++ {
		next := start
		for range count {
			n, err := skipPast(in, end)
			if errors.Is(err, io.EOF) {
				return page, start, nil
			} else if err != nil {
				return 0, 0, err
			}
			next += n
		}
		if next > toByte {
			break
		}
		start = next
	}
	return page, start, nil
}

// skipPast reads up to and including a byte, and returns how many bytes that were.
func skipPast(in *bufio.Reader, b byte) (n int64, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = in.ReadSlice(b)
		n += int64(len(part))
	}
	return n, err
}
