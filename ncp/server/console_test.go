package server

import (
	"testing"
	"testing/synctest"

	"ncpd/ncp"
)

func TestConsoleOperator(t *testing.T) {
	r := newRig(t)
	boss, alice, bob := r.login("SUPERVISOR"), r.login("ALICE"), r.login("BOB")
	alice.want(ncp.ErrNoConsoleRights, alice.code(23, 203))
	boss.must(23, 65, ncp.TypeFileServer, "TEST", "OPERATORS", ncp.TypeUser, "ALICE")
	alice.must(23, 203)
	bob.wantHex("00", 23, 205)
	r.attach().wantLogin(ncp.ErrLoginsDisabled, "BOB", "BOB")
	r.login("ALICE").must(23, 204)
	r.login("BOB").wantHex("01", 23, 205)

	alice.must(23, 253, 1, le32(bob.number), "Only you")
	alice.must(23, 209, 0, "Everybody")
	equal(t, "first", bob.must(21, 1)[1:], []byte("Only you"))
	equal(t, "the supervisor's", boss.must(21, 1)[1:], []byte("Everybody"))
	alice.want(ncp.ErrNoConsoleRights, alice.code(23, 210, int(bob.number)))
	alice.want(ncp.ErrNoConsoleRights, alice.code(23, 211, 1))
}

func TestClearingAStationFreesItsLocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clerks(t, 3)
		dead, waiter, boss := c[0], c[1], c[2]
		dead.want(0, dead.lock(exclusive, 0, 1, 0))
		result := waiter.begin(26, exclusive, waiter.file, uint32(0), uint32(1), uint16(1000))
		boss.must(23, 254, le32(dead.number))
		waiter.want(0, result())
		boss.want(ncp.ErrBadStation, boss.code(23, 210, int(dead.number)))
		boss.must(23, 210, int(boss.number))
		for _, gone := range []clerk{dead, boss} {
			if _ = gone.code(20); gone.status != ncp.StatusBadConnection {
				t.Errorf("connection %d is still there", gone.number)
			}
		}
	})
}

func TestDownServer(t *testing.T) {
	boss, downs := clerks(t, 1)[0], 0
	boss.rig.config.Down = func() { downs++ }
	boss.want(ncp.ErrFailure, boss.code(23, 211, 0))
	boss.must(23, 211, 0xFF)
	boss.must(66, 0, boss.file)
	if boss.must(23, 211, 0); downs != 2 {
		t.Errorf("taken down %d times", downs)
	}
}

func TestSerialNumber(t *testing.T) {
	r := newRig(t)
	r.config.SerialNumber = 0x01234567
	s := r.login("ALICE")
	s.wantHex("01234567 0000", 23, 18)
	s.must(23, 12, uint32(0x01234567))
	s.want(ncp.ErrFailure, s.code(23, 12, uint32(1)))
}
