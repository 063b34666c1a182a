package client_test

import (
	"strings"
	"testing"

	"ncpd/ipx"
	"ncpd/ncp/client"
)

func TestErrorsShowNamesAsText(t *testing.T) {
	inOffice(t, func(o *office) {
		ctx, conn := o.t.Context(), o.supervisor()
		const name = "B\x9aRO"
		_, noServer := o.station.Attach(ctx, name)
		_, noQueue := conn.Queue(ctx, client.PrintQueue(name))
		_, noParent := conn.CreateQueue(ctx, client.PrintQueue(name), "NONE:")
		_, err := conn.CreateQueue(ctx, client.PrintQueue(name), "")
		check(o.t, err)
		for _, err := range []error{noServer, noQueue, noParent, conn.Login(ctx, client.PrintQueue(name), "")} {
			if err == nil || !strings.Contains(err.Error(), `"BÜRO"`) {
				o.t.Errorf("got %v", err)
			}
		}
	})
}

func TestNamesKeepTheirDoubleBytes(t *testing.T) {
	inOffice(t, func(o *office) {
		const name = "\x83a" // with a capital A, the bytes would spell ア
		link := o.tapStation()
		o.station.CodePage = 932
		conn := o.supervisor()
		link.tap(func(p ipx.Packet) bool {
			if !strings.Contains(string(p.Payload()), name+"B") {
				o.t.Errorf("sent %q", p.Payload())
			}
			return true
		})
		if _, err := conn.Queue(o.t.Context(), client.PrintQueue(name+"b")); err == nil || !strings.Contains(err.Error(), `"ヂb"`) {
			o.t.Errorf("got %v", err)
		}
	})
}

func TestAttachRefusesAnUnknownCodePage(t *testing.T) {
	inOffice(t, func(o *office) {
		o.station.CodePage = 1
		if _, err := o.station.Attach(o.t.Context(), "NOWHERE"); err == nil || !strings.Contains(err.Error(), "code page 1") {
			o.t.Errorf("got %v", err)
		}
	})
}
