package pcl

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"ncpd/internal/printing/page"
	"ncpd/internal/printing/page/pagetest"
	"ncpd/internal/printing/typeface"
)

// try prints a job in which ~ stands for ESC.
func try(job string, switches page.Switches) (*pagetest.Tray, error) {
	tray := &pagetest.Tray{}
	return tray, Print(context.Background(), tray, iotest.HalfReader(strings.NewReader(strings.ReplaceAll(job, "~", "\x1b"))), switches)
}

func printed(t *testing.T, job string) *pagetest.Tray {
	t.Helper()
	tray, err := try(job, page.Switches{})
	if err != nil {
		t.Fatalf("%.80q: %v", job, err)
	}
	return tray
}

// The positions are in dots of 300 to the inch, from the sheet's corner.
func TestCommandsPlaceText(t *testing.T) {
	for job, want := range map[string]string{
		"X": "75,187.5", "0123456789X": "375,187.5", "ab\r\nX": "75,237.5", "ab\nX": "135,237.5", "~&k2Gab\nX": "75,237.5", "~&k1Gab\rX": "75,237.5",
		"a\tX": "315,187.5", "ab\bX": "105,187.5", "~=X": "75,212.5", "~&l8DX": "75,178.125", "~&l12C\nX": "75,281.25", "~&l0EX": "75,37.5",
		"~*p300x400YX": "375,550", "~&u600D~*p300x400YX": "225,350", "~*p300x400Y~*p-100x+50YX": "275,600", "~*p-9x-999YX": "75,0",
		"~&a720h1440VX": "375,750", "~&a10c2RX": "375,287.5", "~&a10c2R~&a-1.5c+1RX": "330,337.5",
		"~*p9x9Y~&f0S~*p99x99Y~&f0S~*p0X~&f1S~&f1S~&f1SX": "84,159",
		"~&a5L\r\nX": "225,237.5", "~&a5L~9\rX": "75,187.5", "~&a1M~&s0CabX": "75,237.5",
		"~&k6HaX": "90,187.5", "~(s16.67HaX": "93,187.5", "~&k2SaX": "93,187.5", "~&k6H~(s3BaX": "105,187.5", "~)s12H\x0ea\x0faX": "130,187.5",
		"~(s1p12v4101Ta X": "112,187.5", "~&u1200D~(s1p12v4148T0X": "106.25,187.5",
		"~&l26AX": "71,187.5", "~&l1OX": "60,187.5", "~&l-180u36ZX": "0,202.5", "~&l1o180UX": "60,262.5",
		"~&a90P~*p100x200YX": "275,3200", "~&a180P~*p100x200YX": "2375,2950", "~*p100x200Y~&a270P~&a0PX": "175,350",
		"~&f1y0X~*p+30X~&f1X~&f2X~&f3XX": "135,187.5", "~&f1y0X~&k6H~&f1X~&f2XaX": "90,187.5", "~&f1y0X~&k6H~&f1X~&f3XaX": "105,187.5",
		"~*t300R~*r1A~*b9Y~*b1W\x00~*rBX": "75,197.5", "~*t150R~*r20T~*r1A~*b1W\x00~*rBX": "75,227.5",
		"~&a90Ca~&a105CX": "3225,187.5", "~&a90c+5c1RX": "2925,237.5", "~&a90Cab~&a1RX": "2835,237.5", "~&a90Cab~&a-1c-1CX": "2775,187.5",
		"~&a90C~&f0S\r~&f1SX": "2775,187.5", "~&a90C\r" + strings.Repeat("\t", 10) + "X": "2475,187.5",
		"~*p9999x-300XX": "2175,187.5", "~*p2500X\b\bX": "2415,187.5", "~&a90Ca~*p+9999x-300XX": "2175,187.5",
		"~*p300\nX": "75,237.5", "~&z1q2Z~*p 30XX": "105,187.5",
	} {
		got, _ := printed(t, job).Find('X')
		if at := fmt.Sprintf("%g,%g", float64(got.X)/dot, float64(got.Y)/dot); at != want {
			t.Errorf("%q: X is at %s, want %s", job, at, want)
		}
	}
}

func TestFontChoice(t *testing.T) {
	font := func(face *typeface.Face, width, height float64) page.Font {
		return page.Font{Face: face, Size: page.Size{Width: int(width*page.Point + 0.5), Height: int(height*page.Point + 0.5)}}
	}
	for job, want := range map[string]page.Font{
		"":                       font(typeface.Mono[0], 12, 12),
		"~(s12h3b1S":             font(typeface.Mono[3], 10, 10),
		"~(s0p16.67h8.5v0s0b0T":  font(typeface.Mono[0], 120/16.67, 8.5),
		"~(s12h4102T":            font(typeface.Mono[0], 10, 12),
		"~(s4148T":               font(typeface.Mono[0], 12, 12), // spacing counts before the typeface
		"~(s1p10v0s3b4101T":      font(typeface.CGTimes[1], 10, 10),
		"~(s1p14.4v1s4148T":      font(typeface.Univers[2], 14.5, 14.5),
		"~(s1p4s4148T":           font(typeface.UniversCondensed[0], 12, 12),
		"~(s1p16602T":            font(typeface.Sans[0], 12, 12),
		"~(s1p9999T":             font(typeface.CGTimes[0], 12, 12),
		"~(s1p20V~(3@":           font(typeface.Mono[0], 12, 12),
		"~(s3B~*c5d6F~(s0B~(5X":  font(typeface.Mono[1], 12, 12),
		"~)s1p16901T\x0e":        font(typeface.Serif[0], 12, 12),
		"~)s1p16901T\x0e~(s3B~E": font(typeface.Mono[0], 12, 12),
	} {
		if got, _ := printed(t, job+"X").Find('X'); got.Font != want {
			t.Errorf("%q: got %v, want %v", job, got.Font, want)
		}
	}
}

func TestSymbolSets(t *testing.T) {
	for job, want := range map[string]string{
		"\xc9\x81\x12\x15\x1a": "╔ü§", "\x10a\x11\x14\x18": "►a◄", "~(10U\x03\x9b\x1a": "♥¢", "~(12U\x9b": "ø", "~(8U\xcf\xde\xfe": "üß±", "~(19U\x80\x93": "€“", "~(0N\xe9\x93": "é",
		"~(1G[{": "Ää", "~(7J\xad": "ﬁ", "~(6JM\xab": "—ﬀ", "~(8Ma": "α", "~(11U\x9b\xaf": "ø¤", "~(9T\x8d\xa7": "ığ", "~(10U~&p2X\r\f": "♪♀",
		"~%-12345X@PJL SET LPARM:PCL SYMSET = PC850\r\n\x9b": "ø",
	} {
		if got := printed(t, job); got.Text() != want+"|" || got.LeftOut != "" {
			t.Errorf("%q: got %q without %q, want %q", job, got.Text(), got.LeftOut, want)
		}
	}
	if got, _ := try("\x91", page.Switches{CodePage: 866}); got.Text() != "С|" {
		t.Errorf("the queue's code page gave %q", got.Text())
	}
}

func TestPages(t *testing.T) {
	lines := func(n int) string { return strings.Repeat("x\r\n", n) }
	const pjl = "~%-12345X@PJL SET PAPER=A4\n@PJL SET ORIENTATION=LANDSCAPE\n"
	for name, c := range map[string]struct {
		job      string
		switches page.Switches
		want     []int
		sheet    page.Size
		shrunk   bool
	}{
		"sixty lines":            {job: lines(61), want: []int{60, 1}, sheet: page.Letter},
		"what ejects":            {job: "x\fx~Ex~&l0Hx~&l2Ax~%-12345Xx~&l0Ox", want: []int{1, 1, 1, 1, 1, 2}, sheet: page.Letter},
		"66 by spacing":          {job: "~&l7.27c66F" + lines(67), want: []int{66, 1}, sheet: page.Letter},
		"66 by the panel":        {job: lines(67), switches: page.Switches{Lines: 66}, want: []int{66, 1}, sheet: page.Letter},
		"no perforation skip":    {job: "~&l0L" + lines(130), want: []int{63, 66, 1}, sheet: page.Letter},
		"text length":            {job: "~&l10F" + lines(11), want: []int{10, 1}, sheet: page.Letter},
		"rows past the end":      {job: "x~&a+70Rx", want: []int{1, 1}, sheet: page.Letter},
		"the queue's paper":      {job: lines(65), switches: page.Switches{Paper: page.A4}, want: []int{64, 1}, sheet: page.A4},
		"the job's paper":        {job: "~&l3Ax", switches: page.Switches{Paper: page.A4}, want: []int{1}, sheet: page.Legal},
		"paper by its length":    {job: "~&l70Px", want: []int{1}, sheet: page.A4},
		"landscape":              {job: "~&l1O" + lines(46), want: []int{45, 1}, sheet: page.Inches(11, 8.5)},
		"PJL outlasts a reset":   {job: pjl + "@PJL ENTER LANGUAGE=PCL\n~Ex", want: []int{1}, sheet: page.Millimetres(297, 210)},
		"but not an exit":        {job: pjl + "~%-12345Xx", want: []int{1}, sheet: page.Letter},
		"a called form's paper":  {job: "~&f0X~&l26Ax~&f1x3X~&a5Rx", want: []int{2}, sheet: page.A4},
		"its orientation":        {job: "~&f0X~&l1Ox~&f1x3X~&a5Rx", want: []int{2}, sheet: page.Letter},
		"80 columns on A4":       {job: "~&l26A" + strings.Repeat("x", 80), want: []int{80}, sheet: page.A4},
		"a wide line is not cut": {job: strings.Repeat("x", 132), want: []int{132}, sheet: page.Inches(11, 8.5), shrunk: true},
		"but at a margin it is":  {job: "~&a9M" + strings.Repeat("x", 132), want: []int{10}, sheet: page.Letter},
	} {
		got, err := try(c.job, c.switches)
		want := ""
		for _, n := range c.want {
			want += strings.Repeat("x", n) + "|"
		}
		if first := got.Pages[0]; err != nil || got.Text() != want || first.Size != c.sheet || first.Shrink > 0 != c.shrunk {
			t.Errorf("%s: got %s on %v, shrunk by %v, %v", name, got.Text(), first.Size, first.Shrink, err)
		}
	}
	if got := printed(t, "~&l3Xx"); got.Pages[0].Copies != 3 {
		t.Errorf("got %d copies", got.Pages[0].Copies)
	}
}

func TestRulesAndRasters(t *testing.T) {
	const start = "~*t300R~*r1A"
	for job, want := range map[string]string{
		"~*c30a4b0P":                              "fill 100,250 30x4",
		"~*c720h1v0P":                             "fill 100,250 300x0.5",
		"~*c9999a9999b0P":                         "fill 100,250 2375x3050",
		"~&dD~*p9999X~&d@":                        "fill 100,255 2375x3",
		"~&dDa b~(s3Bc~*p+10X~&d@d":               "fill 100,255 120x3; fill 220,255 10x3",
		start + "~*b2W\xf0\x01~*b0W~*b1W\x80":     "dots 100,250 1x1 [f001  80]",
		"~*r0A~*b1W\x80":                          "dots 75,250 4x4 [80]",
		"~*r4S" + start + "~*b1W\xff":             "dots 100,250 1x1 [f0]",
		start + "~*b1m4W\x02\xaa\x00\x01":         "dots 100,250 1x1 [aaaaaa01]",
		start + "~*b2m6W\xff\xaa\x80\x01\x01\x02": "dots 100,250 1x1 [aaaa0102]",
		start + "~*b3m3W\x21\x01\x02~*b0W~*b2W\x00\x09~*b1Y~*b2W\x00\x07":              "dots 100,250 1x1 [000102 000102 090102  07]",
		start + "~*b3m4W\x1f\xff\x00\x01":                                              "dots 100,250 1x1 [" + strings.Repeat("00", 286) + "01]",
		start + "~*b5m15W\x00\x00\x01\xf0\x05\x00\x02\x04\x00\x01\x01\x00\x02\x01\x0f": "dots 100,250 1x1 [f0 f0 f0  0f0f]",
		start + "~*b1w\x801W\x40~*rB" + start + "~*b1W\x20":                            "dots 100,250 1x1 [80 40 20]",
	} {
		if got := printed(t, "~*p25x100Y"+job); got.Drawn(300) != want || got.LeftOut != "" {
			t.Errorf("%q: got %s without %q, want %s", job, got.Drawn(300), got.LeftOut, want)
		}
	}
	for job, want := range map[string]int{"~&l1O": 3, "~&l1O~*r0F": 0} {
		if got := printed(t, job+"~*p99x99Y~*r1A~*b1W\xff").Pages[0].Marks[0].(*page.Image); got.Turn != want {
			t.Errorf("%q: the image is turned by %d", job, got.Turn)
		}
	}
}

func TestInks(t *testing.T) {
	ink := func(job string) page.Ink { return printed(t, "~*c9a9B"+job).Pages[0].Marks[0].(*page.Fill).Ink }
	for job, want := range map[string]page.Ink{
		"~*c1P": {Color: page.White, Opaque: true}, "~*c25g2P": {Color: page.Color{179, 179, 179}}, "~*v1O~*c100G~*v2T~*c5g5P": {Opaque: true},
	} {
		if got := ink(job); got != want {
			t.Errorf("%q: got %v", job, got)
		}
	}
	if got := ink("~*c6g3P").Pattern; got != hatchings[6] {
		t.Errorf("hatching: got %v", got)
	}
	if got := ink("~*c7g10W\x00\x00\x01\x00\x00\x02\x00\x08\xf0\x0f~*c4P").Pattern; fmt.Sprintf("%x", got.Rows) != "[f0 0f]" {
		t.Errorf("a downloaded pattern: got %v", got)
	}
}

func TestMacros(t *testing.T) {
	const head = "~&f7y0XH~&f1X"
	for job, want := range map[string]string{
		head + "~&f4Xa\fb\f~&f5Xc":                         "aH|bH|c|",
		head + "~&f4X\f":                                   "H|",
		head + "~&f10X~E~&f7y2X":                           "H|",
		head + "~&f4Xa~Eb":                                 "aH|b|",
		head + "~&f4Xa~&l1Ob":                              "aH|b|",
		head + "~&f8y0Xa~&f7y3Xb~&f1X~&f8y2X":              "aHb|",
		"~&f0Xa~&f2X~&f1X~&f2X":                            "aaa|",
		"~&f0Xa\f~&f1X~&f4Xb":                              "ba|",
		"~&f0X~*b5W~&f1Xa~&f1X~&f2X":                       "a|",
		"~&f0X~(8U~&a5L~&f1X~(10U~&f4X\x9b\f\x9b~&f5X\xe1": "¢|¢ß|",
	} {
		if got := printed(t, job); got.Text() != want || got.LeftOut != "" {
			t.Errorf("%q: got %q without %q, want %q", job, got.Text(), got.LeftOut, want)
		}
	}
	if got, _ := printed(t, head+"~&f4X~(s3B~*p500x500Ya").Find('H'); got.X != 75*dot || got.Font.Face != typeface.Mono[0] {
		t.Errorf("the overlay does not start from the defaults: %+v", got)
	}
	if got, _ := printed(t, "~&f0X~&l1O~*p0x0YH~&f1x3Xa").Find('H'); got.Place != (page.Place{X: 150 * dot, Y: 3240 * dot, Turn: 1}) {
		t.Errorf("a called form in landscape is at %+v", got.Place)
	}
	if got := printed(t, "~&f0X~&l81a1OH\f~&f1x3Xa"); got.Pages[1].Size != page.Letter {
		t.Errorf("after a called envelope, the sheet is %v", got.Pages[1].Size)
	}
}

// softFontJob downloads a proportional font of 12 points in Roman-8, as font 1.
func softFontJob(format string) string {
	return "~*c1D~)s26W\x00\x1a" + format + "\x01" + strings.Repeat("\x00", 9) + "\x01\x01\x15\x00\x28\x00\xc8\x00\x00\x00\x00\x00\x09"
}

func TestBitmapFonts(t *testing.T) {
	// Each is 8 dots by 3, starts 2 right of the cursor and 9 above it, and moves it by 20.
	shape := func(class string) string {
		return "\x04\x00\x0e" + class + "\x00\x00\x00\x02\x00\x09\x00\x08\x00\x03\x00\x50"
	}
	font := softFontJob("\x00") + "~*c207E~(s17W" + shape("\x01") + "\xf0~(s4W\x04\x01\x0f\xff" + "~*c88E~(s23W" + shape("\x02") + "\x01\x00\x04\x04\x00\x04\x04"
	for _, choice := range []string{"~(1X", "~(8U~(s1p12v9T", "~*c5F~E~(1X"} {
		tray := printed(t, font+choice+"\xcf X")
		first, _ := tray.Find('ü')
		second, _ := tray.Find('X')
		a, b := first.Glyphs[0].Shape, second.Glyphs[0].Shape
		if a == nil || b == nil || fmt.Sprintf("%x%x", a.Rows, b.Rows) != "[f0 0f ff][f0 f0 0f]" || a.Corner != (page.Place{X: 2 * dot, Y: -9 * dot}) || second.X-first.X != 30*dot {
			t.Errorf("%q: got %+v and %+v, %d apart", choice, a, b, second.X-first.X)
		}
	}
	for _, other := range []string{"", "~(8U~(s1p20v9T", "~(8U~(s1p12v4101T", "~(1X~*c2F", "~E~(8U~(s1p12v9T"} {
		if got, _ := printed(t, font+other+"X").Find('X'); got.Font.Face == nil {
			t.Errorf("%q chose the downloaded font", other)
		}
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	for job, want := range map[string]string{
		"~%0BIN;SP1;PA0,0;~%0A":                             "",
		"~%0BIN;pd10,10;~%0A":                               "HP-GL/2",
		"~%-12345X@PJL ENTER LANGUAGE=PCLXL\nxx~E~%-12345X": "PCL XL",
		softFontJob("\x0f"):                                 "",
		softFontJob("\x0f") + "~(1X":                        "scalable font",
		"~(4X":                                              "font that the job did not bring", "~&f3y2X": "macro", "~&f3y4X": "macro", "~(0Y": "symbol set 0Y",
		"~*c9a9b3g4P": "pattern", "~*b9m1Wa": "compression mode", "~*r-3U~*b1Va~*b1Wa": "color",
		strings.Repeat(" ", 254) + "\x00" + "~&k99H": "over 25 inches", "~&a300Cb": "over 25 inches",
	} {
		got := printed(t, "b"+job+"\rb"[strings.Count(job, "99H"):])
		if !strings.Contains(got.LeftOut, want) || (got.LeftOut == "") != (want == "") || strings.Trim(got.Text(), "b|") != "" {
			t.Errorf("%q: got %q without %q", job, got.Text(), got.LeftOut)
		}
	}
	if got := printed(t, "~&f0XH~&f1x10X~E"); !strings.Contains(got.LeftOut, "later jobs") {
		t.Errorf("a job that only loads a macro: left out %q", got.LeftOut)
	}
}

func TestRubbishIsRefused(t *testing.T) {
	chart := strings.Repeat("\x01\x02\x03\x04\x05\x06\x10\x11\x16 abc\r\n", 20)
	for job, refused := range map[string]bool{
		"~%-12345X@PJL\r\n" + chart:         true,
		"~(10U" + chart:                     false,
		strings.Repeat("\x10 Item\r\n", 20): false,
	} {
		if _, err := try(job, page.Switches{}); (err != nil) != refused {
			t.Errorf("%.40q: got %v", job, err)
		}
	}
}

func TestLimits(t *testing.T) {
	var macros, fonts strings.Builder
	for id := range maxDownloads {
		fmt.Fprintf(&fonts, "~*c%dd6F", id)
	}
	choices := "~&f0X~(s" + strings.Repeat("0b", 999) + "0B~&f1X" + strings.Repeat("~&f2X", 100)
	for id := range maxDownloads + 1 {
		fmt.Fprintf(&macros, "~&f%dy0x1X", id)
	}
	const tallBlock = "~*p0Y~*b5m14W\x01\x00\x08\xff\xff\xff\xff\xff\xff\xff\xff\x05\xff\xff"
	for job, want := range map[string]string{
		macros.String():                       "over 1000 fonts, patterns or macros",
		"~&f0X" + strings.Repeat("~9", 300e3): "over 16 MiB of fonts",
		softFontJob("\x00") + "~(s16W\x04\x00\x0e\x02\x00\x00\x00\x00\x00\x00\x7f\xff\x7f\xff\x00\x00": "over 16 MiB of fonts",
		"~&f0X" + strings.Repeat("~&f2X", 999) + "~&f1x2X":                                             "macros to run on one page",
		choices:                  "",
		fonts.String() + choices: "macros to run on one page",
		"~*t600R" + strings.Repeat(tallBlock, 20): "text and graphics on one page",
		strings.Repeat("a\r", 300e3):              "",
		strings.Repeat("ab\r", 300e3):             "text and graphics on one page",
	} {
		if _, err := try(job, page.Switches{}); !strings.Contains(fmt.Sprint(err), want) || (err == nil) != (want == "") {
			t.Errorf("%.40q: got %v", job, err)
		}
	}
	if err := Print(t.Context(), &pagetest.Tray{}, iotest.TimeoutReader(strings.NewReader("\x1b*b9Wabc")), page.Switches{}); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("a failed read gave %v", err)
	}
}

func TestAMacroEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Print(ctx, &pagetest.Tray{}, strings.NewReader("\x1b&f0X\x1b9\x1b&f1x2X"), page.Switches{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzPCL(f *testing.F) {
	f.Add("~%-12345X@PJL SET PAPER=A4\n~E~&l1o8d2E~(10U~(s1p12v4101T~&dDab\tc~&a90P~*p+9x9Y~*c9a9b3g3P\f", false)
	f.Add("~&f1y0X~*t150R~*r1A~*b3m3W\x21\x01\x02~*b5m6W\x05\x00\x02\x04\x00\x01~*rB~&f1x4Xa~&f3X~%0BPD;~%0A", true)
	f.Add(softFontJob("\x00")+"~*c65E~(s19W\x04\x00\x0e\x02\x00\x00\x00\x02\x00\x09\x00\x08\x00\x03\x00\x50\x01\x04\x04~(1XA~*c3F~*c7g10W\x00\x00\x01\x00\x00\x02\x00\x08\xf0\x0f~*v4TA", false)
	f.Fuzz(func(t *testing.T, job string, small bool) {
		var switches page.Switches
		if small {
			switches = page.Switches{Paper: page.Inches(1, 1), Lines: 255}
		}
		_, err := try(job, switches)
		if _, unprintable := errors.AsType[page.Unprintable](err); err != nil && !unprintable {
			t.Fatal(err)
		}
	})
}
