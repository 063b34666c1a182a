package layout

import "ncpd/ncp"

// The layouts of what is not a call's fields.

const burstTail = " packet:u4 delay:u4 burst:u2 awaited:u2 length:u4 offset:u4 count:u2 missing:u2 "

var (
	burstToStation = parse("type:x2 flags:x1 -1 burst station_id:x4" + burstTail + "rest")
	burstToServer  = parse("type:x2 flags:x1 -1 station_id:x4 burst" + burstTail + "rest")
	burstRequest   = parse("type:x2 flags:x1 -1 station_id:x4 burst" + burstTail + "function:l4 file -8 file_offset:u4 file_count:u4 rest")

	route   = parse("network:x4 hops:u2 ticks:u2")
	service = parse("type:x2 name:t48" + address + "hops:u2")
	signal  = parse("conn1 sign:t1")
)

// Burst returns the fields of a packet of a burst.
func Burst(packet []byte, toServer bool) []Field {
	r := ncp.NewReader(packet)
	switch h := r.BurstHeader(); {
	case !toServer:
		return cut(burstToStation, packet, false)
	case h.Offset == 0 && h.Flags&ncp.BurstSystem == 0:
		return cut(burstRequest, packet, false)
	}
	return cut(burstToServer, packet, false)
}

// ConnectionOf returns a header's connection number. It is a copy, since its two bytes lie apart.
func ConnectionOf(h ncp.Header) Field {
	return Field{Name: "connection", Kind: Connection, Bytes: []byte{h[3], h[5]}, form: littleEndian}
}

// ReplyHeader returns the fields of a reply's header, but for its completion code.
func ReplyHeader(request, reply ncp.Header) []Field {
	connection := ConnectionOf(reply)
	connection.New = request.Type() == ncp.CreateConnection
	return []Field{
		{Name: "type", Bytes: reply[:2]}, {Name: "sequence", Bytes: reply[2:3], form: bigEndian}, connection,
		{Name: "task", Bytes: reply[4:5], form: bigEndian}, {Name: "connection status", Bytes: reply[7:8]},
	}
}

// Advertised returns the operation of a RIP or SAP response, and one of its entries.
func Advertised(isRIP bool, response []byte, index int) []Field {
	entry, size := service, 64
	if isRIP {
		entry, size = route, 8
	}
	operation, entries := response[:min(2, len(response))], response[min(2+index*size, len(response)):]
	return append([]Field{{Name: "operation", Bytes: operation}}, cut(entry, entries[:min(size, len(entries))], false)...)
}

// Signal returns the fields of a packet that tells of a message.
func Signal(packet []byte) []Field { return cut(signal, packet, false) }

// Data returns bytes of no known layout as a field.
func Data(packet []byte) []Field { return cut(unknown, packet, false) }
