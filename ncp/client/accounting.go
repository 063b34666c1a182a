package client

import (
	"context"
	"fmt"

	"ncpd/ncp"
)

// The calls of accounting. They give [ncp.ErrNoAccountRights] unless accounting is on and the
// connection's object is in the file server's ACCOUNT_SERVERS.

// UnlimitedCredit is the credit limit that no balance is below.
const UnlimitedCredit = -1 << 31

// An Account is an object's money, in whatever unit the office counts.
type Account struct {
	Balance     int32
	CreditLimit int32 // the lowest that the balance should go
	Holds       []Hold
}

// A Hold is what a server has set aside of a balance.
type Hold struct {
	Server ncp.ObjectID
	Amount int32
}

// A Note is what a server enters in the ledger, alone or with a charge.
type Note struct {
	Service     ncp.ObjectType // usually the server's own type
	CommentType uint16         // Novell has those below 8000h
	Comment     string         // up to 255 bytes
}

// Account returns an object's account, or [ncp.ErrNoBalance].
func (c *Conn) Account(ctx context.Context, client Name) (a Account, err error) {
	err = c.do(ctx, 23, 150, func(w *ncp.Writer) { c.putName(w, client) }, func(r *ncp.Reader) {
		a.Balance, a.CreditLimit = int32(r.U32BE()), int32(r.U32BE())
		r.Bytes(120)
		for range 16 {
			if hold := (Hold{r.ID(), int32(r.U32BE())}); hold.Server != 0 {
				a.Holds = append(a.Holds, hold)
			}
		}
	})
	return a, err
}

// Hold sets more of a balance aside for work that is about to be done, or gives [ncp.ErrCreditLimit].
// An amount of 0 frees all that this server holds there, and so does logging out.
func (c *Conn) Hold(ctx context.Context, client Name, amount int32) error {
	return c.do(ctx, 23, 152, func(w *ncp.Writer) { w.U32BE(uint32(amount)); c.putName(w, client) }, nil)
}

// Charge takes amount from a balance, and frees that much of the hold that held says. If it
// gives [ncp.ErrCreditLimit], the charge was made and the balance is now below the limit.
func (c *Conn) Charge(ctx context.Context, client Name, amount, held int32, note Note) error {
	return c.submit(ctx, 151, client, note, amount, held)
}

// Note enters a note on an object in the ledger.
func (c *Conn) Note(ctx context.Context, client Name, note Note) error {
	return c.submit(ctx, 153, client, note)
}

func (c *Conn) submit(ctx context.Context, subfunction uint8, client Name, note Note, amounts ...int32) error {
	if len(note.Comment) > 255 {
		return fmt.Errorf("a comment of %d bytes is too long: keep it to 255", len(note.Comment))
	}
	return c.do(ctx, 23, subfunction, func(w *ncp.Writer) {
		w.U16BE(uint16(note.Service))
		for _, amount := range amounts {
			w.U32BE(uint32(amount))
		}
		w.U16BE(uint16(client.Type))
		w.U16BE(note.CommentType)
		w.Counted(upper(c.page, client.Name))
		w.Counted(note.Comment)
	}, nil)
}
