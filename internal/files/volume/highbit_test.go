package volume

import (
	"os"
	"testing"

	"ncpd/internal/codepage"
	"ncpd/ncp"
)

// A paged fixture takes and gives names in UTF-8.
type paged struct{ *fixture }

func newPaged(t *testing.T, page codepage.Page, files ...string) paged {
	f := newFixture(t, files...)
	f.config.CodePage = page
	f.restart()
	return paged{f}
}

func (f paged) dos(text string) string {
	f.Helper()
	dos, err := f.config.CodePage.Encode(text)
	f.ok(err)
	return dos
}

func (f paged) named(text string) Path { return f.at(f.dos(text)) }

func (f paged) found(pattern string) string {
	return f.config.CodePage.Decode(f.list(supervisor, f.dos(pattern), Hidden))
}

func TestANameThatExistsChangesOneFile(t *testing.T) {
	for _, c := range []struct {
		page                 codepage.Page
		name, other, spelled string
	}{
		{866, "ДК.TXT", "ДА.TXT", "дк.txt"},
		{866, "ДК.TXT", "ДА.TXT", "дк.TXT"},
		{866, "ДК.TXT", "ДА.TXT", "Дк.TXT"},
		{866, "КОК", "ДА.TXT", "кок"},
		{866, "ДОМ", "Д.М", "дом"},
		{855, "ДФ.TXT", "ДА.TXT", "Дф.TXT"},
	} {
		t.Run(c.spelled, func(t *testing.T) {
			f := newPaged(t, c.page, c.name, c.other)
			f.ok(setAttributes(supervisor, f.named(c.spelled), 0, Hidden))
			equal(t, f.list(supervisor, "*", 0), f.dos(c.other))
			f.ok(supervisor.Rename(f.named(c.spelled), Hidden, f.at("NEW")))
			equal(t, f.found("*"), "NEW "+c.other)
			f.ok(supervisor.Rename(f.at("NEW"), Hidden, f.named(c.name)))
			f.ok(supervisor.Erase(f.named(c.spelled), Hidden))
			equal(t, f.found("*"), c.other)
		})
	}
}

func TestSmallLettersThatLookLikeWildcards(t *testing.T) {
	f := newPaged(t, 866, "да.txt", "дк.txt", "отчет/док.док")
	for _, name := range []string{"дк.txt", "дк.TXT"} {
		equal(t, f.found(name), "ДК.TXT")
		equal(t, f.contents(f.dos(name)), "дк.txt")
		first, err := supervisor.First(f.named(name), 0)
		f.ok(err)
		equal(t, first, f.named("ДК.TXT"))
		inTop, err := f.Login().Top().Pattern([]byte(f.dos(name)))
		f.ok(err)
		equal(t, inTop, first)
	}
	equal(t, f.contents(f.dos(`отчет\док.док`)), "отчет/док.док")

	f.ok(supervisor.Erase(f.named("дк.txt"), 0))
	f.is(supervisor.Erase(f.named("дк.txt"), 0), ncp.ErrFailure)
	f.ok(f.tryCreate(supervisor, f.dos("кот.txt"), false))
	f.ok(supervisor.Rename(f.named("кот.txt"), 0, f.named("ток.txt")))
	equal(t, f.found("*"), "ДА.TXT ТОК.TXT")
}

// The patterns are what NETX and VLM send.
func TestTheShellsKeepTheirWildcards(t *testing.T) {
	f := newPaged(t, 866, "ДА.TXT", "ДК.TXT", "К.TXT", "КОК", "Д.М", "ДОМ")
	for pattern, want := range map[string]string{
		"кок": "Д.М ДА.TXT ДК.TXT ДОМ К.TXT КОК", "к.TXT": "ДА.TXT ДК.TXT К.TXT", "Дк.TXT": "ДА.TXT ДК.TXT",
		"Д┐┐┐┐┐┐┐оTXT": "ДА.TXT ДК.TXT", "ДоМ": "Д.М", "даоTXT": "ДА.TXT", "\x12\x11\x12": "КОК",
	} {
		equal(t, f.found(pattern), want)
	}
	f.ok(f.tryCreate(supervisor, f.dos("\x12\x11Т.\x11\x12"), false))
	_, err := os.Stat(f.host("КОТ.ОК"))
	f.ok(err)
	f.ok(supervisor.Erase(f.named("Дкок"), 0))
	equal(t, f.found("*"), "К.TXT КОК КОТ.ОК")
}

func TestTextFromTheHostHasNoHighBitWildcards(t *testing.T) {
	for page, folder := range map[codepage.Page]string{866: "око", 855: "ф", 437: "«a¬b┐»", 850: "a«b", 852: "¬"} {
		f := newPaged(t, page, folder+"/FILE")
		dos, err := f.InDOS("sys:" + folder)
		f.ok(err)
		p, err := f.ParseText(dos)
		f.ok(err)
		equal(t, f.contents(p.String()+"/FILE"), folder+"/FILE")
	}
	f := newPaged(t, 866, "око/FILE")
	canonical, err := f.CheckFolder(f.dos("sys:око"))
	f.ok(err)
	equal(t, canonical, f.dos("SYS:ОКО"))
}
