package printers

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"ncpd/bindery"
	"ncpd/internal/store"
	"ncpd/ncp"
	"ncpd/qms"
)

const (
	bucket store.Bucket = "printers"

	// maxListed bounds a printer's queues, and also its notices.
	maxListed = 64
	// MaxFormName is the most bytes in the name of a mounted form.
	MaxFormName = 15
)

// A Table has a printer for each queue that has an output.
type Table struct {
	store    *store.Store
	byHome   *store.Map[ncp.ObjectID, *Printer]
	byNumber *store.Map[int, ncp.ObjectID]
	naming   *store.Map[ncp.ObjectID, []ncp.ObjectID] // the homes of the printers that name an object
	watcher  atomic.Pointer[func(home ncp.ObjectID)]
}

// Open loads the printers, and from then on follows the queues' outputs.
func Open(s *store.Store, b *bindery.Bindery, queues *qms.Engine) (*Table, error) {
	byHome, byNumber, naming := map[ncp.ObjectID]*Printer{}, map[int]ncp.ObjectID{}, map[ncp.ObjectID][]ncp.ObjectID{}
	err := s.Each(bucket, func(_ []byte, record store.Record) error {
		p := &Printer{}
		err := record.Decode(p.fields)
		byHome[p.Home], byNumber[p.Number] = p, p.Home
		for _, id := range p.objects() {
			naming[id] = append(naming[id], p.Home)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	t := &Table{store: s, byHome: store.NewMap(s, byHome), byNumber: store.NewMap(s, byNumber), naming: store.NewMap(s, naming)}
	b.OnDelete(t.forget)
	return t, queues.FollowSettings(t.follow)
}

// Watch has f called after each change to a printer. f must not block.
func (t *Table) Watch(f func(home ncp.ObjectID)) { t.watcher.Store(&f) }

// All returns the printers in the order of their numbers.
func (t *Table) All() []*Printer {
	return slices.SortedFunc(slices.Values(t.byHome.Values()), func(a, b *Printer) int { return cmp.Compare(a.Number, b.Number) })
}

// Numbered returns a printer, or ErrNoPrinter.
func (t *Table) Numbered(number int) (*Printer, error) {
	home, _ := t.byNumber.Get(nil, number)
	return t.Of(home)
}

// Of returns the printer that is a queue's output, or ErrNoPrinter.
func (t *Table) Of(home ncp.ObjectID) (*Printer, error) {
	if p, ok := t.byHome.Get(nil, home); ok {
		return p, nil
	}
	return nil, ErrNoPrinter
}

// Serving returns the printers that take a queue's jobs, its own first.
func (t *Table) Serving(queue ncp.ObjectID) (serving []*Printer) {
	homes, _ := t.naming.Get(nil, queue)
	for _, home := range homes {
		switch p, err := t.Of(home); {
		case err != nil || !p.Serves(queue):
		case home == queue:
			serving = slices.Insert(serving, 0, p)
		default:
			serving = append(serving, p)
		}
	}
	return serving
}

// Change lets f alter a copy of a printer, and returns when that is on disk.
func (t *Table) Change(home ncp.ObjectID, f func(*Printer) error) error {
	return t.store.Update(func(tx *store.Tx) error {
		p, ok := t.byHome.Get(tx, home)
		if !ok {
			return ErrNoPrinter
		}
		p = p.clone()
		if err := f(p); err != nil {
			return err
		}
		if err := p.check(); err != nil {
			return err
		}
		t.put(tx, home, p)
		return nil
	})
}

func (p *Printer) check() error {
	switch {
	case len(p.Feeds) > maxListed || len(p.Notices) > maxListed:
		return fmt.Errorf("%w: a printer serves up to %d queues and tells as many users and groups, so remove one", ErrNoMemory, maxListed)
	case slices.ContainsFunc(p.Feeds, func(f Feed) bool { return f.Priority == 0 }):
		return fmt.Errorf("%w: give a priority from 1, which is served first, to 255", ErrBadParameter)
	case len(p.FormName) > MaxFormName:
		return fmt.Errorf("%w: keep a form's name to %d characters", ErrBadParameter, MaxFormName)
	case p.Form == ncp.AnyJobType:
		return fmt.Errorf("%w: give a form's number below %d", ErrBadParameter, ncp.AnyJobType)
	}
	return nil
}

// put replaces a queue's printer. If p is nil, the queue has none any more.
func (t *Table) put(tx *store.Tx, home ncp.ObjectID, p *Printer) {
	if old, ok := t.byHome.Get(tx, home); ok {
		t.byNumber.Delete(tx, old.Number)
		for _, id := range old.objects() {
			homes, _ := t.naming.Get(tx, id)
			t.setNaming(tx, id, slices.DeleteFunc(slices.Clone(homes), func(other ncp.ObjectID) bool { return other == home }))
		}
	}
	tx.After(func() {
		if f := t.watcher.Load(); f != nil {
			(*f)(home)
		}
	})
	if p == nil {
		t.byHome.Delete(tx, home)
		tx.Delete(bucket, store.Key(home))
		return
	}
	t.byHome.Set(tx, home, p)
	t.byNumber.Set(tx, p.Number, home)
	for _, id := range p.objects() {
		homes, _ := t.naming.Get(tx, id)
		t.setNaming(tx, id, append(slices.Clone(homes), home))
	}
	tx.Put(bucket, store.Key(home), p.fields)
}

func (t *Table) setNaming(tx *store.Tx, object ncp.ObjectID, homes []ncp.ObjectID) {
	if len(homes) == 0 {
		t.naming.Delete(tx, object)
	} else {
		t.naming.Set(tx, object, homes)
	}
}

// follow runs whenever a queue's settings are stored.
func (t *Table) follow(tx *store.Tx, q *qms.Queue, claims qms.Claims) {
	switch _, exists := t.byHome.Get(tx, q.ID); {
	case !q.HasOutput && exists:
		t.put(tx, q.ID, nil)
	case q.HasOutput && !exists:
		t.number(tx, &Printer{Home: q.ID, Mode: AnyForm, Feeds: []Feed{{q.ID, 1}}}, claims)
	}
	// The queue may have taken a number from another, so any claimant's lowest may have changed.
	for _, home := range claims {
		if p, exists := t.byHome.Get(tx, home); exists && p.Number != slices.Index(claims[:], home) {
			t.number(tx, p.clone(), claims)
		}
	}
}

// number gives a printer the first number that its queue claims, or else the lowest
// that is neither used nor claimed. A printer that is in the way of a claim gets another.
func (t *Table) number(tx *store.Tx, p *Printer, claims qms.Claims) {
	p.Number = slices.Index(claims[:], p.Home)
	for n := 0; p.Number < 0; n++ {
		if _, used := t.byNumber.Get(tx, n); !used && (n >= len(claims) || claims[n] == 0) {
			p.Number = n
		}
	}
	holder, _ := t.byNumber.Get(tx, p.Number)
	displaced, isInTheWay := t.byHome.Get(tx, holder)
	if isInTheWay {
		t.put(tx, holder, nil)
	}
	t.put(tx, p.Home, p)
	if isInTheWay {
		t.number(tx, displaced.clone(), claims)
	}
}

// forget runs whenever the bindery deletes an object.
func (t *Table) forget(tx *store.Tx, o bindery.Object) {
	homes, _ := t.naming.Get(tx, o.ID)
	for _, home := range homes {
		if home == o.ID {
			t.put(tx, home, nil)
			continue
		}
		p, _ := t.byHome.Get(tx, home)
		p = p.clone()
		p.Feeds = slices.DeleteFunc(p.Feeds, func(f Feed) bool { return f.Queue == o.ID })
		p.Notices = slices.DeleteFunc(p.Notices, func(n Notice) bool { return n.Object == o.ID })
		t.put(tx, home, p)
	}
}
