package server

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"ncpd/internal/codepage"
	"ncpd/ncp"
)

// Linux sends a name as it is, and would take the first match for the file that it asked for.
func TestALongNameMeansNoOtherFile(t *testing.T) {
	r := newRig(t)
	r.putFile("PUBLIC/A/B/Why!.txt", "kept")
	s := r.login("SUPERVISOR")
	for _, name := range []string{"Why?.txt", "Why>.txt", "*", "..."} {
		s.want(ncp.ErrBadFileName, s.code(87, 6, long, long, anyEntry, everyField, inPublic("A", "B", name)))
		s.want(ncp.ErrBadFileName, s.code(87, 8, long, 0, le16(6), inPublic("A", "B", name)))
	}
	s.must(87, 6, long, long, anyEntry, everyField, inPublic("A", "B", "..", ".", "B", "Why\xFF?.txt"))
}

// So does Linux on a volume that is mounted without long names. AA, AE and BF are ¬, « and ┐ to it.
func TestADOSNameMeansNoOtherFile(t *testing.T) {
	const dos, replace = 0, 3
	r := newRig(t)
	for _, host := range []string{"A/ONE", "A/WHY!.TXT", "A/B/C", "A/\u00A0"} {
		r.putFile("PUBLIC/"+host, "kept")
	}
	s := r.login("SUPERVISOR")
	for _, name := range []string{"WHY?.TXT", "*", "\xAA", "ON\xBF", "WHY!\xAETXT", `B\C`, "B/C", "SYS:PUBLIC/A/ONE", "..."} {
		path := inPublic("A", name)
		for call, code := range map[string]ncp.Code{
			"a look":   s.code(87, 6, dos, dos, anyEntry, everyField, path),
			"an open":  s.code(87, 1, dos, replace, le16(6), everyField, le32(0), le16(3), path),
			"an erase": s.code(87, 8, dos, 0, le16(6), path),
			"a rename": s.code(87, 4, dos, 0, le16(6), path[:7], path[:7], path[7:], inPublic("A", "NEW")[7:]),
		} {
			if code == 0 {
				t.Fatalf("%s of %q has found a file", call, name)
			}
		}
	}
	for name, want := range map[string]string{"why\xFF?.txt": "WHY!.TXT", "W\xFF\xAA\xFF\xAET\xFF\xAA": "WHY!.TXT", "one.": "ONE", "\xFF\xFF": "\xFF"} {
		equal(t, name, s.must(87, 6, dos, dos, anyEntry, everyField, inPublic("A", name))[nameAt+1:], []byte(want))
	}
	from, to := inPublic("A", "\xFF*.TXT"), inPublic("A", "\xFF*.BAK")
	s.must(87, 4, dos, 0, le16(6), from[:7], to[:7], from[7:], to[7:])
	equal(t, "the renamed file", r.hostFile("PUBLIC/A/WHY!.BAK"), []byte("kept"))
}

// In 866, к has the byte of a shell's star.
func TestOnlyAMarkMakesAWildcard(t *testing.T) {
	const page = codepage.Page(866)
	r := newRigIn(t, page)
	r.putFile("PUBLIC/ДК.TXT", "")
	r.putFile("PUBLIC/ДА.TXT", "")
	s := r.login("SUPERVISOR")
	erase := func(name string) ncp.Code { return s.code(87, 8, 0, 0, le16(6), inPublic(page.EncodeAny(name))) }
	s.want(0, erase("Дк.TXT"))
	s.want(ncp.ErrFailure, erase("Дк.TXT"))
	r.putFile("PUBLIC/ДК.TXT", "")
	s.want(0, erase("Д\u00A0к.TXT"))
	s.want(ncp.ErrFailure, erase("ДА.TXT"))
}

func TestEveryListedNameOpensItsOwnFile(t *testing.T) {
	r := newRig(t)
	hosts := []string{
		"café menu.txt", "cafe\u0301 menu.txt", "café", "cafe\u0301", "É", "E\u0301", // as Linux and macOS spell them
		"a\u00A0«b».txt", "a\u00A0\u00A0b", // FF also marks wildcards
		"Счет.txt",
	}
	for _, host := range hosts {
		r.putFile("PUBLIC/D/"+host, host)
	}
	s := r.login("SUPERVISOR")
	twin := string(s.must(87, 6, long, long, anyEntry, everyField, inPublic("D", "~\xFF*"))[nameAt+1:])
	hosts = append(hosts, twin)
	check(t, os.WriteFile(filepath.Join(r.sys, "PUBLIC/D", twin), []byte(twin), 0o666)) // the host's name is another's alias

	var read []string
	for sequence := s.must(87, 2, long, 0, inPublic("D")); ; {
		reply, code := s.call(87, 3, long, 0, anyEntry, everyField, sequence, "\xFF*")
		if code != 0 {
			break
		}
		sequence = reply[:9]
		name := string(reply[10+nameAt+1:])
		if opened, code := s.openLong(1, 0, "D", name); code == 0 {
			read = append(read, string(s.must(72, 0, le16(0), opened[:4], uint32(0), uint16(99))[2:]))
		}
	}
	slices.Sort(hosts)
	if slices.Sort(read); !slices.Equal(read, hosts) {
		t.Errorf("read %+q, want %+q", read, hosts)
	}
}

func TestAPlainNameTakesNoFileScan(t *testing.T) {
	r := newRig(t)
	r.putFile("PUBLIC/Old paper", "text")
	s, alice := r.login("SUPERVISOR"), r.login("ALICE")
	const eraseAndModify = le16(0x90)
	s.must(22, 39, 0, alice.id, eraseAndModify, "SYS:PUBLIC")
	s.must(22, 43, 0, s.objectID(ncp.TypeGroup, "EVERYONE"), 0, "SYS:PUBLIC")
	alice.want(ncp.ErrFailure, alice.code(87, 6, long, long, anyEntry, everyField, inPublic("Old paper")))
	alice.want(ncp.ErrFailure, alice.code(87, 8, long, 0, le16(6), inPublic("\xFF*")))
	alice.must(87, 7, long, 0, le16(6), le32(changeAttributes), le32(2), make([]byte, 34), inPublic("Old paper"))
	alice.want(ncp.ErrFailure, alice.code(87, 8, long, 0, le16(0), inPublic("Old paper"))) // it is hidden now
	alice.must(87, 8, long, 0, le16(6), inPublic("Old paper"))
}

// In 936, 客 and 开 start with the byte of a shell's question mark.
func TestANewNameIsNoPattern(t *testing.T) {
	const page, changeName = codepage.Page(936), le32(1)
	r := newRigIn(t, page)
	s := r.login("SUPERVISOR")
	public := s.must(22, 19, 0, 0, "SYS:PUBLIC")[0]
	erased := func() []byte {
		file := s.createPath("SYS:PUBLIC/OLD")
		s.want(0, s.writeText(file, 0, "text"))
		s.must(66, 0, file)
		s.must(68, public, 0, "OLD")
		return s.must(87, 16, long, 0, everyField, firstEntry, inPublic())
	}
	for host, give := range map[string]func(name string){
		"客户.txt":        func(name string) { e := erased(); s.must(87, 17, long, 0, e[:4], e[12:20], name) },
		"客户 report.txt": func(name string) { e := erased(); s.must(87, 17, long, 0, e[:4], e[12:20], name) },
		"客户1.TXT":       func(name string) { e := erased(); s.must(87, 17, 0, 0, e[:4], e[12:20], name) },
		"客户2.TXT":       func(name string) { s.must(22, 28, public, erased()[:4], "OLD", name) },
		"开A.TXT": func(name string) {
			s.must(22, 28, public, erased()[:4], "OLD", "OLD")
			entry := s.must(22, 30, public, 6, firstEntry, "OLD")
			entry[15] = byte(copy(entry[16:], name))
			s.must(22, 37, public, 6, entry[:4], changeName, entry[4:])
		},
	} {
		give(page.EncodeAny(host))
		equal(t, host, r.hostFile("PUBLIC/"+host), []byte("text"))
	}
}

func TestANewDirectoryHasItsAttributes(t *testing.T) {
	const hiddenAndPurge = le32(0x10012)
	s := newRig(t).login("SUPERVISOR")
	made, code := s.openLong(8, hiddenAndPurge, "Not kept")
	s.want(0, code)
	equal(t, "attributes", made[6+4:][:4], []byte{0x12, 0, 1, 0})
}

func TestARecoveredFileFitsAPath(t *testing.T) {
	r := newRig(t)
	names := slices.Repeat([]string{"ABCDEFGH"}, 27) // which leaves room for a name of one letter
	r.putFile("PUBLIC/"+strings.Join(names, "/")+"/A", "text")
	s := r.login("SUPERVISOR")
	s.must(87, 8, 0, 0, le16(6), inPublic(append(names, "A")...))
	erased := s.must(87, 16, 0, 0, everyField, firstEntry, inPublic(names...))
	s.want(ncp.ErrBadPath, s.code(87, 17, 0, 0, erased[:4], erased[12:20], "AB"))
	s.must(87, 17, 0, 0, erased[:4], erased[12:20], "B")
}

func TestErasingSomeFilesGetsTheOldCallsCode(t *testing.T) {
	r := newRig(t)
	r.putFile("PUBLIC/D/Open one", "")
	r.putFile("PUBLIC/D/Other one", "")
	s := r.login("SUPERVISOR")
	_, code := s.openLong(1, 0, "D", "Open one")
	s.want(0, code)
	s.want(ncp.ErrSomeFilesInUse, s.code(87, 8, long, 0, le16(6), inPublic("D", "\xFF*")))
	s.want(ncp.ErrAllFilesInUse, s.code(87, 8, long, 0, le16(6), inPublic("D", "\xFF*")))
}

func TestNoCallFillsAPathThatAnotherHasLocked(t *testing.T) {
	r := newRig(t)
	r.putFile("PUBLIC/NEW.TMP", "text")
	r.putFile("PUBLIC/OLD.BAK", "text")
	holder, s := r.login("SUPERVISOR"), r.login("SUPERVISOR")
	holder.must(105, 0, exclusive, uint16(0), "SYS:PUBLIC/QU~DHIZE.TEX")
	const name = "Quarterly report.text"
	_, code := s.openLong(8, 0, name)
	s.want(ncp.ErrFileInUse, code)
	from, to := inPublic("NEW.TMP"), inPublic(name)
	s.want(ncp.ErrAllFilesInUse, s.code(87, 4, long, 0, le16(6), from[:7], to[:7], from[7:], to[7:]))
	s.must(68, 0, 0, "SYS:PUBLIC/OLD.BAK")
	erased := s.must(87, 16, long, 0, everyField, firstEntry, inPublic())
	s.want(ncp.ErrFileInUse, s.code(87, 17, long, 0, erased[:4], erased[12:20], name))
	holder.must(87, 4, long, 0, le16(6), from[:7], to[:7], from[7:], to[7:])
}

func TestACallByBaseOutlastsARenameThatItWaitsFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.putFile("PUBLIC/OLD/SUB/A", "")
		renamer, s := r.login("SUPERVISOR"), r.login("SUPERVISOR")
		s.must(22, 39, 0, s.id, le16(1), "SYS:PUBLIC/OLD") // with a trustee, the rename waits for the store
		base := s.must(87, 22, long, 0, le16(0), inPublic("OLD", "SUB"))[:4]
		release := r.delaySyncs()
		go renamer.send(renamer.packet(ncp.Request, 22, 15, 0, "SYS:PUBLIC/OLD", "NEW"))
		synctest.Wait()
		created := s.begin(87, 1, long, 8, le16(6), everyField, le32(0), le16(3), 0, base, 1, 1, "New file")
		release()
		s.want(0, created())
		<-renamer.replies
		r.hostFile("PUBLIC/NEW/SUB/New file")
	})
}
