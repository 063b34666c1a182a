package ncp

// PrintFlags say how a print job wants to be printed.
type PrintFlags uint8

// The print flags.
const (
	PrintIfInterrupted PrintFlags = 0x04
	PrintNoFormFeed    PrintFlags = 0x08
	PrintNotify        PrintFlags = 0x10
	PrintDeleteFile    PrintFlags = 0x20
	PrintExpandTabs    PrintFlags = 0x40
	PrintBanner        PrintFlags = 0x80
)

// A PrintRecord is the client area of a print job. Its texts are in the
// workstation's code page.
type PrintRecord struct {
	TabSize    uint8
	Copies     uint16
	Flags      PrintFlags
	Lines      uint16
	Columns    uint16
	FormName   string
	BannerUser string
	BannerText string
	FileName   string
	Directory  string
}

// PrintRecord reads the ticket's client area as a print job's.
func (t *Ticket) PrintRecord() PrintRecord {
	r := NewReader(t.ClientArea[1:]) // past the version
	p := PrintRecord{
		TabSize:  r.U8(),
		Copies:   r.U16BE(),
		Flags:    PrintFlags(r.U16BE()),
		Lines:    r.U16BE(),
		Columns:  r.U16BE(),
		FormName: string(r.Padded(16)),
	}
	r.Bytes(6)
	p.BannerUser = string(r.Padded(13))
	p.BannerText = string(r.Padded(13))
	p.FileName = string(r.Padded(14))
	p.Directory = string(r.Padded(80))
	return p
}

// SetPrintRecord writes p into the ticket's client area, cutting long texts.
func (t *Ticket) SetPrintRecord(p PrintRecord) {
	w := Writer(t.ClientArea[:0])
	text := func(s string, size int) {
		w.Padded(s, size-1)
		w.U8(0)
	}
	w.U8(0)
	w.U8(p.TabSize)
	w.U16BE(p.Copies)
	w.U16BE(uint16(p.Flags))
	w.U16BE(p.Lines)
	w.U16BE(p.Columns)
	text(p.FormName, 16)
	w.Zeros(6)
	text(p.BannerUser, 13)
	text(p.BannerText, 13)
	text(p.FileName, 14)
	text(p.Directory, 80)
}
