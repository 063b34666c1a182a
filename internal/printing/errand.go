package printing

import (
	"context"
	"fmt"
	"strings"
	"time"

	"ncpd/internal/printing/printers"
)

const (
	// errandTimeout is how long an eject or a mark may take, since somebody waits for it.
	errandTimeout = 20 * time.Second
	markWidth     = 80
	formFeed      = "\f"
)

// An errand is a few bytes for a printer that are no job.
type errand struct {
	name, content string
	deadline      time.Time
	done          chan error // has room for its one value
}

func newErrand(name, content string) *errand {
	return &errand{name: name, content: content, deadline: time.Now().Add(errandTimeout), done: make(chan error, 1)}
}

func ejection() *errand { return newErrand("Eject", formFeed) }

// Eject feeds a printer's paper to the top of the next form.
func (s *Scheduler) Eject(ctx context.Context, p *printers.Printer) error {
	if settings, _ := s.settingsOf(p.Home); settings.Needs().Folder != "" {
		return nil // each file ends its own last page
	}
	return s.send(ctx, p, ejection())
}

// Mark prints a row of one character where a printer's head stands, without feeding the paper.
func (s *Scheduler) Mark(ctx context.Context, p *printers.Printer, character byte) error {
	if character <= ' ' || character > '~' {
		character = '*'
	}
	return s.send(ctx, p, newErrand("Mark", strings.Repeat(string(rune(character)), markWidth)+"\r"))
}

// send returns once the printer has taken an errand. It refuses one that would come in the middle of a job.
func (s *Scheduler) send(ctx context.Context, p *printers.Printer, e *errand) error {
	s.mu.Lock()
	a := s.activity(p)
	var refusal error
	switch {
	case a.State == NotConnected:
		refusal = fmt.Errorf("%w: %w", printers.ErrNotConnected, errNoStation)
	case a.State == Printing && a.Trouble != NoTrouble && !a.Printing:
		refusal = printers.ErrNotConnected
	case a.State == Printing || a.State == Marking || a.Printing:
		refusal = fmt.Errorf("%w: stop it, or wait until its job is done", printers.ErrBusy)
	case s.config.Pretend:
		e.done <- nil
	default:
		state := s.stateOf(p.Home)
		state.errands = append(state.errands, e)
	}
	s.mu.Unlock()
	if refusal != nil {
		return refusal
	}
	s.mark(p.Home)
	ctx, cancel := context.WithDeadline(ctx, e.deadline)
	defer cancel()
	var err error
	select {
	case err = <-e.done:
	case <-ctx.Done():
		err = errErrandLate
	}
	if err != nil {
		return fmt.Errorf("%w: %s", printers.ErrNotConnected, reason(err))
	}
	return nil
}

var errErrandLate = fmt.Errorf("it took nothing for %v: see whether it is on line and has paper", errandTimeout)
