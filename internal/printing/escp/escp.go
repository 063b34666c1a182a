// Package escp prints what DOS programs send to a plain text, Epson ESC/P or IBM Proprinter printer.
//
// A printer obeys the bytes, and strikes characters and dots on a form. Each
// finished form is laid out as a page.
package escp

import (
	"bufio"
	"io"

	"ncpd/internal/printing/page"
)

// Options are what a job is printed with.
type Options struct {
	page.Switches
	// JobLines is the length of a form by the job's print record. Clients send 66
	// whatever the paper, so it yields to the switches, and counts only from 10 to 255.
	JobLines int
	// JobColumns matters only from 256 to 1000, where it moves the point at which
	// lines wrap. Clients send 80 or 132 whatever the text.
	JobColumns int
}

// Print surveys a job before it prints it. That finds out which printer it is for, since
// one late code can show that, and the meaning of earlier ones depends on it.
func Print(tray page.Tray, open func() io.Reader, options Options) error {
	autoFeed, err := needsAutoFeed(open(), options)
	if err != nil {
		return err
	}
	survey := newPrinter(open(), model{pins24: options.Pins == 24}, options)
	if err := survey.run(); err != nil {
		return err
	}
	if err := survey.census.Check(survey.in.cutOff); err != nil {
		return err
	}
	switch {
	case survey.census.ManyStrays():
		tray.LeaveOut("control codes that are no Epson's or IBM's")
	case survey.in.cutOff:
		tray.LeaveOut("the rest of a picture or command, within which the job ends")
	}
	p := newPrinter(open(), survey.model, options)
	p.tray, p.autoFeed = tray, autoFeed
	return p.run()
}

// needsAutoFeed reports whether a job's first lines end in CR alone. They were meant for a printer
// whose automatic line feed is switched on, and without it would all land on one another.
func needsAutoFeed(job io.Reader, options Options) (bool, error) {
	const start, fewestLines = 4096, 3
	survey := newPrinter(io.LimitReader(job, start), model{pins24: options.Pins == 24}, options)
	err := survey.run()
	return survey.returns >= fewestLines && !survey.fed && !survey.drew, err
}

// A model is the kind of printer that a job is for.
type model struct{ pins24, ibm bool }

// A tally is what a job has had so far.
type tally struct {
	census               page.Census
	epsonCodes, ibmCodes int // that the other make lacks
	returns              int
	fed, drew            bool // it has moved the paper, and has had graphics
}

// A printer moves a print head over forms as a job's bytes tell it to.
type printer struct {
	model
	settings
	tally
	defaults settings
	in       *input
	tray     page.Tray // nil in a survey, which strikes nothing
	err      error

	form       form
	x, y       int
	overflowed bool // this form was reached without a form feed
	line       line

	utf8     bool
	autoFeed bool                 // CR also feeds a line
	pens     *pens                // nil if the settings may have changed
	shapes   map[byte]*page.Shape // the characters that the job has defined
}

func newPrinter(job io.Reader, m model, options Options) *printer {
	defaults := defaultSettings(options)
	p := &printer{model: m, settings: defaults, defaults: defaults, in: &input{Reader: bufio.NewReader(&page.Source{Job: job})}}
	p.utf8 = p.in.accept(byteOrderMark)
	return p
}

func (p *printer) run() error {
	for p.err == nil {
		b, err := p.in.ReadByte()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is the reader's failure, not the job's end
			p.endLine()
			p.eject(p.length)
			p.eject(everything)
			return p.err
		case err != nil:
			return err
		case b < ' ':
			p.control(b)
		default:
			p.character(b)
		}
		if p.form.cost > page.MaxCost {
			return page.ErrFull
		}
	}
	return p.err
}

func (p *printer) leaveOut(what string) {
	if p.tray != nil {
		p.tray.LeaveOut(what)
	}
}

// within returns n if it is from low to high.
func within(n, low, high, otherwise int) int {
	if n < low || n > high {
		return otherwise
	}
	return n
}
