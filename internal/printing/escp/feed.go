package escp

import (
	"cmp"
	"encoding/binary"
	"math"

	"ncpd/internal/printing/page"
)

// overrun is how far past a guessed length a page may run to its form feed: to that of 12-inch paper.
const overrun = 6 * lineHeight

// everything is a length that no form reaches.
const everything = math.MaxInt32

func (p *printer) newLine() {
	p.startLine()
	if p.doubleSpacing {
		p.feed(p.spacing)
	}
	p.feed(p.spacing)
}

func (p *printer) startLine() {
	p.carriageReturn()
	if p.wideLine {
		p.wideLine, p.pens = false, nil
	}
}

func (p *printer) verticalTab() {
	if len(p.verticalTabs) == 0 {
		p.newLine()
		return
	}
	for _, stop := range p.verticalTabs {
		if p.top+stop > p.y {
			p.startLine()
			p.feed(p.top + stop - p.y)
			return
		}
	}
	p.formFeed()
}

// feed moves the paper. What passes the end of a form carries over to the next,
// so that a program that counts its own lines stays in step.
func (p *printer) feed(distance int) {
	p.endLine()
	p.y, p.fed = max(p.y+distance, 0), true
	awaitsFormFeed := p.guessed && p.perforation == 0 && !p.overflowed && p.y <= p.length+overrun
	if p.y < p.length-p.perforation || awaitsFormFeed {
		return
	}
	over := p.y - p.length
	p.eject(p.length)
	p.startForm()
	p.y, p.overflowed = within(over, p.top, p.length-1, p.top), true
}

func (p *printer) formFeed() {
	p.startLine()
	// Line feeds that filled the last form have already done this one's work.
	if !p.overflowed || !p.form.isBlank() {
		p.eject(everything)
	}
	p.startForm()
}

func (p *printer) startForm() {
	if p.expires {
		p.formSize = p.defaults.formSize
	}
	p.y, p.overflowed = p.top, false
}

// eject makes a page of the form as far down as length. The rest starts the next form.
func (p *printer) eject(length int) {
	if p.tray == nil || p.err != nil {
		return
	}
	rest := p.form.cut(length)
	sheet := p.form.layOut(p.paper)
	if sheet.Full() {
		p.err = page.ErrFull
		return
	}
	p.err = p.tray.Add(sheet)
	p.form.restart(rest)
	p.line = line{len(p.form.strikes), len(p.form.strikes)}
}

// verticalCommand obeys a command for line spacing, the form or the paper's position.
func (p *printer) verticalCommand(code byte) bool {
	in, fine := p.in, cmp.Or(p.fineStep, p.step(216, 180))
	switch code {
	case '0':
		p.spacing = inch / 8
	case '1':
		p.spacing = 7 * point
	case '2':
		p.spacing = lineHeight
	case '3':
		p.spacing = in.next() * fine
	case 'A':
		p.spacing = in.next() * p.step(72, 60)
	case '+':
		p.spacing, p.pins24 = in.next()*inch/360, true
	case 'J':
		p.feed(in.next() * fine)
	case 'j':
		p.feed(-in.next() * fine)
	case 'B':
		p.verticalTabs = in.stops(p.spacing)
	case 'C':
		if lines := in.next(); lines > 0 {
			p.setLength(lines * p.spacing)
		} else {
			p.setLength(in.next() * inch)
		}
	case 'N':
		p.perforation = within(in.next()*p.spacing, 0, p.length/2, 0)
	case 'O':
		p.perforation, p.top = 0, 0
	default:
		return false
	}
	return true
}

// formCommand obeys ESC/P 2's commands for the same, which count in the defined unit.
func (p *printer) formCommand(code byte, data []byte) {
	unit := cmp.Or(p.unit, inch/360)
	number := binary.LittleEndian.Uint16(data)
	switch distance := int(number) * unit; {
	case code == 'C':
		p.setLength(distance)
	case code == 'V':
		p.feed(p.top + distance - p.y)
	case code == 'v':
		p.feed(int(int16(number)) * unit)
	case code == 'c' && len(data) == 4:
		p.setTopAndBottom(distance, int(binary.LittleEndian.Uint16(data[2:]))*unit)
	}
}

// isLength reports whether printers accept a length for their forms.
func isLength(length int) bool { return length >= inch/2 && length <= 22*inch }

// setLength makes the current line the top of a form of a length. Lines above it are a page of their
// own, unless the job only repeats the length, which leaves the perforation where it was.
func (p *printer) setLength(length int) {
	if !isLength(length) {
		return
	}
	switch {
	case p.form.isBlank():
		p.y = 0
	case p.y > p.top && length != p.length:
		p.endLine()
		p.eject(everything)
		p.y, p.overflowed = 0, true
	}
	p.resize(length)
}

func (p *printer) resize(length int) {
	p.formSize = formSize{paper: page.Size{Width: p.paper.Width, Height: length}, length: length}
	p.perforation, p.top = 0, 0
}

func (p *printer) setTopAndBottom(top, bottom int) {
	if bottom > p.length && isLength(bottom) {
		p.resize(bottom)
	}
	if top < bottom && bottom <= p.length {
		p.top, p.perforation, p.y = top, p.length-bottom, max(p.y, top)
		p.guessed, p.expires = false, false
	}
}
