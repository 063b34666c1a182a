package volume

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ncpd/internal/store"
	"ncpd/ncp"
)

// long returns the path of a long name in a directory, and a supervisor who would make it so.
func (f *fixture) long(dir, name string) (Path, User) {
	f.Helper()
	p, spelling, err := supervisor.LongChild(f.at(dir), name)
	f.ok(err)
	return p, supervisor.Spelling(spelling)
}

func (f *fixture) longNames(dir, wire string) string {
	var names []string
	pattern, _ := ReadMarked([]byte(wire))
	f.ok(supervisor.List(f.at(dir).LongFilter(pattern), AnyKind, BeforeFirst, func(info Info, _ uint32) bool {
		names = append(names, info.LongName())
		return true
	}))
	slices.Sort(names)
	return strings.Join(names, "|")
}

func TestLongNamesKeepTheirCaseAndMatchWithoutIt(t *testing.T) {
	f := newFixture(t, "D/payroll", "D/Payroll", "D/Счет.txt")
	p, u := f.long("D", "Caf\x82 notes.txt")
	f.ok(closed(u.Create(p, 0, false)))
	same, _ := f.long("D", "CAF\x90 NOTES.TXT")
	equal(t, same, p)
	equal(t, f.onHost("D/Café notes.txt"), "")
	for _, twin := range []string{"payroll", "Payroll"} {
		p, _ := f.long("D", twin)
		equal(t, f.contents(p.String()), "D/"+twin)
	}
	foreign, _ := f.long("D", f.longNames("D", "~*"))
	equal(t, f.contents(foreign.String()), "D/Счет.txt")

	f.ok(supervisor.Grant(p, Trustee{clerk.ID, MayRead}))
	to, u := f.long("D", "caf\x82 NOTES.txt")
	f.ok(u.Rename(p, 0, to))
	f.restart()
	equal(t, f.longNames("D", "c*"), "caf\x82 NOTES.txt")
	f.ok(f.tryOpen(clerk, to.String(), Read))
}

func TestNoLongNameLeadsAstray(t *testing.T) {
	f := newFixture(t, "D/A")
	for _, name := range []string{"", ".", "..", "...", "../x", `..\x`, "a/b", "SYS:x", "a\x00b", "a\nb", "*", MarkFile, ".NCPD-Erased", strings.Repeat("\x82", 200)} {
		_, _, err := supervisor.LongChild(f.at(""), name)
		f.is(err, ncp.ErrBadFileName)
	}
}

func TestLongPatterns(t *testing.T) {
	f := newFixture(t, "D/a", "D/a.b.c", "D/ab.text", "D/ab.tex")
	for pattern, want := range map[string]string{
		"\xFF*.\xFF*": "a|a.b.c|ab.tex|ab.text", "*.TEX": "ab.tex", "*.": "a", "a.*": "a|a.b.c", "*.b.*": "a.b.c", "a?": "",
		"a\xFF\xBF\xFF\xAE\xFF\xBF\xFF\xBF\xFF\xBF": "a|ab.tex",
	} {
		equal(t, pattern+" "+f.longNames("D", pattern), pattern+" "+want)
	}
}

func TestSavingUnderDOSKeepsTheLongName(t *testing.T) {
	f := newFixture(t, "D/Quarterly report.text", "D/NEW.TMP", "E/X")
	const alias = `\QU~DHIZE.TEX`
	f.ok(supervisor.Rename(f.at("D"+alias), 0, f.at(`D\OLD.BAK`)))
	f.ok(supervisor.Rename(f.at(`D\NEW.TMP`), 0, f.at("D"+alias)))
	equal(t, f.onHost("D/Quarterly report.text"), "D/NEW.TMP")
	f.ok(supervisor.Erase(f.at("D"+alias), 0))
	f.ok(f.tryCreate(supervisor, "D"+alias, false))
	f.ok(supervisor.Rename(f.at("D"+alias), 0, f.at("E"+alias)))
	equal(t, f.longNames("D", "*")+" "+f.longNames("E", "*"), "OLD.BAK Quarterly report.text|X")
}

func TestARecoveredFileTakesTheLongNameThatWasJustFreed(t *testing.T) {
	f := newFixture(t, "D/Quarterly report.text", "D/OLD.BAK")
	f.ok(errors.Join(supervisor.Erase(f.at("D/OLD.BAK"), 0), supervisor.Erase(f.at("D/QU~DHIZE.TEX"), 0)))
	f.ok(supervisor.Recover(f.at("D"), f.firstErased("D").Number, []byte("QU~DHIZE.TEX")))
	equal(t, f.onHost("D/Quarterly report.text"), "D/OLD.BAK")
}

func TestAFolderTakesItsNamesAlong(t *testing.T) {
	f := newFixture(t, "OLD/ledger.dbf", "NEW/LEDGER.DBF", "NEW/Quarterly report.text")
	f.list(supervisor, "OLD/*", 0)
	f.list(supervisor, "NEW/*", 0)
	f.put("OLD/LEDGER.DBF", "NEW/ledger.dbf") // in each, the later one gets the alias
	f.ok(supervisor.Erase(f.at("NEW/QU~DHIZE.TEX"), 0))
	f.list(supervisor, "OLD/*", 0)
	f.list(supervisor, "NEW/*", 0)
	f.ok(errors.Join(supervisor.RenameDirectory(f.at("OLD"), []byte("BAK")), supervisor.RenameDirectory(f.at("NEW"), []byte("OLD"))))
	equal(t, f.contents("OLD/LEDGER.DBF"), "NEW/LEDGER.DBF")
	f.ok(f.tryCreate(supervisor, "OLD/QU~DHIZE.TEX", false))
	equal(t, f.longNames("OLD", "Q*"), "Quarterly report.text")
}

func TestNumbersOutlastRenamesAndRestarts(t *testing.T) {
	f := newFixture(t, "D/SUB/A")
	number, err := f.NumberOf(supervisor, f.at(`D\SUB\A`))
	f.ok(err)
	at := func() string {
		p, err := f.Entry(supervisor, f.at(""), number)
		if err != nil {
			return "nowhere"
		}
		return p.Spelled()
	}
	f.ok(supervisor.RenameDirectory(f.at("D"), []byte("E")))
	f.restart()
	equal(t, at(), `SYS:E\SUB\A`)
	f.ok(os.Rename(f.host("E/SUB"), f.host("E/By the host")))
	equal(t, at(), `SYS:E\By the host\A`)
	_, err = f.Entry(clerk, f.at(""), number)
	f.is(err, ncp.ErrBadPath)

	dir, _ := f.long("E", "by the host")
	f.ok(supervisor.Erase(dir.child("A"), 0))
	f.restart()
	f.ok(f.tryCreate(supervisor, dir.child("A").String(), false))
	next, err := f.NumberOf(supervisor, f.at(dir.child("A").String()))
	f.ok(err)
	equal(t, next != number && at() == "nowhere", true)
}

func TestPathsTypedOnTheHost(t *testing.T) {
	f := newFixture(t, "São Paulo/A", "payroll/A", "Payroll/A")
	for typed, want := range map[string]string{"sys:são paulo/a": `SYS:São Paulo\A`, "SYS:payroll": "SYS:payroll", `SYS:\Payroll\..\payroll`: "SYS:payroll"} {
		dos, err := f.InDOS(typed)
		f.ok(err)
		p, err := f.ParseText(dos)
		f.ok(err)
		equal(t, p.Exists(), true)
		equal(t, p.Spelled(), want)
	}
	if _, err := f.InDOS("SYS:PayRoll"); err == nil {
		t.Error("one of two was picked")
	}
}

func TestPatternsTypedOnTheHostFitTheHostsNames(t *testing.T) {
	f := newFixture(t, "D/Quarterly report.text", "D/PAPER.TEX", "D/Zürich West/A", "D/Ελλάδα.tex", "D/São Paulo.textile")
	for typed, want := range map[string]string{
		"quarterly*": "Quarterly report.text", "*.tex": "PAPER.TEX|Ελλάδα.tex", "ZÜRICH W?st": "Zürich West", "*.text": "Quarterly report.text", "none*": "",
		"s?o paulo.*": "São Paulo.textile",
	} {
		dos, err := f.InDOS("SYS:D/" + typed)
		f.ok(err)
		p, err := f.ParseText(dos)
		f.ok(err)
		var names []string
		for _, found := range p.Matches() {
			names = append(names, strings.TrimPrefix(found.Spelled(), `SYS:D\`))
		}
		slices.Sort(names)
		equal(t, typed+": "+strings.Join(names, "|"), typed+": "+want)
	}
}

func TestAHostNameThatStationsCannotSpellSurvivesThem(t *testing.T) {
	f := newFixture(t, "D/Счет.txt", "E/X")
	shown := f.longNames("D", "*")
	from, _ := f.long("D", shown)
	to, u := f.long("E", shown)
	f.ok(u.Rename(from, 0, to))
	f.ok(u.Erase(to, 0))
	f.ok(closed(u.Create(to, 0, false)))
	equal(t, f.onHost("E/Счет.txt"), "")
}

func TestALongNameIsMadeOnce(t *testing.T) {
	f := newFixture(t, "D/X")
	p, u := f.long("D", "Lock file.lck")
	twin, other := f.long("D", "LOCK FILE.LCK")
	f.ok(closed(u.Create(p, 0, false)))
	f.is(closed(other.Create(twin, 0, false)), ncp.ErrFailure)
	_, _, err := clerk.LongChild(f.at("D"), "X")
	f.is(err, ncp.ErrBadPath)
}

func TestHostPathsStayShortEnoughForABackup(t *testing.T) {
	f := newFixture(t, "D/X")
	dir, name := f.at("D"), strings.Repeat("x", 250)
	for range maxHostPath / (len(name) + 1) {
		p, u := f.long(dir.String(), name)
		f.ok(u.MakeDirectory(p, AllRights))
		dir = p
	}
	p, u := f.long(dir.String(), name)
	f.is(u.MakeDirectory(p, AllRights), ncp.ErrBadPath)
	p, u = f.long("", name)
	f.is(u.Rename(f.at("D"), Directory, p), ncp.ErrBadPath)
}

// byNumber returns the supervisor in a call that starts at a directory's number.
func (f *fixture) byNumber(number EntryNumber) User {
	u := supervisor
	dir, err := f.Entry(u, f.at(""), number)
	f.ok(err)
	u.Reached = dir
	return u
}

func TestANumberOutlastsANewSpelling(t *testing.T) {
	f := newFixture(t, "data/sub/A.TXT")
	number, err := f.NumberOf(supervisor, f.at("DATA/SUB"))
	f.ok(err)
	f.contents("DATA/SUB/A.TXT")
	f.moveOnHost("data", "Data")
	f.ok(f.byNumber(number).Erase(f.at("DATA/SUB/A.TXT"), 0))
	equal(t, f.erasedIn(supervisor, "DATA/SUB"), "A.TXT")
}

func TestAFolderIsRespelledWhileACallWaitsForIt(t *testing.T) {
	f := newFixture(t, "data/sub/A.TXT")
	waiting := supervisor
	waiting.Reached = f.at("DATA/SUB")
	f.contents("DATA/SUB/A.TXT")
	f.ok(supervisor.Spelling("Data").Rename(f.at("DATA"), 0, f.at("DATA")))
	f.ok(waiting.Erase(f.at("DATA/SUB/A.TXT"), 0))
	equal(t, f.erasedIn(supervisor, "DATA/SUB"), "A.TXT")
}

func TestRecoveryHidesNoFileOfTheSameLongName(t *testing.T) {
	f := newFixture(t, "D/Old report.text")
	old, _ := f.long("D", "Old report.text")
	f.ok(supervisor.Erase(old, 0))
	p, u := f.long("D", "old report.text")
	f.ok(closed(u.Create(p, 0, false)))
	f.is(supervisor.Recover(f.at("D"), f.firstErased("D").Number, nil), ncp.ErrAllNamesExist)
	equal(t, f.longNames("D", "*"), "old report.text")
}

func TestTwoRenamesMakeALongNameOnce(t *testing.T) {
	f := newFixture(t, "D/A", "D/B", "E/C")
	p, u := f.long("D", "Lock file.lck")
	twin, other := f.long("D", "LOCK FILE.LCK")
	f.ok(u.Rename(f.at("D/A"), 0, p))
	f.is(other.Rename(f.at("D/B"), 0, twin), ncp.ErrAllNamesExist)
	f.is(other.Rename(f.at("E/C"), 0, twin), ncp.ErrAllNamesExist)
}

func TestANewFileGetsNothingOfOneThatTheHostRemoved(t *testing.T) {
	for name, give := range map[string]func(*fixture, Path) error{
		"create": func(_ *fixture, p Path) error { return closed(supervisor.Create(p, 0, false)) },
		"move":   func(f *fixture, p Path) error { return supervisor.Rename(f.at("E/NEW"), 0, p) },
		"recover": func(f *fixture, p Path) error {
			return errors.Join(supervisor.Erase(f.at("E/NEW"), 0), second(p.RecoverErased(1, "")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, "D/ledger.dbf", "E/NEW")
			f.contents("D/LEDGER.DBF")
			f.put("D/LEDGER.DBF")
			f.restart()
			stray, _ := f.long("D", "LEDGER.DBF")
			f.ok(supervisor.Grant(stray, Trustee{clerk.ID, MayRead}))
			f.ok(errors.Join(os.Remove(f.host("D/ledger.dbf")), os.Remove(f.host("D/LEDGER.DBF"))))
			f.restart()
			f.ok(give(f, f.at("D/LEDGER.DBF")))
			for range 8 { // of two records, either could win
				f.restart()
				equal(t, f.list(supervisor, "D/*", 0), "LEDGER.DBF")
				equal(t, clerk.rights(f.at("D/LEDGER.DBF"))|clerk.rights(f.at(stray.String())), 0)
			}
		})
	}
}

func second[T any](_ T, err error) error { return err }

func TestErasedFilesKeepTheirLongPaths(t *testing.T) {
	f := newFixture(t, "São Paulo/Old letters/Quarterly report.text", "São Paulo/Price list.text")
	typed := func(text string) Path {
		dos, err := f.InDOS(text)
		f.ok(err)
		p, err := f.ParseText(dos)
		f.ok(err)
		return p
	}
	report, prices := typed("SYS:São Paulo/Old letters/Quarterly report.text"), typed("SYS:São Paulo/Price list.text")
	f.ok(errors.Join(supervisor.Erase(report, 0), supervisor.Erase(prices, 0), supervisor.RemoveDirectory(report.Parent())))
	f.restart()
	equal(t, typed("SYS:são paulo/price list.text").String(), prices.String())
	equal(t, typed("SYS:São Paulo/Old letters/Quarterly report.text").String(), report.String())
	f.ok(second(f.at(report.String()).RecoverErased(1, "")))
	equal(t, f.onHost("São Paulo/Old letters/Quarterly report.text"), "São Paulo/Old letters/Quarterly report.text")
}

// backUp returns a copy of SYS and its store, and then has the host remove a folder.
func (f *fixture) backUp(lost string) Return {
	f.stop()
	dir := f.TempDir()
	f.ok(os.CopyFS(dir, os.DirFS(f.data)))
	f.ok(os.RemoveAll(f.host(lost)))
	f.start()
	files, err := os.OpenRoot(filepath.Join(dir, "SYS"))
	f.ok(err)
	archived, err := store.Open(filepath.Join(dir, "store"), time.Second, f.config.Log)
	f.ok(err)
	f.Cleanup(func() { f.ok(errors.Join(files.Close(), archived.Close())) })
	return Return{Files: files, Store: archived, Replace: true}
}

func TestNamesThatDifferInCaseComeBackApart(t *testing.T) {
	files := []string{"D/Payroll/A", "D/payroll/B", "D/Notes", "D/notes", "D/Long notes.text", "D/long notes.text"}
	f := newFixture(t, files...)
	closedDir, _ := f.long("D", "payroll")
	f.ok(supervisor.Grant(f.at("D"), Trustee{clerk.ID, MayRead}))
	f.ok(supervisor.Alter(closedDir, func(d *Details) { d.Mask = 0 }))
	f.ok(second(f.backUp("D").Bring(f.at(""))))
	for _, name := range files {
		equal(t, f.onHost(name), name)
	}
	equal(t, clerk.rights(f.at(closedDir.String()+"/B")), 0)
}

func TestARespelledFileIsReplacedFromABackup(t *testing.T) {
	f := newFixture(t, "D/Long notes.text", "D/Notes", "E/X")
	backup := f.backUp("E")
	for _, name := range []string{"long NOTES.text", "notes"} {
		p, u := f.long("D", name)
		f.ok(u.Rename(p, 0, p))
	}
	f.ok(second(backup.Bring(f.at(""))))
	equal(t, f.longNames("D", "*"), "long NOTES.text|notes")
}
