package printing

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"ncpd/internal/printing/convert"
	"ncpd/internal/printing/page"
)

// A converterFailure is a converter that ran, and made no PDF of this job.
type converterFailure struct{ error }

// converter returns the command of valid settings that have one. Ghostscript's name alone gets its arguments.
func (s Settings) converter() command {
	c, _ := parseCommand(s.Converter)
	if len(c) > 1 || !c.isGhostscript() {
		return c
	}
	paper := cmp.Or(s.switches().Paper, page.Letter)
	return append(c, "-q", "-dSAFER", "-sstdout=%stderr", "-sDEVICE=pdfwrite",
		fmt.Sprint("-dDEVICEWIDTHPOINTS=", (paper.Width+page.Point/2)/page.Point),
		fmt.Sprint("-dDEVICEHEIGHTPOINTS=", (paper.Height+page.Point/2)/page.Point), "-o", "-", "-")
}

// isGhostscript reports whether the program is one that reads PostScript, but not PCL.
func (c command) isGhostscript() bool {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(c[0])), ".exe")
	return slices.Contains([]string{"gs", "ghostscript", "gswin32c", "gswin64c"}, name)
}

func (j *job) runConverter(ctx context.Context, w io.Writer, d document) error {
	result := &converted{file: w}
	err := j.settings.converter().run(ctx, j, d, result)
	if result.err != nil {
		return result.err
	}
	if _, failed := errors.AsType[exitError](err); failed {
		return converterFailure{fmt.Errorf("the converter failed: %w", err)}
	}
	// PostScript is a program, and may never end.
	if errors.Is(err, errStalled) {
		return converterFailure{fmt.Errorf("the converter neither read nor wrote for %v", stallTimeout)}
	}
	// Readers accept the header anywhere in the first kilobyte.
	if err == nil && !bytes.Contains(result.head, []byte("%PDF-")) {
		return converterFailure{errors.New("the converter wrote no PDF: have it write to its standard output")}
	}
	return err
}

// converted passes a converter's output to its file.
type converted struct {
	file io.Writer
	head []byte
	size int64
	err  error // what ended the writing, and with it the converter
}

func (c *converted) Write(p []byte) (n int, err error) {
	if c.size += int64(len(p)); c.size > convert.MaxPDF {
		c.err = converterFailure{fmt.Errorf("the converter wrote over %d MiB: print the job in parts", convert.MaxPDF>>20)}
		return 0, c.err
	}
	c.head = append(c.head, p[:min(len(p), 1024-len(c.head))]...)
	n, c.err = c.file.Write(p)
	return n, c.err
}
