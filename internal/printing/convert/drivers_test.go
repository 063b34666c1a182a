package convert

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// testPage has thin lines in all directions, text, a solid with a hole, and wide gaps. Its
// drawing is moved onto the device's grid, so that a driver's margins do not change its dots.
const testPage = `%!PS
0 0 transform round exch round exch itransform translate
0.3 setlinewidth 72 72 468 648 rectstroke
0 15 345 { gsave 306 300 translate rotate 20 0 moveto 150 0 lineto stroke grestore } for
/Times-Roman findfont 20 scalefont setfont 90 680 moveto (Invoice 1001: the quick brown fox) show
/Courier findfont 9 scalefont setfont 400 90 moveto (1,250.00) show
100 560 100 40 rectfill 1 setgray 150 580 12 0 360 arc fill
showpage
`

// A driver may round one dot in ten thousand otherwise than the reference does.
func TestAPageComesBackFromGhostscriptsDrivers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		driver, resolution string
		within             int // dots
	}{
		{"epson", "240x72", 0}, {"epson", "60x72", 0}, {"epson", "180x180", 0}, {"ibmpro", "240x72", 0},
		{"eps9high", "240x216", 0},
		// These drivers drop a dot near the end of each run, as the printer would.
		{"lq850", "360", 1}, {"necp6", "360", 1},
		{"st800", "360", 0}, {"ljet2p", "300", 0}, {"ljet3", "300", 0}, {"ljet4", "600", 0}, {"ljet4pjl", "300", 0},
	} {
		t.Run(c.driver+" "+c.resolution, func(t *testing.T) {
			t.Parallel()
			job := ghostscript(t, testPage, "-sDEVICE="+c.driver, "-r"+c.resolution)
			pdf := converted(t, job, Options{})
			want, got := rendered(t, testPage, c.resolution), rendered(t, pdf, c.resolution)
			if lost, added := want.strays(got, c.within), got.strays(want, 0); lost+added > len(want.dots)/10_000 || len(want.dots) < 5000 || len(pages(t, pdf)) != 1 {
				t.Errorf("of %d dots in %v, %d are lost and %d added in %v", len(want.dots), want.size, lost, added, got.size)
			}
		})
	}
}

// groffText is a letter with a table. groff measures CG Times for a LaserJet and Times for
// PostScript, whose spaces and kerning differ, so in those the tabs set each word's place.
const groffText = `.kern 0
.lg 0
.nf
.ta 1i 2.5i 4i 6iR
.sp 1i
.ps 18
\fBInvoice	1001\fP
.ps 10
.vs 14
Quantity	Description	\fIRemark\fP	Amount
12	Bolts	\f(BIgalvanised\fP	1250
.sp 2
.ft CR
A whole line in Courier, where every word stands at the same place.
.ps 14
\f(CBLarger and bold,\f(CI then oblique
`

// Ghostscript's txtwrite gives each character's start on its baseline, in dots.
var characterBox = regexp.MustCompile(`<char bbox="(\d+) (\d+) \d+ \d+" c="([^ ]+)"/>`)

func TestGroffsTextStandsWhereItsPostScriptHasIt(t *testing.T) {
	t.Parallel()
	const perPoint = 10
	starts := func(document string) (text string, places [][2]float64) {
		for _, m := range characterBox.FindAllStringSubmatch(ghostscript(t, document, "-sDEVICE=txtwrite", "-dTextFormat=0", fmt.Sprint("-r", 72*perPoint)), -1) {
			x, _ := strconv.ParseFloat(m[1], 64)
			y, _ := strconv.ParseFloat(m[2], 64)
			text, places = text+m[3], append(places, [2]float64{x / perPoint, y / perPoint})
		}
		return text, places
	}
	for _, paper := range [][]string{{"-P-pletter"}, {"-P-pa4"}, {"-P-plegal"}} {
		wantText, want := starts(ghostscript(t, run(t, groffText, "groff", append(paper, "-Tps")...), "-sDEVICE=pdfwrite"))
		gotText, got := starts(converted(t, run(t, groffText, "groff", append(paper, "-Tlj4")...), Options{}))
		if gotText != wantText || !strings.Contains(gotText, "galvanised") {
			t.Fatalf("%s: got %q, want %q", paper, gotText, wantText)
		}
		worst := 0.0
		for i := range want {
			worst = max(worst, math.Abs(got[i][0]-want[i][0]), math.Abs(got[i][1]-want[i][1]))
		}
		if t.Logf("%s: the furthest character is %.1f points off", paper, worst); worst > 1 {
			t.Errorf("%s: got %v, want %v", paper, got, want)
		}
	}
}

// groff ends a justified line at the margin by adding up the printer's widths.
func TestGroffsJustifiedLinesEndAtTheMargin(t *testing.T) {
	t.Parallel()
	for _, font := range []string{"TR", "TBI", "UR", "UB", "UCR", "TNRR", "AR"} {
		text := ".nh\n.ft " + font + "\n" + strings.Repeat("We thank you for your order of 1,250 galvanised bolts (M12), which Wilma sent. ", 4)
		right := 0.0
		for _, w := range words(t, converted(t, run(t, text, "groff", "-Tlj4", "-P-pletter"), Options{})) {
			right = max(right, w.right)
		}
		if math.Abs(right-7.5*72) > 1 {
			t.Errorf("%s: lines end at %.2f points", font, right)
		}
	}
}
