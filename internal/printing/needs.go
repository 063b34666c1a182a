package printing

// Needs is what a queue's settings need of the host. Each field may be empty.
type Needs struct {
	Folder, Device, Program string
	MountPoint              bool // a disk must be mounted on Folder
}

// streams reports whether the output's printer puts bytes on paper as they come, and so keeps those of a job that is cut off.
func (s Settings) streams() bool {
	kind, _ := splitOutput(s.Output)
	return kind == "socket" || kind == "device" || kind == "station"
}

// Needs returns nothing for settings that are not valid.
func (s Settings) Needs() (n Needs) {
	n.MountPoint = s.MountPoint
	line := ""
	switch kind, rest := splitOutput(s.Output); kind {
	case "dir":
		n.Folder = rest
	case "pdf":
		n.Folder, line = rest, s.Converter
	case "device":
		n.Device = rest
	case "command":
		line = rest
	}
	if c, err := parseCommand(line); err == nil {
		n.Program = c[0]
	}
	return n
}
