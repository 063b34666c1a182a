package convert

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// run returns what another program makes of some input. It must not complain.
func run(t *testing.T, input string, tool string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") != "true" {
		t.Skipf("needs %s", tool)
	}
	var complaints bytes.Buffer
	cmd := exec.Command(tool, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &complaints
	out, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatalf("%s: %v: %s%.500s", tool, err, &complaints, out)
	}
	return string(out)
}

func try(t testing.TB, w io.Writer, job string, options Options) (leftOut string, err error) {
	open := func() io.Reader { return strings.NewReader(job) }
	language, err := Detect(open())
	if err != nil {
		t.Fatal(err)
	}
	return ToPDF(t.Context(), w, language, open, options)
}

// converted returns a job's PDF, which must lack nothing and pass qpdf's check.
func converted(t *testing.T, job string, options Options) string {
	t.Helper()
	var pdf strings.Builder
	if leftOut, err := try(t, &pdf, job, options); err != nil || leftOut != "" {
		t.Fatalf("%.60q: left out %q, %v", job, leftOut, err)
	}
	path := filepath.Join(t.TempDir(), "job.pdf")
	if err := os.WriteFile(path, []byte(pdf.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, "", "qpdf", "--check", path)
	return pdf.String()
}

// pages returns the words on each page, with one space between them.
func pages(t *testing.T, pdf string) []string {
	t.Helper()
	all := strings.Split(strings.TrimSuffix(run(t, pdf, "pdftotext", "-raw", "-enc", "UTF-8", "-", "-"), "\f"), "\f")
	for i, page := range all {
		all[i] = strings.Join(strings.Fields(page), " ")
	}
	return all
}

// A word is where Poppler finds one, in points from the top left.
type word struct {
	text        string
	left, right float64
}

var wordBox = regexp.MustCompile(`<word xMin="(.*?)" yMin=".*?" xMax="(.*?)" yMax=".*?">(.*?)<`)

func words(t *testing.T, pdf string) (all []word) {
	t.Helper()
	for _, m := range wordBox.FindAllStringSubmatch(run(t, pdf, "pdftotext", "-bbox", "-", "-"), -1) {
		left, _ := strconv.ParseFloat(m[1], 64)
		right, _ := strconv.ParseFloat(m[2], 64)
		all = append(all, word{m[3], left, right})
	}
	return all
}

func ghostscript(t *testing.T, input string, args ...string) string {
	t.Helper()
	return run(t, input, "gs", append(append([]string{"-q", "-dSAFER", "-sPAPERSIZE=letter", "-o", "-"}, args...), "-")...)
}

type point struct{ x, y int }

// A picture is the black dots of a page, from the top left corner of the box around them.
type picture struct {
	dots         map[point]bool
	corner, size point
}

var bitmapHeader = regexp.MustCompile(`^P4\n(?:#.*\n)*(\d+) (\d+)\n`)

// rendered returns Ghostscript's picture of a first page.
func rendered(t *testing.T, document, resolution string) picture {
	t.Helper()
	pbm := ghostscript(t, document, "-sDEVICE=pbmraw", "-r"+resolution)
	header := bitmapHeader.FindStringSubmatch(pbm)
	width, _ := strconv.Atoi(header[1])
	height, _ := strconv.Atoi(header[2])
	stride := (width + 7) / 8
	var dots []point
	low, high := point{width, height}, point{}
	for i, b := range []byte(pbm[len(header[0]):][:stride*height]) {
		for bit := 0; b != 0; b, bit = b<<1, bit+1 {
			if at := (point{i%stride*8 + bit, i / stride}); b&0x80 != 0 {
				dots = append(dots, at)
				low, high = point{min(low.x, at.x), min(low.y, at.y)}, point{max(high.x, at.x), max(high.y, at.y)}
			}
		}
	}
	p := picture{map[point]bool{}, low, point{high.x - low.x + 1, high.y - low.y + 1}}
	for _, at := range dots {
		p.dots[point{at.x - low.x, at.y - low.y}] = true
	}
	return p
}

// strays counts the dots that the other picture has nothing within some dots of.
func (p picture) strays(other picture, within int) (count int) {
next:
	for at := range p.dots {
		for x := -within; x <= within; x++ {
			for y := -within; y <= within; y++ {
				if other.dots[point{at.x + x, at.y + y}] {
					continue next
				}
			}
		}
		count++
	}
	return count
}
