package capture

import (
	"encoding/binary"
	"slices"

	"github.com/google/gopacket/layers"
)

const (
	maxStreams   = 4096     // directions; the server has 2,000 sockets at most
	maxMessage   = 66 << 10 // with its prefix
	maxHeldBytes = 16 << 20 // of unfinished messages, in all streams
	maxEarly     = 16       // segments that wait for an earlier one, in each

	signedBit     = 1 << 31
	signatureSize = 8
)

// prefixSizes has the marks that start a request and a reply.
var prefixSizes = map[string]int{"DmdT": 16, "tNcP": 8}

func prefixSize(data []byte) int { return prefixSizes[string(data[:min(4, len(data))])] }

type segment struct {
	sequence uint32
	data     []byte
}

// A stream is one direction of a TCP connection that carries NCP.
type stream struct {
	next    uint32 // the sequence number after partial
	partial []byte
	early   []segment
}

func (s *stream) held() int {
	n := cap(s.partial)
	for _, early := range s.early {
		n += len(early.data)
	}
	return n
}

// streams finds NCP on any port. A stream counts from a segment that starts
// with a mark, so one that has a gap is taken up again at its next message.
type streams struct {
	open   map[flow]*stream
	held   int
	broken int
}

func (all *streams) add(f flow, tcp *layers.TCP, emit func(Packet)) {
	if tcp.SYN {
		all.drop(f)
	}
	s := all.open[f]
	if s == nil && prefixSize(tcp.Payload) > 0 {
		if all.open == nil || len(all.open) >= maxStreams {
			all.forget()
		}
		s = &stream{next: tcp.Seq}
		all.open[f] = s
	}
	if s != nil && len(tcp.Payload) > 0 {
		all.held -= s.held()
		all.take(s, segment{tcp.Seq, tcp.Payload}, func(message []byte) {
			p := Packet{Kind: Malformed, Problem: errNotNCP, Via: "TCP", From: f.from, To: f.to, Payload: message}
			if isNCP(message) {
				p.Kind, p.Problem = kindOfNCP(message), nil
			}
			emit(p)
		})
		if all.held += s.held(); all.held > maxHeldBytes {
			all.forget()
		}
	}
	if s != nil && (tcp.FIN || tcp.RST) {
		all.drop(f)
		emit(Packet{Kind: Hangup, Via: "TCP", From: f.from, To: f.to})
	}
}

func (all *streams) drop(f flow) {
	if s := all.open[f]; s != nil {
		all.held -= s.held()
		if len(s.early) > 0 {
			all.broken++
		}
		delete(all.open, f)
	}
}

func (all *streams) forget() {
	for _, s := range all.open {
		if s.held() > 0 {
			all.broken++
		}
	}
	all.open, all.held = map[flow]*stream{}, 0
}

func (all *streams) take(s *stream, arrived segment, deliver func([]byte)) {
	if int32(arrived.sequence-s.next) > 0 {
		// Each side waits for the other, so a new message means that the gap will not be filled.
		if prefixSize(arrived.data) == 0 && len(s.early) < maxEarly {
			s.early = append(s.early, segment{arrived.sequence, slices.Clone(arrived.data)})
			return
		}
		all.broken++
		*s = stream{next: arrived.sequence}
	}
	for {
		if seen := s.next - arrived.sequence; seen < uint32(len(arrived.data)) {
			s.partial = append(s.partial, arrived.data[seen:]...)
			s.next += uint32(len(arrived.data)) - seen
		}
		due := slices.IndexFunc(s.early, func(e segment) bool { return int32(e.sequence-s.next) <= 0 })
		if due < 0 {
			break
		}
		arrived = s.early[due]
		s.early = slices.Delete(s.early, due, due+1)
	}
	for len(s.partial) >= 8 {
		prefix, word := prefixSize(s.partial), binary.BigEndian.Uint32(s.partial[4:])
		length := int(word &^ signedBit)
		if prefix > 0 && word&signedBit != 0 {
			prefix += signatureSize
		}
		if prefix == 0 || length < prefix || length > maxMessage {
			all.broken++
			s.partial = nil
		} else if length > len(s.partial) {
			return
		} else {
			deliver(s.partial[prefix:length])
			s.partial = s.partial[length:]
		}
	}
	if len(s.partial) == 0 {
		s.partial = nil
	}
}
