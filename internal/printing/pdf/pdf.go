// Package pdf renders what DOS programs send to a plain text, Epson ESC/P or
// IBM Proprinter printer as a PDF with selectable text.
//
// A printer interprets the bytes and strikes characters on a form. Each finished
// form is drawn on one sheet of the document, scaled to fit.
package pdf

import (
	"errors"
	"fmt"
	"io"
	"time"

	"ncpd/internal/codepage"
)

// Options are a job's settings. A number that is zero or absurd takes its default.
type Options struct {
	CodePage codepage.Page
	Title    string
	// Lines is the length of a form at six lines an inch: 10 to 255, by default 66.
	Lines int
	// Columns matters only from 256 to 1000, where it moves the point at which
	// lines wrap. Clients send 80 or 132 whatever the text, so the text itself
	// decides how wide a page is.
	Columns int
	// TabSize is 1 to 32, by default 8.
	TabSize int
	// Created is the document's date, by default now.
	Created time.Time
}

// ErrTooLong refuses a job that is past one of the limits.
var ErrTooLong = errors.New("the job is too long for a PDF")

const (
	maxInput   = 256 << 20 // bytes
	maxPages   = 10_000
	maxMarks   = 500_000   // on one form
	maxDrawing = 128 << 20 // bytes of page descriptions, all in memory until the end
)

func tooLong(limit int, unit string) error {
	return fmt.Errorf("%w (over %d %s): print it in parts, or to a raw output", ErrTooLong, limit, unit)
}

// Render writes text to w as a PDF. It writes nothing unless it has read and
// laid out the whole text.
func Render(w io.Writer, text io.Reader, options Options) error {
	if err := options.CodePage.Validate(); err != nil {
		return err
	}
	options.Lines = within(options.Lines, 10, 255, 66)
	options.Columns = within(options.Columns, 255, 1000, 255)
	options.TabSize = within(options.TabSize, 1, 32, 8)

	doc := newDocument(options)
	if err := newPrinter(text, doc, options).run(); err != nil {
		return err
	}
	return doc.write(w)
}

func within(n, low, high, otherwise int) int {
	if n < low || n > high {
		return otherwise
	}
	return n
}
