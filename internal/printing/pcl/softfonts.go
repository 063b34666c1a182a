package pcl

import (
	"cmp"
	"encoding/binary"
	"slices"
	"unicode"

	"ncpd/internal/printing/page"
)

var be = binary.BigEndian

// A softFont is one that a job has downloaded, or has given an ID.
type softFont struct {
	attributes
	scalable bool                // it is an outline font, for which one of the printer's own stands in
	shapes   map[byte]*softShape // nil unless it is a bitmap font
	dot      page.Size
	allCodes bool // those below the space print too
	latest   *softShape
}

// A softShape is a character as it was downloaded. More of it may follow, so it is decoded at its first use.
type softShape struct {
	page.Shape
	height     int
	compressed bool
	data       []byte
	size       int // that is counted for it
}

// downloadCommand obeys a command that brings or deletes a font.
func (p *printer) downloadCommand(c command) bool {
	switch c.name {
	case "*cD":
		p.fontID = c.int()
	case "*cE":
		p.characterCode = c.int()
	case ")sW":
		const fontCost = 512
		p.fail(p.softFonts.put(p.fontID, parseFont(c.data), fontCost))
	case "(sW":
		p.addShape(c.data)
	case "*cF":
		p.controlFonts(c.int())
	default:
		return false
	}
	return true
}

// filled returns data with zeros after it, so that a field past its end reads as 0.
func filled(data []byte, size int) []byte {
	return append(slices.Clip(data), make([]byte, max(size-len(data), 0))...)
}

func parseFont(header []byte) *softFont {
	const bitmap, bitmapWithResolution = 0, 20
	h := filled(header, 68)
	f := &softFont{dot: page.Size{Width: dot, Height: dot}, allCodes: h[3] == 2, scalable: h[2] != bitmap && h[2] != bitmapWithResolution}
	if h[2] == bitmapWithResolution {
		f.dot = page.Size{Width: dotAt(be.Uint16(h[64:])), Height: dotAt(be.Uint16(h[66:]))}
	}
	if !f.scalable {
		f.shapes = map[byte]*softShape{}
	}
	// The pitch and the height are in quarters of a dot, with 256ths of those further on.
	pitch := (float64(be.Uint16(h[16:])) + float64(h[40])/256) / 4 * float64(f.dot.Width)
	height := (float64(be.Uint16(h[18:])) + float64(h[41])/256) / 4 * float64(f.dot.Height)
	f.attributes = attributes{
		symbolSet: symbolSetID(be.Uint16(h[14:])), proportional: h[13] == 1,
		pitch: inch / max(pitch, 1), height: max(height/page.Point, 1),
		style: int(h[4])<<8 | int(h[23]), weight: int(int8(h[24])), typeface: int(h[26])<<8 | int(h[25]),
	}
	return f
}

// dotAt returns the size of a dot at a resolution, or at 300 to the inch if that is absurd.
func dotAt(resolution uint16) int {
	if resolution < 75 || resolution > 1200 {
		return dot
	}
	return inch / int(resolution)
}

func (p *printer) addShape(data []byte) {
	const bitmap, runLengths = 4, 2
	item := p.softFonts.find(p.fontID)
	if item == nil || item.value.shapes == nil || len(data) < 2 || data[0] != bitmap || p.characterCode&^0xff != 0 {
		return
	}
	font, code := item.value, byte(p.characterCode)
	if continues := data[1] != 0; continues {
		if s := font.latest; s != nil && s.Rows == nil {
			s.data, s.size = append(s.data, data[2:]...), s.size+len(data)
			p.fail(p.softFonts.grow(item, len(data)))
		}
		return
	}
	d := filled(data, 16)
	number := func(at int) int { return int(int16(be.Uint16(d[at:]))) }
	s := &softShape{height: max(number(12), 0), compressed: d[3] == runLengths, data: d[min(2+int(d[2]), len(d)):]}
	s.Width, s.Dot, s.Advance = max(number(10), 0), font.dot, max(number(14), 0)*font.dot.Width/4
	// A character of a landscape font is stored as it lies on the paper.
	s.Corner = page.Place{Turn: -int(d[4]) & 3}.Moved(number(6)*font.dot.Width, -number(8)*font.dot.Height)
	s.size = 256 + len(data) + s.height*(s.Stride()+24)
	p.deleteShape(item, code)
	font.shapes[code], font.latest = s, s
	p.fail(p.softFonts.grow(item, s.size))
}

func (p *printer) deleteShape(item *download[*softFont], code byte) {
	if s := item.value.shapes[code]; s != nil {
		delete(item.value.shapes, code)
		p.fail(p.softFonts.grow(item, -s.size))
	}
}

func (p *printer) controlFonts(control int) {
	const deleteCharacter, copyCurrent = 3, 6
	if a, ok := actions[control]; ok {
		p.softFonts.control(a, p.fontID)
	}
	if item := p.softFonts.find(p.fontID); control == deleteCharacter && item != nil {
		p.deleteShape(item, byte(p.characterCode))
	}
	if current := p.fonts[p.shifted]; control == copyCurrent {
		p.fail(p.softFonts.put(p.fontID, cmp.Or(current.soft, &softFont{attributes: current.asked}), 0))
	}
	for which, f := range p.fonts {
		isIt := func(d *download[*softFont]) bool { return d.value == f.soft }
		if f.soft != nil && !slices.ContainsFunc(p.softFonts.items, isIt) {
			p.setFont(which, p.choose(f.asked))
		}
	}
}

func (f *softFont) character(code byte, char rune) character {
	s := f.shapes[code]
	if s == nil {
		return character{blank: true}
	}
	if s.Rows == nil {
		s.decode()
	}
	size := int(f.height * page.Point)
	return character{
		char: cmp.Or(char, unicode.ReplacementChar), width: float64(s.Advance),
		font: page.Font{Size: page.Size{Width: size, Height: size}}, shape: &s.Shape,
	}
}

func (s *softShape) decode() {
	// A PDF's image cannot be empty.
	s.Width, s.Rows = max(s.Width, 1), make([][]byte, max(s.height, 1))
	data := s.data
	for y := 0; y < s.height && len(data) > 0; y++ {
		if !s.compressed {
			size := min(s.Stride(), len(data))
			s.Rows[y], data = data[:size], data[size:]
			continue
		}
		repeats := int(data[0])
		s.Rows[y], data = s.decodeRuns(data[1:])
		for ; repeats > 0 && y+1 < s.height; repeats, y = repeats-1, y+1 {
			s.Rows[y+1] = s.Rows[y]
		}
	}
}

// decodeRuns reads the lengths of a row's runs, which are white and black in turn.
func (s *softShape) decodeRuns(data []byte) (row, rest []byte) {
	row = make([]byte, s.Stride())
	for x, black := 0, false; x < s.Width && len(data) > 0; data, black = data[1:], !black {
		for end := min(x+int(data[0]), s.Width); x < end; x++ {
			if black {
				row[x/8] |= 0x80 >> (x % 8)
			}
		}
	}
	return row, data
}
