// Package accountingcalls answers the calls with which a job server charges for its work.
package accountingcalls

import (
	"ncpd/internal/account/accounting"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

// Handlers lists them.
var Handlers = station.Handlers{
	"23/150": getStatus,
	"23/151": submitCharge,
	"23/152": submitHold,
	"23/153": submitNote,
}

func getStatus(c *station.Call) error {
	account, err := c.Server.Accounting.Status(c.User(), c.Ref())
	c.Out.U32BE(uint32(account.Balance))
	c.Out.U32BE(uint32(account.Limit))
	c.Out.Zeros(120)
	for _, hold := range account.Holds {
		c.Out.ID(hold.Server)
		c.Out.U32BE(uint32(hold.Amount))
	}
	c.Out.Zeros(8 * (accounting.MaxHolds - len(account.Holds)))
	return err
}

func submitHold(c *station.Call) error {
	amount, client := int32(c.In.U32BE()), c.Ref()
	c.Detach()
	return c.Server.Accounting.Hold(c.User(), client, amount)
}

// readRemark reads what a charge and a note end with.
func readRemark(c *station.Call, service uint16) (r accounting.Remark) {
	r.Service, r.Client.Type, r.CommentType = service, ncp.ObjectType(c.In.U16BE()), c.In.U16BE()
	r.Client.Name, r.Comment = c.Name(), string(c.In.Counted())
	return r
}

func submitCharge(c *station.Call) error {
	service, amount, cancelled := c.In.U16BE(), int32(c.In.U32BE()), int32(c.In.U32BE())
	remark := readRemark(c, service)
	c.Detach()
	return c.Server.Accounting.Charge(c.User(), remark, amount, cancelled)
}

func submitNote(c *station.Call) error {
	remark := readRemark(c, c.In.U16BE())
	c.Detach()
	return c.Server.Accounting.Note(c.User(), remark)
}
