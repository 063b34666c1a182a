package escp

import "ncpd/internal/printing/page"

// defineCharacters obeys ESC &. A 9-pin draft character is an attribute and 11 columns, and
// the attribute of a full-width one is 11 or 139. Any other starts with three widths: left
// space, body and right space.
func (p *printer) defineCharacters() {
	const draftColumns, widest, upperPins = 11, 42, 0x80
	in := p.in
	in.skip(1)
	first, last := in.next(), in.next()
	left, body, right := in.ahead(0), in.ahead(1), in.ahead(2)
	draft9 := !p.pins24 && (left >= draftColumns || body == 0 || left+body+right > widest)
	// A 9-pin printer's other characters have no spaces.
	p.pins24 = p.pins24 || !draft9 && left+right > 0
	mode := imageMode{24, page.Size{Width: p.step(120, 360), Height: p.step(144, 180)}}
	if p.draft {
		mode.dot.Width = inch / 120
	}
	if p.script != 0 {
		mode.pins = 16
	}
	if p.shapes == nil {
		p.shapes = map[byte]*page.Shape{}
	}
	for code := first; code <= last; code++ {
		var shape *page.Shape
		if draft9 {
			attribute := in.next()
			shape = newShape(imageMode{8, page.Size{Width: inch / 120, Height: point}}, in.bytes(draftColumns), 0, attribute&15+1)
			if attribute&upperPins == 0 {
				shape.Corner.Y += point
			}
		} else {
			left, body, right := in.next(), in.next(), in.next()
			shape = newShape(mode, in.bytes(body*mode.columnBytes()), left, left+body+right)
		}
		p.shapes[byte(code)] = shape
	}
}

// newShape makes each dot two columns wide, since a pin cannot strike in two running.
func newShape(mode imageMode, columns []byte, left, advance int) *page.Shape {
	size := mode.columnBytes()
	wide := make([]byte, len(columns)+size)
	for i, b := range columns {
		wide[i] |= b
		wide[i+size] |= b
	}
	return &page.Shape{
		Bitmap:  page.Bitmap{Width: len(wide) / size, Rows: toRows(wide, mode.pins), Dot: mode.dot},
		Corner:  page.Place{X: left * mode.dot.Width, Y: -baseline},
		Advance: advance * mode.dot.Width,
	}
}
