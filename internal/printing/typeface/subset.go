package typeface

import (
	"bytes"
	"maps"
	"math/bits"
	"slices"
)

// Offsets in the "head" table.
const (
	checksumAdjustment = 8
	locationFormat     = 50
)

// Subset returns the font with only some glyphs, and the tables that a PDF needs.
// The glyphs keep their numbers.
func (o *Outline) Subset(glyphs []uint16) []byte {
	kept := map[uint16][]byte{}
	for pending := append([]uint16{0}, glyphs...); len(pending) > 0; pending = pending[1:] {
		shape := o.shape(pending[0])
		kept[pending[0]] = shape
		pending = append(pending, components(shape)...)
	}
	count := slices.Max(slices.Collect(maps.Keys(kept))) + 1
	var shapes, locations, metrics []byte
	for glyph := range count {
		locations = be.AppendUint32(locations, uint32(len(shapes)))
		metric := uint32(0)
		if shape, ok := kept[glyph]; ok {
			shapes, metric = padded(append(shapes, shape...)), o.metric(glyph)
		}
		metrics = be.AppendUint32(metrics, metric)
	}
	locations = be.AppendUint32(locations, uint32(len(shapes)))

	tables := map[string][]byte{"glyf": shapes, "loca": locations, "hmtx": metrics}
	for _, tag := range []string{"head", "hhea", "maxp", "cvt ", "fpgm", "prep"} {
		if table := o.table(tag); table != nil {
			tables[tag] = bytes.Clone(table)
		}
	}
	be.PutUint32(tables["head"][checksumAdjustment:], 0)
	be.PutUint16(tables["head"][locationFormat:], 1)
	be.PutUint16(tables["hhea"][34:], count)
	be.PutUint16(tables["maxp"][4:], count)
	return assemble(tables)
}

func (o *Outline) shape(glyph uint16) []byte {
	at, locations := int(glyph), o.table("loca")
	if be.Uint16(o.table("head")[locationFormat:]) == 0 {
		return o.table("glyf")[2*int(be.Uint16(locations[2*at:])) : 2*int(be.Uint16(locations[2*at+2:]))]
	}
	return o.table("glyf")[be.Uint32(locations[4*at:]):be.Uint32(locations[4*at+4:])]
}

// metric returns a glyph's advance and left side bearing. Past the last advance, a font has only bearings.
func (o *Outline) metric(glyph uint16) uint32 {
	at, metrics, advances := int(glyph), o.table("hmtx"), int(be.Uint16(o.table("hhea")[34:]))
	if at < advances {
		return be.Uint32(metrics[4*at:])
	}
	return uint32(be.Uint16(metrics[4*advances-4:]))<<16 | uint32(be.Uint16(metrics[2*advances+2*at:]))
}

// components returns the glyphs of which a composite one, such as an accented letter, is made.
func components(shape []byte) (glyphs []uint16) {
	const wordOffsets, oneScale, more, twoScales, matrix = 0x01, 0x08, 0x20, 0x40, 0x80
	if len(shape) == 0 || int16(be.Uint16(shape)) >= 0 {
		return nil
	}
	for rest := shape[10:]; ; {
		flags, size := be.Uint16(rest), 6
		glyphs = append(glyphs, be.Uint16(rest[2:]))
		if flags&more == 0 {
			return glyphs
		}
		for flag, extra := range map[uint16]int{wordOffsets: 2, oneScale: 2, twoScales: 4, matrix: 8} {
			if flags&flag != 0 {
				size += extra
			}
		}
		rest = rest[size:]
	}
}

func assemble(tables map[string][]byte) []byte {
	log := bits.Len(uint(len(tables))) - 1
	var file, body []byte
	for _, n := range []int{1, 0, len(tables), 16 << log, log, 16*len(tables) - 16<<log} {
		file = be.AppendUint16(file, uint16(n))
	}
	start, head := len(file)+16*len(tables), 0
	for _, tag := range slices.Sorted(maps.Keys(tables)) {
		at := len(body)
		if tag == "head" {
			head = start + at
		}
		body = padded(append(body, tables[tag]...))
		file = append(file, tag...)
		file = be.AppendUint32(file, checksum(body[at:]))
		file = be.AppendUint32(file, uint32(start+at))
		file = be.AppendUint32(file, uint32(len(tables[tag])))
	}
	file = append(file, body...)
	be.PutUint32(file[head+checksumAdjustment:], 0xB1B0AFBA-checksum(file))
	return file
}

func padded(b []byte) []byte { return append(b, make([]byte, -len(b)&3)...) }

func checksum(b []byte) (sum uint32) {
	for word := range slices.Chunk(b, 4) {
		sum += be.Uint32(word)
	}
	return sum
}
