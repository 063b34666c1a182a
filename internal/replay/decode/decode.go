// Package decode words the packets of a capture, one line each.
package decode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"ncpd/internal/calls"
	"ncpd/internal/codepage"
	"ncpd/internal/replay/capture"
	"ncpd/ipx"
	"ncpd/ncp"
)

// Options say how packets are worded.
type Options struct {
	JSON     bool
	Stable   bool // mask, or leave out, what differs from run to run
	CodePage codepage.Page
}

// A Line is one packet. Its JSON is the command line's.
type Line struct {
	Frame int    `json:"frame,omitempty"`
	Time  string `json:"time,omitempty"`
	Via   string `json:"via"`
	From  string `json:"from"`
	To    string `json:"to"`
	Kind  string `json:"kind"`

	Call         string `json:"call,omitempty"`
	Name         string `json:"name,omitempty"`
	RequestFrame int    `json:"request_frame,omitempty"`
	Repeat       bool   `json:"repeat,omitempty"`
	Header       Fields `json:"header,omitempty"`
	Code         string `json:"code,omitempty"` // a reply's, in hexadecimal
	Problem      string `json:"problem,omitempty"`
	Fields       Fields `json:"fields,omitempty"`
}

// Fields keep their order, also in JSON.
type Fields []field

type field struct {
	name  string
	value any
}

func (fields *Fields) add(name string, value any) { *fields = append(*fields, field{name, value}) }

// MarshalJSON implements [json.Marshaler].
func (fields Fields) MarshalJSON() ([]byte, error) {
	var parts [][]byte
	for _, f := range fields {
		value, err := json.Marshal(f.value)
		if err != nil {
			return nil, err
		}
		parts = append(parts, fmt.Appendf(nil, "%q:%s", f.name, value))
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(","))), nil
}

func (l *Line) String() string {
	var text strings.Builder
	if l.Frame != 0 {
		fmt.Fprintf(&text, "%d %s ", l.Frame, l.Time)
	}
	fmt.Fprintf(&text, "%s %s > %s %s", l.Via, l.From, l.To, l.Kind)
	word := func(when bool, format string, value any) {
		if when {
			fmt.Fprintf(&text, " "+format, value)
		}
	}
	word(l.RequestFrame != 0, "to #%d", l.RequestFrame)
	word(l.Repeat, "(%s)", "repeat")
	word(l.Call != "", "%s", l.Call)
	word(l.Name != "", "%s", l.Name)
	word(l.Code == "00", "-> %s", "ok")
	word(l.Problem != "", "-> %s", l.Problem)
	for i, f := range append(l.Header, l.Fields...) {
		if i == 0 {
			text.WriteByte(':')
		}
		fmt.Fprintf(&text, " %s=%v", f.name, f.value)
	}
	return text.String()
}

// Write prints a capture's packets, and returns [capture.Scan]'s warnings.
func Write(w io.Writer, file io.Reader, options Options) (warnings []string, err error) {
	d := &decoder{Options: options, aliases: map[aliasKey]int{}, lastAlias: map[string]int{}}
	return capture.Scan(file, func(p *capture.Packet) error {
		if options.Stable && isIncidental(p) {
			return nil
		}
		line := d.line(p)
		if !options.JSON {
			_, err := fmt.Fprintln(w, line)
			return err
		}
		encoded, err := json.Marshal(line)
		if err == nil {
			// JSON escapes every control character but this one.
			_, err = fmt.Fprintf(w, "%s\n", bytes.ReplaceAll(encoded, []byte("\x7f"), []byte(`\u007f`)))
		}
		return err
	})
}

type decoder struct {
	Options
	aliases   map[aliasKey]int
	lastAlias map[string]int // by class
}

var kindNames = map[capture.Kind]string{
	capture.Other: "IPX", capture.Malformed: "malformed", capture.RIP: "RIP", capture.SAP: "SAP",
	capture.Request: "request", capture.Reply: "reply", capture.Working: "working", capture.Burst: "burst",
	capture.Poll: "watchdog poll", capture.PollAnswer: "watchdog answer", capture.MessageWaiting: "message waiting", capture.Hangup: "hang-up",
	capture.SPX: "SPX", capture.Command: "print command", capture.CommandReply: "print reply",
}

func (d *decoder) line(p *capture.Packet) *Line {
	l := &Line{Via: p.Via, From: d.address(p.From), To: d.address(p.To), Kind: kindNames[p.Kind]}
	if !d.Stable {
		l.Frame, l.Time = p.Frame, p.Time.UTC().Format("2006-01-02T15:04:05.000000Z")
		l.RequestFrame, l.Repeat = p.AskedIn, p.Repeat || p.Late
	}
	switch p.Kind {
	case capture.Request, capture.Reply, capture.Working:
		d.call(l, p)
	case capture.Burst:
		toServer, station := p.To.IPX.Socket == ipx.SocketNCP, p.To
		if toServer {
			station = p.From
		}
		d.addFields(l, station, calls.SplitBurst(p.Payload, toServer)[1:])
	case capture.SPX, capture.Command, capture.CommandReply:
		d.spx(l, p)
	case capture.RIP:
		d.rip(l, p.Payload)
	case capture.SAP:
		d.sap(l, p.Payload)
	case capture.Malformed:
		l.Problem = strings.TrimPrefix(p.Problem.Error(), "malformed packet: ")
	case capture.Other:
		const tunnelSocket = 2
		if p.To.IPX.Socket == tunnelSocket && len(p.Payload) == 0 {
			l.Name = "DOSBox registration or ping"
			break
		}
		if p.Envelope.Packet != nil {
			l.Fields.add("type", p.Envelope.Packet.Type())
		}
		if l.Fields.add("bytes", len(p.Payload)); !d.Stable { // an echo is filled with stale memory
			l.Fields.add("data", calls.Summary(p.Payload, d.CodePage))
		}
	}
	return l
}

func (d *decoder) call(l *Line, p *capture.Packet) {
	h, request, station := ncp.Header(p.Payload), p.Asked, p.To
	if p.Kind == capture.Request {
		request, station = h, p.From
	}
	if request != nil {
		l.Call, l.Name = calls.Title(request)
		l.Name = cmp.Or(l.Name, "(not in the call table)")
	}
	if !d.Stable {
		l.Header.add("conn", h.Connection())
		l.Header.add("seq", h.Sequence())
	}
	l.Header.add("task", h.Task())
	if p.Kind == capture.Request {
		d.addFields(l, station, calls.SplitRequest(h))
		return
	}
	if h.Status() != 0 {
		l.Header.add("status", fmt.Sprintf("%02X", h.Status()))
	}
	if p.Kind == capture.Working {
		return
	}
	if l.Code = fmt.Sprintf("%02X", uint8(h.Code())); h.Code() != 0 {
		l.Problem = h.Code().Error()
	}
	if request != nil {
		d.addFields(l, station, calls.SplitReply(request, h))
	} else if len(h) > ncp.ReplyHeaderSize {
		l.Fields.add("data", calls.Summary(h[ncp.ReplyHeaderSize:], d.CodePage))
	}
}

func (d *decoder) addFields(l *Line, station capture.Address, fields calls.Values) {
	for _, f := range fields {
		emptyPlace := f.Kind == calls.Object && f.IsBlank() && strings.HasSuffix(f.Name, "]")
		if f.Kind == calls.Reserved || len(f.Bytes) == 0 || emptyPlace {
			continue
		}
		value := f.Show(d.CodePage)
		if d.Stable {
			value = d.mask(station, f, value)
		}
		l.Fields.add(f.Name, value)
	}
}

func (d *decoder) rip(l *Line, rip ipx.RIP) {
	if l.Name = "response"; rip.Operation() == ipx.RIPRequest {
		l.Name = "request"
	}
	n := 0
	for route := range rip.Routes() {
		n++
		if l.Fields.add(fmt.Sprintf("network[%d]", n), d.network(route.Network)); rip.Operation() == ipx.RIPResponse {
			l.Fields.add(fmt.Sprintf("hops[%d]", n), route.Hops)
			l.Fields.add(fmt.Sprintf("ticks[%d]", n), route.Ticks)
		}
	}
}

var sapNames = map[ipx.SAPOperation]string{
	ipx.SAPGeneralQuery: "general query", ipx.SAPGeneralResponse: "general response",
	ipx.SAPNearestQuery: "nearest query", ipx.SAPNearestResponse: "nearest response",
}

func (d *decoder) sap(l *Line, sap ipx.SAP) {
	l.Name = sapNames[sap.Operation()]
	n := 0
	for service := range sap.Services() {
		n++
		l.Fields.add(fmt.Sprintf("type[%d]", n), fmt.Sprintf("%04X", service.Type))
		l.Fields.add(fmt.Sprintf("name[%d]", n), calls.Text(d.CodePage.Decode(service.Name)))
		l.Fields.add(fmt.Sprintf("address[%d]", n), d.address(capture.Address{IPX: service.Addr}))
		l.Fields.add(fmt.Sprintf("hops[%d]", n), service.Hops)
	}
	if n == 0 {
		l.Fields.add("type", fmt.Sprintf("%04X", sap.QueryType()))
	}
}
