package spx_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/internal/spx"
	"ncpd/internal/spx/spxtest"
	"ncpd/ipx"
)

// A network stands in for the router. It loses, doubles and delays that part of the packets, each way.
type network struct {
	listener *spx.Listener
	handler  func(ipx.Station, []byte)
	trouble  float64

	mu      sync.Mutex
	random  *rand.Rand
	inboxes map[ipx.Station]chan []byte
}

func inFakeTime(t *testing.T, test func(*testing.T, *network)) {
	synctest.Test(t, func(t *testing.T) {
		n := &network{random: rand.New(rand.NewPCG(1, 2)), inboxes: map[ipx.Station]chan []byte{}}
		n.listener = spx.Listen(n, 0x8060)
		defer n.listener.Close()
		test(t, n)
	})
}

func (n *network) Handle(_ ipx.Socket, handler func(ipx.Station, []byte)) { n.handler = handler }

func (n *network) inbox(of ipx.Station) chan []byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.inboxes[of] == nil {
		n.inboxes[of] = make(chan []byte, 64)
	}
	return n.inboxes[of]
}

func (n *network) carry(deliver func()) {
	if n.trouble == 0 {
		deliver()
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for range 2 {
		delay := time.Millisecond
		if n.random.Float64() < n.trouble {
			delay = time.Duration(n.random.IntN(2000)) * time.Millisecond
		}
		if n.random.Float64() >= n.trouble {
			time.AfterFunc(delay, deliver)
		}
		if n.random.Float64() >= n.trouble {
			return
		}
	}
}

func (n *network) Send(to ipx.Station, _ ipx.Socket, _ uint8, payload []byte) {
	inbox := n.inbox(to)
	n.carry(func() {
		select {
		case inbox <- payload:
		default:
		}
	})
}

func station(node int) ipx.Station {
	return ipx.Station{Addr: ipx.Addr{Network: 1, Node: ipx.Node{4: byte(node >> 8), 5: byte(node)}, Socket: 0x4010}}
}

func (n *network) connect(t *testing.T) (*spxtest.Conn, net.Conn) {
	t.Helper()
	from := station(1)
	client, err := spxtest.Dial(spxtest.Wire{Send: func(p []byte) { n.carry(func() { n.handler(from, p) }) }, Received: n.inbox(from)}, 77)
	if err != nil {
		t.Fatal(err)
	}
	server, _ := n.listener.Accept()
	return client, server
}

// ask sends a packet, and returns the headers of what has come back.
func (n *network) ask(from ipx.Station, h spx.Header, data string) (answers []spx.Header) {
	n.handler(from, h.Packet([]byte(data)))
	return n.sent(from)
}

func (n *network) sent(to ipx.Station) (headers []spx.Header) {
	for inbox := n.inbox(to); len(inbox) > 0; {
		h, _, _ := spx.Parse(<-inbox)
		headers = append(headers, h)
	}
	return headers
}

var request = spx.Header{Control: spx.System | spx.SendAck, Source: 77, Destination: spx.NoID}

func message(i int) []byte { return bytes.Repeat([]byte{byte(i)}, i%(spx.MaxMessage+1)) }

func TestMessagesArriveWholeOnceAndInOrder(t *testing.T) {
	// The longest run passes the point where sequence numbers wrap round.
	for trouble, count := range map[float64]int{0: 70_000, 0.05: 2000, 0.2: 600} {
		inFakeTime(t, func(t *testing.T, n *network) {
			n.trouble = trouble
			client, server := n.connect(t)
			client.Buffers = 3
			go func() {
				defer server.Close()
				buffer := make([]byte, spx.MaxMessage)
				for i := range count {
					if size, err := server.Read(buffer); err != nil || !bytes.Equal(buffer[:size], message(i)) {
						t.Errorf("trouble %v: the server's message %d has %d bytes, %v", trouble, i, size, err)
						return
					}
				}
				for i := range count {
					if _, err := server.Write(message(i)); err != nil {
						t.Errorf("trouble %v: %v", trouble, err)
						return
					}
				}
			}()
			for i := range count {
				if err := client.Write(message(i)); err != nil {
					t.Fatalf("trouble %v: %v", trouble, err)
				}
			}
			for i := range count {
				if got, err := client.Read(time.Minute); err != nil || !bytes.Equal(got, message(i)) {
					t.Fatalf("trouble %v: the station's message %d has %d bytes, %v", trouble, i, len(got), err)
				}
			}
			if _, err := client.Read(time.Minute); !errors.Is(err, io.EOF) {
				t.Errorf("trouble %v: at the end: %v", trouble, err)
			}
			time.Sleep(time.Minute) // for the late packets
		})
	}
}

func TestTheWireIsAsIPXODIExpects(t *testing.T) {
	inFakeTime(t, func(t *testing.T, n *network) {
		from := station(1)
		spxII := request
		spxII.Control = 0xCC
		id := n.ask(from, spxII, "")[0].Source
		server, _ := n.listener.Accept()
		ours := func(control, datastream uint8, sequence, acknowledge, allocation uint16) []spx.Header {
			return []spx.Header{{Control: control, Datastream: datastream, Source: id, Destination: 77, Sequence: sequence, Acknowledge: acknowledge, Allocation: allocation}}
		}
		theirs := func(control, datastream uint8, sequence uint16) spx.Header {
			return spx.Header{Control: control, Datastream: datastream, Source: 77, Destination: id, Sequence: sequence}
		}
		expect := func(what string, got, want []spx.Header) {
			if !slices.Equal(got, want) {
				t.Errorf("%s: got %+v, want %+v", what, got, want)
			}
		}
		expect("a repeated request", n.ask(from, request, ""), ours(0x80, 0, 0, 0, 3))
		expect("another node's", n.ask(station(2), theirs(0x40, 0, 0), "x"), nil)
		expect("data", n.ask(from, theirs(0x40, 0, 0), "a"), ours(0x80, 0, 0, 1, 3))
		expect("again", n.ask(from, theirs(0x40, 0, 0), "a"), ours(0x80, 0, 0, 1, 3))
		expect("after a gap", n.ask(from, theirs(0x40, 0, 2), "x"), ours(0x80, 0, 0, 1, 3))
		for sequence := range uint16(3) {
			expect("data that asks for nothing", n.ask(from, theirs(0, 0, 1+sequence), "b"), nil)
		}
		expect("past the window", n.ask(from, theirs(0x40, 0, 4), "x"), ours(0x80, 0, 0, 4, 3))
		if _, err := server.Read(nil); !errors.Is(err, io.ErrShortBuffer) {
			t.Errorf("a short buffer: %v", err)
		}
		_, _ = server.Read(make([]byte, 9))
		expect("after a read", n.sent(from), ours(0x80, 0, 0, 4, 4))
		expect("a termination", n.ask(from, theirs(0x40, 0xFE, 4), ""), ours(0x10, 0xFF, 0, 5, 5))
		expect("again", n.ask(from, theirs(0x40, 0xFE, 4), ""), ours(0x10, 0xFF, 0, 5, 5))
		expect("a probe afterwards", n.ask(from, theirs(0xC0, 0, 5), ""), nil)
		if rest, err := io.ReadAll(server); string(rest) != "bbb" || err != nil {
			t.Errorf("what was unread is %q, %v", rest, err)
		}
	})
}

func TestAClosedWindowIsWaitedOut(t *testing.T) {
	inFakeTime(t, func(t *testing.T, n *network) {
		client, server := n.connect(t)
		go func() {
			for _, text := range []string{"first", "second"} {
				_, _ = server.Write([]byte(text))
			}
		}()
		client.Idle(time.Hour)
		first, _ := client.Read(time.Second)
		second, _ := client.Read(time.Second)
		if string(first)+string(second) != "firstsecond" {
			t.Errorf("got %q and %q", first, second)
		}
	})
}

func TestASilentStationIsGivenUp(t *testing.T) {
	for written, want := range map[bool]time.Duration{false: 30 * time.Second, true: 18750 * time.Millisecond} {
		inFakeTime(t, func(t *testing.T, n *network) {
			client, server := n.connect(t)
			client.Idle(time.Hour)
			if err := client.Write(nil); err != nil {
				t.Fatalf("an idle connection did not last: %v", err)
			}
			start := time.Now()
			if written {
				_, _ = server.Write([]byte("a"))
			}
			if _, err := io.ReadAll(server); !errors.Is(err, spx.ErrLost) || time.Since(start) != want {
				t.Errorf("written %v: got %v after %v", written, err, time.Since(start))
			}
		})
	}
}

func TestDeadlinesAndClosing(t *testing.T) {
	inFakeTime(t, func(t *testing.T, n *network) {
		client, server := n.connect(t)
		_, _ = server.Write([]byte("fills the window"))
		_ = server.SetDeadline(time.Now().Add(time.Second))
		_, readErr := server.Read(nil)
		_, writeErr := server.Write(nil)
		_, longErr := server.Write(make([]byte, spx.MaxMessage+1))
		if !errors.Is(readErr, os.ErrDeadlineExceeded) || !errors.Is(writeErr, os.ErrDeadlineExceeded) || !errors.Is(longErr, spx.ErrTooLong) {
			t.Errorf("got %v, %v and %v", readErr, writeErr, longErr)
		}
		_ = server.SetDeadline(time.Time{})
		_, _ = client.Read(time.Second)
		time.AfterFunc(time.Second, func() { n.listener.Close() })
		_, readErr = server.Read(nil)
		_, acceptErr := n.listener.Accept()
		_, clientErr := client.Read(time.Second)
		if !errors.Is(readErr, net.ErrClosed) || !errors.Is(acceptErr, net.ErrClosed) || !errors.Is(clientErr, io.EOF) {
			t.Errorf("got %v, %v and %v", readErr, acceptErr, clientErr)
		}
	})
}

func TestTablesAreBounded(t *testing.T) {
	inFakeTime(t, func(t *testing.T, n *network) {
		client, server := n.connect(t)
		_ = client.Write(nil)
		go func() {
			for err := error(nil); err == nil; {
				_, err = n.listener.Accept()
			}
		}()
		answered := func(node, id int) bool {
			synctest.Wait()
			h := request
			h.Source = uint16(id)
			return len(n.ask(station(node), h, "")) > 0
		}
		for id := range 20 {
			if answered(2, id) != (id < 16) {
				t.Fatalf("request %d of one node", id)
			}
		}
		for node := 3; node < 3000; node++ {
			if !answered(node, 1) {
				t.Fatalf("node %d is kept out by silent ones", node)
			}
		}
		if _, err := server.Write(nil); err != nil || n.listener.Drops() != 4 {
			t.Errorf("the live connection: %v, with %d drops", err, n.listener.Drops())
		}
	})
}

// FuzzListener sends packets that fit a connection, with pauses, to a server that echoes.
func FuzzListener(f *testing.F) {
	f.Add([]byte{0x40, 0, 0, 0, 3, 0, 0x40, 0, 1, 1, 0xFF, 9, 0xC0, 0, 2, 1, 0, 200, 0x40, 0xFE, 2, 2, 2, 0})
	f.Fuzz(func(t *testing.T, script []byte) {
		inFakeTime(t, func(t *testing.T, n *network) {
			from := station(1)
			n.handler(station(2), script)
			id := n.ask(from, request, "")[0].Source
			go func() {
				for c, err := n.listener.Accept(); err == nil; c, err = n.listener.Accept() {
					go func() { _, _ = io.CopyN(c, c, 20); c.Close() }()
				}
			}()
			number := func(b byte) uint16 { return uint16(int8(b)) }
			echoed := map[uint16]string{}
			for step := range slices.Chunk(script[:len(script)/6*6], 6) {
				h := spx.Header{Control: step[0], Datastream: step[1], Source: 77, Destination: id, Sequence: number(step[2]), Acknowledge: number(step[3]), Allocation: number(step[4])}
				n.handler(from, h.Packet(fmt.Append(nil, h.Sequence)))
				time.Sleep(time.Duration(step[5]) * 50 * time.Millisecond)
				for inbox := n.inbox(from); len(inbox) > 0; {
					if h, data, _ := spx.Parse(<-inbox); h.IsData() {
						echoed[h.Sequence] = string(data)
					}
				}
			}
			for sequence, data := range echoed {
				if want := fmt.Sprint(sequence); len(data) > len(want) || data != want[:len(data)] {
					t.Fatalf("message %d came back as %q", sequence, data)
				}
			}
		})
	})
}
