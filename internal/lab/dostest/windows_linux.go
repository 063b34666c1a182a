package dostest

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	// Windows' VGA screen, as QEMU dumps it.
	pictureWidth, pictureHeight, pixelSize = 640, 480, 3
	pictureHeader                          = "P6\n640 480\n255\n"

	// lookPause leaves the processor to the guest.
	lookPause = 200 * time.Millisecond
)

// keyNames are QEMU's names for the characters that are not their own.
var keyNames = map[rune]string{' ': "spc", '.': "dot", ':': "shift-semicolon", '\\': "backslash"}

// A Desktop is the keyboard and screen of a machine that runs Windows. It reads
// the screen by looking for a text's pixels, in the machine's own fonts.
type Desktop struct {
	t       testing.TB
	machine *Machine
	fonts   []font
	timeout time.Duration
}

// Desktop returns that of a machine with [Config.Windows]. Each wait may take as long as timeout.
func (m *Machine) Desktop(t testing.TB, timeout time.Duration) *Desktop {
	t.Helper()
	read := func(name string) []byte {
		file, err := m.ReadFile(`WINDOWS\SYSTEM\` + name)
		if err != nil {
			t.Fatalf("read Windows' font: %v", err)
		}
		return firstFont(file)
	}
	system, dialog := read("VGASYS.FON"), read("SSERIFE.FON")
	d := &Desktop{t, m, []font{{system, false}, {dialog, false}, {dialog, true}}, timeout}
	const intoTheCorner = "mouse_move 640 480" // where the pointer hides no text
	d.Await("Program Manager")
	if err := m.tell(intoTheCorner); err != nil {
		t.Fatal(err)
	}
	return d
}

// Press is [Machine.Press], and fails the test if that does.
func (d *Desktop) Press(keys ...string) {
	d.t.Helper()
	if err := d.machine.Press(keys...); err != nil {
		d.t.Fatal(err)
	}
}

// Enter types a line of small letters, digits and a path's punctuation.
func (d *Desktop) Enter(line string) {
	d.t.Helper()
	for _, character := range line {
		name, ok := keyNames[character]
		if !ok {
			name = string(character)
		}
		d.Press(name)
	}
	d.Press("ret")
}

// Await waits until the screen shows all the rows. A tab in one stands for any gap.
// If they do not come, the test fails and names a picture of the screen.
func (d *Desktop) Await(rows ...string) {
	d.t.Helper()
	var dump []byte
	missing := rows
	err := d.machine.poll(d.timeout, func() (done bool, err error) {
		time.Sleep(lookPause)
		if dump, err = d.machine.ppm(); err != nil {
			return false, err
		}
		if screen, ok := bytes.CutPrefix(dump, []byte(pictureHeader)); ok {
			missing = d.missing(screen, rows)
		}
		return len(missing) == 0, nil
	})
	if err != nil {
		kept := filepath.Join(os.TempDir(), fmt.Sprintf("windows-%d.ppm", os.Getpid()))
		d.t.Fatalf("waiting for %q: %v\nThe screen is in %s", missing, errors.Join(err, os.WriteFile(kept, dump, 0o600)), kept)
	}
}

func (d *Desktop) missing(screen picture, rows []string) (missing []string) {
	for _, row := range rows {
		if !slices.ContainsFunc(d.fonts, func(f font) bool { return screen.shows(f, row) }) {
			missing = append(missing, row)
		}
	}
	return missing
}

// A picture is the screen's pixels, row by row.
type picture []byte

func (p picture) shows(f font, row string) bool {
	var cells []*image.Alpha
	for text := range strings.SplitSeq(row, "\t") {
		cells = append(cells, f.draw(text))
	}
	for y := range pictureHeight - cells[0].Rect.Dy() {
		rest := cells
		for x := 0; x+rest[0].Rect.Dx() <= pictureWidth; x++ {
			if !p.has(rest[0], x, y) {
				continue
			}
			x += rest[0].Rect.Dx() - 1
			if rest = rest[1:]; len(rest) == 0 {
				return true
			}
		}
	}
	return false
}

// has reports whether text stands at a place, in any colour. Its top left pixel is never ink.
func (p picture) has(text *image.Alpha, left, top int) bool {
	at := func(x, y int) [pixelSize]byte { return [pixelSize]byte(p[((top+y)*pictureWidth+left+x)*pixelSize:]) }
	paper := at(0, 0)
	for x := range text.Rect.Dx() {
		for y := range text.Rect.Dy() {
			if isInk := text.AlphaAt(x, y).A != 0; isInk == (at(x, y) == paper) {
				return false
			}
		}
	}
	return true
}
