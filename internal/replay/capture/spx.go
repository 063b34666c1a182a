package capture

import (
	"slices"

	"ncpd/internal/calls"
	"ncpd/internal/printing/pserver"
	"ncpd/internal/spx"
	"ncpd/ipx"
)

// An spxEnd is one end of an SPX connection.
type spxEnd struct {
	address Address
	id      uint16
}

// An spxSender is what one end has sent.
type spxSender struct {
	next     uint16 // sequence number
	command  *calls.PrintCommand
	askedIn  int  // the frame of a command that has no reply yet
	isStream bool // it is SPRINTER, whose later messages are no commands
}

// spxFlows tells SPX's repeats, and a print server's commands and their replies.
type spxFlows struct {
	senders      recent[spxEnd, spxSender]
	printServers recent[ipx.Addr, bool] // as SAP gives them
}

func (f *spxFlows) isPrintServer(a Address) bool {
	_, advertised := f.printServers.get(a.IPX)
	return advertised || a.IPX.Socket == pserver.Socket
}

func (f *spxFlows) follow(p *Packet) {
	if p.Kind == SAP {
		for service := range ipx.SAP(p.Payload).Services() {
			if service.Type == pserver.ServiceType {
				f.printServers.set(service.Addr, true)
			}
		}
	}
	h, message, ok := spx.Parse(p.Payload)
	if p.Kind != Other || !ok || p.Envelope.Packet == nil || p.Envelope.Packet.Type() != spx.PacketType {
		return
	}
	p.Kind, p.Header, p.Message = SPX, h, message
	from, to := spxEnd{p.From.Anywhere(), h.Source}, spxEnd{p.To.Anywhere(), h.Destination}
	sender, known := f.senders.get(from)
	switch {
	case h.IsConnect():
		p.Repeat, sender = known && sender.next == 0, spxSender{}
	case h.Control&spx.System != 0 || h.Datastream == spx.TerminateAck:
		return
	case known && int16(h.Sequence-sender.next) < 0:
		p.Repeat = true
	default:
		sender.next = h.Sequence + 1
		f.note(p, &sender, to)
	}
	f.senders.set(from, sender)
}

// note takes a new message.
func (f *spxFlows) note(p *Packet, sender *spxSender, to spxEnd) {
	asker, _ := f.senders.get(to)
	switch {
	case !p.Header.IsData():
	case f.isPrintServer(p.To) && !sender.isStream:
		p.Kind, p.Command = Command, calls.FindPrintCommand(p.Message)
		sender.command, sender.askedIn = p.Command, p.Frame
	case asker.askedIn != 0:
		p.Kind, p.Command, p.AskedIn = CommandReply, asker.command, asker.askedIn
		asker.askedIn = 0
		asker.isStream = p.Command != nil && p.Command.Code == calls.ServePrinter && slices.Equal(p.Message, []byte{0, 0})
		f.senders.set(to, asker)
	}
}
