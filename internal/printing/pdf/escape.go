package pdf

import "strings"

// Where Epson and IBM give one code two meanings, its parameters tell them
// apart. Where they cannot, Epson's holds.

// escape obeys or skips the command after an ESC.
func (p *printer) escape() {
	code := byte(p.in.next())
	for code == esc {
		code = byte(p.in.next())
	}
	if p.in.skipPCL(code) || p.typeCommand(code) || p.horizontalCommand(code) || p.verticalCommand(code) || p.skipCommand(code) {
		return
	}
	switch code {
	case '@':
		if p.x == p.left {
			p.x = 0
		}
		p.settings = p.defaults
	case '(':
		p.extendedCommand()
	case shiftOut, shiftIn, '\r', '\n', '\f':
		p.control(code)
	}
	// Any other command has no parameters.
}

// nationalCodes are the characters that ESC R replaces with those of a nationalSets row.
const nationalCodes = "#$@[\\]^`{|}~"

var nationalSets = [][]rune{
	nil,                     // USA
	[]rune("#$à°ç§^`éùè¨"),  // France
	[]rune("#$§ÄÖÜ^`äöüß"),  // Germany
	[]rune("£$@[\\]^`{|}~"), // United Kingdom
	[]rune("#$@ÆØÅ^`æøå~"),  // Denmark I
	[]rune("#¤ÉÄÖÅÜéäöåü"),  // Sweden
	[]rune("#$@°\\é^ùàòèì"), // Italy
	[]rune("₧$@¡Ñ¿^`¨ñ}~"),  // Spain I
	[]rune("#$@[¥]^`{|}~"),  // Japan
	[]rune("#¤ÉÆØÅÜéæøåü"),  // Norway
	[]rune("#$ÉÆØÅÜéæøåü"),  // Denmark II
	[]rune("#$á¡Ñ¿é`íñóú"),  // Spain II
	[]rune("#$á¡Ñ¿éüíñóú"),  // Latin America
}

// controlGlyphs are the PC's pictures for the bytes below a space.
var controlGlyphs = []rune(" ☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼")

// printLiteral prints the next byte even if it is a control code.
func (p *printer) printLiteral() {
	b, err := p.in.ReadByte()
	switch {
	case err != nil:
	case b < ' ':
		p.print(controlGlyphs[b])
	default:
		p.print(p.decode(b))
	}
}

func (p *printer) setPitch(pitch int) { p.pitch, p.fixedWidth = pitch, 0 }

// typeCommand obeys a command that changes how characters look.
func (p *printer) typeCommand(code byte) bool {
	in := p.in
	switch code {
	case 'E', 'F':
		p.bold = code == 'E'
	case 'G', 'H':
		p.doubleStrike = code == 'G'
	case '4':
		p.italic = true
	case '5':
		// IBM's automatic line feed. Its other spelling, with a digit, could be Epson's text.
		if !p.italic && in.ahead(0) <= 1 {
			p.autoFeed = in.flag()
		}
		p.italic = false
	case '-':
		p.underline = in.flag()
	case 'S':
		p.script = superscript
		if in.flag() {
			p.script = subscript
		}
	case 'T':
		p.script = 0
	case 'W':
		p.wide, p.wideLine = in.flag(), false
	case 'P':
		p.setPitch(pica)
	case 'M':
		p.setPitch(elite)
	case 'g':
		p.setPitch(inch / 15)
	case ':':
		if in.ahead(0) == 0 { // Epson: copy the font to RAM
			in.skip(3)
		} else {
			p.setPitch(elite)
		}
	case 'c':
		p.fixedWidth = within(in.word(), 9, 180, 0) * inch / 360
	case '!':
		p.masterSelect(in.next())
	case 'R':
		const korea, legal = 13, 64
		if n := in.ahead(0); n > korea && n != legal { // IBM: reset the tabs
			p.tabs, p.verticalTabs = nil, nil
		} else {
			p.national = nationalSets[within(in.next(), 0, len(nationalSets)-1, 0)]
		}
	default:
		return false
	}
	return true
}

func (p *printer) masterSelect(bits int) {
	p.setPitch(pica)
	if bits&0x01 != 0 {
		p.setPitch(elite)
	}
	p.condensed = bits&0x04 != 0
	p.bold = bits&0x08 != 0
	p.doubleStrike = bits&0x10 != 0
	p.wide = bits&0x20 != 0
	p.italic = bits&0x40 != 0
	p.underline = bits&0x80 != 0
}

// horizontalCommand obeys a command for margins, tabs or the head's position.
func (p *printer) horizontalCommand(code byte) bool {
	in := p.in
	switch code {
	case 'l':
		p.setMargins(in.next()*p.column(), p.right)
	case 'Q':
		p.setMargins(p.left, in.next()*p.column())
	case 'X':
		p.pitchOrMargins()
	case 'D':
		p.tabs = in.stops(p.column())
	case '$':
		p.moveTo(p.left + in.word()*inch/60)
	case '\\':
		p.moveTo(p.x + in.signedWord()*p.step(120, 180))
	case 'd': // IBM
		p.moveTo(p.x + in.word()*inch/120)
	case 'e':
		if vertical, n := in.flag(), in.next(); !vertical && n > 0 {
			p.tabs, p.tabSize = nil, n
		}
	case 'f':
		if vertical, n := in.flag(), in.next(); vertical {
			p.x = p.left
			p.feed(n * p.spacing)
		} else {
			p.moveTo(p.x + n*p.width())
		}
	default:
		return false
	}
	return true
}

// pitchOrMargins obeys ESC X. Epson's has a third parameter, which is always NUL.
func (p *printer) pitchOrMargins() {
	first, second := p.in.next(), p.in.next()
	if p.in.accept("\x00") {
		p.pins24 = true
		if first >= 9 {
			p.fixedWidth = first * inch / 360
		}
		return
	}
	left, right := p.left, p.right
	if first > 0 {
		left = (first - 1) * p.column()
	}
	if second > 0 {
		right = second * p.column()
	}
	p.setMargins(left, right)
}

// step returns a command's unit, given as parts of an inch for each kind of printer.
func (p *printer) step(pins9, pins24 int) int {
	if p.pins24 {
		return inch / pins24
	}
	return inch / pins9
}

// verticalCommand obeys a command for line spacing, the form or the paper's position.
func (p *printer) verticalCommand(code byte) bool {
	in := p.in
	switch code {
	case '0':
		p.spacing = inch / 8
	case '1':
		p.spacing = 7 * point
	case '2':
		p.spacing = lineHeight
	case '3':
		p.spacing = in.next() * p.step(216, 180)
	case 'A':
		p.spacing = in.next() * p.step(72, 60)
		in.accept("\x1b2") // IBM's way of putting it into effect
	case '+':
		p.spacing, p.pins24 = in.next()*inch/360, true
	case 'J':
		p.feed(in.next() * p.step(216, 180))
	case 'j':
		p.feed(-in.next() * p.step(216, 180))
	case ']': // IBM
		p.feed(-p.spacing)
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
		p.perforation = 0
	default:
		return false
	}
	return true
}

func (p *printer) setLength(length int) {
	p.length, p.perforation = within(length, inch/2, 22*inch, p.length), 0
}

// extendedCommand obeys or skips ESC/P 2's ESC (, which states its own length.
func (p *printer) extendedCommand() {
	in := p.in
	code, size := byte(in.next()), in.word()
	p.pins24 = p.pins24 || code != 't' // late 9-pin printers have ESC ( t
	switch {
	case code == '^':
		for range size {
			p.printLiteral()
		}
	case code == 'U' && size == 1:
		p.unit = within(in.next(), 5, 60, p.unit)
	case size == 2 && strings.IndexByte("CVv", code) >= 0:
		distance := in.signedWord() * p.unit * (inch / 360) / 10
		switch code {
		case 'C':
			p.setLength(distance)
		case 'V':
			p.feed(distance - p.y)
		case 'v':
			p.feed(distance)
		}
	default:
		in.skip(size)
	}
}
