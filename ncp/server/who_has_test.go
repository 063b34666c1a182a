package server

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ncp"
)

// ledgerEntry returns how the who-has calls name the ledger: a fork, a volume and a number.
func (s *testStation) ledgerEntry() []byte {
	return append([]byte{0}, s.must(23, 244, 0, ledgerPath)...)
}

func TestWhoHasIsForConsoleOperators(t *testing.T) {
	boss := clerks(t, 1)[0]
	alice := boss.rig.login("ALICE")
	for call := 234; call <= 242; call++ {
		alice.want(ncp.ErrNoConsoleRights, alice.code(23, call, make([]byte, 10)))
	}
	boss.must(23, 65, ncp.TypeFileServer, "TEST", "OPERATORS", ncp.TypeUser, "ALICE")
	boss.createPath("SYS:SYSTEM/PAY.DAT")
	if files := alice.must(23, 235, le16(boss.number), le16(0)); string(files[len(files)-7:]) != "PAY.DAT" {
		t.Errorf("an operator without rights is told % X", files)
	}
	for _, call := range []int{234, 235, 237, 239, 241} {
		alice.want(ncp.ErrBadStation, alice.code(23, call, le16(5000), make([]byte, 8)))
	}
	alice.want(ncp.ErrNoSuchVolume, alice.code(23, 236, 0, 9, le32(0), le16(0)))
	alice.want(ncp.ErrBadPath, alice.code(23, 238, 0, 0, le32(0xFFFFFFFF), le16(0)))
}

func TestWhoHasAFile(t *testing.T) {
	c := clerks(t, 2)
	first, second := c[0], c[1]
	ledger := first.ledgerEntry()
	second.must(66, 0, second.file)
	second.task = 7
	second.must(3, 0, logOnly, uint16(0), ledgerPath)
	first.task = 9
	first.openPath(ledgerPath, forReading)
	first.must(3, 0, exclusive, uint16(0), ledgerPath)
	first.wantHex("0000 0300 0200 0200 0100 0000 0000 01 00 0300  0100 0100 02 03 00  0200 0700 04 00 00  0100 0900 07 01 fe", 23, 236, ledger, le16(0))

	parent := first.must(23, 244, 0, "SYS:PUBLIC")[1:]
	rest := fmt.Sprintf("00 %x %x 00 00 0a%x", parent, ledger[2:], "LEDGER.DBF")
	second.wantHex("0000 0200 0100 02 03 00"+rest+"0900 07 01 fe"+rest, 23, 235, le16(first.number), le16(0))
	first.wantHex("0000 0000", 23, 235, le16(second.number), le16(0))
}

func TestWhoHasRecordsAndSemaphores(t *testing.T) {
	c := clerks(t, 2)
	first, second := c[0], c[1]
	ledger := first.ledgerEntry()
	first.task, second.task = 3, 4
	for _, s := range c {
		s.want(0, s.lock(sharedLock, 2, 3, 0))
		s.must(32, 0, 5, "S")
	}
	second.want(0, second.lock(logOnly, 8, 0xFFFFFFFF, 0))
	first.wantHex("0000 0200 0400 02 02000000 05000000  0400 04 08000000 ffffffff", 23, 237, le16(second.number), ledger, le16(0))
	first.wantHex("0000 0300 0200 0200 02000000 05000000 0100 0300 02  0200 0200 02000000 05000000 0200 0400 02"+
		"0100 0000 08000000 ffffffff 0200 0400 04", 23, 238, ledger, le16(0))

	first.must(9, exclusive, uint16(0), "R")
	second.must(9, logOnly, uint16(0), "R")
	first.wantHex("0000 0100 0400 04 0152", 23, 239, le16(second.number), le16(0))
	first.wantHex("0200 0000 01 0000 0200  0100 0300 01  0200 0400 04", 23, 240, le16(0), "R")
	first.wantHex("0000 0100 0200 0500 0400 0153", 23, 241, le16(second.number), le16(0))
	first.wantHex("0000 0200 0500 0200  0100 0300  0200 0400", 23, 242, le16(0), "S")

	second.disconnect()
	first.wantHex("0100 0000 01 0000 0100  0100 0300 01", 23, 240, le16(0), "R")
	first.wantHex("0000 0100 0500 0100  0100 0300", 23, 242, le16(0), "S")
	first.wantHex("0000 0000 0000 0000", 23, 242, le16(0), "NOBODY'S")
}

func TestWhoHasPagesAreOfOneMoment(t *testing.T) {
	c := clerks(t, 2)
	asker, holder := c[0], c[1]
	ledger := asker.ledgerEntry()
	var want, got []uint32
	for offset := range uint32(100) {
		holder.want(0, holder.lock(exclusive, offset, 1, 0))
		want = append(want, offset)
	}
	for next, more := uint16(0), true; more; more = next != 0 {
		page := asker.must(23, 238, ledger, le16(next))
		if len(page) > 512 {
			t.Errorf("a page has %d bytes", len(page))
		}
		next = binary.LittleEndian.Uint16(page)
		for record := range slices.Chunk(page[4:], 17) {
			got = append(got, binary.LittleEndian.Uint32(record[4:]))
		}
		holder.must(31)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the pages have %v", got)
	}
	asker.wantHex("0000 0000", 23, 238, ledger, le16(0))
	asker.wantHex("0000 0000", 23, 238, ledger, le16(0xFFFF))
}

func TestConnectionsTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clerks(t, 2)
		asker, other := c[0], c[1]
		other.task = 5
		other.must(34, 1)
		asker.wantHex("00 02 0100 00 0500 01", 23, 234, le16(other.number))
		other.must(34, 2)
		asker.wantHex("00 01 0100 00", 23, 234, le16(other.number))

		asker.want(0, asker.lock(exclusive, 0, 1, 0))
		result := other.begin(26, exclusive, other.file, uint32(0), uint32(1), uint16(10))
		asker.want(ncp.ErrFailure, asker.code(23, 234, le16(other.number)))
		other.want(ncp.ErrTimeout, result())
	})
}

func TestNewLockCallsWaitAndKeepTheirCompletion(t *testing.T) {
	const ticks = uint16(18)
	for name, test := range map[string]struct{ take, log, lockSet []any }{
		"file":     {[]any{105, 0, exclusive, ticks, "SYS:A"}, []any{105, 0, logOnly, ticks, "SYS:A"}, []any{106, ticks}},
		"logical":  {[]any{107, exclusive, ticks, "R"}, []any{107, logOnly, ticks, "R"}, []any{108, 0, ticks}},
		"physical": {[]any{109, exclusive, nil, uint32(2), uint32(3), ticks}, []any{109, logOnly, nil, uint32(2), uint32(3), ticks}, []any{110, 0, ticks}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := clerks(t, 2)
				send := func(s clerk, request []any) ncp.Code {
					fields := slices.Clone(request[1:])
					if at := slices.Index(fields, nil); at >= 0 {
						fields[at] = s.file
					}
					return s.code(uint8(request[0].(int)), fields...)
				}
				began := time.Now()
				c[0].want(0, send(c[0], test.take))
				c[1].want(ncp.ErrTimeout, send(c[1], test.take))
				c[1].want(0, send(c[1], test.log))
				c[1].want(ncp.ErrTimeout, send(c[1], test.lockSet))
				c[1].want(ncp.ErrFailure, c[1].code(112))
				if waited := time.Since(began).Round(time.Second); waited != 2*time.Second {
					t.Errorf("two waits of a second took %v", waited)
				}
				if name == "physical" {
					c[1].want(ncp.ErrRangeLocked, c[1].read(4, 1))
				}
				granted := c[1].begin(uint8(test.lockSet[0].(int)), test.lockSet[1:]...)
				c[0].disconnect()
				c[1].want(0, granted())
				c[1].want(0, c[1].code(112))
				c[1].want(ncp.ErrFailure, c[1].code(112))
			})
		})
	}
}
