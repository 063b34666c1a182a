package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"ncpd/internal/durable"
)

// JournalSuffix makes the name of a store's journal from its own.
const JournalSuffix = "-journal"

// A journal is a run of entries, one for each commit, from the start of its
// file. An entry is the store's current mark, the length and the CRC-32C of its
// writes (little-endian), and the writes. What lies behind the run is left from
// earlier marks. A mark is random, so that no job's bytes can pass for an entry.
const (
	markSize        = 16
	entryHeaderSize = markSize + 4 + 4
	// Entries share no block, so a torn one cannot spoil an acknowledged one.
	journalBlock = 4096
	// The file grows ahead of need, since overwriting syncs no metadata.
	journalStep = 256 << 10
	maxJournal  = 2 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type journal struct {
	path      string
	file      *os.File // nil until it is needed
	mark      []byte   // nil while the store's own file has everything
	end, size int64
	entry     []byte
}

func (w *write) fields(c *Codec) {
	c.String((*string)(&w.bucket))
	c.bytes(&w.key)
	present := w.value != nil
	if c.Bool(&present); present {
		c.bytes(&w.value)
	}
}

func wholeBlocks[N int | int64](size N) N {
	return (size + journalBlock - 1) / journalBlock * journalBlock
}

// create makes the file, with a name that lasts, before any mark refers to it.
func (j *journal) create() error {
	if j.file != nil {
		return nil
	}
	_ = os.Remove(j.path) // a leftover could be a link, or have a wider mode
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := durable.SyncDir(filepath.Dir(j.path)); err != nil {
		return errors.Join(err, file.Close())
	}
	j.file = file
	return nil
}

// append puts writes on the disk with one sync. It declines if the journal is
// not in use, is full, or cannot grow.
func (j *journal) append(writes []write) (taken bool, err error) {
	const lengths = 4 * binary.MaxVarintLen32
	atMost := int64(entryHeaderSize + lengths)
	for _, w := range writes {
		atMost += int64(lengths + len(w.bucket) + len(w.key) + len(w.value))
	}
	if j.mark == nil || !j.reserve(j.end+wholeBlocks(atMost)) {
		return false, nil
	}
	c := Codec{data: append(append(j.entry[:0], j.mark...), make([]byte, entryHeaderSize-markSize)...)}
	List(&c, &writes, (*write).fields)
	body := c.data[entryHeaderSize:]
	binary.LittleEndian.PutUint32(c.data[markSize:], uint32(len(body)))
	binary.LittleEndian.PutUint32(c.data[markSize+4:], crc32.Checksum(body, castagnoli))
	j.entry = append(c.data, make([]byte, wholeBlocks(len(c.data))-len(c.data))...)
	if _, err = j.file.WriteAt(j.entry, j.end); err == nil {
		err = syncData(j.file)
	}
	if err != nil {
		// The changes are refused, so the next start should not find them in the host's cache.
		_, _ = j.file.WriteAt(make([]byte, markSize), j.end)
		return false, err
	}
	j.end += int64(len(j.entry))
	return true, nil
}

func (j *journal) reserve(end int64) bool {
	if end > maxJournal {
		return false
	}
	for ; j.size < end; j.size += journalStep {
		if _, err := j.file.WriteAt(make([]byte, journalStep), j.size); err != nil {
			return false // on a full disk, the store's own file may still have free pages
		}
	}
	return true
}

// readJournal returns the writes under a mark, in order. torn says that the
// last entry is incomplete, as after a crash before its reply.
func readJournal(path string, mark []byte) (writes []write, torn bool, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, fmt.Errorf("%s is missing, and has the store's last changes: put it back, or make an empty file of that name to go on without them", path)
	} else if err != nil {
		return nil, false, cannotOpen(path, err)
	}
	end := 0
	for at := 0; at < len(data); at += journalBlock {
		body := entryBody(data[at:], mark)
		if body == nil {
			continue
		}
		var entry []write
		if at != end || Decode(body, func(c *Codec) { List(c, &entry, (*write).fields) }) != nil {
			return nil, false, fmt.Errorf("%w, or empty the journal to go on without the last changes", damaged(path, fmt.Sprint("its entry at byte ", end, " is unreadable")))
		}
		writes, end = append(writes, entry...), at+wholeBlocks(entryHeaderSize+len(body))
	}
	return writes, bytes.HasPrefix(data[min(end, len(data)):], mark), nil
}

// entryBody returns nil unless data starts with a whole entry.
func entryBody(data, mark []byte) []byte {
	if len(data) < entryHeaderSize || !bytes.Equal(data[:markSize], mark) {
		return nil
	}
	length, sum := binary.LittleEndian.Uint32(data[markSize:]), binary.LittleEndian.Uint32(data[markSize+4:])
	body := data[entryHeaderSize:]
	if length == 0 || int64(length) > int64(len(body)) || crc32.Checksum(body[:length], castagnoli) != sum {
		return nil
	}
	return body[:length]
}
