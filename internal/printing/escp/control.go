package escp

import "strings"

// Control codes.
const (
	shiftOut    = 0x0e
	shiftIn     = 0x0f
	dc1         = 0x11
	dc2         = 0x12
	dc3         = 0x13
	dc4         = 0x14
	sectionSign = 0x15
	cancel      = 0x18
	em          = 0x19
	ctrlZ       = 0x1a
	esc         = 0x1b
	fs          = 0x1c
)

// alwaysObeyed are the control codes that ESC I does not turn into characters.
const alwaysObeyed = "\a\b\t\n\v\f\r\x0e\x0f\x12\x13\x14\x18\x1b"

func (p *printer) control(code byte) {
	if p.lowerInternational && strings.IndexByte(alwaysObeyed, code) < 0 {
		p.character(code)
		return
	}
	switch code {
	case '\b':
		p.moveTo(p.x - p.cell(' '))
	case '\t':
		p.tab()
	case '\n':
		p.newLine()
	case '\v':
		p.verticalTab()
	case '\f':
		p.formFeed()
	case '\r':
		p.returns++
		p.carriageReturn()
		if p.autoFeed && p.in.ahead(0) != '\n' {
			p.newLine()
		}
	case shiftOut, dc4:
		p.wideLine, p.pens = code == shiftOut, nil
	case shiftIn, dc2:
		p.condensed, p.advance, p.pens = code == shiftIn, 0, nil
		if p.ibm && code == dc2 {
			p.setPitch(pica)
		}
	case esc:
		p.escape()
		p.pens = nil
		if p.tray == nil {
			p.ibm = p.ibmCodes > p.epsonCodes
		}
	case sectionSign:
		p.literal(code)
	case 0, '\a', dc1, dc3, cancel, ctrlZ:
	default:
		p.otherControl(code)
	}
}

func (p *printer) otherControl(code byte) {
	const heart, spade = 3, 6
	switch {
	case p.ibm && code >= heart && code <= spade, p.defined && p.shapes[code] != nil:
		p.literal(code)
	case code == fs && p.in.accept("3"): // NEC's ESC +
		p.spacing, p.pins24 = p.in.next()*inch/360, true
	default:
		p.census.AddStray(code)
	}
}

// escape obeys or skips the command after an ESC.
func (p *printer) escape() {
	code := byte(p.in.next())
	for code == esc {
		code = byte(p.in.next())
	}
	if p.in.skipPCL(code) || code == '[' && p.in.skipANSI() || p.ibmCommand(code) {
		return
	}
	if p.lookCommand(code) || p.characterCommand(code) || p.horizontalCommand(code) || p.verticalCommand(code) || p.graphicsCommand(code) {
		return
	}
	switch code {
	case '@':
		p.reset()
	case '(':
		p.extendedCommand()
	case shiftOut, shiftIn, '\r', '\n', '\f':
		p.control(code)
	case 'b': // vertical tabs of a channel
		p.in.skip(1)
		p.in.stops(1)
	case 'q': // outline and shadow
		p.in.skip(1)
		p.pins24 = true
	case em, '/', 'U', 'h', 'i', 'm', 's':
		p.in.skip(1)
	}
	// Any other command has no parameters.
}

// extendedCommand obeys or skips ESC/P 2's ESC (, which states its own length.
func (p *printer) extendedCommand() {
	code := byte(p.in.next())
	data := p.in.bytes(p.in.word())
	p.pins24 = p.pins24 || code != 't' && code != 'B' // late 9-pin printers have those
	switch {
	case code == '^':
		p.literals(data)
	case code == 'B':
		p.leaveOut("a bar code (ESC ( B)")
	case code == 't' && len(data) == 3:
		p.assignTable(int(data[0]&3), data[1], data[2])
	case code == '-' && len(data) == 3 && data[1] >= 1 && data[1] <= 3:
		p.scores[data[1]-1] = score(data[2] & 3) // a broken line is drawn whole
	case code == 'U' && len(data) == 1:
		p.unit = within(int(data[0]), 5, 60, 10) * inch / 3600
	case len(data) >= 2:
		p.formCommand(code, data)
	}
}
