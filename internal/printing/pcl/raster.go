package pcl

import (
	"bytes"
	"math/bits"

	"ncpd/internal/printing/page"
)

type rasterSettings struct {
	dot           int
	compression   int
	alongPaper    bool // rows run across the paper's width, whatever the orientation
	width, height int  // in dots, or 0 for as many as come
	margin        int  // where rows start
	colored       bool
}

// A rasterImage is raster graphics that are being sent.
type rasterImage struct {
	seed     []byte // the latest row, as long as fits
	width    int
	rows     int
	sideways bool // rows run down the logical page, and follow each other to the left
}

var resolutions = []int{75, 100, 150, 200, 300, 600}

// rasterCommand obeys a command for raster graphics. Any other command ends them.
func (p *printer) rasterCommand(c command) bool {
	switch sending := p.graphics != nil; c.name {
	case "*bM":
		p.raster.compression = c.int()
	case "*bW":
		p.transfer(c.data)
	case "*bY":
		p.skipRows(c.int())
	case "*bV":
		p.raster.colored = true
	case "*rB":
		p.endRaster()
	case "*rC":
		p.endRaster()
		p.raster.compression, p.raster.margin = 0, 0
	case "*rA":
		if !sending {
			p.setRasterMargin(c.int()&1 == 1)
			p.startRaster()
		}
	case "*tR", "*rF", "*rS", "*rT", "*rU", "*vW":
		if !sending {
			p.setUpRaster(c)
		}
	default:
		p.endRaster()
		return false
	}
	return true
}

func (p *printer) setUpRaster(c command) {
	switch c.name {
	case "*tR":
		for _, resolution := range resolutions {
			if p.raster.dot = inch / resolution; resolution >= c.int() {
				break
			}
		}
	case "*rF":
		p.raster.alongPaper = c.int() == 3
	case "*rS":
		p.raster.width = max(c.int(), 0)
	case "*rT":
		p.raster.height = max(c.int(), 0)
	case "*rU": // planes
		p.raster.colored = c.int() != 1 && c.int() != -1
	case "*vW":
		p.raster.colored = true
	}
}

func (p *printer) isSideways() bool { return p.raster.alongPaper && (p.orientation+p.direction)%2 == 1 }

func (p *printer) setRasterMargin(atCursor bool) {
	switch {
	case atCursor && p.isSideways():
		p.raster.margin = p.y
	case atCursor:
		p.raster.margin = p.x
	case p.isSideways():
		p.raster.margin = 50 * dot
	default:
		p.raster.margin = 0
	}
}

func (p *printer) startRaster() {
	p.endUnderline()
	g := &rasterImage{sideways: p.isSideways()}
	if g.sideways {
		p.moveTo(p.x, p.raster.margin)
		g.width = (p.size().Height - p.y) / p.raster.dot
	} else {
		p.moveTo(p.raster.margin, p.y)
		g.width = (p.size().Width - p.x) / p.raster.dot
	}
	if p.raster.width > 0 {
		g.width = min(g.width, p.raster.width)
	}
	g.seed = make([]byte, (g.width+7)/8)
	p.graphics = g
}

// endRaster leaves the cursor under an image of a stated height, however many rows came.
func (p *printer) endRaster() {
	if p.graphics != nil && p.raster.height > 0 {
		p.advanceRows(p.raster.height)
	}
	p.graphics = nil
}

// The compression modes.
const (
	unencoded = iota
	runLength
	packBits
	deltaRow
	adaptive = 5
)

// A row of an adaptive block has a mode up to deltaRow, or one of these.
const (
	emptyRows    = 4
	repeatedRows = 5
)

func (p *printer) transfer(data []byte) {
	if p.graphics == nil {
		p.startRaster()
	}
	switch mode := p.raster.compression; {
	case p.raster.colored:
		p.tray.LeaveOut("graphics in color")
		p.advanceRows(1)
	case mode == adaptive:
		p.transferBlock(data)
	case mode >= unencoded && mode <= deltaRow:
		decompress(p.graphics.seed, data, mode)
		p.printRows(1)
	default:
		p.tray.LeaveOut("graphics in a compression mode that no LaserJet 4 has")
		p.advanceRows(1)
	}
}

// transferBlock prints rows that each start with a mode and a count.
func (p *printer) transferBlock(data []byte) {
	for len(data) >= 3 && data[0] <= repeatedRows && !p.sheet.Full() {
		mode, count := int(data[0]), int(be.Uint16(data[1:]))
		data = data[3:]
		switch mode {
		case emptyRows:
			p.skipRows(count)
		case repeatedRows:
			p.printRows(count)
		default:
			count = min(count, len(data))
			decompress(p.graphics.seed, data[:count], mode)
			p.printRows(1)
			data = data[count:]
		}
	}
	clear(p.graphics.seed)
}

func (p *printer) skipRows(count int) {
	if p.graphics == nil {
		p.startRaster()
	}
	clear(p.graphics.seed)
	p.advanceRows(max(count, 0))
}

// rowsLeft returns how many more rows the image and the page have room for.
func (p *printer) rowsLeft() int {
	room := p.size().Height - p.y
	if p.graphics.sideways {
		room = p.x
	}
	if p.raster.height > 0 {
		return min(room/p.raster.dot, p.raster.height-p.graphics.rows)
	}
	return room / p.raster.dot
}

func (p *printer) advanceRows(count int) {
	count = min(count, p.rowsLeft())
	p.graphics.rows += count
	if p.graphics.sideways {
		p.x -= count * p.raster.dot
	} else {
		p.y += count * p.raster.dot
	}
}

// printRows prints the seed row a number of times.
func (p *printer) printRows(count int) {
	g, size := p.graphics, page.Size{Width: p.raster.dot, Height: p.raster.dot}
	count = min(count, p.rowsLeft())
	at := p.onSheet(p.x, p.y)
	if g.sideways {
		at.Turn = (at.Turn + 3) % 4
	}
	if g.width%8 != 0 {
		g.seed[len(g.seed)-1] &= 0xff << (8 - g.width%8)
	}
	if p.fill.opaqueSource && p.raster.width > 0 {
		p.sheet.Fill(at, page.Size{Width: g.width * size.Width, Height: count * size.Height}, page.Ink{Color: page.White, Opaque: true})
	}
	if row := bytes.Clone(bytes.TrimRight(g.seed, "\x00")); len(row) > 0 {
		width := 8*len(row) - bits.TrailingZeros8(row[len(row)-1])
		for y := range count {
			p.sheet.Dots(at.Moved(0, y*size.Height), row, width, size, p.ink())
		}
	}
	p.advanceRows(count)
}

// decompress replaces the seed row with the next. What does not fit is dropped.
func decompress(row, data []byte, mode int) {
	if mode != deltaRow {
		clear(row)
	}
	put := func(b []byte) { row = row[copy(row, b):] }
	for len(data) > 0 && len(row) > 0 {
		first, rest := int(data[0]), data[1:]
		next := rest[:min(len(rest), 1)]
		switch {
		case mode == unencoded:
			put(data)
			return
		case mode == runLength:
			put(bytes.Repeat(next, first+1))
			data = rest[len(next):]
		case mode == packBits && first < 128:
			size := min(first+1, len(rest))
			put(rest[:size])
			data = rest[size:]
		case mode == packBits && first > 128:
			put(bytes.Repeat(next, 257-first))
			data = rest[len(next):]
		case mode == packBits:
			data = rest
		default:
			offset := first & 31
			for more := offset == 31; more && len(rest) > 0; rest = rest[1:] {
				offset, more = offset+int(rest[0]), rest[0] == 255
			}
			size := min(first>>5+1, len(rest))
			row = row[min(offset, len(row)):]
			put(rest[:size])
			data = rest[size:]
		}
	}
}
