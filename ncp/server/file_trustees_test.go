package server

import (
	"fmt"
	"strings"
	"testing"

	"ncpd/ncp"
)

func zeros(n int) string { return strings.Repeat("00", n) }

func TestOldAndNewTrusteeCalls(t *testing.T) {
	r := newRig(t)
	r.putFile("D/A", "")
	s, alice, bob := r.login("SUPERVISOR"), r.login("ALICE"), r.login("BOB")
	id := strings.ToLower(alice.id.String())
	s.must(22, 13, 0, alice.id, 0x47, "SYS:D")
	s.want(ncp.ErrBadPath, s.code(22, 13, 0, alice.id, 0x47, "SYS:D/A"))
	s.want(ncp.ErrNoSuchObject, s.code(22, 13, 0, ncp.ObjectID(999), 0x47, "SYS:D"))
	s.wantHex("44"+zeros(15)+"2a43 20a3 00000001"+id+zeros(16)+"47"+zeros(4), 22, 12, 0, 1, "SYS:D")
	s.want(ncp.ErrBadPath, s.code(22, 12, 0, 2, "SYS:D"))
	alice.wantHex("47", 22, 3, 0, "SYS:D")
	alice.want(ncp.ErrNoModifyRights, alice.code(22, 12, 0, 1, "SYS:D"))
	alice.want(ncp.ErrNoModifyRights, alice.code(22, 4, 0, 0, 0xFF, "SYS:D"))
	s.must(22, 4, 0, 0x01, 0xFF, "SYS:D")
	equal(t, "mask", s.must(22, 2, 0, uint16(1), "SYS:D")[24:25], []byte{0x05})

	s.must(22, 39, 0, alice.id, le16(0x0100), "SYS:D/A")
	s.wantHex("01"+id+zeros(76)+"0001"+zeros(38), 22, 38, 0, 0, "SYS:D/A")
	s.want(ncp.ErrBadPath, s.code(22, 38, 0, 1, "SYS:D/A"))
	alice.wantHex("ff01", 22, 42, 0, "SYS:D/A")
	s.wantHex("4700", 22, 50, alice.id, 0, "SYS:D")
	bob.want(ncp.ErrNoModifyRights, bob.code(22, 50, alice.id, 0, "SYS:PUBLIC"))
	bob.want(ncp.ErrBadPath, bob.code(22, 42, 0, "SYS:D"))

	alice.wantHex("0001"+id+"47 05 5359533a44", 23, 71, 0, uint16(0xFFFF), alice.id)
	alice.wantHex("0002"+id+"ff 07 5359533a442f41", 23, 71, 0, uint16(1), alice.id)
	alice.wantHex(zeros(8), 23, 71, 0, uint16(9), alice.id)
	bob.want(ncp.ErrNoObjectReadRights, bob.code(23, 71, 0, uint16(0), alice.id))

	s.must(22, 43, 0, alice.id, 0, "SYS:D/A")
	s.must(22, 14, 0, alice.id, 0, "SYS:D")
	s.want(ncp.ErrNoSuchTrustee, s.code(22, 14, 0, alice.id, 0, "SYS:D"))
	alice.want(ncp.ErrBadPath, alice.code(22, 3, 0, "SYS:D"))
}

func TestTrusteeSetsAndPages(t *testing.T) {
	s := newRig(t).login("SUPERVISOR")
	path := []byte("\x00\x00\x00\x00\x00\xFF\x02\x03SYS\x06SYSTEM")
	set := ncp.Writer(append(path, make([]byte, 307-len(path))...))
	for i := range 21 {
		name := fmt.Sprint("G", i)
		s.must(23, 50, 0, 0x31, ncp.TypeGroup, name)
		set.ID(s.objectID(ncp.TypeGroup, name))
		set.U16LE(0x41)
	}
	last := fmt.Sprintf("%x", set[len(set)-6:])
	s.want(ncp.ErrBadLength, s.code(87, 10, 0, 0, le16(6), le16(0xFFFF), le16(22), []byte(set)))
	s.want(ncp.ErrBadNameSpace, s.code(87, 10, 2, 0, le16(6), le16(0xFFFF), le16(21), []byte(set)))
	s.must(87, 10, 0, 0, le16(6), le16(0xFFFF), le16(21), []byte(set))
	s.wantHex("ffffffff 0100"+last, 87, 5, 0, 0, le16(6), le32(1), path)
	equal(t, "count", s.must(22, 38, 0, 0, "SYS:SYSTEM")[:1], []byte{20})
	equal(t, "old page", s.must(22, 12, 0, 5, "SYS:SYSTEM")[24:28], []byte(set[len(set)-6:len(set)-2]))
	s.must(87, 11, 0, 0, le16(20), []byte(set))
	s.wantHex("ffffffff 0100"+last, 87, 5, 0, 0, le16(6), le32(0), path)
}

func TestFileTrusteeCanSearchItsDirectory(t *testing.T) {
	r := newRig(t)
	r.putFile("D/A", "")
	alice := r.login("ALICE")
	r.login("SUPERVISOR").must(22, 39, 0, alice.id, le16(0x42), "SYS:D/A")
	alice.wantHex("00 0001 ffff 40", 62, 0, "SYS:D")
	alice.want(0, alice.writeText(alice.must(65, 0, 0, "SYS:D/A")[:6], 0, "without Read"))
}
