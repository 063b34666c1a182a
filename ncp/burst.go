package ncp

// BurstHeaderSize is the length of a [BurstHeader] on the wire.
const BurstHeaderSize = 36

// Flags of a burst packet.
const (
	BurstEnd    = 0x10 // the sender has no more to send for now
	BurstSystem = 0x80 // no data, but a list of missing fragments
)

// A BurstHeader starts each packet of a burst. It is followed by Count bytes of
// data, or by Missing entries of an offset and a length, of four and two bytes.
type BurstHeader struct {
	Flags               uint8
	Source, Destination uint32 // the IDs that the two ends chose in call 101
	Packet              uint32 // rises with each packet
	Delay               uint32 // that the receiver is asked to leave between packets
	Sequence            uint16 // of the sender's burst
	Awaited             uint16 // the burst that the sender expects next
	Length              uint32 // of the whole burst
	Offset              uint32
	Count               uint16
	Missing             uint16
}

// BurstHeader reads a burst packet's header, from its type on.
func (r *Reader) BurstHeader() (h BurstHeader) {
	r.U16BE()
	h.Flags = r.U8()
	r.U8()
	h.Source, h.Destination, h.Packet, h.Delay = r.U32BE(), r.U32BE(), r.U32BE(), r.U32BE()
	h.Sequence, h.Awaited, h.Length, h.Offset, h.Count, h.Missing = r.U16BE(), r.U16BE(), r.U32BE(), r.U32BE(), r.U16BE(), r.U16BE()
	return h
}

// BurstHeader appends one.
func (w *Writer) BurstHeader(h BurstHeader) {
	const streamType = 2 // the only one
	w.U16BE(uint16(Burst))
	w.U8(h.Flags)
	w.U8(streamType)
	for _, field := range [...]uint32{h.Source, h.Destination, h.Packet, h.Delay, uint32(h.Sequence)<<16 | uint32(h.Awaited), h.Length, h.Offset} {
		w.U32BE(field)
	}
	w.U16BE(h.Count)
	w.U16BE(h.Missing)
}
