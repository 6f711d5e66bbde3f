package extract

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func docx(body string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{"document": "<document><body>" + body + "</body></document>", "styles": `<styles><style styleId="1"><name val="heading 1"/></style></styles>`} {
		part, _ := archive.Create("word/" + name + ".xml")
		_, _ = part.Write([]byte(content))
	}
	_ = archive.Close()
	return file.String()
}

// pdf has a page for each content stream, and leaves the cross-reference table to the reader's repair.
func pdf(trailer string, pages ...string) string {
	kids, objects := "", ""
	for i, content := range pages {
		kids += fmt.Sprintf("%d 0 R ", 10+2*i)
		objects += fmt.Sprintf("%d 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents %d 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n%[2]d 0 obj<</Length %d>>stream\n%s\nendstream endobj\n", 10+2*i, 11+2*i, len(content), content)
	}
	return fmt.Sprintf("%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[%s]/Count %d>>endobj\n%strailer<</Root 1 0 R%s>>\n%%%%EOF", kids, len(pages), objects, trailer)
}

func TestRead(t *testing.T) {
	const picture, page = "0 0 99 99 re f", "BT/F 20 Tf 50 700 Td(Fees)Tj/F 10 Tf 0 -40 Td(Shipping is free of charge.)Tj ET"
	lock := fmt.Sprintf("/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%[1]s)>>/ID[(a)(a)]", strings.Repeat("x", 32))
	reader := Reader{CacheDir: t.TempDir()}
	defer reader.Close()
	for _, c := range []struct{ name, content, want string }{
		{"a.md", "\ufeff---\r\ntitle: x\r\n---\r\n# *Fees*\r\n```\r\n# no\r\n```\r\n", "[{1 Fees 20}]"},
		{"b.md", "|a|b|\n|-|-|\n|**1**|2|\n", "[[a b] [1 2]] false"},
		{"c.md", "|a|b|\n|-|-|\n|1|2|3|\n", "[[a b] [1 2]] true"},
		{"d.md", "# Fees\r\rFree.", "[{1 Fees 0}]"},
		{"a.txt", "\xff\xfeH\x00i\x00", `"Hi"`},
		{"b.txt", "caf\xe9", "not UTF-8"},
		{"a.html", "<meta charset=gbk><h2>\xcd\xcb\xbb\xf5</h2><table><tr><td colspan=2>a</table>", "[{2 退货 0}] [] [{8 15 [[a]] true}]"},
		{"a.docx", docx(`<p><pPr><pStyle val="1"/></pPr><r><t>Fees</t></r></p><p><del><r><t>old</t></r></del><r><t>new</t></r></p>`), `"Fees\n\nnew\n\n" [{2 Fees 0}]`},
		{"b.docx", compoundFile, "encrypted"},
		{"a.pdf", pdf("", page, picture), `"Fees\nShipping is free of charge.\n\n" [{1 Fees 0}] [0 34] [] [Pages [2] have no text`},
		{"b.pdf", pdf("", picture), "scanned"},
		{"c.pdf", pdf(lock, page), "encrypted"},
		{"d.pdf", "%PDF-", "broken"},
	} {
		doc, err := reader.Read(t.Context(), c.name, []byte(c.content), "")
		if got := fmt.Sprintf("%q %v %v %v %v %v", doc.Text, doc.Headings, doc.Pages, doc.Tables, doc.Gaps, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
