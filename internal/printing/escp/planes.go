package escp

import (
	"bytes"
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"ncpd/internal/printing/page"
)

// A grid is where the dots of one density and color can fall across the page.
type grid struct {
	dot    page.Size
	offset int // of the first
	color  page.Color
}

// planes are the rows of dots on a form, by their distance from its top. A row that a pin has
// passed over is there even if it is blank.
type planes map[grid]map[int][]byte

func (p planes) isBlank() bool {
	for _, rows := range p {
		for _, row := range rows {
			if len(row) > 0 {
				return false
			}
		}
	}
	return true
}

// dots adds a row's dots, from a column of the grid on.
func (f *form) dots(g grid, y int, dots []byte, column int) {
	const rowCost, planeCost = 64, 256
	if f.planes == nil {
		f.planes = planes{}
	}
	if f.planes[g] == nil {
		f.planes[g], f.cost = map[int][]byte{}, f.cost+planeCost
	}
	row, passed := f.planes[g][y]
	if !passed {
		f.cost += rowCost
	}
	if dots = bytes.TrimRight(dots, "\x00"); len(dots) > 0 {
		start, shift, size := column/8, column%8, len(row)
		row = append(row, make([]byte, max(start+len(dots)+1-size, 0))...)
		for i, b := range dots {
			row[start+i] |= b >> shift
			row[start+i+1] |= b << (8 - shift)
		}
		f.cost += len(row) - size
	}
	f.planes[g][y] = row
}

func (l *layout) addPlanes(all planes) {
	grids := slices.SortedFunc(maps.Keys(all), func(a, b grid) int {
		return cmp.Or(a.dot.Width-b.dot.Width, a.dot.Height-b.dot.Height, a.offset-b.offset, bytes.Compare(a.color[:], b.color[:]))
	})
	for _, g := range grids {
		l.addPlane(g, all[g])
	}
}

// addPlane draws rows as one image.
func (l *layout) addPlane(g grid, rows map[int][]byte) {
	ys := slices.Sorted(maps.Keys(rows))
	heights, step := heightsOf(ys, g.dot.Height), g.dot.Height
	for _, y := range ys {
		step = gcd(step, y-ys[0])
	}
	for i, y := range ys {
		row := bytes.TrimRight(rows[y], "\x00")
		if len(row) == 0 || l.Full() {
			continue
		}
		bottom := y + heights[i]
		width := 8*len(row) - bits.TrailingZeros8(row[len(row)-1])
		for ; y < bottom; y += step {
			l.Dots(page.Place{X: g.offset, Y: y}, row, width, page.Size{Width: g.dot.Width, Height: step}, page.Ink{Color: g.color})
		}
		l.reach(0, g.offset+width*g.dot.Width, bottom)
	}
}

// heightsOf returns how far down each row reaches: to the next, but for no more than the distance between pins.
// So passes that a program has woven between each other make a finer picture, not a darker one. Where most
// are woven, the rest are as fine, since drivers do not send a pass that is blank.
func heightsOf(ys []int, pin int) []int {
	heights := slices.Repeat([]int{pin}, len(ys))
	for i := 1; i < len(ys); i++ {
		heights[i-1] = min(pin, ys[i]-ys[i-1])
	}
	sorted := slices.Sorted(slices.Values(heights))
	for i := range heights {
		heights[i] = min(heights[i], sorted[len(sorted)*3/4])
	}
	return heights
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
