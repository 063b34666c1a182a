package escp

import (
	"cmp"
	"slices"
	"unicode"

	"ncpd/internal/printing/page"
)

// The justifications of ESC a.
const (
	flushLeft = iota
	centred
	flushRight
	fullWidth
)

// A line says where in the form's strikes the current line and its last word start.
type line struct{ start, word int }

// print strikes a character. The italic table's are slanted whatever the look.
func (p *printer) print(r rune, slanted bool) {
	pens := p.currentPens()
	pen := &pens.text
	switch {
	case slanted:
		pen = &pens.slanted
	case isBox(r):
		pen = &pens.boxes
	case r == '\u00a0':
		r = ' '
	}
	if !unicode.IsControl(r) && r != '\ufeff' {
		p.strike(&strike{width: p.cell(r), char: r, pen: pen})
	}
}

// printShape strikes a character that the job has defined for ten to the inch.
func (p *printer) printShape(shape *page.Shape, r rune) {
	pens := p.currentPens()
	s := strike{width: p.cell('─'), char: max(r, ' '), pen: &pens.boxes, shape: shape}
	if p.proportional {
		s.width = shape.Advance*pens.cell/pica + pens.space
	}
	p.strike(&s)
}

func (p *printer) strike(s *strike) {
	if p.x+s.width > p.rightMargin() {
		if s.isBlank() { // padding must not wrap into empty lines
			p.x, p.line.word = p.rightMargin(), len(p.form.strikes)
			return
		}
		p.wrap()
	}
	s.x, s.y = p.x, p.y
	p.x += s.width
	if !s.isBlank() || s.pen.scores != [3]score{} {
		p.form.strike(s)
	}
	if s.isBlank() {
		p.line.word = len(p.form.strikes)
	}
}

// rightMargin is where lines wrap. Without one of the job's, a line may be as long as it
// likes, since the carriage is not known, but justified text needs one: that which suits the paper.
func (p *printer) rightMargin() int {
	const narrowCarriage, wideCarriage = 80 * pica, 136 * pica
	switch {
	case p.right > 0:
		return p.right
	case p.justification == flushLeft:
		return p.widest
	case p.paper.Width > wideCarriage:
		return wideCarriage
	}
	return max(min(narrowCarriage, p.paper.Width-2*leftEdge(p.paper)), p.left+inch)
}

// wrap starts a new line for a character that does not fit. Full justification takes its whole word along.
func (p *printer) wrap() {
	var word []strike
	from := p.x
	if strikes := p.form.strikes; p.justification == fullWidth && p.line.word > p.line.start {
		word, p.form.strikes = slices.Clone(strikes[p.line.word:]), strikes[:p.line.word]
		spread(strikes[p.line.start:p.line.word], p.rightMargin())
	}
	if len(word) > 0 {
		from = word[0].x
	}
	p.feed(max(p.spacing, lineHeight/2))
	p.x += p.left - from
	for _, s := range word {
		s.x, s.y = s.x+p.left-from, p.y
		p.form.strike(&s)
	}
}

// spread widens the spaces of a line until it ends at the right margin.
func spread(line []strike, right int) {
	startsWord := func(i int) bool {
		return i > 0 && !line[i].isBlank() && (line[i-1].isBlank() || line[i].x > line[i-1].end())
	}
	gaps, spare := 0, right-endOf(line)
	for i := range line {
		if startsWord(i) {
			gaps++
		}
	}
	for i, before := len(line)-1, gaps; before > 0; i-- {
		shift := spare * before / gaps
		if startsWord(i) {
			before--
		}
		line[i].x += shift
	}
}

func endOf(line []strike) (end int) {
	for _, s := range line {
		if !s.isBlank() {
			end = max(end, s.end())
		}
	}
	return end
}

// endLine justifies what was struck since the print head last returned or the paper moved.
func (p *printer) endLine() {
	line := p.form.strikes[p.line.start:]
	p.line.start, p.line.word = len(p.form.strikes), len(p.form.strikes)
	if p.justification != centred && p.justification != flushRight {
		return
	}
	shift := max(p.rightMargin()-endOf(line), 0)
	if p.justification == centred {
		shift /= 2
	}
	for i := range line {
		line[i].x += shift
	}
}

func (p *printer) carriageReturn() {
	p.endLine()
	p.x = p.left
}

// moveTo ignores a position outside the margins, as printers do.
func (p *printer) moveTo(x int) {
	if x >= p.left && x <= p.rightMargin() {
		p.x = x
	}
}

// setMargins ignores margins that leave less than an inch.
func (p *printer) setMargins(left, right int) {
	right = min(right, p.widest)
	if cmp.Or(right, p.widest)-left < inch {
		return
	}
	if p.x == p.left || p.x < left {
		p.x = left
	}
	p.left, p.right = left, right
}

func (p *printer) tab() {
	if p.tabs == nil {
		// The default stops follow the pitch.
		step := p.tabSize * p.column()
		p.x = min(p.x+step-(p.x-p.left)%step, p.rightMargin())
		return
	}
	for _, stop := range p.tabs {
		if p.left+stop > p.x {
			p.moveTo(p.left + stop)
			return
		}
	}
}

// horizontalCommand obeys a command for margins, tabs or the head's position.
func (p *printer) horizontalCommand(code byte) bool {
	in := p.in
	switch code {
	case 'l':
		p.setMargins(in.next()*p.column(), p.right)
	case 'Q':
		p.setMargins(p.left, in.next()*p.column())
	case 'a':
		p.justification = in.next() & 3
	case 'D':
		p.tabs = in.stops(p.column())
	case '$':
		p.moveTo(p.left + in.word()*cmp.Or(p.unit, inch/60))
	case '\\':
		p.moveTo(p.x + in.signedWord()*cmp.Or(p.unit, p.dotStep()))
	case 'e':
		if vertical, n := in.flag(), in.next(); !vertical && n > 0 {
			p.tabs, p.tabSize = nil, n
		}
	case 'f':
		if vertical, n := in.flag(), in.next(); vertical {
			p.carriageReturn()
			p.feed(n * p.spacing)
		} else {
			p.moveTo(p.x + n*p.cell(' '))
		}
	default:
		return false
	}
	return true
}
