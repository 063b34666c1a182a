package pcl

import "ncpd/internal/printing/page"

// margins are distances from the logical page's edges.
type margins struct{ left, top, right, bottom int }

func (p *printer) rightMargin() int  { return p.size().Width - p.margins.right }
func (p *printer) bottomMargin() int { return p.size().Height - p.margins.bottom }

func (p *printer) resetTextLength() { p.margins.bottom = min(inch/2, p.size().Height-p.margins.top) }

// firstLine is the baseline of the first line under a margin.
func (p *printer) firstLine(top int) int { return min(top+p.lineHeight*3/4, p.size().Height) }

func (p *printer) home() { p.x, p.y = p.margins.left, p.firstLine(p.margins.top) }

// marginCommand obeys a command for margins or spacing.
func (p *printer) marginCommand(c command) bool {
	size, atHome := p.size(), p.x == p.margins.left && p.y == p.firstLine(p.margins.top)
	c.value = max(c.value, -c.value)
	switch c.name {
	case "&aL":
		if left := c.int() * p.columnWidth; left < p.rightMargin() {
			p.margins.left, p.x = left, max(p.x, left)
		}
	case "&aM":
		if right := min((c.int()+1)*p.columnWidth, size.Width); right > p.margins.left {
			p.margins.right, p.x = size.Width-right, min(p.x, right)
		}
	case "9":
		p.margins.left, p.margins.right = 0, 0
	case "&lE":
		if top := c.int() * p.lineHeight; top <= size.Height && p.lineHeight > 0 {
			p.margins.top = top
			p.resetTextLength()
		}
	case "&lF":
		p.resetTextLength()
		if bottom := size.Height - p.margins.top - c.int()*p.lineHeight; bottom >= 0 && c.int()*p.lineHeight > 0 {
			p.margins.bottom = bottom
		}
	case "&lL":
		p.perforationSkip = c.int() == 1 || c.int() != 0 && p.perforationSkip
	case "&lC":
		if height := c.length(inch / 48); height <= size.Height {
			p.lineHeight = height
		}
	case "&lD":
		if lines := c.int(); lines == 0 {
			p.lineHeight = inch / 12
		} else if 48%lines == 0 {
			p.lineHeight = inch / lines
		}
	case "&kH":
		p.columnWidth = c.length(inch / 120)
	case "&uD":
		p.unit = inch / min(max(c.int(), 96), 7200)
	case "&kG":
		p.lineTermination = c.int() & 3
	case "&sC":
		p.wraps = c.int() == 0
	default:
		return false
	}
	// A cursor that is still where a page starts follows the top margin and the spacing.
	if atHome && (c.name != "&lE" || len(p.sheet.Marks) == 0) {
		p.y = p.firstLine(p.margins.top)
	}
	return true
}

// turnTo changes the print direction. The cursor and the margins stay where they are on the paper.
func (p *printer) turnTo(direction int) {
	cursor := p.corner().Moved(p.x, p.y)
	for ; p.direction != direction; p.direction = (p.direction + 1) % 4 {
		m := p.margins
		p.margins = margins{left: m.bottom, top: m.left, right: m.top, bottom: m.right}
	}
	p.raster.margin = 0
	p.moveToUpright(cursor)
}

// moveToUpright moves the cursor to a point of the upright logical page.
func (p *printer) moveToUpright(at page.Place) {
	way := p.corner().Towards(at)
	p.moveTo(way.X, way.Y)
}
