package escp

import "ncpd/internal/printing/page"

const (
	inch       = page.Inch
	point      = page.Point
	pica       = inch / 10 // the width of a normal character
	elite      = inch / 12
	lineHeight = inch / 6
	normalSize = 21 * point / 2
)

// settings are what ESC @ resets.
type settings struct {
	look
	characterSet
	formSize

	perforation   int
	top           int // the margin of ESC ( c
	spacing       int
	storedSpacing int // by IBM's ESC A, for its ESC 2
	doubleSpacing bool
	fineStep      int // IBM's unit for ESC 3 and ESC J, or 0
	unit          int // of ESC ( U, or 0

	left, right        int // right is 0 until a job sets it
	widest             int // where lines wrap until then
	justification      int
	tabs, verticalTabs []int // nil tabs are every tabSize columns
	tabSize            int
	imageModes         [4]int // of ESC K, L, Y and Z
}

// A formSize is the paper that is in the printer.
type formSize struct {
	paper   page.Size
	length  int
	guessed bool // nobody has said how long a form is
	expires bool // a reset has come, so the next form has the default size
}

func defaultSettings(options Options) settings {
	s := settings{
		look:         look{pitch: pica, size: normalSize},
		characterSet: defaultCharacters(options.CodePage),
		spacing:      lineHeight, storedSpacing: lineHeight,
		widest:  within(options.JobColumns, 255, 1000, 255) * pica,
		tabSize: 8, imageModes: [4]int{0, 1, 2, 3},
	}
	hasPaper := options.Paper != page.Size{}
	switch {
	case hasPaper && options.Lines > 0:
		s.paper, s.length = options.Paper, options.Lines*lineHeight
	case hasPaper:
		s.paper, s.length = options.Paper, (options.Paper.Height+lineHeight/2)/lineHeight*lineHeight
	case options.Lines > 0:
		s.length = options.Lines * lineHeight
		s.paper = page.Size{Width: page.Letter.Width, Height: s.length}
	default:
		s.length, s.guessed = within(options.JobLines, 10, 255, 66)*lineHeight, true
		s.paper = page.Size{Width: page.Letter.Width, Height: max(s.length, page.Letter.Height)}
	}
	return s
}

// reset obeys ESC @. A form that has been begun keeps its size, since many jobs reset before their last form feed.
func (p *printer) reset() {
	size, begun := p.formSize, p.y > p.top || !p.form.isBlank()
	if p.x == p.left {
		p.x = 0
	}
	p.settings = p.defaults
	if begun {
		p.formSize = size
		p.expires = true
	}
}

// step returns a command's unit, given as parts of an inch for each kind of printer.
func (p *printer) step(pins9, pins24 int) int {
	if p.pins24 {
		return inch / pins24
	}
	return inch / pins9
}

// dotStep is the unit of ESC SP and ESC \.
func (p *printer) dotStep() int {
	if p.draft {
		return inch / 120
	}
	return p.step(120, 180)
}
