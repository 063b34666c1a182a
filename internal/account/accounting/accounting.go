// Package accounting is NetWare's accounting: balances, which job servers hold and
// charge, and a ledger of their charges and notes. The server charges nothing itself.
//
// Balances are bindery properties, as in NetWare, so programs may read and set them
// there. A refusal is the [ncp.Code] that NetWare would give.
package accounting

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"ncpd/bindery"
	"ncpd/internal/store"
	"ncpd/ncp"
)

const (
	// Servers is the file server's set of those who may charge. Accounting is on while it exists.
	Servers = "ACCOUNT_SERVERS"
	// Unlimited is the credit limit that no balance is below.
	Unlimited = math.MinInt32
	// MaxHolds is how many servers may have a hold on one account.
	MaxHolds = 16

	balanceProperty = "ACCOUNT_BALANCE"
	balanceSecurity = 0x32
)

// An Account is an object's money, in whatever unit the office counts.
type Account struct {
	Balance int32
	Limit   int32 // the lowest that the balance should go
	Holds   []Hold
}

// A Hold is what a server has set aside for work that it has yet to charge. It lasts until that server logs out or may no longer charge.
type Hold struct {
	Server ncp.ObjectID
	Amount int32
	client ncp.ObjectID
}

// Books are all accounts and the ledger.
type Books struct {
	store   *store.Store
	bindery *bindery.Bindery
	holds   store.Value[[]Hold] // in memory only
	span    store.Value[span]
}

// Open reads where the ledger ends.
func Open(s *store.Store, b *bindery.Bindery) (*Books, error) {
	loaded := span{first: 1, next: 1}
	_, err := s.Read(spanBucket, spanKey, loaded.fields)
	books := &Books{store: s, bindery: b, holds: store.NewValue[[]Hold](s, nil), span: store.NewValue(s, loaded)}
	b.OnDelete(func(tx *store.Tx, o bindery.Object) {
		books.release(tx, func(h Hold) bool { return h.client == o.ID })
	})
	b.OnChange(func(tx *store.Tx, _ bindery.Object) { books.releaseRevoked(tx) })
	return books, err
}

// releaseRevoked frees the holds of servers that may no longer charge, and so could never free
// them. A server can have the right through a group, so a change to any object may take it away.
func (b *Books) releaseRevoked(tx *store.Tx) {
	b.release(tx, func(h Hold) bool { return !b.bindery.In(tx, h.Server).BelongsTo(b.bindery.Server().ID, Servers) })
}

func (b *Books) release(tx *store.Tx, which func(Hold) bool) {
	if holds := b.holds.Get(tx); slices.ContainsFunc(holds, which) {
		b.holds.Set(tx, slices.DeleteFunc(slices.Clone(holds), which))
	}
}

// IsOn reports whether the operator has turned accounting on.
func (b *Books) IsOn() bool {
	return !b.bindery.As(ncp.Supervisor).Lacks(b.bindery.Server().ID, Servers)
}

// Read returns an object's balance and limit, or ErrNoBalance.
func Read(v bindery.View, client bindery.Ref) (Account, error) {
	value, _, flags, err := v.Read(client, bindery.NameOf(balanceProperty), 1)
	if errors.Is(err, ncp.ErrNoSuchProperty) || errors.Is(err, ncp.ErrNoSuchSegment) || flags&bindery.Set != 0 {
		err = ncp.ErrNoBalance
	}
	return Account{Balance: int32(binary.BigEndian.Uint32(value[:])), Limit: int32(binary.BigEndian.Uint32(value[4:]))}, err
}

// Edit changes an object's balance and limit. One that has none starts at 0, with unlimited credit.
func Edit(e bindery.Editor, client bindery.Ref, change func(*Account) error) error {
	name := bindery.NameOf(balanceProperty)
	account, err := Read(e.View, client)
	if errors.Is(err, ncp.ErrNoBalance) {
		account = Account{Limit: Unlimited}
		err = e.CreateProperty(client, name, 0, balanceSecurity)
	}
	if err != nil && !errors.Is(err, ncp.ErrPropertyExists) {
		return err
	}
	if err := change(&account); err != nil {
		return err
	}
	value, more, _, _ := e.Read(client, name, 1) // whatever else a program keeps there stays
	binary.BigEndian.PutUint32(value[:], uint32(account.Balance))
	binary.BigEndian.PutUint32(value[4:], uint32(account.Limit))
	return e.Write(client, name, 1, &value, more)
}

// client finds an object for an account server.
func (b *Books) client(tx *store.Tx, server ncp.ObjectID, ref bindery.Ref) (bindery.Object, error) {
	view := b.bindery.In(tx, server)
	if !view.BelongsTo(b.bindery.Server().ID, Servers) {
		return bindery.Object{}, ncp.ErrNoAccountRights
	}
	return view.Find(ref)
}

func (b *Books) account(tx *store.Tx, server ncp.ObjectID, ref bindery.Ref) (bindery.Object, Account, error) {
	o, err := b.client(tx, server, ref)
	if err != nil {
		return o, Account{}, err
	}
	account, err := Read(b.bindery.In(tx, ncp.Supervisor).View, ref)
	account.Holds = b.holdsOn(tx, o.ID)
	return o, account, err
}

// Status returns an account to an account server.
func (b *Books) Status(server ncp.ObjectID, client bindery.Ref) (Account, error) {
	_, account, err := b.account(nil, server, client)
	return account, err
}

// Holds returns those on an account.
func (b *Books) Holds(client ncp.ObjectID) []Hold { return b.holdsOn(nil, client) }

func (b *Books) holdsOn(tx *store.Tx, client ncp.ObjectID) (holds []Hold) {
	for _, h := range b.holds.Get(tx) {
		if h.client == client {
			holds = append(holds, h)
		}
	}
	return holds
}

// Hold adds to what a server has set aside of a balance. An amount of 0 frees it all.
func (b *Books) Hold(server ncp.ObjectID, client bindery.Ref, amount int32) error {
	return b.store.Update(func(tx *store.Tx) error {
		o, account, err := b.account(tx, server, client)
		if err != nil {
			return err
		}
		left := int64(account.Balance) - int64(amount)
		for _, h := range account.Holds {
			left -= int64(h.Amount)
		}
		switch {
		case amount == 0:
			amount = -math.MaxInt32
		case amount > 0 && left < int64(account.Limit):
			return ncp.ErrCreditLimit
		}
		return b.addToHold(tx, server, o.ID, int64(amount))
	})
}

// addToHold drops a hold that comes to nothing or less.
func (b *Books) addToHold(tx *store.Tx, server, client ncp.ObjectID, amount int64) error {
	holds := slices.Clone(b.holds.Get(tx))
	at := slices.IndexFunc(holds, func(h Hold) bool { return h.Server == server && h.client == client })
	isNew := at < 0
	if isNew {
		at, holds = len(holds), append(holds, Hold{Server: server, client: client})
	}
	switch amount += int64(holds[at].Amount); {
	case amount <= 0:
		holds = slices.Delete(holds, at, at+1)
	case isNew && len(b.holdsOn(tx, client)) >= MaxHolds:
		return ncp.ErrTooManyHolds
	case amount > math.MaxInt32:
		return ncp.ErrCreditLimit
	default:
		holds[at].Amount = int32(amount)
	}
	b.holds.Set(tx, holds)
	return nil
}

// HasHolds reports whether a server has set anything aside.
func (b *Books) HasHolds(server ncp.ObjectID) bool {
	return slices.ContainsFunc(b.holds.Get(nil), func(h Hold) bool { return h.Server == server })
}

// ReleaseHolds frees all that a server has set aside.
func (b *Books) ReleaseHolds(server ncp.ObjectID) {
	// This writes nothing, so it fails only once the store has stopped, and holds with it.
	_ = b.store.Update(func(tx *store.Tx) error {
		b.release(tx, func(h Hold) bool { return h.Server == server })
		return nil
	})
}

// Charge takes an amount from a balance and another from the server's hold, and enters that in the ledger, in
// one commit. The work is done by then, so ErrCreditLimit says only that the balance is now below the limit.
func (b *Books) Charge(server ncp.ObjectID, r Remark, amount, cancelled int32) error {
	var entry Entry
	err := b.store.Update(func(tx *store.Tx) error {
		o, account, err := b.account(tx, server, r.Client)
		balance := int64(account.Balance) - int64(amount)
		switch {
		case err != nil:
			return err
		case balance != int64(int32(balance)):
			return ncp.ErrFailure
		}
		entry = Entry{IsCharge: true, Amount: amount, Balance: int32(balance), OverLimit: balance < int64(account.Limit)}
		if err := b.enter(tx, entry, server, o, r); err != nil {
			return err
		}
		if err := b.addToHold(tx, server, o.ID, -int64(max(cancelled, 0))); err != nil {
			return err
		}
		return Edit(b.bindery.In(tx, ncp.Supervisor), r.Client, func(a *Account) error {
			a.Balance = entry.Balance
			return nil
		})
	})
	if err == nil && entry.OverLimit {
		return ncp.ErrCreditLimit
	}
	return err
}

// Note enters a remark in the ledger. Its object needs no balance.
func (b *Books) Note(server ncp.ObjectID, r Remark) error {
	return b.store.Update(func(tx *store.Tx) error {
		o, err := b.client(tx, server, r.Client)
		if err != nil {
			return err
		}
		return b.enter(tx, Entry{}, server, o, r)
	})
}
