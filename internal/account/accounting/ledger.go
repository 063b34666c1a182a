package accounting

import (
	"errors"
	"time"

	"ncpd/bindery"
	"ncpd/internal/store"
	"ncpd/ncp"
)

const (
	ledgerBucket store.Bucket = "ledger"
	spanBucket   store.Bucket = "ledger span"

	purgeBatch = 10_000 // entries in one commit
)

var spanKey = []byte("span")

// MaxEntries is the most that the ledger holds. Past it, charges and notes are refused: none is ever dropped.
// It is a variable for tests.
var MaxEntries uint64 = 250_000

// A span has the numbers of the ledger's first entry, and of the one to come.
type span struct{ first, next uint64 }

func (s *span) fields(c *store.Codec) {
	store.Number(c, &s.first)
	store.Number(c, &s.next)
}

// A Remark is what a server says of a charge, or in a note.
type Remark struct {
	Client      bindery.Ref
	Service     uint16 // usually the server's object type
	CommentType uint16
	Comment     string // bytes, whose meaning the type gives
}

// An Entry is a charge or a note. It has names, which last when their objects are gone.
type Entry struct {
	Number     uint64
	Time       time.Time
	Server     string
	Client     string
	ClientType ncp.ObjectType

	IsCharge        bool
	Amount, Balance int32 // the balance is that after the charge
	OverLimit       bool

	Service, CommentType uint16
	Comment              string
}

func (e *Entry) fields(c *store.Codec) {
	store.Number(c, &e.Number)
	c.Time(&e.Time)
	c.String(&e.Server)
	c.String(&e.Client)
	store.Number(c, &e.ClientType)
	c.Bool(&e.IsCharge)
	store.Number(c, &e.Amount)
	store.Number(c, &e.Balance)
	c.Bool(&e.OverLimit)
	store.Number(c, &e.Service)
	store.Number(c, &e.CommentType)
	c.String(&e.Comment)
}

func (b *Books) setSpan(tx *store.Tx, s span) {
	b.span.Set(tx, s)
	tx.Put(spanBucket, spanKey, s.fields)
}

func (b *Books) enter(tx *store.Tx, e Entry, server ncp.ObjectID, client bindery.Object, r Remark) error {
	s := b.span.Get(tx)
	if s.next-s.first >= MaxEntries {
		return ncp.ErrDiskFull
	}
	by, _ := b.bindery.In(tx, ncp.Supervisor).Get(server)
	e.Number, e.Time, e.Server, e.Client, e.ClientType = s.next, time.Now(), by.Name, client.Name, client.Type
	e.Service, e.CommentType, e.Comment = r.Service, r.CommentType, r.Comment
	tx.Put(ledgerBucket, store.Key(e.Number), e.fields)
	b.setSpan(tx, span{s.first, s.next + 1})
	return nil
}

// Entries returns how many the ledger has.
func (b *Books) Entries() uint64 {
	s := b.span.Get(nil)
	return s.next - s.first
}

// Each visits the ledger, oldest first, for as long as visit asks for more.
func (b *Books) Each(visit func(Entry) (more bool)) error {
	enough := errors.New("enough")
	err := b.store.Each(ledgerBucket, func(_ []byte, record store.Record) error {
		var e Entry
		if err := record.Decode(e.fields); err != nil || visit(e) {
			return err
		}
		return enough
	})
	if errors.Is(err, enough) {
		return nil
	}
	return err
}

// Purge deletes the entries that come before the first of a time or later, and returns how many they were.
func (b *Books) Purge(before time.Time) (purged uint64, err error) {
	var end uint64
	err = b.Each(func(e Entry) bool {
		if e.Time.Before(before) {
			end = e.Number + 1
		}
		return e.Time.Before(before)
	})
	for err == nil && b.span.Get(nil).first < end {
		err = b.store.Update(func(tx *store.Tx) error {
			s := b.span.Get(tx)
			for last := min(end, s.first+purgeBatch); s.first < last; s.first++ {
				tx.Delete(ledgerBucket, store.Key(s.first))
				purged++
			}
			b.setSpan(tx, s)
			return nil
		})
	}
	return purged, err
}
