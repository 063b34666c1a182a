package server

import (
	"time"

	"ncpd/bindery"
	"ncpd/internal/password"
	"ncpd/ncp"
)

var loginCalls = []call{
	{23, 20, "Log in (clear text)", "2 s s", anyone, waits | usesBindery, clearText((*conn).logIn)},
	{23, 23, "Get login key", "", anyone, 0, (*conn).getLoginKey},
	{23, 24, "Log in (keyed)", "8 2 s", anyone, waits | usesBindery, keyed((*conn).logIn)},
	{23, 63, "Verify password (clear text)", "2 s s", anyone, usesBindery, clearText((*conn).verifyPassword)},
	{23, 64, "Change password (clear text)", "2 s s s", ownRights(ncp.ErrFailure), waits | usesBindery, clearText((*conn).changePassword)},
	{23, 74, "Verify password (keyed)", "8 2 s", anyone, usesBindery, keyed((*conn).verifyPassword)},
	{23, 75, "Change password (keyed)", "8 2 s 1 16", ownRights(ncp.ErrFailure), waits | usesBindery, keyed((*conn).changeSealedPassword)},
	{25, 0, "Log out", "", anyone, waits, (*conn).logOut},
}

type login struct {
	object ncp.ObjectID
	since  time.Time
}

type passwordHandler func(c *conn, ref bindery.Ref, proof bindery.Proof) error

// keyed reads a response and an object's name, and uses up the login key.
func keyed(handle passwordHandler) func(*conn) error {
	return func(c *conn) error {
		key := c.key
		c.key = nil
		if key == nil {
			return ncp.ErrFailure
		}
		var response password.Response
		c.in.Fill(response[:])
		return handle(c, c.ref(), bindery.Keyed(*key, response))
	}
}

// clearText reads an object's name and a password.
func clearText(handle passwordHandler) func(*conn) error {
	return func(c *conn) error {
		if !c.server.config.AllowUnencryptedPasswords {
			return ncp.ErrUnencryptedPassword
		}
		return handle(c, c.ref(), bindery.ClearText(string(c.in.Counted())))
	}
}

func (c *conn) getLoginKey() error {
	key := password.NewKey()
	c.key = &key
	c.out.Bytes(key[:])
	return nil
}

func (c *conn) logIn(ref bindery.Ref, proof bindery.Proof) error {
	s := c.server
	o, err := c.bindery().Verify(ref, proof)
	if err != nil {
		return err
	}
	if c.user() != 0 {
		c.release()
	}
	c.login.Store(&login{o.ID, s.now()})
	c.queues = s.config.Queues.Session(o.ID, uint32(c.number))
	s.config.Log.Info("logged in", "name", o.Name, "connection", c.number, "station", c.peer.station)
	return nil
}

func (c *conn) logOut() error {
	c.release()
	return nil
}

func (c *conn) verifyPassword(ref bindery.Ref, proof bindery.Proof) error {
	_, err := c.bindery().Verify(ref, proof)
	return err
}

func (c *conn) changePassword(ref bindery.Ref, proof bindery.Proof) error {
	text := string(c.in.Counted())
	return c.change(func(e bindery.Editor) error {
		if e.IsSupervisor() {
			return e.SetPassword(ref, text)
		}
		return e.ChangePassword(ref, proof, func(id ncp.ObjectID, _ password.Hash) password.Hash { return password.Of(uint32(id), text) })
	})
}

func (c *conn) changeSealedPassword(ref bindery.Ref, proof bindery.Proof) error {
	var sealed password.Sealed
	c.in.U8() // the new password's length, which cannot be checked
	c.in.Fill(sealed[:])
	return c.change(func(e bindery.Editor) error {
		return e.ChangePassword(ref, proof, func(_ ncp.ObjectID, old password.Hash) password.Hash { return old.Unseal(sealed) })
	})
}
