package main

import (
	"errors"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"ncpd/internal/operate/admin"
	"ncpd/ncp"
	"ncpd/ncp/client"
)

func TestAJobServerCharges(t *testing.T) {
	s, ctx, alice := newSite(t), t.Context(), client.User("alice")
	gives := func(want, got error) {
		t.Helper()
		if !errors.Is(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
	s.run("user add ALICE --password X")
	s.run("printserver add PS1 --password X")
	s.fails("ncpd accounting on", "accounting grant PS1")
	s.fails("ncpd accounting on", "accounting set ALICE --balance 1")
	s.serve()
	server, err := s.login(client.PrintServer("PS1"), "X")
	check(t, err)
	note := client.Note{Service: ncp.TypePrintServer, CommentType: 0x8000, Comment: "3 pages"}
	gives(ncp.ErrNoAccountRights, server.Charge(ctx, alice, 1, 0, note))
	s.run("accounting on")
	gives(ncp.ErrNoAccountRights, server.Note(ctx, alice, note))
	s.run("accounting grant PS1")
	s.run("user add BOB --password X")
	check(t, server.Hold(ctx, client.User("BOB"), 1_000_000))
	gives(ncp.ErrNoBalance, server.Hold(ctx, client.Group("EVERYONE"), 1))

	s.says("is 100, and the credit limit is -20", "accounting set alice --add 100 --credit-limit=-20")
	s.fails("keep it within", "accounting set alice --add 2147483647")
	check(t, server.Hold(ctx, alice, 70))
	check(t, server.Hold(ctx, alice, 50))
	gives(ncp.ErrCreditLimit, server.Hold(ctx, alice, 1))
	check(t, server.Charge(ctx, alice, 60, 70, note))
	if a, err := server.Account(ctx, alice); err != nil || a.Balance != 40 || a.CreditLimit != -20 || len(a.Holds) != 1 || a.Holds[0].Amount != 50 {
		t.Fatalf("the account is %+v, %v", a, err)
	}
	gives(ncp.ErrCreditLimit, server.Charge(ctx, alice, 61, 0, note))
	gives(ncp.ErrFailure, server.Charge(ctx, alice, math.MaxInt32, 0, note))
	check(t, server.Charge(ctx, alice, -1, 0, client.Note{Comment: "\x00\x1B"}))
	check(t, server.Note(ctx, client.Group("EVERYONE"), client.Note{Comment: "jam"}))

	second, err := s.login(client.PrintServer("PS1"), "X")
	check(t, err)
	held := func() int64 { return decoded[admin.AccountingInfo](s, "accounting show --json").Balances[1].Held }
	check(t, server.Close())
	before := held()
	check(t, second.Close())
	if before != 50 || held() != 0 {
		t.Errorf("%d is held while the server has a login, and %d after its last", before, held())
	}

	_ = s.stop(os.Kill)
	s.run("user remove BOB")
	got := strings.Join(strings.Fields(s.run("accounting ledger")), " ")
	for _, entry := range []string{"PS1 ALICE 60 40 3 pages", "61 -21 (past the limit)", "-1 -20 001b", "PS1 EVERYONE jam"} {
		if !strings.Contains(got, entry) {
			t.Errorf("%q is not in %q", entry, got)
		}
	}
	tomorrow := time.Now().AddDate(0, 0, 2).Format(time.DateOnly)
	s.says("No charges", "accounting ledger --since "+tomorrow)
	s.says("No charges", "accounting ledger SUPERVISOR")
	s.fails("2026-12-31", "accounting purge --before yesterday")
	s.says("Deleted 0 ", "accounting purge --before 2001-01-01")
	s.says("Deleted 4 ", "accounting purge --before "+tomorrow)
	s.run("accounting off")
	if info := decoded[admin.AccountingInfo](s, "accounting show --json"); info.On || info.Entries != 0 || info.Balances[1].Balance != -20 {
		t.Errorf("at the end: %+v", info)
	}
}
