package printing

import (
	"context"
	"errors"
	"fmt"
	"io"

	"ncpd/internal/printing/convert"
)

// maxConversions is how many PDFs are made at once, since each may take some tens of MiB.
const maxConversions = 4

// A pdfFolder keeps each job as a PDF. Where that lacks anything, it keeps the job as it came too.
type pdfFolder struct{ raw folder }

// A shortfall says that not all of a job was printed.
type shortfall struct {
	inBrief string
	note    string // what is missing and why, and where the original is
}

func (f pdfFolder) send(ctx context.Context, j *job, d document) error {
	j.progress.waiting.Store(true)
	select {
	case j.config.conversions <- struct{}{}:
		defer func() { <-j.config.conversions }()
	case <-ctx.Done():
		return ctx.Err()
	}
	j.progress.waiting.Store(false)

	options := j.pdfOptions()
	if j.banner {
		options.Banner = j.textBanner()
	}
	_, err := f.raw.write(ctx, j, convert.PDF.Extension, func(w io.Writer) error {
		leftOut, err := j.writePDF(ctx, w, d, options)
		if err != nil || leftOut == "" {
			return err
		}
		// The original comes first, so that no PDF is ever there without it.
		return f.keepOriginal(ctx, j, d, "partly printed", "the PDF lacks "+leftOut)
	})
	if IsUnprintable(err) {
		return f.keepOriginal(ctx, j, d, "not printed", "there is no PDF, because "+err.Error())
	}
	if failure, failed := errors.AsType[converterFailure](err); failed {
		// The operator may mend the converter, so the job is also held. A stall has ended ctx.
		if err := f.keepOriginal(context.WithoutCancel(ctx), j, d, "not printed", failure.Error()); err != nil {
			return err
		}
		return refusal{errors.New(j.shortfall.note)}
	}
	return err
}

func (f pdfFolder) keepOriginal(ctx context.Context, j *job, d document, inBrief, why string) error {
	name, err := f.raw.keep(ctx, j, j.original(d.Language))
	j.shortfall = shortfall{inBrief, fmt.Sprintf("%s; the original is kept as %s", reason(errors.New(why)), name)}
	return err
}
