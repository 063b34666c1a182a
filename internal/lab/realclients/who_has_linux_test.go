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
		o.shows(out, "In Use: 2", "Connection: 1 xx----- -x-- -- (ALICE) [1000000003-1000000004] Connection: 2 xx----- -x-- -- (BOB) [1000000005-1000000006]",
			"In Use: 1", "Deny write: 1", "Connection: 2 x--x--- ---x -- (BOB)")
		// NOVLIB leaves each name's length in a path, where a backslash belongs.
		const stock, notes = "SYS:\x06PUBLIC\x09STOCK.DBF", "SYS:\x06PUBLIC\x09NOTES.TXT"
		o.shows(out, "user 1=1 user 2=2 user 3=-1 idle=-1", "files of 1="+stock+" files of 2="+stock+" "+notes,
			"record 2=0 record 3=1 record 4=0 record 5=2 record 6=0 record 139=2", "seats=2 first seat=1 second seat=2",
			"semaphores of 1=1 semaphores of 2=2 first name=SEATS second name=PRINTER third name= task=1")
	})
}

func TestMonitor(t *testing.T) {
	forEachShell(t, func(o *office, shell dostest.Shell) {
		seatClerks(o)
		m := o.boot(dostest.Config{Shell: shell, Slow: true, Batch: []string{loginSupervisor, "MONITOR"}})
		var screen string
		o.await("MONITOR to show the stations", func() bool {
			var err error
			screen, err = m.Screen()
			o.check(err)
			return strings.Contains(screen, "3 SUPERVISOR")
		})
		m.Stop()
		o.shows(screen, "1 ALICE STOCK.DBF 2 BOB STOCK.DBF NOTES.TXT 3 SUPERVISOR")
	})
}
