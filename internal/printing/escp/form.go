package escp

import (
	"cmp"
	"slices"

	"ncpd/internal/printing/page"
)

// A strike is a character at the position of its cell's top left corner.
type strike struct {
	x, y, width int
	char        rune
	again       bool // it was struck twice
	pen         *pen
	shape       *page.Shape // if the job defined it
}

// strikeCost is about the bytes that a strike takes.
const strikeCost = 64

func (s *strike) end() int      { return s.x + s.width }
func (s *strike) isBlank() bool { return s.char == ' ' && s.shape == nil }

// A form is one page of the printer's paper.
type form struct {
	strikes []strike
	planes  planes
	cost    int
}

func (f *form) strike(s *strike) {
	if last := len(f.strikes) - 1; last < 0 || f.strikes[last].pen != s.pen {
		f.cost += pensCost
	}
	if s.shape != nil {
		f.cost += s.shape.Cost() // it may be defined anew for each strike
	}
	f.strikes = append(f.strikes, *s)
	f.cost += strikeCost
}

// pensCost is about the bytes that the pens of a strike take.
const pensCost = 192

func (f *form) isBlank() bool { return len(f.strikes) == 0 && f.planes.isBlank() }

// cut takes away the marks from a length on, and returns them as they lie on the next form.
func (f *form) cut(length int) (rest form) {
	if length == everything {
		return rest
	}
	f.strikes = slices.DeleteFunc(f.strikes, func(s strike) bool {
		if s.y -= length; s.y >= 0 {
			rest.strike(&s)
		}
		return s.y >= 0
	})
	for grid, rows := range f.planes {
		for y, row := range rows {
			if y >= length {
				rest.dots(grid, y-length, row, 0)
				delete(rows, y)
			}
		}
	}
	return rest
}

// restart makes the form another, but keeps its room.
func (f *form) restart(next form) {
	clear(f.strikes)
	next.strikes = append(f.strikes[:0], next.strikes...)
	*f = next
}

// leftEdge is where on the paper the first column is. Eighty columns are in the middle of a letter or A4 sheet.
func leftEdge(paper page.Size) int { return min(max((paper.Width-80*pica)/2, inch/8), inch/4) }

// topEdge leaves room for the accents of the first line.
const topEdge = 2 * point

// layOut makes the form's page. It ends the striking.
func (f *form) layOut(paper page.Size) *page.Page {
	if f.isBlank() {
		return &page.Page{Size: paper}
	}
	l := layout{Page: &page.Page{Size: paper}}
	l.addPlanes(f.planes)
	inReadingOrder := func(a, b strike) int { return cmp.Or(a.y-b.y, a.x-b.x) }
	if !slices.IsSortedFunc(f.strikes, inReadingOrder) {
		slices.SortStableFunc(f.strikes, inReadingOrder)
	}
	for rest := f.strikes; len(rest) > 0 && !l.Full(); {
		n := 1
		for n < len(rest) && rest[n].y == rest[0].y {
			n++
		}
		l.addLine(rest[:n])
		rest = rest[n:]
	}
	l.Fit(l.extent, leftEdge(paper), topEdge)
	return l.Page
}
