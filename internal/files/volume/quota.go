package volume

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"ncpd/bindery"
	"ncpd/internal/store"
	"ncpd/ncp"
)

const (
	// BlockSize is NetWare 3's usual one. Quotas count whole blocks.
	BlockSize = 4096
	// Unlimited is the limit of what has none, in blocks.
	Unlimited = 0x40000000

	// recountAfter is how long a counter is trusted. It follows what stations do, and not what the host does.
	recountAfter = 5 * time.Minute
)

// BlocksOf returns how many blocks so many bytes take.
func BlocksOf(size int64) int64 { return (size + BlockSize - 1) / BlockSize }

// A Quota is a limit and what is used of it, in blocks. It is a directory's, or else a user's.
type Quota struct {
	Directory   Path
	Owner       ncp.ObjectID
	Limit, Used int64
}

// Left returns how many more blocks may be used.
func (q Quota) Left() int64 { return max(q.Limit-q.Used, 0) }

// A subject is an owner or, if that is 0, a directory.
type subject struct {
	owner ncp.ObjectID
	names string
}

type counter struct {
	blocks  int64
	counted time.Time
}

// quotas are a volume's limits for users, and the counters. A directory's limit is in its record.
type quotas struct {
	bucket store.Bucket
	limits *store.Map[ncp.ObjectID, Quota]

	mu       sync.Mutex // guards counters
	counters map[subject]*counter
}

func quotaBucket(volume string) store.Bucket { return store.Bucket("quotas/" + volume) }

func (q *quotas) load(config Config, volume string) error {
	q.bucket, q.counters = quotaBucket(volume), map[subject]*counter{}
	limits := map[ncp.ObjectID]Quota{}
	err := config.Store.Each(q.bucket, func(_ []byte, record store.Record) error {
		var quota Quota
		err := record.Decode(quota.fields)
		limits[quota.Owner] = quota
		return err
	})
	q.limits = store.NewMap(config.Store, limits)
	return err
}

func (q *Quota) fields(c *store.Codec) {
	store.Number(c, &q.Owner)
	store.Number(c, &q.Limit)
}

func (q *quotas) forgetObject(tx *store.Tx, o bindery.Object) {
	if _, limited := q.limits.Get(tx, o.ID); limited {
		q.limits.Delete(tx, o.ID)
		tx.Delete(q.bucket, store.Key(o.ID))
	}
}

func (q *quotas) isLimited(owner ncp.ObjectID) bool {
	_, limited := q.limits.Get(nil, owner)
	return limited
}

// forgetCounts follows a change that is easier to count again than to follow.
func (q *quotas) forgetCounts() {
	q.mu.Lock()
	defer q.mu.Unlock()
	clear(q.counters)
}

// used returns a counter's blocks, and counts them first if need be.
func (u User) used(v *volume, of subject) int64 {
	q := &v.quotas
	q.mu.Lock()
	if c := q.counters[of]; c != nil && time.Since(c.counted) < recountAfter {
		defer q.mu.Unlock()
		return c.blocks
	}
	q.mu.Unlock()
	u.beforeWait()
	fresh := &counter{counted: time.Now()}
	if of.owner != 0 {
		fresh.blocks = int64(v.usage(of.owner).Blocks)
	} else if dir, err := (Path{v, of.names}).walk(); err == nil {
		fresh.blocks = dir.blocks()
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.counters[of] = fresh
	return fresh.blocks
}

// blocks counts the files in and below a directory. What a link leads to is counted where it lies.
func (d directory) blocks() (total int64) {
	for n := range d.everything() {
		total += n.blocks()
	}
	return total
}

func (n node) blocks() int64 {
	switch {
	case n.own.IsLink():
		return 0
	case !n.stat.IsDir():
		return BlocksOf(n.stat.Size)
	}
	dir, err := n.path.walk()
	if err != nil {
		return 0
	}
	return dir.blocks()
}

// everything yields all that the directory holds.
func (d directory) everything() iter.Seq[node] {
	return func(yield func(node) bool) {
		for e, ok := d.next("*", 0); ok; e, ok = d.next("*", e.slot+1) {
			if n, ok := d.node(e); ok && !yield(n) {
				return
			}
		}
	}
}

// limitsOn returns the quotas that bear on an owner's file at or below p, without their use. It allocates only if there are any.
func (p Path) limitsOn(owner ncp.ObjectID) (all []Quota) {
	if quota, limited := p.v.quotas.limits.Get(nil, owner); limited {
		all = append(all, quota)
	}
	r := p.v.records
	r.mu.RLock()
	defer r.mu.RUnlock()
	for b, _ := r.tree.nearest(p.names); b != nil; b = b.parent {
		if b.limit != 0 {
			all = append(all, Quota{Directory: Path{p.v, b.names()}, Limit: int64(b.limit)})
		}
	}
	return all
}

func (q Quota) subject() subject { return subject{q.Owner, q.Directory.names} }

// charge counts more blocks for the file at p, or refuses them. Fewer are never refused.
func (u User) charge(p Path, blocks int64) error {
	if blocks == 0 {
		return nil
	}
	return u.chargeTo(p, p.v.records.get(p).owner, blocks)
}

func (u User) chargeTo(p Path, owner ncp.ObjectID, blocks int64) error {
	limits := p.limitsOn(owner)
	if err := u.checkRoom(p.v, limits, blocks); err != nil {
		return err
	}
	p.adjustFor(owner, blocks)
	if err := u.checkRoom(p.v, limits, min(blocks, 0)); blocks > 0 && err != nil { // another station came between
		p.adjustFor(owner, -blocks)
		return err
	}
	return nil
}

// checkRoom refuses if any of the quotas would be passed with so many more blocks.
func (u User) checkRoom(v *volume, limits []Quota, blocks int64) error {
	for _, quota := range limits {
		if blocks >= 0 && u.used(v, quota.subject())+blocks > quota.Limit {
			return ncp.ErrDiskFull
		}
	}
	return nil
}

// adjust changes the counters that include the file at p.
func (p Path) adjust(blocks int64) { p.adjustFor(p.v.records.get(p).owner, blocks) }

func (p Path) adjustFor(owner ncp.ObjectID, blocks int64) {
	q := &p.v.quotas
	q.mu.Lock()
	defer q.mu.Unlock()
	if c := q.counters[subject{owner: owner}]; c != nil && owner != 0 {
		c.blocks += blocks
	}
	for ; !p.IsTop() && len(q.counters) > 0; p = p.Parent() {
		if c := q.counters[subject{names: p.Parent().names}]; c != nil {
			c.blocks += blocks
		}
	}
}

// checkMove refuses to move n into a directory that has no room for it.
func (u User) checkMove(n node, target Path) error {
	entered := slices.DeleteFunc(target.limitsOn(0), func(q Quota) bool { return q.Directory.IsTop() || within(n.path.names, q.Directory.names) })
	if len(entered) == 0 {
		return nil
	}
	return u.checkRoom(target.v, entered, n.blocks())
}

// Quotas returns those that bear on the user in a directory: its own on the volume, and then the directories', innermost first.
func (u User) Quotas(dir Path) []Quota {
	all := dir.limitsOn(u.ID)
	for i, quota := range all {
		all[i].Used = u.used(dir.v, quota.subject())
	}
	return all
}

// Room is [Path.Space] as the user finds it in a directory: with the room that erased files would give up, and within the quotas.
func (u User) Room(dir Path) (total, free uint64, err error) {
	total, free, err = dir.Space()
	free += uint64(dir.Salvageable())
	for _, quota := range u.Quotas(dir) {
		total, free = min(total, uint64(quota.Limit)*BlockSize), min(free, uint64(quota.Left())*BlockSize)
	}
	return total, min(free, total), err
}

// QuotaOf returns an object's on top's volume, which may be Unlimited.
func (u User) QuotaOf(top Path, owner ncp.ObjectID) (Quota, error) {
	if !u.includes(owner) {
		return Quota{}, ncp.ErrNoObjectReadRights
	}
	quota, limited := top.v.quotas.limits.Get(nil, owner)
	if !limited {
		quota = Quota{Owner: owner, Limit: Unlimited}
	}
	if owner != 0 {
		quota.Used = u.used(top.v, quota.subject())
	}
	return quota, nil
}

// UserLimits returns those on top's volume that the user may know of, without their use, in the order of the owners.
func (u User) UserLimits(top Path) []Quota {
	all := slices.DeleteFunc(top.v.quotas.limits.Values(), func(q Quota) bool { return !u.includes(q.Owner) })
	slices.SortFunc(all, func(a, b Quota) int { return cmp.Compare(a.Owner, b.Owner) })
	return all
}

// AllQuotas counts every quota of top's volume afresh.
func (p Path) AllQuotas() []Quota {
	v, all := p.v, Operator.UserLimits(p)
	v.records.mu.RLock()
	limited := v.records.tree.below("", func(kept record) bool { return kept.limit != 0 })
	v.records.mu.RUnlock()
	for _, names := range slices.Sorted(maps.Keys(limited)) {
		if !isDisplaced(names) {
			all = append(all, Quota{Directory: Path{v, names}, Limit: int64(limited[names].limit)})
		}
	}
	v.quotas.forgetCounts()
	for i, quota := range all {
		all[i].Used = Operator.used(v, quota.subject())
	}
	return all
}

// LimitUser is for supervisors. A limit of Unlimited or more removes it.
func (u User) LimitUser(top Path, owner ncp.ObjectID, blocks uint32) error {
	q, r := &top.v.quotas, top.v.records
	if !u.Supervisor || u.Borrowed {
		return ncp.ErrNoModifyRights
	}
	u.beforeWait()
	return r.store.Update(func(tx *store.Tx) error {
		switch {
		case !r.exists(tx, owner):
			return ncp.ErrNoSuchObject
		case blocks >= Unlimited:
			q.forgetObject(tx, bindery.Object{ID: owner})
		default:
			quota := Quota{Owner: owner, Limit: int64(blocks)}
			q.limits.Set(tx, owner, quota)
			tx.Put(q.bucket, store.Key(owner), quota.fields)
		}
		return nil
	})
}

// LimitDirectory takes the Supervisory right above the directory, so that nobody lifts
// the limit of their own. A limit of 0, or of Unlimited or more, removes it.
func (u User) LimitDirectory(dir Path, blocks uint32) error {
	defer u.claim(dir).release()
	n, err := u.find(dir)
	if blocks >= Unlimited {
		blocks = 0
	}
	switch {
	case err != nil:
		return err
	case !n.stat.IsDir():
		return ncp.ErrBadPath
	case blocks == dir.v.records.get(dir).limit:
		return nil
	case !u.granted(dir.Parent()).has(Supervisory), dir.IsTop() && !u.Supervisor:
		return ncp.ErrNoModifyRights
	}
	u.beforeWait()
	return dir.v.refusal(n.edit(func(f *facts) { f.limit = blocks }), ncp.ErrNoModifyRights)
}

// Usage is what one object owns on a volume.
type Usage struct{ Directories, Files, Blocks uint64 }

// Usage counts what an object made through a station, or was given, on top's volume.
func (u User) Usage(top Path, owner ncp.ObjectID) (Usage, error) {
	if !u.includes(owner) {
		return Usage{}, ncp.ErrNoObjectReadRights
	}
	return top.v.usage(owner), nil
}

func (v *volume) usage(owner ncp.ObjectID) (usage Usage) {
	v.records.mu.RLock()
	owned := v.records.tree.below("", func(kept record) bool { return kept.owner == owner })
	v.records.mu.RUnlock()
	for names := range owned {
		switch n, err := Operator.find(Path{v, names}); {
		case err != nil: // the host has removed it
		case n.stat.IsDir():
			usage.Directories++
		default:
			usage.Files++
			usage.Blocks += uint64(BlocksOf(n.stat.Size))
		}
	}
	return usage
}
