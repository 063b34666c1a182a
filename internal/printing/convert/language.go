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
	padding = regexp.MustCompile(`^(?:[\s\x00\x04\x{FEFF}]|\x01M|(?:\x1bE)?(\x1b%-12345X))+`)
	// pclCode matches an escape sequence after its ESC, with the last value and letter.
	pclCode = regexp.MustCompile(`^(?:%-?[0-9]+[XAB]|(?:[&*][a-z]|[()]s)(?:[-+0-9.]*[a-z])*([-+0-9.]*)([@-Z])|[()][0-9]+[@-Za-z])`)
)

// Detect reads as much of a job as it takes to tell its language: all of it, if it is plain text.
func Detect(job io.Reader) (Language, error) {
	in := bufio.NewReader(&page.Source{Job: job})
	entered, wrapped := unwrap(in)
	head, _ := in.Peek(lookAhead)
	switch {
	case entered == "PDF" || bytes.HasPrefix(head, []byte("%PDF-")):
		return PDF, nil
	case entered == "POSTSCRIPT" || bytes.HasPrefix(head, []byte("%!")):
		return PostScript, nil
	case wrapped || bytes.HasPrefix(head, []byte(pclXL)):
		return PCL, nil
	}
	return countCodes(in)
}

// unwrap reads past padding and PJL. It returns the language that PJL enters, and whether there was any PJL.
func unwrap(in *bufio.Reader) (entered string, wrapped bool) {
	for {
		head, _ := in.Peek(lookAhead)
		if match := padding.FindSubmatch(head); match != nil {
			wrapped = wrapped || match[1] != nil
			_, _ = in.Discard(len(match[0])) // it has been peeked
		} else if entered == "" && bytes.HasPrefix(head, []byte("@PJL")) {
			entered, wrapped = pcl.ReadPJL(in, func([]string) {}), true
		} else {
			return entered, wrapped
		}
	}
}

// countCodes tells PCL from ESC/P by which has more of the first escape codes. The earlier wins a tie.
func countCodes(in *bufio.Reader) (Language, error) {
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
		if language, tells := readCode(in); tells {
			counts[language]++
			if counts[language] > counts[leader] {
				leader = language
			}
		}
	}
	return leader, nil
}

// readCode says in which language the code after an ESC is, if it tells.
func readCode(in *bufio.Reader) (language Language, tells bool) {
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
	case code[0] == 'E': // it resets a LaserJet and turns on an Epson's bold, which nobody does last
		return PCL, len(code) < lookAhead && len(bytes.Trim(code[1:], "\r\n\f\x00\x1a")) == 0
	}
	// A LaserJet ignores an Epson's reset, and both have the other two.
	return Text, bytes.IndexByte([]byte("@9="), code[0]) < 0
}

// signatures start files that are no print jobs.
var signatures = map[string]string{
	"PK\x03\x04": "a zip archive or an office document", "\x1f\x8b\x08": "a gzip archive", "Rar!\x1a\x07": "a RAR archive", "7z\xbc\xaf\x27\x1c": "a 7-Zip archive",
	"\x89PNG\r\n": "a PNG picture", "\xff\xd8\xff": "a JPEG picture", "GIF87a": "a GIF picture", "GIF89a": "a GIF picture", "II*\x00": "a TIFF picture", "MM\x00*": "a TIFF picture",
	"\xd0\xcf\x11\xe0": "an office document", "\xffWPC": "a WordPerfect document", `{\rtf1`: "an RTF document", "\x7fELF": "a program",
}

// CheckStart refuses, by its first bytes, a file of which ToPDF would make rubbish.
func CheckStart(job io.ReaderAt) error {
	head, err := io.ReadAll(io.NewSectionReader(job, 0, lookAhead))
	if bytes.HasPrefix(head, []byte(pclXL)) {
		return page.Unprintable("it is in PCL XL (choose a PCL 5 driver, such as a LaserJet 4's)")
	}
	for signature, kind := range signatures {
		if bytes.HasPrefix(head, []byte(signature)) {
			return page.Unprintable("it is " + kind + ", not a print job (open it in its own program, and print from there)")
		}
	}
	return err
}

// BarePDF returns a job that is a PDF without any PJL around it.
func BarePDF(job *io.SectionReader) (*io.SectionReader, error) {
	const longestTrailer = 4096
	in := bufio.NewReader(job)
	if _, wrapped := unwrap(in); !wrapped {
		return io.NewSectionReader(job, 0, job.Size()), nil
	}
	read, _ := job.Seek(0, io.SeekCurrent) // it only tells the position
	start, end := read-int64(in.Buffered()), job.Size()
	tail := make([]byte, min(longestTrailer, end-start))
	if _, err := io.ReadFull(io.NewSectionReader(job, end-int64(len(tail)), longestTrailer), tail); err != nil {
		return nil, err
	}
	tail = tail[max(bytes.LastIndex(tail, []byte("%%EOF")), 0):]
	if at := bytes.Index(tail, []byte(pcl.Exit)); at >= 0 {
		end -= int64(len(tail) - at)
	}
	return io.NewSectionReader(job, start, end-start), nil
}
