package realclients

import (
	"encoding/binary"
	"strings"
	"testing"

	"ncpd/internal/lab/dostest"
	"ncpd/ncp/client"
)

// seatClerks gives connection 1 to ALICE and 2 to BOB. Both have STOCK.DBF and the semaphore SEATS
// open. ALICE has locked record 3. BOB has locked record 5 and those from 100 to 139, which
// take a second page, and also has NOTES.TXT and the semaphore PRINTER.
func seatClerks(o *office) {
	o.removeOurPrograms()
	o.ncpd("user", "add", "BOB", "--password", "BUILDER")
	o.ncpd("trustee", "grant", "SYS:PUBLIC", "EVERYONE", "RWF")
	o.put("PUBLIC/STOCK.DBF", nil, helloTime)
	o.put("PUBLIC/NOTES.TXT", nil, helloTime)
	call := func(conn *client.Conn, function uint8, fields string) string {
		reply, err := conn.Call(o.Context(), function, 0, []byte(fields))
		o.check(err)
		return string(reply)
	}
	seat := func(name, password string, records ...uint32) *client.Conn {
		const clipperLocks = 1_000_000_000 // it locks one byte, this far past the record's number
		conn := o.login(client.User(name), password)
		handle := call(conn, 76, "\x00\x06\x03\x14SYS:PUBLIC/STOCK.DBF")[:6]
		for _, record := range records {
			call(conn, 26, "\x01"+handle+string(binary.BigEndian.AppendUint32(nil, clipperLocks+record))+"\x00\x00\x00\x01\x00\x00")
		}
		call(conn, 32, "\x05\x05SEATS")
		return conn
	}
	seat("ALICE", "WONDER", 3)
	records := []uint32{5}
	for record := range uint32(40) {
		records = append(records, 100+record)
	}
	bob := seat("BOB", "BUILDER", records...)
	call(bob, 76, "\x00\x06\x09\x14SYS:PUBLIC/NOTES.TXT")
	call(bob, 32, "\x01\x07PRINTER")
}

func TestWhoHas(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		seatClerks(o)
		m := o.boot(dostest.Config{Shell: shell, Slow: true, Batch: []string{
			loginSupervisor, mapPublic(shell), `WHOHAS SYS:PUBLIC\STOCK.DBF >COM1`, `WHOHAS G:NOTES.TXT >COM1`, "NOVWHO",
		}})
		out := o.wait(m, "DONE")
		m.Stop()
		o.Log(out)
	})
}

func TestMonitor(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		seatClerks(o)
		m := o.boot(dostest.Config{Shell: shell, Slow: true, Batch: []string{loginSupervisor, "MONITOR"}})
		var screen string
		defer func() { o.Log(screen) }()
		o.await("MONITOR to show the files", func() bool {
			screen, _ = m.Screen()
			return strings.Contains(screen, "NOTES")
		})
	})
}
