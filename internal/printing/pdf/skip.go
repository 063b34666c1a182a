package pdf

import "strings"

// skipCommand reads past a command that has parameters but puts no text on the page.
func (p *printer) skipCommand(code byte) bool {
	in := p.in
	const imageCodes = "KLYZ"
	switch code {
	case em, ' ', '%', '/', 'I', 'U', '_', 'a', 'h', 'i', 'k', 'm', 'p', 'q', 'r', 's', 't', 'w', 'x':
		in.skip(1)
	case 'b': // vertical tabs of a channel
		in.skip(1)
		in.stops(1)
	case '?':
		if i, mode := strings.IndexByte(imageCodes, byte(in.next())), in.next(); i >= 0 {
			p.imageModes[i] = mode
		}
	case 'K', 'L', 'Y', 'Z':
		p.skipImage(p.imageModes[strings.IndexByte(imageCodes, code)])
	case '*':
		p.skipImage(in.next())
	case '^':
		if in.ahead(0) > 1 { // IBM: print any character
			p.printLiteral()
			break
		}
		in.skip(1)
		in.skip(2 * in.word()) // nine dots a column
	case '.':
		in.skipRaster()
	case '&':
		p.skipCharacters()
	case '=':
		// Epson's has no parameters. IBM's downloads characters: a length, then a printer's ID.
		const proprinter, proprinterX24 = 0x14, 0x23
		if id := in.ahead(2); id == proprinter || id == proprinterX24 && in.ahead(1) < ' ' {
			in.skip(in.word())
		}
	case '[':
		in.skipBracket()
	default:
		return false
	}
	return true
}

// skipImage skips a bit image, whose mode says whether a column has 8, 24 or 48 dots.
func (p *printer) skipImage(mode int) {
	columnBytes := 1
	switch {
	case mode >= 64:
		columnBytes = 6
	case mode >= 32:
		columnBytes = 3
	}
	p.pins24 = p.pins24 || columnBytes > 1
	p.in.skip(columnBytes * p.in.word())
}

// skipRaster skips ESC/P 2's raster graphics, plain or run-length encoded.
func (in input) skipRaster() {
	compressed := in.next() == 1
	in.skip(2) // densities
	size := in.next() * ((in.word() + 7) / 8)
	if !compressed {
		in.skip(size)
		return
	}
	for size > 0 {
		count, err := in.ReadByte()
		switch {
		case err != nil:
			return
		case count < 128:
			in.skip(int(count) + 1)
			size -= int(count) + 1
		default:
			in.skip(1)
			size -= 257 - int(count)
		}
	}
}

// skipCharacters skips Epson's downloaded characters. A 9-pin draft character is
// an attribute and 11 columns, and the attribute of a full-width one is 11 or
// 139. Any other starts with three widths: left space, body and right space.
func (p *printer) skipCharacters() {
	const draftColumns, widest = 11, 42
	in := p.in
	in.skip(1)
	first, last := in.next(), in.next()
	left, body, right := in.ahead(0), in.ahead(1), in.ahead(2)
	draft := !p.pins24 && (left >= draftColumns || body == 0 || left+body+right > widest)
	columnBytes := 3
	if p.script != 0 {
		columnBytes = 2
	}
	for range last - first + 1 {
		if draft {
			in.skip(1 + draftColumns)
		} else {
			in.skip(3 + columnBytes*in.ahead(1))
		}
	}
}

// skipBracket skips IBM's ESC [, which states its length, or else an ANSI
// sequence that was meant for a screen.
func (in input) skipBracket() {
	b := in.next()
	const image = 'g' // the only long one
	short := in.ahead(0) < ' ' && in.ahead(1) == 0
	if b == image || short && strings.IndexByte(`-@FIKT\d`, byte(b)) >= 0 {
		in.skip(in.word())
		return
	}
	for b >= '0' && b <= '?' {
		b = in.next()
	}
}

// skipPCL skips a stray PCL command, such as a LaserJet's setup string. Read as
// ESC/P, its letters would be a length that swallows pages of text.
func (in input) skipPCL(code byte) bool {
	b := in.ahead(0)
	group, digit := b >= 'a' && b <= 'z', b >= '0' && b <= '9'
	switch {
	case (code == '&' || code == '*') && group:
	case (code == '(' || code == ')') && (b == 's' || digit):
	default:
		return false
	}
	// It ends with a capital letter or @.
	for in.ahead(0) > ' ' {
		if b := in.next(); b >= '@' && b <= 'Z' {
			break
		}
	}
	return true
}
