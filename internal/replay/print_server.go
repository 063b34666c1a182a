package replay

import (
	"fmt"
	"slices"

	"ncpd/internal/calls"
	"ncpd/internal/printing/pserver"
	"ncpd/internal/replay/capture"
	"ncpd/internal/spx"
)

// The print server's commands are played, and their replies compared. SPX's own packets depend
// on timing, so the player makes its own. A station's printer is left out, since nothing is printed.

// A sessionKey is a station's end of an SPX connection.
type sessionKey struct {
	station capture.Address
	id      uint16
}

// A session has the header of the station's next packet to the live server.
type session struct {
	next    spx.Header
	askedIn int // the frame of the command that was sent last
}

func (p *player) printServer(packet *capture.Packet) error {
	h := packet.Header
	if packet.Kind == capture.CommandReply && p.isServer(packet.From) {
		return p.commandReply(packet, p.sessions[sessionKey{packet.To.Anywhere(), h.Destination}])
	}
	key := sessionKey{packet.From.Anywhere(), h.Source}
	switch s := p.sessions[key]; {
	case !p.isServer(packet.To) || packet.To.IPX.Socket != pserver.Socket || packet.Repeat:
	case h.IsConnect():
		p.connect(packet, key)
	case packet.Kind == capture.Command && s == nil:
		p.unattached++
	case s == nil:
	case packet.Kind == capture.Command && (packet.Command == nil || packet.Command.Code != calls.ServePrinter):
		p.command(packet, s)
	case packet.Kind == capture.Command || h.Datastream == spx.Terminate:
		s.next.Datastream = spx.Terminate
		p.send(packet, s.next.Packet(nil))
		delete(p.sessions, key)
	}
	return nil
}

func (p *player) connect(packet *capture.Packet, key sessionKey) {
	p.server.Discard(packet.From)
	p.send(packet, spx.Header{Control: spx.System | spx.SendAck, Source: key.id, Destination: spx.NoID}.Packet(nil))
	if answer, _, ok := spx.Parse(payloadOf(packet.From, p.server.Receive(p.ctx, packet.From, 0))); ok {
		p.sessions[key] = &session{next: spx.Header{Control: spx.SendAck, Source: key.id, Destination: answer.Source}}
	}
}

func (p *player) command(packet *capture.Packet, s *session) {
	message := slices.Clone(packet.Message)
	if packet.Command != nil {
		fields, _ := packet.Command.SplitRequest(message)
		for _, f := range fields {
			p.values.toLive(nil, "", f)
		}
	}
	p.server.Admin.Printer.FinishReady()
	p.send(packet, s.next.Packet(message))
	s.next.Sequence++
	s.askedIn = packet.Frame
}

func (p *player) commandReply(packet *capture.Packet, s *session) error {
	if s == nil || s.askedIn != packet.AskedIn {
		return nil
	}
	call, name, split := "SPX", "", calls.Unknown.Split
	if command := packet.Command; command != nil {
		call, name, split = fmt.Sprintf("%02X", command.Code), command.Name, command.SplitReply
	}
	_, err := p.judge(packet, call, name, p.awaitMessage(packet.To, s), func(c *comparison, live []byte) {
		h, message, _ := spx.Parse(live)
		if h.Datastream != packet.Header.Datastream {
			c.differ("datastream", fmt.Sprint(packet.Header.Datastream), fmt.Sprint(h.Datastream))
		}
		c.fields(nil, split(packet.Message), split(message))
	})
	return err
}

// awaitMessage returns the live server's next packet of data, or nil. The next command acknowledges it.
func (p *player) awaitMessage(to capture.Address, s *session) []byte {
	for {
		live := p.server.Receive(p.ctx, to, callPatience)
		if live == nil {
			p.missing++
			return nil
		}
		if h, _, ok := spx.Parse(payloadOf(to, live)); ok && h.IsData() && h.Destination == s.next.Source && h.Sequence == s.next.Acknowledge {
			s.next.Acknowledge++
			s.next.Allocation++
			return live
		}
	}
}
