package printing

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"ncpd/internal/printing/convert"
)

const bannerWidth = 78

func (j *job) bannerLines() []string {
	rule := strings.Repeat("*", bannerWidth)
	lines := []string{rule, ""}
	for _, field := range [][2]string{
		{"User", cmp.Or(j.record.BannerUser, j.Owner)},
		{"Banner", j.record.BannerText},
		{"File", j.record.FileName},
		{"Directory", j.record.Directory},
		{"Description", j.description},
		{"Sent by", j.Owner},
		{"Sent", j.Entered.Format(time.DateTime)},
		{"Server", j.serverName},
		{"Queue", j.queueName},
		{"Job", fmt.Sprint(j.ID)},
	} {
		if field[1] != "" {
			lines = append(lines, j.config.CodePage.Cut(fmt.Sprintf("  %-13s%s", field[0]+":", withoutControls(field[1])), bannerWidth))
		}
	}
	return append(lines, "", rule)
}

func (j *job) textBanner() string { return strings.Join(j.bannerLines(), "\r\n") + "\r\n\f" }

// bannerPage returns the banner in a job's own language, PostScript or PDF.
func (j *job) bannerPage(ctx context.Context, l convert.Language) (document, error) {
	var page strings.Builder
	if l == convert.PDF {
		options := j.pdfOptions()
		options.CodePage = j.config.CodePage
		_, err := convert.ToPDF(ctx, &page, convert.Text, fixedDocument(convert.Text, j.textBanner()).open, options)
		return fixedDocument(l, page.String()), err
	}
	page.WriteString("%!PS\nsave /Courier findfont 10 scalefont setfont\n")
	for i, line := range j.bannerLines() {
		// The font's own encoding agrees with DOS on ASCII only.
		ascii := notInASCII.ReplaceAllString(j.show(line), "?")
		fmt.Fprintf(&page, "60 %d moveto <%x> show\n", 720-14*i, ascii)
	}
	page.WriteString("showpage restore\n")
	return fixedDocument(l, page.String()), nil
}
