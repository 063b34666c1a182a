package pdf

import (
	"slices"
	"strings"
	"testing"
)

// struck returns the marks that a job leaves on its first form, in order of striking.
func struck(job string) []mark {
	options := Options{Lines: 66, Columns: 255, TabSize: 8}
	p := newPrinter(strings.NewReader(job), newDocument(options), options)
	for {
		if _, err := p.in.Peek(1); err != nil {
			return p.form.marks
		}
		p.obey(byte(p.in.next()))
	}
}

func TestCommandsPlaceAndStyleText(t *testing.T) {
	at := func(x, y, width int, s style) mark { return mark{place{x, y, 'X'}, width, s} }
	for job, want := range map[string]mark{
		"ab\r\nX":                        at(0, lineHeight, pica, 0),
		"ab\nX":                          at(0, lineHeight, pica, 0),
		"a\rb\rc\rX":                     at(0, 3*lineHeight, pica, 0),
		"\x1b5\x01a\rX":                  at(0, lineHeight, pica, 0),
		"a\x00\x1a\x7fX":                 at(pica, 0, pica, 0),
		"a\tX":                           at(8*pica, 0, pica, 0),
		"\bX\bX":                         at(0, 0, pica, bold),
		"aX\r X":                         at(pica, 0, pica, bold),
		"\x1bEX":                         at(0, 0, pica, bold),
		"\x1bG\x1bE\x1bFX":               at(0, 0, pica, bold),
		"\x1b4X":                         at(0, 0, pica, italic),
		"\x1b4\x1b5X":                    at(0, 0, pica, 0),
		"\x1bS1X":                        at(0, 0, pica, subscript),
		"\x0fX":                          at(0, 0, 63, 0),
		"\x1b\x0f\x1bMX":                 at(0, 0, inch/20, 0),
		"\x0f\x12X":                      at(0, 0, pica, 0),
		"\x0eX":                          at(0, 0, 2*pica, 0),
		"\x0ea\x14X":                     at(2*pica, 0, pica, 0),
		"\x0e\nX":                        at(0, lineHeight, pica, 0),
		"\x1bW1\nX":                      at(0, lineHeight, 2*pica, 0),
		"\x1bgX":                         at(0, 0, inch/15, 0),
		"\x1b:X":                         at(0, 0, elite, 0),
		"\x1b!\x69X":                     at(0, 0, 2*elite, bold|italic),
		"\x1b!\xff\x1bl\x05\x1b@X":       at(0, 0, pica, 0),
		"\x1b0\nX":                       at(0, inch/8, pica, 0),
		"\x1b3\x48\nX":                   at(0, inch/3, pica, 0),
		"\x1b+\x01\x1b3\x3c\nX":          at(0, inch/3, pica, 0),
		"\x1bA\x18\x1b2\nX":              at(0, inch/3, pica, 0),
		"a\x1bJ\xd8\x1bj\x6cX":           at(pica, inch/2, pica, 0),
		"\x1b(V\x02\x00\x68\x01X":        at(0, inch, pica, 0),
		"\x1bl\x05\nX":                   at(5*pica, lineHeight, pica, 0),
		"\x1bX\x06\x50X":                 at(5*pica, 0, pica, 0),
		"\x1bX\x1e\x15\x00X":             at(0, 0, elite, 0),
		"\x1bQ\x0a0123456789X":           at(0, lineHeight, pica, 0),
		"\x1b$\x78\x00\x1b\\\x88\xffX":   at(inch, 0, pica, 0),
		"\x1bD\x03\x14\x00\t\t\tX":       at(20*pica, 0, pica, 0),
		"\x1bB\x05\x00\vX":               at(0, 5*lineHeight, pica, 0),
		strings.Repeat("a", 255) + "X":   at(0, lineHeight, pica, 0),
		strings.Repeat(" ", 999) + "\nX": at(0, lineHeight, pica, 0),
	} {
		if got := struck(job); !slices.Contains(got, want) {
			t.Errorf("%q struck %v, want %v among them", job, got, want)
		}
	}
}

func TestOtherCommandsLeaveNoTrace(t *testing.T) {
	data := func(n int) string { return strings.Repeat("#\f\x1b", n)[:n] }
	want := struck("AB")
	for _, command := range []string{
		"x1", "U1", "k\x0c", "\x19R", " 0", "t1", "p0", "_1", "w1", "%1", "6", "<", "#", "=",
		":\x0000", "?K1", "b0AZ\x00", "R\x0d", "N\x0c",
		"K\x05\x01" + data(261), "Z\x02\x00" + data(2),
		"?L\x27\x1bL\x02\x00" + data(6),
		"*\x04\x03\x00" + data(3), "*\x27\x03\x00" + data(9), "*\x48\x03\x00" + data(18),
		"^\x00\x03\x00" + data(6),
		".\x00\x0a\x0a\x08\x09\x00" + data(16),
		".\x01\x0a\x0a\x08\x09\x00\x02###\xf4#",
		"&\x00AB\x8b" + data(11) + "\x0b" + data(11),
		"&\x00AB\x01\x09\x02" + data(27) + "\x02\x04\x02" + data(12),
		"(t\x03\x00011", "(-\x03\x00111",
		"=\x0f\x00\x14" + data(14), "[@\x04\x00\x00\x00\x22\x02", "[g\x04\x00" + data(4),
		"[1;37m", "[K", "(s16.66H", "(10U", "&l1o8D", "*p300X", "\x1bx1",
	} {
		if got := struck("A\x1b" + command + "B"); !slices.Equal(got, want) {
			t.Errorf("ESC %q struck %v", command, got)
		}
		if command[0] == '=' {
			continue // cut before its ID, IBM's download is Epson's command and two control codes
		}
		for n := range len(command) {
			if got := struck("AB\x1b" + command[:n]); !slices.Equal(got, want) {
				t.Errorf("truncated ESC %q struck %v", command[:n], got)
			}
		}
	}
}
