package decode

import (
	"fmt"

	"ncpd/internal/calls"
	"ncpd/internal/printing/printers"
	"ncpd/internal/replay/capture"
	"ncpd/internal/spx"
)

func (d *decoder) spx(l *Line, p *capture.Packet) {
	h := p.Header
	if !d.Stable {
		l.Header = Fields{
			{"control", fmt.Sprintf("%02X", h.Control)}, {"from_id", h.Source}, {"to_id", h.Destination},
			{"seq", h.Sequence}, {"ack", h.Acknowledge}, {"allocation", h.Allocation},
		}
	}
	switch {
	case p.Kind != capture.SPX:
		d.printCommand(l, p)
	case h.IsConnect():
		l.Name = "connect"
	case h.Control&spx.System != 0 && h.Control&spx.SendAck != 0:
		l.Name = "probe"
	case h.Control&spx.System != 0:
		l.Name = "acknowledge"
	case h.Datastream == spx.Terminate:
		l.Name = "terminate"
	case h.Datastream == spx.TerminateAck:
		l.Name = "terminated"
	default:
		l.Name = "data"
		l.Fields = Fields{{"datastream", h.Datastream}, {"bytes", len(p.Message)}, {"data", calls.Summary(p.Message, d.CodePage)}}
	}
}

func (d *decoder) printCommand(l *Line, p *capture.Packet) {
	if p.Command == nil {
		l.Name = "(not in the command table)"
		d.addFields(l, p.From, calls.Unknown.Split(p.Message))
		return
	}
	l.Call, l.Name = fmt.Sprintf("%02X", p.Command.Code), p.Command.Name
	if p.Kind == capture.Command {
		fields, _ := p.Command.SplitRequest(p.Message)
		d.addFields(l, p.From, fields)
		return
	}
	fields := p.Command.SplitReply(p.Message)
	if code := fields.Named(calls.PrintCode.Name); code.Bytes != nil {
		fields, l.Code = fields[1:], fmt.Sprintf("%02X", code.Number())
		if code.Number() != 0 {
			l.Code = fmt.Sprintf("%04X", code.Number())
			l.Problem = fmt.Sprintf("%v (%s)", printers.Code(code.Number()), l.Code)
		}
	}
	d.addFields(l, p.To, fields)
}
