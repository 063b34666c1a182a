package convert

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestDetect(t *testing.T) {
	const exit = "\x1b%-12345X"
	report := strings.Repeat("a long report\r\n", 20_000)
	for job, want := range map[string]Language{
		"":                                   Text,
		"100%! (really)":                     Text,
		"\x1bEbold\x1bF \x1b*\x00\x01\x00":   Text,
		"\x1bEbold":                          Text,
		"\x1b@\x1b(U\x01\x00\x0a":            Text,
		"\x1b%1text":                         Text,
		report:                               Text,
		report + "\x1b-1":                    Text,
		"\x1bK\x05\x00\x1b&l1O":              Text, // dots that look like PCL
		"\x1b&l1O\x1b@\x1bM\x1b-1a\x1b-0":    Text, // a setup string for another printer
		"\x1b@\x0f" + report + "\x12\x1bE\f": Text,
		"\x1bE" + report + "\f":              Text,

		"\x1bE\x1b&l1Ohello":                   PCL,
		"\x1b(s10H":                            PCL,
		"\x1b(10U":                             PCL,
		"\x1b@a\x1b&dDb":                       PCL,
		"\x1bEtext\x1bE\x1a":                   PCL,
		report + "\x1b(s3B":                    PCL,
		") HP-PCL XL;2;0":                      PCL,
		exit + "text":                          PCL,
		"\x1b*b2m8W\x1b1\x1b2\x1b3\x1b4":       PCL, // dots that look like ESC/P
		exit + "@PJL ENTER LANGUAGE = PCL\r\n": PCL,

		"\x04%!PS-Adobe-3.0": PostScript,
		"\x1bE%!PS":          PostScript,
		"\x1b@%!PS":          PostScript,
		"\ufeff\r\n%!":       PostScript,
		"\x1bE" + exit + "@PJL JOB\r\n" + exit + "@PJL enter language = PostScript\r\n": PostScript,
		exit + strings.Repeat("@PJL COMMENT long\n", 5000) + "%!":                       PostScript,

		"%PDF-1.4":      PDF,
		"\x1bE%PDF-1.4": PDF,
		exit + "@PJL ENTER LANGUAGE=PDF\n%PDF-1.4": PDF,
		exit + "@PJL JOB\n%PDF-1.4":                PDF,
	} {
		if got, err := Detect(iotest.HalfReader(strings.NewReader(job))); got != want || err != nil {
			t.Errorf("%.60q: got %s, %v", job, got.Name, err)
		}
	}
	broken := errors.New("broken")
	if _, err := Detect(io.MultiReader(strings.NewReader("text"), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("a failed read gave %v", err)
	}
}

func TestBare(t *testing.T) {
	const exit = "\x1b%-12345X"
	const twoParts = "%!PS\na\n" + exit + "@PJL ENTER LANGUAGE=POSTSCRIPT\n%!PS\nb\n"
	for _, c := range []struct{ before, content, after string }{
		{"", "%!PS\n", ""},
		{"\x01M", "%!PS\n", exit},
		{"\ufeff", "%!PS\n", "\x1bE\x1a"},
		{"\x1bE" + exit + "@PJL ENTER LANGUAGE=POSTSCRIPT\n", twoParts, exit + "@PJL EOJ\r\n" + exit + "\x1bE"},
		{"\x1bE", "%PDF-1.4\n%%EOF\n", "\x1bE"},
	} {
		job := c.before + c.content + c.after
		bare, err := Bare(io.NewSectionReader(strings.NewReader(job), 0, int64(len(job))))
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := io.ReadAll(bare); string(got) != c.content {
			t.Errorf("%q: got %q", job, got)
		}
	}
}

func TestCheckStart(t *testing.T) {
	const pjl = "\x1b%-12345X@PJL\r\n"
	zeros := func(n int) string { return strings.Repeat("\x00", n) }
	for start, want := range map[string]string{
		pjl + ") HP-PCL XL;2;0\n": "PCL XL",
		pjl + "PK\x03\x04":        "zip archive",
		"\x1bEGIF89a":             "GIF",
		"BM\x0a\xaa\x03" + zeros(5) + "\x36\x00\x00\x00\x28\x00\x00\x00": "BMP",
		"\x0a\x05\x01\x08": "PCX",
		"\x00\x00\x03" + zeros(9) + "\x90\x01\xc8\x00\x08":       "TGA",
		"\x03\x5f\x01\x01" + zeros(28) + "NAME" + zeros(7) + "C": "dBASE",
		"MZ\x90\x00": "program",

		"": "", "BMW parts list for May": "", "MZ 250 parts list": "", zeros(2) + "\n\nTotal": "", pjl + "Dear Ann": "",
	} {
		err := CheckStart(strings.NewReader(start + strings.Repeat(" ", 99)))
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v", start, err)
		}
	}
}
