package printers

import "fmt"

// A Code is a refusal, with the number that a NetWare print server gives it.
type Code uint16

// The refusals.
const (
	ErrNotQueueServer Code = 0x0201
	ErrNoMemory       Code = 0x0301
	ErrNoPrinter      Code = 0x0302
	ErrBadParameter   Code = 0x0303
	ErrBusy           Code = 0x0304
	ErrNotConnected   Code = 0x0307
	ErrNoJob          Code = 0x0309
	ErrOtherServer    Code = 0x030A
	ErrListed         Code = 0x030B
	ErrDown           Code = 0x030C
	ErrNotListed      Code = 0x030D
	ErrNoRights       Code = 0x030E
	ErrUnsupported    Code = 0x030F
)

var meanings = map[Code]string{
	ErrNotQueueServer: "the print server may not serve that queue",
	ErrNoMemory:       "there is no room",
	ErrNoPrinter:      "there is no such printer",
	ErrBadParameter:   "a value is out of range",
	ErrBusy:           "the printer is busy",
	ErrNotConnected:   "the printer is not ready",
	ErrNoJob:          "the printer has no job",
	ErrOtherServer:    "the print server serves no file server of that name",
	ErrListed:         "it is on the printer's list already",
	ErrDown:           "the print server is not running",
	ErrNotListed:      "it is not on the printer's list",
	ErrNoRights:       "the user lacks the right",
	ErrUnsupported:    "the print server does not know the command",
}

func (c Code) Error() string {
	if meaning, known := meanings[c]; known {
		return meaning
	}
	return fmt.Sprintf("print server error %04X", uint16(c))
}
