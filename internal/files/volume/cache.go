package volume

import (
	"container/list"
	"strings"
	"sync"
)

const (
	// maxCachedNames bounds what one volume keeps of its folders' listings.
	maxCachedNames = 300_000
	// namesForFolder is what a listing takes besides its names.
	namesForFolder = 8
)

// A listingCache holds the listings that were used last.
type listingCache struct {
	mu     sync.Mutex // guards the rest; no other lock is taken under it
	byPath map[string]*cached
	// A search's position means something only in the listing that gave it,
	// so the listings that have been searched are dropped last.
	searched, others cacheQueue
}

type cacheQueue struct {
	list.List // of *cached, the latest in front
	names     int
}

type cached struct {
	listing *listing
	names   int
	queue   *cacheQueue
	place   *list.Element
}

func (q *cacheQueue) push(item *cached) {
	item.queue, item.place = q, q.PushFront(item)
	q.names += item.names
}

func (item *cached) leaveQueue() {
	item.queue.Remove(item.place)
	item.queue.names -= item.names
}

// get returns a directory's listing, which may be out of date or unread.
func (c *listingCache) get(p Path) *listing {
	c.mu.Lock()
	defer c.mu.Unlock()
	if item := c.byPath[p.names]; item != nil {
		item.queue.MoveToFront(item.place)
		return item.listing
	}
	if c.byPath == nil {
		c.byPath = map[string]*cached{}
	}
	p.names = strings.Clone(p.names)
	l := &listing{path: p}
	c.add(&cached{listing: l, names: namesForFolder, queue: &c.others})
	return l
}

// add and remove need c.mu.

func (c *listingCache) add(item *cached) {
	c.byPath[item.listing.path.names] = item
	item.queue.push(item)
	c.trim()
}

func (c *listingCache) remove(item *cached) {
	item.leaveQueue()
	delete(c.byPath, item.listing.path.names)
}

// move takes the listings at and below a directory to its new path, so that its searches go on.
// Those of a directory that was there before would give its files other DOS names.
func (c *listingCache) move(from, to Path) {
	var moved []*cached
	c.mu.Lock()
	for names, item := range c.byPath {
		if within(names, from.names) {
			moved = append(moved, item)
		}
		if within(names, from.names) || within(names, to.names) {
			c.remove(item)
		}
	}
	c.mu.Unlock()
	for _, item := range moved {
		p := Path{to.v, to.names + item.listing.path.names[len(from.names):]}
		item.listing = item.listing.copyAt(p)
		c.mu.Lock()
		if c.byPath[p.names] == nil { // or else a station has been quicker
			c.add(item)
		}
		c.mu.Unlock()
	}
}

// resized notes how many names a listing has room for.
func (c *listingCache) resized(l *listing, names int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if item := c.byPath[l.path.names]; item != nil && item.listing == l {
		item.queue.names += namesForFolder + names - item.names
		item.names = namesForFolder + names
		c.trim()
	}
}

// keepForSearch notes that a station has been given a position in a listing.
func (c *listingCache) keepForSearch(l *listing) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if item := c.byPath[l.path.names]; item != nil && item.queue == &c.others {
		item.leaveQueue()
		c.searched.push(item)
	}
}

func (c *listingCache) trim() {
	for c.searched.names+c.others.names > maxCachedNames {
		queue := &c.others
		// The searched listings may not crowd out all the others, nor the one in use.
		if c.searched.Len() > 0 && (queue.names <= maxCachedNames/4 || queue.Len() == 1) {
			queue = &c.searched
		}
		c.remove(queue.Back().Value.(*cached))
	}
}
