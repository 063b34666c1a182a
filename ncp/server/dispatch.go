package server

import (
	"errors"
	"runtime/debug"
	"time"

	"ncpd/internal/calls"
	"ncpd/ncp"
	"ncpd/ncp/server/internal/station"
)

// The path of every call: start, dispatch, run, finish. A burst joins it at dispatch.

// start runs a new request. The caller holds c.mu.
func (c *conn) start(packet ncp.Header) {
	row, fields, err := calls.LookUp(packet)
	header := append(ncp.AppendHeader(c.reply[:0], ncp.Reply, packet.Sequence(), c.number, packet.Task()), 0, 0)
	c.call.Task = packet.Task()
	c.begin(row, fields, header)
	c.inBurst = false
	if c.server.config.Trace {
		c.traced = calls.Describe(packet)
	}
	if errors.Is(err, ncp.ErrUnknownCall) {
		c.server.countUnanswered(packet)
	}
	if err != nil {
		c.finish(err)
		return
	}
	c.dispatch(handlers[row.Index])
}

// begin readies c.call for a request, whose reply is to follow header. row is nil if the call is unknown.
func (c *conn) begin(row *calls.Call, fields, header []byte) {
	c.began = c.lastHeard
	c.call = station.Call{
		Station: c.station, Row: row, Task: c.call.Task, BufferSize: c.bufferSize, In: ncp.NewReader(fields), Out: header,
	}
}

// dispatch runs c.call and answers it. The caller holds c.mu, which is let go
// meanwhile: the link's next reader must not wait for this connection.
func (c *conn) dispatch(handle station.Handler) {
	c.running.Add(1)
	defer c.running.Done()
	c.busy = true
	c.mu.Unlock()
	c.holdsLink.Store(true)
	err := c.run(handle)
	c.station.PublishTransaction()
	c.holdsLink.Store(false)
	c.mu.Lock()
	c.busy = false
	if c.isCancelled() {
		return
	}
	c.finish(err)
	if then := c.call.AfterReply; then != nil {
		c.mu.Unlock()
		defer c.mu.Lock()
		then()
	}
}

// Detach implements [station.Connection]. It does nothing unless a call holds the link.
func (c *conn) Detach() {
	if c.holdsLink.Swap(false) {
		c.peer.transport.detach(c.peer)
	}
}

// run turns a panic into a failure of the call.
func (c *conn) run(handle station.Handler) (err error) {
	call := &c.call
	defer func() {
		if fault := recover(); fault != nil {
			c.server.config.Log.Error("fault in a call: please report it", "call", call.Row.Name, "fault", fault, "stack", string(debug.Stack()))
			err = ncp.ErrFailure
		}
	}()
	if err := admit(call); err != nil {
		return err
	}
	if call.Row.Change {
		return runChange(call, handle)
	}
	return handle(call)
}

// admit makes the catalogue's check of who may call. The service behind the
// call then checks the rights to the object, queue or file.
func admit(c *station.Call) error {
	if c.Row.UsesBindery && c.Server.BinderyIsClosed() {
		return ncp.ErrBinderyLocked
	}
	var allowed bool
	switch c.Row.Who.Level {
	case calls.Anyone:
		allowed = true
	case calls.LoggedIn:
		allowed = c.Bindery().LoggedIn()
	case calls.OwnRights:
		allowed = !c.Borrowed.Active()
	case calls.ConsoleOperator:
		allowed = !c.Borrowed.Active() && c.Bindery().IsConsoleOperator()
	case calls.Supervisor:
		allowed = !c.Borrowed.Active() && c.Bindery().IsSupervisor()
	}
	if !allowed {
		return c.Row.Who.Refusal
	}
	return nil
}

// runChange runs a call that the log records if it succeeds.
func runChange(c *station.Call, handle station.Handler) error {
	request := c.In
	fields := request.Bytes(request.Len())
	by, _ := c.Bindery().Get(c.User()) // first, since the call may delete it
	if err := handle(c); err != nil || !c.Row.LogsChange(fields) {
		return err
	}
	attrs := []any{"by", by.Name, "via", "station", "from", c.Origin.Name, "connection", c.Number, "action", c.Row.Describe(fields)}
	const directoryCalls = 22 // each begins with the directory handle that its path starts from
	if c.Row.Code.Function == directoryCalls {
		if base, err := c.Path(fields[0], nil); err == nil && !base.IsZero() {
			attrs = append(attrs, "at", base.String())
		}
	}
	c.Server.Log.Info("change", append(attrs, c.Details...)...)
	return nil
}

// finish sends the reply, which after an error has no data. The caller holds c.mu.
func (c *conn) finish(err error) {
	row := c.call.Row
	code, isCode := errors.AsType[ncp.Code](err)
	if err != nil && !isCode {
		c.server.config.Log.Error("a call failed", "call", row.Name, "connection", c.number, "error", err)
		code = ncp.ErrFailure
	}
	if c.inBurst {
		c.trace(code, c.burst.setReply(c.call.Out, code))
		c.sendBurst(c.burst)
	} else {
		c.trace(code, c.setReply(c.call.Out, code))
		c.sendReply()
	}
	if row != nil {
		c.server.count(row, code, time.Since(c.began))
	}
}

// setReply saves a reply, and returns the size of its data.
func (c *conn) setReply(reply []byte, code ncp.Code) int {
	if code != 0 {
		reply = reply[:ncp.ReplyHeaderSize]
		reply[ncp.ReplyHeaderSize-2] = byte(code)
	}
	c.reply = reply
	return len(reply) - ncp.ReplyHeaderSize
}

// trace logs the call that is being answered, if calls are traced.
func (c *conn) trace(code ncp.Code, replySize int) {
	if !c.server.config.Trace {
		return
	}
	result := "ok"
	if code != 0 {
		result = code.Error()
	}
	c.server.config.Log.Info("call", "connection", c.number, "task", c.call.Task, "request", c.traced, "result", result, "bytes", replySize)
}
