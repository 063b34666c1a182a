package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

func megabytes(n int64) string { return fmt.Sprintf("%.1f MB", float64(n)/1e6) }

// A progress rewrites one line on a terminal, and adds one now and then to a log.
type progress struct {
	*app
	doing       string
	quiet       bool
	terminal    bool
	midLine     bool
	interval    time.Duration
	shown       time.Time
	done, total int64
}

func (a *app) newProgress(doing string, quiet bool) *progress {
	file, ok := a.stderr.(*os.File)
	p := &progress{app: a, doing: doing, quiet: quiet, interval: 5 * time.Second, shown: time.Now()}
	if ok && term.IsTerminal(int(file.Fd())) {
		p.terminal, p.interval = true, 200*time.Millisecond
	}
	return p
}

func (p *progress) show(done, total int64) {
	p.done, p.total = done, total
	if p.quiet || time.Since(p.shown) < p.interval {
		return
	}
	p.shown, p.midLine = time.Now(), p.terminal
	if p.terminal {
		p.print("\r")
	} else {
		p.print("\n")
	}
}

func (p *progress) print(end string) {
	const width = 30
	percent, bar := min(p.done*100/max(p.total, 1), 100), ""
	if p.terminal {
		bar = fmt.Sprintf("[%-*s] ", width, strings.Repeat("#", int(percent*width/100)))
	}
	fmt.Fprintf(p.stderr, "%s: %s%d%%, %s of %s%s", p.doing, bar, percent, megabytes(p.done), megabytes(p.total), end)
}

func (p *progress) end(failure error) {
	if !p.quiet && (failure == nil || p.midLine) {
		p.print("\n")
	}
}

type quietFlag struct {
	Quiet bool `short:"q" help:"Print only warnings and errors."`
}
