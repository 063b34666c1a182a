// Command ncpd is a NetWare 3.12 server, and the tools to run it.
package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"ncpd/internal/codepage"
	"ncpd/internal/daemon"
	"ncpd/internal/operate/admin"
)

type commandLine struct {
	Data    string           `placeholder:"DIR" type:"path" help:"The data folder (default: $NCPD_DATA, or ncpd in your own data folder; for root, the packaged service's)."`
	Version kong.VersionFlag `help:"Show the version."`

	Serve       serveCommand       `cmd:"" help:"Run the server."`
	Status      statusCommand      `cmd:"" help:"Show links, neighbours, stations, open files and locks."`
	Demo        demoCommand        `cmd:"" help:"Show a job going through a throw-away server."`
	Import      importCommand      `cmd:"" help:"Make a data folder from an old NetWare server's disks, or from one that runs."`
	User        userCommand        `cmd:"" help:"Manage users."`
	Group       groupCommand       `cmd:"" help:"Manage groups."`
	Trustee     trusteeCommand     `cmd:"" help:"Grant, revoke and explain rights to files and directories."`
	File        fileCommand        `cmd:"" help:"Show and set files' attributes and owners."`
	Salvage     salvageCommand     `cmd:"" help:"Bring erased files back, or destroy them."`
	Quota       quotaCommand       `cmd:"" help:"Limit the disk space of users and directories."`
	Volume      volumeCommand      `cmd:"" help:"Accept another folder as a volume."`
	Queue       queueCommand       `cmd:"" help:"Manage queues."`
	Job         jobCommand         `cmd:"" help:"Follow and control jobs, by their IDs."`
	Printer     printerCommand     `cmd:"" help:"Control the built-in print server's printers: forms, queues, jams and notices."`
	Convert     convertCommand     `cmd:"" help:"Make a PDF of a print job in a file, as a pdf: output would."`
	Printserver printServerCommand `cmd:"" help:"Manage the accounts that print servers log in as."`
	Accounting  accountingCommand  `cmd:"" help:"Keep balances that job servers charge, and list their charges."`
	Station     stationCommand     `cmd:"" help:"List and clear the stations' connections."`
	Send        sendCommand        `cmd:"" help:"Show a message on stations' screens."`
	Logins      loginsCommand      `cmd:"" help:"Disable or enable logins."`
	DOS         dosCommand         `cmd:"" name:"dos" help:"Get the programs for DOS stations."`
	Script      scriptCommand      `cmd:"" help:"Check a login script."`
	Backup      backupCommand      `cmd:"" help:"Write accounts, queues, jobs, settings and volumes to one file."`
	Restore     restoreCommand     `cmd:"" help:"Make a data folder from a backup, list one, or bring files back from it."`
	Completion  completionCommand  `cmd:"" help:"Print a shell's completion script."`
	Client      clientCommand      `cmd:"" help:"Be a workstation of any NetWare server."`
	Decode      decodeCommand      `cmd:"" help:"Print the IPX and NCP packets in a capture file."`
	Replay      replayCommand      `cmd:"" help:"Play a capture's requests at a throw-away server, and report the replies that differ."`
}

// An app is what every command runs with.
type app struct {
	ctx            context.Context
	data           string // --data
	adding         bool   // the command may be the first on a data folder
	stdin          io.Reader
	stdout, stderr io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	a := &app{ctx: ctx, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(a.run(os.Args[1:]))
}

// run returns the exit status: 1 for a failure, 2 for a mistaken command line.
func (a *app) run(args []string) int {
	var line commandLine
	parser := kong.Must(&line, append(decimalNumbers(), kong.Name("ncpd"), kong.Description(description),
		kong.Writers(a.stdout, a.stderr), kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Vars{"version": nameAndVersion(), "dosbox": daemon.DefaultDOSBox, "udp_ethernet": daemon.DefaultUDPEthernet, "http": daemon.DefaultHTTP})...)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	if args[0] == completeWord {
		fmt.Fprint(a.stdout, strings.Join(complete(parser.Model.Node, args[1:]), "\n"))
		return 0
	}
	command, err := parse(parser, args)
	if err != nil {
		a.complain(fmt.Errorf("%w: add --help to see the usage", err))
		return 2
	}
	a.data, a.adding = line.Data, slices.Contains([]string{"add", "passwd"}, command.Selected().Name)
	if err := command.Run(a); err != nil {
		a.complain(err)
		return 1
	}
	return 0
}

func (a *app) complain(err error) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		fmt.Fprintln(a.stderr, "ncpd:", codepage.Printable(line))
	}
}

func (a *app) logger(level slog.Level) *slog.Logger {
	return slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: level}))
}

// act runs one action and, if it succeeds, shows its result.
func act[In, Out any](a *app, action admin.Action[In, Out], in In, show func(Out) error) error {
	return a.administer(func(target admin.Target) error {
		out, err := action.Call(target, in)
		if err != nil {
			return err
		}
		return show(out)
	})
}

func keepIn[T any](result *T) func(T) error {
	return func(value T) error {
		*result = value
		return nil
	}
}

func (a *app) warn(format string, args ...any) { a.complain(fmt.Errorf("warning: "+format, args...)) }

func (a *app) warnAbout(file string, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(a.stderr, codepage.Printable(fmt.Sprintf("ncpd: warning: %s: %s", file, warning)))
	}
}

// nameAndVersion has the tag or commit that Go recorded when it built the program.
func nameAndVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return "ncpd " + build.Main.Version
	}
	return "ncpd (devel)"
}
