package ncp

import (
	"bytes"
	"encoding/binary"
)

// A Reader takes fields from the front of a packet. Past the end it returns
// zeros and remembers that it did. The slices it returns are views of the packet.
type Reader struct {
	rest  []byte
	short bool
}

// NewReader returns a Reader of data.
func NewReader(data []byte) Reader { return Reader{rest: data} }

// Len returns the number of unread bytes.
func (r *Reader) Len() int { return len(r.rest) }

// Err returns ErrBadLength if a read went past the end.
func (r *Reader) Err() error {
	if r.short {
		return ErrBadLength
	}
	return nil
}

// Bytes reads n bytes, or returns nil if fewer are left.
func (r *Reader) Bytes(n int) []byte {
	if n < 0 || n > len(r.rest) {
		r.rest, r.short = nil, true
		return nil
	}
	field := r.rest[:n:n]
	r.rest = r.rest[n:]
	return field
}

// Fill reads len(dst) bytes into dst.
func (r *Reader) Fill(dst []byte) { clear(dst[copy(dst, r.Bytes(len(dst))):]) }

// Counted reads a length byte and that many bytes.
func (r *Reader) Counted() []byte { return r.Bytes(int(r.U8())) }

// Padded reads a field of n bytes and returns the text before its first NUL.
func (r *Reader) Padded(n int) []byte { return BeforeNUL(r.Bytes(n)) }

func (r *Reader) number(n int) (field [4]byte) {
	r.Fill(field[:n])
	return field
}

// U8 reads a byte.
func (r *Reader) U8() uint8 { return r.number(1)[0] }

// U16BE reads a big-endian word.
func (r *Reader) U16BE() uint16 { b := r.number(2); return binary.BigEndian.Uint16(b[:]) }

// U16LE reads a little-endian word.
func (r *Reader) U16LE() uint16 { b := r.number(2); return binary.LittleEndian.Uint16(b[:]) }

// U32BE reads a big-endian long word.
func (r *Reader) U32BE() uint32 { b := r.number(4); return binary.BigEndian.Uint32(b[:]) }

// U32LE reads a little-endian long word.
func (r *Reader) U32LE() uint32 { b := r.number(4); return binary.LittleEndian.Uint32(b[:]) }

// ID reads a bindery object's ID.
func (r *Reader) ID() ObjectID { return ObjectID(r.U32BE()) }

// A Writer is a packet to which fields are appended. It allocates only when
// it outgrows its capacity.
type Writer []byte

// Bytes appends b.
func (w *Writer) Bytes(b []byte) { *w = append(*w, b...) }

// Zeros appends n zero bytes.
func (w *Writer) Zeros(n int) {
	for range n {
		*w = append(*w, 0)
	}
}

// Counted appends a length byte and the text, cut to 255 bytes.
func (w *Writer) Counted(text string) {
	text = text[:min(len(text), 255)]
	*w = append(append(*w, byte(len(text))), text...)
}

// Bool appends 1 or 0.
func (w *Writer) Bool(b bool) {
	if b {
		w.U8(1)
	} else {
		w.U8(0)
	}
}

// Padded appends the text, cut or filled with NULs to n bytes.
func (w *Writer) Padded(text string, n int) {
	text = text[:min(len(text), n)]
	*w = append(*w, text...)
	w.Zeros(n - len(text))
}

// U8 appends a byte.
func (w *Writer) U8(v uint8) { *w = append(*w, v) }

// Flag appends NetWare's boolean: FF or 00.
func (w *Writer) Flag(set bool) {
	if set {
		w.U8(0xFF)
	} else {
		w.U8(0)
	}
}

// U16BE appends a big-endian word.
func (w *Writer) U16BE(v uint16) { *w = binary.BigEndian.AppendUint16(*w, v) }

// U16LE appends a little-endian word.
func (w *Writer) U16LE(v uint16) { *w = binary.LittleEndian.AppendUint16(*w, v) }

// U32BE appends a big-endian long word.
func (w *Writer) U32BE(v uint32) { *w = binary.BigEndian.AppendUint32(*w, v) }

// U32LE appends a little-endian long word.
func (w *Writer) U32LE(v uint32) { *w = binary.LittleEndian.AppendUint32(*w, v) }

// ID appends a bindery object's ID.
func (w *Writer) ID(id ObjectID) { w.U32BE(uint32(id)) }

// BeforeNUL returns b up to its first NUL.
func BeforeNUL(b []byte) []byte {
	before, _, _ := bytes.Cut(b, []byte{0})
	return before
}
