package volume

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"ncpd/internal/files/hostfs"
	"ncpd/internal/host/durable"
)

// MarkFile, in a volume's top folder, says which volume that is. It is copied
// and moved with the files. For stations it does not exist.
const MarkFile = ".ncpd-volume"

const maxMark = 16 << 10

// A mark is what a MarkFile holds. The zero mark stands for none.
type mark struct {
	ID string `json:"id"`
	// Moves counts the host folders that the volume has left, so that a copy
	// which stayed behind in one of them does not pass for the volume.
	Moves  uint64 `json:"moves"`
	Folder string `json:"folder"` // the fingerprint of the one that it is in
	Store  string `json:"store"`  // the path of the store whose volume it is
}

// isOwnName reports whether a host's name is the bin's or the mark's, or that under which a mark is written.
func isOwnName(host string) bool {
	return host == MarkFile || host == "."+MarkFile+".part" || host == BinFolder
}

// readMark takes a damaged mark for none.
func readMark(root *os.Root) (mark, error) {
	file, err := root.OpenFile(MarkFile, os.O_RDONLY|hostfs.NeverBlock, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return mark{}, nil
	}
	if err != nil {
		return mark{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxMark))
	var m mark
	if json.Unmarshal(text, &m) != nil || m.ID == "" {
		return mark{}, err
	}
	return m, err
}

func (m mark) write(folder string) error {
	return durable.WriteFile(filepath.Join(folder, MarkFile), 0o644, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(m)
	})
}

// otherServer returns the data folder of another server that uses this very
// folder as a volume, or "". A store that we may not look at counts as being there.
func (m mark) otherServer(fingerprint, ourStore string) string {
	if m.Folder != fingerprint {
		return "" // it is a copy
	}
	theirs, err := os.Stat(m.Store)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return ""
	}
	if ours, err := os.Stat(ourStore); err == nil && os.SameFile(ours, theirs) {
		return ""
	}
	return filepath.Dir(m.Store)
}

// OtherServer returns the data folder of the server that keeps a folder from
// being a writable volume of the given store's, or "".
func OtherServer(folder, ourStore string) string {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return ""
	}
	defer root.Close()
	found, err := inspect(root)
	if err != nil {
		return ""
	}
	return found.mark.otherServer(found.fingerprint, ourStore)
}
