package convert

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"

	"ncpd/internal/printing/page"
	"ncpd/internal/printing/pcl"
)

// A Language is what a job is written in.
type Language struct{ Name, Extension, MediaType string }

// The languages.
var (
	Text       = Language{"text", ".prn", "text/plain"} // with or without ESC/P
	PCL        = Language{"pcl", ".pcl", "application/vnd.hp-PCL"}
	PostScript = Language{"postscript", ".ps", "application/postscript"}
	PDF        = Language{"pdf", ".pdf", "application/pdf"}
)

const (
	esc = 0x1b
	// lookAhead is more than a code or a signature takes.
	lookAhead = 128
	// votes is how many escape codes decide. One would not do, since programs send
	// a setup string for one printer and their own codes for another.
	votes = 32

	pclXL = ") HP-PCL XL"
)

var (
	// padding is what drivers put before a job's first telling bytes.
	padding = regexp.MustCompile(`^(?:[\s\x00\x04\x{FEFF}]|\x01M|\x1b[E@]|\x1b%-12345X)+`)
	// trailer is the resets and PJL that they put after its last.
	trailer = regexp.MustCompile(`(?:(?:\x1b[E@]|\x1b%-12345X)(?:[\s\x00\x04\x1a]|@PJL.*)*)+$`)
	// pclCode matches an escape sequence after its ESC, with the last value and letter.
	pclCode = regexp.MustCompile(`^(?:%-?[0-9]+[XAB]|(?:[&*][a-z]|[()]s)(?:[-+0-9.]*[a-z])*([-+0-9.]*)([@-Z])|[()][0-9]+[@-Za-z])`)
)

// Detect reads as much of a job as it takes to tell its language: all of it, if it is plain text.
func Detect(job io.Reader) (Language, error) {
	in := bufio.NewReader(&page.Source{Job: job})
	w := unwrap(in)
	head, _ := in.Peek(lookAhead)
	switch {
	case w.entered == "PDF" || bytes.HasPrefix(head, []byte("%PDF-")):
		return PDF, nil
	case w.entered == "POSTSCRIPT" || bytes.HasPrefix(head, []byte("%!")):
		return PostScript, nil
	case w.pjl || bytes.HasPrefix(head, []byte(pclXL)):
		return PCL, nil
	}
	return countCodes(in, w.reset)
}

// A wrapper is what comes before a job's first telling bytes.
type wrapper struct {
	pjl     bool
	entered string // the language that PJL enters
	reset   bool   // it has an ESC E
}

// unwrap reads past padding and PJL.
func unwrap(in *bufio.Reader) wrapper {
	var w wrapper
	for {
		head, _ := in.Peek(lookAhead)
		switch match := padding.Find(head); {
		case match != nil:
			w.pjl = w.pjl || bytes.Contains(match, []byte(pcl.Exit))
			w.reset = w.reset || bytes.Contains(match, []byte("\x1bE"))
			_, _ = in.Discard(len(match)) // it has been peeked
		case w.entered == "" && bytes.HasPrefix(head, []byte("@PJL")):
			w.entered, w.pjl = pcl.ReadPJL(in, func([]string) {}), true
		default:
			return w
		}
	}
}

// Bare returns a job without the padding and PJL around it, which only a printer understands.
func Bare(job *io.SectionReader) (*io.SectionReader, error) {
	const longestTrailer = 4096
	whole := io.NewSectionReader(job, 0, job.Size())
	in := bufio.NewReader(whole)
	unwrap(in)
	read, _ := whole.Seek(0, io.SeekCurrent) // it only tells the position
	start, end := read-int64(in.Buffered()), job.Size()
	tailStart := max(start, end-longestTrailer)
	tail, err := io.ReadAll(io.NewSectionReader(job, tailStart, end-tailStart))
	if err != nil {
		return nil, err
	}
	end -= int64(len(trailer.Find(tail)))
	return io.NewSectionReader(job, start, end-start), nil
}

// countCodes tells PCL from ESC/P by which has more of the first escape codes. The earlier wins a tie.
func countCodes(in *bufio.Reader, startedWithReset bool) (Language, error) {
	counts, leader := map[Language]int{}, Text
	for counts[Text]+counts[PCL] < votes {
		switch _, err := in.ReadSlice(esc); {
		case err == nil:
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is the reader's failure, not the job's end
			return leader, nil
		default:
			return leader, err
		}
		if language, tells := readCode(in, startedWithReset); tells {
			counts[language]++
			if counts[language] > counts[leader] {
				leader = language
			}
		}
	}
	return leader, nil
}

// readCode says in which language the code after an ESC is, if it tells.
func readCode(in *bufio.Reader, startedWithReset bool) (language Language, tells bool) {
	code, _ := in.Peek(lookAhead)
	if match := pclCode.FindSubmatch(code); match != nil {
		if size, _ := strconv.Atoi(string(match[1])); string(match[2]) == "W" {
			_, _ = in.Discard(len(match[0]) + max(size, 0)) // dots can look like any code
		}
		return PCL, true
	}
	switch {
	case len(code) == 0:
		return Text, false
	case code[0] == 'E': // it resets a LaserJet and turns on an Epson's bold, so only one at each end tells
		isLast := len(code) < lookAhead && len(bytes.Trim(code[1:], "\r\n\f\x00\x1a")) == 0
		return PCL, startedWithReset && isLast
	}
	// A LaserJet ignores an Epson's reset, and both have the other two.
	return Text, bytes.IndexByte([]byte("@9="), code[0]) < 0
}
