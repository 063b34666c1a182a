package convert

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestDetect(t *testing.T) {
	const exit = "\x1b%-12345X"
	report := strings.Repeat("a long report\r\n", 20_000)
	for job, want := range map[string]Language{
		"":                                 Text,
		"100%! (really)":                   Text,
		"\x1bEbold\x1bF \x1b*\x00\x01\x00": Text,
		"\x1bEbold":                        Text,
		"\x1b@\x1b(U\x01\x00\x0a":          Text,
		"\x1b%1text":                       Text,
		report:                             Text,
		report + "\x1b-1":                  Text,
		"\x1bK\x05\x00\x1b&l1O":            Text, // dots that look like PCL
		"\x1b&l1O\x1b@\x1bM\x1b-1a\x1b-0":  Text, // a setup string for another printer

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
		"\ufeff\r\n%!":       PostScript,
		"\x1bE" + exit + "@PJL JOB\r\n" + exit + "@PJL enter language = PostScript\r\n": PostScript,
		exit + strings.Repeat("@PJL COMMENT long\n", 5000) + "%!":                       PostScript,

		"%PDF-1.4": PDF,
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
