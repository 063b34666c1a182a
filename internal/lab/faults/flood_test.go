package faults

import (
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ipx"
	"ncpd/ncp"
	"ncpd/ncp/client"
	"ncpd/ncp/ncptest"
)

// A flooded server is in this process, where its memory can be weighed, and
// under fake time, which fails a test that leaves a goroutine behind.
type flooded struct {
	*testing.T
	server *ncptest.Server
	conn   *client.Conn // SUPERVISOR's
	queue  *client.Queue
	link   ipx.Link
}

type byteCount struct{ atomic.Int64 }

func (c *byteCount) Write(p []byte) (int, error) {
	c.Add(int64(len(p)))
	return len(p), nil
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func sizeOf(t testing.TB, dir string) (size int64) {
	check(t, filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	}))
	return size
}

// send sends a packet that claims to come from any station.
func (f flooded) send(from ipx.Addr, to ipx.Socket, payload []byte) {
	server := f.conn.Server().Addr
	if server.Socket = to; to != ipx.SocketNCP {
		server.Network, server.Node = 0, ipx.Broadcast
	}
	check(f, f.link.Write(ipx.AppendPacket(nil, 0, from, server, payload), ipx.Hop{Framing: f.conn.Server().Framing, Node: ipx.Broadcast}))
	synctest.Wait()
}

// untilRefused makes a request until it gets the code, which must be after so many.
func (f flooded) untilRefused(limit int, want ncp.Code, request func(n int) error) {
	f.Helper()
	for n := range limit + 100 {
		if err := request(n); n < limit && err != nil || n >= limit && codeOf(err) != want {
			f.Fatalf("request %d of %d allowed: %v", n+1, limit, err)
		}
	}
}

func (f flooded) call(function, subfunction uint8, fields ...any) error {
	_, err := call(f, f.conn, function, subfunction, fields...)
	return err
}

const kib, mib = 1 << 10, 1 << 20

// The limits are those of docs/reliability.md.
var floods = []struct {
	name              string
	memory, disk, log int64
	flood             func(flooded)
}{
	{"connections", 12 * mib, 0, kib, func(f flooded) {
		for n := range 5000 {
			f.send(ipx.Addr{Node: f.link.Node(), Socket: ipx.Socket(0x4000 + n)}, ipx.SocketNCP, append(ncp.AppendHeader(nil, ncp.CreateConnection, 0, 0xFFFF, 1), 0))
		}
		if info, err := call(f, f.conn, 23, 17); err != nil || int(info[52])<<8|int(info[53]) != 1000 {
			f.Errorf("the table is not full: %x, %v", info, err)
		}
	}},
	{"services and routes", 16 * mib, 0, 64 * kib, func(f flooded) {
		for n := range 3000 {
			var services []ipx.Service
			var routes []ipx.Route
			for i := range 7 {
				network := ipx.Network(0x1000 + n*7 + i)
				routes = append(routes, ipx.Route{Network: network, Hops: 1, Ticks: 2})
				services = append(services, ipx.Service{Type: 0x47, Name: fmt.Sprint("SERVICE", network), Addr: ipx.Addr{Network: network, Node: ipx.InternalNode, Socket: 0x8060}, Hops: 1})
			}
			f.send(ipx.Addr{Node: f.link.Node(), Socket: ipx.SocketRIP}, ipx.SocketRIP, ipx.AppendRIPResponse(nil, routes...))
			f.send(ipx.Addr{Node: f.link.Node(), Socket: ipx.SocketSAP}, ipx.SocketSAP, ipx.AppendSAPResponse(nil, ipx.SAPGeneralResponse, services...))
		}
		time.Sleep(10 * time.Second)
		if learned, err := f.conn.Objects(f.Context(), client.Name{Type: 0x47, Name: "*"}); err != nil || len(learned) < 4000 || len(learned) > 4096+1 { // with its own
			f.Errorf("%d services were learned: %v", len(learned), err)
		}
	}},
	{"bad packets", 4 * mib, mib, 64 * kib, func(f flooded) {
		source := rand.NewChaCha8([32]byte{})
		random, noise := rand.New(source), make([]byte, 300)
		for range 20_000 {
			_, _ = source.Read(noise)
			copy(noise, [][]byte{nil, {0, 1}, {0, 2}, {0x22, 0x22}, {0x77, 0x77}}[random.IntN(5)])
			socket := []ipx.Socket{ipx.SocketNCP, ipx.SocketRIP, ipx.SocketSAP, 0x4001, 0x455}[random.IntN(5)]
			f.send(ipx.Addr{Network: ipx.Network(random.IntN(3)), Node: ipx.Node(noise[290:]), Socket: socket}, socket, noise[:random.IntN(len(noise))])
		}
	}},
	{"jobs", 2 * mib, 2 * mib, kib, func(f flooded) {
		f.untilRefused(250, ncp.ErrQueueFull, func(int) error {
			_, err := f.queue.Submit(f.Context(), ncp.NewTicket(""), strings.NewReader(strings.Repeat("x", 1000)))
			return err
		})
	}},
	{"handles", mib, 0, kib, func(f flooded) {
		f.untilRefused(1000, ncp.ErrOutOfHandles, func(int) error { return openForReading(f, f.conn, "SYS:LOGIN/README") })
		f.untilRefused(254, ncp.ErrOutOfDirHandles, func(int) error { return f.call(22, 18, 0, 0, "SYS:LOGIN") })
	}},
	{"locks", 32 * mib, 0, kib, func(f flooded) {
		f.untilRefused(1000, ncp.ErrNoMemory, func(n int) error { return f.call(32, 0, 1, fmt.Sprint(n)) })
		f.untilRefused(50_000, ncp.ErrNoMemory, func(n int) error { return f.call(9, 0, 1, uint16(0), fmt.Sprintf("%0100d", n)) })
	}},
	{"log lines", mib, 0, 512 * kib, func(f flooded) {
		for range 10_000 {
			check(f, f.call(21, 9, strings.Repeat("x", 255)))
			_ = f.call(23, 20, uint16(ncp.TypeUser), "NOBODY", "GUESS") // refused, and logged
		}
	}},
}

func TestFloodsStayWithinLimits(t *testing.T) {
	for _, c := range floods {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir, logged := t.TempDir(), &byteCount{}
				server, err := ncptest.Start(ncptest.Options{Dir: dir, Log: slog.New(slog.NewTextHandler(logged, nil))})
				check(t, err)
				defer func() { check(t, server.Close()) }()
				check(t, server.AddQueue("LASER"))
				check(t, os.WriteFile(filepath.Join(server.SYS(), "LOGIN/README"), nil, 0o600))
				station, f := client.New(server.Link()), flooded{T: t, server: server, link: server.Link()}
				defer station.Close()
				defer f.link.Close()
				f.conn, f.queue = login(t, station, client.User("SUPERVISOR"), ncptest.SupervisorPassword)

				memory, disk, log := liveHeap(), sizeOf(t, dir), logged.Load()
				c.flood(f)
				memory, disk, log = liveHeap()-memory, sizeOf(t, dir)-disk, logged.Load()-log
				t.Logf("memory %d KiB, disk %d KiB, log %d bytes", memory/kib, disk/kib, log)
				if memory > c.memory || disk > c.disk || log > c.log {
					t.Error("which is past a limit")
				}
				// Whoever was logged in still is, and a newcomer gets in.
				check(t, f.call(23, 200))
				login(t, station, client.User("SUPERVISOR"), ncptest.SupervisorPassword)
			})
		})
	}
}
