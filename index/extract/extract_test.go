package extract

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/otflash/flash/store/phrase"
)

func docx(body string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"document": "<document><body>" + body + "</body></document>",
		"styles":   `<styles><style styleId="1"><name val="heading 1"/></style></styles>`,
	} {
		part, _ := archive.Create("word/" + name + ".xml")
		_, _ = part.Write([]byte(content))
	}
	_ = archive.Close()
	return file.String()
}

// pdf has a page for each content stream, and leaves the cross-reference table to the reader's repair.
func pdf(trailer string, pages ...string) string {
	const page = "%d 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents %d 0 R" +
		"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n" +
		"%[2]d 0 obj<</Length %d>>stream\n%s\nendstream endobj\n"
	const file = "%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n" +
		"2 0 obj<</Type/Pages/Kids[%s]/Count %d>>endobj\n%strailer<</Root 1 0 R%s>>\n%%%%EOF"
	kids, objects := "", ""
	for i, content := range pages {
		kids += fmt.Sprintf("%d 0 R ", 10+2*i)
		objects += fmt.Sprintf(page, 10+2*i, 11+2*i, len(content), content)
	}
	return fmt.Sprintf(file, kids, len(pages), objects, trailer)
}

const (
	pictureOnPage = "0 0 99 99 re f"
	textOnPage    = "BT/F 20 Tf 50 700 Td(Fees)Tj/F 10 Tf 0 -40 Td(Shipping is free of charge.)Tj ET"
)

func TestRead(t *testing.T) {
	reader := Reader{CacheDir: t.TempDir()}
	defer reader.Close()
	t.Run("finds the text and its structure", func(t *testing.T) { testStructure(t, &reader) })
	t.Run("says why it cannot", func(t *testing.T) { testRefusals(t, &reader) })
}

func testStructure(t *testing.T, reader *Reader) {
	const markdownWithFrontMatter = "\ufeff---\r\ntitle: x\r\n---\r\n# *Fees*\r\n```\r\n# no\r\n```\r\n"
	const wordHeading = `<p><pPr><pStyle val="1"/></pPr><r><t>Fees</t></r></p>`
	const wordRevision = `<p><del><r><t>old</t></r></del><r><t>new</t></r></p>`
	const mergedCells = "<meta charset=gbk><h2>\xcd\xcb\xbb\xf5</h2><table><tr><td colspan=2>a</table>"
	for _, c := range []struct{ name, content, want string }{
		{"front matter and code.md", markdownWithFrontMatter, "[{1 Fees 20}]"},
		{"table.md", "|a|b|\n|-|-|\n|**1**|2|\n", "[[a b] [1 2]] false"},
		{"surplus cell.md", "|a|b|\n|-|-|\n|1|2|3|\n", "[[a b] [1 2]] true"},
		{"lone carriage returns.md", "# Fees\r\rFree.", "[{1 Fees 0}]"},
		{"UTF-16.txt", "\xff\xfeH\x00i\x00", `"Hi"`},
		{"title line.txt", "Fees\n\nShipping is free.", "[{1 Fees 0}]"},
		{"merged cells in GBK.html", mergedCells, "[{2 退货 0}] [] [{8 15 [[a]] true}]"},
		{"unseen text.html", "<p>a<script>b</script><p hidden>c<p>d", `"a\n\nd\n\n"`},
		{"superscript.html", "<table><tr><td>10<sup>2</sup></table>", "[[10^2]]"},
		{"tracked deletion.docx", docx(wordHeading + wordRevision), `"Fees\n\nnew\n\n" [{2 Fees 0}]`},
		{
			"one scanned page.pdf", pdf("", textOnPage, pictureOnPage),
			`"Fees\nShipping is free of charge.\n\n" [{1 Fees 0}] [0 34] [] [extract/pages_not_read(common/comma(2))]`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			doc, err := reader.Read(t.Context(), c.name, []byte(c.content), "")
			got := fmt.Sprintf("%q %v %v %v %v", doc.Text, doc.Headings, doc.Pages, doc.Tables, doc.Gaps)
			if err != nil || !strings.Contains(got, c.want) {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		})
	}
}

func testRefusals(t *testing.T, reader *Reader) {
	lock := fmt.Sprintf("/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%[1]s)>>/ID[(a)(a)]", strings.Repeat("x", 32))
	for _, c := range []struct {
		name, content, charset string
		want                   phrase.ID
	}{
		{"latin.txt", "caf\xe9", "", "extract/not_utf8"},
		{"unknown encoding.txt", "a", "klingon", "extract/unknown_encoding"},
		{"blank.md", " \n", "", "extract/no_text"},
		{"long.txt", strings.Repeat("a", MaxTextBytes+1), "", "extract/too_large"},
		{"locked.docx", compoundFile, "", "extract/locked_or_old_word"},
		{"no archive.docx", "text", "", "extract/broken"},
		{"scanned.pdf", pdf("", pictureOnPage), "", "extract/scanned"},
		{"locked.pdf", pdf(lock, textOnPage), "", "extract/encrypted"},
		{"cut short.pdf", "%PDF-", "", "extract/broken"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := reader.Read(t.Context(), c.name, []byte(c.content), c.charset)
			if refusal, ok := errors.AsType[*Error](err); !ok || refusal.Reason.ID != c.want {
				t.Errorf("got %v, want %s", err, c.want)
			}
		})
	}
}
