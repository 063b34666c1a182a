package logincalls

import (
	"cmp"
	"errors"

	"ncpd/bindery"
	"ncpd/internal/account"
	"ncpd/internal/account/password"
	"ncpd/internal/calls"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

type passwordHandler func(*station.Call, account.Attempt) error

// keyed reads a response and an object's name, and uses up the login key.
func keyed(handle passwordHandler) station.Handler {
	return func(c *station.Call) error {
		var response password.Response
		c.In.Fill(response[:])
		ref, key := c.Ref(), c.Key
		c.Key = nil
		if key == nil {
			return recordRefusal(c, ref, nil, ncp.ErrFailure)
		}
		c.Detach()
		proof := bindery.Keyed(*key, response)
		return recordRefusal(c, ref, proof, handle(c, c.Attempt(ref, proof)))
	}
}

// clearText reads an object's name and a password.
func clearText(handle passwordHandler) station.Handler {
	return func(c *station.Call) error {
		ref, text := c.Ref(), string(c.In.Counted())
		proof := bindery.ClearText(text)
		if !c.Server.AllowUnencryptedPasswords && !isEmptyLogin(c, ref, text) {
			return recordRefusal(c, ref, nil, ncp.ErrUnencryptedPassword)
		}
		c.Detach()
		return recordRefusal(c, ref, nil, handle(c, c.Attempt(ref, proof)))
	}
}

// isEmptyLogin reports whether a call logs in with the empty password to an account that has it,
// as a JetDirect does. That reveals nothing.
func isEmptyLogin(c *station.Call, ref bindery.Ref, text string) bool {
	o, _ := c.Bindery().Find(ref)
	return c.Row.Refusal == calls.LoginRefused && text == "" && c.Bindery().HasEmptyPassword(o.ID)
}

// recordRefusal logs err if it is a refusal, and returns it. It leaves out a name that
// is no object's, which may be a password that was typed at the wrong prompt.
func recordRefusal(c *station.Call, ref bindery.Ref, keyedProof bindery.Proof, err error) error {
	if err == nil || errors.Is(err, ncp.ErrGraceLogin) {
		return err
	}
	if c.Row.Refusal == calls.LoginRefused {
		c.Refused.Store(&station.Refusal{Name: ref.Name.String(), Err: err})
	}
	o, unknown := c.Server.Bindery.As(ncp.Supervisor).Find(ref)
	if unknown == nil && errors.Is(err, ncp.ErrFailure) && keyedProof != nil && keyedProof.IsEmpty(o.ID) {
		return err // LOGIN and SETPASS try the empty password before they ask for one
	}
	c.Server.Log.Warn(c.Row.Refusal, "name", o.Name, "via", "station", "from", c.Origin.Name, "connection", c.Number, "call", c.Row.Name, "reason", err)
	return err
}

func getLoginKey(c *station.Call) error {
	key := password.NewKey()
	c.Key = &key
	c.Out.Bytes(key[:])
	return nil
}

func logIn(c *station.Call, a account.Attempt) error {
	o, err := c.Bindery().Find(a.Ref)
	if err == nil && c.Server.LoginsDisabled() && !c.Server.Bindery.As(o.ID).IsConsoleOperator() {
		return ncp.ErrLoginsDisabled
	}
	otherLogins := func(id ncp.ObjectID) (count int) {
		for other := range c.Server.Stations() {
			if other != c.Station && other.User() == id {
				count++
			}
		}
		return count
	}
	var refused error
	err = c.Server.Gate.LogIn(c.Context, a, otherLogins, func(o bindery.Object) { refused = enter(c, o, a.Proof) })
	return cmp.Or(refused, err)
}

// enter logs in an object that the gate has let through.
func enter(c *station.Call, o bindery.Object, proof bindery.Proof) error {
	if err := c.LogIn(o.ID, proof); err != nil {
		return err
	}
	c.Server.Log.Info("logged in", "name", o.Name, "connection", c.Number, "station", c.Origin.Name)
	if o.Type != ncp.TypeUser {
		return nil
	}
	if err := c.Server.Volumes.EnsureMail(o.ID); err != nil {
		c.Server.Log.Warn("cannot make a user's folder in SYS:MAIL", "name", o.Name, "error", err)
	}
	return nil
}

func logOut(c *station.Call) error {
	c.Detach()
	c.LogOut()
	return nil
}

func verifyPassword(c *station.Call, a account.Attempt) error {
	return c.Server.Gate.Verify(c.Context, a)
}

func changePassword(c *station.Call, a account.Attempt) error {
	text := string(c.In.Counted())
	if o, err := c.Bindery().Find(a.Ref); err == nil && c.Bindery().Manages(o.ID) {
		a.Proof = bindery.ClearText("") // nothing is sealed under the old one, so it may be anything
	}
	return c.Server.Gate.ChangePassword(c.Context, c.User(), a, func(id ncp.ObjectID, _ password.Hash) (password.Hash, int) {
		return password.Of(uint32(id), text), len(text)
	})
}

func changeSealedPassword(c *station.Call, a account.Attempt) error {
	var sealed password.Sealed
	length := c.In.U8()
	c.In.Fill(sealed[:])
	return c.Server.Gate.ChangePassword(c.Context, c.User(), a, func(_ ncp.ObjectID, old password.Hash) (password.Hash, int) {
		return old.Unseal(sealed), old.Length(length)
	})
}
