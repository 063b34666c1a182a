package pcl

import (
	"slices"

	"ncpd/internal/printing/page"
)

// The kinds of fill.
const (
	black = iota
	white
	shaded
	hatched
	downloaded
	currentFill
)

// fillSettings say what marks are made with.
type fillSettings struct {
	id                          int // the next pattern's: a percentage, a hatching or a download
	kind, currentID             int // of the current pattern, for text and raster graphics
	opaquePattern, opaqueSource bool
	origin                      *page.Place // of patterns; nil for the page's corner
}

// fillCommand obeys a command for rectangles and patterns.
func (p *printer) fillCommand(c command) bool {
	switch c.name {
	case "*cA":
		p.rectangle.Width = c.length(p.unit)
	case "*cB":
		p.rectangle.Height = c.length(p.unit)
	case "*cH":
		p.rectangle.Width = wholeDots(c.length(decipoint))
	case "*cV":
		p.rectangle.Height = wholeDots(c.length(decipoint))
	case "*cG":
		p.fill.id = c.int()
	case "*cP":
		p.fillRectangle(c.int())
	case "*vT":
		p.fill.kind, p.fill.currentID = c.int(), p.fill.id
	case "*vO":
		p.fill.opaquePattern = c.int() == 1
	case "*vN":
		p.fill.opaqueSource = c.int() == 1
	case "*pR":
		p.fill.origin = new(p.onSheet(p.x, p.y))
	case "*cW":
		p.addPattern(c.data)
	case "*cQ":
		if a, ok := actions[c.int()]; ok {
			p.patterns.control(a, p.fill.id)
		}
	default:
		return false
	}
	return true
}

// wholeDots rounds up, so that the thinnest rule still shows.
func wholeDots(length int) int { return (length + dot/2 - 1) / (dot / 2) * (dot / 2) }

func (p *printer) fillRectangle(kind int) {
	id := p.fill.id
	if kind == currentFill {
		kind, id = p.fill.kind, p.fill.currentID
	}
	if ink, ok := p.inkOf(kind, id); ok {
		size := p.size()
		p.sheet.Fill(p.onSheet(p.x, p.y), page.Size{Width: min(p.rectangle.Width, size.Width-p.x), Height: min(p.rectangle.Height, size.Height-p.y)}, ink)
	}
}

// ink is the current pattern's, or black if there is no such pattern.
func (p *printer) ink() page.Ink {
	ink, _ := p.inkOf(p.fill.kind, p.fill.currentID)
	return ink
}

// A shade is one that a LaserJet has: the highest percentage that gives it, and how dark it is.
type shade struct{ upTo, percent int }

var shades = []shade{{0, 0}, {2, 2}, {10, 10}, {20, 15}, {35, 30}, {55, 45}, {80, 70}, {99, 90}, {maxValue, 100}}

func (p *printer) inkOf(kind, id int) (ink page.Ink, ok bool) {
	switch kind {
	case black:
		return ink, true
	case white:
		return page.Ink{Color: page.White, Opaque: true}, true
	case shaded:
		nearest := shades[slices.IndexFunc(shades, func(s shade) bool { return id <= s.upTo })]
		gray := uint8(255 - 255*nearest.percent/100)
		return page.Ink{Color: page.Color{gray, gray, gray}, Opaque: p.fill.opaquePattern}, true
	case hatched:
		ink.Pattern = hatchings[id]
	case downloaded:
		if ink.Pattern, ok = p.patterns.get(id); !ok {
			p.tray.LeaveOut("a pattern that the job did not bring")
		}
	}
	if ink.Pattern == nil {
		return page.Ink{}, false
	}
	ink.Opaque, ink.Origin = p.fill.opaquePattern, p.onSheet(0, 0)
	if p.fill.origin != nil {
		ink.Origin.X, ink.Origin.Y = p.fill.origin.X, p.fill.origin.Y
	}
	return ink, true
}

var hatchings = map[int]*page.Bitmap{
	1: hatching(level), 2: hatching(upright), 3: hatching(rising), 4: hatching(falling),
	5: hatching(level, upright), 6: hatching(rising, falling),
}

// The lines of a hatching are two dots thick, in a square of sixteen.
func level(_, y int) bool   { return y == 7 || y == 8 }
func upright(x, _ int) bool { return x == 7 || x == 8 }
func rising(x, y int) bool  { return (x+y+2)%16 < 3 }
func falling(x, y int) bool { return (x-y+17)%16 < 3 }

func hatching(lines ...func(x, y int) bool) *page.Bitmap {
	tile := &page.Bitmap{Width: 16, Dot: page.Size{Width: dot, Height: dot}}
	for y := range 16 {
		row := make([]byte, 2)
		for x := range 16 {
			if slices.ContainsFunc(lines, func(line func(x, y int) bool) bool { return line(x, y) }) {
				row[x/8] |= 0x80 >> (x % 8)
			}
		}
		tile.Rows = append(tile.Rows, row)
	}
	return tile
}

func (p *printer) addPattern(data []byte) {
	const plain, withResolution = 0, 20
	header := filled(data, 12)
	tile := &page.Bitmap{Width: int(be.Uint16(header[6:])), Dot: page.Size{Width: dot, Height: dot}}
	height, dots := int(be.Uint16(header[4:])), header[8:]
	if header[0] == withResolution {
		tile.Dot, dots = page.Size{Width: dotAt(be.Uint16(header[8:])), Height: dotAt(be.Uint16(header[10:]))}, header[12:]
	}
	if header[0] != plain && header[0] != withResolution || tile.Width == 0 || height == 0 || len(dots)/tile.Stride() < height {
		return
	}
	tile.Rows = slices.Collect(slices.Chunk(dots[:height*tile.Stride()], tile.Stride()))
	p.fail(p.patterns.put(p.fill.id, tile, tile.Cost()))
}
