package bindery

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"ncpd/ncp"
)

const (
	// Learned objects take their IDs from here up, which needs no counter in the store.
	firstLearnedID ncp.ObjectID = 0xFF000000

	maxLearned = 10_000

	learnedSecurity Security = 0x40 // anyone reads, nobody writes

	typeArchiveQueue ncp.ObjectType = 8
)

// A Service is something that another machine advertises on the network.
type Service struct {
	Type    ncp.ObjectType
	Name    string
	Address []byte // its NET_ADDRESS
}

// learned holds other machines' services apart from the store. No change sees
// them, so none can be edited, put in a set, given rights or stand in the way of
// a new object. An object of the bindery's own hides one of its name.
type learned struct {
	current atomic.Pointer[learnedObjects]

	mu     sync.Mutex // guards lastID, and is held while current is replaced
	lastID ncp.ObjectID
}

// learnedObjects never change once they are current.
type learnedObjects struct {
	byRef   map[Ref]*object
	ordered []*object // by ID
}

// learnable leaves out the types that stations trust with people and jobs.
func (b *Bindery) learnable(ref Ref) bool {
	switch ref.Type {
	case 0, ncp.AnyType, ncp.TypeUser, ncp.TypeGroup, ncp.TypePrintQueue, ncp.TypeJobQueue, typeArchiveQueue:
		return false
	}
	return ref.Name.check(b.CodePage, maxObjectName) == nil
}

// Learn replaces the services that the bindery shows as dynamic objects. One
// that stays keeps its ID. It writes nothing to the store, and leaves out what
// cannot be such an object, and whatever follows the first 10,000.
func (b *Bindery) Learn(services []Service) {
	l := &b.learned
	l.mu.Lock()
	defer l.mu.Unlock()
	before, next := b.As(0).learned(), &learnedObjects{byRef: map[Ref]*object{}}
	for _, s := range services {
		ref := Ref{s.Type, b.Name([]byte(s.Name))}
		if !b.learnable(ref) || next.byRef[ref] != nil || len(next.ordered) == maxLearned {
			continue
		}
		o := &object{Object: Object{Type: ref.Type, Name: ref.Name.String(), Flags: dynamic, Security: learnedSecurity}}
		if old := before.byRef[ref]; old != nil {
			o.ID = old.ID
		} else {
			o.ID = b.nextLearnedID(before)
		}
		o.add(addressProperty(s.Address))
		next.byRef[ref], next.ordered = o, append(next.ordered, o)
	}
	slices.SortFunc(next.ordered, byID)
	l.current.Store(next)
}

func (b *Bindery) nextLearnedID(inUse learnedObjects) ncp.ObjectID {
	l := &b.learned
	for {
		if l.lastID++; l.lastID < firstLearnedID || l.lastID == ncp.AnyObject {
			l.lastID = firstLearnedID
		}
		_, own := b.objects.Get(nil, l.lastID)
		if _, taken := inUse.position(l.lastID); !taken && !own {
			return l.lastID
		}
	}
}

func (l learnedObjects) position(id ncp.ObjectID) (int, bool) {
	return slices.BinarySearchFunc(l.ordered, id, func(o *object, id ncp.ObjectID) int { return cmp.Compare(o.ID, id) })
}

func (v View) learned() learnedObjects {
	if l := v.b.learned.current.Load(); l != nil && v.tx == nil {
		return *l
	}
	return learnedObjects{}
}

func (v View) hidden(o *object) bool {
	_, own := v.b.names.Get(v.tx, o.Ref())
	return own
}

func (v View) learnedWithID(id ncp.ObjectID) (*object, bool) {
	l := v.learned()
	if at, found := l.position(id); found && !v.hidden(l.ordered[at]) {
		return l.ordered[at], true
	}
	return nil, false
}

// scanLearned returns the first learned object that fits a pattern, with an ID
// between after and before.
func (v View) scanLearned(after, before ncp.ObjectID, pattern Ref) *object {
	l := v.learned()
	first, _ := l.position(after + 1)
	for _, o := range l.ordered[first:] {
		if o.ID >= before {
			break
		}
		if (pattern.Type == ncp.AnyType || pattern.Type == o.Type) && pattern.Name.matches(v.b.CodePage, o.Name) && !v.hidden(o) {
			return o
		}
	}
	return nil
}

// Learned reports whether the object is another machine's service.
func (o Object) Learned() bool { return o.Flags&dynamic != 0 && o.ID >= firstLearnedID }
