package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"ncpd/internal/operate/admin"
)

// The pages of files. Each has its file's or folder's DOS path in its address.

const filesPerPage = 100

func addressOfFile(page, dosPath string) string { return page + "?path=" + url.QueryEscape(dosPath) }

// place does not trim the path, since a DOS name may end in a character that Unicode takes for a space.
func (v *visit) place() (*admin.Place, error) { return v.Place(v.r.URL.Query().Get("path")) }

// quoted sets a name apart in a message.
func quoted(name string) string { return "“" + name + "”" }

// A filePage is what all of them have.
type filePage struct {
	*admin.Place
	Tab string
}

// A filePager leads through a long list.
type filePager struct {
	First, Last, Found int
	Previous, Next     string
}

func (v *visit) fileWindow() admin.Window {
	from, _ := strconv.ParseUint(v.Query("from"), 10, 30) // anything else is the start
	return admin.Window{Find: v.Query("find"), Order: v.Query("order"), From: int(from), Most: filesPerPage}
}

func (v *visit) filePager(w admin.Window, found int) filePager {
	pager := filePager{First: w.From + 1, Last: min(w.From+w.Most, found), Found: found}
	if w.From > 0 {
		pager.Previous = v.addressWith("from", strconv.Itoa(max(min(w.From, found)-w.Most, 0)))
	}
	if pager.Last < found {
		pager.Next = v.addressWith("from", strconv.Itoa(pager.Last))
	}
	return pager
}

func loadFiles(v *visit) (_ any, err error) {
	var page struct {
		filePage
		Volumes []admin.VolumeView
		Files   []admin.FileView
		Pager   filePager
	}
	if v.Query("path") == "" {
		page.Volumes = v.Volumes()
		return page, nil
	}
	if page.filePage, err = v.folderPage("files"); err != nil {
		return nil, err
	}
	w := v.fileWindow()
	files, found, err := page.List(w)
	page.Files, page.Pager = files, v.filePager(w, found)
	return page, err
}

func (v *visit) folderPage(tab string) (filePage, error) {
	place, err := v.place()
	if err == nil && !place.Folder {
		err = errors.New("that is a file, and this page is for folders: look for it under Files")
	}
	return filePage{place, tab}, err
}

func loadErased(v *visit) (_ any, err error) {
	var page struct {
		filePage
		Files []admin.ErasedView
		Pager filePager
	}
	if page.filePage, err = v.folderPage("erased"); err != nil {
		return nil, err
	}
	w := v.fileWindow()
	files, found := page.Erased(w)
	page.Files, page.Pager = files, v.filePager(w, found)
	return page, nil
}

func loadFileDetails(v *visit) (any, error) {
	place, err := v.place()
	if err != nil {
		return nil, err
	}
	return struct {
		filePage
		Version, FlagsVersion, TypedLimit, AtThePrompt string
		Open                                           rows[admin.OpenView]
		Limits                                         rows[admin.QuotaView]
	}{
		filePage: filePage{place, "details"}, Version: fileVersion(place), FlagsVersion: versionOf(place.Attributes),
		TypedLimit: typedLimit(place.Limit()), AtThePrompt: strings.ReplaceAll(place.DOSPath, "/", `\`),
		Open: firstRows(place.Opens()), Limits: firstRows(place.Quotas()),
	}, nil
}

// typedLimit is exact, so that saving it again changes nothing.
func typedLimit(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	n, unit := bytes/1024, 0
	for ; n%1024 == 0 && unit < len(admin.SizeUnits)-1; unit++ {
		n /= 1024
	}
	return fmt.Sprintf("%d%c", n, admin.SizeUnits[unit])
}

func fileVersion(p *admin.Place) string {
	if p.Folder { // whose date changes with all that it holds
		return versionOf(p.Name, p.Owner)
	}
	return versionOf(p.Name, p.Owner, p.Size, p.Modified.Unix())
}

// A placeCommand acts on the file or folder in its page's address.
type placeCommand func(*visit, *admin.Place) (notice string, err error)

func onPlace(run placeCommand) command {
	return func(v *visit) (string, error) {
		place, err := v.place()
		if err != nil {
			return "", err
		}
		return run(v, place)
	}
}

// onSameFile refuses a command if the file is no longer the one that its page showed.
func onSameFile(run placeCommand) command {
	return onPlace(func(v *visit, p *admin.Place) (string, error) {
		if err := v.checkVersion(fileVersion(p), quoted(p.Name)); err != nil {
			return "", err
		}
		return run(v, p)
	})
}

func makeFolder(v *visit, p *admin.Place) (string, error) {
	return "The folder " + quoted(v.field("name")) + " is made.", p.MakeFolder(v.field("name"))
}

func renameFile(v *visit, p *admin.Place) (string, error) {
	name := v.field("name")
	if name == p.Name {
		return unchanged, nil
	}
	dosPath, err := p.Rename(name)
	v.next = addressOfFile("/files/details", dosPath)
	return quoted(p.Name) + " is now " + quoted(name) + ".", err
}

func eraseFile(v *visit, p *admin.Place) (string, error) {
	kept, err := p.Erase()
	v.next = addressOfFile("/files", p.Parent())
	switch {
	case p.Folder:
		return "The folder " + quoted(p.Name) + " is erased.", err
	case kept && !p.MayRecover():
		return quoted(p.Name) + " is erased. Ask a supervisor if you need it back.", err
	case kept:
		return quoted(p.Name) + " is erased. You can get it back under Erased.", err
	}
	return quoted(p.Name) + " is erased for good.", err
}

func flagFile(v *visit, p *admin.Place) (string, error) {
	if err := v.checkVersion(versionOf(p.Attributes), "these attributes"); err != nil {
		return "", err
	}
	set, cleared, err := p.Flag(v.form["attribute"])
	var changes []string
	if len(set) > 0 {
		changes = append(changes, "Set: "+strings.Join(set, ", ")+".")
	}
	if len(cleared) > 0 {
		changes = append(changes, "Cleared: "+strings.Join(cleared, ", ")+".")
	}
	return cmp.Or(strings.Join(changes, " "), unchanged), err
}

func giveFile(v *visit, p *admin.Place) (string, error) {
	changed, err := p.GiveTo(v.field("owner"))
	if !changed {
		return unchanged, err
	}
	return strings.ToUpper(v.field("owner")) + " now owns " + quoted(p.Name) + ".", err
}

func limitFolder(v *visit, p *admin.Place) (string, error) {
	if err := v.checkVersion(versionOf(p.Limit()), "this limit"); err != nil {
		return "", err
	}
	return setLimit(v, p, "", p.Path)
}

func limitUser(v *visit, p *admin.Place) (string, error) {
	user := v.field("user")
	if user == "" {
		return "", errors.New("no user was named: type the name of the one whose files are to be limited")
	}
	return setLimit(v, p, user, strings.ToUpper(user))
}

func setLimit(v *visit, p *admin.Place, user, whose string) (string, error) {
	result, err := p.SetLimit(user, v.field("limit"))
	if v.field("limit") == "" {
		return result.Or(whose + " no longer has a limit."), err
	}
	return result.Or(whose + " is limited to " + size(result.Limit) + "."), err
}

// onErased runs a command on an erased file, which may be of a folder below the page's.
func onErased(run func(v *visit, folder *admin.Place, number uint32) (string, error)) command {
	return func(v *visit) (string, error) {
		folder, err := v.Place(v.form.Get("in"))
		if err != nil {
			return "", err
		}
		number, _ := strconv.ParseUint(v.field("number"), 10, 32) // no file has the number 0
		return run(v, folder, uint32(number))
	}
}

func recoverFile(v *visit, folder *admin.Place, number uint32) (string, error) {
	name, err := folder.Recover(number, v.field("name"))
	return quoted(name) + " is back in " + folder.Path + ".", err
}

func purgeFile(_ *visit, folder *admin.Place, number uint32) (string, error) {
	name, err := folder.Purge(number)
	return quoted(name) + " is gone for good.", err
}
