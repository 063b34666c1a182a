package admin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"ncpd/internal/printing"
)

// ListUnwritable names the volumes and outputs that the server's process cannot write, each with its cure.
var ListUnwritable = action("unwritable/list", reads, hostOnly, func(a *Admin, volumes []Folder) ([]string, error) {
	return append(UnwritableVolumes(volumes), a.UnwritableOutputs()...), nil
})

// probePatience keeps a dead network disk from hanging start-up or a status.
const probePatience = 2 * time.Second

// A Folder is a volume's place on the host.
type Folder struct{ Volume, Path string }

// UnwritableVolumes looks at the top folder of each.
func UnwritableVolumes(volumes []Folder) []string {
	var probes []probe
	for _, v := range volumes {
		probes = append(probes, probe{"volume " + v.Volume, func() string {
			problem := folderProblem(v.Path)
			if problem != "" && v.Volume != "SYS" {
				problem += "; or set read_only = true"
			}
			return problem
		}})
	}
	return runProbes(probes)
}

// UnwritableOutputs looks at folders, devices and programs. It calls no printer.
func (a *Admin) UnwritableOutputs() []string {
	var probes []probe
	for _, q := range a.Queues.Queues() {
		settings, _ := printing.DecodeSettings(q.Printing) // the queue's own state reports that
		if needs := settings.Needs(); needs != (printing.Needs{}) {
			probes = append(probes, probe{"the output of queue " + a.nameOf(q.ID), func() string { return outputProblem(needs) }})
		}
	}
	return runProbes(probes)
}

// UnwritableBackups returns why the process cannot write the folder for backups, with the cure, or nil if it can.
func UnwritableBackups(folder string) error {
	if problem := folderProblem(folder); problem != "" {
		return errors.New("the folder for backups " + problem)
	}
	return nil
}

type probe struct {
	subject string
	problem func() string
}

func runProbes(probes []probe) (problems []string) {
	results := make([]chan string, len(probes))
	for i, p := range probes {
		results[i] = make(chan string, 2) // for the answer and the timer's, of which the first counts
		go func() { results[i] <- p.problem() }()
		timer := time.AfterFunc(probePatience, func() { results[i] <- "does not answer: check its disk or network mount" })
		defer timer.Stop()
	}
	for i, result := range results {
		if problem := <-result; problem != "" {
			problems = append(problems, probes[i].subject+" "+problem)
		}
	}
	return problems
}

func outputProblem(needs printing.Needs) string {
	if needs.Folder != "" {
		if problem := folderProblem(needs.Folder); problem != "" {
			return problem
		}
		if err := printing.CheckFolder(needs.Folder, needs.MountPoint); err != nil {
			return "cannot be written, because " + err.Error()
		}
	}
	if needs.Device != "" {
		switch err := mayWrite(needs.Device, false); {
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Sprintf("has no device %s: plug the printer in and switch it on, or correct the path", needs.Device)
		case err != nil:
			return fmt.Sprintf("cannot be written at %s (%v): add user %s to the device's group, and restart%s",
				needs.Device, err, processUser(), unitCure("DeviceAllow", deviceGroup(needs.Device)))
		}
	}
	if needs.Program != "" {
		if _, err := exec.LookPath(needs.Program); err != nil {
			return fmt.Sprintf("cannot run %s (%v): install it where user %s can run it, or give its full path", needs.Program, errors.Unwrap(err), processUser())
		}
	}
	return ""
}

// folderProblem accepts a missing folder that could be made.
func folderProblem(path string) string {
	existing, err := path, mayWrite(path, true)
	for errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing) {
		existing = filepath.Dir(existing)
		err = mayWrite(existing, true)
	}
	cure := fmt.Sprintf("give it to user %s with `chown -R %[1]s` and let that user enter the folders above", processUser())
	switch {
	case err == nil:
		return ""
	case errors.Is(err, syscall.ENOTDIR):
		return fmt.Sprintf("cannot be written at %s, where a file is in the way: move that, or name a folder", path)
	case existing != path:
		cure = fmt.Sprintf("mount its disk, or make that folder with `install -d -o %s`", processUser())
	case errors.Is(err, syscall.EROFS):
		cure = "mount its disk for writing"
	}
	return fmt.Sprintf("cannot be written at %s (%v): %s%s", path, err, cure, unitCure("ReadWritePaths", path))
}

func unitCure(key, path string) string {
	if os.Getenv("INVOCATION_ID") == "" { // systemd sets it for a unit
		return ""
	}
	return fmt.Sprintf("; systemd's sandbox also needs %s=%q under [Service] in `systemctl edit ncpd`, and a restart", key, path)
}

func processUser() string {
	if me, err := user.Current(); err == nil {
		return me.Username
	}
	return strconv.Itoa(os.Getuid())
}
