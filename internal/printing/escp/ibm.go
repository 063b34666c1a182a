package escp

import (
	"slices"
	"strings"

	"ncpd/internal/codepage"
)

// Epson and IBM give some codes two meanings. Parameters that only one of them
// allows decide. Otherwise the make does of whose own codes the job has more.

// ibmCommand obeys a command if it has the Proprinter's meaning.
func (p *printer) ibmCommand(code byte) bool {
	switch {
	case p.isPlainlyEpson(code):
		p.epsonCodes++
		return false
	case p.isPlainlyIBM(code):
		p.ibmCodes++
	case !p.ibm:
		return false
	}
	in := p.in
	switch code {
	case '_':
		p.scores[over] = single(in.flag())
	case '[':
		p.bracketCommand()
	case ':':
		p.setPitch(elite)
	case 'P':
		p.proportional = in.flag()
	case '4': // the top of the form is here, which moves nothing on the page
	case 'I': // the quality of print
		in.skip(1)
	case '5':
		p.autoFeed = in.flag()
	case '^':
		p.literals(in.bytes(1))
	case '\\':
		p.literals(in.bytes(in.word()))
	case 'A':
		p.storedSpacing = in.next() * p.step(72, 60)
	case '2':
		p.spacing = p.storedSpacing
	case ']':
		p.feed(-p.spacing)
	case 'R':
		p.tabs, p.verticalTabs = nil, nil
	case 'D':
		p.tabs = in.stops(p.column())
		for i := range p.tabs {
			p.tabs[i] -= p.column() // its columns count from 1
		}
	case 'X':
		p.ibmMargins(in.next(), in.next())
	case 'd':
		p.moveTo(p.x + in.word()*inch/120)
	case '=':
		in.skip(in.word())
		p.leaveOut("the shapes of a Proprinter's downloaded characters")
	default:
		return false
	}
	return true
}

// isPlainlyEpson reports whether a Proprinter would make no sense of the command.
func (p *printer) isPlainlyEpson(code byte) bool {
	if strings.IndexByte("@!$(+Maglptwx", code) >= 0 {
		return true
	}
	next, err := p.in.Peek(1)
	if err != nil {
		return false
	}
	switch code {
	case 'P', '5': // IBM's are followed by a switch
		return strings.IndexByte("\x00\x0101", next[0]) < 0
	case ':': // IBM's has no parameters
		return next[0] == 0
	case 'R': // nor has this, but a tab or a line's end may follow it
		return next[0] < '\t'
	case '\\': // a move to the left is too large for a count
		return p.in.ahead(1) >= 0x80
	}
	return false
}

// isPlainlyIBM reports whether an Epson would make no sense of the command.
func (p *printer) isPlainlyIBM(code byte) bool {
	in := p.in
	switch code {
	case '_', '[', ']', 'd':
		return true
	case ':': // Epson's is followed by NUL
		return in.ahead(0) != 0
	case 'P', '5': // Epson's have no parameter
		return in.ahead(0) == 1
	case '^': // Epson's graphics have modes 0 and 1
		return in.ahead(0) > 1
	case '\\':
		return p.hasPictures()
	case 'A': // an Epson's ESC 2 would undo any spacing but a sixth of an inch
		const sixth = 12
		return in.ahead(0) != sixth && in.ahead(1) == esc && in.ahead(2) == '2'
	case 'R': // Epson's is followed by a country
		const korea, legal = 13, 64
		return in.ahead(0) > korea && in.ahead(0) != legal
	case 'X': // Epson's third parameter is NUL
		return in.ahead(2) != 0
	case '=': // Epson's has no parameters. IBM's has a length, then a printer's ID.
		const proprinter, proprinterX24 = 0x14, 0x23
		return in.ahead(2) == proprinter || in.ahead(2) == proprinterX24 && in.ahead(1) < ' '
	}
	return false
}

// hasPictures reports whether a count comes next, and then first a byte that makes sense only as a picture.
func (p *printer) hasPictures() bool {
	in := p.in
	pictures := []int{1, 2, 3, 4, 5, 6, 7, 0x10, 0x11, 0x13, 0x16, 0x17, 0x18, 0x19, 0x1a, 0x1c, 0x1d, 0x1e, 0x1f}
	if !p.wideLine {
		pictures = append(pictures, dc4) // it has no double width to end
	}
	return in.ahead(0) > 0 && in.ahead(1) == 0 && slices.Contains(pictures, in.ahead(2))
}

func (p *printer) ibmMargins(first, last int) {
	left, right := p.left, p.right
	if first > 0 {
		left = (first - 1) * p.column()
	}
	if last > 0 {
		right = last * p.column()
	}
	p.setMargins(left, right)
}

// skipANSI skips the rest of an ESC [ that was meant for a screen. IBM's states its length.
func (in *input) skipANSI() bool {
	const image = 'g' // the only long one
	short := in.ahead(1) < ' ' && in.ahead(2) == 0
	if code := in.ahead(0); code == image || short && strings.IndexByte(`-@FIKT\d`, byte(code)) >= 0 {
		return false
	}
	for b := in.next(); b >= '0' && b <= '?'; {
		b = in.next()
	}
	return true
}

// ibmImageModes are Epson's numbers for the modes of ESC [ g.
var ibmImageModes = map[byte]int{0: 0, 1: 1, 2: 2, 3: 3, 8: 32, 9: 33, 11: 39, 12: 40}

// isDouble reads a size of ESC [ @, which is 0 to change nothing, 1 for single and 2 for double.
func isDouble(size byte, was bool) bool {
	if size == 0 {
		return was
	}
	return size >= 2
}

func (p *printer) bracketCommand() {
	code := p.in.next()
	data := p.in.parameters(p.in.word(), 4)
	switch code {
	case '@':
		p.doubleSpacing = isDouble(data[2]>>4, p.doubleSpacing)
		p.tall = isDouble(data[2]&15, p.tall)
		p.wide = isDouble(data[3]&15, p.wide)
	case '-':
		if data[0] >= 1 && data[0] <= 3 {
			p.scores[data[0]-1] = score(data[1] & 3)
		}
	case '\\':
		if parts := int(data[2]) + int(data[3]); parts == 180 || parts == 216 { // sent in either order
			p.fineStep = inch / parts
		}
	case 'T':
		p.table, p.tables[1] = 1, pageTable(codepage.Page(data[2])<<8|codepage.Page(data[3]))
	case 'g':
		mode, known := ibmImageModes[data[0]]
		if !known {
			mode = unknownMode
		}
		p.printImage(p.imageMode(mode), data[1:])
	}
}
