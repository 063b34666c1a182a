// Package volume serves host folders as NetWare volumes, with DOS and long names.
//
// Names and paths are bytes of the stations' code page. An error for a station
// is an [ncp.Code]. The methods of [User] and [File] may wait for the disk.
package volume

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ncpd/bindery"
	"ncpd/internal/codepage"
	"ncpd/internal/files/undo"
	"ncpd/internal/host/diskspace"
	"ncpd/internal/store"
	"ncpd/ncp"
)

// MaxVolumes is NetWare's limit. Volumes are numbered from 0, which is SYS.
const MaxVolumes = 64

// The umask decides what other users of the host may do.
const (
	fileMode   = 0o666
	folderMode = 0o777
)

// Config is what Open needs.
type Config struct {
	SYS      string // the host folder
	Others   []Mount
	Private  string           // a host folder that no other volume may hold or lie in, but for its folder "volumes"
	Adopt    []string         // volumes that are whatever folder is at their paths
	Bindery  *bindery.Bindery // without one there are no trustees
	Store    *store.Store
	CodePage codepage.Page
	Location *time.Location // of the files' dates; the host's if nil
	Log      *slog.Logger

	UndoDir string // a host folder outside every volume, for the logs of transactions
	// Each volume keeps erased files for so long, counted while a server runs, and up to so many bytes.
	SalvageAge   time.Duration
	SalvageBytes int64
}

// A Set is a server's volumes.
type Set struct {
	queueHosts sync.Map // from a Path that OpenFolder found to its host path; each job opens it twice

	volumes []*volume
	numbers directoryNumbers
	held    heldFolders
	bindery *bindery.Bindery

	directoryMoves atomic.Uint64

	transactions transactions
	snapshot     atomic.Pointer[Snapshot] // nil unless a backup runs
}

type volume struct {
	set       *Set
	number    uint8
	name      string
	readOnly  bool
	lender    string // the data folder of the server whose volume this is, if not ours
	root      *openFolder
	held      *heldFolders
	identity  Identity
	presence  presence
	alphabet  *alphabet
	location  *time.Location
	log       *slog.Logger
	listings  listingCache
	records   *records
	claims    claims
	open      openFiles
	numbering numbering
	syncer    *syncer
	bin       bin
	quotas    quotas
	bringing  sync.Mutex // held while a file comes back from a backup

	// onQueueLook is set before any station calls.
	onQueueLook func(folder string) (madeFiles bool)
}

// standardDirectories are those that SYS always has.
var standardDirectories = []string{"LOGIN", "PUBLIC", "SYSTEM", "MAIL"}

// IsStandard reports whether a name is one of theirs.
func IsStandard(name string) bool { return slices.Contains(standardDirectories, name) }

// isStandard reports whether p is one of them. Clients know them by name, so
// they keep their trustees when the host replaces them.
func (p Path) isStandard() bool {
	return p.v.number == 0 && IsStandard(p.names)
}

// Open opens the volumes, and refuses any that is not the one that the store
// knows. It makes a new server's SYS, and the standard directories that SYS lacks.
func Open(config Config) (*Set, error) {
	if err := config.CodePage.Validate(); err != nil {
		return nil, err
	}
	if err := checkFolders(config); err != nil {
		return nil, err
	}
	s := &Set{bindery: config.Bindery}
	if err := s.mountAll(config); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Set) mountAll(config Config) error {
	var refusals []error
	for _, m := range append([]Mount{{Name: "SYS", Folder: config.SYS}}, config.Others...) {
		refusals = append(refusals, s.mount(m, config))
	}
	if err := errors.Join(refusals...); err != nil {
		return err
	}
	var err error
	s.transactions.open = map[*transaction]struct{}{}
	if s.transactions.logs, err = undo.OpenFolder(config.UndoDir, s.undoLeftOpen); err != nil {
		return err
	}
	for _, name := range standardDirectories {
		if _, err := s.volumes[0].ensureDirectory(s.volumes[0].top().child(name)); err != nil {
			return fmt.Errorf("cannot make the folder %s in %s: %w: check the permissions, and that nothing else has that name", name, config.SYS, err)
		}
	}
	for _, v := range s.volumes {
		s.bindery.OnDelete(v.records.forgetObject)
		s.bindery.OnDelete(v.quotas.forgetObject)
	}
	return s.providePublic()
}

// Close lets go of the host folders. Open files stay usable.
func (s *Set) Close() error {
	var err error
	for _, v := range s.volumes {
		v.bin.close()
		v.syncer.stop()
		err = errors.Join(err, v.root.Close())
	}
	s.held.letGo()
	return err
}

// Root returns the top directory of the volume with a number.
func (s *Set) Root(number uint8) (Path, error) {
	if int(number) >= len(s.volumes) {
		return Path{}, ncp.ErrNoSuchVolume
	}
	return s.volumes[number].top(), nil
}

// Named returns the top directory of the volume with a name.
func (s *Set) Named(name string) (Path, error) {
	for _, v := range s.volumes {
		if v.alphabet.fold(name) == v.name {
			return v.top(), nil
		}
	}
	return Path{}, ncp.ErrNoSuchVolume
}

// Roots returns the volumes' top directories, by number.
func (s *Set) Roots() (tops []Path) {
	for _, v := range s.volumes {
		tops = append(tops, v.top())
	}
	return tops
}

// Folder returns the host's path of p's volume.
func (p Path) Folder() string { return p.v.root.Name() }

// Login returns SYS:LOGIN.
func (s *Set) Login() Path { return s.volumes[0].top().child("LOGIN") }

// Space returns the size of the disk under p's volume, and how much is free, in bytes.
func (p Path) Space() (total, free uint64, err error) {
	if err := p.v.present(); err != nil {
		return 0, 0, err
	}
	total, free, err = diskspace.Of(p.v.root.Name())
	if p.v.readOnly {
		free = 0
	}
	return total, free, p.v.refusal(err, ncp.ErrIO)
}

func (v *volume) top() Path { return Path{v: v} }
