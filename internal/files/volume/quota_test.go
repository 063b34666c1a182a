package volume

import (
	"os"
	"strings"
	"testing"

	"ncpd/ncp"
)

func (f *fixture) room(u User, dir string) uint64 {
	_, free, err := u.Room(f.at(dir))
	f.ok(err)
	return free / BlockSize
}

func TestAUsersQuota(t *testing.T) {
	f := newFixture(t, "D/THEIRS")
	f.ok(supervisor.Grant(f.at("D"), Trustee{clerk.ID, AllRights}))
	f.is(clerk.LimitUser(f.at(""), clerk.ID, 100), ncp.ErrNoModifyRights)
	f.ok(supervisor.LimitUser(f.at(""), clerk.ID, 3))
	f.restart()
	file, _, err := clerk.Create(f.at(`D\MINE`), 0, false)
	f.ok(err)
	f.ok(writeAt(file, 0, strings.Repeat("x", BlockSize+1)))
	equal(t, f.room(clerk, "D"), 1)
	f.ok(writeAt(file, 3*BlockSize-1, "x"))
	f.is(writeAt(file, 3*BlockSize-1, "yz"), ncp.ErrDiskFull)
	f.is(file.Truncate(3*BlockSize+1), ncp.ErrDiskFull)
	equal(t, f.onHost("D/MINE")[3*BlockSize-1:], "x")
	f.ok(file.Truncate(1))
	equal(t, f.room(clerk, "D"), 2)
	f.ok(file.Close())
	f.ok(clerk.Erase(f.at(`D\MINE`), 0))
	equal(t, f.room(clerk, "D"), 3)
	f.ok(supervisor.LimitUser(f.at(""), clerk.ID, 0))
	f.is(clerk.Recover(f.at("D"), f.firstErased("D").Number, nil), ncp.ErrDiskFull)
}

func TestADirectorysQuota(t *testing.T) {
	f := newFixture(t, "D/SUB/A", "D/B", "OUT/C", "OUT/E")
	f.ok(supervisor.Grant(f.at("D"), Trustee{clerk.ID, AllRights}))
	f.ok(supervisor.LimitDirectory(f.at("D"), 3))
	f.is(clerk.LimitDirectory(f.at("D"), 0), ncp.ErrNoModifyRights)
	f.ok(clerk.LimitDirectory(f.at(`D\SUB`), 50))
	equal(t, f.room(clerk, `D\SUB`), 1)
	f.ok(supervisor.Rename(f.at(`OUT\C`), 0, f.at(`D\SUB\C`)))
	f.is(supervisor.Rename(f.at(`OUT\E`), 0, f.at(`D\E`)), ncp.ErrDiskFull)
	f.ok(supervisor.Rename(f.at(`D\B`), 0, f.at(`D\SUB\B`)))
	f.ok(supervisor.RenameDirectory(f.at("D"), []byte("NEW")))
	equal(t, f.room(clerk, "NEW"), 0)
	f.ok(f.tryCreate(clerk, `NEW\SUB\A`, true))
	equal(t, f.room(clerk, "NEW"), 1)
}

func TestQuotasHaveNoWayRound(t *testing.T) {
	f := newFixture(t, "D/THEIRS", "REAL/A")
	f.ok(os.Symlink("REAL", f.host("LINK")))
	f.ok(supervisor.Grant(f.at("D"), Trustee{clerk.ID, AllRights}))
	f.ok(supervisor.LimitUser(f.at(""), clerk.ID, 1))
	f.ok(supervisor.LimitDirectory(f.at("REAL"), 1))
	anew, _, err := clerk.Create(f.at(`D\THEIRS`), 0, true)
	f.ok(err)
	f.is(clerk.Alter(f.at(`D\THEIRS`), func(d *Details) { d.Owner = supervisor.ID }), ncp.ErrNoModifyRights)
	for _, file := range []*File{anew, f.open(`LINK\A`, Write)} {
		f.is(writeAt(file, BlockSize, "x"), ncp.ErrDiskFull)
		f.ok(file.Close())
	}
}
