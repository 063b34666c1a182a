package pdf

import (
	"cmp"
	"slices"
)

type style uint8

const (
	bold style = 1 << iota
	italic
	hebrew
	superscript
	subscript
)

// rule is the character of a mark that underlines its place.
const rule rune = 0

// A place is a character at a position: that of its top left corner.
type place struct {
	x, y int
	char rune
}

type mark struct {
	place
	width int
	style style
}

// A form is one page of the printer's paper.
type form struct {
	marks  []mark
	index  map[place]int // into marks
	length int
}

// strike adds a mark. A character struck again in the same place turns bold.
func (f *form) strike(m mark) {
	if i, again := f.index[m.place]; again {
		f.marks[i].style |= bold
		return
	}
	f.index[m.place] = len(f.marks)
	f.marks = append(f.marks, m)
}

func (f *form) clear() {
	if len(f.marks) > 0 {
		f.marks = f.marks[:0]
		clear(f.index)
	}
}

// size returns an extent that holds the form and every mark on it.
func (f *form) size() (width, height int) {
	height = f.length
	for _, m := range f.marks {
		width, height = max(width, m.x+m.width), max(height, m.y+lineHeight)
	}
	return width, height
}

// lines yields the marks of each line from left to right. It ends the striking.
func (f *form) lines(yield func([]mark) bool) {
	slices.SortStableFunc(f.marks, func(a, b mark) int { return cmp.Or(a.y-b.y, a.x-b.x) })
	for rest := f.marks; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].y == rest[0].y {
			n++
		}
		underscoresToRules(rest[:n])
		if !yield(rest[:n]) {
			return
		}
		rest = rest[n:]
	}
}

// underscoresToRules takes a row of underscores that is struck over any text
// as underlining, so that it stays out of the selectable text.
func underscoresToRules(line []mark) {
	for i := 0; i < len(line); {
		if line[i].char != '_' {
			i++
			continue
		}
		start, end := i, line[i].x+line[i].width
		overText := i > 0 && line[i-1].x == line[i].x && line[i-1].char != rule
		for i++; i < len(line) && line[i].x <= end; i++ {
			if m := line[i]; m.char == '_' {
				end = max(end, m.x+m.width)
				overText = overText || line[i-1].x == m.x && line[i-1].char != rule
			} else if m.char != rule && m.x < end {
				overText = true
			}
		}
		for j := start; overText && j < i; j++ {
			if line[j].char == '_' {
				line[j].char = rule
			}
		}
	}
}
