package server

import (
	"fmt"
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
	file := s.createPath("SYS:PAY.DBF")
	s.want(0, s.writeText(file, 16, "hunter2"))
	s.must(17, 0, "hunter2")
	s.want(ncp.ErrNoSuchObject, s.code(23, 53, ncp.TypeUser, "NEW\nLINE"))
	s.want(ncp.ErrUnknownCall, s.code(87, 99))
	got := log.String()
	for _, want := range []string{
		`request="23/24 Log in (keyed) 0001 'SUPERVISOR'" result=ok`,
		fmt.Sprintf(`request="73 Write to a file 00 %X 00000010 0007" result=ok`, file),
		`'NEW\nLINE'" result="no such object (NetWare code FC)"`,
		`request=87/99`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in:\n%s", want, got)
		}
	}
	if strings.Count(got, "msg=call") != 9 || strings.Contains(got, "hunter2") || strings.Contains(got, "'supervisor'") {
		t.Errorf("the trace is:\n%s", got)
	}
}

func TestOnlyARefusedLoginIsRecordedAsOne(t *testing.T) {
	r := newRig(t)
	r.config.Gate.Lockout.Failures = 0
	var log strings.Builder
	r.config.Log = slog.New(slog.NewTextHandler(&log, nil))
	for _, clearTextAllowed := range []bool{false, true} {
		r.config.AllowUnencryptedPasswords = clearTextAllowed
		for subfunction, want := range map[int]string{20: "login", 24: "login", 63: "password check", 74: "password check", 64: "password change", 75: "password change"} {
			s := r.attach()
			log.Reset()
			switch isKeyed := subfunction == 24 || subfunction > 70; {
			case isKeyed:
				s.want(ncp.ErrFailure, s.code(23, subfunction, s.proof("ALICE", "WRONG"), ncp.TypeUser, "ALICE", make([]byte, 17)))
			case clearTextAllowed:
				s.want(ncp.ErrFailure, s.code(23, subfunction, ncp.TypeUser, "ALICE", "WRONG", "NEW"))
			default:
				s.want(ncp.ErrUnencryptedPassword, s.code(23, subfunction, ncp.TypeUser, "ALICE", "WRONG", "NEW"))
			}
			if got := log.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, `msg="`+want+` refused" name=ALICE`) {
				t.Errorf("23/%d is logged as:\n%s", subfunction, got)
			}
			c := r.connection(uint32(s.number))
			if got := c.report(); (got.Refusal != nil) != (want == "login") || (got.RefusedName == "ALICE") != (want == "login") {
				t.Errorf("after 23/%d the station's refused login is %q, %v", subfunction, got.RefusedName, got.Refusal)
			}
			if s.want(0, s.tryLogin(ncp.TypeUser, "BOB", "BOB")); c.report().Refusal != nil {
				t.Error("a refusal outlasts a login")
			}
		}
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
		if locks.Count != 2 || locks.ByCode[ncp.ErrTimeout] != 1 || locks.Within[time.Second] != 1 || locks.Total != 91*(65536*time.Second/1193182) {
			t.Errorf("stats %+v", locks)
		}
	})
}
