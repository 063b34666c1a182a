// Package pagetest lets the tests of an interpreter see its pages.
package pagetest

import (
	"fmt"
	"strings"

	"ncpd/internal/printing/page"
)

// A Tray keeps the pages that have marks.
type Tray struct {
	Pages   []*page.Page
	LeftOut string
}

// Add keeps a page.
func (t *Tray) Add(p *page.Page) error {
	if len(p.Marks) > 0 {
		t.Pages = append(t.Pages, p)
	}
	return nil
}

// LeaveOut keeps the latest words.
func (t *Tray) LeaveOut(what string) { t.LeftOut = what }

// Find returns the first of a character, as a Text of its own, and its page's index.
func (t *Tray) Find(char rune) (page.Text, int) {
	for index, p := range t.Pages {
		for _, mark := range p.Marks {
			text, _ := mark.(*page.Text)
			for i := 0; text != nil && i < len(text.Glyphs); i++ {
				if g := text.Glyphs[i]; g.Char == char {
					return page.Text{Place: text.Moved(int(g.Offset), 0), Font: text.Font, Ink: text.Ink, Glyphs: []page.Glyph{g}}, index
				}
			}
		}
	}
	return page.Text{}, -1
}

// Text returns the characters, with a bar after each page.
func (t *Tray) Text() string {
	var all strings.Builder
	for _, p := range t.Pages {
		for _, mark := range p.Marks {
			if text, ok := mark.(*page.Text); ok {
				for _, g := range text.Glyphs {
					all.WriteRune(g.Char)
				}
			}
		}
		all.WriteByte('|')
	}
	return all.String()
}

// Drawn describes the first page's fills and images, in parts of an inch. An image's rows are in hexadecimal.
func (t *Tray) Drawn(perInch int) string {
	var all []string
	n := func(length int) float64 { return float64(length*perInch) / page.Inch }
	for i := 0; len(t.Pages) > 0 && i < len(t.Pages[0].Marks); i++ {
		switch m := t.Pages[0].Marks[i].(type) {
		case *page.Fill:
			all = append(all, fmt.Sprintf("fill %g,%g %gx%g", n(m.X), n(m.Y), n(m.Width), n(m.Height)))
		case *page.Image:
			all = append(all, fmt.Sprintf("dots %g,%g %gx%g %x", n(m.X), n(m.Y), n(m.Dot.Width), n(m.Dot.Height), m.Rows))
		}
	}
	return strings.Join(all, "; ")
}
