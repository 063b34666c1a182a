package printing

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

const (
	headSize       = 16 << 10 // of a job, to tell its language by; a PJL header can be long
	tailSize       = 64
	defaultTabSize = 8
)

// A language is what a job is written in.
type language struct{ name, extension, mediaType string }

var (
	plainText  = language{"text", ".prn", "text/plain"} // with or without ESC/P
	pcl        = language{"pcl", ".pcl", "application/vnd.hp-PCL"}
	postScript = language{"postscript", ".ps", "application/postscript"}
	portable   = language{"pdf", ".pdf", "application/pdf"}
)

var (
	pdfStart        = regexp.MustCompile(`^\s*%PDF-`)
	postScriptStart = regexp.MustCompile(`^(?:[\s\x00\x04\x{FEFF}]|\x01M|\x1b%-12345X|@PJL.*\n)*(?:%!|@PJL\s+(?i:ENTER\s+LANGUAGE\s*=\s*POSTSCRIPT))`)
	// ESC E resets a PCL printer and turns on an Epson's bold, so the first
	// escape code that is not in both languages decides.
	pclStart = regexp.MustCompile(`^\) HP-PCL XL|^(?:[^\x1b]|\x1b[E9=])*\x1b(?:%-?[0-9]+[XAB]|[&*][a-z]|[()]s?[-+]?[0-9])`)
	// What may follow the last page without starting another.
	textEjected = regexp.MustCompile(`\f(?:[\r\x00\x1a]|\x1b@)*$`)
	pclEjected  = regexp.MustCompile(`(?:\f|\x1bE|\x1b&l0H|\x1b%-12345X|@PJL.*)[\r\n\x00\x1a]*$`)
)

func detect(head []byte) language {
	switch {
	case pdfStart.Match(head):
		return portable
	case postScriptStart.Match(head):
		return postScript
	case bytes.ContainsAny(head, "\x1b)") && pclStart.Match(head):
		return pcl
	}
	return plainText
}

// IsText reports whether a job that starts so is text, and not PCL, PostScript or PDF.
func IsText(head []byte) bool { return detect(head) == plainText }

// A document is what an output takes in one go. It can be opened many times.
type document struct {
	language
	open func() io.Reader
}

func fixedDocument(l language, content string) document {
	return document{l, func() io.Reader { return strings.NewReader(content) }}
}

// documents returns what to print for the job. Text and PCL make one document
// with their banner and copies. PostScript and PDF cannot be joined, so each
// part is a document. For an archive, all but text is kept just as it came.
func (j *job) documents(archive bool) ([]document, error) {
	head, headErr := j.section(0, headSize)
	tail, tailErr := j.section(max(j.Size()-tailSize, 0), tailSize)
	if err := errors.Join(headErr, tailErr); err != nil {
		return nil, err
	}
	original := j.original(detect(head))
	switch {
	case archive && original.language != plainText:
		return []document{original}, nil
	case original.language == plainText:
		return []document{j.join(original, len(tail) == 0 || textEjected.Match(tail))}, nil
	case original.language == pcl:
		return []document{j.join(original, pclEjected.Match(tail))}, nil
	}
	documents := slices.Repeat([]document{original}, j.copies)
	if !j.banner {
		return documents, nil
	}
	banner, err := j.bannerPage(original.language)
	return slices.Insert(documents, 0, banner), err
}

func (j *job) original(l language) document {
	return document{l, func() io.Reader { return io.NewSectionReader(j.content, 0, j.Size()) }}
}

func (j *job) section(offset, size int64) ([]byte, error) {
	part := make([]byte, min(size, j.Size()-offset))
	_, err := io.ReadFull(io.NewSectionReader(j.content, offset, size), part)
	return part, err
}

// join makes one document of the banner and the copies.
func (j *job) join(original document, ejected bool) document {
	var banner, ending string
	if j.banner {
		banner = j.textBanner()
	}
	if j.banner && original.language == pcl {
		banner = "\x1bE" + banner // so that a printer which guesses the language guesses PCL
	}
	if j.formFeed && !ejected {
		ending = "\f"
	}
	oneCopy := func() io.Reader {
		content := original.open()
		if j.expandTabs && original.language == plainText {
			content = expandTabs(content, cmp.Or(int(j.record.TabSize), defaultTabSize))
		}
		return io.MultiReader(content, strings.NewReader(ending))
	}
	return document{original.language, func() io.Reader {
		parts := []io.Reader{strings.NewReader(banner)}
		for range j.copies {
			parts = append(parts, lazily(oneCopy))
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
