package server

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ncp"
)

func TestTraceIsALineACallAndHasNoSecrets(t *testing.T) {
	r := newRig(t)
	var log strings.Builder
	r.config.Trace, r.config.AllowUnencryptedPasswords = true, true
	r.config.Log = slog.New(slog.NewTextHandler(&log, nil))
	s := r.attach()
	s.must(23, 64, ncp.TypeUser, "SUPERVISOR", "supervisor", "hunter2")
	s.want(0, s.tryLogin(ncp.TypeUser, "SUPERVISOR", "hunter2"))
	s.want(0, s.writeText(s.createPath("SYS:PAY.DBF"), 16, "hunter2"))
	s.must(17, 0, "hunter2")
	s.want(ncp.ErrNoSuchObject, s.code(23, 53, ncp.TypeUser, "NEW\nLINE"))
	s.want(ncp.ErrUnknownCall, s.code(87, 6))
	got := log.String()
	for _, want := range []string{
		`request="23/24 Log in (keyed) 0001 'SUPERVISOR'" result=ok`,
		`request="73 Write to a file 00 000001000000 00000010 0007" result=ok`,
		`'NEW\nLINE'" result="no such object (NetWare code FC)"`,
		`request=87/6`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in:\n%s", want, got)
		}
	}
	if strings.Count(got, "msg=call") != 9 || strings.Contains(got, "hunter2") || strings.Contains(got, "'supervisor'") {
		t.Errorf("the trace is:\n%s", got)
	}
}

func TestStats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := clerks(t, 2)
		c[0].want(0, c[0].lock(exclusive, 0, 1, 0))
		c[1].want(ncp.ErrTimeout, c[1].lock(exclusive, 0, 1, 91))
		synctest.Wait()
		stats := c[0].rig.Stats()
		locks := stats[slices.IndexFunc(stats, func(s CallStats) bool { return s.Code == "26" })]
		if locks.Count != 2 || locks.ByCode[ncp.ErrTimeout] != 1 || locks.Within[time.Second] != 1 || locks.Total != 91*tick {
			t.Errorf("stats %+v", locks)
		}
	})
}
