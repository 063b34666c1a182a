package server

import (
	"bytes"
	"testing"

	"ncpd/bindery"
	"ncpd/internal/account/password"
	"ncpd/ncp"
)

// proof fetches a key and returns the response of a user's password to it.
func (s *testStation) proof(name, secret string) []byte {
	key := password.Key(s.must(23, 23))
	response := password.Of(uint32(s.objectID(ncp.TypeUser, name)), secret).Respond(key)
	return response[:]
}

func (s *testStation) changePassword(name, old, next string) ncp.Code {
	id := uint32(s.objectID(ncp.TypeUser, name))
	length, sealed := password.Of(id, old).Seal(password.Of(id, next), len(next))
	return s.code(23, 75, s.proof(name, old), ncp.TypeUser, name, length, sealed[:])
}

func TestKeyWorksOnce(t *testing.T) {
	s := newRig(t).attach()
	s.want(ncp.ErrFailure, s.code(23, 24, make([]byte, 8), ncp.TypeUser, "ALICE"))
	proof := s.proof("ALICE", "alice") // 23/53 comes after the key, and must not use it up
	s.want(0, s.code(23, 74, proof, ncp.TypeUser, "ALICE"))
	s.want(ncp.ErrFailure, s.code(23, 24, proof, ncp.TypeUser, "ALICE"))
	equal(t, "access after only verifying", s.must(23, 70), make([]byte, 5))

	proof = s.proof("ALICE", "ALICE")
	s.want(ncp.ErrFailure, s.code(23, 24, proof, ncp.TypeUser, "BOB"))
	s.want(ncp.ErrFailure, s.code(23, 24, proof, ncp.TypeUser, "ALICE"))
	if bytes.Equal(s.must(23, 23), s.must(23, 23)) {
		t.Error("the same key twice")
	}
}

func TestLoginAndLogout(t *testing.T) {
	s := newRig(t).attach()
	s.want(ncp.ErrFailure, s.tryLogin(ncp.TypeUser, "ALICE", "BOB"))
	s.want(0, s.tryLogin(ncp.TypeUser, "alice", "alice"))
	alice := []byte{0x22, 0, 0, 0, byte(s.id)}
	equal(t, "access", s.must(23, 70), alice)
	s.want(ncp.ErrFailure, s.tryLogin(ncp.TypeUser, "SUPERVISOR", "GUESS"))
	equal(t, "access after a failed login", s.must(23, 70), alice)
	s.must(25)
	equal(t, "access after logout", s.must(23, 70), make([]byte, 5))
}

func TestOnlyASupervisorGivesTheFirstPassword(t *testing.T) {
	r := newRig(t)
	boss, s := r.login("SUPERVISOR"), r.login("ALICE")
	boss.must(23, 50, 0, 0x11, ncp.TypeUser, "CAROL")
	s.want(ncp.ErrFailure, s.tryLogin(ncp.TypeUser, "CAROL", ""))
	s.want(ncp.ErrFailure, s.changePassword("CAROL", "", "MINE"))
	s.want(ncp.ErrNoPropertyCreateRights, s.code(23, 57, ncp.TypeUser, "CAROL", 0, 0x11, "PASSWORD"))
	s.want(0, boss.changePassword("CAROL", "", ""))
	s.want(0, s.tryLogin(ncp.TypeUser, "CAROL", ""))
}

func TestPasswordPropertyWithNoValueIsTheEmptyPassword(t *testing.T) {
	r := newRig(t)
	r.config.AllowUnencryptedPasswords = true
	boss, s := r.login("SUPERVISOR"), r.attach()
	hasValue := func() bool {
		const at = 22
		return boss.must(23, 60, ncp.TypeUser, "CAROL", uint32(0xFFFFFFFF), "PASSWORD")[at] != 0
	}
	boss.must(23, 50, 0, 0x31, ncp.TypeUser, "CAROL")
	boss.must(23, 57, ncp.TypeUser, "CAROL", 0, 0x33, "PASSWORD")
	if hasValue() {
		t.Error("the new property has a value")
	}
	s.want(ncp.ErrFailure, s.tryLogin(ncp.TypeUser, "CAROL", "GUESS"))
	s.must(23, 63, ncp.TypeUser, "CAROL", "")
	s.must(23, 74, s.proof("CAROL", ""), ncp.TypeUser, "CAROL")
	s.must(23, 20, ncp.TypeUser, "CAROL", "")
	s.want(0, s.tryLogin(ncp.TypeUser, "CAROL", ""))
	s.want(0, s.changePassword("CAROL", "", "MINE"))
	if !hasValue() {
		t.Error("a password shows as no value")
	}

	// Neither making the property again nor deleting it opens the account.
	boss.want(ncp.ErrPropertyExists, boss.code(23, 57, ncp.TypeUser, "CAROL", 0, 0x33, "PASSWORD"))
	s.want(ncp.ErrFailure, s.tryLogin(ncp.TypeUser, "CAROL", ""))
	boss.must(23, 58, ncp.TypeUser, "CAROL", "PASSWORD")
	s.want(ncp.ErrNoPropertyCreateRights, s.code(23, 57, ncp.TypeUser, "CAROL", 0, 0x22, "PASSWORD"))
	s.want(ncp.ErrFailure, s.tryLogin(ncp.TypeUser, "CAROL", ""))
}

func TestChangePassword(t *testing.T) {
	r := newRig(t)
	s := r.login("ALICE")
	s.want(ncp.ErrFailure, s.changePassword("ALICE", "WRONG", "NEW"))
	s.want(ncp.ErrFailure, s.changePassword("BOB", "", "NEW"))
	s.want(0, s.changePassword("ALICE", "ALICE", "NEW"))
	s.want(ncp.ErrFailure, s.tryLogin(ncp.TypeUser, "ALICE", "ALICE"))
	s.want(0, s.tryLogin(ncp.TypeUser, "ALICE", "NEW"))
	s.want(0, r.login("SUPERVISOR").changePassword("ALICE", "", "RESET"))
	s.want(0, s.tryLogin(ncp.TypeUser, "ALICE", "RESET"))
}

func TestClearTextOnlyWhenAllowed(t *testing.T) {
	r := newRig(t)
	s := r.attach()
	calls := [][]any{{63, ncp.TypeUser, "ALICE", "ALICE"}, {64, ncp.TypeUser, "ALICE", "ALICE", "new"}, {20, ncp.TypeUser, "ALICE", "NEW"}}
	for _, fields := range calls {
		s.want(ncp.ErrUnencryptedPassword, s.code(23, fields...))
	}
	r.config.AllowUnencryptedPasswords = true
	s.want(ncp.ErrFailure, s.code(23, 20, ncp.TypeUser, "ALICE", "WRONG"))
	for _, fields := range calls {
		s.want(0, s.code(23, fields...))
	}
	s.want(0, s.tryLogin(ncp.TypeUser, "ALICE", "NEW"))
}

func TestNoCallReadsAHash(t *testing.T) {
	boss := newRig(t).login("SUPERVISOR")
	boss.want(ncp.ErrNoPropertyReadRights, boss.code(23, 61, ncp.TypeUser, "ALICE", 1, "PASSWORD"))
	boss.want(ncp.ErrNoPropertyWriteRights, boss.code(23, 59, ncp.TypeUser, "ALICE", 0, "PASSWORD"))
	boss.want(ncp.ErrNoPropertyWriteRights, boss.code(23, 62, ncp.TypeUser, "ALICE", 1, 0, "PASSWORD", make([]byte, 128)))
	boss.want(ncp.ErrNoPropertyReadRights, boss.code(23, 76, ncp.AnyObject, ncp.TypeUser, "ALICE", "PASSWORD"))
}

func TestAnEmptyPasswordMayComeInClearText(t *testing.T) {
	r := newRig(t)
	s := r.attach()
	s.want(ncp.ErrUnencryptedPassword, s.code(23, 20, ncp.TypeUser, "ALICE", ""))
	s.want(ncp.ErrUnencryptedPassword, s.code(23, 20, ncp.TypeUser, "NOBODY", ""))
	check(t, r.config.Bindery.Change(ncp.Supervisor, func(e bindery.Editor) error {
		return e.SetPassword(bindery.Ref{Type: ncp.TypeUser, Name: bindery.NameOf("ALICE")}, "")
	}))
	s.want(ncp.ErrUnencryptedPassword, s.code(23, 20, ncp.TypeUser, "ALICE", "GUESS"))
	s.want(ncp.ErrUnencryptedPassword, s.code(23, 64, ncp.TypeUser, "ALICE", "", "NEW"))
	s.want(0, s.code(23, 20, ncp.TypeUser, "ALICE", ""))
}
