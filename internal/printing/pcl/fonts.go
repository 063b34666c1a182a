package pcl

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"ncpd/internal/printing/page"
	"ncpd/internal/printing/typeface"
)

// attributes describe a font, in the order of their weight in a choice.
type attributes struct {
	symbolSet     symbolSetID
	proportional  bool
	pitch, height float64 // in characters an inch, and in points
	style, weight int
	typeface      int
}

// A font is what the printer has chosen for the attributes that a job asked for.
type font struct {
	asked        attributes
	soft         *softFont // nil for one of the printer's own
	own          page.Font
	proportional bool
	space        float64
	symbols      *symbolSet // nil if ncpd lacks the set
}

// Typeface families. The higher bits of a typeface's number name its maker.
const (
	familyBits = 0xfff

	linePrinter   = 0
	courier       = 3
	helvetica     = 4
	letterGothic  = 6
	omega         = 17
	univers       = 52
	antiqueOlive  = 72
	arial         = 218
	albertus      = 266
	timesNewRoman = 517
)

func (p *printer) defaultFont() attributes {
	return attributes{symbolSet: p.panel.symbolSet, pitch: 10, height: 12, typeface: courier}
}

// fontCommand obeys a command that chooses a font.
func (p *printer) fontCommand(c command) bool {
	switch c.name {
	case "&dD", "&d@":
		p.underline = c.name == "&dD"
	case "&kS":
		if pitch, known := map[int]float64{0: 10, 2: 16.67, 4: 12}[c.int()]; known {
			p.askFor(0, command{name: "sH", value: pitch})
			p.askFor(1, command{name: "sH", value: pitch})
		}
	default:
		which := slices.Index([]byte("()"), c.name[0])
		if which < 0 || c.name[len(c.name)-1] == 'W' {
			return false
		}
		c.name = c.name[1:]
		p.askFor(which, c)
	}
	return true
}

// askFor obeys a command, less its bracket, for the primary or the secondary font.
func (p *printer) askFor(which int, c command) {
	a := p.fonts[which].asked
	switch {
	case c.name == "sP":
		a.proportional = c.int() == 1
	case c.name == "sH" && c.value >= 0.1:
		a.pitch = min(c.value, 576)
	case c.name == "sV" && c.value >= 0.25:
		a.height = min(math.Round(4*c.value)/4, 999.75)
	case c.name == "sS":
		a.style = c.int()
	case c.name == "sB":
		a.weight = min(max(c.int(), -7), 7)
	case c.name == "sT":
		a.typeface = c.int()
	case c.name == "@":
		a = p.defaultFont()
	case c.name == "X":
		p.selectByID(which, c.int())
		return
	case len(c.name) == 1:
		a.symbolSet = symbolSetID(32*c.int() + int(c.name[0]-'@'))
	default:
		return
	}
	p.setFont(which, p.choose(a))
}

func (p *printer) selectByID(which, id int) {
	soft, ok := p.softFonts.get(id)
	if !ok {
		p.tray.LeaveOut("the shapes of a font that the job did not bring")
		return
	}
	a := soft.attributes
	if soft.shapes == nil { // it comes in any size
		a.pitch, a.height = p.fonts[which].asked.pitch, p.fonts[which].asked.height
	}
	p.setFont(which, p.fontOf(a, soft))
}

func (p *printer) setFont(which int, f font) {
	p.fonts[which] = f
	if which == p.shifted {
		p.resetColumnWidth()
	}
}

func (p *printer) shift(which int) {
	p.shifted = which
	p.resetColumnWidth()
}

func (p *printer) resetColumnWidth() {
	p.columnWidth = p.inUnits(p.fonts[p.shifted].space)
	p.lastWidth = p.columnWidth
}

// choose returns the font that misses the first attribute the least, then the second, and so on.
// A downloaded one wins a tie.
func (p *printer) choose(a attributes) font {
	var best *softFont
	least := a.missBy(p.nearestOwn(a), true)
	for _, item := range p.softFonts.items {
		soft := item.value
		m := a.missBy(soft.attributes, soft.shapes == nil)
		if order := m.compare(least); order < 0 || order == 0 && best == nil {
			best, least = soft, m
		}
	}
	p.countWork(len(p.softFonts.items))
	return p.fontOf(a, best)
}

// A miss is how far each of a font's attributes is from what was asked for.
type miss struct{ symbolSet, spacing, pitch, height, style, weight, typeface float64 }

// compare goes by the first attribute in which two misses differ.
func (m miss) compare(other miss) int {
	first := cmp.Or(
		m.symbolSet-other.symbolSet, m.spacing-other.spacing, m.pitch-other.pitch, m.height-other.height,
		m.style-other.style, m.weight-other.weight, m.typeface-other.typeface)
	return cmp.Compare(first, 0)
}

func (a attributes) missBy(has attributes, scalable bool) miss {
	m := miss{
		symbolSet: oneIf(a.symbolSet != has.symbolSet),
		spacing:   oneIf(a.proportional != has.proportional),
		style:     oneIf(a.style != has.style),
		weight:    math.Abs(float64(a.weight - has.weight)),
		typeface:  oneIf(a.typeface&familyBits != has.typeface&familyBits),
	}
	if !scalable && !a.proportional {
		m.pitch = max(math.Abs(a.pitch-has.pitch)-0.05, 0)
	}
	if !scalable {
		m.height = max(math.Abs(a.height-has.height)-0.25, 0)
	}
	return m
}

func oneIf(missed bool) float64 {
	if missed {
		return 1
	}
	return 0
}

// nearestOwn describes the best of the printer's own fonts, which come in any size.
func (p *printer) nearestOwn(a attributes) attributes {
	if p.symbolsOf(a.symbolSet) == nil {
		a.symbolSet = p.panel.symbolSet
	}
	a.style &= italicStyle | condensedStyle
	a.weight = min(max(a.weight, 0)*3, 3)
	if _, own := proportionalFamilies[a.typeface&familyBits]; !own {
		a.typeface = courier
	}
	return a
}

// The bits of a style.
const italicStyle, condensedStyle = 1, 4

// proportionalFamilies stand in for the LaserJet's. For any other it uses CG Times.
var proportionalFamilies = map[int]*typeface.Family{
	5: typeface.CGTimes, univers: typeface.Univers, timesNewRoman: typeface.Serif,
	arial: typeface.Sans, helvetica: typeface.Sans, omega: typeface.Sans, albertus: typeface.Sans, antiqueOlive: typeface.Univers,
}

func (p *printer) fontOf(a attributes, soft *softFont) font {
	f := font{asked: a, soft: soft, symbols: p.symbolsOf(a.symbolSet), proportional: a.proportional}
	if soft != nil && soft.shapes != nil {
		f.symbols, f.proportional, f.space = p.symbolsOf(soft.symbolSet), soft.proportional, inch/soft.pitch
		return f
	}
	family, height := typeface.Mono, a.height
	width := height
	if a.proportional {
		family = proportionalFamily(a)
	} else {
		width = 72 / a.pitch / typeface.MonoWidth
		height = fixedHeight(a, width)
	}
	f.own = page.Font{
		Face: family.Face(a.weight > 0, a.style&3 != 0),
		Size: page.Size{Width: int(width*page.Point + 0.5), Height: int(height*page.Point + 0.5)},
	}
	f.space = f.own.Face.Width(' ') * float64(f.own.Width)
	return f
}

func proportionalFamily(a attributes) *typeface.Family {
	family := proportionalFamilies[a.typeface&familyBits]
	switch {
	case a.style&condensedStyle != 0:
		return typeface.UniversCondensed
	case family == nil:
		return typeface.CGTimes
	}
	return family
}

// fixedHeight returns the points of a font of fixed pitch, which sets its size.
func fixedHeight(a attributes, ofCourier float64) float64 {
	const linePrinterPitch, linePrinterHeight = 16.67, 8.5
	switch family := a.typeface & familyBits; {
	case math.Abs(a.pitch-linePrinterPitch) < 0.1 && (family == linePrinter || a.height == linePrinterHeight):
		return linePrinterHeight
	case family == letterGothic:
		return 144 / a.pitch
	}
	return ofCourier
}

// prints reports whether a code that is not a control code is a character of the font, or at least a space.
func (f *font) prints(code byte) bool {
	switch {
	case code&0x7f >= ' ':
		return true
	case f.soft != nil && f.soft.shapes != nil:
		return f.soft.shapes[code] != nil || f.soft.allCodes
	}
	return f.symbols == nil && code > ' ' || f.symbols != nil && f.symbols[code] != 0
}

// A character is what a code prints.
type character struct {
	char  rune
	blank bool // it is as wide as a space
	width float64
	font  page.Font
	shape *page.Shape
}

func (p *printer) character(f *font, code byte) character {
	symbols := f.symbols
	if symbols == nil {
		symbols = p.ownSymbols
	}
	char := symbols[code]
	if f.soft != nil && f.soft.shapes != nil {
		return f.soft.character(code, char)
	}
	if char == 0 || char == ' ' || char == '\u00a0' {
		return character{blank: true}
	}
	switch {
	case f.soft != nil && f.soft.scalable:
		p.tray.LeaveOut("the shapes of a scalable font that the job brought")
	case f.symbols == nil:
		p.tray.LeaveOut(fmt.Sprintf("the characters of symbol set %v", f.asked.symbolSet))
	case char == undrawn:
		p.tray.LeaveOut("some mathematical and other symbols")
	}
	font := f.own
	if char >= '─' && char <= '▓' && !f.proportional { // boxes join only when upright
		font.Face = typeface.Mono.Face(f.asked.weight > 0, false)
	}
	return character{char: char, width: font.Face.Width(char) * float64(font.Width), font: font}
}
