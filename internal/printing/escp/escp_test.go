package escp

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"ncpd/internal/printing/page"
	"ncpd/internal/printing/page/pagetest"
	"ncpd/internal/printing/typeface"
)

// block is a bit image of 8 dots by 8.
const block = "\x1bK\x08\x00\xff\xff\xff\xff\xff\xff\xff\xff"

func try(job string, options Options) (*pagetest.Tray, error) {
	tray := &pagetest.Tray{}
	return tray, Print(tray, func() io.Reader { return strings.NewReader(job) }, options)
}

func printed(t *testing.T, job string, switches page.Switches) *pagetest.Tray {
	t.Helper()
	tray, err := try(job, Options{Switches: switches})
	if err != nil {
		t.Fatalf("%.80q: %v", job, err)
	}
	return tray
}

func TestCommandsPlaceText(t *testing.T) {
	const proprinter = "\x1b_\x00\x1b_\x00"
	for job, want := range map[string][2]int{
		"0123456789X": {inch, 0}, "ab\r\nX": {0, lineHeight}, "ab\nX": {0, lineHeight},
		"a\rb\rc\rX": {0, 3 * lineHeight}, "\x1b5\x01a\rX": {0, lineHeight},
		"a\x00\x1a\x7fX": {pica, 0}, "a\tX": {8 * pica, 0}, "\x0ea\x14X": {2 * pica, 0}, "\x0e\naX": {pica, lineHeight},
		"\x1b!\xff\x1bl\x05\x1b@X": {0, 0}, "\x1b0\nX": {0, inch / 8},
		"\x1b3\x48\nX": {0, inch / 3}, "\x1b+\x01\x1b3\x3c\nX": {0, inch / 3}, "\x1c3\x78\nX": {0, inch / 3},
		"\x1b3\x3c\nX\x1b*\x27\x00\x00": {0, inch / 3}, // 24 pins, told late
		"\x1bA\x18\nX":                  {0, inch / 3}, "\x1bA\x18\x1b2\nX": {0, inch / 3}, proprinter + "\x1bA\x18\nX": {0, lineHeight},
		"a\x1bJ\xd8\x1bj\x6cX": {pica, inch / 2}, "\x1b(V\x02\x00\x68\x01X": {0, inch},
		"\x1b(U\x01\x00\x14\x1b(v\x02\x00\xb4\x00\x1b$\xb4\x00\x1b\\\xa6\xffX": {inch / 2, inch},
		"\x1b(c\x04\x00\x68\x01\x00\x0e\x1b(V\x02\x00\x68\x01X":                {0, 2 * inch},
		"\x1bl\x05\nX": {5 * pica, lineHeight}, "\x1bX\x06\x50X": {5 * pica, 0}, "\x1bX\x1e\x15\x00aX": {elite, 0},
		"\x1bQ\x0a0123456789X": {0, lineHeight}, "\x1b$\x78\x00\x1b\\\x88\xffX": {inch, 0},
		"\x1bD\x03\x14\x00\t\t\tX": {20 * pica, 0}, proprinter + "\x1bD\x03\x00\tX": {2 * pica, 0}, "\x1bB\x05\x00\vX": {0, 5 * lineHeight},
		strings.Repeat("a", 255) + "X": {0, lineHeight}, strings.Repeat(" ", 999) + "\nX": {0, lineHeight},

		"\x1b \x0caX": {2 * pica, 0}, "\x1b+\x3c\x1b \x12aX": {2 * pica, 0}, "\x1b \x0c\x0eaX": {4 * pica, 0}, "\x1bc\x48\x00aX": {2 * pica, 0},
		"\x1bp1!!X": {10 * inch / 120, 0}, "\x1b+\x3c\x1b!\x02!!X": {36 * inch / 360, 0}, "\x1bX\x01\x2a\x00!X": {36 * inch / 360, 0},
		"\x1bQP\x1ba\x01Xbcd\r\n": {38 * pica, 0}, "\x1ba2Xb  \r\n": {78 * pica, 0},
		"\x1bQ\x0a\x1ba3ab cd X wraps": {9 * pica, 0}, "\x1bQ\x0a\x1ba3abc def gXi": {pica, lineHeight},
		"\x1bK\x3c\x00" + strings.Repeat("\x00", 60) + "X": {inch, 0},
		strings.Repeat(block+"\r", 4) + "X":                {0, 0}, "a\rb\rc\r\vX": {0, lineHeight}, "\x1bQ\x0aa\rb\rc\rX": {0, 3 * lineHeight},
		"\x1bq\x00\x1b3\x3c\nX": {0, inch / 3}, "\x1bk\x02\x1b3\x48\nX": {0, inch / 3}, "\x0f" + strings.Repeat("a", 437) + "X": {0, lineHeight},
		"\x1b:a\x12aX": {elite + pica, 0}, "\x1b[@\x04\x00\x00\x00\x21\x02\naX": {2 * pica, 2 * lineHeight},
		"\x1b[\\\x04\x00\x00\x00\x00\xb4\x1bJ\xb4X": {0, inch},
	} {
		if got, _ := printed(t, job, page.Switches{}).Find('X'); [2]int{got.X, got.Y - baseline} != want {
			t.Errorf("%.60q: X is at %d,%d, want %v", job, got.X, got.Y-baseline, want)
		}
	}
}

func TestCommandsShapeText(t *testing.T) {
	mono := func(style, cell, size int) page.Font {
		return page.Font{Face: typeface.Mono[style], Size: page.Size{Width: cell * 5 / 3, Height: size}}
	}
	const bold, italic = 1, 2
	for job, want := range map[string]page.Font{
		"X": mono(0, pica, normalSize), "\bX\bX": mono(bold, pica, normalSize), "aX\r X": mono(bold, pica, normalSize),
		"\x1bG\x1bE\x1bFX": mono(bold, pica, normalSize), "\x1b4X": mono(italic, pica, normalSize), "\x1b4\x1b5X": mono(0, pica, normalSize),
		"\x1bt\x00\xd8": mono(italic, pica, normalSize), "\x1b4X\x1b_\x00": mono(0, pica, normalSize), // a Proprinter has no italics
		"\x1bS1X": mono(0, pica, 7*point), "\x0fX": mono(0, inch*7/120, normalSize), "\x1b\x0f\x1bMX": mono(0, inch/20, normalSize),
		"\x0f\x12X": mono(0, pica, normalSize), "\x1bW1\nX": mono(0, 2*pica, normalSize), "\x1bgX": mono(0, inch/15, normalSize),
		"\x1b:X": mono(0, elite, normalSize), "\x1b!\x69X": mono(bold|italic, 2*elite, normalSize),
		"\x1bw1X": mono(0, pica, 2*normalSize), "\x1b[@\x04\x00\x00\x00\x22\x02X": mono(0, 2*pica, 2*normalSize),
		"\x1bP\x01X":               {Face: typeface.Roman9[0], Size: page.Size{Width: normalSize, Height: normalSize}},
		"\x1bk1\x1bX\x01\x40\x00X": {Face: typeface.Sans24[0], Size: page.Size{Width: 32 * point, Height: 32 * point}},
	} {
		if got, _ := printed(t, job, page.Switches{}).Find('X'); got.Font != want {
			t.Errorf("%q: got %v, want %v", job, got.Font, want)
		}
	}
}

func TestCharacters(t *testing.T) {
	for job, want := range map[string]string{
		"\xc9\xcd\xbb M\x81nchen \x15\r\n\x1a":                    "╔═╗München§",
		"\x1bR\x02Gr|~e \x1bR\x00|":                               "Größe|",
		"\x1b(t\x03\x00\x01\x0e\x00\x1bt\x01\x91\xaa\xab\xa0\xa4": "Склад",
		"\x1b(t\x03\x003\x1c\x00\x9e\x1bt3\x9e":                   "₧Ř",
		"\x1b[T\x04\x00\x00\x00\x03\x52\x9b":                      "ø",
		"\ufeff“Mu\u0308ller’s” и\u0306":                          "“Müller’s”й",
		"\ufeffa\f\ufeffé":                                        "a|é",
		"\x1b^\x15\x1b(^\x01\x00\x03":                             "§♥",
		"\x1b\\\x03\x00\x03\r\x10":                                "♥♪►",
		"\x1b_0\x1b\\\x02\x00a\n\x04":                             "a◙♦",
		"\x1bt\x00\x1b6M\x9cller\x1b7\x9c":                        "Müller",
		"\x1bI\x01M\x1cller\r\n\x00\x1f\x1bI\x00\x00":             "Müllerà¥",
		"\x1b_0\x1bI\x01a\x00":                                    "a",
		"\x1bR\x02\x1bt\x00\xfd":                                  "ü",
		"B\bBo\bold\r\nTotal due\rTotal\r\n":                      "BoldTotaldue",
		"_\bab\b_\r\nTotal due\r_________\r\na_b __":              "abTotalduea_b__",
	} {
		if got := printed(t, job, page.Switches{}); got.Text() != want+"|" || got.LeftOut != "" {
			t.Errorf("%q: got %q without %q, want %q", job, got.Text(), got.LeftOut, want)
		}
	}
}

func TestParametersTellTheMake(t *testing.T) {
	const proprinter = "\x1b_0\x1b_0\x1b_0\x1b_0"
	for job, want := range map[string]string{
		"\x1bA\x0c\x1b2\x1bR\x02M}ller \x1b4x\x1b5250.00\r\n": "Müllerx250.00",
		"\x1bA\x0c\x1b2\x1b4x\x1b5150.00":                     "x150.00",
		proprinter + "\x1bR\x02}\x1b4x\x1b5250.00":            "üx250.00",
		proprinter + "a\x1b:\x00\x01\x00\x1b\\\xff\xffb":      "ab",
		proprinter + "\x1b50a\x1bR\t}":                        "a}",
		"A\x1b\\\x01\x00\x14B":                                "A¶B",
		"\x0eA\x1b\\\x01\x00\x14B":                            "AB",
	} {
		if got := printed(t, job, page.Switches{}); got.Text() != want+"|" || got.LeftOut != "" {
			t.Errorf("%q: got %q without %q, want %q", job, got.Text(), got.LeftOut, want)
		}
	}
}

func TestForms(t *testing.T) {
	lines := func(n int) string { return strings.Repeat("x\r\n", n) }
	for name, c := range map[string]struct {
		job      string
		switches page.Switches
		want     []int // lines on each page
		sheet    page.Size
		shrunk   bool
	}{
		"a full page":               {job: lines(66) + "\fx", want: []int{66, 1}, sheet: page.Letter},
		"no form feeds":             {job: lines(140), want: []int{66, 66, 8}, sheet: page.Letter},
		"one more, with no feed":    {job: lines(67), want: []int{66, 1}, sheet: page.Letter},
		"a few over":                {job: lines(70) + "\f" + lines(72) + "\f", want: []int{70, 72}, sheet: page.Letter, shrunk: true},
		"many over":                 {job: lines(74) + "\f", want: []int{66, 8}, sheet: page.Letter},
		"counted, and a last feed":  {job: lines(135) + "\f", want: []int{66, 66, 3}, sheet: page.Letter},
		"a few over a set length":   {job: lines(70) + "\f", switches: page.Switches{Lines: 66}, want: []int{66, 4}, sheet: page.Letter},
		"72 lines":                  {job: lines(72) + "\f" + lines(73), switches: page.Switches{Lines: 72}, want: []int{72, 72, 1}, sheet: page.Inches(8.5, 12)},
		"A4":                        {job: lines(71), switches: page.Switches{Paper: page.A4}, want: []int{70, 1}, sheet: page.A4},
		"72 lines on A4":            {job: lines(72), switches: page.Switches{Paper: page.A4, Lines: 72}, want: []int{72}, sheet: page.A4, shrunk: true},
		"cheques":                   {job: lines(42), switches: page.Switches{Paper: page.Inches(8.5, 3.5)}, want: []int{21, 21}, sheet: page.Inches(8.5, 3.5)},
		"ESC C overrides, to reset": {job: "\x1bC\x48" + lines(73) + "\x1b@", switches: page.Switches{Lines: 66}, want: []int{72, 1}, sheet: page.Inches(8.5, 12)},
		"ESC C in inches":           {job: "\x1bC\x00\x02\x1bN\x02" + lines(11), want: []int{10, 1}, sheet: page.Inches(8.5, 2)},
		"a closing reset":           {job: "\x1bC\x48" + lines(70) + "\x1b@", want: []int{70}, sheet: page.Inches(8.5, 12)},
		"a reset, then a feed":      {job: "\x1bC\x54" + lines(80) + "\x1b@\r\n\f", want: []int{80}, sheet: page.Inches(8.5, 14)},
		"a reset within a page":     {job: "\x1bC\x54" + lines(9) + "\x1b@" + lines(75+67), want: []int{84, 66, 1}, sheet: page.Inches(8.5, 14)},
		"the length is put back":    {job: "\x1bC\x48" + lines(69) + "x\x1bC\x42\r\n", want: []int{70}, sheet: page.Inches(8.5, 12)},
		"ESC C sets the top":        {job: "\n\n\n\x1bC\x12" + lines(17) + "\f", want: []int{17}, sheet: page.Inches(8.5, 3)},
		"ESC C under text":          {job: lines(30) + "\x1bC\x12" + lines(19), want: []int{30, 18, 1}, sheet: page.Letter},
		"ESC C repeats the length":  {job: lines(1) + "\x1bC\x42" + lines(60), want: []int{61}, sheet: page.Letter},
		"24 pins":                   {job: "\x1b3\x1e" + lines(198), switches: page.Switches{Pins: 24}, want: []int{66, 66, 66}, sheet: page.Letter},
		"9 pins":                    {job: "\x1b3\x24" + lines(132), switches: page.Switches{Pins: 9}, want: []int{66, 66}, sheet: page.Letter},
		"132 columns":               {job: strings.Repeat("x", 132), want: []int{132}, sheet: page.Inches(11, 8.5), shrunk: true},
		"132 columns, condensed":    {job: "\x0f" + strings.Repeat("x", 132) + strings.Repeat(" ", 99), want: []int{132}, sheet: page.Letter},
		"132 columns on fanfold":    {job: strings.Repeat("x", 132), switches: page.Switches{Paper: page.Inches(14.875, 11)}, want: []int{132}, sheet: page.Inches(14.875, 11)},
	} {
		got, want := printed(t, c.job, c.switches), ""
		for _, n := range c.want {
			want += strings.Repeat("x", n) + "|"
		}
		if first := got.Pages[0]; got.Text() != want || first.Size != c.sheet || first.Shrink > 0 != c.shrunk {
			t.Errorf("%s: got %s on %v, shrunk by %v", name, got.Text(), first.Size, first.Shrink)
		}
	}
	got, _ := try(lines(41), Options{JobLines: 20})
	if len(got.Pages) != 3 || got.Pages[0].Size != page.Letter {
		t.Errorf("the record's 20 lines gave %s", got.Text())
	}
}

func TestScoresAndDots(t *testing.T) {
	for job, want := range map[string]string{
		"\x1b-1a b\x1b-0 c":                                                 "fill 0,92 216x6",
		"a\x1b_1b\x1b_0":                                                    "fill 72,-14.5 72x6",
		"\x1b(-\x03\x00\x01\x01\x02a":                                       "fill 0,92 72x6; fill 0,104 72x6",
		"\x1bK\x02\x00\x80\xc0":                                             "dots 0,0 12x10 [c0 40]",
		"\x1b?K\x04\x1bK\x01\x00\x40":                                       "dots 0,10 9x10 [80]",
		"\x1b^\x01\x01\x00\x00\x80":                                         "dots 0,80 6x10 [80]",
		"\x1bK\x01\x00\x80\x1b+\x01":                                        "dots 0,0 12x12 [80]",
		"\x1b*\x27\x01\x00\x00\x00\x03":                                     "dots 0,88 4x4 [80 80]",
		"\x1b*\x48\x01\x00\x00\x00\x00\x00\x00\x01":                         "dots 0,94 2x2 [80]",
		"\x1b[g\x04\x00\x0b\x80\x00\x00":                                    "dots 0,0 4x4 [80]",
		"\x1b.\x00\x14\x0a\x02\x04\x00\xff\x90":                             "dots 0,0 2x4 [f0 90]",
		"\x1b.\x01\x0a\x0a\x02\x10\x00\xfe\xaa\x00\x01":                     "dots 0,0 2x2 [aaaa aa01]",
		"\x1b.\x02\x0a\x0a\x01\x00\x00\x22\x00\xf0\x61\x41\x22\xff\x0f\xe3": "dots 0,0 2x2 [f0 000f0f]",
		// Passes that are woven together, and two that meet in one row.
		"\x1b+\x01\x1b*\x28\x01\x00\xc0\x00\x00\n\x1b*\x28\x02\x00\x00\x00\x00\x80\x00\x00": "dots 0,0 2x2 [80 40 80]",
		"\x1bZ\x02\x00\x80\x00\r\x1bZ\x02\x00\x00\x80":                                      "dots 0,0 3x10 [c0]",
		"\x1bQ\x0a\x1b$\x3a\x00\x1bK\x04\x00\x80\x80\x80\x80":                               "dots 0,0 12x10 [0000000000000030]",
	} {
		if got := printed(t, job, page.Switches{}); got.Drawn(720) != want || got.LeftOut != "" {
			t.Errorf("%q: got %s without %q, want %s", job, got.Drawn(720), got.LeftOut, want)
		}
	}
}

func TestAPictureCrossesThePerforation(t *testing.T) {
	got := printed(t, "\x1bC\x00\x01\x1bJ\xcc\x1bK\x01\x00\xff", page.Switches{})
	if want := "dots 0,68 1.2x1 [80 80 80 80]"; len(got.Pages) != 2 || got.Drawn(72) != want || got.Pages[0].Shrink > 0 {
		t.Errorf("got %d pages, the first with %s", len(got.Pages), got.Drawn(72))
	}
}

func TestDotsThatRunOverHaveASheet(t *testing.T) {
	for job, want := range map[string]page.Size{
		strings.Repeat("\n", 66) + block:                               page.Letter,
		"\x1b@\x1bA\x08" + strings.Repeat(block+"\r\n", 100) + "\x1b@": page.Letter,
		"\x1bC\x03\n\n\x1bJ\x18" + block + "\r\n\f":                    page.Inches(8.5, 0.5),
	} {
		got := printed(t, job, page.Switches{}).Pages
		if size := got[len(got)-1].Size; size != want {
			t.Errorf("%.40q: the last page is %v", job, size)
		}
	}
}

func TestDefinedCharactersAreDrawnAndStayText(t *testing.T) {
	const define = "\x1b&\x00AA\x8b\x80\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01"
	got, _ := printed(t, define+"\x1b%1A", page.Switches{}).Find('A')
	if shape := got.Glyphs[0].Shape; shape == nil || string(shape.Rows[0]) != "\xc0\x00" || string(shape.Rows[7]) != "\x00\x30" || got.Font.Width != got.Font.Height {
		t.Errorf("got %+v in %v", shape, got.Font)
	}
	if got, _ := printed(t, define+"A", page.Switches{}).Find('A'); got.Glyphs[0].Shape != nil {
		t.Error("it is used before it is selected")
	}
	upper := printed(t, define+"\x1bt\x02\xc1\xc2", page.Switches{})
	if got, _ := upper.Find('A'); upper.Text() != "A┬|" || got.Glyphs[0].Shape == nil {
		t.Errorf("table 2 printed %q, or not in the job's shape", upper.Text())
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	for job, want := range map[string]string{
		"\x1b(B\x08\x00\x05\x02\x00\x7d\x00\x0012": "bar code", "\x1b*\x09\x01\x00\xff": "graphics in a mode",
		"\x1b(t\x03\x00\x01\x12\x00\xa1": "character table", "\x1bK\x09\x00\xff": "the job ends", "\x1b=\x0f\x00\x14" + strings.Repeat("#", 14): "downloaded characters",
		strings.Repeat(strings.Repeat("a", 70)+"\x01\r\n", 20):              "control codes",
		strings.Repeat("\x10 Item 1     12.50\r\n", 20):                     "control codes",
		strings.Repeat("\x16", 40) + strings.Repeat("\r\nWidget 12.50", 20): "control codes",
		strings.Repeat("\x1d!\x11Item 1.00\r\n", 20):                        "control codes",
	} {
		if got := printed(t, job, page.Switches{}); !strings.Contains(got.LeftOut, want) {
			t.Errorf("%.40q: left out %q", job, got.LeftOut)
		}
	}
}

func TestOtherCommandsLeaveNoText(t *testing.T) {
	data := func(n int) string { return strings.Repeat("#\f\x1b", n)[:n] }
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
		if got := printed(t, "A\x1b"+command+"B", page.Switches{}).Text(); got != "AB|" {
			t.Errorf("ESC %q printed %q", command, got)
		}
		if command[0] == '=' {
			continue // cut before its ID, IBM's download is Epson's command and two control codes
		}
		for n := range len(command) {
			if got := printed(t, "AB\x1b"+command[:n], page.Switches{}).Text(); got != "AB|" {
				t.Errorf("truncated ESC %q printed %q", command[:n], got)
			}
		}
	}
}

func TestFailures(t *testing.T) {
	broken := errors.New("broken")
	for name, c := range map[string]struct {
		job  io.Reader
		want error
	}{
		"reader":            {io.MultiReader(strings.NewReader("a\x1bK\xff\xff"), iotest.ErrReader(broken)), broken},
		"reader, only once": {iotest.TimeoutReader(strings.NewReader("abcd")), iotest.ErrTimeout},
	} {
		if err := Print(&pagetest.Tray{}, func() io.Reader { return c.job }, Options{}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := try("\n"+strings.Repeat(strings.Repeat("x", 250)+"\r", 3000), Options{}); !errors.Is(err, page.ErrFull) {
		t.Errorf("a page without end: got %v", err)
	}
}

func FuzzESCP(f *testing.F) {
	f.Add("\x1b@\x1b!\xffa\b_\t\x1bD\x02\x00\x1bC\x00\x01\n\f\x1b*\x27\x01\x00abc", 66, 80, false)
	f.Add("\ufeffא😀\xff\x1bS0\x1bR\x02[\x1b(V\x02\x00\xff\x7fx\x1bc\x09\x00\t", -1, 300, true)
	f.Add("\x1bQ\x0a\x1ba3ab cd efg hi\x1b&\x00AA\x01\x02\x01abcdef\x1b%1A\x1b[@\x04\x00\x00\x00\x22\x02\x1b\\\x01\x00\x03", 0, 0, false)
	f.Add("\x1b.\x01\x0a\x0a\x02\x10\x00\xfe\xaa\x00\x01\x1b.\x02\x0a\x0a\x01\x00\x00\x22\x00\xf0\x61\x41\xe3\x1b(c\x04\x00\x68\x01\x00\x0e", 0, 0, true)
	f.Fuzz(func(t *testing.T, job string, lines, columns int, small bool) {
		options := Options{JobLines: lines, JobColumns: columns}
		if small {
			options.Switches = page.Switches{Paper: page.Inches(1, 1), Pins: 24}
		}
		tray, err := try(job, options)
		if _, unprintable := errors.AsType[page.Unprintable](err); err != nil && !unprintable {
			t.Fatal(err)
		}
		// Whatever a job does, its text is on the sheet.
		for _, p := range tray.Pages {
			if p.Width <= 0 || p.Height <= 0 {
				t.Fatalf("a sheet is %v", p.Size)
			}
			for _, mark := range p.Marks {
				text, ok := mark.(*page.Text)
				if !ok {
					continue
				}
				last := text.Moved(int(text.Glyphs[len(text.Glyphs)-1].Offset), 0)
				x, y := p.Left+int(float64(last.X)*(1-p.Shrink)), p.Top+int(float64(last.Y)*(1-p.Shrink))
				if text.X < 0 || x > p.Width || y < 0 || y > p.Height {
					t.Fatalf("text at %d,%d is off the sheet %v", x, y, p.Size)
				}
			}
		}
	})
}
