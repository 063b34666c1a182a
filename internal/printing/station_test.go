package printing

import (
	"encoding/binary"
	"net"
	"sync"
	"testing"
	"time"

	"ncpd/internal/printing/printers"
	"ncpd/ipx"
	"ncpd/ncp"
)

// A dosStation does as SPRINTER does, and prints 100 bytes a second.
type dosStation struct {
	mu      sync.Mutex // guards the rest
	token   uint32
	count   uint32
	trouble Trouble
	paper   []byte
}

var stationAddress = ipx.Addr{Network: 0xA, Node: ipx.Node{5: 7}}

func (d *dosStation) with(f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	f()
}

func (d *dosStation) printed() (text string) {
	d.with(func() { text = string(d.paper) })
	return text
}

// connect returns what cuts the connection.
func (d *dosStation) connect(o *office, queue ncp.ObjectID) (cut func()) {
	own, servers := net.Pipe()
	go o.scheduler.ServeStation(o.printerOf(queue), stationAddress, servers)
	var serial byte
	var ring []byte
	go func() {
		for message := make([]byte, 534); ; {
			n, err := own.Read(message)
			if err != nil {
				return
			}
			d.with(func() {
				if message[0] == dataMessage {
					if ring = append(ring, message[1:n]...); len(ring) > stationRoom {
						o.t.Error("the station's buffer overflows")
					}
					return
				}
				token := binary.LittleEndian.Uint32(message[2:])
				if serial, ring = message[1], nil; token == noToken || token != d.token {
					d.token, d.count = token, 0
				}
			})
		}
	}()
	go func() {
		for err := error(nil); err == nil; time.Sleep(time.Second) {
			var report []byte
			d.with(func() {
				if n := min(len(ring), 100); d.trouble == NoTrouble {
					d.paper, ring, d.count = append(d.paper, ring[:n]...), ring[n:], d.count+uint32(n)
				}
				report = binary.LittleEndian.AppendUint32([]byte{reportMessage, serial, byte(d.trouble)}, d.count)
			})
			_, err = own.Write(report)
		}
	}()
	cut = func() { own.Close(); pass(2 * time.Second) }
	o.t.Cleanup(cut)
	return cut
}

func TestStationResumesExactly(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		queue, content, d := o.queue("LASER", Settings{Output: "station:7"}), everyByte(40), &dosStation{}
		id := o.submit(queue, content, record(ncp.PrintRecord{Copies: 2, Flags: ncp.PrintNoFormFeed}))
		o.start()
		pass(time.Hour)
		o.kept(id, "run SPRINTER")
		equal(t, "state", o.activity(queue).State, NotConnected)
		for range 5 {
			cut := d.connect(o, queue)
			pass(10500 * time.Millisecond)
			equal(t, "progress", o.activity(queue).Job.Done, Position{0, int64(len(d.printed()))})
			cut()
		}
		cut := d.connect(o, queue)
		pass(20 * time.Second)
		o.close()
		cut()
		o.open()
		o.start()
		d.connect(o, queue)
		for len(d.printed()) < 2*len(content) {
			equal(t, "outcome before the last byte", o.job(id).Outcome, 0)
			pass(500 * time.Millisecond)
		}
		pass(time.Second)
		equal(t, "printed", d.printed(), content+content)
		o.printed(id)
	})
}

func TestStationDropsAnAbortedJobAndStartsItAfresh(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		queue, content, d := o.queue("LASER", Settings{Output: "station:A:000000000007"}), everyByte(40), &dosStation{}
		o.start()
		d.connect(o, queue)
		id := o.submit(queue, content)
		pass(3500 * time.Millisecond)
		d.with(func() { d.trouble = OutOfPaper })
		pass(time.Hour)
		equal(t, "trouble", o.activity(queue).Trouble, OutOfPaper)
		before := d.printed()
		check(t, o.scheduler.Abort(o.printerOf(queue), id, Return))
		d.with(func() { d.trouble = NoTrouble })
		pass(time.Hour)
		equal(t, "printed", d.printed(), before+content)
	})
}

func TestOnlyTheNamedStationGetsJobs(t *testing.T) {
	inFakeTime(t, func(t *testing.T, o *office) {
		queue, d := o.queue("LASER", Settings{Output: "station:7"}), &dosStation{}
		o.start()
		d.connect(o, queue)
		for output, want := range map[string]bool{"station:7": true, "STATION:a:07": true, "station:B:7": false, "station:8": false, "dir:7": false} {
			o.setOutput(queue, output)
			equal(t, output, o.scheduler.Admits(o.printerOf(queue), stationAddress), want)
		}
		o.setOutput(queue, "station:8")
		o.submit(queue, "secret")
		pass(time.Hour)
		equal(t, "printed", d.printed(), "")
		err := o.scheduler.Eject(t.Context(), o.printerOf(queue))
		refuses(t, err, printers.ErrNotConnected)
		contains(t, err.Error(), "run SPRINTER")
	})
	for _, bad := range []string{"station:", "station:xyz", "station:1:", "station::1", "station:1234567890123", "station:1:2:3"} {
		if (Settings{Output: bad}).Validate() == nil {
			t.Errorf("%s is taken", bad)
		}
	}
}
