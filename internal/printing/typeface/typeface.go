// Package typeface has the type that stands in for printers' own: free outlines,
// set at the widths of the printers' characters, so that a line ends where its program meant it to.
package typeface

import (
	"sync"

	"codeberg.org/go-fonts/liberation/liberationmonoregular"
	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansbolditalic"
	"codeberg.org/go-fonts/liberation/liberationsansitalic"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-fonts/liberation/liberationserifbold"
	"codeberg.org/go-fonts/liberation/liberationserifbolditalic"
	"codeberg.org/go-fonts/liberation/liberationserifitalic"
	"codeberg.org/go-fonts/liberation/liberationserifregular"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/gomonobolditalic"
	"golang.org/x/image/font/gofont/gomonoitalic"
	"golang.org/x/text/unicode/norm"
)

// MonoWidth is the width of each of Mono's characters, as of Courier's, in ems.
const MonoWidth = 0.6

// A Face is a typeface in one style.
type Face struct {
	Outline *Outline
	// Fallback draws what the outline lacks. It may be nil.
	Fallback *Face
	// Width returns how far a character advances, in ems.
	Width func(rune) float64
	// Stretch returns how much wider than its design a character is drawn, to fill that width.
	Stretch func(rune) float64
}

// A Family is a typeface in regular, bold, italic and bold italic.
type Family [4]*Face

// Face returns one of the family's styles.
func (f *Family) Face(bold, italic bool) *Face {
	style := 0
	if bold {
		style |= 1
	}
	if italic {
		style |= 2
	}
	return f[style]
}

// Mono has Courier's widths, Serif those of Times New Roman, and Sans those of Arial.
var (
	Mono = &Family{
		fixedPitch("GoMono", gomono.TTF, hebrew), fixedPitch("GoMono-Bold", gomonobold.TTF, hebrew),
		fixedPitch("GoMono-Italic", gomonoitalic.TTF, hebrew), fixedPitch("GoMono-BoldItalic", gomonobolditalic.TTF, hebrew),
	}
	Serif = &Family{
		natural("LiberationSerif", liberationserifregular.TTF), natural("LiberationSerif-Bold", liberationserifbold.TTF),
		natural("LiberationSerif-Italic", liberationserifitalic.TTF), natural("LiberationSerif-BoldItalic", liberationserifbolditalic.TTF),
	}
	Sans = &Family{
		natural("LiberationSans", liberationsansregular.TTF), natural("LiberationSans-Bold", liberationsansbold.TTF),
		natural("LiberationSans-Italic", liberationsansitalic.TTF), natural("LiberationSans-BoldItalic", liberationsansbolditalic.TTF),
	}

	hebrew = fixedPitch("LiberationMono", liberationmonoregular.TTF, nil) // Go Mono has none
)

func unstretched(rune) float64 { return 1 }

func fixedPitch(name string, ttf []byte, fallback *Face) *Face {
	return &Face{Outline: newOutline(name, ttf), Fallback: fallback, Width: func(rune) float64 { return MonoWidth }, Stretch: unstretched}
}

func natural(name string, ttf []byte) *Face {
	outline := newOutline(name, ttf)
	return &Face{Outline: outline, Width: outline.width, Stretch: unstretched}
}

// widths are those of ASCII's characters, from the space to the tilde.
type widths [95]uint8

// measured sets a family at a printer's widths, of which perEm make an em.
func measured(base *Family, perEm float64, styles [4]*widths) *Family {
	var family Family
	for i, table := range styles {
		family[i] = measuredFace(base[i].Outline, perEm, table)
	}
	return &family
}

func measuredFace(outline *Outline, perEm float64, table *widths) *Face {
	usual := sync.OnceValue(func() float64 {
		var wanted, drawn float64
		for r := 'a'; r <= 'z'; r++ {
			wanted += float64(table[r-' ']) / perEm
			drawn += outline.width(r)
		}
		return wanted / drawn
	})
	width := func(r rune) float64 {
		letter := r
		if r > '~' { // an accent takes no room
			letter = []rune(norm.NFD.String(string(r)))[0]
		}
		if letter < ' ' || letter > '~' {
			return outline.width(r) * usual()
		}
		return float64(table[letter-' ']) / perEm
	}
	// Letters are stretched alike, but for those that would then run into the next.
	stretch := func(r rune) float64 {
		const sideBearings = 1.06
		if drawn := outline.width(r); drawn > 0 {
			return min(usual(), sideBearings*width(r)/drawn)
		}
		return usual()
	}
	return &Face{Outline: outline, Width: width, Stretch: stretch}
}
