package volume

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ncpd/ncp"
)

// erasedIn returns the names that a user can salvage in a directory, oldest first.
func (f *fixture) erasedIn(u User, dir string) string {
	var names []string
	for from := uint32(0); ; {
		e, err := u.NextErased(f.at(dir), from)
		if err != nil {
			return strings.Join(names, " ")
		}
		names, from = append(names, e.Name), e.Number+1
	}
}

func (f *fixture) firstErased(dir string) Erased {
	f.Helper()
	e, err := supervisor.NextErased(f.at(dir), 0)
	f.ok(err)
	return e
}

func TestAnErasedFileComesBackWithAllItHad(t *testing.T) {
	f := newFixture(t, "DOCS/Quarterly report.text")
	name := f.info(`DOCS\*.*`, 0).Name
	f.ok(supervisor.Grant(f.at(`DOCS\`+name), Trustee{clerk.ID, MayRead | MayScan | MayErase}))
	f.ok(supervisor.Alter(f.at(`DOCS\`+name), func(d *Details) { d.Owner = clerk.ID }))
	f.ok(clerk.Erase(f.at(`DOCS\`+name), 0))
	f.ok(supervisor.RenameDirectory(f.at("DOCS"), []byte("PAPERS")))
	f.restart()
	equal(t, strings.Contains(f.list(supervisor, "*.*", Directory|Hidden|System), "NCPD"), false)
	e := f.firstErased("PAPERS")
	equal(t, e.Eraser, clerk.ID)
	f.ok(supervisor.Recover(f.at("PAPERS"), e.Number, nil))
	equal(t, f.onHost("PAPERS/Quarterly report.text"), "DOCS/Quarterly report.text")
	equal(t, f.info(`PAPERS\`+name, 0).Owner, clerk.ID)
	f.ok(f.tryOpen(clerk, `PAPERS\`+name, Read))
	equal(t, f.erasedIn(supervisor, "PAPERS"), "")
}

func TestAReplacedFileIsKeptAndNeverOverwritesItsSuccessor(t *testing.T) {
	f := newFixture(t, "A.TXT")
	f.ok(f.tryCreate(supervisor, "A.TXT", true))
	number := f.firstErased("").Number
	if supervisor.Recover(f.at(""), number, nil) == nil {
		t.Fatal("the new file was replaced")
	}
	f.is(supervisor.Recover(f.at(""), number, []byte(`PUBLIC\B.TXT`)), ncp.ErrBadFileName)
	f.ok(supervisor.Recover(f.at(""), number, []byte("B.TXT")))
	equal(t, f.contents("A.TXT")+"/"+f.contents("B.TXT"), "/A.TXT")
}

func TestSalvageTakesRights(t *testing.T) {
	f := newFixture(t, "D/OPEN.TXT", "D/SECRET.TXT")
	grant := func(rights Rights) { f.ok(supervisor.Grant(f.at("D"), Trustee{clerk.ID, rights})) }
	f.ok(supervisor.Alter(f.at(`D\SECRET.TXT`), func(d *Details) { d.Mask = 0 }))
	f.ok(supervisor.Erase(f.at(`D\*.*`), 0))
	equal(t, f.erasedIn(clerk, "D"), "")
	grant(MayRead | MayScan)
	equal(t, f.erasedIn(clerk, "D"), "OPEN.TXT")
	open, _ := clerk.NextErased(f.at("D"), 0)
	f.is(clerk.Recover(f.at("D"), open.Number, nil), ncp.ErrNoCreateRights)
	f.is(clerk.Purge(f.at("D"), open.Number), ncp.ErrNoDeleteRights)
	grant(AllRights &^ Supervisory)
	f.ok(clerk.Purge(f.at("D"), open.Number))
	secret := f.firstErased("D").Number
	f.is(clerk.Recover(f.at("D"), secret, []byte("MINE")), ncp.ErrNoCreateRights)
	f.is(clerk.Purge(f.at("D"), secret), ncp.ErrNoDeleteRights)
}

func TestFilesOfARemovedDirectoryAreForSupervisors(t *testing.T) {
	f := newFixture(t, "D/A.TXT", "P/SUB/B.TXT")
	f.ok(supervisor.Grant(f.at(""), Trustee{clerk.ID, AllRights &^ Supervisory}))
	f.ok(supervisor.Alter(f.at("P"), func(d *Details) { d.Attributes |= Purge }))
	f.ok(supervisor.Erase(f.at(`P\SUB\B.TXT`), 0))
	f.ok(supervisor.Erase(f.at(`D\A.TXT`), 0))
	f.ok(supervisor.RemoveDirectory(f.at("D")))
	f.ok(supervisor.MakeDirectory(f.at("D"), AllRights))
	equal(t, f.erasedIn(supervisor, `P\SUB`)+f.erasedIn(supervisor, "D")+f.erasedIn(clerk, orphanage), "")
	equal(t, f.erasedIn(supervisor, orphanage), "A.TXT")
}

func TestErasedFilesGiveWayBySizeAndAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "A", "B", "C")
		for _, name := range []string{"A", "B", "C"} {
			f.ok(os.Truncate(f.host(name), 400<<10))
			f.ok(supervisor.Erase(f.at(name), 0))
			time.Sleep(20 * time.Minute)
		}
		equal(t, f.erasedIn(supervisor, ""), "B C")
		time.Sleep(21 * time.Minute)
		equal(t, f.erasedIn(supervisor, ""), "C")
		kept, err := os.ReadDir(f.host(BinFolder))
		f.ok(err)
		equal(t, len(kept), 1)
	})
}

func TestAnErasedFileThatLostItsRecordIsClosedButKept(t *testing.T) {
	f := newFixture(t, "D/A.TXT", BinFolder+"/00000009-D%2FB.TXT")
	f.ok(supervisor.Grant(f.at("D"), Trustee{clerk.ID, MayRead | MayScan}))
	equal(t, f.erasedIn(clerk, "D")+"/"+f.erasedIn(supervisor, "D"), "/B.TXT")
}

func TestAMoveDoesNotOpenAnErasedFile(t *testing.T) {
	f := newFixture(t, "SHARED/D/SECRET.TXT", "HOME/X")
	f.ok(supervisor.Grant(f.at("SHARED"), Trustee{clerk.ID, AllRights &^ (Supervisory | MayGrant)}))
	f.ok(supervisor.Grant(f.at("HOME"), Trustee{clerk.ID, AllRights}))
	f.ok(supervisor.Alter(f.at(`SHARED\D\SECRET.TXT`), func(d *Details) { d.Mask = 0 }))
	f.ok(supervisor.Erase(f.at(`SHARED\D\SECRET.TXT`), 0))
	f.is(clerk.Rename(f.at(`SHARED\D`), Directory, f.at(`HOME\D`)), ncp.ErrNoRenameRights)
}

func TestErasedFilesAgeOverRestarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "A")
		f.ok(supervisor.Erase(f.at("A"), 0))
		for range 2 {
			time.Sleep(40 * time.Minute)
			f.restart()
		}
		equal(t, f.erasedIn(supervisor, ""), "")
	})
}
