package pcl

// maxStack is how many positions a LaserJet can push.
const maxStack = 20

// moveTo keeps the cursor on the logical page, since jobs find its edge by a move that is too long.
func (p *printer) moveTo(x, y int) {
	edge := p.size().Width
	p.x, p.overshoot = min(max(x, 0), edge), max(x-edge, 0)
	p.moveToY(y)
}

func (p *printer) moveToY(y int) { p.y = min(max(y, 0), p.size().Height) }

// aim returns how far right the cursor would be, had the page's edge not stopped it.
func (p *printer) aim() int {
	if p.x == p.size().Width {
		return p.x + p.overshoot
	}
	return p.x
}

// runOn takes the cursor to its aim, so that the columns of a wide report stay apart.
func (p *printer) runOn() {
	if p.overshoot > 0 {
		p.x = max(min(p.aim(), p.lineEnd()), p.x)
		p.overshoot = 0
	}
}

// cursorCommand obeys a command that moves the cursor.
func (p *printer) cursorCommand(c command) bool {
	switch c.name {
	case "&aC":
		p.moveAcross(c, p.columnWidth)
	case "&aH":
		p.moveAcross(c, decipoint)
	case "*pX":
		p.moveAcross(c, p.unit)
	case "&aR":
		p.moveByRows(c)
	case "&aV":
		p.moveDown(c, decipoint, p.margins.top)
	case "*pY":
		p.moveDown(c, p.unit, p.margins.top)
	case "=":
		p.feed(p.lineHeight / 2)
	case "&fS":
		p.pushOrPop(c.int())
	default:
		return false
	}
	return true
}

func (p *printer) moveAcross(c command, unit int) {
	from, x := p.x, c.length(unit)
	switch {
	case c.relative && x < 0:
		x += p.x
	case c.relative:
		x += p.aim()
	}
	p.moveTo(x, p.y)
	// Among text that has run on, a step leads to more of it and not to the edge.
	if c.relative && from > p.size().Width && x <= widestLine {
		p.runOn()
	}
	p.underlineFrom(from)
}

func (p *printer) moveDown(c command, unit, origin int) {
	if c.relative {
		origin = p.y
	}
	p.moveToY(origin + c.length(unit))
}

// moveByRows is the only move that can pass on to the next page.
func (p *printer) moveByRows(c command) {
	over := p.y + c.length(p.lineHeight) - p.size().Height
	if !c.relative || over <= 0 {
		p.moveDown(c, p.lineHeight, p.firstLine(p.margins.top))
		return
	}
	p.eject()
	p.moveToY(over)
}

func (p *printer) pushOrPop(action int) {
	const push, pop = 0, 1
	switch last := len(p.stack) - 1; {
	case action == push && len(p.stack) < maxStack:
		p.stack = append(p.stack, p.corner().Moved(p.aim(), p.y))
	case action == pop && last >= 0:
		p.moveToUpright(p.stack[last])
		p.stack = p.stack[:last]
	}
}

// feed moves down. Past the text's length, or with no perforation skip the page's, it starts the next page.
func (p *printer) feed(distance int) {
	bottom, top := p.bottomMargin(), p.margins.top
	if !p.perforationSkip {
		bottom, top = p.size().Height, 0
	}
	p.y += distance
	if p.y > bottom {
		p.eject()
		p.y, p.overflowed = p.firstLine(top), true
	}
}

func (p *printer) formFeed() {
	// Line feeds that filled the last page have already done this one's work.
	if p.endUnderline(); !p.overflowed || len(p.sheet.Marks) > 0 {
		p.eject()
	}
	p.y, p.overflowed = p.firstLine(p.margins.top), false
}
