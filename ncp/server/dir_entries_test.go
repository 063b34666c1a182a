package server

import (
	"encoding/binary"
	"slices"
	"testing"

	"ncpd/ncp"
)

const firstEntry = le32(0xFFFFFFFF)

func TestScanAndSetWholeEntries(t *testing.T) {
	r := newRig(t)
	r.putFile("LOGIN/a.txt", "abc")
	s := r.login("SUPERVISOR")
	const stamps = "a320432a 00000001 00000000 00000000 a320432a"
	s.wantHex("00000100 00000080 20000000 00 10 00 05 412e54585400000000000000"+stamps+"00000001 03000000"+zeros(44)+"ff01 432a"+zeros(28),
		22, 30, 1, 6, firstEntry, "*")
	s.wantHex("00000000 10000000 00 14 00 05 4c4f47494e00000000000000"+stamps+zeros(52)+"ffffff7f ff01"+zeros(26), 22, 31, 1)
	scanned := s.must(22, 30, 1, 6, firstEntry, "A.TXT")
	number, entry := scanned[:4], slices.Clone(scanned[4:])
	s.want(ncp.ErrFailure, s.code(22, 30, 1, 6, number, "*"))
	equal(t, "22/40", s.must(22, 40, 1, 6, firstEntry, "\xFF*\xFF\xAE\xFF?XT"), append(scanned, make([]byte, 8)...))
	equal(t, "22/48", s.must(22, 48, 0, number, 0), scanned)
	s.want(ncp.ErrBadNameSpace, s.code(22, 48, 0, number, 1))
	equal(t, "23/243", s.must(23, 243, s.must(23, 244, 1, "A.TXT"), 4), []byte("\x0C\x05LOGIN\x05a.txt"))
	s.wantHex("0c 054c4f47494e 05412e545854", 23, 243, 0, number, 0)

	entry[4], entry[12], entry[96] = 0x82, 'B', 0x41
	copy(entry[24:], "\x01\x00\x21\xC6\x00\x00\x00\x02\x02\x00\x21\x28\x00\x00\x00\x01\x03\x00\x21\x76")
	s.must(22, 37, 1, 6, number, le32(0x1FFF), entry)
	equal(t, "after the change", s.must(22, 30, 1, 6, firstEntry, "*")[4:], entry)
	entry[4] = 0
	s.must(22, 37, 1, 6, firstEntry, le32(changeAttributes), entry) // found by name
	s.must(22, 30, 1, 0, firstEntry, "B.TXT")

	dir := s.must(22, 30, 0, 0x16, firstEntry, "SYS:LOGIN")
	copy(dir[100:], "\x10\x00\x00\x00")
	s.must(22, 37, 1, 0x16, dir[:4], le32(changeSpaceLimit), dir[4:])
	equal(t, "the directory's limit", s.must(22, 35, 1)[:6], []byte{1, 1, 0x10, 0, 0, 0})
}

func TestEveryCallSetsADateThatNoCalendarHas(t *testing.T) {
	r := newRig(t)
	s := r.login("SUPERVISOR")
	const modifiedAt = 44
	const date, clock = uint16(15<<9 | 2<<5 | 30), uint16(25<<11 | 31) // 30 February 1995, 25:00:62
	stamp := binary.LittleEndian.AppendUint32(nil, uint32(date)<<16|uint32(clock))
	scan := func(search int, name string) []byte { return s.must(22, 30, 1, search, firstEntry, name) }
	for _, name := range []string{"A", "B", "C", "D/A"} {
		r.putFile("LOGIN/"+name, "")
	}

	s.must(75, 0, s.must(76, 1, 0, 3, "A")[:6], clock, date)
	s.must(23, 16, make([]byte, 10), date, clock, make([]byte, 64), 1, 0, "B")
	for name, search := range map[string]int{"C": 0, "D": 0x10} {
		entry := scan(search, name)
		copy(entry[modifiedAt:], stamp)
		for _, half := range []le32{changeUpdateDate, changeUpdateTime} {
			s.must(22, 37, 1, search, entry[:4], half, entry[4:])
		}
	}
	for name, search := range map[string]int{"A": 0, "B": 0, "C": 0, "D": 0x10} {
		equal(t, name, scan(search, name)[modifiedAt:][:4], stamp)
	}
}

func TestEntryNumbersGrantNoRights(t *testing.T) {
	r := newRig(t)
	r.putFile("SYSTEM/A", "")
	s, alice := r.login("SUPERVISOR"), r.login("ALICE")
	number := s.must(23, 244, 0, "SYS:SYSTEM/A")[1:]
	alice.want(ncp.ErrBadPath, alice.code(23, 243, 0, number, 0))
	alice.want(ncp.ErrBadPath, alice.code(22, 48, 0, number, 0))
	dirNumber := s.must(62, 0, "SYS:SYSTEM")[1:3]
	s.wantHex("0a 5359533a53595354454d", 22, 26, 0, dirNumber)
	alice.want(ncp.ErrBadPath, alice.code(22, 26, 0, dirNumber))
	saved := s.must(22, 23, s.must(22, 19, 0, 0, "SYS:SYSTEM")[0])
	alice.want(ncp.ErrBadPath, alice.code(22, 24, saved))
	s.wantPath(s.must(22, 24, saved)[0], "SYS:SYSTEM")
	saved[5]++
	s.want(ncp.ErrBadPath, s.code(22, 24, saved))
}

func TestOldInformationCalls(t *testing.T) {
	r := newRig(t)
	r.putFile("LOGIN/a.txt", "abc")
	s := r.login("SUPERVISOR")
	const fields = "80 02 00000003 2821 c621 7621 20a3 00000002 2822 0001"
	s.must(23, 16, []byte("\x80\x02\x00\x00\x00\x09\x28\x21\xC6\x21\x76\x21\x20\xA3\x00\x00\x00\x02\x28\x22\x00\x01"), make([]byte, 56), 1, 0, "A.TXT")
	s.wantHex("0000 412e545854000000000000000000"+fields+zeros(56), 23, 15, uint16(0xFFFF), 1, 0x16, "*")
	s.want(ncp.ErrFailure, s.code(23, 15, uint16(0), 1, 0, "*"))
	s.must(79, 0x05, 1, 0, "A.TXT")
	equal(t, "attributes", s.must(23, 15, uint16(0xFFFF), 1, 0, "*")[16:18], []byte{0x80, 0x05})
	s.wantHex("00 00000002 0000 0001 0001", 23, 14, 0, ncp.ObjectID(2))
	s.wantHex("00000040 01000000", 22, 41, 0, ncp.ObjectID(2))

	s.must(22, 10, 1, 0xFF, "D")
	s.must(22, 25, 1, uint32(0xC6210001), ncp.ObjectID(2), 0x40, "D")
	s.wantHex("44"+zeros(15)+"c621 0001 00000002 40 00 0002", 22, 2, 1, uint16(1), "D")
	s.must(22, 46, 1, 0, 1, "A.TXT", 0, 4, "SYS", "LOGIN", "D", "B.*")
	handle := s.must(22, 49, 0, 1, 0, forReading, "D/B.TXT")
	s.wantHex("0003 616263", 72, 0, []byte{0, 0}, handle, uint32(0), uint16(9))
	s.want(ncp.ErrBadDataStream, s.code(22, 49, 1, 1, 0, forReading, "D/B.TXT"))
	s.want(ncp.ErrBadLength, s.code(22, 46, 1, 0, 2, "A.TXT"))
}

func TestNetWare3VolumeCalls(t *testing.T) {
	s := newRig(t).attach()
	for _, c := range []struct{ subfunction, which, totalAt, nameAt int }{{44, 0, 0, 29}, {45, 1, 0, 21}, {51, 0, 18, 134}} {
		reply := s.must(22, c.subfunction, c.which)
		r := ncp.NewReader(reply[c.totalAt:])
		if total, free := r.U32LE(), r.U32LE(); free == 0 || free > total || string(reply[c.nameAt:]) != "\x03SYS" {
			t.Errorf("22/%d = %x", c.subfunction, reply)
		}
	}
	s.want(ncp.ErrNoSuchVolume, s.code(22, 44, 1))
	equal(t, "name spaces", s.must(22, 47, 0), []byte("\x05\x03DOS\x09MACINTOSH\x03NFS\x04FTAM\x03OS2\x01\x00\x13Primary Data Stream\x02\x00\x04\x02\x00\x04\x01\x00"))
	s.wantHex("00", 22, 32, 0, le32(0))
	s.wantHex("00", 22, 35, 1)
	s.want(ncp.ErrFailure, s.code(22, 27, 1, firstEntry))
	s = s.rig.login("SUPERVISOR")
	s.must(22, 33, 0, s.id, le32(9))
	s.wantHex("01 00000001 09000000", 22, 32, 0, le32(0))
	s.wantHex("09000000 00000000", 22, 41, 0, s.id)
	s.must(22, 34, 0, s.id)
	s.wantHex("00", 22, 32, 0, le32(0))
	s.must(22, 36, 1, le32(7))
	s.wantHex("01 01 07000000 07000000", 22, 35, 1)
}

// Some change bits of 22/37.
const changeAttributes, changeUpdateDate, changeUpdateTime, changeSpaceLimit = 0x0002, 0x0100, 0x0200, 0x2000
