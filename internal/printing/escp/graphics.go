package escp

import (
	"cmp"
	"strings"

	"ncpd/internal/printing/page"
)

// imageDensities are the dots an inch across the page, by bit-image mode.
var imageDensities = map[int]int{
	0: 60, 1: 120, 2: 120, 3: 240, 4: 80, 5: 72, 6: 90, 7: 144,
	32: 60, 33: 120, 38: 90, 39: 180, 40: 360,
	64: 60, 65: 120, 70: 90, 71: 180, 72: 360, 73: 360,
}

const unknownMode = 31

// An imageMode is how a bit image's columns are sent and printed.
type imageMode struct {
	pins int
	dot  page.Size // its width is 0 in a mode that no printer has
}

func (m imageMode) columnBytes() int { return (m.pins + 7) / 8 }

func (p *printer) imageMode(number int) imageMode {
	mode := imageMode{8, page.Size{Height: p.step(72, 60)}}
	switch {
	case number >= 64:
		mode = imageMode{48, page.Size{Height: inch / 360}}
	case number >= 32:
		mode = imageMode{24, page.Size{Height: inch / 180}}
	}
	if density := imageDensities[number]; density > 0 {
		mode.dot.Width = inch / density
	}
	return mode
}

// graphicsCommand obeys a command for dots.
func (p *printer) graphicsCommand(code byte) bool {
	const imageCodes = "KLYZ"
	in := p.in
	switch code {
	case '?':
		if i, mode := strings.IndexByte(imageCodes, byte(in.next())), in.next(); i >= 0 {
			p.imageModes[i] = mode
		}
	case 'K', 'L', 'Y', 'Z':
		p.bitImage(p.imageMode(p.imageModes[strings.IndexByte(imageCodes, code)]))
	case '*':
		p.bitImage(p.imageMode(in.next()))
	case '^':
		p.bitImage(imageMode{9, page.Size{Width: inch / imageDensities[in.next()&1], Height: inch / 72}})
	case '.':
		p.raster()
	default:
		return false
	}
	return true
}

func (p *printer) bitImage(mode imageMode) {
	p.pins24 = p.pins24 || mode.pins > 9
	p.printImage(mode, p.in.bytes(mode.columnBytes()*p.in.word()))
}

func (p *printer) printImage(mode imageMode, columns []byte) {
	p.drew = true
	if mode.dot.Width == 0 {
		p.leaveOut("graphics in a mode that no Epson has")
	}
	if mode.dot.Width == 0 || p.tray == nil || len(columns) == 0 {
		return
	}
	width := len(columns) / mode.columnBytes()
	for pin, row := range toRows(columns, mode.pins) {
		p.printRow(row, width, p.y+pin*mode.dot.Height, mode.dot)
	}
	p.skipDots(width, mode.dot)
}

// toRows turns columns of dots, each with its top pin in the highest bit, into rows.
func toRows(columns []byte, pins int) [][]byte {
	size, rows := (pins+7)/8, make([][]byte, pins)
	width := len(columns) / size
	for pin := range rows {
		rows[pin] = make([]byte, (width+7)/8)
		for x := range width {
			rows[pin][x/8] |= columns[x*size+pin/8] >> (7 - pin%8) & 1 << (7 - x%8)
		}
	}
	return rows
}

// printRow prints dots from the head's position, as far as the right margin. It alters row.
func (p *printer) printRow(row []byte, width, y int, dot page.Size) {
	width = min(width, 8*len(row), max((p.rightMargin()-p.x)/dot.Width, 0))
	row = row[:(width+7)/8]
	if width%8 != 0 {
		row[len(row)-1] &= 0xff << (8 - width%8)
	}
	p.form.dots(grid{dot, p.x % dot.Width, p.color}, y, row, p.x/dot.Width)
}

func (p *printer) skipDots(width int, dot page.Size) {
	p.x = max(min(p.x+width*dot.Width, p.rightMargin()), p.x)
}

// The encodings of ESC/P 2's raster graphics.
const (
	plainRows = iota
	runLengths
	tiffCommands
)

func (p *printer) raster() {
	in := p.in
	p.pins24, p.drew = true, true
	encoding, down, across, rows, width := in.next(), in.next(), in.next(), in.next(), in.word()
	dot := page.Size{Width: cmp.Or(across, 10) * inch / 3600, Height: cmp.Or(down, 10) * inch / 3600}
	stride := (width + 7) / 8
	var data []byte
	switch encoding {
	case plainRows:
		data = in.bytes(rows * stride)
	case runLengths:
		for more := true; more && len(data) < rows*stride; {
			data, more = in.appendRun(data)
		}
	case tiffCommands:
		p.tiffRaster(dot)
	default:
		p.leaveOut("raster graphics in an encoding that ncpd lacks")
	}
	for y := 0; p.tray != nil && y < rows && y*stride < len(data); y++ {
		p.printRow(data[y*stride:], width, p.y+y*dot.Height, dot)
	}
	p.skipDots(width, dot)
}

// appendRun reads a count, and as many bytes or one that is repeated. It reports whether there was a count.
func (in *input) appendRun(data []byte) ([]byte, bool) {
	count, err := in.ReadByte()
	switch {
	case err != nil:
		return data, false
	case count < 128:
		return append(data, in.bytes(int(count)+1)...), true
	}
	b := byte(in.next())
	for range 257 - int(count) {
		data = append(data, b)
	}
	return data, true
}
