package client

import (
	"context"
	"errors"
	"fmt"

	"ncpd/internal/account/password"
	"ncpd/ncp"
)

// keyed makes a call that begins with the proof of a password.
func (c *Conn) keyed(ctx context.Context, subfunction uint8, name Name, secret string, rest func(*ncp.Writer, Object, password.Hash)) error {
	o, err := c.Find(ctx, name)
	if err != nil {
		return err
	}
	var key password.Key
	if err := c.do(ctx, 23, 23, nil, func(r *ncp.Reader) { r.Fill(key[:]) }); err != nil {
		return err
	}
	hash := password.Of(uint32(o.ID), secret)
	err = c.do(ctx, 23, subfunction, func(w *ncp.Writer) {
		response := hash.Respond(key)
		w.Bytes(response[:])
		c.putName(w, name)
		if rest != nil {
			rest(w, o, hash)
		}
	}, nil)
	if code, ok := errors.AsType[ncp.Code](err); ok && passwordRefusals[code] != "" {
		return refusal{code, c.page.Decode(name.Name)}
	}
	return err
}

// passwordRefusals word the codes that mean something else to a queue.
var passwordRefusals = map[ncp.Code]string{
	ncp.ErrFailure:           "the password of %q is wrong, or was never set",
	ncp.ErrPasswordNotUnique: "%q has had that password before",
	ncp.ErrTooManyLogins:     "%q is logged in on too many stations",
	ncp.ErrLoginTime:         "%q may not log in at this hour",
	ncp.ErrLoginStation:      "%q may not log in from this station",
	ncp.ErrLoginsDisabled:    "%q cannot log in while logins are disabled",
}

type refusal struct {
	code ncp.Code
	name string
}

func (r refusal) Unwrap() error { return r.code }

func (r refusal) Error() string {
	return fmt.Sprintf(passwordRefusals[r.code]+" (NetWare code %02X)", r.name, uint8(r.code))
}

// Login logs in as any kind of object. The password does not cross the wire.
// [ncp.ErrGraceLogin] means that it did log in, with a password that has expired.
func (c *Conn) Login(ctx context.Context, name Name, secret string) error {
	return c.keyed(ctx, 24, name, secret, nil)
}

// Logout frees what the connection holds, and keeps the connection.
func (c *Conn) Logout(ctx context.Context) error { return c.do(ctx, 25, 0, nil, nil) }

// ChangePassword changes an object's password. A supervisor may leave old empty.
func (c *Conn) ChangePassword(ctx context.Context, name Name, old, next string) error {
	return c.keyed(ctx, 75, name, old, func(w *ncp.Writer, o Object, hash password.Hash) {
		length, sealed := hash.Seal(password.Of(uint32(o.ID), next), len(next))
		w.U8(length)
		w.Bytes(sealed[:])
	})
}
