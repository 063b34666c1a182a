package accounting

import (
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/bindery"
	"ncpd/internal/store"
	"ncpd/ncp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var boss = bindery.Ref{Type: ncp.TypeUser, Name: bindery.NameOf("SUPERVISOR")}

// newBooks gives SUPERVISOR a balance, and returns one more account server than may hold it.
func newBooks(t *testing.T) (books *Books, servers []ncp.ObjectID) {
	s, err := store.Open(filepath.Join(t.TempDir(), "db"), time.Second, slog.New(slog.DiscardHandler))
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	b, err := bindery.Open(s, "SRV", 437)
	check(t, err)
	books, err = Open(s, b)
	check(t, err)
	check(t, b.Change(ncp.Supervisor, func(e bindery.Editor) error {
		for i := range MaxHolds + 1 {
			ref := bindery.Ref{Type: ncp.TypeJobServer, Name: bindery.NameOf(fmt.Sprint("S", i))}
			id, err := e.Create(ref, 0, 0x31)
			check(t, errors.Join(err, e.Enlist(b.Server().Ref(), Servers, 0x31, ref)))
			servers = append(servers, id)
		}
		return Edit(e, boss, func(*Account) error { return nil })
	}))
	return books, servers
}

func TestHoldsAreBounded(t *testing.T) {
	books, servers := newBooks(t)
	for _, server := range servers[1:] {
		check(t, books.Hold(server, boss, 1))
	}
	if err := books.Hold(servers[0], boss, 1); !errors.Is(err, ncp.ErrTooManyHolds) {
		t.Fatalf("one too many: %v", err)
	}
	check(t, books.Charge(servers[0], Remark{Client: boss}, 1, 1))
	check(t, books.Hold(servers[1], boss, 0))
	check(t, books.Hold(servers[0], boss, 1))
}

func TestHoldsGoWithTheRightToCharge(t *testing.T) {
	books, servers := newBooks(t)
	check(t, errors.Join(books.Hold(servers[0], boss, 1), books.Hold(servers[1], boss, 2)))
	server, set := books.bindery.Server().Ref(), bindery.NameOf(Servers)
	check(t, books.bindery.Change(ncp.Supervisor, func(e bindery.Editor) error {
		return e.RemoveMember(server, set, bindery.Ref{Type: ncp.TypeJobServer, Name: bindery.NameOf("S0")})
	}))
	if holds := books.Holds(ncp.Supervisor); len(holds) != 1 || holds[0].Server != servers[1] {
		t.Fatalf("after a revocation: %v", holds)
	}
	check(t, books.bindery.Change(ncp.Supervisor, func(e bindery.Editor) error { return e.DeleteProperty(server, set) }))
	if holds := books.Holds(ncp.Supervisor); len(holds) != 0 {
		t.Fatalf("with accounting off: %v", holds)
	}
}

func TestAHoldThatWaitsForACommitGoesWithTheRightToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		books, servers := newBooks(t)
		written, writeAll := make(chan struct{}), books.store.WriteAll
		books.store.WriteAll = func(batch []*store.Tx) error {
			<-written
			return writeAll(batch)
		}
		turnOff := func(e bindery.Editor) error {
			return e.DeleteProperty(books.bindery.Server().Ref(), bindery.NameOf(Servers))
		}
		errs := make(chan error)
		for _, call := range []func() error{
			func() error { return books.Charge(servers[0], Remark{Client: boss}, 1, 0) },
			func() error { return books.Hold(servers[1], boss, 2) }, // it rests on the new balance
			func() error { return books.bindery.Change(ncp.Supervisor, turnOff) },
		} {
			go func() { errs <- call() }()
			synctest.Wait()
		}
		close(written)
		check(t, errors.Join(<-errs, <-errs, <-errs))
		if holds := books.Holds(ncp.Supervisor); len(holds) != 0 {
			t.Fatalf("with accounting off: %v", holds)
		}
	})
}

func TestChargesAtOnceAllCountAndAFullLedgerTakesNone(t *testing.T) {
	defer func(usual uint64) { MaxEntries = usual }(MaxEntries)
	MaxEntries = 100
	books, servers := newBooks(t)
	var charging sync.WaitGroup
	for i := range 130 {
		charging.Go(func() {
			if err := books.Charge(servers[i%len(servers)], Remark{Client: boss}, 3, 0); err != nil && !errors.Is(err, ncp.ErrDiskFull) {
				t.Error(err)
			}
		})
	}
	charging.Wait()
	var last Entry
	check(t, books.Each(func(e Entry) bool {
		if e.Number != last.Number+1 || e.Balance != last.Balance-3 {
			t.Errorf("%+v follows %+v", e, last)
		}
		last = e
		return true
	}))
	if account, err := books.Status(servers[0], boss); err != nil || account.Balance != -300 || last.Balance != -300 {
		t.Errorf("the balance is %d, and the ledger ends with %d: %v", account.Balance, last.Balance, err)
	}
	_, err := books.Purge(time.Now().Add(time.Hour))
	check(t, errors.Join(err, books.Note(servers[0], Remark{Client: boss})))
}
