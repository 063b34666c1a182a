package escp

import (
	"ncpd/internal/printing/page"
	"ncpd/internal/printing/typeface"
)

// A look is the settings that shape characters.
type look struct {
	pitch, size               int
	advance                   int // by ESC c, in place of the characters' own widths
	letterSpace               int // in dotSteps
	proportional, sans, draft bool
	condensed, wide, wideLine bool
	tall                      bool
	bold, doubleStrike        bool
	italic                    bool
	script                    script
	scores                    [3]score // under, through and over
	color                     page.Color
}

type script uint8

const (
	superscript script = iota + 1
	subscript
)

// A score is how many lines run along text.
type score uint8

const (
	under = iota
	through
	over
)

func single(on bool) score {
	if on {
		return 1
	}
	return 0
}

// ribbon has the colors of ESC r: black, magenta, cyan, violet, yellow, red and green.
var ribbon = [7]page.Color{{}, {255, 0, 255}, {0, 255, 255}, {0, 0, 255}, {255, 255, 0}, {255, 0, 0}, {0, 255, 0}}

func (p *printer) setPitch(pitch int) { p.pitch, p.size, p.advance = pitch, normalSize, 0 }

// lookCommand obeys a command that changes how characters look.
func (p *printer) lookCommand(code byte) bool {
	in := p.in
	switch code {
	case 'E', 'F':
		p.bold = code == 'E'
	case 'G', 'H':
		p.doubleStrike = code == 'G'
	case '4', '5':
		p.italic = code == '4'
	case '-':
		p.scores[under] = single(in.flag())
	case 'S':
		p.script = superscript
		if in.flag() {
			p.script = subscript
		}
	case 'T':
		p.script = 0
	case 'W':
		p.wide, p.wideLine = in.flag(), false
	case 'w':
		p.tall = in.flag()
	case 'P':
		p.setPitch(pica)
	case 'M':
		p.setPitch(elite)
	case 'g':
		p.setPitch(inch / 15)
	case 'p':
		p.proportional, p.size, p.advance = in.flag(), normalSize, 0
	case 'X':
		p.pitchAndPoints(in.next(), in.word())
	case 'c':
		p.advance, p.pins24 = within(in.word(), 1, 1080, 0)*inch/360, true
	case ' ':
		p.letterSpace, p.advance = in.next(), 0
	case 'x':
		p.draft = !in.flag()
	case 'k':
		const sansSerif = 1
		p.sans = in.next()&15 == sansSerif
	case 'r':
		p.color = ribbon[within(in.next()&15, 0, len(ribbon)-1, 0)]
	case '!':
		p.masterSelect(in.next())
	default:
		return false
	}
	return true
}

func (p *printer) pitchAndPoints(pitch, halfPoints int) {
	p.pins24, p.advance = true, 0
	p.size = within(halfPoints, 8, 128, 2*p.size/point) * point / 2
	switch {
	case pitch == 1:
		p.proportional = true
	case pitch >= 5:
		p.pitch, p.proportional, p.condensed = pitch*inch/360, false, false
	}
}

func (p *printer) masterSelect(bits int) {
	p.setPitch(pica)
	if bits&0x01 != 0 {
		p.setPitch(elite)
	}
	p.proportional = bits&0x02 != 0
	p.condensed = bits&0x04 != 0
	p.bold = bits&0x08 != 0
	p.doubleStrike = bits&0x10 != 0
	p.wide = bits&0x20 != 0
	p.italic = bits&0x40 != 0
	p.scores[under] = single(bits&0x80 != 0)
}

// column returns the width that margins and tabs are counted in.
func (p *printer) column() int {
	switch {
	case p.proportional:
		return pica
	case p.condensed && p.pitch == pica:
		return inch * 7 / 120
	case p.condensed && p.pitch == elite:
		return inch / 20
	}
	return p.pitch
}

// A pen is a look, worked out for striking.
type pen struct {
	family       *typeface.Family
	bold, italic bool
	em           page.Size
	baseline     int // below the print head's top pin
	scores       [3]score
	scoreBase    int // the baseline, were there no script
	color        page.Color
}

// pens are the pens of one look.
type pens struct {
	text    pen
	slanted pen // for the italic character table
	boxes   pen // boxes join only when they are upright, of full height and as wide as their cells
	cell    int // of a character of fixed pitch
	space   int // after each character
}

// baseline is where the capitals of both kinds of print head end.
const baseline = 8 * point

func (p *printer) currentPens() *pens {
	if p.pens == nil {
		p.pens = p.newPens()
	}
	return p.pens
}

func (p *printer) newPens() *pens {
	cell, em, space := p.column(), p.size, p.letterSpace*p.dotStep()
	if p.proportional {
		cell = p.step(10, 12) * p.size / normalSize
	}
	if p.proportional && p.condensed {
		cell, em = cell/2, em/2
	}
	if p.wide || p.wideLine {
		cell, em, space = 2*cell, 2*em, 2*space
	}
	boxes := pen{
		family: typeface.Mono, bold: p.bold || p.doubleStrike, baseline: baseline, scores: p.scores, color: p.color,
		em: page.Size{Width: int(float64(cell)/typeface.MonoWidth + 0.5), Height: p.size},
	}
	if p.tall {
		boxes.em.Height *= 2
	}
	if p.tall && p.ibm { // an Epson's grow upwards
		boxes.baseline *= 2
	}
	boxes.scoreBase = boxes.baseline

	text := boxes
	text.italic = p.italic
	if p.proportional {
		text.family, text.em.Width = p.proportionalFamily(), em
	}
	if p.script != 0 {
		text.em.Height = text.em.Height * 2 / 3
		text.baseline += map[script]int{superscript: -p.size / 4, subscript: p.size / 7}[p.script]
	}
	if p.script != 0 && p.proportional && p.pins24 {
		text.em.Width = em * 2 / 3
	}
	slanted := text
	slanted.italic = true
	return &pens{text, slanted, boxes, cell, space}
}

func (p *printer) proportionalFamily() *typeface.Family {
	switch {
	case p.pins24 && p.sans:
		return typeface.Sans24
	case p.pins24:
		return typeface.Roman24
	case p.sans:
		return typeface.Sans9
	}
	return typeface.Roman9
}

func isBox(r rune) bool { return r >= '─' && r <= '▓' }

// cell returns how far a character moves the print head.
func (p *printer) cell(r rune) int {
	pens := p.currentPens()
	switch {
	case p.advance > 0:
		return p.advance
	case p.proportional && !isBox(r):
		return int(pens.text.family[0].Width(r)*float64(pens.text.em.Width)+0.5) + pens.space
	}
	return pens.cell + pens.space
}
