package calls

import "slices"

// A PrintCommand is a row of the print server's catalogue. Its commands come over SPX.
type PrintCommand struct {
	Code    uint8
	Name    string
	Request Layout // after the command's code
	Reply   Layout // after the reply's
	Level   PrintLevel
	Change  bool // the log records it
}

// A PrintLevel is what a station may do at the print server. The values are NetWare's.
type PrintLevel uint8

// The levels.
const (
	PrintLimited PrintLevel = iota
	PrintUser
	PrintOperator
)

// ServePrinter is SPRINTER's command, and ncpd's own. After it, the connection carries that printer's jobs.
const ServePrinter = 0xE0

var (
	printerNumber = little("printer", 1)
	fileServer    = padded("file_server", 48)
	queueName     = group(fileServer, padded("queue_name", 48))
	priority      = little("priority", 1)
	outcome       = little("outcome", 1)
	atOnce        = little("at_once", 1)
	cursor        = little("cursor", 2)
	notified      = group(fileServer, padded("name", 48), little("type", 2))
	noticeTimes   = group(little("first", 2), little("next", 2))

	// PrintCode is the start of every reply. A refusal has nothing more but a list's cursor.
	PrintCode = little("code", 2)
)

var printCommands = []PrintCommand{
	{Code: 0x01, Name: "Log in", Request: Layout{fileServer, little("connection", 2).as(Connection)}, Reply: Layout{little("level", 1)}},
	{Code: 0x03, Name: "Down", Level: PrintOperator, Change: true, Request: Layout{atOnce, outcome}},
	{
		Code: 0x05, Name: "Get printer status", Level: PrintUser, Request: Layout{printerNumber},
		Reply: Layout{
			little("status", 1), little("trouble", 1), little("active", 1), little("mode", 1), little("form", 2),
			padded("form_name", 16), padded("name", 48),
		},
	},
	{Code: 0x06, Name: "Stop printer", Level: PrintOperator, Change: true, Request: Layout{printerNumber, outcome}},
	{Code: 0x07, Name: "Start printer", Level: PrintOperator, Change: true, Request: Layout{printerNumber}},
	{Code: 0x08, Name: "Mount form", Level: PrintOperator, Change: true, Request: Layout{printerNumber, little("form", 1)}},
	{
		Code: 0x09, Name: "Rewind job", Level: PrintOperator, Change: true,
		Request: Layout{printerNumber, little("by_page", 1), little("relative", 1), little("copy", 2), little("offset", 4)},
	},
	{Code: 0x0A, Name: "Eject form", Level: PrintOperator, Change: true, Request: Layout{printerNumber}},
	{Code: 0x0B, Name: "Mark top of form", Level: PrintOperator, Change: true, Request: Layout{printerNumber, hex("character", 1)}},
	{Code: 0x0C, Name: "Set service mode", Level: PrintOperator, Change: true, Request: Layout{printerNumber, little("mode", 1)}},
	{
		Code: 0x0D, Name: "Get job status", Level: PrintUser, Request: Layout{printerNumber},
		Reply: Layout{
			queueName, little("job_number", 2), padded("description", 50), little("copies", 2), little("size", 4),
			little("copies_done", 2), little("bytes_done", 4), little("form", 2), little("text", 1),
		},
	},
	{Code: 0x0E, Name: "Abort job", Level: PrintUser, Change: true, Request: Layout{printerNumber, outcome}},
	{Code: 0x0F, Name: "List queues", Level: PrintUser, Request: Layout{printerNumber, cursor}, Reply: Layout{cursor, queueName, priority}},
	{Code: 0x10, Name: "Change queue priority", Level: PrintOperator, Change: true, Request: Layout{printerNumber, queueName, priority}},
	{Code: 0x11, Name: "Add queue", Level: PrintOperator, Change: true, Request: Layout{printerNumber, queueName, priority}},
	{Code: 0x12, Name: "Remove queue", Level: PrintOperator, Change: true, Request: Layout{printerNumber, atOnce, outcome, queueName}},
	{Code: 0x14, Name: "List notices", Level: PrintUser, Request: Layout{printerNumber, cursor}, Reply: Layout{cursor, notified, noticeTimes}},
	{Code: 0x15, Name: "Change notice", Level: PrintOperator, Change: true, Request: Layout{printerNumber, notified, noticeTimes}},
	{Code: 0x16, Name: "Add notice", Level: PrintOperator, Change: true, Request: Layout{printerNumber, notified, noticeTimes}},
	{Code: 0x17, Name: "Remove notice", Level: PrintOperator, Change: true, Request: Layout{printerNumber, notified}},
	{Code: 0x1A, Name: "List file servers", Level: PrintUser, Request: Layout{little("cursor", 1)}, Reply: Layout{little("cursor", 1), fileServer}},
	{Code: ServePrinter, Name: "Serve printer (ncpd's own)", Request: Layout{little("version", 1), printerNumber}},
}

// PrintCommands returns every command, in the order of the codes.
func PrintCommands() []PrintCommand { return slices.Clone(printCommands) }

// FindPrintCommand returns the command that a message starts with, or nil.
func FindPrintCommand(message []byte) *PrintCommand {
	at := slices.IndexFunc(printCommands, func(c PrintCommand) bool { return len(message) > 0 && c.Code == message[0] })
	if at < 0 {
		return nil
	}
	return &printCommands[at]
}

// SplitRequest returns the fields of a message that starts with the command, and reports whether it has them all.
func (c *PrintCommand) SplitRequest(message []byte) (fields Values, whole bool) {
	size := 1
	for _, f := range c.Request.flat() {
		size += f.Size
	}
	return c.Request.split(message[1:], Reserved), len(message) >= size
}

// SplitReply returns the fields of a reply to the command, of which the first is its code.
func (c *PrintCommand) SplitReply(message []byte) Values {
	return append(Layout{PrintCode}, c.Reply...).Split(message)
}
