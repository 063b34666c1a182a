package store

const counterBucket Bucket = "counters"

// A Counter hands out numbers that are never used twice, even across a crash.
type Counter struct {
	name  []byte
	block uint64
	state Value[counterState]
}

type counterState struct{ next, reserved uint64 }

// NewCounter loads a counter, or starts it at first. It reserves block numbers
// with each write, and a restart skips those that were not used.
func NewCounter(s *Store, name string, first, block uint64) (*Counter, error) {
	stored, err := s.Read(counterBucket, []byte(name))
	if err == nil && stored != nil {
		err = Decode(stored, func(c *Codec) { Number(c, &first) })
	}
	return &Counter{[]byte(name), block, NewValue(s, counterState{first, first})}, err
}

// Next returns the next number.
func (c *Counter) Next(tx *Tx) uint64 {
	state := c.state.Get(tx)
	if state.next == state.reserved {
		state.reserved += c.block
		tx.Put(counterBucket, c.name, Encode(func(c *Codec) { Number(c, &state.reserved) }))
	}
	c.state.Set(tx, counterState{state.next + 1, state.reserved})
	return state.next
}
