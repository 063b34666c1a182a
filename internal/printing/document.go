package printing

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"slices"
	"strings"

	"ncpd/internal/printing/convert"
)

const (
	tailSize       = 64
	defaultTabSize = 8
)

var (
	// What may follow the last page without starting another.
	textEjected = regexp.MustCompile(`\f(?:[\r\x00\x1a]|\x1b@)*$`)
	pclEjected  = regexp.MustCompile(`(?:\f|\x1bE|\x1b&l0H|\x1b%-12345X|@PJL.*)[\r\n\x00\x1a]*$`)
)

// A document is what an output takes in one go. It can be opened many times.
type document struct {
	convert.Language
	open func() io.Reader
}

func fixedDocument(l convert.Language, content string) document {
	return document{l, func() io.Reader { return strings.NewReader(content) }}
}

// documents returns what to print for the job. Text and PCL make one document
// with their banner and copies. PostScript and PDF cannot be joined, so each
// part is a document. For a PDF folder, a job that ncpd does not draw itself goes just as it came.
// It draws the banner apart.
func (j *job) documents(ctx context.Context, toPDF bool) ([]document, error) {
	language, err := convert.Detect(j.read(ctx, j.original(convert.Text)))
	tail, tailErr := io.ReadAll(io.NewSectionReader(j.content, max(j.content.Size()-tailSize, 0), tailSize))
	if err := cmp.Or(err, tailErr); err != nil {
		return nil, err
	}
	original := j.original(language)
	switch {
	case toPDF && !j.settings.draws(language):
		return []document{original}, nil
	case original.Language == convert.Text:
		return []document{j.join(original, j.banner && !toPDF, len(tail) == 0 || textEjected.Match(tail))}, nil
	case original.Language == convert.PCL:
		return []document{j.join(original, j.banner && !toPDF, pclEjected.Match(tail))}, nil
	}
	documents := make([]document, j.copies)
	for n := range documents {
		documents[n] = document{language, func() io.Reader { return j.copyFrom(Position{Copies: n}) }}
	}
	if !j.banner {
		return documents, nil
	}
	banner, err := j.bannerPage(ctx, original.Language)
	return slices.Insert(documents, 0, banner), err
}

func (j *job) original(l convert.Language) document {
	return document{l, func() io.Reader { return io.NewSectionReader(j.content, 0, j.content.Size()) }}
}

// join makes one document of the banner and the copies. After a rewind it has no banner.
func (j *job) join(original document, withBanner, ejected bool) document {
	var banner, ending string
	if withBanner && j.from == (Position{}) {
		banner = j.textBanner()
	}
	if banner != "" && original.Language == convert.PCL {
		banner = "\x1bE" + banner // so that a printer which guesses the language guesses PCL
	}
	if j.formFeed && !ejected {
		ending = "\f"
	}
	oneCopy := func(from Position) io.Reader {
		if j.expandTabs && original.Language == convert.Text {
			return io.MultiReader(j.expandedCopyFrom(from), strings.NewReader(ending))
		}
		return io.MultiReader(j.copyFrom(from), strings.NewReader(ending))
	}
	return document{original.Language, func() io.Reader {
		parts := []io.Reader{strings.NewReader(banner)}
		for from := j.from; from.Copies < j.copies; from = (Position{Copies: from.Copies + 1}) {
			parts = append(parts, lazily(func() io.Reader { return oneCopy(from) }))
		}
		return io.MultiReader(parts...)
	}}
}

// lazily puts off a reader's buffers until it is read.
func lazily(open func() io.Reader) io.Reader {
	var r io.Reader
	return readerFunc(func(p []byte) (int, error) {
		if r == nil {
			r = open()
		}
		return r.Read(p)
	})
}
