package escp

import (
	"bufio"
	"bytes"
	"cmp"

	"ncpd/internal/printing/page"
)

// The commands of raster graphics' TIFF mode. The first three carry a number in their low bits.
const (
	tiffTransfer   = 0x20
	tiffMoveAcross = 0x40
	tiffMoveDown   = 0x60
	tiffColor      = 0x80
	tiffReturn     = 0xe2
	tiffExit       = 0xe3
	tiffByteUnit   = 0xe4
	tiffDotUnit    = 0xe5
)

// tiffRaster obeys the commands of ESC . 2 until they end.
func (p *printer) tiffRaster(dot page.Size) {
	unit, across := cmp.Or(p.unit, inch/360), 8
	packed := bufio.NewReader(nil)
	for p.err == nil && p.form.cost <= page.MaxCost {
		code, err := p.in.ReadByte()
		switch kind := code & 0xe0; {
		case err != nil:
			return
		case kind == tiffTransfer:
			size, _ := p.in.tiffNumber(code)
			packed.Reset(bytes.NewReader(p.in.bytes(size)))
			p.tiffRow(&input{Reader: packed}, dot)
		case kind == tiffMoveAcross:
			_, steps := p.in.tiffNumber(code)
			p.moveTo(p.x + steps*across*unit)
		case kind == tiffMoveDown:
			steps, _ := p.in.tiffNumber(code)
			p.carriageReturn()
			p.feed(steps * unit)
		case kind == tiffColor:
			p.color, p.x = ribbon[within(int(code&15), 0, len(ribbon)-1, 0)], p.left
		case code == tiffByteUnit:
			across, p.x = 8, p.left
		case code == tiffDotUnit:
			across, p.x = 1, p.left
		case code == tiffReturn:
			p.x = p.left
		case code == tiffExit:
			p.x = p.left
			return
		}
	}
}

func (p *printer) tiffRow(packed *input, dot page.Size) {
	var row []byte
	for more := p.tray != nil; more; {
		row, more = packed.appendRun(row)
	}
	if len(row) > 0 {
		p.printRow(row, 8*len(row), p.y, dot)
		p.skipDots(8*len(row), dot)
	}
}

// tiffNumber reads a command's number, which is in its low four bits or in one or two more bytes.
func (in *input) tiffNumber(code byte) (unsigned, signed int) {
	switch {
	case code&0x10 == 0:
		return int(code & 15), int(int8(code<<4) >> 4)
	case code&15 == 1:
		n := in.next()
		return n, int(int8(n))
	}
	n := in.word()
	return n, int(int16(n))
}
