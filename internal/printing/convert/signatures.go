package convert

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"ncpd/internal/printing/page"
)

// signatures start files that are no print jobs.
var signatures = map[string]string{
	"PK\x03\x04": "a zip archive or an office document", "\x1f\x8b\x08": "a gzip archive", "Rar!\x1a\x07": "a RAR archive", "7z\xbc\xaf\x27\x1c": "a 7-Zip archive",
	"\x89PNG\r\n": "a PNG picture", "\xff\xd8\xff": "a JPEG picture", "GIF87a": "a GIF picture", "GIF89a": "a GIF picture", "II*\x00": "a TIFF picture", "MM\x00*": "a TIFF picture",
	"\xd0\xcf\x11\xe0": "an office document", "\xffWPC": "a WordPerfect document", `{\rtf1`: "an RTF document", "\x7fELF": "a program",
	"\x00\x00\x02\x00\x04\x04": "a spreadsheet", "\x00\x00\x02\x00\x06\x04": "a spreadsheet",
}

// CheckStart refuses a file of which ToPDF would make rubbish, by its first bytes or the first within any PJL.
func CheckStart(job io.ReaderAt) error {
	in := bufio.NewReader(&page.Source{Job: io.NewSectionReader(job, 0, maxInput)})
	// Some files start with what could be padding.
	if err := checkHead(in); err != nil {
		return err
	}
	unwrap(in)
	return checkHead(in)
}

func checkHead(in *bufio.Reader) error {
	head, err := in.Peek(lookAhead)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is the reader's failure, not the job's end
		return err
	}
	if bytes.HasPrefix(head, []byte(pclXL)) {
		return page.Unprintable("it is in PCL XL (choose a PCL 5 driver, such as a LaserJet 4's)")
	}
	if kind := kindOfFile(head); kind != "" {
		return page.Unprintable("it is " + kind + ", not a print job (open it in its own program, and print from there)")
	}
	return nil
}

// kindOfFile names the file that starts with some bytes, or returns "" if it may be a print job.
func kindOfFile(head []byte) string {
	for signature, kind := range signatures {
		if bytes.HasPrefix(head, []byte(signature)) {
			return kind
		}
	}
	if len(head) < len(header{}) {
		return ""
	}
	switch h := header(head); {
	case h.isBMP():
		return "a BMP picture"
	case h.isPCX():
		return "a PCX picture"
	case h.isTGA():
		return "a TGA picture"
	case h.isDBF():
		return "a dBASE table"
	case h.isEXE():
		return "a program"
	}
	return ""
}

// A header is the start of a file whose signature is too short to tell, so that its fields must be plausible too.
type header [44]byte

func (h header) isBMP() bool {
	infoSize := binary.LittleEndian.Uint32(h[14:])
	return string(h[:2]) == "BM" && infoSize >= 12 && infoSize <= 124
}

func (h header) isPCX() bool {
	maker, version, encoding, depth := h[0], h[1], h[2], h[3]
	return maker == 10 && version <= 5 && encoding == 1 && isOneOf(depth, 1, 2, 4, 8)
}

func (h header) isTGA() bool {
	hasPalette, imageType, depth := h[1], h[2], h[16]
	origin := binary.LittleEndian.Uint32(h[8:])
	return hasPalette <= 1 && isOneOf(imageType, 1, 2, 3, 9, 10, 11) && origin == 0 && isOneOf(depth, 8, 15, 16, 24, 32)
}

func (h header) isDBF() bool {
	version, month, day, endOfFirstName, firstType := h[0], h[2], h[3], h[42], h[43]
	return isOneOf(version, 0x03, 0x04, 0x30, 0x31, 0x83, 0x8b, 0xf5) && month <= 12 && day <= 31 &&
		endOfFirstName == 0 && firstType >= 'A' && firstType <= 'Z'
}

func (h header) isEXE() bool {
	bytesInLastBlock := binary.LittleEndian.Uint16(h[2:])
	return string(h[:2]) == "MZ" && bytesInLastBlock < 512
}

func isOneOf(b byte, values ...byte) bool { return slices.Contains(values, b) }
