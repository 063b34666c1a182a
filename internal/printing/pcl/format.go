package pcl

import "ncpd/internal/printing/page"

// A paper is a sheet. The logical page is narrower by an inset on both sides.
type paper struct {
	page.Size
	inset [2]int // in portrait and in landscape
}

func american(width, height float64) paper {
	return paper{page.Inches(width, height), [2]int{75 * dot, 60 * dot}}
}

func metric(width, height float64) paper {
	return paper{page.Millimetres(width, height), [2]int{71 * dot, 59 * dot}}
}

// papers are those of ESC & l # A.
var papers = map[int]paper{
	1: american(7.25, 10.5), 2: american(8.5, 11), 3: american(8.5, 14), 6: american(11, 17),
	25: metric(148, 210), 26: metric(210, 297), 27: metric(297, 420), 45: metric(182, 257), 46: metric(257, 364),
	80: american(3.875, 7.5), 81: american(4.125, 9.5), 90: metric(110, 220), 91: metric(162, 229), 100: metric(176, 250),
}

func paperOf(size page.Size) paper {
	for _, known := range papers {
		if known.Size == size {
			return known
		}
	}
	letter := papers[2]
	if size != (page.Size{}) {
		letter.Size = size
	}
	return letter
}

// A format is how the logical page lies on the paper.
type format struct {
	paper        paper
	orientation  int        // in quarter turns
	registration page.Place // how far the page is moved on the paper
}

// sheetSize is the paper's, turned so that the page is upright.
func (f format) sheetSize() page.Size {
	if f.orientation%2 == 1 {
		return page.Size{Width: f.paper.Height, Height: f.paper.Width}
	}
	return f.paper.Size
}

func (f format) uprightSize() page.Size {
	size := f.sheetSize()
	size.Width -= 2 * f.paper.inset[f.orientation%2]
	return size
}

// size is the logical page's, as the print direction sees it.
func (p *printer) size() page.Size {
	size := p.uprightSize()
	if p.direction%2 == 1 {
		return page.Size{Width: size.Height, Height: size.Width}
	}
	return size
}

// corner is where on the upright logical page the print direction has its top left.
func (p *printer) corner() page.Place { return cornerOf(p.uprightSize(), p.direction) }

// cornerOf returns the top left of a rectangle as it is seen by what is turned on it.
func cornerOf(size page.Size, turns int) page.Place {
	return [4]page.Place{{}, {Y: size.Height, Turn: 1}, {X: size.Width, Y: size.Height, Turn: 2}, {X: size.Width, Turn: 3}}[turns&3]
}

// onSheet returns where a point of the logical page is on the sheet.
func (p *printer) onSheet(x, y int) page.Place {
	at := p.corner().Moved(x, y)
	shift := page.Place{Turn: -p.orientation}.Moved(p.registration.X, p.registration.Y)
	return page.Place{X: at.X + shift.X + p.paper.inset[p.orientation%2], Y: at.Y + shift.Y, Turn: at.Turn}
}

// formatCommand obeys a command for the paper.
func (p *printer) formatCommand(c command) bool {
	switch c.name {
	case "&lA":
		if sheet, known := papers[c.int()]; known {
			p.setFormat(sheet, p.orientation)
		}
	case "&lP":
		if c.value >= 1 {
			p.setFormat(p.paperOfLength(c.length(p.lineHeight)), p.orientation)
		}
	case "&lO":
		if c.value >= 0 && c.value < 4 && c.int() != p.orientation {
			p.setFormat(p.paper, c.int())
		}
	case "&aP":
		if c.value >= 0 && c.value < 360 && c.int()%90 == 0 {
			p.turnTo(c.int() / 90)
		}
	case "&lU":
		p.registration.X = c.length(decipoint)
	case "&lZ":
		p.registration.Y = c.length(decipoint)
	case "&lX":
		p.copies = min(max(c.int(), 1), maxCopies)
	case "&lH", "&lS", "&aG": // the paper's source, and its sides
		p.ejectIfMarked()
		p.home()
	default:
		return false
	}
	return true
}

// paperOfLength chooses the sheet for a page's length, which is all that the first LaserJets were told.
func (p *printer) paperOfLength(length int) paper {
	height := func(sheet paper) int { return format{paper: sheet, orientation: p.orientation}.sheetSize().Height }
	candidates := []paper{p.paper, papers[1], papers[2], papers[26], papers[3]}
	for _, sheet := range candidates {
		if spare := height(sheet) - length; spare > -inch/12 && spare < inch/6 {
			return sheet
		}
	}
	for _, sheet := range candidates {
		if height(sheet) >= length {
			return sheet
		}
	}
	return p.paper
}

func (p *printer) setFormat(sheet paper, orientation int) {
	if p.macros.inOverlay {
		return
	}
	p.ejectIfMarked()
	turns := orientation != p.orientation
	p.paper, p.orientation, p.macros.hasOverlay = sheet, orientation, false
	if turns {
		p.resetSpacing()
	}
	p.resetPage()
}

// reorient changes the orientation within a page, whose marks stay where they are on the paper.
func (p *printer) reorient(orientation int) {
	turns := p.orientation - orientation
	if turns == 0 {
		return
	}
	p.orientation, p.textEnd = orientation, 0
	p.sheet.Turn(cornerOf(p.sheetSize(), turns))
}

func (p *printer) resetSpacing() {
	p.lineHeight = inch / 6
	if p.panel.lines > 0 {
		p.lineHeight = max(p.uprightSize().Height-inch, inch/2) / p.panel.lines
	}
	p.resetColumnWidth()
}

func (p *printer) resetPage() {
	p.direction, p.raster.margin, p.graphics, p.overflowed = 0, 0, nil, false
	p.margins = margins{top: inch / 2}
	p.resetTextLength()
	p.home()
}

func (p *printer) ejectIfMarked() {
	if p.endUnderline(); len(p.sheet.Marks) > 0 {
		p.eject()
	}
}

// eject ends the page, with its overlay.
func (p *printer) eject() {
	if p.macros.inOverlay || p.err != nil {
		return
	}
	p.endUnderline()
	p.graphics = nil
	p.runOverlay()
	p.sheet.Size, p.sheet.Copies = p.sheetSize(), p.copies
	p.sheet.Fit(page.Extent{Right: p.textEnd, Bottom: p.sheet.Height}, 0, 0)
	p.printed = p.printed || len(p.sheet.Marks) > 0
	if p.err == nil {
		p.err = p.tray.Add(p.sheet)
	}
	p.sheet, p.textEnd, p.macros.pageWork, p.overflowed = &page.Page{}, 0, 0, false
}
