package replay

import (
	"bytes"
	"fmt"

	"ncpd/internal/replay/capture"
	"ncpd/internal/replay/layout"
	"ncpd/ipx"
	"ncpd/ncp"
)

// A comparison is of one recorded packet with the live one. It changes nothing.
type comparison struct {
	*player
	packet      *capture.Packet
	about       Difference
	differences []Difference
	learned     []pair
	named       bool // the present field is an ID, and the object's name is the same on both sides
}

func (c *comparison) differ(field string, recorded, live any) {
	d := c.about
	d.Field, d.Recorded, d.Replayed = field, fmt.Sprint(recorded), fmt.Sprint(live)
	c.differences = append(c.differences, d)
}

func (c *comparison) same(field string, recorded, live any) {
	if recorded != live {
		c.differ(field, recorded, live)
	}
}

// envelope compares IPX headers. The count of routers crossed is the network's.
func (c *comparison) envelope(live ipx.Packet) {
	recorded := c.packet.Envelope.Packet
	from, to := recorded.Source(), recorded.Destination()
	if c.isServer(c.packet.From) {
		from.Network, from.Node = c.server.Address.Network, c.server.Address.Node
	}
	if from.Network == 0 { // "this cable"
		from.Network = live.Source().Network
	}
	if to.Network == 0 {
		to.Network = live.Destination().Network
	}
	c.same("IPX checksum", fmt.Sprintf("%X", []byte(recorded[:2])), fmt.Sprintf("%X", []byte(live[:2])))
	c.same("IPX type", recorded.Type(), live.Type())
	c.same("IPX source", from, live.Source())
	c.same("IPX destination", to, live.Destination())
	if whole, err := ipx.Parse(live); err != nil || len(whole) != len(live) {
		c.differ("IPX length", "the packet's", "another")
	}
}

func outcome(code ncp.Code) string {
	if code == 0 {
		return "success"
	}
	return code.Error()
}

func (c *comparison) reply(s *station, live ncp.Header) {
	recorded, e := ncp.Header(c.packet.Payload), s.exchange
	if len(live) < ncp.ReplyHeaderSize {
		c.differ("length", len(recorded), len(live))
		return
	}
	c.fields(s, layout.ReplyHeader(c.packet.Asked, recorded), layout.ReplyHeader(c.packet.Asked, live))
	switch {
	case e.hurried && live.Code() == ncp.ErrFailure: // how a lock is refused at once
	case recorded.Code() != live.Code():
		c.differ("completion code", outcome(recorded.Code()), outcome(live.Code()))
	default:
		c.fields(s, layout.Reply(c.packet.Asked, recorded), layout.Reply(c.packet.Asked, live))
	}
}

// fields compares as far as the two are laid out alike.
func (c *comparison) fields(s *station, recorded, live []layout.Field) {
	length := func(fields []layout.Field) (n int) {
		for _, f := range fields {
			n += len(f.Bytes)
		}
		return n
	}
	before := len(c.differences)
	for i := 0; i < min(len(recorded), len(live)) && recorded[i].Name == live[i].Name; i++ {
		// An ID that comes with its object's name is known by that, whatever lists have suggested.
		if c.named = recorded[i].Name == "id" && named(recorded, "name").Bytes != nil && named(live, "name").Bytes != nil; c.named {
			sameObject := named(recorded, "name").Text() == named(live, "name").Text() && named(recorded, "type").Number() == named(live, "type").Number()
			if !sameObject {
				continue // and the name or type is reported
			}
		}
		c.field(s, recorded[i], live[i])
	}
	if len(c.differences) > before {
		return
	}
	if c.same("length of the fields", length(recorded), length(live)); len(c.differences) == before {
		c.same("number of fields", len(recorded), len(live))
	}
}

func (c *comparison) field(s *station, recorded, live layout.Field) {
	equal, note := bytes.Equal(recorded.Bytes, live.Bytes), ""
	switch {
	case recorded.Kind == layout.Key || recorded.Kind == layout.Space:
		return
	case recorded.Kind == layout.Clock:
		equal = equal || c.clock.bothRecent(recorded, live, c.packet.Time)
	case recorded.Kind == layout.Target:
		if standsFor, shifted := c.clock.targets[ncp.Time(live.Bytes)]; shifted {
			live.Bytes = standsFor[:]
			equal = bytes.Equal(recorded.Bytes, live.Bytes)
		}
	case recorded.Kind.IsHandedOut() && !recorded.IsBlank() && !live.IsBlank() && (!c.Setup.SameNumbers || recorded.Kind == layout.BurstID):
		equal, note = c.corresponds(s, recorded, live)
	}
	if equal {
		return
	}
	page := c.server.Admin.CodePage
	was, is := fmt.Sprint(recorded.Value(page)), fmt.Sprint(live.Value(page))
	if (was == is || len(recorded.Bytes) > 48) && !bytes.Equal(recorded.Bytes, live.Bytes) {
		at := 0
		for at < min(len(recorded.Bytes), len(live.Bytes)) && recorded.Bytes[at] == live.Bytes[at] {
			at++
		}
		if at > 0 || was == is {
			recorded.Name += fmt.Sprintf(", from byte %d", at)
			was, is = fmt.Sprint(layout.Summary(recorded.Bytes[at:], page)), fmt.Sprint(layout.Summary(live.Bytes[at:], page))
		}
	}
	c.differ(recorded.Name, was+note, is)
}

// corresponds reports whether the live value stands for the recorded one. Two
// that are new, or that neither side has shown before, do so from now on.
func (c *comparison) corresponds(s *station, recorded, live layout.Field) (ok bool, note string) {
	queue := ""
	if s != nil {
		queue = s.exchange.queue
	}
	v := valueOf(s, queue, recorded)
	expected, bound := c.values.live[v]
	other, taken := c.values.recorded[v.with(live.Identity())]
	settled := c.values.named[v] || taken && c.values.named[v.with(other)]
	switch {
	case recorded.New || !bound && !taken || c.named && !settled:
		c.learned = append(c.learned, pair{v, live.Identity(), s, c.named})
		return true, ""
	case !bound:
		return false, " (not seen before)"
	case expected != v.identity:
		recorded.Bytes = recorded.Encode(expected)
		note = fmt.Sprintf(" (now %v)", recorded.Value(c.server.Admin.CodePage))
	}
	return expected == live.Identity(), note
}
