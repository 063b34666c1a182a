package bindery

import (
	"bytes"
	"crypto/subtle"
	"slices"

	"ncpd/internal/account/password"
	"ncpd/ncp"
)

// These two properties hold hashes. No call reads or writes their values.
const (
	PasswordProperty = "PASSWORD"
	oldPasswords     = "OLD_PASSWORDS"
)

func isSecret(property string) bool { return property == PasswordProperty || property == oldPasswords }

// unvouched follows the hash of a password that was chosen by someone who had
// only to know the empty one, and of each that was then changed from it.
const unvouched = "\x01"

func emptyHash(id ncp.ObjectID) password.Hash { return password.Of(uint32(id), "") }

// emptyPassword returns a new PASSWORD property. NetWare takes one that has no
// value for the empty password. Here it holds that password's hash, so that only
// a hash ever lets anyone in.
func emptyPassword(id ncp.ObjectID) property {
	hash := emptyHash(id)
	return property{name: PasswordProperty, security: 0x33, value: string(hash[:])}
}

// hasValue is what a scan says of one of o's properties.
func (o *object) hasValue(p *property) bool {
	return p.segments() > 0 && (p.name != PasswordProperty || p.value != emptyPassword(o.ID).value)
}

// A Proof is a station's claim to know an object's password.
type Proof func(id ncp.ObjectID, hash password.Hash) bool

// IsEmpty reports whether the proof is that of the empty password.
func (p Proof) IsEmpty(id ncp.ObjectID) bool { return p(id, emptyHash(id)) }

// Keyed is the proof of a response to a login key.
func Keyed(key password.Key, response password.Response) Proof {
	return func(_ ncp.ObjectID, hash password.Hash) bool {
		want := hash.Respond(key)
		return subtle.ConstantTimeCompare(want[:], response[:]) == 1
	}
}

// ClearText is the proof of the password itself.
func ClearText(text string) Proof {
	return func(id ncp.ObjectID, hash password.Hash) bool {
		given := password.Of(uint32(id), text)
		return subtle.ConstantTimeCompare(given[:], hash[:]) == 1
	}
}

func (o *object) hash() (hash password.Hash, ok bool) {
	p := o.property(PasswordProperty)
	if p == nil {
		return hash, false
	}
	return hash, copy(hash[:], p.value) == len(hash)
}

func (o *object) accepts(proof Proof) bool {
	hash, ok := o.hash()
	return ok && proof(o.ID, hash)
}

func (o *object) isVouched() bool {
	hash, ok := o.hash()
	return ok && hash != emptyHash(o.ID) && o.property(PasswordProperty).value[len(hash):] != unvouched
}

// Vouches reports whether a proof shows its giver to be one whom the object's
// manager let in. The empty password does not. Nor does one that the object
// chose while it had the empty one, since any station could have done that.
func (v View) Vouches(id ncp.ObjectID, proof Proof) bool {
	o, ok := v.b.objects.Get(v.tx, id)
	return ok && o.isVouched() && o.accepts(proof)
}

// HasPassword reports whether an object can log in.
func (v View) HasPassword(id ncp.ObjectID) bool {
	o, ok := v.b.objects.Get(v.tx, id)
	if ok {
		_, ok = o.hash()
	}
	return ok
}

// HasEmptyPassword reports whether anyone can log in as an object.
func (v View) HasEmptyPassword(id ncp.ObjectID) bool {
	o, ok := v.b.objects.Get(v.tx, id)
	return ok && o.accepts(ClearText(""))
}

// Verify returns the object if the proof fits its password.
func (v View) Verify(ref Ref, proof Proof) (Object, error) {
	o, err := v.named(ref)
	if err != nil {
		return Object{}, err
	}
	if !o.accepts(proof) {
		return Object{}, ncp.ErrFailure
	}
	return o.describe(), nil
}

// ChangePassword replaces a password whose old one the proof fits. Its manager
// may instead prove the empty password, as NetWare's utilities do when they
// set somebody else's. next makes the new hash from the one that was proved.
func (e Editor) ChangePassword(ref Ref, proof Proof, next func(ncp.ObjectID, password.Hash) password.Hash) error {
	o, err := e.named(ref)
	if err != nil {
		return err
	}
	old, ok := o.hash()
	if !ok || !proof(o.ID, old) {
		if old = emptyHash(o.ID); !e.Manages(o.ID) || !proof(o.ID, old) {
			return ncp.ErrFailure
		}
	}
	e.setHash(o, next(o.ID, old))
	return nil
}

// SetPassword is a manager's way to set a password, which may be empty.
func (e Editor) SetPassword(ref Ref, text string) error {
	o, err := e.named(ref)
	if err != nil {
		return err
	}
	if !e.Manages(o.ID) {
		return ncp.ErrFailure
	}
	e.setHash(o, password.Of(uint32(o.ID), text))
	return nil
}

// RetirePassword follows ChangePassword for an object whose passwords must be
// unique. It remembers the old one, and refuses if the new one is among the last eight.
func (e Editor) RetirePassword(ref Ref, old password.Hash) error {
	o, err := e.named(ref)
	if err != nil {
		return err
	}
	o = o.without(func(p property) bool { return p.name == oldPasswords && p.flags != 0 })
	if o.property(oldPasswords) == nil {
		o.add(property{name: oldPasswords, security: 0x33})
	}
	p := o.property(oldPasswords)
	p.value = string(old[:]) + p.value[:min(len(p.value), segmentSize-len(old))]
	current, _ := o.hash()
	for used := range slices.Chunk([]byte(p.value), len(old)) {
		if bytes.Equal(used, current[:]) {
			return ncp.ErrPasswordNotUnique
		}
	}
	e.save(o)
	return nil
}

func (e Editor) setHash(o *object, hash password.Hash) {
	value := string(hash[:])
	if !e.Manages(o.ID) && !o.isVouched() && hash != emptyHash(o.ID) {
		value += unvouched
	}
	o = o.clone()
	if o.property(PasswordProperty) == nil {
		o.add(emptyPassword(o.ID))
	}
	o.property(PasswordProperty).value = value
	e.save(o)
}
